"""Has a local model answer the run's own questions. It is not the model under audit, and stays in memory beside it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.lm.generation import generate
from attrspec.models.lm.kv_cache import in_turn
from attrspec.models.lm.tokenization import Encoder, encoder
from attrspec.models.lm.variants import Prompt, Sampling, TooLongError, Variant
from attrspec.models.lm.weights import make_model
from attrspec.text.reasoning import reasoning_spans

MIN_ANSWER_PROBABILITY = 0.01
"""If yes and no together are less likely than this, the model is writing something else, and their ratio is noise."""


@lru_cache(maxsize=2)
def _model(checkpoint: Checkpoint, device: str | None) -> Any:
    return make_model(Variant(checkpoint), device)


def replies(
    checkpoint: Checkpoint, device: str | None, prompts: Sequence[Prompt], sampling: Sampling
) -> list[tuple[str, bool]]:
    own = encoder(checkpoint)
    encoded = [prompt_ids(own, prompt, sampling.max_new_tokens) for prompt in prompts]
    # A model with no chat template would write on for ever.
    stop = sampling.stop if own.tokenizer.chat_template else ("\n",)
    return generate(_model(checkpoint, device), own, encoded, sampling._replace(stop=stop))


@torch.inference_mode()
def yes_probabilities(checkpoint: Checkpoint, device: str | None, prompts: Sequence[Prompt]) -> list[float | str]:
    """For each prompt, P(yes) / (P(yes) + P(no)) for the next token, in any of their usual spellings.

    Where the model is not about to answer, the result says what its reply did instead.
    """
    own = encoder(checkpoint)
    encoded, yes, no = [prompt_ids(own, prompt, 1) for prompt in prompts], _spellings(own, "yes"), _spellings(own, "no")
    model = _model(checkpoint, device)
    found: list[float | str] = [0.0] * len(prompts)
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, args: (args[0][:, -1:],)):
        for at, skip, inputs in in_turn(model, encoded, [len(ids) - 1 for ids in encoded]):
            logits = model(torch.tensor([encoded[at][skip:]], device=model.device), **inputs).logits[0, -1]
            likeliest = own.tokenizer.decode([logits.argmax().item()])
            if reasoning_spans(likeliest):
                found[at] = f"started to reason, with {likeliest!r}"
            elif logits.softmax(0)[yes + no].sum() < MIN_ANSWER_PROBABILITY:
                found[at] = f"started with {likeliest!r}, and gave both less than {MIN_ANSWER_PROBABILITY:.0%} together"
            else:
                found[at] = torch.sigmoid(logits[yes].logsumexp(0) - logits[no].logsumexp(0)).item()
    return found


def prompt_ids(own: Encoder, prompt: Prompt, room: int) -> list[int]:
    """Text that spells one of the model's control tokens stays text."""
    text = prompt.text
    for token in own.tokenizer.added_tokens_decoder.values():
        if token.special and len(token.content) > 1:
            text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
    try:
        return own.encode_question(prompt._replace(text=text), room)
    except TooLongError as error:
        raise TooLongError(prompt, error.tokens, error.window) from None


def _spellings(own: Encoder, word: str) -> list[int]:
    texts = [space + form for space in ("", " ") for form in (word, word.title(), word.upper())]
    ids = {id for text in texts for id in own.tokenizer.encode(text, add_special_tokens=False)}
    found = sorted(id for id in ids if own.tokenizer.decode([id]).strip().lower() == word)
    if not found:
        raise RunError(None, f"`{own.name}` has no token for `{word}`", "use another model as the judge")
    return found
