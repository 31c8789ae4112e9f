"""A runner that reads the store, and prices what it lacks. It computes and stores nothing."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from attrspec.engine.job_runner import Jobs, job_keys, task_folder
from attrspec.engine.progress import Progress
from attrspec.estimate.guesses import UnknownError
from attrspec.estimate.meter import CostMeter, Work
from attrspec.estimate.prices import PRICES
from attrspec.scorers.job import Items, Settings, Task
from attrspec.spec.design import Design
from attrspec.store.job_cache import Store


class UnpricedError(Exception):
    """The task has no price of its own."""


class DryJobs(Jobs):
    def __init__(self, design: Design, device: str | None, cache: Path | None) -> None:
        # Nothing is sent, so a reviewer need not trust a host to learn what it would get.
        super().__init__(device, cache, _hosts(design), Progress(shown=False, records=None))
        self.meter = CostMeter(device)
        self.accounts: dict[Hashable, Work] = defaultdict(Work)
        self.asked = self.guesses = 0
        """Items."""
        self.saved = 0.0
        """The seconds that the cached jobs took."""
        self._finished = Store(cache if cache and cache.is_dir() else None)
        self._seen: set[bytes] = set()
        self._probing = False
        self._last: tuple[Callable[[], None], int] = (lambda: None, 1)

    def charge_to(self, account: Hashable) -> None:
        self.meter.work = self.accounts[account]

    def holds(self, ask: Callable[[], object]) -> bool:
        """Whether the store has every job that `ask` asks for. Nothing is charged."""
        self._probing = True
        try:
            ask()
        except UnknownError:
            return False
        finally:
            self._probing = False
        return True

    def run(self, task: Task, settings: Settings, items: Items) -> list[Any]:
        keys, price = job_keys(task, settings, items), PRICES.get(task)
        wanted = dict(zip(keys, items, strict=True))
        done = self._finished.get(wanted)
        if self._probing:
            if len(done) < len(wanted):
                raise UnknownError
            return [done[key].result for key in keys]
        found, missing = done.keys() - self._seen, {key: own for key, own in wanted.items() if key not in done}
        self.meter.work.cached += self.meter.scaled(len(found))
        self.saved += self.meter.scale * sum(done[key].seconds for key in found)
        self._seen |= found
        self.asked, self.guesses = self.asked + len(items), self.guesses + len(missing)
        if not missing:
            return [done[key].result for key in keys]
        if price is None:
            raise UnpricedError
        new = [item for key, item in missing.items() if key not in self._seen]
        self._seen.update(missing)

        def charge() -> None:
            if new:
                self.meter.work.calls += self.meter.scaled(len(new))
                price.charge(self.meter, settings, new, self.cache and task_folder(self.cache, task))

        charge()
        self._last = charge, len(items)
        return [done[key].result if key in done else price.guess(self.meter, settings, wanted[key]) for key in keys]

    def remembered(self, key: object, compute: Callable[[], Any]) -> Any:
        return compute()

    def charge_rest(self, count: int) -> None:
        """For this many items that a scorer did not get to ask for, at the rate of those that stopped it."""
        charge, items = self._last
        with self.meter.times(count / items):
            charge()

    def close(self) -> None:
        self._finished.close()


def _hosts(design: Design) -> list[str]:
    model = design.spec.model
    urls = [design.spec.units.endpoint, model.endpoint.url if model and model.endpoint else None]
    return [urlsplit(url).netloc for url in [*urls, *(use.options.get("endpoint") for use in design.scorers)] if url]
