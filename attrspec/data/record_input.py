"""The records of one run, read from files, given by the caller, or made as probes from a domain's sources."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from attrspec.data.chats import CHAT_FIELD
from attrspec.data.domains import Domains, OpenDomain
from attrspec.data.logged_chats import with_all_replies
from attrspec.data.probes import probes
from attrspec.data.record_selection import RecordSelection
from attrspec.data.records import Record, record_fields, record_key_fields
from attrspec.data.rows import Row, as_row, first_field, fold_name
from attrspec.data.tables.parquet import frame_rows
from attrspec.data.tables.reading import read_table
from attrspec.data.training_rows import key_fields
from attrspec.data.values import as_list
from attrspec.errors import RunError
from attrspec.files.limits import require_shallow
from attrspec.files.listing import given_files, spec_files
from attrspec.files.opening import DataFile
from attrspec.spec.design import Design
from attrspec.spec.model import Domain, Records


class RecordInput:
    """Streams the records, and hashes their files for the manifest."""

    def __init__(
        self,
        design: Design,
        domains: Domains,
        given: Iterable[Mapping[str, Any]] | str | os.PathLike[str] | None,
        is_request: bool = False,
    ) -> None:
        """`is_request` says that the records are those of one request to a server."""
        spec = design.spec
        self.probe_records: list[Record] | None = None
        self.design, self.domains = design, domains
        self.spec, self.key_fields = spec, record_key_fields(spec)
        self.selection = RecordSelection(spec, is_request)
        self.files: list[DataFile] = []
        self.mappings: Iterable[Mapping[str, Any]] | None = None
        self.hashes: dict[str, str] = {}
        """The SHA-256 of each input. It is complete once the records have been read."""
        self._first_reading: dict[Path, tuple[int, str]] = {}
        """The row count and the hash of each file at the end of its first reading."""
        encoding, key_path = spec.records.encoding if spec.records else None, ("records", "path")
        if isinstance(given, str | os.PathLike):
            self.files = given_files(spec.origin, os.fspath(given), encoding).files
        elif given is not None:
            # A data frame would be iterated by the names of its columns.
            given = frame_rows(given) if hasattr(given, "columns") else given
            self.mappings = [given] if isinstance(given, Mapping) else given
        elif spec.records and spec.records.path:
            self.files = spec_files(spec.origin, key_path, spec.records.path, encoding).files
        elif probed := design.probed_domain:
            corpus = domains.open(probed).shared
            assert corpus
            self.probe_records = list(
                probes(
                    corpus.in_order,
                    spec.records or Records(),
                    design.generates_probe_outputs,
                    design.probes_all_chat_roles,
                    spec.units.window_size,
                )
            )
        else:
            help = "add `records: {path: FILE}`, or give them with `--records FILE` or `run(records)`"
            raise RunError(spec.origin.place(key_path), "the spec names no records", help)

    def __iter__(self) -> Iterator[Record]:
        if self.probe_records is not None:
            return iter(self.probe_records)
        rows = self._from_files() if self.mappings is None else self._from_mappings(self.mappings)
        return _reject_self_support(self._records(rows), self.files, self.design, self.domains)

    def validate(self) -> int | None:
        """Read all records, so that a bad row stops the run before a model loads. Return their number, if known."""
        if self.probe_records is not None:
            return len(self.probe_records)
        return sum(1 for _ in self._records(self._from_files())) if self.mappings is None else None

    def _records(self, rows: Iterable[Row]) -> Iterator[Record]:
        records, design = self.selection.records(rows), self.design
        # The records of an erasure check are probes, and not logs.
        return with_all_replies(records, self.spec) if design.is_private and not design.use_case.erases else records

    def _from_files(self) -> Iterator[Row]:
        for file in self.files:
            count = 0
            for row in read_table(file, self.key_fields):
                count += 1
                yield row
            self.hashes[str(file.path)] = digest = file.sha256()
            first_count, first_digest = self._first_reading.setdefault(file.path, (count, digest))
            if (count, digest) != (first_count, first_digest):
                message = "the file changed during the run"
                if count != first_count:
                    message += f": it had {first_count} records at the start, and {count} were read"
                raise RunError(str(file.path), message, "run again once it is written, or run on a copy")

    def _from_mappings(self, mappings: Iterable[Mapping[str, Any]]) -> Iterator[Row]:
        digest = hashlib.sha256()
        for number, mapping in enumerate(mappings, 1):
            row = as_row(mapping, f"record {number}", self.key_fields[0])
            require_shallow(row.data, row.place)
            digest.update(json.dumps(row.data, default=str, skipkeys=True).encode())
            yield row
        self.hashes["records"] = digest.hexdigest()


def _reject_self_support(
    records: Iterable[Record], files: Sequence[DataFile], design: Design, domains: Domains
) -> Iterator[Record]:
    """Yield the records that were read from `files`. Raise RunError for one whose output is among its sources.

    A domain that only contributive scorers read is exempt: it is meaningful to ask how a training row affects itself.
    """
    corroborative = (use for use in design.scorers if use.declaration.family == "corroborative")
    names = dict.fromkeys(name for use in corroborative for name in use.domains)
    opened = {name: domains.open(name) for name in names}
    aliases = {name: _aliases(files, domain) for name, domain in opened.items()}
    suspects = {name: domain for name, domain in opened.items() if aliases[name] or domain.domain.field}
    mapped_output = record_fields(design.spec).output
    for record in records:
        for name, domain in suspects.items():
            if not record.pending and _is_among_its_sources(record, mapped_output, domain, aliases[name]):
                message = f"this record's output is also one of its sources in `{name}`, so it would support itself"
                help = (
                    "keep the records and their copies out of the domain's files, read its text from another field, "
                    "or leave a record's own row out with `where: source.id != record.id`"
                )
                raise RunError(record.row.place, message, help)
        yield record


def _aliases(files: Sequence[DataFile], domain: OpenDomain) -> list[tuple[str, str]]:
    """Return the path of each records file with the path of each of the domain's files that has the same bytes."""
    sizes = {file.stamp.size for file in domain.listing.files} if files else set()
    hashes = {str(file.path): file.sha256() for file in files if file.stamp.size in sizes}
    return [
        (path, source_path)
        for path, digest in hashes.items()
        for source_path, source_digest in domain.hashes.items()
        if digest == source_digest
    ]


