from attrspec.installation import require_extra  # noqa: F401 moved
