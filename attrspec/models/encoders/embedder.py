from attrspec.models.encoders.heads import Embedder  # noqa: F401 moved