def _is_among_its_sources(
    record: Record, mapped_output: str | None, domain: OpenDomain, aliases: Sequence[tuple[str, str]]
) -> bool:
    output_name = mapped_output or (CHAT_FIELD if "output" in record.row.added else "output")
    output_field = fold_name(output_name)
    if domain.domain.field:
        is_standard_name = domain.domain.field == "output" and "output" in record.row.added
        return is_standard_name or _reads_output(record, domain.domain.field, output_name)
    place = record.row.place
    copies = [(alias, place.removeprefix(path)) for path, alias in aliases if place.startswith(path)]
    # Among documents, a table with no text field is read as one plain text.
    if any(domain.shows_row(record, alias) for alias, _ in copies):
        return True
    # A row that is a bare string is read both as an output and as a source's text.
    has_one_field = len(record.row.data) - len(record.row.added) == 1
    text_fields = _text_fields(domain.domain)
    if not has_one_field and not any(_reads_output(record, field, output_field) for field in text_fields):
        return False
    return any(domain.shows_row(record, alias + within_file) for alias, within_file in copies)


def _reads_output(record: Record, source_field: str, output_field: str) -> bool:
    """Return whether a source's field is the output's, or is a path into the same value that reaches the output."""
    if fold_name(source_field) == fold_name(output_field):
        return True
    if first_field(fold_name(source_field)) != first_field(fold_name(output_field)) or not record.output.strip():
        return False
    row = record.row.original()
    items, output = as_list(row.get(source_field)), row.get(output_field)
    # An answer may quote a whole source. They are then equal but distinct objects, unless each reading decodes anew.
    if isinstance(output, str) and output is row.get(output_field):
        readings = zip(items, as_list(row.get(source_field)), strict=True)
        items = [item for item, again in readings if item is not again or item is output or item is record.message]
    return record.output in items or any(item is record.message for item in items)


def _text_fields(domain: Domain) -> list[str]:
    """Return the folded names of the fields from which a source's text is read."""
    if domain.fields.text:
        return [fold_name(domain.fields.text)]
    return ["text", *map(fold_name, key_fields(domain.fields))] if domain.has_training_format else ["text"]
