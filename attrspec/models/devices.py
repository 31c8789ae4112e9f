"""Chooses where a model runs, and in which precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from attrspec.errors import RunError
from attrspec.models.checkpoints import first_line
from attrspec.models.gradients.budgets import WORKING_BYTES


def choose_device(name: str | None) -> torch.device:
    """The named device, or else a GPU if there is one."""
    if name in (None, "auto"):
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        help = "use `cpu`, `cuda`, `cuda:1` or `mps`, or leave the device out"
        raise RunError(None, f"cannot use the device `{name}`: {first_line(error)}", help) from None


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Half precision only where the hardware has it: emulated, it is slower than fp32."""
    if device.type == "cpu":
        has = torch.cpu.get_capabilities()
        return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32
    if device.type == "cuda":
        with torch.cuda.device(device):
            if torch.cuda.is_bf16_supported(including_emulation=False):
                return torch.bfloat16
    return torch.float16


def tokens_per_batch(device: torch.device) -> int:
    """On a CPU, a larger batch falls out of the cache and is slower."""
    return 1024 if device.type == "cpu" else 8192


def working_memory(device: torch.device) -> int:
    """The bytes that work which could take any amount allows itself."""
    return int(torch.cuda.get_device_properties(device).total_memory // 4) if device.type == "cuda" else WORKING_BYTES


@contextmanager
def seeded(seed: int, device: torch.device, backward: bool = False) -> Iterator[None]:
    """Repeatable random numbers and kernels, with the caller's own put back afterwards.

    The `backward` pass of a GPU's attention repeats only if torch is told to refuse whatever does not.
    """
    strict, lenient = (
        torch.are_deterministic_algorithms_enabled(),
        torch.is_deterministic_algorithms_warn_only_enabled(),
    )
    on_cpu = device.type == "cpu"
    with torch.random.fork_rng([] if on_cpu else [device], device_type=device.type):
        torch.manual_seed(seed % 2**63)
        # A CPU's kernels are repeatable as they are.
        torch.use_deterministic_algorithms(strict or not on_cpu, warn_only=not backward)
        try:
            yield
        except RuntimeError as error:
            if "deterministic" not in str(error):
                raise
            message = f"the training would not repeat on `{device}`: {first_line(error).partition(', but')[0]}"
            raise RunError(None, message, "run with `--device cpu`") from None
        finally:
            torch.use_deterministic_algorithms(strict, warn_only=lenient)
