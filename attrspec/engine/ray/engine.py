"""Computes batches on Ray. The store stays with the driver, and a batch whose worker is lost goes to another."""

import logging
import os
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Event, Lock
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from attrspec.engine.backends import Batch, Computed, libraries_of
from attrspec.engine.ray.connection import OWN, connect
from attrspec.engine.ray.pool import ATTEMPTS, LOSSES, Member, Pool, seats
from attrspec.engine.ray.shipping import listing_of, packed, relocated
from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, first_line

_SECONDS_BETWEEN_LOOKS = 0.2

_opened: dict[tuple[str, str], "Cluster"] = {}


def open_cluster(address: str | None) -> "Cluster":
    """A process has one connection to Ray, which may be of the user's own making. Its pipelines share the workers."""
    joined = None
    if not ray.is_initialized():
        connect(joined := address or os.environ.get("RAY_ADDRESS") or OWN)
    session = _session()
    assert session
    if session not in _opened:
        _opened[session] = Cluster(joined)
    if address not in (None, _opened[session].address, session[0]):
        help = "leave the address out, or call `ray.shutdown()` first"
        raise RunError(address, f"this process is already connected to the Ray cluster at {session[0]}", help)
    return _opened[session]


def _session() -> tuple[str, str] | None:
    context = ray.get_runtime_context() if ray.is_initialized() else None
    return (context.gcs_address, context.get_job_id()) if context else None


class Cluster:
    width = 256

    def __init__(self, address: str | None) -> None:
        self.address, self._session, self._pool = address, _session(), Pool()
        self._has_gpus = any(seat.gpus for seat in seats())
        # The device is part of a job's key. Elsewhere "auto" may mean another one, and their results must not mix.
        self.device = None if address == OWN else "cuda" if self._has_gpus else "cpu"
        self._listing = cache(lambda checkpoint: listing_of(Path(checkpoint.location)))
        self._packing = Lock()

    def compute(self, batch: Batch, abandoned: Event) -> Computed:
        # Any other call would have Ray connect by itself, to whatever it finds.
        if _session() != self._session:
            raise RunError(None, "Ray was shut down after the spec was compiled", "compile it again")
        device = batch.settings.get("device") or "auto"
        if device.startswith("cuda:") and device != "cuda:0":
            raise RunError(None, f"Ray gives each worker its GPU, so `{device}` cannot be chosen", "use `cuda`")
        gpu = self._has_gpus if device == "auto" else device.startswith("cuda")
        # The same settings count most, and then those with the same parts, such as the model.
        parts = [hash(repr(own)) for own in batch.settings.items()]
        for _ in range(ATTEMPTS):
            try:
                with self._pool.lent({*parts, hash(tuple(parts))}, gpu, abandoned) as member:
                    return self._compute_on(member, batch, abandoned)
            except LOSSES as error:
                cause = first_line(error)
                logging.getLogger("attrspec").warning("a job lost its worker: %s", cause)
            except RayError as error:
                raise RunError(None, f"Ray could not run a job: {first_line(error)}") from error
        help = "it may need more memory than a node has; the next run goes on where this one stopped"
        raise RunError(None, f"a job lost its worker {ATTEMPTS} times: {cause}", help)

    def peak_memory(self) -> int | None:
        peaks = [member.peak_memory for member in self._pool.members.values()]
        return None if None in peaks else sum(filter(None, peaks))

    def _compute_on(self, member: Member, batch: Batch, abandoned: Event) -> Computed:
        if self.address == OWN:
            batch = batch._replace(folder=batch.folder and batch.folder.absolute())
        else:
            settings = relocated(batch.settings, lambda checkpoint: self._copy(member, checkpoint, abandoned))
            batch = batch._replace(settings=settings, folder=batch.folder and Path(*batch.folder.parts[-2:]))
        try:
            computed, member.peak_memory = _got(member.actor.compute.remote(batch, libraries_of(batch.task)), abandoned)
            return Computed(*computed)
        except RunError as error:
            message = error.message
            for checkpoint, copy in member.copies.items():
                message = message.replace(copy, checkpoint.location)
            raise type(error)(error.place, message, error.help) from None

    def _copy(self, member: Member, checkpoint: Checkpoint, abandoned: Event) -> str:
        if checkpoint not in member.copies:
            # One at a time, so that the driver holds one model's files, and a node's workers share what the first got.
            with self._packing:
                listing = self._listing(checkpoint)
                member.copies[checkpoint] = _got(member.actor.receive.remote(listing, None), abandoned) or _got(
                    member.actor.receive.remote(listing, packed(Path(checkpoint.location), listing)), abandoned
                )
        return member.copies[checkpoint]


def _got(call: Any, abandoned: Event) -> Any:
    """Its result, or the exception that the worker raised."""
    while not abandoned.is_set():
        try:
            with suppress(GetTimeoutError):
                return ray.get(call, timeout=_SECONDS_BETWEEN_LOOKS)
        except RayTaskError as error:
            raise error.cause from error
    raise CancelledError
