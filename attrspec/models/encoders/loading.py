"""Makes an encoder's tokenizer and network from its files. transformers is imported only for what needs it."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from huggingface_hub import hf_hub_download, is_offline_mode
from safetensors.torch import load_file
from tokenizers import Tokenizer

from attrspec.models.checkpoints import Checkpoint, find_file, loading_errors
from attrspec.models.encoders.bert import Bert, Head, is_bert
from attrspec.models.onednn import use_onednn
from attrspec.spec.declarations import built_in

# For each head, the class of transformers that has it, and what a checkpoint with it was trained for.
_ARCHITECTURES: dict[Head, tuple[str, str]] = {
    "states": ("AutoModel", "embedding sentences"),
    "classes": ("AutoModelForSequenceClassification", "classifying pairs of texts"),
    "span": ("AutoModelForQuestionAnswering", "extractive question answering"),
}


class Vocabulary(NamedTuple):
    tokenizer: Tokenizer
    limit: int = sys.maxsize
    padding: int = 0
    has_types: bool = True


def vocabulary(checkpoint: Checkpoint) -> Vocabulary:
    """A checkpoint's other files may overrule its tokenizer.json. Those of the default models do not."""
    options = (option for scorer in built_in().values() for option in scorer.options.values())
    if any(f"{checkpoint.location}@{checkpoint.revision}" in (own.default, own.multilingual) for own in options):
        with loading_errors(checkpoint):
            file = hf_hub_download(checkpoint.location, "tokenizer.json", revision=checkpoint.revision)
            return Vocabulary(Tokenizer.from_file(file))
    from transformers import AutoTokenizer

    from attrspec.models.loading import load

    own = load(AutoTokenizer, checkpoint)
    has_types = "token_type_ids" in own.model_input_names
    return Vocabulary(own.backend_tokenizer, own.model_max_length, own.pad_token_id or 0, has_types)


def network(
    checkpoint: Checkpoint, head: Head, dtype: torch.dtype, device: torch.device
) -> Callable[..., torch.Tensor]:
    config = settings(checkpoint, "config.json")
    with loading_errors(checkpoint), suppress(KeyError):
        if is_bert(config) and "quantization_config" not in config and (file := _path(checkpoint, "model.safetensors")):
            return Bert(config, load_file(file), head, dtype, device)
    import transformers

    from attrspec.models.loading import load_weights

    architecture, purpose = _ARCHITECTURES[head]
    attention = "eager" if device.type == "cpu" else None
    model = load_weights(getattr(transformers, architecture), checkpoint, dtype, purpose, attention)
    use_onednn(model.to(device).requires_grad_(False).eval())

    def outcome(**inputs: torch.Tensor) -> Any:
        output = model(**inputs)
        return torch.stack([output.start_logits, output.end_logits], -1) if head == "span" else output[0]

    return outcome


def settings(checkpoint: Checkpoint, name: str) -> Any:
    """What a JSON file holds. Empty if the checkpoint has no such file."""
    with loading_errors(checkpoint):
        return json.loads(file.read_bytes()) if (file := _path(checkpoint, name)) else {}


def _path(checkpoint: Checkpoint, name: str) -> Path | None:
    return find_file(checkpoint, name, download=not is_offline_mode())
