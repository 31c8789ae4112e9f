"""Which page of its document a stretch of a source's text stands on."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

Pages: TypeAlias = Sequence[tuple[int, int]]
"""Each offset at which the text turns to another page, and that page, from 1. Empty for a text without pages."""


class DocumentText(NamedTuple):
    text: str
    metadata: dict[str, Any]
    pages: Pages = ()


def pages_within(pages: Pages, start: int, end: int) -> Pages:
    """Those of a part of the text, with offsets from its start."""
    first, stop = bisect_right(pages, start, key=itemgetter(0)) - 1, bisect_left(pages, end, key=itemgetter(0))
    return tuple((max(offset - start, 0), page) for offset, page in pages[max(first, 0) : stop])


def pages_of_group(members: Sequence[Pages], seams: Sequence[int]) -> Pages:
    """Each member keeps its own numbers. One without pages stands on page 0."""
    if not any(members):
        return ()
    placed = zip((0, *seams), members, strict=True)
    return tuple((start + offset, page) for start, pages in placed for offset, page in pages or [(0, 0)])


def page_numbers(pages: Pages, spans: Iterable[tuple[int, int]]) -> list[int]:
    return sorted({page for start, end in spans for _, page in pages_within(pages, start, end) if page})
