"""The loss of each token of an output."""

from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

import torch
from transformers import DynamicCache

from attrspec.models.encoding import Encoded


def token_losses(model: Any, ids: torch.Tensor, learnt: torch.Tensor, **inputs: Any) -> torch.Tensor:
    """In nats, for the tokens that `learnt` marks. Logits are computed for no other position."""
    hook = model.get_output_embeddings().register_forward_pre_hook(lambda _, args: (args[0][learnt[:, 1:]][None],))
    try:
        logits = model(input_ids=ids[:, :-1], **{"use_cache": False} | inputs).logits[0]
    finally:
        hook.remove()
    return torch.nn.functional.cross_entropy(logits.float(), ids[:, 1:][learnt[:, 1:]], reduction="none")


def output_losses(model: Any, encoded: Encoded, skip: int = 0, **inputs: Any) -> torch.Tensor:
    """`skip` tokens of the prompt are in the key-value cache already."""
    ids = torch.tensor([encoded.ids[skip:]], device=model.device)
    learnt = torch.arange(skip, len(encoded.ids), device=model.device)[None] >= encoded.output.start
    return token_losses(model, ids, learnt, **inputs)


@torch.inference_mode()
def shared_losses(model: Any, sequences: Sequence[Encoded]) -> list[list[float]]:
    """Each output's losses. In sorted order, a sequence reuses the keys and values of what it shares with the last.

    So the ablations of one context pay only for the tokens after what they remove.
    """
    losses: list[list[float]] = [[] for _ in sequences]
    cache, held = DynamicCache(), list[int]()
    for index in sorted(range(len(sequences)), key=lambda index: sequences[index].ids):
        encoded = sequences[index]
        if not encoded.output:
            continue
        if getattr(model, "_is_stateful", False):
            # A recurrent state cannot be rolled back.
            losses[index] = output_losses(model, encoded).tolist()
            continue
        shared = len(commonprefix([held, encoded.ids[: encoded.output.start - 1]]))  # noqa: RUF071, these are not paths
        if shared:
            cache.crop(shared - len(held))
        else:
            cache = DynamicCache()
        losses[index] = output_losses(model, encoded, shared, cache=cache, use_cache=True).tolist()
        held = encoded.ids[:-1]
    return losses
