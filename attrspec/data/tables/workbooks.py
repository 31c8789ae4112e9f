"""Rows from Excel workbooks."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from attrspec.data.rows import TOP_ROWS, Header, Row, find_header, fold
from attrspec.data.values import Cell
from attrspec.diagnostics import listed, suggestion
from attrspec.errors import RunError
from attrspec.files.opening import DataFile

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_PADDED = re.compile(r"0{2,}")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")


class CellMarkup(NamedTuple):
    """Each is by the cell's row and column, from 1."""

    digits: dict[tuple[int, int], int]
    """How many a format such as `000` pads a number to."""
    uncomputed: dict[tuple[int, int], str]
    """The name of each cell that has a formula, and no result."""


def read_workbook(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    """The rows of the sheet that the path names, or else of each visible sheet that has a wanted column."""
    from python_calamine import CalamineError, CalamineWorkbook

    file.require_small_archive("a workbook")
    try:
        with file.path.open("rb") as raw, CalamineWorkbook.from_filelike(raw) as workbook:
            yield from _rows(workbook, file, wanted)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            help = "look for a stray value far below the table, or far to its right"
            raise RunError(str(file.path), f"a sheet is too large: {error}", help) from None
        raise file.damaged("a workbook", error) from None


def _rows(workbook: "CalamineWorkbook", file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [own for own in workbook.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
    if file.sheet:
        names = [own.name for own in sheets]
        if not (sheets := [own for own in sheets if fold(own.name) == fold(file.sheet)]):
            raise RunError(str(file.path), f"no sheet `{file.sheet}`", suggestion(file.sheet, names))
    read: list[str] = []
    unread: dict[str, list[str]] = {}
    for about in sheets:
        sheet, markup = workbook.get_sheet_by_name(about.name, load_merged_cells=False), _markup(file, about.name)
        first_column = sheet.start[1] + 1 if sheet.start else 1
        rows = _filled_rows(sheet, first_column, markup.digits)
        top = list(islice(rows, TOP_ROWS))
        texts = [[str(cell) for cell in cells] for _, cells in top]
        position = find_header(texts, wanted) if file.sheet or about.visible == SheetVisibleEnum.Visible else None
        if position is None:
            unread |= {about.name: max(texts, key=lambda own: sum(map(bool, own)))} if top else {}
            continue
        read.append(about.name)
        place = f"{file.path}#{about.name}"
        header = Header(texts[position], wanted, f"{place}:{top[position][0]}", "give each filled column a name")
        named = {column for column, name in enumerate(header.names, first_column) if name}
        for (number, column), cell in markup.uncomputed.items():
            if number > top[position][0] and column in named:
                help = "open the workbook in a spreadsheet program and save it, which computes its formulas"
                raise RunError(f"{place}:{number}", f"the formula in cell {cell} was never computed", help)
        for number, cells in chain(top[position + 1 :], rows):
            yield header.row(cells, f"{place}:{number}")
    if unread and not read:
        first = "; ".join(f"`{name}` has {listed(list(filter(None, own))[:12])}" for name, own in unread.items())
        help = f"name the column under `fields`, or a hidden sheet as `{file.name}#SHEET`"
        raise RunError(str(file.path), f"no field `{wanted[0]}` on any visible sheet: {first}", help)
    if unread:
        kind = f"sheets that were not read, as they are hidden or have no column `{wanted[0]}`"
        file.remarks[kind] = f"{file.name}: {', '.join(unread)}"
    if len(read) > 1:
        file.remarks["sheets that were read as one table (`FILE#SHEET` picks one)"] = f"{file.name}: {', '.join(read)}"


def _markup(file: DataFile, sheet: str) -> CellMarkup:
    try:
        with ZipFile(file.path) as archive:
            return cell_markup(archive, sheet)
    except (BadZipFile, KeyError, StopIteration, SyntaxError, TypeError, ValueError) as error:
        raise file.damaged("a workbook", error) from None


def _filled_rows(
    sheet: "CalamineSheet", first_column: int, digits: Mapping[tuple[int, int], int]
) -> Iterator[tuple[int, list[Any]]]:
    """Each with its number in the sheet."""
    if sheet.start is None:
        return
    rows: Iterator[Sequence[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, 1):
        cells = list(map(_cell, values))
        for at, cell in enumerate(cells if digits else ()):
            if type(cell) is int and cell >= 0 and (width := digits.get((number, first_column + at))):
                cells[at] = f"{cell:0{width}}"
        if any(not isinstance(cell, str) or cell.strip() for cell in cells):
            yield number, cells


def _cell(value: Any) -> str | float:
    if isinstance(value, str):
        return Cell(value.replace("\r\n", "\n"))
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, date):
        return value.isoformat()
    # A failed formula gives its text, such as #N/A, as it does in a CSV file.
    return value if isinstance(value, int) else str(getattr(value, "value", value))


def cell_markup(archive: ZipFile, sheet: str) -> CellMarkup:
    """Most sheets have neither such a format nor a formula, and are not parsed."""
    from lxml import etree

    found = CellMarkup({}, {})
    (path,) = (target for _, kind, target in _related(archive, "") if kind == "officeDocument")
    book, parts = _parsed(archive, path), list(_related(archive, path))
    styles = [target for _, kind, target in parts if kind == "styles"]
    padding = _padding(archive, *styles) if styles else {}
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
