"""What a run means for its use case, unit by unit."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from attrspec.results.units import UnitResult
from attrspec.rules.fit import providers
from attrspec.spec.design import Design

Reader: TypeAlias = Callable[[UnitResult], dict[str, Any]]


def findings(design: Design, units: Sequence[UnitResult]) -> list[dict[str, Any]]:
    """One finding for each unit, with its `verdict`. A use case that has no reading of its own has none."""
    reader = _READERS.get(design.use_case.finding)
    if reader is None:
        return []
    read = reader(design)
    return [{**unit.place(), "text": unit.text, **read(unit)} for unit in units]


def _final(design: Design, need: str) -> list[str]:
    """The sets of a kind whose word is the last: not those that only screen for another."""
    sets = providers(design, need)
    sets = [found for found in sets if design.trusted(found.facts) or not design.use_case.trusted] or sets
    screens = {name for found in sets for name in found.facts.reads - {found.name}}
    return [found.name for found in sets if found.name not in screens]


def _cited_answers(design: Design) -> Reader:
    backing = [name for name, found in design.sets.items() if "supports" in found.facts.traits]
    required = {str(measure.set) for measure, _ in design.measures if measure.property == "coverage"}
    names = [name for name in backing if name in required] or _final(design, "supports")

    def read(unit: UnitResult) -> dict[str, Any]:
        missing = [name for name in names if not unit.sets[name]]
        verdict = "unsupported" if missing == names else "partly supported" if missing else "supported"
        return {"verdict": verdict, "supported_by": unit.sources(names), "missing_from": missing}

    return read


def _fact_verdicts(design: Design) -> Reader:
    supporting, refuting = _final(design, "supports"), _final(design, "refutes")

    def read(unit: UnitResult) -> dict[str, Any]:
        backed, denied = unit.sources(supporting), unit.sources(refuting)
        verdict = ("disputed" if denied else "supported") if backed else ("refuted" if denied else "unverified")
        return {"verdict": verdict, "supported_by": backed, "refuted_by": denied}

    return read


_READERS: Mapping[str, Callable[[Design], Reader]] = {"cited_answers": _cited_answers, "fact_verdicts": _fact_verdicts}
