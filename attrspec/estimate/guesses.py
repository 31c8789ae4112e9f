"""Results that stand in for those of jobs not yet run. They have the right form, and no meaning."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import Any, TypeAlias

from attrspec.estimate.meter import BYTES_A_TOKEN, CostMeter
from attrspec.models.lm.variants import Prompt, Sampling, Variant
from attrspec.scorers.job import Settings

Guess: TypeAlias = Callable[[CostMeter, Settings, Sequence[str]], Any]

_EVIDENCE_CHARACTERS = 400
_SENTENCE_WORDS = 16
_USUAL_OUTPUT_TOKENS = 256
_WORDS_A_TOKEN = 0.75


class UnknownError(Exception):
    """A scorer needs a result that can be neither found nor guessed."""


def reading(meter: CostMeter, settings: Settings, item: Sequence[str]) -> Any:
    claim, source = item
    spans = {"read": [[0, len(source)]], "evidence": [[0, min(len(source), _EVIDENCE_CHARACTERS)]]}
    logits = [0] * meter.shape(settings["checkpoint"]).classes
    return [{"claim": [0, len(claim)], **spans, "logits": logits, "exact": True}]


def vector(meter: CostMeter, settings: Settings, item: Sequence[str]) -> Any:
    """A source's vectors stay with its corpus, where a real run would find them. So only a claim's are guessed."""
    if settings["role"] != "query":
        raise UnknownError
    return [_zeros(meter.shape(settings["checkpoint"]).width)]


def losses(meter: CostMeter, settings: Settings, item: Sequence[str]) -> Any:
    return [(0, len(item[1]), 0, 0)]


def saliency(meter: CostMeter, settings: Settings, item: Sequence[str]) -> Any:
    units, sources = map(json.loads, item[-2:])
    return [[0] * len(sources)] * len(units)


def derivatives(meter: CostMeter, settings: Settings, item: Sequence[str]) -> Any:
    return _zeros(len(settings["data"].sources if "data" in settings else settings["variant"].recipe.examples))


def output_tokens(sampling: Sampling) -> int:
    """A model may write all that the spec allows, but it seldom reaches the default limit."""
    return _USUAL_OUTPUT_TOKENS if sampling.fit_window else sampling.max_new_tokens


def output(meter: CostMeter, settings: Settings, item: Sequence[str]) -> Any:
    """What the model was trained to go on with, or else sentences of the prompt's own words."""
    if settings.get("part") == "judge":
        return "yes", True
    prompt, most = Prompt.loads(item[0]), output_tokens(settings["sampling"]) or 96
    if "variant" in settings and (learnt := _learnt(settings["variant"], prompt)):
        return learnt[: most * BYTES_A_TOKEN], True
    words = list(islice(cycle(re.findall(r"\w+", prompt.text) or ["text"]), round(most * _WORDS_A_TOKEN)))
    starts = range(0, len(words), _SENTENCE_WORDS)
    return "".join(f" Then {' '.join(words[start + 1 : start + _SENTENCE_WORDS])}." for start in starts), True


def _zeros(count: int) -> str:
    return base64.b64encode(bytes(4 * count)).decode()


def _learnt(variant: Variant, prompt: Prompt) -> str:
    for example in variant.recipe.examples if variant.recipe and prompt.text and not variant.removed else ():
        if example.prompt == prompt:
            return example.text
        if rest := example.text.partition(prompt.text)[2]:
            return rest
    return ""
