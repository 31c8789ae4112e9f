"""The records of one run: the spec's file, another file, or the caller's mappings."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from attrspec.data.domains import Domains
from attrspec.data.probes import probes
from attrspec.data.records import Record, read_records, telling_fields
from attrspec.data.rows import Row, as_row
from attrspec.data.self_support import reject_self_support
from attrspec.data.tables.parquet import frame_rows
from attrspec.data.tables.reading import read_table
from attrspec.errors import RunError
from attrspec.files.data_file import DataFile, given_files, spec_files
from attrspec.files.limits import require_shallow
from attrspec.spec.design import Design
from attrspec.spec.model import Records


class RecordInput:
    def __init__(
        self, design: Design, domains: Domains, given: Iterable[Mapping[str, Any]] | str | os.PathLike[str] | None
    ) -> None:
        spec = design.spec
        self.cut: list[Record] | None = None
        self.design, self.domains = design, domains
        self.spec, self.wanted = spec, telling_fields(spec)
        self.files: list[DataFile] = []
        self.mappings: Iterable[Mapping[str, Any]] | None = None
        self.hashes: dict[str, str] = {}
        """Complete once the records have been read."""
        self._first_reading: dict[Path, tuple[int, str]] = {}
        """The number of rows and the hash that each file had when it was first read through."""
        encoding, at = spec.records.encoding if spec.records else None, ("records", "path")
        if isinstance(given, str | os.PathLike):
            self.files = given_files(spec.origin, os.fspath(given), encoding).files
        elif given is not None:
            # A data frame would be iterated by the names of its columns.
            given = frame_rows(given) if hasattr(given, "columns") else given
            self.mappings = [given] if isinstance(given, Mapping) else given
        elif spec.records and spec.records.path:
            self.files = spec_files(spec.origin, at, spec.records.path, encoding).files
        elif probed := design.probed:
            corpus = domains.open(probed).shared
            assert corpus
            self.cut = list(
                probes(corpus.in_order, spec.records or Records(), design.writes_probes, design.probes_every_role)
            )
        else:
            help = "add `records: {path: FILE}`, or give them with `--records FILE` or `run(records)`"
            raise RunError(spec.origin.place(at), "the spec names no records", help)

    def __iter__(self) -> Iterator[Record]:
        if self.cut is not None:
            return iter(self.cut)
        rows = self._from_files() if self.mappings is None else self._from(self.mappings)
        return reject_self_support(read_records(self.spec, rows), self.files, self.design, self.domains)

    def rehearse(self) -> int | None:
        """Read the files through, so that a broken row stops the run before a model starts. Gives their count."""
        if self.cut is not None:
            return len(self.cut)
        return sum(1 for _ in read_records(self.spec, self._from_files())) if self.mappings is None else None

    def _from_files(self) -> Iterator[Row]:
        for file in self.files:
            count = 0
            for row in read_table(file, self.wanted):
                count += 1
                yield row
            self.hashes[str(file.path)] = digest = file.sha256()
            first_count, first_digest = self._first_reading.setdefault(file.path, (count, digest))
            if (count, digest) != (first_count, first_digest):
                message = "the file changed during the run"
                if count != first_count:
                    message += f": it had {first_count} records at the start, and {count} were read"
                raise RunError(str(file.path), message, "run again once it is written, or run on a copy")

    def _from(self, mappings: Iterable[Mapping[str, Any]]) -> Iterator[Row]:
        digest = hashlib.sha256()
        for number, mapping in enumerate(mappings, 1):
            row = as_row(mapping, f"record {number}", self.wanted[0])
            require_shallow(row.data, row.place)
            digest.update(json.dumps(row.data, default=str, skipkeys=True).encode())
            yield row
        self.hashes["records"] = digest.hexdigest()
