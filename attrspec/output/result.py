"""The result of a run, with its conversions to a result folder, a data frame and a notebook cell."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from attrspec.claims.skips import Skipped
from attrspec.data.tables.delimited import as_csv
from attrspec.diagnostics import format_names
from attrspec.engine.results import Entry
from attrspec.evaluation.regressions import input_hash
from attrspec.evaluation.verdicts import Verdict
from attrspec.installation import require_extra
from attrspec.output.baseline import Changes
from attrspec.output.folder import RECORD_INDEX, SHARE_COLUMNS, SHARES_FILE, write_folder
from attrspec.output.json_stream import json_document, json_line
from attrspec.output.report.page import notebook_frame, page
from attrspec.output.result_data import ResultData
from attrspec.store.spool import SpillingDict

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
        outputs = ({"id": id, "input": input, "output": output} for id, (input, output) in self.outputs.items())
        files: dict[str, Iterable[str]] = {
            "attributions.jsonl": (json_line(unit.as_json()) for unit in self.units),
            "outputs.jsonl": map(json_line, outputs),
            "pairs.jsonl": self._pair_lines(),
            RECORD_INDEX: (
                json_line({"id": record.id, "input_hash": input_hash(record.input)}) for record in self.store
            ),
            "report.html": page(self, self.baseline),
            "skipped.jsonl": (
                json_line(span._asdict()) for span in (self.store.skipped() if self.skip_reasons else ())
            ),
            "sources.jsonl": self._source_lines(),
            "summary.json": json_document(self._summary()),
            "manifest.json": json_document(self.manifest),
        }
        shares = (finding for finding in self.spooled_findings if "share" in finding)
        if rows := [[finding.get(column, "") for column in SHARE_COLUMNS] for finding in shares]:
            files[SHARES_FILE] = [as_csv(SHARE_COLUMNS, rows)]
        inputs = [Path(self.manifest["working_folder"]) / path for path in self.manifest["data"]]
        write_folder(Path(folder), files, inputs, self.private, self.allow_paths)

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

    def _pair_lines(self) -> Iterator[str]:
        for unit in self.units:
            for name, entries in unit.scored.items():
                pairs = [entry.as_json() for entry in entries]
                yield json_line({**unit.place(), "set": name, "pairs": pairs, "zeros": unit.zeros[name]})

    def _pair_rows(self, all_scored: bool) -> Iterator[dict[str, Any]]:
        for unit in self.units:
            for name, entries in (unit.scored if all_scored else unit.sets).items():
                row = {**unit.place(), "text": unit.text, "claim": unit.claim, "set": name}
                row["untested"] = unit.untested.get(name)
                for rank, entry in enumerate(entries):
                    yield entry.as_json() | row | {"quotes": entry.quotes, "attributed": rank < len(unit.sets[name])}
                if not entries and not all_scored:
                    yield row | {"attributed": False}

    def _source_lines(self) -> Iterator[str]:
        """Yield one line for each attributed source, or one for each record if its text varies between records."""
        first_hashes, varying = SpillingDict[int](), set()
        if any(domain.get("field") or domain.get("group_by") for domain in self.manifest["spec"]["domains"].values()):
            for _, key, entry in self._attributed_sources():
                if first_hashes.put_if_absent(key, hash(entry.source_text)) not in (None, hash(entry.source_text)):
                    varying.add(key)
        written = SpillingDict[int]()
        for record, key, entry in self._attributed_sources():
            if key in varying or written.put_if_absent(key, 0) is None:
                source = {"domain": entry.domain, "source": entry.source, "record": record if key in varying else None}
                yield json_line(source | {"text": entry.source_text})

    def _attributed_sources(self) -> Iterator[tuple[str, str, Entry]]:
        """Yield the record id, a key and an entry for each distinct source in each record's sets."""
        for record in self.store:
            entries = (entry for unit in record.units for entries in unit.sets.values() for entry in entries)
            for key, entry in {f"{entry.domain} {entry.source}": entry for entry in entries}.items():
                yield record.id, key, entry
