"""The derivative of a trained model's loss by each example's weight, back through every step of the training.

It stands for leaving the example out, which is no small change. So Adam's denominator is differentiated as it moves
over that whole way, where the exact derivative would hang on the signs of tiny gradients.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from attrspec.models.devices import working_memory
from attrspec.models.gradients.budgets import SNAPSHOTS
from attrspec.models.gradients.tensor_file import TensorFile
from attrspec.models.lm.losses import batch_losses
from attrspec.models.lm.tokenization import Tokens
from attrspec.models.lm.training import BETAS, MAX_GRADIENT_NORM, Trainer
from attrspec.models.lm.variants import Variant
from attrspec.models.lm.weights import trainer_of, untrained

SECANT = 0.5
"""The slope of a square from 1 to 0, as a share of its derivative at 1. It applies to Adam's second moment."""
SMOOTHING = 0.1
"""Of the mean second moment in a row. One example changes a smaller one altogether, so its slope says nothing."""


class _State(NamedTuple):
    """A training's, or the derivative of a loss by one."""

    parameters: list[torch.Tensor]
    means: list[torch.Tensor]
    squares: list[torch.Tensor]


class _Snapshot(NamedTuple):
    step: int
    state: list[torch.Tensor] | int
    """Or where it is in the spool."""
    random: list[torch.Tensor]


