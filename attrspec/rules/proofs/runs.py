"""Finds a run in which counts and shares of sets lie in given ranges, or shows that there is none.

Sources that are in the same sets are interchangeable, and so are units with the same kinds of source. That leaves
finitely many types of unit, and every range is a linear inequality in how often each type occurs.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from attrspec.rules.proofs import integer_programs
from attrspec.rules.proofs.diagrams import FALSE, TRUE, Diagrams, Node, Source, Threshold, Variable, referent
from attrspec.rules.proofs.search import End

_UNIT_KINDS = ("unit score", "any")
# What depends on the other candidates, which an example does not list.
_CANDIDATE_KINDS = ("rank", "joint score")
# More units are preferred to more sources for one unit, which may exceed a `top`.
_EXTRA_SOURCE_COST = 1000


class Quantity(NamedTuple):
    """The number of pairs that meet a diagram, or of units with such a pair."""

    pairs: Node
    by_unit: bool = False
    out_of: Node | None = None
    """For a share, the diagram that is counted in the same way for the denominator."""


Bounds: TypeAlias = tuple[tuple[Quantity, tuple[End, End]], ...]


class Unit:
    """A unit's sources. Every source that is not listed gets the lowest score from each evaluator."""

    def __init__(self, diagrams: Diagrams, sources: Sequence[Source]) -> None:
        self._diagrams, self.sources = diagrams, sources
        self._counts: dict[Node, int] = {}

    def value(self, source: Source, variable: Variable) -> Threshold | None:
        if variable.kind == "any":
            return (1, False) if self.count(referent(variable)) else None
        if variable.kind == "unit score":
            return max((other[variable] for other in self.sources if variable in other), default=None)
        return source.get(variable)

    def meets(self, source: Source, pairs: Node) -> bool:
        return self._diagrams.holds(pairs, partial(self.value, source))

    def count(self, pairs: Node) -> int:
        if pairs not in self._counts:
            self._counts[pairs] = sum(self.meets(source, pairs) for source in self.sources)
        return self._counts[pairs]


Run: TypeAlias = Sequence[tuple[Unit, int]]
"""Each type of unit, and how often it occurs."""


def size(run: Run) -> int:
    return sum(copies for _, copies in run)


def is_within(run: Run, bounds: Bounds) -> bool:
    def total(pairs: Node, by_unit: bool) -> int:
        return sum(copies * (min(unit.count(pairs), 1) if by_unit else unit.count(pairs)) for unit, copies in run)

    return all(
        low <= (total(pairs, by_unit) / (1 if out_of is None else total(out_of, by_unit) or 1), 0) <= high
        for (pairs, by_unit, out_of), (low, high) in bounds
    )


class _Column(NamedTuple):
    """An unknown of the integer program: a type of unit, or one more source for a unit that is there already.

    A kind of source is a bit mask of the diagrams that it meets.
    """

    kinds: tuple[int, ...]
    covered: int
    is_unit: bool


