from attrspec.review.explain.topics import about_scorer  # noqa: F401 moved
from attrspec.rules.use_case import needs_of  # noqa: F401 moved
