"""Converts passes through models into seconds and bytes.

A pass takes FLOPs / (the machine's rate) + (bytes of weights read) / (its bandwidth). Each job's `cost()` describes
its work to a `CostMeter` in these terms.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np

from attrspec.cost.hardware import Machine, ModelShape, dimensions, lora_of, machine_for, shape_of
from attrspec.models.budgets import TokenBytes
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, Recipe, Variant, choose_precision, weights_name

BYTES_PER_TOKEN = 4
BATCH_TOKENS = 1024

# This is Python's overhead, which neither more cores nor a GPU shortens.
_IMPORT_SECONDS, _LOAD_SECONDS, _LAYER_SECONDS = 2.5, 0.15, 3e-4
_LOAD_BYTES_PER_SECOND = 1e9
_TORCH_BYTES = 500e6
# In a step, each trained weight's gradient is written, clipped and read, and AdamW reads and writes three numbers.
_ACCESSES_PER_STEP = 11
# An encoder reads a claim and a window of a source at a time, whatever the source's length.
_MAX_ENCODER_TOKENS = 384


@dataclass
class Work:
    calls: int = 0
    """The pairs, texts or prompts that a model has yet to process."""
    cached: int = 0
    """The calls whose results are in the cache."""
    trainings: int = 0
    """Trainings on all of the recipe's data, to make the target model."""
    retrainings: int = 0
    seconds: float = 0

    def __add__(self, other: Self) -> "Work":
        return Work(**{name: value + getattr(other, name) for name, value in vars(self).items()})


def token_count(*texts: str) -> float:
    """Estimate the number of tokens without a tokenizer."""
    return sum(len(text.encode()) for text in texts) / BYTES_PER_TOKEN


def prompt_text(prompt: Prompt | None) -> str:
    return "\n".join(message["content"] for message in prompt.messages()) if prompt else ""


def example_tokens(example: Example) -> float:
    return token_count(prompt_text(example.prompt), example.text) + 1


