"""Reads a field's value as the type that its use calls for. Each raises ValueError with the cause."""

import ast
import json
import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from numbers import Real
from typing import Any

_SURROGATES = re.compile("[\ud800-\udfff]")
_FLAGS = {**dict.fromkeys(("true", "yes", "1"), True), **dict.fromkeys(("false", "no", "0"), False)}
# From 1973 to the year 5138. Smaller numbers are more likely years, and larger ones milliseconds.
_EPOCH_SECONDS = (1e8, 1e11)


class Cell(str):
    """A CSV cell, which may spell a list or an object."""


def unpacked(value: Any) -> Any:
    """The list or object that a cell spells, as JSON or as pandas writes it. Any other value is returned as it is."""
    if isinstance(value, Cell) and value.lstrip().startswith(("[", "{")):
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(value.strip())
    return value


def as_list(value: Any) -> list[Any]:
    value = unpacked(value)
    if isinstance(value, list | tuple):
        return list(value)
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
        return str(value).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat()
    raise ValueError(f"is {_describe(value)}, not a text")


def as_number(value: Any) -> float:
    if isinstance(value, str) and value.strip().lower() in ("true", "false"):
        return float(as_flag(value))
    with suppress(ValueError, TypeError, OverflowError):
        if math.isfinite(number := float(value)):
            return number
    commas = "; write it with a decimal point and no commas" if isinstance(value, str) and "," in value else ""
    raise ValueError(f"is {_describe(value)}, not a number{commas}")


def as_flag(value: Any) -> bool:
    with suppress(ValueError, KeyError):
        return _FLAGS[as_text(value).strip().lower()]
    raise ValueError(f"is {_describe(value)}, not true or false")


def as_time(value: Any) -> float:
    """Seconds since 1970. A time without a zone is UTC, and a date is its first moment."""
    with suppress(ValueError):
        if _EPOCH_SECONDS[0] <= (seconds := as_number(value)) < _EPOCH_SECONDS[1]:
            return seconds
    if not isinstance(value, str | date | int):
        raise ValueError(f"is {_describe(value)}, not a date")
    moment = _parse_time(as_text(value).strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


@lru_cache(maxsize=65536)
def _parse_time(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    # A spelling is taken only if it gives one date whichever way its gaps and its order are filled in.
    year_first = re.match(r"\d{4}\D", text) is not None
    try:
        one = parser.parse(text, default=datetime(2000, 1, 1))
        other = parser.parse(text, default=datetime(2004, 3, 3), dayfirst=not year_first)
    except (ValueError, OverflowError):
        raise ValueError(f"is {_describe(text)}, not a date; write it like 2024-05-31") from None
    if one != other:
        raise ValueError(f"is `{text}`, which could be more than one date; write it like 2024-05-31")
    return one


def _describe(value: Any) -> str:
    if is_blank(value):
        return "empty"
    if isinstance(value, list | tuple | dict):
        return "an object" if isinstance(value, dict) else "a list"
    text = str(value)
    return f"`{text}`" if len(text) <= 60 else f"`{text[:60]}…`"
