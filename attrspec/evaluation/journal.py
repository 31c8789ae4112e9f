"""A run's outcomes a record at a time, and kept on disk for the oracles and reruns that come after it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import Any, NamedTuple, TypeVar

from attrspec.claims.units import Unit
from attrspec.data.records import Record
from attrspec.engine.executor import Execution, UnitOutcome, Visit
from attrspec.engine.pairs import PairSet, ScoredPair, ScoreTable, combine
from attrspec.engine.plan import Combine, Evaluate
from attrspec.store.serialization import pack, unpack
from attrspec.store.spool import Spool

T = TypeVar("T")


class Visited(NamedTuple):
    visit: Visit
    outcomes: Sequence[UnitOutcome]
    reruns: Sequence[Sequence[UnitOutcome]] = ()
    """The same record's under other seeds."""


def visited(execution: Execution, records: Iterable[Record]) -> Iterator[Visited]:
    """Streams the records. Those with no unit are among them."""
    outcomes, done = execution.stream(records), 0
    for first in outcomes:
        while not (visit := execution.visits[done]).units:
            yield Visited(visit, [])
            done += 1
        yield Visited(visit, [first, *islice(outcomes, visit.units - 1)])
        done += 1
    yield from (Visited(execution.visits[at], []) for at in range(done, len(execution.visits)))


class Journal:
    """Runs the records, and can then be read any number of times. It keeps a pair's row, and not its source."""

    def __init__(self, execution: Execution, records: Iterable[Record]) -> None:
        self.execution = execution
        self._lines = spool_of_records(_line(own.outcomes) for own in visited(execution, records) if own.outcomes)

    def __iter__(self) -> Iterator[UnitOutcome]:
        return (outcome for record in self.records() for outcome in record.outcomes)

    def records(self) -> Iterator[Visited]:
        lines, numbers = iter(self._lines), count()
        for visit in self.execution.visits:
            yield Visited(visit, list(self._outcomes(numbers, *next(lines))) if visit.units else [])

    def _outcomes(self, numbers: Iterator[int], fields: list[Any], units: list[Any]) -> Iterator[UnitOutcome]:
        record = Record(*fields)
        views = {name: domain.view(record) for name, domain in self.execution.searched.items()}

        def pair(domain: str, row: int, score: float, relevance: float, evidence: Any, details: Any) -> ScoredPair:
            return ScoredPair(domain, views[domain].corpus, row, score, relevance, list(map(tuple, evidence)), details)

        for unit, flat in units:
            tables = {name: ScoreTable([pair(*own) for own in pairs], *rest) for name, (pairs, *rest) in flat.items()}
            yield UnitOutcome(Unit(record, *unit), sets_of(self.execution, tables), tables, views, next(numbers))


def sets_of(
    execution: Execution, tables: Mapping[str, ScoreTable], cutoffs: Mapping[str, float] = {}
) -> dict[str, PairSet]:
    """A unit's sets, from its scores. `cutoffs` stand in for those of the spec."""
    sets: dict[str, PairSet] = {}
    for stage in execution.plan.stages:
        if isinstance(stage, Evaluate):
            assert stage.evaluator.cutoff is not None
            sets[stage.set] = execution.reaching(tables[stage.set], cutoffs.get(stage.set, stage.evaluator.cutoff))
        elif isinstance(stage, Combine):
            sets[stage.set] = combine(stage.expression, sets)
    return sets


def spool_of_records(items: Iterable[T]) -> Spool[T]:
    """A program's records may hold any object. A page that would not come back as it is stays in memory."""
    kept: list[list[T]] = []

    def flatten(page: list[T]) -> bytes | int:
        with suppress(TypeError, ValueError):
            if unpack(packed := pack(page)) == page:
                return packed
        kept.append(page)
        return len(kept) - 1

    return Spool(items, flatten, lambda page: kept[page] if isinstance(page, int) else unpack(page))


def _line(outcomes: Sequence[UnitOutcome]) -> list[Any]:
    def flat(table: ScoreTable) -> list[Any]:
        pairs = [
            [domain, row, score, relevance, list(map(list, evidence)), details]
            for domain, _, row, score, relevance, evidence, details in table.pairs
        ]
        return [pairs, table.zeros, table.untested]

    units = [[_fields(own.unit)[1:], {name: flat(table) for name, table in own.tables.items()}] for own in outcomes]
    return [_fields(outcomes[0].unit.record), units]


def _fields(own: Record | Unit) -> list[Any]:
    """Without the last ones that have their default, as a tuple is slow to pack."""
    fields, defaults = list(own), list(own._field_defaults.values())
    while defaults and fields[-1] == defaults.pop():
        fields.pop()
    return fields
