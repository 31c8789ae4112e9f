"""What a sheet's XML says of its cells beyond their values, which is all that calamine gives."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from zipfile import ZipFile

_PADDED = re.compile(r"0{2,}")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")


class CellMarkup(NamedTuple):
    """Each is by the cell's row and column, from 1."""

    digits: dict[tuple[int, int], int]
    """How many a format such as `000` pads a number to."""
    uncomputed: dict[tuple[int, int], str]
    """The name of each cell that has a formula, and no result."""


def cell_markup(archive: ZipFile, sheet: str) -> CellMarkup:
    """Most sheets have neither such a format nor a formula, and are not parsed."""
    from lxml import etree

    found = CellMarkup({}, {})
    (path,) = (target for _, kind, target in _related(archive, "") if kind == "officeDocument")
    book, parts = _parsed(archive, path), list(_related(archive, path))
    padding = {} if not (styles := [own for _, kind, own in parts if kind == "styles"]) else _padding(archive, *styles)
    named = next(own for own in book.iterfind("{*}sheets/{*}sheet") if own.get("name") == sheet)
    path = next(target for id, _, target in parts if id in named.xpath("@*[local-name() = 'id']"))
    if not padding and not _FORMULA.search(archive.read(path)):
        return found
    # A program that cannot compute a formula writes no result or 0, and asks Excel to compute it on opening.
    unknown = (None, "", "0") if book.xpath("*[@fullCalcOnLoad = '1' or @fullCalcOnLoad = 'true']") else (None, "")
    row = 0
    with archive.open(path) as xml:
        for _, cells in etree.iterparse(xml, tag="{*}row", resolve_entities=False, huge_tree=True):
            row, column = int(cells.get("r", row + 1)), 0
            for cell in cells.iterchildren("{*}c"):
                column = _column(cell.get("r")) if cell.get("r") else column + 1
                if digits := padding.get(cell.get("s", "0")):
                    found.digits[row, column] = digits
                if cell.find("{*}f") is not None and cell.get("t", "n") == "n" and cell.findtext("{*}v") in unknown:
                    found.uncomputed[row, column] = cell.get("r", f"{column} of the row")
            cells.clear()
    return found


def _parsed(archive: ZipFile, path: str) -> Any:
    from lxml import etree

    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))


def _related(archive: ZipFile, path: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and path of each part that this one refers to."""
    folder, name = posixpath.split(path)
    for own in _parsed(archive, posixpath.join(folder, "_rels", f"{name}.rels")).iterchildren("{*}Relationship"):
        target = posixpath.normpath(posixpath.join(folder, own.get("Target"))).lstrip("/")
        yield own.get("Id"), posixpath.basename(own.get("Type")), target


def _padding(archive: ZipFile, path: str) -> dict[str, int]:
    """The digits of each style that pads."""
    styles = _parsed(archive, path)
    formats = {own.get("numFmtId"): own.get("formatCode", "") for own in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = (formats.get(own.get("numFmtId"), "") for own in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): len(code) for style, code in enumerate(codes) if _PADDED.fullmatch(code)}


def _column(name: str) -> int:
    letters = name.rstrip("0123456789").upper()
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
