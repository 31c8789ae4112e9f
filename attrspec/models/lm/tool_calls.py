"""Converts the arguments of tool calls between the JSON text of OpenAI's API and the objects of chat templates."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrspec.data.chats import Turn


def with_object_arguments(turns: Sequence[Turn]) -> list[Turn]:
    """Parse the arguments of each call. Text that is not a JSON object is what the model wrote, and is kept."""
    return _converted(turns, _as_object)


def with_json_arguments(turns: Sequence[Turn]) -> list[Turn]:
    """Serialize the arguments of each call, unless they are text already."""
    return _converted(turns, _as_json)


def _as_object(arguments: Any) -> Any:
    if not isinstance(arguments, str):
        return arguments
    try:
        parsed = json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return arguments
    return parsed if isinstance(parsed, dict) else arguments


def _as_json(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)


def _converted(turns: Sequence[Turn], convert: Callable[[Any], Any]) -> list[Turn]:
    def converted_call(call: Any) -> Any:
        if not isinstance(call, Mapping):
            return call
        if "function" in call:
            call = {**call, "function": converted_call(call["function"])}
        return {**call, "arguments": convert(call["arguments"])} if "arguments" in call else call

    return [
        {**turn, "tool_calls": list(map(converted_call, turn["tool_calls"]))} if turn.get("tool_calls") else turn
        for turn in turns
    ]
