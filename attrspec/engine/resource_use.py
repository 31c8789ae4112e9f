"""What a run's work costs."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    """With what each job from the store took when it was computed."""
    peak_memory: int | None


def peak_memory() -> int | None:
    """The most bytes that this process has held, with those on its GPUs. None where the system does not say."""
    resident, torch = _peak_resident(), sys.modules.get("torch")
    if resident is None or torch is None or not torch.cuda.is_initialized():
        return resident
    return resident + sum(int(torch.cuda.max_memory_reserved(own)) for own in range(torch.cuda.device_count()))


def _peak_resident() -> int | None:
    # Linux's getrusage starts at the peak of the process that started this one.
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text()):
            return int(found[1]) * 1024
    with suppress(ImportError):
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return None
