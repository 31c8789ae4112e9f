"""Calls of the target model, as plain data.

The counterfactual and gradient scorers describe their work as such calls before they execute it, so `attrspec plan` can
price the same jobs without running a model. A `variant` of None is the target model.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias

from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, Examples, LoraSettings, Variant
from attrspec.scorers.gradient_jobs import (
    Derivatives,
    GradientJob,
    Influences,
    LossSum,
    MetagradientJob,
    PooledInfluences,
    RowDerivatives,
    SelfInfluences,
    SpanLoss,
    TrainingData,
)
from attrspec.scorers.job import JobCall, Result
from attrspec.scorers.lm_jobs import (
    ExampleLoss,
    ExampleLosses,
    OutputLosses,
    PromptedOutput,
    RelearningTest,
    TokenLosses,
)
from attrspec.scorers.target_model import Generated, LossTerm, Probe, TargetModel

RELEARNING_STEPS = 20
RELEARNING_RATES, LORA_RELEARNING_RATES = (2e-5, 2e-4, 2e-3), (1e-4, 1e-3, 1e-2)
"""The learning rates that are tried in turn if the spec gives none. One that is too low would bring nothing back."""
_RELEARNING_LORA = LoraSettings(r=16, alpha=32, dropout=0, target_modules=())

LossQueries: TypeAlias = Sequence[Sequence[LossTerm]]
"""Each query is a signed sum of losses to differentiate."""


class ModelCall(ABC):
    @abstractmethod
    def job_call(self, model: TargetModel) -> JobCall[Any, Any]:
        """Return the job that `execute` runs, with its items."""


@dataclass(frozen=True)
class LossCall(ModelCall):
    """Measures the token losses of each probe's output."""

    variant: Variant | None
    probes: Sequence[Probe]

    def job_call(self, model: TargetModel) -> JobCall[PromptedOutput, TokenLosses]:
        return model.evaluation_call(self.variant, OutputLosses(), [probe.item for probe in self.probes])

    def execute(self, model: TargetModel) -> list[TokenLosses]:
        return model.run(self.job_call(model), self.probes)


@dataclass(frozen=True)
class GenerationCall(ModelCall):
    """Generates an output for each probe's prompt, with `run` added to the sampling seed."""

    variant: Variant | None
    probes: Sequence[Probe]
    run: int

    def job_call(self, model: TargetModel) -> JobCall[Prompt, Any]:
        return model.generation_call(self.variant, self.probes, self.run)

    def execute(self, model: TargetModel) -> list[Generated]:
        return model.generate(self.variant, self.probes, self.run)


@dataclass(frozen=True)
class RelearningCall(ModelCall):
    """Measures the token losses before and after a short training on the `retained` rows."""

    variant: Variant | None
    probes: Sequence[Probe]
    retained: Collection[int]

    def job_call(self, model: TargetModel) -> JobCall[PromptedOutput, Any]:
        if not self.retained:
            return LossCall(self.variant, self.probes).job_call(model)
        recipe, seed = model.recipe, model.fully_trained.seed
        count = min(len(self.retained), RELEARNING_STEPS * recipe.rows_per_step)
        examples = Examples.of(recipe.examples[row] for row in random.Random(seed).sample(sorted(self.retained), count))
        recipe = recipe._replace(
            examples=examples, max_steps=RELEARNING_STEPS, lr_scheduler_type="linear", warmup_steps=0, command=None
        )
        rates: tuple[float, ...] = (recipe.learning_rate,)
        if model.has_external_trainer:
            if model.target_variant.checkpoint.base:
                # An adapter's learning rate would wreck the whole model, and there may be no memory to train that.
                recipe = recipe._replace(lora=recipe.lora or _RELEARNING_LORA)
            assert model.model.training
            if not model.model.training.learning_rate:
                rates = LORA_RELEARNING_RATES if recipe.lora else RELEARNING_RATES
        test = RelearningTest(recipe, seed, rates)
        return model.evaluation_call(self.variant, test, [probe.item for probe in self.probes])

    def execute(self, model: TargetModel) -> list[Sequence[TokenLosses]]:
        """Return the probes' losses before the training, and then after each learning rate."""
        results = model.run(self.job_call(model), self.probes)
        return list(zip(*results, strict=True)) if self.retained else [results, results]


@dataclass(frozen=True)
class ExampleLossCall(ModelCall):
    """Measures the training loss of each example."""

    variant: Variant | None
    examples: Sequence[Example]
    loss_on: str

    def job_call(self, model: TargetModel) -> JobCall[Example, ExampleLoss]:
        return model.evaluation_call(self.variant, ExampleLosses(self.loss_on), self.examples)

    def execute(self, model: TargetModel) -> list[ExampleLoss]:
        return model.run(self.job_call(model))


class _GradientCall(ModelCall, Generic[Result]):
    queries: LossQueries

    @abstractmethod
    def _job(self, model: TargetModel) -> GradientJob[Result]: ...

    def job_call(self, model: TargetModel) -> JobCall[LossSum, Result]:
        sums = [
            tuple(SpanLoss(term.probe.item, term.start, term.end, term.sign) for term in query)
            for query in self.queries
        ]
        return JobCall(self._job(model), sums)

    def execute(self, model: TargetModel) -> list[Result]:
        return model.run(self.job_call(model), [term.probe for query in self.queries for term in query])


@dataclass(frozen=True)
class MetagradientCall(_GradientCall[RowDerivatives]):
    """Differentiates each query, through the variant's whole training, by the weight of each training row."""

    variant: Variant
    queries: LossQueries

    def _job(self, model: TargetModel) -> GradientJob[RowDerivatives]:
        return MetagradientJob(self.variant, model.jobs.device)


@dataclass(frozen=True)
class InfluenceCall(_GradientCall[Derivatives]):
    """Multiplies each query's gradient by each source's, in the target model. `Influences` explains the settings."""

    queries: LossQueries
    data: TrainingData
    preconditioned: bool
    index: tuple[int, float | None] | None = None
    pooled: bool = False
    variant: Variant | None = None
    """The model to use in place of the target model."""

    def _job(self, model: TargetModel) -> GradientJob[Derivatives]:
        variant = self.variant or model.target_variant
        if self.pooled:
            return PooledInfluences(variant, model.jobs.device, self.data, self.preconditioned)
        return Influences(variant, model.jobs.device, self.data, self.preconditioned, self.index)


@dataclass(frozen=True)
class SelfInfluenceCall(_GradientCall[Derivatives]):
    """Computes each source's influence on itself in the target model, as a single row of values."""

    data: TrainingData
    queries: LossQueries = ((),)

    def _job(self, model: TargetModel) -> GradientJob[Derivatives]:
        return SelfInfluences(model.target_variant, model.jobs.device, self.data)
