"""Finds a document's running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrspec.documents.pdf.spans import Span, rows_of

_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:(\d{1,4})|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_MAX_ROWS = 3
_MIN_GAP = 1.6


def set_margins_aside(pages: Sequence[list[Span]], body_size: float) -> None:
    """Remove the page numbers and the repeats of each header and footer, and mark its first appearance as an aside.

    These are rows at the top or bottom that have a page number, or that recur at that height with other numbers.
    """
    edges = [row for page in pages for row in _edge_rows(page) if row[0].size < 1.3 * body_size]
    forms = Counter(map(_form, edges))
    offsets = Counter(offset for row in edges for offset in set(map(_page_offset, row)))
    often = max(2, min(len(pages) / 3, 5))
    seen: set[str] = set()
    removed: set[Span] = set()
    for row in edges:
        numbers = [span for span in row if (offset := _page_offset(span)) is not None and offsets[offset] > 1]
        if numbers or forms[_form(row)] >= often or (len(row) == 1 and _page_offset(row[0]) is not None):
            for span in row:
                span.is_aside = True
                if span in numbers or span.text in seen:
                    removed.add(span)
                seen.add(span.text)
    for page in pages:
        page[:] = [span for span in page if span not in removed]


def _form(row: Sequence[Span]) -> tuple[str, int]:
    return _DIGITS.sub("0", " ".join(span.text for span in row)), round(row[0].baseline)


def _page_offset(span: Span) -> int | None:
    """Return how far the page number that the span shows is ahead of the page's position, or None if it is none."""
    if not (match := _PAGE_NUMBER.fullmatch(span.text)):
        return None
    return int(match[1]) - span.page if match[1] else 0


def _edge_rows(page: Sequence[Span]) -> Iterator[list[Span]]:
    """Yield the few rows at the top and at the bottom that a gap separates from the rest of the page."""
    rows = rows_of(span for span in page if not span.is_aside)
    top = _count_set_apart(rows)
    yield from rows[:top]
    yield from rows[::-1][: min(_count_set_apart(rows[::-1]), len(rows) - top)]


def _count_set_apart(inward: Sequence[Sequence[Span]]) -> int:
    gaps = [abs(outer[0].baseline - inner[0].baseline) for outer, inner in pairwise(inward[: _MAX_ROWS + 2])]
    for count, gap in enumerate(gaps[:_MAX_ROWS], 1):
        if gap > _MIN_GAP * inward[count - 1][0].size:
            # The rows of a table may be far apart too, but evenly so.
            is_table = all(len(row) > 1 for row in inward[count - 1 : count + 1]) and gap < 1.3 * max(
                gaps[count:] or [0]
            )
            return 0 if is_table else count
    return int(len(inward) == 1)
