"""A spec's text in the one layout. Only white space changes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from attrspec.errors import RunError, SpecError
from attrspec.syntax.dsl_reader import statement_ranges
from attrspec.syntax.expressions import spaced
from attrspec.syntax.files import is_dsl, parse_document
from attrspec.syntax.grammar import ParseError, words
from attrspec.syntax.tree import Document, KeyPath, Node, SpecFile


def formatted(document: Document) -> str:
    """Raises SpecError if the text cannot be parsed, and RunError if the result would not say the same."""
    if faults := [fault for fault in document.faults if fault.rule != "invalid-value"]:
        raise SpecError(faults)
    path, text = document.file
    meaning = _meaning(document.root, ())
    if is_dsl(path):
        result = format_dsl(document)
    else:
        result = format_yaml(text, dict(_respelt(document.root, ())))
    if result != text:
        again = parse_document(SpecFile(path, result))
        same = "".join(text.split()) == "".join(result.split()) and len(again.faults) == len(document.faults)
        if not (same and keeps_comments(document, again) and _meaning(again.root, ()) == meaning):
            message = "left as it is, because formatting would change a value or a comment"
            raise RunError(str(path), message, "look for unusual white space, or a `#` with no space before it")
    return result


def keeps_comments(old: Document, new: Document) -> bool:
    before, after = (Counter(comment.text.rstrip() for comment in document.comments) for document in (old, new))
    return before <= after


def holds_expression(path: KeyPath) -> bool:
    """Whether a text at this path is an expression."""
    match [step for step in path if isinstance(step, str)]:
        case ["require"] | ["domains", _, "where"] | ["attributions", _]:
            return True
        case ["attributions", _, "within" | "set" | "relevance"] | ["attributions", _, "relevance", "function"]:
            return True
    return False


def _meaning(node: Node, path: KeyPath) -> Any:
    if isinstance(node.value, str) and holds_expression(path):
        try:
            return spaced(node.value)
        except ParseError as error:
            raise SpecError([node.span.diagnose("syntax", error.message, error.help)]) from None
    return [(step, _meaning(child, (*path, step))) for step, child in node.children()] or node.value


def _respelt(node: Node, path: KeyPath) -> Iterator[tuple[int, str]]:
    """The expressions that are on one line, with no escape, and no anchor by which another key could share them."""
    if isinstance(node.value, str) and holds_expression(path) and "\n" not in node.span.text:
        for quote in ("", "'", '"'):
            if node.span.text == f"{quote}{node.value}{quote}":
                yield node.span.start, f"{quote}{spaced(node.value)}{quote}"
    for step, child in node.children():
        yield from _respelt(child, (*path, step))


class Layout:
    def __init__(self) -> None:
        self.lines = [""]

    @property
    def indent(self) -> int:
        return len(self.lines[-1]) - len(self.lines[-1].lstrip(" "))

    def write(self, text: str) -> None:
        first, *rest = text.split("\n")
        self.lines[-1] += first
        self.lines += rest

    def skip(self, gap: str, space: str, indent: int, closed: Sequence[tuple[int, int]] = ()) -> None:
        """Go over the space and comments before a word: by `space` within a line, or to `indent` on a new one.

        `closed` holds the old and new column of each block that ends here, innermost first. A comment that is indented
        as far as one of them stays in it.
        """
        first, *rest = gap.split("\n")
        if self.lines == [""]:
            rest.insert(0, first)
            self.lines = []
        elif not rest and "#" not in first:
            self.write(space)
            return
        elif "#" in first:
            # A wider gap may line up a column of comments.
            self.write(" " * max(2, first.index("#")) + first.strip())
        for number, line in enumerate(rest, 1):
            if "#" in line:
                closed = [block for block in closed if line.index("#") >= block[0]]
                self.lines.append(" " * (closed[0][1] if closed else indent) + line.strip())
            elif number < len(rest) and self.lines and self.lines[-1]:
                self.lines.append("")
        self.lines.append(" " * indent)

    def end(self, gap: str, closed: Sequence[tuple[int, int]] = ()) -> str:
        """The whole text, after the comments that end the file."""
        self.skip(gap.rstrip() + "\n", "", 0, closed)
        return "\n".join(self.lines)


_INDENT = 4


def format_dsl(document: Document) -> str:
    text = code = document.file.text
    for comment in document.comments:
        code = code[: comment.start] + " " * len(comment.text) + code[comment.end :]
    layout, position, margin = Layout(), 0, 0
    for start, end in statement_ranges(code):
        # For each open bracket, the indentation of its line.
        opened: list[int] = []
        for word in words(code[start:end], "statement"):
            gap = text[position : start + word.start]
            if word.start == 0:
                layout.skip(gap, "", 0, [(margin + 1, _INDENT)] if position else [])
                margin = len(gap.rpartition("\n")[2])
            elif word.text in (")", "]", "}"):
                layout.skip(gap, word.space, opened[-1], [(0, opened.pop() + _INDENT)])
            else:
                layout.skip(gap, word.space, (opened[-1] if opened else 0) + _INDENT)
            layout.write(word.text)
            if word.text in ("(", "[", "{"):
                opened.append(layout.indent)
            position = start + word.start + len(word.text)
    return layout.end(text[position:], [(margin + 1, _INDENT)])


_INDENT = 2
_OPENERS = (yaml.FlowMappingStartToken, yaml.FlowSequenceStartToken)
_CLOSERS = (yaml.FlowMappingEndToken, yaml.FlowSequenceEndToken)
# A mark that touched one of these would become part of it.
_NEED_A_SPACE = (yaml.AnchorToken, yaml.TagToken, yaml.ValueToken, yaml.KeyToken)


class _Block(NamedTuple):
    old: int
    new: int
    """The column of its keys or dashes, as written and as laid out."""
    opener: type[yaml.Token]


def format_yaml(text: str, respelt: Mapping[int, str]) -> str:
    """`respelt` gives a new text for the scalars that start at these offsets."""
    return _Formatter(text, respelt).run()


class _Formatter:
    def __init__(self, text: str, respelt: Mapping[int, str]) -> None:
        self.text, self.respelt = text, respelt
        self.layout = Layout()
        self.position = 0
        self.previous: yaml.Token | None = None
        self.blocks = [_Block(-1, -_INDENT, yaml.StreamStartToken)]
        self.closed: list[tuple[int, int]] = []
        """The blocks that ended since the last word."""
        self.opened: list[int] = []
        """For each open bracket, the indentation of its line."""
        self.starts_entry = False

    def run(self) -> str:
        tokens: Iterable[Any] = yaml.scan(self.text, Loader=yaml.CSafeLoader)
        for token in tokens:
            if not self.opened:
                self.follow_blocks(token)
            if token.end_mark.index > token.start_mark.index:
                self.write(token)
        if self.position == len(self.text) and getattr(self.previous, "style", None) in ("|", ">"):
            # A last line break would become part of the value.
            return "\n".join(self.layout.lines)
        return self.layout.end(self.text[self.position :], self.closed)

    def follow_blocks(self, token: Any) -> None:
        block, column = self.blocks[-1], token.start_mark.column
        if isinstance(token, yaml.KeyToken | yaml.BlockEndToken):
            if isinstance(self.previous, yaml.ValueToken) and not self.closed and not self.starts_entry:
                # All that a key holds may be comments.
                self.closed.append((block.old + 1, block.new + _INDENT))
            # A list whose dashes stand in its key's column has no token to start or end it.
            if block.opener is yaml.BlockEntryToken:
                self.blocks.pop()
                self.closed.append((block.old + 1, block.new))
        if isinstance(token, yaml.BlockEndToken):
            self.closed.append(self.blocks.pop()[:2])
        elif isinstance(token, yaml.BlockMappingStartToken | yaml.BlockSequenceStartToken) or (
            isinstance(token, yaml.BlockEntryToken) and block.opener is yaml.BlockMappingStartToken
        ):
            self.blocks.append(_Block(column, block.new + _INDENT, type(token)))
            self.starts_entry = True
        self.starts_entry |= isinstance(token, yaml.KeyToken | yaml.BlockEntryToken | yaml.ValueToken)

    def write(self, token: Any) -> None:
        start, end = token.start_mark.index, token.end_mark.index
        margin = self.opened[-1] if self.opened else self.blocks[-1].new
        indent = max(0, margin if self.starts_entry or isinstance(token, _CLOSERS) else margin + _INDENT)
        closed = [(0, margin + _INDENT)] if isinstance(token, _CLOSERS) else self.closed
        self.layout.skip(self.text[self.position : start], self.space(token), indent, closed)
        source = self.respelt.get(start, self.text[start:end]) if isinstance(token, yaml.ScalarToken) else None
        if source and token.style in ("|", ">"):
            source, unread = _block_scalar(source, self.blocks[-1])
            end -= unread
        elif source:
            source = re.sub(r"\n[ \t]*(?=(.?))", lambda match: "\n" + " " * (margin + _INDENT) * bool(match[1]), source)
        self.layout.write(source or self.text[start:end])
        if isinstance(token, _OPENERS):
            self.opened.append(max(self.layout.indent, self.blocks[-1].new))
        elif isinstance(token, _CLOSERS):
            self.opened.pop()
        self.position, self.previous, self.closed, self.starts_entry = end, token, [], False

    def space(self, token: yaml.Token) -> str:
        if isinstance(token, (yaml.ValueToken, yaml.FlowEntryToken, *_CLOSERS)):
            is_alias_key = isinstance(self.previous, yaml.AliasToken) and isinstance(token, yaml.ValueToken)
            return " " if is_alias_key or isinstance(self.previous, _NEED_A_SPACE) else ""
        return "" if isinstance(self.previous, _OPENERS) else " "


def _block_scalar(source: str, parent: _Block) -> tuple[str, int]:
    """A `|` or `>` scalar at its new indentation, and how many of the characters at its end are not its own."""
    header, _, body = source.partition("\n")
    marks = header.split()[0]
    first = re.search(r"^( *)[^ \n]", body, re.MULTILINE)
    stated = re.search(r"\d", marks)
    old = parent.old + int(stated[0]) if stated else len(first[1]) if first else len(body)
    new = parent.new + (int(stated[0]) if stated else _INDENT)
    lines = source.removesuffix("\n").split("\n")
    while len(lines) > 1 and "+" not in marks and not lines[-1][old:]:
        lines.pop()
    moved = [" " * new + line[old:] if line[old:] else "" for line in lines[1:]]
    return "\n".join([header.rstrip(), *moved]), len(source) - len("\n".join(lines))
