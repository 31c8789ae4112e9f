"""Where the server may listen, and whom it answers."""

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
from attrspec.server.refusals import RefusedError

TOKEN_VARIABLE = "ATTRSPEC_TOKEN"

_MAKE_A_TOKEN = f"set {TOKEN_VARIABLE} to a long random text, such as `openssl rand -hex 32` prints"


def read_token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not re.fullmatch(r"[!-~]{16,}", token):
        raise RunError(TOKEN_VARIABLE, "a token is 16 or more ASCII characters, with no spaces", _MAKE_A_TOKEN)
    return token or None


def listen(host: str, port: int, token: str | None) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda own: own[0] != socket.AF_INET)
        if token is None and not _is_loopback(str(address[0])):
            raise RunError(None, f"`{host}` is not a loopback address, so the server needs a token", _MAKE_A_TOKEN)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        message = f"cannot listen on `{host}`, port {port}: {getattr(error, 'strerror', error)}"
        raise RunError(None, message, "choose another --host or --port") from None
    # Connections inherit it. Without it, an answer's body waits for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def require_token(headers: Mapping[str, str], token: str) -> None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if not (hmac.compare_digest(given.strip().encode(), token.encode()) and scheme.lower() == "bearer"):
        message, help = "the token is missing or wrong", "send `Authorization: Bearer TOKEN`"
        raise RefusedError(401, "Authorization", message, help, {"WWW-Authenticate": "Bearer"})


def require_local(headers: Mapping[str, str]) -> None:
    """A web page can point its own name at the loopback address, but the browser still sends that name."""
    host = headers.get("host", "")
    if not _is_this_machine(host):
        help = f"use that address, or start the server with {TOKEN_VARIABLE} set"
        raise RefusedError(403, "Host", "a server with no token answers only as `localhost` or `127.0.0.1`", help)
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise RefusedError(403, "Origin", "a server with no token answers no other site's pages")


@lru_cache(maxsize=8)
def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or _is_loopback(name)
    return False


def _is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return ip_address(address).is_loopback
    return False
