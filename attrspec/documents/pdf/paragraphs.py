"""Joins a document's lines into headings, paragraphs, list items and code, and writes them and its tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple, TypeAlias

from attrspec.documents.blocks import BlockKind
from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.pdf.hyphenation import Hyphens
from attrspec.documents.pdf.layout import Element
from attrspec.documents.pdf.prose import LIST_MARKER, ends_entry, ends_sentence, runs_on
from attrspec.documents.pdf.spans import Span
from attrspec.documents.pdf.tables import CellLines, Table
from attrspec.documents.tables import TableCell
from attrspec.text.citation_markers import SUPERSCRIPTS

_HEADING_SIZE = 1.12
_MAX_HEADING_CHARACTERS = 160
_MAX_FLOATS = 30
_NOTE_OR_CAPTION = re.compile(rf"[{SUPERSCRIPTS}†‡]|(?:Figure|Fig\.|Table|Listing) [\dIVX][\d.IVX]*[.:]")
_OPEN_END = re.compile(r" (?:an?|the|of|in|to|by|for|with|and|or)$")
_WORD = re.compile(r"[^\W\d_]{2}")


class BodyStyle(NamedTuple):
    """How most of a document's text is set."""

    size: float
    is_bold: bool
    is_monospaced: bool
    leading: float
    """The distance between the baselines within a paragraph, in font sizes."""

    @classmethod
    def of(cls, spans: Sequence[Span]) -> "BodyStyle":
        lengths: Counter[tuple[float, bool, bool]] = Counter()
        for span in spans:
            # A manual may have more code than text.
            lengths[round(span.size, 1), span.is_bold, span.is_monospaced] += len(span.text) * (
                5 - 4 * span.is_monospaced
            )
        steps = ((b.baseline - a.baseline) / a.size for a, b in pairwise(spans) if runs_on(a, b) and len(a.text) > 20)
        return cls(*lengths.most_common(1)[0][0], median_low([step for step in steps if 0.8 < step < 3] or [1.3]))


@dataclass(slots=True)
class _Paragraph:
    lines: list[Span]
    marker: str = ""
    """The bullet or number with which it starts, if it is a list item."""


_Block: TypeAlias = _Paragraph | Table


def write_blocks(elements: Sequence[Element], spans: Sequence[Span], body: BodyStyle, builder: DocumentBuilder) -> None:
    """Write the elements, which are in reading order. `spans` has all of the document's text."""
    hyphens = Hyphens("\n".join(span.text for span in spans))
    blocks = [(block, _kind(block, body)) for block in _rejoined(list(_split(elements, body)), body)]
    sizes = {round(b.lines[0].size) for b, kind in blocks if kind == "heading" and isinstance(b, _Paragraph)}
    levels = {size: level for level, size in enumerate(sorted(sizes, reverse=True), 1)}
    indents: list[float] = []
    for block, kind in blocks:
        if isinstance(block, Table):
            builder.table(_table_rows(block, hyphens, builder))
            indents = []
            continue
        first = block.lines[0]
        parts = _indented(block.lines) if kind == "code" else _parts(block.lines, hyphens)
        if kind == "item":
            parts[0] = parts[0].removeprefix(block.marker).lstrip()
        page = offset = 0
        for line, part in zip(block.lines, parts, strict=True):
            if line.page != page:
                builder.page(page := line.page, offset)
            offset += len(part)
        text = "".join(parts)
        if kind == "item":
            # An item that is far to the right of the last one is in the next column.
            indents = [left for left in indents if first.size / 2 < first.left - left < 12 * first.size] + [first.left]
            builder.item(text, len(indents) - 1, block.marker if block.marker[-1] in ".)" else "-")
        elif kind == "heading":
            builder.heading(text, levels[round(first.size)])
        elif kind == "code":
            builder.code(text)
        else:
            builder.paragraph(text)
        if kind != "item" and not first.is_aside:
            indents = []


