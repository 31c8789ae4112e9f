from attrspec.models.lm.prompts import CUT_OFF, is_only_reasoning, without_reasoning  # noqa: F401 moved
