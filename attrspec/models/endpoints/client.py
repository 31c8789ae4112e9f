"""Sends a request to an OpenAI-compatible server, by the official client, which also retries."""

import re
from contextlib import suppress
from functools import cache, partial
from typing import Any

import httpx2
import openai
from openai.lib import rate_limit_retry_budget

from attrspec.models.endpoints.credentials import Credentials, credentials_for, known_keys

ATTEMPTS = 6
RATE_LIMIT_SECONDS = 300

_TIMEOUT = httpx2.Timeout(600, connect=10)
_UNSUPPORTED = re.compile(r"unsupported|not support|unknown|unrecognized|not permitted", re.IGNORECASE)


class EndpointError(Exception):
    """Its text completes a sentence about the endpoint."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        self.status, self.cause = status, without_key(" ".join(cause.split()))
        super().__init__(self.cause[:400])

    def lacks(self, parameter: str) -> bool:
        """Whether the server says that it does not take this parameter."""
        named = re.search(rf"\b{parameter}\b", self.cause)
        return bool(self.status in (400, 422) and named and _UNSUPPORTED.search(self.cause))


def post(url: str, path: str, body: dict[str, Any]) -> str:
    """The text of the reply. Raises EndpointError."""
    credentials, calls = credentials_for(url), list[openai.CallFinishedEvent]()
    client = _client(url, credentials).with_options(max_retries=ATTEMPTS - 1, on_call_finished=calls.append)
    with rate_limit_retry_budget(RATE_LIMIT_SECONDS):
        while True:
            try:
                return client.post(path, body=body, cast_to=httpx2.Response).text
            except openai.APIStatusError as error:
                # Requests compete for what a rate limit lets through, so only time tells that one will not pass.
                if error.status_code != 429 or calls[-1].stop_reason != "retries_exhausted":
                    cause = f"it answered {error.status_code}: {error.response.text}"
                    raise EndpointError(cause, error.status_code) from None
            except openai.APITimeoutError:
                raise EndpointError("it did not answer in time") from None
            except openai.APIConnectionError as error:
                raise EndpointError(f"it cannot be reached: {error.__cause__ or error}") from None


def without_key(text: str) -> str:
    """A server may echo the key. A placeholder such as `EMPTY` is no secret, and may be a word of the output."""
    for key in sorted(known_keys(), key=len, reverse=True):
        if len(key) >= 8:
            text = text.replace(key, "[key]")
    return text


@cache
def _client(url: str, credentials: Credentials) -> openai.OpenAI:
    hooks: dict[str, list[Any]] = {"request": [partial(_set_headers, credentials)], "response": [_classify]}
    # A redirect would carry the data and the key to a host that nobody allowed.
    http = openai.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks)
    return openai.OpenAI(base_url=url, api_key="set by the request hook", timeout=_TIMEOUT, http_client=http)


def _set_headers(credentials: Credentials, request: httpx2.Request) -> None:
    """The client adds headers of any name from the environment, so other endpoints get a fixed set in their place."""
    if not credentials.openai_headers:
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "attrspec",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
            }
        )
    request.headers.pop("Authorization", None)
    if credentials.key:
        request.headers["Authorization"] = f"Bearer {credentials.key}"


def _classify(response: httpx2.Response) -> None:
    """The client decides on a retry by the status and the headers, and these two cases show only in the body."""
    response.read()
    with suppress(ValueError, LookupError, TypeError):
        code = response.json()["error"]["code"]
        if code == "insufficient_quota":
            response.headers["x-should-retry"] = "false"
        # A gateway that has sent 200 to hold the connection gives its provider's status here.
        elif response.is_success and 400 <= int(code) < 600:
            response.status_code = int(code)
