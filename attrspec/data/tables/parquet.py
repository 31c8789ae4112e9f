"""Reads Parquet files and data frames."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from attrspec.data.rows import Row
from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.files.opening import DataFile

_BATCH = 256
_JSON_SCALARS = ("string", "large_string", "double", "float", "bool", "null")


def read_parquet(file: DataFile, key_fields: Sequence[str]) -> Iterator[Row]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    path, count = str(file.path), 0
    try:
        with ParquetFile(file.path, buffer_size=2**20, pre_buffer=False) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            if sum(group.total_byte_size for group in groups) > limits.max_unpacked_bytes(file.stamp.size):
                raise limits.unpacks_too_far(path)
            names = table.schema_arrow.names
            if duplicates := [name for name in names if names.count(name) > 1]:
                raise RunError(path, f"two columns are called `{duplicates[0]}`", "rename one of them")
            for batch in table.iter_batches(_BATCH, use_threads=False):
                for values in zip(*map(_json_values, batch.columns), strict=True):
                    count += 1
                    yield Row(dict(zip(names, values, strict=False)), f"{path}, row {count}")
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise file.damaged("Parquet", error) from None


def frame_rows(frame: Any) -> list[dict[str, Any]]:
    """Return the rows of a data frame, as they would be read from its Parquet file."""
    import pyarrow

    try:
        table = pyarrow.table(frame)
    except (TypeError, ValueError) as error:
        raise RunError(None, f"cannot read the data frame: {error}", "give its rows as a list of dicts") from None
    rows = zip(*map(_json_values, table.columns), strict=True)
    return [dict(zip(table.column_names, row, strict=True)) for row in rows]


def _json_values(column: Any) -> list[Any]:
    """Return an Arrow column as the values that JSON would give."""
    from pyarrow import types

    arrow_type = column.type
    if types.is_timestamp(arrow_type) or types.is_date(arrow_type):
        column = column.cast("string")
    elif types.is_float32(arrow_type):
        # Cast directly to float64, 0.1 would become 0.10000000149.
        column = column.cast("string").cast("float64")
    elif not _is_json_type(arrow_type):
        return list(map(_to_json_value, column.to_pylist(maps_as_pydicts="strict")))
    return list(column.to_pylist())


def _is_json_type(arrow_type: Any) -> bool:
    from pyarrow import types

    if types.is_list(arrow_type) or types.is_large_list(arrow_type) or types.is_struct(arrow_type):
        return all(_is_json_type(arrow_type.field(index).type) for index in range(arrow_type.num_fields))
    return types.is_integer(arrow_type) or str(arrow_type) in _JSON_SCALARS


def _to_json_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(_to_json_value(key)): _to_json_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_to_json_value, value))
    if isinstance(value, bytes):
        # Older writers store texts as bytes.
        return value.decode(errors="backslashreplace")
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int | float) else str(value)
