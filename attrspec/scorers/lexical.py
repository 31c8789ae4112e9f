from attrspec.scorers.retrieval import Bm25, Tfidf, inverted_index  # noqa: F401 moved
