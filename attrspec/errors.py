"""The exceptions of the public API."""

import errno
import re
from collections.abc import Sequence

from attrspec.diagnostics import Diagnostic, Level

# torch raises a RuntimeError for every failed allocation, on the CPU, CUDA and MPS, and only its text tells which.
_FAILED_ALLOCATION = re.compile(
    r"out of memory|can(?:no|')t allocate memory|not enough memory|bad_alloc|_ALLOC_FAILED", re.IGNORECASE
)


class AttrspecError(Exception):
    """The base of every error that attrspec raises on purpose."""


class SpecError(AttrspecError):
    """The spec is malformed, or does not fit its use case."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(str(diagnostic) for diagnostic in self.diagnostics if diagnostic.level is Level.ERROR)


class RunError(AttrspecError):
    """The work could not be done: a file, a model or a feature is missing or unreadable."""

    def __init__(self, place: str | None, message: str, help: str = "") -> None:
        super().__init__(place, message, help)
        self.place, self.message, self.help = place, message, help

    def __str__(self) -> str:
        text = f"{self.place}: {self.message}" if self.place else self.message
        return f"{text}\n  help: {self.help}" if self.help else text


class NotAvailableError(RunError):
    """The feature needs a pip extra that is not installed."""


def out_of_memory_error(error: BaseException | None) -> RunError | None:
    """Return the error to show if this exception, or one that led to it, is a failed allocation."""
    while error is not None:
        if (
            isinstance(error, MemoryError)
            or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
            or (isinstance(error, RuntimeError) and _FAILED_ALLOCATION.search(str(error)))
        ):
            detail = str(error).strip().partition("\n")[0]
            help = "free some memory, or use a smaller model or another `--device`; finished jobs stay in the cache"
            return RunError(None, f"ran out of memory: {detail}" if detail else "ran out of memory", help)
        error = error.__context__
    return None
