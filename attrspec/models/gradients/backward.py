"""Takes a batch's summed loss back through a model, for the hooks that watch its layers.

The forward pass stays in fp32, as half precision changes which tokens a model finds likely. The backward pass is linear
in what it carries, so its products may be rounded.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

from attrspec.models.lm.losses import as_gradient, padded
from attrspec.models.lm.tokenization import Tokens

# Well above the rounding of a probability near 1.
_LEAST_ERROR = 1e-4
# The logits of more words at once would fall out of a CPU's cache.
_WORDS = 1024


class Backward:
    def __init__(self, model: Any, rounded: bool) -> None:
        """If `rounded`, the products of the backward pass are in bf16."""
        self.model, self.head = model, model.get_output_embeddings()
        layers = [own for own in model.modules() if rounded and _is_product(own)]
        self._rounded, self._words = [own for own in layers if own is not self.head], None
        if self.head in layers and self._logits_are_the_heads():
            # What all words share has no gradient, and would take up the few digits of bf16.
            mean = self.head.weight.mean(0)
            self._words = torch.cat([(own - mean).bfloat16() for own in self.head.weight.split(_WORDS)])

    def __call__(self, batch: Sequence[Tokens], levelled: bool) -> None:
        """If `levelled`, each sequence is divided by the root mean square of its tokens' errors.

        A row that is learnt well has hardly any gradient left, although its error would grow back if it were left out.
        """
        ids, learnt = padded(batch, self.model.device)
        learnt = learnt[:, 1:]
        states: list[torch.Tensor] = []

        def select(_: Any, arguments: Sequence[torch.Tensor]) -> torch.Tensor:
            states.append(arguments[0][learnt])
            return states[0][None] if self._words is None else states[0][None, :0]

        with ExitStack() as hooks:
            hooks.enter_context(self.head.register_forward_pre_hook(select))
            for layer in self._rounded:
                _round(layer, hooks)
            logits, targets = self._logits(ids[:, :-1]).squeeze(0), ids[:, 1:][learnt]
        if self._words is None:
            end, gradient = logits, as_gradient(logits.data, targets)
            errors = gradient.norm(dim=1)
        else:
            end, (gradient, errors) = states[0], self._by_states(states[0].detach(), targets, self._words)
        if levelled:
            lengths = learnt.sum(1).tolist()
            for rows, own in zip(torch.split(gradient, lengths), torch.split(errors, lengths), strict=True):
                rows.div_(own.square().mean().sqrt() + _LEAST_ERROR)
        torch.autograd.backward(end, gradient)

    def _logits(self, ids: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits
        return logits

    def _logits_are_the_heads(self) -> bool:
        """Some models cap or scale them afterwards."""
        ramp = torch.linspace(-100, 100, len(self.head.weight), device=self.model.device)[None, None]
        with self.head.register_forward_hook(lambda *_: ramp.clone()):
            return self._logits(torch.zeros(1, 1, dtype=torch.long, device=ramp.device)).equal(ramp)

    def _by_states(
        self, states: torch.Tensor, targets: torch.Tensor, words: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The gradient by the head's inputs, and each token's error, from a running softmax over the vocabulary.

        The true word is kept out of the sums, so that an error near 0 is not the difference of two rounded numbers.
        """
        true, total, squares = states.new_zeros(3, len(states), 1)
        top, gradient = torch.full_like(true, -torch.inf), torch.zeros_like(states)
        for start in range(0, len(words), _WORDS):
            part = {name: own[start : start + _WORDS] for name, own in self.head.named_parameters()}
            logits = torch.func.functional_call(self.head, part, states)
            before, top = top, top.maximum(logits.amax(1, keepdim=True))
            odds, shrink = logits.sub_(top).exp_(), (before - top).exp_()
            rows = ((start <= targets) & (targets < start + _WORDS)).nonzero()[:, 0]
            true.mul_(shrink)[rows, 0] = odds[rows, targets[rows] - start]
            odds[rows, targets[rows] - start] = 0
            total.mul_(shrink).add_(odds.sum(1, keepdim=True))
            squares.mul_(shrink.square()).add_(odds.norm(dim=1, keepdim=True).square())
            gradient.mul_(shrink).add_(odds.bfloat16() @ words[start : start + _WORDS])
        return (gradient - total * words[targets]) / (total + true), (squares + total.square()).sqrt() / (total + true)


class _RoundedProduct(torch.autograd.Function):
    """Joins a layer's output to its input again, by a backward pass in bf16."""

    @staticmethod
    def forward(context: Any, input: torch.Tensor, output: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        context.weight = weight
        return output.data

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return (gradient.bfloat16() @ context.weight.bfloat16()).float(), None, None


def _is_product(module: Any) -> bool:
    """A model's own heir of `Linear`, such as a mixture's router, may do more than multiply."""
    is_models_own = type(module).__module__.startswith("transformers.models")
    return isinstance(module, torch.nn.Linear | Conv1D) and not is_models_own


def _round(layer: Any, hooks: ExitStack) -> None:
    inputs: list[torch.Tensor] = []

    def cut(_: Any, arguments: Sequence[torch.Tensor]) -> torch.Tensor:
        inputs.append(arguments[0])
        return arguments[0].detach()

    def join(_: Any, __: Any, output: torch.Tensor) -> Any:
        product: Any = _RoundedProduct.apply
        return product(inputs.pop(), output, layer.weight.T if isinstance(layer, Conv1D) else layer.weight)

    hooks.enter_context(layer.register_forward_pre_hook(cut))
    hooks.enter_context(layer.register_forward_hook(join, prepend=True))
