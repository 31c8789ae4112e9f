from attrspec.models.lm.recipes import holding_models  # noqa: F401 moved
