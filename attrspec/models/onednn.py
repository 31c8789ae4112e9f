"""Computes linear layers on a CPU with oneDNN, where that is faster than MKL, which is torch's default for fp32.

On an AMD CPU with AVX-512, oneDNN is twice as fast. With only AVX2, it is about 1.5 times as fast for an input of a few
rows, as in generation, but MKL is faster for larger inputs, and up to twice as fast in their backward pass.

torch exposes oneDNN only through private operators. Where they are missing or have changed, the public ones are used.
"""

import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from torch.nn.functional import gelu, linear

# This many rows of a weight's gradient fit in a CPU's cache.
_GRADIENT_ROWS = 1024
# Without AVX-512, oneDNN is faster only for an input of up to this many rows.
_FEW_ROWS = 16


def _onednn_linear(input: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
    return output


class _LinearFunction(torch.autograd.Function):
    """The function y = x·Wᵀ + b, with a backward pass that also uses oneDNN and is itself differentiable."""

    @staticmethod
    def forward(context: Any, input: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        context.save_for_backward(input if weight.requires_grad else None, weight)
        return _onednn_linear(input, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        input, weight = context.saved_tensors
        rows = gradient.flatten(0, -2)
        needs_input, needs_weight, needs_bias = context.needs_input_grad
        return (
            _differentiable_linear(gradient, weight.T) if needs_input else None,
            _differentiable_linear(rows.T, input.flatten(0, -2).T) if needs_weight else None,
            rows.sum(0) if needs_bias else None,
        )


def _differentiable_linear(input: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    function: Any = _LinearFunction.apply if torch.is_grad_enabled() else _onednn_linear
    output: torch.Tensor = function(input, weight, bias)
    return output


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not _is_faster_for(input):
            return super().forward(input)
        return _differentiable_linear(input, self.weight, self.bias)


def fastest_linear(input: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """Return x·Wᵀ, where no gradient is needed."""
    uses_onednn = _is_faster_for(input) and _has_onednn(weight.device, weight.dtype)
    return _onednn_linear(input, weight) if uses_onednn else linear(input, weight)


def use_onednn(model: Any) -> None:
    """Switch the model's linear layers to oneDNN in place, if it is available."""
    if not _has_onednn(model.device, model.dtype):
        return
    for module in model.modules():
        if type(module) is torch.nn.Linear:
            module.__class__ = _OneDnnLinear


@contextmanager
def accumulating_in_place(layer: torch.nn.Module) -> Iterator[None]:
    """Make a oneDNN layer add to the existing gradient of its weight, without a temporary tensor of that size."""
    if not isinstance(layer, _OneDnnLinear) or (total := layer.weight.grad) is None:
        yield
        return

    def forward(input: torch.Tensor) -> torch.Tensor:
        def accumulate(gradient: torch.Tensor) -> None:
            columns, inputs = gradient.flatten(0, -2).T, input.detach().flatten(0, -2).T
            if not _has_avx512():
                total.addmm_(columns, inputs.T)
                return
            for rows, part in zip(
                torch.split(total, _GRADIENT_ROWS), torch.split(columns, _GRADIENT_ROWS), strict=True
            ):
                rows.add_(_onednn_linear(part, inputs))

        product = _differentiable_linear if _is_faster_for(input) else linear
        output = product(input, layer.weight.detach(), layer.bias)
        output.register_hook(accumulate)  # type: ignore[no-untyped-call]
        return output

    vars(layer)["forward"] = forward
    try:
        yield
    finally:
        del vars(layer)["forward"]


def frozen_linear(
    weight: torch.Tensor, bias: torch.Tensor, with_gelu: bool = False
) -> Callable[[torch.Tensor], torch.Tensor]:
    """Return a linear layer for inference. With AVX-512, oneDNN packs its weight once, and fuses GELU into it."""
    if not (_has_avx512() and _has_onednn(weight.device, weight.dtype)):
        activation: Any = torch.nn.GELU() if with_gelu else torch.nn.Identity()
        return lambda input: activation(linear(input, weight, bias))
    return _packed_linear(weight, bias, with_gelu)


def _packed_linear(weight: torch.Tensor, bias: torch.Tensor, with_gelu: bool) -> Callable[[torch.Tensor], torch.Tensor]:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 1024)
    activation, approximation = ("gelu", "none") if with_gelu else ("none", "")
    return lambda input: torch.ops.mkldnn._linear_pointwise(input, packed, bias, activation, [], approximation)


def _is_faster_for(input: torch.Tensor) -> bool:
    return input.numel() > 0 and (input.shape[:-1].numel() <= _FEW_ROWS or _has_avx512())


def _has_avx512() -> bool:
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


@cache
def _has_onednn(device: torch.device, dtype: torch.dtype) -> bool:
    """Return whether the private operators exist in this torch, and agree with the public ones on a small example."""
    if device.type != "cpu" or platform.machine() not in ("x86_64", "AMD64"):
        return False
    # Random numbers would advance the generator that a training is seeded with.
    weight = torch.linspace(-1, 1, 16, dtype=dtype, device=device).view(4, 4)
    input, bias = weight[:3], weight[3]
    try:
        if dtype != torch.float32 and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
            return False
        # The backward pass multiplies by transposed weights.
        actual = _onednn_linear(input, weight.T, bias), _packed_linear(weight, bias, with_gelu=True)(input)
        expected = linear(input, weight.T, bias), gelu(linear(input, weight, bias))
        return torch.allclose(torch.stack(actual), torch.stack(expected), atol=0.05)
    except (AttributeError, RuntimeError, TypeError):
        return False
