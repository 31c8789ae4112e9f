"""Whether a row's cell holds what a role calls for."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

from attrspec.claims.citations import references
from attrspec.claims.citations.catalogue import Catalogue
from attrspec.data.chats import last_exchange, read_chat
from attrspec.data.rows import Row
from attrspec.data.values import as_list, unpacked
from attrspec.errors import RunError
from attrspec.text.citation_locators import is_file, located
from attrspec.text.citation_markers import CitationLabel

Fits: TypeAlias = Callable[[Row, str], bool]

_LONGEST_NAME = 300


def is_object(value: Any) -> bool:
    return isinstance(value, Mapping)


def items(row: Row, path: str) -> list[Any]:
    return as_list(row.get(path)) if row.has(path) else []


def is_text(row: Row, path: str) -> bool:
    """A number may be an answer, and a cell that spells a list may be one too."""
    return isinstance(row.get(path), str | int | float) and not is_object(unpacked(row.get(path)))


def is_prose(row: Row, path: str) -> bool:
    return is_text(row, path) and " " in str(row.get(path)).strip()


def reply(row: Row, path: str) -> str:
    chat = read_chat(row, path)
    return last_exchange(chat).reply or "" if chat else str(row.get(path))


def is_output(row: Row, path: str) -> bool:
    chat = read_chat(row, path)
    return last_exchange(chat).reply is not None if chat else is_text(row, path)


def is_input(row: Row, path: str) -> bool:
    return is_text(row, path) or bool(read_chat(row, path))


def are_sources(row: Row, path: str) -> bool:
    return all(isinstance(item, str | Mapping) for item in items(row, path))


def are_files(row: Row, path: str) -> bool:
    """Names, and no texts."""
    labels = _references(row, path, ()) if all(isinstance(item, str) for item in items(row, path)) else []
    return bool(labels) and all(is_file(located(label.text).name) for label in labels)


def names_some(catalogue: Catalogue, rows: Sequence[Row]) -> Fits:
    """A bot may make a name up, so it is enough that one row has a source's."""

    @cache
    def fits(path: str) -> bool:
        labels = (label for row in rows for label in _references(row, path, catalogue))
        return any(name in catalogue for label in labels if len(label.text) < _LONGEST_NAME for name in label.names)

    return lambda _, path: fits(path)


def _references(row: Row, path: str, ids: Container[str]) -> list[CitationLabel]:
    try:
        return list(references.in_record(row, path, ids).values())
    except RunError:
        return []


def unique_in(rows: Sequence[Row]) -> Fits:
    """Every row needs an id of its own."""
    known: dict[str, bool] = {}

    def fits(row: Row, path: str) -> bool:
        if path not in known:
            known[path] = len({str(own.get(path)) for own in rows if own.has(path)}) == len(rows)
        return known[path] and is_text(row, path)

    return fits


def reads_as(convert: Callable[[Any], object]) -> Fits:
    def fits(row: Row, path: str) -> bool:
        try:
            row.read(path, convert)
        except RunError:
            return False
        return True

    return fits
