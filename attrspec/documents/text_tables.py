"""Finds the cells of a table that is written as text: with bars or tabs, in reST's three forms, or in HTML tags."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from attrspec.documents.tables import TableCell, TableRow
from attrspec.text.markup import visible_text
from attrspec.text.segmentation import TextSpan, trimmed

_LINE = re.compile(r"^(?:[ \t]*+>(?![ =]?\d)[ \t]?)*+[^\S\n]*+([^\n]*)", re.MULTILINE)
_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[-:|+ \t]+")
_CELL_EDGE = re.compile(r"\\.|(\|)")
_GRID_BORDER = re.compile(r"\+(?:[-=:]++\+)+")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+")
_LIST_CELL = re.compile(r"(\* +)?-(?: +|$)")
_HTML_ROW = re.compile(r"<tr\b[^<>]*+>(?:(?!</?tr\b).)*+(?:</tr>)?", re.DOTALL | re.IGNORECASE)
_HTML_CELL = re.compile(r"<t([dh])\b([^<>]*+)>((?:(?!</?t[dhr]\b).)*+)", re.DOTALL | re.IGNORECASE)
_HTML_CAPTION = re.compile(r"<caption\b[^<>]*+>([^<]*+)", re.IGNORECASE)


class Line(NamedTuple):
    """A line without its indent, the marks of a block quote, and the white space at its end."""

    text: str
    start: int
    end: int
    indent: int


class TextTable(NamedTuple):
    rows: list[TableRow]
    stop: int
    """The index of the line after the table."""
    caption: str = ""


def split_lines(text: str) -> list[Line]:
    """Return the lines of the text, and then an empty one, so that every line has a next."""
    lines = []
    for match in _LINE.finditer(text):
        content, start = match[1].rstrip(), match.start(1)
        lines.append(Line(content, start, start + len(content), start - match.start()))
    return [*lines, Line("", len(text), len(text), 0)]


def end_of_indented(lines: Sequence[Line], index: int, indent: int) -> int:
    """Return the index after the last line, from `index` on, that is indented further than `indent`."""
    stop = index
    while index < len(lines) and (not lines[index].text or lines[index].indent > indent):
        index += 1
        stop = index if lines[index - 1].text else stop
    return stop


def table_reader(
    text: str, lines: Sequence[Line], index: int
) -> Callable[[str, Sequence[Line], int], TextTable] | None:
    """Return the function that reads the table which starts at this line, or None if none does."""
    line, below = lines[index].text, lines[index + 1].text
    if line[0] == "+" and below.startswith("|") and _GRID_BORDER.fullmatch(line):
        return _grid_table
    if line[0] == "=" and below and _SIMPLE_BORDER.fullmatch(line):
        return _simple_table
    if line.startswith(".. list-table::"):
        return _list_table
    if line[0] == "<" and line[:6].lower() == "<table":
        return _html_table
    if "|" in line and (_DELIMITER_ROW.fullmatch(below) or (line[0] == line[-1] == "|" and line.count("|") > 2)):
        return _separated_table
    separator = " | " if " | " in line else "\t"
    if separator in line and separator in below:
        first, second = (text[row.start - row.indent : row.end].count(separator) for row in lines[index : index + 2])
        return _separated_table if first == second else None
    return None


def _cell(text: str, spans: Sequence[TextSpan], is_header: bool, rowspan: int = 1, colspan: int = 1) -> TableCell:
    """Return the cell whose text is in these spans, one for each of its lines."""
    filled = [span for span in (trimmed(text, *span) for span in spans) if span[0] < span[1]] or [spans[0]]
    content = " ".join(visible_text(" ".join(text[start:end] for start, end in filled)).split())
    return TableCell(content, rowspan, colspan, is_header, *filled[0], tuple(filled[1:]))


def _separated_table(text: str, lines: Sequence[Line], index: int) -> TextTable:
    """Read a Markdown table, or lines whose cells are separated by bars or tabs."""
    separator, rows = "|" if "|" in lines[index].text else "\t", list[TableRow]()
    while separator in lines[index].text or (separator == "\t" and text.startswith("\t", lines[index].end)):
        line, start, end, indent = lines[index]
        index += 1
        if _DELIMITER_ROW.fullmatch(line) and (len(rows) < 2 or "--" in line):
            continue
        if separator == "\t":
            edges = [start - indent - 1, *(at for at in range(start - indent, end) if text[at] == "\t"), end]
        else:
            edges = [edge.start() for edge in _CELL_EDGE.finditer(text, start, end) if edge[1]]
            # Without a closing bar, an opening one follows an empty first cell.
            if len(edges) < 2 or (edges[0], edges[-1]) != (start, end - 1):
                edges = [start - 1, *edges, end]
        is_header = not rows and bool(_DELIMITER_ROW.fullmatch(lines[index].text))
        cells = [_cell(text, [(left + 1, right)], is_header) for left, right in pairwise(edges)]
        rows.append(TableRow(start, end, cells))
    return TextTable(rows, index)


def _grid_table(text: str, lines: Sequence[Line], index: int) -> TextTable:
    """Read a table that is drawn with `+`, `-` and `|`, as reST and database shells do."""
    groups: list[list[Line]] = []
    corners: set[int] = set()
    header_count = 0
    while (line := lines[index]).text.startswith(("+", "|")):
        if "+--" in line.text or "+==" in line.text or _GRID_BORDER.fullmatch(line.text):
            corners |= {column for column, mark in enumerate(line.text) if mark == "+"}
            header_count = len(groups) if "+=" in line.text else header_count
            groups.append([])
        else:
            groups[-1].append(line)
        index += 1
    # A database shell draws no border between the rows of the body.
    if len(groups) <= 3 and not header_count:
        groups, header_count = [[line] for group in groups for line in group], int(len(groups) == 3)
    rows = []
    for number, group in enumerate(filter(None, groups)):
        spans_by_line = []
        for line in group:
            bars = [column for column, mark in enumerate(line.text) if mark == "|"]
            edges = bars if len(bars) == len(corners) else [column for column in bars if column in corners]
            spans_by_line.append([(line.start + left + 1, line.start + right) for left, right in pairwise(edges)])
        cells = []
        for spans in zip_longest(*spans_by_line):
            spans = tuple(filter(None, spans))
            covered = sum(spans[0][0] <= group[0].start + corner < spans[0][1] for corner in corners)
            colspan = 1 if len(spans_by_line[0]) == len(corners) - 1 else covered + 1
            cells.append(_cell(text, spans, number < header_count, colspan=colspan))
        rows.append(TableRow(group[0].start, group[-1].end, cells))
    return TextTable(rows, index)


def _simple_table(text: str, lines: Sequence[Line], index: int) -> TextTable:
    """Read a reST table whose columns are marked by runs of `=`. A line with no first cell continues the row above."""
    border = lines[index]
    starts = [border.indent + run.start() for run in re.finditer("=+", border.text)]
    groups: list[list[Line]] = []
    header_count = 0
    for stop in range(index + 1, len(lines) - 1):
        line = lines[stop]
        is_border = bool(_SIMPLE_BORDER.fullmatch(line.text))
        if (is_border and not lines[stop + 1].text) or not (line.text or lines[stop - 1].text):
            break
        if is_border:
            header_count = len(groups)
        elif line.text.strip("- ") and line.indent >= starts[1] and len(groups) > header_count:
            groups[-1].append(line)
        elif line.text.strip("- "):
            groups.append([line])
    rows = []
    for number, group in enumerate(groups):
        edges = [[*(min(line.start - line.indent + start, line.end) for start in starts), line.end] for line in group]
        cells = [_cell(text, spans, number < header_count) for spans in zip(*map(pairwise, edges), strict=True)]
        rows.append(TableRow(group[0].start, group[-1].end, cells))
    return TextTable(rows, stop + 1)


def _list_table(text: str, lines: Sequence[Line], index: int) -> TextTable:
    """Read reST's `list-table`, in which `* -` starts a row and `-` a cell."""
    stop = end_of_indented(lines, index + 1, lines[index].indent)
    spans_by_row: list[list[TextSpan]] = []
    header_count = cell_indent = 0
    for line in lines[index + 1 : stop]:
        mark = _LIST_CELL.match(line.text)
        if mark and mark[1]:
            spans_by_row.append([])
            cell_indent = line.indent + len(mark[1])
        if mark and spans_by_row and (mark[1] or line.indent == cell_indent):
            spans_by_row[-1].append((line.start + mark.end(), line.end))
        elif spans_by_row and line.text:
            spans_by_row[-1][-1] = spans_by_row[-1][-1][0], line.end
        elif option := re.fullmatch(r":header-rows: +(\d{1,2})", line.text):
            header_count = int(option[1])
    rows = [
        TableRow(spans[0][0], spans[-1][1], [_cell(text, [span], number < header_count) for span in spans])
        for number, spans in enumerate(spans_by_row)
    ]
    return TextTable(rows, stop if rows else index + 1, lines[index].text.partition("::")[2].strip())


def _html_table(text: str, lines: Sequence[Line], index: int) -> TextTable:
    """Read a table in HTML tags, as Markdown has for merged cells."""
    last = index
    while (
        last < len(lines) - 2 and "</table>" not in lines[last].text and not lines[last + 1].text.startswith("<table")
    ):
        last += 1
    start, end = lines[index].start, lines[last].end

    def span(name: str, attributes: str) -> int:
        match = re.search(rf"""{name}=\\?["']?(\d{{1,4}})""", attributes, re.IGNORECASE)
        return int(match[1]) if match else 1

    rows = []
    for row in _HTML_ROW.finditer(text, start, end):
        cells = [
            _cell(text, [cell.span(3)], cell[1] in "hH", span("rowspan", cell[2]), span("colspan", cell[2]))
            for cell in _HTML_CELL.finditer(text, *row.span())
        ]
        rows.append(TableRow(*row.span(), cells))
    caption = _HTML_CAPTION.search(text, start, end)
    return TextTable(rows, last + 1, visible_text(caption[1]).strip() if caption else "")
