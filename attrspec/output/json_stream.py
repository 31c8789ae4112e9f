"""Encodes JSON as a stream of strings, so that a long list never has to be in memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from attrspec.store.spool import Spool

# Characters that JSON does not escape, and that some readers treat as line breaks.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def encode_json(value: Any, indent: int | None = None) -> str:
    return to_json(value, indent=indent, inf_nan_mode="null").decode()


def json_line(value: Any, indent: int | None = None) -> str:
    """Return the value as JSON with a final newline, and with Unicode line separators escaped."""
    text = encode_json(value, indent)
    if not text.isascii():
        for character, escape in _LINE_BREAKS.items():
            text = text.replace(character, escape)
    return text + "\n"


def json_document(value: Mapping[str, Any]) -> Iterator[str]:
    """Yield an indented JSON object. A `Spool` among its values becomes an array with one item per line."""
    for number, (key, member) in enumerate(value.items()):
        yield f"{',' if number else '{'}\n  {encode_json(key)}: "
        if isinstance(member, Spool):
            yield from json_array((f"\n    {json_line(item)[:-1]}" for item in member), "\n  " if member else "")
        else:
            yield json_line(member, indent=2)[:-1].replace("\n", "\n  ")
    yield "\n}\n"


def json_array(items: Iterable[str], last: str = "") -> Iterator[str]:
    """Yield a JSON array of items that are already encoded. `last` goes before the closing bracket."""
    yield "["
    yield from (f",{item}" if number else item for number, item in enumerate(items))
    yield f"{last}]"
