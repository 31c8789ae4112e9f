"""What the distance between two tokens adds to DeBERTa's attention.

transformers projects all 512 relative positions again in every layer of every batch, and gathers from them. Here
they are projected once, and a strided view takes the place of the gather.
"""

from typing import NamedTuple

import torch
from torch import Tensor


class Distances(NamedTuple):
    queries: Tensor
    """By head and bucket, and scaled."""
    keys: Tensor
    buckets: Tensor

    def scores(self, query: Tensor, key: Tensor) -> Tensor:
        """Each is by head, text and token."""
        middle, length = len(self.buckets) // 2, query.shape[2]
        rising = self.buckets[middle - length + 1 : middle + length]
        scores = _by_distance(key, self.queries[:, rising]).mT.contiguous()
        return scores.add_(_by_distance(query, self.keys[:, rising.flip(0)]))


def bucketed(count: int, longest: int) -> Tensor:
    """The bucket of each distance from `1 - longest` to `longest - 1`. Far ones share theirs, on a log scale."""
    distances, near = torch.arange(1 - longest, longest), count // 2
    far = torch.log(distances.abs().clamp(min=near) / near) / torch.log(torch.tensor((longest - 1) / near))
    sizes = distances.abs().clamp(max=near) + torch.ceil(far * (near - 1)).long()
    return (distances.sign() * sizes + count).clamp(0, 2 * count - 1)


def _by_distance(tokens: Tensor, positions: Tensor) -> Tensor:
    """At [i, j], the product of token i with the position at `length - 1 - i + j`."""
    heads, batch, length, _ = tokens.shape
    products, width = torch.bmm(tokens.flatten(1, 2), positions.mT), 2 * length - 1
    strides = batch * length * width, length * width, width - 1, 1
    return products.as_strided((heads, batch, length, length), strides, length - 1)
