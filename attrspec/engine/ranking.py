"""Computes φ."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Rows
from attrspec.data.formulas import Evaluation
from attrspec.data.values import as_number
from attrspec.errors import RunError
from attrspec.scorers.base import BaseScorer, Request
from attrspec.spec.design import Ranking, ScorerUse
from attrspec.syntax.expressions import Expr

# So that 0.7 + 0.1 reaches a `min` of 0.8.
_DECIMALS = 12


class Ranker:
    def __init__(self, ranking: Ranking, build: Callable[[ScorerUse], BaseScorer], place: str) -> None:
        self.function, self.place = ranking.function, place
        self.scorers = {node: build(use) for node, use in ranking.scorers.items()}
        self.batched = [node for node, use in ranking.scorers.items() if use.declaration.cost not in ("free", "index")]

    def relevance(self, requests: Sequence[Request]) -> Iterator[NDArray[np.float64]]:
        """A model scores all requests in one go. Any other scorer is asked only for the rows that reach it."""
        batched = {node: self.scorers[node].answer(requests) for node in self.batched}
        for index, request in enumerate(requests):
            yield self._of(request, {node: answers[index].values for node, answers in batched.items()})

    def _of(self, request: Request, ready: dict[Expr, NDArray[np.float64]]) -> NDArray[np.float64]:
        def score(node: Expr, rows: Rows) -> NDArray[np.float64]:
            if node in ready:
                return ready[node] if rows is request.rows else ready[node][request.rows.searchsorted(rows)]
            return self.scorers[node].answer([request._replace(rows=rows)])[0].values

        what = f"the relevance function at {self.place}"
        evaluation = Evaluation(request.corpus, request.unit.record, what, score)
        values = evaluation.values(self.function, request.rows, as_number)
        if not np.isfinite(values).all():
            source = request.corpus.sources[request.rows[np.isfinite(values).argmin()]]
            raise RunError(source.row.place, f"{what} overflows for this source", "rescale its fields")
        return values.round(_DECIMALS)
