"""The evaluator `exact_match`: 1 if the unit's text appears in the source."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, PassageMap, Rows, has_row
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.indexes.substrings import SubstringIndex, build_substring_arrays
from attrspec.indexes.visible_text import VisibleTextIndex, build_visible_arrays
from attrspec.scorers.base import Request, Score, ScorerContext, SparseScorer
from attrspec.spec.design import ScorerUse
from attrspec.text.markup import may_have_markup, visible_text
from attrspec.text.normalization import Normalizer, get_normalizer, has_unit_marks, unit_marks_differ
from attrspec.text.segmentation import TextSpan

MAX_EVIDENCE = 10
"""The most matches that are listed for one unit in one source."""

_MAX_SCANNED_SOURCES, _MAX_SCANNED_CHARACTERS = 200, 100_000
"""Candidates within these limits are searched one by one, so that a large corpus needs no index."""


def substring_index(corpus: Corpus, normalization: Normalizer) -> SubstringIndex:
    """Return the index of the corpus's stored texts, which is built on first use."""

    def load() -> SubstringIndex:
        arrays = corpus.arrays(
            ("substrings", normalization.normalize, normalization.ignore_case),
            lambda: build_substring_arrays(corpus.texts(), normalization),
        )
        return SubstringIndex(arrays, normalization, lambda row: sources[row].text)

    sources = corpus.sources
    return corpus.derived(normalization, load)


class _Query(NamedTuple):
    phrase: str
    normalization: Normalizer
    include_hidden: bool
    """Whether a match may lie inside a comment or struck-out text."""


class _PastSearch(NamedTuple):
    corpus: Corpus
    rows: Rows
    scores: dict[int, Score]


class ExactMatch(SparseScorer):
    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        self._normalization = get_normalizer(self.options["normalize"], self.options["ignore_case"])
        # An output that repeats itself has many equal windows, each with many matches. Each is searched for once.
        self._record: Record | None = None
        self._searches: dict[tuple[str, ...], _PastSearch] = {}

    def search(self, request: Request) -> dict[int, Score]:
        unit, corpus, rows, domain = request
        if unit.record is not self._record:
            self._record, self._searches = unit.record, {}
        normalize = self._normalization.normalize
        wordings = unit.wordings if normalize else unit.literal_wordings
        # Without its hidden words, a window would be shorter than the spec asks.
        if normalize and not unit.window and (seen := visible_text(wordings[0])) not in wordings:
            wordings = [*wordings, seen]
        # A model can copy what no reader sees, and windows and training data are searched to find copies.
        include_hidden = bool(unit.window) or domain in self.context.training_domains
        key = (domain, *wordings)
        earlier = self._searches.get(key)
        if earlier and earlier.corpus is corpus and (earlier.rows is rows or np.array_equal(earlier.rows, rows)):
            return earlier.scores
        matches: dict[int, list[TextSpan]] = {}
        for wording in reversed(wordings):
            matches |= _find(corpus, rows, _Query(wording, self._normalization, include_hidden))
        scores = {row: Score(1.0, spans[:MAX_EVIDENCE]) for row, spans in sorted(matches.items())}
        self._searches[key] = _PastSearch(corpus, rows, scores)
        return scores


def _find(corpus: Corpus, rows: Rows, query: _Query) -> dict[int, list[TextSpan]]:
    if corpus.unsplit is not None:
        return _find_in_documents(corpus, corpus.unsplit(), rows, query)
    return dict(_without_cross_document_matches(corpus, _find_in_rows(corpus, rows, query)))


def _find_in_documents(corpus: Corpus, documents: Corpus, rows: Rows, query: _Query) -> dict[int, list[TextSpan]]:
    """Search the documents whole, so that a match may cross passages, and give each passage its part of it."""
    layout = corpus.derived(PassageMap, lambda: PassageMap(corpus, documents))
    searched = layout.documents_of(rows) if len(rows) <= _MAX_SCANNED_SOURCES else documents.rows
    matches = defaultdict(list)
    for document, spans in _find_in_rows(documents, searched, query).items():
        for span in spans:
            for row, overlap in layout.locate(document, span):
                matches[row].append(overlap)
    return {row: list(dict.fromkeys(spans)) for row, spans in matches.items() if has_row(rows, row)}


def _without_cross_document_matches(
    corpus: Corpus, matches: dict[int, list[TextSpan]]
) -> Iterator[tuple[int, list[TextSpan]]]:
    """Drop the matches that run from one document of a group into the next."""
    for row, spans in matches.items():
        if seams := corpus.sources[row].member_starts:
            spans = [(start, end) for start, end in spans if not any(start < seam < end for seam in seams)]
        if spans:
            yield row, spans


def _find_in_rows(corpus: Corpus, rows: Rows, query: _Query) -> dict[int, list[TextSpan]]:
    if len(rows) == len(corpus.rows):
        return _search(corpus, query, None)
    if corpus.on_disk and len(rows) <= _MAX_SCANNED_SOURCES and corpus.sizes[rows].sum() <= _MAX_SCANNED_CHARACTERS:
        needle = query.normalization.apply(query.phrase).strip()
        found = ((row, _search_text(corpus.sources[row].text, query, needle)) for row in rows.tolist())
        return {row: spans for row, spans in found if spans}
    return _search(corpus, query, partial(has_row, rows))


def _search_text(text: str, query: _Query, needle: str) -> list[TextSpan]:
    """Search one text. `needle` is the normalized phrase, which rules out most texts before an index is built."""
    if may_have_markup(text) or needle in query.normalization.apply(text):
        return _search(_corpus_of(text), query, None).get(0, [])
    return []


@lru_cache(maxsize=_MAX_SCANNED_SOURCES)
def _corpus_of(text: str) -> Corpus:
    return Corpus([Source("", text, Row({}, ""))])


def _search(corpus: Corpus, query: _Query, include_row: Callable[[int], bool] | None) -> dict[int, list[TextSpan]]:
    phrase, normalization, include_hidden = query
    if not normalization.normalize:
        return substring_index(corpus, normalization).find([phrase], include_row)

    def build() -> Iterator[tuple[str, NDArray[Any]]]:
        with corpus.memo("markup") as memoize:
            yield from build_visible_arrays(corpus.texts(), normalization, memoize)

    def load() -> VisibleTextIndex:
        arrays = corpus.arrays(("visible substrings", normalization.ignore_case), build)
        return VisibleTextIndex(substring_index(corpus, normalization), arrays)

    matches = corpus.derived((VisibleTextIndex, normalization), load).find(phrase, include_hidden, include_row)
    # In the index, all quote marks are the same.
    for row, spans in matches.items() if has_unit_marks(phrase) else ():
        text = corpus.sources[row].text
        matches[row] = [
            (start, end) for start, end in spans if not unit_marks_differ(phrase, visible_text(text[start:end]))
        ]
    return {row: spans for row, spans in matches.items() if spans}
