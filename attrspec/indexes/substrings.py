"""Exact phrase search over a corpus. A match never splits a word or a number.

The index is a hash table of the offsets at which a match can start, keyed by the bytes that follow. A search looks up
a rare part of its phrase, and compares the whole phrase with the text at each offset that this gives.
"""

import weakref
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import regex
from numpy.typing import NDArray

from attrspec.store.array_cache import Arrays, build_in_memory
from attrspec.text.normalization import Normalizer
from attrspec.text.number_boundaries import number_across
from attrspec.text.segmentation import UNSPACED, TextSpan

UInt64: TypeAlias = Any
"""Eight bytes of text as a little-endian `int`, or a uint64 array of such."""

MAX_SCANNED_BYTES = 20_000
"""A shard of up to this many bytes is searched linearly."""
SHARD_BYTES = 1 << 26
"""The size of the text under one hash table. Building it takes about five times as much memory."""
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
_SPACE, _BLOCK = ord(" "), 1 << 18
# 0 for a byte at which no match starts, 1 for an ASCII letter or digit, and 2 for the start of any other character.
_BYTE_CLASSES = bytes(
    0 if 0x80 <= code < 0xC0 or code in (_SPACE, *_SEPARATOR) else 1 if bytes([code]).isalnum() else 2
    for code in range(256)
)
_KEY_BYTES, _KEY_BITS, _OFFSET_BITS = 16, 24, 40
_KNOWN_BITS = (0, 0, *[6] * 4, *[12] * 10, _KEY_BITS)
"""For each number of bytes up to `_KEY_BYTES`, how many leading bits of the key they determine. See `_key`."""
_TABLE = "buckets", "entries"
_FEW_OFFSETS = 32
"""Up to this many offsets are faster to check one by one than to narrow down."""


def build_substring_arrays(texts: Iterable[str], normalizer: Normalizer) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the named arrays from which a `SubstringIndex` is opened.

    Each shard has the concatenation of some normalized texts, the origin of each piece, and if large a hash table.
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
        yield f"joined{number}", np.frombuffer(joined, np.uint8)
        yield f"pieces{number}", np.concatenate([offsets, [len(joined)], rows, [-1], starts, [0]])
        if len(joined) > MAX_SCANNED_BYTES:
            yield from zip((f"{name}{number}" for name in _TABLE), _hash_table(joined), strict=True)


def _match_starts(text: bytes | bytearray) -> NDArray[np.intp]:
    """Return the offsets at which a match can start, judging by the byte there and the one before it."""
    classes = np.frombuffer((b" " + text).translate(_BYTE_CLASSES), np.uint8)
    return np.flatnonzero(classes[1:] > (classes[:-1] == 1))


def _key(first: UInt64, second: UInt64) -> UInt64:
    """Hash 16 bytes to 24 bits: 6 for the first 2 bytes, 6 for the first 6 bytes, and 12 for all of them.

    So the keys of all texts that start with a shorter phrase form one range.
    """
    return (
        _hash(first & 0xFFFF, 6) << 18 | _hash(first & 0xFFFFFFFFFFFF, 6) << 12 | _hash(_hash(first, 64) ^ second, 12)
    )


@lru_cache(maxsize=64)  # Every shard asks for the same parts.
def _key_range(part: bytes) -> tuple[int, int]:
    """Return the lowest and the highest key of a text that starts with these bytes."""
    key = _key(int.from_bytes(part[:8], "little"), int.from_bytes(part[8:], "little"))
    unknown = (1 << _KEY_BITS - _KNOWN_BITS[len(part)]) - 1
    return key & ~unknown, key | unknown


def _hash(value: UInt64, bits: int) -> UInt64:
    """This is Fibonacci hashing: the leading bits of the product with 2⁶⁴ over the golden ratio."""
    return (value * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF) >> (64 - bits)


def _hash_table(joined: bytearray) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the index of each bucket's first entry, and the entries, which are the match starts sorted by key."""
    packed = array("Q")
    for first in range(0, len(joined), _BLOCK):
        block = joined[first : first + _BLOCK + _KEY_BYTES] + bytes(_KEY_BYTES)
        values = np.ndarray(len(block) - 7, "<u8", block, strides=(1,))
        # A block that starts within a word gets one needless entry.
        starts = _match_starts(joined[first : first + _BLOCK])
        keys = _key(values[starts], values[8:][starts])
        packed.frombytes((keys << _OFFSET_BITS | (starts + first).astype(np.uint64)).tobytes())
    entries, dtype = np.frombuffer(packed, np.uint64), np.min_scalar_type(len(joined))
    entries.sort()
    bits = min(max(len(entries).bit_length() - 2, 1), _KEY_BITS)
    firsts = entries.searchsorted(np.arange(1 << bits, dtype=np.uint64) << (64 - bits))
    entries &= (1 << _OFFSET_BITS) - 1
    return np.append(firsts, len(entries)).astype(dtype), entries.astype(dtype)


