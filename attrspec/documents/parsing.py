"""Finds the blocks of a text that no reader has structured: plain text, Markdown, reST or JSON.

The format is not known in advance, and a source is often a fragment. So one parser reads them all, by looser rules than
theirs: a table needs no line of dashes, and an indented paragraph is not code. docutils is no alternative for reST, as
it reports no offsets and drops the text of Sphinx's directives.
"""

import re

from attrspec.documents.blocks import Block
from attrspec.documents.json_blocks import json_blocks
from attrspec.documents.outline import Outline
from attrspec.documents.text_tables import TextTable, end_of_indented, split_lines, table_reader
from attrspec.text.markdown import BULLET, code_spans, starts_item
from attrspec.text.markup import REST_COMMENT, visible_text
from attrspec.text.segmentation import paragraphs, trimmed

FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'#])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)

_STARTS_JSON = re.compile(r"""\s*+(?:\{\s*+["'\d]|\[\s*+[\[{("'])""")
_STRUCTURED_LINE = re.compile(rf"\n[^\S\n]*+(?:[#>=`~^{{\[<_+*•-]|{BULLET}|\.\.|\"{{3}}|'{{3}})|::|<!--")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*?)(?: #+)?")
_BOLD_LINE = re.compile(r"\*\*[^*]{1,100}(?<![.!?])\*\*")
_BOLD_LEVEL = 100
_RULE = re.compile(r"""([-=_*~^"'#+])(?: ?\1){2,}+""")
_ITEM = re.compile(rf"(?:{BULLET}|#\. |[-*•]\u00a0)[ \t]*+(?=\S)")
_COMMENT = re.compile(rf"<!--(?:(?!<!--|-->).)*+-->(?=[ \t]*$)|{REST_COMMENT}", re.DOTALL | re.MULTILINE)
_CODE_DIRECTIVE = re.compile(r"\.\. (?:code|code-block|sourcecode|doctest|test\w+|math|raw|productionlist)::")
_UNSEEN_DIRECTIVE = re.compile(r"\.\. (?:_|(?:index|toctree|highlight|currentmodule|include|literalinclude)::)")


def parse_blocks(text: str) -> list[Block]:
    """Return the blocks of plain text, Markdown, reST or JSON, with offsets into the text as it is stored."""
    if _STARTS_JSON.match(text) and (blocks := json_blocks(text, 0, len(text))):
        return blocks
    if "|" not in text and "\t" not in text and not _STRUCTURED_LINE.search(f"\n{text}"):
        return [Block("paragraph", start, end) for start, end in paragraphs(text)]
    return _Parser(text).parse()


class _Parser:
    """Each method that adds a block takes the index of its first line, and returns the index of the line after it."""

    def __init__(self, text: str) -> None:
        self.text, self.lines, self.outline = text, split_lines(text), Outline()
        self.fences = dict(code_spans(text))
        self.underlines: list[tuple[str, bool]] = []
        """Each style of underlined heading so far, outermost first: its character, and whether it has an overline."""

    def parse(self) -> list[Block]:
        index = 0
        if front_matter := FRONT_MATTER.match(self.text):
            self.outline.code(*front_matter.span(1))
            index = self._line_after(0, front_matter.end(1)) + 1
        while index < len(self.lines):
            index = self._block(index) if self.lines[index].text else index + 1
        return self.outline.blocks

    def _block(self, index: int) -> int:
        line, start, _, indent = self.lines[index]
        if start in self.fences and not self._is_overline(index):
            return self._fenced_code(index)
        if _RULE.fullmatch(line):
            return index + 1
        if heading := _HEADING.fullmatch(line):
            self._heading(start + heading.start(2), start + heading.end(2), len(heading[1]))
            return index + 1
        if self._is_underlined(index):
            return self._underlined_heading(index)
        if not _ITEM.match(line) and (read := table_reader(self.text, self.lines, index)):
            table = read(self.text, self.lines, index)
            if table.rows:
                return self._table(index, table)
        if line[0] in "<." and (line[0] == "<" or not indent) and (comment := _COMMENT.match(self.text, start)):
            return self._line_after(index, start + len(comment[0].rstrip()))
        if _UNSEEN_DIRECTIVE.match(line):
            return end_of_indented(self.lines, index + 1, indent)
        if _CODE_DIRECTIVE.match(line):
            return self._indented_code(index + 1, indent)
        return self._prose(index)

    def _prose(self, index: int) -> int:
        line, start, _, indent = self.lines[index]
        item, stop = _ITEM.match(line), index + 1
        while self.lines[stop].text and not self._interrupts(stop, in_list=bool(item)):
            stop += 1
        end = self.lines[stop - 1].end
        if item:
            self.outline.item(start + item.end(), end, self._visible(start + item.end(), end), indent)
        elif stop == index + 1 and _BOLD_LINE.fullmatch(line):
            self._heading(start, end, _BOLD_LEVEL)
        else:
            self._paragraph(start, end)
        if self.text.endswith("::", start, end) and not line.startswith(".. "):
            return self._indented_code(stop, self.lines[stop - 1].indent)
        return stop

    def _interrupts(self, index: int, in_list: bool) -> bool:
        """Return whether the line starts a block although no blank line comes before it."""
        line, above = self.lines[index], self.lines[index - 1].text
        if item := _ITEM.match(line.text):
            return starts_item(item[0], above, in_list)
        if above.endswith(":") and _STARTS_JSON.match(self.text, line.start):
            return True
        is_marked = line.start in self.fences or _RULE.fullmatch(line.text) or _HEADING.fullmatch(line.text)
        return bool(is_marked or line.text.startswith("<!--") or table_reader(self.text, self.lines, index))

    def _line_after(self, index: int, position: int) -> int:
        while self.lines[index].end < position:
            index += 1
        return index + 1

    def _visible(self, start: int, end: int) -> str:
        return visible_text(self.text[start:end])

    def _paragraph(self, start: int, end: int) -> None:
        start, end = trimmed(self.text, start, end)
        if start < end and not self._json(start, end) and (visible := self._visible(start, end)).strip():
            self.outline.paragraph(start, end, visible)

    def _heading(self, start: int, end: int, level: int) -> None:
        self.outline.heading(start, end, self._visible(start, end), level)

    def _is_underlined(self, index: int) -> bool:
        line = self.lines[index].text
        below = line and self.lines[index + 1].text
        return bool(_RULE.fullmatch(below)) and (below[0] in "=-" or len(below) >= len(line))

    def _is_overline(self, index: int) -> bool:
        return self._is_underlined(index + 1) and self.lines[index + 2].text == self.lines[index].text

    def _underlined_heading(self, index: int) -> int:
        """As in reST, a style's level is its order of appearance. As in Markdown, `-` is never the outermost."""
        style = self.lines[index + 1].text[0], self.lines[index - 1].text == self.lines[index + 1].text
        if style not in self.underlines:
            self.underlines += [("=", False), style] if style[0] == "-" and not self.underlines else [style]
        self._heading(self.lines[index].start, self.lines[index].end, self.underlines.index(style) + 1)
        return index + 2

    def _json(self, start: int, end: int) -> bool:
        """Add the rows of this span if it is JSON, and return whether it is."""
        blocks = _STARTS_JSON.match(self.text, start) and json_blocks(self.text, start, end, self.outline.headings)
        self.outline.blocks += blocks or []
        return bool(blocks)

    def _code(self, start: int, end: int) -> None:
        start, end = trimmed(self.text, start, end)
        if start < end and not self._json(start, end):
            self.outline.code(start, end)

    def _fenced_code(self, index: int) -> int:
        line = self.lines[index]
        stop = self._line_after(index, self.fences[line.start])
        if stop > index + 1:
            self._code(line.end, self.lines[stop - 1].start)
        else:
            self._paragraph(self.fences[line.start], line.end)
        return stop

    def _indented_code(self, index: int, indent: int) -> int:
        stop = end_of_indented(self.lines, index, indent)
        if stop > index:
            self._code(self.lines[index].start, self.lines[stop - 1].end)
        return stop

    def _table(self, index: int, table: TextTable) -> int:
        below = next((line.text for line in self.lines[table.stop : table.stop + 2] if line.text), "")
        self.outline.table(table.rows, table.caption, visible_text(below))
        # Words may follow the closing tag of a table in HTML.
        if self.lines[index].text.startswith("<"):
            self._paragraph(table.rows[-1].end, self.lines[table.stop - 1].end)
        return table.stop
