"""BM25 and TF-IDF over an inverted index in memory."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.indexes.terms import terms

K1 = 1.2
B = 0.75

Floats: TypeAlias = NDArray[np.float64]


class InvertedIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        numbers: defaultdict[str, int] = defaultdict()
        numbers.default_factory = numbers.__len__
        tokens, lengths = array("q"), []
        for text in texts:
            found = terms(text)
            tokens.extend(map(numbers.__getitem__, found))
            lengths.append(len(found))
        self.numbers = dict(numbers)
        self.size = len(lengths)
        self.lengths = np.array(lengths, np.intp)
        width = max(self.size, 1)
        cells = np.array(tokens, np.int64) * width + np.repeat(np.arange(self.size), self.lengths)
        cells, self.counts = np.unique(cells, return_counts=True)
        # One posting for each term in each text, ordered by term.
        self.terms, self.texts = np.divmod(cells, width)
        self.starts = np.searchsorted(self.terms, np.arange(len(self.numbers) + 1))

    def bm25(self, query: str) -> Floats:
        """Lucene's BM25, divided by its limit for this query: the score of a text that repeats every term without
        end. A term that no text holds weighs as much as one that a single text does."""
        counts, postings, frequencies = self._look_up(query)
        found_in = np.maximum(frequencies, 1)
        weights = counts * np.log1p((self.size - found_in + 0.5) / (found_in + 0.5))
        return self._sum(postings, weights, self._saturations) / (weights.sum() or 1)

    def tfidf(self, query: str) -> Floats:
        """The cosine of vectors of count × (1 + ln((1 + texts) / (1 + texts with the term)))."""
        counts, postings, frequencies = self._look_up(query)
        weights = counts * self._smooth_idf(frequencies)
        return np.minimum(self._sum(postings, weights, self._unit_vectors) / (np.linalg.norm(weights) or 1), 1)

    def _look_up(self, query: str) -> tuple[Floats, list[slice], Floats]:
        counts = Counter(terms(query))
        numbers = [self.numbers.get(term) for term in counts]
        postings = [slice(0, 0) if n is None else slice(self.starts[n], self.starts[n + 1]) for n in numbers]
        frequencies = np.array([found.stop - found.start for found in postings], float)
        return np.array(list(counts.values()), float), postings, frequencies

    def _sum(self, postings: list[slice], weights: Floats, values: Floats) -> Floats:
        scores = np.zeros(self.size)
        for found, weight in zip(postings, weights, strict=True):
            scores[self.texts[found]] += weight * values[found]
        return scores

    def _smooth_idf(self, frequencies: NDArray[Any]) -> Floats:
        return np.asarray(1 + np.log((1 + self.size) / (1 + frequencies)))

    @cached_property
    def _saturations(self) -> Floats:
        average = self.lengths.sum() / max(self.size, 1)
        return np.asarray(self.counts / (self.counts + K1 * (1 - B + B * self.lengths[self.texts] / (average or 1))))

    @cached_property
    def _unit_vectors(self) -> Floats:
        weights = self.counts * self._smooth_idf(np.diff(self.starts))[self.terms]
        return np.asarray(weights / np.sqrt(np.bincount(self.texts, weights**2, self.size))[self.texts])
