"""How far a set changes between reruns, and between records that ask the same thing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set
from itertools import combinations
from math import comb
from statistics import fmean

from attrspec.engine.executor import UnitOutcome
from attrspec.engine.pairs import combine
from attrspec.evaluation.journal import Visited
from attrspec.evaluation.properties import Census, Value, both_ways, doubt_of
from attrspec.evaluation.shares import Credits, add_credits, shares
from attrspec.spec.design import Design
from attrspec.syntax.expressions import Expr


class Instability:
    """Jaccard's distance between the pairs of two runs, as a mean over each two."""

    def __init__(self, design: Design, expr: Expr) -> None:
        self.design, self.expr, self.doubt = design, expr, ""
        self.differing, self.either = Counter[int](), Counter[int]()
        """For each two runs."""

    @property
    def empty(self) -> bool:
        return not self.either.total()

    def add(self, record: Visited) -> None:
        runs = [record.outcomes, *record.reruns]
        for outcome in (outcome for run in runs for outcome in run):
            self.doubt = self.doubt or doubt_of(self.design, self.expr, outcome)
        for couple, both in enumerate(combinations(runs, 2)):
            # Where the model wrote another output, the units cannot be matched, and the record's sources are compared.
            by_unit = len({run[0].unit.record.output for run in both if run}) == 1 and all(both)
            one, other = (self._pairs(run, by_unit) for run in both)
            self.differing[couple] += len(one ^ other)
            self.either[couple] += len(one | other)

    def value(self, census: Census) -> Value:
        number = fmean(self._distances())
        if self.doubt:
            reason = f"a rerun could not test every unit: {self.doubt}"
            return Value(number, reason, (0, 1), "make those units testable")
        return Value(number)

    def _distances(self) -> Iterator[float]:
        return (self.differing[couple] / max(either, 1) for couple, either in self.either.items())

    def _pairs(self, run: Sequence[UnitOutcome], by_unit: bool) -> set[Hashable]:
        return {(by_unit and (unit.start, unit.end), key) for unit, sets, *_ in run for key in combine(self.expr, sets)}


class ShareInstability(Instability):
    """The same for the total variation between their shares."""

    def __init__(self, design: Design, expr: Expr) -> None:
        super().__init__(design, expr)
        self.credits: dict[int, Credits] = defaultdict(dict)
        self.weighted = False

    def add(self, record: Visited) -> None:
        super().add(record)
        self.weighted |= any(own.unit.record.weight for own in record.outcomes)
        for number, run in enumerate([record.outcomes, *record.reruns]):
            add_credits(self.credits[number], self.expr, run)

    def value(self, census: Census) -> Value:
        if not self.weighted:
            return Value(None, "no record has a weight above 0", remedy="correct `records.fields.weight`")
        return super().value(census)

    def _distances(self) -> Iterator[float]:
        for one, other in combinations(map(shares, self.credits.values()), 2):
            variation = sum(abs(one.get(source, 0) - other.get(source, 0)) for source in one | other) / 2
            yield min(variation, 1.0) if one and other else float(bool(one or other))


class Inconsistency:
    """Two records with no source neither agree nor differ, and are left out.

    A record that claims nothing disagrees with every other, and is left out at the interval's low end.
    """

    def __init__(self, design: Design, expr: Expr, field: str) -> None:
        self.expr, self.field, self.domains = expr, field, design.spec.domains
        self.sizes = Counter[str]()
        self.sources: dict[str, Counter[frozenset[Hashable]]] = defaultdict(Counter)
        """For each value of the field, those of its records with a unit."""

    def add(self, record: Visited) -> None:
        if group := record.visit.fields[self.field]:
            self.sizes[group] += 1
            pairs = (pair for outcome in record.outcomes for pair in combine(self.expr, outcome.sets).items())
            # The id of a record's own source may be no more than its position.
            sources = frozenset(
                hash(pair.source.text) if self.domains[pair.domain].field else key for key, pair in pairs
            )
            self.sources[group][sources] += bool(record.outcomes)

    def value(self, census: Census) -> Value:
        total, answered, sourceless = 0.0, 0, 0
        for alike in self.sources.values():
            total += sum(alike[one] * alike[other] * _jaccard(one, other) for one, other in combinations(alike, 2))
            answered += comb(alike.total(), 2)
            sourceless += comb(alike[frozenset()], 2)
        if not answered:
            reason = f"no two records with a unit have the same `{self.field}`"
            return Value(None, reason, remedy="add records that ask the same thing, with one value in that field")
        if answered == sourceless:
            reason = f"no record that shares its `{self.field}` with another has a source in `{self.expr}`"
            return Value(None, reason, remedy="loosen its cutoff or filters, or add records that it can attribute")
        couples = sum(comb(size, 2) for size in self.sizes.values())
        high = (total + (couples - answered)) / (couples - sourceless)
        return both_ways(high, high, total / (answered - sourceless))


def _jaccard(one: Set[Hashable], other: Set[Hashable]) -> float:
    return len(one ^ other) / len(one | other)
