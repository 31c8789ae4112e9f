"""Turns a grid of cells into row blocks, in which each value has the headers of its row and column.

Few formats mark every header, and many tables have lost their merged cells. What is not marked is inferred from
where the grid has numbers, periods, units and gaps.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile, zip_longest
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from attrspec.documents.blocks import Block, Cell
from attrspec.documents.scales import CURRENCY, is_scale_note, scale_in

MAX_COLUMN_SPAN = 100
_MAX_HEADER_ROWS = 6
_MAX_SECTION_DEPTH = 3

_NUMBER = re.compile(rf"[-–−+(~<>≈≤≥ ]*+(?:[A-Z]{{0,3}}{CURRENCY})?[-–−( ]*+\.?\d[\d.,' ]*+(?:\D{{0,8}}|\W+[\d.,]+\W*)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_PERIOD = re.compile(
    rf"(?<![\d$€£.,])(?:19|20)\d\d(?![\d%]|[.,]\d)|\b(?:FY|[QH])[ ']?\d|\b{_MONTH} \d|\d[ -]{_MONTH}"
    r"|\d\d?/\d\d?/\d\d|\b(?:years?|months|quarters?|weeks)[ -]end|\bfiscal\b|\bas (?:of|at)\b",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?:sub-?|grand )?total\b", re.IGNORECASE)
_NEVER_SCALED = re.compile(r"%|\bper ?cent|\bper[ -](?:\w+ ){0,2}(?:share|unit)\b|\bEPS\b|^notes?$", re.IGNORECASE)
_HAS_UNIT = re.compile(r"\d[^%A-Za-z]*+[%A-Za-z]")


class TableCell(NamedTuple):
    """A cell as its format gives it. As in HTML, the places that a merged cell covers have no cells of their own."""

    text: str
    rowspan: int = 1
    colspan: int = 1
    is_header: bool = False
    start: int = 0
    """With `end`, the cell's span in the document's text. `DocumentBuilder` sets both."""
    end: int = 0
    continued: tuple[tuple[int, int], ...] = ()
    """The span of each further line, if other cells come between its lines. Each becomes a `Cell` of its own."""


class TableRow(NamedTuple):
    start: int
    end: int
    cells: Sequence[TableCell]


class _Column(NamedTuple):
    headers: tuple[str, ...]
    scale: str
    is_ratio: bool


_EMPTY = TableCell("")
_IS_HEADER = attrgetter("is_header")
_GridRow: TypeAlias = list[TableCell]
"""The cell in each column. A merged cell is repeated in every place that it covers."""


def row_blocks(rows: Sequence[TableRow], headings: tuple[str, ...], caption: str, nearby: Iterable[str]) -> list[Block]:
    """Return a block for each row that has text. `nearby` has the lines that may give the scale, nearest first."""
    grid = _expand_spans([row.cells for row in rows])
    title_count = sum(1 for _ in takewhile(_is_title, grid[:-1][:_MAX_HEADER_ROWS]))
    header_count = _count_header_rows(grid[title_count:])
    title_count = title_count if header_count else 0
    titles = [text for row in grid[:title_count] for text in _texts(row)[:1]]
    header_rows, body = grid[title_count : title_count + header_count], grid[title_count + header_count :]
    label_count = _count_label_columns(header_rows, body)
    corner = [text for row in header_rows for text in _texts(row[:label_count])]
    table_scale = _first_scale([*corner, *titles, caption, *nearby])
    caption = " ".join(_distinct([caption, *titles]))

    filled = [row for row in rows if _texts(row.cells)]
    starts = [row.start for row in filled]
    cells: list[list[Cell]] = [[] for _ in filled]
    scales: list[set[str]] = [set() for _ in filled]
    for value, row_headers, column_headers, scale in _labelled_values(header_rows, body, label_count, table_scale):
        # A value that is merged over several rows is given once for each, in the block that has its text.
        index = bisect_right(starts, value.start) - 1
        for start, end in ((value.start, value.end), *value.continued):
            cells[index].append(Cell(start, end, row_headers, column_headers, scale))
        if _is_bare_number(value.text):
            scales[index].add(scale)
    return [
        Block("row", row.start, row.end, headings, caption, min(scale) if len(scale) == 1 else "", tuple(row_cells))
        for row, row_cells, scale in zip(filled, cells, scales, strict=True)
    ]


def _labelled_values(
    header_rows: Sequence[_GridRow], body: Sequence[_GridRow], label_count: int, table_scale: str
) -> Iterator[tuple[TableCell, tuple[str, ...], tuple[str, ...], str]]:
    """Yield each value in the body with its row headers, its column headers and its scale."""
    columns = _columns(header_rows, label_count, len(body[0])) if body else []
    sections, labels = _Sections(), [""] * label_count
    for row, below in zip_longest(body, body[1:]):
        if not _texts(row):
            sections.close()
        elif below and label_count and _is_title(row):
            sections.open(row[0].text)
        elif below and header_rows and _repeats_header(row, below, header_rows):
            header_rows = _with_header_replaced(header_rows, row)
            columns = _columns(header_rows, label_count, len(row))
        else:
            # An outer label is often written only in the first row of its group.
            outer = [cell.text or above for cell, above in zip(row, labels[:-1], strict=False)]
            labels = [*outer, row[label_count - 1].text] if label_count else []
            section_labels = sections.labels_for("".join(labels[:1]))
            row_headers = _row_headers(section_labels, columns, labels)
            row_scale = _first_scale([*labels, *reversed(section_labels)])
            for value, covered in _values(row, label_count):
                column = columns[covered[0]]
                headers = (
                    column.headers if len(covered) == 1 else _distinct(chain(*(columns[at].headers for at in covered)))
                )
                scale = row_scale or column.scale or table_scale
                is_scaled = scale and not column.is_ratio and _is_bare_number(value.text)
                is_scaled = is_scaled and not any(map(_is_ratio, (*section_labels[-1:], *labels)))
                yield value, row_headers, headers, scale if is_scaled else ""


def _expand_spans(rows: Sequence[Sequence[TableCell]]) -> list[_GridRow]:
    """Return a rectangular grid, in which a merged cell is repeated in every place that it covers."""
    grid: list[_GridRow] = []
    from_above: dict[int, tuple[TableCell, int]] = {}
    for number, cells in enumerate(rows):
        places = {column: cell for column, (cell, stop) in from_above.items() if number < stop}
        if not places and all(cell.rowspan == cell.colspan == 1 for cell in cells):
            grid.append(list(cells) or [_EMPTY])
            continue
        column = 0
        for cell in cells:
            while column in places:
                column += 1
            for _ in range(min(max(cell.colspan, 1), MAX_COLUMN_SPAN)):
                places[column] = cell
                if cell.rowspan > 1:
                    from_above[column] = cell, number + cell.rowspan
                column += 1
        grid.append([places.get(column, _EMPTY) for column in range(max(places, default=0) + 1)])
    width = max(map(len, grid), default=0)
    return [row + [_EMPTY] * (width - len(row)) for row in grid]


def _texts(cells: Iterable[TableCell]) -> list[str]:
    return [cell.text for cell in cells if cell.text]


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))


def _first_scale(texts: Iterable[str]) -> str:
    return next(filter(None, map(scale_in, texts)), "")


def _is_amount(text: str) -> bool:
    """Return whether the text is a number, with its sign, currency or unit. A year or a date is not."""
    return bool(_NUMBER.fullmatch(text)) and not _PERIOD.search(text) and not scale_in(text)


def _has_amounts(row: _GridRow) -> bool:
    return any(_is_amount(cell.text) for cell in row[1:])


def _is_title(row: _GridRow) -> bool:
    """Return whether a row of several columns has text only in its first cell, as a title or a section's label has."""
    return len(row) > 1 and row[0].rowspan == 1 and all(not cell.text or cell is row[0] for cell in row[1:])


