"""The outcome of a run."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrspec.data.skips import Skipped
from attrspec.data.spreadsheet import as_csv
from attrspec.diagnostics import Diagnostic
from attrspec.results.changes import Changes
from attrspec.results.folder import SHARE_COLUMNS, SHARES, write_folder
from attrspec.results.frames import Rows, frame
from attrspec.results.report.page import framed, page
from attrspec.results.slices import Slice
from attrspec.results.units import UnitResult
from attrspec.results.verdicts import RequirementResult, Verdict

if TYPE_CHECKING:
    from pandas import DataFrame

# Characters that JSON leaves as they are, and that some readers take for the end of a line.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    properties: dict[str, float | None]
    """None where there was nothing to measure."""
    requirements: list[RequirementResult]
    records: int
    notes: list[str]
    """What the numbers do not show, such as records with no units."""
    units: list[UnitResult] = field(repr=False)
    outputs: dict[str, tuple[str, str]] = field(repr=False)
    """By record, the input and output where the run made the output."""
    findings: list[dict[str, Any]] = field(repr=False)
    diagnostics: list[Diagnostic] = field(repr=False)
    """The spec's warnings and waived errors."""
    manifest: dict[str, Any] = field(repr=False)

    skipped: list[Skipped] = field(default_factory=list, repr=False)
    """The spans that are no claims, such as headings, code and refusals."""
    skipped_share: float = 0
    """Their share of the outputs' characters, white space aside."""
    intervals: dict[str, tuple[float, float | None]] = field(default_factory=dict, repr=False)
    """For each property that is not exact. An upper end of None is no bound."""
    misses: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """The pairs that an oracle accepted, and that its set does not hold."""
    slices: list[Slice] = field(default_factory=list, repr=False)
    baseline: Changes | None = field(default=None, repr=False)

    @property
    def refusals(self) -> int:
        return sum(span.reason == "refusal" for span in self.skipped)

    def summary(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "properties": self.properties,
            "requirements": [asdict(requirement) for requirement in self.requirements],
            "records": self.records,
            "units": len(self.units),
            "skipped": dict(Counter(span.reason for span in self.skipped)),
            "skipped_share": self.skipped_share,
            "refusals": self.refusals,
            "citations": self._citations(),
            "notes": self.notes,
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "findings": self.findings,
            "intervals": self.intervals,
            "misses": self.misses,
            "slices": [asdict(own) for own in self.slices],
            "baseline": self.baseline and self.baseline.as_json(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files that docs/usage.md describes. An earlier result there is replaced."""
        files: dict[str, Iterable[str]] = {
            "attributions.jsonl": (_line(unit.as_json()) for unit in self.units),
            "outputs.jsonl": (_line({"id": id, "input": x, "output": y}) for id, (x, y) in self.outputs.items()),
            "pairs.jsonl": self._pairs(),
            "report.html": [page(self)],
            "skipped.jsonl": (_line(span._asdict()) for span in self.skipped),
            "sources.jsonl": self._sources(),
            "summary.json": [_line(self.summary(), indent=2)],
            "manifest.json": [_line(self.manifest, indent=2)],
        }
        if shares := [[own.get(key, "") for key in SHARE_COLUMNS] for own in self.findings if "share" in own]:
            files[SHARES] = [as_csv(SHARE_COLUMNS, shares)]
        working = Path(self.manifest["working_folder"])
        write_folder(Path(folder), files, inputs=[working / path for path in self.manifest["data"]])

    def to_pandas(self, rows: Rows = "attributions") -> "DataFrame":
        """A data frame, with the columns that docs/report.md lists. Raises RunError if pandas is not installed.

        `attributions` has a row for each source of each unit in each set, and one with no source where a set has none
        for a unit. `pairs` has a row for each scored pair, also below the cutoff, and `findings` for each finding.
        """
        return frame(self.units, self.findings, rows)

    def _repr_html_(self) -> str:
        """The report, as a notebook shows it."""
        return framed(self)

    def _citations(self) -> dict[str, int]:
        """By status. Several units may share one citation."""
        distinct = dict.fromkeys((unit.record, citation) for unit in self.units for citation in unit.citations)
        return dict(Counter(citation.status for _, citation in distinct))

    def _pairs(self) -> Iterator[str]:
        for unit in self.units:
            for name, entries in unit.scored.items():
                pairs = [entry.as_json() for entry in entries]
                yield _line({**unit.place(), "set": name, "pairs": pairs, "zeros": unit.zeros[name]})

    def _sources(self) -> Iterator[str]:
        """A source that is the same for all records has one line. One whose text varies has one for each record."""
        texts: dict[tuple[str, str], dict[str, str]] = {}
        for unit in self.units:
            for entry in (entry for entries in unit.sets.values() for entry in entries):
                texts.setdefault((entry.domain, entry.source), {})[unit.record] = entry.source_text
        for (domain, source), by_record in texts.items():
            distinct = set(by_record.values())
            for record, text in by_record.items() if len(distinct) > 1 else [(None, distinct.pop())]:
                yield _line({"domain": domain, "source": source, "record": record, "text": text})


def _line(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)
    for character, escape in () if text.isascii() else _LINE_BREAKS.items():
        text = text.replace(character, escape)
    return text + "\n"
