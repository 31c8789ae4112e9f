"""Values as bytes and back, with their types. Reading runs no code but the constructors of plain values."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from pkgutil import resolve_name
from typing import Any
from uuid import UUID

import msgpack
import numpy as np

_OWN = tuple(f"attrspec.{package}." for package in ("text", "documents", "data", "claims"))
# For each type that MessagePack lacks: how it becomes one that it has, and how it comes back. `int` is a huge one.
_FORMS: list[tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = [
    (tuple, list, tuple),
    (frozenset, list, frozenset),
    (int, hex, lambda text: int(text, 16)),
    (datetime, datetime.isoformat, datetime.fromisoformat),
    (date, date.isoformat, date.fromisoformat),
    (time, time.isoformat, time.fromisoformat),
    (timedelta, lambda own: [own.days, own.seconds, own.microseconds], lambda parts: timedelta(*parts)),
    (Decimal, str, Decimal),
    (UUID, str, UUID),
]
_OWN_CODE = len(_FORMS)
_BASES: tuple[Any, ...] = (str, tuple, list, dict, float, int)


def packer() -> Callable[[Any], bytes]:
    """Quicker than `pack` for many values. It is for one thread."""
    own: Callable[[Any], bytes] = msgpack.Packer(default=_plain, strict_types=True, unicode_errors="surrogatepass").pack
    return own


def pack(value: Any) -> bytes:
    return packer()(value)


def unpack(packed: bytes | memoryview) -> Any:
    return msgpack.unpackb(packed, ext_hook=_typed, strict_map_key=False, unicode_errors="surrogatepass")


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind.__module__.startswith(_OWN) and (base := next((own for own in _BASES if isinstance(value, own)), None)):
        name = f"{kind.__module__}:{kind.__qualname__}"
        return msgpack.ExtType(_OWN_CODE, pack([name, base(value), getattr(value, "__dict__", None)]))
    if isinstance(value, np.generic):
        return value.item()
    for code, (form, simplify, _) in enumerate(_FORMS):
        if isinstance(value, form):
            return msgpack.ExtType(code, pack(simplify(value)))
    for base in _BASES:
        if isinstance(value, base):
            return base(value)
    raise TypeError(f"a {kind.__name__} cannot be stored")


def _typed(code: int, packed: bytes) -> Any:
    if code != _OWN_CODE:
        return _FORMS[code][2](unpack(packed))
    name, plain, attributes = unpack(packed)
    base: Any = type(plain)
    value = base.__new__(_own_type(name), plain)
    if base in (list, dict):
        base.__init__(value, plain)
    if attributes:
        vars(value).update(attributes)
    return value


@cache
def _own_type(name: str) -> type:
    """A kind of text, tuple or the like that the readers make, such as a table's cell."""
    if not name.startswith(_OWN):
        raise ValueError(f"`{name}` is not a type that can be stored")
    kind: type = resolve_name(name)
    return kind
