"""Keeps erased data out of the report and the terminal view, which get shared and logged.

In an erasure check, the sources are the erased rows, and the probes are cut from those rows or restate them.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from attrspec.engine.results import Entry
from attrspec.output.grouping import RecordResult, by_record

if TYPE_CHECKING:
    from attrspec.output.result import Result

PLACEHOLDER = "[text withheld]"
_DETAILS_WITH_TEXT = ("expected", "output_without")


def is_erasure_check(result: "Result") -> bool:
    return bool(result.manifest["use_case"]["finding"] == "erasure_verdict")


def displayed_records(result: "Result") -> Iterator[RecordResult]:
    """Return the records as they may be shown. Those of an erasure check keep only their ids, scores and verdicts."""
    records = by_record(result)
    return map(_redacted, records) if is_erasure_check(result) else records


def _redacted(record: RecordResult) -> RecordResult:
    """Replace the output with one placeholder for each distinct span, and move the spans onto their placeholders."""
    spans = {(part.start, part.end) for part in record.units} | {(part.start, part.end) for part in record.skipped}
    spans |= {(finding["start"], finding["end"]) for finding in record.findings}
    output = " ".join([PLACEHOLDER] * len(spans))
    starts = {span: number * (len(PLACEHOLDER) + 1) for number, span in enumerate(sorted(spans))}

    units = []
    for unit in record.units:
        start = starts[unit.start, unit.end]
        units.append(
            replace(
                unit,
                start=start,
                end=start + len(PLACEHOLDER),
                text=PLACEHOLDER,
                claim=PLACEHOLDER,
                input="",
                output=output,
                citations=(),
                sets={name: list(map(_without_text, entries)) for name, entries in unit.sets.items()},
                scored={name: list(map(_without_text, entries)) for name, entries in unit.scored.items()},
            )
        )
    skipped = []
    for span in record.skipped:
        start = starts[span.start, span.end]
        skipped.append(span._replace(start=start, end=start + len(PLACEHOLDER), text=PLACEHOLDER))
    findings = []
    for finding in record.findings:
        start = starts[finding["start"], finding["end"]]
        findings.append(finding | {"start": start, "end": start + len(PLACEHOLDER), "text": PLACEHOLDER})
    return RecordResult(record.id, "", output, units, skipped, findings)


def _without_text(entry: Entry) -> Entry:
    details = {key: value for key, value in entry.details.items() if key not in _DETAILS_WITH_TEXT}
    return replace(entry, source_text="", evidence=[], details=details)
