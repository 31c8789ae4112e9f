"""A corpus on disk. A source becomes an object only while it is in use."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Column, Corpus, Rows
from attrspec.data.rows import MISSING, Row
from attrspec.data.sources import Source
from attrspec.errors import RunError
from attrspec.store.array_cache import ArrayCache, Arrays, Build, release
from attrspec.store.serialization import pack, packer, unpack

T = TypeVar("T")
Watch: TypeAlias = Callable[[str], None]
"""Is told how far long work has come."""

_TOLD = 1000
_RECENT, _DISTINCT = 1024, 65_536
_CHUNK = 1 << 22
_MAPPED = 1 << 26
"""After reading this many bytes of sources, their pages are released."""
_LONG = 1000
"""A field of this length that neighbours share, as the passages of a document do, is stored once."""
_FEW_ROWS = 200
"""Fewer are not worth reading a whole column for."""
_DEFAULTS = tuple(Source._field_defaults.values())


class StoredCorpus(Corpus):
    on_disk = True

    def __init__(self, shelf: ArrayCache, root: str, sources: Callable[[], Iterable[Source]], watch: Watch) -> None:
        """`root` starts each source's place. It is not stored, as a run from another folder spells it otherwise."""
        self._shelf, self._derived, self._watch = shelf, {}, watch
        self._stored = stored = shelf.arrays("sources", lambda: _store(self._counted(sources(), "sources read"), root))
        self.rows, self.has_text, self.sizes = np.arange(len(stored["order"])), stored["has_text"], stored["sizes"]
        self._packed = _Packed(stored, root)
        self.in_order, self.sources = _Sources(self._packed, self.rows), _Sources(self._packed, stored["order"])

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(unpack(self._stored["ids"].data))}

    def texts(self) -> Iterable[str]:
        return self._counted(
            map(self._packed.text, self._stored["order"].data), f"of {len(self.rows):,} sources indexed"
        )

    def subset(self, rows: Rows) -> Iterable[Source]:
        return _Sources(self._packed, np.sort(self._stored["order"][rows]))

    def arrays(self, key: Hashable, build: Build) -> Arrays:
        return self.derived(("arrays", key), lambda: self._shelf.arrays(key, build))

    def _column(self, field: str, convert: Callable[[Any], Any], dtype: type, rows: Rows) -> Column:
        if len(rows) < _FEW_ROWS:
            return super()._column(field, convert, dtype, rows)

        def load() -> Column:
            key = "column", field, convert.__module__, convert.__qualname__
            stored = self._shelf.arrays(key, lambda: _store_column(self.sources, field, convert))
            distinct: NDArray[Any] = np.array(unpack(stored["distinct"].data), dtype)
            return Column(distinct[stored["codes"]], stored["codes"] > 0)

        return self.derived((field, convert, "whole"), load)

    def _counted(self, items: Iterable[T], what: str) -> Iterator[T]:
        for done, item in enumerate(items):
            if done < _TOLD or not done % _TOLD:
                self._watch(f"{done:,} {what}")
            yield item


class _Packed:
    """The sources, by their position in the order that they were given."""

    def __init__(self, stored: Arrays, root: str) -> None:
        self.data, self.starts, self.root = stored["data"].data, stored["starts"].data, root
        self._array, self._bytes_read = stored["data"], 0
        self.recent = lru_cache(maxsize=_RECENT)(self.source)

    def text(self, at: int) -> str:
        text: str = self._fields(at)[1]
        return text

    def source(self, at: int) -> Source:
        id, text, data, place, texts, shared, rest = self._fields(at)
        for key in texts:
            data[key] = text
        for key in shared:
            data[key] = self.recent(data[key]).row.data[key]
        return Source(id, text, Row(data, self.root + place), *rest)

    def _fields(self, at: int) -> Any:
        packed = self.data[self.starts[at] : self.starts[at + 1]]
        self._bytes_read += len(packed)
        if self._bytes_read > _MAPPED:
            release(self._array)
            self._bytes_read = 0
        return unpack(packed)


class _Sources(Sequence[Source]):
    def __init__(self, packed: _Packed, positions: NDArray[np.intp]) -> None:
        self.packed, self.positions = packed, positions.data

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, at: Any) -> Any:
        found = self.positions[at]
        return list(map(self.packed.source, found)) if isinstance(at, slice) else self.packed.recent(found)

    def __iter__(self) -> Iterator[Source]:
        return map(self.packed.source, self.positions)


def _store(sources: Iterable[Source], root: str) -> Iterator[tuple[str, NDArray[Any]]]:
    ids, starts, sizes, has_text, chunk = [], array("q", [0]), array("q"), bytearray(), bytearray()
    holders: dict[str, tuple[str, int]] = {}
    encode = packer()
    for at, source in enumerate(sources):
        text, row, rest = source.text, source.row, source[3:]
        data, place, texts, shared = dict(row.data), row.place.removeprefix(root), [], []
        for key, value in data.items():
            if value is text:
                data[key] = None
                texts.append(key)
            elif isinstance(value, str) and len(value) >= _LONG:
                if key in holders and holders[key][0] is value:
                    data[key] = holders[key][1]
                    shared.append(key)
                else:
                    holders[key] = value, at
        try:
            packed = encode([source.id, text, data, place, texts, shared, [] if rest == _DEFAULTS else [*rest]])
        except (TypeError, ValueError) as error:
            raise RunError(row.place, f"cannot keep this row on disk: {error}", "leave that field out") from None
        ids.append(source.id)
        starts.append(starts[-1] + len(packed))
        sizes.append(len(text))
        has_text.append(bool(text.strip()))
        chunk += packed
        if len(chunk) >= _CHUNK:
            yield "data", np.frombuffer(chunk, np.uint8)
            chunk = bytearray()
    yield "data", np.frombuffer(chunk, np.uint8)
    order = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.intp)
    yield "starts", np.array(starts)
    yield "order", order
    yield "sizes", np.array(sizes)[order]
    yield "has_text", np.frombuffer(has_text, bool)[order]
    yield "ids", np.frombuffer(pack([ids[at] for at in order.data]), np.uint8)


def _store_column(
    sources: Sequence[Source], field: str, convert: Callable[[Any], Any]
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each row's number among the distinct values. It is 0 for a row that would be an error if it were asked for."""
    distinct, codes = {MISSING: 0}, np.zeros(len(sources), np.int32)
    of_text = lru_cache(maxsize=_DISTINCT, typed=True)(convert)

    def converted(value: Any) -> Any:
        return of_text(value) if isinstance(value, str) and len(value) < _LONG else convert(value)

    for at, source in enumerate(sources):
        if source.row.get(field) is not MISSING:
            with suppress(RunError):
                codes[at] = distinct.setdefault(source.row.read(field, converted), len(distinct))
    yield "codes", codes
    yield "distinct", np.frombuffer(pack([0, *list(distinct)[1:]]), np.uint8)
