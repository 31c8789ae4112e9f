"""`exact_match`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.records import Record
from attrspec.indexes.passage_map import PassageMap
from attrspec.indexes.suffix_array import SubstringIndex, index_of, suffixes
from attrspec.scorers.base import Context, Request, Score, SparseScorer
from attrspec.spec.design import ScorerUse
from attrspec.text.normalization import Spelling, spelling
from attrspec.text.segmentation import TextSpan

MAX_EVIDENCE = 10
"""The matches that are listed for one unit in one source."""

_FEW, _SHORT = 200, 100_000
"""So many candidates, of so many characters in all, are read one by one, and a large corpus needs no index."""
_index_of = lru_cache(maxsize=_FEW)(index_of)


def substring_index(corpus: Corpus, spelt: Spelling) -> SubstringIndex:
    def load() -> SubstringIndex:
        arrays = corpus.arrays(
            ("suffixes", spelt.normalize, spelt.ignore_case), lambda: suffixes(corpus.texts(), spelt)
        )
        return SubstringIndex(arrays, spelt, lambda row: sources[row].text)

    sources = corpus.sources
    return corpus.derived(spelt, load)


class _Search(NamedTuple):
    corpus: Corpus
    rows: Rows
    scores: dict[int, Score]


class ExactMatch(SparseScorer):
    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        self._spelling = spelling(self.options["normalize"], self.options["ignore_case"])
        # An output that repeats itself has many equal windows, each with many matches. Each is searched for once.
        self._record: Record | None = None
        self._searches: dict[tuple[str, ...], _Search] = {}

    def search(self, request: Request) -> dict[int, Score]:
        unit, corpus, rows, domain = request
        if unit.record is not self._record:
            self._record, self._searches = unit.record, {}
        wordings = unit.wordings if self._spelling.normalize else unit.literal_wordings
        key = (domain, *wordings)
        earlier = self._searches.get(key)
        if earlier and earlier.corpus is corpus and (earlier.rows is rows or np.array_equal(earlier.rows, rows)):
            return earlier.scores
        found: dict[int, list[TextSpan]] = {}
        for wording in reversed(wordings):
            found |= _find(corpus, rows, self._spelling, wording)
        scores = {row: Score(1.0, spans[:MAX_EVIDENCE]) for row, spans in sorted(found.items())}
        self._searches[key] = _Search(corpus, rows, scores)
        return scores


def _find(corpus: Corpus, rows: Rows, spelt: Spelling, phrase: str) -> dict[int, list[TextSpan]]:
    if corpus.unsplit is not None:
        return _find_in_documents(corpus, corpus.unsplit(), rows, spelt, phrase)
    return dict(_within_members(corpus, _find_in_rows(corpus, rows, spelt, phrase)))


def _find_in_documents(
    corpus: Corpus, documents: Corpus, rows: Rows, spelt: Spelling, phrase: str
) -> dict[int, list[TextSpan]]:
    """Search the documents whole, so that a match may cross passages, and give each passage its part of it."""
    layout = corpus.derived(PassageMap, lambda: PassageMap(corpus, documents))
    is_candidate = _member_of(rows)
    searched = layout.documents_of(rows) if len(rows) <= _FEW else documents.rows
    found = defaultdict(list)
    for document, spans in _find_in_rows(documents, searched, spelt, phrase).items():
        for span in spans:
            for row, overlap in layout.locate(document, span):
                found[row].append(overlap)
    return {row: list(dict.fromkeys(spans)) for row, spans in found.items() if is_candidate(row)}


def _within_members(corpus: Corpus, found: dict[int, list[TextSpan]]) -> Iterator[tuple[int, list[TextSpan]]]:
    """Drop the matches that run from one document of a group into the next."""
    for row, spans in found.items():
        if seams := corpus.sources[row].seams:
            spans = [(start, end) for start, end in spans if not any(start < seam < end for seam in seams)]
        if spans:
            yield row, spans


def _find_in_rows(corpus: Corpus, rows: Rows, spelt: Spelling, phrase: str) -> dict[int, list[TextSpan]]:
    if len(rows) == len(corpus.rows):
        return substring_index(corpus, spelt).find([phrase])
    if corpus.on_disk and len(rows) <= _FEW and corpus.sizes[rows].sum() <= _SHORT:
        indexes = ((row, _index_of(corpus.sources[row].text, spelt)) for row in rows.tolist())
        return {row: spans for row, index in indexes for spans in index.find([phrase]).values()}
    return substring_index(corpus, spelt).find([phrase], _member_of(rows))


def _member_of(rows: Rows) -> Callable[[int], bool]:
    return lambda row: bool((at := rows.searchsorted(row)) < len(rows) and rows[at] == row)
