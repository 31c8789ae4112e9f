"""Gradient saliency: how a unit's log probability would change if the model attended less to each prompt token."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from attrspec.errors import RunError
from attrspec.models.lm.kv_cache import Prefix, can_resume, longest_prefix_cache, saliency_prefixes
from attrspec.models.lm.losses import output_losses
from attrspec.models.lm.tokenization import TokenizedText
from attrspec.models.loading import needs_eager_attention

_GATED_ATTENTION = "attrspec_gated"
# Fused attention kernels want a head size that is a multiple of this.
_ALIGNMENT = 8


def gate_gradients(model: Any, text: TokenizedText, units: Sequence[Sequence[int]], start: int) -> list[torch.Tensor]:
    """Return ∂ log p(unit) / ∂g at g = 0, for each unit. A unit is given as the positions of its tokens.

    The gate g[j] is added to the attention logit from every token at or after `start` to token j, in every head and
    layer. The context before `start` therefore needs no gradient, and its key-value cache is kept for the ablations.
    If the model cannot reuse a cache, the attention of all tokens is gated.
    """
    if can_resume(model, len(text.ids)):
        start = min(start, text.output.start - 1)
        inputs: dict[str, Any] = {"cached": start, "cache": _prefill(model, text.ids[:start]), "use_cache": True}
    else:
        inputs = {}
    gates = torch.zeros(len(text.ids) - 1, device=model.device, requires_grad=True)
    with _gated_attention(model, gates), torch.enable_grad():
        losses = output_losses(model, text, **inputs).losses
        if not losses.requires_grad:
            message = f"`saliency` cannot reach the attention of a {model.config.model_type} model"
            raise RunError(None, message, "rank by `bm25`, or measure every source")
        totals = [losses[[position - text.output.start for position in unit]].sum() for unit in units]
        return [-torch.autograd.grad(total, gates, retain_graph=True)[0].cpu() for total in totals]


def _prefill(model: Any, ids: list[int]) -> Any:
    """Compute and keep a key-value cache, with the usual attention: the gated one has no soft cap and no sinks."""
    cache, shared = longest_prefix_cache(saliency_prefixes(model), ids)
    if shared < len(ids):
        model.base_model(input_ids=torch.tensor([ids[shared:]], device=model.device), cache=cache, use_cache=True)
    if ids:
        saliency_prefixes(model).append(Prefix.of(ids, cache))
    return cache


@contextmanager
def _gated_attention(model: Any, gates: torch.Tensor) -> Iterator[None]:
    def attention(
        module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any, **options: Any
    ) -> tuple[torch.Tensor, None]:
        # The gate is an extra coordinate of the keys. As a mask, it would keep every attention matrix in memory.
        scaling = options.pop("scaling", None) or query.shape[-1] ** -0.5
        options.pop("softcap", None)
        bias = torch.nn.functional.pad(gates[:, None], (0, _ALIGNMENT - 1)).expand(*key.shape[:-1], _ALIGNMENT)
        output, _ = sdpa_attention_forward(
            module,
            torch.nn.functional.pad(query, (0, _ALIGNMENT), value=1 / scaling),
            torch.cat([key, bias], -1),
            torch.nn.functional.pad(value, (0, _ALIGNMENT)),
            mask,
            scaling=scaling,
            **options,
        )
        return output[..., :-_ALIGNMENT].contiguous(), None

    AttentionInterface.register(_GATED_ATTENTION, attention)
    AttentionMaskInterface.register(_GATED_ATTENTION, sdpa_mask)
    model.set_attn_implementation(_GATED_ATTENTION)
    try:
        yield
    finally:
        default = "eager" if needs_eager_attention(model) else model.get_correct_attn_implementation(None)
        model.set_attn_implementation(default)
