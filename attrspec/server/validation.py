"""Validates a request: its content type, its size and its JSON. What is invalid raises `RefusedError`."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from attrspec.data.tables.json_rows import unique_fields
from attrspec.files.limits import MAX_DEPTH
from attrspec.server.limits import Limits

_SURROGATE = re.compile("[\ud800-\udfff]")


class RefusedError(Exception):
    """An error response. All of its text is sent to the client, so it must not reveal a path on the server."""

    def __init__(
        self, status: int, place: str | None, message: str, help: str = "", headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, place, message)
        self.status, self.headers = status, headers
        self.body = {"error": {"place": place, "message": message, "help": help}}


def require_json(headers: Mapping[str, str]) -> None:
    # A web page can post a form or plain text to any address, but posting JSON needs a CORS preflight.
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RefusedError(415, "Content-Type", "the body must be JSON", "send `Content-Type: application/json`")
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise RefusedError(415, "Content-Encoding", "the body must not be compressed")


def require_body_size(size: int, limits: Limits) -> None:
    if size > limits.body:
        raise RefusedError(413, "body", f"the body has more than {limits.body:,} bytes", "send fewer records at a time")


def parse_records(body: bytes, limits: Limits) -> dict[str, Any] | list[dict[str, Any]]:
    """Return the record or the list of records in a body. Unlike FastAPI's parser, refuse duplicate keys and NaN."""
    try:
        value: dict[str, Any] | list[dict[str, Any]] = json.loads(body, object_pairs_hook=unique_fields)
    except json.JSONDecodeError as error:
        place, help = f"line {error.lineno}, column {error.colno}", "send one object, or a list of objects"
        raise RefusedError(400, place, f"not valid JSON: {error.msg}", help) from None
    except UnicodeDecodeError as error:
        raise RefusedError(400, f"byte {error.start + 1}", f"not valid {error.encoding.upper()}") from None
    except ValueError as error:
        raise RefusedError(400, "body", str(error)) from None
    except RecursionError:
        raise _too_deep("body") from None
    records = value if isinstance(value, list) else [value]
    if len(records) > limits.records:
        message = f"there are {len(records):,} records, and a request may have {limits.records:,}"
        raise RefusedError(413, "body", message, "send fewer records at a time")
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise RefusedError(422, f"record {number}", "a record is an object", 'such as {"output": "…"}')
        _check_value(record, f"record {number}", (), limits)
    return value


def _check_value(value: Any, place: str, path: tuple[str | int, ...], limits: Limits) -> None:
    """Check a JSON value recursively for long or invalid strings, non-finite numbers and deep nesting."""

    def refused(status: int, problem: str, help: str) -> RefusedError:
        return RefusedError(status, place, f"the field `{'.'.join(map(str, path))}` {problem}", help)

    if isinstance(value, str):
        if len(value) > limits.text:
            problem = f"has {len(value):,} characters, and a text may have {limits.text:,}"
            raise refused(413, problem, "nothing is cut off: split it into shorter texts")
        if not value.isascii() and (surrogate := _SURROGATE.search(value)):
            raise refused(
                400, f"has a lone surrogate at character {surrogate.start() + 1}", "cut texts between characters"
            )
    elif isinstance(value, float) and not math.isfinite(value):
        raise refused(400, "is not a finite number", "JSON has no NaN or Infinity: send null")
    elif isinstance(value, dict | list):
        if len(path) >= MAX_DEPTH:
            raise _too_deep(place)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str):
                _check_value(key, place, (*path, key[:80]), limits)
            _check_value(item, place, (*path, key), limits)


def _too_deep(place: str) -> RefusedError:
    return RefusedError(400, place, "the JSON nests too deeply", f"lists and objects may nest {MAX_DEPTH} levels")