def _is_marked(row: _GridRow) -> bool:
    return any(map(_IS_HEADER, row[len(row) > 1 :])) and all(cell.is_header for cell in row[1:] if cell.text)


def _count_header_rows(grid: Sequence[_GridRow]) -> int:
    if len(grid) < 2 or not _starts_with_header(grid):
        return 0
    count = 1
    while count < min(len(grid) - 1, _MAX_HEADER_ROWS) and _continues_header(grid, count):
        count += 1
    return count


def _starts_with_header(grid: Sequence[_GridRow]) -> bool:
    first = grid[0]
    if len(first) == 1:
        return _is_marked(first)
    if not first[0].text or is_scale_note(first[0].text):
        return True
    if len(first) > 2:
        amounts = sum(_is_amount(cell.text) for cell in first[1:])
        only_labels_are_marked = first[0].is_header and not first[-1].is_header
        return _is_marked(first) or not (only_labels_are_marked or 2 * amounts >= len(_texts(first[1:])))
    # Two columns may be keys and values. Markdown marks their first pair as a header, since it must mark a row.
    if _is_amount(first[1].text) or first[0].text.endswith(":"):
        return False
    values = _texts(row[1] for row in grid[1:])
    units = {re.sub(r"[\W\d]", "", value) for value in values}
    is_one_measure = len(units) == 1 and 2 * sum(map(_is_amount, values)) > len(values)
    return _is_marked(first) or (is_one_measure and not first[0].is_header)


