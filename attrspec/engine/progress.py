"""The progress bar, on stderr."""

import sys
from collections.abc import Callable
from typing import Any


class Progress:
    def __init__(self, shown: bool, records: int | None) -> None:
        self.stage = ""
        self.done = 0
        """Records."""
        self.before_computing: Callable[[], None] | None = None
        """Called once, before the first job that the store lacks. It may print."""
        self.bar: Any = None
        if shown:
            from tqdm import tqdm

            # A log gets a line now and then, and none from a short run.
            live = sys.stderr.isatty()
            pace = 0.1 if live else 15
            self.bar = tqdm(total=records, unit=" records", leave=not live, mininterval=pace, delay=0 if live else pace)
            self.bar.miniters, self.bar.dynamic_miniters, self.bar.smoothing = 0, False, 0

    def computing(self) -> None:
        call, self.before_computing = self.before_computing, None
        if call:
            if self.bar is not None and not self.bar.leave:
                self.bar.clear()
            call()

    def jobs(self, done: int, total: int, what: str) -> None:
        self.say(f"{done}/{total} {what}")

    def say(self, text: str) -> None:
        if self.bar is not None:
            self.bar.set_postfix_str(f"{self.stage} {text}".strip(), refresh=False)
            self.bar.update(0)

    def records(self, count: int) -> None:
        self.done += count
        if self.bar is not None:
            self.bar.set_postfix_str("", refresh=False)
            self.bar.update(count)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
