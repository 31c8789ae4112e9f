"""A design to diagnostics. Importing this package registers every rule."""

from attrspec.rules import evaluators, fit, guarantees, hygiene, malformed, ranges, requirements, truth  # noqa: F401
from attrspec.rules.registry import RULES
from attrspec.rules.review import review

__all__ = ["RULES", "review"]
