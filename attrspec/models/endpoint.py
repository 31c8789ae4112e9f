"""Has an OpenAI-compatible server write."""

import json
import os
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from attrspec.errors import RunError
from attrspec.models.hosts import KEY_VARIABLE
from attrspec.models.variants import Prompt, Sampling

TIMEOUT_SECONDS = 120
ATTEMPTS = 5

_LONGEST_WAIT = 60
_PASSING = (408, 429, 500, 502, 503, 504)


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the data and the key to a host that nobody allowed."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def complete(url: str, model: str | None, prompt: Prompt, sampling: Sampling, part: str) -> tuple[str, bool]:
    """The output, and whether it ended by itself. A raw prompt goes to `/completions`, and any other to the chat.

    `part` is the part of the spec that asks: `model`, `judge` or `units`. The last two can do without a text.
    """
    body: dict[str, Any] = {
        "model": model,
        **({"prompt": prompt.text} if prompt.form == "raw" else {"messages": prompt.messages()}),
        "max_tokens": sampling.max_new_tokens,
        "temperature": sampling.temperature,
        "top_p": sampling.top_p,
        "seed": sampling.seed,
        "stop": sampling.stop or None,
    }
    address = url.rstrip("/") + ("/completions" if prompt.form == "raw" else "/chat/completions")
    reply = _post(address, {name: value for name, value in body.items() if value is not None}, part)
    try:
        choice = json.loads(reply)["choices"][0]
        text = choice["text"] if prompt.form == "raw" else choice["message"].get("content")
        reason = choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _failure(address, f"its reply is not a completion: {_quoted(reply)}", f"`{part}.endpoint`") from None
    if not isinstance(text, str) or reason == "content_filter" or (not text and reason == "length"):
        if part == "model":
            settings = "`model.endpoint` and `model.generation`"
            raise _failure(address, f"its reply holds no text: {_quoted(reply)}", settings)
        text = ""
    return _without_key(text), reason != "length"


def _post(address: str, body: dict[str, Any], part: str) -> bytes:
    key = _key()
    if not (key.isascii() and key.isprintable()):
        raise RunError(None, f"{KEY_VARIABLE} holds a character that no key has", "set it again")
    headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {key}"} if key else {})}
    request = Request(address, json.dumps(body).encode(), headers)
    for attempt in range(ATTEMPTS):
        wait, settings = 2**attempt / 4, f"`{part}.endpoint`"
        try:
            with build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as response:
                return bytes(response.read())
        except HTTPError as error:
            cause = f"it answered {error.code}: {_quoted(error.read())}"
            if error.code not in _PASSING:
                settings += (
                    f" and {KEY_VARIABLE}" if error.code in (401, 403) else ", and the model that it is asked for"
                )
                break
            asked = error.headers.get("Retry-After", "")
            wait = min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait
        except (OSError, HTTPException) as error:
            cause = f"it cannot be reached: {getattr(error, 'reason', None) or error}"
        if attempt < ATTEMPTS - 1:
            time.sleep(wait)
    raise _failure(address, cause, settings)


def _failure(address: str, cause: str, settings: str) -> RunError:
    help = f"check {settings}; the next run goes on where this one stopped"
    return RunError(address, f"the endpoint failed: {_without_key(cause)}", help)


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _without_key(text: str) -> str:
    """A server may echo the key. A placeholder such as `EMPTY` is no secret, and may be a word of the output."""
    return text.replace(_key(), "[key]") if len(_key()) >= 8 else text


def _quoted(reply: bytes) -> str:
    return _without_key(" ".join(reply.decode(errors="replace").split()))[:300]
