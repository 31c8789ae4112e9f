"""Dynamic batching: the requests that arrive while one batch is computed are answered together in the next."""

import asyncio
import gc
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from attrspec.server.answering import Answer, RequestRecords
from attrspec.server.validation import RefusedError

BATCH_RECORDS = 256
# Clients that were just answered tend to come back at once, so the next batch waits briefly for them:
# for this fraction of the last batch's time, and at most this long.
_WAIT_FRACTION = 0.1
_MAX_WAIT_SECONDS = 0.02
_BATCHES_PER_FULL_COLLECTION = 256


class _QueuedRequest(NamedTuple):
    records: RequestRecords
    reply: asyncio.Future[list[Answer]]


class Batcher:
    """A queue between the event loop, which calls `submit`, and the thread that runs the models, which calls `run`."""

    def __init__(self) -> None:
        self._queue: deque[_QueuedRequest] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._expected = 0
        """How many requests the next batch waits for."""

    def submit(self, records: RequestRecords) -> asyncio.Future[list[Answer]]:
        """Queue the records of one request, and return a future for their answers."""
        request = _QueuedRequest(records, asyncio.get_running_loop().create_future())
        with self._changed:
            self._queue.append(request)
            if len(self._queue) >= self._expected:
                self._changed.notify()
        return request.reply

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def run(self, answer: Callable[[Sequence[RequestRecords]], Sequence[list[Answer] | RefusedError]]) -> None:
        """Answer batches until the queue is closed and empty."""
        wait_seconds, batch_numbers = 0.0, count()
        while batch := self._next_batch(wait_seconds):
            started = time.perf_counter()
            replies = answer([request.records for request in batch])
            self._expected = len(batch) + len(self._queue)
            wait_seconds = min(_WAIT_FRACTION * (time.perf_counter() - started), _MAX_WAIT_SECONDS)
            batch[0].reply.get_loop().call_soon_threadsafe(_deliver, batch, replies)
            del batch, replies
            # Automatic collection is triggered by object counts, but a few objects in a cycle can keep a request's
            # large texts and indexes alive. Collecting the young generations takes time in proportion to the batch.
            gc.collect(1 if next(batch_numbers) % _BATCHES_PER_FULL_COLLECTION else 2)

    def _next_batch(self, wait_seconds: float) -> list[_QueuedRequest]:
        with self._changed:
            self._changed.wait_for(lambda: len(self._queue) >= self._expected, wait_seconds)
            self._expected = 0
            # Wake regularly: a signal that the system delivers to another thread is handled only when this one runs.
            while not (self._queue or self._closed):
                self._changed.wait(0.2)
            batch, room = list[_QueuedRequest](), BATCH_RECORDS
            while self._queue and (not batch or len(self._queue[0].records) <= room):
                batch.append(self._queue.popleft())
                room -= len(batch[-1].records)
            return batch


def _deliver(batch: Sequence[_QueuedRequest], replies: Sequence[list[Answer] | RefusedError]) -> None:
    for request, reply in zip(batch, replies, strict=True):
        if request.reply.cancelled():
            continue
        if isinstance(reply, RefusedError):
            request.reply.set_exception(reply)
        else:
            request.reply.set_result(reply)
