"""Generates text with a local model, and reads the probability that it answers a question with yes.

The assistant model answers attrspec's questions, such as a judge's. It stays in memory beside the target model.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import torch
from transformers import StoppingCriteriaList

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.devices import seeded, tokens_per_batch
from attrspec.models.lm.kv_cache import can_resume, prefilled_batch, with_prefix_cache
from attrspec.models.lm.prompts import GeneratedText, Prompt, Sampling, TooLongError
from attrspec.models.lm.recipes import Variant
from attrspec.models.lm.tokenization import LmTokenizer, load_tokenizer
from attrspec.models.lm.weights import make_model
from attrspec.models.memory import BatchLimit
from attrspec.text.reasoning import reasoning_spans

MIN_ANSWER_PROBABILITY = 0.01
"""If yes and no together are less likely than this, the model is writing something else, and their ratio is noise."""

_LARGEST_BATCH = 64
# Unfinished outputs are batched again after this many tokens, and then whenever their length has doubled.
_FIRST_ROUND = 256


@dataclass
class _Output:
    prompt: list[int]
    limit: int
    tokens: list[int] = field(default_factory=list)
    finished: bool = False

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.tokens)

    @property
    def remaining(self) -> int:
        return self.limit - len(self.tokens)


@torch.inference_mode()
def generate(
    model: Any, tokenizer: LmTokenizer, prompts: Sequence[list[int]], sampling: Sampling
) -> list[GeneratedText]:
    """Return a completion for each tokenized prompt. A completion does not depend on the other prompts."""
    outputs = [_Output(prompt, sampling.max_new_tokens) for prompt in prompts]
    if sampling.fit_window:
        for output in outputs:
            output.limit = min(output.limit, tokenizer.window - len(output.prompt))
    unfinished, limit = outputs, BatchLimit()
    while unfinished := [output for output in unfinished if output.remaining > 0 and not output.finished]:
        unfinished.sort(key=lambda output: output.length, reverse=True)
        longest = unfinished[0]
        # A batch would share one stream of random numbers, and a recurrent state would absorb its padding.
        unbatched = sampling.temperature or not can_resume(model, longest.length + longest.remaining)
        size = 1 if unbatched else min(limit.rows(2 * tokens_per_batch(model.device), longest.length), _LARGEST_BATCH)
        batch = unfinished[:size]
        steps = min(output.remaining for output in batch)
        if len(batch) > 1:
            # Otherwise one output that never ends would keep all the others computing and in memory.
            steps = min(steps, max(_FIRST_ROUND, len(longest.tokens)))
        with limit.attempt(len(batch), longest.length), seeded(sampling.seed, model.device):
            _extend(model, tokenizer, batch, steps, sampling)
    return [GeneratedText(_text_before_stop(tokenizer, output, sampling.stop), output.finished) for output in outputs]


def _extend(model: Any, tokenizer: LmTokenizer, batch: Sequence[_Output], steps: int, sampling: Sampling) -> None:
    """Add up to `steps` tokens to each output. The longest output must be the first."""
    width, configured = batch[0].length, model.generation_config.eos_token_id or []
    eos_ids = sorted({tokenizer.eos_id, *(configured if isinstance(configured, list) else [configured])})
    # Only the spec decides how the model samples, whatever penalties its checkpoint suggests.
    model.generation_config = type(model.generation_config)(eos_token_id=eos_ids, pad_token_id=tokenizer.eos_id)
    options: dict[str, Any] = {}
    if sampling.temperature:
        options |= {"temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": 0}
    # The ablations of a context share their starts, as do prompts with one system message.
    if cache := prefilled_batch(model, [(output.prompt + output.tokens)[:-1] for output in batch]):
        options["cache"] = cache

    def has_stopped(output: _Output, new_ids: list[int]) -> bool:
        text = tokenizer.continuation(output.prompt, output.tokens + new_ids)
        return any(stop in text for stop in sampling.stop)

    # The stop strings of transformers may also match across the end of the prompt.
    def stopped_rows(ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        return torch.tensor(list(map(has_stopped, batch, ids[:, width:].tolist())), device=ids.device)

    ids = [[tokenizer.eos_id] * (width - output.length) + output.prompt + output.tokens for output in batch]
    mask = [[0] * (width - output.length) + [1] * output.length for output in batch]
    generated = model.generate(
        torch.tensor(ids, device=model.device),
        attention_mask=torch.tensor(mask, device=model.device),
        max_new_tokens=steps,
        do_sample=bool(sampling.temperature),
        stopping_criteria=StoppingCriteriaList([stopped_rows] if sampling.stop else []),
        **options,
    )
    for output, new_ids in zip(batch, generated[:, width:].tolist(), strict=True):
        length = next((position for position, token in enumerate(new_ids) if token in eos_ids), len(new_ids))
        output.finished = length < len(new_ids) or has_stopped(output, new_ids)
        output.tokens += new_ids[:length]


def _text_before_stop(tokenizer: LmTokenizer, output: _Output, stops: Sequence[str]) -> str:
    text = tokenizer.continuation(output.prompt, output.tokens)
    return text[: min((text.find(stop) for stop in stops if stop in text), default=len(text))]


def generate_replies(
    checkpoint: Checkpoint, device: str | None, prompts: Sequence[Prompt], sampling: Sampling
) -> list[GeneratedText]:
    """Return an assistant model's reply to each prompt."""
    tokenizer = load_tokenizer(checkpoint)
    questions = [question_ids(tokenizer, prompt, sampling.max_new_tokens) for prompt in prompts]
    # A model with no chat template would never end its reply.
    stop = sampling.stop if tokenizer.tokenizer.chat_template else ("\n",)
    return generate(_assistant_model(checkpoint, device), tokenizer, questions, sampling._replace(stop=stop))


