"""Collects the blocks of a text in order, and gives each its headings and caption."""

import re
from collections.abc import Sequence
from functools import lru_cache

from attrspec.documents.blocks import Block
from attrspec.documents.scales import is_scale_note
from attrspec.documents.tables import TableRow, row_blocks

_MAX_CAPTION = 250
_LINES_NEAR_TABLE = 3
_SENTENCE_END = re.compile(r"(?<=[a-z)][.!?])\s+(?=[A-Z])")


class Outline:
    """Each method adds a block with the span `start` to `end`. `text` is what a person sees there."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._levels: list[int] = []
        self.headings: tuple[str, ...] = ()
        self._lines_above: list[str] = []
        """The headings and paragraphs since the last table, list or code block."""
        self._open_items: list[tuple[int, str]] = []
        """The depth and text of the last item, and of the items and the line that introduce it."""

    def heading(self, start: int, end: int, text: str, level: int) -> None:
        self._levels = [outer for outer in self._levels if outer < level]
        outer_headings = self.headings[: len(self._levels)]
        self.blocks.append(Block("heading", start, end, outer_headings))
        self._levels.append(level)
        self.headings = (*outer_headings, " ".join(text.split())[:_MAX_CAPTION])
        self._lines_above, self._open_items = [text], []

    def paragraph(self, start: int, end: int, text: str) -> None:
        self.blocks.append(Block("paragraph", start, end, self.headings))
        self._lines_above.append(text)
        self._open_items = [(-1, text)]

    def item(self, start: int, end: int, text: str, depth: int) -> None:
        self._open_items = [item for item in self._open_items if item[0] < depth]
        introductions = (_introduction(outer) for _, outer in self._open_items)
        self.blocks.append(Block("item", start, end, self.headings, " ".join(filter(None, introductions))))
        self._open_items.append((depth, text))
        self._lines_above = []

    def code(self, start: int, end: int) -> None:
        self.blocks.append(Block("code", start, end, self.headings))
        self._lines_above = []

    def table(self, rows: Sequence[TableRow], caption: str = "", line_below: str = "") -> None:
        """Add a table. If it has no caption, the line above it that is not merely a scale serves as one."""
        above = self._lines_above[: -_LINES_NEAR_TABLE - 1 : -1]
        caption = caption or next((_introduction(line) for line in above if not is_scale_note(line)), "")
        nearby = [line[-4 * _MAX_CAPTION :] for line in above] + [line_below] * is_scale_note(line_below)
        self.blocks += row_blocks(rows, self.headings, caption, [*nearby, *reversed(self.headings)])
        self._lines_above, self._open_items = [], []


@lru_cache(maxsize=16)  # Every item of a list has the same introduction.
def _introduction(text: str) -> str:
    """Return the end of a paragraph, if it can introduce the list or table that follows it."""
    sentence = " ".join(_SENTENCE_END.split(text[-4 * _MAX_CAPTION :])[-1].split())
    return sentence if len(sentence) <= _MAX_CAPTION or sentence.endswith(":") else ""