def _parts(lines: Sequence[Span], hyphens: Hyphens) -> list[str]:
    """Return each line's text, with what joins it to the next."""
    return [*(hyphens.before(a, b) for a, b in pairwise(lines)), *(line.text for line in lines[-1:])]


def _indented(lines: Sequence[Span]) -> list[str]:
    """Return the lines of a code block, whose characters are 0.6 font sizes wide."""
    margin = min(line.left for line in lines)
    return [" " * min(round((line.left - margin) / (0.6 * line.size)), 80) + f"{line.text}\n" for line in lines]


def _table_rows(table: Table, hyphens: Hyphens, builder: DocumentBuilder) -> Iterator[list[TableCell]]:
    bold = [all(line.is_bold for line in _lines_of(row)) for row in table.rows]
    for index, row in enumerate(table.rows):
        builder.page(_lines_of(row)[0].page)
        is_header = index == 0 and bold[0] and not all(bold)
        yield [TableCell("".join(_parts(c.lines, hyphens)), c.rowspan, c.last - c.first + 1, is_header) for c in row]


def _lines_of(row: Sequence[CellLines]) -> list[Span]:
    return [line for cell in row for line in cell.lines]


def _kind(block: _Block, body: BodyStyle) -> BlockKind:
    if isinstance(block, Table):
        return "row"
    first, last = block.lines[0], block.lines[-1]
    if first.is_aside:
        return "paragraph"
    is_large = first.size >= _HEADING_SIZE * body.size
    is_bold = first.is_bold and last.is_bold and not body.is_bold and first.size > 0.95 * body.size
    is_short = sum(len(line.text) for line in block.lines) <= _MAX_HEADING_CHARACTERS
    is_bulleted = bool(block.marker) and block.marker[-1] not in ".)"
    if (
        (is_large or is_bold)
        and is_short
        and not is_bulleted
        and last.text[-1] not in ".,;"
        and _WORD.search(first.text)
    ):
        return "heading"
    if not body.is_monospaced and all(line.is_monospaced for line in block.lines):
        return "code"
    return "item" if block.marker else "paragraph"


def _split(elements: Sequence[Element], body: BodyStyle) -> Iterator[_Block]:
    """Yield the tables, and the paragraphs as far as each goes on without a break."""
    paragraph: _Paragraph | None = None
    for element in elements:
        if isinstance(element, Table):
            paragraph = None
            yield element
            continue
        match = LIST_MARKER.match(element.text)
        marker = match[0] if match and match.end() < len(element.text) else ""
        if paragraph and not _starts_paragraph(paragraph, element, marker, body):
            paragraph.lines.append(element)
        else:
            paragraph = _Paragraph([element], marker)
            yield paragraph


def _starts_paragraph(paragraph: _Paragraph, line: Span, marker: str, body: BodyStyle) -> bool:
    above, first = paragraph.lines[-1], paragraph.lines[0]
    step = (line.baseline - above.baseline) / max(above.size, line.size)
    if line.page != above.page or line.is_aside or above.is_aside or not 0 < step < 1.2 * body.leading:
        return True
    if above.is_monospaced and line.is_monospaced and not body.is_monospaced:
        return False
    if ends_entry(above.text):
        return True
    if marker:
        # A dash or a number may also be the next word of a sentence.
        is_bullet = marker[-1] not in "-–.)"
        if is_bullet or ends_sentence(above.text) or (paragraph.marker and line.left < first.left + line.size / 2):
            return True
        if (line.left > above.left + line.size / 2 and len(paragraph.lines) > 1) or _ends_early(paragraph, line):
            return True
    if runs_on(above, line):
        return above.size > 1.3 * line.size
    if not _same_size(above, line) and above.is_monospaced == line.is_monospaced:
        return True
    if (above is first and above.is_bold and not line.is_bold) or line.text[0] in SUPERSCRIPTS:
        return True
    is_indented = line.left > above.left + 0.8 * line.size and not (paragraph.marker and above is first)
    is_heading = line.size >= _HEADING_SIZE * body.size
    return (is_indented and ends_sentence(above.text)) or (not is_heading and _ends_early(paragraph, line))


