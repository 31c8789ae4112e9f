"""Reads Excel workbooks. calamine gives the values, and the sheet's XML gives number formats and formulas."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from attrspec.data.rows import TOP_ROWS, Header, Row, find_header, fold_name
from attrspec.data.values import Cell
from attrspec.diagnostics import format_names, suggestion
from attrspec.errors import RunError
from attrspec.files.opening import DataFile

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_PADDED = re.compile(r"0{2,}")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")


class _CellMarkup(NamedTuple):
    """What calamine does not report about cells. The keys are 1-based (row, column) pairs."""

    digits: dict[tuple[int, int], int]
    """The number of digits to which a format such as `000` pads the cell."""
    uncomputed: dict[tuple[int, int], str]
    """The name of each cell that has a formula but no saved result."""


def read_workbook(file: DataFile, key_fields: Sequence[str]) -> Iterator[Row]:
    """Yield the rows of the sheet that the path names, or else of each visible sheet that has a key field."""
    from python_calamine import CalamineError, CalamineWorkbook

    file.require_small_archive("a workbook")
    try:
        with file.path.open("rb") as raw, CalamineWorkbook.from_filelike(raw) as workbook:
            yield from _rows(workbook, file, key_fields)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            help = "look for a stray value far below the table, or far to its right"
            raise RunError(str(file.path), f"a sheet is too large: {error}", help) from None
        raise file.damaged("a workbook", error) from None


def _rows(workbook: "CalamineWorkbook", file: DataFile, key_fields: Sequence[str]) -> Iterator[Row]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [info for info in workbook.sheets_metadata if info.typ == SheetTypeEnum.WorkSheet]
    if file.sheet:
        names = [info.name for info in sheets]
        if not (sheets := [info for info in sheets if fold_name(info.name) == fold_name(file.sheet)]):
            raise RunError(str(file.path), f"no sheet `{file.sheet}`", suggestion(file.sheet, names))
    read: list[str] = []
    unread: dict[str, list[str]] = {}
    for info in sheets:
        sheet, markup = workbook.get_sheet_by_name(info.name, load_merged_cells=False), _markup(file, info.name)
        first_column = sheet.start[1] + 1 if sheet.start else 1
        rows = _filled_rows(sheet, first_column, markup.digits)
        top = list(islice(rows, TOP_ROWS))
        texts = [[str(cell) for cell in cells] for _, cells in top]
        position = find_header(texts, key_fields) if file.sheet or info.visible == SheetVisibleEnum.Visible else None
        if position is None:
            unread |= {info.name: max(texts, key=lambda cells: sum(map(bool, cells)))} if top else {}
            continue
        read.append(info.name)
        place = f"{file.path}#{info.name}"
        header = Header(texts[position], key_fields, f"{place}:{top[position][0]}", "give each filled column a name")
        named = {column for column, name in enumerate(header.names, first_column) if name}
        for (number, column), cell in markup.uncomputed.items():
            if number > top[position][0] and column in named:
                help = "open the workbook in a spreadsheet program and save it, which computes its formulas"
                raise RunError(f"{place}:{number}", f"the formula in cell {cell} was never computed", help)
        for number, cells in chain(top[position + 1 :], rows):
            yield header.row(cells, f"{place}:{number}")
    if unread and not read:
        columns_found = "; ".join(
            f"`{name}` has {format_names(list(filter(None, cells))[:12])}" for name, cells in unread.items()
        )
        help = f"name the column under `fields`, or a hidden sheet as `{file.name}#SHEET`"
        raise RunError(str(file.path), f"no field `{key_fields[0]}` on any visible sheet: {columns_found}", help)
    if unread:
        file.mark_unread(f"(sheets that are hidden or have no column {key_fields[0]!r}: {', '.join(unread)})")
    if len(read) > 1:
        file.remarks["sheets that were read as one table (`FILE#SHEET` picks one)"] = f"{file.name}: {', '.join(read)}"


def _markup(file: DataFile, sheet: str) -> _CellMarkup:
    try:
        with ZipFile(file.path) as archive:
            return _read_cell_markup(archive, sheet)
    except (BadZipFile, KeyError, StopIteration, SyntaxError, TypeError, ValueError) as error:
        raise file.damaged("a workbook", error) from None


def _filled_rows(
    sheet: "CalamineSheet", first_column: int, digits: Mapping[tuple[int, int], int]
) -> Iterator[tuple[int, list[Any]]]:
    """Yield each row that is not blank, with its row number."""
    if sheet.start is None:
        return
    rows: Iterator[Sequence[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, 1):
        cells = list(map(_cell_value, values))
        for index, cell in enumerate(cells if digits else ()):
            if type(cell) is int and cell >= 0 and (width := digits.get((number, first_column + index))):
                cells[index] = f"{cell:0{width}}"
        if any(not isinstance(cell, str) or cell.strip() for cell in cells):
            yield number, cells


def _cell_value(value: Any) -> str | float:
    if isinstance(value, str):
        return Cell(value.replace("\r\n", "\n"))
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, date):
        return value.isoformat()
    # A failed formula gives its text, such as #N/A, as it does in a CSV file.
    return value if isinstance(value, int) else str(getattr(value, "value", value))


def _read_cell_markup(archive: ZipFile, sheet: str) -> _CellMarkup:
    """Read a sheet's XML. Most sheets have no padded format and no formula, and are not parsed."""
    from lxml import etree

    markup = _CellMarkup({}, {})
    (path,) = (target for _, kind, target in _relationships(archive, "") if kind == "officeDocument")
    book, parts = _parse_xml(archive, path), list(_relationships(archive, path))
    styles = [target for _, kind, target in parts if kind == "styles"]
    padding = _padded_styles(archive, *styles) if styles else {}
    sheet_element = next(element for element in book.iterfind("{*}sheets/{*}sheet") if element.get("name") == sheet)
    path = next(target for id, _, target in parts if id in sheet_element.xpath("@*[local-name() = 'id']"))
    if not padding and not _FORMULA.search(archive.read(path)):
        return markup
    # A program that cannot compute a formula writes no result or 0, and asks Excel to compute it on opening.
    no_result = (None, "", "0") if book.xpath("*[@fullCalcOnLoad = '1' or @fullCalcOnLoad = 'true']") else (None, "")
    row = 0
    with archive.open(path) as xml:
        for _, cells in etree.iterparse(xml, tag="{*}row", resolve_entities=False, huge_tree=True):
            row, column = int(cells.get("r", row + 1)), 0
            for cell in cells.iterchildren("{*}c"):
                column = _column_number(cell.get("r")) if cell.get("r") else column + 1
                if digits := padding.get(cell.get("s", "0")):
                    markup.digits[row, column] = digits
                if cell.find("{*}f") is not None and cell.get("t", "n") == "n" and cell.findtext("{*}v") in no_result:
                    markup.uncomputed[row, column] = cell.get("r", f"{column} of the row")
            cells.clear()
    return markup


def _parse_xml(archive: ZipFile, path: str) -> Any:
    from lxml import etree

    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))


def _relationships(archive: ZipFile, path: str) -> Iterator[tuple[str, str, str]]:
    """Yield the id, type and path of each part of the package that this part refers to."""
    folder, name = posixpath.split(path)
    relationships = _parse_xml(archive, posixpath.join(folder, "_rels", f"{name}.rels"))
    for relationship in relationships.iterchildren("{*}Relationship"):
        target = posixpath.normpath(posixpath.join(folder, relationship.get("Target"))).lstrip("/")
        yield relationship.get("Id"), posixpath.basename(relationship.get("Type")), target


def _padded_styles(archive: ZipFile, path: str) -> dict[str, int]:
    """Return the number of digits of each cell style that pads numbers with zeros."""
    styles = _parse_xml(archive, path)
    formats = {
        element.get("numFmtId"): element.get("formatCode", "") for element in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    codes = (formats.get(element.get("numFmtId"), "") for element in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): len(code) for style, code in enumerate(codes) if _PADDED.fullmatch(code)}


def _column_number(name: str) -> int:
    letters = name.rstrip("0123456789").upper()
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
