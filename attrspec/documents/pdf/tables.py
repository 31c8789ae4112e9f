"""Recovers a table's cells from spans that are arranged in rows and columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias

from attrspec.documents.pdf.prose import is_prose
from attrspec.documents.pdf.spans import Span, joined
from attrspec.documents.scales import CURRENCY

_Rows: TypeAlias = Sequence[Sequence[Span]]

_MAX_ROW_STEP, _MAX_WRAP_STEP = 3.5, 1.45
_MAX_COLUMNS = 100
_CURRENCY = re.compile(CURRENCY)


class Rule(NamedTuple):
    """A horizontal line, in the coordinates of the spans."""

    left: float
    right: float
    y: float


@dataclass
class CellLines:
    """The lines of one cell, and the first and last of the columns that it covers."""

    first: int
    last: int
    lines: list[Span] = field(default_factory=list)


class Table(NamedTuple):
    rows: list[list[CellLines]]
    """Each row has a cell for every column that no other cell covers."""
    width: int


def count_table_rows(rows: _Rows) -> int:
    """Return how many of these rows, which share a gutter, can belong to the table that the first one starts."""
    count = 1
    for index, (above, row) in enumerate(pairwise(rows), 1):
        step = (row[0].baseline - above[0].baseline) / row[0].size
        if step > _MAX_ROW_STEP or row[0].size > 1.15 * max(span.size for span in rows[0]):
            break
        is_wrapped = step < _MAX_WRAP_STEP and (row[0].left > rows[0][0].right or row[0].text[0].islower())
        if len(row) > 1 or (count == index and is_wrapped):
            count = index + 1
        elif index - count >= 2:
            break
    return count


def read_table(rows: _Rows, rules: Sequence[Rule]) -> Table | None:
    """Return the table, or None if the rows are code, a list of definitions, or text with wide spaces."""
    spans = list(chain.from_iterable(rows))
    if len(rows) < 2 or all(span.is_monospaced for span in spans):
        return None
    rows = [_with_currency_joined(row) for row in rows]
    columns = _columns(rows)
    if not 2 <= len(columns) <= _MAX_COLUMNS:
        return None
    top, bottom, inside = rows[0][0].baseline, rows[-1][0].baseline, sum(columns[-1]) / 2
    borders = [rule.y for rule in rules if top < rule.y < bottom and rule.left < inside < rule.right]
    lines = [_cells(row, columns) for row in rows]
    has_header = bool(borders) or all(span.is_bold for span in rows[0])
    if not has_header and is_prose([span for span in spans if span.left >= columns[-1][0] - 1]) and len(columns) == 2:
        return None
    table = _with_wrapped_lines_joined(lines, borders)
    if sum(len(row) > 1 for row in table) < 2:
        return None
    _widen_group_headers(table, columns)
    return Table([_with_empty_cells(row, len(columns)) for row in table], len(columns))


def _with_currency_joined(row: Sequence[Span]) -> list[Span]:
    """Join a currency sign at the left of its cell to the amount at the right."""
    result = [row[0]]
    for span in row[1:]:
        if _CURRENCY.fullmatch(result[-1].text) and not span.text[0].isalpha() and not _CURRENCY.match(span.text):
            text = result[-1].text + span.text
            result[-1] = joined([result[-1], span])
            result[-1].text = text
        else:
            result.append(span)
    return result


def _columns(rows: _Rows) -> list[tuple[float, float]]:
    """Return the left and right edge of each column. The fullest rows define them, and other rows may add to them."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        is_full = len(row) >= len(columns)
        for span in row:
            overlapped = [column for column in columns if span.left < column[1] and column[0] < span.right]
            is_outside = not columns or span.right <= columns[0][0] or span.left >= columns[-1][1]
            if len(overlapped) == 1:
                columns.remove(overlapped[0])
                columns.append((min(span.left, overlapped[0][0]), max(span.right, overlapped[0][1])))
            elif not overlapped and (is_outside or (not is_full and row is not rows[0])):
                columns.append((span.left, span.right))
            columns.sort()
    return columns


