"""Exact phrase search over a corpus with a suffix array. A match never splits a word or a number."""

import weakref
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from attrspec.store.array_cache import Arrays, build_in_memory
from attrspec.text.normalization import Normalizer
from attrspec.text.number_boundaries import number_across
from attrspec.text.segmentation import UNSPACED, TextSpan

MAX_SCANNED_BYTES = 1_000_000
"""A shard of up to this many bytes is searched linearly, until that has cost as much as building a suffix array."""
SHARD_BYTES = 1 << 28
"""The size of the text under one suffix array. Building it takes five times as much memory."""
PIECE_CHARACTERS = 1000
"""A match is mapped back to the original text by normalizing a piece of about this size again."""

# Within a word, before an accent, within a number such as 3,475.5, or before the power of a unit such as m².
_LETTER = rf"[\w--[{UNSPACED}]]"
_NO_BOUNDARY = regex.compile(
    rf"(?<={_LETTER}){_LETTER}|\p{{M}}|(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=[\d\s/]\p{{L}}{{1,2}})[²³⁻₀-₉]", regex.V1
)
_CONTEXT_BYTES = 8
"""Enough bytes for the few characters that `_NO_BOUNDARY` reads on each side."""
_DIGIT = regex.compile(r"\d")
_SEPARATOR = b"\xff"
"""This byte never occurs in UTF-8, so no match spans two texts."""
_SORT_COST, _SORT_OVERHEAD = 300, 10_000_000
"""The time to sort one byte and the fixed time of a sort, both in bytes that could be scanned in that time."""
_SPACE, _BLOCK = ord(" "), 1 << 22
_ALPHANUMERIC = np.array([code < 128 and chr(code).isalnum() for code in range(256)])
_CANNOT_START_MATCH = np.array([0x80 <= code < 0xC0 or code in (_SPACE, *_SEPARATOR) for code in range(256)])


