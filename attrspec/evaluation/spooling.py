"""Keeps a run's units on disk, as it makes them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import lru_cache
from itertools import count
from operator import attrgetter
from typing import Any

from attrspec.data.corpus import Corpus
from attrspec.engine.executor import UnitOutcome
from attrspec.engine.results import Entry, UnitResult
from attrspec.store.spool import Spool

_LONG, _VERY_LONG = 2000, 20_000
_OF_ENTRY, _OF_UNIT = (attrgetter(*(field.name for field in fields(kind))) for kind in (Entry, UnitResult))


class UnitSpool:
    """A page holds each of its texts once. A long text of a domain's files is not copied: its row stands for it."""

    def __init__(self, corpora: Mapping[str, Corpus | None]) -> None:
        self.units: Spool[UnitResult] = Spool((), (pages := _Pages(corpora)).flatten, pages.rebuild)
        self._pages = pages

    def add(self, unit: UnitResult, outcome: UnitOutcome) -> None:
        for table in outcome.tables.values():
            for pair in table.pairs:
                if pair.corpus is self._pages.corpora[pair.domain] and pair.corpus.sizes[pair.row] >= _LONG:
                    self._pages.rows[pair.domain, pair.source.id] = pair.row
        self.units.append(unit)


class _Pages:
    def __init__(self, corpora: Mapping[str, Any]) -> None:
        self.corpora = corpora
        self.rows: dict[tuple[str, str], int] = {}
        """By domain and id, for the page that is being filled."""
        self.long = Spool[str](page=1)
        """The texts too long to repeat in each page that needs them, such as the output of many windows."""
        self._long_numbers: dict[str, int] = {}
        self._long_text: Callable[[int], Any] = lru_cache(maxsize=32)(self.long.__getitem__)

    def flatten(self, units: list[UnitResult]) -> Any:
        texts, rows = defaultdict[str, int](count().__next__), self.rows
        self.rows = {}

        def flat(entry: Entry) -> list[Any]:
            source, score, relevance, evidence, domain, offset, details, text, pages = _OF_ENTRY(entry)
            number = ~rows[domain, source] if (domain, source) in rows else texts[text]
            return [source, score, relevance, list(map(list, evidence)), domain, offset, dict(details), number, pages]

        lines = []
        for record, start, end, text, claim, sets, scored, zeros, untested, x, y, cited, dates in map(_OF_UNIT, units):
            sets = {name: len(own) if name in scored else list(map(flat, own)) for name, own in sets.items()}
            scored = {name: list(map(flat, own)) for name, own in scored.items()}
            lines.append(
                [record, start, end, text, claim, sets, scored, zeros, untested, texts[x], texts[y], [*cited], dates]
            )
        self._long_numbers = {text: self._long_number(text) for text in texts if len(text) >= _VERY_LONG}
        return [[self._long_numbers.get(text, text) for text in texts], lines]

    def _long_number(self, text: str) -> int:
        if text in self._long_numbers:
            return self._long_numbers[text]
        self.long.append(text)
        return len(self.long) - 1

    def rebuild(self, page: Any) -> list[UnitResult]:
        stored, lines = page
        texts = [self._long_text(own) if isinstance(own, int) else own for own in stored]

        def entry(flat: list[Any]) -> Entry:
            source, score, relevance, evidence, domain, offset, details, number, pages = flat
            text = texts[number] if number >= 0 else self.corpora[domain].sources[~number].text
            return Entry(source, score, relevance, list(map(tuple, evidence)), domain, offset, details, text, pages)

        units = []
        for record, start, end, text, claim, sets, scored, zeros, untested, x, y, cited, dates in lines:
            for name, own in scored.items():
                scored[name] = list(map(entry, own))
            for name, own in sets.items():
                sets[name] = scored[name][:own] if name in scored else list(map(entry, own))
            x, y, cited = texts[x], texts[y], tuple(cited)
            units.append(UnitResult(record, start, end, text, claim, sets, scored, zeros, untested, x, y, cited, dates))
        return units
