"""Expressions: one node type, parsed from text and printed back."""

import json
import math
import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from lark import Token, Tree

from attrspec.diagnostics import listed
from attrspec.syntax.grammar import ParseError, parse, words

MAX_DEPTH = 100
QUOTED = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
KEYWORDS = frozenset({"and", "or", "not", "unless", "if", "else", "in", "true", "false", "null"})

SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
BYTES = {"KB": 10**3, "MB": 10**6, "GB": 10**9}
_UNITS = {"": 1, **SECONDS, **BYTES}
_LEVELS = [("if",), ("unless",), ("or",), ("and",), ("not",), (*COMPARISONS, "in", "not in"), "+-", "*/", ("sign",)]
_BINDING = {kind: level for level, kinds in enumerate(_LEVELS) for kind in kinds}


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
        """The value of a number with its sign, durations in seconds and sizes in bytes. None for anything else."""
        if self.kind == "sign" and (value := self.args[0].number) is not None:
            return -value if self.text == "-" else value
        if self.kind != "number":
            return None
        digits, unit = split_unit(self.text)
        return float(digits) * _UNITS[unit]

    def __str__(self) -> str:
        inside = ", ".join(map(str, self.args)) if self.kind in ("call", "keyword", "sequence", "mapping") else ""
        match self.kind:
            case "number" | "date" | "name":
                return self.text
            case "text":
                return quote(self.text)
            case "field":
                return field_text((self.text, *self.steps))
            case "call":
                return f"{self.text}({inside})"
            case "keyword":
                return f"{self.text if is_name(self.text) else quote(self.text)}={inside}"
            case "sequence":
                return f"[{inside}]"
            case "mapping":
                return f"{{{inside}}}"
            case "sign":
                return self.text + self._operand(0)
            case "not":
                return f"not {self._operand(0)}"
            case "if":
                return f"{self._operand(0, 1)} if {self._operand(1, 1)} else {self._operand(2)}"
        chains = _BINDING[self.kind] != _BINDING["=="]
        return f"{self._operand(0, 0 if chains else 1)} {self.kind} {self._operand(1, 1)}"

    def _operand(self, index: int, tighter: int = 0) -> str:
        arg = self.args[index]
        return f"({arg})" if _BINDING.get(arg.kind, math.inf) < _BINDING[self.kind] + tighter else str(arg)


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expr:
    """Raises ParseError."""
    return build(parse(text, "expression"), len(text))


def tidy(text: str) -> str:
    """An expression's text on one line."""
    return re.sub(rf"({QUOTED})|\s+", lambda match: match[1] or " ", text).strip()


def is_name(text: str) -> bool:
    return text not in KEYWORDS and re.fullmatch(r"[^\W\d]\w*", text) is not None


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def field_text(path: tuple[str, ...]) -> str:
    return path[0] + "".join(f".{step}" if re.fullmatch(r"\w+", step) else f"[{quote(step)}]" for step in path[1:])


def split_unit(number: str) -> tuple[str, str]:
    digits = re.sub("[A-Za-z]+$", "", number)
    return digits, number[len(digits) :]


def is_duration(expr: Expr) -> bool:
    return expr.kind == "number" and split_unit(expr.text)[1] in SECONDS


def build(tree: Tree[Token], length: int, depth: int = 0) -> Expr:
    """The expression that a parse tree of a text of this length stands for."""
    if depth > MAX_DEPTH:
        raise ParseError(f"the expression nests deeper than {MAX_DEPTH} levels", "simplify it", 0, length)
    tokens = [child for child in tree.children if isinstance(child, Token)]
    args = tuple(build(child, length, depth + 1) for child in operands(tree))
    match tree.data:
        case "literal":
            return literal(tokens[0])
        case "name":
            first, *steps = path_of(tokens[0])
            return Expr("field" if steps else "name", first, tuple(Expr("text", step) for step in steps))
        case "binary":
            return Expr(tidy(tokens[0]), "", args)
        case "unary":
            return Expr("not", "", args) if tokens[0] == "not" else Expr("sign", str(tokens[0]), args)
        case "conditional":
            return Expr("if", "", args)
    return Expr(str(tree.data), key_of(tokens[0]) if tokens else "", args)


def operands(tree: Tree[Token]) -> list[Tree[Token]]:
    """A parse tree's subtrees, with the chain of `arguments` flattened."""
    found = [child for child in tree.children if isinstance(child, Tree)]
    while found and found[-1].data == "arguments":
        found += [child for child in found.pop().children if isinstance(child, Tree)]
    return found


def key_of(token: Token) -> str:
    return literal(token).text if token.type == "LITERAL" else str(token)


def path_of(token: Token) -> list[str]:
    """The steps of a name such as `source.about["Last changed"]`."""
    return [_unquote(step, token) if step[0] in "\"'" else step for step in re.findall(rf"{QUOTED}|\w+", token)]


def literal(token: Token) -> Expr:
    text = str(token)
    if text[0] in "\"'":
        return Expr("text", _unquote(text, token))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        try:
            date.fromisoformat(text)
        except ValueError:
            raise _fault(token, f"there is no date {text}", "write year-month-day") from None
        return Expr("date", text)
    digits, unit = split_unit(text)
    if unit not in _UNITS:
        raise _fault(token, f"unknown unit `{unit}`", f"use one of {listed([*SECONDS, *BYTES])}")
    if math.isinf(float(digits) * _UNITS[unit]):
        raise _fault(token, f"{text} is too large", "use a smaller number")
    return Expr("number", text)


def _unquote(quoted: str, token: Token) -> str:
    if quoted[0] == "'":
        return quoted[1:-1]
    try:
        text: str = json.loads(quoted, strict=False)
        text.encode()
    except ValueError:
        help = "write a backslash as `\\\\`, or use single quotes, which have no escapes"
        raise _fault(token, "the quoted text has an unknown escape", help) from None
    return text


def _fault(token: Token, message: str, help: str) -> ParseError:
    return ParseError(message, help, token.start_pos or 0, token.end_pos or 0)


def spaced(text: str) -> str:
    """An expression on one line, with its own brackets and quotes and the usual spaces. Raises ParseError."""
    if str(parse_expression(text)) == text:
        return text
    return "".join(word.space + word.text for word in words(text, "expression"))


FUNCTIONS = ("min", "max", "has")