def metagradients(
    variant: Variant, device: str | None, losses: Sequence[Sequence[Tokens]], folder: Path | None = None
) -> torch.Tensor:
    """A row for each of `losses`, which is summed over its sequences, and a column for each example."""
    # The fused attention kernels have no second derivative.
    with untrained(variant, device) as model, sdpa_kernel(SDPBackend.MATH):
        replay = _Replay(trainer_of(model, variant), TensorFile(folder, model.device))
        room = 4 * working_memory(model.device) // replay.size
        start, at_once = replay.snapshot(0), max(1, room // 2)
        groups = (losses[at : at + at_once] for at in range(0, len(losses), at_once))
        return torch.cat([_reverse(replay, start, group, min(max(room, 2), SNAPSHOTS)) for group in groups])


class _Replay:
    """A trainer that can be put back to an earlier step."""

    def __init__(self, trainer: Trainer, spool: TensorFile) -> None:
        self.trainer, self.spool, self.step = trainer, spool, 0
        moments = [{key: torch.zeros_like(own) for key in ("exp_avg", "exp_avg_sq")} for own in trainer.parameters]
        for parameter, own in zip(trainer.parameters, moments, strict=True):
            trainer.optimizer.state[parameter] = own | {"step": torch.zeros((), device=parameter.device)}
        means, squares = ([own[key] for own in moments] for key in ("exp_avg", "exp_avg_sq"))
        self.state = _State([own.detach() for own in trainer.parameters], means, squares)
        self._live = list(chain(*self.state))
        self.size = sum(own.nbytes for own in self._live)
        device = trainer.model.device
        self._generators: list[Any] = [torch, *([] if device.type == "cpu" else [torch.get_device_module(device)])]
        self._devices = [(), (device,)]

    def snapshot(self, slot: int) -> _Snapshot:
        """It may overwrite the last one in this slot."""
        random = [own.get_rng_state(*device) for own, device in zip(self._generators, self._devices, strict=False)]
        spooled = self.spool.write(offset := slot * self.size, self._live)
        return _Snapshot(self.step, offset if spooled else [own.clone() for own in self._live], random)

    def go(self, start: _Snapshot, step: int) -> None:
        """To the state before `step`."""
        if isinstance(start.state, int):
            self.spool.read(start.state, self._live)
        else:
            torch._foreach_copy_(self._live, start.state)
        for own in self.trainer.optimizer.state.values():
            own["step"].fill_(start.step)
        for generator, random, device in zip(self._generators, start.random, self._devices, strict=False):
            generator.set_rng_state(random, *device)
        for number in range(start.step, step):
            self.trainer.step(number)
        self.step = step

    def backwards(self, start: _Snapshot, end: int, free: int) -> Iterator[int]:
        """Goes to each step from `end - 1` down to the snapshot's, by binomial checkpointing."""
        while end > start.step:
            steps = end - start.step
            if free and steps > 2:
                repeats = next(count for count in range(steps) if math.comb(free + 1 + count, count) >= steps)
                middle = max(start.step + 1, end - math.comb(free + repeats, repeats))
                self.go(start, middle)
                yield from self.backwards(self.snapshot(free), end, free - 1)
                end = middle
            else:
                end -= 1
                self.go(start, end)
                yield end


def _reverse(replay: _Replay, start: _Snapshot, losses: Sequence[Sequence[Tokens]], snapshots: int) -> torch.Tensor:
    trainer, adjoints = replay.trainer, list[_State]()
    slopes = trainer.weights.new_zeros(len(losses), len(trainer.weights))
    # The first stop is the trained model.
    for step in replay.backwards(start, len(trainer.batches) + 1, snapshots - 1):
        if step == len(trainer.batches):
            adjoints = [_final(trainer, own) for own in losses]
        else:
            slopes += _through_step(trainer, step, replay.state, adjoints)
    return slopes.cpu()


def _through_step(trainer: Trainer, step: int, state: _State, adjoints: Sequence[_State]) -> torch.Tensor:
    """Takes the adjoints back through one step. Gives each one's derivative by the weights in it."""
    weights = trainer.weights.clone().requires_grad_()
    loss = trainer.loss(step, weights)
    gradients = torch.autograd.grad(loss, trainer.parameters, create_graph=True, materialize_grads=True)
    live = [at for at, own in enumerate(gradients) if own.requires_grad]

    def slope(adjoint: _State) -> torch.Tensor:
        pulled = _through_optimizer(trainer, step, state, gradients, adjoint)
        by_weights, *by_parameters = torch.autograd.grad(
            [gradients[at] for at in live],
            [weights, *trainer.parameters],
            [pulled[at] for at in live],
            retain_graph=True,
            materialize_grads=True,
        )
        torch._foreach_add_(adjoint.parameters, by_parameters)
        return by_weights

    return torch.stack(list(map(slope, adjoints)))


def _final(trainer: Trainer, sequences: Sequence[Tokens]) -> _State:
    adjoint = _State(*([torch.zeros_like(own) for own in trainer.parameters] for _ in _State._fields))
    for own in sequences:
        loss = batch_losses(trainer.model.eval(), [own]).sum()
        torch._foreach_add_(adjoint.parameters, torch.autograd.grad(loss, trainer.parameters, materialize_grads=True))
    return adjoint


@torch.no_grad()
def _through_optimizer(
    trainer: Trainer, step: int, state: _State, gradients: Sequence[torch.Tensor], adjoint: _State
) -> list[torch.Tensor]:
    """Takes the adjoint back through a step of AdamW and the clipping before it. Gives that of the gradients."""
    (first, second), rate, epsilon = BETAS, trainer.rate(step), trainer.recipe.adam_epsilon
    size, unbias = rate / (1 - first ** (step + 1)), 1 / (1 - second ** (step + 1))
    norm = torch.nn.utils.get_total_norm(gradients).item()
    clip, pulled = min(1, MAX_GRADIENT_NORM / (norm + 1e-6)), []
    for gradient, mean, square, *by in zip(gradients, state.means, state.squares, *adjoint, strict=True):
        by_parameter, by_mean, by_square = by
        root = (square * (second * unbias)).addcmul_(gradient, gradient, value=(1 - second) * unbias * clip**2)
        root.add_(root.mean(-1, keepdim=True), alpha=SMOOTHING / (step + 1)).sqrt_()
        # A parameter that no gradient has reached has not moved, and the root has no derivative there.
        ratio = (mean * first).add_(gradient, alpha=(1 - first) * clip).div_(root).nan_to_num_(0, 0, 0)
        by_update = by_parameter / root.add_(epsilon)
        by_mean.sub_(by_update, alpha=size)
        by_square.addcmul_(by_update, ratio.div_(root), value=SECANT * size * unbias / 2)
        pulled.append((by_mean * ((1 - first) * clip)).addcmul_(by_square, gradient, value=2 * (1 - second) * clip**2))
        by_parameter.mul_(1 - rate * trainer.recipe.weight_decay)
        by_mean.mul_(first)
        by_square.mul_(second)
    if clip < 1:
        along = sum(own.flatten() @ gradient.flatten() for own, gradient in zip(pulled, gradients, strict=True))
        torch._foreach_sub_(pulled, list(gradients), alpha=float(along) / (norm * (norm + 1e-6)))
    return pulled
