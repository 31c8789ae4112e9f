"""Starts a Ray on this machine, or joins the one that the user names."""

import logging
import os
import secrets
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants, worker
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.exceptions import AuthenticationError

from attrspec.errors import RunError
from attrspec.models.checkpoints import first_line

NEW_INSTANCE = "local"
"""The address that tells Ray to start a new instance on this machine."""

_SECONDS_TO_ANSWER = 10
_HELP = "give the HOST:PORT that `ray start --head` printed, and run on one of that cluster's nodes"


def connect(address: str) -> None:
    """Connect from a thread that never ends, since Ray's processes end with the thread that starts them."""
    if threading.current_thread() is threading.main_thread():
        return _connect(address)

    def connect_and_stay_alive() -> None:
        try:
            _connect(address)
        except RunError as error:
            connected.set_exception(error)
        else:
            connected.set_result(None)
            threading.Event().wait()

    connected = Future[None]()
    threading.Thread(target=connect_and_stay_alive, daemon=True).start()
    return connected.result()


def _connect(address: str) -> None:
    # Without a token, a new Ray would make one, and leave it in the home folder for every later Ray to use.
    token = (
        {"RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex()} if address == NEW_INSTANCE else {}
    )
    try:
        is_local = address == NEW_INSTANCE or (address != "auto" and _check_reachable(address))
        AuthenticationTokenLoader.instance().reset_cache()
        with (
            on_loopback() if is_local else nullcontext(),
            patch.dict(os.environ, token),
            # Under `uv run`, Ray would upload the whole working folder.
            patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
            # It prints to stdout, which is for results.
            patch.object(worker, "listen_error_messages"),
        ):
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
    except AuthenticationError:
        help = "set RAY_AUTH_TOKEN to what `ray get-auth-token` prints on its head"
        raise RunError(address, "cannot join the Ray cluster: its token is missing or wrong", help) from None
    except Exception as error:  # Ray raises many kinds, and each means that there is no cluster.
        if address == NEW_INSTANCE:
            raise RunError(None, f"cannot start Ray: {first_line(error)}", "run with `--engine local`") from None
        raise RunError(address, f"cannot join the Ray cluster: {first_line(error)}", _HELP) from None


@contextmanager
def on_loopback() -> Iterator[None]:
    """Make a Ray that is started in this block listen on loopback only, and contact no other host."""
    with (
        patch.dict(os.environ, {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0", "RAY_USAGE_STATS_ENABLED": "0"}),
        # Its workers would give way to every other program on the machine.
        patch.dict(os.environ, {"RAY_worker_niceness": "0"}),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # With the dashboard and the statistics off, this process still asks the clouds' metadata servers where it is,
        # and reports to Ray's makers. No option leaves it out.
        patch.object(Node, "start_api_server"),
    ):
        yield


def _check_reachable(address: str) -> bool:
    """Return whether the address is on loopback. Raise OSError if nothing listens, which Ray takes minutes to see."""
    parts = urlsplit(f"//{address}")
    if not (parts.hostname and parts.port) or parts.path:
        raise ValueError("this is not a host with a port")
    socket.create_connection((parts.hostname, parts.port), _SECONDS_TO_ANSWER).close()
    return parts.hostname in ("localhost", "127.0.0.1", "::1")
