"""DeBERTa's attention, for frozen weights.

transformers projects all 512 relative positions again in every layer of every batch, and gathers from them. Here
they are projected once, and a strided view takes the place of the gather.
"""

from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class _Attention(torch.nn.Module):
    def __init__(self, usual: Any, positions: torch.Tensor) -> None:
        super().__init__()
        self.query, self.key, self.value = usual.query_proj, usual.key_proj, usual.value_proj
        self.heads, self.span = usual.num_attention_heads, usual.pos_ebd_size
        self.scale = (3 * usual.attention_head_size) ** -0.5
        self.position_queries, self.position_keys = (
            self._by_head(project(positions[None]))[:, 0] * self.scale for project in (self.query, self.key)
        )

    def forward(
        self, states: torch.Tensor, mask: torch.Tensor, *_: Any, relative_pos: torch.Tensor, **__: Any
    ) -> tuple[torch.Tensor, None]:
        query, key, value = (self._by_head(project(states)) for project in (self.query, self.key, self.value))
        # The position of each distance from a key to a query, from length - 1 down to 1 - length.
        distances = torch.cat([relative_pos[0, 1:, 0].flip(0), relative_pos[0, 0]])
        positions = (distances + self.span).clamp(0, 2 * self.span - 1)
        scores = _by_distance(key, self.position_queries[:, positions.flip(0)]).mT.contiguous()
        scores += _by_distance(query, self.position_keys[:, positions])
        scores += (mask[:, 0, :1] == 0).to(scores.dtype) * (torch.finfo(scores.dtype).min / 2)
        weights = scores.flatten(0, 1).baddbmm_(query.flatten(0, 1), key.flatten(0, 1).mT, alpha=self.scale).softmax(-1)
        return torch.bmm(weights, value.flatten(0, 1)).view_as(value).permute(1, 2, 0, 3).flatten(2), None

    def _by_head(self, states: torch.Tensor) -> torch.Tensor:
        """By head, text and token."""
        return states.view(*states.shape[:-1], self.heads, -1).permute(2, 0, 1, 3).contiguous()


def _by_distance(tokens: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    """At [i, j], the product of token i with the position at `length - 1 - i + j`."""
    heads, batch, length, _ = tokens.shape
    products, width = torch.bmm(tokens.flatten(1, 2), positions.mT), 2 * length - 1
    strides = batch * length * width, length * width, width - 1, 1
    return products.as_strided((heads, batch, length, length), strides, length - 1)


@torch.no_grad()
def use_fast_attention(model: Any) -> None:
    """Call it once the model is on its device. Any other kind of model stays as it is."""
    for layer in getattr(getattr(model.base_model, "encoder", None), "layer", ()):
        usual: Any = getattr(getattr(layer, "attention", None), "self", None)
        if (
            isinstance(usual, DisentangledSelfAttention)
            and usual.relative_attention
            and usual.share_att_key
            and set(usual.pos_att_type) == {"c2p", "p2c"}
        ):
            layer.attention.self = _Attention(usual, model.base_model.encoder.get_rel_embedding())
