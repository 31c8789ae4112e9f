"""The gradient index: a sketch of each source's whitened gradient. It says which sources to score exactly.

A gradient's entries get random signs and are summed into buckets. A Fourier transform makes the buckets alike, and of
each only the sign is kept. For their size, many coarse buckets err far less than a few exact ones.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np
import torch

from attrspec.models.gradients.budgets import LEADERS
from attrspec.models.gradients.influence import Gradients, Query, Sources, digest
from attrspec.models.lm.variants import key_of
from attrspec.models.tensor_cache import Tensors, kept

WIDTH = 2**19 - 1
"""A prime, so that a matrix's rows and columns are spread over all buckets. The transform pads it to a power of 2."""
SHARD = 128
"""The sources in one file: all that is in memory at once, and all that an interruption can lose."""
MARGIN = 5.0
"""In standard errors of the sketch."""
QUERY_BYTES = 12 * WIDTH
"""What a query's buckets take, with their transform."""

_UNPACKED = 8


class Index:
    def __init__(self, gradients: Gradients, sources: Sources) -> None:
        self.gradients, self.sources = gradients, sources

    def influences(self, queries: Sequence[Query], sign: int, floor: float | None) -> torch.Tensor:
        """Exact for a query's leaders towards `sign`, and for all that may reach `floor` times its strongest.

        The others keep their estimates, but stay behind the last of the leaders.
        """
        buckets = torch.zeros(len(queries), WIDTH, device=self.gradients.tracer.device)
        directions = self.gradients.directions(queries, True, lambda at, *own: self._add(buckets[at], *own))
        estimates, errors = self._estimates(torch.stack([sign * _spread(own.cpu()) for own in buckets]))
        exact = torch.full_like(estimates, torch.nan)

        def score(wanted: torch.Tensor) -> None:
            columns = (wanted & exact.isnan()).any(0).nonzero()[:, 0]
            exact[:, columns] = sign * self.gradients.products(directions, [self.sources[at] for at in columns])

        leaders = estimates.argsort(descending=True, stable=True)[:, :LEADERS]
        # What is scored for one query's sake does not change another's values.
        wanted = torch.zeros_like(estimates, dtype=torch.bool).scatter_(1, leaders, True)
        score(wanted)
        weakest, strongest = exact.gather(1, leaders).aminmax(dim=1, keepdim=True)
        if floor is not None:
            wanted |= estimates + MARGIN * errors >= floor * strongest.clamp(min=0)
            score(wanted)
        return sign * exact.where(wanted, estimates.minimum(weakest.nextafter(torch.tensor(-torch.inf))))

    def _estimates(self, asked: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """And their standard errors."""
        products, scales, offsets = [], [], asked.sum(1, keepdim=True)
        for shard in self._shards():
            scales.append(shard["scales"])
            for packed in torch.split(shard["signs"], _UNPACKED):
                products.append(2 * (asked @ torch.from_numpy(np.unpackbits(packed, 1)).float().T) - offsets)
        scale = torch.cat(scales)
        return torch.cat(products, 1) * scale, asked.norm(dim=1, keepdim=True) * scale

    def _shards(self) -> Iterator[Tensors]:
        for start in range(0, len(self.sources), SHARD):
            own = self.sources[start : start + SHARD]
            key = key_of(self.gradients.key, WIDTH, list(map(len, own)), digest(chain(*own)))
            yield kept(self.gradients.folder, f"index-{key}", partial(self._sketch, own))

    def _sketch(self, sources: Sources) -> Tensors:
        """Each source's signs, and what they are multiplied by to give its products on average."""
        signs, scales = [], []
        for values in map(_spread, self.gradients.whitened(sources, WIDTH, self._add)):
            signs.append(torch.from_numpy(np.packbits(values > 0)))
            scales.append(values.square().sum() / values.abs().sum())
        return {"signs": torch.stack(signs), "scales": torch.stack(scales).nan_to_num()}

    def _add(self, buckets: torch.Tensor, layer: str, whitened: torch.Tensor) -> None:
        """Each layer goes on in the bucket where the last one ended."""
        signs, start = self._hashes[layer]
        first = min(len(whitened), WIDTH - start)
        buckets[start : start + first].addcmul_(whitened[:first], signs[:first])
        for at in range(first, len(whitened), WIDTH):
            buckets[: len(whitened) - at].addcmul_(whitened[at : at + WIDTH], signs[at : at + WIDTH])

    @cached_property
    def _hashes(self) -> dict[str, tuple[torch.Tensor, int]]:
        """For each layer, the signs of its entries and the bucket of the first."""
        draw, hashes, start = torch.Generator().manual_seed(0), {}, 0
        for name, layer in self.gradients.curvatures.items():
            signs = 2 * torch.randint(2, (layer.scale.numel(),), generator=draw) - 1
            hashes[name], start = (signs.to(layer.scale), start), (start + len(signs)) % WIDTH
        return hashes


def _spread(buckets: torch.Tensor) -> torch.Tensor:
    """Hartley's form of the transform, which is real and keeps products.

    A small model fills only the first buckets. Unless they were shuffled, neighbouring signs would say the same.
    """
    spectrum: torch.Tensor = torch.fft.fft(buckets[_shuffle(WIDTH)], WIDTH + 1, norm="ortho")
    return spectrum.real + spectrum.imag


@cache
def _shuffle(width: int) -> torch.Tensor:
    return torch.randperm(width, generator=torch.Generator().manual_seed(0))
