"""A model that classifies pairs of texts, as NLI checkpoints do."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.devices import choose_device, fastest_dtype, keep_freed_memory, tokens_per_batch
from attrspec.models.loading import load, load_weights

# What most encoders were trained with, for those that state no limit.
_USUAL_LIMIT = 512


class PairClassifier:
    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        self.checkpoint = checkpoint
        self.device = choose_device(device)
        keep_freed_memory(self.device)
        self.fast_dtype = fastest_dtype(self.device)
        self.tokenizer = load(AutoTokenizer, checkpoint)
        positions = getattr(load(AutoConfig, checkpoint), "max_position_embeddings", None) or _USUAL_LIMIT
        # RoBERTa keeps two positions for itself.
        self.limit: int = min(self.tokenizer.model_max_length, positions - 2)
        self.room: int = self.limit - self.tokenizer.num_special_tokens_to_add(pair=True)
        """How many tokens the two texts may have together."""
        self._models: dict[torch.dtype, Any] = {}

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [len(ids) for ids in self._encode(list(texts), add_special_tokens=False)["input_ids"]] if texts else []

    def classify(self, pairs: Sequence[Sequence[str]], exact: bool) -> list[list[float]]:
        """Each pair's class probabilities: in fp32 if `exact`, or else in the device's fastest dtype."""
        if not pairs:
            return []
        encoded = self._encode([first for first, _ in pairs], [second for _, second in pairs])
        lengths = [len(ids) for ids in encoded["input_ids"]]
        if max(lengths) > self.limit:
            raise RunError(None, f"`{self.checkpoint.location}` reads {self.limit} tokens, and got {max(lengths)}")
        waiting = sorted(range(len(pairs)), key=lengths.__getitem__, reverse=True)
        probabilities: list[list[float]] = [[] for _ in pairs]
        while waiting:
            size = max(1, tokens_per_batch(self.device) // lengths[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            inputs = {key: [values[index] for index in batch] for key, values in encoded.items()}
            padded = self.tokenizer.pad(inputs, return_tensors="pt", verbose=False).to(self.device)
            for index, row in zip(batch, self._logits(padded, exact).double().softmax(-1).tolist(), strict=True):
                probabilities[index] = row
        return probabilities

    def _logits(self, inputs: Any, exact: bool) -> torch.Tensor:
        dtype = torch.float32 if exact else self.fast_dtype
        if dtype not in self._models:
            model = load_weights(AutoModelForSequenceClassification, self.checkpoint, dtype, "NLI")
            self._models[dtype] = model.to(self.device).eval()
        with torch.inference_mode():
            logits: torch.Tensor = self._models[dtype](**inputs).logits.cpu()
        if logits.isfinite().all():
            return logits
        if exact:
            raise RunError(None, f"the model `{self.checkpoint.location}` gives scores that are not numbers")
        return self._logits(inputs, exact=True)

    def _encode(self, *texts: list[str], **options: Any) -> Any:
        # A "</s>" in the user's text is text.
        return self.tokenizer(*texts, truncation=False, verbose=False, split_special_tokens=True, **options)


@lru_cache(maxsize=4)
def pair_classifier(checkpoint: Checkpoint, device: str | None) -> PairClassifier:
    """Kept warm between jobs."""
    return PairClassifier(checkpoint, device)
