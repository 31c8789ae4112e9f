"""Where a batch of jobs is computed."""

import json
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Event
from typing import NamedTuple, Protocol

from attrspec.engine.extras import require_extra
from attrspec.errors import RunError
from attrspec.scorers.job import Items, Settings, Task


class Batch(NamedTuple):
    task: Task
    settings: Settings
    items: Items
    folder: Path | None
    """Where the task may keep files, in the cache."""


class Computed(NamedTuple):
    results: str
    """As JSON, so that a fresh result is what a stored one would be."""
    seconds: float


class Engine(Protocol):
    width: int
    """How many threads may call `compute` at once."""
    device: str | None
    """The device to use if the user names none."""

    def compute(self, batch: Batch, abandoned: Event) -> Computed:
        """It may raise CancelledError once `abandoned` is set."""

    def peak_memory(self) -> int | None:
        """Of the other processes that it has used, together. None where the system does not say."""


class Local:
    """In this process."""

    width = 1
    device: str | None = None

    def compute(self, batch: Batch, abandoned: Event | None = None) -> Computed:
        started = time.perf_counter()
        results = json.dumps(batch.task.function(batch.settings, batch.items, batch.folder))
        return Computed(results, time.perf_counter() - started)

    def peak_memory(self) -> int:
        return 0


LOCAL = Local()


def open_engine(name: str, address: str | None) -> Engine:
    if name not in ("local", "ray"):
        raise RunError(None, f"there is no engine `{name}`", "use `local` or `ray`")
    if name == "local":
        if address:
            raise RunError(None, "an address is for the engine `ray`", "add `--engine ray`, or leave the address out")
        return LOCAL
    require_extra("ray", "the engine `ray`")
    from attrspec.engine.ray.engine import open_cluster

    return open_cluster(address)


def libraries_of(task: Task) -> dict[str, str]:
    return {name: _version(name) for name in task.libraries}


_version = cache(version)
