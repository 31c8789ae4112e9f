"""Access control: a server either requires a bearer token, or listens and answers only on the loopback address."""

import hmac
import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from attrspec.errors import RunError
from attrspec.server.validation import RefusedError

TOKEN_VARIABLE = "ATTRSPEC_TOKEN"

_TOKEN_HELP = f"set {TOKEN_VARIABLE} to a long random text, such as `openssl rand -hex 32` prints"


def read_token() -> str | None:
    """Return the token from the environment, if one is set. Raise RunError if it is too short or not ASCII."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not re.fullmatch(r"[!-~]{16,}", token):
        raise RunError(TOKEN_VARIABLE, "a token is 16 or more ASCII characters, with no spaces", _TOKEN_HELP)
    return token or None


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Open the listening socket, preferring IPv4. Raise RunError for a non-loopback address without a token."""
    try:
        candidates = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(candidates, key=lambda candidate: candidate[0] != socket.AF_INET)
        if token is None and not _is_loopback(str(address[0])):
            raise RunError(None, f"`{host}` is not a loopback address, so the server needs a token", _TOKEN_HELP)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        message = f"cannot listen on `{host}`, port {port}: {getattr(error, 'strerror', error)}"
        raise RunError(None, message, "choose another --host or --port") from None
    # Connections inherit this. With Nagle's algorithm, a response's body would wait until its headers are acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def require_token(headers: Mapping[str, str], token: str) -> None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if not (hmac.compare_digest(given.strip().encode(), token.encode()) and scheme.lower() == "bearer"):
        message, help = "the token is missing or wrong", "send `Authorization: Bearer TOKEN`"
        raise RefusedError(401, "Authorization", message, help, {"WWW-Authenticate": "Bearer"})


def require_local(headers: Mapping[str, str]) -> None:
    """Refuse cross-origin requests, and DNS rebinding, in which a web page points its name at the loopback address."""
    host = headers.get("host", "")
    if not _is_local_host(host):
        help = f"use that address, or start the server with {TOKEN_VARIABLE} set"
        raise RefusedError(403, "Host", "a server with no token answers only as `localhost` or `127.0.0.1`", help)
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise RefusedError(403, "Origin", "a server with no token refuses requests from other sites")


@lru_cache(maxsize=8)
def _is_local_host(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or _is_loopback(name)
    return False


def _is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return ip_address(address).is_loopback
    return False
