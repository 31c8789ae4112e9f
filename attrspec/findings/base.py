"""The input of every use case's findings, and the two forms of a finding."""

from collections import Counter
from collections.abc import Collection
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

    def removes(self, names: Collection[str], what: str) -> bool:
        """Return whether the evaluator of one of these sets has the option `remove: what`."""
        evaluators = (judged.evaluator for judged in self.design.judged if judged.name in names)
        return any(use.options.get("remove") == what for use in evaluators)

    def absence(self, verdict: str, text: str, lead_if_untested: str, **details: Any) -> Finding:
        """Return a finding that something is absent from the run, or `untested` if too few records were tested."""
        if self.too_few_tested:
            return run_finding("untested", f"{lead_if_untested} {self.too_few_tested}.", **details)
        return run_finding(verdict, text, **details)

    def untested_reason(self) -> str:
        """Return why the absence of a source shows nothing, or an empty string if every unit was tested."""
        reasons, has_scores = Counter[str](), False
        for unit in self.store.units:
            if unit.untested:
                reasons[next(iter(unit.untested.values()))] += 1
            has_scores = has_scores or any(unit.scored.values()) or any(unit.zeros.values())
        if reasons:
            return f"{reasons.total()} of {len(self.store.units)} units were not tested: {next(iter(reasons))}"
        if not self.store.units and any(span.reason == "refusal" for span in self.store.skipped()):
            return "the outputs are refusals, which make no claim; `behaviour_debugging` can explain them"
        return "" if has_scores else "no pair was scored"


def span_finding(unit: UnitResult, verdict: str, **details: Any) -> Finding:
    return {**unit.place(), "text": unit.text, "verdict": verdict, **details}


def run_finding(verdict: str, text: str, **details: Any) -> Finding:
    return {"verdict": verdict, "text": text, **details}
