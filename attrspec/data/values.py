"""Reads a field's value as the type that its use calls for. Each raises ValueError with the cause."""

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
# NumPy writes no commas between items, and Python would join two texts that stand side by side.
_ITEM = re.compile(
    r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[]}\d]|\.{3})(\s+(?=['"[{\d.]))?|(\barray\(|, dtype=\w+\)|\bnan\b)"""
)
_PLAIN_DIGITS = str.maketrans("．，－＋−", ".,-+-")
_FLAGS = {**dict.fromkeys(("true", "yes", "1"), True), **dict.fromkeys(("false", "no", "0"), False)}
# From 1973 to the year 5138. Smaller numbers are more likely years, and larger ones milliseconds.
_EPOCH_SECONDS = (1e8, 1e11)


class Cell(str):
    """A CSV cell, which may spell a list or an object."""


class SemicolonCell(Cell):
    """Semicolons are the mark of a spreadsheet whose numbers may have a decimal comma."""


def unpacked(value: Any) -> Any:
    """The list or object that a cell spells, as JSON or as pandas writes it. Any other value is returned as it is."""
    if isinstance(value, Cell) and (text := value.strip()).startswith(("[", "{")) and text.endswith(("]", "}")):
        for read in (json.loads, _literal):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(text)
    return value


def _literal(text: str) -> list[Any] | dict[Any, Any]:
    def respelt(match: re.Match[str]) -> str:
        if match[1]:
            return f"{match[1]}," if match[2] else match[1]
        return "None" if match[3] == "nan" else ""

    if not isinstance(value := ast.literal_eval(_ITEM.sub(respelt, text)), list | dict):
        raise ValueError(text)
    return value


def as_list(value: Any) -> list[Any]:
    value = unpacked(value)
    if isinstance(value, list) and any(item is ... for item in value):
        raise ValueError("is a list that NumPy shortened with `...`; save the table as Parquet or JSONL")
    if isinstance(value, list | tuple):
        return list(value)
    # A data frame's rows hold arrays.
    if getattr(value, "ndim", 0):
        return list(value.tolist())
    return [] if is_blank(value) else [value]


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, list) and not value) or (isinstance(value, float) and math.isnan(value))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        # Half of an emoji, as a cut-off log leaves it, cannot be encoded.
        return str(value) if value.isascii() else _SURROGATES.sub("\ufffd", str(value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real) and not is_blank(value):
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat()
    raise ValueError(f"is {_describe(value)}, not a text")


def as_number(value: Any) -> float:
    text = value.strip().translate(_PLAIN_DIGITS) if isinstance(value, str) else ""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d+)?", text):
        text = re.sub(r"[\s'’]", "", text).replace(",", ".")
    if text.lower() in ("true", "false"):
        return float(as_flag(text))
    marks = "[.,]" if isinstance(value, SemicolonCell) else ","
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}{marks}\d{{3}}", text):
        mend = "write it like 1250 or 1.25, or give the field as `decimal_point` or `decimal_comma` under `formats`"
        raise ValueError(f"is `{text}`, whose mark could be for thousands or decimals; {mend}")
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
    """Seconds since 1970. A time without a zone is UTC, and a date is its first moment."""
    with suppress(ValueError):
        if _EPOCH_SECONDS[0] <= (seconds := as_number(value)) < _EPOCH_SECONDS[1]:
            return seconds
    if not isinstance(value, str | date | int):
        raise ValueError(f"is {_describe(value)}, not a date")
    moment = parse_time(as_text(value).strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


@lru_cache(maxsize=65536)
def parse_time(text: str, order: str | None = None) -> datetime:
    """`order` is `day_first`, `month_first` or `year_first`, if the spec says which."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    # dateutil reads the sign in GMT-5 as POSIX does, the other way round from everyone who writes it.
    spelt = re.sub(r"\b(?:GMT|UTC)(?=[-+]\d)", "", text)
    year_first = order == "year_first" or bool(re.match(r"\d{4}\D", text))
    day_first = order == "day_first" if order else bool(re.match(r"\d\d?\.\d\d?\.\d{4}", text))
    read = partial(parser.parse, spelt, yearfirst=year_first, tzinfos=_zone)
    # A spelling is taken only if it gives one date whichever way its gaps and its order are filled in.
    try:
        one = read(default=datetime(2000, 1, 1), dayfirst=day_first and not year_first)
        other = read(default=datetime(2004, 3, 3), dayfirst=(day_first or not order) and not year_first)
    except LookupError as error:
        raise ValueError(
            f"is `{text}`, and `{error.args[0]}` could be more than one zone; write it like -05:00"
        ) from None
    except (ValueError, OverflowError):
        raise ValueError(f"is {_describe(text)}, not a date; write it like 2024-05-31") from None
    if one != other or not (order or str(one.year) in text or re.search("[A-Za-z]{3}", text)):
        stated = "" if order else ", or give the field as `day_first`, `month_first` or `year_first` under `formats`"
        raise ValueError(f"is `{text}`, which could be more than one date; write it like 2024-05-31{stated}")
    # dateutil reads 05/13/2024 as May 13 whatever it is told.
    first = re.match(r"\d+(?=[-/.]\d)", text)
    if order and first and len(first[0]) <= 2 and int(first[0]) != getattr(one, order.removesuffix("_first")) % 100:
        raise ValueError(f"is `{text}`, whose {order.removesuffix('_first')} does not come first")
    return one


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
