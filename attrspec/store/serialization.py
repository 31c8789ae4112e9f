"""Serializes values with MessagePack, keeping their types. Unlike pickle, it never runs code that the data names."""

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
    """A type that MessagePack lacks, with its conversions to and from one that it has."""

    type: type
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


_EXTENSIONS = [
    _Extension(tuple, list, tuple),
    _Extension(frozenset, list, frozenset),
    _Extension(int, hex, lambda text: int(text, 16)),  # This is for an integer of more than 64 bits.
    _Extension(datetime, datetime.isoformat, datetime.fromisoformat),
    _Extension(date, date.isoformat, date.fromisoformat),
    _Extension(time, time.isoformat, time.fromisoformat),
    _Extension(timedelta, lambda span: [span.days, span.seconds, span.microseconds], lambda parts: timedelta(*parts)),
    _Extension(Decimal, str, Decimal),
    _Extension(UUID, str, UUID),
]
_BUILTIN_TYPES: tuple[Any, ...] = (str, tuple, list, dict, float, int)
_PACKAGES = dict(enumerate(("attrspec.text.", "attrspec.documents.", "attrspec.data.", "attrspec.claims."), start=64))
"""By extension code, the packages whose subclasses of the built-in types, such as a table's cell, keep their class."""


def packer() -> Callable[[Any], bytes]:
    """Return a function like `pack` that is faster for many values, and is not thread-safe."""
    instance = msgpack.Packer(default=_encode, strict_types=True, unicode_errors="surrogatepass")
    function: Callable[[Any], bytes] = instance.pack
    return function


def pack(value: Any) -> bytes:
    return packer()(value)


def unpack(packed: bytes | memoryview) -> Any:
    return msgpack.unpackb(packed, ext_hook=_decode, strict_map_key=False, unicode_errors="surrogatepass")


def _encode(value: Any) -> Any:
    cls: type = type(value)
    builtin = next((base for base in _BUILTIN_TYPES if isinstance(value, base)), None)
    if builtin and (tag := _class_tag(cls)):
        code, name = tag
        return msgpack.ExtType(code, pack([name, builtin(value), getattr(value, "__dict__", None)]))
    if isinstance(value, np.generic):
        return value.item()
    for code, extension in enumerate(_EXTENSIONS):
        if isinstance(value, extension.type):
            return msgpack.ExtType(code, pack(extension.encode(value)))
    if builtin:
        return builtin(value)
    raise TypeError(f"a {cls.__name__} cannot be stored")


def _decode(code: int, packed: bytes) -> Any:
    if code not in _PACKAGES:
        return _EXTENSIONS[code].decode(unpack(packed))
    name, content, attributes = unpack(packed)
    builtin: Any = type(content)
    value = builtin.__new__(_tagged_class(code, name), content)
    if builtin in (list, dict):
        builtin.__init__(value, content)
    if attributes:
        vars(value).update(attributes)
    return value


@cache
def _class_tag(cls: type) -> tuple[int, str] | None:
    """Return the code of the class's package and its name there. The name is short, as every value repeats it."""
    for code, package in _PACKAGES.items():
        if cls.__module__.startswith(package):
            return code, f"{cls.__module__.removeprefix(package)}:{cls.__qualname__}"
    return None


@cache
def _tagged_class(code: int, name: str) -> type:
    cls: type = resolve_name(_PACKAGES[code] + name)
    return cls
