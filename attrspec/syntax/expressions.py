"""The abstract syntax tree of an expression, with functions to parse and print it."""

import json
import math
import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from lark import Token, Tree

from attrspec.diagnostics import format_names
from attrspec.syntax.grammar import ParseError, lexemes, parse

MAX_DEPTH = 100
QUOTED = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
KEYWORDS = frozenset({"and", "or", "not", "unless", "if", "else", "in", "true", "false", "null"})
FUNCTIONS = ("min", "max", "has")

SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
BYTES = {"KB": 10**3, "MB": 10**6, "GB": 10**9}
_UNITS = {"": 1, **SECONDS, **BYTES}
# Operators, from the lowest precedence to the highest.
_ORDER = [("if",), ("unless",), ("or",), ("and",), ("not",), (*COMPARISONS, "in", "not in"), "+-", "*/", ("sign",)]
_PRECEDENCE = {kind: level for level, kinds in enumerate(_ORDER) for kind in kinds}


class Expr(NamedTuple):
    """A node of an expression.

    `kind` is an operator such as `+`, `and` or `if` (with args: then, condition, else), or one of

    - `number`, `text`, `date`, `name`: a leaf, in `text`
    - `field`: `text` is `source` or `record`, and `args` are the steps of the path
    - `call`, `keyword`: `text` is the function or the argument's name
    - `sign`, `sequence`, `mapping`
    """

    kind: str
    text: str = ""
    args: tuple["Expr", ...] = ()

    def walk(self) -> Iterator["Expr"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(arg.text for arg in self.args)

    @property
    def number(self) -> float | None:
        """The value of a signed number, with durations in seconds and sizes in bytes. It is None for other nodes."""
        if self.kind == "sign" and (value := self.args[0].number) is not None:
            return -value if self.text == "-" else value
        if self.kind != "number":
            return None
        digits, unit = split_unit(self.text)
        return float(digits) * _UNITS[unit]

    def __str__(self) -> str:
        items = ", ".join(map(str, self.args)) if self.kind in ("call", "keyword", "sequence", "mapping") else ""
        match self.kind:
            case "number" | "date" | "name":
                return self.text
            case "text":
                return quote(self.text)
            case "field":
                return format_field((self.text, *self.steps))
            case "call":
                return f"{self.text}({items})"
            case "keyword":
                return f"{self.text if is_name(self.text) else quote(self.text)}={items}"
            case "sequence":
                return f"[{items}]"
            case "mapping":
                return f"{{{items}}}"
            case "sign":
                return self.text + self._operand(0)
            case "not":
                return f"not {self._operand(0)}"
            case "if":
                return f"{self._operand(0, strict=True)} if {self._operand(1, strict=True)} else {self._operand(2)}"
        # Comparisons do not chain. The other binary operators are left-associative.
        is_comparison = _PRECEDENCE[self.kind] == _PRECEDENCE["=="]
        return f"{self._operand(0, strict=is_comparison)} {self.kind} {self._operand(1, strict=True)}"

    def _operand(self, index: int, strict: bool = False) -> str:
        """Return an operand's text, in parentheses if its precedence is lower, or with `strict` also if it is equal."""
        arg = self.args[index]
        inner, outer = _PRECEDENCE.get(arg.kind, math.inf), _PRECEDENCE[self.kind]
        return f"({arg})" if inner < outer or (strict and inner == outer) else str(arg)


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expr:
    """Return the tree of an expression. Raises ParseError."""
    return build_expr(parse(text, "expression"), len(text))


def collapse_spaces(text: str) -> str:
    """Replace each run of white space outside quotes with one space."""
    return re.sub(rf"({QUOTED})|\s+", lambda match: match[1] or " ", text).strip()


def is_name(text: str) -> bool:
    return text not in KEYWORDS and re.fullmatch(r"[^\W\d]\w*", text) is not None


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def format_field(path: tuple[str, ...]) -> str:
    return path[0] + "".join(f".{step}" if re.fullmatch(r"\w+", step) else f"[{quote(step)}]" for step in path[1:])


def split_unit(number: str) -> tuple[str, str]:
    digits = re.sub("[A-Za-z]+$", "", number)
    return digits, number[len(digits) :]


def is_duration(expr: Expr) -> bool:
    return expr.kind == "number" and split_unit(expr.text)[1] in SECONDS


def build_expr(tree: Tree[Token], length: int, depth: int = 0) -> Expr:
    """Convert a Lark parse tree to an `Expr`. `length` is the length of the parsed text, for error positions."""
    if depth > MAX_DEPTH:
        raise ParseError(f"the expression nests deeper than {MAX_DEPTH} levels", "simplify it", 0, length)
    tokens = [child for child in tree.children if isinstance(child, Token)]
    args = tuple(build_expr(child, length, depth + 1) for child in operands(tree))
    match tree.data:
        case "literal":
            return _literal(tokens[0])
        case "name":
            first, *steps = field_steps(tokens[0])
            return Expr("field" if steps else "name", first, tuple(Expr("text", step) for step in steps))
        case "binary":
            return Expr(collapse_spaces(tokens[0]), "", args)
        case "unary":
            return Expr("not", "", args) if tokens[0] == "not" else Expr("sign", str(tokens[0]), args)
        case "conditional":
            return Expr("if", "", args)
    return Expr(str(tree.data), token_text(tokens[0]) if tokens else "", args)


def operands(tree: Tree[Token]) -> list[Tree[Token]]:
    """Return the subtrees of a parse tree, with the recursive `arguments` rule flattened."""
    subtrees = [child for child in tree.children if isinstance(child, Tree)]
    while subtrees and subtrees[-1].data == "arguments":
        subtrees += [child for child in subtrees.pop().children if isinstance(child, Tree)]
    return subtrees


def token_text(token: Token) -> str:
    return _literal(token).text if token.type == "LITERAL" else str(token)


def field_steps(token: Token) -> list[str]:
    """Return the steps of a name such as `source.about["Last changed"]`."""
    return [_unquote(step, token) if step[0] in "\"'" else step for step in re.findall(rf"{QUOTED}|\w+", token)]


def _literal(token: Token) -> Expr:
    text = str(token)
    if text[0] in "\"'":
        return Expr("text", _unquote(text, token))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        try:
            date.fromisoformat(text)
        except ValueError:
            raise _error_at(token, f"there is no date {text}", "write year-month-day") from None
        return Expr("date", text)
    digits, unit = split_unit(text)
    if unit not in _UNITS:
        raise _error_at(token, f"unknown unit `{unit}`", f"use one of {format_names([*SECONDS, *BYTES])}")
    if math.isinf(float(digits) * _UNITS[unit]):
        raise _error_at(token, f"{text} is too large", "use a smaller number")
    return Expr("number", text)


def _unquote(literal: str, token: Token) -> str:
    if literal[0] == "'":
        return literal[1:-1]
    try:
        text: str = json.loads(literal, strict=False)
        text.encode()
    except ValueError:
        help = "write a backslash as `\\\\`, or use single quotes, which have no escapes"
        raise _error_at(token, "the quoted text has an unknown escape", help) from None
    return text


def _error_at(token: Token, message: str, help: str) -> ParseError:
    return ParseError(message, help, token.start_pos or 0, token.end_pos or 0)


def format_expression(text: str) -> str:
    """Return an expression on one line with canonical spacing, keeping its brackets and quotes. Raises ParseError."""
    if str(parse_expression(text)) == text:
        return text
    return "".join(lexeme.space_before + lexeme.text for lexeme in lexemes(text, "expression"))
