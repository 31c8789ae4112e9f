"""The keys and values of recent sequences, so that the next pays only for the tokens where it differs."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from transformers import DynamicCache

from attrspec.models.lm.variants import CONTEXTS_KEPT

_KEEP_KEYS = frozenset({"full_attention", "sliding_attention", "chunked_attention"})


class Prefix(NamedTuple):
    ids: list[int]
    layers: list[tuple[torch.Tensor, torch.Tensor]]

    @classmethod
    def of(cls, ids: list[int], cache: Any) -> "Prefix":
        return cls(ids, [(layer.keys.detach(), layer.values.detach()) for layer in cache.layers])


_SCREENED: WeakKeyDictionary[Any, deque[Prefix]] = WeakKeyDictionary()


def screened(model: Any) -> deque[Prefix]:
    """The contexts that `saliency` last read, which are the ones about to be measured."""
    return _SCREENED.setdefault(model, deque(maxlen=CONTEXTS_KEPT))


def can_resume(model: Any, length: int) -> bool:
    """Whether the start of a sequence of this length leaves keys and values that depend on nothing else.

    A recurrent state or a convolution cannot be rolled back, and some models space all positions of a long text anew.
    """
    config = model.config.get_text_config()
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope" and length > rope["original_max_position_embeddings"]:
        return False
    kinds = getattr(config, "layer_types", None) or ()
    # This method is private to transformers. Without it nothing is reused, which is slower and gives the same losses.
    supports_dynamic_cache = getattr(model, "_supports_default_dynamic_cache", lambda: False)
    return _KEEP_KEYS.issuperset(kinds) and supports_dynamic_cache()


def resume(known: Iterable[Prefix], ids: list[int]) -> tuple[DynamicCache, int]:
    """A cache of the longest start of `ids` that is known, and its length."""
    lengths = [(len(commonprefix([prefix.ids, ids])), prefix) for prefix in known]  # noqa: RUF071, these are not paths
    shared, best = max(lengths, key=lambda found: found[0], default=(0, Prefix([], [])))
    cache = DynamicCache()
    for index, (keys, values) in enumerate(best.layers if shared else ()):
        cache.update(keys[..., :shared, :], values[..., :shared, :], index)
    return cache, shared


def in_turn(
    model: Any, sequences: Sequence[list[int]], skippable: Sequence[int]
) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each sequence's index, how many of its tokens to skip, and the inputs with which the model must then read it.

    In sorted order, a sequence reuses the keys and values of what it shares with the last.
    """
    last: list[Prefix] = []
    for index in sorted(range(len(sequences)), key=sequences.__getitem__):
        if can_resume(model, len(sequences[index]) + 1):
            cache, shared = resume([*last, *screened(model)], sequences[index][: skippable[index]])
            yield index, shared, {"cache": cache, "use_cache": True}
            last = [Prefix.of(sequences[index], cache)]
        else:
            yield index, 0, {"use_cache": False}
