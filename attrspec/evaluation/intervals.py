"""Estimates a rate from a stratified cluster sample, with a 95% interval from a Bayesian bootstrap.

Each cluster's counts get a random exponential weight, and one pseudo-cluster is added that goes wholly against the
bound in question. For independent pairs of one stratum, this is the exact Clopper–Pearson interval. A percentile
bootstrap lacks the pseudo-cluster, and so has no width when the sample happens to contain no error.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_TAIL = 0.025
_DRAWS = 10_000


class Stratum(NamedTuple):
    """Items of which some were judged at random. Each item adds at most 1 to the hits or to the misses."""

    number: int = 0
    may_hit: bool = True
    may_miss: bool = True


class Observed(NamedTuple):
    """Items of one stratum that were judged."""

    stratum: Stratum
    items: int
    hits: float
    misses: float
    weight: float = 1
    """The inverse of each item's probability of being judged, where that differs within the stratum."""


class Sample:
    """The judged items by cluster, and the number of items in each stratum that were not judged."""

    def __init__(self) -> None:
        self.unseen: Counter[Stratum] = Counter()
        self.clusters: Counter[tuple[Observed, ...]] = Counter()

    def add(self, cluster: Iterable[Observed], count: int = 1) -> None:
        """Add `count` equal clusters. The items of one cluster need not be independent."""
        parts: dict[tuple[Stratum, float], Observed] = {}
        for part in cluster:
            if earlier := parts.get((part.stratum, part.weight)):
                sums = part.items + earlier.items, part.hits + earlier.hits, part.misses + earlier.misses
                part = Observed(part.stratum, *sums, part.weight)
            parts[part.stratum, part.weight] = part
        if parts:
            self.clusters[tuple(sorted(parts.values()))] += count


class Rate(NamedTuple):
    value: float | None
    """hits / (hits + misses), or None if there was neither."""
    low: float
    high: float
    seen: int
    unseen: int


def rate(sample: Sample, at_random: bool = True) -> Rate:
    """Estimate the rate. Unless items are missing `at_random`, the interval is the worst-case (Manski) bounds."""
    strata: dict[Stratum, list[tuple[Observed, int]]] = defaultdict(list, {stratum: [] for stratum in sample.unseen})
    for cluster, count in sample.clusters.items():
        for part in cluster:
            strata[part.stratum].append((part, count))

    # Each of these is a vector (hits, misses).
    observed = np.zeros(2)
    possible = np.zeros(2)  # What the unseen items could add.
    exact = np.zeros(2)  # From the strata that were judged in full.
    unsampled = np.zeros(2)  # What the strata with no judged item could add.
    heaviest = np.zeros(2)  # The pseudo-cluster.
    expansion: dict[Stratum, float] = {}  # For each partly judged stratum, its size over its judged weight.
    seen, unseen = 0, sample.unseen.total()
    for stratum, parts in strata.items():
        items, missing = sum(part.items * count for part, count in parts), sample.unseen[stratum]
        counts = sum(part.hits * count for part, count in parts), sum(part.misses * count for part, count in parts)
        may_add = np.array([stratum.may_hit, stratum.may_miss])
        seen += items
        observed += counts
        possible += may_add * missing
        if items and missing:
            expansion[stratum] = (items + missing) / sum(part.items * part.weight * count for part, count in parts)
            heaviest = np.maximum(heaviest, may_add * expansion[stratum] * max(part.weight for part, _ in parts))
        else:
            exact += counts
            unsampled += may_add * missing
    if not observed.sum():
        return Rate(None, 0, 1, seen, unseen)

    # Clusters with equal weighted totals share one gamma draw, which is the sum of their exponential weights.
    clusters: Counter[tuple[float, float]] = Counter()
    for cluster, count in sample.clusters.items():
        scaled = [(part, expansion[part.stratum] * part.weight) for part in cluster if part.stratum in expansion]
        weighted_hits = sum(part.hits * weight for part, weight in scaled)
        clusters[weighted_hits, sum(part.misses * weight for part, weight in scaled)] += count
    del clusters[0, 0]
    hits, misses = exact + sum(np.multiply(sums, count) for sums, count in clusters.items())
    low = observed[0] / (observed.sum() + possible[1])
    high = (observed[0] + possible[0]) / (observed.sum() + possible[0])
    value = float(np.clip(hits / (hits + misses), low, high))
    if expansion and at_random:
        rng, totals = np.random.default_rng(0), np.tile(exact, (_DRAWS, 1))
        for sums, count in sorted(clusters.items()):
            totals += np.outer(rng.standard_gamma(count, _DRAWS), sums)
        heaviest = np.where(heaviest, np.maximum(heaviest, max(map(sum, clusters), default=0)), 0)
        more_hits, more_misses = (unsampled + np.outer(rng.standard_exponential(_DRAWS), heaviest)).T
        low = max(low, np.quantile(totals[:, 0] / (totals.sum(1) + more_misses), _TAIL))
        high = min(high, np.quantile((totals[:, 0] + more_hits) / (totals.sum(1) + more_hits), 1 - _TAIL))
    return Rate(value, min(float(low), value), max(float(high), value), seen, unseen)
