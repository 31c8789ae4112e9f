"""The evaluator and oracle `labels`: a table that says which pairs of a unit and a source are valid."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import regex

from attrspec.claims.units import Unit
from attrspec.data.rows import Row, T
from attrspec.data.tables.delimited import unescape_cell
from attrspec.data.tables.reading import read_table
from attrspec.data.values import Cell, as_flag, as_number, as_text, is_blank
from attrspec.errors import RunError
from attrspec.files.listing import spec_files
from attrspec.files.opening import DataFile
from attrspec.scorers.base import BaseScorer, Request, ScorerContext, Scores
from attrspec.spec.design import ScorerUse
from attrspec.text.segmentation import TextSpan

_COLUMNS = "a table of labels has `record`, `source` and `label`, and perhaps `start` and `end`"
_UNLABELLED = "the table has no label for the unit; with `complete: true` that means that it has no source"
_LAYOUT = regex.compile(r"(?![-.,:/]\d)[^\p{L}\p{M}\p{N}\p{Sm}\p{Sc}%#&@]")
"""White space and punctuation. Signs and the marks within a number are part of what a text says."""
_TRUNCATED_CELL = range(30_000, 32_768)
"""Excel cuts a cell at 32,767 UTF-16 code units, which may be read back as fewer characters."""


class Label(NamedTuple):
    """One row of the table."""

    span: TextSpan | None
    """None for a record's only unit."""
    source: str
    domain: str | None
    value: float | None
    """None for a row that nobody has labelled yet."""
    sampling_weight: float | None
    """The row's sampling weight, relative to the others. None unless it was drawn at random."""
    place: str
    claim: str | None
    source_text: str | None
    """The texts that were labelled, if the row has them."""

    def is_stale(self, claim: str, source_text: str) -> bool:
        return _has_changed(self.claim, claim) or _has_changed(self.source_text, source_text)


class LabelTable:
    """The labels by record. A run checks each record's labels against its units and sources as it reads it."""

    def __init__(self, files: Iterable[DataFile]) -> None:
        self.files = list(files)
        self.hashes: dict[str, str] = {}
        self.by_record: dict[str, list[Label]] = defaultdict(list)
        self.unmatched: dict[str, list[Label]] = {}
        """For each record of the run so far, its labels that name none of its units or sources."""
        self.stale: dict[str, None] = {}
        """The places of labels whose claim or source has changed since."""
        self.has_matched = False
        """Whether a label has named a unit and a source of a record of the run."""
        for file in self.files:
            for row in read_table(file, ["record"]):
                self.by_record[_nfc(row.read("record", _as_id, _COLUMNS))].append(_label(row))
            self.hashes[str(file.path)] = file.sha256()

    def match_record(self, record: str, units: Sequence[Unit], has_source: Callable[[Label], bool]) -> None:
        """Match a record's labels with its units. Raise RunError if one is ambiguous, or contradicts another."""
        spans = dict.fromkeys((unit.start, unit.end) for unit in units)
        first: dict[tuple[TextSpan | None, str, str | None], Label] = {}
        labels, unmatched = self.by_record.get(_nfc(record), []), list[Label]()
        labels[:] = [_in_matching_unicode_form(label, has_source) for label in labels]
        self.unmatched[record] = unmatched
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
                unmatched.append(label)

    @property
    def absent(self) -> list[str]:
        """The labelled records that are not in the run."""
        present = set(map(_nfc, self.unmatched))
        return [record for record in self.by_record if record not in present]

    def misses(self) -> dict[str, list[Label]]:
        """Return each record's unmatched labels, including those that misspell its id, as `2.0` or `R4` may."""
        unmatched = {record: list(labels) for record, labels in self.unmatched.items()}
        by_loose_id = {_loose_id(record): record for record in unmatched}
        for record in (record for record in self.absent if _loose_id(record) in by_loose_id):
            unmatched[by_loose_id[_loose_id(record)]] += self.by_record[record]
        return unmatched

    def of(self, unit: Unit, domain: str) -> dict[str, Label]:
        """Return the unit's labels in a domain, by source id."""
        labels: dict[str, Label] = {}
        for label in self.by_record.get(_nfc(unit.record.id), ()):
            applies = label.span in (None, (unit.start, unit.end)) and label.domain in (None, domain)
            if applies and (label.source not in labels or label.value is not None):
                labels[label.source] = label
        return labels


