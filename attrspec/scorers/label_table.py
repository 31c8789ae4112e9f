"""A table that says which pairs are right."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import regex

from attrspec.claims.units import Unit
from attrspec.data.rows import Row, T
from attrspec.data.tables.reading import read_table
from attrspec.data.values import Cell, as_flag, as_number, as_text, is_blank
from attrspec.errors import RunError
from attrspec.files.data_file import DataFile
from attrspec.files.spreadsheet import unguarded
from attrspec.text.segmentation import TextSpan

_COLUMNS = "a table of labels has `record`, `source` and `label`, and perhaps `start` and `end`"
_LAYOUT = regex.compile(r"(?![-.,:/]\d)[^\p{L}\p{M}\p{N}\p{Sm}\p{Sc}%#&@]")
"""White space and punctuation. Signs and the marks within a number are part of what a text says."""
_TRUNCATED_CELL = range(30_000, 32_768)
"""Excel cuts a cell at 32,767 UTF-16 code units, which may be read back as fewer characters."""


class Label(NamedTuple):
    span: TextSpan | None
    """None for a record's only unit."""
    source: str
    domain: str | None
    value: float | None
    """None for a row that nobody has labelled yet."""
    stands_for: float | None
    """How many pairs it stands for, relative to the others. None unless the row was drawn at random."""
    place: str
    claim: str | None
    source_text: str | None
    """The texts that were labelled, if the row has them."""

    def is_stale(self, claim: str, source_text: str) -> bool:
        return _has_changed(self.claim, claim) or _has_changed(self.source_text, source_text)


class LabelTable:
    def __init__(self, files: Iterable[DataFile]) -> None:
        self.files = list(files)
        self.hashes: dict[str, str] = {}
        self.by_record: dict[str, list[Label]] = defaultdict(list)
        self.strays: dict[str, list[Label]] = {}
        """For each record that was admitted, its labels that name none of its units or sources."""
        self.stale: dict[str, None] = {}
        """The places of labels whose claim or source has changed since."""
        self.has_matched = False
        """Whether a label has named a unit and a source of a record that was admitted."""
        for file in self.files:
            for row in read_table(file, ["record"]):
                self.by_record[_composed(row.read("record", _as_id, _COLUMNS))].append(_label(row))
            self.hashes[str(file.path)] = file.sha256()

    def admit(self, record: str, units: Sequence[Unit], has_source: Callable[[Label], bool]) -> None:
        """Match a record's labels with its units. Raises RunError if one is ambiguous, or contradicts another."""
        spans = dict.fromkeys((unit.start, unit.end) for unit in units)
        first: dict[tuple[TextSpan | None, str, str | None], Label] = {}
        labels, strays = self.by_record.get(_composed(record), []), list[Label]()
        labels[:] = [_respelt(label, has_source) for label in labels]
        self.strays[record] = strays
        for label in (label for label in labels if label.value is not None):
            if label.span is None and len(spans) > 1:
                message = f"the record `{record}` has {len(spans)} units, and the row does not say which it means"
                help = "add `start` and `end`, as attributions.jsonl gives them, or use `units: output`"
                raise RunError(label.place, message, help)
            span = label.span or next(iter(spans), None)
            earlier = first.setdefault((span, label.source, label.domain), label)
            if earlier.value != label.value:
                raise RunError(label.place, f"this pair has another label at {earlier.place}", "remove one of them")
            if span in spans and has_source(label):
                self.has_matched = True
            elif earlier is label:
                strays.append(label)

    @property
    def absent(self) -> list[str]:
        """The labelled records that were not admitted."""
        admitted = set(map(_composed, self.strays))
        return [record for record in self.by_record if record not in admitted]

    def misses(self) -> dict[str, list[Label]]:
        """`strays`, with the labels of an absent record whose id is only another spelling, such as `2.0` or `R4`."""
        found = {record: list(labels) for record, labels in self.strays.items()}
        loosely = {_loose(record): record for record in found}
        for record in (record for record in self.absent if _loose(record) in loosely):
            found[loosely[_loose(record)]] += self.by_record[record]
        return found

    def of(self, unit: Unit, domain: str) -> dict[str, Label]:
        """By source."""
        found: dict[str, Label] = {}
        for label in self.by_record.get(_composed(unit.record.id), ()):
            applies = label.span in (None, (unit.start, unit.end)) and label.domain in (None, domain)
            if applies and (label.source not in found or label.value is not None):
                found[label.source] = label
        return found


def _composed(id: str) -> str:
    return unicodedata.normalize("NFC", id)


def _loose(id: str) -> str:
    return _composed(id).casefold().removesuffix(".0").lstrip("0")


def _respelt(label: Label, has_source: Callable[[Label], bool]) -> Label:
    """A keyboard writes `é` as one character, and some file systems as two."""
    forms = (label.source, _composed(label.source), unicodedata.normalize("NFD", label.source))
    return next(filter(has_source, (label._replace(source=form) for form in forms)), label)


def _optional(row: Row, name: str, convert: Callable[[Any], T]) -> T | None:
    return next((row.read(own, convert) for own in (name, name.replace("_", " ")) if row.has(own)), None)


def _label(row: Row) -> Label:
    span = None
    if row.has("start") or row.has("end"):
        span = row.read("start", _as_offset, _COLUMNS), row.read("end", _as_offset, _COLUMNS)
    return Label(
        span=span,
        source=row.read("source", _as_id, _COLUMNS),
        domain=_optional(row, "source_domain", _as_id),
        value=row.read("label", _as_label),
        stands_for=_optional(row, "stands_for", _as_weight),
        place=row.place,
        claim=_optional(row, "claim", as_text),
        source_text=_optional(row, "source_text", as_text),
    )


def _has_changed(labelled: str | None, current: str) -> bool:
    """Compare a cell with the text of this run, allowing for what saving it from a spreadsheet does."""
    if labelled is None or labelled == current:
        return False
    before, now = (_LAYOUT.sub("", _composed(text)) for text in (labelled, current))
    return not now.startswith(before) if len(labelled) in _TRUNCATED_CELL else before != now


def _as_weight(value: Any) -> float:
    if (number := as_number(value)) <= 0:
        raise ValueError(f"is `{value}`, not a number of pairs")
    return number


def _as_id(value: Any) -> str:
    if is_blank(value):
        raise ValueError("is empty")
    text = as_text(value).strip()
    return unguarded(text) if isinstance(value, Cell) else text


def _as_offset(value: Any) -> int:
    number = as_number(value)
    if number < 0 or not number.is_integer():
        raise ValueError(f"is `{value}`, not a position in the output")
    return int(number)


def _as_label(value: Any) -> float | None:
    if is_blank(value):
        return None
    with suppress(ValueError):
        return float(as_flag(value))
    with suppress(ValueError):
        if 0 <= (number := as_number(value)) <= 1:
            return number
    raise ValueError(f"is `{value}`; write 1 or 0, true or false, yes or no, or a score from 0 to 1")
