from attrspec.models.encoders.heads import Reader  # noqa: F401 moved
