"""The three task heads of an encoder: pair classification, extractive question answering and sentence embedding."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Encoding, normalizers

from attrspec.errors import RunError
from attrspec.models.adapters import LARGE, SMALL
from attrspec.models.checkpoints import Checkpoint, loading_errors
from attrspec.models.encoders.bert import Bert
from attrspec.models.encoders.encoder import EncoderModel, Network, Vocabulary, load_vocabulary, read_config
from attrspec.text.segmentation import TextSpan

_MAX_ANSWER_TOKENS = 40
_MAX_LOG_ODDS = 8
_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "lasttoken": "lasttoken"}
# Settings of the Transformer module that change what the network is given, or which of its outputs is pooled.
_UNSUPPORTED_SETTINGS = ("processing_kwargs", "query_expansion", "model_args", "tokenizer_args", "config_args")


class PairClassifier(EncoderModel):
    """A cross-encoder that classifies pairs of texts, such as an NLI model or a reranker."""

    head = "classes"

    def logits(self, pairs: Sequence[Sequence[str]], exact: bool) -> list[list[float]]:
        encodings = self.tokenizer.encode_batch_fast(list(map(tuple, pairs)))
        return [row.tolist() for row in self._run(encodings, exact)]


class AdaptedClassifier(PairClassifier):
    """A checkpoint of the default checker, with its adapter merged into its weights: W ← W + B·A."""

    def _load_vocabulary(self) -> Vocabulary:
        return _shared_vocabulary()

    def _load_network(self, dtype: torch.dtype) -> Network:
        with loading_errors(self.checkpoint):
            file = hf_hub_download(self.checkpoint.location, "model.safetensors", revision=self.checkpoint.revision)
            weights = {name.removeprefix("deberta."): weight for name, weight in load_file(file).items()}
        adapter = load_file((SMALL if self.checkpoint == SMALL.checkpoint else LARGE).file)
        for name, value in adapter.items():
            layer, _, part = name.rpartition(".")
            if part == "lora_A":
                weight = weights[f"{layer}.weight"].float()
                weights[f"{layer}.weight"] = weight.addmm(adapter[f"{layer}.lora_B"].float(), value.float())
            elif layer == "classifier":
                weights[name] = value
        return Bert(self.config, weights, self.head, dtype, self.device)


@cache
def _shared_vocabulary() -> Vocabulary:
    """Return the vocabulary that both checkpoints of the default checker have."""
    return load_vocabulary(LARGE.checkpoint)


class ExtractiveQaModel(EncoderModel):
    """A model that finds the span of a text that answers a question, as in SQuAD 2.0."""

    head = "span"

    def answer_log_odds(
        self, pairs: Sequence[tuple[str, str]], candidate_spans: Sequence[Sequence[TextSpan]], exact: bool
    ) -> list[float]:
        """Return, for each question and text, the log odds that the answer overlaps one of the candidate spans."""
        encodings = self.tokenizer.encode_batch(list(pairs))
        rows = zip(encodings, self._run(encodings, exact), candidate_spans, strict=True)
        return [_overlap_log_odds(encoding, logits, spans) for encoding, logits, spans in rows]


def _overlap_log_odds(encoding: Encoding, logits: torch.Tensor, spans: Sequence[TextSpan]) -> float:
    positions = [position for position, sequence_id in enumerate(encoding.sequence_ids) if sequence_id == 1]
    offsets = map(encoding.offsets.__getitem__, positions)
    in_span = torch.tensor([any(left < end and start < right for start, end in spans) for left, right in offsets])
    # Element [i, j] of each matrix is about the answer that runs from token i to token j.
    start_logits, end_logits = logits[positions].double().T
    scores = start_logits[:, None] + end_logits[None]
    is_valid = torch.ones(len(positions), len(positions), dtype=torch.bool).triu().tril(_MAX_ANSWER_TOKENS)
    overlaps = in_span.cumsum(0)[None] > (in_span.cumsum(0) - in_span.long())[:, None]
    # The model points at the first token to say that the text has no answer.
    elsewhere = scores[is_valid & ~overlaps].logsumexp(0).logaddexp(logits[0].sum())
    return float((scores[is_valid & overlaps].logsumexp(0) - elsewhere).clamp(-_MAX_LOG_ODDS, _MAX_LOG_ODDS))


class Embedder(EncoderModel):
    """A sentence encoder that follows the configuration files of sentence-transformers."""

    head = "states"

    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        super().__init__(checkpoint, device)
        module_list = read_config(checkpoint, "modules.json")
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in module_list}
        if "Pooling" in modules:
            pooling = read_config(checkpoint, f"{modules['Pooling']}/config.json")
            if not pooling:
                message = f"the encoder `{checkpoint.location}` lacks its `{modules['Pooling']}/config.json`"
                raise RunError(None, message, "copy the model with its subfolders")
        else:
            pooling = {"pooling_mode": "lasttoken" if _is_causal(self.config) else "mean"}
        transformer = read_config(checkpoint, "sentence_bert_config.json")
        self.pooling, *further_poolings = _pooling_modes(pooling)
        unsupported = [
            *(modules.keys() - {"Transformer", "Pooling", "Normalize"}),
            *further_poolings,
            *{self.pooling} - {*_POOLINGS.values()},
            *filter(transformer.get, _UNSUPPORTED_SETTINGS),
        ]
        if "message" in transformer.get("modality_config", ()):
            unsupported.append("modality_config.message")
        if unsupported:
            message = f"the encoder `{checkpoint.location}` needs `{min(unsupported)}`, which is not supported"
            help = "use an encoder of plain text that pools by its mean, first or last token, with no layer after that"
            raise RunError(None, message, help)
        if transformer.get("do_lower_case"):
            steps = [normalizers.Lowercase(), self.tokenizer.normalizer]
            self.tokenizer.normalizer = normalizers.Sequence([step for step in steps if step is not None])
        self._pools_prompt: bool = pooling.get("include_prompt", True)
        model = read_config(checkpoint, "config_sentence_transformers.json")
        self._prompts: dict[str, str] = model.get("prompts") or {}
        self._default_prompt_name: str = model.get("default_prompt_name") or ""
        self._dimensions: int | None = model.get("truncate_dim")

    def vectors(self, texts: Sequence[str], exact: bool, prompt: str = "") -> NDArray[np.float32]:
        """Embed each text, after `prompt`, as a vector of length 1."""
        encodings = self.tokenizer.encode_batch_fast([prompt + text for text in texts])
        pool = partial(self._pool, skipped=self._unpooled_tokens(prompt))
        return np.array([row.numpy() for row in self._run(encodings, exact, pool)])

    def vectors_by_text(self, texts: Sequence[str], exact: bool) -> dict[str, NDArray[np.float32]]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self.vectors(distinct, exact), strict=True))

    def prompt(self, role: str) -> str:
        """Return the prefix that the encoder was trained with for the role `query` or `document`."""
        query = self._prompts.get("query")
        document = next(filter(None, map(self._prompts.get, ("document", "passage", "corpus"))), "")
        if not query and not document:
            return self._prompts.get(self._default_prompt_name) or ""
        return (query if role == "query" else document) or ""

    def _unpooled_tokens(self, prompt: str) -> int:
        """Count the leading tokens that `include_prompt: false` excludes: the prompt's, and those before it."""
        if self._pools_prompt or not prompt:
            return 0
        is_special = self.tokenizer.encode(prompt).special_tokens_mask
        return len(is_special) - sum(is_special[-1:])

    def _pool(self, output: torch.Tensor, mask: torch.Tensor, skipped: int) -> torch.Tensor:
        last = mask.sum(1) - 1
        # A one-word text may merge into the prompt's last token.
        first = last.clamp(max=skipped)
        if self.pooling == "mean":
            included = mask * (torch.arange(mask.shape[1], device=mask.device) >= first[:, None])
            pooled = torch.bmm(included[:, None].float(), output)[:, 0]
        else:
            pooled = output[range(len(output)), first if self.pooling == "cls" else last]
        return torch.nn.functional.normalize(pooled[:, : self._dimensions], dim=-1)


def _pooling_modes(pooling: Mapping[str, Any]) -> list[str]:
    """Read the modes of a Pooling module. Older versions of sentence-transformers save a flag for each."""
    if modes := pooling.get("pooling_mode"):
        return [modes] if isinstance(modes, str) else list(modes)
    flagged = [key.removeprefix("pooling_mode_") for key, flag in pooling.items() if flag is True and "mode_" in key]
    return [_POOLINGS.get(mode, mode) for mode in flagged] or ["mean"]


def _is_causal(config: Mapping[str, Any]) -> bool:
    architectures = config.get("architectures") or ()
    return any(name.endswith("ForCausalLM") for name in architectures) and config.get("is_causal", True)
