"""BM25 and TF-IDF over an inverted index. Each query scores every text, so any φ that is made of them is exact."""

import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain, count, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.store.array_cache import Arrays
from attrspec.text.normalization import spaced, stems, terms

K1 = 1.2
B = 0.75
SEGMENT_TEXTS = 1 << 16
"""So that a posting's text takes two bytes, and a segment's scores fit in the processor's cache."""
SEGMENT_SIZE = 1 << 25
"""In characters. It bounds the memory for building."""
WORTH_ARROW = 1 << 23
"""From this many characters on, Arrow's speed makes up for importing it."""
COMMON, FEW_POSTINGS = 1 / 16, 1000
"""A term is common if it stands in this share of the texts, and in so many."""
COLUMN_VALUES = 1 << 25
"""How many values of common terms are kept."""

Floats: TypeAlias = NDArray[np.float64]


class _Segment(NamedTuple):
    """The postings of a run of texts: one for each term in each text, ordered by term."""

    terms: NDArray[np.int32]
    starts: NDArray[np.intp]
    """Where each of those terms' postings start, and where the last one's end."""
    texts: NDArray[np.uint16]
    counts: NDArray[np.unsignedinteger[Any]]


@dataclass(eq=False)
class _Weighting:
    """A term's value in a text is its `idf` × the `value` of its count and the text's own number."""

    idf: Floats
    of_texts: Floats
    value: Callable[[Floats, Floats], Floats]


