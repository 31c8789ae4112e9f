from attrspec.models.encoders.heads import PairClassifier  # noqa: F401 moved
