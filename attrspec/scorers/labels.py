"""The evaluator and oracle `labels`: a table that says which pairs of a unit and a source are valid."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import regex
from xxhash import xxh3_64_hexdigest

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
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

ANY_SOURCE = "*"
"""As a row's `source`, it stands for every source that has no row of its own. It can only reject them."""

_COLUMNS = "a table of labels has `record`, `source` and `label`, and perhaps `claim`, or `start` and `end`"
_UNLABELLED = "the table has no label for the unit; with `complete: true` that means that it has no source"
_LAYOUT = regex.compile(r"(?![-.,:/]\d)[^\p{L}\p{M}\p{N}\p{Sm}\p{Sc}%#&@]")
"""White space and punctuation. Signs and the marks within a number are part of what a text says."""
_TRUNCATED_CELL = range(30_000, 32_768)
"""Excel cuts a cell at 32,767 UTF-16 code units, which may be read back as fewer characters."""
_NOWHERE = (-1, -1)


class Label(NamedTuple):
    """One row of the table."""

    span: TextSpan | None
    """None if the row names its unit only by its text, or is about a record's only unit."""
    source: str
    domain: str | None
    value: float | None
    """None for a row that nobody has labelled yet."""
    sampling_weight: float | None
    """The row's sampling weight, relative to the others. None unless it was drawn at random."""
    place: str
    claim: str | None
    source_text: str | None
    source_hash: str | None
    """What was labelled, as far as the row says."""
    unit_text: str | None
    """The unit as the output has it. It finds a unit whose claim a model rewrites only after labels are matched."""
    shares_span: bool = False
    """Whether other units have the same span, so that only the claim says which of them is meant."""

    def has_other_claim(self, unit: Unit) -> bool:
        labelled = self.claim and _without_question(self.claim, unit)
        return _has_changed(labelled, _without_question(unit.claim, unit))

    def is_stale(self, unit: Unit, source_text: str) -> bool:
        has_other_hash = self.source_hash is not None and self.source_hash != source_hash(source_text)
        return has_other_hash or self.has_other_claim(unit) or _has_changed(self.source_text, source_text)

    def contradicts(self, other: "Label") -> bool:
        """Return whether two labels of one pair differ, although they are about the same texts."""
        texts = (self.claim, other.claim), (self.source_text, other.source_text), (self.source_hash, other.source_hash)
        return self.value != other.value and not any(now and _has_changed(before, now) for before, now in texts)


def source_hash(text: str) -> str:
    """Return what a table's `source_hash` has in place of a source's whole text."""
    return f"xxh3:{xxh3_64_hexdigest(text.encode(errors='replace'))}"


class LabelTable:
    """The labels by record. A run checks each record's labels against its units and sources as it reads it."""

    def __init__(self, files: Iterable[DataFile], refutes: bool = False) -> None:
        """With `refutes`, a row's value is in the column of that name, if its file has one."""
        self.files = list(files)
        self.hashes: dict[str, str] = {}
        self._as_written: dict[str, list[Label]] = defaultdict(list)
        self._by_claim: dict[str, list[tuple[str, Label]]] = defaultdict(list)
        for file in self.files:
            for row in read_table(file, ["record"]):
                if label := _label(row, refutes):
                    record = _nfc(row.read("record", _as_id, _COLUMNS))
                    self._as_written[record].append(label)
                    if label.claim and label.source_hash and label.value is not None:
                        self._by_claim[_wording(label.claim)].append((record, label))
            self.hashes[str(file.path)] = file.sha256()
        self.start_run()

    def start_run(self) -> None:
        """Forget the records of any earlier run."""
        self.unmatched: dict[str, list[Label]] = {}
        """For each record of the run so far, its labels that name none of its units or sources."""
        self.stale: dict[str, None] = {}
        """The places of labels whose claim or source has changed since."""
        self.followed: set[str] = set()
        """The places of corrections that were found by their texts, whatever their ids name."""
        self.has_matched = False
        """Whether a label has named a unit and a source of a record of the run."""
        self.by_record = dict(self._as_written)
        """Once a record is matched, its labels have the spans that their claims have in this run."""

    def match_record(self, record: str, units: Sequence[Unit], has_source: Callable[[Label], bool]) -> None:
        """Match a record's labels with its units. Raise RunError if one is ambiguous, or contradicts another."""
        unmatched = self.unmatched[record] = []
        if not (written := self._as_written.get(_nfc(record))):
            return
        spans = Counter((unit.start, unit.end) for unit in units)
        labels = self.by_record[_nfc(record)] = [
            _in_matching_unicode_form(label, has_source) for label in _following_claims(written, units, spans)
        ]
        by_pair: dict[tuple[TextSpan | None, str, str | None], list[Label]] = defaultdict(list)
        for label in (label for label in labels if label.value is not None):
            if label.span is None and len(spans) > 1:
                message = f"the record `{record}` has {len(spans)} units, and the row does not say which it means"
                help = "add `claim`, or `start` and `end`, as attributions.jsonl gives them, or use `units: output`"
                raise RunError(label.place, message, help)
            span = label.span or next(iter(spans), None)
            earlier = by_pair[span, label.source, label.domain]
            if other := next(filter(label.contradicts, earlier), None):
                raise RunError(label.place, f"this pair has another label at {other.place}", "remove one of them")
            if span in spans and (has_source(label) or (label.source == ANY_SOURCE and not label.value)):
                self.has_matched = True
            elif not earlier:
                unmatched.append(label)
            earlier.append(label)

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

    def of(self, unit: Unit, domain: str) -> dict[str, list[Label]]:
        """Return the unit's labels in a domain, by source id. A pair has several if it was labelled after an edit."""
        labels: dict[str, list[Label]] = defaultdict(list)
        for label in self.by_record.get(_nfc(unit.record.id), ()):
            applies = label.span in (None, (unit.start, unit.end)) and label.domain in (None, domain)
            if applies and not (label.shares_span and label.has_other_claim(unit)):
                labels[label.source].append(label)
        return labels

    def with_claim_of(self, unit: Unit) -> list[Label]:
        """Return the labels that have the unit's claim and a source's hash, in any record if its own id may change."""
        labels = self._by_claim.get(_wording(unit.claim), ()) if self._by_claim else ()
        return [label for record, label in labels if record == _nfc(unit.record.id) or not unit.record.has_own_id]


