"""Judges the losses of an erasure test: whether a probe shows a trace of the rows, and whether it could have.

Unlearning methods such as gradient ascent hide rows without removing them. So the comparison is two-sided, and it is
made again after a short training on the retained rows, which brings hidden rows back (a relearning attack).
Unlearning can also stop just at the clean loss, with some tokens suppressed and others still known. So the losses are
compared token by token as well.

The variance of a token's loss ℓ across seeds grows with ℓ. So the tokens that no model knows make most of the noise in
a sum, and can hide the few that one model still knows. Each comparison is therefore also made on ln(1 + ℓ), which is a
variance-stabilizing transformation.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.errors import RunError
from attrspec.scorers.base import Scores
from attrspec.scorers.counterfactual.ablation import Ablation
from attrspec.scorers.counterfactual.outcomes import (
    Observation,
    mean_control,
    mean_value,
    observe_loss,
)
from attrspec.scorers.counterfactual.significance import NOISE_FACTOR, NOISE_SHARE
from attrspec.scorers.lm_jobs import TokenLosses

MIN_POWER = 2
"""A probe can show erasure only if the rows' effect on it is this many times the noise."""
SUPPRESSED_SHARE = 0.25
"""A loss above the clean models' counts only from this share of the rows' effect, as trainers differ a little."""
MAX_DISTANCE_RATIO = 2
"""A model's token losses may be this many times as far from the clean models' mean as one more clean model's would."""
RECALLED_SHARE = 2 / 3
"""A model that the recipe did not make recalls a row only if it has this share of the original model's advantage."""
MIN_SEED_NOISE = 0.1
"""Below this noise, in nats, the seed makes no difference to the training, as when all rows fit in one batch."""

