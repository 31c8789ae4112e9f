"""Limits on the work and the memory of a model's passes. `plan` reads them too, so this module needs no torch."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

WORKING_BYTES = 1 << 30
"""The memory that a CPU gives to work that could use any amount."""
FIT_TOKENS, FIT_SEQUENCES = 1 << 17, 128
"""The curvature is fitted on a sample that has at least this many tokens and this many sequences."""
EXACT_TOP_K = 32
"""How many of the gradient index's top sources are scored exactly for each unit."""
SHARD_SOURCES = 128
"""The sources in one file of the gradient index, which is all that is in memory at once. No worker is given fewer."""
SNAPSHOTS = 12
"""The most training states that a metagradient keeps at once, however many steps the training has."""
TEMPORARY_BYTES = 4 << 30
"""The most disk space that a temporary file of tensors takes."""
MAX_CURVATURE_ENTRIES = 1 << 31
"""The curvature's covariances have at most this many entries in all, which is 8.6 GB while they are fitted."""

# The rest of the free memory is for what the estimates leave out, and for fragmentation.
_BATCH_SHARE = 0.5
# Activations are checkpointed if a batch would otherwise be smaller than this, and leave a GPU idle.
_EFFICIENT_TOKENS = 1024
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def batch_tokens(device_type: str) -> int:
    """Return the batch size in tokens, if memory allows. On a CPU, a larger batch overflows the cache and is slower."""
    return 1024 if device_type == "cpu" else 8192


def working_bytes(device_type: str, free: float) -> float:
    """Return the memory budget for computations that can trade memory for time."""
    return free / 4 if device_type == "cuda" else WORKING_BYTES


def default_layers(has_adapter: bool, has_experts: bool) -> str:
    """Return the kind of layers whose gradients are taken, unless the spec chooses `layers`."""
    if has_adapter:
        return "all"
    return "attention" if has_experts else "mlp"


class TokenBytes(NamedTuple):
    """The memory that each token of a batch takes in a forward and backward pass."""

    plain: float
    checkpointed: float

    @classmethod
    def of(cls, blocks: int, width: int, dimensions: int, logits: float) -> "TokenBytes":
        """`dimensions` sums the input and output sizes of all blocks' matrices. About as many values are saved."""
        return cls(4 * dimensions, 4 * (blocks * width + 2 * dimensions / blocks)).plus(8 * logits)

    def plus(self, size: float) -> "TokenBytes":
        return TokenBytes(self.plain + size, self.checkpointed + size)

    def needs_checkpointing(self, tokens: float, free: float) -> bool:
        return tokens * self.plain > _BATCH_SHARE * free

    def fitting_tokens(self, wanted: int, free: float) -> int:
        """Return how many of the wanted tokens fit in a batch, with checkpointing only if few would fit without."""
        is_tight = self.needs_checkpointing(min(wanted, _EFFICIENT_TOKENS), free)
        return int(min(wanted, _BATCH_SHARE * max(free, 0) / (self.checkpointed if is_tight else self.plain)))

    def total(self, tokens: float, free: float) -> float:
        return tokens * (self.checkpointed if self.needs_checkpointing(tokens, free) else self.plain)


def curvature_blocks(widths: Sequence[int]) -> dict[int, int]:
    """Return for each width of a covariance the number of equal diagonal blocks that approximate it.

    It is 1 unless the covariances together would be too large. It depends only on the model, so that scores are the
    same on every machine.
    """
    largest = 1 << max(widths).bit_length()
    while True:
        blocks = {width: next(n for n in count(-(-width // largest)) if width % n == 0) for width in set(widths)}
        if largest == 1 or sum(width**2 // blocks[width] for width in widths) <= MAX_CURVATURE_ENTRIES:
            return blocks
        largest //= 2


def host_memory() -> tuple[int, int]:
    """Return the total and the free bytes of the main memory, within a container's limit."""
    import psutil

    memory = psutil.virtual_memory()
    with suppress(OSError, ValueError):
        limit = int(_CONTAINER_LIMIT.read_text())
        return min(memory.total, limit), min(memory.available, limit - psutil.Process().memory_info().rss)
    return memory.total, memory.available


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether an allocation failed. torch raises a plain RuntimeError for that on a CPU and on MPS."""
    phrases = "out of memory", "can't allocate memory", "not enough memory", "CUBLAS_STATUS_ALLOC_FAILED"
    is_reported = isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)
    return is_reported or isinstance(error, MemoryError)
