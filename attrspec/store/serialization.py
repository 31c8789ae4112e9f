"""MessagePack serialization that preserves types. Unlike pickle, reading runs only the constructors of plain values."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple
from uuid import UUID

import msgpack
import numpy as np


class _Extension(NamedTuple):
    """A type that MessagePack lacks. Its index in `_EXTENSIONS` is its code in stored data."""

    cls: type
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


_EXTENSIONS = [
    _Extension(tuple, list, tuple),
    _Extension(frozenset, list, frozenset),
    _Extension(int, hex, lambda text: int(text, 16)),  # Only integers beyond 64 bits get here.
    _Extension(datetime, datetime.isoformat, datetime.fromisoformat),
    _Extension(date, date.isoformat, date.fromisoformat),
    _Extension(time, time.isoformat, time.fromisoformat),
    _Extension(
        timedelta, lambda delta: [delta.days, delta.seconds, delta.microseconds], lambda parts: timedelta(*parts)
    ),
    _Extension(Decimal, str, Decimal),
    _Extension(UUID, str, UUID),
]
_SUBCLASS_CODE = len(_EXTENSIONS)
_STORABLE_PACKAGES = tuple(f"attrspec.{package}." for package in ("text", "documents", "data", "claims"))
"""A subclass of one of the `_BASES` keeps its type if it is defined in these packages, as a table's cell is."""
_BASES: tuple[Any, ...] = (str, tuple, list, dict, float, int)


def packer() -> Callable[[Any], bytes]:
    """Return a function that is faster than `pack` for many values. It is not thread-safe."""
    instance = msgpack.Packer(default=_encode, strict_types=True, unicode_errors="surrogatepass")
    function: Callable[[Any], bytes] = instance.pack
    return function


def pack(value: Any) -> bytes:
    return packer()(value)


def unpack(packed: bytes | memoryview) -> Any:
    return msgpack.unpackb(packed, ext_hook=_decode, strict_map_key=False, unicode_errors="surrogatepass")


def _encode(value: Any) -> Any:
    cls = type(value)
    if cls.__module__.startswith(_STORABLE_PACKAGES):
        for base in _BASES:
            if isinstance(value, base):
                name = f"{cls.__module__}:{cls.__qualname__}"
                return msgpack.ExtType(_SUBCLASS_CODE, pack([name, base(value), getattr(value, "__dict__", None)]))
    if isinstance(value, np.generic):
        return value.item()
    for code, extension in enumerate(_EXTENSIONS):
        if isinstance(value, extension.cls):
            return msgpack.ExtType(code, pack(extension.encode(value)))
    for base in _BASES:
        if isinstance(value, base):
            return base(value)
    raise TypeError(f"a {cls.__name__} cannot be stored")


def _decode(code: int, packed: bytes) -> Any:
    if code != _SUBCLASS_CODE:
        return _EXTENSIONS[code].decode(unpack(packed))
    name, plain, attributes = unpack(packed)
    base: Any = type(plain)
    value = base.__new__(_storable_class(name), plain)
    if base in (list, dict):
        base.__init__(value, plain)
    if attributes:
        vars(value).update(attributes)
    return value


@cache
def _storable_class(name: str) -> type:
    if not name.startswith(_STORABLE_PACKAGES):
        raise ValueError(f"`{name}` is not a type that can be stored")
    cls: type = resolve_name(name)
    return cls
