"""Whether one set expression or condition holds no more than another. False means only that this is not shown."""

from collections.abc import Callable
from datetime import date
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

from attrspec.review.diff.outline import scope_of
from attrspec.rules.logic import OPERATORS
from attrspec.spec.design import CombinedSet, Design, JudgedSet
from attrspec.syntax.expressions import Expr

Within: TypeAlias = Callable[[Expr, Expr], bool]

_EXCLUSIONS = ("-", "unless")


def _through_junctions(otherwise: Callable[[Expr, Expr, Within], bool]) -> Within:
    @cache
    def within(part: Expr, whole: Expr) -> bool:
        if part == whole:
            return True
        if part.kind == "or":
            return all(within(arg, whole) for arg in part.args)
        if whole.kind == "and":
            return all(within(part, arg) for arg in whole.args)
        return (
            (part.kind == "and" and any(within(arg, whole) for arg in part.args))
            or (whole.kind == "or" and any(within(part, arg) for arg in whole.args))
            or otherwise(part, whole, within)
        )

    return within


def subset_test(old: Design, new: Design) -> Within:
    """A name means the new design's set, if it has one. What changed in that set is judged by itself."""
    sets = {Expr("name", name): found for name, found in {**old.sets, **new.sets}.items()}

    def otherwise(part: Expr, whole: Expr, within: Within) -> bool:
        inner, outer = sets.get(part), sets.get(whole)
        if isinstance(inner, CombinedSet):
            return within(inner.expression, whole)
        if isinstance(outer, CombinedSet):
            return within(part, outer.expression)
        if isinstance(inner, JudgedSet):
            return within(scope_of(inner), whole)
        if part.kind not in _EXCLUSIONS:
            return False
        # `unless` takes away all that `-` does.
        alike = whole.kind in ("-", part.kind) and within(part.args[0], whole.args[0])
        return (alike and within(whole.args[1], part.args[1])) or within(part.args[0], whole)

    within = _through_junctions(otherwise)

    def subset(part: Expr, whole: Expr) -> bool:
        try:
            return within(part, whole)
        except RecursionError:
            # A chain of hundreds of sets.
            return False

    return subset


def condition_implies(narrow: Expr, wide: Expr) -> bool:
    """For two `where` conditions, in the form that `Formula` gives them."""
    return _through_junctions(_comparison_implies)(narrow, wide)


def _comparison_implies(narrow: Expr, wide: Expr, within: Within) -> bool:
    if narrow.kind == wide.kind == "not":
        return within(wide.args[0], narrow.args[0])
    first, second = _test(narrow), _test(wide)
    if not (first and second and first[0] == second[0]):
        return False
    constants = [*first[1], *second[1]]
    if len({own.kind for own in constants}) != 1:
        return False
    named = sorted(map(_value, constants))
    if constants[0].kind == "text":
        points = [*named, None]
    else:
        points = [float("-inf"), *named, *(low / 2 + high / 2 for low, high in pairwise(named)), float("inf")]
    return all(second[2](point) for point in points if first[2](point))


def _test(expr: Expr) -> tuple[Expr, tuple[Expr, ...], Callable[[Any], bool]] | None:
    """What it compares with constants, those constants, and whether a value passes."""
    if expr.kind in ("in", "not in") and expr.args[1].kind == "sequence":
        values = [_value(own) for own in expr.args[1].args]
        if None not in values:
            return expr.args[0], expr.args[1].args, lambda value: (value in values) == (expr.kind == "in")
    if expr.kind in OPERATORS:
        holds, (left, right) = OPERATORS[expr.kind], map(_value, expr.args)
        ordered_text = expr.kind not in ("==", "!=") and any(arg.kind == "text" for arg in expr.args)
        if right is not None and not ordered_text:
            return expr.args[0], expr.args[1:], lambda value: holds(value, right)
        if left is not None and not ordered_text:
            return expr.args[1], expr.args[:1], lambda value: holds(left, value)
    return None


def _value(expr: Expr) -> Any:
    if expr.kind == "date":
        return date.fromisoformat(expr.text).toordinal()
    return expr.text if expr.kind == "text" else expr.number
