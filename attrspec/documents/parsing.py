"""Finds the blocks of a text that no reader has structured: plain text, Markdown or JSON.

The format is not known in advance, and a source is often a fragment. So the rules are looser than CommonMark's: a
table needs no line of dashes, and an indented paragraph is not code.
"""

import re
from collections.abc import Iterator, Sequence

from attrspec.documents.blocks import Block
from attrspec.documents.json_blocks import json_blocks
from attrspec.documents.outline import Outline
from attrspec.documents.tables import TableCell, TableRow
from attrspec.text.markdown import BULLET, code_spans, starts_item
from attrspec.text.markup import visible_text
from attrspec.text.segmentation import TextSpan, paragraphs, trimmed

FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'#])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)

_STARTS_JSON = re.compile(r"""\s*+(?:\{\s*+["'\d]|\[\s*+[\[{("'])""")
_STRUCTURED_LINE = re.compile(rf"\n[ \t]*+(?:[#>=`~{{\[_-]|{BULLET}|\*\*)")
_LINE = re.compile(r"^[ \t]*+(?:>[ \t]?)*+(?P<indent>[ \t]*+)(?P<content>[^\n]*)", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*?)(?: #+)?")
_BOLD_LINE = re.compile(r"\*\*([^*]{1,100})(?<![.!?])\*\*")
_BOLD_LEVEL = 7
_RULE = re.compile(r"([-=_*])(?: ?\1){2,}")
_ITEM = re.compile(rf"{BULLET}[ \t]*+(?=\S)")
_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[-:|+ \t]+")
_CELL_EDGE = re.compile(r"\\.|`[^`|]*+\|[^`|]*+`(?<=\S`)|(\|)")


def parse_blocks(text: str) -> list[Block]:
    """Return the blocks of plain text, Markdown or JSON, with offsets into the text as it is stored."""
    if _STARTS_JSON.match(text) and (blocks := json_blocks(text, 0, len(text))):
        return blocks
    if "|" not in text and "\t" not in text and not _STRUCTURED_LINE.search(f"\n{text}"):
        return [Block("paragraph", start, end) for start, end in paragraphs(text)]
    return _MarkdownParser(text).parse()


class _MarkdownParser:
    def __init__(self, text: str) -> None:
        self.text, self.outline = text, Outline()
        self.spans: list[TextSpan] = []
        """The span of each line, without its indent and the marks of a block quote."""
        self.indents: list[int] = []
        for match in _LINE.finditer(text):
            self.spans.append(trimmed(text, *match.span("content")))
            self.indents.append(len(match[0]) - len(match["content"]))
        self.lines = [text[start:end] for start, end in self.spans] + [""]
        self.fences = dict(code_spans(text))

    def parse(self) -> list[Block]:
        index = 0
        if front_matter := FRONT_MATTER.match(self.text):
            self.outline.code(*front_matter.span(1))
            index = front_matter[0].rstrip().count("\n") + 1
        while index < len(self.spans):
            index = self._block(index) if self.lines[index] else index + 1
        return self.outline.blocks

    def _block(self, index: int) -> int:
        """Add the block that starts at this line, and return the index of the line after it."""
        line, (start, end) = self.lines[index], self.spans[index]
        if start in self.fences:
            return self._code(index)
        if _RULE.fullmatch(line):
            return index + 1
        if heading := _HEADING.fullmatch(line):
            self._heading(start + heading.start(2), start + heading.end(2), len(heading[1]))
            return index + 1
        if self._starts_table(index):
            return self._table(index)
        item = _ITEM.match(line)
        stop = index + 1
        while self.lines[stop] and not self._interrupts(stop, in_list=bool(item)):
            stop += 1
        end = self.spans[stop - 1][1]
        if item:
            start += item.end()
            self.outline.item(start, end, self._visible(start, end), self.indents[index])
        elif stop == index + 1 and _RULE.fullmatch(self.lines[stop]) and self.lines[stop][0] in "=-":
            self._heading(start, end, 1 if self.lines[stop][0] == "=" else 2)
        elif stop == index + 1 and _BOLD_LINE.fullmatch(line):
            self._heading(start, end, _BOLD_LEVEL)
        elif not self._json(start, end):
            self.outline.paragraph(start, end, self._visible(start, end))
        return stop

    def _interrupts(self, index: int, in_list: bool) -> bool:
        """Return whether the line starts a block although no blank line comes before it."""
        line = self.lines[index]
        if item := _ITEM.match(line):
            return starts_item(item[0], self.lines[index - 1], in_list)
        if (
            line[0] in "{["
            and self.lines[index - 1].endswith(":")
            and _STARTS_JSON.match(self.text, self.spans[index][0])
        ):
            return True
        is_marked = self.spans[index][0] in self.fences or _RULE.fullmatch(line) or _HEADING.fullmatch(line)
        return bool(is_marked) or self._starts_table(index)

    def _visible(self, start: int, end: int) -> str:
        return visible_text(self.text[start:end])

    def _heading(self, start: int, end: int, level: int) -> None:
        self.outline.heading(start, end, self._visible(start, end), level)

    def _json(self, start: int, end: int) -> bool:
        """Add the rows of this span if it is JSON, and return whether it is."""
        blocks = _STARTS_JSON.match(self.text, start) and json_blocks(self.text, start, end, self.outline.headings)
        self.outline.blocks += blocks or []
        return bool(blocks)

    def _code(self, index: int) -> int:
        fence_end, last = self.fences[self.spans[index][0]], index
        while self.spans[last][1] < fence_end:
            last += 1
        if last > index:
            start, end = trimmed(self.text, self.spans[index][1], self.spans[last][0])
            if start < end and not self._json(start, end):
                self.outline.code(start, end)
        elif fence_end < self.spans[index][1]:
            start, end = trimmed(self.text, fence_end, self.spans[index][1])
            self.outline.paragraph(start, end, self._visible(start, end))
        return last + 1

    def _separator(self, index: int) -> str:
        return "|" if "|" in self.lines[index] else "\t" if "\t" in self.lines[index] else ""

    def _starts_table(self, index: int) -> bool:
        line, below, separator = self.lines[index], self.lines[index + 1], self._separator(index)
        if not separator or _ITEM.match(line):
            return False
        if _DELIMITER_ROW.fullmatch(below) or (line[0] == line[-1] == "|" and line.count("|") > 2):
            return True
        mark = " | " if separator == "|" else separator
        return mark in line and self._whole_line(index).count(mark) == self._whole_line(index + 1).count(mark)

    def _whole_line(self, index: int) -> str:
        """Return the line with its indent, which in a table of tabs is an empty first cell."""
        if index == len(self.spans):
            return ""
        return self.text[self.spans[index][0] - self.indents[index] : self.spans[index][1]]

    def _table(self, index: int) -> int:
        separator, rows = self._separator(index), []
        while separator in self.lines[index] and not _HEADING.fullmatch(self.lines[index]):
            if not _DELIMITER_ROW.fullmatch(self.lines[index]) or (len(rows) > 1 and "--" not in self.lines[index]):
                is_header = not rows and bool(_DELIMITER_ROW.fullmatch(self.lines[index + 1]))
                cells = [
                    TableCell(self._visible(start, end).strip(), 1, 1, is_header, start, end)
                    for start, end in self._cell_spans(index, separator)
                ]
                rows.append(TableRow(*self.spans[index], cells))
            index += 1
        self.outline.table(rows, line_below=next(filter(None, self.lines[index : index + 2]), ""))
        return index

    def _cell_spans(self, index: int, separator: str) -> Iterator[TextSpan]:
        start, end = self.spans[index]
        edges: Sequence[int]
        if separator == "\t":
            start -= self.indents[index]
            edges = [position for position in range(start, end) if self.text[position] == "\t"]
        else:
            edges = [edge.start() for edge in _CELL_EDGE.finditer(self.text, start, end) if edge[1]]
            # Without a closing bar, an opening one follows an empty first cell.
            if edges and edges[-1] == end - 1 and edges[0] == start:
                start, end, edges = start + 1, max(end - 1, start + 1), edges[1:-1]
        for left, right in zip([start - 1, *edges], [*edges, end], strict=True):
            yield trimmed(self.text, left + 1, right)
