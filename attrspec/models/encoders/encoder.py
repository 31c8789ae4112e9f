"""Runs an encoder on many texts: in batches of like length, in fp32 or in the device's fastest dtype."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self, cast

import numpy as np
import torch
from tokenizers import Encoding

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.devices import choose_device, fastest_dtype, tokens_per_batch
from attrspec.models.encoders.bert import Head
from attrspec.models.encoders.loading import network, settings, vocabulary

# What most encoders were trained with, for those that state no limit.
_USUAL_LIMIT = 512

Pooler = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""Reduces a batch's output, given its attention mask, to a row for each text."""


class EncoderModel:
    head: ClassVar[Head]

    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        self.checkpoint = checkpoint
        self.device = choose_device(device)
        self.fast_dtype = fastest_dtype(self.device)
        self.config = settings(checkpoint, "config.json")
        self.tokenizer, limit, self._padding, self._has_types = vocabulary(checkpoint)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # A "</s>" in the user's text is text.
        self.tokenizer.encode_special_tokens = True
        positions = self.config.get("max_position_embeddings") or self.config.get("n_positions") or _USUAL_LIMIT
        # RoBERTa keeps two positions for itself.
        self.limit: int = min(limit, positions - 2)
        self.room: int = self.limit - self.tokenizer.num_special_tokens_to_add(True)
        """How many tokens two texts may have together."""
        self._networks: dict[torch.dtype, Callable[..., torch.Tensor]] = {}

    @classmethod
    def warm(cls, checkpoint: Checkpoint, device: str | None) -> Self:
        """Kept between jobs."""
        return cast(Self, _warm(cast(Any, cls), checkpoint, device))

    def is_exact(self, exact: bool) -> bool:
        """Whether a call that asks for this runs in fp32."""
        return exact or self.fast_dtype == torch.float32

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [own.ids for own in self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)))

    def _run(self, encoded: Sequence[Encoding], exact: bool, pool: Pooler | None = None) -> list[torch.Tensor]:
        rows: dict[int, torch.Tensor] = {}
        for batch in self._batches(list(map(len, encoded))):
            rows |= zip(batch, self._finite(self._inputs([encoded[at] for at in batch]), exact, pool), strict=True)
        return [rows[index] for index in range(len(rows))]

    def _batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        if max(lengths, default=0) > self.limit:
            raise RunError(None, f"`{self.checkpoint.location}` reads {self.limit} tokens, and got {max(lengths)}")
        waiting, start = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True), 0
        budget = tokens_per_batch(self.device) * (2 if self.config.get("hidden_size", 768) < 512 else 1)
        while start < len(waiting):
            width = lengths[waiting[start]]
            batch = waiting[start : start + max(1, budget // width)]
            # Past a quarter of its size, a batch gains less from another text than it loses to padding.
            batch = [own for at, own in enumerate(batch) if 4 * at * width < budget or lengths[own] >= 0.88 * width]
            start += len(batch)
            yield batch

    def _inputs(self, batch: Sequence[Encoding]) -> dict[str, torch.Tensor]:
        """The longest text is the first."""
        for own in batch:
            own.pad(len(batch[0]), pad_id=self._padding)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask"}
        fields |= {"token_type_ids": "type_ids"} if self._has_types else {}
        arrays = {name: np.array([getattr(own, field) for own in batch]) for name, field in fields.items()}
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def _finite(self, inputs: dict[str, torch.Tensor], exact: bool, pool: Pooler | None) -> torch.Tensor:
        dtype = torch.float32 if exact else self.fast_dtype
        if dtype not in self._networks:
            self._networks[dtype] = network(self.checkpoint, self.head, dtype, self.device)
        with torch.inference_mode():
            output = self._networks[dtype](**inputs).float()
            outcome = (pool(output, inputs["attention_mask"]) if pool else output).cpu()
        if outcome.isfinite().all():
            return outcome
        if exact:
            raise RunError(None, f"the model `{self.checkpoint.location}` gives scores that are not numbers")
        return self._finite(inputs, exact=True, pool=pool)


@lru_cache(maxsize=6)
def _warm(kind: Any, checkpoint: Checkpoint, device: str | None) -> Any:
    return kind(checkpoint, device)
