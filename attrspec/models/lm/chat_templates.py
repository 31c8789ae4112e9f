"""Chats to text, by a tokenizer's chat template."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix
from typing import Any

from attrspec.data.chats import Extras, Turn
from attrspec.models.checkpoints import first_line
from attrspec.models.lm.replies import is_only_reasoning
from attrspec.models.lm.tool_calls import with_json_arguments, with_object_arguments
from attrspec.models.lm.variants import Prompt, RefusedPromptError
from attrspec.text.reasoning import reasoning_spans
from attrspec.text.segmentation import TextSpan

TODAY = datetime(2025, 1, 1)
"""What a template is told. With the clock's date, two losses that are compared could have different prompts."""

_CLOCK = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_MARK = "\ue000"
# A last tag such as <think>, </think> or [THINK], and the white space after it.
_LAST_TAG = re.compile(r"(?P<bracket>[<\[◁])(?P<slash>/?)(?P<name>[\w:]+[>\]▷])\s*\Z")


class ChatTemplate:
    def __init__(self, tokenizer: Any, name: str) -> None:
        self.tokenizer, self.name = tokenizer, name
        controls = (token.content for token in tokenizer.added_tokens_decoder.values() if token.special)
        self._closing = re.compile(rf"(\s*({'|'.join(map(re.escape, controls))}))?")

    def applies(self, prompt: Prompt) -> bool:
        if prompt.form == "chat" and not self.tokenizer.chat_template:
            message = f"this is a chat, and `{self.name}` has no chat template"
            raise RefusedPromptError(prompt, message, "use a model that has one, or plain prompts in place of messages")
        return prompt.form in ("auto", "chat") and bool(self.tokenizer.chat_template)

    def before(self, prompt: Prompt, reply: str = "", written: bool = False) -> str:
        """Return the text that precedes a reply, which is the generation prompt if there is no reply yet.

        A reply that the model has `written` follows the generation prompt. Any other is led in as in training, for
        example by a space or an empty thought. An answer is never put inside a thought that the template opens.
        """
        if prompt.open_role:
            return self._before_open_message(prompt) + prompt.text
        asking = self._render(prompt, prompt.messages(), asks=True)
        if not reply:
            return asking
        opening = _open_thought(asking)
        if written and reply.startswith(opening):
            return asking.removesuffix(opening)
        if (spans := reasoning_spans(reply)) and not reply[: spans[0][0]].strip():
            return _before_thought(asking, reply[slice(*spans[0])])
        lead = self._answer_lead(prompt, asking.removesuffix(opening), reply.strip())
        if lead is None:
            return _with_closed_thought(asking)
        if reply[0].isspace() and lead != asking.removesuffix(opening):
            return lead.rstrip()
        return lead

    def before_direct_answer(self, prompt: Prompt) -> str:
        """Return a generation prompt after which a reasoning model answers at once."""
        asking = self._render(prompt, prompt.messages(), asks=True, enable_thinking=False)
        if _open_thought(asking):
            return _with_closed_thought(asking)
        lead = self._answer_lead(prompt, asking, _MARK) or asking
        # A space before the answer is part of its first token.
        return lead if lead[len(asking) :].strip() else asking

    def with_opening_tag(self, prompt: Prompt, output: str, ended_turn: bool) -> str:
        """Prefix a generated output with the tag by which the template opened its thought, if it opened one.

        Without it, a thought that was cut off would look like an answer. But a model that ends its turn without closing
        the thought, as one that was fine-tuned on plain answers does, has written its answer there.
        """
        opening = _open_thought(self.before(prompt)) if self.applies(prompt) else ""
        if not opening or (ended_turn and _closing_tag(opening) not in output):
            return output
        return opening + output

    def _before_open_message(self, prompt: Prompt) -> str:
        """Return the chat up to the content of the message that the model is to continue."""
        turns = [*prompt.messages()[:-1], {"role": prompt.open_role, "content": _MARK}]
        if prompt.open_role == "system":
            # Some templates write the system prompt only as part of the user's first message.
            turns.append({"role": "user", "content": ""})
        return self._render(prompt, turns).partition(_MARK)[0]

    def _answer_lead(self, prompt: Prompt, start: str, answer: str) -> str | None:
        """Return the text before `answer` in a finished chat, or None if that does not continue `start`."""
        lead, mark, _ = self._render(prompt, prompt.messages(_MARK)).rpartition(_MARK)
        if not mark or not lead.startswith(start):
            return None
        if lead != start and not self._render(prompt, prompt.messages(answer)).startswith(lead + answer):
            return None
        return _with_closed_thought(lead)

    def answered(self, prompt: Prompt, reply: str) -> tuple[str, list[TextSpan]]:
        """The whole chat, and the assistant's turns in it, each with the token that ends it."""
        turns = prompt.messages(reply)
        whole = self._render(prompt, turns)
        replies = (at for at, turn in enumerate(turns) if at and turn["role"] == "assistant")
        return whole, [self._span(prompt, turns, at, whole) for at in replies]

    def _span(self, prompt: Prompt, turns: Sequence[Turn], at: int, whole: str) -> TextSpan:
        asking = self._render(prompt, turns[:at], asks=True)
        so_far = whole if at == len(turns) - 1 else self._render(prompt, turns[: at + 1])
        if whole.startswith(asking) and whole.startswith(so_far):
            return len(asking), len(so_far)
        # This template rewrites a turn once others follow. So the turn is what changes when a mark takes its place.
        marked = self._render(prompt, [*turns[:at], {"role": "assistant", "content": _MARK}, *turns[at + 1 :]])
        start, end = _shared(whole, marked), len(whole) - _shared(whole[::-1], marked[::-1])
        closing = self._closing.match(whole, end)
        return len(asking) if whole.startswith(asking) else start, closing.end() if closing else end

    def _render(self, prompt: Prompt, turns: Sequence[Turn], asks: bool = False, **variables: Any) -> str:
        tools = Extras.loads(prompt.extras).tools or None
        try:
            template = _CLOCK.sub(
                lambda call: repr(TODAY.strftime(call[2])), self.tokenizer.get_chat_template(None, tools)
            )
            options = {"tools": tools, "chat_template": template, "add_generation_prompt": asks, **variables}
            with suppress(TypeError):
                return str(self.tokenizer.apply_chat_template(with_object_arguments(turns), tokenize=False, **options))
            # DeepSeek's templates concatenate the arguments of a tool call, and so need them as text.
            return str(self.tokenizer.apply_chat_template(with_json_arguments(turns), tokenize=False, **options))
        except Exception as error:  # A template is a program, and fails as any can.
            message = f"the chat template of `{self.name}` refuses the messages: {first_line(error)}"
            raise RefusedPromptError(prompt, message, "give the roles and the order that the model takes") from None


