"""Prefix caching: a sequence reuses the attention keys and values of the prefix that it shares with a recent one."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, starmap
from os.path import commonprefix
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch.nn.functional import pad
from transformers import DynamicCache

from attrspec.models.lm.prompts import CACHED_CONTEXTS

_ATTENTION_LAYERS = frozenset({"full_attention", "sliding_attention", "chunked_attention"})
MIN_SHARED_TOKENS = 32
"""Unless a batch's prompts share this many tokens on average, one pass over all of them is faster than one for each."""


class Prefix(NamedTuple):
    """Token ids, with their keys and values in each layer."""

    ids: list[int]
    layers: list[tuple[torch.Tensor, torch.Tensor]]

    @classmethod
    def of(cls, ids: list[int], cache: Any) -> "Prefix":
        return cls(ids, [(layer.keys.detach(), layer.values.detach()) for layer in cache.layers])


_SALIENCY_PREFIXES: WeakKeyDictionary[Any, deque[Prefix]] = WeakKeyDictionary()


def saliency_prefixes(model: Any) -> deque[Prefix]:
    """Return the contexts that `saliency` last read. The ablations that come next share prefixes with them."""
    return _SALIENCY_PREFIXES.setdefault(model, deque(maxlen=CACHED_CONTEXTS))


def can_resume(model: Any, length: int) -> bool:
    """Return whether a sequence of this length can reuse the keys and values of a prefix.

    A recurrent state or a convolution cannot be rolled back, and LongRoPE rescales every position of a long text.
    """
    config = model.config.get_text_config()
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope" and length > rope["original_max_position_embeddings"]:
        return False
    if getattr(config, "cross_attention_layers", None):
        # These blocks are skipped, and leave gaps in the cache.
        return False
    layer_types = getattr(config, "layer_types", None) or ()
    # This method is private to transformers. Without it nothing is reused, which is slower and gives the same losses.
    supports_dynamic_cache = getattr(model, "_supports_default_dynamic_cache", lambda: False)
    return _ATTENTION_LAYERS.issuperset(layer_types) and supports_dynamic_cache()


def _shared_length(first: list[int], second: list[int]) -> int:
    return len(commonprefix([first, second]))  # noqa: RUF071, these are not paths


def longest_prefix_cache(known: Iterable[Prefix], ids: list[int]) -> tuple[DynamicCache, int]:
    """Return a key-value cache of the longest known prefix of `ids`, and the length of that prefix."""
    matches = [(_shared_length(prefix.ids, ids), prefix) for prefix in known]
    shared, best = max(matches, key=lambda match: match[0], default=(0, Prefix([], [])))
    cache = DynamicCache()
    for index, (keys, values) in enumerate(best.layers if shared else ()):
        cache.update(keys[..., :shared, :], values[..., :shared, :], index)
    return cache, shared


def with_prefix_cache(
    model: Any, sequences: Sequence[list[int]], max_cached: Sequence[int]
) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Yield each sequence's index, its number of cached tokens, and the model's arguments for the remaining tokens.

    The sequences come in sorted order, so that neighbours share long prefixes. The caller must run the model before it
    takes the next one, because that fills the cache. `max_cached` limits how many tokens of each may be skipped.
    """
    previous: list[Prefix] = []
    for index in sorted(range(len(sequences)), key=sequences.__getitem__):
        if can_resume(model, len(sequences[index]) + 1):
            cache, shared = longest_prefix_cache(
                [*previous, *saliency_prefixes(model)], sequences[index][: max_cached[index]]
            )
            yield index, shared, {"cache": cache, "use_cache": True}
            previous = [Prefix.of(sequences[index], cache)]
        else:
            yield index, 0, {"use_cache": False}


def prefilled_batch(model: Any, sequences: Sequence[list[int]]) -> DynamicCache | None:
    """Return the sequences' cache as a batch that is padded on the left, or None if they share too little."""
    width, shared = max(map(len, sequences)), sum(starmap(_shared_length, pairwise(sorted(sequences))))
    if shared < MIN_SHARED_TOKENS * len(sequences) or not all(sequences) or not can_resume(model, width + 1):
        return None
    prefixes = {}
    for index, cached, inputs in with_prefix_cache(model, sequences, [len(ids) - 1 for ids in sequences]):
        model.base_model(input_ids=torch.tensor([sequences[index][cached:]], device=model.device), **inputs)
        prefixes[index] = Prefix.of(sequences[index], inputs["cache"]).layers
    batch = DynamicCache()
    for layer in range(len(prefixes[0])):
        # Each layer is taken out of its prefix, so that the keys and values are not in memory twice.
        rows = [prefixes[index].pop(0) for index in range(len(sequences))]
        keys, values = (
            torch.cat([pad(states, (0, 0, width - states.shape[-2], 0)) for states in side])
            for side in zip(*rows, strict=True)
        )
        batch.update(keys, values, layer)
    return batch
