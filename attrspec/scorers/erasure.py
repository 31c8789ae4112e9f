"""Erasure: does the deployed model know a probe better than models that never saw the erased rows?

The deployed model is meant to differ from what the recipe trains. That one only shows whether a probe can tell.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from attrspec.scorers.base import Scores
from attrspec.scorers.games import NOISE_FACTOR, NOTHING, Game
from attrspec.scorers.outcomes import Observation, Outcome
from attrspec.spec.design import ScorerUse

CLEAN_RUNS = 3
CLEAR = 2
"""A probe can show erasure only if the rows' effect is this many times the noise. Or else chance could hide it."""

_CANNOT_TELL = "a model that is trained with the erased rows passes the probe too; use probes that are cut from them"


def erasure_scores(games: Sequence[Game], outcome: Outcome, use: ScorerUse, named: bool) -> list[Scores]:
    """`named` says whether the spec names a deployed model. If not, the recipe's own is under audit."""
    runs = range(max(use.options["runs"] or CLEAN_RUNS, 2))
    trials = []
    for game in games:
        witness, base = game.trial(NOTHING, 0), game.trial(outcome.subject.every_row, 0)
        clean = ([game.trial(removal, run) for run in runs] for removal in game.players)
        trials.append([[witness, witness._replace(training=None) if named else witness, base], *clean])
    seen = outcome.observe_groups([game.unit for game in games], trials, retrains=True)
    return [_scores(game, models, clean, use) for game, (models, *clean) in zip(games, seen, strict=True)]


def _scores(
    game: Game, models: Sequence[Observation], clean: Sequence[Sequence[Observation]], use: ScorerUse
) -> Scores:
    witness, deployed, base = models
    rows, least = game.intervention.request.rows.tolist(), use.cutoff or use.declaration.default_cutoff
    values, details, tells = np.zeros(len(rows)), dict[int, dict[str, Any]](), False
    for position, (row, player) in enumerate(zip(rows, game.player_of, strict=True)):
        details[row] = {"basis": "measured"}
        if player is not None:
            effect, with_rows = (_gap(clean[player], own) for own in (deployed, witness))
            noise = _noise(clean[player])
            details[row] |= {"effect": effect, "effect_with_rows": with_rows, "noise": noise}
            values[position] = max(effect, use.declaration.range[0]) if abs(effect) > noise else 0
            tells = tells or values[position] >= least or with_rows >= max(CLEAR * noise, least)
    # On text that no training taught, models differ by how much they have forgotten.
    taught = base.value - min(witness.value, deployed.value) >= least
    return Scores(values, details=details, untested="" if tells and taught else _CANNOT_TELL)


def _gap(clean: Sequence[Observation], other: Observation) -> float:
    """Less a gap that the control text shows too."""
    on_control = fmean(own.control for own in clean) - other.control
    return fmean(own.value for own in clean) - other.value - max(on_control, 0)


def _noise(clean: Sequence[Observation]) -> float:
    """How far one more clean run may lie from their mean. Few runs can agree by chance, but hardly on every token."""
    parts = np.array([own.parts for own in clean])
    variance = max(parts.var(0, ddof=1).sum(), parts.sum(1).var(ddof=1))
    return NOISE_FACTOR * math.sqrt(variance * (1 + 1 / len(clean)))
