"""Orders a unit's pairs by how likely they are to be right, and draws a sample that is spread over that order.

Stratum 0 is the set. The pairs outside it stand in bands that grow fourfold: the first 2, up to 8, up to 32, and so on.
A uniform sample would be spent on the last band, where a miss is least likely.
"""

import heapq
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Rows

_BAND_ENDS = 2 * 4 ** np.arange(16)


class Extent(NamedTuple):
    """How many pairs a unit has. Those of the set have the first ranks."""

    inside: int
    total: int

    def strata(self, ranks: Rows) -> NDArray[np.intp]:
        return np.where(ranks < self.inside, 0, 1 + _BAND_ENDS.searchsorted(ranks - self.inside, side="right"))

    def bands(self) -> list[range]:
        """The ranks of each stratum."""
        ends = [self.inside, *(self.inside + end for end in _BAND_ENDS.tolist() if self.inside + end < self.total)]
        return list(map(range, [0, *ends], [*ends, self.total]))


def draw(extents: Sequence[Extent], size: int, seed: int, whole_units: bool) -> list[dict[int, float]]:
    """For each unit, the ranks to judge, and how many pairs each stands for.

    With `whole_units`, a unit's pairs in the set are drawn together.
    """
    chance, bands = random.Random(seed), [extent.bands() for extent in extents]
    sizes: Counter[int] = Counter()
    for own in bands:
        sizes.update(dict(enumerate(map(len, own))))
    drawn: list[dict[int, float]] = [{} for _ in extents]
    for stratum, count in sorted(_allocate(+sizes, size).items()):
        ranks = [own[stratum] if stratum < len(own) else range(0) for own in bands]
        chosen = (_units if whole_units and stratum == 0 else _pairs)(ranks, count, chance)
        for unit, rank in chosen:
            drawn[unit][rank] = sizes[stratum] / len(chosen)
    return drawn


def _pairs(ranks: Sequence[range], count: int, chance: random.Random) -> list[tuple[int, int]]:
    ends = list(accumulate(map(len, ranks)))
    located = ((bisect_right(ends, index), index) for index in chance.sample(range(ends[-1]), count))
    return [(unit, ranks[unit][index - ends[unit]]) for unit, index in located]


def _units(ranks: Sequence[range], count: int, chance: random.Random) -> list[tuple[int, int]]:
    chosen: list[tuple[int, int]] = []
    for unit in chance.sample(range(len(ranks)), len(ranks)):
        chosen += [(unit, rank) for rank in ranks[unit]] if len(chosen) < count else []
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
