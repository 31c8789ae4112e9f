"""`labels`."""

import math
from collections.abc import Sequence

import numpy as np

from attrspec.files.data_file import spec_files
from attrspec.scorers.base import BaseScorer, Context, Request, Scores
from attrspec.scorers.label_table import LabelTable
from attrspec.spec.design import ScorerUse

_UNLABELLED = "the table has no label for the unit; with `complete: true` that means that it has no source"


class Labels(BaseScorer):
    """As an oracle it gives NaN for a pair that it does not know. Elsewhere, the table is all that it credits.

    As an evaluator it leaves a unit untested if the table neither accepts a source for it nor shows that it has none.
    """

    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        at, origin = (*use.path, "path"), context.origin
        listing = spec_files(origin, at, self.options["path"], self.options.get("encoding"))
        self.table = LabelTable(listing.files)
        self.blank = math.nan if use.role == "oracle" else 0.0
        self.unlisted = 0.0 if self.options["complete"] else self.blank

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [self._scores(request) for request in requests]

    def _scores(self, request: Request) -> Scores:
        unit, corpus, rows, domain = request
        values = np.full(len(corpus.sources), self.unlisted)
        is_reviewed, is_pending = self.options["complete"], False
        for source, label in self.table.of(unit, domain).items():
            if source in corpus.row_of:
                row = corpus.row_of[source]
                if stale := label.is_stale(unit.claim, corpus.sources[row].text):
                    self.table.stale[label.place] = None
                if label.value is None or stale:
                    values[row], is_pending = self.blank, True
                else:
                    values[row], is_reviewed = label.value, True
        cutoff = self.use.cutoff
        if self.use.role != "evaluator" or cutoff is None or (values >= cutoff).any():
            return Scores(values[rows])
        if is_pending:
            return Scores(values[rows], untested="a label of the unit is blank, or its claim or source has changed")
        if any((label.value or 0) >= cutoff for label in self.table.strays.get(unit.record.id, ())):
            return Scores(values[rows], untested="a valid label of the record names none of its units or sources")
        return Scores(values[rows], untested="" if is_reviewed else _UNLABELLED)
