"""A unit's candidate sources, their relevance φ, and the selection of the top k."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.formulas import FormulaEvaluator
from attrspec.data.values import as_number
from attrspec.errors import RunError
from attrspec.rules.relevance import value_range
from attrspec.scorers.base import BaseScorer, Request
from attrspec.scorers.retrieval import LexicalScorer
from attrspec.spec.design import RankingStage, ScorerUse
from attrspec.syntax.expressions import Expr

_MIN_PRUNED_ROWS = 8192
"""With fewer candidates than this, going through all of them is as fast as ruling some out first."""
_PROBED_PER_TOP = 8
"""For each place in the top, φ is first computed for this many of the rows with the highest lexical scores."""
_SCORE_STEPS = 4096
"""The bound on φ is computed for lexical scores that are multiples of 1 / `_SCORE_STEPS`."""
_BLOCKS_PER_TOP = 4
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
        self._ranking, self._highest_relevance = ranking, cache(partial(_highest_relevance, ranking))

    def contenders(self, requests: Sequence[Request]) -> Iterator[Candidates]:
        """Yield each request's rows with their φ, leaving out some that cannot be within `min` and `top`."""
        for node, scorer in self._scorers.items() if self._ranking.narrows and not self.batched else ():
            if isinstance(scorer, LexicalScorer):
                return map(partial(self._pruned, node, scorer), requests)
        return map(_ranked, requests, self.relevance(requests))

    def relevance(self, requests: Sequence[Request]) -> Iterator[NDArray[np.float64]]:
        """Yield φ for the rows of each request."""
        batched = {node: self._scorers[node].answer(requests) for node in self.batched}
        for index, request in enumerate(requests):
            yield self._evaluate(request, {node: scores[index].values for node, scores in batched.items()})

    def _pruned(self, node: Expr, scorer: LexicalScorer, request: Request) -> Candidates:
        """Compute φ for the rows with the best lexical scores, and then for any others that could still beat those."""
        rows, top, minimum = request.rows, self._ranking.top, self._ranking.min or 0
        if len(rows) < _MIN_PRUNED_ROWS:
            return _ranked(request, self._evaluate(request, {}))
        # A source that lacks a field of the function is an error, whatever its rank.
        request.corpus.derived((Ranker, self._ranking.function), lambda: len(self._evaluate(request, {})))
        levels, step = scorer.upper_bounds(request)

        def from_level(level: float) -> Candidates:
            kept = request._replace(rows=rows[(levels >= level).nonzero()])
            return _ranked(kept, self._evaluate(kept, {}))

        def level_to_reach(relevance: float) -> int:
            highest = partial(self._highest_relevance, node)
            steps = bisect_left(range(_SCORE_STEPS + 1), relevance - 10**-_DECIMALS, key=highest)
            return int(max(steps - 1, 0) / _SCORE_STEPS / step)

        if top is None:
            return from_level(level_to_reach(minimum))
        probed = from_level(lowest_probed := _at_most_kth_largest(levels, _PROBED_PER_TOP * top))
        needed = level_to_reach(max(_at_most_kth_largest(probed.relevance, top), minimum))
        return probed if needed >= lowest_probed else from_level(needed)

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


def _ranked(request: Request, relevance: NDArray[np.float64]) -> Candidates:
    return Candidates(request.domain, request.corpus, request.rows, relevance)


def _highest_relevance(ranking: RankingStage, scorer: Expr, steps: int) -> float:
    """Return an upper bound on φ for any source that this scorer gives at most `steps` / `_SCORE_STEPS`."""
    return value_range(ranking.function, ranking, {scorer: (0, steps / _SCORE_STEPS)})[1]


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
    if len(part.rows) >= _MIN_PRUNED_ROWS:
        part = part.select(np.flatnonzero(part.relevance >= _at_most_kth_largest(part.relevance, k)))
    kth_largest = np.partition(part.relevance, -k)[-k]
    selected = part.relevance > kth_largest
    selected[np.flatnonzero(part.relevance == kth_largest)[: k - np.count_nonzero(selected)]] = True
    return part.select(selected)


def _at_most_kth_largest(values: NDArray[Any], k: int) -> float:
    """Return the k-th largest of the maxima of blocks. At least k values reach it, if there are k, but few more."""
    block = max(len(values) // (_BLOCKS_PER_TOP * k), 1)
    maxima = np.maximum.reduceat(values, np.arange(0, len(values), block))
    bound: float = np.sort(maxima)[-k:].item(0)
    return bound
