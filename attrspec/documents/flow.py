"""The content of a page, a table cell or a slide, as a reader collects it before it goes to a `DocumentBuilder`.

The extra step is needed because a table may hold data or merely lay out a page, which only its cells' content shows.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.tables import TableCell

_MAX_PARAGRAPHS_IN_VALUE = 3
_MAX_LIST_DEPTH = 8
_FIGURE_CAPTION = re.compile(r"(?:fig(?:ure)?|abb(?:ildung)?|illustration)\.?\s?\d", re.IGNORECASE)
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")),
    *((10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_MAX_NUMERAL = 3999


class Part(NamedTuple):
    """A block that has no offsets yet."""

    kind: Literal["heading", "paragraph", "item", "code", "caption", "table"]
    text: str
    """For a table, its caption."""
    level: int = 0
    """The level of a heading, or the depth of a list item."""
    marker: str = ""
    rows: Sequence[Sequence[TableCell]] = ()


class FlowCell(NamedTuple):
    """A table cell with the blocks that it contains."""

    parts: list[Part]
    rowspan: int = 1
    colspan: int = 1
    is_header: bool = False


def table_parts(rows: Sequence[Sequence[FlowCell]], is_layout: bool = False) -> list[Part]:
    """Return the table as one part or, if it only lays out text, the parts in its cells."""
    if is_layout or _is_layout(rows):
        return [part for row in rows for cell in row for part in cell.parts]
    cells = [
        [TableCell(one_line(parts), down, across, is_header) for parts, down, across, is_header in row] for row in rows
    ]
    return [Part("table", "", rows=cells)]


def _is_layout(rows: Sequence[Sequence[FlowCell]]) -> bool:
    if all(len(row) < 2 for row in rows):
        return True
    cells = [cell for row in rows for cell in row if cell.parts]
    if len(rows) > 1 and sum(cell.is_header for cell in cells) > 1:
        return False
    most_parts = _MAX_PARAGRAPHS_IN_VALUE if len(rows) > 1 else 1
    return len(cells) < 2 or any(
        len(cell.parts) > most_parts or any(part.kind in ("heading", "table", "code") for part in cell.parts)
        for cell in cells
    )


def one_line(parts: Sequence[Part]) -> str:
    """Return the text of several blocks as that of one cell or title."""
    if len(parts) == 1 and parts[0].kind == "paragraph":
        return parts[0].text
    return " ".join(filter(None, _texts(parts))) if parts else ""


def _texts(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        yield part.marker
        yield part.text
        yield "; ".join(", ".join(cell.text for cell in row if cell.text) for row in part.rows)


def write_parts(builder: DocumentBuilder, parts: Sequence[Part]) -> None:
    """Add the parts to a document. A caption goes with the table below it, or else with the one above it."""
    captions: dict[int, int] = {}
    for index, part in enumerate(parts):
        if part.kind == "caption" and not _FIGURE_CAPTION.match(part.text):
            for table in (index + 1, index - 1):
                if 0 <= table < len(parts) and parts[table].rows and not parts[table].text and table not in captions:
                    captions[table] = index
                    break
    attached = set(captions.values())
    for index, (kind, text, level, marker, rows) in enumerate(parts):
        if kind == "paragraph" or (kind == "caption" and index not in attached):
            builder.paragraph(text)
        elif kind == "heading":
            builder.heading(text, level)
        elif kind == "item":
            builder.item(text, min(level, _MAX_LIST_DEPTH), marker)
        elif kind == "code":
            builder.code(text)
        elif kind == "table":
            builder.table(rows, parts[captions[index]].text if index in captions else text)


def numeral(number: int, style: str) -> str:
    """Write the number of a list item in one of HTML's styles: `1`, `a`, `A`, `i` or `I`.

    >>> numeral(14, "I"), numeral(28, "a")
    ('XIV', 'ab')
    """
    if style not in ("a", "A", "i", "I") or not 0 < number <= _MAX_NUMERAL:
        return str(number)
    text = ""
    if style in "iI":
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            text += letters * count
    while number:
        number, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) + text
    return text.upper() if style.isupper() else text


def integer(attribute: str | None, default: int) -> int:
    """Return the integer that an attribute starts with. Browsers and Office use the default for any other value."""
    match = attribute and re.match(r"\s*(-?[0-9]{1,9})", attribute)
    return int(match[1]) if match else default
