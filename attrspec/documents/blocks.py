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


class Block(NamedTuple):
    """A heading, paragraph, list item, table row or code block. `start` and `end` are offsets into the text."""

    kind: BlockKind
    start: int
    end: int
    headings: tuple[str, ...] = ()
    """The document's title and the headings above the block, outermost first."""
    caption: str = ""
    """For a row, its table's caption. For a list item, the line that introduces its list."""
    scale: str = ""
    """For a row, the word by which its table's amounts are scaled: `thousand`, `million` or `billion`."""
    cells: tuple[Cell, ...] = ()
    """For a row, its values. A row of column headers has none."""