def _same_size(first: Span, second: Span) -> bool:
    return abs(first.size - second.size) < 0.07 * first.size


def _ends_early(paragraph: _Paragraph, following: Span) -> bool:
    """Return whether the first word of the following line would have fitted on the last line, which can end there."""
    last = paragraph.lines[-1]
    width = max(following.right - following.left, *(line.right - last.left for line in paragraph.lines[-3:]))
    word = len(following.text.partition(" ")[0]) / len(following.text) * (following.right - following.left)
    return last.right - last.left + 1.3 * word + 3 * last.size < width and not _OPEN_END.search(last.text[-6:])


def _rejoined(blocks: list[_Block], body: BodyStyle) -> Iterator[_Block]:
    """Yield the blocks, with each paragraph or table that a break interrupts made whole, before what interrupts it."""
    taken: set[int] = set()
    for index, block in enumerate(blocks):
        if index in taken:
            continue
        for later in range(index + 1, len(blocks)):
            if isinstance(block, _Paragraph) and not _is_unfinished(block):
                break
            other = blocks[later]
            if later in taken:
                continue
            if later - index > _MAX_FLOATS:
                break
            if _absorb(block, other, body):
                taken.add(index := later)
            elif not _can_interrupt(block, other, body):
                break
        yield block


def _can_interrupt(block: _Block, other: _Block, body: BodyStyle) -> bool:
    """Return whether `other` is a running header, a footnote, a caption or a table that floats in a paragraph."""
    if isinstance(other, Table):
        return isinstance(block, _Paragraph)
    first = other.lines[0]
    if isinstance(block, Table):
        return first.is_aside or first.size < 0.93 * body.size
    return first.is_aside or first.size < 0.93 * block.lines[-1].size or bool(_NOTE_OR_CAPTION.match(first.text))


def _is_unfinished(paragraph: _Paragraph) -> bool:
    last = paragraph.lines[-1]
    return not (last.is_aside or ends_sentence(last.text) or ends_entry(last.text))


def _absorb(block: _Block, other: _Block, body: BodyStyle) -> bool:
    """Append `other` to the block if it is the block's continuation, and return whether it was."""
    if isinstance(block, Table) and isinstance(other, Table):
        return _absorb_table(block, other)
    if isinstance(block, Table) or isinstance(other, Table):
        return False
    last, first = block.lines[-1], other.lines[0]
    if first.is_aside or other.marker or _NOTE_OR_CAPTION.match(first.text) or not _same_size(last, first):
        return False
    is_after_break = first.page != last.page or first.baseline < last.baseline
    if first.text[0].islower() or (first.text[0].isdigit() and _OPEN_END.search(last.text[-6:])):
        is_next_line = first.baseline - last.baseline < 3 * last.size
        continues = is_after_break or (is_next_line and len(last.text) > 30 and not _ends_early(block, first))
    else:
        continues = is_after_break and len(last.text) > 20 and not _ends_early(block, first)
    if not continues or {_kind(block, body), _kind(other, body)} & {"heading", "code"}:
        return False
    block.lines += other.lines
    return True


def _absorb_table(table: Table, other: Table) -> bool:
    """Append a table that goes on from the page before, with its header repeated or with the same columns."""
    header, end, start = _lines_of(table.rows[0]), _lines_of(table.rows[-1]), _lines_of(other.rows[0])
    if other.width != table.width or start[0].page != end[0].page + 1:
        return False
    if [line.text for line in header] == [line.text for line in start]:
        table.rows.extend(other.rows[1:])
        return True
    is_aligned = len(end) == len(start) and all(
        a.left < b.right and b.left < a.right for a, b in zip(end, start, strict=True)
    )
    if is_aligned and not start[-1].is_bold:
        table.rows.extend(other.rows)
        return True
    return False
