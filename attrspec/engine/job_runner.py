"""Runs the jobs whose results are not cached, in batches, and caches each batch as soon as it ends."""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Event, Lock, Semaphore
from typing import Any, Protocol

from attrspec.engine.backends import LOCAL, BatchResult, Engine, JobBatch, library_versions
from attrspec.engine.resource_use import peak_memory
from attrspec.errors import RunError
from attrspec.installation import require_extra
from attrspec.progress import Progress, tracked
from attrspec.scorers.job import REQUESTS_AT_ONCE, Item, Job, JobCall, Result, Runner
from attrspec.store.cache_folder import restrict_to_owner
from attrspec.store.checksums import cache_version
from attrspec.store.job_cache import CachedJob, JobCache
from attrspec.text.segmentation import group_by_size


def open_engine(name: str, address: str | None) -> Engine:
    """Return the engine that `--engine` and `--address` name."""
    if name not in ("local", "ray"):
        raise RunError(None, f"there is no engine `{name}`", "use `local` or `ray`")
    if name == "local":
        if address:
            raise RunError(None, "an address is for the engine `ray`", "add `--engine ray`, or leave the address out")
        return LOCAL
    require_extra("ray", "the engine `ray`")
    from attrspec.engine.ray.engine import open_ray_engine

    return open_ray_engine(address)


@dataclass
class JobCounts:
    """The distinct items of all jobs of a run."""

    computed: int = 0
    cached: int = 0
    seconds: float = 0
    """The time that all of them took when they were computed."""
    seconds_saved: float = 0
    """The part of that time which the cache saved."""
    requests: int = 0
    """The computed items that were requests to an endpoint. The token counts are theirs, as the servers gave them."""
    prompt_tokens: int = 0
    completion_tokens: int = 0


class MeasuredRunner(Runner, Protocol):
    """A `Runner` with what the driver and the manifest read from it."""

    counts: JobCounts
    libraries: dict[str, str]

    def peak_memory(self) -> int | None: ...


