"""The erasure test: is the deployed model like models that were trained without the erased rows?

Each probe is put to four kinds of model:

- the deployed model, which is under audit;
- clean models, which the recipe trains without the erased rows, under several seeds;
- the exposed model, which the recipe trains with them, and which shows whether the probe can detect the rows at all;
- the base model, which the recipe starts from.

Unlearning methods such as gradient ascent hide rows without removing them. So the comparison is two-sided, and it is
made again after a short training on the retained rows, which brings hidden rows back (a relearning attack).
"""

import math
import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from attrspec.claims.units import Unit
from attrspec.models.lm.variants import Variant
from attrspec.scorers.base import Scores
from attrspec.scorers.counterfactual.ablation import NOISE_FACTOR, NOISE_SHARE, NOTHING, Ablation
from attrspec.scorers.counterfactual.outcomes import Loss, Observation, Outcome, mean_token_loss, observe_loss
from attrspec.scorers.counterfactual.removals import Removal
from attrspec.scorers.target_model import Probe, TargetModel, TokenLosses
from attrspec.spec.design import ScorerUse

CLEAN_RUNS = 3
MIN_POWER = 2
"""A probe can show erasure only if the rows' effect on it is this many times the noise."""
RETAINED_PROBES = 16
"""How many retained rows are read to check that the recipe can have made the deployed model."""
SUPPRESSED_SHARE = 0.25
"""A loss above the clean models' counts only from this share of the rows' effect, as trainers differ a little."""
RECALLED_SHARE = 2 / 3
"""A model that the recipe did not make has kept a row only if it has this share of the exposed model's advantage."""

_NO_POWER = "a model that is trained with the erased rows passes the probe too; use probes that are cut from them"
_NO_WEIGHTS = (
    "an endpoint's outputs cannot show that the rows are gone and not hidden; name its weights as `model.name`"
)
_SUPPRESSED = (
    "the model is much worse at the probe than clean retrainings are: either gradient ascent has hidden the rows "
    "without removing them, or the model was not trained as the recipe says"
)
_ONLY_IN_LOSS = "the model does not write the probe, but its loss shows the rows; use `counterfactual_loss` to see it"


class Gap(NamedTuple):
    """How much better one model does on a text than the clean models do."""

    effect: float
    noise: float
    """How far one more clean run may lie from their mean."""

    @classmethod
    def between(cls, clean: Sequence[Observation], model: Observation) -> "Gap":
        """A gap that the control text shows too is taken off."""
        on_control = fmean(run.control for run in clean) - model.control
        effect = fmean(run.value for run in clean) - model.value - max(on_control, 0)
        # A few runs can agree on a sum by chance, but hardly on every token of it.
        parts = np.array([run.parts for run in clean])
        variance = max(parts.var(0, ddof=1).sum(), parts.sum(1).var(ddof=1))
        return cls(effect, NOISE_FACTOR * math.sqrt(variance * (1 + 1 / len(clean))))

    @property
    def significant(self) -> float:
        """The effect, or 0 if it is within the noise."""
        return self.effect if abs(self.effect) > self.noise else 0


class ProbeOutcomes(NamedTuple):
    """What each kind of model makes of one unit."""

    deployed: Observation
    exposed: Observation
    base: Observation
    clean: Sequence[Sequence[Observation]]
    """For each of the game's players, one for each seed."""
    deployed_relearned: Observation | None = None
    clean_relearned: Sequence[Sequence[Observation]] = ()


class _UnitVerdict(NamedTuple):
    scores: Scores
    """Its `untested` is set if the model is unlike the clean ones in a way that proves no trace."""
    has_trace: bool
    has_power: bool
    """Whether the probe would have detected the rows."""
    is_unaffected: bool
    """Whether the rows make no difference to the probe, as for a greeting that many other rows contain."""


