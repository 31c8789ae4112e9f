"""Keeps a run's `RecordResult`s in temporary files, so that they can be read again in bounded memory."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from itertools import count, islice
from operator import attrgetter
from typing import Any

from attrspec.claims.citations.resolving import Citation
from attrspec.claims.skips import Skipped
from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.data.records import Record
from attrspec.engine.results import Entry, RecordNote, RecordResult, RecordStatus, UnitResult
from attrspec.store.spool import PAGE, Spool, SpoolRange, lossless_spool

_LONG_SOURCE = 2000
"""From this length, a source in a domain's files is stored as its row, and not as its text."""
_LONG_TEXT = 20_000
"""From this length, a text is stored once, and not in each page that uses it."""

_ENTRY_FIELDS = attrgetter(*(field.name for field in fields(Entry)))
_UNIT_FIELDS = attrgetter(*(field.name for field in fields(UnitResult)))


class ResultStore:
    """An append-only list of `RecordResult`s.

    It has two files, one with a header for each record and one with all units. So `units` can be indexed directly,
    and a very large record never has to be read at once.
    """

    def __init__(
        self, corpora: Mapping[str, Corpus], *, keep_scorer_units: bool = False, in_memory: bool = False
    ) -> None:
        """`corpora` has the corpus of each domain that is the same for all records."""
        page = sys.maxsize if in_memory else PAGE
        self.units = unit_spool(corpora, page=page)
        self._keep_scorer_units = keep_scorer_units
        self._headers: Spool[list[Any]] = lossless_spool(page=page) if keep_scorer_units else Spool(page=page)

    def append(self, record: RecordResult, units: Iterable[UnitResult] | None = None) -> None:
        """Store the record. If `units` are given, they replace its units one for one."""
        self._headers.append(_encode_header(record, len(self.units), self._keep_scorer_units))
        self.units.extend(record.units if units is None else units)

    def __len__(self) -> int:
        return len(self._headers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ResultStore) and (self._headers, self.units) == (other._headers, other.units)

    def __iter__(self) -> Iterator[RecordResult]:
        remaining = iter(self.units)
        for start, size, is_large, *header in self._headers:
            units: Sequence[UnitResult]
            if is_large:
                units = SpoolRange(self.units, start, start + size)
                remaining = iter(SpoolRange(self.units, start + size, len(self.units)))
            else:
                units = list(islice(remaining, size))
            yield _decode_header(header, start, units)

    def without_units(self) -> Iterator[RecordResult]:
        """Yield the records that have no unit. No unit is read."""
        return (_decode_header(header, start, []) for start, size, _, *header in self._headers if not size)

    def skipped(self) -> Iterator[Skipped]:
        """Yield the skipped spans of all records. No unit is read."""
        return (Skipped(*span) for _, _, _, spans, *_ in self._headers for span in spans)


# The codec writes plain lists, because `pack` is several times slower for tuples and objects.


def _encode_header(record: RecordResult, first_unit: int, keep_scorer_units: bool) -> list[Any]:
    scorer_units = record.scorer_units if keep_scorer_units else ()
    *flags, domains = record.status
    return [
        first_unit,
        len(record.units),
        not isinstance(record.units, list),
        list(map(list, record.skipped)),
        record.id,
        [] if record.units else [record.input, record.output],  # Units have these texts too.
        list(map(list, record.notes)),
        flags,
        list(domains),
        record.weight,
        record.generated,
        record.has_own_id,
        record.fields,
        _without_defaults(scorer_units[0].record) if scorer_units else None,
        [_without_defaults(unit)[1:] for unit in scorer_units],
    ]


def _decode_header(header: list[Any], first_unit: int, units: Sequence[UnitResult]) -> RecordResult:
    skipped, id, texts, notes, flags, domains, weight, generated, has_id, field_values, record, scorer_units = header
    input, output = texts or (units[0].input, units[0].output)
    has_units, has_words, cut_off = flags
    record = record and Record(*record)
    return RecordResult(
        id=id,
        input=input,
        output=output,
        units=units,
        first_unit=first_unit,
        skipped=[Skipped(*span) for span in skipped] if skipped else [],
        notes=[RecordNote(*note) for note in notes] if notes else [],
        status=RecordStatus(has_units, has_words, cut_off, tuple(domains)),
        weight=weight,
        generated=generated,
        has_own_id=has_id,
        fields=field_values,
        scorer_units=[Unit(record, *unit) for unit in scorer_units] if record else (),
    )


