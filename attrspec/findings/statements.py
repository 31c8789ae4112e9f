"""Findings about each statement: what supports it, what refutes it, and where it came from."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from attrspec.engine.results import Entry, UnitResult
from attrspec.findings.base import Finding, FinishedRun, span_finding

_PROVENANCE = {
    (True, True): "backed and traced",
    (True, False): "backed",
    (False, True): "traced, not backed",
    (False, False): "no provenance",
}
"""By whether a source supports the unit, and whether one caused it."""
_HIDES_A_WRONG_CITATION = ("", "supported", "partly supported", "backed", "backed and traced")


def bad_citations(run: FinishedRun) -> Iterator[Finding]:
    """Yield a finding for each unit that is miscited or unverifiable."""
    units = run.store.units if any("cited" in use.traits for use in run.design.scorers) else ()
    return (finding for unit in units if unit.citations and (finding := _with_citations(unit, ""))["verdict"])


def cited_answers(run: FinishedRun) -> Iterator[Finding]:
    """Yield for each unit whether the supporting sets cover it: those with a required coverage, or the final ones."""
    supporting = [name for name, definition in run.design.sets.items() if "supports" in definition.facts.traits]
    coverages = ("coverage", "min_coverage", "regressions")
    required = {str(measure.set) for measure, _ in run.design.measures if measure.property in coverages}
    names = [name for name in supporting if name in required] or run.final_sets("supports")
    checkers = [
        judged.name
        for judged in run.design.judged
        if "supports" in judged.evaluator.traits and not judged.evaluator.corrections
    ]
    evaluated = {
        name: [name] if name in checkers else [read for read in checkers if read in run.design.sets[name].facts.reads]
        for name in names
    }
    for unit in run.store.units:
        # A source that the set's oracle rejects is no support.
        support = {name: [entry for entry in unit.sets[name] if entry.details.get("valid", True)] for name in names}
        missing, entries = [name for name in names if not support[name]], list(chain(*support.values()))
        if any(name in unit.untested for name in missing):
            verdict = "untested"
        elif missing:
            verdict = "unsupported" if missing == names else "partly supported"
        else:
            verdict = "supported" if any(entry.source_text.strip() for entry in entries) else "unsupported"
        sources = list(dict.fromkeys(entry.source for entry in entries))
        # A combined set has no scores of its own, so the reason is in the sets that it reads.
        empty = [name for part in missing for name in evaluated[part] if not unit.sets[name]]
        reason = why_unsupported(unit, empty) if verdict in ("unsupported", "partly supported") else {}
        yield _with_citations(unit, verdict, supported_by=sources, missing_from=missing, **reason)


def contradicting(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries whose source contradicts the claim. The most relevant is first, as that one gets quoted."""
    refuting = (entry for entry in entries if entry.details.get("reason") == "contradicted")
    return sorted(refuting, key=lambda entry: -entry.relevance)


def why_unsupported(unit: UnitResult, names: Sequence[str]) -> dict[str, Any]:
    """Return why these sets have no source for the unit, if their evaluator says."""
    rejected = [entry for name in names for entry in unit.scored.get(name, ()) if "reason" in entry.details]
    if refuting := contradicting(rejected):
        return {"reason": "contradicted", "contradicted_by": list(dict.fromkeys(entry.source for entry in refuting))}
    if rejected:
        return {key: value for key, value in rejected[0].details.items() if key in ("reason", "identifiers")}
    is_unsearched = all(unit.scored.get(name) == [] and not unit.zeros[name] for name in names)
    return {"reason": "no candidate source"} if names and is_unsearched else {}


def fact_verdicts(run: FinishedRun) -> Iterator[Finding]:
    """Yield for each unit whether it is supported or refuted, with a rating of its whole record."""
    supporting, refuting = run.final_sets("supports"), run.final_sets("refutes")
    names = [*supporting, *refuting]
    for record in run.store:
        findings, verdicts = [], []
        for unit in record.units:
            supported_by, refuted_by = unit.sources(supporting), unit.sources(refuting)
            if refuted_by:
                verdict = "disputed" if supported_by else "refuted"
            elif unit.untested_reason(names):
                verdict = "untested"
            else:
                verdict = "supported" if supported_by else "unverified"
            verdicts.append(verdict)
            dates = {source: date for name in names for source, date in unit.dates[name].items()}
            dates = {source: date for source, date in dates.items() if source in (*supported_by, *refuted_by)}
            findings.append(
                _with_citations(unit, verdict, supported_by=supported_by, refuted_by=refuted_by, dates=dates)
            )
        # A wrong citation does not make a claim less true.
        rating = _rating(verdicts)
        yield from (finding | {"rating": rating} for finding in findings)


def _rating(verdicts: Sequence[str]) -> str:
    """Return a record's rating, given the verdicts of its units."""
    true, false = verdicts.count("supported"), verdicts.count("refuted")
    for word, count in (("true", true), ("false", false)):
        if 2 * count > len(verdicts):
            return word if count == len(verdicts) else f"mostly {word}"
    if false:
        return "mixed" if true else "partly false"
    if true:
        return "partly true"
    return "disputed" if "disputed" in verdicts else "unverified"


def provenance(run: FinishedRun) -> Iterator[Finding]:
    """Yield for each unit whether a source supports it, and whether a source caused it."""
    supporting, causing = run.final_sets("supports"), run.final_sets("contributive")
    for unit in run.store.units:
        supported_by, came_from = unit.sources(supporting), unit.sources(causing)
        verdict = "untested" if unit.untested else _PROVENANCE[bool(supported_by), bool(came_from)]
        yield _with_citations(unit, verdict, supported_by=supported_by, came_from=came_from)


def _with_citations(unit: UnitResult, verdict: str, **details: Any) -> Finding:
    """Return the unit's finding with its faulty markers.

    A marker that names no source overrides all but a refutation. One whose source does not support the unit overrides
    only a verdict that would hide it.
    """
    if not unit.citations:
        return span_finding(unit, verdict, **details)
    unknown, unverifiable = unit.markers("unknown"), unit.markers("unverifiable")
    unsupported = unit.markers_judged("unsupported")
    if (unknown and verdict not in ("refuted", "disputed")) or (unsupported and verdict in _HIDES_A_WRONG_CITATION):
        verdict = "miscited"
    elif unverifiable and verdict in ("", "unsupported", "partly supported", "unverified"):
        verdict = "unverifiable"
    faulty = {"unknown_markers": unknown, "unsupported_markers": unsupported, "unverifiable_markers": unverifiable}
    return span_finding(unit, verdict, **details, **{key: markers for key, markers in faulty.items() if markers})