def erasure_scores(games: Sequence[Ablation], outcome: Outcome, use: ScorerUse) -> list[Scores]:
    """Score each probe by the trace that the erased rows have left in the deployed model."""
    subject, runs = outcome.target_model, max(use.options["runs"] or CLEAN_RUNS, 2)
    cutoff = use.cutoff or use.declaration.default_cutoff
    if not any(game.players for game in games):
        return [Scores(np.zeros(len(game.player_of)), untested=_NO_POWER) for game in games]
    if isinstance(outcome, Loss) and subject.model.has_named_weights:
        return _by_loss(games, subject, outcome.control, runs, cutoff)

    observed = _observe(games, outcome, runs)
    verdicts = [_judge(game, seen, cutoff) for game, seen in zip(games, observed, strict=True)]
    if subject.model.has_named_weights:
        by_loss = _by_loss(games, subject, (), runs, math.log(2))
        doubts = [scores.untested or (_ONLY_IN_LOSS if scores.values.max() > 0 else "") for scores in by_loss]
    else:
        doubts = [_NO_WEIGHTS if subject.model.endpoint else ""] * len(games)
    lowest = use.declaration.range[0]
    return [
        scores._replace(
            values=scores.values.clip(lowest), untested="" if verdict.has_trace else scores.untested or doubt
        )
        for scores, verdict, doubt in zip(_with_power(games, verdicts), verdicts, doubts, strict=True)
    ]


def _observe(games: Sequence[Ablation], outcome: Outcome, runs: int) -> list[ProbeOutcomes]:
    """Observe any outcome, with no relearning. If the spec names no model, the exposed one is under audit."""
    model, trials = outcome.target_model.model, []
    for game in games:
        exposed, base = game.trial(NOTHING, 0), game.trial(outcome.target_model.every_row, 0)
        deployed = exposed._replace(training=None) if model.name or model.endpoint else exposed
        clean = ([game.trial(removal, run) for run in range(runs)] for removal in game.players)
        trials.append([[deployed, exposed, base], *clean])
    observed = outcome.observe_groups([game.unit for game in games], trials, retrains=True)
    return [ProbeOutcomes(deployed, exposed, base, clean) for (deployed, exposed, base), *clean in observed]


class _ModelLosses(NamedTuple):
    """One model's token losses on the three kinds of text."""

    by_record: Mapping[str, TokenLosses]
    control: float
    """The mean for a token of the control text."""
    retained: Observation

    def of(self, unit: Unit) -> Observation:
        return observe_loss(unit, self.by_record[unit.record.id], self.control)


def _by_loss(
    games: Sequence[Ablation], subject: TargetModel, control: Sequence[Probe], runs: int, cutoff: float
) -> list[Scores]:
    """Make the whole test on named weights: both sides, relearning, and the check of the recipe."""
    removals = list(dict.fromkeys(removal for game in games for removal in game.players))
    retained = subject.every_row.difference(*removals)
    erased_probes = {game.unit.record.id: subject.probe(game.unit.record) for game in games}
    retained_probes = _retained_probes(subject, retained)
    probes = [*erased_probes.values(), *control, *retained_probes]

    def sorted_out(losses: Sequence[TokenLosses]) -> _ModelLosses:
        first_retained = len(probes) - len(retained_probes)
        on_retained = np.array([loss for tokens in losses[first_retained:] for _, _, loss, _ in tokens])
        on_control = mean_token_loss(losses[len(erased_probes) : first_retained])
        return _ModelLosses(dict(zip(erased_probes, losses, strict=False)), on_control, Observation(on_retained))

    def before_and_after(variant: Variant | None) -> list[_ModelLosses]:
        return list(map(sorted_out, subject.losses_around_relearning(variant, probes, retained)))

    base, exposed = (sorted_out(subject.losses(subject.trained(gone), probes)) for gone in (subject.every_row, NOTHING))
    variants = [subject.trained(removal, run) for removal in removals for run in range(runs)]
    (deployed, deployed_relearned), *retrained = subject.jobs.map(before_and_after, [None, *variants], "models")
    clean = {removal: retrained[at * runs : (at + 1) * runs] for at, removal in enumerate(removals)}

    clean_on_retained = [before.retained for before, _ in clean[max(removals, key=len)]]
    mismatch = _recipe_mismatch(subject.model.name, clean_on_retained, deployed.retained, base.retained)
    verdicts = []
    for game in games:
        unit = game.unit
        seen = ProbeOutcomes(
            deployed.of(unit),
            exposed.of(unit),
            base.of(unit),
            [[before.of(unit) for before, _ in clean[removal]] for removal in game.players],
            deployed_relearned.of(unit),
            [[after.of(unit) for _, after in clean[removal]] for removal in game.players],
        )
        verdicts.append(_judge(game, seen, cutoff, mismatch))
    return _with_power(games, verdicts)