class JobRunner:
    """The runner of one run."""

    def __init__(
        self,
        device: str | None,
        cache: Path | None,
        allow_hosts: Collection[str],
        progress: Progress,
        engine: Engine = LOCAL,
        stores_results: bool = True,
        allow_command: bool = False,
    ) -> None:
        """Without `stores_results`, they are cached in memory only, and `cache` has just the files that jobs store."""
        self.device, self.cache, self.allow_hosts, self.progress = device, cache, allow_hosts, progress
        self.engine, self.allow_command = engine, allow_command
        self.models: dict[str, str] = {}
        self.libraries: dict[str, str] = {}
        self.counts = JobCounts()
        if cache and stores_results:
            restrict_to_owner(cache)
        self._store = JobCache(cache if stores_results else None)
        self._counted: set[bytes] = set()
        self._lock, self._cancelled, self._is_mapping = Lock(), Event(), False
        self._request_slots = Semaphore(REQUESTS_AT_ONCE)

    def run(self, call: JobCall[Item, Result]) -> list[Result]:
        if not call.items:
            return []
        job, keys = call.job, job_keys(call)
        items = dict(zip(keys, call.items, strict=True))
        with self._lock:
            self.libraries |= library_versions(job)
            finished = self._store.get(items)
            self._count(finished, cached=True)
            if missing := {key: item for key, item in items.items() if key not in finished}:
                self.progress.computing()
        if missing:
            finished |= self._compute_items(job, missing)
        return [job.from_json(finished[key].result) for key in keys]

    def memoize(self, key: object, compute: Callable[[], Any]) -> Any:
        digest = _digest(json.dumps(key))
        with self._lock:
            if digest not in (finished := self._store.get([digest])):
                self._store.put(finished := {digest: CachedJob(compute(), 0)})
        return finished[digest].result

    def map(
        self, function: Callable[[Item], Result], calls: Sequence[Item], what: str = "", concurrency: int = 0
    ) -> list[Result]:
        concurrency = concurrency or self.engine.concurrency

        def collect(results: Iterable[Result]) -> list[Result]:
            remaining = iter(results)
            return [next(remaining) for _ in tracked(calls, len(calls), what)]

        # In a nested `map`, the other calls of the outer one keep the engine busy.
        if min(concurrency, len(calls)) < 2 or self._is_mapping:
            return collect(map(function, calls))
        self._is_mapping, threads = True, ThreadPoolExecutor(concurrency)
        try:
            return collect(threads.map(function, calls))
        finally:
            self._cancelled.set()
            threads.shutdown(cancel_futures=True)
            self._cancelled.clear()
            self._is_mapping = False

    def peak_memory(self) -> int | None:
        """Return the peak memory of this process plus that of the engine's workers."""
        driver, workers = peak_memory(), self.engine.peak_memory()
        return None if driver is None or workers is None else driver + workers

    def close(self) -> None:
        self._store.close()

    def _compute_items(self, job: Job[Item, Any], items: dict[bytes, Item]) -> dict[bytes, CachedJob]:
        # Items of similar size share a batch, which then needs little padding.
        sizes = {key: sum(map(len, _as_texts(item))) + job.item_overhead for key, item in items.items()}
        waiting, finished = sorted(sizes, key=sizes.__getitem__), dict[bytes, CachedJob]()
        folder, last_ended = self.cache and job_folder(self.cache, job), time.perf_counter()

        def compute(batch: range) -> None:
            nonlocal last_ended
            keys = waiting[batch.start : batch.stop]
            text, seconds = self._compute_batch(JobBatch(job, [items[key] for key in keys], folder))
            if job.is_request:
                # Requests overlap, so each is charged the time since the last one ended.
                with self._lock:
                    seconds = time.perf_counter() - last_ended
                    last_ended += seconds
            rate = seconds / sum(sizes[key] for key in keys)
            results = {
                key: CachedJob(value, rate * sizes[key]) for key, value in zip(keys, json.loads(text), strict=True)
            }
            with self._lock:
                self._store.put({key: stored for key, stored in results.items() if job.is_cacheable(stored.result)})
                self._count(results, cached=False)
                for reply in (job.from_json(stored.result) for stored in results.values() if job.is_request):
                    self.counts.requests += 1
                    self.counts.prompt_tokens += reply.prompt_tokens
                    self.counts.completion_tokens += reply.completion_tokens
                finished.update(results)

        batches = group_by_size([sizes[key] for key in waiting], job.batch_characters or sum(sizes.values()))
        what, concurrency = ("requests", REQUESTS_AT_ONCE) if job.is_request else ("batches", 0)
        self.map(compute, batches, what, concurrency)
        return finished

    def _compute_batch(self, batch: JobBatch) -> BatchResult:
        if not batch.job.is_request:
            return self.engine.compute(batch, self._cancelled)
        # With any engine, an endpoint gets the same number of requests at once.
        with self._request_slots:
            if self._cancelled.is_set():
                raise CancelledError
            return LOCAL.compute(batch)

    def _count(self, results: dict[bytes, CachedJob], cached: bool) -> None:
        new = results.keys() - self._counted
        seconds = sum(results[key].seconds for key in new)
        self._counted |= new
        self.counts.seconds += seconds
        if cached:
            self.counts.cached += len(new)
            self.counts.seconds_saved += seconds
        else:
            self.counts.computed += len(new)


def job_keys(call: JobCall[Any, Any]) -> list[bytes]:
    """Return the cache key of each item. It depends on the name of the job's class, but not on its module."""
    job = call.job
    prefix = json.dumps([job, cache_version(job.version, job.libraries)], sort_keys=True, default=_as_json).encode()
    # Many items share a long source. A cache that outlived this call would keep a server's requests in memory.
    digest = lru_cache(maxsize=1024)(_digest)
    return [hashlib.sha256(b"".join([prefix, *map(digest, _as_texts(item))])).digest() for item in call.items]


def job_folder(cache: Path, job: Job[Any, Any]) -> Path:
    """Return the folder in which a job may store files."""
    return cache / "models" / cache_version(job.version, job.libraries)


def _as_json(value: Any) -> Any:
    """Represent a job or one of its settings in a key. A large setting has a digest, so that it is hashed once."""
    return getattr(value, "digest", None) or [type(value).__name__, vars(value)]


def _as_texts(item: Any) -> list[str]:
    fields = [item] if isinstance(item, str) else item
    return [field if isinstance(field, str) else json.dumps(field) for field in fields]


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
