"""Measures a run's time and memory, and tunes the memory allocator and the garbage collector."""

import gc
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_OBJECTS_PER_COLLECTION = 50_000


class Cost(NamedTuple):
    seconds: float
    """The wall time, plus the time that each cached job took when it was computed."""
    peak_memory: int | None


def peak_memory() -> int | None:
    """Return the peak resident bytes of this process plus those on its GPUs, or None if the system does not say."""
    resident, torch = _peak_resident(), sys.modules.get("torch")
    if resident is None or torch is None or not torch.cuda.is_initialized():
        return resident
    return resident + sum(int(torch.cuda.max_memory_reserved(gpu)) for gpu in range(torch.cuda.device_count()))


def _peak_resident() -> int | None:
    # On Linux, getrusage starts at the peak of the parent process, so /proc is preferred.
    with suppress(OSError):
        if match := re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text()):
            return int(match[1]) * 1024
    with suppress(ImportError):
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return None


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Collect less often in the block. By default, Python visits a batch's objects many times before they are freed."""
    before = gc.get_threshold()
    if not 0 < before[0] < _OBJECTS_PER_COLLECTION:
        yield
        return
    gc.set_threshold(_OBJECTS_PER_COLLECTION, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


def keep_freed_memory() -> None:
    """Tell glibc to keep freed arrays, because returning one to the kernel and faulting in the next is slow.

    This changes the whole process permanently, so only the command line and the Ray workers may call it.
    """
    if sys.platform == "linux":
        import ctypes

        libc = ctypes.CDLL(None)
        # Other C libraries, such as musl, do not have glibc's version function.
        if hasattr(libc, "gnu_get_libc_version"):
            libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            libc.mallopt(_M_TRIM_THRESHOLD, 512 << 20)
