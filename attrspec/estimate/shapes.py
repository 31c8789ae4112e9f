"""A model's size, from its configuration alone."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from attrspec.models.checkpoints import Checkpoint

ATTENTION_SIDES = 8


class Shape(NamedTuple):
    """The defaults are BERT-base's, and stand in for what a configuration does not say."""

    layers: int = 12
    width: int = 768
    vocabulary: int = 30_522
    active: int = 85_000_000
    """The weights that each token is multiplied with, without the output layer."""
    parameters: int = 110_000_000
    sides: tuple[int, ...] = (768,) * 10 + (3072,) * 2
    """Those of a layer's matrices, the attention's first."""
    classes: int = 2
    download: int = 0
    """About how many bytes have yet to be fetched."""


def shape_of(checkpoint: Checkpoint) -> Shape:
    """An adapter has the shape of what it adapts."""
    folder = _folder(checkpoint.base or checkpoint)
    whole = json.loads((folder / "config.json").read_bytes())
    config, usual = whole.get("text_config") or whole, Shape()
    width = _first(config, "hidden_size", "n_embd", "d_model", "dim") or usual.width
    layers = _first(config, "num_hidden_layers", "n_layer", "n_layers", "num_layers") or usual.layers
    layers += _first(config, "decoder_layers", "num_decoder_layers") * bool(config.get("is_encoder_decoder"))
    inner = _first(config, "moe_intermediate_size", "intermediate_size", "n_inner", "hidden_dim", "ffn_dim", "d_ff")
    gated = config.get("hidden_act") == "silu" or "num_key_value_heads" in config
    inner, matrices = inner or 4 * width, 3 if gated else 2
    feed_forward, sides = matrices * width * inner, (width,) * (ATTENTION_SIDES + matrices) + (inner,) * matrices
    heads = _first(config, "num_attention_heads") or 1
    attention = 2 * width * width * (heads + (_first(config, "num_key_value_heads") or heads)) // heads
    experts = _first(config, "num_local_experts", "num_experts", "n_routed_experts") or 1
    vocabulary = _first(config, "vocab_size") or usual.vocabulary
    tables = 1 if config.get("tie_word_embeddings", True) else 2
    parameters = layers * (attention + experts * feed_forward) + tables * vocabulary * width
    active = layers * (attention + (_first(config, "num_experts_per_tok") or 1) * feed_forward)
    present = any(file.exists() for kind in ("*.safetensors", "*.bin") for file in folder.glob(kind))
    size = 2 if "16" in str(whole.get("dtype") or whole.get("torch_dtype")) else 4
    classes = len(whole.get("id2label") or ()) or usual.classes
    return Shape(layers, width, vocabulary, active, parameters, sides, classes, 0 if present else size * parameters)


def _folder(checkpoint: Checkpoint) -> Path:
    """Finding the checkpoint has fetched its configuration."""
    if checkpoint.is_local:
        return Path(checkpoint.location)
    from huggingface_hub import try_to_load_from_cache

    return Path(str(try_to_load_from_cache(checkpoint.location, "config.json", revision=checkpoint.revision))).parent


def _first(config: Mapping[str, Any], *keys: str) -> int:
    return next((config[key] for key in keys if isinstance(config.get(key), int)), 0)
