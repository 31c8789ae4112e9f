"""Runs an encoder on many texts: in batches of like length, in fp32 or in the device's fastest dtype."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self, cast

import numpy as np
import torch
from transformers import AutoConfig, AutoTokenizer

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.devices import choose_device, fastest_dtype, keep_freed_memory, tokens_per_batch
from attrspec.models.linear import use_onednn
from attrspec.models.loading import load, load_weights

# What most encoders were trained with, for those that state no limit.
_USUAL_LIMIT = 512


class EncoderModel:
    architecture: ClassVar[Any]
    purpose: ClassVar[str]

    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        self.checkpoint = checkpoint
        self.device = choose_device(device)
        keep_freed_memory(self.device)
        self.fast_dtype = fastest_dtype(self.device)
        self.tokenizer = load(AutoTokenizer, checkpoint)
        self.config = load(AutoConfig, checkpoint)
        positions = getattr(self.config, "max_position_embeddings", None) or _USUAL_LIMIT
        # RoBERTa keeps two positions for itself.
        self.limit: int = min(self.tokenizer.model_max_length, positions - 2)
        self.room: int = self.limit - self.tokenizer.num_special_tokens_to_add(pair=True)
        """How many tokens two texts may have together."""
        self._models: dict[torch.dtype, Any] = {}

    @classmethod
    def warm(cls, checkpoint: Checkpoint, device: str | None) -> Self:
        """Kept between jobs."""
        return cast(Self, _warm(cast(Any, cls), checkpoint, device))

    def is_exact(self, exact: bool) -> bool:
        """Whether a call that asks for this runs in fp32."""
        return exact or self.fast_dtype == torch.float32

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        # The tokenizer's own call also works out offsets and masks, which takes longer than the tokens.
        backend = self.tokenizer.backend_tokenizer
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True
        return [own.ids for own in backend.encode_batch_fast(list(texts), add_special_tokens=False)]

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self.tokens(texts)))

    def _outcome(self, model: Any, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        """A row for each text of a batch."""
        logits: torch.Tensor = model(**inputs).logits
        return logits

    def _run(self, encoded: Any, exact: bool) -> list[torch.Tensor]:
        rows: dict[int, torch.Tensor] = {}
        for batch, inputs in self._batches(encoded):
            rows |= zip(batch, self._finite(inputs, exact), strict=True)
        return [rows[index] for index in range(len(rows))]

    def _batches(self, encoded: Any) -> Iterator[tuple[list[int], dict[str, torch.Tensor]]]:
        lengths = [len(ids) for ids in encoded["input_ids"]]
        if max(lengths) > self.limit:
            raise RunError(None, f"`{self.checkpoint.location}` reads {self.limit} tokens, and got {max(lengths)}")
        waiting, start = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True), 0
        budget = tokens_per_batch(self.device) * (2 if getattr(self.config, "hidden_size", 768) < 512 else 1)
        while start < len(waiting):
            width = lengths[waiting[start]]
            batch = waiting[start : start + max(1, budget // width)]
            # Past a quarter of its size, a batch gains less from another text than it loses to padding.
            batch = [own for at, own in enumerate(batch) if 4 * at * width < budget or lengths[own] >= 0.88 * width]
            start += len(batch)
            inputs = {}
            for key in set(self.tokenizer.model_input_names) & set(encoded):
                padded = np.full((len(batch), width), (self.tokenizer.pad_token_id or 0) * (key == "input_ids"))
                for row, index in zip(padded, batch, strict=True):
                    row[: lengths[index]] = encoded[key][index]
                inputs[key] = torch.from_numpy(padded).to(self.device)
            yield batch, inputs

    def _finite(self, inputs: dict[str, torch.Tensor], exact: bool) -> torch.Tensor:
        model = self._model(torch.float32 if exact else self.fast_dtype)
        with torch.inference_mode():
            outcome = self._outcome(model, inputs).float().cpu()
        if outcome.isfinite().all():
            return outcome
        if exact:
            raise RunError(None, f"the model `{self.checkpoint.location}` gives scores that are not numbers")
        return self._finite(inputs, exact=True)

    def _model(self, dtype: torch.dtype) -> Any:
        if dtype not in self._models:
            # On texts this short, two products and a softmax take half the time of a CPU's fused kernel.
            attention = "eager" if self.device.type == "cpu" else None
            model = load_weights(self.architecture, self.checkpoint, dtype, self.purpose, attention)
            model = self._models[dtype] = model.to(self.device).requires_grad_(False).eval()
            use_onednn(model, frozen=True)
            if self.config.model_type == "deberta-v2":
                from attrspec.models.deberta import use_fast_attention

                use_fast_attention(model)
        return self._models[dtype]

    def _encode(self, *texts: list[str], **options: Any) -> Any:
        # A "</s>" in the user's text is text.
        return self.tokenizer(*texts, truncation=False, verbose=False, split_special_tokens=True, **options)


@lru_cache(maxsize=6)
def _warm(kind: Any, checkpoint: Checkpoint, device: str | None) -> Any:
    return kind(checkpoint, device)
