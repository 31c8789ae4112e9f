from attrspec.spec.loading import inherit  # noqa: F401 moved
