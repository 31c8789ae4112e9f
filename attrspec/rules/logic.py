"""A small satisfiability solver for requirements, and for the `where` conditions of domains."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrspec.spec.design import Comparison, CompoundCondition, Condition, Design, Measure, iter_comparisons
from attrspec.spec.formulas import comparable_text
from attrspec.spec.model import Spec
from attrspec.spec.properties import FLIPPED_OPERATORS, PROPERTIES
from attrspec.syntax.expressions import COMPARISONS, Expr, parse_expression

OPERATORS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "and": "or", "or": "and"}
_NEGATION_OF = {"!=": "==", ">=": "<", ">": "<=", "not in": "in"}
_MAX_STEPS = 20_000
# A run compares larger numbers as strings.
_MAX_EXACT_INTEGER = 2**53


def negated(condition: Condition) -> Condition:
    if isinstance(condition, Comparison):
        return condition._replace(operator=_OPPOSITE[condition.operator])
    return CompoundCondition(_OPPOSITE[condition.operator], tuple(map(negated, condition.parts)))


def guarantees(design: Design, condition: Condition) -> bool:
    """Return whether the design's requirements imply the condition."""
    return not satisfiable([*(requirement.condition for requirement in design.requirements), negated(condition)])


def satisfiable(conditions: Sequence[Condition]) -> bool:
    """Return whether some values of the measures meet all conditions, or True if the search takes too many steps.

    This is a depth-first search: comparisons narrow each measure's candidate values, and each `or` branches.
    """
    branches = [(_candidate_values(conditions), list(conditions))]
    for _ in range(_MAX_STEPS):
        if not branches:
            return False
        values, pending = branches.pop()
        disjunctions = []
        while pending:
            condition = pending.pop()
            if isinstance(condition, Comparison):
                measure, relation, bound = condition
                values[measure] = [value for value in values[measure] if OPERATORS[relation](value, bound)]
            elif condition.operator == "and":
                pending += condition.parts
            else:
                disjunctions.append(condition)
        if _is_consistent(values):
            if not disjunctions:
                return True
            branches += [(dict(values), [*disjunctions[1:], part]) for part in disjunctions[0].parts]
    return True


def _candidate_values(conditions: Iterable[Condition]) -> dict[Measure, list[float]]:
    """Return, for each measure, a value at every bound and one between every two. The default range is 0 to 1."""
    bounds_by_measure: dict[Measure, set[float]] = defaultdict(set)
    for condition in conditions:
        for measure, _, bound in iter_comparisons(condition):
            bounds_by_measure[measure].add(bound)
    candidates = {}
    for measure, bounds in bounds_by_measure.items():
        high = PROPERTIES[measure.property].high if measure.property in PROPERTIES else 1
        points = sorted({0, min(high, 2 * max(1, *bounds)), *bounds})
        if measure.property == "count":
            points = [math.floor(point) + step for point in points if math.isfinite(point) for step in (-1, 0, 1)]
        else:
            points += [lower / 2 + upper / 2 for lower, upper in pairwise(points)]
        candidates[measure] = [point for point in points if 0 <= point <= high]
    return candidates


def _is_consistent(values: dict[Measure, list[float]]) -> bool:
    """Return whether every measure has a candidate value left, given that count = 0 exactly when coverage = 0."""
    for measure, candidates in values.items():
        coverages = values.get(measure._replace(property="coverage")) if measure.property == "count" else None
        if not candidates or (coverages and not {n > 0 for n in candidates} & {share > 0 for share in coverages}):
            return False
    return True


def domains_exclusive(spec: Spec, *names: str) -> bool:
    """Return whether the `where` conditions prove that no source is in all of these domains, which share their ids."""
    domains = [spec.domains[name] for name in names]
    # With `group_by`, one group may have members in each domain.
    if not (_read_same_data(spec, names) and all(domain.where and not domain.group_by for domain in domains)):
        return False
    return _are_contradictory([parse_expression(domain.where or "") for domain in domains])


def domain_includes(spec: Spec, whole: str, part: str) -> bool:
    """Return whether the domain `whole` provably contains all the text of the domain `part`."""
    wide, narrow = spec.domains[whole].where, spec.domains[part].where
    if not _read_same_data(spec, (whole, part)) or (wide and not narrow):
        return False
    if not wide:
        return True
    return _are_contradictory([parse_expression(narrow or ""), Expr("not", "", (parse_expression(wide),))])


def _read_same_data(spec: Spec, names: Sequence[str]) -> bool:
    """Return whether the domains read the same files and fields. Only then are their conditions comparable."""
    locations = set()
    for name in names:
        domain = spec.domains[name]
        path = domain.path and (spec.origin.folder(("domains", name, "path")) / domain.path).absolute()
        locations.add((path, domain.field, domain.fields.text))
    return len(locations) == 1


class _Constant(NamedTuple):
    """A literal in a `where` condition. Constants of one type sort by value."""

    type: str
    """The type that a field is converted to when it is compared with this constant."""
    number: float = 0
    text: str = ""


def _are_contradictory(wheres: Sequence[Expr]) -> bool:
    constants = sorted({constant for where in wheres for node in where.walk() if (constant := _as_constant(node))})
    return not satisfiable([_as_condition(where, constants) for where in wheres])


def _as_constant(expr: Expr) -> _Constant | None:
    if expr.number is not None:
        return _Constant("number", expr.number) if abs(expr.number) < _MAX_EXACT_INTEGER else None
    return _Constant(expr.kind, text=comparable_text(expr.text)) if expr.kind in ("text", "date") else None


def _as_condition(expr: Expr, constants: Sequence[_Constant]) -> Condition:
    """Translate a `where` for `satisfiable`. Only the constants' order matters, so each becomes its rank in (0, 1)."""
    kind, args = expr.kind, expr.args
    if kind in ("and", "or"):
        return CompoundCondition(kind, tuple(_as_condition(arg, constants) for arg in args))
    if kind == "not":
        return negated(_as_condition(args[0], constants))
    if kind in COMPARISONS and args[0].kind != "field" and args[1].kind == "field":
        return _as_condition(Expr(FLIPPED_OPERATORS[kind], "", args[::-1]), constants)
    if kind in _NEGATION_OF:
        return negated(_as_condition(expr._replace(kind=_NEGATION_OF[kind]), constants))
    if kind == "in" and args[1].kind == "sequence" and args[1].args:
        return CompoundCondition(
            "or", tuple(_as_condition(Expr("==", "", (args[0], item)), constants) for item in args[1].args)
        )
    if kind == "==" and args[1].kind == "name" and args[1].text in ("true", "false"):
        flag = _as_condition(args[0], constants)
        return flag if args[1].text == "true" else negated(flag)
    # A run converts a string after `<` to a number or a date, and those sort differently from strings.
    if kind in COMPARISONS and (constant := _as_constant(args[1])) and (kind == "==" or constant.type != "text"):
        rank = (constants.index(constant) + 1) / (len(constants) + 1)
        return Comparison(Measure(constant.type, args[0]), kind, rank)
    # Anything else is an opaque boolean variable.
    return Comparison(Measure("flag", expr), "==", 1)