class Labels(BaseScorer):
    """Looks pairs up in the table. A pair without a label gets NaN from an oracle, and otherwise 0.

    As an evaluator it leaves a unit untested if the table neither accepts a source for it nor shows that it has none,
    unless it only supplies corrections.
    """

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        if use.corrections and (use.role != "evaluator" or self.options["complete"]):
            message = "`only` is for an evaluator that corrects another set with a partial table"
            help = "remove `complete`" if use.role == "evaluator" else "remove `only`"
            raise RunError(context.origin.place((*use.path, "only")), message, help)
        listing = spec_files(context.origin, (*use.path, "path"), self.options["path"], self.options.get("encoding"))
        self.table = LabelTable(listing.files, refutes=use.role == "oracle" and use.path[1] in context.refuting_sets)
        self.blank = math.nan if use.role == "oracle" else 0.0
        self.unlisted = 0.0 if self.options["complete"] else self.blank

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return list(map(self._corrections if self.use.corrections else self._scores, requests))

    def _corrections(self, request: Request) -> Scores:
        """Score the pairs that a current label names. The set that they correct has tested the others."""
        unit, corpus, rows, domain = request
        by_row = dict(self._values_by_text(request))
        for source, labels in self.table.of(unit, domain).items():
            if source in corpus.row_of:
                row = corpus.row_of[source]
                if (value := self._current_value(labels, unit, corpus.sources[row].text)) is not None:
                    by_row[row] = value
        values = np.zeros(len(corpus.sources))
        for row, value in by_row.items():
            values[row] = value if self.use.corrections == "accepted" else 1 - value
        return Scores(values[rows])

    def _values_by_text(self, request: Request) -> Iterator[tuple[int, float]]:
        """Yield the rows whose text was labelled with this claim, under any ids, unless those labels disagree."""
        unit, corpus, _, domain = request
        by_row = defaultdict(list)
        for label in self.table.with_claim_of(unit):
            if label.domain in (None, domain):
                for row in _rows_with_text(corpus, label):
                    by_row[row].append(label)
        for row, labels in by_row.items():
            if len({label.value for label in labels}) == 1:
                self.table.followed.update(label.place for label in labels)
                yield row, labels[0].value or 0

    def _scores(self, request: Request) -> Scores:
        unit, corpus, rows, domain = request
        values = np.full(len(corpus.sources), self.unlisted)
        is_reviewed, is_pending = self.options["complete"], False
        by_source = self.table.of(unit, domain)
        rejections = (label for label in by_source.get(ANY_SOURCE, ()) if label.value == 0)
        if ANY_SOURCE not in corpus.row_of and self._current_value(list(rejections), unit, "") == 0:
            values[:], is_reviewed = 0, True
        for source, labels in by_source.items():
            if source in corpus.row_of:
                row = corpus.row_of[source]
                if (value := self._current_value(labels, unit, corpus.sources[row].text)) is None:
                    values[row], is_pending = self.blank, True
                else:
                    values[row], is_reviewed = value, True
        cutoff = self.use.cutoff
        if self.use.role != "evaluator" or cutoff is None or (values >= cutoff).any():
            return Scores(values[rows])
        if is_pending:
            return Scores(values[rows], untested="a label of the unit is blank, or its claim or source has changed")
        if any((label.value or 0) >= cutoff for label in self.table.unmatched.get(unit.record.id, ())):
            return Scores(values[rows], untested="a valid label of the record names none of its units or sources")
        return Scores(values[rows], untested="" if is_reviewed else _UNLABELLED)

    def _current_value(self, labels: Sequence[Label], unit: Unit, source_text: str) -> float | None:
        """Return the value that a pair's labels give to these texts. If all are about other texts, note that."""
        current = [label for label in labels if not label.is_stale(unit, source_text)]
        if not current:
            self.table.stale |= dict.fromkeys(label.place for label in labels)
        return next((label.value for label in current if label.value is not None), None)