class RunFinder:
    """Finds runs. Unless `is_real`, a `top` may drop any source and a joint reading may credit any."""

    def __init__(self, diagrams: Diagrams, is_real: bool) -> None:
        self._diagrams, self._is_real = diagrams, is_real
        self._tests, self._links, self._solve = cache(diagrams.tests), cache(self._find_links), cache(self._find)

    def find(self, bounds: Bounds) -> list[Run] | None:
        """Return runs of one size that meet the bounds once `merge` has joined them, or None if no run does."""
        solved = []
        for group in self._independent_groups(bounds):
            if (run := self._solve(group)) is None:
                return None
            solved.append((group, run, size(run)))
        common_size, runs = math.lcm(*(units for _, _, units in solved)), []
        for group, run, units in solved:
            runs.append([(unit, copies * common_size // units) for unit, copies in run])
            counts = tuple(bound for bound in group if bound[0].out_of is None)
            if units < common_size and counts and not is_within(runs[-1], counts):
                return [joint] if (joint := self._solve(bounds)) else None
        return list(runs)

    def merge(self, runs: Sequence[Run]) -> Run:
        """Return the run whose nth unit has the sources of the nth unit of each of these."""
        ends = [list(accumulate(copies for _, copies in run)) for run in runs]
        merged = []
        for start, end in pairwise(sorted({0}.union(*ends) if runs else {0, 1})):
            units = (run[sum(stop <= start for stop in stops)][0] for run, stops in zip(runs, ends, strict=True))
            sources = [source for unit in units for source in unit.sources]
            merged.append((Unit(self._diagrams, sources or [{}]), end - start))
        return merged

    def _independent_groups(self, bounds: Bounds) -> list[Bounds]:
        """Split the bounds into groups that share no evaluator, so that a source for one is in no set of another."""
        parents = list(range(len(bounds)))

        def root(index: int) -> int:
            while parents[index] != index:
                parents[index] = parents[parents[index]]
                index = parents[index]
            return index

        first_use: dict[Variable, int] = {}
        for index, (quantity, _) in enumerate(bounds):
            for variable in self._links(quantity):
                parents[root(index)] = root(first_use.setdefault(variable, index))
        groups = defaultdict(list)
        for index, bound in enumerate(bounds):
            groups[root(index)].append(bound)
        return [tuple(sorted(group, key=lambda bound: bound[0][:2])) for group in groups.values()]

    def _find_links(self, quantity: Quantity) -> set[Variable]:
        tests = [*self._tests(quantity.pairs), *self._tests(quantity.out_of or FALSE)]
        return {variable for variable, _ in tests if variable.kind in ("score", "joint score", "unit score")}

    def _find(self, bounds: Bounds) -> Run | None:
        diagrams = self._diagrams
        measured = list(dict.fromkeys([TRUE, *(node for q, _ in bounds for node in (q.pairs, q.out_of or TRUE))]))
        tests = dict.fromkeys(test for node in measured for test in self._tests(node))
        diagrams.budget.spend(len(tests) + len(bounds))
        unit_tests = {diagrams.at_least(var, *threshold): var for var, threshold in tests if var.kind in _UNIT_KINDS}
        referents = {node: referent(variable) for node, variable in unit_tests.items() if variable.kind == "any"}
        excluded = [quantity.pairs for quantity, (_, high) in bounds if high <= (0, 0)]
        # If every unit has a source in `a unless b`, no unit has one in `b`.
        for everywhere in (
            quantity.pairs for quantity, (low, _) in bounds if quantity.out_of == TRUE and low >= (1, 0)
        ):
            for test, pairs in referents.items():
                excluded += [test, pairs] if diagrams.both(everywhere, test) == FALSE else []
        if self._is_real:
            excluded += [diagrams.at_least(var, *threshold) for var, threshold in tests if var.kind in _CANDIDATE_KINDS]
        allowed = diagrams.without(TRUE, diagrams.any_of(excluded))
        if (lone := self._lone_source(bounds, allowed, referents)) != FALSE:
            return [(Unit(diagrams, [diagrams.lowest_source(lone)]), 1)]

        bits = {
            node: 1 << index for index, node in enumerate(dict.fromkeys([*unit_tests, *measured, *referents.values()]))
        }
        kinds = self._kinds_of_source(allowed, bits)
        counted = [bits[node] for q, _ in bounds if not q.by_unit for node in {q.pairs, q.out_of or q.pairs}]
        unit_bits = sum(bits[node] for node in unit_tests)
        columns: list[_Column] = []
        needs = {}
        for shared in dict.fromkeys(kind & unit_bits for kind in kinds):
            present = sum(bits[pairs] for test, pairs in referents.items() if shared & bits[test])
            absent = sum(bits[pairs] for test, pairs in referents.items() if not shared & bits[test])
            usable = [kind for kind in kinds if kind & unit_bits == shared and not kind & absent]
            units = [unit for unit in self._unit_types(usable, counted) if unit.covered & present == present]
            first = len(columns)
            columns += units
            for kind in (kind for kind in usable if any(kind & bit for bit in counted)):
                diagrams.budget.spend(len(units))
                if hosts := [index for index, unit in enumerate(units, first) if unit.covered & kind == kind]:
                    needs[len(columns)] = hosts
                    columns.append(_Column((kind,), 0, is_unit=False))

        diagrams.budget.spend(len(columns) * len(bounds))
        costs = [1 + len(column.kinds) if column.is_unit else _EXTRA_SOURCE_COST for column in columns]
        copies = integer_programs.solve(costs, list(_inequalities(bounds, columns, bits)), needs, diagrams.budget)
        return None if copies is None else self._as_run(columns, copies, needs, kinds)

    def _lone_source(self, bounds: Bounds, allowed: Node, referents: Mapping[Node, Node]) -> Node:
        """Return the diagram of the sources that meet the bounds as the only source of the only unit."""
        diagrams, conditions = self._diagrams, [allowed]
        for quantity, (low, high) in bounds:
            may_be_in, may_be_out = (TRUE if low <= (value, 0) <= high else FALSE for value in (1, 0))
            conditions.append(diagrams.choose(quantity.pairs, may_be_in, may_be_out))
        conditions += [diagrams.choose(test, pairs, diagrams.without(TRUE, pairs)) for test, pairs in referents.items()]
        return FALSE if FALSE in conditions else diagrams.all_of(conditions)

    def _kinds_of_source(self, allowed: Node, bits: Mapping[Node, int]) -> dict[int, Node]:
        """Return the regions of the Venn diagram of these diagrams that are not empty, those in fewest first."""
        diagrams, kinds = self._diagrams, {} if allowed == FALSE else {0: allowed}
        for node, bit in bits.items():
            diagrams.budget.spend(len(kinds))
            for kind, region in list(kinds.items()):
                if (inside := diagrams.both(region, node)) == region:
                    kinds[kind | bit] = kinds.pop(kind)
                elif inside != FALSE:
                    kinds[kind], kinds[kind | bit] = diagrams.without(region, node), inside
        return dict(sorted(kinds.items(), key=lambda item: item[0].bit_count()))

    def _unit_types(self, kinds: Sequence[int], counted: Sequence[int]) -> list[_Column]:
        """Return the units in which each source meets a diagram that none before it does, without equivalent ones."""
        units, seen = [_Column((), 0, is_unit=True)], set()
        for unit in units:
            self._diagrams.budget.spend(len(kinds) * (1 + len(counted)))
            for kind in (kind for kind in kinds if kind & ~unit.covered):
                larger = _Column((*unit.kinds, kind), unit.covered | kind, is_unit=True)
                if (key := (larger.covered, *(_count(larger, bit) for bit in counted))) not in seen:
                    seen.add(key)
                    units.append(larger)
        return units[1:]

    def _as_run(
        self,
        columns: Sequence[_Column],
        copies: Sequence[int],
        needs: Mapping[int, Sequence[int]],
        kinds: Mapping[int, Node],
    ) -> Run:
        """Return the units of a solution. The extra sources go to one copy of a unit that can take them."""
        extras: dict[int, list[int]] = defaultdict(list)
        for index in (index for index in needs if copies[index]):
            self._diagrams.budget.spend(copies[index])
            extras[next(host for host in needs[index] if copies[host])] += columns[index].kinds * copies[index]
        units = [((*columns[host].kinds, *more), 1) for host, more in extras.items()]
        units += [(column.kinds, copies[i] - (i in extras)) for i, column in enumerate(columns) if column.is_unit]
        diagrams = self._diagrams
        return [(Unit(diagrams, [diagrams.lowest_source(kinds[kind]) for kind in unit]), n) for unit, n in units if n]


def _count(column: _Column, bit: int, by_unit: bool = False) -> int:
    return int(bool(column.covered & bit)) if by_unit else sum(bool(kind & bit) for kind in column.kinds)


def _inequalities(
    bounds: Bounds, columns: Sequence[_Column], bits: Mapping[Node, int]
) -> Iterator[integer_programs.Inequality]:
    """Yield that there is a unit, and each end of each range. A share x / y ≥ p / q becomes q · x − p · y ≥ 0."""
    yield {index: 1 for index, column in enumerate(columns) if column.is_unit}, 1
    for (pairs, by_unit, out_of), (low, high) in bounds:
        parts = [_count(column, bits[pairs], by_unit) for column in columns]
        wholes = [_count(column, bits[out_of], by_unit) if out_of else 0 for column in columns]
        for sign, (value, offset) in ((1, low), (-1, high)):
            if (value, offset) != (0 if sign == 1 else math.inf if out_of is None else 1, 0):
                # The bound is the decimal that the spec has, and not the nearest binary fraction.
                p, q = Fraction(repr(value)).as_integer_ratio()
                row = {index: sign * (q * x - p * y) for index, (x, y) in enumerate(zip(parts, wholes, strict=True))}
                yield row, abs(offset) + (sign * p if out_of is None else 0)
