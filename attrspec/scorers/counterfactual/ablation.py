"""One unit against its candidates, and what is observed of it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.scorers.counterfactual.estimators import EffectEstimator
from attrspec.scorers.counterfactual.interventions import Intervention, Trial
from attrspec.scorers.counterfactual.outcomes import Observation
from attrspec.scorers.counterfactual.removals import Removal

NOTHING: Removal = frozenset()

NOISE_FACTOR = 3.0
"""An effect counts only above this many times what another seed changes."""
NOISE_SHARE = 0.1
"""An effect counts only above this share of what the whole training takes off the loss."""


class Ablation(NamedTuple):
    """One unit against its candidates. Those that leave together are one player."""

    intervention: Intervention
    players: list[Removal]
    player_of: list[int | None]
    """For each of the request's rows. None for a source that the model was never given."""
    estimator: EffectEstimator
    shared: Mapping[Removal, Removal] = {}
    """What leaves in the same retraining as a removal, if more does."""
    derivatives: NDArray[np.float64] | None = None
    """For each player, the effect that a metagradient gives. It stands where the estimator tries nothing."""

    @property
    def unit(self) -> Unit:
        return self.intervention.request.unit

    @property
    def removals(self) -> list[Removal]:
        return [NOTHING.union(*(self.players[player] for player in subset)) for subset in self.estimator.subsets[1:]]

    def trial(self, removal: Removal, run: int) -> Trial:
        return self.intervention.trial(self.shared.get(removal, removal), run)


class AblationOutcomes(NamedTuple):
    """A game's observations."""

    own: list[Observation]
    """With every source: from the recipe's first seed, or from all seeds for `against: average`."""
    reseeded: list[Observation]
    """The same from the second seed, if chance has a part. For a method over subsets, then the last removal's."""
    deployed: list[Observation]
    """The same from a named model that the recipe is meant to have made."""
    base: list[Observation]
    """The same from the model that the recipe starts from."""
    without: list[list[Observation]]
    """For each removal and seed."""

    @property
    def noise(self) -> float:
        """The spread that a change of seed gives the outcome, with each token as one sample of it."""
        firsts = [self.own[0], *(runs[0] for runs in self.without[-1:])]
        spreads = (
            math.hypot(*(second.parts - first.parts)) for first, second in zip(firsts, self.reseeded, strict=False)
        )
        return max(spreads, default=0)

    @property
    def learnt(self) -> float:
        """What the whole training takes off the outcome."""
        return self.base[0].value - self.own[0].value if self.base else 0
