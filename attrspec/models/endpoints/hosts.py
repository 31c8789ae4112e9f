from attrspec.models.endpoints.access import require_allowed  # noqa: F401 moved
