"""Builds a document's text, pages and blocks from what a reader finds, in reading order."""

from collections.abc import Iterable, Sequence
from typing import Any

from attrspec.documents.document import DocumentText
from attrspec.documents.outline import Outline
from attrspec.documents.tables import TableCell, TableRow

_CELL_SEPARATOR = " | "
_MAX_INDENT = 8


class DocumentBuilder:
    """Call one method for each block of the document, and then `finish`. A block with no text is left out.

    >>> builder = DocumentBuilder()
    >>> builder.heading("Prices", 1)
    >>> builder.table([["Plan", "Monthly", "Yearly"], ["Basic", "$5", "$50"]])
    >>> print(builder.finish().text)
    Prices
    <BLANKLINE>
    | Plan | Monthly | Yearly |
    | Basic | $5 | $50 |
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._outline = Outline()
        self._pages: list[tuple[int, int]] = []
        self._next_pages: list[tuple[int, int]] = []
        self._unread: list[str] = []

    def heading(self, text: str, level: int) -> None:
        """Add a heading. Level 1 is the outermost, and a document's title may have level 0."""
        if text.strip():
            self._outline.heading(*self._write(text), text, level)

    def paragraph(self, text: str) -> None:
        if text.strip():
            self._outline.paragraph(*self._write(text), text)

    def item(self, text: str, depth: int = 0, marker: str = "-") -> None:
        """Add a list item. `depth` is 0 in an outermost list, and `marker` is its bullet or number, such as `3.`."""
        if text.strip():
            prefix = "  " * min(depth, _MAX_INDENT) + (f"{marker} " if marker else "")
            follows_item = bool(self._outline.blocks) and self._outline.blocks[-1].kind == "item"
            self._outline.item(*self._write(text, "\n" if follows_item else "\n\n", prefix), text, depth)

    def code(self, text: str) -> None:
        if text.strip():
            self._outline.code(*self._write(text))

    def table(self, rows: Iterable[Sequence[TableCell | str]], caption: str = "") -> None:
        """Add a table, after its caption. Headers that are not marked are inferred.

        For a table that runs over a page, pass a generator that calls `page` between two rows.
        """
        self.paragraph(caption)
        placed: list[TableRow] = []
        separator = "\n\n"
        for row in rows:
            cells = [TableCell(cell) if isinstance(cell, str) else cell for cell in row]
            texts = [" ".join(cell.text.split()) for cell in cells]
            start = end = self._length
            if any(texts):
                start, end = self._write(f"| {_CELL_SEPARATOR.join(texts)} |", separator)
                separator = "\n"
            position = start + len("| ")
            for index, (cell, text) in enumerate(zip(cells, texts, strict=True)):
                cells[index] = TableCell(
                    text, cell.rowspan, cell.colspan, cell.is_header, position, position + len(text)
                )
                position += len(text) + len(_CELL_SEPARATOR)
            placed.append(TableRow(start, end, cells))
        self._outline.table(placed, " ".join(caption.split()))

    def page(self, number: int, offset: int = 0) -> None:
        """Start a page at the next block, or `offset` characters into the text of the next block."""
        self._next_pages.append((offset, number))

    def unread(self, part: str, reason: str) -> None:
        """Record that a part could not be read, as in `unread("p. 3", "a scan with no text layer")`."""
        self._unread.append(f"{part} ({reason})")

    def finish(self, metadata: dict[str, Any] | None = None) -> DocumentText:
        """Return the document. `metadata` becomes the fields of the source, and its `title` the outermost heading."""
        text = "".join(self._parts)
        return DocumentText(text, metadata or {}, tuple(self._pages), self._outline.blocks, tuple(self._unread))

    def _write(self, text: str, separator: str = "\n\n", prefix: str = "") -> tuple[int, int]:
        """Append the text without the white space at its ends, and return its span."""
        separator, stripped = separator if self._parts else "", text.strip()
        line_start = self._length + len(separator)
        start = line_start + len(prefix)
        for offset, number in self._next_pages:
            offset = min(offset - (len(text) - len(text.lstrip())), len(stripped))
            position = start + offset if offset > 0 else line_start
            if self._pages and self._pages[-1][0] == position:
                self._pages.pop()
            if not self._pages or self._pages[-1][1] != number:
                self._pages.append((position, number))
        self._next_pages = []
        self._parts += separator, prefix, stripped
        self._length = start + len(stripped)
        return start, self._length
