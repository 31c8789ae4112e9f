"""The structure of a text: its blocks, and the cells of its tables."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias

BlockKind: TypeAlias = Literal["heading", "paragraph", "item", "row", "code"]

MAX_CONTEXT = 600
"""The most characters of context that a passage is given."""


class Cell(NamedTuple):
    """A value in a table or in JSON, with the labels that say what it is."""

    start: int
    end: int
    row_headers: tuple[str, ...] = ()
    """The labels of its row, outermost first. In JSON, the keys that lead to it."""
    column_headers: tuple[str, ...] = ()
    """The labels of its column, from the top down."""
    scale: str = ""
    """The word by which this value is scaled. A percentage has none, nor has a column that the scale is not for."""


class Block(NamedTuple):
    """A heading, paragraph, list item, table row or code block. `start` and `end` are offsets into the text.

    The blocks of a text are in order and do not overlap. A block's span leaves out its bullet, `#` or fence.
    """

    kind: BlockKind
    start: int
    end: int
    headings: tuple[str, ...] = ()
    """The document's title and the headings above the block, outermost first."""
    caption: str = ""
    """For a row, its table's caption. For a list item, the line that introduces its list."""
    scale: str = ""
    """For a row, `thousand`, `million` or `billion` if all of its amounts are scaled so. See also `Cell.scale`."""
    cells: tuple[Cell, ...] = ()
    """For a row, its values. A row of column headers has none."""


def shifted(block: Block, distance: int) -> Block:
    """Return the block with `distance` added to its offsets."""
    cells = tuple(Cell(cell.start + distance, cell.end + distance, *cell[2:]) for cell in block.cells)
    return block._replace(start=block.start + distance, end=block.end + distance, cells=cells)


def blocks_within(blocks: Sequence[Block], start: int, end: int) -> list[Block]:
    """Return the blocks of a span of the text, cut to fit it and with offsets relative to it."""
    first, stop = bisect_right(blocks, start, key=attrgetter("end")), bisect_left(blocks, end, key=attrgetter("start"))
    return [shifted(_clipped(block, start, end), -start) for block in blocks[first:stop]]


def _clipped(block: Block, start: int, end: int) -> Block:
    if start <= block.start and block.end <= end:
        return block
    inside = (cell for cell in block.cells if cell.start < end and start < cell.end)
    cells = tuple(cell._replace(start=max(cell.start, start), end=min(cell.end, end)) for cell in inside)
    return block._replace(start=max(block.start, start), end=min(block.end, end), cells=cells)


def context_of(blocks: Sequence[Block], text: str) -> str:
    """Return what a reader of a passage needs from the text before it, given the passage's blocks and its text.

    There is a line each for the headings, the caption, the column headers and the outer row headers. A label that the
    passage has itself is left out.
    """
    if not blocks or not (blocks[0].headings or blocks[0].caption or blocks[0].kind == "row"):
        return ""
    first = blocks[0]
    row = next((block for block in takewhile(lambda block: block.kind == "row", blocks) if block.cells), first)
    columns = list(dict.fromkeys(cell.column_headers for cell in row.cells))
    lacks_header = any(label not in text for column in columns for label in column)
    outer_labels = [label for cell in row.cells[:1] for label in cell.row_headers if label not in text]
    lines = [
        " > ".join(first.headings),
        first.caption if first.caption not in first.headings else "",
        f"In {row.scale}s" if row.scale else "",
        " | ".join(map(" ".join, columns)) if lacks_header else "",
        ", ".join(outer_labels),
    ]
    return "\n".join(filter(None, lines))[:MAX_CONTEXT]


def in_context(text: str, context: str) -> str:
    return f"{context}\n{text}" if context else text