class CostMeter:
    """Adds time to `work`, and tracks which models a run would have in memory."""

    def __init__(self, device: str | None, gpu_memory: float | None = None) -> None:
        """With `gpu_memory`, the work is priced for a GPU of that many bytes, whether or not this machine has one."""
        self.device, self.gpu_memory = device, gpu_memory
        self.work = Work()
        self.scale = 1.0
        self.shapes: dict[Checkpoint | None, ModelShape] = {None: ModelShape()}
        """The models that have work to do. None is a model of which nothing is known."""
        self.requests: Counter[str] = Counter()
        """The number of requests to each endpoint."""
        self.assumptions: dict[str, None] = {}
        self.peak_bytes = 0.0
        self.peak_device_bytes = 0.0
        """The same, without the main memory that a run on a GPU also takes."""
        self._resident_bytes: dict[Hashable, float] = {}
        self._resident_target: Variant | None = None
        self._shares_base = False
        """Whether the model that was loaded last is trained by a LoRA on the resident copy of its base."""
        self._seen: set[Hashable] = set()

    @property
    def machine(self) -> Machine:
        if self.gpu_memory is None:
            return machine_for(self.device)
        return machine_for("mps" if self.device == "mps" else "cuda")._replace(memory=self.gpu_memory)

    @property
    def free_bytes(self) -> float:
        """The device's memory that the resident models leave."""
        return (self.machine.memory or math.inf) - sum(self._resident_bytes.values())

    @contextmanager
    def times(self, factor: float) -> Iterator[None]:
        """Multiply the work in this block, as for a sample. Loading a model is still counted once."""
        outer, self.scale = self.scale, self.scale * factor
        try:
            yield
        finally:
            self.scale = outer

    def scaled(self, count: int) -> int:
        return round(self.scale * count)

    def is_first(self, key: Hashable) -> bool:
        """Return True only the first time for each key, for work that a run does once."""
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def assume(self, text: str) -> None:
        self.assumptions[text] = None

    def allocate(self, size: float, on_host: float = 0) -> None:
        """Record that these bytes are needed for a while, in addition to the resident models."""
        on_device = sum(self._resident_bytes.values()) + size
        self.peak_bytes = max(self.peak_bytes, on_device + on_host)
        is_separate = self.machine.device == "cuda"
        self.peak_device_bytes = max(self.peak_device_bytes, on_device if is_separate else on_device + on_host)

    def keep(self, key: Hashable, size: float) -> None:
        """Record that these bytes stay on the device, in place of any that were kept under the same key."""
        self._resident_bytes[key] = size
        self.allocate(0)

    def wait(self, seconds: float) -> None:
        self.work.seconds += self.scale * seconds

    def compute(self, flops: float, bytes_read: float = 0, half: bool = False) -> None:
        rate = (half and self.machine.half_flops) or self.machine.flops
        self.wait(flops / rate + bytes_read / self.machine.bandwidth)

    def load(
        self, checkpoint: Checkpoint | None, half: bool = False, resident: bool = True, precision: str = "fp32"
    ) -> ModelShape:
        """Charge for loading a model. A resident one stays in memory, and so is loaded once, with all its adapters."""
        if not self._resident_bytes:
            self.work.seconds += _IMPORT_SECONDS
            self._resident_bytes["torch"] = _TORCH_BYTES
            if not self.machine.measured:
                self.assume(f"`{self.machine.device}` does {self.machine.flops / 1e12:g} TFLOPS in fp32")
        if checkpoint and checkpoint not in self.shapes:
            self.shapes[checkpoint] = shape_of(checkpoint)
        shape, half = self.shapes[checkpoint], half and bool(self.machine.half_flops)
        if checkpoint:
            precision = choose_precision(precision, checkpoint, self.machine.device)
        key = checkpoint and checkpoint.frozen_weights, half, precision
        if not resident or key not in self._resident_bytes:
            size = 2 * shape.parameters if half else shape.weight_bytes(precision)
            self.work.seconds += _LOAD_SECONDS + size / _LOAD_BYTES_PER_SECOND
            # The file's weights are in memory too while they are converted.
            self.allocate(size, on_host=0 if size == shape.file_bytes else shape.file_bytes)
            if resident:
                self.keep(key, size)
        return shape

    def load_for_training(self, variant: Variant) -> ModelShape:
        """Charge for the model that a training starts from. A LoRA is trained on the resident copy of its base."""
        self._shares_base = _shares_base(variant)
        return self.load(variant.checkpoint, resident=self._shares_base, precision=variant.precision)

    def load_target(self, variant: Variant, folder: Path | None) -> ModelShape:
        """Charge for loading the target model, and for training it unless its weights are in memory or in `folder`."""
        shape = self.load(variant.checkpoint, precision=variant.precision)
        self._shares_base = _shares_base(variant)
        if lora := lora_of(variant):
            self.keep("adapter", 4 * shape.trained_parameters(lora))
        if variant.recipe and variant != self._resident_target:
            if not (folder and any(folder.glob(f"{weights_name(variant, self.device)}.*"))):
                self.train(shape, variant.recipe)
                self.work.trainings += 1
            self.work.seconds += 4 * shape.parameters / _LOAD_BYTES_PER_SECOND
        self._resident_target = variant
        return shape

    def forward(
        self, shape: ModelShape, tokens: float, passes: float, *, length: float, logits: float = 0, half: bool = False
    ) -> None:
        """Charge for `tokens` in total, in sequences of this `length`. The output layer reads `logits` of them."""
        head = shape.vocabulary * shape.width if logits else 0
        flops = 2 * tokens * (shape.active_parameters + shape.layers * shape.width * length) + 2 * logits * head
        self.compute(flops, passes * 4 * (shape.active_parameters + head), half)
        self.wait(passes * shape.layers * _LAYER_SECONDS)
        # One sequence needs its keys and values in all layers, and the activations of one layer.
        cached = sum(matrix.outputs for matrix in shape.matrices if matrix.role in ("key", "value"))
        self.allocate(4 * length * (shape.layers * cached + sum(dimensions(shape.matrices))))

    def backward(
        self, shape: ModelShape, tokens: float, passes: float, *, length: float, logits: float, frozen: bool
    ) -> None:
        """Charge for a forward and a backward pass. The latter costs twice as much unless the weights are frozen."""
        factor = 2 if frozen else 3
        self.forward(shape, factor * tokens, factor * passes, length=length, logits=factor * logits)

    def activation_bytes(self, shape: ModelShape, tokens: float, logits: float, reserved: float = 0) -> float:
        """Return the memory of a batch's backward pass, which is checkpointed if it would not fit beside `reserved`."""
        return token_bytes(shape, logits / max(tokens, 1)).total(tokens, self.free_bytes - reserved)

    def encode(self, checkpoint: Checkpoint | None, lengths: Sequence[float], half: bool = False) -> None:
        """Charge for passing texts of these lengths through an encoder."""
        tokens = sum(lengths) + 3 * len(lengths)
        length = min(tokens / len(lengths), _MAX_ENCODER_TOKENS)
        self.forward(self.load(checkpoint, half), tokens, math.ceil(tokens / BATCH_TOKENS), length=length, half=half)

    def train(self, shape: ModelShape, recipe: Recipe, times: float = 1, on_own_copy: bool = False) -> None:
        """Charge for a training on all rows. The linear layers skip a batch's padding."""
        lengths = sorted(min(example_tokens(example), recipe.max_length or math.inf) for example in recipe.examples)
        batch_size, rows = min(recipe.batch_size, len(lengths)), len(lengths)
        # A batch is padded to its longest row, which is among the k shortest with probability (k / rows) ** batch_size.
        padded = float(np.diff((np.arange(rows + 1) / rows) ** batch_size) @ lengths)
        targets = fmean(lengths if recipe.loss_on == "all" else [token_count(row.text) + 1 for row in recipe.examples])
        steps = times * recipe.steps(rows)
        sequences = steps * rows / math.ceil(rows / recipe.rows_per_step)
        if recipe.command:
            self.assume("the command takes as long as the built-in trainer would with the recipe's other keys")
        passes = steps * recipe.gradient_accumulation_steps
        self.backward(
            shape,
            sequences * fmean(lengths),
            passes,
            length=padded,
            logits=sequences * targets,
            frozen=bool(recipe.lora),
        )
        trained = shape.trained_parameters(recipe.lora)
        self.compute(0, steps * _ACCESSES_PER_STEP * 4 * trained)
        # Each trained weight has a gradient and two moments.
        state = (0 if self._shares_base and not on_own_copy else 4 * shape.parameters) + 12 * trained
        self.allocate(state + self.activation_bytes(shape, batch_size * lengths[-1], batch_size * targets, state))


def _shares_base(variant: Variant) -> bool:
    recipe = variant.recipe
    return bool(recipe and recipe.lora and not recipe.command and not variant.checkpoint.base)


def token_bytes(shape: ModelShape, logit_share: float) -> TokenBytes:
    """Return the memory of each token in a backward pass, if the output layer reads this share of the tokens."""
    all_dimensions = shape.layers * sum(dimensions(shape.matrices))
    return TokenBytes.of(shape.layers, shape.width, all_dimensions, logit_share * shape.vocabulary)
