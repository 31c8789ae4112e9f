"""The structure of a text: its blocks, and the cells of its tables."""

from typing import Literal, NamedTuple, TypeAlias

BlockKind: TypeAlias = Literal["heading", "paragraph", "item", "row", "code"]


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
