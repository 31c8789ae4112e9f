from attrspec.models.lm.prompts import CONTEXTS_KEPT, Prompt, RefusedPromptError, Sampling, TooLongError, overlaps  # noqa: F401 moved
from attrspec.models.lm.recipes import Example, Examples, LoraSettings, Recipe, Variant, key_of, weights_name  # noqa: F401 moved
