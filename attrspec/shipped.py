from attrspec.installation import shipped  # noqa: F401 moved
