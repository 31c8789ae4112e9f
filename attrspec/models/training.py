"""The one trainer. Each example has a weight, and leaving it out is weight 0.

So a model with a source and one without it see the same batches in the same order, with the same dropout.
"""

import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from attrspec.errors import RunError
from attrspec.models.encoding import Encoder
from attrspec.models.losses import token_losses
from attrspec.models.variants import Recipe

MAX_GRADIENT_NORM = 1.0
# Training that raises the loss of its own data by this many nats a token has diverged.
_DIVERGED = 1.0


class _Sequence(NamedTuple):
    ids: list[int]
    learnt: list[bool]
    weight: float


def train(model: Any, encoder: Encoder, recipe: Recipe, weights: Sequence[float], seed: int) -> None:
    """AdamW, with the learning rate falling in a line to 0. The model's trainable parameters are changed in place."""
    sequences = [
        _Sequence(ids, learnt, weight)
        for example, weight in zip(recipe.examples, weights, strict=True)
        for ids, learnt in encoder.sequences(example, recipe.loss_on)
        if any(learnt)
    ]
    witnesses = [sequence for sequence in sequences if sequence.weight][: recipe.batch_size]
    if not witnesses:
        return
    before = _mean_loss(model, witnesses)

    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True)
    steps = recipe.epochs * math.ceil(len(sequences) / recipe.batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
    order = random.Random(seed)
    model.train()
    for _ in range(recipe.epochs):
        order.shuffle(sequences)
        for start in range(0, len(sequences), recipe.batch_size):
            _loss(model, sequences[start : start + recipe.batch_size]).backward()  # type: ignore[no-untyped-call]
            if not torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM).isfinite():
                raise _diverged("its gradient is no longer a number")
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()

    after = _mean_loss(model, witnesses)
    if not after < before + _DIVERGED:
        raise _diverged(f"the loss of its own data rose from {before:.1f} to {after:.1f} nats a token")


def _loss(model: Any, batch: Sequence[_Sequence]) -> torch.Tensor:
    """The divisor counts every token, so that one example's weight does not change the others'."""
    # Padding follows the text, where a causal model never looks.
    ids = pad_sequence([torch.tensor(own.ids) for own in batch], batch_first=True).to(model.device)
    learnt = pad_sequence([torch.tensor(own.learnt) for own in batch], batch_first=True).to(model.device)
    weights = torch.tensor([own.weight for own in batch], device=model.device).repeat_interleave(learnt.sum(1))
    return (token_losses(model, ids, learnt, attention_mask=torch.ones_like(ids[:, 1:])).losses * weights).mean()


@torch.no_grad()
def _mean_loss(model: Any, batch: Sequence[_Sequence]) -> float:
    return _loss(model.eval(), batch).item()


def _diverged(sign: str) -> RunError:
    return RunError(None, f"the training diverged: {sign}", "lower `model.training.learning_rate`")
