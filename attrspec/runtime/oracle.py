"""Asks an oracle which pairs are right."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.runtime.execution import BATCH_UNITS, Execution
from attrspec.scorers.base import Request
from attrspec.scorers.labels import Labels
from attrspec.spec.design import ScorerUse

Validity: TypeAlias = NDArray[np.float64]
"""For each pair: 1 if it is valid, 0 if it is not, and NaN if that is not known."""


class Oracle:
    def __init__(self, use: ScorerUse, execution: Execution) -> None:
        self.use, self.execution = use, execution
        written = execution.spec.attributions[str(use.path[1])].oracle
        assert written
        self.sample, self.seed = written.sample, written.seed
        self.scorer = execution.oracles[use.path]
        self.table = self.scorer.table if isinstance(self.scorer, Labels) else None
        self.doubt = ""
        """Why it could not judge a pair that it was asked about, if it could not."""

    @property
    def reads_company(self) -> bool:
        """Whether a pair's score depends on which other sources are asked about with it."""
        return bool(self.use.options.get("joint")) or self.use.options.get("method", "leave_out") != "leave_out"

    def ask(self, requests: Sequence[Request]) -> Iterator[Validity]:
        execution, cutoff = self.execution, self.use.cutoff
        assert cutoff is not None
        step = len(requests) if execution.plan.has_barrier else BATCH_UNITS
        for start in range(0, len(requests), step or 1):
            execution.progress.stage = "oracle"
            for values, _, _, doubt in self.scorer.answer(requests[start : start + step]):
                self.doubt = self.doubt or doubt
                yield np.where(np.isnan(values) | bool(doubt), np.nan, values >= cutoff)
