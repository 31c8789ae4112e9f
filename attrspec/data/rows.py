"""A row of the user's data, and the paths into it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from attrspec.data.values import as_list, as_number, as_text, is_blank, parse_time, unpacked
from attrspec.diagnostics import listed, nearest
from attrspec.errors import RunError
from attrspec.store.ledger import Ledger

T = TypeVar("T")

MISSING: Any = object()

TOP_ROWS = 20
"""The header is among these."""

_NUMBERS = {
    "decimal_point": (re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d*)(\.\d+)?([eE][-+]?\d+)?"), ",", "1,234.5"),
    "decimal_comma": (re.compile(r"[-+]?(\d{1,3}(\.\d{3})+|\d*)(,\d+)?([eE][-+]?\d+)?"), ".", "1.234,5"),
}


class Row(NamedTuple):
    data: Mapping[str, Any]
    place: str
    """Where to look for it: `answers.jsonl:12`."""
    added: Collection[str] = ()
    """The fields that were not in the user's row, and so are not in what an error lists."""

    def completed(self, standard: Mapping[str, Any]) -> "Row":
        """With these fields under their standard names."""
        return Row({**self.data, **standard}, self.place, (*self.added, *(standard.keys() - self.data.keys())))

    def get(self, path: str) -> Any:
        """The value at a dotted path, or MISSING. A `*` stands for each item, and gives a list."""
        if (value := self.data.get(path, MISSING)) is not MISSING:
            return value
        if (name := _spelt_alike(tuple(self.data), path)) is not None:
            return self.data[name]
        return _follow(self.data, path.split(".")) if "." in path else MISSING

    def has(self, path: str) -> bool:
        value = self.get(path)
        return value is not MISSING and not is_blank(value)

    def read(self, path: str, convert: Callable[[Any], T], help: str = "") -> T:
        """Raises RunError if the field is missing or of another type."""
        if (value := self.data.get(path, MISSING)) is MISSING and (value := self.get(path)) is MISSING:
            names = [str(name) for name in self.data if name not in self.added]
            guess = nearest(path, names)
            hint = f"did you mean `{guess}`?" if guess else f"its fields are {listed(names) or 'none'}"
            hint = "each item that a `*` stands for needs the rest of the path" if "*" in path else hint
            raise RunError(self.place, f"no field `{path}`; {hint}", help)
        try:
            is_one = type(value) is _Gathered and len(value) == 1 and convert is not as_list
            return convert(value[0] if is_one else value)
        except ValueError as error:
            raise RunError(self.place, f"the field `{path}` {error}", help) from None


class _Gathered(list[Any]):
    """What a `*` found."""


def as_row(value: Any, place: str, bare: str) -> Row:
    """A bare text is a row that has only the field `bare`."""
    if isinstance(value, dict):
        return Row(value, place)
    if isinstance(value, str):
        return Row({bare: value}, place)
    if not hasattr(value, "keys"):
        found = "a list" if isinstance(value, list | tuple) else f"`{value}`"
        raise RunError(place, f"a row is an object with named fields, not {found}")
    return Row(dict(value), place)


def columns_of(paths: Sequence[str]) -> set[str]:
    """The folded names of the columns that may hold these fields."""
    return {fold(name) for path in paths for name in (path, path.partition(".")[0])}


def fold(name: str) -> str:
    """A header as it is compared when no field has the exact name."""
    return name.strip().casefold()


@lru_cache(maxsize=1024)
def _spelt_alike(names: tuple[Any, ...], key: str) -> str | None:
    """The rows of one file mostly have the same names."""
    alike = [name for name in names if isinstance(name, str) and fold(name) == fold(key)]
    return alike[0] if len(alike) == 1 else None


def _step(value: Any, key: str) -> Any:
    if isinstance(value, Mapping):
        if key in value:
            return value[key]
        return MISSING if (name := _spelt_alike(tuple(value), key)) is None else value[name]
    if isinstance(value, list | tuple) and key.removeprefix("-").isdecimal() and -len(value) <= int(key) < len(value):
        return value[int(key)]
    return MISSING


