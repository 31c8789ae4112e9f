"""The lark parsers, built on first use, and their errors in plain words."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from attrspec.installation import shipped

MAX_LENGTH = 50_000
"""Of an expression or a statement, in characters other than white space."""

_FILES = {"expression": ["expression.lark"], "statement": ["expression.lark", "attr.lark"]}

_MISTAKES = {
    "=": "compare with `==`",
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`, or compare with `!=`",
    "%": "write a share as a number from 0 to 1, such as 0.8",
    '"': "close the quotes on the same line",
    "'": "close the quotes on the same line",
    "“": "use straight quotes",
    "‘": "use straight quotes",
    "≥": "write `>=`",
    "≤": "write `<=`",
    "<": "join two comparisons with `and`",
    ">": "join two comparisons with `and`",
}


class ParseError(ValueError):
    """Text that the grammar does not admit, with the offsets of the fault."""

    def __init__(self, message: str, help: str, start: int, end: int) -> None:
        super().__init__(f"{message}: {help}")
        self.message, self.help, self.start, self.end = message, help, start, end


@cache
def _parser(start: str) -> Lark:
    grammar = "\n".join((shipped("grammar") / name).read_text("utf-8") for name in _FILES[start])
    return Lark(grammar, parser="lalr", start=start, propagate_positions=start == "statement")


def parse(text: str, start: str) -> Tree[Token]:
    """Parse an `expression` or a `statement`."""
    if len(text) > MAX_LENGTH and sum(map(len, text.split())) > MAX_LENGTH:
        raise ParseError(f"the {start} has more than {MAX_LENGTH:,} characters", "move long lists into the data", 0, 1)
    try:
        return _parser(start).parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _explain(text, start, error) from None


def _explain(text: str, start: str, error: UnexpectedInput) -> ParseError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        end = len(text.rstrip())
        unclosed = [f"close the `{a}` with `{b}`" for a, b in ("()", "[]", "{}") if text.count(a) > text.count(b)]
        help = unclosed[0] if unclosed else "a name, a number or a quoted text must follow"
        return ParseError(f"the {start} ends too soon", help, max(end - 1, 0), end)
    offset = error.pos_in_stream or 0
    found = str(error.token) if isinstance(error, UnexpectedToken) else text[offset]
    help = _MISTAKES.get(found[0], "look for a missing operator, comma, bracket or pair of quotes before it")
    return ParseError(f"unexpected `{found}`", help, offset, offset + len(found))


_SYMBOL = re.compile(r"\w+|[<>=!]=|\S")


class Word(NamedTuple):
    start: int
    text: str
    space: str
    """What goes before it, if it does not start a line."""


def words(text: str, start: str) -> Iterator[Word]:
    """The words of an `expression` or a `statement`. Raises ParseError."""
    tree = parse(text, start)
    ends = {token.start_pos: token.end_pos for token in tree.scan_values(_is_atom)}
    formulas = [tree] if start == "expression" else _formulas(tree)
    names = {_first(part) for formula in formulas for part in formula.find_data("keyword")}
    # A call's name, a sign and, within a formula, an option's name touch what follows them.
    touching = {_first(part) for part in tree.iter_subtrees() if part.data == "call" or _is_signed(part)} | names
    position, touches, after_name = 0, True, False
    while match := _SYMBOL.search(text, position):
        position = ends.get(match.start()) or match.end()
        word = text[match.start() : position]
        yield Word(match.start(), word, "" if touches or word in (",", ":", ")", "]", "}") else " ")
        touches = after_name or match.start() in touching or word in ("(", "[", "{")
        after_name = match.start() in names


def _formulas(statement: Tree[Token]) -> list[Tree[Token]]:
    """An evaluator with options is parsed as a formula, and written as a value."""
    formulas = list(statement.find_data("formula"))
    return [formula for formula in formulas if statement.data != "attribution" or formula is not statement.children[1]]


def _is_atom(token: Token | Tree[Token]) -> bool:
    return isinstance(token, Token) and token.type in ("LITERAL", "NAME", "WORD")


def _is_signed(tree: Tree[Token]) -> bool:
    return tree.data == "unary" and tree.children[0] != "not"


def _first(tree: Tree[Token]) -> int | None:
    token = tree.children[0]
    assert isinstance(token, Token)
    return token.start_pos
