from attrspec.rules.use_case import providers  # noqa: F401 moved