def _cells(row: Sequence[Span], columns: Sequence[tuple[float, float]]) -> list[CellLines]:
    cells: list[CellLines] = []
    for span in row:
        distances = [max(left - span.right, span.left - right, 0) for left, right in columns]
        covered = [index for index, distance in enumerate(distances) if distance == min(distances)]
        if cells and covered[0] <= cells[-1].last:
            cells[-1].lines.append(span)
            cells[-1].last = max(cells[-1].last, covered[-1])
        else:
            cells.append(CellLines(covered[0], covered[-1], [span]))
    return cells


def _with_wrapped_lines_joined(lines: Sequence[list[CellLines]], borders: Sequence[float]) -> list[list[CellLines]]:
    """Return the table's rows, each of which may take several lines."""
    orders = [[span.order for cell in line for span in cell.lines] for line in lines]
    is_drawn_by_column = min(orders[-1]) < max(orders[0])
    rows = [lines[0]]
    for index, (above, line) in enumerate(pairwise(lines), 1):
        top, first = above[0].lines[0].baseline, line[0].lines[0]
        last_drawn = max(span.order for cell in rows[-1] for span in cell.lines)
        is_interleaved = min(orders[index]) < last_drawn and not is_drawn_by_column
        is_wrapped = first.baseline - top < _MAX_WRAP_STEP * first.size and _continues_row(rows[-1], line)
        if any(top < border < first.baseline for border in borders) or not (is_interleaved or is_wrapped):
            rows.append(line)
            continue
        for cell in line:
            if same := next((old for old in rows[-1] if old.first <= cell.last and cell.first <= old.last), None):
                same.lines += cell.lines
            else:
                rows[-1].append(cell)
        rows[-1].sort(key=lambda cell: cell.first)
    return rows


def _continues_row(row: Sequence[CellLines], line: Sequence[CellLines]) -> bool:
    """Return whether the text suggests that the line has only the wrapped ends of the row's cells."""
    texts = [cell.lines[0].text for cell in line]
    if len(row) == 1 and row[0].first == 0:
        # A long label has its values beside its last line.
        return line[0].first == 0 and texts[0][0].islower()
    if line[0].first == 0:
        return all(text[0].islower() for text in texts) and (len(line) < len(row) or row[0].lines[0].text[0].isupper())
    is_one_long_cell = len(line) == 1 and any(c.last >= line[0].first and " " in c.lines[-1].text for c in row)
    return len(row) > 1 and (is_one_long_cell or all(text[0].islower() for text in texts))


def _widen_group_headers(rows: Sequence[list[CellLines]], columns: Sequence[tuple[float, float]]) -> None:
    """Extend each cell of a first row with few cells over the columns that it is centered on."""
    headers = [cell for cell in rows[0] if cell.first]
    if len(rows) < 3 or not headers or 2 * len(headers) > sum(cell.first > 0 for cell in rows[1]):
        return
    centers = [(cell.lines[0].left + cell.lines[0].right) / 2 for cell in headers]
    start = 1
    for index, (cell, center) in enumerate(zip(headers, centers, strict=True)):
        limit = headers[index + 1].first if index + 1 < len(headers) else len(columns)
        ranges = [(first, last) for first in range(start, cell.first + 1) for last in range(cell.last, limit)]
        # Of the ranges that it is centered on, to within a few characters, the widest is meant.
        slack = 2 * cell.lines[0].size
        centered = [(a, b) for a, b in ranges if abs((columns[a][0] + columns[b][1]) / 2 - center) < slack]
        cell.first, cell.last = max(centered, key=lambda pair: pair[1] - pair[0], default=(cell.first, cell.last))
        start = cell.last + 1


def _with_empty_cells(row: Sequence[CellLines], width: int) -> list[CellLines]:
    covered = {column for cell in row for column in range(cell.first, cell.last + 1)}
    empty = [CellLines(column, column) for column in range(width) if column not in covered]
    return sorted([*row, *empty], key=lambda cell: cell.first)
