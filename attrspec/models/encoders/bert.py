"""BERT, RoBERTa and DeBERTa-v3 for inference, straight from their weights.

transformers takes longer to import and to build a model than a small run takes to compute.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm

from attrspec.models.encoders.deberta import Distances, bucketed
from attrspec.models.onednn import frozen_linear

Head: TypeAlias = Literal["states", "classes", "span"]
"""What a model gives: each token's state, the text's logits, or each token's logits of starting and ending a span."""
Step: TypeAlias = Callable[[Tensor], Tensor]

# What a configuration must say, and what it may leave unsaid.
_STATED: Mapping[str, Mapping[str, Any]] = {
    "bert": {},
    "roberta": {},
    "deberta-v2": {
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
    },
}
_USUAL = {
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "max_relative_positions": -1,
    "conv_kernel_size": 0,
    "embedding_size": None,
    "quantization_config": None,
}


def is_bert(config: Mapping[str, Any]) -> bool:
    """Whether `Bert` computes what transformers would."""
    kind, terms = config.get("model_type", ""), str(config.get("pos_att_type"))
    return (
        kind in _STATED
        and all(config.get(key) == value for key, value in _STATED[kind].items())
        and all(config.get(key, value) == value for key, value in _USUAL.items())
        and (kind != "deberta-v2" or ("c2p" in terms and "p2c" in terms and config.get("position_buckets", 0) > 0))
    )


class _Layer(NamedTuple):
    project: Step
    """To the queries, keys and values, side by side."""
    distances: Distances | None
    merge: Step
    first_norm: Step
    widen: Step
    narrow: Step
    second_norm: Step


class Bert:
    """It raises KeyError if the checkpoint lacks a weight, or has it under another name."""

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, Tensor], head: Head, dtype: torch.dtype, on: torch.device
    ) -> None:
        self.config, self.head, self.dtype, self.device = config, head, dtype, on
        family = config["model_type"].removesuffix("-v2")
        self.weights = {name.removeprefix(f"{family}."): own for name, own in weights.items()}
        self.is_relative = family == "deberta"
        self.first_position = config["pad_token_id"] + 1 if family == "roberta" else 0
        # These stay in the mapped file, of which a run reads few rows.
        tables = ["word", *["position"] * (not self.is_relative), *["token_type"] * bool(config["type_vocab_size"])]
        self.tables = {name: self.weights[f"embeddings.{name}_embeddings.weight"] for name in tables}
        self.norm = self._norm("embeddings.LayerNorm")
        self.layers = [self._layer(f"encoder.layer.{at}") for at in range(config["num_hidden_layers"])]
        self.last_steps: list[Step] = [self._linear("qa_outputs")] if head == "span" else []
        if head == "classes":
            names = (
                ("classifier.dense", "classifier.out_proj") if family == "roberta" else ("pooler.dense", "classifier")
            )
            self.last_steps = [self._linear(names[0]), gelu if self.is_relative else torch.tanh, self._linear(names[1])]

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor:
        """The texts are padded at their ends."""
        types = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        rows = {
            "word": input_ids,
            "position": torch.arange(input_ids.shape[1]) + self.first_position,
            "token_type": types,
        }
        words, *others = (table[rows[name].cpu()].to(self.device, self.dtype) for name, table in self.tables.items())
        states = self.norm(sum(others, words))
        padding = (attention_mask[:, None] == 0).to(self.dtype) * (torch.finfo(self.dtype).min / 2)
        for layer in self.layers:
            attended = self._attend(layer, states, padding)
            if layer is self.layers[-1] and self.head == "classes":
                attended, states = attended[:, 0].contiguous(), states[:, 0]
            states = layer.first_norm(layer.merge(attended).add_(states))
            states = layer.second_norm(layer.narrow(layer.widen(states)).add_(states))
        for step in self.last_steps:
            states = step(states)
        return states

    def _attend(self, layer: _Layer, states: Tensor, padding: Tensor) -> Tensor:
        """On texts this short, two products and a softmax take half the time of a CPU's fused kernel."""
        query, key, value = self._by_head(layer.project(states))
        if layer.distances:
            scores = layer.distances.scores(query, key).add_(padding)
        else:
            scores = padding.expand(*query.shape[:-1], -1).contiguous()
        scores = scores.flatten(0, 1).baddbmm_(query.flatten(0, 1), key.flatten(0, 1).mT, alpha=self._scale)
        return torch.bmm(scores.softmax(-1), value.flatten(0, 1)).view_as(value).permute(1, 2, 0, 3).flatten(2)

    def _by_head(self, projected: Tensor) -> Tensor:
        """The queries, keys and values, each by head, text and token."""
        parts = projected.view(*projected.shape[:2], 3, self.config["num_attention_heads"], -1)
        return parts.permute(2, 3, 0, 1, 4).contiguous()

    @property
    def _scale(self) -> float:
        terms = 3 if self.is_relative else 1
        return float((terms * self.config["hidden_size"] / self.config["num_attention_heads"]) ** -0.5)

    def _layer(self, name: str) -> _Layer:
        roles = [f"{name}.attention.self.{role}{'_proj' * self.is_relative}" for role in ("query", "key", "value")]
        weight, bias = (torch.cat([self._weight(f"{role}.{part}") for role in roles]) for part in ("weight", "bias"))
        project, distances = frozen_linear(weight, bias), None
        if self.is_relative:
            embedded = self._norm("encoder.LayerNorm")(self._weight("encoder.rel_embeddings.weight"))
            queries, keys, _ = self._by_head(project(embedded[None]))[:, :, 0]
            buckets = bucketed(self.config["position_buckets"], self.config["max_position_embeddings"])
            distances = Distances(queries * self._scale, keys * self._scale, buckets.to(self.device))
        return _Layer(
            project,
            distances,
            self._linear(f"{name}.attention.output.dense"),
            self._norm(f"{name}.attention.output.LayerNorm"),
            self._linear(f"{name}.intermediate.dense", with_gelu=True),
            self._linear(f"{name}.output.dense"),
            self._norm(f"{name}.output.LayerNorm"),
        )

    def _linear(self, name: str, with_gelu: bool = False) -> Step:
        return frozen_linear(self._weight(f"{name}.weight"), self._weight(f"{name}.bias"), with_gelu)

    def _norm(self, name: str) -> Step:
        weight, bias, epsilon = (
            self._weight(f"{name}.weight"),
            self._weight(f"{name}.bias"),
            self.config["layer_norm_eps"],
        )
        return lambda states: layer_norm(states, weight.shape, weight, bias, epsilon)

    def _weight(self, name: str) -> Tensor:
        return self.weights[name].to(self.device, self.dtype)
