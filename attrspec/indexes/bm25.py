"""BM25 and TF-IDF over an inverted index. Each query scores every text, so a relevance φ built from them is exact."""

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
from attrspec.text.normalization import folded_words, stems, terms

K1 = 1.2
B = 0.75
SEGMENT_TEXTS = 1 << 16
"""The most texts in a segment, so that a text's id takes two bytes and a segment's scores fit in the CPU cache."""
SEGMENT_CHARACTERS = 1 << 25
"""The most characters in a segment, which bounds the memory for building it."""
ARROW_MIN_CHARACTERS = 1 << 23
"""From this many characters on, Arrow's faster tokenization makes up for the time to import it."""
COMMON_SHARE, COMMON_MIN_TEXTS = 1 / 16, 1000
"""A term is common if it appears in more than this share of the texts, and in more than this number of them."""
CACHED_SCORES = 1 << 25
"""The capacity of the cache of common terms' scores, in floats."""

Floats: TypeAlias = NDArray[np.float64]


class _Segment(NamedTuple):
    """The postings of consecutive texts, in compressed sparse row (CSR) form with one row for each term."""

    term_ids: NDArray[np.int32]
    starts: NDArray[np.intp]
    """The offset of each term's postings, and the end of the last term's."""
    text_ids: NDArray[np.uint16]
    counts: NDArray[np.unsignedinteger[Any]]


@dataclass(eq=False)
class _Weighting:
    """A scoring scheme: term t adds idf[t] · term_weight(count of t in d, text_norms[d]) to the score of text d."""

    idf: Floats
    text_norms: Floats
    term_weight: Callable[[Floats, Floats], Floats]


