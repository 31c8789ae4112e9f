"""EK-FAC: each layer's curvature, as a diagonal in a Kronecker basis.

The curvature is the empirical Fisher's, so the gradients that are scored also fit it, and nothing is left to chance.
"""

import hashlib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch

from attrspec.models.gradients.budgets import FIT_SEQUENCES, FIT_TOKENS
from attrspec.models.gradients.traces import Signals, Tracer
from attrspec.models.lm.tokenization import Tokens
from attrspec.models.tensor_cache import Tensors

DAMPING = 0.1
"""As a share of a layer's mean eigenvalue."""
FEW_SEQUENCES = 8
"""The curvature of so few is mostly chance. It is damped by its mean eigenvalue, and that of fewer by more."""


class Curvature(NamedTuple):
    """One layer's."""

    inputs: torch.Tensor
    """The eigenvectors of the inputs' covariance, as rows."""
    gradients: torch.Tensor
    scale: torch.Tensor
    """One over the root of each damped eigenvalue."""

    def rotated(self, signals: Signals) -> Signals:
        return Signals(signals.inputs @ self.inputs.T, signals.gradients @ self.gradients.T)

    def whitened(self, rotated: torch.Tensor) -> torch.Tensor:
        """The product of two such gradients is the influence."""
        return rotated * self.scale

    def solved(self, whitened: torch.Tensor) -> torch.Tensor:
        """The inverse curvature times a gradient, from the eigenbasis back in the layer's own."""
        return self.gradients.T @ (whitened * self.scale).to(self.inputs.dtype) @ self.inputs


def sample(sequences: Iterable[Tokens]) -> list[Tokens]:
    """By a hash of each, so that neither their order nor their ids matter."""
    chosen, tokens = list[Tokens](), 0
    for own in sorted(sequences, key=lambda own: hashlib.sha256(own.ids + own.learnt).digest()):
        if tokens >= FIT_TOKENS and len(chosen) >= FIT_SEQUENCES:
            break
        chosen.append(own)
        tokens += len(own.learnt)
    return chosen


def fit(tracer: Tracer, sequences: Sequence[Tokens]) -> Tensors:
    covariances: Tensors = {}
    for trace in tracer.traces(sequences, keep=True):
        for name, signals in trace.layers.items():
            for side, rows in signals._asdict().items():
                _add_covariance(covariances, f"{name}:{side}", rows)
    factors = _eigenvectors(covariances, tracer.dtype)

    for name in tracer.layers:
        shape = len(factors[f"{name}:gradients"]), len(factors[f"{name}:inputs"])
        factors[f"{name}:scale"] = torch.zeros(shape, device=tracer.device)
    layers = curvatures(factors, tracer)
    for trace in tracer.traces(sequences):
        for name, layer in layers.items():
            for _, stack in trace.gradients(layer.rotated(trace.layers[name])):
                for gradient in map(torch.Tensor.float, stack):
                    layer.scale.addcmul_(gradient, gradient)
    damping = max(DAMPING, (FEW_SEQUENCES / max(len(sequences), 1)) ** 2) if tracer.levelled else DAMPING
    for layer in layers.values():
        # A layer that no gradient reaches, such as an untrained adapter's first, has no influence.
        layer.scale.div_(len(sequences)).add_(damping * layer.scale.mean()).rsqrt_().nan_to_num_(posinf=0)
    return factors


def curvatures(factors: Tensors, tracer: Tracer) -> dict[str, Curvature]:
    return {
        name: Curvature(*(factors[f"{name}:{part}"].to(tracer.device) for part in Curvature._fields))
        for name in tracer.layers
    }


def _add_covariance(covariances: Tensors, key: str, rows: torch.Tensor, block: int = 256) -> None:
    """Only the lower triangle, which is all that `eigh` reads."""
    width = rows.shape[1]
    if key not in covariances:
        covariances[key] = torch.zeros(width, width, device=rows.device)
    columns = rows.T.contiguous()
    for end in range(block, width + block, block):
        covariances[key][end - block : end, :end] += columns[end - block : end] @ columns[:end].T


def _eigenvectors(covariances: Tensors, dtype: torch.dtype) -> Tensors:
    """One decomposition hardly gains from a second core, so each core takes its own."""

    def decompose(key: str) -> torch.Tensor:
        covariance = covariances.pop(key)
        own = covariance.cpu() if covariance.is_mps else covariance
        # LAPACK may not converge on a matrix whose rank is far below its size.
        own = own / own.diagonal().mean().clamp(min=torch.finfo().tiny)
        own.diagonal().add_(1e-6)
        vectors: torch.Tensor = torch.linalg.eigh(own).eigenvectors
        return vectors.T.to(covariance.device, dtype).contiguous()

    keys, cores = sorted(covariances, key=lambda key: -len(covariances[key])), torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return dict(zip(keys, pool.map(decompose, keys), strict=True))
    finally:
        torch.set_num_threads(cores)
