"""Rows from JSONL and JSON files."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from attrspec.data.rows import MISSING, Row, as_row, columns_of, fold
from attrspec.diagnostics import listed
from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.files.opening import DataFile

_TOKEN = re.compile(r"[^\s\ufeff]")
_CHUNK = 2**20


def unique_fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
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
    return text.count("[", start, end) + text.count("{", start, end) > limits.MAX_DEPTH


def read_jsonl(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    path = str(file.path)
    with file.opened() as text:
        is_a_list = _Stream(text, path).takes("[")
    if is_a_list:
        yield from read_json(file, wanted)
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
                help = "each line holds one whole object"
                raise _bad_json(place, error, getattr(error, "colno", 1), help) from None
            if end > 2 * limits.MAX_DEPTH and _may_be_deep(line, 0, end):
                limits.require_shallow(value, place)
            yield as_row(value, place, wanted[0])


def read_json(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    """A list of rows, rows one after another, or one object that holds them."""
    with file.opened() as text:
        stream = _Stream(text, str(file.path))
        if stream.takes("["):
            yield from _listed_rows(stream, wanted[0])
            return
        alone = True
        while stream.peek():
            place = stream.place()
            row = as_row(stream.value(limits.MAX_DOCUMENT), place, wanted[0])
            stream.takes(",")
            alone = alone and not stream.peek()
            yield from _rows_within(row, wanted, str(file.path)) if alone else [row]


def _listed_rows(stream: "_Stream", bare: str) -> Iterator[Row]:
    count, line = 0, 0
    while not stream.takes("]"):
        if count and not stream.takes(","):
            raise stream.fault(json.JSONDecodeError("Expecting ',' or ']'", "", stream.offset))
        count, place = count + 1, stream.place()
        place, line = f"{place}, row {count}" if stream.line == line else place, stream.line
        yield as_row(stream.value(limits.MAX_ROW), place, bare)
    if stream.peek():
        raise stream.fault(json.JSONDecodeError("Extra data", "", stream.offset))


def _rows_within(whole: Row, wanted: Sequence[str], path: str) -> list[Row]:
    """A file's only object may be a row, a column for each field as pandas and Ragas write, or hold a list of rows."""
    found = [value for name in wanted if (value := whole.get(name)) is not MISSING]
    if not found:
        names = columns_of(wanted)
        lists = [
            name
            for name, items in whole.data.items()
            if isinstance(items, list) and items and isinstance(items[0], dict) and names & set(map(fold, items[0]))
        ]
        if len(lists) > 1:
            raise RunError(path, f"there are rows under each of {listed(lists)}", "save each list as a file of its own")
        for name in lists:
            items = enumerate(whole.data[name], 1)
            return [as_row(item, f"{path}, item {number} of `{name}`", wanted[0]) for number, item in items]
        return [whole]
    columns = {name: dict(enumerate(own)) if isinstance(own, list) else own for name, own in whole.data.items()}
    first = next(iter(columns.values()))
    if not all(isinstance(own, dict) and own.keys() == first.keys() for own in columns.values()):
        return [whole]
    cells = found[0].values() if isinstance(found[0], dict) else found[0]
    if any("." in name for name in wanted) or not any(isinstance(cell, str) for cell in cells):
        return [whole]
    keys = enumerate(first, 1)
    return [Row({name: own[key] for name, own in columns.items()}, f"{path}, row {number}") for number, key in keys]


class _Stream:
    """Decodes one value at a time, and holds little more of the file than that."""

    def __init__(self, file: TextIO, path: str) -> None:
        self.file, self.path = file, path
        self.text, self.offset = "", 0
        self.line, self.counted = 1, 0
        """The line on which the offset `counted` stands."""
        self.indent = 0
        """How much of the text's first line is no longer held."""

    def peek(self) -> str:
        """The next character that is no white space, or nothing at the end."""
        while not (token := _TOKEN.search(self.text, self.offset)):
            self.offset = len(self.text)
            if not self._read_on():
                return ""
        self.offset = token.start()
        return token[0]

    def takes(self, mark: str) -> bool:
        found = self.peek() == mark
        self.offset += found
        return found

    def place(self) -> str:
        self.peek()
        self._count_lines(self.offset)
        return f"{self.path}:{self.line}"

    def value(self, most: int) -> Any:
        while True:
            try:
                value, end = _decode(self.text, self.offset)
                break
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self.text) - len("\\ud83d\\ude00 ")
                if cut_short and len(self.text) - self.offset > most:
                    raise limits.too_long(self.place(), "row", most) from None
                if not (cut_short and self._read_on()):
                    raise self.fault(error) from None
            except (ValueError, RecursionError) as error:
                raise self.fault(error) from None
        if end - self.offset > most:
            raise limits.too_long(self.place(), "row", most)
        if _may_be_deep(self.text, self.offset, end):
            limits.require_shallow(value, self.place())
        self.offset = end
        return value

    def fault(self, error: Exception) -> RunError:
        position = getattr(error, "pos", self.offset)
        self._count_lines(position)
        return _bad_json(f"{self.path}:{self.line}", error, self._column(position) + 1)

    def _column(self, position: int) -> int:
        start = self.text.rfind("\n", 0, position) + 1
        return position - start + (0 if start else self.indent)

    def _count_lines(self, position: int) -> None:
        self.line, self.counted = self.line + self.text.count("\n", self.counted, position), position

    def _read_on(self) -> bool:
        """What is held at least doubles, so that a long value is not decoded often."""
        if more := self.file.read(max(_CHUNK, len(self.text) - self.offset)):
            self._count_lines(self.offset)
            self.indent = self._column(self.offset)
            self.text, self.offset, self.counted = self.text[self.offset :] + more, 0, 0
        return bool(more)