def _continues_header(grid: Sequence[_GridRow], index: int) -> bool:
    row, above = grid[index], grid[index - 1]
    if _is_title(row):
        return is_scale_note(row[0].text)
    if _is_marked(row) or (row[0] is above[0] and row[0].rowspan > 1):
        return True
    names = _texts(row[1:])
    if is_scale_note(row[0].text) and not any(_is_amount(name) and _is_bare_number(name) for name in names):
        return True
    if _has_amounts(row) or not names:
        return False
    if all(map(is_scale_note, names)):
        return True
    below = grid[index + 1 : index + 1 + _MAX_HEADER_ROWS]
    numeric = [column for column in range(1, len(row)) if any(_is_amount(lower[column].text) for lower in below)]
    if not row[0].text:
        return bool(numeric) or _lacks_names(above[1:])
    # A row with a label is a header only if it gives columns of amounts the names that they lack so far.
    return _lacks_names([above[column] for column in numeric]) and all(re.search(r"[\w$€£%]", name) for name in names)


def _lacks_names(header: Sequence[TableCell]) -> bool:
    return len(set(_texts(header))) < len(header)


def _repeats_header(row: _GridRow, below: _GridRow, header_rows: Sequence[_GridRow]) -> bool:
    """Return whether a row in the body is a new header, as when a second year's figures follow the first's."""
    if _is_marked(row):
        return not _has_amounts(row)
    if row[0].text or not (names := _texts(row[1:])):
        return False
    known = {cell.text for header in header_rows for cell in header}
    are_headers = all(name in known or _PERIOD.search(name) or is_scale_note(name) for name in names)
    return are_headers and not _has_amounts(row) and any(_texts(below))


def _with_header_replaced(header_rows: Sequence[_GridRow], new: _GridRow) -> list[_GridRow]:
    """Return the header with `new` in place of the row that is most like it."""

    def features(row: _GridRow) -> set[object]:
        names = _texts(row[1:])
        return {*names, len(set(names)), *("a period" for name in names if _PERIOD.search(name))}

    replaced = max(reversed(header_rows), key=lambda row: len(features(row) & features(new)))
    return [new if row is replaced else row for row in header_rows]


def _count_label_columns(header_rows: Sequence[_GridRow], body: Sequence[_GridRow]) -> int:
    """Return how many columns at the left identify a row: the first, and the next ones until the rows differ."""
    rows = [row for row in body if not _is_title(row)]
    if not rows or len(rows[0]) == 1 or (len(body) == 1 and _is_amount(rows[0][0].text)):
        return 0
    count = 1
    while count < len(rows[0]) - 1:
        names, following = [row[count - 1].text for row in rows], _texts(row[count] for row in rows)
        is_marked = all(row[count].is_header for row in rows)
        is_merged = any(
            row[count - 1].rowspan > 1 or row[count - 1] is row[count] for row in [*header_rows[-1:], *rows]
        )
        is_index = all(name.rstrip(".").isdecimal() and len(name) < 4 for name in names)
        is_ambiguous = len({tuple(cell.text for cell in row[:count]) for row in rows}) < len(rows) or "" in names
        are_words = 2 * len(following) > len(rows) and not any(map(_is_amount, following))
        if not (is_marked or (are_words and (is_merged or is_index or is_ambiguous))):
            break
        count += 1
    return count


