"""Translates the `where` conditions of domains into diagrams, and compares them."""

import os
from collections.abc import Callable, Hashable
from fnmatch import fnmatch

from attrspec.rules.proofs.diagrams import FALSE, TRUE, Diagrams, Node, UndecidedError, Variable
from attrspec.spec.formulas import comparable_text
from attrspec.spec.model import Spec
from attrspec.spec.properties import FLIPPED_OPERATORS
from attrspec.syntax.expressions import COMPARISONS, Expr, parse_expression

_NEGATION_OF = {"!=": "==", "<": ">=", "<=": ">", "not in": "in"}
# A run compares larger numbers as strings.
_MAX_EXACT_INTEGER = 2**53


def relative_path(spec: Spec, path: str | os.PathLike[str] | None) -> str | None:
    """Return a path relative to the spec, so that it is the same for two versions that are in different folders."""
    return os.path.relpath(path, spec.origin.folder(())) if path else None


def data_of(spec: Spec, name: str) -> Hashable:
    """Return a key that is equal for domains that read the same text and fields. Only their conditions compare."""
    domain = spec.domains[name]
    path = relative_path(spec, domain.path and spec.origin.folder(("domains", name, "path")) / domain.path)
    return path, domain.field, domain.fields.text, domain.fields.prompt, domain.fields.completion


def may_share_files(spec: Spec, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Return whether the `path` under one key, such as `("domains", "web")`, may cover a file of the other's."""
    paths = []
    for key in (first, second):
        entry = spec.domains[key[1]] if key[0] == "domains" else spec.records
        if not (entry and entry.path):
            return False
        path = spec.origin.folder((*key, "path")) / os.path.expanduser(entry.path)  # noqa: PTH111
        paths.append(os.path.abspath(path).partition("**")[0].rstrip(os.sep).split(os.sep))  # noqa: PTH100, PTH206
    return all(a == b or fnmatch(a, b) or fnmatch(b, a) for a, b in zip(*paths, strict=False))


def domains_exclusive(spec: Spec, first: str, second: str) -> bool:
    """Return whether the `where` conditions prove that no source is in both of these domains, which share their ids."""
    # With `group_by`, one group may have members in each domain.
    if data_of(spec, first) != data_of(spec, second) or spec.domains[first].group_by:
        return False
    return _is_empty(Diagrams.both, where_of(spec, first), where_of(spec, second))


def domain_includes(spec: Spec, whole: str, part: str) -> bool:
    """Return whether the domain `whole` provably contains all the text of the domain `part`."""
    is_same_data = data_of(spec, whole) == data_of(spec, part)
    return is_same_data and condition_implies(where_of(spec, part), where_of(spec, whole))


def condition_implies(narrow: Expr | None, wide: Expr | None) -> bool:
    """Return whether one `where` condition provably implies another. None is no condition."""
    return _is_empty(Diagrams.without, narrow, wide)


def is_never_true(condition: Expr | None) -> bool:
    """Return whether it is proved that no source meets a condition. None is no condition."""
    return _is_empty(Diagrams.both, condition, None)


def where_of(spec: Spec, name: str) -> Expr | None:
    where = spec.domains[name].where
    return parse_expression(where) if where else None


def _is_empty(operator: Callable[[Diagrams, Node, Node], Node], left: Expr | None, right: Expr | None) -> bool:
    diagrams = Diagrams()
    try:
        return operator(diagrams, as_diagram(diagrams, left), as_diagram(diagrams, right)) == FALSE
    except (UndecidedError, RecursionError):
        return False


def as_diagram(diagrams: Diagrams, where: Expr | None, data: Hashable = None) -> Node:
    """Return the diagram of a condition on the sources in `data`."""

    def translate(expr: Expr) -> Node:
        kind, args = expr.kind, expr.args
        if kind in ("and", "or"):
            return (diagrams.all_of if kind == "and" else diagrams.any_of)(map(translate, args))
        if kind == "not":
            return diagrams.without(TRUE, translate(args[0]))
        if kind in COMPARISONS and args[1].kind == "field" and args[0].kind != "field":
            return translate(Expr(FLIPPED_OPERATORS[kind], "", args[::-1]))
        if kind in _NEGATION_OF:
            return diagrams.without(TRUE, translate(expr._replace(kind=_NEGATION_OF[kind])))
        if kind == "in" and args[1].kind == "sequence":
            return diagrams.any_of(translate(Expr("==", "", (args[0], item))) for item in args[1].args)
        if kind == "==" and args[1] in (Expr("name", "true"), Expr("name", "false")):
            return translate(args[0] if args[1].text == "true" else Expr("not", "", args[:1]))
        if kind in COMPARISONS and (constant := _as_constant(args[1])):
            type_name, value = constant
            variable = Variable("field", (data, type_name, args[0]))
            if kind == "==":
                return diagrams.equals(variable, value)
            # A run converts a string after `<` to a number or a date, and those sort differently from strings.
            if type_name != "text":
                return diagrams.at_least(variable, value, strictly=kind == ">")
        # Anything else may be true or false, independently of the rest.
        return diagrams.at_least(Variable("field", (data, "flag", expr)))

    return translate(where) if where else TRUE


def _as_constant(expr: Expr) -> tuple[str, float | str] | None:
    """Return the type that a field is converted to when it is compared with this literal, and the literal's value."""
    if expr.number is not None:
        return ("number", expr.number) if abs(expr.number) < _MAX_EXACT_INTEGER else None
    return (expr.kind, comparable_text(expr.text)) if expr.kind in ("text", "date") else None
