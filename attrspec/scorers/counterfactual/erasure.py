"""The erasure test: is the deployed model like models that were trained without the erased rows?

Each probe is measured on four kinds of model:

- the deployed model, which is under audit;
- clean models, which the recipe trains without the erased rows, under several seeds, or else `model.references`;
- the original model, which the recipe trains with them, or else `model.original`. It shows whether the probe can
  detect the rows at all;
- the base model, which the recipe starts from.

This module runs those models, before and after a short training on the retained rows. `erasure_verdicts` compares them.
"""

import math
import random
from collections.abc import Sequence

import numpy as np

from attrspec.progress import tracked
from attrspec.scorers.base import Scores
from attrspec.scorers.counterfactual.ablation import Ablation, AblationRuns, Trial
from attrspec.scorers.counterfactual.erasure_verdicts import (
    NO_POWER,
    ModelLosses,
    ProbeOutcomes,
    probe_verdict,
    require_power,
    retained_gap,
    token_gap,
    verdict_on_both_scales,
)
from attrspec.scorers.counterfactual.outcomes import (
    LossOutcome,
    Observation,
    Outcome,
    mean_token_loss,
    mean_value,
)
from attrspec.scorers.counterfactual.removals import NOTHING, Removal
from attrspec.scorers.counterfactual.significance import recipe_advice
from attrspec.scorers.lm_jobs import TokenLosses
from attrspec.scorers.model_calls import LossCall, ModelCall, RelearningCall
from attrspec.scorers.target_model import Probe, TargetModel
from attrspec.spec.model import CLEAN_RUNS

RETAINED_PROBES = 16
"""How many retained rows are read to check that the recipe can have made the deployed model."""

_NO_WEIGHTS = (
    "an endpoint's outputs cannot show that the rows are gone and not hidden; name its weights as `model.name`"
)
_ONLY_IN_LOSS = "the model does not write the probe, but its loss shows the rows; use `counterfactual_loss` to see it"


