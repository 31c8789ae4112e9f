"""The text of a document, its blocks, and the page on which each part of it appears."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from attrspec.documents.blocks import Block

Pages: TypeAlias = Sequence[tuple[int, int]]
"""An (offset, page number) pair for each place where the page changes. Empty for a text without pages."""


class DocumentText(NamedTuple):
    """What a document reader returns. `metadata` becomes the fields of the source."""

    text: str
    metadata: dict[str, Any]
    pages: Pages = ()
    blocks: Sequence[Block] | None = None
    """None if the text is stored as it was written, so that `parse_blocks` can find its blocks on demand."""
    unread: tuple[str, ...] = ()
    """The parts that could not be read, each with the reason, such as `p. 3 (a scan with no text layer)`."""


def pages_within(pages: Pages, start: int, end: int) -> Pages:
    """Return the pages of a span of the text, with offsets relative to the span."""
    first, stop = bisect_right(pages, start, key=itemgetter(0)) - 1, bisect_left(pages, end, key=itemgetter(0))
    return tuple((max(offset - start, 0), page) for offset, page in pages[max(first, 0) : stop])


def pages_of_group(members: Sequence[Pages], member_starts: Sequence[int]) -> Pages:
    """Return the pages of concatenated texts. Each keeps its page numbers, and one without pages gets page 0."""
    if not any(members):
        return ()
    placed = zip((0, *member_starts), members, strict=True)
    return tuple((start + offset, page) for start, pages in placed for offset, page in pages or [(0, 0)])


def page_numbers(pages: Pages, spans: Iterable[tuple[int, int]]) -> list[int]:
    """Return the numbers of the pages that the spans touch."""
    return sorted({page for start, end in spans for _, page in pages_within(pages, start, end) if page})