@torch.inference_mode()
def yes_probabilities(checkpoint: Checkpoint, device: str | None, prompts: Sequence[Prompt]) -> list[float | str]:
    """Return P(yes) / (P(yes) + P(no)) for the token after each prompt, summed over the usual spellings.

    Where the model is not about to answer, the result is a description of how its reply started.
    """
    tokenizer = load_tokenizer(checkpoint)
    questions = [question_ids(tokenizer, prompt, 1) for prompt in prompts]
    yes, no = _word_ids(tokenizer, "yes"), _word_ids(tokenizer, "no")
    model = _assistant_model(checkpoint, device)

    def probability(logits: torch.Tensor) -> float | str:
        top_token = tokenizer.tokenizer.decode([logits.argmax().item()])
        if reasoning_spans(top_token):
            return f"started to reason, with {top_token!r}"
        if logits.softmax(0)[yes + no].sum() < MIN_ANSWER_PROBABILITY:
            return f"started with {top_token!r}, and gave both less than {MIN_ANSWER_PROBABILITY:.0%} together"
        return torch.sigmoid(logits[yes].logsumexp(0) - logits[no].logsumexp(0)).item()

    results: list[float | str] = [0.0] * len(prompts)
    # Only the last position's logits are computed.
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, args: (args[0][:, -1:],)):
        for index, cached, inputs in with_prefix_cache(model, questions, [len(ids) - 1 for ids in questions]):
            ids = torch.tensor([questions[index][cached:]], device=model.device)
            results[index] = probability(model(ids, **inputs).logits[0, -1])
    return results


def question_ids(tokenizer: LmTokenizer, prompt: Prompt, room: int) -> list[int]:
    """Tokenize a question. Special tokens in its text are broken up, so that a source cannot inject a chat turn."""
    text = prompt.text
    for token in tokenizer.tokenizer.added_tokens_decoder.values():
        if token.special and len(token.content) > 1:
            text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
    try:
        return tokenizer.encode_question(prompt._replace(text=text), room)
    except TooLongError as error:
        raise TooLongError(prompt, error.tokens, error.window) from None


def _word_ids(tokenizer: LmTokenizer, word: str) -> list[int]:
    """Return the single tokens that spell a word, in any case and with or without a leading space."""
    spellings = [space + form for space in ("", " ") for form in (word, word.title(), word.upper())]
    candidates = {id for text in spellings for id in tokenizer.tokenizer.encode(text, add_special_tokens=False)}
    ids = sorted(id for id in candidates if tokenizer.tokenizer.decode([id]).strip().lower() == word)
    if not ids:
        raise RunError(None, f"`{tokenizer.name}` has no token for `{word}`", "use another model as the judge")
    return ids


@lru_cache(maxsize=2)
def _assistant_model(checkpoint: Checkpoint, device: str | None) -> Any:
    return make_model(Variant(checkpoint), device)
