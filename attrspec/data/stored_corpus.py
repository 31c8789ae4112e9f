"""A corpus in memory-mapped files. A source is deserialized only while it is in use."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Any, TypeAlias, TypeVar

import msgpack
import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Column, Corpus, Rows
from attrspec.data.rows import MISSING, Row
from attrspec.data.sources import Source
from attrspec.documents.blocks import Block, Cell, in_context
from attrspec.errors import RunError
from attrspec.store.array_cache import ArrayBuilder, ArrayCache, Arrays, Memoize, release_pages
from attrspec.store.serialization import pack, packer, unpack

T = TypeVar("T")
ProgressCallback: TypeAlias = Callable[[str], None]
"""Receives a progress message during long work."""

_PROGRESS_INTERVAL = 1000
_CACHED_SOURCES, _CACHED_VALUES = 1024, 65_536
_CHUNK_BYTES = 1 << 22
_MAX_MAPPED_BYTES = 1 << 26
"""After this many bytes of sources have been read, their memory pages are released."""
_LONG_FIELD = 1000
"""A field of this length is stored once if consecutive sources share it, as the passages of a document do."""
_FEW_ROWS = 200
"""For fewer rows than this, reading each source is cheaper than loading a whole column."""
_DEFAULTS = tuple(Source._field_defaults.values())[:-2]
"""Of the optional fields of a source, but for the last two, its blocks and context."""


class StoredCorpus(Corpus):
    on_disk = True

    def __init__(
        self, cache: ArrayCache, root: str, sources: Callable[[], Iterable[Source]], on_progress: ProgressCallback
    ) -> None:
        """`root` is the prefix of each source's place. It is not stored, as it depends on the working directory."""
        self._cache, self._derived, self._on_progress = cache, {}, on_progress
        self._stored = stored = cache.arrays(
            "sources", lambda: _store(self._with_progress(sources(), "sources read"), root)
        )
        self.rows, self.has_text, self.sizes = np.arange(len(stored["order"])), stored["has_text"], stored["sizes"]
        self._packed = _PackedSources(stored, root)
        self.in_order, self.sources = _LazySources(self._packed, self.rows), _LazySources(self._packed, stored["order"])

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(unpack(self._stored["ids"].data))}

    def texts(self) -> Iterable[str]:
        return self._indexing(self._packed.text)

    def texts_in_context(self) -> Iterable[str]:
        return self._indexing(self._packed.text_in_context)

    def _indexing(self, read: Callable[[int], str]) -> Iterator[str]:
        return self._with_progress(map(read, self._stored["order"].data), f"of {len(self.rows):,} sources indexed")

    def subset(self, rows: Rows) -> Iterable[Source]:
        return _LazySources(self._packed, np.sort(self._stored["order"][rows]))

    def arrays(self, key: Hashable, build: ArrayBuilder) -> Arrays:
        return self.derived(("arrays", key), lambda: self._cache.arrays(key, build))

    def memo(self, key: Hashable) -> AbstractContextManager[Memoize]:
        return self._cache.memo(key)

    def _column(self, field: str, convert: Callable[[Any], Any], dtype: type, rows: Rows) -> Column:
        whole = field, convert, "whole"
        if len(rows) < _FEW_ROWS and whole not in self._derived:
            return super()._column(field, convert, dtype, rows)

        def load() -> Column:
            key = "column", field, convert.__module__, convert.__qualname__
            stored = self._cache.arrays(key, lambda: _store_column(self.sources, field, convert))
            distinct: NDArray[Any] = np.array(unpack(stored["distinct"].data), dtype)
            return Column(distinct[stored["codes"]], stored["codes"] > 0)

        return self.derived(whole, load)

    def _with_progress(self, items: Iterable[T], what: str) -> Iterator[T]:
        for done, item in enumerate(items):
            if done < _PROGRESS_INTERVAL or not done % _PROGRESS_INTERVAL:
                self._on_progress(f"{done:,} {what}")
            yield item


class _PackedSources:
    """Deserializes sources by their index in the order that the user gave them."""

    def __init__(self, stored: Arrays, root: str) -> None:
        self.data, self.starts, self.root = stored["data"].data, stored["starts"].data, root
        self._array, self._bytes_read = stored["data"], 0
        self.recent = lru_cache(maxsize=_CACHED_SOURCES)(self.source)

    def text(self, index: int) -> str:
        text: str = self._fields(index)[1]
        return text

    def text_in_context(self, index: int) -> str:
        fields = self._fields(index)
        return in_context(fields[1], fields[-1])

    def source(self, index: int) -> Source:
        id, text, data, place, text_keys, shared_keys, rest, blocks, context = self._fields(index)
        for key in text_keys:
            data[key] = text
        for key in shared_keys:
            data[key] = self.recent(data[key]).row.data[key]
        optional = (*(rest or _DEFAULTS), unpack_blocks(blocks), context)
        return Source._make((id, text, Row(data, self.root + place), *optional))

    def _fields(self, index: int) -> Any:
        packed = self.data[self.starts[index] : self.starts[index + 1]]
        self._bytes_read += len(packed)
        if self._bytes_read > _MAX_MAPPED_BYTES:
            release_pages(self._array)
            self._bytes_read = 0
        return unpack(packed)


