"""Rows from a file, by the reader that its ending calls for."""

from collections.abc import Callable, Iterator, Sequence

from attrspec.data.rows import Row
from attrspec.data.tables.delimited import read_csv
from attrspec.data.tables.json_rows import read_json, read_jsonl
from attrspec.data.tables.parquet import read_parquet
from attrspec.data.tables.workbooks import read_workbook
from attrspec.diagnostics import listed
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
    return file.ending in TABLE_READERS


def read_table(file: DataFile, wanted: Sequence[str]) -> Iterator[Row]:
    """`wanted` holds fields of which a row needs one. They tell where the rows are, and name a bare string."""
    if not is_table(file):
        raise RunError(str(file.path), "cannot read rows from this kind of file", f"use one of {listed(TABLE_READERS)}")
    return TABLE_READERS[file.ending](file, wanted)
