"""Reads rows of training data, which have `text`, `prompt` with `completion`, or `messages`."""

import json

from attrspec.data.chats import CHAT_FIELD, Exchange, Extras, Turn, last_exchange, read_chat, reasoning_of
from attrspec.data.rows import Row
from attrspec.data.values import as_text
from attrspec.diagnostics import format_names
from attrspec.errors import RunError

TRAINING_FIELDS = ("prompt", CHAT_FIELD)

_NO_SPACE_BEFORE = tuple(".,;:!?)]}'’”-—")
_HELP = "a row of training data has `text`, `prompt` with `completion`, or `messages`"


def read_exchange(row: Row) -> Exchange | None:
    """Return the row's prompt and completion, or its chat up to the last reply. Return None if it has neither."""
    if chat := _chat(row):
        roles = [turn["role"] for turn in chat]
        if "assistant" not in roles:
            message = f"no message has the role `assistant`; the roles are {format_names(list(dict.fromkeys(roles)))}"
            raise RunError(row.place, message, _HELP)
        return last_exchange(chat[: len(chat) - roles[::-1].index("assistant")], row)
    if row.has(CHAT_FIELD):
        raise RunError(
            row.place, f"the field `{CHAT_FIELD}` is not a list of objects with a `role` and a `content`", _HELP
        )
    if row.has("prompt") or row.has("completion"):
        return Exchange((), row.read("prompt", as_text, _HELP), row.read("completion", as_text, _HELP), chat=False)
    return None


def require_replies_in_text(row: Row) -> None:
    """Raise RunError if reading only `text` would lose a reply. A `text` that is the rendered chat loses none."""
    field = next((name for name in (CHAT_FIELD, "completion", "prompt") if row.has(name)), None)
    if field is None:
        return
    replies = [turn["content"] for turn in _chat(row) if turn["role"] == "assistant"] or [str(row.get(field))]
    text = " ".join(row.read("text", as_text).split())
    if not all(" ".join(reply.split()) in text for reply in replies):
        help = f"keep one of the two, or set the domain's `fields.text: text` to read the text without `{field}`"
        message = f"the row has both `text` and `{field}`, and the text does not contain the latter"
        raise RunError(row.place, message, help)


def has_training_target(text: str, exchange: Exchange | None) -> bool:
    """Return whether the row has a text or a reply on which a training loss can be computed."""
    if exchange is None:
        return bool(text.strip())
    return any(turn["role"] == "assistant" and _turn_text(turn).strip() for turn in _turns(exchange))


def exchange_text(exchange: Exchange) -> str:
    """Return the exchange as the plain text that a corroborative evaluator reads."""
    if exchange.chat:
        return "\n\n".join(map(_turn_text, _turns(exchange)))
    return exchange.prompt + reply_separator(exchange.prompt, exchange.reply or "") + (exchange.reply or "")


def reply_separator(prompt: str, reply: str) -> str:
    """Return the space to put between a plain prompt and its reply, or "" if none is needed."""
    return " " if prompt[-1:].strip() and reply[:1].strip() and not reply.startswith(_NO_SPACE_BEFORE) else ""


def _turns(exchange: Exchange) -> list[Turn]:
    return Extras.loads(exchange.extras).to_turns(exchange.history, exchange.prompt, exchange.reply or "")


def _turn_text(turn: Turn) -> str:
    calls = json.dumps(turn["tool_calls"], ensure_ascii=False) if "tool_calls" in turn else ""
    return "\n".join(filter(None, (reasoning_of(turn, ""), turn["content"], calls)))


def _chat(row: Row) -> list[Turn]:
    if row.has(CHAT_FIELD):
        return read_chat(row, CHAT_FIELD)
    prompt = read_chat(row, "prompt")
    return prompt and prompt + read_chat(row, "completion")
