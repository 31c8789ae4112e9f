from attrspec.spec.properties import MIRRORED  # noqa: F401 moved
