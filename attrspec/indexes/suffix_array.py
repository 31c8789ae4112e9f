"""Finds a phrase in the texts of a corpus, on word boundaries and never within a number."""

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

from attrspec.store.array_cache import Arrays, in_memory
from attrspec.text.normalization import Spelling
from attrspec.text.number_boundaries import number_across
from attrspec.text.segmentation import UNSPACED, TextSpan

SCANNED = 1_000_000
"""Up to this many bytes are read through, and sorted only once that has cost as much as sorting them would."""
SHARD = 1 << 28
"""The bytes under one suffix array. Building it takes five times as many."""
PIECE = 1000
"""A match is traced back to its place in a text by spelling about this many characters again."""

# Within a word, before an accent, or within a number such as 3,475.5.
_LETTER = rf"[\w--[{UNSPACED}]]"
_NO_BOUNDARY = regex.compile(rf"(?<={_LETTER}){_LETTER}|\p{{M}}|(?<=\d)[.,]\d|(?<=\d[.,])\d", regex.V1)
_AROUND = 8
"""Bytes enough for the two characters that this pattern reads on either side."""
_DIGIT = regex.compile(r"\d")
_JOINT = b"\xff"
"""No text holds it in UTF-8, so no match runs across it."""
_SORT_COST, _SORT_OVERHEAD = 300, 10_000_000
"""For each byte and for any sort, in bytes that could be read through in that time."""
_SPACE, _BLOCK = ord(" "), 1 << 22
_ALPHANUMERIC = np.array([code < 128 and chr(code).isalnum() for code in range(256)])
_STARTS_NOTHING = np.array([0x80 <= code < 0xC0 or code in (_SPACE, *_JOINT) for code in range(256)])


def suffixes(texts: Iterable[str], spelling: Spelling) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays of a `SubstringIndex`. A shard is some texts, spelt and joined, with the place of each piece."""
    remaining = enumerate(texts)
    for number in count():
        joined, offsets, rows, starts = bytearray(), array("q"), array("q"), array("q")
        for row, text in remaining:
            for start, end in spelling.pieces(text, PIECE):
                offsets.append(len(joined))
                rows.append(row)
                starts.append(start)
                joined += _encoded(spelling.apply(text[start:end]))
            joined += _JOINT
            if len(joined) >= SHARD:
                break
        if not joined:
            return
        data = np.frombuffer(joined, np.uint8)
        yield f"joined{number}", data
        yield f"pieces{number}", np.concatenate([offsets, [len(joined)], rows, [-1], starts, [0]])
        if len(joined) > SCANNED:
            yield from ((f"suffixes{number}", own) for own in _sorted_starts(data))


def _sorted_starts(data: NDArray[np.uint8]) -> Iterator[NDArray[Any]]:
    """The suffix array, less the places where no match can start, which are most."""
    from pydivsufsort import divsufsort

    order = divsufsort(data)
    for first in range(0, len(order), _BLOCK):
        places = order[first : first + _BLOCK]
        own, before = data[places], data[places - 1]
        yield places[~(_STARTS_NOTHING[own] | _ALPHANUMERIC[own] & _ALPHANUMERIC[before])]


class _Shard:
    def __init__(self, arrays: Arrays, number: int) -> None:
        self.offsets, self.rows, self.starts = (own.data for own in arrays[f"pieces{number}"].reshape(3, -1))
        self.data, order = arrays[f"joined{number}"], arrays.get(f"suffixes{number}")
        self.joined, self.order = self.data.data, None if order is None else _indexable(order)
        self.scanned = self.data.tobytes() if order is None else b""
        self.budget = _SORT_COST * len(self.data) + _SORT_OVERHEAD

    def occurrences(self, needle: bytes) -> Iterator[int]:
        """In no order, and on any boundary."""
        if self.order is None and self.budget < 0:
            self.order = _indexable(np.concatenate(list(_sorted_starts(self.data))))
        joined, order, size = self.joined, self.order, len(needle)
        if order is None:
            at, self.budget = -1, self.budget - len(joined)
            while (at := self.scanned.find(needle, at + 1)) >= 0:
                yield at
            return
        rank = bisect_left(order, needle, key=lambda at: joined[at : at + size].tobytes())
        while rank < len(order) and joined[(at := order[rank]) : at + size] == needle:
            yield at
            rank += 1

    def is_boundary(self, at: int) -> bool:
        if self.joined[at] == _SPACE:
            return True
        before = str(self.joined[max(at - _AROUND, 0) : at], "utf-8", "replace")
        return not _NO_BOUNDARY.match(before + str(self.joined[at : at + _AROUND], "utf-8", "replace"), len(before))


class SubstringIndex:
    def __init__(self, arrays: Arrays, spelling: Spelling, text: Callable[[int], str]) -> None:
        self.spelling, self.text = spelling, text
        self.shards = [_Shard(arrays, number) for number in range(sum(name.startswith("joined") for name in arrays))]
        # A reference cycle would keep the index of every record's sources until the next garbage collection.
        index = weakref.proxy(self)
        self._origins = lru_cache(maxsize=256)(lambda shard, piece: index._origins_of(shard, piece))

    def find(self, wordings: Sequence[str], among: Callable[[int], bool] | None = None) -> dict[int, list[TextSpan]]:
        """Each text that holds a wording of a phrase, with the spans of the first one that it holds."""
        return {row: spans for wording in reversed(wordings) for row, spans in self._find(wording, among).items()}

    def _find(self, phrase: str, among: Callable[[int], bool] | None) -> dict[int, list[TextSpan]]:
        needle = _encoded(self.spelling.apply(phrase).strip())
        found: dict[int, list[TextSpan]] = defaultdict(list)
        may_divide_a_number = _DIGIT.search(phrase)
        for shard in self.shards if needle else ():
            for start in sorted(shard.occurrences(needle)):
                end, piece = start + len(needle), bisect_right(shard.offsets, start) - 1
                row = shard.rows[piece]
                if (among is None or among(row)) and shard.is_boundary(start) and shard.is_boundary(end):
                    last = bisect_left(shard.offsets, end, piece) - 1
                    origin = self._origins(shard, piece)[start - shard.offsets[piece]]
                    span = origin, self._origins(shard, last)[end - 1 - shard.offsets[last]] + 1
                    # Only the text as it was written tells a comparison from a block quote.
                    if not (may_divide_a_number and any(number_across(self.text(row), edge) for edge in span)):
                        found[row].append(span)
        return found

    def _origins_of(self, shard: _Shard, piece: int) -> Sequence[int]:
        """For each byte of a piece, the position in its text that it comes from."""
        row, start, continued = shard.rows[piece], shard.starts[piece], shard.rows[piece + 1] == shard.rows[piece]
        text = self.text(row)[start : shard.starts[piece + 1] if continued else None]
        spelt = shard.joined[shard.offsets[piece] : shard.offsets[piece + 1] - (not continued)]
        if text.isascii() and len(text) == len(spelt):
            return range(start, start + len(text))
        characters = (np.frombuffer(spelt, np.uint8) & 0xC0 != 0x80).cumsum() - 1
        origins: list[int] = (start + self.spelling.origins(text)[characters]).tolist()
        return origins


def index_of(text: str, spelling: Spelling) -> SubstringIndex:
    return SubstringIndex(in_memory(lambda: suffixes([text], spelling)), spelling, lambda _: text)


def _indexable(numbers: NDArray[Any]) -> Sequence[int]:
    """Quicker to index than an array. A memoryview cannot read a type that names its byte order."""
    return memoryview(numbers.view(numbers.dtype.type))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
