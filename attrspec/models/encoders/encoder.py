"""Loads an encoder, and runs it on batches of similar length, in fp32 or in the device's fastest dtype.

transformers is slow to import, so it is imported only for a tokenizer or an architecture that needs it.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
import torch
from huggingface_hub import hf_hub_download, is_offline_mode
from safetensors.torch import load_file
from tokenizers import Encoding, Tokenizer

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, find_file, loading_errors
from attrspec.models.devices import choose_device, fastest_dtype, tokens_per_batch
from attrspec.models.encoders.bert import Bert, Head, is_bert
from attrspec.models.onednn import use_onednn
from attrspec.progress import ONE_OF_SEVERAL_PASSES, tracked
from attrspec.spec.scorers import builtin_scorers

# Most encoders were trained with this length, so it is assumed for those that state none.
_DEFAULT_MAX_TOKENS = 512
# For each head, its Auto class in transformers and the name of its task.
_ARCHITECTURES: dict[Head, tuple[str, str]] = {
    "states": ("AutoModel", "embedding sentences"),
    "classes": ("AutoModelForSequenceClassification", "classifying pairs of texts"),
    "span": ("AutoModelForQuestionAnswering", "extractive question answering"),
}

Network = Callable[..., torch.Tensor]
Pooler = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""A function that reduces a batch's output, given its attention mask, to one row for each text."""


