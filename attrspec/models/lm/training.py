"""Fine-tunes a language model. Each example has a weight, and leaving it out is weight 0.

So a model with a source and one without it see the same batches in the same order, with the same dropout.
"""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from attrspec.errors import RunError
from attrspec.models.lm.losses import backpropagate, batch_losses
from attrspec.models.lm.recipes import Recipe
from attrspec.models.lm.tokenization import LmTokenizer, LossSequence

MAX_GRADIENT_NORM = 1.0
BETAS = 0.9, 0.999
# A run that raises the training loss by this many nats per token has diverged.
_MAX_LOSS_INCREASE = 1.0


class _ExampleSequence(NamedTuple):
    tokens: LossSequence
    example: int


class Trainer:
    """AdamW with gradient clipping and linear decay to 0. The model's trainable parameters are changed in place."""

    def __init__(self, model: Any, tokenizer: LmTokenizer, recipe: Recipe, weights: Sequence[float], seed: int) -> None:
        self.model, self.recipe = model, recipe
        self.weights = torch.tensor(weights, device=model.device, dtype=model.dtype)
        self.parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self.optimizer = torch.optim.AdamW(
            self.parameters, recipe.learning_rate, BETAS, recipe.adam_epsilon, recipe.weight_decay, fused=True
        )
        sequences = [
            _ExampleSequence(tokens, index)
            for index, example in enumerate(recipe.examples)
            for tokens in tokenizer.training_sequences([example], recipe.loss_on)
        ]
        self._monitored_batch = [sequence for sequence in sequences if weights[sequence.example]][: recipe.batch_size]
        self.batches: list[list[_ExampleSequence]] = []
        generator, size = random.Random(seed), recipe.batch_size
        for _ in range(recipe.epochs if self._monitored_batch else 0):
            generator.shuffle(sequences)
            self.batches += [sequences[start : start + size] for start in range(0, len(sequences), size)]

    def train(self) -> None:
        """Take every step, and raise RunError if the training diverges."""
        if not self.batches:
            return
        before = self._monitored_loss()
        for step in range(len(self.batches)):
            self.step(step)
        after = self._monitored_loss()
        if not after < before + _MAX_LOSS_INCREASE:
            raise _divergence_error(f"the training loss rose from {before:.1f} to {after:.1f} nats per token")

    def step(self, step: int) -> None:
        batch = self.batches[step]
        backpropagate(self.model.train(), [sequence.tokens for sequence in batch], _token_weights(batch, self.weights))
        if not torch.nn.utils.clip_grad_norm_(self.parameters, MAX_GRADIENT_NORM).isfinite():
            raise _divergence_error("the gradient is NaN or infinite")
        self.optimizer.param_groups[0]["lr"] = self.learning_rate_at(step)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def learning_rate_at(self, step: int) -> float:
        return self.recipe.learning_rate * (1 - step / len(self.batches))

    def loss(self, step: int, weights: torch.Tensor) -> torch.Tensor:
        """Return the loss of a step's batch, as a differentiable function of the examples' weights."""
        return _weighted_loss(self.model.train(), self.batches[step], weights)

    @torch.no_grad()
    def _monitored_loss(self) -> float:
        return _weighted_loss(self.model.eval(), self._monitored_batch, self.weights).item()


def _weighted_loss(model: Any, batch: Sequence[_ExampleSequence], weights: torch.Tensor) -> torch.Tensor:
    return (batch_losses(model, [sequence.tokens for sequence in batch]) * _token_weights(batch, weights)).sum()


def _token_weights(batch: Sequence[_ExampleSequence], weights: torch.Tensor) -> torch.Tensor:
    """Return each token's weight in the loss. The divisor counts removed tokens too, so a removal changes no other."""
    examples = [sequence.example for sequence in batch for _ in range(sum(sequence.tokens.loss_mask))]
    return weights[examples] / len(examples)


def _divergence_error(symptom: str) -> RunError:
    return RunError(None, f"the training diverged: {symptom}", "lower `model.training.learning_rate`")
