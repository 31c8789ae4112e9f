"""What a run means for its use case, unit by unit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from attrspec.results.units import UnitResult
from attrspec.rules.fit import providers
from attrspec.spec.design import Design

Finding: TypeAlias = dict[str, Any]


def findings(design: Design, units: Sequence[UnitResult]) -> list[Finding]:
    """Each is a span of an output with its `verdict`. A use case with no reading of its own has only bad citations."""
    return list(_READERS.get(design.use_case.finding, _bad_citations)(design, units))


def _about(unit: UnitResult, verdict: str, **more: Any) -> Finding:
    return {**unit.place(), "text": unit.text, "verdict": verdict, **more}


def _with_citations(unit: UnitResult, verdict: str, **more: Any) -> Finding:
    """A marker that names no source spoils any verdict but a refutation."""
    unknown, unverifiable = unit.markers("unknown"), unit.markers("unverifiable")
    if unknown and verdict not in ("refuted", "disputed"):
        verdict = "miscited"
    elif unverifiable and verdict in ("", "unsupported", "partly supported", "unverified"):
        verdict = "unverifiable"
    markers = {"unknown_markers": unknown, "unverifiable_markers": unverifiable}
    return _about(unit, verdict, **more, **{key: own for key, own in markers.items() if own})


def _bad_citations(design: Design, units: Sequence[UnitResult]) -> Iterator[Finding]:
    return (finding for unit in units if unit.citations and (finding := _with_citations(unit, ""))["verdict"])


def _final(design: Design, need: str) -> list[str]:
    """The sets of a kind whose word is the last: not those that only screen for another."""
    sets = providers(design, need)
    sets = [found for found in sets if design.trusted(found.facts) or not design.use_case.trusted] or sets
    screens = {name for found in sets for name in found.facts.reads - {found.name}}
    return [found.name for found in sets if found.name not in screens]


def _cited_answers(design: Design, units: Sequence[UnitResult]) -> Iterator[Finding]:
    backing = [name for name, found in design.sets.items() if "supports" in found.facts.traits]
    required = {str(measure.set) for measure, _ in design.measures if measure.property == "coverage"}
    names = [name for name in backing if name in required] or _final(design, "supports")
    for unit in units:
        missing = [name for name in names if not unit.sets[name]]
        verdict = "unsupported" if missing == names else "partly supported" if missing else "supported"
        if any(name in unit.untested for name in missing):
            verdict = "untested"
        elif verdict == "supported" and not any(map(str.strip, _texts(unit, names))):
            verdict = "unsupported"
        yield _with_citations(unit, verdict, supported_by=unit.sources(names), missing_from=missing)


def _texts(unit: UnitResult, names: Sequence[str]) -> Iterator[str]:
    return (entry.source_text for name in names for entry in unit.sets[name])


def _fact_verdicts(design: Design, units: Sequence[UnitResult]) -> Iterator[Finding]:
    supporting, refuting = _final(design, "supports"), _final(design, "refutes")
    for unit in units:
        backed, denied = unit.sources(supporting), unit.sources(refuting)
        verdict = ("disputed" if denied else "supported") if backed else ("refuted" if denied else "unverified")
        verdict = "untested" if not denied and unit.untested.keys() & {*supporting, *refuting} else verdict
        yield _with_citations(unit, verdict, supported_by=backed, refuted_by=denied)


def _memorized_passages(design: Design, units: Sequence[UnitResult]) -> Iterator[Finding]:
    """Overlapping units with one verdict and the same sources are one passage."""
    matching, causing = (_final(design, need) for need in ("exact_match", "contributive"))
    last: dict[tuple[str, str, tuple[str, ...]], Finding] = {}
    passages = []
    for unit in units if causing else ():
        matched, caused = unit.sources(matching), unit.sources(causing)
        both = [source for source in matched if source in caused]
        verdict = "memorized" if both else "untested" if unit.untested else "only matches"
        key = unit.record, verdict, tuple(sorted(both or matched))
        if key in last and last[key]["start"] <= unit.start <= last[key]["end"]:
            end = max(last[key]["end"], unit.end)
            last[key] |= {"end": end, "text": unit.output[last[key]["start"] : end]}
        elif matched:
            last[key] = _about(unit, verdict, sources=list(key[2]))
            passages.append(last[key])
    return iter(passages)


_READERS: Mapping[str, Callable[[Design, Sequence[UnitResult]], Iterator[Finding]]] = {
    "cited_answers": _cited_answers,
    "fact_verdicts": _fact_verdicts,
    "memorized_passages": _memorized_passages,
}
