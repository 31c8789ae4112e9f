"""Receives a request's body, and reads it as JSON within the limits."""

import asyncio
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from starlette.types import Message, Receive, Send

from attrspec.data.tables.json_rows import unique_fields
from attrspec.files.limits import MAX_DEPTH
from attrspec.server.limits import Limits
from attrspec.server.refusals import RefusedError

_SURROGATE = re.compile("[\ud800-\udfff]")


class Body:
    def __init__(self, receive: Receive, headers: Mapping[str, str], limits: Limits) -> None:
        self._receive, self._headers, self._limits = receive, headers, limits
        self.unread = True

    async def read(self) -> bytes:
        headers, limits = self._headers, self._limits
        # A web page can post a form or plain text to any address, but needs the server's consent to post JSON.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise RefusedError(415, "Content-Type", "the body must be JSON", "send `Content-Type: application/json`")
        if headers.get("content-encoding", "identity").lower() != "identity":
            raise RefusedError(415, "Content-Encoding", "the body must not be compressed")
        body, declared = bytearray(), int(headers.get("content-length", 0))
        try:
            async with asyncio.timeout(limits.seconds):
                while max(declared, len(body)) <= limits.body:
                    if not self.unread:
                        return bytes(body)
                    message = await self._next()
                    if message["type"] == "http.disconnect":
                        raise TimeoutError
                    body += message["body"]
        except TimeoutError:
            fault = f"the body did not arrive within {limits.seconds:g} seconds"
            raise RefusedError(408, "body", fault, headers={"Connection": "close"}) from None
        raise RefusedError(413, "body", f"the body has more than {limits.body:,} bytes", "send fewer records at a time")

    def draining(self, send: Send) -> Send:
        """To close on a client that is still writing resets the connection, and it never reads why."""

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._limits.seconds):
                        while self.unread:
                            await self._next()
                message = {"type": "http.response.body"}
            await send(message)

        return sending

    async def _next(self) -> Message:
        message = await self._receive()
        self.unread = message.get("more_body", False)
        return message


def parse(body: bytes, limits: Limits) -> dict[str, Any] | list[dict[str, Any]]:
    """A record, or a list of them."""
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
        _check(record, f"record {number}", (), limits)
    return value


def _check(value: Any, place: str, path: tuple[str | int, ...], limits: Limits) -> None:
    def refused(status: int, fault: str, help: str) -> RefusedError:
        return RefusedError(status, place, f"the field `{'.'.join(map(str, path))}` {fault}", help)

    if isinstance(value, str):
        if len(value) > limits.text:
            fault = f"has {len(value):,} characters, and a text may have {limits.text:,}"
            raise refused(413, fault, "nothing is cut off: split it into shorter texts")
        if not value.isascii() and (half := _SURROGATE.search(value)):
            raise refused(400, f"has a lone surrogate at character {half.start() + 1}", "cut texts between characters")
    elif isinstance(value, float) and not math.isfinite(value):
        raise refused(400, "is not a finite number", "JSON has no NaN or Infinity: send null")
    elif isinstance(value, dict | list):
        if len(path) >= MAX_DEPTH:
            raise _too_deep(place)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str):
                _check(key, place, (*path, key[:80]), limits)
            _check(item, place, (*path, key), limits)


def _too_deep(place: str) -> RefusedError:
    return RefusedError(400, place, "the JSON nests too deeply", f"lists and objects may nest {MAX_DEPTH} levels")
