"""For each statement: what backs it, what refutes it, and what it came from."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from attrspec.findings.reading import Finding, Run, with_citations

_PROVENANCE = {
    (True, True): "backed and traced",
    (True, False): "backed",
    (False, True): "traced, not backed",
    (False, False): "no provenance",
}


def bad_citations(run: Run) -> Iterator[Finding]:
    units = run.units if any("cited" in use.traits for use in run.design.scorers) else ()
    return (finding for unit in units if unit.citations and (finding := with_citations(unit, ""))["verdict"])


def cited_answers(run: Run) -> Iterator[Finding]:
    backing = [name for name, found in run.design.sets.items() if "supports" in found.facts.traits]
    required = {str(measure.set) for measure, _ in run.design.measures if measure.property == "coverage"}
    names = [name for name in backing if name in required] or run.final("supports")
    for unit in run.units:
        # A source that the set's oracle rejects backs nothing.
        backed = {name: [own for own in unit.sets[name] if own.details.get("valid", True)] for name in names}
        missing, entries = [name for name in names if not backed[name]], list(chain(*backed.values()))
        verdict = "unsupported" if missing == names else "partly supported" if missing else "supported"
        if any(name in unit.untested for name in missing):
            verdict = "untested"
        elif verdict == "supported" and not any(entry.source_text.strip() for entry in entries):
            verdict = "unsupported"
        sources = list(dict.fromkeys(entry.source for entry in entries))
        yield with_citations(unit, verdict, supported_by=sources, missing_from=missing)


def fact_verdicts(run: Run) -> Iterator[Finding]:
    supporting, refuting = run.final("supports"), run.final("refutes")
    for _, own in groupby(run.units, key=lambda unit: unit.record):
        found = []
        for unit in own:
            backed, denied = unit.sources(supporting), unit.sources(refuting)
            verdict = ("disputed" if denied else "supported") if backed else ("refuted" if denied else "unverified")
            verdict = "untested" if not denied and unit.untested.keys() & {*supporting, *refuting} else verdict
            dates = {source: date for name in (*supporting, *refuting) for source, date in unit.dates[name].items()}
            found.append(with_citations(unit, verdict, supported_by=backed, refuted_by=denied, dates=dates))
        rating = _rating([finding["verdict"] for finding in found])
        yield from (finding | {"rating": rating} for finding in found)


def _rating(verdicts: Sequence[str]) -> str:
    """Of a record, by its units."""
    true, false, count = verdicts.count("supported"), verdicts.count("refuted"), len(verdicts)
    for word, own in (("true", true), ("false", false)):
        if 2 * own > count:
            return word if own == count else f"mostly {word}"
    if true and false:
        return "mixed"
    return (
        "partly false" if false else "partly true" if true else "disputed" if "disputed" in verdicts else "unverified"
    )


def provenance(run: Run) -> Iterator[Finding]:
    backing, causing = run.final("supports"), run.final("contributive")
    for unit in run.units:
        backed, caused = unit.sources(backing), unit.sources(causing)
        verdict = "untested" if unit.untested else _PROVENANCE[bool(backed), bool(caused)]
        yield with_citations(unit, verdict, supported_by=backed, came_from=caused)
