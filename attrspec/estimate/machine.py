"""How fast this machine runs a model, found without importing torch."""

import math
import os
import platform
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

_SIDE, _TRIES = 512, 5
_BYTES_A_THREAD = 15e9


class Machine(NamedTuple):
    device: str
    flops: float
    """Of products in fp32, each second."""
    half_flops: float | None
    """The same in half precision, if the hardware has it."""
    bandwidth: float
    """Bytes of weights that pass through each second."""
    measured: bool = False


# A mid-range card, and a laptop's.
_GPUS = {"cuda": Machine("cuda", 15e12, 60e12, 500e9), "mps": Machine("mps", 2.5e12, 3e12, 100e9)}


@cache
def machine(device: str | None) -> Machine:
    kind = _likely_device() if device in (None, "auto") else str(device).partition(":")[0]
    if kind in _GPUS:
        return _GPUS[kind]
    flops = _product_rate()
    return Machine("cpu", flops, 2 * flops if _has_bf16() else None, _BYTES_A_THREAD * math.sqrt(_threads()), True)


def _likely_device() -> str:
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return "mps"
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return "cuda" if Path("/dev/nvidiactl").exists() and not hidden and "+cpu" not in version("torch") else "cpu"


def _product_rate() -> float:
    """The best of a few products. numpy uses the same threads as torch would."""
    square, best = np.ones((_SIDE, _SIDE), np.float32), math.inf
    product = square.copy()
    for _ in range(_TRIES):
        started = time.perf_counter()
        np.matmul(square, square, out=product)
        best = min(best, time.perf_counter() - started)
    return 2 * _SIDE**3 / best


def _has_bf16() -> bool:
    with suppress(OSError):
        return not {"avx512_bf16", "amx_bf16"}.isdisjoint(Path("/proc/cpuinfo").read_text().split())
    return False


def _threads() -> int:
    given = os.environ.get("OMP_NUM_THREADS", "")
    return (given.isdecimal() and int(given)) or os.cpu_count() or 1
