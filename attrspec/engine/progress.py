"""The progress bar, on stderr."""

import sys
from collections.abc import Callable
from typing import Any


class Progress:
    """Counts finished records, and shows the current stage beside the count."""

    def __init__(self, shown: bool, records: int | None) -> None:
        self.stage = ""
        self.done = 0
        """The number of finished records."""
        self.before_computing: Callable[[], None] | None = None
        """A function to call once, before the first job that is not in the cache. It may print."""
        self.bar: Any = None
        if shown:
            from tqdm import tqdm

            # A log file gets a line now and then, and none from a short run.
            is_terminal = sys.stderr.isatty()
            interval, delay = (0.1, 0) if is_terminal else (15, 15)
            self.bar = tqdm(total=records, unit=" records", leave=not is_terminal, mininterval=interval, delay=delay)
            self.bar.miniters, self.bar.dynamic_miniters, self.bar.smoothing = 0, False, 0

    def computing(self) -> None:
        """Announce that a job is about to be computed."""
        callback, self.before_computing = self.before_computing, None
        if callback:
            if self.bar is not None and not self.bar.leave:
                self.bar.clear()
            callback()

    def jobs(self, done: int, total: int, what: str) -> None:
        """Show the progress within the current stage, such as "3/40 pairs"."""
        self.say(f"{done}/{total} {what}")

    def say(self, text: str) -> None:
        """Show this text beside the bar."""
        if self.bar is not None:
            self.bar.set_postfix_str(f"{self.stage} {text}".strip(), refresh=False)
            self.bar.update(0)

    def records(self, count: int) -> None:
        """Advance the bar by this many finished records."""
        self.done += count
        if self.bar is not None:
            self.bar.set_postfix_str("", refresh=False)
            self.bar.update(count)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