def build_suffix_arrays(texts: Iterable[str], normalizer: Normalizer) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the named arrays from which a `SubstringIndex` is opened.

    Each shard has the concatenation of some normalized texts, the origin of each piece, and if large a suffix array.
    """
    remaining = enumerate(texts)
    for number in count():
        joined, offsets, rows, starts = bytearray(), array("q"), array("q"), array("q")
        for row, text in remaining:
            if not text:
                continue
            for start, end in normalizer.pieces(text, PIECE_CHARACTERS):
                offsets.append(len(joined))
                rows.append(row)
                starts.append(start)
                joined += _encoded(normalizer.apply(text[start:end]))
            joined += _SEPARATOR
            if len(joined) >= SHARD_BYTES:
                break
        if not joined:
            return
        data = np.frombuffer(joined, np.uint8)
        yield f"joined{number}", data
        yield f"pieces{number}", np.concatenate([offsets, [len(joined)], rows, [-1], starts, [0]])
        if len(joined) > MAX_SCANNED_BYTES:
            yield from ((f"suffixes{number}", block) for block in _sorted_starts(data))


def _sorted_starts(data: NDArray[np.uint8]) -> Iterator[NDArray[Any]]:
    """Yield the suffix array in blocks, without the many offsets at which no match can start."""
    from pydivsufsort import divsufsort

    order = divsufsort(data)
    for first in range(0, len(order), _BLOCK):
        offsets = order[first : first + _BLOCK]
        current, before = data[offsets], data[offsets - 1]
        yield offsets[~(_CANNOT_START_MATCH[current] | _ALPHANUMERIC[current] & _ALPHANUMERIC[before])]


class _Shard:
    def __init__(self, arrays: Arrays, number: int) -> None:
        self.offsets, self.rows, self.starts = (column.data for column in arrays[f"pieces{number}"].reshape(3, -1))
        self.data, order = arrays[f"joined{number}"], arrays.get(f"suffixes{number}")
        self.joined, self.order = self.data.data, None if order is None else _indexable(order)
        self.scanned = self.data.tobytes() if order is None else b""
        self.budget = _SORT_COST * len(self.data) + _SORT_OVERHEAD

    def occurrences(self, needle: bytes) -> Iterator[int]:
        """Yield the offset of each occurrence, in no order and without checking for word boundaries."""
        if self.order is None and self.budget < 0:
            # The sort refuses a read-only array, which one from the cache is.
            self.order = _indexable(np.concatenate(list(_sorted_starts(self.data.copy()))))
        joined, order, size = self.joined, self.order, len(needle)
        if order is None:
            offset, self.budget = -1, self.budget - len(joined)
            while (offset := self.scanned.find(needle, offset + 1)) >= 0:
                yield offset
            return
        rank = bisect_left(order, needle, key=lambda offset: joined[offset : offset + size].tobytes())
        while rank < len(order) and joined[(offset := order[rank]) : offset + size] == needle:
            yield offset
            rank += 1

    def is_boundary(self, offset: int) -> bool:
        if self.joined[offset] == _SPACE:
            return True
        before = str(self.joined[max(offset - _CONTEXT_BYTES, 0) : offset], "utf-8", "replace")
        after = str(self.joined[offset : offset + _CONTEXT_BYTES], "utf-8", "replace")
        return not _NO_BOUNDARY.match(before + after, len(before))


class SubstringIndex:
    """Finds phrases in normalized texts, and reports them as spans of the original texts."""

    def __init__(self, arrays: Arrays, normalizer: Normalizer, text: Callable[[int], str]) -> None:
        self.normalizer, self.text = normalizer, text
        self.shards = [_Shard(arrays, number) for number in range(sum(name.startswith("joined") for name in arrays))]
        # A reference cycle would keep the index of every record's sources until the next garbage collection.
        index = weakref.proxy(self)
        self._origins = lru_cache(maxsize=256)(lambda shard, piece: index._origins_of(shard, piece))

    def find(
        self, wordings: Sequence[str], include_row: Callable[[int], bool] | None = None
    ) -> dict[int, list[TextSpan]]:
        """Map the row of each text that contains one of the wordings to the spans of the first such wording."""
        return {row: spans for wording in reversed(wordings) for row, spans in self._find(wording, include_row).items()}

    def _find(self, phrase: str, include_row: Callable[[int], bool] | None) -> dict[int, list[TextSpan]]:
        needle = _encoded(self.normalizer.apply(phrase).strip())
        spans: dict[int, list[TextSpan]] = defaultdict(list)
        may_divide_a_number = _DIGIT.search(phrase)
        for shard in self.shards if needle else ():
            for start in sorted(shard.occurrences(needle)):
                end, piece = start + len(needle), bisect_right(shard.offsets, start) - 1
                row = shard.rows[piece]
                if (include_row is None or include_row(row)) and shard.is_boundary(start) and shard.is_boundary(end):
                    last = bisect_left(shard.offsets, end, piece) - 1
                    origin = self._origins(shard, piece)[start - shard.offsets[piece]]
                    span = origin, self._origins(shard, last)[end - 1 - shard.offsets[last]] + 1
                    # Only the text as it was written tells a comparison from a block quote.
                    if not (may_divide_a_number and any(number_across(self.text(row), edge) for edge in span)):
                        spans[row].append(span)
        return spans

    def _origins_of(self, shard: _Shard, piece: int) -> Sequence[int]:
        """Return, for each byte of a normalized piece, the offset in the original text that it comes from."""
        row, start, continued = shard.rows[piece], shard.starts[piece], shard.rows[piece + 1] == shard.rows[piece]
        text = self.text(row)[start : shard.starts[piece + 1] if continued else None]
        normalized = shard.joined[shard.offsets[piece] : shard.offsets[piece + 1] - (not continued)]
        if text.isascii() and len(text) == len(normalized):
            return range(start, start + len(text))
        characters = (np.frombuffer(normalized, np.uint8) & 0xC0 != 0x80).cumsum() - 1
        origins: list[int] = (start + self.normalizer.origins(text)[characters]).tolist()
        return origins


def index_text(text: str, normalizer: Normalizer) -> SubstringIndex:
    """Return an in-memory index of one text."""
    return SubstringIndex(build_in_memory(lambda: build_suffix_arrays([text], normalizer)), normalizer, lambda _: text)


def _indexable(numbers: NDArray[Any]) -> Sequence[int]:
    """Return a memoryview, which is faster to index than an array but cannot read a dtype with a byte order."""
    return memoryview(numbers.view(numbers.dtype.type))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
