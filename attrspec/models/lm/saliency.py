"""How a unit's loss would change if the model attended less to each token of its prompt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface

from attrspec.errors import RunError
from attrspec.models.lm.kv_cache import Prefix, can_resume, resume, screened
from attrspec.models.lm.losses import output_losses
from attrspec.models.lm.tokenization import Encoded
from attrspec.models.loading import needs_eager_attention

_NAME = "attrspec_gated"
# Fused attention kernels want a head size that is a multiple of this.
_ALIGNMENT = 8


def gate_gradients(model: Any, encoded: Encoded, units: Sequence[Sequence[int]], start: int) -> list[torch.Tensor]:
    """For each unit, given by its tokens' positions: the gradient of its log probability by each token's gate.

    A gate is added to the attention that the tokens from `start` on pay to its token, in every head and layer. So the
    context before `start` is read once, with no gradient, and measuring its ablations can start from that reading.
    Where a reading cannot be resumed, all tokens are gated.
    """
    if can_resume(model, len(encoded.ids)):
        start = min(start, encoded.output.start - 1)
        inputs: dict[str, Any] = {"skip": start, "cache": _read(model, encoded.ids[:start]), "use_cache": True}
    else:
        inputs = {}
    gates = torch.zeros(len(encoded.ids) - 1, device=model.device, requires_grad=True)
    with _gated(model, gates), torch.enable_grad():
        losses = output_losses(model, encoded, **inputs).losses
        if not losses.requires_grad:
            message = f"`saliency` cannot reach the attention of a {model.config.model_type} model"
            raise RunError(None, message, "rank by `bm25`, or measure every source")
        totals = [losses[[position - encoded.output.start for position in unit]].sum() for unit in units]
        return [-torch.autograd.grad(total, gates, retain_graph=True)[0].cpu() for total in totals]


def _read(model: Any, ids: list[int]) -> Any:
    """Only this is kept for the measurements, as the gated attention has neither a soft cap nor sinks."""
    cache, shared = resume(screened(model), ids)
    if shared < len(ids):
        model.base_model(input_ids=torch.tensor([ids[shared:]], device=model.device), cache=cache, use_cache=True)
    if ids:
        screened(model).append(Prefix.of(ids, cache))
    return cache


@contextmanager
def _gated(model: Any, gates: torch.Tensor) -> Iterator[None]:
    def attention(
        module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any, **options: Any
    ) -> tuple[torch.Tensor, None]:
        # The gate rides in an extra coordinate of the keys. As a mask, it would keep every attention matrix in memory.
        scaling = options.pop("scaling", None) or query.shape[-1] ** -0.5
        options.pop("softcap", None)
        bias = torch.nn.functional.pad(gates[:, None], (0, _ALIGNMENT - 1)).expand(*key.shape[:-1], _ALIGNMENT)
        output, _ = AttentionInterface()["sdpa"](
            module,
            torch.nn.functional.pad(query, (0, _ALIGNMENT), value=1 / scaling),
            torch.cat([key, bias], -1),
            torch.nn.functional.pad(value, (0, _ALIGNMENT)),
            mask,
            scaling=scaling,
            **options,
        )
        return output[..., :-_ALIGNMENT].contiguous(), None

    AttentionInterface.register(_NAME, attention)
    AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
    model.set_attn_implementation(_NAME)
    try:
        yield
    finally:
        model.set_attn_implementation(
            "eager" if needs_eager_attention(model) else model.get_correct_attn_implementation(None)
        )
