"""Recovers a table's cells from spans that are arranged in rows and columns."""

import math
import re
from bisect import bisect, insort
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias

from attrspec.documents.pdf.prose import is_prose
from attrspec.documents.pdf.spans import Span, joined, rows_of
from attrspec.documents.scales import CURRENCY

_Rows: TypeAlias = Sequence[Sequence[Span]]
_Extent: TypeAlias = tuple[float, float]
"""A left and a right edge."""

_DOUBLE_RULE_POINTS = 4
_ALIGNED_ROWS = 5
_MAX_ROW_STEP, _MAX_WRAP_STEP = 3.5, 1.45
_MAX_COLUMNS = 100
_CURRENCY = re.compile(CURRENCY)


class Rules(NamedTuple):
    """A page's thin lines, in the coordinates of the spans. Each is its position, and where it starts and ends."""

    horizontal: Sequence[tuple[float, float, float]] = ()
    vertical: Sequence[tuple[float, float, float]] = ()

    @classmethod
    def of(cls, boxes: Sequence[Sequence[float]]) -> "Rules":
        horizontal = [(top, left, right) for left, top, right, bottom in boxes if right - left > bottom - top]
        return cls(
            horizontal, [(left, top, bottom) for left, top, right, bottom in boxes if right - left < bottom - top]
        )

    def borders(self, rows: _Rows, x: float) -> list[float]:
        """Return the heights at which a horizontal rule passes `x` between the first and the last of the rows."""
        top, bottom = rows[0][0].baseline, rows[-1][0].baseline
        return [y for y, left, right in self.horizontal if top < y < bottom and left - 1 < x < right + 1]

    def walls(self, row: Sequence[Span]) -> list[float]:
        """Return where vertical rules cross the row, if they enclose it in cells."""
        y = row[0].baseline - row[0].size / 3
        walls = _distinct(x for x, top, bottom in self.vertical if top < y < bottom)
        return walls if len(walls) > 2 and walls[0] < row[0].left + 1 and row[-1].right - 1 < walls[-1] else []

    def tables_side_by_side(self, rows: _Rows) -> list[tuple[list[Span], "Rules"]]:
        """Return each table's spans and rules if the rows run through several ruled tables, and otherwise nothing."""
        top, bottom = rows[0][0].baseline - 2 * rows[0][0].size, rows[-1][0].baseline + rows[-1][0].size
        extents = merge_extents(
            ((left, right) for y, left, right in self.horizontal if top < y < bottom), _DOUBLE_RULE_POINTS
        )
        if len(extents) < 2:
            return []
        spans = list(chain.from_iterable(rows))
        tables = [
            (inside, self._walls_between(left - _DOUBLE_RULE_POINTS, right + _DOUBLE_RULE_POINTS))
            for left, right in extents
            if (inside := [span for span in spans if span.left < right and left < span.right])
        ]
        # The rules under a single table's columns or group headers leave its row labels out, or span one column each.
        is_partition = Counter(span for table, _ in tables for span in table) == Counter(spans)
        have_columns = all(sum(len(row) > 1 for row in rows_of(table)) > 1 for table, _ in tables)
        return tables if len(tables) > 1 and is_partition and have_columns else []

    def _walls_between(self, left: float, right: float) -> "Rules":
        return self._replace(vertical=[wall for wall in self.vertical if left < wall[0] < right])


def merge_extents(extents: Iterable[_Extent], min_gap: float) -> list[_Extent]:
    """Return the extents from left to right, with those that overlap or are closer than `min_gap` as one."""
    result: list[_Extent] = []
    for left, right in sorted(extents):
        if result and left - result[-1][1] < min_gap:
            result[-1] = result[-1][0], max(result[-1][1], right)
        else:
            result.append((left, right))
    return result


def _distinct(positions: Iterable[float]) -> list[float]:
    """Return the positions in order, with one for each double rule."""
    return [x for before, x in pairwise([-math.inf, *sorted(positions)]) if x - before > _DOUBLE_RULE_POINTS]


@dataclass
class CellLines:
    """The lines of one cell, and the first and last of the columns that it covers."""

    first: int
    last: int
    lines: list[Span] = field(default_factory=list)
    rowspan: int = 1


class _MergedCell(NamedTuple):
    """A cell that covers the rows whose baselines are between two heights."""

    cell: CellLines
    top: float
    bottom: float


class Table(NamedTuple):
    rows: list[list[CellLines]]
    """Each row has a cell for every column that no other cell covers."""
    width: int


