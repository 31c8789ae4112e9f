from attrspec.models.lm.generation import prompt_ids, replies, yes_probabilities  # noqa: F401 moved
