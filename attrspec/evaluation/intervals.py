"""Estimates a rate from a stratified sample of clusters, with a 95% interval.

Each cluster's counts get a random exponential weight, and one more cluster is added that goes wholly against the bound
in question. For independent pairs of one stratum that is the exact interval of Clopper and Pearson. A percentile
bootstrap lacks that cluster, and so has no width where the sample happens to hold no error.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_TAIL = 0.025
_DRAWS = 10_000


class Stratum(NamedTuple):
    """Items of which some were judged at random. Each adds at most 1 to the hits or to the misses."""

    number: int = 0
    may_hit: bool = True
    may_miss: bool = True


class Observed(NamedTuple):
    """Items that were judged."""

    stratum: Stratum
    items: int
    hits: float
    misses: float
    weight: float = 1
    """Inversely as the chance of each to be judged, where that differs within the stratum."""


class Sample:
    def __init__(self) -> None:
        self.unseen: Counter[Stratum] = Counter()
        self.clusters: Counter[tuple[Observed, ...]] = Counter()
        """Like ones are only counted."""

    def add(self, cluster: Iterable[Observed], count: int = 1) -> None:
        """The items of one cluster need not be independent."""
        parts: dict[tuple[Stratum, float], Observed] = {}
        for seen in cluster:
            if earlier := parts.get((seen.stratum, seen.weight)):
                sums = seen.items + earlier.items, seen.hits + earlier.hits, seen.misses + earlier.misses
                seen = Observed(seen.stratum, *sums, seen.weight)
            parts[seen.stratum, seen.weight] = seen
        if parts:
            self.clusters[tuple(sorted(parts.values()))] += count


class Rate(NamedTuple):
    value: float | None
    """hits / (hits + misses). None if neither was seen."""
    low: float
    high: float
    seen: int
    unseen: int


def rate(sample: Sample, at_random: bool = True) -> Rate:
    """Unless the items were left unseen `at_random`, the interval is all that the rate could be."""
    strata: dict[Stratum, list[tuple[Observed, int]]] = defaultdict(list, {stratum: [] for stratum in sample.unseen})
    for cluster, count in sample.clusters.items():
        for own in cluster:
            strata[own.stratum].append((own, count))
    known, unknown, whole, blind, heaviest = np.zeros((5, 2))
    scales: dict[Stratum, float] = {}
    seen, unseen = 0, sample.unseen.total()
    for stratum, judged in strata.items():
        items, left = sum(own.items * count for own, count in judged), sample.unseen[stratum]
        counts = sum(own.hits * count for own, count in judged), sum(own.misses * count for own, count in judged)
        may = np.array([stratum.may_hit, stratum.may_miss])
        seen += items
        known += counts
        unknown += may * left
        if items and left:
            scales[stratum] = (items + left) / sum(own.items * own.weight * count for own, count in judged)
            heaviest = np.maximum(heaviest, may * scales[stratum] * max(own.weight for own, _ in judged))
        else:
            whole += counts
            blind += may * left
    if not known.sum():
        return Rate(None, 0, 1, seen, unseen)

    alike: Counter[tuple[float, float]] = Counter()
    for cluster, count in sample.clusters.items():
        scaled = [(own, scales[own.stratum] * own.weight) for own in cluster if own.stratum in scales]
        alike[sum(own.hits * by for own, by in scaled), sum(own.misses * by for own, by in scaled)] += count
    del alike[0, 0]
    hits, misses = whole + sum(np.multiply(own, count) for own, count in alike.items())
    low, high = known[0] / (known.sum() + unknown[1]), (known[0] + unknown[0]) / (known.sum() + unknown[0])
    value = float(np.clip(hits / (hits + misses), low, high))
    if scales and at_random:
        chance, totals = np.random.default_rng(0), np.tile(whole, (_DRAWS, 1))
        for sums, count in sorted(alike.items()):
            totals += np.outer(chance.standard_gamma(count, _DRAWS), sums)
        heaviest = np.where(heaviest, np.maximum(heaviest, max(map(sum, alike), default=0)), 0)
        more_hits, more_misses = (blind + np.outer(chance.standard_exponential(_DRAWS), heaviest)).T
        low = max(low, np.quantile(totals[:, 0] / (totals.sum(1) + more_misses), _TAIL))
        high = min(high, np.quantile((totals[:, 0] + more_hits) / (totals.sum(1) + more_hits), 1 - _TAIL))
    return Rate(value, min(float(low), value), max(float(high), value), seen, unseen)
