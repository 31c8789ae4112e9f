from attrspec.syntax.files import line_ending, rewrite  # noqa: F401 moved
