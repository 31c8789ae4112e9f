"""The result of a run, with its conversions to a result folder, a data frame and a notebook cell."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from attrspec.claims.skips import Skipped
from attrspec.data.tables.delimited import as_csv
from attrspec.diagnostics import format_names
from attrspec.engine.results import Entry, RecordResult
from attrspec.evaluation.regressions import input_hash
from attrspec.evaluation.verdicts import Verdict
from attrspec.installation import require_extra
from attrspec.output.baseline import Changes
from attrspec.output.folder import FILES, RECORD_INDEX, REPORT, SHARE_COLUMNS, SHARES_FILE, SUMMARY, write_folder
from attrspec.output.json_stream import json_document, json_line
from attrspec.output.report.page import notebook_frame, page
from attrspec.output.result_data import ResultData
from attrspec.store.spool import SpillingDict, Spool

if TYPE_CHECKING:
    from pandas import DataFrame

RowKind: TypeAlias = Literal["attributions", "pairs", "findings"]

_FINDING_COLUMNS = ("record", "start", "end", "text", "verdict")
_PAIR_COLUMNS = (
    *("record", "start", "end", "text", "claim", "set", "untested"),
    *("source", "domain", "score", "relevance", "evidence", "quotes", "attributed"),
)


@dataclass(frozen=True, kw_only=True)
class Result(ResultData):
    """What `Pipeline.run` returns: the verdict, the properties, and every unit with its sources."""

    baseline: Changes | None = field(default=None, repr=False)
    private: bool = field(default=False, repr=False)
    """Whether `save` makes the files readable by their owner only."""
    allow_paths: Sequence[Path] = field(default=(), repr=False)
    """The folders outside a git work tree to which `save` may follow a link."""

    def __bool__(self) -> bool:
        """Return true only for a pass, so that `assert pipeline.run(records)` fails for any other verdict."""
        return self.verdict is Verdict.PASS

    @cached_property
    def findings(self) -> list[dict[str, Any]]:
        return list(self.spooled_findings)

    @cached_property
    def skipped(self) -> list[Skipped]:
        """The spans that are not claims, such as headings, code and refusals."""
        return list(self.store.skipped())

    @cached_property
    def misses(self) -> list[dict[str, Any]]:
        """The pairs that an oracle accepted, and that are not in its set."""
        return list(self.spooled_misses)

    def summary(self) -> dict[str, Any]:
        """Return the content of `summary.json`."""
        return self._summary() | {"findings": self.findings, "misses": self.misses}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result folder. An earlier result in it is replaced."""
        names, pieces = list(FILES), self._file_pieces()
        shares = (finding for finding in self.spooled_findings if "share" in finding)
        if rows := [[finding.get(column, "") for column in SHARE_COLUMNS] for finding in shares]:
            names, pieces = [*names, SHARES_FILE], chain(pieces, [(SHARES_FILE, as_csv(SHARE_COLUMNS, rows))])
        inputs = [Path(self.manifest["working_folder"]) / path for path in self.manifest["data"]]
        write_folder(Path(folder), self.manifest, names, pieces, inputs, self.private, self.allow_paths)

    def to_pandas(self, rows: RowKind = "attributions") -> "DataFrame":
        """Return a data frame. Raise NotAvailableError if pandas is not installed.

        `attributions` has a row for each source of each unit in each set, and one with no source where a set has none
        for a unit. `pairs` has a row for each scored pair, also below the cutoff, and `findings` for each finding.
        """
        if rows not in get_args(RowKind):
            raise ValueError(f"rows is {rows!r}; use one of {format_names(get_args(RowKind))}")
        require_extra("pandas", "`to_pandas`")
        import pandas

        data = self.findings if rows == "findings" else list(self._pair_rows(all_scored=rows == "pairs"))
        columns = [*(_FINDING_COLUMNS if rows == "findings" else _PAIR_COLUMNS), *(key for row in data for key in row)]
        return pandas.DataFrame(data, columns=list(dict.fromkeys(columns)))

    def _repr_html_(self) -> str:
        """Return the report for a notebook to display."""
        return notebook_frame(self, self.baseline)

    def _summary(self) -> dict[str, Any]:
        """Return the summary with its long lists still on disk."""
        return {
            "verdict": self.verdict,
            "properties": self.properties,
            "requirements": [asdict(requirement) for requirement in self.requirements],
            "records": self.records,
            "units": len(self.units),
            "skipped": dict(self.skip_reasons),
            "skipped_share": self.skipped_share,
            "refusals": self.refusals,
            "citations": dict(self.citation_counts.statuses),
            "citation_verdicts": dict(self.citation_counts.verdicts),
            "notes": self.notes,
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "findings": self.spooled_findings,
            "intervals": self.intervals,
            "interval_reasons": self.interval_reasons,
            "misses": self.spooled_misses,
            "slices": list(map(asdict, self.slices)),
            "baseline": self.baseline and self.baseline.as_json(),
        }

    def _file_pieces(self) -> Iterator[tuple[str, str]]:
        """Yield the text of each file in pieces. Several files share one pass, as reading the store is slow."""
        sources = _SourceList()
        for record in self.store:
            yield RECORD_INDEX, json_line({"id": record.id, "input_hash": input_hash(record.input)})
            for unit in record.units:
                yield "attributions.jsonl", json_line(unit.as_json())
                for name, entries in unit.scored.items():
                    pairs = [entry.as_json() for entry in entries]
                    line = {**unit.place(), "set": name, "pairs": pairs, "zeros": unit.zeros[name]}
                    yield "pairs.jsonl", json_line(line)
            for span in record.skipped:
                yield "skipped.jsonl", json_line(span._asdict())
            sources.add(record)
        for id, (input, output) in self.outputs.items():
            yield "outputs.jsonl", json_line({"id": id, "input": input, "output": output})
        yield from zip(repeat("sources.jsonl"), sources.lines(self.store))
        yield from zip(repeat(REPORT), page(self, self.baseline))
        yield from zip(repeat(SUMMARY), json_document(self._summary()))

    def _pair_rows(self, all_scored: bool) -> Iterator[dict[str, Any]]:
        for unit in self.units:
            for name, entries in (unit.scored if all_scored else unit.sets).items():
                row = {**unit.place(), "text": unit.text, "claim": unit.claim, "set": name}
                row["untested"] = unit.untested.get(name)
                for rank, entry in enumerate(entries):
                    yield entry.as_json() | row | {"quotes": entry.quotes, "attributed": rank < len(unit.sets[name])}
                if not entries and not all_scored:
                    yield row | {"attributed": False}


