"""Runs jobs that the store does not have, in batches, and commits each batch as it ends."""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from threading import Event, Lock, Semaphore
from typing import Any, TypeVar

from attrspec.engine.backends import LOCAL, Batch, Engine, libraries_of
from attrspec.engine.progress import Progress
from attrspec.engine.resource_use import peak_memory
from attrspec.scorers.job import REQUESTS_AT_ONCE, Items, Settings, Task
from attrspec.store.cache_folder import restrict_to_owner
from attrspec.store.job_cache import Store, Stored
from attrspec.text.segmentation import pack

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class JobCounts:
    computed: int = 0
    cached: int = 0
    seconds: float = 0
    """What all of them took when they were computed."""
    seconds_saved: float = 0
    """The part of it that came from the store."""


class Jobs:
    """One run's `Runner`."""

    def __init__(
        self,
        device: str | None,
        cache: Path | None,
        allow_hosts: Collection[str],
        progress: Progress,
        engine: Engine = LOCAL,
        remembers: bool = True,
    ) -> None:
        """Unless it `remembers`, its store is in memory, and `cache` is only where tasks keep their files."""
        self.device, self.cache, self.allow_hosts, self.progress = device, cache, allow_hosts, progress
        self.engine = engine
        self.models: dict[str, str] = {}
        self.libraries: dict[str, str] = {}
        self.counts = JobCounts()
        if cache and remembers:
            restrict_to_owner(cache)
        self._store = Store(cache if remembers else None)
        self._counted: set[bytes] = set()
        self._accounts, self._abandoned, self._mapping = Lock(), Event(), False
        self._at_driver = Semaphore(REQUESTS_AT_ONCE)

    def run(self, task: Task, settings: Settings, items: Items) -> list[Any]:
        if not items:
            return []
        keys = job_keys(task, settings, items)
        wanted = dict(zip(keys, items, strict=True))
        with self._accounts:
            self.libraries |= libraries_of(task)
            done = self._store.get(wanted)
            self._count(done, cached=True)

        # Items of like size share a batch, which then needs little padding.
        sizes = {key: sum(map(len, item)) + task.overhead for key, item in wanted.items() if key not in done}
        waiting = sorted(sizes, key=sizes.__getitem__)
        folder, stored = self.cache and task_folder(self.cache, task), len(done)
        if waiting:
            with self._accounts:
                self.progress.computing()

        accounted = time.perf_counter()

        def compute(batch: range) -> None:
            nonlocal accounted
            if not task.whole:
                self.show(len(done) - stored, len(waiting), "requests" if task.at_driver else "pairs")
            own = waiting[batch.start : batch.stop]
            results, seconds = self._compute(Batch(task, settings, [wanted[key] for key in own], folder))
            if task.at_driver:
                # Requests overlap, so each costs the time since the last one ended.
                with self._accounts:
                    seconds = time.perf_counter() - accounted
                    accounted += seconds
            rate = seconds / sum(sizes[key] for key in own)
            finished = {key: Stored(result, rate * sizes[key]) for key, result in zip(own, results, strict=True)}
            with self._accounts:
                self._store.put({key: job for key, job in finished.items() if not task.lasts or task.lasts(job.result)})
                self._count(finished, cached=False)
                done.update(finished)

        batches = pack([sizes[key] for key in waiting], sum(sizes.values()) if task.whole else task.batch)
        self.map(compute, batches, width=REQUESTS_AT_ONCE if task.at_driver else 0)
        return [done[key].result for key in keys]

    def remembered(self, key: object, compute: Callable[[], Any]) -> Any:
        digest = _digest(json.dumps(key))
        with self._accounts:
            if digest not in (done := self._store.get([digest])):
                self._store.put(done := {digest: Stored(compute(), 0)})
        return done[digest].result

    def map(self, function: Callable[[T], R], calls: Sequence[T], what: str = "", width: int = 0) -> list[R]:
        width = width or self.engine.width

        def gathered(results: Iterable[R]) -> list[R]:
            remaining, found = iter(results), []
            for done in range(len(calls)):
                if what:
                    self.show(done, len(calls), what)
                found.append(next(remaining))
            return found

        # Within a call of another `map`, the other calls keep the engine busy.
        if min(width, len(calls)) < 2 or self._mapping:
            return gathered(map(function, calls))
        self._mapping, threads = True, ThreadPoolExecutor(width)
        try:
            return gathered(threads.map(function, calls))
        finally:
            self._abandoned.set()
            threads.shutdown(cancel_futures=True)
            self._abandoned.clear()
            self._mapping = False

    def show(self, done: int, total: int, what: str) -> None:
        self.progress.jobs(done, total, what)

    def peak_memory(self) -> int | None:
        """Of this process and the engine's."""
        own, others = peak_memory(), self.engine.peak_memory()
        return None if own is None or others is None else own + others

    def close(self) -> None:
        self._store.close()

    def _compute(self, batch: Batch) -> tuple[list[Any], float]:
        if batch.task.at_driver:
            # An endpoint is asked no more at once than in process.
            with self._at_driver:
                if self._abandoned.is_set():
                    raise CancelledError
                results, seconds = LOCAL.compute(batch)
        else:
            results, seconds = self.engine.compute(batch, self._abandoned)
        return json.loads(results), seconds

    def _count(self, jobs: dict[bytes, Stored], cached: bool) -> None:
        new = jobs.keys() - self._counted
        seconds = sum(jobs[key].seconds for key in new)
        self._counted |= new
        self.counts.seconds += seconds
        if cached:
            self.counts.cached += len(new)
            self.counts.seconds_saved += seconds
        else:
            self.counts.computed += len(new)


def job_keys(task: Task, settings: Settings, items: Items) -> list[bytes]:
    name = f"{task.function.__module__}.{task.function.__name__}"
    # A large setting is an object that knows its own digest.
    parts = [name, task.version, libraries_of(task), settings]
    stem = json.dumps(parts, sort_keys=True, default=attrgetter("digest")).encode()
    # Many items share a long source. A cache that outlasted this call would keep a server's requests in memory.
    digest = lru_cache(maxsize=1024)(_digest)
    return [hashlib.sha256(b"".join([stem, *map(digest, item)])).digest() for item in items]


def task_folder(cache: Path, task: Task) -> Path:
    """Where the task may keep files."""
    return cache / "models" / hashlib.sha256(repr((task.version, libraries_of(task))).encode()).hexdigest()[:16]


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
