"""Reads the files of a domain. In a folder, a file that cannot be read is named, and the others are still read."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

from attrspec.data.rows import MISSING, Row
from attrspec.data.tables.reading import is_table, read_table
from attrspec.documents.document import DocumentText
from attrspec.documents.other_files import has_no_text, may_be_secret, read_code
from attrspec.documents.reading import DOCUMENT_READERS
from attrspec.errors import NotAvailableError, RunError
from attrspec.files.opening import DataFile
from attrspec.spec.model import Domain

DocumentReader: TypeAlias = Callable[[DataFile], DocumentText]

_JSON_LINES = (".jsonl", ".ndjson")
_READS_METADATA = re.compile(r"\bsource\W(?!(?:id|path|text)\b)")


def needs_metadata(domain: Domain) -> bool:
    """Return whether each source needs a field that a file of plain text does not have."""
    fields = {domain.as_of, domain.group_by, domain.fields.id} - {None, "id", "path"}
    return bool(fields or _READS_METADATA.search(domain.where or ""))


def file_contents(
    files: Sequence[DataFile], domain: Domain, key_fields: Sequence[str], read_document: DocumentReader
) -> Iterator[tuple[DataFile, Row | DocumentText]]:
    """Yield each row and document with its file. Raises RunError for a file that was named, or if none can be read."""
    among_documents = not all(map(is_table, files))
    first_error, has_content = None, False
    for file in files:
        if file.in_folder and may_be_secret(file):
            file.remarks["files that may contain secrets, which are read only if `path` names them"] = file.name
        elif file.in_folder and has_no_text(file):
            file.remarks["fonts, media and programs, which were not read"] = file.name
        else:
            try:
                for content in _contents(file, domain, key_fields, among_documents, read_document):
                    has_content = True
                    yield file, content
            except RunError as error:
                # A recipe must train on all of its rows.
                if not file.in_folder or isinstance(error, NotAvailableError) or (domain.trained_on and is_table(file)):
                    raise
                first_error = first_error or error
                place = (error.place or "").removeprefix(str(file.path)).lstrip(":#, ")
                file.mark_unread(f"(at {place}: {error.message})" if place else f"({error.message})")
    if first_error and not has_content:
        raise first_error


def _contents(
    file: DataFile, domain: Domain, key_fields: Sequence[str], among_documents: bool, read_document: DocumentReader
) -> Iterator[Row | DocumentText]:
    is_training_table = domain.trained_on and file.extension in _JSON_LINES
    may_be_other_data = among_documents and not domain.fields.text and not is_training_table
    if file.extension in DOCUMENT_READERS:
        yield read_document(file)
    elif not is_table(file) or (may_be_other_data and is_other_data(file, key_fields)):
        document = DocumentText(file.text(), {}) if file.extension in (".json", *_JSON_LINES) else read_code(file)
        if file.in_folder and needs_metadata(domain):
            raise RunError(str(file.path), "as plain text, it lacks the fields that the domain reads")
        file.remarks["files that were read as plain text"] = file.name
        yield document
    elif first := next(rows := read_table(file, key_fields), None):
        for row in chain([first], rows):
            if among_documents and not domain.trained_on and _lacks(row, [*key_fields, "url"]):
                row.read(key_fields[0], str)  # This raises an error that names the row's fields.
            yield row
    else:
        file.remarks["tables with no rows"] = file.name


def is_other_data(file: DataFile, key_fields: Sequence[str]) -> bool:
    """Return whether a JSON or CSV file is something other than a table of sources, as `package.json` is."""
    if file.extension not in (".json", *_JSON_LINES, ".csv", ".tsv"):
        return False
    try:
        first = next(read_table(file, key_fields), None)
    except RunError:
        return file.extension not in _JSON_LINES
    return first is not None and _lacks(first, key_fields)


def _lacks(row: Row, fields: Sequence[str]) -> bool:
    return all(row.get(field) is MISSING for field in fields)
