"""`bm25` and `tfidf`."""

from collections.abc import Sequence

from attrspec.data.corpus import Corpus
from attrspec.indexes.bm25 import InvertedIndex, postings
from attrspec.scorers.base import BaseScorer, Request, Scores


def inverted_index(corpus: Corpus) -> InvertedIndex:
    """Over the whole corpus, so that no score depends on which other sources are candidates."""
    return corpus.derived(
        InvertedIndex, lambda: InvertedIndex(corpus.arrays("postings", lambda: postings(corpus.texts())))
    )


class Bm25(BaseScorer):
    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [
            Scores(corpus.of_rows(inverted_index(corpus).bm25(unit.claim), rows)) for unit, corpus, rows, _ in requests
        ]


class Tfidf(BaseScorer):
    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [
            Scores(corpus.of_rows(inverted_index(corpus).tfidf(unit.claim), rows)) for unit, corpus, rows, _ in requests
        ]