def count_table_rows(rows: _Rows, rules: Rules) -> int:
    """Return how many of these rows, which share a gutter, can belong to the table that the first one starts."""
    frames = [walls[:: len(walls) - 1] if (walls := rules.walls(row)) else [] for row in rows]
    count = 1
    for index, (above, row) in enumerate(pairwise(rows), 1):
        step = (row[0].baseline - above[0].baseline) / row[0].size
        if len(frames[index]) != len(frames[0]) or math.dist(frames[index], frames[0]) > _DOUBLE_RULE_POINTS:
            break
        if not frames[0] and (step > _MAX_ROW_STEP or index - count > 2 or _is_foreign(row, rows[:count], step)):
            break
        is_wrapped = step < _MAX_WRAP_STEP and (row[0].left > rows[0][0].right or row[0].text[0].islower())
        if frames[0] or len(row) > 1 or (count == index and is_wrapped):
            count = index + 1
    return count


def _is_foreign(row: Sequence[Span], table: _Rows, step: float) -> bool:
    """Return whether a row below a table with no walls is a heading, a sentence, code or another table's top."""
    first = table[0][0]
    if row[0].size > 1.15 * max(span.size for span in table[0]):
        return True
    if all(span.is_monospaced for span in row) and row[0].left < first.right and not table[-1][0].is_monospaced:
        return True
    if step < _MAX_WRAP_STEP:
        return False
    if len(row) == 1:
        return row[0].text[-1] == "." and row[0].left < first.right
    earlier = list(chain.from_iterable(table[-_ALIGNED_ROWS:]))
    is_aligned = all(any(span.left < other.right and other.left < span.right for other in earlier) for span in row)
    return len(table) > 2 and not is_aligned and len(row) != max(map(len, table))


def read_table(rows: _Rows, rules: Rules) -> Table | None:
    """Return the table, or None if the rows are code, a list of definitions, or text with wide spaces."""
    if len(rows) < 2:
        return None
    rows = [_with_currency_joined(row) for row in rows]
    walls = list(map(rules.walls, rows))
    # Where walls separate all cells, a span stands for the whole room between its two walls.
    rooms = [[_room(span, row_walls) for span in row] for row, row_walls in zip(rows, walls, strict=True) if row_walls]
    is_grid = len(rooms) == len(rows) and all(len(set(row)) == len(row) for row in rooms)
    columns = list(pairwise(_distinct(chain.from_iterable(walls)))) if is_grid else _columns(rows)
    if not 2 <= len(columns) <= _MAX_COLUMNS:
        return None
    borders = rules.borders(rows, sum(columns[-1]) / 2)
    is_marked = is_grid or bool(borders) or all(span.is_bold and not span.is_monospaced for span in rows[0])
    if not is_marked and _is_text(rows, columns):
        return None
    extents = rooms if is_grid else [[(span.left, span.right) for span in row] for row in rows]
    lines = [_cells(*pair, columns) for pair in zip(rows, extents, strict=True)]
    if is_grid:
        edges = [_distinct(rules.borders(rows, left + 1.5)) for left, _ in columns]
        if merged := _cells_across_borders(lines, edges):
            borders = _distinct(chain(borders, *edges))
    else:
        merged = list(_centered_labels(lines))
    taken = {span for cell, _, _ in merged for span in cell.lines}
    lines = [rest for line in lines if (rest := [cell for cell in line if cell.lines[0] not in taken])]
    table = _with_wrapped_lines_joined(lines, borders) if lines else []
    covering = _add_merged_cells(table, merged)
    if sum(len(row) > 1 for row in table) < 2:
        return None
    if not is_grid:
        _widen_group_headers(table, columns)
    return Table([_with_empty_cells(*pair, len(columns)) for pair in zip(table, covering, strict=True)], len(columns))


def _is_text(rows: _Rows, columns: Sequence[_Extent]) -> bool:
    """Return whether the rows are code, terms with wrapped definitions, or loose lines whose spaces line up."""
    spans = list(chain.from_iterable(rows))
    if sum(len(span.text) for span in spans if span.is_monospaced) > 0.7 * sum(len(span.text) for span in spans):
        return True
    if len(columns) == 2 and is_prose([span for span in spans if span.left >= columns[1][0] - 1]):
        return True
    return sum(len(row) > 1 for row in rows) < 4 and 2 * sum(span.text[0].islower() for span in spans) > len(spans)


def _room(span: Span, walls: Sequence[float]) -> _Extent:
    index = min(max(bisect(walls, (span.left + span.right) / 2), 1), len(walls) - 1)
    return walls[index - 1] + _DOUBLE_RULE_POINTS, walls[index] - _DOUBLE_RULE_POINTS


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