class EncoderModel:
    """A tokenizer and a network. Where a method takes `exact`, True means fp32 and False allows half precision."""

    head: ClassVar[Head]

    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        self.checkpoint = checkpoint
        self.device = choose_device(device)
        self.fast_dtype = fastest_dtype(self.device)
        self.config = read_config(checkpoint, "config.json")
        self._vocabulary = self._load_vocabulary()
        self.tokenizer = self._vocabulary.tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # A "</s>" in the user's text is ordinary text, not a special token.
        self.tokenizer.encode_special_tokens = True
        positions = self.config.get("max_position_embeddings") or self.config.get("n_positions") or _DEFAULT_MAX_TOKENS
        # RoBERTa reserves two positions.
        self.max_tokens: int = min(self._vocabulary.max_tokens, positions - 2)
        self.max_pair_tokens: int = self.max_tokens - self.tokenizer.num_special_tokens_to_add(True)
        """How many tokens two texts may have together."""
        self.lengths = partial(_token_counts, self.tokenizer)
        """Counts each text's tokens. A bound method in a cache key would keep the model's weights in memory."""
        self._networks: dict[torch.dtype, Network] = {}

    @classmethod
    def load_cached(cls, checkpoint: Checkpoint, device: str | None) -> Self:
        """Return an instance that stays in memory between jobs."""
        return cast(Self, _cached_model(cast(Any, cls), checkpoint, device))

    def is_exact(self, exact: bool) -> bool:
        """Return whether a call with this value of `exact` runs in fp32."""
        return exact or self.fast_dtype == torch.float32

    def _load_vocabulary(self) -> "Vocabulary":
        return load_vocabulary(self.checkpoint)

    def _load_network(self, dtype: torch.dtype) -> Network:
        return load_network(self.checkpoint, self.head, dtype, self.device)

    def _run(self, encodings: Sequence[Encoding], exact: bool, pool: Pooler | None = None) -> list[torch.Tensor]:
        """Return the output for each encoding, in the order given."""
        rows: dict[int, torch.Tensor] = {}
        batches = list(self._batches(list(map(len, encodings))))
        for batch in tracked(batches, len(batches), share=ONE_OF_SEVERAL_PASSES):
            inputs = self._padded_inputs([encodings[index] for index in batch])
            rows |= zip(batch, self._forward(inputs, exact, pool), strict=True)
        return [rows[index] for index in range(len(rows))]

    def _batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        """Yield batches of indices, with the longest text first."""
        if max(lengths, default=0) > self.max_tokens:
            message = f"`{self.checkpoint.location}` reads at most {self.max_tokens} tokens, and got {max(lengths)}"
            raise RunError(None, message)
        order, start = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True), 0
        budget = tokens_per_batch(self.device) * (2 if self.config.get("hidden_size", 768) < 512 else 1)
        while start < len(order):
            width = lengths[order[start]]
            # Once a batch is a quarter full, a much shorter text costs more in padding than batching saves.
            batch = [
                index
                for rank, index in enumerate(order[start : start + max(1, budget // width)])
                if 4 * rank * width < budget or lengths[index] >= 0.88 * width
            ]
            start += len(batch)
            yield batch

    def _padded_inputs(self, batch: Sequence[Encoding]) -> dict[str, torch.Tensor]:
        for encoding in batch:
            encoding.pad(len(batch[0]), pad_id=self._vocabulary.pad_id)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask"}
        if self._vocabulary.has_token_types:
            fields["token_type_ids"] = "type_ids"
        arrays = {name: np.array([getattr(encoding, field) for encoding in batch]) for name, field in fields.items()}
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def _forward(self, inputs: dict[str, torch.Tensor], exact: bool, pool: Pooler | None) -> torch.Tensor:
        """Run one batch, and run it again in fp32 if half precision overflows."""
        dtype = torch.float32 if exact else self.fast_dtype
        if dtype not in self._networks:
            self._networks[dtype] = self._load_network(dtype)
        with torch.inference_mode():
            output = self._networks[dtype](**inputs).float()
            output = (pool(output, inputs["attention_mask"]) if pool else output).cpu()
        if output.isfinite().all():
            return output
        if exact:
            raise RunError(None, f"the model `{self.checkpoint.location}` gives NaN or infinite scores")
        return self._forward(inputs, exact=True, pool=pool)


def _token_counts(tokenizer: Tokenizer, texts: Sequence[str]) -> list[int]:
    return list(map(len, tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)))


@lru_cache(maxsize=6)
def _cached_model(model_class: Any, checkpoint: Checkpoint, device: str | None) -> Any:
    return model_class(checkpoint, device)


class Vocabulary(NamedTuple):
    """A tokenizer, with the settings that are stored outside its tokenizer.json."""

    tokenizer: Tokenizer
    max_tokens: int = sys.maxsize
    pad_id: int = 0
    has_token_types: bool = True


def load_vocabulary(checkpoint: Checkpoint) -> Vocabulary:
    """Load a tokenizer. Only the default models skip transformers, as other files may override a tokenizer.json."""
    name = f"{checkpoint.location}@{checkpoint.revision}"
    options = (option for scorer in builtin_scorers().values() for option in scorer.options.values())
    if any(name in (option.default, option.multilingual) for option in options):
        with loading_errors(checkpoint):
            file = hf_hub_download(checkpoint.location, "tokenizer.json", revision=checkpoint.revision)
            return Vocabulary(Tokenizer.from_file(file))
    from transformers import AutoTokenizer

    from attrspec.models.loading import from_pretrained

    tokenizer = from_pretrained(AutoTokenizer, checkpoint, mistral_format=False)
    return Vocabulary(
        tokenizer=tokenizer.backend_tokenizer,
        max_tokens=tokenizer.model_max_length,
        pad_id=tokenizer.pad_token_id or 0,
        has_token_types="token_type_ids" in tokenizer.model_input_names,
    )


def load_network(checkpoint: Checkpoint, head: Head, dtype: torch.dtype, device: torch.device) -> Network:
    """Load the network with `Bert` if that implements it, and otherwise with transformers."""
    config = read_config(checkpoint, "config.json")
    with loading_errors(checkpoint), suppress(KeyError):
        is_supported = is_bert(config) and "quantization_config" not in config
        if is_supported and (file := find_file(checkpoint, "model.safetensors", download=not is_offline_mode())):
            return Bert(config, load_file(file), head, dtype, device)
    import transformers

    from attrspec.models.loading import load_weights

    auto_class, purpose = _ARCHITECTURES[head]
    attention = "eager" if device.type == "cpu" else None
    model = load_weights(getattr(transformers, auto_class), checkpoint, dtype, purpose, attention)
    use_onednn(model.to(device).requires_grad_(False).eval())

    def forward(**inputs: torch.Tensor) -> Any:
        output = model(**inputs)
        return torch.stack([output.start_logits, output.end_logits], -1) if head == "span" else output[0]

    return forward


def read_config(checkpoint: Checkpoint, name: str) -> Any:
    """Return the content of one of the checkpoint's JSON files, or an empty dict if it has no such file."""
    with loading_errors(checkpoint):
        file = find_file(checkpoint, name, download=not is_offline_mode())
        return json.loads(file.read_bytes()) if file else {}
