from attrspec.syntax.yaml_reader import TooLargeError, require_small  # noqa: F401 moved
