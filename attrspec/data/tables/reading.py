"""Chooses a table's reader by its file extension.

To add a format, write a function with the signature of `read_table`, and list it in `TABLE_READERS`. It yields a `Row`
for each row, whose `place` tells the user where to find it. A grid of cells can use `find_header` and `Header`.
"""

from collections.abc import Callable, Iterator, Sequence

from attrspec.data.rows import Row
from attrspec.data.tables.delimited import read_csv
from attrspec.data.tables.json_rows import read_json, read_jsonl
from attrspec.data.tables.parquet import read_parquet
from attrspec.data.tables.workbooks import read_workbook
from attrspec.diagnostics import format_names
from attrspec.errors import RunError
from attrspec.files.opening import DataFile

TABLE_READERS: dict[str, Callable[[DataFile, Sequence[str]], Iterator[Row]]] = {
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".json": read_json,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
}


def is_table(file: DataFile) -> bool:
    return file.extension in TABLE_READERS


def read_table(file: DataFile, key_fields: Sequence[str]) -> Iterator[Row]:
    """Yield the rows of a table.

    The table must have one of the `key_fields`. They identify its header row, and the first is the field name that is
    given to a row that is a bare string.
    """
    if not is_table(file):
        raise RunError(
            str(file.path), "cannot read rows from this kind of file", f"use one of {format_names(TABLE_READERS)}"
        )
    return TABLE_READERS[file.extension](file, key_fields)
