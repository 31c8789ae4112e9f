"""Rows of training data: `text`, `prompt` with `completion`, or `messages`."""

from attrspec.data.chats import CHAT, Exchange, last_exchange, read_chat
from attrspec.data.rows import Row
from attrspec.data.values import as_text
from attrspec.errors import RunError

FIELDS = ("prompt", CHAT)

_HELP = "a row of training data has `text`, `prompt` with `completion`, or `messages`"


def exchange_in(row: Row) -> Exchange | None:
    """None for a row that has neither messages nor a prompt."""
    if row.has(CHAT) or read_chat(row, "prompt"):
        exchange = last_exchange(read_chat(row, CHAT) or read_chat(row, "prompt") + read_chat(row, "completion"))
        if exchange.reply is None:
            raise RunError(row.place, "the messages do not end with a reply from the assistant", _HELP)
        return exchange
    if row.has("prompt") or row.has("completion"):
        return Exchange((), row.read("prompt", as_text, _HELP), row.read("completion", as_text, _HELP), chat=False)
    return None


def text_of(exchange: Exchange) -> str:
    """What a corroborative evaluator reads."""
    reply = exchange.reply or ""
    if exchange.chat:
        return "\n\n".join([*(content for _, content in exchange.history), exchange.prompt, reply])
    return f"{exchange.prompt}{' ' if exchange.prompt[-1:].strip() and reply[:1].isalnum() else ''}{reply}"
