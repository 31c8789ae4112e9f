"""Reads CSV and TSV files, and writes CSV whose cells a spreadsheet keeps as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from attrspec.data.rows import TOP_ROWS, Header, Row, find_header
from attrspec.data.values import Cell, SemicolonCell
from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.files.opening import DataFile

_DELIMITERS = ",;\t|"
_NUMBERED_ID = re.compile(r"[A-Za-z_-]{0,20}(\d{1,18})")

# A formula, a number and most dates start with something other than a letter. The rest are `TRUE` and `Mar-1`.
_SPREADSHEET_CONVERTS = re.compile(
    r"[\W\d_]|(?:true|false)\s*$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d[\d\W]*$", re.IGNORECASE
)


def read_csv(file: DataFile, key_fields: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(limits.MAX_ROW)
    lines, path = file.lines(), str(file.path)
    top = _top_lines(lines)
    if not any(line.strip() for line in top):
        return
    skipped, delimiter = _detect_layout(top, key_fields, "\t" if file.extension == ".tsv" else ",")
    cell_type = SemicolonCell if delimiter == ";" else Cell
    # A space that starts a text is part of it, unless the header too has one after each delimiter.
    space_after_delimiter = (
        top[skipped].count(f"{delimiter} ") == top[skipped].rstrip(f"{delimiter}\n").count(delimiter) > 0
    )
    is_plain = delimiter == "\t" and not _is_quoted_tsv(file, skipped, space_after_delimiter)
    reader = csv.reader(
        chain(top[skipped:], lines),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=space_after_delimiter,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
    )
    line = skipped + 1
    try:
        help = "a cell that contains the delimiter or a line break needs quotes"
        header = Header(next(reader), key_fields, f"{path}:{line}", help)
        line = skipped + reader.line_num + 1
        for cells in reader:
            if skipped + reader.line_num > line and _has_unclosed_quote(cells, delimiter):
                raise _ambiguous_quote(f"{path}:{line}")
            if any(map(str.strip, cells)):
                yield header.row(list(map(cell_type, cells)), f"{path}:{line}")
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        help = 'close the quotes; within them, write " as ""'
        raise RunError(f"{path}:{line}", f"not valid CSV: {error}", help) from None


def _is_quoted_tsv(file: DataFile, skipped: int, space_after_delimiter: bool) -> bool:
    """Return whether quotes enclose cells, as Excel and pandas write them. In a plain TSV file they are text.

    The first row that fits the header in only one of the two readings decides. Raises RunError if none does, and
    the readings have different rows.
    """
    if not any('"' in line for line in file.lines()):
        return False
    row_lines: list[str] = []

    def recorded() -> Iterator[str]:
        for line in islice(file.lines(), skipped, None):
            row_lines.append(line.removeprefix("\ufeff").rstrip("\n"))
            yield row_lines[-1] + "\n"

    def fits(cells: Sequence[str]) -> bool:
        return not "".join(cells).strip() or (len(cells) >= width and not "".join(cells[width:]).strip())

    reader = csv.reader(recorded(), delimiter="\t", strict=True, skipinitialspace=space_after_delimiter)
    has_escapes, has_bare_quotes, multiline_at = False, False, 0
    try:
        names = next(reader)
        if any(name.lstrip().startswith('"') for name in row_lines[0].split("\t")):
            return True
        width = max((index + 1 for index, name in enumerate(names) if name.strip()), default=0)
        row_lines.clear()
        for cells in reader:
            plain = [line.split("\t") for line in row_lines]
            if fits(cells) != all(map(fits, plain)):
                return fits(cells)
            if len(row_lines) > 1:
                multiline_at = multiline_at or skipped + reader.line_num - len(row_lines) + 1
            for cell in (cell for cell in cells if '"' in cell):
                is_escaped = cell.replace('"', '""') in "\n".join(row_lines)
                has_escapes, has_bare_quotes = has_escapes or is_escaped, has_bare_quotes or not is_escaped
            row_lines.clear()
    except csv.Error:
        return has_escapes
    if multiline_at and has_escapes == has_bare_quotes:
        raise _ambiguous_quote(f"{file.path}:{multiline_at}")
    return has_escapes or not has_bare_quotes


def _has_unclosed_quote(cells: Sequence[str], delimiter: str) -> bool:
    """Return whether the lines of a quoted cell are whole rows that count on from this row's id."""
    rows = [line.split(delimiter) for line in delimiter.join(cells).split("\n")]
    ids = [_NUMBERED_ID.fullmatch(row[0]) for row in rows if len(row) == len(cells) > 1]
    numbers = [int(id[1]) for id in ids if id]
    return len(numbers) == len(rows) > 1 and numbers == list(range(numbers[0], numbers[0] + len(rows)))


def _ambiguous_quote(place: str) -> RunError:
    return RunError(
        place,
        "a quote mark here may open a cell of several lines, or those lines may be rows of their own",
        'if they are rows, write the cell in quotes and its quote mark as ""; or else save the table as JSONL or xlsx',
    )


def _top_lines(lines: Iterator[str]) -> list[str]:
    """Return the first lines, among which the header must be. Blank lines do not count towards the limit."""
    top, filled = [], 0
    while filled < TOP_ROWS and (line := next(lines, "")):
        top.append(line.removeprefix("\ufeff"))
        filled += not line.isspace()
    return top


def _detect_layout(top: list[str], key_fields: Sequence[str], usual: str) -> tuple[int, str]:
    """Return the header's line index, and the delimiter that splits it into the most cells. `usual` wins a tie."""
    candidates = []
    for delimiter in dict.fromkeys(usual + _DELIMITERS):
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in top]
        if (position := find_header(rows, key_fields)) is not None:
            candidates.append((position, -sum(map(bool, rows[position])), delimiter))
    if candidates:
        position, _, delimiter = min(candidates, key=lambda candidate: candidate[:2])
        return position, delimiter
    first = next(position for position, line in enumerate(top) if line.strip())
    return first, max(_DELIMITERS, key=top[first].count)


def escape_cell(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would run the text as a formula or convert it to a number or a date."""
    return f"'{text}" if _SPREADSHEET_CONVERTS.match(text) else text


def unescape_cell(cell: str) -> str:
    """Remove an apostrophe that `escape_cell` added.

    >>> unescape_cell(escape_cell("007")), unescape_cell("'tis")
    ('007', "'tis")
    """
    return cell[1:] if cell and escape_cell(cell[1:]) == cell else cell


def as_csv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    """Return the table as CSV with escaped cells, and with the byte-order mark by which Excel recognizes UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [escape_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
    )
    return f"\ufeff{text.getvalue()}"
