"""Finds all that a model wrote in a logged chat, because a leak need not be in its last reply."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from attrspec.data.chats import Extras, last_exchange
from attrspec.data.queries import from_json, from_otlp, unflatten
from attrspec.data.records import Record
from attrspec.data.values import as_list, parse_cell
from attrspec.spec.model import Spec

_TOKEN_LIMIT_REASONS = {
    **dict.fromkeys(("finish_reason", "finish_reasons", "done_reason"), ("length", "max_tokens")),
    "stop_reason": ("max_tokens",),
    "finishReason": ("length", "MAX_TOKENS"),
    "reason": ("max_output_tokens",),
}
"""By field, the values with which an API says that a reply reached its token limit."""


def with_all_replies(records: Iterable[Record], spec: Spec) -> Iterator[Record]:
    """Yield each record after one for each earlier reply and each tool call, with ids such as `7#turn2` and `7#call1`.

    A record whose log shows a token limit is marked as cut off, unless the spec sets a limit itself.
    """
    has_own_limit = bool(spec.model and spec.model.generation.max_new_tokens)
    for record in records:
        if record.pending or spec.units.kind == "given":
            yield record
            continue
        objects = list(_objects_in(_decoded(record.row.original().data)))
        calls = dict.fromkeys(filter(None, map(_arguments_of, objects)))
        yield from _earlier_replies(record)
        for number, arguments in enumerate(calls, 1):
            yield _with_reply(record, f"call{number}", arguments)
        yield record._replace(cut_off=not has_own_limit and any(map(_shows_token_limit, objects)))


def _earlier_replies(record: Record) -> Iterator[Record]:
    turns = Extras.loads(record.extras).to_turns(record.history, record.input)
    for number, turn in enumerate(turns, 1):
        if turn["role"] == "assistant" and turn["content"].strip():
            history, prompt, _, _, extras = last_exchange(turns[:number], record.row)
            reply = _with_reply(record, f"turn{number}", turn["content"])
            yield reply._replace(input=prompt, history=history, extras=extras, message=turn)


def _with_reply(record: Record, suffix: str, text: str) -> Record:
    """Return a record for another text of the same chat. In conditions, `record.id` remains the chat's."""
    return record.answered(text, is_continuation=False)._replace(id=f"{record.id}#{suffix}", message=None)


def _decoded(value: Any) -> Any:
    with suppress(RecursionError):  # An output may be nothing but brackets.
        return unflatten(from_otlp(from_json(parse_cell(value))))
    return value


def _objects_in(value: Any) -> Iterator[Mapping[str, Any]]:
    """Yield every object in a log, at any depth and also inside JSON strings, since each tool has its own layout."""
    value = _decoded(value) if isinstance(value, str) else value
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _objects_in(item)


def _arguments_of(logged: Mapping[str, Any]) -> str:
    """Return the arguments of a tool call of OpenAI, Gemini, LangChain or Anthropic, or "" for any other object."""
    match logged:
        case (
            {"name": _, "arguments": arguments}
            | {"name": _, "args": arguments}
            | {"type": "tool_use" | "server_tool_use" | "mcp_tool_use" | "custom_tool_call", "input": arguments}
        ):
            return _as_lines(from_json(arguments))
    return ""


def _as_lines(value: Any) -> str:
    """Return a value without the quotes and escapes of JSON, which would hide a match.

    >>> _as_lines({"city": "Zürich", "days": [1, 2]}).splitlines()
    ['city: Zürich', 'days: 1', '2']
    """
    if isinstance(value, Mapping):
        return "\n".join(f"{key}: {_as_lines(item)}" for key, item in value.items())
    return "\n".join(map(_as_lines, value)) if isinstance(value, list) else str(value)


def _shows_token_limit(logged: Mapping[str, Any]) -> bool:
    fields = logged.keys() & _TOKEN_LIMIT_REASONS.keys()
    return any(reason in _TOKEN_LIMIT_REASONS[field] for field in fields for reason in as_list(logged[field]))
