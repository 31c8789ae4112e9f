"""A spec language and compiler for systems that attribute a language model's output to sources."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from attrspec.api import check, compile, convert, load, replay
    from attrspec.data.citations import Citation
    from attrspec.data.skips import Skipped
    from attrspec.diagnostics import Diagnostic, Level
    from attrspec.errors import AttrspecError, NotAvailableError, RunError, SpecError
    from attrspec.pipeline import Pipeline
    from attrspec.results.calibration import Calibration
    from attrspec.results.replay import Replay
    from attrspec.results.result import Result
    from attrspec.results.units import Entry, UnitResult
    from attrspec.results.verdicts import Verdict
    from attrspec.spec.model import Spec

__all__ = [
    "AttrspecError",
    "Calibration",
    "Citation",
    "Diagnostic",
    "Entry",
    "Level",
    "NotAvailableError",
    "Pipeline",
    "Replay",
    "Result",
    "RunError",
    "Skipped",
    "Spec",
    "SpecError",
    "UnitResult",
    "Verdict",
    "check",
    "compile",
    "convert",
    "load",
    "replay",
]

# Cheapest first: a name is imported when it is first used, so that `check` never pays for the runtime.
_MODULES = (
    "diagnostics",
    "errors",
    "api",
    "data.skips",
    "results.units",
    "results.verdicts",
    "pipeline",
    "results.replay",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'attrspec' has no attribute {name!r}")
        modules = (import_module(f"attrspec.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
