"""Decides which hosts may be sent data, and which API key each endpoint gets.

A spec may come from a stranger, so only the person who runs it can allow a host or tie a key to a URL.
"""

import os
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from attrspec.errors import RunError

if TYPE_CHECKING:
    import httpx2

_KEYS = "ATTRSPEC_API_KEYS"
_OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_URL = "OPENAI_BASE_URL"
_OPENAI_HOST = re.compile(r"(?:[a-z]+\.)?api\.openai\.com")
# A server may read `..`, `%2e%2e`, `;` or a backslash as a way out of the path that the key is tied to.
_PLAIN_SUBPATH = re.compile(rb"(?:/[\w@-][\w.:@-]*)*")


class Credentials(NamedTuple):
    key: str
    """Empty if the endpoint gets none."""
    variable: str
    """The environment variable that the key is read from."""
    openai_headers: bool
    """Whether the endpoint gets the organization, project and custom headers of OpenAI's environment variables."""


def require_allowed_host(url: str, allowed: Collection[str], place: str) -> None:
    """Raise RunError unless the URL's host is in `allowed`, as `name` or `name:port`."""
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    names = {parts.hostname, f"{parts.hostname}:{port}", parts.netloc.lower()}
    if not names & {host.strip().lower() for host in allowed}:
        message = f"the spec sends your records to `{parts.netloc}`, which is not allowed"
        help = f"if you trust that host, run with `--allow-host {parts.netloc}`, or add it to ATTRSPEC_ALLOW_HOSTS"
        raise RunError(place, message, help)


def credentials_for(endpoint: str) -> Credentials:
    """Return the key of the longest matching URL in ATTRSPEC_API_KEYS, or else OPENAI_API_KEY where that applies."""
    url = _parse_url(endpoint, endpoint)
    is_openai = _is_openai(url)
    matches = [(base, key) for base, key in _listed_keys() if _is_under(url, base)]
    if matches:
        _, key = max(matches, key=lambda match: len(match[0].raw_path))
        return Credentials(_validated_key(key, _KEYS), _KEYS, is_openai)
    if is_openai:
        return Credentials(_validated_key(_environment(_OPENAI_KEY), _OPENAI_KEY), _OPENAI_KEY, openai_headers=True)
    return Credentials("", _KEYS, openai_headers=False)


def known_keys() -> list[str]:
    """Return every key in the environment, so that it can be redacted."""
    return [_environment(_OPENAI_KEY), *(key for _, key in _listed_keys())]


def key_advice(endpoint: str) -> str:
    """Return the help for an endpoint that answered 401 or 403."""
    credentials = credentials_for(endpoint)
    if credentials.key:
        return f"the endpoint was sent the key in {credentials.variable}: check that key"
    if credentials.openai_headers:
        return f"no key was sent: set {_OPENAI_KEY}"
    owner = _OPENAI_URL if _environment(_OPENAI_URL) else "OpenAI"
    return (
        f"no key was sent, because {_OPENAI_KEY} goes only to {owner}; "
        f'to give this endpoint a key, set {_KEYS}="{endpoint}=YOUR_KEY"'
    )


def _is_openai(url: "httpx2.URL") -> bool:
    """Return whether OpenAI's environment variables are meant for this URL."""
    if base := _environment(_OPENAI_URL):
        return _is_under(url, _parse_url(base, _OPENAI_URL))
    return url.scheme == "https" and url.port is None and bool(_OPENAI_HOST.fullmatch(url.host))


def _is_under(url: "httpx2.URL", base: "httpx2.URL") -> bool:
    if (url.scheme, url.host, url.port) != (base.scheme, base.host, base.port):
        return False
    path, prefix = url.raw_path.rstrip(b"/"), base.raw_path.rstrip(b"/")
    return not prefix or (path.startswith(prefix) and bool(_PLAIN_SUBPATH.fullmatch(path, len(prefix))))


def _listed_keys() -> "list[tuple[httpx2.URL, str]]":
    listed = []
    for number, entry in enumerate(_environment(_KEYS).replace(",", " ").split(), 1):
        place = f"{_KEYS}, entry {number}"
        url, _, key = entry.partition("=")
        if not key.strip("="):
            raise RunError(place, "this is not a URL with a key", "write it like `https://example.com=KEY`")
        listed.append((_parse_url(url, place), key))
    return listed


def _parse_url(text: str, place: str) -> "httpx2.URL":
    """Parse a URL as the HTTP client will. The error does not repeat the text, which may contain a key."""
    import httpx2  # It is slow to import, and most runs call no endpoint.

    invalid = RunError(place, "this is not an HTTP URL", "write it like `https://example.com/v1`")
    try:
        url = httpx2.URL(text if "://" in text else f"https://{text}")
    except httpx2.InvalidURL:
        raise invalid from None
    if url.scheme not in ("http", "https") or not url.host:
        raise invalid
    return url


def _validated_key(key: str, variable: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise RunError(None, f"{variable} contains a character that no key has", "set it again")
    return key


def _environment(variable: str) -> str:
    return os.environ.get(variable, "").strip()
