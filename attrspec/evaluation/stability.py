"""How much a set changes between reruns, and between records that ask the same thing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Set
from itertools import combinations
from math import comb
from statistics import fmean

from attrspec.engine.results import RecordResult, combine
from attrspec.evaluation.properties import LOOSEN_SET, RecordCounts, Value, with_and_without_refusals
from attrspec.evaluation.shares import Credits, add_credits, shares
from attrspec.spec.design import Design
from attrspec.syntax.expressions import Expr


class Instability:
    """The Jaccard distance |A △ B| / |A ∪ B| between the pairs of two runs, averaged over every two runs."""

    def __init__(self, design: Design, expr: Expr) -> None:
        self._expr, self._sets_read = expr, design.facts[expr].reads
        self._untested = ""
        self._differences, self._unions = Counter[int](), Counter[int]()
        """|A △ B| and |A ∪ B|, by the index of the two runs among all combinations."""

    @property
    def is_always_empty(self) -> bool:
        return not self._unions.total()

    def add(self, record: RecordResult) -> None:
        runs = [record, *record.reruns]
        for unit in (unit for run in runs for unit in run.units if unit.untested):
            self._untested = self._untested or unit.untested_reason(self._sets_read)
        for index, (first, second) in enumerate(combinations(runs, 2)):
            # If the model wrote another output, the units cannot be matched, and the record's sources are compared.
            by_unit = bool(first.units and second.units) and first.output == second.output
            first_pairs, second_pairs = self._pairs(first, by_unit), self._pairs(second, by_unit)
            self._differences[index] += len(first_pairs ^ second_pairs)
            self._unions[index] += len(first_pairs | second_pairs)

    def value(self, records: RecordCounts) -> Value:
        number = fmean(self._distances())
        if self._untested:
            reason = f"a rerun could not test every unit: {self._untested}"
            return Value(number, reason, (0, 1), "make those units testable")
        return Value(number)

    def _distances(self) -> Iterator[float]:
        return (self._differences[index] / max(union, 1) for index, union in self._unions.items())

    def _pairs(self, record: RecordResult, by_unit: bool) -> set[Hashable]:
        return {
            ((unit.start, unit.end) if by_unit else None, entry.key)
            for unit in record.units
            for entry in combine(self._expr, unit.sets)
        }


class ShareInstability(Instability):
    """The total variation distance ½ Σ |p − q| between the credit shares of two runs, averaged over every two runs."""

    def __init__(self, design: Design, expr: Expr) -> None:
        super().__init__(design, expr)
        self._credits_by_run: dict[int, Credits] = defaultdict(dict)
        self._has_weight = False

    def add(self, record: RecordResult) -> None:
        super().add(record)
        self._has_weight |= bool(record.units and record.weight)
        for index, run in enumerate([record, *record.reruns]):
            add_credits(self._credits_by_run[index], self._expr, run)

    def value(self, records: RecordCounts) -> Value:
        if not self._has_weight:
            return Value(None, "no record has a weight above 0", remedy="correct `records.fields.weight`")
        return super().value(records)

    def _distances(self) -> Iterator[float]:
        for p, q in combinations(map(shares, self._credits_by_run.values()), 2):
            variation = sum(abs(p.get(source, 0) - q.get(source, 0)) for source in p | q) / 2
            yield min(variation, 1.0) if p and q else float(bool(p or q))


class Inconsistency:
    """The mean Jaccard distance between the sources of two records that have the same value in a field.

    Two records with no source are left out. A record with no unit is at distance 1 from every other, and is left out at
    the interval's low end.
    """

    def __init__(self, design: Design, expr: Expr, field: str) -> None:
        self._expr, self._field, self._domains = expr, field, design.spec.domains
        self._group_sizes = Counter[str]()
        self._source_sets: dict[str, Counter[frozenset[Hashable]]] = defaultdict(Counter)
        """For each value of the field, how many records with units have each set of sources."""

    def add(self, record: RecordResult) -> None:
        if group := record.fields[self._field]:
            self._group_sizes[group] += 1
            entries = (entry for unit in record.units for entry in combine(self._expr, unit.sets))
            # The id of a source that comes with its record may be only its position, so its text identifies it.
            sources = frozenset(
                hash(entry.source_text) if self._domains[entry.domain].field else entry.key for entry in entries
            )
            self._source_sets[group][sources] += bool(record.units)

    def value(self, records: RecordCounts) -> Value:
        # `with_units`, `sourceless` and `total` count unordered pairs of records.
        distance, with_units, sourceless = 0.0, 0, 0
        for counts in self._source_sets.values():
            distance += sum(counts[a] * counts[b] * _jaccard_distance(a, b) for a, b in combinations(counts, 2))
            with_units += comb(counts.total(), 2)
            sourceless += comb(counts[frozenset()], 2)
        if not with_units:
            reason = f"no two records with a unit have the same `{self._field}`"
            return Value(None, reason, remedy="add records that ask the same thing, with one value in that field")
        if with_units == sourceless:
            reason = f"no record that shares its `{self._field}` with another has a source in `{self._expr}`"
            return Value(None, reason, remedy=LOOSEN_SET)
        total = sum(comb(size, 2) for size in self._group_sizes.values())
        high = (distance + (total - with_units)) / (total - sourceless)
        return with_and_without_refusals(high, high, distance / (with_units - sourceless))


def _jaccard_distance(a: Set[Hashable], b: Set[Hashable]) -> float:
    return len(a ^ b) / len(a | b)
