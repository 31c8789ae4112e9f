"""Reads JSONL and JSON files as a stream of rows."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from attrspec.data.rows import MISSING, Row, as_row, columns_of, fold_name
from attrspec.diagnostics import format_names
from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.files.opening import DataFile

_TOKEN = re.compile(r"[^\s\ufeff]")
_CHUNK = 2**20


def unique_fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return the pairs of a JSON object as a dict. Raises ValueError for a duplicate key."""
    data = dict(pairs)
    if len(data) < len(pairs):
        seen: set[str] = set()
        for name, _ in pairs:
            if name in seen:
                raise ValueError(f"the field `{name}` is given twice")
            seen.add(name)
    return data


_decode = json.JSONDecoder(object_pairs_hook=unique_fields).raw_decode


def _bad_json(place: str, error: Exception, column: int, help: str = "") -> RunError:
    if isinstance(error, json.JSONDecodeError):
        if error.doc.startswith(("```", "//", "/*", "#", "]", "}", ",", "'"), error.pos):
            help = "JSON has no code fences, comments, single quotes or commas after a last item"
        return RunError(place, f"not valid JSON at column {column}: {error.msg}", help)
    if "integer string conversion" in str(error):
        return limits.too_many_digits(place)
    return limits.too_deep(place) if isinstance(error, RecursionError) else RunError(place, str(error))


def _may_be_deep(text: str, start: int, end: int) -> bool:
    # Finding is much faster than counting, and most rows are flat.
    if text.find("[", start, end) < 0 and text.find("{", start + 1, end) < 0:
        return False
    return text.count("[", start, end) + text.count("{", start, end) > limits.MAX_DEPTH


def read_jsonl(file: DataFile, key_fields: Sequence[str]) -> Iterator[Row]:
    path = str(file.path)
    with file.opened() as text:
        is_a_list = _JsonStream(text, path).consume("[")
    if is_a_list:
        yield from read_json(file, key_fields)
        return
    for number, line in enumerate(file.lines(), 1):
        # Files that were joined end to end may each bring a byte-order mark.
        if line := line.lstrip("\ufeff").strip():
            place = f"{path}:{number}"
            try:
                value, end = _decode(line)
                if end < len(line):
                    raise json.JSONDecodeError("Extra data", line, end)
            except (ValueError, RecursionError) as error:
                help = "each line must be one whole object"
                raise _bad_json(place, error, getattr(error, "colno", 1), help) from None
            if _may_be_deep(line, 0, end):
                limits.require_shallow(value, place)
            yield as_row(value, place, key_fields[0])


def read_json(file: DataFile, key_fields: Sequence[str]) -> Iterator[Row]:
    """Yield the rows of an array, of a sequence of objects, or of a single object that contains a table."""
    with file.opened() as text:
        stream = _JsonStream(text, str(file.path))
        if stream.consume("["):
            yield from _array_rows(stream, key_fields[0])
            return
        is_only_object = True
        while stream.peek():
            place = stream.place()
            row = as_row(stream.value(limits.MAX_DOCUMENT), place, key_fields[0])
            stream.consume(",")
            is_only_object = is_only_object and not stream.peek()
            yield from _rows_in_object(row, key_fields, str(file.path)) if is_only_object else [row]


def _array_rows(stream: "_JsonStream", default_field: str) -> Iterator[Row]:
    count, line = 0, 0
    while not stream.consume("]"):
        if count and not stream.consume(","):
            raise stream.error_at(json.JSONDecodeError("Expecting ',' or ']'", "", stream.offset))
        count, place = count + 1, stream.place()
        place, line = f"{place}, row {count}" if stream.line == line else place, stream.line
        yield as_row(stream.value(limits.MAX_ROW), place, default_field)
    if stream.peek():
        raise stream.error_at(json.JSONDecodeError("Extra data", "", stream.offset))


