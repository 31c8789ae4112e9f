"""Parses an expression or a DSL statement with the Lark grammars in grammar/, and splits it into lexemes."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import lark
from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from attrspec.installation import bundled_folder

MAX_LENGTH = 50_000
"""The maximum number of characters in an expression or a statement, not counting white space."""

_GRAMMAR_FILES = {"expression": ["expression.lark"], "statement": ["expression.lark", "attr.lark"]}
_LEXEME = re.compile(r"\w+|[<>=!]=|\S")
_HELP_FOR_UNEXPECTED = {
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`, or compare with `!=`",
    "%": "write a percentage as a number from 0 to 1, such as 0.8",
    "//": "start a comment with `#`",
    **dict.fromkeys(("=>", "≥"), "write `>=`"),
    **dict.fromkeys(("=<", "≤"), "write `<=`"),
    **dict.fromkeys("“‘", "use straight quotes"),
}
# The texts to try in place of an unexpected token, in order.
_REPLACEMENTS = {
    "=": ("==", ":", ""),
    ":": ("", "="),
    ",": ("", "and"),
    ";": ("",),
    **dict.fromkeys((">", ">="), ("at",)),
    **{keyword: (keyword.lower(),) for keyword in ("AND", "OR", "UNLESS")},
}
_GENERAL_HELP = "look for a missing operator, comma, bracket or pair of quotes before it"
_MAX_REPAIRED_LENGTH = 2000
_TERMINAL_NAMES = {"COLON": "`:`", "EQUAL": "`=`", "_FOR": "`for`", "NAME": "a name"}


class ParseError(ValueError):
    """A syntax error, with its offsets in the parsed text."""

    def __init__(self, message: str, help: str, start: int, end: int) -> None:
        super().__init__(f"{message}: {help}")
        self.message, self.help, self.start, self.end = message, help, start, end


class Lexeme(NamedTuple):
    """A name, literal, keyword or punctuation mark. Unlike Lark's tree, a list of these omits nothing."""

    start: int
    text: str
    space_before: str
    """The space that the formatter puts before it, unless it starts a line."""


def grammar_text(rule: str) -> str:
    return "\n".join((bundled_folder("grammar") / name).read_text("utf-8") for name in _GRAMMAR_FILES[rule])


def build_parser(rule: str) -> Lark:
    return Lark(grammar_text(rule), parser="lalr", start=rule, propagate_positions=rule == "statement")


def write_tables() -> None:
    """Save each parser's LALR tables, which load ten times as fast as they are built. `make grammar` calls this."""
    for rule in _GRAMMAR_FILES:
        data, memo = build_parser(rule).memo_serialize([lark.lexer.TerminalDef, lark.grammar.Rule])
        tables = {"lark": lark.__version__, "grammar": grammar_text(rule), "data": data, "memo": memo}
        (bundled_folder("grammar") / f"{rule}.json").write_text(json.dumps(tables, separators=(",", ":")) + "\n")


def read_tables(rule: str) -> Any:
    def restore_int_keys(pairs: list[tuple[str, Any]]) -> dict[int | str, Any]:
        return {int(key) if key.isdigit() else key: value for key, value in pairs}

    return json.loads((bundled_folder("grammar") / f"{rule}.json").read_bytes(), object_pairs_hook=restore_int_keys)


@cache
def _parser(rule: str) -> Lark:
    tables = read_tables(rule)
    is_current = tables["lark"] == lark.__version__ and tables["grammar"] == grammar_text(rule)
    return Lark.load(tables) if is_current else build_parser(rule)


def parse(text: str, rule: str) -> Tree[Token]:
    """Parse a text as the grammar rule `expression` or `statement`. Raises ParseError."""
    if len(text) > MAX_LENGTH and sum(map(len, text.split())) > MAX_LENGTH:
        raise ParseError(f"the {rule} has more than {MAX_LENGTH:,} characters", "move long lists into the data", 0, 1)
    try:
        return _parser(rule).parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _parse_error(text, rule, error) from None


