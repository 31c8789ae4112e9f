"""Chooses a model's device, dtype and batch size, and makes its computation deterministic."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from attrspec.errors import RunError
from attrspec.models.budgets import batch_tokens, host_memory, working_bytes
from attrspec.models.checkpoints import first_line

_CPU_INFO = Path("/proc/cpuinfo")


def choose_device(name: str | None) -> torch.device:
    """Return the named device, or else a GPU if there is one."""
    if name in (None, "auto"):
        # torch 2.6 has no `current_accelerator(check_available=True)`.
        accelerator = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        return accelerator or torch.device("cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        help = "use `cpu`, `cuda`, `cuda:1` or `mps`, or leave the device out"
        raise RunError(None, f"cannot use the device `{name}`: {first_line(error)}", help) from None


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Return a half-precision dtype if the hardware supports one, and else fp32, which is faster than emulation."""
    if device.type == "cpu":
        return torch.bfloat16 if _cpu_features() & {"avx512_bf16", "amx_bf16"} else torch.float32
    if device.type == "cuda":
        with torch.cuda.device(device):
            if torch.cuda.is_bf16_supported(including_emulation=False):
                return torch.bfloat16
    return torch.float16


def _cpu_features() -> set[str]:
    """Return the CPU's instruction sets. Older releases of torch have no public call for them, so Linux is asked."""
    if hasattr(torch.cpu, "get_capabilities"):
        return {feature for feature, is_supported in torch.cpu.get_capabilities().items() if is_supported}
    try:
        return set(_CPU_INFO.read_text().split())
    except OSError:
        return set()


def tokens_per_batch(device: torch.device) -> int:
    return batch_tokens(device.type)


def free_memory(device: torch.device) -> int:
    """Return the bytes that can still be allocated on the device, including those in torch's own cache."""
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    if device.type == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    return host_memory()[1]


def working_memory(device: torch.device) -> int:
    return int(working_bytes(device.type, free_memory(device)))


@contextmanager
def seeded(seed: int, device: torch.device, backward: bool = False) -> Iterator[None]:
    """Seed the random generators and use deterministic kernels, then restore the caller's state.

    With `backward`, a nondeterministic kernel is an error on CUDA. Only in that mode does torch make the backward pass
    of attention deterministic there. Elsewhere it is a warning: on Apple's MPS, the gradient of indexing has no
    deterministic kernel, so no training could take its first step.
    """
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    was_warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    on_cpu, is_strict = device.type == "cpu", backward and device.type == "cuda"
    with torch.random.fork_rng([] if on_cpu else [device], device_type=device.type):
        torch.manual_seed(seed % 2**63)
        # A CPU's kernels are already deterministic.
        torch.use_deterministic_algorithms(was_deterministic or not on_cpu, warn_only=not is_strict)
        try:
            yield
        except RuntimeError as error:
            if "deterministic" not in str(error):
                raise
            message = f"the training is not deterministic on `{device}`: {first_line(error).partition(', but')[0]}"
            raise RunError(None, message, "run with `--device cpu`") from None
        finally:
            torch.use_deterministic_algorithms(was_deterministic, warn_only=was_warn_only)
