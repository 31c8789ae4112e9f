"""What each built-in task costs. A scorer whose task is not listed here has the price of its declared `cost`."""

import json
import math
from collections.abc import Callable, Mapping
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from attrspec.estimate import gradients, guesses
from attrspec.estimate.guesses import Guess
from attrspec.estimate.meter import BATCH_TOKENS, CostMeter, prompt_text, tokens
from attrspec.estimate.shapes import Shape
from attrspec.models.checkpoints import Checkpoint
from attrspec.scorers.gradients.jobs import INFLUENCES, METAGRADIENTS, SELF_INFLUENCES
from attrspec.scorers.job import REQUESTS_AT_ONCE, Items, Settings, Task
from attrspec.scorers.lm_jobs import (
    ASK,
    EXAMPLE_LOSSES,
    LOSSES,
    RELEARNED_LOSSES,
    REPLY,
    SALIENCY,
    WRITE,
    YES_OR_NO,
)
from attrspec.scorers.nli.evidence import READ_WHOLE
from attrspec.scorers.nli.jobs import READ_ANSWERS, READ_EVIDENCE, READ_WINDOWS
from attrspec.scorers.similarity import EMBED, RERANK
from attrspec.scorers.windows import WINDOW_TOKENS

REQUEST_SECONDS = 2

_MOST_WRITTEN_AT_ONCE = 64
# The share of pairs that half precision leaves so near the cutoff that fp32 reads them again.
_READ_AGAIN = 0.1


class Price(NamedTuple):
    charge: Callable[[CostMeter, Settings, Items, Path | None], None]
    """Takes what the task's own function does, for the items that the cache lacks."""
    guess: Guess
    """A result that lets the scorer go on to ask for its further jobs."""


def encode(meter: CostMeter, checkpoint: Checkpoint | None, lengths: list[float], half: bool = False) -> None:
    """Texts of these lengths go through an encoder, a window at a time."""
    count = sum(lengths) + 3 * len(lengths)
    length = min(count / len(lengths), 2 * WINDOW_TOKENS)
    meter.forward(meter.load(checkpoint, half), count, math.ceil(count / BATCH_TOKENS), length=length, half=half)


def _whole_texts(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    """A long text's windows overlap."""
    lengths = [own * (1.5 if own > 2 * WINDOW_TOKENS else 1) for own in (tokens(*item) for item in items)]
    encode(meter, settings["checkpoint"], lengths, half=not settings.get("exact", True))


def _evidence(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    """Of a long source, sentences about three times as long as the claim are read, and now and then a second choice."""
    pairs = [(tokens(claim), tokens(source)) for claim, source in items]
    read = [
        claim + source if source <= READ_WHOLE else 1.2 * (claim + min(3 * claim, source)) for claim, source in pairs
    ]
    encode(meter, settings["checkpoint"], read, half=not settings["exact"])
    if not settings["exact"] and meter.machine.half_flops and (again := read[:: round(1 / _READ_AGAIN)][1:]):
        encode(meter, settings["checkpoint"], again)
    claims, sources = ({item[at] for item in items} for at in (0, 1))
    lengths = list(map(tokens, sources))
    encode(meter, settings["encoder"], [*map(tokens, claims), *(min(own, WINDOW_TOKENS) for own in lengths)])
    # Words alone find the evidence in most long sources. The others are embedded whole.
    if searched := [own / 4 for own in lengths if own > WINDOW_TOKENS]:
        encode(meter, settings["encoder"], searched, half=True)


def _subject(meter: CostMeter, settings: Settings, folder: Path | None) -> Shape:
    return meter.model(settings["variant"], settings["kept"], folder)


def _losses(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    _read_outputs(meter, _subject(meter, settings, folder), items)


def _relearned_losses(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    shape = _subject(meter, settings, folder)
    _read_outputs(meter, shape, items)
    meter.train(settings["relearning"])
    _read_outputs(meter, shape, items)


def _example_losses(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    shape = _subject(meter, settings, folder)
    for prompt, text in items:
        length = tokens(prompt and prompt_text(prompt), text)
        meter.forward(shape, length, 1, length=length, logits=tokens(text))


def _read_outputs(meter: CostMeter, shape: Shape, items: Items) -> None:
    """A prompt pays only for what it does not share with the one before."""
    before = ""
    for prompt, output in sorted((prompt_text(prompt), output) for prompt, output, _ in items):
        new = prompt[len(commonprefix([before, prompt])) :]  # noqa: RUF071, these are not paths
        meter.forward(shape, tokens(new, output), 1, length=tokens(prompt, output), logits=tokens(output))
        before = prompt


def _saliency(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    shape = _subject(meter, settings, folder)
    for prompt, output, _, units, _ in items:
        length, written, passes = tokens(prompt_text(prompt), output), tokens(output), len(json.loads(units))
        meter.forward(shape, length + passes * written, 2 + passes, length=length, logits=(1 + passes) * written)


def _writing(meter: CostMeter, shape: Shape, settings: Settings, items: Items) -> None:
    sampling, lengths = settings["sampling"], [tokens(prompt_text(prompt)) for (prompt,) in items]
    longest, new = max(*lengths, 1), guesses.output_tokens(sampling)
    size = 1 if sampling.temperature else min(max(2 * BATCH_TOKENS // longest, 1), _MOST_WRITTEN_AT_ONCE)
    passes = new * math.ceil(len(items) / size)
    meter.forward(shape, sum(lengths) + new * len(items), passes, length=longest, logits=new * len(items))
    meter.assume(f"a model writes {new} tokens for each output")


def _write(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    _writing(meter, _subject(meter, settings, folder), settings, items)


def _reply(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    _writing(meter, meter.load(settings["checkpoint"]), settings, items)


def _yes_or_no(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    shape = meter.load(settings["checkpoint"])
    for length in (tokens(prompt_text(prompt)) for (prompt,) in items):
        meter.forward(shape, length, 1, length=length, logits=1)


def _ask(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    meter.wait(REQUEST_SECONDS * math.ceil(len(items) / REQUESTS_AT_ONCE))
    meter.requests[settings["url"]] = meter.requests.get(settings["url"], 0) + meter.scaled(len(items))
    meter.assume(f"an endpoint answers in {REQUEST_SECONDS} s")


PRICES: Mapping[Task, Price] = {
    READ_EVIDENCE: Price(_evidence, guesses.reading),
    READ_WINDOWS: Price(_whole_texts, guesses.reading),
    READ_ANSWERS: Price(_whole_texts, lambda *_: {"odds": 0, "exact": True}),
    EMBED: Price(_whole_texts, guesses.vector),
    RERANK: Price(_whole_texts, lambda *_: 0),
    LOSSES: Price(_losses, guesses.losses),
    RELEARNED_LOSSES: Price(_relearned_losses, lambda *job: [guesses.losses(*job)] * 2),
    EXAMPLE_LOSSES: Price(_example_losses, lambda *_: (math.inf, 1)),
    SALIENCY: Price(_saliency, guesses.saliency),
    INFLUENCES: Price(gradients.influences, guesses.derivatives),
    SELF_INFLUENCES: Price(gradients.self_influences, guesses.derivatives),
    METAGRADIENTS: Price(gradients.metagradients, guesses.derivatives),
    WRITE: Price(_write, guesses.output),
    REPLY: Price(_reply, guesses.output),
    YES_OR_NO: Price(_yes_or_no, lambda *_: 1),
    ASK: Price(_ask, guesses.output),
}
