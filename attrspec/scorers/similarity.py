from attrspec.scorers.retrieval import Embedding, Rerank  # noqa: F401 moved