def _thought_tag(text: str) -> re.Match[str] | None:
    """Find the tag that `text` ends with, if it opens or closes a thought."""
    tag = _LAST_TAG.search(text, max(len(text) - 64, 0))
    return tag if tag and is_only_reasoning(tag["bracket"] + tag["name"]) else None


def _open_thought(text: str) -> str:
    tag = _thought_tag(text)
    return tag[0] if tag and not tag["slash"] else ""


def _closing_tag(opening: str) -> str:
    return f"{opening[0]}/{opening[1:].rstrip()}"


def _with_closed_thought(text: str) -> str:
    """Close the thought that `text` opens at its end, if it opens one. DeepSeek-R1 has blank lines around the tag."""
    if not (opening := _open_thought(text)):
        return text
    space = text[len(text.rstrip()) :]
    return text + space + _closing_tag(opening) + space * 2


def _before_thought(asking: str, thought: str) -> str:
    """Fit a generation prompt to a reply that starts with its own `thought`, so that there is exactly one."""
    bare = asking
    while tag := _thought_tag(bare):
        bare = bare[: tag.start()]
    closing = _thought_tag(thought)
    if not closing or thought.startswith(opening := closing["bracket"] + closing["name"]):
        return bare
    return asking if _open_thought(asking) else f"{bare}{opening}\n"


def _shared(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071, these are not paths
