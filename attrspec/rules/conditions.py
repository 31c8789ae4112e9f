"""Decides what two domains' `where` conditions leave them in common."""

from collections.abc import Sequence

from attrspec.rules.logic import negated, satisfiable
from attrspec.spec.design import Comparison, Condition, Junction, Measure
from attrspec.spec.formulas import comparable_text
from attrspec.spec.model import Spec
from attrspec.spec.requirements import MIRRORED
from attrspec.syntax.expressions import COMPARISONS, Expr, parse_expression

_NEGATION_OF = {"!=": "==", ">=": "<", ">": "<=", "not in": "in"}
# Larger numbers are compared as texts.
_EXACT_WHOLE_NUMBERS = 2**53


def exclusive(spec: Spec, *names: str) -> bool:
    """Whether no source can be in all of these domains, which have the same ids. What is not understood may hold."""
    domains = [spec.domains[name] for name in names]
    # One group may have members on both sides.
    if not (_read_alike(spec, names) and all(domain.where and not domain.group_by for domain in domains)):
        return False
    return _contradict([parse_expression(domain.where or "") for domain in domains])


def includes(spec: Spec, whole: str, part: str) -> bool:
    """Whether one domain is sure to hold all the text of another."""
    wide, narrow = spec.domains[whole].where, spec.domains[part].where
    if not _read_alike(spec, (whole, part)) or (wide and not narrow):
        return False
    return not wide or _contradict([parse_expression(narrow or ""), Expr("not", "", (parse_expression(wide),))])


def _read_alike(spec: Spec, names: Sequence[str]) -> bool:
    """Other files have other fields."""
    domains = {name: spec.domains[name] for name in names}
    readings = {
        (own.path and (spec.origin.folder(("domains", name, "path")) / own.path).absolute(), own.field, own.fields.text)
        for name, own in domains.items()
    }
    return len(readings) == 1


def _contradict(wheres: Sequence[Expr]) -> bool:
    constants = sorted({constant for where in wheres for node in where.walk() if (constant := _constant(node))})
    return not satisfiable([_condition(where, constants) for where in wheres])


def _constant(expr: Expr) -> tuple[str, float, str] | None:
    """The type that a field is read as beside this value, and what orders the values of that type."""
    if expr.number is not None:
        return ("number", expr.number, "") if abs(expr.number) < _EXACT_WHOLE_NUMBERS else None
    return (expr.kind, 0, comparable_text(expr.text)) if expr.kind in ("text", "date") else None


def _condition(expr: Expr, constants: Sequence[tuple[str, float, str]]) -> Condition:
    """Only the order of the constants matters, so each stands as its rank, between 0 and 1."""
    kind, args = expr.kind, expr.args
    if kind in ("and", "or"):
        return Junction(kind, tuple(_condition(arg, constants) for arg in args))
    if kind == "not":
        return negated(_condition(args[0], constants))
    if kind in COMPARISONS and args[0].kind != "field" and args[1].kind == "field":
        return _condition(Expr(MIRRORED[kind], "", args[::-1]), constants)
    if kind in _NEGATION_OF:
        return negated(_condition(expr._replace(kind=_NEGATION_OF[kind]), constants))
    if kind == "in" and args[1].kind == "sequence" and args[1].args:
        return Junction("or", tuple(_condition(Expr("==", "", (args[0], item)), constants) for item in args[1].args))
    if kind == "==" and args[1][:2] in (("name", "true"), ("name", "false")):
        flag = _condition(args[0], constants)
        return flag if args[1].text == "true" else negated(flag)
    # A text after `<` is read as a number or a date, whose order is another.
    if kind in COMPARISONS and (constant := _constant(args[1])) and (kind == "==" or constant[0] != "text"):
        rank = (constants.index(constant) + 1) / (len(constants) + 1)
        return Comparison(Measure(constant[0], args[0]), kind, rank)
    return Comparison(Measure("flag", expr), "==", 1)