class _PackedBlocks(Sequence[Block]):
    """Blocks that are deserialized only if they are read. Each distinct tuple of labels is stored once."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    @cached_property
    def _blocks(self) -> list[Block]:
        labels, rows = msgpack.unpackb(self.packed, use_list=False, unicode_errors="surrogatepass")

        def cell(start: int, end: int, row: int, column: int, scale: str) -> Cell:
            return Cell(start, end, labels[row], labels[column], scale)

        return [
            Block(kind, start, end, labels[headings], labels[table][0], labels[table][1], tuple(starmap(cell, cells)))
            for kind, start, end, headings, table, cells in rows
        ]

    def __len__(self) -> int:
        return len(self._blocks)

    def __getitem__(self, index: Any) -> Any:
        return self._blocks[index]

    def __iter__(self) -> Iterator[Block]:
        return iter(self._blocks)


def pack_blocks(blocks: Sequence[Block] | None) -> bytes | None:
    if blocks is None or isinstance(blocks, _PackedBlocks):
        return None if blocks is None else blocks.packed
    numbers: dict[tuple[str, ...], int] = defaultdict(lambda: len(numbers))
    rows = [
        (
            *(kind, start, end, numbers[headings], numbers[caption, scale]),
            [(*cell[:2], numbers[cell.row_headers], numbers[cell.column_headers], cell.scale) for cell in cells],
        )
        for kind, start, end, headings, caption, scale, cells in blocks
    ]
    packed: bytes = msgpack.packb([list(numbers), rows], unicode_errors="surrogatepass")
    return packed


def unpack_blocks(packed: bytes | None) -> Sequence[Block] | None:
    return None if packed is None else _PackedBlocks(packed)


class _LazySources(Sequence[Source]):
    def __init__(self, packed: _PackedSources, positions: NDArray[np.intp]) -> None:
        self.packed, self.positions = packed, positions.data

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, index: Any) -> Any:
        selected = self.positions[index]
        return list(map(self.packed.source, selected)) if isinstance(index, slice) else self.packed.recent(selected)

    def __iter__(self) -> Iterator[Source]:
        return map(self.packed.source, self.positions)


def _store(sources: Iterable[Source], root: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the named arrays of a corpus. A field that repeats the text or an earlier long field is stored once."""
    ids, starts, sizes, has_text, chunk = [], array("q", [0]), array("q"), bytearray(), bytearray()
    first_use: dict[str, tuple[str, int]] = {}
    encode = packer()
    for index, source in enumerate(sources):
        text, row, rest = source.text, source.row, source[3:-2]
        data, place, text_keys, shared_keys = dict(row.data), row.place.removeprefix(root), [], []
        for key, value in data.items():
            if value is text:
                data[key] = None
                text_keys.append(key)
            elif isinstance(value, str) and len(value) >= _LONG_FIELD:
                if key in first_use and first_use[key][0] is value:
                    data[key] = first_use[key][1]
                    shared_keys.append(key)
                else:
                    first_use[key] = value, index
        blocks = pack_blocks(source.stored_blocks)
        optional = [] if rest == _DEFAULTS else [*rest]
        try:
            packed = encode([source.id, text, data, place, text_keys, shared_keys, optional, blocks, source.context])
        except (TypeError, ValueError) as error:
            raise RunError(row.place, f"cannot keep this row on disk: {error}", "leave that field out") from None
        ids.append(source.id)
        starts.append(starts[-1] + len(packed))
        sizes.append(len(text))
        has_text.append(bool(text.strip()))
        chunk += packed
        if len(chunk) >= _CHUNK_BYTES:
            yield "data", np.frombuffer(chunk, np.uint8)
            chunk = bytearray()
    yield "data", np.frombuffer(chunk, np.uint8)
    order = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.intp)
    yield "starts", np.array(starts)
    yield "order", order
    yield "sizes", np.array(sizes)[order]
    yield "has_text", np.frombuffer(has_text, bool)[order]
    yield "ids", np.frombuffer(pack([ids[index] for index in order.data]), np.uint8)


def _store_column(
    sources: Sequence[Source], field: str, convert: Callable[[Any], Any]
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield a dictionary-encoded column. Code 0 marks a row whose field is missing or cannot be converted."""
    distinct, codes = {MISSING: 0}, np.zeros(len(sources), np.int32)
    convert_cached = lru_cache(maxsize=_CACHED_VALUES, typed=True)(convert)

    def converted(value: Any) -> Any:
        return convert_cached(value) if isinstance(value, str) and len(value) < _LONG_FIELD else convert(value)

    for index, source in enumerate(sources):
        if source.row.get(field) is not MISSING:
            with suppress(RunError):
                codes[index] = distinct.setdefault(source.row.read(field, converted), len(distinct))
    yield "codes", codes
    yield "distinct", np.frombuffer(pack([0, *list(distinct)[1:]]), np.uint8)
