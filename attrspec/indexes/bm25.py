"""BM25 and TF-IDF over an inverted index. A query gives exact scores, and cheaper upper bounds on them all."""

import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, count, pairwise
from types import EllipsisType
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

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
CACHED_TERM_BYTES = 1 << 28
"""The capacity of each cache of common terms."""
FEW_SHARE = 1 / 32
"""Up to this share of the texts, scoring only those that are asked for is faster than scoring all."""
_SEPARATOR = "|"
"""Folded texts have only letters and digits, so this word can stand between them."""
_LEVELS = 64
"""In an upper bound, each term's unscaled score is rounded up to a multiple of 1 / `_LEVELS`."""

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.unsignedinteger[Any]]
Scheme: TypeAlias = Literal["bm25", "tfidf"]


class _Segment(NamedTuple):
    """The postings of consecutive texts, in compressed sparse row (CSR) form with one row for each term."""

    term_ids: NDArray[np.int32]
    starts: NDArray[np.intp]
    """The offset of each term's postings, and the end of the last term's."""
    text_ids: NDArray[np.uint16]
    counts: Integers


@dataclass(eq=False)
class _Weighting:
    """A scoring scheme: term t adds idf[t] · term_weight(count of t in d, text_norms[d]) to the score of text d."""

    idf: Floats
    text_norms: Floats
    term_weight: Callable[[NDArray[Any], Floats], Floats]


class _Query(NamedTuple):
    weighting: _Weighting
    length: int
    scale: float
    """The divisor that puts the scores in [0, 1]."""
    common_terms: list[int]
    text_ids: NDArray[np.intp]
    """The postings of the other terms."""
    values: Floats
    """What each of those postings adds to its text's unscaled score."""


def build_postings(texts: Iterable[str]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the named arrays from which an `InvertedIndex` is opened."""
    vocabulary, term_of, lengths = defaultdict[str, int](count().__next__), {_SEPARATOR: -1}, []
    for number, batch in enumerate(_batches(map(folded_words, texts))):
        words, word_ids = _encode_words(f" {_SEPARATOR} ".join(["", *batch, ""]))
        new_words = [word for word in words if word not in term_of]
        term_of.update(zip(new_words, map(vocabulary.__getitem__, stems(new_words)), strict=True))
        # The separator is the first word, so its id is 0.
        (separators,) = (word_ids == 0).nonzero()
        text_lengths = separators[1:] - separators[:-1] - 1
        segment = _build_segment(np.fromiter(map(term_of.__getitem__, words), np.int64), word_ids, text_lengths)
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


def _encode_words(text: str) -> tuple[list[str], NDArray[Any]]:
    """Return the distinct words of a text in order of appearance, and each word's index. A space is at each end."""
    if len(text) < ARROW_MIN_CHARACTERS:
        id_of = defaultdict[str, int](count().__next__)
        word_ids = np.fromiter(map(id_of.__getitem__, text.split()), np.intp)
        return list(id_of), word_ids
    import pyarrow as pa
    from pyarrow.compute import ascii_split_whitespace

    # `pa.array` and `to_numpy` would import pandas, which is slow. The outer spaces would give empty words.
    data = text.encode()
    buffers = [None, pa.py_buffer(np.array([1, len(data) - 1], np.int64)), pa.py_buffer(data)]
    encoded = ascii_split_whitespace(pa.Array.from_buffers(pa.large_string(), 1, buffers)).values.dictionary_encode()
    return encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices)


def _build_segment(term_of_word: NDArray[np.int64], word_ids: NDArray[Any], lengths: NDArray[np.intp]) -> _Segment:
    """Sort and count the (term, text) pairs. `word_ids` has a separator around each text, whose term is negative."""
    pairs = (term_of_word << 16)[word_ids[1:]]
    pairs |= np.arange(len(lengths), dtype=np.uint16).repeat(lengths + 1)
    pairs.sort()
    # The separators are sorted first. `edges` has the start of each run of equal pairs after them, and the end.
    edges = np.concatenate([pairs[len(lengths) :] != pairs[len(lengths) - 1 : -1], [True]]).nonzero()[0]
    counts, pairs = edges[1:] - edges[:-1], pairs[len(lengths) :][edges[:-1]]
    (present,) = np.bincount(term_of_word[1:]).nonzero()
    starts = np.concatenate([pairs.searchsorted(present << 16), [len(pairs)]])
    compact_counts = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return _Segment(present.astype(np.int32), starts, pairs.astype(np.uint16), compact_counts)


