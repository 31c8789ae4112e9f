"""Converts each record, with its units, findings and sources, to the JSON that the page's scripts read."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from xxhash import xxh3_128_hexdigest

from attrspec.engine.results import Entry, RecordResult, UnitResult
from attrspec.findings import Finding
from attrspec.output.json_stream import encode_json
from attrspec.output.report.excerpts import excerpt
from attrspec.store.spool import SpillingDict, Spool

MAX_REJECTED = 10
"""How many pairs below the cutoff the page lists for one unit and set. It counts the others."""


def script_json(value: Any) -> str:
    """Return JSON without `<`, so that no text can close the script element around it, or open a comment there."""
    return encode_json(value).replace("<", "\\u003c")


class _InternTable:
    """Distinct values as JSON. The page's data refers to them by index."""

    def __init__(self) -> None:
        self.rows = Spool[str]()
        self._indexes = SpillingDict[int]()

    def index(self, value: Any) -> int:
        row = script_json(value)
        if (index := self._indexes.put_if_absent(xxh3_128_hexdigest(row.encode()), len(self.rows))) is None:
            index = len(self.rows)
            self.rows.append(row)
        return index


class SourceTables:
    """Numbers the sources and their excerpts, so that the page contains each once."""

    def __init__(self) -> None:
        self.sources, self.excerpts = _InternTable(), _InternTable()
        self._source_index = lru_cache(maxsize=256)(self.sources.index)
        self._excerpt_index = lru_cache(maxsize=256)(self._add_excerpt)

    def index(self, entry: Entry) -> int:
        return self._source_index((entry.source, entry.domain, entry.offset))

    def row(self, entry: Entry) -> list[Any]:
        """Return the pair's source, scores and details, with none of the source's text."""
        details = {"pages": ", ".join(map(str, entry.pages)), **entry.details} if entry.pages else dict(entry.details)
        return [self.index(entry), entry.score, entry.relevance, details]

    def quoted_row(self, entry: Entry) -> list[Any]:
        return [*self.row(entry), self._excerpt_index(entry.source_text, tuple(entry.evidence))]

    def _add_excerpt(self, text: str, evidence: tuple[tuple[int, int], ...]) -> int:
        return self.excerpts.index(tuple(excerpt(text, evidence)))


class ReportRecord:
    """A record whose units are matched with its findings."""

    def __init__(self, record: RecordResult, findings: list[Finding]) -> None:
        self._record, self._findings, self.units = record, findings, list(record.units)
        self._units_with_findings = list(zip(self.units, _findings_by_unit(self.units, findings), strict=True))
        self.verdicts = [finding["verdict"] for finding in findings]
        """One for each finding, each unit without a finding, and each refusal."""
        self.verdicts += [_default_verdict(unit) for unit, indexes in self._units_with_findings if not indexes]
        self.verdicts += ["refusal" for span in record.skipped if span.reason == "refusal"]

    def as_json(self, set_names: Sequence[str], sources: SourceTables) -> dict[str, Any]:
        record = self._record
        return {
            "id": record.id,
            "input": record.input,
            "output": record.output,
            "units": [
                self._unit_json(unit, indexes, set_names, sources) for unit, indexes in self._units_with_findings
            ],
            "skipped": [{"start": span.start, "end": span.end, "reason": span.reason} for span in record.skipped],
            "findings": [_finding_json(finding, record.output) for finding in self._findings],
            "verdicts": list(dict.fromkeys(self.verdicts)),
        }

    def _unit_json(
        self, unit: UnitResult, findings: list[int], set_names: Sequence[str], sources: SourceTables
    ) -> dict[str, Any]:
        data = {
            "start": unit.start,
            "end": unit.end,
            "verdict": self._findings[findings[0]]["verdict"] if findings else _default_verdict(unit),
            "findings": findings,
            "sets": [_set_json(unit, name, sources) for name in set_names],
        }
        if unit.claim != unit.text:
            data["claim"] = unit.claim
        if unit.citations:
            data["citations"] = [citation.as_json() for citation in unit.citations]
        return data


def _findings_by_unit(units: Sequence[UnitResult], findings: Sequence[Finding]) -> list[list[int]]:
    """Return for each unit the indexes of its findings: those of its exact span, then of passages, shortest first."""
    unit_spans = [(unit.start, unit.end) for unit in units]
    are_disjoint = all(end < next_start for (_, end), (next_start, _) in pairwise(unit_spans))
    if are_disjoint and unit_spans == [(finding["start"], finding["end"]) for finding in findings]:
        return [[index] for index in range(len(units))]
    matched: list[list[int]] = [[] for _ in units]
    if not findings:
        return matched
    units_by_span, findings_by_span = defaultdict(list), defaultdict(list)
    for index, span in enumerate(unit_spans):
        units_by_span[span].append(index)
    for index, finding in enumerate(findings):
        findings_by_span[finding["start"], finding["end"]].append(index)
    spans = sorted(units_by_span)
    for (start, end), indexes in sorted(findings_by_span.items(), key=lambda item: item[0][1] - item[0][0]):
        for span in spans[bisect_left(spans, (start, start)) : bisect_right(spans, (end, end))]:
            for position, unit in enumerate(units_by_span[span]):
                if span == (start, end):
                    # Given units may share a span. Each then has one finding, in the same order.
                    matched[unit] += [indexes[position]] if len(indexes) == len(units_by_span[span]) else indexes
                # A window between two matches lies within their passage, but may itself match nothing.
                elif span[1] <= end and (matched[unit] or _default_verdict(units[unit]) != "no source"):
                    matched[unit] += indexes
    return matched


def _default_verdict(unit: UnitResult) -> str:
    """Return the verdict of a unit that has no finding."""
    return "untested" if unit.untested else "with a source" if any(unit.sets.values()) else "no source"


def _finding_json(finding: Finding, output: str) -> Finding:
    """Return the finding without the keys that the page can read from the record."""
    data = dict(finding)
    del data["record"]
    if data["text"] == output[data["start"] : data["end"]]:
        del data["text"]
    return data


def _set_json(unit: UnitResult, name: str, sources: SourceTables) -> dict[str, Any]:
    """Return the unit's pairs in one set, without empty keys. A rejected source is named, but not quoted."""
    if name not in unit.scored:
        return {"held": [[sources.index(entry)] for entry in unit.sets[name]]} if unit.sets[name] else {}
    accepted, rejected = unit.sets[name], unit.scored[name][len(unit.sets[name]) :]
    data = {
        "held": [sources.quoted_row(entry) for entry in accepted],
        "rejected": [sources.row(entry) for entry in rejected[:MAX_REJECTED]],
        "more": max(0, len(rejected) - MAX_REJECTED),
        "zeros": unit.zeros[name],
        "untested": unit.untested.get(name),
    }
    return {key: value for key, value in data.items() if value}