def _without_defaults(value: Record | Unit | Citation) -> list[Any]:
    """Return a named tuple's values, without the trailing ones that equal their defaults."""
    values, defaults = list(value), list(value._field_defaults.values())
    while defaults and values[-1] == defaults.pop():
        values.pop()
    return values


def _encode_citation(citation: Citation) -> list[Any]:
    return [list(value) if type(value) is tuple else value for value in _without_defaults(citation)]


def _decode_citation(values: list[Any]) -> Citation:
    fields: list[Any] = [tuple(value) if type(value) is list else value for value in values]
    return Citation(*fields)


def unit_spool(corpora: Mapping[str, Corpus], units: Iterable[UnitResult] = (), page: int = PAGE) -> Spool[UnitResult]:
    """Return a list of units that is kept on disk."""
    codec = _UnitCodec(corpora)
    return Spool(units, codec.encode, codec.decode, page)


class _UnitCodec:
    """Converts a page of units to plain values and back. Each text is stored once per page, and referred to by index.

    A negative index, `~row`, refers to a source in the domain's corpus.
    """

    def __init__(self, corpora: Mapping[str, Corpus]) -> None:
        self._corpora = corpora
        self._long_texts = Spool[str](page=1)
        self._long_indexes: dict[str, int] = {}
        """The index in `_long_texts` of each long text of the previous page."""
        self._read_long_text: Callable[[int], Any] = lru_cache(maxsize=32)(self._long_texts.__getitem__)

    def encode(self, units: list[UnitResult]) -> Any:
        texts, corpora = defaultdict[str, int](count().__next__), self._corpora

        def encode_entry(entry: Entry) -> list[Any]:
            id, score, phi, evidence, domain, offset, details, text, pages, row, space, members = _ENTRY_FIELDS(entry)
            index = ~row if len(text) >= _LONG_SOURCE and domain in corpora else texts[text]
            spans = list(map(list, evidence))
            return [id, score, phi, spans, domain, offset, dict(details), index, pages, row, space, members or None]

        lines = []
        for unit in units:
            id, start, end, text, claim, sets, scored, zeros, untested, input, output, cited, dates = _UNIT_FIELDS(unit)
            # A set with an evaluator is a prefix of what it scored, so its length is enough.
            sets = {
                name: len(entries) if name in scored else list(map(encode_entry, entries))
                for name, entries in sets.items()
            }
            scored = {name: list(map(encode_entry, entries)) for name, entries in scored.items()}
            input, output, cited = texts[input], texts[output], list(map(_encode_citation, cited))
            lines.append([id, start, end, text, claim, sets, scored, zeros, untested, input, output, cited, dates])
        self._long_indexes = {text: self._store_long_text(text) for text in texts if len(text) >= _LONG_TEXT}
        return [[self._long_indexes.get(text, text) for text in texts], lines]

    def decode(self, page: Any) -> list[UnitResult]:
        stored_texts, lines = page
        texts = [self._read_long_text(text) if isinstance(text, int) else text for text in stored_texts]

        def decode_entry(values: list[Any]) -> Entry:
            id, score, phi, spans, domain, offset, details, index, pages, row, space, members = values
            text = texts[index] if index >= 0 else self._corpora[domain].sources[row].text
            evidence = list(map(tuple, spans))
            return Entry(id, score, phi, evidence, domain, offset, details, text, pages, row, space, members or ())

        units = []
        for id, start, end, text, claim, sets, scored, zeros, untested, input, output, cited, dates in lines:
            for name, entries in scored.items():
                scored[name] = list(map(decode_entry, entries))
            for name, stored in sets.items():
                sets[name] = scored[name][:stored] if name in scored else list(map(decode_entry, stored))
            input, output, cited = texts[input], texts[output], tuple(map(_decode_citation, cited))
            units.append(
                UnitResult(id, start, end, text, claim, sets, scored, zeros, untested, input, output, cited, dates)
            )
        return units

    def _store_long_text(self, text: str) -> int:
        if text in self._long_indexes:
            return self._long_indexes[text]
        self._long_texts.append(text)
        return len(self._long_texts) - 1
