from attrspec.models.endpoints.client import complete  # noqa: F401 moved
