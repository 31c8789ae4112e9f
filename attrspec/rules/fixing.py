from attrspec.rules.fixes import fix, safe_edits  # noqa: F401 moved
