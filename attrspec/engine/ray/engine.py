"""Computes batches on Ray. The job cache stays on the driver, and a batch whose worker is lost is retried."""

import json
import logging
import os
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Event, Lock
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from attrspec.engine.backends import BatchResult, JobBatch, library_versions
from attrspec.engine.ray.connection import NEW_INSTANCE, connect
from attrspec.engine.ray.pool import ATTEMPTS, WORKER_LOST, WorkerHandle, WorkerPool, worker_slots
from attrspec.engine.ray.shipping import file_hashes, relocated, upload
from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, first_line
from attrspec.scorers.job import Job

_POLL_SECONDS = 0.2

_engines: dict[tuple[str, str], "RayEngine"] = {}


def open_ray_engine(address: str | None) -> "RayEngine":
    """Return the engine of this process's one Ray connection, which the user may have made. Pipelines share it."""
    joined = None
    if not ray.is_initialized():
        connect(joined := address or os.environ.get("RAY_ADDRESS") or NEW_INSTANCE)
    session = _session()
    assert session
    if session not in _engines:
        _engines[session] = RayEngine(joined)
    if address not in (None, _engines[session].address, session[0]):
        help = "leave the address out, or call `ray.shutdown()` first"
        raise RunError(address, f"this process is already connected to the Ray cluster at {session[0]}", help)
    return _engines[session]


def _session() -> tuple[str, str] | None:
    context = ray.get_runtime_context() if ray.is_initialized() else None
    return (context.gcs_address, context.get_job_id()) if context else None


class RayEngine:
    concurrency = 256

    def __init__(self, address: str | None) -> None:
        self.address, self._session, self._pool = address, _session(), WorkerPool()
        self._has_gpus = any(slot.gpus for slot in worker_slots())
        # The device is part of a job's key. Elsewhere "auto" may mean another one, and their results must not mix.
        self.device = None if address == NEW_INSTANCE else "cuda" if self._has_gpus else "cpu"
        self._file_hashes = cache(lambda checkpoint: file_hashes(Path(checkpoint.location)))
        self._upload_lock = Lock()

    def compute(self, batch: JobBatch, cancelled: Event) -> BatchResult:
        # Any other call would have Ray connect by itself, to whatever it finds.
        if _session() != self._session:
            raise RunError(None, "Ray was shut down after the spec was compiled", "compile it again")
        device = getattr(batch.job, "device", None) or "auto"
        if device.startswith("cuda:") and device != "cuda:0":
            raise RunError(None, f"Ray gives each worker its GPU, so `{device}` cannot be chosen", "use `cuda`")
        gpu = self._has_gpus if device == "auto" else device.startswith("cuda")
        job = batch.job
        # Counting the workers takes a call to the cluster, which most jobs can do without.
        is_divisible = type(job).divide is not Job.divide
        parts = job.divide(sum(slot.gpus >= gpu for slot in worker_slots())) if is_divisible else [job]
        if len(parts) == 1:
            return self._compute_with_retries(batch, gpu, cancelled)
        results = self._compute_parts([batch._replace(job=part) for part in parts], gpu, cancelled)
        by_item = zip(*(map(job.from_json, json.loads(result.results)) for result in results), strict=True)
        combined = [job.to_json(job.combine(values)) for values in by_item]
        return BatchResult(json.dumps(combined), sum(result.seconds for result in results))

    def _compute_parts(self, parts: list[JobBatch], gpu: bool, cancelled: Event) -> list[BatchResult]:
        """Compute the parts of one batch side by side. The first error ends the other parts."""
        ended = Event()
        with ThreadPoolExecutor(len(parts)) as threads:
            try:
                calls = [
                    threads.submit(self._compute_with_retries, part, gpu, ended, number)
                    for number, part in enumerate(parts)
                ]
                while not cancelled.is_set():
                    done, running = wait(calls, _POLL_SECONDS, FIRST_EXCEPTION)
                    results = [call.result() for call in calls if call in done]
                    if not running:
                        return results
                raise CancelledError
            finally:
                ended.set()

    def _compute_with_retries(
        self, batch: JobBatch, gpu: bool, cancelled: Event, part: int | None = None
    ) -> BatchResult:
        # Prefer a worker that has run the same job, and then one that shares settings with it, such as the model.
        settings = [hash(repr(setting)) for setting in vars(batch.job).items()]
        for _ in range(ATTEMPTS):
            try:
                with self._pool.borrow({*settings, hash(tuple(settings))}, gpu, cancelled, part) as worker:
                    return self._compute_on(worker, batch, cancelled)
            except WORKER_LOST as error:
                cause = first_line(error)
                logging.getLogger("attrspec").warning("a job lost its worker: %s", cause)
            except RayError as error:
                raise RunError(None, f"Ray could not run a job: {first_line(error)}") from error
        help = "it may need more memory than a node has; the next run goes on where this one stopped"
        raise RunError(None, f"a job lost its worker {ATTEMPTS} times: {cause}", help)

    def peak_memory(self) -> int | None:
        peaks = [worker.peak_memory for worker in self._pool.workers.values()]
        return None if None in peaks else sum(filter(None, peaks))

    def _compute_on(self, worker: WorkerHandle, batch: JobBatch, cancelled: Event) -> BatchResult:
        if self.address == NEW_INSTANCE:
            batch = batch._replace(folder=batch.folder and batch.folder.absolute())
        else:
            job = relocated(batch.job, lambda checkpoint: self._copy(worker, checkpoint, cancelled))
            batch = batch._replace(job=job, folder=batch.folder and Path(*batch.folder.parts[-2:]))
        try:
            result, worker.peak_memory = _await(
                worker.actor.compute.remote(batch, library_versions(batch.job)), cancelled
            )
            return BatchResult(*result)
        except RunError as error:
            message = error.message
            for checkpoint, copy in worker.copies.items():
                message = message.replace(copy, checkpoint.location)
            raise type(error)(error.place, message, error.help) from None

    def _copy(self, worker: WorkerHandle, checkpoint: Checkpoint, cancelled: Event) -> str:
        """Return the location of the worker's copy of a checkpoint. The files are sent only if its node lacks them."""
        if checkpoint not in worker.copies:
            # One at a time, so that the driver has one model's files in memory, and a node's workers share one copy.
            with self._upload_lock:
                hashes = self._file_hashes(checkpoint)
                copy = _await(worker.actor.receive.remote(hashes, None), cancelled)
                if not copy:
                    chunks = upload(Path(checkpoint.location), hashes)
                    copy = _await(worker.actor.receive.remote(hashes, chunks), cancelled)
                worker.copies[checkpoint] = copy
        return worker.copies[checkpoint]


def _await(call: Any, cancelled: Event) -> Any:
    """Return the result of a remote call, or raise the exception that the worker raised."""
    while not cancelled.is_set():
        try:
            with suppress(GetTimeoutError):
                return ray.get(call, timeout=_POLL_SECONDS)
        except RayTaskError as error:
            raise error.cause from error
    raise CancelledError