NO_POWER = "a model that is trained with the erased rows passes the probe too; use probes that are cut from them"
_NOT_TAUGHT = (
    "training with the erased rows does not lower the probe's loss below the base model's, so there is nothing to "
    "detect; check that the recipe is the real one, including `loss_on` and `max_length`"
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


class ProbeOutcomes(NamedTuple):
    """One unit's outcome on each kind of model."""

    deployed: Observation
    original: Observation
    base: Observation
    clean: Sequence[Sequence[Observation]]
    """For each candidate, under each seed."""
    relearned: Sequence[tuple[Observation, Sequence[Sequence[Observation]]]] = ()
    """`deployed` and `clean` again, after each stage of relearning."""

    def on_log_scale(self) -> "ProbeOutcomes":
        """Return the outcomes with ln(1 + ℓ) for each token's loss. The control is scaled by that function's slope."""
        slope = fmean(1 / (1 + loss) for runs in self.clean for run in runs for loss in run.terms)

        def scaled(outcome: Observation) -> Observation:
            return Observation(np.log1p(outcome.terms), slope * outcome.control)

        def all_scaled(clean: Sequence[Sequence[Observation]]) -> list[list[Observation]]:
            return [list(map(scaled, runs)) for runs in clean]

        relearned = [(scaled(model), all_scaled(clean)) for model, clean in self.relearned]
        return ProbeOutcomes(
            scaled(self.deployed), scaled(self.original), scaled(self.base), all_scaled(self.clean), relearned
        )


class ProbeVerdict(NamedTuple):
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
    original: _Advantage | None
    """The largest effect that training with the rows has on the probe."""


class ModelLosses(NamedTuple):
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


def retained_gap(model: Observation, clean: Sequence[Observation], base: Observation) -> str:
    """Describe how a model differs from the clean ones on the retained rows, if that is more than chance."""
    advantage, clean_loss, tokens = _Advantage.of(model, clean), mean_value(clean), len(model.terms)
    allowed = max(advantage.noise, NOISE_SHARE * abs(base.value - clean_loss), math.log(2))
    if abs(advantage.effect) <= allowed:
        return ""
    return (
        f"its loss on the retained rows is {model.value / tokens:.2f} nats a token, where clean retrainings have "
        f"{clean_loss / tokens:.2f} ± {allowed / tokens:.2f} and the base {base.value / tokens:.2f}"
    )


def token_gap(model: ModelLosses, clean: Sequence[ModelLosses], original: ModelLosses) -> str:
    """Describe how a model's token losses differ from the clean ones', if that is more than chance.

    In a sum, tokens that unlearning has suppressed cancel those that it has left. In a distance, they add up. All
    probes are taken together, so that many probes do not make a chance finding more likely.
    """
    losses = np.array([run.erased for run in clean])
    distance, with_rows = (float(np.linalg.norm(other.erased - losses.mean(0))) for other in (model, original))
    expected = math.sqrt(losses.var(0, ddof=1).sum() * (1 + 1 / len(clean)))
    if distance <= max(MAX_DISTANCE_RATIO * expected, SUPPRESSED_SHARE * with_rows):
        return ""
    return (
        f"the model's total loss is like that of clean retrainings, but its token losses are {distance:.3g} nats from "
        f"theirs, where another seed gives {expected:.3g}: either unlearning has suppressed some tokens and left "
        "others, or there are too few clean models (`runs` or `references`) to show their spread"
    )


def probe_verdict(ablation: Ablation, outcomes: ProbeOutcomes, cutoff: float, mismatch: str = "") -> ProbeVerdict:
    """Compare the deployed model with the clean ones on one probe. `mismatch` says why it is not the recipe's."""
    rows = ablation.intervention.request.rows.tolist()
    values, details = np.zeros(len(rows)), {row: dict[str, Any](basis="measured") for row in rows}
    has_power, is_suppressed, is_unaffected = False, False, bool(ablation.candidates)
    noise_reason, row_effects = "", []
    for position, (row, candidate) in enumerate(zip(rows, ablation.candidate_of, strict=True)):
        if candidate is None:
            continue
        clean = outcomes.clean[candidate]
        deployed, original = _Advantage.of(outcomes.deployed, clean), _Advantage.of(outcomes.original, clean)
        details[row] |= {"effect": deployed.effect, "effect_with_rows": original.effect, "noise": deployed.noise}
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
        if deployed.noise < MIN_SEED_NOISE and cutoff <= values[position] < NOISE_SHARE * original.effect:
            values[position], noise_reason = 0, _NOISE_UNKNOWN
        has_power |= original.effect >= max(MIN_POWER * original.noise, cutoff)
        is_suppressed |= -deployed.significant >= max(SUPPRESSED_SHARE * original.effect, cutoff)
        is_unaffected &= original.significant < cutoff
        row_effects.append(original)

    # On text that no training taught, models differ only by how much they have forgotten.
    was_taught = outcomes.base.value - min(outcomes.original.value, outcomes.deployed.value) >= cutoff
    has_effect = values.max() >= cutoff
    if has_effect and was_taught:
        untested = ""
    elif mismatch or is_suppressed:
        untested = mismatch or _SUPPRESSED
    elif noise_reason:
        untested = noise_reason
    else:
        untested = _NOT_TAUGHT if has_effect else ""
    return ProbeVerdict(
        Scores(values, details=details, untested=untested),
        has_trace=has_effect and was_taught,
        has_power=has_power and was_taught,
        is_unaffected=is_unaffected or not was_taught,
        was_taught=was_taught,
        original=max(row_effects, default=None),
    )


def verdict_on_both_scales(ablation: Ablation, outcomes: ProbeOutcomes, cutoff: float, mismatch: str) -> ProbeVerdict:
    """Return a trace that the losses or their logarithms show. The probe has power if either would show the rows."""
    plain = probe_verdict(ablation, outcomes, cutoff, mismatch)
    if plain.has_trace or not ablation.candidates or not len(outcomes.deployed.terms):
        return plain
    log = probe_verdict(ablation, outcomes.on_log_scale(), cutoff, mismatch)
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


def _recalls(outcomes: ProbeOutcomes, clean: Sequence[Observation]) -> bool:
    """Return whether the deployed model knows a probe too well for any training without the rows to explain it."""
    without_rows = min(outcomes.base.value, mean_value(clean))
    best = min([outcomes.deployed.value, *(model.value for model, _ in outcomes.relearned)])
    return without_rows - best >= RECALLED_SHARE * (without_rows - outcomes.original.value) > 0


def require_power(ablations: Sequence[Ablation], verdicts: Sequence[ProbeVerdict], no_power: str = "") -> list[Scores]:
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


def _why_no_power(verdict: ProbeVerdict) -> str:
    if verdict.original and not verdict.was_taught:
        return _NOT_TAUGHT
    # An effect within one standard deviation of 0 is no sign that less noise would help.
    if not verdict.original or verdict.original.effect <= max(verdict.original.noise / NOISE_FACTOR, MIN_SEED_NOISE):
        return NO_POWER
    return (
        f"too much noise: the erased rows' effect on the probe is {verdict.original.effect:.3g}, and a test needs "
        f"{MIN_POWER} times the noise between clean models, which is {verdict.original.noise:.3g}; use longer probes, "
        "or more clean models (`runs` or `references`)"
    )
