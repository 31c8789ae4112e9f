from attrspec.scorers.labels import Label, LabelTable  # noqa: F401 moved