def _columns(header_rows: Sequence[_GridRow], label_count: int, width: int) -> list[_Column]:
    has_spans = any(cell.colspan > 1 for row in header_rows for cell in row)
    levels = []
    for index, row in enumerate(header_rows):
        names: Sequence[str] = [cell.text for cell in row[label_count:]]
        if not has_spans:
            names = _spread(names, is_lowest=not any(_texts(lower[1:]) for lower in header_rows[index + 1 :]))
        levels.append([*(cell.text for cell in row[:label_count]), *names])
    columns = (_distinct(level[column] for level in levels) for column in range(width))
    return [_Column(headers, _first_scale(headers), any(map(_is_ratio, headers))) for headers in columns]


def _spread(names: Sequence[str], is_lowest: bool) -> Sequence[str]:
    """Return a header row with each name repeated over the columns that its lost merged cell covered."""
    filled = [column for column, name in enumerate(names) if name]
    if len(filled) == 1 and (not is_lowest or is_scale_note(names[filled[0]])):
        return [names[filled[0]]] * len(names)
    if len(filled) < 2 or 2 * len(filled) > len(names) + 1:
        return names
    share, remainder = divmod(len(names), len(filled))
    if not remainder and all(column // share == rank for rank, column in enumerate(filled)):
        return [names[filled[column // share]] for column in range(len(names))]
    if filled[0] == 0:
        return [names[max(left for left in filled if left <= column)] for column in range(len(names))]
    return names


def _row_headers(sections: Sequence[str], columns: Sequence[_Column], labels: Sequence[str]) -> tuple[str, ...]:
    """Return the row's sections, and then each of its labels after the header of the label's column."""
    texts = [
        *sections,
        *(text for column, label in zip(columns, labels, strict=False) for text in (*column.headers, label)),
    ]
    return _distinct(text.rstrip(": ") for text in texts if not is_scale_note(text))


def _values(row: _GridRow, label_count: int) -> Iterator[tuple[TableCell, list[int]]]:
    """Yield each cell that has a value, with the columns that it covers."""
    covered: dict[int, list[int]] = {}
    for column in range(label_count, len(row)):
        if row[column].text and not (label_count and row[column] is row[label_count - 1]):
            covered.setdefault(id(row[column]), []).append(column)
    yield from ((row[columns[0]], columns) for columns in covered.values())
    if not covered and row[0].text:
        yield row[0], [0]


def _is_bare_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and not _HAS_UNIT.search(text)


def _is_ratio(label: str) -> bool:
    """Return whether the label is that of values which a table's scale is not for, such as earnings per share."""
    return bool(_NEVER_SCALED.search(label)) and not scale_in(label)


class _Sections:
    """The labels of the section rows, such as "Current assets:", that apply to the next row."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self._just_opened = 0

    def open(self, label: str) -> None:
        """Start a section. It is inside a section that has no rows yet, and otherwise replaces the innermost one."""
        outer = self.labels[-self._just_opened :] if self._just_opened else self.labels[:-1]
        self.labels = [*outer, label][-_MAX_SECTION_DEPTH:]
        self._just_opened += 1

    def close(self) -> None:
        if not self._just_opened:
            self.labels = []

    def labels_for(self, row_label: str) -> list[str]:
        """Return the sections of the next row of values. A total ends the section that it names, or the innermost."""
        self._just_opened, labels = 0, self.labels
        if total := _TOTAL.match(row_label):
            name, names = (
                row_label[total.end() :].strip(": ").casefold(),
                [text.strip(": ").casefold() for text in labels],
            )
            labels = labels[: names.index(name) + 1] if name in names else labels
            self.labels = labels[:-1]
        return labels