def _levels(scores: Floats, dtype: DTypeLike = np.uint16) -> Integers:
    levels: Integers = np.ceil(scores * _LEVELS).astype(dtype)
    return levels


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
        # Most postings belong to a few common terms. These are cached in dense form, with a number for every text.
        capacity = CACHED_TERM_BYTES // max(self.size, 1)
        self._dense_counts = lru_cache(capacity // 2)(lambda term: index._counts_of(term))
        self._dense_scores = lru_cache(capacity // 8)(lambda *key: index._scores_of(*key))
        self._dense_levels = lru_cache(capacity // 2)(lambda *key: _levels(index._scores_of(*key)))
        self._query = lru_cache(maxsize=2)(lambda text, scheme: index._prepare(text, scheme))

    def scores(self, query: str, scheme: Scheme, rows: NDArray[np.intp] | None = None) -> Floats:
        """Return the scores of the texts at these ascending rows, or of all texts.

        `bm25` is as Lucene defines it, scaled to [0, 1) by its upper bound for this query:

            score(d) = Σₜ qtf(t) · idf(t) · tf(t, d) / (tf(t, d) + K1 · (1 − B + B · |d| / avgdl)) / Σₜ qtf(t) · idf(t)
            idf(t) = ln(1 + (N − df(t) + 0.5) / (df(t) + 0.5))

        |d| is the text's number of terms, and avgdl the mean of that. A term that appears in no text gets df = 1.

        `tfidf` is the text's cosine with the query, for vectors of tf(t, d) · (1 + ln((1 + N) / (1 + df(t)))).
        """
        weighting, _, scale, common_terms, text_ids, values = self._query(query, scheme)
        if rows is None or len(rows) > FEW_SHARE * self.size:
            scores = np.zeros(self.size)
            np.add.at(scores, text_ids, values)
            for term in common_terms:
                scores += self._dense_scores(term, weighting)
            scores = scores if rows is None or len(rows) == self.size else scores[rows]
        else:
            scores, is_wanted = np.zeros(len(rows)), np.zeros(self.size, bool)
            is_wanted[rows] = True
            (wanted,) = is_wanted.take(text_ids).nonzero()
            np.add.at(scores, rows.searchsorted(text_ids[wanted]), values[wanted])
            for term in common_terms:
                scores += self._scores_of(term, weighting, rows)
        scores /= scale
        return np.minimum(scores, 1, out=scores)

    def upper_bounds(self, query: str, scheme: Scheme) -> tuple[Integers, float]:
        """Return a level for each text, and a step such that no score exceeds its level times the step.

        A level takes a quarter of the bytes of a score, and memory bandwidth is what limits the sum over terms.
        """
        weighting, length, scale, common_terms, text_ids, values = self._query(query, scheme)
        # Rounding adds less than 1 for each term.
        highest = scale * _LEVELS + length
        levels: Integers = np.zeros(self.size, np.uint16 if highest < 1 << 16 else np.uint64)
        np.add.at(levels, text_ids, _levels(values, levels.dtype))
        for term in common_terms:
            levels += self._dense_levels(term, weighting)
        return levels, 1 / (_LEVELS * scale)

    def _prepare(self, query: str, scheme: Scheme) -> _Query:
        counter = Counter(terms(query))
        term_ids = np.array([self.term_ids.get(term, len(self.term_ids)) for term in counter], np.int32)
        counts = np.array(list(counter.values()), np.intp)
        if scheme == "bm25":
            weighting, scale = self._bm25, float(counts @ self._bm25.idf[term_ids])
        else:
            weighting, scale = self._tfidf, float(np.linalg.norm(counts * self._smooth_idf[term_ids]))
        is_common = self.document_frequencies[term_ids] > max(COMMON_SHARE * self.size, COMMON_MIN_TEXTS)
        text_ids, frequencies, sizes = self._postings(term_ids[~is_common])
        values = weighting.term_weight(frequencies, weighting.text_norms.take(text_ids))
        weights = (counts * weighting.idf[term_ids])[~is_common].tolist()
        values *= np.array(weights * len(self.segments)).repeat(sizes)
        common_terms = term_ids[is_common].repeat(counts[is_common]).tolist()
        return _Query(weighting, counter.total(), scale or 1, common_terms, text_ids, values)

    def _postings(self, term_ids: NDArray[np.int32]) -> tuple[NDArray[np.intp], Integers, list[int]]:
        """Return the postings by segment and then by term: their texts, their counts, and the size of each group."""
        text_ids, frequencies, sizes = [np.zeros(0, np.intp)], [np.zeros(0, np.uint8)], list[int]()
        for span, (present, starts, texts, counts) in self.segments if len(term_ids) else ():
            firsts, lasts = starts[present.searchsorted(term_ids)], starts[present.searchsorted(term_ids, "right")]
            slices = list(map(slice, firsts.tolist(), lasts.tolist()))
            text_ids.append(np.concatenate([texts[part] for part in slices], dtype=np.intp) + span.start)
            frequencies += [counts[part] for part in slices]
            sizes += (lasts - firsts).tolist()
        return np.concatenate(text_ids), np.concatenate(frequencies), sizes

    def _counts_of(self, term: int) -> Integers:
        text_ids, counts, _ = self._postings(np.array([term], np.int32))
        dense = np.zeros(self.size, counts.dtype)
        dense[text_ids] = counts
        return dense

    def _scores_of(self, term: int, weighting: _Weighting, rows: NDArray[np.intp] | EllipsisType = ...) -> Floats:
        scores = weighting.term_weight(self._dense_counts(term)[rows], weighting.text_norms[rows])
        scores *= weighting.idf[term]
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
        # Only a text with no terms has a norm below 1.
        return _Weighting(self._smooth_idf**2, np.sqrt(np.maximum(squares, 1)), np.divide)

    @cached_property
    def _smooth_idf(self) -> Floats:
        return np.asarray(1 + np.log((1 + self.size) / (1 + self.document_frequencies)))
