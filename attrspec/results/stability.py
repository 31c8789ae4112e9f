"""How far a set changes between reruns, and between records that ask the same thing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from attrspec.results.properties import Value, both_ways, doubt_of
from attrspec.results.shares import shares
from attrspec.runtime.execution import UnitOutcome, Visit
from attrspec.runtime.pairs import combine
from attrspec.spec.design import Design
from attrspec.syntax.expressions import Expr


class Run(NamedTuple):
    outcomes: Sequence[UnitOutcome]
    visits: Sequence[Visit]


def jaccard_distance(one: Set[Hashable], other: Set[Hashable]) -> float:
    return len(one ^ other) / len(one | other) if one or other else 0.0


def instability(name: str, design: Design, expr: Expr, runs: Sequence[Run]) -> Value:
    if name != "instability" and not any(own.unit.record.weight for own in runs[0].outcomes):
        return Value(None, "no record has a weight above 0", remedy="correct `records.fields.weight`")
    distance = _set_distance if name == "instability" else _share_distance
    number = fmean(distance(expr, one.outcomes, other.outcomes) for one, other in combinations(runs, 2))
    for outcome in (outcome for run in runs for outcome in run.outcomes):
        if doubt := doubt_of(design, expr, outcome):
            return Value(number, f"a rerun could not test every unit: {doubt}", (0, 1), "make those units testable")
    return Value(number)


def inconsistency(design: Design, expr: Expr, field: str, run: Run) -> Value:
    """A record that claims nothing disagrees with every other, and is left out at the interval's low end."""
    sources: dict[str, set[Hashable]] = defaultdict(set)
    for outcome in run.outcomes:
        for key, pair in combine(expr, outcome.sets).items():
            # The id of a record's own source may be no more than its position.
            sources[outcome.unit.record.id].add(pair.source.text if design.spec.domains[pair.domain].field else key)
    groups: dict[str, list[Visit]] = defaultdict(list)
    for visit in (visit for visit in run.visits if visit.fields[field]):
        groups[visit.fields[field]].append(visit)
    total, compared, couples = 0.0, 0, 0
    for group in groups.values():
        alike = Counter(frozenset(sources[visit.id]) for visit in group if visit.units)
        total += sum(alike[one] * alike[other] * jaccard_distance(one, other) for one, other in combinations(alike, 2))
        compared += alike.total() * (alike.total() - 1) // 2
        couples += len(group) * (len(group) - 1) // 2
    if not compared:
        reason = f"no two records with a unit have the same `{field}`"
        return Value(None, reason, remedy="add records that ask the same thing, with one value in that field")
    high = (total + (couples - compared)) / couples
    return both_ways(high, high, total / compared)


def _set_distance(expr: Expr, *runs: Sequence[UnitOutcome]) -> float:
    """Where the model wrote another output, the units cannot be matched, and the record's sources are compared."""
    one, other = ({own.unit.record.id: own.unit.record.output for own in run} for run in runs)

    def pairs(run: Sequence[UnitOutcome]) -> set[Hashable]:
        return {
            (unit.record.id, one.get(unit.record.id) == other.get(unit.record.id) and (unit.start, unit.end), key)
            for unit, sets, *_ in run
            for key in combine(expr, sets)
        }

    return jaccard_distance(*map(pairs, runs))


def _share_distance(expr: Expr, *runs: Sequence[UnitOutcome]) -> float:
    return _total_variation(*(shares(expr, run) for run in runs))


def _total_variation(one: Mapping[tuple[str, str], float], other: Mapping[tuple[str, str], float]) -> float:
    if not (one and other):
        return float(bool(one or other))
    return min(sum(abs(one.get(source, 0) - other.get(source, 0)) for source in {**one, **other}) / 2, 1.0)
