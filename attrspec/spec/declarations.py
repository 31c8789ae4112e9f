from attrspec.spec.registry import declarations, declared  # noqa: F401 moved
from attrspec.spec.scorers import Declaration, Option, built_in  # noqa: F401 moved
