"""JSON in pieces, so that no long list has to be in memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from attrspec.store.spool import Spool

# Characters that JSON leaves as they are, and that some readers take for the end of a line.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def encoded(value: Any, indent: int | None = None) -> str:
    return to_json(value, indent=indent, inf_nan_mode="null").decode()


def line(value: Any, indent: int | None = None) -> str:
    text = encoded(value, indent)
    for character, escape in () if text.isascii() else _LINE_BREAKS.items():
        text = text.replace(character, escape)
    return text + "\n"


def document(value: Mapping[str, Any]) -> Iterator[str]:
    """Indented, with a line for each item of a spool."""
    for number, (key, own) in enumerate(value.items()):
        yield f"{',' if number else '{'}\n  {encoded(key)}: "
        if isinstance(own, Spool):
            yield from listed((f"\n    {line(item)[:-1]}" for item in own), "\n  " * bool(own))
        else:
            yield line(own, indent=2)[:-1].replace("\n", "\n  ")
    yield "\n}\n"


def listed(items: Iterable[str], last: str = "") -> Iterator[str]:
    """The list of items that are JSON already."""
    yield "["
    yield from (f",{item}" if number else item for number, item in enumerate(items))
    yield f"{last}]"
