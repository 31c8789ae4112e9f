"""`labels`."""

import math
from collections.abc import Sequence

import numpy as np

from attrspec.data.files import spec_files
from attrspec.data.labels import LabelTable
from attrspec.scorers.base import Context, Request, Scorer, Scores
from attrspec.spec.design import ScorerUse


class Labels(Scorer):
    """As an oracle it gives NaN for a pair that it does not know. Elsewhere, the table is all that it credits."""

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
        for source, label in self.table.of(unit, domain).items():
            if source in corpus.row_of:
                row = corpus.row_of[source]
                if stale := label.is_stale(unit.claim, corpus.sources[row].text):
                    self.table.stale[label.place] = None
                values[row] = self.blank if label.value is None or stale else label.value
        return Scores(values[rows])
