"""The data of a finished run, and its records as the report and the terminal show them.

`Result` adds the methods that write it, so that the writers depend only on this module.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from attrspec.diagnostics import Diagnostic
from attrspec.engine.result_store import ResultStore
from attrspec.engine.results import Entry, RecordResult, UnitResult
from attrspec.evaluation.measuring import Slice
from attrspec.evaluation.verdicts import RequirementResult, Verdict
from attrspec.findings import Finding
from attrspec.spec.design import Design
from attrspec.spec.registry import all_scorers

PLACEHOLDER = "[text withheld]"
_DETAILS_WITH_TEXT = ("expected", "output_without", "identifiers", "explanation")


class CitationCounts(NamedTuple):
    statuses: Counter[str]
    verdicts: Counter[str]


@dataclass(frozen=True, kw_only=True)
class ResultData:
    verdict: Verdict
    properties: dict[str, float | None]
    """A value is None if there was nothing to measure."""
    requirements: list[RequirementResult]
    records: int
    notes: list[str]
    """What the numbers do not show, such as records with no units."""
    skipped_share: float
    """The skipped spans' share of the outputs' characters, not counting white space."""
    intervals: dict[str, tuple[float, float | None]] = field(repr=False)
    """The interval of each property that is not exact. An upper end of None means that there is no upper bound."""
    interval_reasons: dict[str, str] = field(repr=False)
    """Why each of those properties is not exact."""
    slices: list[Slice] = field(repr=False)
    outputs: dict[str, tuple[str, str]] = field(repr=False)
    """By record id, the input and output of each record whose output the run made."""
    diagnostics: list[Diagnostic] = field(repr=False)
    """The spec's warnings and waived errors."""
    manifest: dict[str, Any] = field(repr=False)

    design: Design = field(repr=False)
    store: ResultStore = field(repr=False)
    spooled_findings: Sequence[Finding] = field(repr=False)
    spooled_misses: Sequence[dict[str, Any]] = field(repr=False)
    records_with_text: int = field(repr=False)
    """The number of records with a unit or a skipped span."""
    skip_reasons: Counter[str] = field(repr=False)
    """The number of skipped spans for each reason."""

    @property
    def units(self) -> Sequence[UnitResult]:
        """The units of all records. Those of a large run are read from a temporary file as they are needed."""
        return self.store.units

    @property
    def refusals(self) -> int:
        return self.skip_reasons["refusal"]

    @cached_property
    def citation_counts(self) -> CitationCounts:
        """Count the citations. One that several units of a record share counts once for each verdict that it has."""
        counts = CitationCounts(Counter(), Counter())
        if any("cited" in all_scorers()[use["kind"]].traits for use in self.manifest["scorers"]):
            for record in self.store:
                citations = [citation for unit in record.units for citation in unit.citations]
                counts.statuses.update({cited.key: cited.status for cited in citations}.values())
                counts.verdicts.update({(cited.key, cited.verdict): cited.verdict for cited in citations}.values())
        return counts

    @property
    def is_erasure_check(self) -> bool:
        return bool(self.manifest["use_case"]["finding"] == "erasure_verdict")


def displayed_records(result: ResultData) -> Iterator[tuple[RecordResult, list[Finding]]]:
    """Yield the records with units and their findings, and then the records that have only skipped text.

    The report and the terminal view get shared and logged, so an erasure check shows only ids, scores and verdicts. Its
    sources are the erased rows, and its probes are cut from those rows or restate them.
    """
    for record, findings in _with_findings(result):
        yield _redacted(record, findings) if result.is_erasure_check else (record, findings)


def _with_findings(result: ResultData) -> Iterator[tuple[RecordResult, list[Finding]]]:
    about_spans = (finding for finding in result.spooled_findings if finding.get("record") is not None)
    groups = ((id, list(findings)) for id, findings in groupby(about_spans, itemgetter("record")))
    id, findings = next(groups, (None, []))
    for record in result.store:
        if record.id == id:
            yield record, findings
            id, findings = next(groups, (None, []))
        elif record.units:
            yield record, []
    assert id is None, "findings must be in the order of their records"
    if result.skip_reasons:
        yield from ((record, []) for record in result.store.without_units() if record.skipped)


def _redacted(record: RecordResult, findings: list[Finding]) -> tuple[RecordResult, list[Finding]]:
    """Replace the output with one placeholder for each distinct span, and move the spans onto their placeholders."""
    spans = {(part.start, part.end) for part in record.units} | {(part.start, part.end) for part in record.skipped}
    spans |= {(finding["start"], finding["end"]) for finding in findings}
    output = " ".join([PLACEHOLDER] * len(spans))
    starts = {span: number * (len(PLACEHOLDER) + 1) for number, span in enumerate(sorted(spans))}

    def placeholder(start: int, end: int) -> dict[str, Any]:
        return {"start": starts[start, end], "end": starts[start, end] + len(PLACEHOLDER), "text": PLACEHOLDER}

    units = [
        replace(
            unit,
            **placeholder(unit.start, unit.end),
            claim=PLACEHOLDER,
            input="",
            output=output,
            citations=(),
            sets={name: list(map(_without_text, entries)) for name, entries in unit.sets.items()},
            scored={name: list(map(_without_text, entries)) for name, entries in unit.scored.items()},
        )
        for unit in record.units
    ]
    skipped = [span._replace(**placeholder(span.start, span.end)) for span in record.skipped]
    findings = [finding | placeholder(finding["start"], finding["end"]) for finding in findings]
    return replace(record, input="", output=output, units=units, skipped=skipped, notes=[]), findings


def _without_text(entry: Entry) -> Entry:
    details = {key: value for key, value in entry.details.items() if key not in _DETAILS_WITH_TEXT}
    return replace(entry, source_text="", evidence=[], details=details)
