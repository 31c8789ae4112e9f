"""Puts a page's spans in reading order, as lines and tables.

The order of drawing is nearly always the order of reading, so it is kept within each stretch of text. Positions decide
between stretches, and wherever consecutive rows share a gutter: a vertical strip without text, with text on both sides.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import attrgetter
from typing import TypeAlias

from attrspec.documents.pdf.prose import LIST_MARKER, count_wraps, is_prose, runs_on
from attrspec.documents.pdf.spans import Span, joined, rows_of
from attrspec.documents.pdf.tables import Rules, Table, count_table_rows, merge_extents, read_table

Element: TypeAlias = Span | Table
_Rows: TypeAlias = Sequence[list[Span]]

_MIN_GUTTER = 0.6
_MAX_MARKER_GAP, _MAX_NUMBER_GAP = 3, 12
_COLUMN_LINES = 8
"""A jump up by this many font sizes, and to the right, starts a new column."""
_COLUMN_SPANS, _MIN_COLUMN_WRAPS = 100, 3
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


def arrange(spans: Sequence[Span], rules: Rules) -> list[Element]:
    """Return the page's lines and tables in reading order, followed by its asides."""
    numbers = set(_every_fifth_line_number(spans))
    columns = _columns_as_drawn([span for span in spans if not span.is_aside and span not in numbers])
    asides = map(joined, rows_of(span for span in spans if span.is_aside))
    return [*chain.from_iterable(_arrange(column, rules) for column in columns), *asides]


def _every_fifth_line_number(spans: Sequence[Span]) -> Iterator[Span]:
    """Yield the multiples of 5 that count the lines of the text to their right. They may be drawn far from it."""
    aligned = defaultdict(list)
    for span in spans:
        if span.text.isdecimal() and len(span.text) < 6:
            aligned[round(span.right / span.size)].append(span)
    for numbers in (group for group in aligned.values() if len(group) > 1):
        first, last = numbers[0], numbers[-1]
        beside = (span for span in spans if 0 < span.left - first.right < _MAX_NUMBER_GAP * first.size)
        lines = _lines(span for span in beside if first.baseline < span.baseline - span.size / 2 < last.baseline)
        if len(lines) == int(last.text) - int(first.text) == 5 * (len(numbers) - 1) and is_prose(lines):
            yield from numbers