def _follow(value: Any, steps: Sequence[str]) -> Any:
    if not steps or value is MISSING:
        return value
    value = unpacked(value)
    if steps[0] != "*":
        return _follow(_step(value, steps[0]), steps[1:])
    if not isinstance(value, Mapping | list | tuple):
        return MISSING
    found = [_follow(item, steps[1:]) for item in (value.values() if isinstance(value, Mapping) else value)]
    if any(item is MISSING for item in found):
        return MISSING
    return _Gathered(part for item in found for part in (item if isinstance(item, list) else [item]))


def find_header(top: Iterable[Sequence[str]], wanted: Sequence[str]) -> int | None:
    """The position of the first row that names a wanted column.

    Above it may stand titles, which fill fewer cells than it does. So a row of data is never taken for the header.
    """
    columns, widest = columns_of(wanted), 0
    for position, cells in enumerate(top):
        filled = [cell for cell in cells if cell]
        if len(filled) > widest and columns & set(map(fold, filled)):
            return position
        widest = max(widest, len(filled))
    return None


class Header:
    def __init__(self, cells: Sequence[str], wanted: Sequence[str], place: str, help: str) -> None:
        """`help` is for a row that does not fit."""
        self.names, self.help = [cell.strip() for cell in cells], help
        if twice := [name for name, count in Counter(self.names).items() if name and count > 1]:
            raise RunError(place, f"two columns are called `{twice[0]}`", "rename one of them")
        if not columns_of(wanted) & set(map(fold, self.names)):
            Row(dict.fromkeys(filter(None, self.names)), place).read(wanted[0], str, "name the column under `fields`")
        self.width = max(index + 1 for index, name in enumerate(self.names) if name)

    def row(self, cells: Sequence[Any], place: str) -> Row:
        if len(cells) != self.width and (len(cells) < self.width or "".join(map(str, cells[self.width :])).strip()):
            raise RunError(place, f"the row has {len(cells)} cells, and the header {self.width}", self.help)
        data = dict(zip(self.names, cells, strict=False))
        data.pop("", None)
        return Row(data, place)


class Ids:
    """The ids of one collection: each row's own, or else a default. No two are the same."""

    def __init__(self, field: str | None, in_memory: int = 2_000_000) -> None:
        self.field = field
        self.places = Ledger[str](in_memory)

    def next(self, row: Row, default: str | None = None) -> str:
        """The default of `default` is the row's 1-based position."""
        field = self.field or "id"
        if row.has(field):
            return self.claim(row.read(field, as_text).strip(), row.place)
        if self.field:
            row.read(field, as_text, "every row needs the id that `fields.id` names")
            raise RunError(row.place, f"the field `{field}` is empty", "every row needs the id that `fields.id` names")
        return self.claim(default or str(len(self.places) + 1), row.place)

    def claim(self, id: str, place: str) -> str:
        if (earlier := self.places.enter(id, place)) is not None:
            help = "give each row an id of its own, or name another field as `fields: {id: …}`"
            raise RunError(place, f"the id `{id}` is already used at {earlier}", help)
        return id


def formatted(row: Row, formats: Mapping[str, str]) -> Row:
    """With each of those fields as an ISO date or a number, which can be read in only one way."""
    for path, format in formats.items():
        if row.has(path) and isinstance(row.get(path), str):
            value = row.read(path, partial(_unambiguous, format), f"`formats` gives it as `{format}`")
            names = [name for name in row.data if fold(str(name)) == fold(path)]
            row = Row({**row.data, **dict.fromkeys([path] if path in names else names or [path], value)}, row.place)
    return row


def _unambiguous(format: str, value: Any) -> str | float:
    text = value.strip()
    if format not in _NUMBERS:
        return text if text.isdecimal() and len(text) > 6 else parse_time(text, format).isoformat()
    spelling, thousands, example = _NUMBERS[format]
    if not spelling.fullmatch(text := re.sub(r"(?<=\d)[\s'’](?=\d{3})", thousands, text)):
        raise ValueError(f"is `{text}`, not a number like {example}")
    return as_number(text.replace(thousands, "").replace(",", "."))
