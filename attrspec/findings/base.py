"""The input of every use case's findings, and the two forms of a finding."""

from typing import Any, NamedTuple, TypeAlias

from attrspec.engine.result_store import ResultStore
from attrspec.engine.results import UnitResult
from attrspec.rules.use_case import final_sets
from attrspec.spec.design import Design

Finding: TypeAlias = dict[str, Any]


class FinishedRun(NamedTuple):
    design: Design
    store: ResultStore
    too_few_tested: str
    """How many records were tested, if that is below the default minimum and the spec has no bound on `tested`."""

    def final_sets(self, need: str) -> list[str]:
        """Return the sets that meet this need of the use case, except those that only screen for another of them."""
        return [judged.name for judged in final_sets(self.design, need)]


def span_finding(unit: UnitResult, verdict: str, **details: Any) -> Finding:
    return {**unit.place(), "text": unit.text, "verdict": verdict, **details}


def run_finding(verdict: str, text: str, **details: Any) -> Finding:
    return {"verdict": verdict, "text": text, **details}
