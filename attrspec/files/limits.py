"""How large and deep the user's data may be. docs/data.md states these."""

from collections.abc import Mapping
from typing import Any

from attrspec.errors import RunError

MAX_ROW = 64_000_000
MAX_DOCUMENT = 1_000_000_000
"""Both in characters."""
MAX_DEPTH = 100
MAX_DIGITS = 4300
"""Of a whole number. Python turns no longer one into text, or back."""
MAX_RATIO = 200
ANY_RATIO_BELOW = 256_000_000
"""In bytes. A small file may well compress better than a large one."""
_TOO_LARGE = 10**MAX_DIGITS


def most_unpacked(size: int) -> int:
    """How many bytes a compressed file of this size may hold."""
    return max(ANY_RATIO_BELOW, MAX_RATIO * size)


def unpacks_too_far(place: str) -> RunError:
    message = f"the file unpacks to over {ANY_RATIO_BELOW // 10**6} MB, and over {MAX_RATIO} times its size"
    return RunError(place, message, "if it is what it should be, save it without compression, or in several files")


def too_long(place: str, what: str, most: int, help: str = "split it into smaller ones") -> RunError:
    return RunError(place, f"the {what} has more than {most:,} characters", help)


def too_deep(place: str) -> RunError:
    return RunError(place, "the row nests too deeply", f"lists and objects may nest {MAX_DEPTH} levels")


def too_many_digits(place: str) -> RunError:
    return RunError(place, f"a number has more than {MAX_DIGITS:,} digits", "put it in quotes, to read it as text")


def require_shallow(value: Any, place: str) -> None:
    """A list or an object that holds itself is too deep. Numbers are held to their limit too."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if any(type(own) is int and abs(own) >= _TOO_LARGE for own in level):
            raise too_many_digits(place)
        holders = {
            id(own): own for own in level if not isinstance(own, str) and isinstance(own, list | tuple | Mapping)
        }
        if not holders:
            return
        level = [item for own in holders.values() for item in (own.values() if isinstance(own, Mapping) else own)]
    raise too_deep(place)
