from attrspec.server.validation import RefusedError  # noqa: F401 moved
