"""Type-checks a formula, which is a relevance function or a `where` condition, and finds the scorers in it."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from pydantic import ValidationError
from pydantic_core import PydanticCustomError

from attrspec.diagnostics import closest_match, suggestion
from attrspec.errors import RunError
from attrspec.spec.registry import all_scorers, find_scorer
from attrspec.spec.scorers import ScorerDeclaration, validate_options
from attrspec.spec.values import explain_error
from attrspec.syntax.expressions import COMPARISONS, FUNCTIONS, Expr

ErrorReporter: TypeAlias = Callable[[str, str, str, str], None]
"""A function that takes a rule's name, a message, a help text and the part of the expression to point at."""

ValueType: TypeAlias = Literal["number", "condition", "text", "date", "list", "any"]

_ACCEPTED_TYPES: dict[ValueType, tuple[ValueType, ...]] = {
    "number": ("number", "condition"),
    "condition": ("condition",),
}
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def comparable_text(text: str) -> str:
    """Return a text as `==` compares it. A column of whole numbers with a gap is often exported as floats.

    >>> [comparable_text(text) for text in (" 4471.0", "007", "007.0", "1.10", "1.0.0")]
    ['4471', '007', '007.0', '1.10', '1.0.0']
    """
    text = text.strip()
    whole = _WHOLE_NUMBER_AS_FLOAT.fullmatch(text)
    return whole[1] if whole else text


class ScorerCall(NamedTuple):
    declaration: ScorerDeclaration
    options: dict[str, Any]


def check_formula(expr: Expr, expected: ValueType, report: ErrorReporter) -> dict[Expr, ScorerCall]:
    """Report a formula's errors, and return the scorer of each node that names one. A `where` may name none."""
    checker = _TypeChecker(report, allows_scorers=expected == "number")
    checker.expect(expr, expected)
    return checker.scorers


class _TypeChecker:
    """Infers the type of each node. A node with an error has the type `any`, so that it causes no further errors."""

    def __init__(self, report: ErrorReporter, allows_scorers: bool) -> None:
        self.report, self.allows_scorers = report, allows_scorers
        self.scorers: dict[Expr, ScorerCall] = {}

    def expect(self, expr: Expr, expected: ValueType) -> None:
        actual = self.infer(expr)
        if actual not in ("any", *_ACCEPTED_TYPES[expected]):
            self.invalid(expr, f"`{expr}` is a {actual}, where a {expected} is needed", "compare it with something")

    def invalid(self, expr: Expr, message: str, help: str) -> ValueType:
        self.report("invalid-value", message, help, str(expr))
        return "any"

    def infer(self, expr: Expr) -> ValueType:
        match expr.kind:
            case "number" | "text" | "date":
                return expr.kind
            case "field":
                if expr.text not in ("source", "record"):
                    help = suggestion(expr.text, ["source", "record"])
                    self.report("unknown-name", f"`{expr.text}` has no fields", help, expr.text)
                return "any"
            case "name" | "call":
                return self.infer_name(expr)
            case "+" | "-" | "*" | "/" | "sign":
                for arg in expr.args:
                    if not (arg.kind == "date" and expr.kind in "+-"):
                        self.expect(arg, "number")
                return "number"
            case "and" | "or" | "not":
                for arg in expr.args:
                    self.expect(arg, "condition")
                return "condition"
            case "if":
                self.expect(expr.args[1], "condition")
                types = {self.infer(expr.args[0]), self.infer(expr.args[2])}
                if not types <= {"number", "condition", "any"}:
                    return self.invalid(expr, "`if … else` chooses between numbers", "give a number on both sides")
                return "number" if "number" in types else "any"
            case "in" | "not in":
                return self.infer_membership(expr)
            case operator if operator in COMPARISONS:
                return self.infer_comparison(expr, {self.infer(arg) for arg in expr.args})
        return self.invalid(expr, f"`{expr}` has no meaning here", "use numbers, fields, comparisons and arithmetic")

    def infer_comparison(self, expr: Expr, types: set[ValueType]) -> ValueType:
        known = types - {"any"}
        if len(known) > 1 and known not in ({"text", "date"}, {"number", "condition"}):
            self.invalid(expr, f"`{expr}` compares a {' with a '.join(sorted(known))}", "compare like with like")
        return "condition"

    def infer_membership(self, expr: Expr) -> ValueType:
        item, container = expr.args
        item_type = self.infer(item)
        if container.kind == "sequence":
            for choice in container.args:
                self.infer_comparison(expr, {item_type, self.infer(choice)})
        elif self.infer(container) not in ("any", "text"):
            self.invalid(
                container, f"`in` cannot look inside `{container}`", 'give a list such as ["en", "de"], or a field'
            )
        return "condition"

    def infer_name(self, expr: Expr) -> ValueType:
        name = expr.text
        if expr.kind == "name" and name in ("true", "false"):
            return "condition"
        if name == "has":
            if [arg.kind for arg in expr.args] != ["field"]:
                return self.invalid(expr, "`has` takes one field", "write it like `has(source.date)`")
            self.infer(expr.args[0])
            return "condition"
        if name in FUNCTIONS:
            if len(expr.args) < 2:
                return self.invalid(expr, f"`{name}` takes two or more numbers", f"write it like `{name}(1, bm25)`")
            for arg in expr.args:
                self.expect(arg, "number")
            return "number"
        try:
            declaration = find_scorer(name)
        except RunError as error:
            return self.invalid(Expr("name", name), error.message, error.help)
        if declaration:
            if not self.allows_scorers:
                return self.invalid(expr, f"`where` reads fields, not `{name}`", "move it to the set's `relevance`")
            self.scorers[expr] = ScorerCall(declaration, self.options(expr, declaration))
            return "any" if declaration.binary else "number"
        choices = [*FUNCTIONS, *all_scorers()] if self.allows_scorers else FUNCTIONS
        help = suggestion(name, choices)
        if expr.kind == "name" and not closest_match(name, choices):
            help = f'write a field as `source.{name}` and a text as `"{name}"`; `has(source.x)` tests for a value'
            if self.allows_scorers:
                help += "; a plugin's scorer needs its package installed"
        self.report("unknown-name", f"unknown name `{name}`", help, name)
        return "any"

    def options(self, call: Expr, declaration: ScorerDeclaration) -> dict[str, Any]:
        """Return a scorer call's validated options. Only an option of the type `field` may be positional."""
        options: dict[str, Any] = {}
        positional = [key for key, option in declaration.options.items() if option.type == "field"]
        for arg in call.args:
            if arg.kind != "keyword" and not positional:
                self.invalid(arg, f"`{call.text}` takes its options by name", "write `name=value`")
                continue
            key, value = (arg.text, arg.args[0]) if arg.kind == "keyword" else (positional.pop(0), arg)
            if key in options:
                self.report("duplicate-key", f"`{key}` is given twice", "remove one of the two", key)
            options[key] = value.text if value.kind == "text" else str(value)
        try:
            return validate_options(declaration, options)
        except PydanticCustomError as error:
            for key in (error.context or {})["unknown"]:
                help = suggestion(key, declaration.options)
                self.report("unknown-key", f"`{call.text}` has no option `{key}`", help, key)
        except ValidationError as failure:
            for detail in failure.errors():
                key = str(detail["loc"][0])
                self.report("invalid-value", *explain_error(detail, key), options.get(key, call.text))
        return {}
