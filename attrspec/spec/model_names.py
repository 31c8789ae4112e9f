from attrspec.spec.values import ModelName  # noqa: F401 moved
