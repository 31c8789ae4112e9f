"""Orders a unit's pairs by how likely they are to be right, and draws a sample that is spread over that order.

Stratum 0 is the set. The pairs outside it stand in bands that grow fourfold: the first 2, up to 8, up to 32, and so on.
A uniform sample would be spent on the last band, where a miss is least likely.
"""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Rows

_EDGES = np.array([0, *(2 * 4 ** np.arange(16))])
"""Of the bands."""


class Extent(NamedTuple):
    """How many pairs a unit has. Those of the set have the first ranks."""

    inside: int
    total: int

    def strata(self, ranks: Rows) -> NDArray[np.intp]:
        return _EDGES.searchsorted(ranks - self.inside, side="right")


def draw(extents: Iterable[Extent], size: int, seed: int, whole_units: bool) -> dict[int, dict[int, float]] | None:
    """For each unit that is drawn from, the ranks to judge, and how many pairs each stands for. None is all pairs.

    With `whole_units`, a unit's pairs in the set are drawn together.
    """
    inside, total = np.fromiter(chain.from_iterable(extents), np.int64).reshape(-1, 2).T
    if size >= total.sum():
        return None

    def ranks(stratum: int) -> tuple[Rows, Rows]:
        """For each unit, the stratum's first rank and its number of pairs."""
        start, end = (np.minimum(inside + _EDGES[stratum + step], total) for step in (-1, 0))
        return (start, end - start) if stratum else (np.zeros_like(inside), inside)

    sizes = Counter({stratum: int(ranks(stratum)[1].sum()) for stratum in range(len(_EDGES))})
    chance, drawn = random.Random(seed), defaultdict[int, dict[int, float]](dict)
    for stratum, count in sorted(_allocate(+sizes, size).items()):
        starts, lengths = ranks(stratum)
        chosen = (_units if whole_units and stratum == 0 else _pairs)(lengths, count, chance)
        for unit, place in chosen:
            drawn[unit][int(starts[unit]) + place] = sizes[stratum] / len(chosen)
    return dict(drawn)


def _pairs(lengths: Rows, count: int, chance: random.Random) -> list[tuple[int, int]]:
    ends = lengths.cumsum()
    indexes = np.array(chance.sample(range(ends[-1]), count))
    units = ends.searchsorted(indexes, side="right")
    return list(zip(units.tolist(), (indexes - ends[units] + lengths[units]).tolist(), strict=True))


def _units(lengths: Rows, count: int, chance: random.Random) -> list[tuple[int, int]]:
    chosen: list[tuple[int, int]] = []
    for unit in chance.sample(range(len(lengths)), len(lengths)):
        chosen += [(unit, place) for place in range(lengths[unit])] if len(chosen) < count else []
    return chosen


def _allocate(sizes: Counter[int], budget: int) -> Counter[int]:
    """Half for the set, and the rest evenly for the bands. What one has no room for goes to the others."""
    counts: Counter[int] = Counter()
    waiting = [(0.0, stratum) for stratum in sorted(sizes)]
    for _ in range(min(budget, sizes.total())):
        _, stratum = heapq.heappop(waiting)
        counts[stratum] += 1
        if counts[stratum] < sizes[stratum]:
            heapq.heappush(waiting, (counts[stratum] / (1 if stratum else max(len(sizes) - 1, 1)), stratum))
    return counts
