"""The sources that are still in the running for a unit, and the choice of the best by φ."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, Rows
from attrspec.engine.pairs import PairSet, ScoredPair

_BLOCK = 1024


class Candidates(NamedTuple):
    """A unit has one of these for each domain that its sources come from."""

    domain: str
    corpus: Corpus
    rows: Rows
    relevance: NDArray[np.float64]

    def keep(self, chosen: NDArray[np.bool_] | Rows) -> "Candidates":
        return self._replace(rows=self.rows[chosen], relevance=self.relevance[chosen])


def unranked(domain: str, corpus: Corpus, rows: Rows) -> Candidates:
    """With no relevance function, φ is 1."""
    return Candidates(domain, corpus, rows, _ones(len(rows)))


@lru_cache(maxsize=64)
def _ones(count: int) -> NDArray[np.float64]:
    return np.broadcast_to(1.0, count)


def from_pairs(pairs: PairSet) -> list[Candidates]:
    by_domain: dict[str, list[ScoredPair]] = defaultdict(list)
    for pair in sorted(pairs.values(), key=lambda pair: (pair.domain, pair.row)):
        by_domain[pair.domain].append(pair)
    return [
        Candidates(domain, own[0].corpus, np.array([p.row for p in own]), np.array([p.relevance for p in own]))
        for domain, own in by_domain.items()
    ]


def best(parts: list[Candidates], floor: float | None, top: int | None) -> list[Candidates]:
    """Those with φ of at least `floor` that are among the `top`. Ties break by id."""
    if floor is not None:
        parts = [part.keep(part.relevance >= floor) for part in parts]
    if top is None:
        return parts
    parts = [_top(part, top) for part in parts]
    if len(parts) < 2:
        return parts
    ranked = sorted(
        (-relevance, part.corpus.sources[row].id, part.domain, row)
        for part in parts
        for row, relevance in zip(part.rows, part.relevance, strict=True)
    )
    return [part.keep(np.isin(part.rows, [row for *_, at, row in ranked[:top] if at == part.domain])) for part in parts]


def _top(part: Candidates, top: int) -> Candidates:
    if len(part.rows) <= top:
        return part
    if len(part.rows) > top * _BLOCK:
        # So many blocks reach this floor, and few others do.
        highest = np.maximum.reduceat(part.relevance, np.arange(0, len(part.rows), _BLOCK))
        part = part.keep(np.flatnonzero(part.relevance >= np.partition(highest, -top)[-top]))
    last = np.partition(part.relevance, -top)[-top]
    chosen = part.relevance > last
    chosen[np.flatnonzero(part.relevance == last)[: top - np.count_nonzero(chosen)]] = True
    return part.keep(chosen)
