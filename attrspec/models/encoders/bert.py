"""Implements inference for BERT, RoBERTa and DeBERTa-v3 directly on their weights.

It exists because transformers takes longer to import and to build a model than a small run takes to compute.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, scaled_dot_product_attention

from attrspec.models.onednn import frozen_linear

Head: TypeAlias = Literal["states", "classes", "span"]
"""A model's output: hidden states, classification logits, or each token's logits of starting and ending an answer."""
Step: TypeAlias = Callable[[Tensor], Tensor]

# For each model type, the settings that its configuration must have.
_REQUIRED_SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "bert": {},
    "roberta": {},
    "deberta-v2": {
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
    },
}
# Settings that a configuration may omit, with the only value that is implemented.
_DEFAULT_SETTINGS = {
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
    """Return whether `Bert` computes the same as transformers for this configuration."""
    model_type, terms = config.get("model_type", ""), str(config.get("pos_att_type"))
    return (
        model_type in _REQUIRED_SETTINGS
        and all(config.get(key) == value for key, value in _REQUIRED_SETTINGS[model_type].items())
        and all(config.get(key, value) == value for key, value in _DEFAULT_SETTINGS.items())
        and (
            model_type != "deberta-v2" or ("c2p" in terms and "p2c" in terms and config.get("position_buckets", 0) > 0)
        )
    )


class _RelativePositions(NamedTuple):
    """The position terms of DeBERTa's disentangled attention, for one layer.

    transformers projects all 512 relative positions again in every layer of every batch, and gathers from them. Here
    they are projected once, and a strided view replaces the gather.
    """

    queries: Tensor
    """The projected and scaled position embeddings, of shape (head, bucket, dimension), as are `keys`."""
    keys: Tensor
    buckets: Tensor

    def scores(self, query: Tensor, key: Tensor) -> Tensor:
        """Return the position-to-content plus content-to-position scores, of shape (head, text, token, token)."""
        middle, length = len(self.buckets) // 2, query.shape[2]
        buckets = self.buckets[middle - length + 1 : middle + length]
        scores = _relative_products(key, self.queries[:, buckets]).mT.contiguous()
        return scores.add_(_relative_products(query, self.keys[:, buckets.flip(0)]))


def _log_buckets(count: int, max_length: int) -> Tensor:
    """Return the bucket of each distance from `1 - max_length` to `max_length - 1`. Far buckets are logarithmic."""
    distances, near = torch.arange(1 - max_length, max_length), count // 2
    far = torch.log(distances.abs().clamp(min=near) / near) / torch.log(torch.tensor((max_length - 1) / near))
    sizes = distances.abs().clamp(max=near) + torch.ceil(far * (near - 1)).long()
    return (distances.sign() * sizes + count).clamp(0, 2 * count - 1)


def _relative_products(tokens: Tensor, positions: Tensor) -> Tensor:
    """Return a view whose element [..., i, j] is tokens[i] · positions[length - 1 - i + j]."""
    heads, batch, length, _ = tokens.shape
    products, width = torch.bmm(tokens.flatten(1, 2), positions.mT), 2 * length - 1
    strides = batch * length * width, length * width, width - 1, 1
    return products.as_strided((heads, batch, length, length), strides, length - 1)


class _Layer(NamedTuple):
    qkv_projection: Step
    relative_positions: _RelativePositions | None
    attention_output: Step
    attention_norm: Step
    intermediate: Step
    output: Step
    output_norm: Step


class Bert:
    """An encoder with one head. The constructor raises KeyError if a weight is missing or has another name."""

    def __init__(
        self,
        config: Mapping[str, Any],
        weights: Mapping[str, Tensor],
        head: Head,
        dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        self.config, self.head, self.dtype, self.device = config, head, dtype, device
        family = config["model_type"].removesuffix("-v2")
        self.weights = {name.removeprefix(f"{family}."): weight for name, weight in weights.items()}
        self.is_relative = family == "deberta"
        self.first_position = config["pad_token_id"] + 1 if family == "roberta" else 0
        tables = ["word"] if self.is_relative else ["word", "position"]
        if config["type_vocab_size"]:
            tables.append("token_type")
        # The embedding tables stay in the memory-mapped file, because a run reads few of their rows.
        self.tables = {name: self.weights[f"embeddings.{name}_embeddings.weight"] for name in tables}
        self.embedding_norm = self._norm("embeddings.LayerNorm")
        self.layers = [self._layer(f"encoder.layer.{index}") for index in range(config["num_hidden_layers"])]
        self.head_steps: list[Step] = [self._linear("qa_outputs")] if head == "span" else []
        if head == "classes":
            dense = self._linear("classifier.dense" if family == "roberta" else "pooler.dense")
            classifier = self._linear("classifier.out_proj" if family == "roberta" else "classifier")
            self.head_steps = [dense, gelu if self.is_relative else torch.tanh, classifier]

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor:
        """Return the head's output for a batch that is padded on the right."""
        types = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        rows = {
            "word": input_ids,
            "position": torch.arange(input_ids.shape[1]) + self.first_position,
            "token_type": types,
        }
        embeddings = [table[rows[name].cpu()].to(self.device, self.dtype) for name, table in self.tables.items()]
        states = self.embedding_norm(sum(embeddings[1:], embeddings[0]))
        padding = (attention_mask[:, None] == 0).to(self.dtype) * (torch.finfo(self.dtype).min / 2)
        for layer in self.layers:
            # A classifier reads only the first token.
            only_first = layer is self.layers[-1] and self.head == "classes"
            attended = self._attend(layer, states, padding, only_first)
            if only_first:
                attended, states = attended[:, 0].contiguous(), states[:, 0]
            states = layer.attention_norm(layer.attention_output(attended).add_(states))
            states = layer.output_norm(layer.output(layer.intermediate(states)).add_(states))
        for step in self.head_steps:
            states = step(states)
        return states

    def _attend(self, layer: _Layer, states: Tensor, padding: Tensor, only_first: bool) -> Tensor:
        """Compute self-attention. With `only_first`, the result may lack all tokens but the first."""
        parts = self._split_heads(layer.qkv_projection(states))
        if not layer.relative_positions:
            query, key, value = parts.transpose(1, 2)
            attended = scaled_dot_product_attention(
                query[:, :, :1] if only_first else query, key, value, padding[:, None]
            )
            return attended.transpose(1, 2).flatten(2)
        # The position terms fill a whole matrix of scores anyway, so the fused kernel would save no memory.
        query, key, value = parts.contiguous()
        scores = layer.relative_positions.scores(query, key).add_(padding)
        scores = scores.flatten(0, 1).baddbmm_(query.flatten(0, 1), key.flatten(0, 1).mT, alpha=self._relative_scale)
        return torch.bmm(scores.softmax(-1), value.flatten(0, 1)).view_as(value).permute(1, 2, 0, 3).flatten(2)

    def _split_heads(self, projected: Tensor) -> Tensor:
        """Return a view of the queries, keys and values, each of shape (head, text, token, dimension)."""
        parts = projected.view(*projected.shape[:2], 3, self.config["num_attention_heads"], -1)
        return parts.permute(2, 3, 0, 1, 4)

    @property
    def _relative_scale(self) -> float:
        """DeBERTa's scores are sums of three terms, so they are scaled by 1 / √(3 · a head's dimension)."""
        return float((3 * self.config["hidden_size"] / self.config["num_attention_heads"]) ** -0.5)

    def _layer(self, name: str) -> _Layer:
        suffix = "_proj" if self.is_relative else ""
        roles = [f"{name}.attention.self.{role}{suffix}" for role in ("query", "key", "value")]
        qkv_projection, relative_positions = self._linear(*roles), None
        if self.is_relative:
            embedded = self._norm("encoder.LayerNorm")(self._weight("encoder.rel_embeddings.weight"))
            projected = self._split_heads(qkv_projection(embedded[None])).contiguous()
            queries, keys = projected[:2, :, 0] * self._relative_scale
            buckets = _log_buckets(self.config["position_buckets"], self.config["max_position_embeddings"])
            relative_positions = _RelativePositions(queries, keys, buckets.to(self.device))
        return _Layer(
            qkv_projection=qkv_projection,
            relative_positions=relative_positions,
            attention_output=self._linear(f"{name}.attention.output.dense"),
            attention_norm=self._norm(f"{name}.attention.output.LayerNorm"),
            intermediate=self._linear(f"{name}.intermediate.dense", with_gelu=True),
            output=self._linear(f"{name}.output.dense"),
            output_norm=self._norm(f"{name}.output.LayerNorm"),
        )

    def _linear(self, *names: str, with_gelu: bool = False) -> Step:
        """Return one layer that concatenates the outputs of the named ones."""
        return frozen_linear(self._joined(names, "weight"), self._joined(names, "bias"), with_gelu)

    def _joined(self, names: Sequence[str], part: str) -> Tensor:
        weights = [self._weight(f"{name}.{part}") for name in names]
        return torch.cat(weights) if len(weights) > 1 else weights[0]

    def _norm(self, name: str) -> Step:
        weight, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        epsilon = self.config["layer_norm_eps"]
        return lambda states: layer_norm(states, weight.shape, weight, bias, epsilon)

    def _weight(self, name: str) -> Tensor:
        return self.weights[name].to(self.device, self.dtype)
