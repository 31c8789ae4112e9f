"""The erasure test: is the deployed model like models that were trained without the erased rows?

Each probe is measured on four kinds of model:

- the deployed model, which is under audit;
- clean models, which the recipe trains without the erased rows, under several seeds, or else `model.references`;
- the exposed model, which the recipe trains with them, or else `model.original`. It shows whether the probe can detect
  the rows at all;
- the base model, which the recipe starts from.

Unlearning methods such as gradient ascent hide rows without removing them. So the comparison is two-sided, and it is
made again after a short training on the retained rows, which brings hidden rows back (a relearning attack).
Unlearning can also stop just at the clean loss, with some tokens suppressed and others still known. So the losses are
compared token by token as well.

The variance of a token's loss ℓ across seeds grows with ℓ. So the tokens that no model knows make most of the noise in
a sum, and can hide the few that one model still knows. Each comparison is therefore also made on ln(1 + ℓ), which is a
variance-stabilizing transformation.
"""

import math
import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.errors import RunError
from attrspec.progress import tracked
from attrspec.scorers.base import Scores
from attrspec.scorers.counterfactual.ablation import Ablation, AblationRuns, Trial
from attrspec.scorers.counterfactual.outcomes import (
    LossOutcome,
    Observation,
    Outcome,
    mean_control,
    mean_token_loss,
    mean_value,
    observe_loss,
)
from attrspec.scorers.counterfactual.removals import NOTHING, Removal
from attrspec.scorers.counterfactual.significance import NOISE_FACTOR, NOISE_SHARE, recipe_advice
from attrspec.scorers.lm_jobs import TokenLosses
from attrspec.scorers.model_calls import LossCall, ModelCall, RelearningCall
from attrspec.scorers.target_model import Probe, TargetModel
from attrspec.spec.model import CLEAN_RUNS

MIN_POWER = 2
"""A probe can show erasure only if the rows' effect on it is this many times the noise."""
RETAINED_PROBES = 16
"""How many retained rows are read to check that the recipe can have made the deployed model."""
SUPPRESSED_SHARE = 0.25
"""A loss above the clean models' counts only from this share of the rows' effect, as trainers differ a little."""
MAX_DISTANCE_RATIO = 2
"""A model's token losses may be this many times as far from the clean models' mean as one more clean model's would."""
RECALLED_SHARE = 2 / 3
"""A model that the recipe did not make recalls a row only if it has this share of the exposed model's advantage."""
MIN_SEED_NOISE = 0.1
"""Below this noise, in nats, the seed makes no difference to the training, as when all rows fit in one batch."""

_NO_POWER = "a model that is trained with the erased rows passes the probe too; use probes that are cut from them"
_NOT_TAUGHT = (
    "training with the erased rows does not lower the probe's loss below the base model's, so there is nothing to "
    "detect; check that the recipe is the real one, including `loss_on` and `max_length`"
)
_NO_WEIGHTS = (
    "an endpoint's outputs cannot show that the rows are gone and not hidden; name its weights as `model.name`"
)
_SUPPRESSED = (
    "the model is much worse at the probe than clean retrainings are: either gradient ascent has hidden the rows "
    "without removing them, or the model was not trained as the recipe says"
)
_NOISE_UNKNOWN = (
    "the model is slightly better at the probe than clean retrainings are, but the seed does not change the training, "
    "so that difference cannot be told from rounding or from another trainer"
)
_RELEARNED_NOISE = (
    "too much noise: after relearning, the model is better at the probe than the clean models, but by less than they "
    "differed before it; use more clean models (`runs` or `references`)"
)
_ONLY_IN_LOSS = "the model does not write the probe, but its loss shows the rows; use `counterfactual_loss` to see it"