def _columns_as_drawn(spans: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """Split the spans where drawing jumps from the foot of a column of text to the head of the next."""
    start = 0
    for index, (last, first) in enumerate(pairwise(spans), 1):
        if last.baseline - first.baseline > _COLUMN_LINES * last.size and first.left > last.right - last.size:
            before = (
                span for span in spans[max(start, index - _COLUMN_SPANS) : index] if span.baseline >= first.baseline
            )
            after = (span for span in spans[index : index + _COLUMN_SPANS] if span.baseline <= last.baseline)
            if count_wraps(_lines(before)) + count_wraps(_lines(after)) >= _MIN_COLUMN_WRAPS:
                yield spans[start:index]
                start = index
    yield spans[start:]


def _arrange(spans: Sequence[Span], rules: Rules) -> list[Element]:
    rows = [_with_text_joined(row) if len(row) > 1 else row for row in rows_of(spans)]
    lines: list[Span] = []
    stretches: list[tuple[float, Sequence[Element]]] = []
    start = 0
    while start < len(rows):
        stop, gutters = _shared_gutters(rows, start) if len(rows[start]) > 1 else (start + 1, [])
        if stop == start + 1:
            row = rows[start]
            lines.append(joined(row[::-1] if len(row) > 1 and _RIGHT_TO_LEFT.search(row[0].text) else row))
        elif in_columns := _read_columns(rows[(top := _top_of_columns(rows, start, lines)) : stop], gutters, rules):
            stretches.append((rows[top][0].baseline, in_columns))
            del lines[len(lines) - (start - top) :]
        else:
            stop = start + count_table_rows(rows[start:stop], rules)
            is_heading_row = (
                start and lines and rows[start - 1] == [lines[-1]] and _hangs_over(lines[-1], rows[start:stop])
            )
            if table := read_table(rows[start - bool(is_heading_row) : stop], rules):
                stretches.append((rows[start][0].baseline, [table]))
                del lines[len(lines) - bool(is_heading_row) :]
            else:
                lines += chain.from_iterable(rows[start:stop])
        start = stop
    stretches += ((stretch[0].baseline, stretch) for stretch in _stretches(lines))
    return [element for _, stretch in sorted(stretches, key=lambda pair: pair[0]) for element in stretch]


def _with_text_joined(row: list[Span]) -> list[Span]:
    """Join the words of a loosely justified line, and a list item's marker to its text, as they are no table cells."""
    gaps = [after.left - before.right for before, after in pairwise(row)]
    is_even = len(gaps) > 1 and max(gaps) - min(gaps) < 1.5 and row[-1].order - row[0].order == len(gaps)
    if is_even and 2 * sum(span.text[0].islower() for span in row) > len(row):
        return [joined(row)]
    marker, text = row[:2]
    if LIST_MARKER.fullmatch(marker.text) and text.left - marker.right < _MAX_MARKER_GAP * text.size:
        return [joined(row[:2]), *row[2:]]
    return row


def _top_of_columns(rows: _Rows, start: int, lines: Sequence[Span]) -> int:
    """Return the first row of the columns that are side by side from `start` on, as a later one may begin higher."""
    first = rows[start][0]
    for line in reversed(lines):
        if rows[start - 1] != [line] or line.left < first.right or line.order < first.order:
            break
        start -= 1
    return start


def _hangs_over(line: Span, rows: _Rows) -> bool:
    """Return whether a line is just above the table's later columns, as a header that spans them is."""
    first, last = rows[0][0], rows[-1][0]
    labels_end = last.right if first.left > last.right else first.right - line.size
    is_near = line.left > labels_end and first.baseline - line.baseline < 2 * line.size
    return is_near and not line.text[0].islower() and line.text[-1] != "."


def _shared_gutters(rows: _Rows, start: int) -> tuple[int, list[float]]:
    """Return where the rows from `start` on stop having a gutter in common, and the middle of each such gutter."""
    inked: list[tuple[float, float]] = []
    stop = start
    for row in rows[start:]:
        merged = merge_extents([*inked, *((span.left, span.right) for span in row)], _MIN_GUTTER * rows[start][0].size)
        if len(merged) == 1:
            break
        inked, stop = merged, stop + 1
    return max(stop, start + 1), [(before[1] + after[0]) / 2 for before, after in pairwise(inked)]


def _read_columns(rows: _Rows, gutters: Sequence[float], rules: Rules) -> list[Element]:
    """Return the rows' content if a gutter separates two tables, two texts, or text and line numbers. Else nothing."""
    if tables := rules.tables_side_by_side(rows):
        return [element for table, its_rules in tables for element in _arrange(table, its_rules)]
    spans = list(chain.from_iterable(rows))
    strips = [[span for span in spans if left < span.left < right] for left, right in pairwise([-1e9, *gutters, 1e9])]
    for numbers, text in [*pairwise(strips), *pairwise(reversed(strips))]:
        if _are_line_numbers(numbers, text):
            return _arrange([span for strip in strips if strip is not numbers for span in strip], rules)
    for gutter, (before, after) in zip(gutters, pairwise(strips), strict=True):
        left, right = [span for span in spans if span.left < gutter], [span for span in spans if span.left > gutter]
        is_drawn_apart = len(before) > 2 and max(span.order for span in left) < min(span.order for span in right)
        # A rule across the gutter marks a table whose cells have wrapped text.
        if (any if is_drawn_apart else all)(is_prose(_lines(strip)) for strip in (before, after)) and not rules.borders(
            rows, gutter
        ):
            first, second = (right, left) if _RIGHT_TO_LEFT.search(before[0].text) else (left, right)
            return _arrange(first, rules) + _arrange(second, rules)
    return []


def _lines(spans: Iterable[Span]) -> list[Span]:
    return [joined(row) for row in rows_of(spans)]


def _are_line_numbers(numbers: Sequence[Span], text: Sequence[Span]) -> bool:
    """Return whether the spans count the text's lines. Unlike the numbers of rows, some then fall within a sentence."""
    if len(numbers) < 2 or not all(span.text.isdecimal() and len(span.text) < 6 for span in numbers):
        return False
    steps = {int(below.text) - int(above.text) for above, below in pairwise(numbers)}
    if len(steps) > 1 or steps.pop() not in (1, 2, 3, 5, 10):
        return False
    continuations = [below for above, below in pairwise(_lines(text)) if runs_on(above, below) and len(above.text) > 30]
    numbered = sum(any(abs(line.baseline - n.baseline) < line.size / 2 for n in numbers) for line in continuations)
    return 5 * numbered >= len(numbers)


def _stretches(spans: Sequence[Span]) -> Iterator[list[Span]]:
    """Yield the sequences of lines that were drawn one below the other."""
    stretch: list[Span] = []
    for span in sorted(spans, key=attrgetter("order")):
        step = (span.baseline - stretch[-1].baseline) / span.size if stretch else 1
        if abs(step) < 0.6:
            stretch[-1] = joined([stretch[-1], span])
        elif 0 < step < 2.5:
            stretch.append(span)
        else:
            yield stretch
            stretch = [span]
    if stretch:
        yield stretch