class Labels(BaseScorer):
    """Looks pairs up in the table. A pair without a label gets NaN from an oracle, and otherwise 0.

    As an evaluator it leaves a unit untested if the table neither accepts a source for it nor shows that it has none.
    """

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        listing = spec_files(context.origin, (*use.path, "path"), self.options["path"], self.options.get("encoding"))
        self.table = LabelTable(listing.files)
        self.blank = math.nan if use.role == "oracle" else 0.0
        self.unlisted = 0.0 if self.options["complete"] else self.blank

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [self._scores(request) for request in requests]

    def _scores(self, request: Request) -> Scores:
        unit, corpus, rows, domain = request
        values = np.full(len(corpus.sources), self.unlisted)
        is_reviewed, is_pending = self.options["complete"], False
        for source, label in self.table.of(unit, domain).items():
            if source in corpus.row_of:
                row = corpus.row_of[source]
                if stale := label.is_stale(unit.claim, corpus.sources[row].text):
                    self.table.stale[label.place] = None
                if label.value is None or stale:
                    values[row], is_pending = self.blank, True
                else:
                    values[row], is_reviewed = label.value, True
        cutoff = self.use.cutoff
        if self.use.role != "evaluator" or cutoff is None or (values >= cutoff).any():
            return Scores(values[rows])
        if is_pending:
            return Scores(values[rows], untested="a label of the unit is blank, or its claim or source has changed")
        if any((label.value or 0) >= cutoff for label in self.table.unmatched.get(unit.record.id, ())):
            return Scores(values[rows], untested="a valid label of the record names none of its units or sources")
        return Scores(values[rows], untested="" if is_reviewed else _UNLABELLED)


def _nfc(id: str) -> str:
    return unicodedata.normalize("NFC", id)


def _loose_id(id: str) -> str:
    return _nfc(id).casefold().removesuffix(".0").lstrip("0")


def _in_matching_unicode_form(label: Label, has_source: Callable[[Label], bool]) -> Label:
    """Respell the source id to match. A keyboard writes `é` as one character, and some file systems as two."""
    forms = (label.source, _nfc(label.source), unicodedata.normalize("NFD", label.source))
    return next(filter(has_source, (label._replace(source=form) for form in forms)), label)


def _optional(row: Row, name: str, convert: Callable[[Any], T]) -> T | None:
    return next((row.read(column, convert) for column in (name, name.replace("_", " ")) if row.has(column)), None)


def _label(row: Row) -> Label:
    span = None
    if row.has("start") or row.has("end"):
        span = row.read("start", _as_offset, _COLUMNS), row.read("end", _as_offset, _COLUMNS)
    return Label(
        span=span,
        source=row.read("source", _as_id, _COLUMNS),
        domain=_optional(row, "source_domain", _as_id),
        value=row.read("label", _as_label),
        sampling_weight=_optional(row, "stands_for", _as_weight),
        place=row.place,
        claim=_optional(row, "claim", as_text),
        source_text=_optional(row, "source_text", as_text),
    )


def _has_changed(labelled: str | None, current: str) -> bool:
    """Compare a cell with the text of this run, allowing for what saving it from a spreadsheet does."""
    if labelled is None or labelled == current:
        return False
    before, now = (_LAYOUT.sub("", _nfc(text)) for text in (labelled, current))
    return not now.startswith(before) if len(labelled) in _TRUNCATED_CELL else before != now


def _as_weight(value: Any) -> float:
    if (number := as_number(value)) <= 0:
        raise ValueError(f"is `{value}`, not a number of pairs")
    return number


def _as_id(value: Any) -> str:
    if is_blank(value):
        raise ValueError("is empty")
    text = as_text(value).strip()
    return unescape_cell(text) if isinstance(value, Cell) else text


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
