"""What every use case's findings are read from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from attrspec.engine.executor import UnitOutcome
from attrspec.engine.results import UnitResult
from attrspec.rules.fit import providers
from attrspec.spec.design import Design

Finding: TypeAlias = dict[str, Any]


class Run(NamedTuple):
    design: Design
    units: Sequence[UnitResult]
    outcomes: Iterable[UnitOutcome]
    """One for each of the units, if the finding is among `READ_OUTCOMES`."""

    def final(self, need: str) -> list[str]:
        """The sets of a kind whose word is the last: not those that only screen for another."""
        design, sets = self.design, providers(self.design, need)
        sets = [found for found in sets if design.trusted(found.facts) or not design.use_case.trusted] or sets
        screens = {name for found in sets for name in found.facts.reads - {found.name}}
        return [found.name for found in sets if found.name not in screens]


def about(unit: UnitResult, verdict: str, **more: Any) -> Finding:
    return {**unit.place(), "text": unit.text, "verdict": verdict, **more}


def of_run(verdict: str, text: str, **more: Any) -> Finding:
    return {"verdict": verdict, "text": text, **more}


def with_citations(unit: UnitResult, verdict: str, **more: Any) -> Finding:
    """A marker that names no source spoils any verdict but a refutation."""
    if not unit.citations:
        return about(unit, verdict, **more)
    unknown, unverifiable = unit.markers("unknown"), unit.markers("unverifiable")
    if unknown and verdict not in ("refuted", "disputed"):
        verdict = "miscited"
    elif unverifiable and verdict in ("", "unsupported", "partly supported", "unverified"):
        verdict = "unverifiable"
    markers = {"unknown_markers": unknown, "unverifiable_markers": unverifiable}
    return about(unit, verdict, **more, **{key: own for key, own in markers.items() if own})
