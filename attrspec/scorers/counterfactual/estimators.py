"""Which subsets of the candidates to leave out, and how their outcomes add up to each candidate's effect."""

import math
import random
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SUBSETS = 64


class EffectEstimator(NamedTuple):
    """Every method is linear: effects = weights @ outcomes."""

    subsets: list[frozenset[int]]
    """The candidates that each trial leaves out. The first leaves out none, and the last the most."""
    weights: NDArray[np.float64]


@lru_cache(maxsize=64)
def estimator(method: str, players: int, budget: int | None, seed: int = 0) -> EffectEstimator:
    """`metagradient` starts with no trial, and chooses them once it has the derivative."""
    if method in ("leave_out", "metagradient"):
        return left_out(players, range(players) if method == "leave_out" else ())
    return {"shapley": _shapley, "datamodels": _datamodels}[method](players, budget, seed)


def left_out(players: int, chosen: Sequence[int]) -> EffectEstimator:
    """Each of the chosen, alone. The others get 0."""
    weights = np.zeros((players, 1 + len(chosen)))
    for column, player in enumerate(chosen, 1):
        weights[player, [0, column]] = -1, 1
    return EffectEstimator([frozenset[int](), *(frozenset([player]) for player in chosen)], weights)


def _all_subsets(players: int) -> list[frozenset[int]]:
    return [frozenset(own) for size in range(players + 1) for own in combinations(range(players), size)]


def _shapley(players: int, budget: int | None, seed: int) -> EffectEstimator:
    """Exact if the budget covers every subset. Otherwise the mean over random orders of removal, and their reverses."""
    budget = budget or max(SUBSETS, 8 * players)
    steps: list[tuple[frozenset[int], int, float]] = []
    if 2**players <= budget:
        for gone in _all_subsets(players):
            steps += [
                (gone, p, 1 / (players * math.comb(players - 1, len(gone)))) for p in range(players) if p not in gone
            ]
    else:
        draw = random.Random(seed)
        orders = [draw.sample(range(players), players) for _ in range(max(1, budget // (2 * players)))]
        orders += [order[::-1] for order in orders]
        steps = [(frozenset(order[:at]), order[at], 1 / len(orders)) for order in orders for at in range(players)]
    subsets = sorted(dict.fromkeys([frozenset[int](), *(gone | {player} for gone, player, _ in steps)]), key=len)
    columns = {own: column for column, own in enumerate(subsets)}
    weights = np.zeros((players, len(subsets)))
    for gone, player, weight in steps:
        weights[player, columns[gone | {player}]] += weight
        weights[player, columns[gone]] -= weight
    return EffectEstimator(subsets, weights)


def _datamodels(players: int, budget: int | None, seed: int) -> EffectEstimator:
    """Least squares on which candidates are gone, over random halves and their complements."""
    budget = budget or max(SUBSETS, 4 * players)
    if 2**players <= budget:
        subsets = _all_subsets(players)
    else:
        draw, everyone = random.Random(seed), frozenset(range(players))
        found = {frozenset[int](): None, everyone: None}
        # Fewer subsets than can tell the candidates apart would blame one for another's effect.
        while len(found) < budget or np.linalg.matrix_rank(_design(list(found), players)) <= players:
            half = frozenset(player for player in range(players) if draw.random() < 0.5)
            found |= {half: None, everyone - half: None}
        subsets = sorted(found, key=len)
    return EffectEstimator(subsets, np.linalg.pinv(_design(subsets, players))[1:].astype(float))


def _design(subsets: list[frozenset[int]], players: int) -> NDArray[np.float64]:
    return np.array([[1, *(player in gone for player in range(players))] for gone in subsets], float)
