from attrspec.text.citation_markers import is_file, located  # noqa: F401 moved