def _retained_probes(subject: TargetModel, retained: Removal) -> list[Probe]:
    """Sample from the shorter half of the retained rows, as a long one may not fit in the model's window."""
    by_size = sorted(retained, key=lambda row: (subject.rows.sizes[row], row))
    shorter = by_size[: max(RETAINED_PROBES, len(by_size) // 2)]
    rows = random.Random(0).sample(shorter, min(RETAINED_PROBES, len(shorter)))
    return subject.probes_of(subject.rows.sources[row] for row in sorted(rows))


def _recipe_mismatch(name: str | None, clean: Sequence[Observation], deployed: Observation, base: Observation) -> str:
    """Say why the recipe cannot have made the deployed model, if its loss on the retained rows shows that."""
    gap, clean_loss = Gap.between(clean, deployed), fmean(run.value for run in clean)
    if abs(gap.effect) <= max(gap.noise, NOISE_SHARE * abs(base.value - clean_loss), math.log(2)):
        return ""
    tokens = len(deployed.parts)
    return (
        f"`{name}` cannot have come from the recipe: its loss on the retained rows is {deployed.value / tokens:.2f} "
        f"nats a token, where clean retrainings have {clean_loss / tokens:.2f} and the base {base.value / tokens:.2f}"
    )


def _judge(game: Ablation, seen: ProbeOutcomes, cutoff: float, mismatch: str = "") -> _UnitVerdict:
    rows = game.intervention.request.rows.tolist()
    values, details = np.zeros(len(rows)), {row: dict[str, Any](basis="measured") for row in rows}
    has_power, is_suppressed, is_unaffected = False, False, bool(game.players)
    for position, (row, player) in enumerate(zip(rows, game.player_of, strict=True)):
        if player is None:
            continue
        clean = seen.clean[player]
        gap, with_rows = Gap.between(clean, seen.deployed), Gap.between(clean, seen.exposed)
        details[row] |= {"effect": gap.effect, "effect_with_rows": with_rows.effect, "noise": gap.noise}
        values[position] = gap.significant
        if seen.deployed_relearned:
            relearned = Gap.between(seen.clean_relearned[player], seen.deployed_relearned)
            details[row] |= {"effect_relearned": relearned.effect, "noise_relearned": relearned.noise}
            if relearned.significant >= cutoff:
                values[position] = max(values[position], relearned.effect)
        if mismatch and not _recalls(seen, clean):
            values[position] = 0
        has_power |= with_rows.effect >= max(MIN_POWER * with_rows.noise, cutoff)
        is_suppressed |= -gap.significant >= max(SUPPRESSED_SHARE * with_rows.effect, cutoff)
        is_unaffected &= with_rows.significant < cutoff

    # On text that no training taught, models differ only by how much they have forgotten.
    taught = [seen.exposed, seen.deployed]
    was_taught = seen.base.value - min(model.value for model in taught) >= cutoff
    has_trace = was_taught and values.max() >= cutoff
    doubt = "" if has_trace else mismatch or (_SUPPRESSED if is_suppressed else "")
    if not doubt and not was_taught and values.max() >= cutoff:
        doubt = _NO_POWER
    scores = Scores(values, details=details, untested=doubt)
    return _UnitVerdict(scores, has_trace, has_power and was_taught, is_unaffected or not was_taught)


def _recalls(seen: ProbeOutcomes, clean: Sequence[Observation]) -> bool:
    """Return whether the deployed model knows a probe too well for any training without the rows to explain it."""
    unexposed = min(seen.base.value, fmean(run.value for run in clean))
    best = min(model.value for model in (seen.deployed, seen.deployed_relearned) if model)
    return unexposed - best >= RECALLED_SHARE * (unexposed - seen.exposed.value) > 0


def _with_power(games: Sequence[Ablation], verdicts: Sequence[_UnitVerdict]) -> list[Scores]:
    """Mark the probes that could not have detected the rows as untested.

    A probe to which the rows make no difference has nothing to erase, if another probe of the same row has the power.
    """
    rows = [game.unit.record.row.place for game in games]
    probed = {row for row, verdict in zip(rows, verdicts, strict=True) if verdict.has_power}
    return [
        verdict.scores
        if verdict.has_trace or verdict.has_power or (verdict.is_unaffected and row in probed)
        else verdict.scores._replace(untested=verdict.scores.untested or _NO_POWER)
        for row, verdict in zip(rows, verdicts, strict=True)
    ]
