"""Checks the types in a relevance function or a `where` condition, and finds the scorers that it names."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from pydantic import ValidationError
from pydantic_core import PydanticCustomError

from attrspec.diagnostics import suggestion
from attrspec.errors import RunError
from attrspec.spec.registry import declarations, declared
from attrspec.spec.scorers import Declaration, validate_options
from attrspec.spec.values import explain
from attrspec.syntax.expressions import COMPARISONS, FUNCTIONS, Expr

Report: TypeAlias = Callable[[str, str, str, str], None]
"""Takes a rule, a message, a help and the word at fault."""

Kind: TypeAlias = Literal["number", "condition", "text", "date", "list", "any"]

_ACCEPTS: dict[Kind, tuple[Kind, ...]] = {"number": ("number", "condition"), "condition": ("condition",)}
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def comparable_text(text: str) -> str:
    """Return a text as `==` compares it. A column of whole numbers with a gap is often exported as floats.

    >>> [comparable_text(text) for text in (" 4471.0", "007", "007.0", "1.10", "1.0.0")]
    ['4471', '007', '007.0', '1.10', '1.0.0']
    """
    text = text.strip()
    whole = _WHOLE_NUMBER_AS_FLOAT.fullmatch(text)
    return whole[1] if whole else text


class Formula:
    """After construction, `scorers` holds each scorer's node with its declaration and given options."""

    def __init__(self, expr: Expr, wanted: Kind, report: Report) -> None:
        self.report = report
        self.may_score = wanted == "number"
        self.scorers: dict[Expr, tuple[Declaration, dict[str, Any]]] = {}
        self.expect(expr, wanted)

    def expect(self, expr: Expr, wanted: Kind) -> None:
        kind = self.kind(expr)
        if kind not in ("any", *_ACCEPTS[wanted]):
            self.invalid(expr, f"`{expr}` is a {kind}, where a {wanted} is needed", "compare it with something")

    def invalid(self, expr: Expr, message: str, help: str) -> Kind:
        self.report("invalid-value", message, help, str(expr))
        return "any"

    def kind(self, expr: Expr) -> Kind:
        match expr.kind:
            case "number" | "text" | "date":
                return expr.kind
            case "field":
                if expr.text not in ("source", "record"):
                    help = suggestion(expr.text, ["source", "record"])
                    self.report("unknown-name", f"`{expr.text}` has no fields", help, expr.text)
                return "any"
            case "name" | "call":
                return self.named(expr)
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
                kinds = {self.kind(expr.args[0]), self.kind(expr.args[2])}
                if not kinds <= {"number", "condition", "any"}:
                    return self.invalid(expr, "`if … else` chooses between numbers", "give a number on both sides")
                return "number" if "number" in kinds else "any"
            case "in" | "not in":
                return self.membership(expr)
            case operator if operator in COMPARISONS:
                return self.compared(expr, {self.kind(arg) for arg in expr.args})
        return self.invalid(expr, f"`{expr}` has no meaning here", "use numbers, fields, comparisons and arithmetic")

    def compared(self, expr: Expr, kinds: set[Kind]) -> Kind:
        known = kinds - {"any"}
        if len(known) > 1 and known not in ({"text", "date"}, {"number", "condition"}):
            self.invalid(expr, f"`{expr}` compares a {' with a '.join(sorted(known))}", "compare like with like")
        return "condition"

    def membership(self, expr: Expr) -> Kind:
        item, whole = expr.args
        kind = self.kind(item)
        if whole.kind == "sequence":
            for choice in whole.args:
                self.compared(expr, {kind, self.kind(choice)})
        elif self.kind(whole) not in ("any", "text"):
            self.invalid(whole, f"`in` cannot look inside `{whole}`", 'give a list such as ["en", "de"], or a field')
        return "condition"

    def named(self, expr: Expr) -> Kind:
        name = expr.text
        if expr.kind == "name" and name in ("true", "false"):
            return "condition"
        if name == "has":
            if [arg.kind for arg in expr.args] != ["field"]:
                return self.invalid(expr, "`has` takes one field", "write it like `has(source.date)`")
            self.kind(expr.args[0])
            return "condition"
        if name in FUNCTIONS:
            if len(expr.args) < 2:
                return self.invalid(expr, f"`{name}` takes two or more numbers", f"write it like `{name}(1, bm25)`")
            for arg in expr.args:
                self.expect(arg, "number")
            return "number"
        try:
            declaration = declared(name)
        except RunError as error:
            return self.invalid(Expr("name", name), error.message, error.help)
        if declaration:
            if not self.may_score:
                return self.invalid(expr, f"`where` reads fields, not `{name}`", "move it to the set's `relevance`")
            self.scorers[expr] = declaration, self.options(expr, declaration)
            return "any" if declaration.binary else "number"
        help = suggestion(name, [*FUNCTIONS, *declarations()] if self.may_score else FUNCTIONS)
        if expr.kind == "name" and not help.startswith("did"):
            help = f'write a field as `source.{name}` and a text as `"{name}"`; `has(source.x)` tests for a value'
            help += "; a plugin's scorer needs its package installed" * self.may_score
        self.report("unknown-name", f"unknown name `{name}`", help, name)
        return "any"

    def options(self, call: Expr, declaration: Declaration) -> dict[str, Any]:
        given: dict[str, Any] = {}
        unnamed = [key for key, option in declaration.options.items() if option.type == "field"]
        for arg in call.args:
            if arg.kind != "keyword" and not unnamed:
                self.invalid(arg, f"`{call.text}` takes its options by name", "write `name=value`")
                continue
            key, value = (arg.text, arg.args[0]) if arg.kind == "keyword" else (unnamed.pop(0), arg)
            if key in given:
                self.report("duplicate-key", f"`{key}` is given twice", "remove one of the two", key)
            given[key] = value.text if value.kind == "text" else str(value)
        try:
            return validate_options(declaration, given)
        except PydanticCustomError as error:
            for key in (error.context or {})["unknown"]:
                help = suggestion(key, declaration.options)
                self.report("unknown-key", f"`{call.text}` has no option `{key}`", help, key)
        except ValidationError as errors:
            for found in errors.errors():
                key = str(found["loc"][0])
                self.report("invalid-value", *explain(found, key), given.get(key, call.text))
        return {}