def _rows_with_text(corpus: Corpus, label: Label) -> list[int]:
    """Return the rows that have the label's `source_hash`. A corpus on disk is too large to hash, so it goes by id."""
    if not corpus.on_disk:
        return corpus.derived("rows by hash", partial(_rows_by_hash, corpus)).get(label.source_hash, [])
    row = corpus.row_of.get(label.source)
    return [row] if row is not None and source_hash(corpus.sources[row].text) == label.source_hash else []


def _rows_by_hash(corpus: Corpus) -> dict[str | None, list[int]]:
    rows: dict[str | None, list[int]] = defaultdict(list)
    for row, text in enumerate(corpus.texts()):
        rows[source_hash(text)].append(row)
    return rows


def _following_claims(labels: Sequence[Label], units: Sequence[Unit], spans: Counter[TextSpan]) -> Iterator[Label]:
    """Yield each label at the span that its claim has now. If the output repeats the claim, each gets the label.

    A label stays where it is if its claim is still there, or is nowhere. `spans` counts the units of each span.
    """
    by_claim: dict[str, dict[TextSpan, None]] = defaultdict(dict)
    by_text: dict[str, dict[TextSpan, None]] = defaultdict(dict)
    for unit in units if any(label.claim for label in labels) else ():
        by_claim[_wording(_without_question(unit.claim, unit))][unit.start, unit.end] = None
        by_text[_wording(unit.text)][unit.start, unit.end] = None
    for label in labels:
        with_claim = by_claim.get(_wording(_without_question(label.claim, units[0]))) if label.claim and units else None
        found = with_claim or (by_text.get(_wording(label.unit_text)) if label.claim and label.unit_text else None)
        if found:
            for span in [label.span] if label.span and label.span in found else found:
                yield label._replace(span=span, shares_span=bool(with_claim) and spans[span] > 1)
        elif label.claim and label.span is None and len(spans) > 1:
            yield label._replace(span=_NOWHERE)
        else:
            yield label


def _without_question(claim: str, unit: Unit) -> str:
    """Remove the record's question, which a short sentence's claim starts with only while that sentence comes first."""
    question, _, answer = claim.partition("? ")
    return answer if answer and _wording(question) and _wording(question) in _wording(unit.record.input) else claim


def _nfc(id: str) -> str:
    return unicodedata.normalize("NFC", id)


def _loose_id(id: str) -> str:
    return _nfc(id).casefold().removesuffix(".0").lstrip("0")


def _in_matching_unicode_form(label: Label, has_source: Callable[[Label], bool]) -> Label:
    """Respell the source id to match. A keyboard writes `é` as one character, and some file systems as two."""
    if label.source.isascii():
        return label
    forms = (label.source, _nfc(label.source), unicodedata.normalize("NFD", label.source))
    return next(filter(has_source, (label._replace(source=form) for form in forms)), label)


def _optional(row: Row, name: str, convert: Callable[[Any], T]) -> T | None:
    """Return a field that may be missing or blank. Its name may have a space for the underscore."""
    if row.has(name):
        return row.read(name, convert)
    return _optional(row, name.replace("_", " "), convert) if "_" in name else None


def _label(row: Row, refutes: bool) -> Label | None:
    """Return the row's label, or None if it only answers the other of the two questions, `label` and `refutes`."""
    column, other = ("refutes", "label") if refutes and "refutes" in row.data else ("label", "refutes")
    if row.has(other) and not row.has(column):
        return None
    span = None
    if row.has("start") or row.has("end"):
        span = row.read("start", _as_offset, _COLUMNS), row.read("end", _as_offset, _COLUMNS)
    return Label(
        span=span,
        source=row.read("source", _as_id, _COLUMNS),
        domain=_optional(row, "source_domain", _as_id),
        value=row.read(column, _as_label),
        sampling_weight=_optional(row, "stands_for", _as_weight),
        place=row.place,
        claim=_optional(row, "claim", as_text),
        source_text=_optional(row, "source_text", as_text),
        source_hash=_optional(row, "source_hash", _as_id),
        unit_text=_optional(row, "unit_text", as_text),
    )


def _wording(text: str) -> str:
    return _LAYOUT.sub("", _nfc(text))


def _has_changed(labelled: str | None, current: str) -> bool:
    """Compare a cell with the text of this run, allowing for what saving it from a spreadsheet does."""
    if labelled is None or labelled == current:
        return False
    before, now = _wording(labelled), _wording(current)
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
