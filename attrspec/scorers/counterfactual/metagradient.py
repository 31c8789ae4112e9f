"""`method: metagradient`: every candidate's effect from one derivative, with the likeliest checked by retraining."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from attrspec.scorers.counterfactual.ablation import NOTHING, Ablation, AblationOutcomes
from attrspec.scorers.counterfactual.estimators import left_out
from attrspec.scorers.counterfactual.outcomes import Loss
from attrspec.scorers.gradients.jobs import METAGRADIENTS
from attrspec.scorers.lexical import inverted_index
from attrspec.scorers.target_model import LossTerm

TOLERANCE = 2.0
"""A derivative holds if it is within this factor of the measurement."""
ROUGH = (
    "the derivative through the training overstates what a retraining shows, so the training is not smooth enough for "
    "`metagradient`: use `leave_out`"
)


def differentiated(games: Sequence[Ablation], outcome: Loss, runs: int) -> list[Ablation]:
    subject = outcome.target_model
    queries = [[subject.term(game.unit)] for game in games]
    queries += [[LossTerm(own, 0, len(own.record.output)) for own in outcome.control]] if outcome.control else []
    variants = [subject.trained((), run) for run in range(runs)]
    # Leaving a row out takes its weight from 1 to 0.
    effects = -np.mean([subject.derivatives(METAGRADIENTS, variant, queries) for variant in variants], 0)
    per_token, tokens = np.zeros(effects.shape[1]), [0] * len(games)
    if outcome.control:
        per_token = effects[-1] / sum(map(len, subject.losses(variants[0], outcome.control)))
        wanted = [(game.unit, game.trial(NOTHING, 0)) for game in games]
        tokens = [len(own.parts) for own in outcome.observe(wanted, retrains=True)]
    return [
        game._replace(derivatives=_by_player(game, own) - count * _by_player(game, per_token).clip(0))
        for game, own, count in zip(games, effects, tokens, strict=False)
    ]


def checked(
    games: Sequence[Ablation],
    observe: Callable[[Sequence[Ablation]], list[AblationOutcomes]],
    least: Callable[[AblationOutcomes], float],
) -> list[Ablation]:
    """Each game with the candidates to leave out for real: the strongest by its derivative, and the nearest in words.

    A unit that is learnt by heart has a flat loss, which rises only once its source is nearly gone. So for as long as
    the derivative understates an effect that counts, the next two are measured as well.
    """
    orders, depths = list(map(_orders, games)), np.ones(len(games), int)
    while True:
        games = [
            game._replace(estimator=left_out(len(game.players), list(dict.fromkeys(order[:depth].ravel().tolist()))))
            for game, order, depth in zip(games, orders, depths, strict=True)
        ]
        deeper = [
            any(
                measured >= max(least(seen), TOLERANCE * derivative) and player in order[depth - 1 : depth]
                for player, derivative, measured in _checks(game, seen)
            )
            for game, seen, order, depth in zip(games, observe(games), orders, depths, strict=True)
        ]
        if not any(deeper):
            return games
        depths += deeper


def is_rough(game: Ablation, seen: AblationOutcomes, least: float) -> bool:
    """Whether the derivative credits a candidate that is not measured, and was wrong about one that is."""
    assert game.derivatives is not None
    relied_on = (game.derivatives[~game.estimator.weights.any(1)] >= least).any()
    return bool(relied_on) and any(
        measured < least < derivative / TOLERANCE for _, derivative, measured in _checks(game, seen)
    )


def _by_player(game: Ablation, values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array([values[list(rows)].sum() for rows in game.players])


def _orders(game: Ablation) -> NDArray[np.intp]:
    """The players, best first: one column by the derivative, and one by words."""
    assert game.derivatives is not None
    record = game.unit.record
    nearness = inverted_index(game.intervention.corpus).tfidf(f"{record.input} {game.unit.text}")
    by_words = [nearness[list(rows)].max() for rows in game.players]
    return np.argsort(-np.column_stack([game.derivatives, by_words]), axis=0, kind="stable")


def _checks(game: Ablation, seen: AblationOutcomes) -> list[tuple[int, float, float]]:
    """For each player that was left out: its derivative, and its measured effect."""
    assert game.derivatives is not None
    own = fmean(run.value for run in seen.own)
    return [
        (player, game.derivatives[player], fmean(run.value for run in runs) - own)
        for (player,), runs in zip(game.estimator.subsets[1:], seen.without, strict=True)
    ]
