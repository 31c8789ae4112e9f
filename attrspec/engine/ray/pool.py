"""Keeps a worker on each GPU, or on each node that has none, and lends them out one call at a time."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any, NamedTuple

import ray
from ray import exceptions
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from attrspec.engine.ray.worker import SAME_INSTALLATION, Worker, code_hash
from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint

ATTEMPTS = 3
LOSSES = (
    exceptions.RayActorError,
    exceptions.NodeDiedError,
    exceptions.OutOfMemoryError,
    exceptions.ObjectLostError,
    exceptions.ActorUnschedulableError,
)
"""How Ray says that a worker is lost. Another worker would not mend its other errors."""

_ACTOR: Any = ray.remote(Worker)
_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_OF_SILENCE = 60


class Seat(NamedTuple):
    node: str
    host: str
    number: int
    cpus: int
    gpus: int


@dataclass
class Member:
    actor: Any
    starting: Any
    """The call that shows it to be ready, until it has."""
    busy: bool = False
    marks: set[int] = field(default_factory=set)
    """Of the settings that it has seen."""
    copies: dict[Checkpoint, str] = field(default_factory=dict)
    peak_memory: int | None = 0


def seats() -> list[Seat]:
    found = []
    for node in (node for node in ray.nodes() if node["Alive"]):  # type: ignore[no-untyped-call]
        cpus, gpus = (int(node["Resources"].get(kind, 0)) for kind in ("CPU", "GPU"))
        for number in range(gpus or min(cpus, 1)):
            found.append(Seat(node["NodeID"], node["NodeManagerHostname"], number, cpus // (gpus or 1), min(gpus, 1)))
    return found


class Pool:
    def __init__(self) -> None:
        self.members: dict[Seat, Member] = {}
        self._code, self._looked = code_hash(), 0.0
        self._false_starts: Counter[Seat] = Counter()
        self._queue, self._returned = Lock(), Event()

    @contextmanager
    def lent(self, marks: set[int], gpu: bool, abandoned: Event) -> Iterator[Member]:
        """Of the idle workers, the one that has seen most of these marks. One that is lost or still at work ends."""
        with self._queue:
            seat, member = max(self._idle(gpu, abandoned).items(), key=lambda own: len(own[1].marks & marks))
            member.busy = True
            member.marks |= marks
        try:
            yield member
        except (*LOSSES, CancelledError, KeyboardInterrupt):
            self._dismiss(seat)
            raise
        finally:
            member.busy = False
            self._returned.set()

    def _idle(self, gpu: bool, abandoned: Event) -> dict[Seat, Member]:
        """Waits for one."""
        started, told = time.monotonic(), False
        while not abandoned.is_set():
            self._returned.clear()
            if time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS:
                self._staff(gpu)
                self._looked = time.monotonic()
            ready = {seat: own for seat, own in self.members.copy().items() if seat.gpus >= gpu and not own.starting}
            if idle := {seat: own for seat, own in ready.items() if not own.busy}:
                return idle
            if not ready and not told and time.monotonic() - started > _SECONDS_OF_SILENCE:
                logging.getLogger("attrspec").warning("waiting for Ray: other work holds its nodes (see `ray status`)")
                told = True
            self._returned.wait(_SECONDS_BETWEEN_LOOKS)
        raise CancelledError

    def _staff(self, gpu: bool) -> None:
        """Nodes may come and go at any time."""
        alive = seats()
        usable = [seat for seat in alive if seat.gpus >= gpu]
        if not usable:
            help = "add one" + ", or run with `--device cpu`" * gpu + "; the next run goes on where this one stopped"
            raise RunError(None, f"the Ray cluster has no node with a {'GPU' if gpu else 'CPU'}", help)
        for seat, member in self.members.copy().items():
            if seat not in alive and not member.busy:
                self._dismiss(seat)
        for seat in usable:
            if not (own := self.members.get(seat)):
                there = NodeAffinitySchedulingStrategy(seat.node, soft=False)
                actor = _ACTOR.options(num_cpus=seat.cpus, num_gpus=seat.gpus, scheduling_strategy=there).remote()
                self.members[seat] = Member(actor, actor.code.remote())
            elif own.starting and ray.wait([own.starting], timeout=0)[0]:
                self._admit(seat, own)

    def _admit(self, seat: Seat, member: Member) -> None:
        try:
            if ray.get(member.starting) != self._code:
                self._dismiss(seat)
                raise RunError(seat.host, "this worker's attrspec differs from the driver's", SAME_INSTALLATION)
            member.starting, self._false_starts[seat] = None, 0
        except exceptions.ActorUnschedulableError:
            self._dismiss(seat)  # Its node is leaving.
        except exceptions.RayError as error:
            self._dismiss(seat)
            self._false_starts[seat] += 1
            if self._false_starts[seat] >= ATTEMPTS:
                cause = str(error).strip().rpartition("\n")[2]
                raise RunError(seat.host, f"a worker cannot start there: {cause}", SAME_INSTALLATION) from None

    def _dismiss(self, seat: Seat) -> None:
        if member := self.members.pop(seat, None):
            ray.kill(member.actor)
