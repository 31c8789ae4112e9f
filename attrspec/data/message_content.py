"""Reads a chat message's content, which is a text or a list of parts, as its text and its reasoning."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from attrspec.data.rows import Row
from attrspec.data.values import as_list, as_text, is_blank

CONTENT_FIELDS = ("content", "value", "parts", "text")
CITATION_FIELDS = ("citations", "annotations")

_REASONING_TYPES = ("thinking", "reasoning", "reasoning_text", "summary_text")
_REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")
_ENDS_SENTENCE = re.compile(r"[.!?]\Z")


class TextPart(NamedTuple):
    """A part that is text, with its span of the message's text."""

    start: int
    end: int
    part: Mapping[str, Any]


class MessageContent(NamedTuple):
    text: str
    blocks: list[TextPart]
    reasoning: str
    """The text of the parts that are reasoning."""


def parts_of(message: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    content = next((message[key] for key in CONTENT_FIELDS if key in message), None)
    return [part if isinstance(part, Mapping) else {"text": part} for part in as_list(content)]


def read_content(message: Mapping[str, Any], place: str, is_reply: bool) -> MessageContent:
    """Each text part starts a line, except that a model's reply may be cut into parts in the middle of a sentence."""
    parts = parts_of(message)
    is_cut_at_citations = any(not is_blank(part.get("citations")) for part in parts)
    text, blocks, thoughts, follows_text = "", list[TextPart](), [], False
    for part in parts:
        kind = str(part.get("type", "text"))
        # Gemini marks a thought with a flag.
        if kind in _REASONING_TYPES or part.get("thought") is True:
            thoughts.append(_reasoning_in(part))
            follows_text = False
        elif kind.endswith("text"):
            # OpenAI's Assistants API nests the text with its annotations.
            nested = isinstance(part.get("text"), Mapping) and "value" in part["text"]
            piece = Row(part, place).read("text.value" if nested else "text", as_text)
            if blocks and not (is_reply and follows_text and _continues(text, piece, is_cut_at_citations)):
                text += "\n"
            blocks.append(TextPart(len(text), len(text) + len(piece), part["text"] if nested else part))
            text += piece
            follows_text = True
        else:
            follows_text = False
    return MessageContent(text, blocks, "\n".join(filter(None, thoughts)))


def reasoning_of(message: Mapping[str, Any], place: str) -> str:
    """Return all reasoning that a reply has beside its text, in parts or in fields of its own."""
    fields = (_reasoning_in(message.get(field)) for field in _REASONING_FIELDS)
    found = [*fields, read_content(message, place, is_reply=True).reasoning]
    return "\n".join(dict.fromkeys(filter(str.strip, found)))


def _continues(before: str, piece: str, is_cut_at_citations: bool) -> bool:
    """Return whether `piece` is joined to the text before it as it is, with no line break."""
    if not before or not piece or before[-1].isspace() or piece[0].isspace() or piece[0] in ".,;:!?)，。；：！？、":
        return True
    return is_cut_at_citations and not (_ENDS_SENTENCE.match(before[-1]) and piece[0].isupper())


def _reasoning_in(value: Any) -> str:
    if isinstance(value, Mapping):
        value = [value.get(field) for field in ("thinking", "reasoning", "text", "summary", "content")]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_reasoning_in, value)))
    return as_text(value) if isinstance(value, str) else ""
