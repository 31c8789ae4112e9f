from attrspec.engine.resource_use import keep_freed_memory  # noqa: F401 moved
