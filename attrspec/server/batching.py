"""The requests that wait, and which of them are answered together."""

import asyncio
import gc
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from attrspec.server.answering import Answer, Sent
from attrspec.server.refusals import RefusedError

BATCH_RECORDS = 256
# Clients that were just answered tend to come back at once. Waiting for them may take this share of a batch's time.
_PATIENCE, _MOST_SECONDS = 0.1, 0.02
_BATCHES_PER_FULL_COLLECTION = 256


class _Waiting(NamedTuple):
    records: Sent
    reply: asyncio.Future[list[Answer]]


class Batcher:
    """An event loop submits, and a thread works. What arrives during a batch makes up the next."""

    def __init__(self) -> None:
        self._waiting: deque[_Waiting] = deque()
        self._changed = threading.Condition()
        self._closed, self._expected = False, 0

    def submit(self, records: Sent) -> asyncio.Future[list[Answer]]:
        waiting = _Waiting(records, asyncio.get_running_loop().create_future())
        with self._changed:
            self._waiting.append(waiting)
            if len(self._waiting) >= self._expected:
                self._changed.notify()
        return waiting.reply

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def work(self, answer: Callable[[Sequence[Sent]], Sequence[list[Answer] | RefusedError]]) -> None:
        """Until it is closed."""
        patience, numbers = 0.0, count()
        while batch := self._next(patience):
            started = time.perf_counter()
            replies = answer([own.records for own in batch])
            self._expected = len(batch) + len(self._waiting)
            patience = min(_PATIENCE * (time.perf_counter() - started), _MOST_SECONDS)
            batch[0].reply.get_loop().call_soon_threadsafe(_deliver, batch, replies)
            del batch, replies
            # The collector starts by the number of new objects, and a few objects in a cycle can keep a request's texts
            # and indexes alive. Collecting only the young generations takes time in proportion to the batch.
            gc.collect(1 if next(numbers) % _BATCHES_PER_FULL_COLLECTION else 2)

    def _next(self, patience: float) -> list[_Waiting]:
        with self._changed:
            self._changed.wait_for(lambda: len(self._waiting) >= self._expected, patience)
            self._expected = 0
            # A signal that another thread takes is only handled once this one wakes.
            while not (self._waiting or self._closed):
                self._changed.wait(0.2)
            batch, room = list[_Waiting](), BATCH_RECORDS
            while self._waiting and (not batch or len(self._waiting[0].records) <= room):
                batch.append(self._waiting.popleft())
                room -= len(batch[-1].records)
            return batch


def _deliver(batch: Sequence[_Waiting], replies: Sequence[list[Answer] | RefusedError]) -> None:
    for own, reply in zip(batch, replies, strict=True):
        if not own.reply.cancelled():
            own.reply.set_exception(reply) if isinstance(reply, RefusedError) else own.reply.set_result(reply)
