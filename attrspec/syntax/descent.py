"""A recursive-descent parser for well-formed text, which spares `check` the time that Lark takes to build its tables.

It returns the tree that Lark would, or declines. Lark then decides, so the grammars remain the definition of the
language and the source of every error. The methods follow the grammars' rules, and the terminals are read from them.
"""

import re
from collections.abc import Callable
from functools import cache

from lark import Token, Tree

from attrspec.installation import bundled_folder

_GRAMMAR_FILES = {"expression": ["expression.lark"], "statement": ["expression.lark", "attr.lark"]}
# The operators, from the lowest precedence to the highest.
_LEVELS = ("UNLESS", "OR", "AND", "NOT", "COMPARE", "SIGN", "TIMES")
# Whether one of these is a name depends on the state of Lark's lexer.
_KEYWORD = re.compile(r"(?:unless|or|and|not|in|if|else|trusted|where|within|with|ranked)\b")
_SPACE = re.compile(r"\s*")


class DeclinedError(Exception):
    """The text is malformed, or uses a keyword as a name."""


def grammar_text(rule: str) -> str:
    return "\n".join((bundled_folder("grammar") / name).read_text("utf-8") for name in _GRAMMAR_FILES[rule])


@cache
def _terminals(rule: str) -> dict[str, re.Pattern[str]]:
    definitions = re.findall(r"^([A-Z_]+)(?:\.\d)?: /(.*)/$", grammar_text(rule), re.MULTILINE)
    return {name: re.compile(pattern) for name, pattern in definitions}


def parse_quickly(text: str, rule: str) -> Tree[Token]:
    """Parse a text as the grammar rule `expression` or `statement`. Raises DeclinedError or RecursionError."""
    parser = _Parser(text, _terminals(rule))
    tree = parser.statement() if rule == "statement" else parser.expression()
    if parser.start < len(text):
        raise DeclinedError
    return tree


