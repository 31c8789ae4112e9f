"""Calls of the target model, as plain data.

The counterfactual and gradient scorers describe their work as such calls before they execute it. So `attrspec plan` can
price the same calls without running a model. A `variant` of None is the model under audit.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.models.lm.variants import Example, Variant
from attrspec.scorers.gradients.jobs import INFLUENCES, METAGRADIENTS, SELF_INFLUENCES, TrainingData
from attrspec.scorers.target_model import ExampleLoss, Generated, LossTerm, Probe, TargetModel, TokenLosses

LossQueries: TypeAlias = Sequence[Sequence[LossTerm]]
"""Each query is a signed sum of losses to differentiate."""


@dataclass(frozen=True)
class LossCall:
    """Measures the token losses of each probe's output."""

    variant: Variant | None
    probes: Sequence[Probe]

    def execute(self, model: TargetModel) -> list[TokenLosses]:
        return model.losses(self.variant, self.probes)


@dataclass(frozen=True)
class GenerationCall:
    """Generates an output for each probe's prompt, with `run` added to the sampling seed."""

    variant: Variant | None
    probes: Sequence[Probe]
    run: int

    def execute(self, model: TargetModel) -> list[Generated]:
        return model.write(self.variant, self.probes, self.run)


@dataclass(frozen=True)
class RelearningCall:
    """Measures the token losses before and after a short training on the `retained` rows."""

    variant: Variant | None
    probes: Sequence[Probe]
    retained: Collection[int]

    def execute(self, model: TargetModel) -> tuple[list[TokenLosses], list[TokenLosses]]:
        return model.losses_around_relearning(self.variant, self.probes, self.retained)


@dataclass(frozen=True)
class ExampleLossCall:
    """Measures the training loss of each example."""

    variant: Variant | None
    examples: Sequence[Example]
    loss_on: str

    def execute(self, model: TargetModel) -> list[ExampleLoss]:
        return model.example_losses(self.variant, self.examples, self.loss_on)


@dataclass(frozen=True)
class MetagradientCall:
    """Differentiates each query, through the variant's whole training, by the weight of each training row."""

    variant: Variant
    queries: LossQueries

    def execute(self, model: TargetModel) -> list[NDArray[np.float64]]:
        return model.derivatives(METAGRADIENTS, self.variant, self.queries)


@dataclass(frozen=True)
class InfluenceCall:
    """Multiplies each query's gradient by each source's, in the model under audit."""

    queries: LossQueries
    data: TrainingData
    curved: bool
    """Whether the inverse curvature goes between the two gradients. Without it the product is TracIn."""
    index: tuple[int, float | None] | None = None
    """To use the gradient index: the sign of the influences to look for, and the cutoff."""

    def execute(self, model: TargetModel) -> list[NDArray[np.float64]]:
        return model.derivatives(INFLUENCES, None, self.queries, data=self.data, curved=self.curved, index=self.index)


@dataclass(frozen=True)
class SelfInfluenceCall:
    """Computes each source's influence on itself in the model under audit, as a single row of values."""

    data: TrainingData

    def execute(self, model: TargetModel) -> list[NDArray[np.float64]]:
        return model.derivatives(SELF_INFLUENCES, None, [[]], data=self.data)


ModelCall: TypeAlias = (
    LossCall | GenerationCall | RelearningCall | ExampleLossCall | MetagradientCall | InfluenceCall | SelfInfluenceCall
)