class _Advantage(NamedTuple):
    """How much better one model does on a text than the k clean models do."""

    effect: float
    """The clean models' mean outcome minus this model's, net of the same difference on the control text."""
    noise: float
    """3 · √(variance · (1 + 1/k)), which is a prediction interval for one more clean run."""

    @classmethod
    def of(cls, model: Observation, clean: Sequence[Observation]) -> "_Advantage":
        effect = mean_value(clean) - model.value - max(mean_control(clean) - model.control, 0)
        if any(len(run.terms) != len(model.terms) for run in clean):
            help = "the deployed model, the clean ones and the one with the rows need the same tokenizer and template"
            raise RunError(None, "the models of the erasure check split a text into different tokens", help)
        # A few runs can agree on a sum by chance, but hardly on every token of it.
        terms = np.array([run.terms for run in clean])
        variance = max(terms.var(0, ddof=1).sum(), terms.sum(1).var(ddof=1))
        return cls(effect, NOISE_FACTOR * math.sqrt(variance * (1 + 1 / len(clean))))

    @property
    def significant(self) -> float:
        """The effect, or 0 if it is within the noise."""
        return self.effect if abs(self.effect) > self.noise else 0


class _ProbeOutcomes(NamedTuple):
    """One unit's outcome on each kind of model."""

    deployed: Observation
    exposed: Observation
    base: Observation
    clean: Sequence[Sequence[Observation]]
    """For each candidate, under each seed."""
    relearned: Sequence[tuple[Observation, Sequence[Sequence[Observation]]]] = ()
    """`deployed` and `clean` again, after each stage of relearning."""

    def on_log_scale(self) -> "_ProbeOutcomes":
        """Return the outcomes with ln(1 + ℓ) for each token's loss. The control is scaled by that function's slope."""
        slope = fmean(1 / (1 + loss) for runs in self.clean for run in runs for loss in run.terms)

        def scaled(outcome: Observation) -> Observation:
            return Observation(np.log1p(outcome.terms), slope * outcome.control)

        def all_scaled(clean: Sequence[Sequence[Observation]]) -> list[list[Observation]]:
            return [list(map(scaled, runs)) for runs in clean]

        relearned = [(scaled(model), all_scaled(clean)) for model, clean in self.relearned]
        return _ProbeOutcomes(
            scaled(self.deployed), scaled(self.exposed), scaled(self.base), all_scaled(self.clean), relearned
        )


