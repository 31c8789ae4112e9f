"""Approximate substring search: the least Levenshtein distance from a phrase to any span of each text.

This is Myers's bit-vector algorithm (1999), transposed. The bits are the characters of all texts, held in one Python
integer, so each character of the phrase costs a few operations on that integer.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from attrspec.text.segmentation import TextSpan


class EditDistanceIndex:
    """The texts in one array of code points. Separators, which stand for the empty span, pad each to whole bytes."""

    def __init__(self, texts: Iterable[str]) -> None:
        listed = list(texts)
        sizes = np.array([len(text) // 8 + 1 for text in listed], np.intp)
        self._starts, self._bytes = sizes.cumsum() - sizes, int(sizes.sum())
        pieces = [text.rjust(8 * size) for text, size in zip(listed, sizes.tolist(), strict=True)]
        codes = np.frombuffer("".join(pieces).encode("utf-32-le", "surrogatepass"), "<u4")
        run_lengths = [length for text in listed for length in (8 - len(text) % 8, len(text))]
        is_text = np.tile([False, True], len(listed)).repeat(run_lengths)
        self._separators, self._characters = _as_integer(~is_text), _as_integer(is_text)
        self._occurrences = lru_cache(maxsize=128)(lambda character: _as_integer((codes == ord(character)) & is_text))

    def distances(self, phrase: str) -> NDArray[np.int32]:
        """Return the distance to each text's closest span."""
        rises, falls = self._changes(phrase)
        totals, lowest = _byte_tables()[:, rises.astype(np.intp) << 8 | falls]
        before = totals.cumsum(dtype=np.int32) - totals
        closest: NDArray[np.int32] = np.minimum.reduceat(before + lowest, self._starts) - before[self._starts]
        return closest + len(phrase)

    def closest_end(self, phrase: str) -> int:
        """Return where the first closest span ends, in an index of one text."""
        rises, falls = (np.unpackbits(packed, bitorder="little").view(np.int8) for packed in self._changes(phrase))
        return int((rises - falls)[self._separators.bit_length() - 1 :].cumsum().argmin())

    def _changes(self, phrase: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Return the bits that say where the distance to the closest span that ends there rises, and where it falls."""
        characters = self._characters
        rises = falls = 0
        for character in phrase:
            equal = self._occurrences(character)
            diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
            # Bit j says whether this character raises or lowers the distance at position j − 1.
            raised = (falls | (characters ^ ((diagonal | rises) & characters)) | self._separators) << 1
            lowered = (rises & diagonal) << 1
            rises = (lowered | (characters ^ ((diagonal | raised) & characters))) & characters
            falls = raised & diagonal & characters
        return self._packed(rises), self._packed(falls)

    def _packed(self, number: int) -> NDArray[np.uint8]:
        return np.frombuffer(number.to_bytes(self._bytes, "little"), np.uint8)


@cache
def _byte_tables() -> NDArray[np.int8]:
    """Return the total and the lowest running sum of 8 changes, indexed by 256 · their rises + their falls."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").view(np.int8)
    sums = (bits[:, None] - bits).reshape(-1, 8).cumsum(1, dtype=np.int8)
    return np.stack([sums[:, -1], sums.min(1)])


def closest_span(phrase: str, text: str) -> TextSpan:
    """Return the first span of the text that is closest to the phrase."""
    end = EditDistanceIndex([text]).closest_end(phrase)
    before = text[max(end - 2 * len(phrase), 0) : end]
    length = EditDistanceIndex([before[::-1]]).closest_end(phrase[::-1])
    return end - length, end


def _as_integer(bits: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
