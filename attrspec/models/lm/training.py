"""Fine-tunes a language model. Each example has a weight, and leaving it out is weight 0.

So a model with a source and one without it see the same batches in the same order, with the same dropout.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch

from attrspec.errors import RunError
from attrspec.models.lm.losses import backpropagate, batch_losses
from attrspec.models.lm.recipes import Recipe, schedule_factor
from attrspec.models.lm.tokenization import LmTokenizer, LossSequence
from attrspec.models.lm.training_pass import EmbeddingGradients, skipping_unused_tokens, wide_linear_layers
from attrspec.progress import tracked

BETAS = 0.9, 0.999
# A run that raises the training loss by this many nats per token has diverged.
_MAX_LOSS_INCREASE = 1.0


class _ExampleSequence(NamedTuple):
    tokens: LossSequence
    example: int

    def without_loss(self) -> "_ExampleSequence":
        return self._replace(tokens=self.tokens._replace(loss_mask=bytes(len(self.tokens.loss_mask))))


class Trainer:
    """AdamW, as the Hugging Face Trainer runs it. The model's trainable parameters are changed in place."""

    def __init__(self, model: Any, tokenizer: LmTokenizer, recipe: Recipe, weights: Sequence[float], seed: int) -> None:
        self.model, self.recipe = model, recipe
        self.weights = torch.tensor(weights, device=model.device, dtype=model.dtype)
        self.parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self._is_kept = [bool(weight) for weight in weights]
        self._wide_layers, self._embedding_gradients = wide_linear_layers(model), EmbeddingGradients(model)
        self.max_gradient_norm = recipe.max_grad_norm or math.inf
        groups = [
            {
                "params": [parameter for parameter in self.parameters if self.decay_of(parameter) == decay],
                "weight_decay": decay,
            }
            for decay in sorted({0.0, recipe.weight_decay})
        ]
        self.optimizer = torch.optim.AdamW(groups, recipe.learning_rate, BETAS, recipe.adam_epsilon, fused=True)
        sequences = [
            _ExampleSequence(tokens, index)
            for index, example in enumerate(recipe.examples)
            for tokens in tokenizer.training_sequences([example], recipe.loss_on, recipe.max_length)
        ]
        self._monitored_batch = [sequence for sequence in sequences if weights[sequence.example]][: recipe.batch_size]
        self.batches: list[list[_ExampleSequence]] = []
        """The sequences of each optimizer step."""
        generator, size = random.Random(seed), recipe.rows_per_step
        self.steps_per_epoch = math.ceil(len(sequences) / size)
        steps = recipe.steps(len(sequences)) if self._monitored_batch else 0
        while len(self.batches) < steps:
            generator.shuffle(sequences)
            self.batches += [sequences[start : start + size] for start in range(0, len(sequences), size)]
        del self.batches[steps:]

    def train(self, resume: Callable[["Trainer"], int] = lambda _: 0) -> None:
        """Take every step, and raise RunError if the training diverges. `resume` takes some, and returns how many."""
        if not self.batches:
            return
        before = self._monitored_loss()
        steps = range(resume(self), len(self.batches))
        for step in tracked(steps, len(steps), "steps"):
            self.step(step)
        after = self._monitored_loss()
        if not after < before + _MAX_LOSS_INCREASE:
            raise _divergence_error(f"the training loss rose from {before:.1f} to {after:.1f} nats per token")

    def step(self, step: int) -> None:
        with self._embedding_gradients.reused():
            for sequences, token_weights in self._micro_batches(self.batches[step], self.weights, skip_removed=True):
                with skipping_unused_tokens(self._wide_layers, sequences, self.model.device):
                    backpropagate(self.model.train(), sequences, token_weights)
        if not torch.nn.utils.clip_grad_norm_(self.parameters, self.max_gradient_norm).isfinite():
            raise _divergence_error("the gradient is NaN or infinite")
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate_at(step)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def learning_rate_at(self, step: int) -> float:
        factor = schedule_factor(self.recipe.lr_scheduler_type, self.recipe.warmup_steps, step, len(self.batches))
        return self.recipe.learning_rate * factor

    def decay_of(self, parameter: torch.Tensor) -> float:
        """Return a parameter's weight decay. Biases and the scales of normalization layers have none."""
        return self.recipe.weight_decay if parameter.ndim > 1 else 0.0

    def loss(self, step: int, weights: torch.Tensor) -> torch.Tensor:
        """Return the loss of a step's batch, as a differentiable function of the examples' weights."""
        return self._weighted_loss(self.model.train(), self.batches[step], weights)

    @torch.no_grad()
    def _monitored_loss(self) -> float:
        return self._weighted_loss(self.model.eval(), self._monitored_batch, self.weights).item()

    def _weighted_loss(self, model: Any, batch: Sequence[_ExampleSequence], weights: torch.Tensor) -> torch.Tensor:
        micro_batches = self._micro_batches(batch, weights)
        return torch.cat([batch_losses(model, sequences) * factors for sequences, factors in micro_batches]).sum()

    def _micro_batches(
        self, batch: Sequence[_ExampleSequence], weights: torch.Tensor, skip_removed: bool = False
    ) -> Iterator[tuple[list[LossSequence], torch.Tensor]]:
        """Yield the sequences of each forward pass, with each token's weight in the loss of the whole batch.

        The divisor counts removed tokens too, so a removal changes no other weight. With `skip_removed`, a removed
        sequence has no token in its loss mask, unless the pass has no other sequence.
        """
        tokens, size = sum(sum(sequence.tokens.loss_mask) for sequence in batch), self.recipe.batch_size
        for start in range(0, len(batch), size):
            part = batch[start : start + size]
            if skip_removed and any(self._is_kept[sequence.example] for sequence in part):
                part = [sequence if self._is_kept[sequence.example] else sequence.without_loss() for sequence in part]
            examples = [sequence.example for sequence in part for _ in range(sum(sequence.tokens.loss_mask))]
            yield [sequence.tokens for sequence in part], weights[examples] / tokens


def _divergence_error(symptom: str) -> RunError:
    return RunError(None, f"the training diverged: {symptom}", "lower `model.training.learning_rate`")