class _SourceList:
    """The lines of `sources.jsonl`: one for each attributed source, or for each record if its text varies."""

    def __init__(self) -> None:
        self._first_hashes, self._first_lines, self._varying = SpillingDict[int](), Spool[str](page=1), set[str]()

    def add(self, record: RecordResult) -> None:
        for key, entry in _attributed_sources(record).items():
            if (first_hash := self._first_hashes.put_if_absent(key, hash(entry.source_text))) is None:
                self._first_lines.append(_source_line(entry, None))
            elif first_hash != hash(entry.source_text):
                self._varying.add(key)

    def lines(self, records: Iterable[RecordResult]) -> Iterator[str]:
        """Yield the lines, once all records have been added. They are read again only if a text varies."""
        if not self._varying:
            yield from self._first_lines
            return
        written = SpillingDict[int]()
        for record in records:
            for key, entry in _attributed_sources(record).items():
                if key in self._varying or written.put_if_absent(key, 0) is None:
                    yield _source_line(entry, record.id if key in self._varying else None)


def _attributed_sources(record: RecordResult) -> dict[str, Entry]:
    entries = (entry for unit in record.units for entries in unit.sets.values() for entry in entries)
    return {f"{entry.domain} {entry.source}": entry for entry in entries}


def _source_line(entry: Entry, record: str | None) -> str:
    return json_line({"domain": entry.domain, "source": entry.source, "record": record, "text": entry.source_text})
