from attrspec.data.corpus import PassageMap  # noqa: F401 moved