def _columns(rows: _Rows) -> list[_Extent]:
    """Return the columns of the fullest rows. Other rows may widen them, or add one at either side."""
    most = max(map(len, rows))
    fullest = [row for row in rows if len(row) == most]
    columns = [(min(s.left for s in spans), max(s.right for s in spans)) for spans in zip(*fullest, strict=True)]
    if any(before[1] > after[0] for before, after in pairwise(columns)):
        columns = [(span.left, span.right) for span in fullest[-1]]
    for row in rows[len(rows[0]) < len(columns) - 1 :]:
        for span in row:
            overlapped = [
                index for index, (left, right) in enumerate(columns) if span.left < right and left < span.right
            ]
            if len(overlapped) == 1:
                left, right = columns[overlapped[0]]
                columns[overlapped[0]] = min(span.left, left), max(span.right, right)
            elif len(row) > 1 and (span.right < columns[0][0] or span.left > columns[-1][1]) and not overlapped:
                neighbor, outer = (row[1], columns[0]) if span is row[0] else (row[-2], columns[-1])
                if neighbor.left < outer[1] and outer[0] < neighbor.right:
                    columns = sorted([*columns, (span.left, span.right)])
    return columns


def _cells(row: Sequence[Span], extents: Sequence[_Extent], columns: Sequence[_Extent]) -> list[CellLines]:
    """Place each span in the columns that its extent overlaps, or else in the nearest."""
    cells: list[CellLines] = []
    for span, (start, end) in zip(row, extents, strict=True):
        distances = [max(left - end, start - right, 0) for left, right in columns]
        least = min(distances)
        covered = [index for index, distance in enumerate(distances) if distance == least]
        if cells and covered[0] <= cells[-1].last:
            cells[-1].lines.append(span)
            cells[-1].last = max(cells[-1].last, covered[-1])
        else:
            cells.append(CellLines(covered[0], covered[-1], [span]))
    return cells


def _cells_across_borders(lines: Sequence[list[CellLines]], edges: Sequence[list[float]]) -> list[_MergedCell]:
    """Return the cells of a grid that another column's border would cross. `edges` has each column's borders."""
    if len({cell.first for line in lines for cell in line}) < len(edges):
        return []  # An empty column may be the gap between two tables, whose borders are unrelated.
    borders = _distinct(chain.from_iterable(edges))
    merged: dict[tuple[int, int], _MergedCell] = {}
    for cell in chain.from_iterable(lines):
        index = bisect(edges[cell.first], cell.lines[0].baseline)
        top, bottom = [-math.inf, *edges[cell.first], math.inf][index : index + 2]
        if bisect(borders, top + _DOUBLE_RULE_POINTS) < bisect(borders, bottom - _DOUBLE_RULE_POINTS):
            empty = _MergedCell(CellLines(cell.first, cell.last), top, bottom)
            merged.setdefault((cell.first, index), empty).cell.lines.extend(cell.lines)
    return list(merged.values())


def _centered_labels(lines: Sequence[list[CellLines]]) -> Iterator[_MergedCell]:
    """Yield the labels that are centered on the whole rows that are drawn between them and the next label."""
    drawn = sorted(chain.from_iterable(lines), key=lambda cell: cell.lines[0].order)
    starts = [index for index, cell in enumerate(drawn) if cell.last == 0]
    for start, stop in pairwise([*starts, len(drawn)]):
        label, values = drawn[start].lines[0], [cell.lines[0] for cell in drawn[start + 1 : stop]]
        if values and values[0].baseline < label.baseline - label.size / 3:
            rows, top, bottom = rows_of(values), values[0].baseline, values[-1].baseline
            is_row_by_row = list(chain.from_iterable(rows)) == values and min(map(len, rows)) > 1
            if is_row_by_row and abs((top + bottom) / 2 - label.baseline) < label.size / 2:
                yield _MergedCell(CellLines(0, 0, drawn[start].lines), top - 1, bottom + 1)


def _add_merged_cells(rows: Sequence[list[CellLines]], merged: Iterable[_MergedCell]) -> list[list[CellLines]]:
    """Put each cell in the first row that it covers, and return for each row the merged cells that cover it."""
    heights = [row[0].lines[0].baseline for row in rows]
    covering: list[list[CellLines]] = [[] for _ in rows]
    for cell, top, bottom in merged if rows else ():
        first = min(bisect(heights, top), len(rows) - 1)
        cell.rowspan = max(bisect(heights, bottom) - first, 1)
        insort(rows[first], cell, key=lambda cell: cell.first)
        for others in covering[first : first + cell.rowspan]:
            others.append(cell)
    return covering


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
    phrases = {cell.first for cell in row if " " in cell.lines[-1].text}
    if not phrases.issuperset(cell.first for cell in line):
        return False
    are_lowercase = all(text[0].islower() for text in texts)
    if line[0].first == 0:
        return are_lowercase and (len(line) < len(row) or row[0].lines[0].text[0].isupper())
    return are_lowercase or len(line) == 1


def _widen_group_headers(rows: Sequence[list[CellLines]], columns: Sequence[_Extent]) -> None:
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


def _with_empty_cells(row: Sequence[CellLines], merged: Sequence[CellLines], width: int) -> list[CellLines]:
    covered = {column for cell in (*row, *merged) for column in range(cell.first, cell.last + 1)}
    empty = [CellLines(column, column) for column in range(width) if column not in covered]
    return sorted([*row, *empty], key=lambda cell: cell.first)
