"""The numbers behind the plots."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from attrspec.spec.declarations import Declaration

_BINS = 20


def histogram(
    scores: Sequence[float], zeros: int, cutoff: float, declaration: Declaration
) -> list[tuple[float, float, int]]:
    """Each bin's ends and count. The cutoff is an edge, so no bin holds scores from both of its sides."""
    if not (scores or zeros):
        return []
    if declaration.binary and all(score in (0, 1) for score in scores):
        ones = scores.count(1)
        return [(0, 0, len(scores) - ones + zeros), (1, 1, ones)]
    ends = [cutoff, *[0.0] * bool(zeros), *filter(math.isfinite, declaration.range)]
    low, high = min(chain(ends, scores)), max(chain(ends, scores))
    width = (high - low) / _BINS or 1
    # Rounding keeps a float's error from adding an empty bin at either end.
    first = min(-1, math.floor(round((low - cutoff) / width, 9)))
    last = max(0, math.ceil(round((high - cutoff) / width, 9)) - 1)
    bins: Counter[int] = Counter()
    for score, count in chain(zip(scores, repeat(1)), [(0.0, zeros)]):
        bins[min(max(math.floor((score - cutoff) / width), first), last)] += count
    edges = [min(max(cutoff + step * width, low), high) for step in range(first, last + 2)]
    return [(edges[step - first], edges[step - first + 1], bins[step]) for step in range(first, last + 1)]


def curve(accepted: Sequence[float], rejected: Sequence[float], cutoff: float) -> dict[str, Any]:
    """Recall and precision with each score as the cutoff. With no valid pair, recall is undefined: no points."""
    valid, judged = np.sort(accepted), np.sort(np.concatenate([accepted, rejected]))

    def points(cutoffs: ArrayLike) -> Any:
        right, taken = (len(own) - own.searchsorted(cutoffs) for own in (valid, judged))
        return np.column_stack([right / len(valid), right / taken])

    found: dict[str, Any] = {"judged": len(judged), "valid": len(valid), "points": [], "atCutoff": None}
    if len(valid):
        # Points that no screen could tell apart are one.
        found["points"] = list(dict.fromkeys(map(tuple, map(np.ndarray.tolist, points(judged[::-1]).round(3)))))
        found["atCutoff"] = tuple(points([cutoff])[0].tolist()) if judged[-1] >= cutoff else None
    return found