def _rows_in_object(root: Row, key_fields: Sequence[str], path: str) -> list[Row]:
    """Return the rows of a file's only object: itself, its columns (as pandas and Ragas write), or a list in it."""
    key_values = [value for name in key_fields if (value := root.get(name)) is not MISSING]
    if not key_values:
        names = columns_of(key_fields)
        lists = [
            name
            for name, items in root.data.items()
            if isinstance(items, list)
            and items
            and isinstance(items[0], dict)
            and names & set(map(fold_name, items[0]))
        ]
        if len(lists) > 1:
            raise RunError(
                path, f"there are rows under each of {format_names(lists)}", "save each list as a file of its own"
            )
        for name in lists:
            items = enumerate(root.data[name], 1)
            return [as_row(item, f"{path}, item {number} of `{name}`", key_fields[0]) for number, item in items]
        return [root]
    columns = {
        name: dict(enumerate(column)) if isinstance(column, list) else column for name, column in root.data.items()
    }
    first = next(iter(columns.values()))
    if not all(isinstance(column, dict) and column.keys() == first.keys() for column in columns.values()):
        return [root]
    cells = key_values[0].values() if isinstance(key_values[0], dict) else key_values[0]
    if any("." in name for name in key_fields) or not any(isinstance(cell, str) for cell in cells):
        return [root]
    keys = enumerate(first, 1)
    return [
        Row({name: column[key] for name, column in columns.items()}, f"{path}, row {number}") for number, key in keys
    ]


class _JsonStream:
    """Decodes one JSON value at a time, and buffers little more of the file than that value."""

    def __init__(self, file: TextIO, path: str) -> None:
        self.file, self.path = file, path
        self.text, self.offset = "", 0
        self.line, self.counted = 1, 0
        """`line` is the line number at the offset `counted` of the buffer."""
        self.dropped_columns = 0
        """How many characters of the buffer's first line have been discarded."""

    def peek(self) -> str:
        """Return the next character that is not white space, or "" at the end of the file."""
        while not (token := _TOKEN.search(self.text, self.offset)):
            self.offset = len(self.text)
            if not self._read_more():
                return ""
        self.offset = token.start()
        return token[0]

    def consume(self, character: str) -> bool:
        """Skip the next character if it is this one, and return whether it was."""
        is_next = self.peek() == character
        self.offset += is_next
        return is_next

    def place(self) -> str:
        self.peek()
        self._count_lines(self.offset)
        return f"{self.path}:{self.line}"

    def value(self, limit: int) -> Any:
        while True:
            try:
                value, end = _decode(self.text, self.offset)
                break
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self.text) - len("\\ud83d\\ude00 ")
                if cut_short and len(self.text) - self.offset > limit:
                    raise limits.too_long(self.place(), "row", limit) from None
                if not (cut_short and self._read_more()):
                    raise self.error_at(error) from None
            except (ValueError, RecursionError) as error:
                raise self.error_at(error) from None
        if end - self.offset > limit:
            raise limits.too_long(self.place(), "row", limit)
        if _may_be_deep(self.text, self.offset, end):
            limits.require_shallow(value, self.place())
        self.offset = end
        return value

    def error_at(self, error: Exception) -> RunError:
        position = getattr(error, "pos", self.offset)
        self._count_lines(position)
        return _bad_json(f"{self.path}:{self.line}", error, self._column(position) + 1)

    def _column(self, position: int) -> int:
        start = self.text.rfind("\n", 0, position) + 1
        return position - start + (0 if start else self.dropped_columns)

    def _count_lines(self, position: int) -> None:
        self.line, self.counted = self.line + self.text.count("\n", self.counted, position), position

    def _read_more(self) -> bool:
        """Extend the buffer, and return whether there was more. It doubles, so that a long value needs few retries."""
        if more := self.file.read(max(_CHUNK, len(self.text) - self.offset)):
            self._count_lines(self.offset)
            self.dropped_columns = self._column(self.offset)
            self.text, self.offset, self.counted = self.text[self.offset :] + more, 0, 0
        return bool(more)
