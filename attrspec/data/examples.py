"""Rows of training data: `text`, `prompt` with `completion`, or `messages`."""

from attrspec.data.chats import CHAT, Exchange, Message, last_exchange, read_chat
from attrspec.data.rows import Row
from attrspec.data.values import as_text
from attrspec.diagnostics import listed
from attrspec.errors import RunError

FIELDS = ("prompt", CHAT)

_HELP = "a row of training data has `text`, `prompt` with `completion`, or `messages`"


def exchange_in(row: Row) -> Exchange | None:
    """None for a row that has neither messages nor a prompt. A chat is read up to its last reply."""
    if chat := _chat(row):
        roles = [role for role, _ in chat]
        if "assistant" not in roles:
            message = f"no message has the role `assistant`; the roles are {listed(list(dict.fromkeys(roles)))}"
            raise RunError(row.place, message, _HELP)
        return last_exchange(chat[: len(chat) - roles[::-1].index("assistant")])
    if row.has(CHAT):
        raise RunError(row.place, f"the field `{CHAT}` is no list of objects with a `role` and a `content`", _HELP)
    if row.has("prompt") or row.has("completion"):
        return Exchange((), row.read("prompt", as_text, _HELP), row.read("completion", as_text, _HELP), chat=False)
    return None


def require_all_in_text(row: Row) -> None:
    """Raises RunError if reading `text` alone would lose a reply. A rendered chat loses none."""
    other = next((name for name in (CHAT, "completion", "prompt") if row.has(name)), None)
    if other is None:
        return
    replies = [content for role, content in _chat(row) if role == "assistant"] or [str(row.get(other))]
    text = " ".join(row.read("text", as_text).split())
    if not all(" ".join(reply.split()) in text for reply in replies):
        help = f"keep one of the two, or set the domain's `fields.text: text` to read the text without `{other}`"
        raise RunError(row.place, f"the row has both `text` and `{other}`, and the text does not hold the latter", help)


def teaches(text: str, exchange: Exchange | None) -> bool:
    """Whether a loss on texts and replies has anything to go by."""
    turns = [*exchange.history, ("assistant", exchange.reply or "")] if exchange else [("assistant", text)]
    return any(role == "assistant" and content.strip() for role, content in turns)


def text_of(exchange: Exchange) -> str:
    """What a corroborative evaluator reads."""
    reply = exchange.reply or ""
    if exchange.chat:
        return "\n\n".join([*(content for _, content in exchange.history), exchange.prompt, reply])
    return f"{exchange.prompt}{' ' if exchange.prompt[-1:].strip() and reply[:1].isalnum() else ''}{reply}"


def _chat(row: Row) -> list[Message]:
    if row.has(CHAT):
        return read_chat(row, CHAT)
    prompt = read_chat(row, "prompt")
    return prompt and prompt + read_chat(row, "completion")
