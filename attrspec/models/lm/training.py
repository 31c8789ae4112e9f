"""The one trainer. Each example has a weight, and leaving it out is weight 0.

So a model with a source and one without it see the same batches in the same order, with the same dropout.
"""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from attrspec.errors import RunError
from attrspec.models.lm.losses import backpropagate, batch_losses
from attrspec.models.lm.tokenization import Encoder, Tokens
from attrspec.models.lm.variants import Recipe

MAX_GRADIENT_NORM = 1.0
BETAS = 0.9, 0.999
# Training that raises the loss of its own data by this many nats a token has diverged.
_DIVERGED = 1.0


class _Sequence(NamedTuple):
    tokens: Tokens
    example: int


class Trainer:
    """AdamW, with the learning rate falling in a line to 0. The model's trainable parameters are changed in place."""

    def __init__(self, model: Any, encoder: Encoder, recipe: Recipe, weights: Sequence[float], seed: int) -> None:
        self.model, self.recipe = model, recipe
        self.weights = torch.tensor(weights, device=model.device, dtype=model.dtype)
        self.parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self.optimizer = torch.optim.AdamW(
            self.parameters, recipe.learning_rate, BETAS, recipe.adam_epsilon, recipe.weight_decay, fused=True
        )
        sequences = [
            _Sequence(tokens, number)
            for number, example in enumerate(recipe.examples)
            for tokens in encoder.learnt([example], recipe.loss_on)
        ]
        self.witnesses = [own for own in sequences if weights[own.example]][: recipe.batch_size]
        order, size, self.batches = random.Random(seed), recipe.batch_size, list[list[_Sequence]]()
        for _ in range(recipe.epochs if self.witnesses else 0):
            order.shuffle(sequences)
            self.batches += [sequences[at : at + size] for at in range(0, len(sequences), size)]

    def train(self) -> None:
        if not self.batches:
            return
        before = self._witnessed()
        for step in range(len(self.batches)):
            self.step(step)
        after = self._witnessed()
        if not after < before + _DIVERGED:
            raise _diverged(f"the loss of its own data rose from {before:.1f} to {after:.1f} nats a token")

    def step(self, step: int) -> None:
        batch = self.batches[step]
        backpropagate(self.model.train(), [own.tokens for own in batch], _shares(batch, self.weights))
        if not torch.nn.utils.clip_grad_norm_(self.parameters, MAX_GRADIENT_NORM).isfinite():
            raise _diverged("its gradient is no longer a number")
        self.optimizer.param_groups[0]["lr"] = self.rate(step)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def rate(self, step: int) -> float:
        return self.recipe.learning_rate * (1 - step / len(self.batches))

    def loss(self, step: int, weights: torch.Tensor) -> torch.Tensor:
        return _loss(self.model.train(), self.batches[step], weights)

    @torch.no_grad()
    def _witnessed(self) -> float:
        return _loss(self.model.eval(), self.witnesses, self.weights).item()


def _loss(model: Any, batch: Sequence[_Sequence], weights: torch.Tensor) -> torch.Tensor:
    return (batch_losses(model, [own.tokens for own in batch]) * _shares(batch, weights)).sum()


def _shares(batch: Sequence[_Sequence], weights: torch.Tensor) -> torch.Tensor:
    """Of each token. The divisor counts them all, so that one example's weight does not change the others'."""
    examples = [own.example for own in batch for _ in range(sum(own.tokens.learnt))]
    return weights[examples] / len(examples)


def _diverged(sign: str) -> RunError:
    return RunError(None, f"the training diverged: {sign}", "lower `model.training.learning_rate`")
