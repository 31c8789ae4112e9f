"""Searches the alternatives of `and` and `or` over ranges of numbers, as a DPLL solver does with a theory."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from attrspec.rules.proofs.diagrams import Budget

End: TypeAlias = tuple[float, int]
"""An end of a range: a number, with 1 for just above it, -1 for just below it, or else 0."""
Ranges: TypeAlias = dict[Any, tuple[End, End]]
Solution = TypeVar("Solution")


class Range(NamedTuple):
    """The statement that a quantity lies between two ends."""

    quantity: Hashable
    low: End
    high: End


class Junction(NamedTuple):
    """Statements that are joined by `and` or `or`."""

    operator: str
    parts: tuple["Formula", ...]


Formula: TypeAlias = Range | Junction


def search(formulas: Iterable[Formula], solve: Callable[[Ranges], Solution | None], budget: Budget) -> Solution | None:
    """Return what `solve` finds for some ranges that make all formulas true, or None if it finds nothing for any."""

    def is_viable(formula: Formula, ranges: Ranges) -> bool:
        budget.spend(len(ranges))
        return _propagate(ranges, [formula]) is not None and solve(ranges) is not None

    branches: list[tuple[Ranges, list[Formula]]] = [({}, list(formulas))]
    while branches:
        ranges, pending = branches.pop()
        choices = _propagate(ranges, pending)
        if choices is None or (solution := solve(ranges)) is None:
            continue
        if not choices:
            return solution
        budget.spend(10 * len(choices))
        # Most alternatives are independent of each other, so the first that fits is usually right.
        guess = _first_fit(dict(ranges), list(choices))
        if guess and (solution := solve(guess)) is not None:
            return solution
        viable = [Junction("or", tuple(p for p in choice.parts if is_viable(p, dict(ranges)))) for choice in choices]
        if viable != choices:
            branches.append((ranges, [*viable]))
        else:
            branches += [(dict(ranges), [*choices[1:], part]) for part in reversed(choices[0].parts)]
    return None


def _propagate(ranges: Ranges, pending: list[Formula]) -> list[Junction] | None:
    """Narrow the ranges by all that is forced. Return each `or` that is still open, or None for a contradiction."""
    choices: list[Junction] = []
    while pending:
        formula = pending.pop()
        if isinstance(formula, Range):
            if not _narrow(ranges, formula):
                return None
        elif formula.operator == "and":
            pending += formula.parts
        else:
            choices.append(formula)
        if not pending:
            undecided, choices = choices, []
            for choice in undecided:
                truths = [_truth(part, ranges) for part in choice.parts]
                open_parts = tuple(part for part, truth in zip(choice.parts, truths, strict=True) if truth is None)
                if True in truths:
                    continue
                if not open_parts:
                    return None
                if len(open_parts) == 1:
                    pending += open_parts
                else:
                    choices.append(Junction("or", open_parts))
    return choices


def _first_fit(ranges: Ranges, pending: list[Formula]) -> Ranges | None:
    """Narrow the ranges by the first alternative of each `or` that they allow, and return them. It never backtracks."""
    while pending:
        formula = pending.pop()
        truth = _truth(formula, ranges)
        if truth is False:
            return None
        if isinstance(formula, Range):
            _narrow(ranges, formula)
        elif formula.operator == "and":
            pending += formula.parts
        elif truth is None:
            pending.append(next(part for part in formula.parts if _truth(part, ranges) is None))
    return ranges


def _narrow(ranges: Ranges, statement: Range) -> bool:
    """Narrow the quantity's range, and return whether it still has a value."""
    quantity, low, high = statement
    if known := ranges.get(quantity):
        low, high = max(low, known[0]), min(high, known[1])
    ranges[quantity] = low, high
    return low <= high


def _truth(formula: Formula, ranges: Ranges) -> bool | None:
    """Return whether the formula is true throughout the ranges or false throughout them, or else None."""
    if isinstance(formula, Range):
        quantity, low, high = formula
        known = ranges.get(quantity)
        if low > high or (known and (known[0] > high or known[1] < low)):
            return False
        return True if known and low <= known[0] and known[1] <= high else None
    truths = [_truth(part, ranges) for part in formula.parts]
    deciding = formula.operator == "or"
    return deciding if deciding in truths else None if None in truths else not deciding
