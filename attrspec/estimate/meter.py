"""Turns passes through models into seconds and bytes."""

import math
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

from attrspec.estimate.machine import Machine, machine
from attrspec.estimate.shapes import Shape, shape_of
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.lm.variants import Example, Prompt, Variant, weights_name

BYTES_A_TOKEN = 4
BATCH_TOKENS = 1024

# Python's own work, which neither more cores nor a GPU shortens.
_IMPORT_SECONDS, _LOAD_SECONDS, _LAYER_SECONDS = 2.5, 0.15, 3e-4
_LOAD_BYTES_A_SECOND = 1e9
_TORCH_BYTES = 500e6
# In a step, each trained weight's gradient is written, clipped and read, and AdamW reads and writes three numbers.
_STEP_TRAFFIC = 11
# What a layer keeps of a token for the backward pass, in widths.
_KEPT_WIDTHS = 24


@dataclass
class Work:
    calls: int = 0
    """Jobs that a model has yet to compute: pairs, texts or prompts."""
    cached: int = 0
    """Those that the cache holds."""
    trainings: int = 0
    """Of the recipe as it is, to make the model under audit."""
    retrainings: int = 0
    seconds: float = 0

    def __add__(self, other: Self) -> "Work":
        return Work(**{name: own + getattr(other, name) for name, own in vars(self).items()})


def tokens(*texts: str) -> float:
    return sum(len(text.encode()) for text in texts) / BYTES_A_TOKEN


class CostMeter:
    """Charges to `work`, and keeps track of what a run would hold in memory."""

    def __init__(self, device: str | None) -> None:
        self.device = device
        self.work = Work()
        self.scale = 1.0
        self.shapes: dict[Checkpoint | None, Shape] = {None: Shape()}
        """Of the models that have work to do. None is a model of which nothing is known."""
        self.requests: dict[str, int] = {}
        """For each endpoint."""
        self.assumptions: dict[str, None] = {}
        self.peak = 0.0
        self._held: dict[Hashable, float] = {}
        self._audited: Variant | None = None
        self._paid: set[Hashable] = set()

    @property
    def machine(self) -> Machine:
        return machine(self.device)

    @contextmanager
    def times(self, factor: float) -> Iterator[None]:
        """Each job stands for this many, as in a sample. A model is loaded once for all of them."""
        before, self.scale = self.scale, self.scale * factor
        try:
            yield
        finally:
            self.scale = before

    def first(self, key: Hashable) -> bool:
        """Whether this is yet to be paid for, as it is from now on."""
        new = key not in self._paid
        self._paid.add(key)
        return new

    def assume(self, text: str) -> None:
        self.assumptions[text] = None

    def shape(self, checkpoint: Checkpoint | None) -> Shape:
        if checkpoint and checkpoint not in self.shapes:
            self.shapes[checkpoint] = shape_of(checkpoint)
        return self.shapes[checkpoint]

    def hold(self, more: float) -> None:
        """These bytes are needed for a while, beside the models that stay."""
        self.peak = max(self.peak, sum(self._held.values()) + more)

    def load(self, checkpoint: Checkpoint | None, half: bool = False, stays: bool = True) -> Shape:
        if not self._held:
            self.work.seconds += _IMPORT_SECONDS
            self._held["torch"] = _TORCH_BYTES
            if not self.machine.measured:
                self.assume(f"`{self.machine.device}` is taken to do {self.machine.flops / 1e12:g} TFLOPS in fp32")
        shape, half = self.shape(checkpoint), half and bool(self.machine.half_flops)
        if not stays or (checkpoint, half) not in self._held:
            size = (2 if half else 4) * shape.parameters
            self.work.seconds += _LOAD_SECONDS + size / _LOAD_BYTES_A_SECOND
            # The file's own weights are in memory while they are converted.
            self.hold(size + 2 * shape.parameters)
            self._held |= {(checkpoint, half): size} if stays else {}
        return shape

    def compute(self, flops: float, traffic: float = 0, half: bool = False) -> None:
        rate = (half and self.machine.half_flops) or self.machine.flops
        self.wait(flops / rate + traffic / self.machine.bandwidth)

    def wait(self, seconds: float) -> None:
        self.work.seconds += self.scale * seconds

    def scaled(self, count: int) -> int:
        return round(self.scale * count)

    def forward(
        self, shape: Shape, count: float, passes: float, *, length: float, logits: float = 0, half: bool = False
    ) -> None:
        """`count` tokens in all, of texts that are `length` long. The output layer reads `logits` of them."""
        head = shape.vocabulary * shape.width
        flops = 2 * count * (shape.active + shape.layers * shape.width * length) + 2 * logits * head
        self.compute(flops, passes * 4 * (shape.active + head * bool(logits)), half)
        self.wait(passes * shape.layers * _LAYER_SECONDS)

    def backward(
        self, shape: Shape, count: float, passes: float, *, length: float, logits: float, of_weights: bool = True
    ) -> None:
        """A forward pass and a backward pass, which costs twice as much if the weights get gradients."""
        times = 3 if of_weights else 2
        self.forward(shape, times * count, times * passes, length=length, logits=times * logits)
        self.hold(activations(shape, count / max(passes, 1), logits / max(passes, 1)))

    def model(self, variant: Variant, kept: bool, folder: Path | None) -> Shape:
        """Load it, and train it unless it is `kept` and in memory or in the folder already."""
        shape = self.load(variant.checkpoint, stays=kept)
        if variant.recipe and not (kept and variant == self._audited):
            if not (kept and folder and any(folder.glob(f"{weights_name(variant, self.device)}.*"))):
                self.train(variant)
                self.work.trainings += kept
                self.work.retrainings += not kept
            self.work.seconds += kept * 4 * shape.parameters / _LOAD_BYTES_A_SECOND
        self._audited = variant if kept else self._audited
        return shape

    def train(self, variant: Variant, times: float = 1) -> None:
        """A row that is left out has weight 0, and costs the same."""
        shape, recipe = self.shape(variant.checkpoint), variant.recipe
        assert recipe
        lengths = sorted(map(example_tokens, recipe.examples))
        # A batch is padded to its longest row. Of n in a batch, the longest is the k-th shortest with this chance.
        size, rows = min(recipe.batch_size, len(lengths)), len(lengths)
        longest = sum(own * (((at + 1) / rows) ** size - (at / rows) ** size) for at, own in enumerate(lengths))
        learnt = fmean(lengths if recipe.loss_on == "all" else [tokens(own.text) + 1 for own in recipe.examples])
        epochs, steps = times * recipe.epochs, times * recipe.epochs * math.ceil(rows / size)
        count, logits = epochs * rows * longest, epochs * rows * learnt
        self.backward(shape, count, steps, length=longest, logits=logits, of_weights=not recipe.lora)
        trained = 0 if recipe.lora else 4 * shape.parameters
        self.compute(0, steps * _STEP_TRAFFIC * trained)
        self.hold(4 * shape.parameters + 3 * trained + activations(shape, size * lengths[-1], size * learnt))


def prompt_text(dumped: str) -> str:
    return "\n".join(message["content"] for message in Prompt.loads(dumped).messages())


def example_tokens(example: Example) -> float:
    before = [message["content"] for message in example.prompt.messages()] if example.prompt else []
    return tokens(*before, example.text) + 1


def activations(shape: Shape, count: float, logits: float) -> float:
    return 4 * (count * shape.layers * shape.width * _KEPT_WIDTHS + 3 * logits * shape.vocabulary)