class _Parser:
    def __init__(self, text: str, terminals: dict[str, re.Pattern[str]]) -> None:
        self.text, self.terminals = text, terminals
        self.advance(0)

    def advance(self, end: int) -> None:
        """Record where the last token ended, and where the next one starts."""
        space = _SPACE.match(self.text, end)
        self.end, self.start = end, space.end() if space else end

    def accept(self, *kinds: str) -> Token | None:
        """Consume and return the next token if it is one of these terminals or punctuation marks."""
        start = self.start
        for kind in kinds:
            if kind in self.terminals:
                match = self.terminals[kind].match(self.text, start)
                value = match[0] if match and not (kind == "NAME" and _KEYWORD.match(self.text, start)) else ""
            else:
                value = kind if self.text.startswith(kind, start) and not self.text.startswith("==", start) else ""
            if value:
                self.advance(start + len(value))
                return Token(kind, value, start, end_pos=self.end)
        return None

    def expect(self, *kinds: str) -> Token:
        if not (token := self.accept(*kinds)):
            raise DeclinedError
        return token

    def tree(self, rule: str, start: int, *children: Token | Tree[Token] | None) -> Tree[Token]:
        tree = Tree(rule, [child for child in children if child is not None])
        tree.meta.start_pos, tree.meta.end_pos, tree.meta.empty = start, self.end, False
        return tree

    def after(self, kind: str, rule: Callable[[], Tree[Token]]) -> Tree[Token]:
        self.expect(kind)
        return rule()

    def expression(self) -> Tree[Token]:
        start, tree = self.start, self.operation(0)
        if self.accept("_IF"):
            return self.tree("conditional", start, tree, self.operation(0), self.after("_ELSE", self.expression))
        return tree

    def operation(self, level: int) -> Tree[Token]:
        """Parse an operand with the operators of this level and above."""
        start, kind = self.start, _LEVELS[level] if level < len(_LEVELS) else None
        if kind in ("NOT", None):
            if prefix := self.accept(kind or "SIGN"):
                return self.tree("unary", start, prefix, self.operation(level))
            return self.operation(level + 1) if kind else self.atom()
        tree = self.operation(level + 1)
        while operator := self.accept(_LEVELS[level]):
            tree = self.tree("binary", start, tree, operator, self.operation(level + 1))
            if kind == "COMPARE":
                break
        return tree

    def atom(self) -> Tree[Token]:
        start, token = self.start, self.expect("NAME", "LITERAL", "(", "[", "{")
        match token.type:
            case "NAME" if self.accept("("):
                return self.tree("call", start, token, self.arguments(")"))
            case "NAME" | "LITERAL":
                return self.tree(token.type.lower(), start, token)
            case "[":
                return self.tree("sequence", start, self.arguments("]"))
            case "{":
                return self.tree("mapping", start, self.arguments("}"))
        tree = self.expression()
        self.expect(")")
        return tree

    def arguments(self, closer: str) -> Tree[Token] | None:
        """Parse the arguments and the bracket after them. Each `arguments` node has the rest as its last child."""
        items, tree = [], None
        while not self.text.startswith(closer, self.start):
            start, key = self.start, self.accept("NAME", "LITERAL")
            if key and self.accept("="):
                items.append((start, self.tree("keyword", start, key, self.expression())))
            else:
                self.start = start
                items.append((start, self.expression()))
            if not self.accept(","):
                break
        for start, item in reversed(items):
            tree = self.tree("arguments", start, item, tree)
        self.expect(closer)
        return tree

    def statement(self) -> Tree[Token]:
        start, first = (
            self.start,
            self.expect("_SPEC", "_RECORDS", "_MODEL", "_DOMAIN", "_REQUIRE", "_WAIVE", "_SET", "NAME"),
        )
        match first.type:
            case "_SPEC":
                return self.tree("spec", start, self.word(), self.after("_FOR", self.word))
            case "_RECORDS" | "_MODEL":
                self.accept(":")
                return self.tree(str(first), start, self.accept("BARE_PATH", "LITERAL"), *self.clauses())
            case "_DOMAIN":
                name, _, kind = self.word(), self.expect(":"), self.expect("NAME")
                return self.tree("domain", start, name, kind, self.accept("BARE_PATH", "LITERAL"), *self.clauses())
            case "_REQUIRE":
                return self.tree("require", start, self.formula())
            case "_WAIVE":
                return self.tree("waive", start, self.word(), self.after(":", self.value))
            case "_SET":
                return self.tree("assignment", start, self.expect("NAME"), self.after("=", self.value))
        if self.accept("="):
            return self.tree("attribution", start, first, self.formula(), *self.clauses())
        return self.tree("setting", start, first, self.value())

    def clauses(self) -> list[Tree[Token]]:
        clauses = []
        while (start := self.start) < len(self.text):
            first = self.expect("NAME", "TRUSTED", "WHERE", "WITHIN", "RANKED_BY", "WITH")
            match first.type:
                case "NAME":
                    clauses.append(self.tree("option", start, first, self.value()))
                case "TRUSTED":
                    clauses.append(self.tree("flag", start, first))
                case "WITH":
                    fields = [self.field()]
                    while self.accept(","):
                        fields.append(self.field())
                    clauses.append(self.tree("fields", start, first, *fields))
                case kind:
                    clauses.append(
                        self.tree("stage" if kind == "RANKED_BY" else "condition", start, first, self.formula())
                    )
        return clauses

    def field(self) -> Tree[Token]:
        return self.tree("field", self.start, self.expect("NAME"), self.after("=", self.value))

    def formula(self) -> Tree[Token]:
        return self.tree("formula", self.start, self.expression())

    def value(self) -> Tree[Token]:
        start, sign = self.start, self.accept("SIGN")
        return self.tree("unary", start, sign, self.atom()) if sign else self.atom()

    def word(self) -> Tree[Token]:
        start, token = self.start, self.expect("WORD", "LITERAL")
        return self.tree("name" if token.type == "WORD" else "literal", start, token)
