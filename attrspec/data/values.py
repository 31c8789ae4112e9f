"""Converts a field's value to a text, number, flag, time or list. Each converter raises ValueError with the cause."""

import ast
import json
import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache, partial
from numbers import Real
from typing import Any

_SURROGATES = re.compile("[\ud800-\udfff]")
# NumPy writes no commas between items, and Python would join two adjacent string literals.
_LITERAL_ITEM = re.compile(
    r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[]}\d]|\.{3})(\s+(?=['"[{\d.]))?|(\barray\(|, dtype=\w+\)|\bnan\b)"""
)
_PLAIN_DIGITS = str.maketrans("．，－＋−", ".,-+-")
_FLAGS = {**dict.fromkeys(("true", "yes", "1"), True), **dict.fromkeys(("false", "no", "0"), False)}
# From 1973 to the year 5138. Smaller numbers are more likely years, and larger ones milliseconds.
_EPOCH_SECONDS = (1e8, 1e11)


class Cell(str):
    """A cell of a CSV file or a sheet, whose text may encode a list or an object."""


class SemicolonCell(Cell):
    """A cell of a semicolon-separated file, whose numbers may have a decimal comma."""


def parse_cell(value: Any) -> Any:
    """Return the list or object that a cell encodes, as JSON or as pandas writes it. Other values are unchanged."""
    if isinstance(value, Cell) and (text := value.strip()).startswith(("[", "{")) and text.endswith(("]", "}")):
        for read in (json.loads, _python_literal):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(text)
    return value


def _python_literal(text: str) -> list[Any] | dict[Any, Any]:
    """Parse the `repr` of a list, dict or NumPy array."""

    def as_python(match: re.Match[str]) -> str:
        if match[1]:
            return f"{match[1]}," if match[2] else match[1]
        return "None" if match[3] == "nan" else ""

    if not isinstance(value := ast.literal_eval(_LITERAL_ITEM.sub(as_python, text)), list | dict):
        raise ValueError(text)
    return value


def as_list(value: Any) -> list[Any]:
    """Return the value's items. A blank value has none, and any other scalar is one item."""
    value = parse_cell(value)
    if isinstance(value, list) and any(item is ... for item in value):
        raise ValueError("is a list that NumPy shortened with `...`; save the table as Parquet or JSONL")
    if isinstance(value, list | tuple):
        return list(value)
    # A data frame's rows contain arrays.
    if getattr(value, "ndim", 0):
        return list(value.tolist())
    return [] if is_blank(value) else [value]


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, list) and not value) or (isinstance(value, float) and math.isnan(value))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        # A lone surrogate, which a truncated log may contain, cannot be encoded.
        return str(value) if value.isascii() else _SURROGATES.sub("\ufffd", str(value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real) and not is_blank(value):
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat()
    raise ValueError(f"is {_describe(value)}, not a text")


def as_number(value: Any) -> float:
    """Parse a number, with thousands separators or a decimal comma if they can be read in only one way."""
    text = value.strip().translate(_PLAIN_DIGITS) if isinstance(value, str) else ""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d+)?", text):
        text = re.sub(r"[\s'’]", "", text).replace(",", ".")
    if text.lower() in ("true", "false"):
        return float(as_flag(text))
    marks = "[.,]" if isinstance(value, SemicolonCell) else ","
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}{marks}\d{{3}}", text):
        advice = "write it like 1250 or 1.25, or give the field as `decimal_point` or `decimal_comma` under `formats`"
        raise ValueError(f"is `{text}`, whose mark could be for thousands or decimals; {advice}")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"[-+]?(\d+|\d{1,3}(\.\d{3})+),\d+", text):
        text = text.replace(".", "").replace(",", ".")
    with suppress(ValueError, TypeError, OverflowError):
        if math.isfinite(number := float(text or value)):
            return number
    raise ValueError(f"is {_describe(value)}, not a number")


def as_flag(value: Any) -> bool:
    with suppress(ValueError, KeyError):
        return _FLAGS[as_text(value).strip().lower()]
    raise ValueError(f"is {_describe(value)}, not true or false")


def as_weight(value: Any) -> float:
    if not 0 <= (number := as_number(value)) <= 1e18:
        raise ValueError(f"is `{value}`, and a weight is from 0 to 1e18")
    return number


def as_time(value: Any) -> float:
    """Return seconds since 1970. A time without a zone is UTC, and a date means its midnight."""
    with suppress(ValueError):
        if _EPOCH_SECONDS[0] <= (seconds := as_number(value)) < _EPOCH_SECONDS[1]:
            return seconds
    if not isinstance(value, str | date | int):
        raise ValueError(f"is {_describe(value)}, not a date")
    moment = parse_time(as_text(value).strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


@lru_cache(maxsize=65536)
def parse_time(text: str, order: str | None = None) -> datetime:
    """Parse an unambiguous date. `order` is `day_first`, `month_first` or `year_first`, if the spec gives one."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    # dateutil reads the sign in GMT-5 as POSIX does, the other way round from everyone who writes it.
    cleaned = re.sub(r"\b(?:GMT|UTC)(?=[-+]\d)", "", text)
    year_first = order == "year_first" or bool(re.match(r"\d{4}\D", text))
    day_first = order == "day_first" if order else bool(re.match(r"\d\d?\.\d\d?\.\d{4}", text))
    read = partial(parser.parse, cleaned, yearfirst=year_first, tzinfos=_zone)
    # Parsing twice, with different defaults and field orders, exposes an incomplete or ambiguous date.
    try:
        parsed = read(default=datetime(2000, 1, 1), dayfirst=day_first and not year_first)
        alternative = read(default=datetime(2004, 3, 3), dayfirst=(day_first or not order) and not year_first)
    except LookupError as error:
        raise ValueError(
            f"is `{text}`, and `{error.args[0]}` could be more than one zone; write it like -05:00"
        ) from None
    except (ValueError, OverflowError):
        raise ValueError(f"is {_describe(text)}, not a date; write it like 2024-05-31") from None
    if parsed != alternative or not (order or str(parsed.year) in text or re.search("[A-Za-z]{3}", text)):
        advice = "" if order else ", or give the field as `day_first`, `month_first` or `year_first` under `formats`"
        raise ValueError(f"is `{text}`, which could be more than one date; write it like 2024-05-31{advice}")
    # dateutil reads 05/13/2024 as May 13 whatever it is told.
    first = re.match(r"\d+(?=[-/.]\d)", text)
    if order and first and len(first[0]) <= 2 and int(first[0]) != getattr(parsed, order.removesuffix("_first")) % 100:
        raise ValueError(f"is `{text}`, whose {order.removesuffix('_first')} does not come first")
    return parsed


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if name and offset is None:
        raise LookupError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))


def _describe(value: Any) -> str:
    if is_blank(value):
        return "empty"
    if isinstance(value, list | tuple | dict):
        return "an object" if isinstance(value, dict) else "a list"
    text = str(value)
    return f"`{text}`" if len(text) <= 60 else f"`{text[:60]}…`"