def build_postings(texts: Iterable[str]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the named arrays from which an `InvertedIndex` is opened."""
    vocabulary, term_of, lengths = defaultdict[str, int](count().__next__), dict[str, int](), []
    for number, batch in enumerate(_batches(map(folded_words, texts))):
        words, word_ids, text_lengths = _encode_words(batch)
        new_words = [word for word in words if word not in term_of]
        term_of.update(zip(new_words, map(vocabulary.__getitem__, stems(new_words)), strict=True))
        segment = _build_segment(np.fromiter(map(term_of.__getitem__, words), np.int64)[word_ids], text_lengths)
        yield from ((f"{name}{number}", part) for name, part in segment._asdict().items())
        lengths.append(text_lengths)
    yield "edges", np.array([0, *accumulate(map(len, lengths))])
    yield from (("lengths", part) for part in lengths or [np.zeros(0, np.intp)])
    yield "vocabulary", np.frombuffer(" ".join(vocabulary).encode(), np.uint8)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) >= SEGMENT_CHARACTERS or len(batch) == SEGMENT_TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _encode_words(texts: list[str]) -> tuple[list[str], NDArray[Any], NDArray[np.intp]]:
    """Return the distinct words of space-separated texts, each word's index among those, and each text's length."""
    if sum(map(len, texts)) < ARROW_MIN_CHARACTERS:
        id_of, split = defaultdict[str, int](count().__next__), [text.split() for text in texts]
        word_ids = np.fromiter(map(id_of.__getitem__, chain.from_iterable(split)), np.intp)
        return list(id_of), word_ids, np.fromiter(map(len, split), np.intp)
    import pyarrow as pa
    from pyarrow.compute import ascii_split_whitespace

    # Arrow splits an empty text, and a space at either end, into an empty word.
    lists = ascii_split_whitespace(pa.array([text.strip() or None for text in texts], pa.large_string()))
    encoded = lists.flatten().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), np.diff(lists.offsets.to_numpy()).astype(np.intp)


def _build_segment(term_ids: NDArray[np.int64], lengths: NDArray[np.intp]) -> _Segment:
    pairs, counts = np.unique(term_ids << 16 | np.arange(len(lengths)).repeat(lengths), return_counts=True)
    sizes = np.bincount(pairs >> 16)
    (present,) = sizes.nonzero()
    starts = np.zeros(len(present) + 1, np.intp)
    sizes[present].cumsum(out=starts[1:])
    compact_counts = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return _Segment(present.astype(np.int32), starts, pairs.astype(np.uint16), compact_counts)


class InvertedIndex:
    """Scores a query against all texts of a corpus.

    In the formulas, N is the number of texts, df(t) the number that contain the term t, tf(t, d) the count of t in the
    text d, and qtf(t) its count in the query.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.term_ids = dict(zip(str(arrays["vocabulary"].data, "utf-8").split(), count()))
        self.lengths, self.size = arrays["lengths"], len(arrays["lengths"])
        self.segments = [
            (slice(*ends), _Segment(*(arrays[f"{name}{number}"] for name in _Segment._fields)))
            for number, ends in enumerate(pairwise(arrays["edges"].tolist()))
        ]
        # The extra entry is for any term that appears in no text.
        self.document_frequencies = np.zeros(len(self.term_ids) + 1)
        for _, segment in self.segments:
            self.document_frequencies[segment.term_ids] += segment.starts[1:] - segment.starts[:-1]
        # A reference cycle would keep the index of every record's sources until the next garbage collection.
        index = weakref.proxy(self)
        self._dense_scores = lru_cache(maxsize=CACHED_SCORES // max(self.size, 1))(
            lambda number, weighting: index._sum_postings(np.array([number], np.int32), np.ones(1), weighting)
        )

    def bm25(self, query: str) -> Floats:
        """Return each text's BM25 score as Lucene defines it, scaled to [0, 1) by its upper bound for this query.

            score(d) = Σₜ qtf(t) · idf(t) · tf(t, d) / (tf(t, d) + K1 · (1 − B + B · |d| / avgdl)) / Σₜ qtf(t) · idf(t)
            idf(t) = ln(1 + (N − df(t) + 0.5) / (df(t) + 0.5))

        |d| is the text's number of terms, and avgdl the mean of that. A term that appears in no text gets df = 1.
        """
        term_ids, counts = self._query_terms(query)
        scores = self._score(term_ids, counts, self._bm25)
        scores /= counts @ self._bm25.idf[term_ids] or 1
        return scores

    def tfidf(self, query: str) -> Floats:
        """Return each text's cosine with the query, for vectors of tf(t, d) · (1 + ln((1 + N) / (1 + df(t))))."""
        term_ids, counts = self._query_terms(query)
        scores = self._score(term_ids, counts, self._tfidf)
        scores /= np.linalg.norm(counts * self._smooth_idf[term_ids]) or 1
        return np.minimum(scores, 1, out=scores)

    def _query_terms(self, query: str) -> tuple[NDArray[np.int32], Floats]:
        counts = Counter(terms(query))
        term_ids = [self.term_ids.get(term, len(self.term_ids)) for term in counts]
        return np.array(term_ids, np.int32), np.array(list(counts.values()), float)

    def _score(self, term_ids: NDArray[np.int32], counts: Floats, weighting: _Weighting) -> Floats:
        """Return each text's unscaled score. Most postings belong to a few common terms, whose scores are cached."""
        common = self.document_frequencies[term_ids] > max(COMMON_SHARE * self.size, COMMON_MIN_TEXTS)
        scores = self._sum_postings(term_ids[~common], counts[~common], weighting)
        for term_id in term_ids[common].repeat(counts[common].astype(int)).tolist():
            scores += self._dense_scores(term_id, weighting)
        return scores

    def _sum_postings(self, term_ids: NDArray[np.int32], query_counts: Floats, weighting: _Weighting) -> Floats:
        """Return each text's score for these terms, computed from their postings."""
        scores, weights = np.zeros(self.size), query_counts * weighting.idf[term_ids]
        for span, (present, starts, texts, counts) in self.segments if len(term_ids) else ():
            firsts, lasts = starts[present.searchsorted(term_ids)], starts[present.searchsorted(term_ids, "right")]
            slices = list(map(slice, firsts.tolist(), lasts.tolist()))
            text_ids = np.concatenate([texts[part] for part in slices], dtype=np.intp)
            frequencies = np.concatenate([counts[part] for part in slices], dtype=float)
            values = weighting.term_weight(frequencies, weighting.text_norms[span].take(text_ids))
            np.add.at(scores[span], text_ids, values * weights.repeat(lasts - firsts))
        return scores

    @cached_property
    def _bm25(self) -> _Weighting:
        df, average = np.maximum(self.document_frequencies, 1), self.lengths.sum() / max(self.size, 1)
        idf = np.log1p((self.size - df + 0.5) / (df + 0.5))
        dampings = K1 * (1 - B + B * self.lengths / (average or 1))
        return _Weighting(idf, dampings, lambda tf, damping: tf / (tf + damping))

    @cached_property
    def _tfidf(self) -> _Weighting:
        squares = np.zeros(self.size)
        for span, (present, starts, texts, counts) in self.segments:
            weights = counts * self._smooth_idf[present].repeat(np.diff(starts))
            squares[span] = np.bincount(texts, weights**2, span.stop - span.start)
        return _Weighting(self._smooth_idf**2, np.sqrt(squares), np.divide)

    @cached_property
    def _smooth_idf(self) -> Floats:
        return np.asarray(1 + np.log((1 + self.size) / (1 + self.document_frequencies)))
