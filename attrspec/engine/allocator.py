"""glibc hands a large array back to the kernel when it is freed, and faulting the next one in is slow."""

import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Tune the allocator of the whole process, for good. Only the CLI and the Ray workers may call this."""
    if sys.platform == "linux":
        import ctypes

        libc = ctypes.CDLL(None)
        # Other C libraries, such as musl, do not have glibc's version function.
        if hasattr(libc, "gnu_get_libc_version"):
            libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            libc.mallopt(_M_TRIM_THRESHOLD, 512 << 20)
