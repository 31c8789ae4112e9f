"""Has a local model write."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import StoppingCriteriaList

from attrspec.models.devices import seeded, tokens_per_batch
from attrspec.models.lm.kv_cache import can_resume
from attrspec.models.lm.tokenization import Encoder
from attrspec.models.lm.variants import Sampling

_LARGEST_BATCH = 64
# After this many tokens, or as many again as it has written, a batch is formed anew from its unfinished outputs.
_FIRST_ROUND = 256


@dataclass
class _Output:
    prompt: list[int]
    limit: int
    tokens: list[int] = field(default_factory=list)
    ended: bool = False

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.tokens)

    @property
    def room(self) -> int:
        return self.limit - len(self.tokens)


@torch.inference_mode()
def generate(model: Any, encoder: Encoder, encoded: Sequence[list[int]], sampling: Sampling) -> list[tuple[str, bool]]:
    """Each prompt's output, and whether it ended by itself. No output depends on which others are written with it."""
    outputs = [_Output(prompt, sampling.max_new_tokens) for prompt in encoded]
    if sampling.fit_window:
        for output in outputs:
            output.limit = min(output.limit, encoder.window - len(output.prompt))
    waiting = outputs
    while waiting := [output for output in waiting if output.room > 0 and not output.ended]:
        waiting.sort(key=lambda output: output.length, reverse=True)
        longest = waiting[0]
        # A batch would share one stream of random numbers, and a recurrent state would take in its padding.
        alone = sampling.temperature or not can_resume(model, longest.length + longest.room)
        size = 1 if alone else min(max(1, 2 * tokens_per_batch(model.device) // longest.length), _LARGEST_BATCH)
        batch = waiting[:size]
        steps = min(output.room for output in batch)
        if len(batch) > 1:
            # Otherwise one output that never ends would keep all the others computing and in memory.
            steps = min(steps, max(_FIRST_ROUND, len(longest.tokens)))
        with seeded(sampling.seed, model.device):
            _extend(model, encoder, batch, steps, sampling)
    return [(_text(encoder, output, sampling.stop), output.ended) for output in outputs]


def _extend(model: Any, encoder: Encoder, batch: Sequence[_Output], steps: int, sampling: Sampling) -> None:
    """Add up to `steps` tokens to each output. The longest is the first."""
    width, configured = batch[0].length, model.generation_config.eos_token_id or []
    ends = sorted({encoder.end, *(configured if isinstance(configured, list) else [configured])})
    # Only the spec decides how the model writes, whatever penalties its checkpoint suggests.
    model.generation_config = type(model.generation_config)(eos_token_id=ends, pad_token_id=encoder.end)
    drawing = {"temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": 0} if sampling.temperature else {}

    def has_stopped(output: _Output, new: list[int]) -> bool:
        text = encoder.continuation(output.prompt, output.tokens + new)
        return any(stop in text for stop in sampling.stop)

    # The stop strings of transformers may also match across the end of the prompt.
    def stopped_rows(ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        return torch.tensor(list(map(has_stopped, batch, ids[:, width:].tolist())), device=ids.device)

    ids = [[encoder.end] * (width - output.length) + output.prompt + output.tokens for output in batch]
    mask = [[0] * (width - output.length) + [1] * output.length for output in batch]
    written = model.generate(
        torch.tensor(ids, device=model.device),
        attention_mask=torch.tensor(mask, device=model.device),
        max_new_tokens=steps,
        do_sample=bool(drawing),
        stopping_criteria=StoppingCriteriaList([stopped_rows] if sampling.stop else []),
        **drawing,
    )
    for output, new in zip(batch, written[:, width:].tolist(), strict=True):
        length = next((position for position, token in enumerate(new) if token in ends), len(new))
        output.ended = length < len(new) or has_stopped(output, new)
        output.tokens += new[:length]


def _text(encoder: Encoder, output: _Output, stops: Sequence[str]) -> str:
    text = encoder.continuation(output.prompt, output.tokens)
    return text[: min((text.find(stop) for stop in stops if stop in text), default=len(text))]