class ErasureTest:
    """Scores each probe by the trace that the erased rows have left in the deployed model."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, self.use, self.model = outcome, outcome.use, outcome.target_model.model
        self.runs = len(self.model.references) or max(self.use.options["runs"] or CLEAN_RUNS, 2)
        self.cutoff = self.use.cutoff or self.use.declaration.default_cutoff
        # Losses on named weights allow the whole test. Otherwise the outcome is compared without relearning, and any
        # named weights are inspected in addition.
        self.weights_suffice = isinstance(outcome, LossOutcome) and self.model.has_named_weights

    def planned_calls(self, ablations: Sequence[Ablation]) -> list[ModelCall]:
        calls: list[ModelCall] = []
        if any(ablation.candidates for ablation in ablations):
            if not self.weights_suffice:
                calls += self.outcome.planned_calls(list(map(self._trials, ablations)))
            if self.model.has_named_weights:
                calls += self._weights_test(ablations).planned_calls()
        return calls

    def scores(self, ablations: Sequence[Ablation]) -> list[Scores]:
        if not any(ablation.candidates for ablation in ablations):
            return [Scores(np.zeros(len(ablation.candidate_of)), untested=NO_POWER) for ablation in ablations]
        if self.weights_suffice:
            return self._weights_test(ablations).scores(self.cutoff)

        verdicts = []
        observations = self.outcome.observe_runs(list(map(self._trials, ablations)))
        for ablation, runs in zip(ablations, observations, strict=True):
            outcomes = ProbeOutcomes(runs.deployed[0], original=runs.full[0], base=runs.base[0], clean=runs.ablated)
            verdicts.append(probe_verdict(ablation, outcomes, self.cutoff))
        lowest, reasons = self.use.declaration.range[0], self._reasons_rows_may_be_hidden(ablations)
        return [
            scores._replace(
                values=scores.values.clip(lowest), untested="" if verdict.has_trace else scores.untested or reason
            )
            for scores, verdict, reason in zip(require_power(ablations, verdicts), verdicts, reasons, strict=True)
        ]

    def _trials(self, ablation: Ablation) -> AblationRuns[Trial]:
        """Return the trials without relearning. If the spec names no model, the original one is under audit."""
        original = ablation.trial(NOTHING, 0)
        return AblationRuns(
            full=[original],
            reseeded=[],
            deployed=[original._replace(trained_without=None) if self.model.name or self.model.endpoint else original],
            base=[ablation.trial(self.outcome.target_model.all_rows, 0)],
            ablated=[[ablation.trial(rows, run) for run in range(self.runs)] for rows in ablation.candidates],
        )

    def _reasons_rows_may_be_hidden(self, ablations: Sequence[Ablation]) -> list[str]:
        """Return for each probe why an outcome without a trace does not prove erasure, or "" if it does."""
        if not self.model.has_named_weights:
            return [_NO_WEIGHTS if self.model.endpoint else ""] * len(ablations)
        by_loss = self._weights_test(ablations).scores(cutoff=math.log(2))
        return [scores.untested or (_ONLY_IN_LOSS if scores.values.max() > 0 else "") for scores in by_loss]

    def _weights_test(self, ablations: Sequence[Ablation]) -> "_WeightsTest":
        control = self.outcome.control if isinstance(self.outcome, LossOutcome) else []
        return _WeightsTest(self.outcome.target_model, ablations, control, self.runs)


class _WeightsTest:
    """The whole test, on the losses of named weights: both sides, relearning, and a check of the recipe."""

    def __init__(self, model: TargetModel, ablations: Sequence[Ablation], control: Sequence[Probe], runs: int) -> None:
        self.target_model, self.ablations, self.control, self.runs = model, ablations, control, runs
        self.removals = list(dict.fromkeys(rows for ablation in ablations for rows in ablation.candidates))
        retained = model.all_rows.difference(*self.removals)
        self.erased_probes = {ablation.unit.record.id: model.probe(ablation.unit.record) for ablation in ablations}
        probes = [*self.erased_probes.values(), *control, *_retained_probes(model, retained)]

        self.base_call = LossCall(model.trained(model.all_rows), probes)
        self.original_call = LossCall(model.compared_in_erasure(NOTHING), probes)
        clean_variants = [model.compared_in_erasure(removal, run) for removal in self.removals for run in range(runs)]
        self.relearning_calls = [RelearningCall(variant, probes, retained) for variant in [None, *clean_variants]]

    def planned_calls(self) -> list[ModelCall]:
        return [self.base_call, self.original_call, *self.relearning_calls]

    def scores(self, cutoff: float) -> list[Scores]:
        calls = tracked([self.base_call, self.original_call], 2, share=2 / len(self.planned_calls()))
        base, original = (self._split(call.execute(self.target_model)) for call in calls)
        deployed, *retrained = self.target_model.jobs.map(self._relearn, self.relearning_calls, "models")
        clean = {rows: retrained[i * self.runs : (i + 1) * self.runs] for i, rows in enumerate(self.removals)}

        cleanest = clean[max(self.removals, key=len)]
        mismatch, no_power = self._mismatches([run[0].retained for run in cleanest], deployed[0], original, base)
        # After a learning rate that wrecks the clean models, any difference between models is chance.
        is_usable = [
            mean_value(run.retained for run in stage) <= base.retained.value for stage in zip(*cleanest, strict=True)
        ]
        stages = [stage for stage in range(1, len(deployed)) if stage == 1 or is_usable[stage]]

        def at_stage(stage: int, ablation: Ablation) -> tuple[Observation, list[list[Observation]]]:
            others = [[run[stage].of(ablation.unit) for run in clean[rows]] for rows in ablation.candidates]
            return deployed[stage].of(ablation.unit), others

        verdicts = []
        for ablation in self.ablations:
            deployed_before, clean_before = at_stage(0, ablation)
            outcomes = ProbeOutcomes(
                deployed=deployed_before,
                original=original.of(ablation.unit),
                base=base.of(ablation.unit),
                clean=clean_before,
                relearned=[at_stage(stage, ablation) for stage in stages],
            )
            verdicts.append(verdict_on_both_scales(ablation, outcomes, cutoff, mismatch))
        gaps = (token_gap(deployed[stage], [run[stage] for run in cleanest], original) for stage in (0, *stages))
        gap = next(filter(None, gaps), "")
        return [
            scores if verdict.has_trace else scores._replace(untested=scores.untested or gap)
            for scores, verdict in zip(require_power(self.ablations, verdicts, no_power), verdicts, strict=True)
        ]

    def _relearn(self, call: RelearningCall) -> list[ModelLosses]:
        """Return a model's losses before the relearning, and after each of its stages."""
        return list(map(self._split, call.execute(self.target_model)))

    def _split(self, losses: Sequence[TokenLosses]) -> ModelLosses:
        """Split the results of one call into the three kinds of text that its probes were made of."""
        control_start = len(self.erased_probes)
        retained_start = control_start + len(self.control)
        return ModelLosses(
            by_record=dict(zip(self.erased_probes, losses[:control_start], strict=True)),
            control_per_token=mean_token_loss(losses[control_start:retained_start]),
            retained=Observation(np.array([loss for tokens in losses[retained_start:] for _, _, loss, _ in tokens])),
        )

    def _mismatches(
        self, clean: Sequence[Observation], deployed: ModelLosses, original: ModelLosses, base: ModelLosses
    ) -> tuple[str, str]:
        """Return why the deployed model, and why the original one, was not trained as the clean ones were, or ""."""
        model, deployed_reason, original_reason = self.target_model.model, "", ""
        if gap := retained_gap(deployed.retained, clean, base.retained):
            origin, advice = "the recipe", recipe_advice(model, deployed.retained.value < mean_value(clean))
            if model.references:
                origin, advice = "the training of the references", "use references that were trained as it was"
            deployed_reason = (
                f"`{model.name}` cannot have come from {origin}: {gap}; unless unlearning did that, {advice}"
            )
        if (model.references or model.original) and (gap := retained_gap(original.retained, clean, base.retained)):
            name = f"`{model.original}`" if model.original else "the recipe's model"
            original_reason = (
                f"{name} was not trained as the clean models were, so it cannot show what the rows would have taught "
                f"them: {gap}; name the checkpoint that was trained like them, but with the rows, as `model.original`"
            )
        return deployed_reason, original_reason


def _retained_probes(model: TargetModel, retained: Removal) -> list[Probe]:
    """Sample from the shorter half of the retained rows, as a long one may not fit in the model's window."""
    by_size = sorted(retained, key=lambda row: (model.rows.sizes[row], row))
    shorter = by_size[: max(RETAINED_PROBES, len(by_size) // 2)]
    rows = random.Random(0).sample(shorter, min(RETAINED_PROBES, len(shorter)))
    return model.probes_of(model.rows.sources[row] for row in sorted(rows))
