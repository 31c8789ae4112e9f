"""Estimates a rate from a stratified sample of clusters, with a 95% interval.

Each cluster's counts get a random exponential weight, and one more cluster is added that goes wholly against the bound
in question. For independent pairs of one stratum that is the exact interval of Clopper and Pearson. A percentile
bootstrap lacks that cluster, and so has no width where the sample happens to hold no error.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

_TAIL = 0.025
_DRAWS = 10_000


class Seen(NamedTuple):
    """Items that were judged. Those of one cluster need not be independent."""

    cluster: Hashable
    items: int
    hits: float
    misses: float
    weight: float = 1
    """Inversely as the chance of each to be judged, where that differs within the stratum."""


@dataclass
class Stratum:
    """Items of which some were judged at random. Each adds at most 1 to the hits or to the misses."""

    may_hit: bool = True
    may_miss: bool = True
    unseen: int = 0
    seen: list[Seen] = field(default_factory=list)


class Rate(NamedTuple):
    value: float | None
    """hits / (hits + misses). None if neither was seen."""
    low: float
    high: float
    seen: int
    unseen: int


def rate(strata: Iterable[Stratum], at_random: bool = True) -> Rate:
    """Unless the items were left unseen `at_random`, the interval is all that the rate could be."""
    known, unknown = np.zeros(2), np.zeros(2)
    whole, blind, heaviest = np.zeros(2), np.zeros(2), np.zeros(2)
    clusters: dict[Hashable, list[float]] = defaultdict(lambda: [0.0, 0.0])
    seen = unseen = 0
    for stratum in strata:
        items, may = sum(own.items for own in stratum.seen), np.array([stratum.may_hit, stratum.may_miss])
        counts = sum(own.hits for own in stratum.seen), sum(own.misses for own in stratum.seen)
        seen, unseen = seen + items, unseen + stratum.unseen
        known += counts
        unknown += may * stratum.unseen
        if not (items and stratum.unseen):
            whole += counts
            blind += may * stratum.unseen
            continue
        scale = (items + stratum.unseen) / sum(own.items * own.weight for own in stratum.seen)
        heaviest = np.maximum(heaviest, may * scale * max(own.weight for own in stratum.seen))
        for cluster, _, hits, misses, weight in stratum.seen:
            clusters[cluster][0] += scale * weight * hits
            clusters[cluster][1] += scale * weight * misses
    if not known.sum():
        return Rate(None, 0, 1, seen, unseen)

    alike = Counter((hits, misses) for hits, misses in clusters.values() if hits or misses)
    hits, misses = whole + sum(np.multiply(own, count) for own, count in alike.items())
    low, high = known[0] / (known.sum() + unknown[1]), (known[0] + unknown[0]) / (known.sum() + unknown[0])
    value = float(np.clip(hits / (hits + misses), low, high))
    if clusters and at_random:
        chance, totals = np.random.default_rng(0), np.tile(whole, (_DRAWS, 1))
        for own, count in sorted(alike.items()):
            totals += np.outer(chance.standard_gamma(count, _DRAWS), own)
        heaviest = np.where(heaviest, np.maximum(heaviest, max(map(sum, alike), default=0)), 0)
        more_hits, more_misses = (blind + np.outer(chance.standard_exponential(_DRAWS), heaviest)).T
        low = max(low, np.quantile(totals[:, 0] / (totals.sum(1) + more_misses), _TAIL))
        high = min(high, np.quantile((totals[:, 0] + more_hits) / (totals.sum(1) + more_hits), 1 - _TAIL))
    return Rate(value, min(float(low), value), max(float(high), value), seen, unseen)