def postings(texts: Iterable[str]) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays of an `InvertedIndex`."""
    vocabulary, term_of, lengths = defaultdict[str, int](count().__next__), dict[str, int](), []
    for number, batch in enumerate(_batches(map(spaced, texts))):
        words, found, own = _numbered(batch)
        new = [word for word in words if word not in term_of]
        term_of.update(zip(new, map(vocabulary.__getitem__, stems(new)), strict=True))
        segment = _segment(np.fromiter(map(term_of.__getitem__, words), np.int64)[found], own)
        yield from ((f"{name}{number}", part) for name, part in segment._asdict().items())
        lengths.append(own)
    yield "edges", np.array([0, *accumulate(map(len, lengths))])
    yield from (("lengths", own) for own in lengths or [np.zeros(0, np.intp)])
    yield "vocabulary", np.frombuffer(" ".join(vocabulary).encode(), np.uint8)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) >= SEGMENT_SIZE or len(batch) == SEGMENT_TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _numbered(texts: list[str]) -> tuple[list[str], NDArray[Any], NDArray[np.intp]]:
    """The distinct words of spaced texts, the number of each word among those, and how many each text has."""
    if sum(map(len, texts)) < WORTH_ARROW:
        numbers, split = defaultdict[str, int](count().__next__), [text.split() for text in texts]
        found = np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.intp)
        return list(numbers), found, np.fromiter(map(len, split), np.intp)
    import pyarrow as pa
    from pyarrow.compute import ascii_split_whitespace

    # Arrow splits an empty text, and a space at either end, into an empty word.
    lists = ascii_split_whitespace(pa.array([text.strip() or None for text in texts], pa.large_string()))
    encoded = lists.flatten().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), np.diff(lists.offsets.to_numpy()).astype(np.intp)


def _segment(found: NDArray[np.int64], lengths: NDArray[np.intp]) -> _Segment:
    cells, counts = np.unique(found << 16 | np.arange(len(lengths)).repeat(lengths), return_counts=True)
    sizes = np.bincount(cells >> 16)
    (held,) = sizes.nonzero()
    starts = np.zeros(len(held) + 1, np.intp)
    sizes[held].cumsum(out=starts[1:])
    narrow = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return _Segment(held.astype(np.int32), starts, cells.astype(np.uint16), narrow)


class InvertedIndex:
    def __init__(self, arrays: Arrays) -> None:
        self.numbers = dict(zip(str(arrays["vocabulary"].data, "utf-8").split(), count()))
        self.lengths, self.size = arrays["lengths"], len(arrays["lengths"])
        self.segments = [
            (slice(*ends), _Segment(*(arrays[f"{name}{number}"] for name in _Segment._fields)))
            for number, ends in enumerate(pairwise(arrays["edges"].tolist()))
        ]
        # The last stands for any term that no text holds.
        self.frequencies = np.zeros(len(self.numbers) + 1)
        for _, segment in self.segments:
            self.frequencies[segment.terms] += segment.starts[1:] - segment.starts[:-1]
        # A reference cycle would keep the index of every record's sources until the next garbage collection.
        index = weakref.proxy(self)
        self._column = lru_cache(maxsize=COLUMN_VALUES // max(self.size, 1))(
            lambda number, weighting: index._sum(np.array([number], np.int32), np.ones(1), weighting)
        )

    def bm25(self, query: str) -> Floats:
        """Lucene's BM25, divided by its limit for this query: the score of a text that repeats every term without
        end. A term that no text holds weighs as much as one that a single text does."""
        numbers, counts = self._look_up(query)
        scores = self._total(numbers, counts, self._bm25)
        scores /= counts @ self._bm25.idf[numbers] or 1
        return scores

    def tfidf(self, query: str) -> Floats:
        """The cosine of vectors of count × (1 + ln((1 + texts) / (1 + texts with the term)))."""
        numbers, counts = self._look_up(query)
        scores = self._total(numbers, counts, self._tfidf)
        scores /= np.linalg.norm(counts * self._smooth_idf[numbers]) or 1
        return np.minimum(scores, 1, out=scores)

    def _look_up(self, query: str) -> tuple[NDArray[np.int32], Floats]:
        counts = Counter(terms(query))
        numbers = [self.numbers.get(term, len(self.numbers)) for term in counts]
        return np.array(numbers, np.int32), np.array(list(counts.values()), float)

    def _total(self, numbers: NDArray[np.int32], counts: Floats, weighting: _Weighting) -> Floats:
        """Most postings are those of a few common terms. Each of those is summed once, and then added as a whole."""
        common = self.frequencies[numbers] > max(COMMON * self.size, FEW_POSTINGS)
        scores = self._sum(numbers[~common], counts[~common], weighting)
        for number in numbers[common].repeat(counts[common].astype(int)).tolist():
            scores += self._column(number, weighting)
        return scores

    def _sum(self, numbers: NDArray[np.int32], times: Floats, weighting: _Weighting) -> Floats:
        """For each text, the sum of these terms' values, each so many times."""
        scores, weights = np.zeros(self.size), times * weighting.idf[numbers]
        for span, (held, starts, texts, counts) in self.segments if len(numbers) else ():
            firsts, lasts = starts[held.searchsorted(numbers)], starts[held.searchsorted(numbers, "right")]
            found = list(map(slice, firsts.tolist(), lasts.tolist()))
            holders = np.concatenate([texts[own] for own in found], dtype=np.intp)
            own_counts = np.concatenate([counts[own] for own in found], dtype=float)
            values = weighting.value(own_counts, weighting.of_texts[span].take(holders))
            np.add.at(scores[span], holders, values * weights.repeat(lasts - firsts))
        return scores

    @cached_property
    def _bm25(self) -> _Weighting:
        found_in, average = np.maximum(self.frequencies, 1), self.lengths.sum() / max(self.size, 1)
        idf = np.log1p((self.size - found_in + 0.5) / (found_in + 0.5))
        dampings = K1 * (1 - B + B * self.lengths / (average or 1))
        return _Weighting(idf, dampings, lambda own, damping: own / (own + damping))

    @cached_property
    def _tfidf(self) -> _Weighting:
        squares = np.zeros(self.size)
        for span, (held, starts, texts, counts) in self.segments:
            weights = counts * self._smooth_idf[held].repeat(np.diff(starts))
            squares[span] = np.bincount(texts, weights**2, span.stop - span.start)
        return _Weighting(self._smooth_idf**2, np.sqrt(squares), np.divide)

    @cached_property
    def _smooth_idf(self) -> Floats:
        return np.asarray(1 + np.log((1 + self.size) / (1 + self.frequencies)))
