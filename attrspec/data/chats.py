"""Chats, as lists of messages with a `role` and a `content`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from attrspec.data.rows import Row
from attrspec.data.values import as_list, as_text

CHAT = "messages"

_ROLES = {"human": "user", "model": "assistant", "gpt": "assistant", "ai": "assistant", "bot": "assistant"}

Message: TypeAlias = tuple[str, str]


class Exchange(NamedTuple):
    """The user's last message, what came before it, and the reply."""

    history: tuple[Message, ...]
    prompt: str
    reply: str | None
    chat: bool = True


def read_chat(row: Row, field: str) -> list[Message]:
    """Empty if the field holds anything else."""
    messages = as_list(row.get(field))
    if not all(isinstance(message, Mapping) and "role" in message for message in messages):
        return []
    turns = ((str(message["role"]).lower(), _text(message.get("content"), row)) for message in messages)
    return [(_ROLES.get(role, role), content) for role, content in turns]


def last_exchange(chat: Sequence[Message]) -> Exchange:
    asked = max((index for index, (role, _) in enumerate(chat) if role == "user"), default=-1)
    replies = [content for role, content in chat[asked + 1 :] if role == "assistant"]
    return Exchange(
        tuple(chat[: max(asked, 0)]), chat[asked][1] if asked >= 0 else "", replies[-1] if replies else None
    )


def _text(content: Any, row: Row) -> str:
    parts = [Row(part if isinstance(part, Mapping) else {"text": part}, row.place) for part in as_list(content)]
    return "\n".join(
        part.read("text", as_text) for part in parts if str(part.data.get("type", "text")).endswith("text")
    )
