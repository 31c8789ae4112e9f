"""Finds a phrase in the texts of a corpus, on word boundaries."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
import regex
from numpy.typing import NDArray

from attrspec.data.segments import UNSPACED, TextSpan
from attrspec.indexes.spelling import Spelling

# Within a word, before an accent, or within a number such as 3,475.5.
_LETTER = rf"[\w--[{UNSPACED}]]"
_NO_BOUNDARY = regex.compile(rf"(?<={_LETTER}){_LETTER}|\p{{M}}|(?<=\d)[.,]\d|(?<=\d[.,])\d", regex.V1)
_JOINT = "\0"


class SubstringIndex:
    def __init__(self, texts: Sequence[str], spelling: Spelling) -> None:
        self.texts, self.spelling = texts, spelling
        spelt = [spelling.apply(text) for text in texts]
        self.joined = _JOINT.join(spelt)
        self.starts = [0, *accumulate(len(text) + len(_JOINT) for text in spelt)]
        self._origins = lru_cache(maxsize=256)(self._origins_of)

    def find(self, wordings: Sequence[str], among: Sequence[int] | None = None) -> dict[int, list[TextSpan]]:
        """Each text that holds a wording of a phrase, with the spans of the first one that it holds."""
        return {index: spans for wording in reversed(wordings) for index, spans in self._find(wording, among).items()}

    def _find(self, phrase: str, among: Sequence[int] | None) -> dict[int, list[TextSpan]]:
        needle = self.spelling.apply(phrase).strip()
        ranges = [(0, len(self.joined))] if among is None else [(self.starts[i], self.starts[i + 1]) for i in among]
        found: dict[int, list[TextSpan]] = defaultdict(list)
        for start, end in ranges if needle else ():
            for offset in self._occurrences(needle, start, end):
                index = bisect(self.starts, offset) - 1
                if offset + len(needle) < self.starts[index + 1]:
                    origins, first = self._origins(index), offset - self.starts[index]
                    found[index].append((int(origins[first]), int(origins[first + len(needle) - 1]) + 1))
        return found

    def _occurrences(self, needle: str, start: int, end: int) -> Iterator[int]:
        while (start := self.joined.find(needle, start, end)) >= 0:
            if not (_NO_BOUNDARY.match(self.joined, start) or _NO_BOUNDARY.match(self.joined, start + len(needle))):
                yield start
            start += 1

    def _origins_of(self, index: int) -> NDArray[np.intp]:
        return self.spelling.origins(self.texts[index])
