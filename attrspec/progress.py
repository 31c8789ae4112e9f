"""The progress bar, on stderr.

The run is the interval from 0 to 1. `Progress.part` gives a share of the current interval to a block of work, and
`tracked` divides it among the items of a loop. They nest, so a step of training moves the bar by its part of a model,
of a stage and of a batch of records.
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

ONE_OF_SEVERAL_PASSES = 0.5
"""The `share` of a pass through a model, which does not know how many more its job will make."""

_MINOR_LOOP_SECONDS = 1
"""A loop that ends sooner, as one over cached jobs does, leaves its interval to the work after it."""
_TERMINAL_SECONDS, _LOG_SECONDS = 0.2, 15


class _Interval(NamedTuple):
    progress: "Progress"
    start: float
    end: float
    label: str


_current: ContextVar[_Interval | None] = ContextVar("interval", default=None)


class Progress:
    """How far one run is. A thread draws it, so that the clock goes on during a long job."""

    def __init__(self, shown: bool, records: int | None) -> None:
        """Without the number of `records`, the bar only counts them."""
        self.records, self.done = records, 0
        """The number of all records, and of those that are finished."""
        self.position, self.label = 0.0, ""
        self.before_computing: Callable[[], None] | None = None
        """A function to call once, before the first job that is not in the cache. It may print."""
        self._started = time.monotonic()
        self._history = deque([(self._started, 0.0)])
        self._bar: Any = None
        if shown:
            from tqdm import tqdm

            # A log file gets a line now and then, and none from a short run.
            is_terminal = sys.stderr.isatty()
            interval = _TERMINAL_SECONDS if is_terminal else _LOG_SECONDS
            layout = "{percentage:3.0f}%|{bar:20}| {desc}" if records else "{desc}"
            self._bar = tqdm(total=1, bar_format=layout, leave=not is_terminal, delay=interval, miniters=0)
            self._closed, self._drawer = Event(), Thread(target=self._draw_regularly, args=[interval], daemon=True)
            self._drawer.start()

    @contextmanager
    def part(self, share: float, label: str = "") -> Iterator[None]:
        """Give the next `share` of the current interval to the work in the block, which must not yield."""
        # An estimate has a `Progress` of its own, and is made in the middle of a run.
        if (outer := _current.get()) is None or outer.progress is not self:
            outer = _Interval(self, 0, 1, "")
        end = min(self.position + share * (outer.end - outer.start), outer.end)
        self.label = f"{outer.label} {label}".strip()
        token = _current.set(_Interval(self, self.position, end, self.label))
        try:
            yield
        finally:
            _current.reset(token)
        self.position, self.label = end, outer.label

    def share_of(self, records: float) -> float:
        return records / self.records if self.records else 0

    def computing(self) -> None:
        """Announce that a job is about to be computed."""
        callback, self.before_computing = self.before_computing, None
        if callback and self._bar is not None and not self._bar.leave:
            with self._bar.external_write_mode(sys.stderr):
                callback()
        elif callback:
            callback()

    def say(self, text: str) -> None:
        """Show this text beside the bar."""
        interval = _current.get()
        self.label = f"{interval.label if interval else ''} {text}".strip()

    def remaining_seconds(self, now: float) -> float | None:
        """Extrapolate from the second half of the time so far, since the first has the start-up and the cached jobs."""
        history = self._history
        if self.position > history[-1][1]:
            history.append((now, self.position))
        last_time, last_position = history[-1]
        while len(history) > 2 and history[1][0] < (self._started + last_time) / 2:
            history.popleft()
        first_time, first_position = history[0]
        if last_position == first_position:
            return None
        remaining = (1 - last_position) * (last_time - first_time) / (last_position - first_position)
        return remaining - (now - last_time) if remaining > now - last_time else None

    def close(self) -> None:
        if self._bar is not None:
            self._closed.set()
            self._drawer.join()
            self._describe()
            self._bar.close()

    def _draw_regularly(self, seconds: float) -> None:
        while not self._closed.wait(seconds):
            self._describe()
            self._bar.update(0)

    def _describe(self) -> None:
        now, clock = time.monotonic(), self._bar.format_interval
        remaining = self.remaining_seconds(now)
        count = f"{min(self.done, self.records)}/{self.records}" if self.records else self.done
        times = f"{clock(now - self._started)}<{'?' if remaining is None else clock(remaining)}"
        self._bar.desc, self._bar.n = f"{count} records [{times}] {self.label}", round(self.position, 9)


def tracked(
    items: Iterable[T], total: int, what: str = "", share: float = 1, size: Callable[[T], int] = lambda _: 1
) -> Iterator[T]:
    """Yield the items, and divide a `share` of what is left of the current interval among them.

    `total` is the sum of their sizes, and `what` is its unit, as in "3/40 pairs". The last item's part is left over
    for any further work.
    """
    if (outer := _current.get()) is None:
        yield from items
        return
    progress, started, done = outer.progress, time.monotonic(), 0
    start = max(progress.position, outer.start)
    width = share * (outer.end - start) / (total or 1)
    try:
        for item in items:
            progress.label = f"{outer.label} {done}/{total} {what}" if what and total > 1 else outer.label
            item_start, done = start + done * width, done + size(item)
            if time.monotonic() - started >= _MINOR_LOOP_SECONDS:
                progress.position = max(progress.position, item_start)
            _current.set(_Interval(progress, item_start, start + done * width, progress.label))
            yield item
    finally:
        _current.set(outer)
        progress.label = outer.label
