"""Finds whole numbers that meet linear inequalities, by the dual simplex method with branch and bound.

The arithmetic is exact, so that no answer depends on rounding.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from attrspec.rules.proofs.diagrams import Budget

Inequality: TypeAlias = tuple[Mapping[int, int], int]
"""The coefficients a, by the index of their unknown, and the constant b of a · x ≥ b."""

_CONSTANT = -1


def solve(
    costs: Sequence[int], inequalities: Sequence[Inequality], needs: Mapping[int, Sequence[int]], budget: Budget
) -> list[int] | None:
    """Return x ≥ 0 that meets the inequalities at a low cost, or None if there is none. The costs are positive.

    An unknown in `needs` may be above 0 only if one of those that it lists is.
    """
    branches = [list(inequalities)]
    while branches:
        branch = branches.pop()
        if (relaxed := _minimize(costs, branch, budget)) is None:
            continue
        if (index := _unmet_need(relaxed, needs)) is not None:
            branches += [[*branch, (dict.fromkeys(needs[index], 1), 1)], [*branch, ({index: -1}, 0)]]
            continue
        # Rounding gives the smaller example. Multiplying keeps all shares, so it fails only at a bound on a count.
        scale = math.lcm(*(value.denominator for value in relaxed))
        for point in ([round(value) for value in relaxed], [int(value * scale) for value in relaxed]):
            is_met = all(sum(a * point[i] for i, a in row.items()) >= constant for row, constant in inequalities)
            if is_met and _unmet_need(point, needs) is None:
                return point
        index, value = next((index, value) for index, value in enumerate(relaxed) if value.denominator > 1)
        branches += [[*branch, ({index: 1}, math.ceil(value))], [*branch, ({index: -1}, -math.floor(value))]]
    return None


def _unmet_need(point: Sequence[Fraction | int], needs: Mapping[int, Sequence[int]]) -> int | None:
    return next((index for index, others in needs.items() if point[index] and not any(point[i] for i in others)), None)


def _minimize(costs: Sequence[int], inequalities: Sequence[Inequality], budget: Budget) -> list[Fraction] | None:
    """Return the cheapest solution in rational numbers, or None. Bland's rule of the lowest index prevents cycles."""
    # Each row is the equation -a · x + slack = -b, under the index of its basic unknown. A row may be multiplied by any
    # positive number, which keeps its entries whole.
    rows = {
        slack: {**{index: -factor for index, factor in row.items() if factor}, slack: 1, _CONSTANT: -constant}
        for slack, (row, constant) in enumerate(inequalities, len(costs))
    }
    budget.spend(len(costs) + sum(map(len, rows.values())))
    objective = dict(enumerate(costs))
    while violated := [basic for basic, row in rows.items() if row.get(_CONSTANT, 0) < 0]:
        pivot = {index: -factor for index, factor in rows.pop(min(violated)).items()}
        candidates = [index for index, factor in pivot.items() if factor > 0 and index != _CONSTANT]
        if not candidates:
            return None
        multiple = math.lcm(*(pivot[index] for index in candidates))
        entering = min(candidates, key=lambda index: (objective.get(index, 0) * multiple // pivot[index], index))
        objective = _eliminate(objective, pivot, entering, budget)
        rows = {basic: _eliminate(row, pivot, entering, budget) for basic, row in rows.items()} | {entering: pivot}
    values = {basic: Fraction(row.get(_CONSTANT, 0), row[basic]) for basic, row in rows.items() if basic < len(costs)}
    zero = Fraction(0)
    return [values.get(index, zero) for index in range(len(costs))]


def _eliminate(row: dict[int, int], pivot: Mapping[int, int], unknown: int, budget: Budget) -> dict[int, int]:
    """Return the row less a multiple of the pivot row, so that it no longer has the unknown."""
    if unknown not in row:
        return row
    budget.spend(len(row) + len(pivot))
    result = {i: row.get(i, 0) * pivot[unknown] - pivot.get(i, 0) * row[unknown] for i in row.keys() | pivot.keys()}
    divisor = math.gcd(*result.values())
    return {index: factor // divisor for index, factor in result.items() if factor}