def _parse_error(text: str, rule: str, error: UnexpectedInput) -> ParseError:
    """Describe an error. Advice that depends on the context is given only if the parser confirms it."""
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    expected = _TERMINAL_NAMES.get(next(iter(accepted))) if len(accepted) == 1 else None
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        end = len(text.rstrip())
        unclosed = [f"close the `{a}` with `{b}`" for a, b in ("()", "[]", "{}") if text.count(a) > text.count(b)]
        help = unclosed[0] if unclosed else f"{expected or 'a name, a number or a quoted text'} must follow"
        return ParseError(f"the {rule} ends too soon", help, max(end - 1, 0), end)
    start = error.pos_in_stream or 0
    token = str(error.token) if isinstance(error, UnexpectedToken) else text[start]
    end = start + len(token)
    known = next((help for symbol, help in _HELP_FOR_UNEXPECTED.items() if text.startswith(symbol, start)), None)
    if token in ("'", '"'):
        known = "close the quotes on the same line"
    elif token == "," and re.fullmatch(r"\d,\d", text[start - 1 : end + 1]):
        known = "write a decimal point, as in 0.8"
    elif token == "over" and rule == "expression":
        known = "`over` belongs to the DSL; in YAML, write `{domain: NAME, evaluator: NAME}`"
    elif token[0] in "<>" and "AND" in accepted:
        known = "join two comparisons with `and`"
    if expected and not known:
        return ParseError(f"expected {expected}, not `{token}`", f"write {expected} here", start, end)
    help = known or _repair(text, rule, start, end) or _GENERAL_HELP
    return ParseError(f"unexpected `{token}`", help, start, end)


def _repair(text: str, rule: str, start: int, end: int) -> str | None:
    """Return the advice for a small edit at the unexpected token, if the text then parses."""
    if len(text) > _MAX_REPAIRED_LENGTH:
        return None
    before, token, after = text[:start], text[start:end], text[end:]
    edits = []
    if token == "=" and (name := re.search(r"(?<=\s)\w+\s*\Z", before)):
        edits.append((f"{before[: name.start()]}, {name[0]}=", f"put a comma before `{name[0].strip()}`"))
    for new in _REPLACEMENTS.get(token, ()):
        # Outside a condition, `and` would parse as the name of a clause.
        if (token, new) != (",", "and") or rule == "expression" or re.search(r"\b(require|where)\b", before):
            edits.append((f"{before} {new} ", {"": "remove it", "==": "compare with `==`"}.get(new, f"write `{new}`")))
    for head, help in edits:
        try:
            _parser(rule).parse(head + after)
        except UnexpectedInput as error:
            # The same mistake may come again further on.
            if getattr(error, "token", None) != token or (error.pos_in_stream or 0) < len(head):
                continue
        return help
    return None


def lexemes(text: str, rule: str) -> Iterator[Lexeme]:
    """Yield the lexemes of an `expression` or a `statement`, with their canonical spacing. Raises ParseError."""
    tree = parse(text, rule)
    atom_ends = {token.start_pos: token.end_pos for token in tree.scan_values(_is_atom)}
    formulas = [tree] if rule == "expression" else _formulas(tree)
    keyword_starts = {_start(keyword) for formula in formulas for keyword in formula.find_data("keyword")}
    # No space follows a function's name, a sign, or the name and `=` of a keyword argument in a formula.
    tight_starts = keyword_starts | {_start(node) for node in tree.iter_subtrees() if _is_call_or_sign(node)}
    position, is_tight, follows_keyword = 0, True, False
    while match := _LEXEME.search(text, position):
        start = match.start()
        position = atom_ends.get(start) or match.end()
        lexeme = text[start:position]
        yield Lexeme(start, lexeme, space_before="" if is_tight or lexeme in (",", ":", ")", "]", "}") else " ")
        is_tight = follows_keyword or start in tight_starts or lexeme in ("(", "[", "{")
        follows_keyword = start in keyword_starts


def _formulas(statement: Tree[Token]) -> list[Tree[Token]]:
    """Return a statement's formulas, except an evaluator with options, which parses as one but is spaced as a value."""
    formulas = statement.find_data("formula")
    return [formula for formula in formulas if statement.data != "attribution" or formula is not statement.children[1]]


def _is_atom(token: Token | Tree[Token]) -> bool:
    return isinstance(token, Token) and token.type in ("LITERAL", "NAME", "WORD", "BARE_PATH")


def _is_call_or_sign(tree: Tree[Token]) -> bool:
    return tree.data == "call" or (tree.data == "unary" and tree.children[0] != "not")


def _start(tree: Tree[Token]) -> int | None:
    token = tree.children[0]
    assert isinstance(token, Token)
    return token.start_pos
