"""Rows from JSONL, JSON and CSV files."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from attrspec.data.files import DataFile
from attrspec.data.rows import Row, fold
from attrspec.data.values import Cell, SemicolonCell
from attrspec.diagnostics import listed
from attrspec.errors import RunError

_DELIMITERS = ",;\t|"
_HEADER_LINES = 20
_SPACE = re.compile(r"\s*")


def is_table(file: DataFile) -> bool:
    return file.path.suffix.lower() in _READERS


def read_table(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    """`wanted` holds fields of which a row needs one. They tell a CSV file's header, and name a bare string."""
    if not is_table(file):
        raise RunError(str(file.path), "cannot read rows from this kind of file", f"use one of {listed(_READERS)}")
    return _READERS[file.path.suffix.lower()](file, wanted)


def as_row(value: Any, place: str, bare: str) -> Row:
    if isinstance(value, str):
        return Row({bare: value}, place)
    if not hasattr(value, "keys"):
        found = "a list" if isinstance(value, list | tuple) else f"`{value}`"
        raise RunError(place, f"a row is an object with named fields, not {found}")
    return Row(value if isinstance(value, dict) else dict(value), place)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f"the field `{next(name for name in data if names.count(name) > 1)}` is given twice")
    return data


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _bad_json(file: DataFile, line: int, error: Exception, help: str = "") -> RunError:
    if isinstance(error, json.JSONDecodeError):
        return RunError(f"{file.path}:{line}", f"not valid JSON at column {error.colno}: {error.msg}", help)
    return RunError(
        f"{file.path}:{line}", "the row nests too deeply" if isinstance(error, RecursionError) else str(error)
    )


def _read_jsonl(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), 1):
        # Files that were joined end to end may each bring a byte-order mark.
        if line := line.lstrip("\ufeff").rstrip():
            try:
                value = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _bad_json(file, number, error, "each line holds one whole object; a list goes in .json") from None
            yield as_row(value, f"{file.path}:{number}", wanted[0])


def _read_json(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    """A list of rows, or rows one after another. Each is decoded by itself, to learn its line."""
    text = file.text()

    def skip(offset: int) -> int:
        match = _SPACE.match(text, offset)
        return match.end() if match else offset

    offset, line, counted = skip(0), 1, 0
    listed_rows = text.startswith("[", offset)
    try:
        if listed_rows:
            json.loads(text)
            offset = skip(offset + 1)
        while offset < len(text) and not (listed_rows and text[offset] == "]"):
            line, counted = line + text.count("\n", counted, offset), offset
            value, end = _DECODER.raw_decode(text, offset)
            yield as_row(value, f"{file.path}:{line}", wanted[0])
            offset = skip(end)
            offset = skip(offset + 1) if text.startswith(",", offset) else offset
    except (ValueError, RecursionError) as error:
        raise _bad_json(file, getattr(error, "lineno", line), error) from None


def _read_csv(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    lines = file.lines()
    top = list(islice(lines, _HEADER_LINES))
    if not any(line.strip() for line in top):
        return
    skipped, delimiter = _find_header(top, wanted)
    reader = csv.reader(chain(top[skipped:], lines), delimiter=delimiter, strict=True)
    header: list[str] = []
    place = f"{file.path}:{skipped + 1}"
    try:
        for cells in reader:
            if header and any(cell.strip() for cell in cells):
                yield _csv_row(header, cells, place, SemicolonCell if delimiter == ";" else Cell)
            elif not header:
                header = [cell.strip() for cell in cells]
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise RunError(place, f"two columns are called `{twice[0]}`", "rename one of them")
                if not _columns(wanted) & set(map(fold, header)):
                    Row(dict.fromkeys(header), place).read(wanted[0], str, "name the column under `fields`")
            place = f"{file.path}:{skipped + reader.line_num + 1}"
    except csv.Error as error:
        raise RunError(place, f"not valid CSV: {error}", 'close the quotes; within them, write " as ""') from None


def _columns(wanted: Sequence[str]) -> set[str]:
    return {fold(name) for path in wanted for name in (path, path.partition(".")[0])}


def _find_header(lines: list[str], wanted: Sequence[str]) -> tuple[int, str]:
    """The first line that names a wanted column, and the delimiter under which it does.

    Above it may stand titles, which fill fewer cells than it does. So a row of data is never taken for the header.
    """
    widest = dict.fromkeys(_DELIMITERS, 0)
    for number, line in enumerate(lines):
        splits = {mark: [cell for cell in next(csv.reader([line], delimiter=mark), []) if cell] for mark in widest}
        fitting = [mark for mark, cells in splits.items() if _columns(wanted) & set(map(fold, cells))]
        if fitting := [mark for mark in fitting if len(splits[mark]) > widest[mark]]:
            return number, max(fitting, key=lambda mark: len(splits[mark]))
        widest = {mark: max(widest[mark], len(cells)) for mark, cells in splits.items()}
    first = next(number for number, line in enumerate(lines) if line.strip())
    return first, max(_DELIMITERS, key=lines[first].count)


def _csv_row(header: list[str], cells: list[str], place: str, kind: type[Cell]) -> Row:
    named = max(index + 1 for index, name in enumerate(header) if name)
    if len(cells) < named or any(cell.strip() for cell in cells[named:]):
        message = f"the row has {len(cells)} cells, and the header {named}"
        raise RunError(place, message, "a cell that holds the delimiter or a line break needs quotes")
    return Row({name: kind(cell) for name, cell in zip(header, cells, strict=False) if name}, place)


_READERS: dict[str, Callable[[DataFile, Sequence[str]], Iterator[Row]]] = {
    ".jsonl": _read_jsonl,
    ".ndjson": _read_jsonl,
    ".json": _read_json,
    ".csv": _read_csv,
    ".tsv": _read_csv,
}
