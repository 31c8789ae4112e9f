"""The outcome of a run."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrspec.claims.skips import Skipped
from attrspec.diagnostics import Diagnostic
from attrspec.engine.results import Entry, UnitResult
from attrspec.evaluation.slices import Slice
from attrspec.evaluation.verdicts import RequirementResult, Verdict
from attrspec.files.spreadsheet import as_csv
from attrspec.output.baseline import Changes
from attrspec.output.data_frames import Rows, frame
from attrspec.output.folder import SHARE_COLUMNS, SHARES, write_folder
from attrspec.output.json_stream import document, line
from attrspec.output.report.page import framed, page
from attrspec.spec.declarations import declarations
from attrspec.store.ledger import Ledger

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    properties: dict[str, float | None]
    """None where there was nothing to measure."""
    requirements: list[RequirementResult]
    records: int
    notes: list[str]
    """What the numbers do not show, such as records with no units."""
    units: Sequence[UnitResult] = field(repr=False)
    """Those of a large run are read from a temporary file as they are needed."""
    outputs: dict[str, tuple[str, str]] = field(repr=False)
    """By record, the input and output where the run made the output."""
    spooled_findings: Sequence[dict[str, Any]] = field(repr=False)
    diagnostics: list[Diagnostic] = field(repr=False)
    """The spec's warnings and waived errors."""
    manifest: dict[str, Any] = field(repr=False)

    spooled_skipped: Sequence[Skipped] = field(default=(), repr=False)
    answered: int = field(default=0, repr=False)
    """The records with a unit."""
    silent: Sequence[str] = field(default=(), repr=False)
    """The records whose text is all skipped."""
    silent_texts: Sequence[Sequence[str]] = field(default=(), repr=False)
    """The input and output of each."""
    skipped_share: float = 0
    """The skipped spans' share of the outputs' characters, white space aside."""
    intervals: dict[str, tuple[float, float | None]] = field(default_factory=dict, repr=False)
    """For each property that is not exact. An upper end of None is no bound."""
    spooled_misses: Sequence[dict[str, Any]] = field(default=(), repr=False)
    slices: list[Slice] = field(default_factory=list, repr=False)
    baseline: Changes | None = field(default=None, repr=False)
    private: bool = field(default=False, repr=False)
    """Whether `save` makes the files readable by their owner only."""
    allow_paths: Sequence[Path] = field(default=(), repr=False)
    """Where a link in a git work tree may lead `save`."""

    def __bool__(self) -> bool:
        """True only for a pass, so that `assert pipeline.run(records)` raises for a failed or inconclusive run."""
        return self.verdict is Verdict.PASS

    @cached_property
    def findings(self) -> list[dict[str, Any]]:
        return list(self.spooled_findings)

    @cached_property
    def skipped(self) -> list[Skipped]:
        """The spans that are no claims, such as headings, code and refusals."""
        return list(self.spooled_skipped)

    @cached_property
    def misses(self) -> list[dict[str, Any]]:
        """The pairs that an oracle accepted, and that its set does not hold."""
        return list(self.spooled_misses)

    @property
    def refusals(self) -> int:
        return sum(span.reason == "refusal" for span in self.spooled_skipped)

    def summary(self) -> dict[str, Any]:
        return self._summary() | {"findings": self.findings, "misses": self.misses}

    def _summary(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "properties": self.properties,
            "requirements": [asdict(requirement) for requirement in self.requirements],
            "records": self.records,
            "units": len(self.units),
            "skipped": dict(Counter(span.reason for span in self.spooled_skipped)),
            "skipped_share": self.skipped_share,
            "refusals": self.refusals,
            "citations": self._citations(),
            "notes": self.notes,
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "findings": self.spooled_findings,
            "intervals": self.intervals,
            "misses": self.spooled_misses,
            "slices": [asdict(own) for own in self.slices],
            "baseline": self.baseline and self.baseline.as_json(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files that docs/usage.md describes. An earlier result there is replaced."""
        files: dict[str, Iterable[str]] = {
            "attributions.jsonl": (line(unit.as_json()) for unit in self.units),
            "outputs.jsonl": (line({"id": id, "input": x, "output": y}) for id, (x, y) in self.outputs.items()),
            "pairs.jsonl": self._pairs(),
            "report.html": page(self),
            "skipped.jsonl": (line(span._asdict()) for span in self.spooled_skipped),
            "sources.jsonl": self._sources(),
            "summary.json": document(self._summary()),
            "manifest.json": document(self.manifest),
        }
        if shares := [[own.get(key, "") for key in SHARE_COLUMNS] for own in self.spooled_findings if "share" in own]:
            files[SHARES] = [as_csv(SHARE_COLUMNS, shares)]
        working = Path(self.manifest["working_folder"])
        inputs = [working / path for path in self.manifest["data"]]
        write_folder(Path(folder), files, inputs, self.private, self.allow_paths)

    def to_pandas(self, rows: Rows = "attributions") -> "DataFrame":
        """A data frame, with the columns that docs/report.md lists. Raises NotAvailableError without pandas.

        `attributions` has a row for each source of each unit in each set, and one with no source where a set has none
        for a unit. `pairs` has a row for each scored pair, also below the cutoff, and `findings` for each finding.
        """
        return frame(self.units, self.findings, rows)

    def _repr_html_(self) -> str:
        """The report, as a notebook shows it."""
        return framed(self)

    def _citations(self) -> dict[str, int]:
        """By status. Several units may share one citation."""
        traits = (declarations()[use["kind"]].traits for use in self.manifest["scorers"])
        units = self.units if any("cited" in own for own in traits) else ()
        statuses: Counter[str] = Counter()
        for _, own in groupby(units, key=lambda unit: unit.record):
            statuses.update(found.status for found in dict.fromkeys(found for unit in own for found in unit.citations))
        return dict(statuses)

    def _pairs(self) -> Iterator[str]:
        for unit in self.units:
            for name, entries in unit.scored.items():
                pairs = [entry.as_json() for entry in entries]
                yield line({**unit.place(), "set": name, "pairs": pairs, "zeros": unit.zeros[name]})

    def _sources(self) -> Iterator[str]:
        """A source that is the same for all records has one line. One whose text varies has one for each record."""
        first, varying = Ledger[int](), set()
        domains = self.manifest["spec"]["domains"].values()
        if any(own.get("field") or own.get("group_by") for own in domains):
            for _, key, entry in self._attributed():
                if first.enter(key, hash(entry.source_text)) not in (None, hash(entry.source_text)):
                    varying.add(key)
        written = Ledger[int]()
        for record, key, entry in self._attributed():
            if key in varying or written.enter(key, 0) is None:
                place = {"domain": entry.domain, "source": entry.source, "record": record if key in varying else None}
                yield line(place | {"text": entry.source_text})

    def _attributed(self) -> Iterator[tuple[str, str, Entry]]:
        """Each record's sources, with a key of each."""
        for record, units in groupby(self.units, key=lambda unit: unit.record):
            entries = (entry for unit in units for own in unit.sets.values() for entry in own)
            for key, entry in {f"{entry.domain} {entry.source}": entry for entry in entries}.items():
                yield record, key, entry
