"""Each record with its units, findings and sources, as the page's scripts read it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from xxhash import xxh3_128_hexdigest

from attrspec.engine.results import Entry, UnitResult
from attrspec.findings import Finding
from attrspec.output.grouping import RecordResult
from attrspec.output.json_stream import encoded
from attrspec.output.report.excerpts import excerpt
from attrspec.store.ledger import Ledger
from attrspec.store.spool import Spool

MOST_REJECTED = 10
"""Of the pairs that a set scored for a unit and does not hold, how many the page has. It counts the others."""


def compact(value: Any) -> str:
    """JSON with no `<`, so that no text can end the element that holds it, or open a comment there."""
    return encoded(value).replace("<", "\\u003c")


class _Table:
    """Distinct values as JSON, which the page's data refers to by their positions."""

    def __init__(self) -> None:
        self.rows = Spool[str]()
        self._positions = Ledger[int]()

    def position(self, value: Any) -> int:
        row = compact(value)
        if (position := self._positions.enter(xxh3_128_hexdigest(row.encode()), len(self.rows))) is None:
            position = len(self.rows)
            self.rows.append(row)
        return position


class Sources:
    """Numbers the sources and their excerpts, so that the page contains each once."""

    def __init__(self) -> None:
        self.places, self.excerpts = _Table(), _Table()
        self._place = lru_cache(maxsize=256)(self.places.position)
        self._excerpt = lru_cache(maxsize=256)(self._add_excerpt)

    def number(self, entry: Entry) -> int:
        return self._place((entry.source, entry.domain, entry.offset))

    def row(self, entry: Entry) -> list[Any]:
        """Return the pair's source, scores and details, with none of the source's text."""
        details = {"pages": ", ".join(map(str, entry.pages)), **entry.details} if entry.pages else dict(entry.details)
        return [self.number(entry), entry.score, entry.relevance, details]

    def quoted_row(self, entry: Entry) -> list[Any]:
        return [*self.row(entry), self._excerpt(entry.source_text, tuple(entry.evidence))]

    def _add_excerpt(self, text: str, evidence: tuple[tuple[int, int], ...]) -> int:
        return self.excerpts.position(tuple(excerpt(text, evidence)))


class ReportRecord:
    def __init__(self, record: RecordResult) -> None:
        self.id, self.input, self.output, units, skipped, findings = record
        self.units, self.skipped, self.findings = units, skipped, findings
        self._about = _about(units, findings)
        self.verdicts = [finding["verdict"] for finding in findings]
        """One for each finding, each unit that no finding speaks for, and each refusal."""
        self.verdicts += [_standing(unit) for unit, own in zip(units, self._about, strict=True) if not own]
        self.verdicts += ["refusal" for span in skipped if span.reason == "refusal"]

    def as_json(self, names: Sequence[str], sources: Sources) -> dict[str, Any]:
        return {
            "id": self.id,
            "input": self.input,
            "output": self.output,
            "units": [self._unit(unit, own, names, sources) for unit, own in zip(self.units, self._about, strict=True)],
            "skipped": [{"start": span.start, "end": span.end, "reason": span.reason} for span in self.skipped],
            "findings": [_brief(finding, self.output) for finding in self.findings],
            "verdicts": list(dict.fromkeys(self.verdicts)),
        }

    def _unit(self, unit: UnitResult, about: list[int], names: Sequence[str], sources: Sources) -> dict[str, Any]:
        line = {
            "start": unit.start,
            "end": unit.end,
            "verdict": self.findings[about[0]]["verdict"] if about else _standing(unit),
            "findings": about,
            "sets": [_pairs(unit, name, sources) for name in names],
        }
        if unit.claim != unit.text:
            line["claim"] = unit.claim
        if unit.citations:
            line["citations"] = [citation.as_json() for citation in unit.citations]
        return line


def _about(units: Sequence[UnitResult], findings: Sequence[Finding]) -> list[list[int]]:
    """For each unit, the findings that speak for it: its own, and then those of passages, the shortest first."""
    places = [(unit.start, unit.end) for unit in units]
    apart = all(one[1] < other[0] for one, other in pairwise(places))
    if apart and places == [(own["start"], own["end"]) for own in findings]:
        return [[number] for number in range(len(units))]
    about: list[list[int]] = [[] for _ in units]
    if not findings:
        return about
    units_at, findings_at = defaultdict(list), defaultdict(list)
    for number, span in enumerate(places):
        units_at[span].append(number)
    for number, finding in enumerate(findings):
        findings_at[finding["start"], finding["end"]].append(number)
    spans = sorted(units_at)
    for (start, end), found in sorted(findings_at.items(), key=lambda item: item[0][1] - item[0][0]):
        for span in spans[bisect_left(spans, (start, start)) : bisect_right(spans, (end, end))]:
            exact, own = span == (start, end), units_at[span]
            for place, number in enumerate(own):
                if exact:
                    # Given units may share a span, and each then has its finding, in their order.
                    about[number] += [found[place]] if len(found) == len(own) else found
                # A window that lies between two matches is within their passage, and yet matches nothing.
                elif span[1] <= end and (about[number] or _standing(units[number]) != "no source"):
                    about[number] += found
    return about


def _standing(unit: UnitResult) -> str:
    """What can be said of a unit with no finding."""
    return "untested" if unit.untested else "with a source" if any(unit.sets.values()) else "no source"


def _brief(finding: Finding, output: str) -> Finding:
    """Without what the page can read from the record."""
    brief = dict(finding)
    del brief["record"]
    if brief["text"] == output[brief["start"] : brief["end"]]:
        del brief["text"]
    return brief


def _pairs(unit: UnitResult, name: str, sources: Sources) -> dict[str, Any]:
    """What is empty is left out. A rejected source has no bearing on the output, so it is not quoted."""
    if name not in unit.scored:
        return {"held": [[sources.number(entry)] for entry in unit.sets[name]]} if unit.sets[name] else {}
    held, rejected = unit.sets[name], unit.scored[name][len(unit.sets[name]) :]
    pairs = {
        "held": [sources.quoted_row(entry) for entry in held],
        "rejected": [sources.row(entry) for entry in rejected[:MOST_REJECTED]],
        "more": max(0, len(rejected) - MOST_REJECTED),
        "zeros": unit.zeros[name],
        "untested": unit.untested.get(name),
    }
    return {key: value for key, value in pairs.items() if value}
