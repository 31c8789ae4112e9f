from attrspec.spec.registry import installed, offered  # noqa: F401 moved
