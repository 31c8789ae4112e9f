"""Asks an oracle which pairs are valid."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.data.domains import View
from attrspec.engine.context import RunContext
from attrspec.engine.executor import BATCH_UNITS
from attrspec.engine.results import RecordResult, UnitResult
from attrspec.progress import tracked
from attrspec.scorers.base import Request
from attrspec.scorers.labels import Label, Labels
from attrspec.spec.design import ScorerUse

Validity: TypeAlias = NDArray[np.float64]
"""For each pair: 1 if it is valid, 0 if it is not, and NaN if that is not known."""


class OracleUnit(NamedTuple):
    """A finished unit, with what it takes to score it again."""

    number: int
    """Its index among all units of the run."""
    unit: Unit
    result: UnitResult
    views: Mapping[str, View]


def oracle_units(context: RunContext, records: Iterable[RecordResult]) -> Iterator[OracleUnit]:
    """Yield the units of these records, which must have their `scorer_units`."""
    for record in records:
        if record.units:
            views = context.views(record.scorer_units[0].record)
            pairs = zip(record.scorer_units, record.units, strict=True)
            for number, (unit, result) in enumerate(pairs, record.first_unit):
                yield OracleUnit(number, unit, result, views)


class OracleJudge:
    """One set's oracle, with its sampling settings."""

    def __init__(self, use: ScorerUse, context: RunContext) -> None:
        self.use, self.context = use, context
        settings = context.spec.attributions[str(use.path[1])].oracle
        assert settings
        self.sample, self.seed = settings.sample, settings.seed
        self._scorer = context.oracles[use.path]
        self.table = self._scorer.table if isinstance(self._scorer, Labels) else None
        self.untested = ""
        """Why it could not judge a pair that it was asked about, if that happened."""

    def ask(self, requests: Sequence[Request]) -> Iterator[Validity]:
        cutoff = self.use.cutoff
        assert cutoff is not None
        step = len(requests) if self.context.plan.has_barrier else BATCH_UNITS
        starts = range(0, len(requests), step or 1)
        for start in tracked(starts, len(starts)):
            for scores in self._scorer.answer(requests[start : start + step]):
                self.untested = self.untested or scores.untested
                yield np.where(np.isnan(scores.values) | bool(scores.untested), np.nan, scores.values >= cutoff)

    def accepts(self, label: Label) -> bool:
        assert self.use.cutoff is not None
        return label.value is not None and label.value >= self.use.cutoff

    @property
    def scores_jointly(self) -> bool:
        """Whether a pair's score depends on which other sources are in its request."""
        return bool(self.use.options.get("joint")) or self.use.options.get("method", "leave_out") != "leave_out"

    @cached_property
    def bias(self) -> str:
        """Why the judged pairs are not a random sample, or an empty string. Read it only after the last `ask`."""
        if self.untested or not self.table:
            return self.untested
        if not (self.use.options["complete"] or self.is_random_sample):
            return "its table has rows without `stands_for`, and so is not a random sample"
        if self.table.stale or any(label.value is None for label in self._labels):
            return "some rows of its table have no label that can be used"
        return ""

    @cached_property
    def lacks_labels(self) -> bool:
        """Whether its table labels none of the run's records. With `complete`, every pair would then be invalid."""
        return bool(self.table) and all(label.value is None for label in self._labels)

    @cached_property
    def is_random_sample(self) -> bool:
        """Whether its table has sampling weights, as one from `calibrate --sample` does."""
        return bool(self._labels) and all(label.sampling_weight for label in self._labels)

    @cached_property
    def _labels(self) -> list[Label]:
        """The table's labels for the records of this run."""
        if not self.table:
            return []
        absent = set(self.table.absent)
        return [label for record, labels in self.table.by_record.items() if record not in absent for label in labels]