class _Shard:
    def __init__(self, arrays: Arrays, number: int) -> None:
        self.offsets, self.rows, self.starts = (column.data for column in arrays[f"pieces{number}"].reshape(3, -1))
        self.data = arrays[f"joined{number}"]
        self.joined = self.data.data
        # A memoryview is faster to index than an array. A small shard has no table, and these are empty.
        self.buckets, self.entries = (arrays.get(f"{name}{number}", self.data[:0]).data for name in _TABLE)
        self._ignored_bits = _KEY_BITS - (len(self.buckets) - 1).bit_length() + 1

    def occurrences(self, needle: bytes) -> list[int]:
        """Return the offset of each occurrence in ascending order, without checking for word boundaries."""
        if not self.buckets:
            offsets, joined = [-1], self.joined.tobytes()
            while (offset := joined.find(needle, offsets[-1] + 1)) >= 0:
                offsets.append(offset)
            return offsets[1:]
        # The start of most needles is rare enough.
        if len(entries := self._entries_for(needle[:_KEY_BYTES])) <= _FEW_OFFSETS:
            offsets = entries.tolist()
        else:
            offsets = self._narrowed(needle)
        return sorted([offset for offset in offsets if self.joined[offset : offset + len(needle)] == needle])

    def _entries_for(self, part: bytes) -> memoryview:
        """Return offsets that include every match start at which the text has these bytes."""
        first, last = _key_range(part)
        return self.entries[self.buckets[first >> self._ignored_bits] : self.buckets[(last >> self._ignored_bits) + 1]]

    def _narrowed(self, needle: bytes) -> list[int]:
        """Return few offsets that include all occurrences, by the needle's rarest part and then by its other bytes."""
        position, entries = 0, self.entries
        for start in _match_starts(needle).tolist():
            if len(found := self._entries_for(needle[start : start + _KEY_BYTES])) < len(entries):
                position, entries = start, found
            if len(entries) <= _FEW_OFFSETS:
                break
        offsets = np.array(entries, np.intp) - position
        # The bytes of the part that was looked up tell the least, so they are compared last.
        for index in range(position - 1, position - 1 - len(needle), -1):
            if len(offsets) <= _FEW_OFFSETS:
                break
            offsets = offsets[self.data.take(offsets + index % len(needle), mode="clip") == needle[index]]
        return [offset for offset in offsets.tolist() if offset >= 0]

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
        found: dict[int, list[TextSpan]] = {}
        for wording in reversed(wordings) if self.shards else ():
            found |= self._find(wording, include_row)
        return found

    def _find(self, phrase: str, include_row: Callable[[int], bool] | None) -> dict[int, list[TextSpan]]:
        needle = _encoded(self.normalizer.apply(phrase).strip())
        spans: dict[int, list[TextSpan]] = defaultdict(list)
        for shard in self.shards if needle else ():
            for start in shard.occurrences(needle):
                end, piece = start + len(needle), bisect_right(shard.offsets, start) - 1
                row = shard.rows[piece]
                if (include_row is None or include_row(row)) and shard.is_boundary(start) and shard.is_boundary(end):
                    last = bisect_left(shard.offsets, end, piece) - 1
                    origin = self._origins(shard, piece)[start - shard.offsets[piece]]
                    span = origin, self._origins(shard, last)[end - 1 - shard.offsets[last]] + 1
                    # Only the text as it was written tells a comparison from a block quote.
                    if not (_DIGIT.search(phrase) and any(number_across(self.text(row), edge) for edge in span)):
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
        return memoryview(start + self.normalizer.origins(text)[characters])


def index_text(text: str, normalizer: Normalizer) -> SubstringIndex:
    """Return an in-memory index of one text."""
    return SubstringIndex(
        build_in_memory(lambda: build_substring_arrays([text], normalizer)), normalizer, lambda _: text
    )


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
