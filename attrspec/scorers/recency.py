from attrspec.scorers.retrieval import Recency  # noqa: F401 moved
