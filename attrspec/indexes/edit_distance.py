"""Approximate substring search: the least Levenshtein distance from a phrase to any span of each text.

This is Myers's bit-vector algorithm (1999), transposed. The bits are the characters of all texts, held in one Python
integer, so each character of the phrase costs a few operations on that integer.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from attrspec.text.segmentation import TextSpan


class EditDistanceIndex:
    """The texts in one array of code points, each after a separator that stands for the empty span at its start."""

    def __init__(self, texts: Iterable[str]) -> None:
        pieces = [f" {text}" for text in texts]
        self._starts = np.cumsum([0, *map(len, pieces)])[:-1]
        codes = np.frombuffer("".join(pieces).encode("utf-32-le", "surrogatepass"), "<u4")
        self._size, is_separator = len(codes), np.zeros(len(codes), bool)
        is_separator[self._starts] = True
        self._separators, self._characters = _as_integer(is_separator), _as_integer(~is_separator)
        self._occurrences = lru_cache(maxsize=128)(
            lambda character: _as_integer((codes == ord(character)) & ~is_separator)
        )

    def distances(self, phrase: str) -> NDArray[np.int32]:
        """Return the distance to each text's closest span."""
        offsets = self.running_distances(phrase)
        distances: NDArray[np.int32] = np.minimum.reduceat(offsets, self._starts) - offsets[self._starts] + len(phrase)
        return distances

    def running_distances(self, phrase: str) -> NDArray[np.int32]:
        """Return the distance to the closest span that ends at each position, up to a constant for each text."""
        characters = self._characters
        # Bit j says whether the distance rises or falls from position j − 1 to position j.
        rises = falls = 0
        for character in phrase:
            equal = self._occurrences(character)
            diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
            # Bit j says whether this character raises or lowers the distance at position j − 1.
            raised = (falls | (characters ^ (diagonal | rises)) | self._separators) << 1
            lowered = (rises & diagonal) << 1
            rises = (lowered | (characters ^ (diagonal | raised))) & characters
            falls = raised & diagonal & characters
        steps = (self._bits(rises) - self._bits(falls)).astype(np.int32)
        return np.cumsum(steps, out=steps)

    def _bits(self, number: int) -> NDArray[np.int8]:
        packed = np.frombuffer(number.to_bytes(self._size // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self._size, bitorder="little").view(np.int8)


def closest_span(phrase: str, text: str) -> TextSpan:
    """Return the first span of the text that is closest to the phrase."""
    end = int(EditDistanceIndex([text]).running_distances(phrase).argmin())
    before = text[max(end - 2 * len(phrase), 0) : end]
    length = int(EditDistanceIndex([before[::-1]]).running_distances(phrase[::-1]).argmin())
    return end - length, end


def _as_integer(bits: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
