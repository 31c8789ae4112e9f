"""Prompts and outputs to tokens. Training, losses and generation all align text with tokens here."""

from array import array
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from transformers import AutoConfig, AutoTokenizer

from attrspec.data.training_rows import gap
from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, tokenizer_source
from attrspec.models.lm.chat_templates import ChatTemplate
from attrspec.models.lm.variants import Example, Prompt, TooLongError, overlaps
from attrspec.models.loading import load, loading
from attrspec.text.segmentation import TextSpan


class Tokens(NamedTuple):
    """A sequence to take a loss on. It is packed, as a whole domain's are held at once."""

    ids: bytes
    learnt: bytes
    """For each token, 1 if its loss counts."""

    @classmethod
    def of(cls, ids: Iterable[int], learnt: Iterable[bool]) -> "Tokens":
        return cls(array("i", ids).tobytes(), bytes(learnt))


class Encoded(NamedTuple):
    ids: list[int]
    offsets: list[TextSpan]
    """Each token's span, counted from the start of the output. Those of the prompt are negative."""
    prompt_start: int
    """Where the prompt's own text starts, on the same count."""

    def within(self, start: int, end: int) -> list[int]:
        """The positions of the tokens that overlap a span."""
        return [position for position, span in enumerate(self.offsets) if overlaps(span, start, end)]

    def of_span(self, start: int, end: int) -> list[Tokens]:
        """The sequence whose loss is that of a span of the output. There is none for a span with no token."""
        own = set(self.within(start, end))
        length = max(own, default=0) + 1
        return [Tokens.of(self.ids[:length], (at in own for at in range(length)))] if own else []

    @property
    def output(self) -> range:
        """The positions of the output's tokens."""
        first = next((position for position, span in enumerate(self.offsets) if span[1] > 0), len(self.ids))
        return range(first, len(self.ids))


class Encoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.name = checkpoint.location
        config = load(AutoConfig, checkpoint.base or checkpoint).get_text_config()
        self.tokenizer = _tokenizer(checkpoint)
        self.template = ChatTemplate(self.tokenizer, self.name)
        self.window: int = getattr(config, "max_position_embeddings", None) or self.tokenizer.model_max_length
        self.end: int = self.tokenizer.eos_token_id
        sample = self.tokenizer("a", return_special_tokens_mask=True)
        self._opening: list[int] = sample["input_ids"][: sample["special_tokens_mask"].index(0)]

    def encode(self, prompt: Prompt, output: str = "", written: bool = True, room: int = 0) -> Encoded:
        """Raises TooLongError unless `room` more tokens fit after them.

        An output that the model has not `written` is set off from its prompt as it would be in training.
        """
        if chat := self.template.applies(prompt):
            before = self.template.before(prompt, output, written)
        else:
            before = prompt.text + ("" if written else gap(prompt.text, output))
        encoded = self._tokens(before + output, chat, len(before))
        if len(encoded.ids) + room > self.window:
            raise TooLongError(prompt, len(encoded.ids) + room, self.window)
        # A chat template may trim a message.
        lead = len(prompt.text) - len(prompt.text.lstrip())
        return encoded._replace(prompt_start=before.rfind(prompt.text.strip()) - lead - len(before))

    def encode_question(self, prompt: Prompt, room: int) -> list[int]:
        """Encode a prompt that the model is to answer without reasoning. Raises TooLongError as `encode` does."""
        if not self.template.applies(prompt):
            return self.encode(prompt, room=room).ids
        ids = self._tokens(self.template.before_direct_answer(prompt), chat=True).ids
        if len(ids) + room > self.window:
            raise TooLongError(prompt, len(ids) + room, self.window)
        return ids

    def sequences(self, example: Example, loss_on: str) -> list[tuple[list[int], list[bool]]]:
        """An example's tokens, and which of them are learnt. One beyond the window goes on in further sequences."""
        prompt = example.prompt or Prompt("", "raw")
        if self.template.applies(prompt):
            text, spans = self.template.answered(prompt, example.text)
            encoded = self._tokens(text, chat=True)
            ids, learnt = encoded.ids, {position for span in spans for position in encoded.within(*span)}
        else:
            before = prompt.text + gap(prompt.text, example.text)
            # A text starts as a prompt would. What is learnt after another first token hardly comes back without it.
            encoded = self._tokens(before + example.text, False, len(before), predicts_first=False)
            is_ended = example.text.rstrip().endswith(self.tokenizer.eos_token)
            ids, learnt = encoded.ids + ([] if is_ended else [self.end]), {*encoded.output, len(encoded.ids)}
        flags = [loss_on == "all" or position in learnt for position in range(len(ids))]
        # Each sequence starts with the last token of the one before, which it does not have to predict.
        starts = range(0, len(ids) - 1, self.window - 1)
        return [(ids[at : at + self.window], [False, *flags[at + 1 : at + self.window]]) for at in starts]

    def learnt(self, examples: Iterable[Example], loss_on: str) -> list[Tokens]:
        """Those of the examples' sequences that have a loss."""
        return [Tokens.of(*own) for example in examples for own in self.sequences(example, loss_on) if any(own[1])]

    def continuation(self, prompt_ids: list[int], new_ids: list[int]) -> str:
        """Decoded after the prompt's last token, as some tokenizers drop the space that a text starts with.

        Special tokens are kept: they may tell reasoning from answer, and a loss is taken on all that the model wrote.
        """
        decode = partial(self.tokenizer.decode, skip_special_tokens=False, clean_up_tokenization_spaces=False)
        before, after = decode(prompt_ids[-1:]), decode(prompt_ids[-1:] + new_ids)
        return str(after[len(before) :] if after.startswith(before) else decode(new_ids))

    def _tokens(self, text: str, chat: bool, origin: int = 0, predicts_first: bool = True) -> Encoded:
        found: Any = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        ids, offsets = found["input_ids"], [(start - origin, end - origin) for start, end in found["offset_mapping"]]
        # A chat template brings its own first tokens, and so may a text that was rendered by one.
        opening = [] if chat or ids[: len(self._opening)] == self._opening else self._opening
        if not (chat or opening) and (not offsets or (predicts_first and offsets[0][1] > 0)):
            # An output with no prompt needs a token to be predicted from.
            opening = [self.end if self.tokenizer.bos_token_id is None else self.tokenizer.bos_token_id]
        return Encoded(opening + ids, [(-origin, -origin)] * len(opening) + offsets, -origin)


def _tokenizer(checkpoint: Checkpoint) -> Any:
    with loading(checkpoint):
        source = tokenizer_source(checkpoint)
    tokenizer = load(AutoTokenizer, source)
    # With no files, transformers makes a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder):
        fault, help = "has no vocabulary", "save the tokenizer beside the model, with `tokenizer.save_pretrained`"
    elif not tokenizer.is_fast:
        fault, help = "cannot say where in a text a token stands", "convert it to a `tokenizer.json`"
    elif tokenizer.eos_token_id is None:
        fault, help = "has no token to end a text", "set `eos_token` in its tokenizer_config.json"
    else:
        return tokenizer
    raise RunError(None, f"the tokenizer of `{source.location}` {fault}", help)


@lru_cache(maxsize=4)
def encoder(checkpoint: Checkpoint) -> Encoder:
    return Encoder(checkpoint)
