"""A unit's candidate sources, their relevance φ, and the selection of the top k."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.formulas import FormulaEvaluator
from attrspec.data.values import as_number
from attrspec.errors import RunError
from attrspec.scorers.base import BaseScorer, Request
from attrspec.spec.design import RankingStage, ScorerUse
from attrspec.syntax.expressions import Expr

_BLOCK = 1024
_DECIMALS = 12
"""φ is rounded, so that 0.7 + 0.1 reaches a `min` of 0.8."""


class Candidates(NamedTuple):
    """The sources of one domain that may still enter a unit's set."""

    domain: str
    corpus: Corpus
    rows: Rows
    relevance: NDArray[np.float64]

    def select(self, index: NDArray[np.bool_] | Rows) -> "Candidates":
        return self._replace(rows=self.rows[index], relevance=self.relevance[index])


def unranked(domain: str, corpus: Corpus, rows: Rows) -> Candidates:
    """Return these rows with φ = 1, its value when there is no relevance function."""
    return Candidates(domain, corpus, rows, _ones(len(rows)))


@lru_cache(maxsize=64)
def _ones(count: int) -> NDArray[np.float64]:
    return np.broadcast_to(1.0, count)


class Ranker:
    """Evaluates one relevance function."""

    def __init__(self, ranking: RankingStage, build_scorer: Callable[[ScorerUse], BaseScorer], place: str) -> None:
        self._function, self._description = ranking.function, f"the relevance function at {place}"
        self._scorers = {node: build_scorer(use) for node, use in ranking.scorers.items()}
        self.batched = [node for node, use in ranking.scorers.items() if use.declaration.cost not in ("free", "index")]
        """The scorers that run a model. They score all requests at once, and the others only the rows they must."""

    def relevance(self, requests: Sequence[Request]) -> Iterator[NDArray[np.float64]]:
        """Yield φ for the rows of each request."""
        batched = {node: self._scorers[node].answer(requests) for node in self.batched}
        for index, request in enumerate(requests):
            yield self._evaluate(request, {node: scores[index].values for node, scores in batched.items()})

    def _evaluate(self, request: Request, precomputed: dict[Expr, NDArray[np.float64]]) -> NDArray[np.float64]:
        def score(node: Expr, rows: Rows) -> NDArray[np.float64]:
            if node in precomputed:
                return precomputed[node] if rows is request.rows else precomputed[node][request.rows.searchsorted(rows)]
            return self._scorers[node].answer([request._replace(rows=rows)])[0].values

        evaluation = FormulaEvaluator(request.corpus, request.unit.record, self._description, score)
        values = evaluation.values(self._function, request.rows, as_number)
        if not np.isfinite(values).all():
            source = request.corpus.sources[request.rows[np.isfinite(values).argmin()]]
            raise RunError(source.row.place, f"{self._description} overflows for this source", "rescale its fields")
        return values.round(_DECIMALS)


def top_candidates(parts: list[Candidates], minimum: float | None, top: int | None) -> list[Candidates]:
    """Return the candidates with φ ≥ `minimum` that are among the `top` of all domains. Ties are broken by id."""
    if minimum is not None:
        parts = [part.select(part.relevance >= minimum) for part in parts]
    if top is None:
        return parts
    parts = [_top_k(part, top) for part in parts]
    if len(parts) < 2:
        return parts
    winners = sorted(
        (-relevance, part.corpus.sources[row].id, part.domain, row)
        for part in parts
        for row, relevance in zip(part.rows, part.relevance, strict=True)
    )[:top]
    return [
        part.select(np.isin(part.rows, [row for *_, domain, row in winners if domain == part.domain])) for part in parts
    ]


def _top_k(part: Candidates, k: int) -> Candidates:
    if len(part.rows) <= k:
        return part
    if len(part.rows) > k * _BLOCK:
        # The k-th largest block maximum is a lower bound on the k-th largest value, and few values reach it.
        maxima = np.maximum.reduceat(part.relevance, np.arange(0, len(part.rows), _BLOCK))
        part = part.select(np.flatnonzero(part.relevance >= np.partition(maxima, -k)[-k]))
    kth_largest = np.partition(part.relevance, -k)[-k]
    selected = part.relevance > kth_largest
    selected[np.flatnonzero(part.relevance == kth_largest)[: k - np.count_nonzero(selected)]] = True
    return part.select(selected)
