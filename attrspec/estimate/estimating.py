"""Makes an estimate: in full for `plan`, or for `run` in a small share of its time."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from attrspec.data.domains import Domains
from attrspec.data.records import Record
from attrspec.engine.plan import Plan
from attrspec.estimate.dry_jobs import DryJobs
from attrspec.estimate.dry_run import DryRun
from attrspec.estimate.estimate import Estimate, estimate_of

# A quick estimate may take this long, and this share of the work that it has found.
_GRACE_SECONDS, _SHARE = 0.25, 0.05
_MOST_LISTED = 1_000_000


class Estimator(NamedTuple):
    plan: Plan
    domains: Domains
    device: str | None
    cache: Path | None

    def full(self, records: Iterable[Record], started: float) -> Estimate:
        """`started` is the `perf_counter` from before any file was read."""
        listed = list(records)
        with closing(self._jobs()) as jobs:
            run = DryRun(self.plan, self.domains, jobs, generous=False)
            reading = time.perf_counter() - started
            run.go(listed)
        found = estimate_of(run, reading)
        if _later_work_depends_on_guesses(run, found):
            with closing(self._jobs()) as jobs:
                generous = DryRun(self.plan, self.domains, jobs, generous=True)
                generous.go(listed)
            most = estimate_of(generous, reading).work
            found.most = most if most.calls > found.work.calls else None
        return found

    def quick(self, records: Iterable[Record], done: int) -> Estimate:
        """Of the records after the first `done`. A plan that retrains has to see them all."""
        started, partial = time.perf_counter(), False

        def while_worthwhile() -> Iterator[Record]:
            nonlocal partial
            for record in islice(records, done, None):
                allowed = _GRACE_SECONDS + _SHARE * sum(work.seconds for work in jobs.accounts.values())
                if partial := not self.plan.has_barrier and time.perf_counter() - started > allowed:
                    return
                yield record

        with closing(self._jobs()) as jobs:
            run = DryRun(self.plan, self.domains, jobs, generous=False)
            run.go(while_worthwhile())
        found = estimate_of(run, 0)
        found.partial = partial
        return found

    def _jobs(self) -> DryJobs:
        return DryJobs(self.plan.design, self.device, self.cache)


def _later_work_depends_on_guesses(run: DryRun, found: Estimate) -> bool:
    """And there are few enough pairs to list them all."""
    doubtful = (step for step in found.steps if not step.exact)
    feeds = any(step.kind in ("within", "rank", "oracle") for step in doubtful)
    return feeds and sum(own.pairs for own in run.stand_ins if own.use.role != "relevance") <= _MOST_LISTED
