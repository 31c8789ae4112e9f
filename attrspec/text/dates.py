from attrspec.text.quantities import MONTHS  # noqa: F401 moved
