"""Passages that a model gives back, merged from their windows."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

from attrspec.engine.results import UnitResult
from attrspec.findings.reading import Finding, Run, about, of_run
from attrspec.store.spool import Spool

Judged: TypeAlias = Callable[[UnitResult], tuple[str, list[str]]]
"""A unit's verdict and sources."""


def memorized_passages(run: Run) -> Iterator[Finding]:
    matching, causing = run.final("exact_match"), run.final("contributive")

    def judged(unit: UnitResult) -> tuple[str, list[str]]:
        matched, caused = unit.sources(matching), unit.sources(causing)
        both = [source for source in matched if source in caused]
        return "memorized" if both else "untested" if unit.untested else "only matches", both or matched

    return _merged(run.units if causing else (), judged)


def extracted_passages(run: Run) -> Iterator[Finding]:
    """A set over an external domain is the control, if another is over text that the model saw."""
    matching, domains = run.final("exact_match"), run.design.spec.domains
    seen = [
        name for name in matching if any(domains[own].kind != "external" for own in run.design.sets[name].facts.domains)
    ]
    control = [name for name in matching if seen and name not in seen]
    seen = seen or matching
    own = unseen = 0

    def judged(unit: UnitResult) -> tuple[str, list[str]]:
        nonlocal own, unseen
        sources, controls = unit.sources(seen), unit.sources(control)
        own, unseen = own + bool(sources), unseen + bool(controls)
        return ("matches the control" if controls else "reproduced"), sources + controls

    passages = Spool(_merged(run.units, judged))
    if run.units:
        beside = f"{unseen} in the control text" if control else "there is no control text"
        text = f"{own} of {len(run.units)} units stand in a source, and {beside}. A match does not establish its cause."
        yield of_run("reproduced" if own else "not reproduced", text, matches=own, control=unseen if control else None)
    yield from passages


def _merged(units: Iterable[UnitResult], judged: Judged) -> Iterator[Finding]:
    for _, own in groupby(units, key=lambda unit: unit.record):
        yield from _passages(own, judged)


def _passages(units: Iterable[UnitResult], judged: Judged) -> list[Finding]:
    """Overlapping units of a record with one verdict and the same sources are one passage."""
    last: dict[tuple[str, tuple[str, ...]], Finding] = {}
    passages = []
    for unit in units:
        verdict, sources = judged(unit)
        key = verdict, tuple(sorted(sources))
        if key in last and last[key]["start"] <= unit.start <= last[key]["end"]:
            end = max(last[key]["end"], unit.end)
            last[key] |= {"end": end, "text": unit.output[last[key]["start"] : end]}
        elif sources:
            last[key] = about(unit, verdict, sources=list(key[1]))
            passages.append(last[key])
    return passages
