"""Describes which weights a job uses: a checkpoint, and the recipe that fine-tunes it.

Scorers build job keys from these types, so this module imports neither torch nor transformers.
"""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from attrspec.models.budgets import TEMPORARY_BYTES
from attrspec.models.checkpoints import Checkpoint, is_saved_in_16_bits
from attrspec.models.lm.command import TrainingCommand
from attrspec.models.lm.prompts import Prompt

_MAX_SHARED_SNAPSHOTS = 16
# Saving the state of a full fine-tuning takes up to half as long as training on this many tokens.
_TOKENS_PER_SNAPSHOT = 1024


class Example(NamedTuple):
    """A row of training data. Plain text has no prompt."""

    prompt: Prompt | None
    text: str


@dataclass(frozen=True)
class Examples(Sequence[Example]):
    """Examples that are hashed once, and are represented by their digest in every cache key."""

    digest: str
    rows: tuple[Example, ...] = field(compare=False, repr=False)

    @classmethod
    def of(cls, examples: Iterable[Example]) -> "Examples":
        rows = tuple(examples)
        return cls(content_hash(rows), rows)

    def __getitem__(self, index: Any) -> Any:
        return self.rows[index]

    def __len__(self) -> int:
        return len(self.rows)


class LoraSettings(NamedTuple):
    r: int
    alpha: int
    dropout: float
    target_modules: tuple[str, ...]


class Recipe(NamedTuple):
    """The data and hyperparameters of a fine-tuning, which mean what they do in the Hugging Face Trainer."""

    examples: Sequence[Example]
    epochs: int
    learning_rate: float
    batch_size: int
    weight_decay: float
    loss_on: str
    lora: LoraSettings | None
    adam_epsilon: float = 1e-8
    lr_scheduler_type: str = "linear"
    warmup_steps: float = 0
    gradient_accumulation_steps: int = 1
    max_steps: int | None = None
    max_length: int | None = None
    max_grad_norm: float = 1.0
    command: TrainingCommand | None = None
    """The user's own trainer, which replaces the built-in one."""

    @property
    def rows_per_step(self) -> int:
        return self.batch_size * self.gradient_accumulation_steps

    def steps(self, rows: int) -> int:
        """Return the number of optimizer steps in a training on this many rows."""
        return self.max_steps or self.epochs * math.ceil(rows / self.rows_per_step)


def schedule_factor(schedule: str, warmup_steps: float, step: int, steps: int) -> float:
    """Return the learning rate of a step, which is counted from 0, as a share of the peak rate."""
    warmup = int(warmup_steps) if warmup_steps >= 1 else math.ceil(warmup_steps * steps)
    if step < warmup:
        return step / warmup
    progress = (step - warmup) / max(steps - warmup, 1)
    return {"linear": 1 - progress, "cosine": (1 + math.cos(math.pi * progress)) / 2, "constant": 1.0}[schedule]


def snapshot_interval(steps_per_epoch: int, tokens_per_step: float, trained_parameters: int, parameters: int) -> int:
    """Return the number of steps between the snapshots that retrainings resume from, in the first epoch."""
    # The state has three fp32 numbers for each trained parameter.
    snapshots = min(TEMPORARY_BYTES // (12 * trained_parameters), _MAX_SHARED_SNAPSHOTS)
    worthwhile = _TOKENS_PER_SNAPSHOT * trained_parameters / parameters / tokens_per_step
    return math.ceil(max(steps_per_epoch / (snapshots + 1), worthwhile))


class Variant(NamedTuple):
    """A checkpoint, optionally fine-tuned by a recipe without the examples whose indices are in `removed`."""

    checkpoint: Checkpoint
    recipe: Recipe | None = None
    seed: int = 0
    removed: tuple[int, ...] = ()
    precision: str = "fp32"
    """How the frozen weights are stored: `auto`, `fp32`, `bf16` or `nf4`."""


def content_hash(*content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()


def choose_precision(precision: str, checkpoint: Checkpoint, device_type: str) -> str:
    """Resolve `auto` to bf16 for a 16-bit checkpoint on CUDA, which saves memory, and to fp32 otherwise."""
    if precision != "auto":
        return precision
    return "bf16" if device_type == "cuda" and is_saved_in_16_bits(checkpoint) else "fp32"


def weights_name(variant: Variant, device: str | None) -> str:
    """Return the name under which the variant's trained weights are cached."""
    if variant.recipe and variant.recipe.command:
        # Neither the other hyperparameters, the precision nor the device reach the command.
        inputs = variant.recipe.command, variant.checkpoint.revision, variant.seed, variant.removed
        return f"weights-{content_hash(*inputs)}.checkpoint"
    return f"weights-{content_hash(variant, device)}"


LOADED_MODELS: ContextVar[dict[Variant, Any] | None] = ContextVar("loaded_models", default=None)


@contextmanager
def keep_models_loaded() -> Iterator[None]:
    """Keep every variant that this thread loads in memory, on one device. By default only the last one is kept.

    A server uses this to alternate between the target model and its base without reloading either.
    """
    token = LOADED_MODELS.set({})
    try:
        yield
    finally:
        LOADED_MODELS.reset(token)