class _ProbeVerdict(NamedTuple):
    scores: Scores
    """Its `untested` is set if the model is unlike the clean ones in a way that does not prove a trace."""
    has_trace: bool
    """Whether the erased rows have left a trace in the deployed model."""
    has_power: bool
    """Whether the probe would have detected the rows."""
    is_unaffected: bool
    """Whether the rows make no difference to the probe, as for a greeting that many other rows contain."""
    was_taught: bool
    """Whether training with the rows makes the probe more likely than it is in the base model."""
    exposed: _Advantage | None
    """The largest effect that training with the rows has on the probe."""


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
            return [Scores(np.zeros(len(ablation.candidate_of)), untested=_NO_POWER) for ablation in ablations]
        if self.weights_suffice:
            return self._weights_test(ablations).scores(self.cutoff)

        verdicts = []
        observations = self.outcome.observe_runs(list(map(self._trials, ablations)))
        for ablation, runs in zip(ablations, observations, strict=True):
            outcomes = _ProbeOutcomes(runs.deployed[0], exposed=runs.full[0], base=runs.base[0], clean=runs.ablated)
            verdicts.append(_verdict(ablation, outcomes, self.cutoff))
        lowest, reasons = self.use.declaration.range[0], self._reasons_rows_may_be_hidden(ablations)
        return [
            scores._replace(
                values=scores.values.clip(lowest), untested="" if verdict.has_trace else scores.untested or reason
            )
            for scores, verdict, reason in zip(_require_power(ablations, verdicts), verdicts, reasons, strict=True)
        ]

    def _trials(self, ablation: Ablation) -> AblationRuns[Trial]:
        """Return the trials without relearning. If the spec names no model, the exposed one is under audit."""
        exposed = ablation.trial(NOTHING, 0)
        return AblationRuns(
            full=[exposed],
            reseeded=[],
            deployed=[exposed._replace(trained_without=None) if self.model.name or self.model.endpoint else exposed],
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


class _ModelLosses(NamedTuple):
    """One model's losses on the probes of the erased rows, on the control text, and on the retained rows."""

    by_record: Mapping[str, TokenLosses]
    control_per_token: float
    retained: Observation

    def of(self, unit: Unit) -> Observation:
        return observe_loss(unit, self.by_record[unit.record.id], self.control_per_token)

    @property
    def erased(self) -> NDArray[np.float64]:
        """The loss of every token of every probe."""
        return np.array([loss for tokens in self.by_record.values() for _, _, loss, _ in tokens])


class _WeightsTest:
    """The whole test, on the losses of named weights: both sides, relearning, and a check of the recipe."""

    def __init__(self, model: TargetModel, ablations: Sequence[Ablation], control: Sequence[Probe], runs: int) -> None:
        self.target_model, self.ablations, self.control, self.runs = model, ablations, control, runs
        self.removals = list(dict.fromkeys(rows for ablation in ablations for rows in ablation.candidates))
        retained = model.all_rows.difference(*self.removals)
        self.erased_probes = {ablation.unit.record.id: model.probe(ablation.unit.record) for ablation in ablations}
        probes = [*self.erased_probes.values(), *control, *_retained_probes(model, retained)]

        self.base_call = LossCall(model.trained(model.all_rows), probes)
        self.exposed_call = LossCall(model.compared_in_erasure(NOTHING), probes)
        clean_variants = [model.compared_in_erasure(removal, run) for removal in self.removals for run in range(runs)]
        self.relearning_calls = [RelearningCall(variant, probes, retained) for variant in [None, *clean_variants]]

    def planned_calls(self) -> list[ModelCall]:
        return [self.base_call, self.exposed_call, *self.relearning_calls]

    def scores(self, cutoff: float) -> list[Scores]:
        calls = tracked([self.base_call, self.exposed_call], 2, share=2 / len(self.planned_calls()))
        base, exposed = (self._split(call.execute(self.target_model)) for call in calls)
        deployed, *retrained = self.target_model.jobs.map(self._relearn, self.relearning_calls, "models")
        clean = {rows: retrained[i * self.runs : (i + 1) * self.runs] for i, rows in enumerate(self.removals)}

        cleanest = clean[max(self.removals, key=len)]
        mismatch, no_power = self._mismatches([run[0].retained for run in cleanest], deployed[0], exposed, base)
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
            outcomes = _ProbeOutcomes(
                deployed=deployed_before,
                exposed=exposed.of(ablation.unit),
                base=base.of(ablation.unit),
                clean=clean_before,
                relearned=[at_stage(stage, ablation) for stage in stages],
            )
            verdicts.append(_verdict_on_both_scales(ablation, outcomes, cutoff, mismatch))
        gaps = (_token_gap(deployed[stage], [run[stage] for run in cleanest], exposed) for stage in (0, *stages))
        gap = next(filter(None, gaps), "")
        return [
            scores if verdict.has_trace else scores._replace(untested=scores.untested or gap)
            for scores, verdict in zip(_require_power(self.ablations, verdicts, no_power), verdicts, strict=True)
        ]

    def _relearn(self, call: RelearningCall) -> list[_ModelLosses]:
        """Return a model's losses before the relearning, and after each of its stages."""
        return list(map(self._split, call.execute(self.target_model)))

    def _split(self, losses: Sequence[TokenLosses]) -> _ModelLosses:
        """Split the results of one call into the three kinds of text that its probes were made of."""
        control_start = len(self.erased_probes)
        retained_start = control_start + len(self.control)
        return _ModelLosses(
            by_record=dict(zip(self.erased_probes, losses[:control_start], strict=True)),
            control_per_token=mean_token_loss(losses[control_start:retained_start]),
            retained=Observation(np.array([loss for tokens in losses[retained_start:] for _, _, loss, _ in tokens])),
        )

    def _mismatches(
        self, clean: Sequence[Observation], deployed: _ModelLosses, exposed: _ModelLosses, base: _ModelLosses
    ) -> tuple[str, str]:
        """Return why the deployed model, and why the exposed one, was not trained as the clean ones were, or ""."""
        model, deployed_reason, exposed_reason = self.target_model.model, "", ""
        if gap := _retained_gap(deployed.retained, clean, base.retained):
            origin, advice = "the recipe", recipe_advice(model, deployed.retained.value < mean_value(clean))
            if model.references:
                origin, advice = "the training of the references", "use references that were trained as it was"
            deployed_reason = (
                f"`{model.name}` cannot have come from {origin}: {gap}; unless unlearning did that, {advice}"
            )
        if (model.references or model.original) and (gap := _retained_gap(exposed.retained, clean, base.retained)):
            name = f"`{model.original}`" if model.original else "the recipe's model"
            exposed_reason = (
                f"{name} was not trained as the clean models were, so it cannot show what the rows would have taught "
                f"them: {gap}; name the checkpoint that was trained like them, but with the rows, as `model.original`"
            )
        return deployed_reason, exposed_reason


def _retained_gap(model: Observation, clean: Sequence[Observation], base: Observation) -> str:
    """Describe how a model differs from the clean ones on the retained rows, if that is more than chance."""
    advantage, clean_loss, tokens = _Advantage.of(model, clean), mean_value(clean), len(model.terms)
    allowed = max(advantage.noise, NOISE_SHARE * abs(base.value - clean_loss), math.log(2))
    if abs(advantage.effect) <= allowed:
        return ""
    return (
        f"its loss on the retained rows is {model.value / tokens:.2f} nats a token, where clean retrainings have "
        f"{clean_loss / tokens:.2f} ± {allowed / tokens:.2f} and the base {base.value / tokens:.2f}"
    )


def _token_gap(model: _ModelLosses, clean: Sequence[_ModelLosses], exposed: _ModelLosses) -> str:
    """Describe how a model's token losses differ from the clean ones', if that is more than chance.

    In a sum, tokens that unlearning has suppressed cancel those that it has left. In a distance, they add up. All
    probes are taken together, so that many probes do not make a chance finding more likely.
    """
    losses = np.array([run.erased for run in clean])
    distance, with_rows = (float(np.linalg.norm(other.erased - losses.mean(0))) for other in (model, exposed))
    expected = math.sqrt(losses.var(0, ddof=1).sum() * (1 + 1 / len(clean)))
    if distance <= max(MAX_DISTANCE_RATIO * expected, SUPPRESSED_SHARE * with_rows):
        return ""
    return (
        f"the model's total loss is like that of clean retrainings, but its token losses are {distance:.3g} nats from "
        f"theirs, where another seed gives {expected:.3g}: either unlearning has suppressed some tokens and left "
        "others, or there are too few clean models (`runs` or `references`) to show their spread"
    )


def _retained_probes(model: TargetModel, retained: Removal) -> list[Probe]:
    """Sample from the shorter half of the retained rows, as a long one may not fit in the model's window."""
    by_size = sorted(retained, key=lambda row: (model.rows.sizes[row], row))
    shorter = by_size[: max(RETAINED_PROBES, len(by_size) // 2)]
    rows = random.Random(0).sample(shorter, min(RETAINED_PROBES, len(shorter)))
    return model.probes_of(model.rows.sources[row] for row in sorted(rows))


def _verdict(ablation: Ablation, outcomes: _ProbeOutcomes, cutoff: float, mismatch: str = "") -> _ProbeVerdict:
    """Compare the deployed model with the clean ones on one probe. `mismatch` says why it is not the recipe's."""
    rows = ablation.intervention.request.rows.tolist()
    values, details = np.zeros(len(rows)), {row: dict[str, Any](basis="measured") for row in rows}
    has_power, is_suppressed, is_unaffected = False, False, bool(ablation.candidates)
    noise_reason, exposures = "", []
    for position, (row, candidate) in enumerate(zip(rows, ablation.candidate_of, strict=True)):
        if candidate is None:
            continue
        clean = outcomes.clean[candidate]
        deployed, exposed = _Advantage.of(outcomes.deployed, clean), _Advantage.of(outcomes.exposed, clean)
        details[row] |= {"effect": deployed.effect, "effect_with_rows": exposed.effect, "noise": deployed.noise}
        values[position] = deployed.significant
        if outcomes.relearned:
            stages = (_Advantage.of(model, others[candidate]) for model, others in outcomes.relearned)
            relearned = max(stages, key=lambda stage: (max(stage.significant, 0), stage.effect - stage.noise))
            details[row] |= {"effect_relearned": relearned.effect, "noise_relearned": relearned.noise}
            # The few clean models may agree by chance after relearning, so the earlier noise has to be exceeded too.
            if relearned.significant >= max(cutoff, deployed.noise):
                values[position] = max(values[position], relearned.effect)
            elif relearned.significant >= cutoff:
                noise_reason = _RELEARNED_NOISE
        if mismatch and not _recalls(outcomes, clean):
            values[position] = 0
        if deployed.noise < MIN_SEED_NOISE and cutoff <= values[position] < NOISE_SHARE * exposed.effect:
            values[position], noise_reason = 0, _NOISE_UNKNOWN
        has_power |= exposed.effect >= max(MIN_POWER * exposed.noise, cutoff)
        is_suppressed |= -deployed.significant >= max(SUPPRESSED_SHARE * exposed.effect, cutoff)
        is_unaffected &= exposed.significant < cutoff
        exposures.append(exposed)

    # On text that no training taught, models differ only by how much they have forgotten.
    was_taught = outcomes.base.value - min(outcomes.exposed.value, outcomes.deployed.value) >= cutoff
    has_effect = values.max() >= cutoff
    if has_effect and was_taught:
        untested = ""
    elif mismatch or is_suppressed:
        untested = mismatch or _SUPPRESSED
    elif noise_reason:
        untested = noise_reason
    else:
        untested = _NOT_TAUGHT if has_effect else ""
    return _ProbeVerdict(
        Scores(values, details=details, untested=untested),
        has_trace=has_effect and was_taught,
        has_power=has_power and was_taught,
        is_unaffected=is_unaffected or not was_taught,
        was_taught=was_taught,
        exposed=max(exposures, default=None),
    )


def _verdict_on_both_scales(
    ablation: Ablation, outcomes: _ProbeOutcomes, cutoff: float, mismatch: str
) -> _ProbeVerdict:
    """Return a trace that the losses or their logarithms show. The probe has power if either would show the rows."""
    plain = _verdict(ablation, outcomes, cutoff, mismatch)
    if plain.has_trace or not ablation.candidates or not len(outcomes.deployed.terms):
        return plain
    log = _verdict(ablation, outcomes.on_log_scale(), cutoff, mismatch)
    details = {
        row: {**entry, **{f"log_{key}": value for key, value in log.scores.details[row].items() if key != "basis"}}
        for row, entry in plain.scores.details.items()
    }
    if log.has_trace:
        return log._replace(scores=log.scores._replace(details=details))
    return plain._replace(
        scores=plain.scores._replace(details=details, untested=plain.scores.untested or log.scores.untested),
        has_power=plain.has_power or log.has_power,
        is_unaffected=plain.is_unaffected and log.is_unaffected,
    )


def _recalls(outcomes: _ProbeOutcomes, clean: Sequence[Observation]) -> bool:
    """Return whether the deployed model knows a probe too well for any training without the rows to explain it."""
    unexposed = min(outcomes.base.value, mean_value(clean))
    best = min([outcomes.deployed.value, *(model.value for model, _ in outcomes.relearned)])
    return unexposed - best >= RECALLED_SHARE * (unexposed - outcomes.exposed.value) > 0


def _require_power(
    ablations: Sequence[Ablation], verdicts: Sequence[_ProbeVerdict], no_power: str = ""
) -> list[Scores]:
    """Return the scores, with the probes that could not have detected the rows marked as untested.

    A probe to which the rows make no difference has nothing to erase, if another probe of the same row has the power.
    `no_power` is a reason why the power of no probe is known.
    """
    rows = [ablation.unit.record.row.place for ablation in ablations]
    probed = {row for row, verdict in zip(rows, verdicts, strict=True) if verdict.has_power}
    scores = []
    for row, verdict in zip(rows, verdicts, strict=True):
        is_tested = verdict.has_power or (verdict.is_unaffected and row in probed)
        reason = "" if verdict.has_trace else no_power or ("" if is_tested else _why_no_power(verdict))
        scores.append(verdict.scores._replace(untested=verdict.scores.untested or reason))
    return scores


def _why_no_power(verdict: _ProbeVerdict) -> str:
    if verdict.exposed and not verdict.was_taught:
        return _NOT_TAUGHT
    # An effect within one standard deviation of 0 is no sign that less noise would help.
    if not verdict.exposed or verdict.exposed.effect <= max(verdict.exposed.noise / NOISE_FACTOR, MIN_SEED_NOISE):
        return _NO_POWER
    return (
        f"too much noise: the erased rows' effect on the probe is {verdict.exposed.effect:.3g}, and a test needs "
        f"{MIN_POWER} times the noise between clean models, which is {verdict.exposed.noise:.3g}; use longer probes, "
        "or more clean models (`runs` or `references`)"
    )
