"""Limits on the size and nesting of the user's data. docs/reference/data-formats.md lists them."""

from collections.abc import Mapping
from typing import Any

from attrspec.errors import RunError

MAX_ROW = 64_000_000
MAX_DOCUMENT = 1_000_000_000
"""`MAX_ROW` and `MAX_DOCUMENT` count characters."""
MAX_DEPTH = 100
MAX_DIGITS = 4300
"""Python refuses to convert a longer integer to or from text."""
MAX_RATIO = 200
"""The highest compression ratio that is accepted, as a guard against zip bombs."""
ANY_RATIO_BELOW = 256_000_000
"""A file that unpacks to fewer bytes than this may have any compression ratio."""
_TOO_LARGE = 10**MAX_DIGITS


def max_unpacked_bytes(size: int) -> int:
    """Return how many bytes a compressed file of this size may unpack to."""
    return max(ANY_RATIO_BELOW, MAX_RATIO * size)


def unpacks_too_far(place: str) -> RunError:
    message = f"the file unpacks to over {ANY_RATIO_BELOW // 10**6} MB, and over {MAX_RATIO} times its size"
    return RunError(place, message, "if it is what it should be, save it without compression, or in several files")


def too_long(place: str, what: str, limit: int, help: str = "split it into smaller ones") -> RunError:
    return RunError(place, f"the {what} has more than {limit:,} characters", help)


def too_deep(place: str) -> RunError:
    return RunError(place, "the row nests too deeply", f"lists and objects may nest {MAX_DEPTH} levels")


def too_many_digits(place: str) -> RunError:
    return RunError(place, f"a number has more than {MAX_DIGITS:,} digits", "put it in quotes, to read it as text")


def require_shallow(value: Any, place: str) -> None:
    """Raise RunError if the value nests too deeply, contains itself, or has an integer with too many digits."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if any(type(item) is int and abs(item) >= _TOO_LARGE for item in level):
            raise too_many_digits(place)
        containers = {
            id(item): item for item in level if not isinstance(item, str) and isinstance(item, list | tuple | Mapping)
        }
        if not containers:
            return
        level = [
            child for item in containers.values() for child in (item.values() if isinstance(item, Mapping) else item)
        ]
    raise too_deep(place)
