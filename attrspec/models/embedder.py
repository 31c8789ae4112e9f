"""A sentence encoder, in the layout of sentence-transformers."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel
from transformers.utils.hub import cached_file

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.encoders import EncoderModel
from attrspec.models.loading import loading

_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "lasttoken": "lasttoken"}


class Embedder(EncoderModel):
    architecture, purpose = AutoModel, "embedding sentences"

    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        super().__init__(checkpoint, device)
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in self._file("modules.json")}
        pooling = self._file(f"{modules['Pooling']}/config.json") if "Pooling" in modules else {}
        flagged = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if on is True and "mode_" in key]
        ways = [_POOLINGS.get(way, way) for way in flagged] or [str(pooling.get("pooling_mode", "mean"))]
        others = [
            *(modules.keys() - {"Transformer", "Pooling", "Normalize"}),
            *ways[1:],
            *{ways[0]} - {*_POOLINGS.values()},
        ]
        if others:
            help = "use an encoder that pools by its mean, first or last token, with no layer after that"
            raise RunError(
                None, f"the encoder `{checkpoint.location}` needs `{min(others)}`, which is not supported", help
            )
        self.pooling = ways[0]
        self.prompts: dict[str, str] = self._file("config_sentence_transformers.json").get("prompts") or {}

    def vectors(self, texts: Sequence[str], exact: bool) -> NDArray[np.float32]:
        """Of length 1."""
        if not texts:
            return np.zeros((0, self.config.hidden_size), np.float32)
        return torch.stack(self._run(self._encode(list(texts)), exact)).numpy()

    def by_text(self, texts: Sequence[str], exact: bool) -> dict[str, NDArray[np.float32]]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self.vectors(distinct, exact), strict=True))

    def prompt(self, role: str) -> str:
        """What the encoder was trained to have before a `query`, or a `document`."""
        names = [role] if role == "query" else [role, "passage", "corpus"]
        return next((self.prompts[name] for name in names if self.prompts.get(name)), "")

    def _outcome(self, model: Any, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        states, mask = model(**inputs).last_hidden_state.float(), inputs["attention_mask"]
        if self.pooling == "mean":
            pooled = torch.bmm(mask[:, None].float(), states)[:, 0]
        else:
            pooled = states[range(len(states)), 0 if self.pooling == "cls" else mask.sum(1) - 1]
        return torch.nn.functional.normalize(pooled, dim=-1)

    def _file(self, name: str) -> Any:
        """Empty if the checkpoint has no such file."""
        with loading(self.checkpoint):
            options = self.checkpoint.loading_options | {"_raise_exceptions_for_missing_entries": False}
            path = cached_file(self.checkpoint.location, name, **options)
            return json.loads(Path(path).read_bytes()) if path else {}
