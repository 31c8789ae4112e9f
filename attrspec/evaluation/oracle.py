"""Asks an oracle which pairs are right."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.engine.executor import BATCH_UNITS, Execution
from attrspec.scorers.base import Request
from attrspec.scorers.label_table import Label
from attrspec.scorers.labels import Labels
from attrspec.spec.design import ScorerUse

Validity: TypeAlias = NDArray[np.float64]
"""For each pair: 1 if it is valid, 0 if it is not, and NaN if that is not known."""


class OracleJudge:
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

    @cached_property
    def bias(self) -> str:
        """Once it has been asked: why the pairs that it judged say nothing of the others, if they do not."""
        if self.doubt or not self.table:
            return self.doubt
        if not (self.use.options["complete"] or self.is_drawn):
            return "its table has rows without `stands_for`, and so is not a random sample"
        if self.table.stale or any(label.value is None for label in self._labels):
            return "some rows of its table have no label that can be used"
        return ""

    @cached_property
    def lacks_labels(self) -> bool:
        """Whether its table labels none of the run's records. With `complete` it would call every pair false."""
        return bool(self.table) and all(label.value is None for label in self._labels)

    @cached_property
    def is_drawn(self) -> bool:
        """Whether its table is a random sample, as `calibrate --sample` draws one."""
        return bool(self._labels) and all(label.stands_for for label in self._labels)

    def accepts(self, label: Label) -> bool:
        assert self.use.cutoff is not None
        return label.value is not None and label.value >= self.use.cutoff

    def ask(self, requests: Sequence[Request]) -> Iterator[Validity]:
        execution, cutoff = self.execution, self.use.cutoff
        assert cutoff is not None
        step = len(requests) if execution.plan.has_barrier else BATCH_UNITS
        for start in range(0, len(requests), step or 1):
            execution.progress.stage = "oracle"
            for values, _, _, doubt in self.scorer.answer(requests[start : start + step]):
                self.doubt = self.doubt or doubt
                yield np.where(np.isnan(values) | bool(doubt), np.nan, values >= cutoff)

    @cached_property
    def _labels(self) -> list[Label]:
        """Those of the run's records."""
        if not self.table:
            return []
        absent = set(self.table.absent)
        return [label for record, own in self.table.by_record.items() if record not in absent for label in own]
