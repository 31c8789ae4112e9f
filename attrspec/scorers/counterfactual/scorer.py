"""`counterfactual_loss` and `counterfactual_output`: an intervention, an outcome and an estimator."""

import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from attrspec.claims.units import Unit
from attrspec.errors import RunError
from attrspec.models.lm.replies import is_only_reasoning
from attrspec.scorers.base import BaseScorer, Context, Request, Scores
from attrspec.scorers.counterfactual import metagradient
from attrspec.scorers.counterfactual.ablation import NOISE_FACTOR, NOISE_SHARE, NOTHING, Ablation, AblationOutcomes
from attrspec.scorers.counterfactual.contamination import contamination
from attrspec.scorers.counterfactual.erasure import erasure_scores
from attrspec.scorers.counterfactual.estimators import estimator
from attrspec.scorers.counterfactual.interventions import Intervention, Reprompting, Retraining, Trial
from attrspec.scorers.counterfactual.outcomes import Loss, Observation, Outcome, Output
from attrspec.scorers.counterfactual.output_comparison import OutputComparison
from attrspec.scorers.counterfactual.removals import Removal, partial_copies, shared, verbatim_rows, with_copies
from attrspec.scorers.target_model import Probe
from attrspec.spec.design import ScorerUse

CERTAIN_SHARE = 0.5
"""Below this share, it counts only if it shows under another seed too."""
MISMATCH_FACTOR = 5.0
"""A named model is the recipe's only within this many times what another seed changes, and a doubling."""
SURPRISE = 4.0
"""In nats. A model does not know a unit if it gives one of its words less than 1 chance in 55."""
NEAR, MOST_SHORTFALL = 1.0, 10.0
"""A known unit's words fall short of the model's first choices by less than this many nats a token, and in all."""


_CUT_OFF = "without a source, the output stops at the default limit of tokens; set `model.generation.max_new_tokens`"


class _Counterfactual(BaseScorer):
    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        assert context.target_model
        self.target_model = context.target_model
        self.outcome = self._outcome()

    @abstractmethod
    def _outcome(self) -> Outcome: ...

    @abstractmethod
    def _baselines(self, seen: Sequence[AblationOutcomes]) -> list[tuple[float, str]]:
        """For each game: the outcome with every source, and why no effect can be told from it, if none can."""

    @abstractmethod
    def _noise(self, seen: AblationOutcomes) -> float:
        """The largest effect that chance explains."""

    @abstractmethod
    def _knows(self, base: Observation) -> bool:
        """Whether the base model has the unit already. Training makes a model forget what it does not repeat, so
        leaving out a common phrase has a large effect, although no source taught it."""

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        answers: dict[int, Scores] = {}
        for retrains in (False, True):
            domains, kind = self.target_model.spec.domains, Retraining if retrains else Reprompting
            own = {at: request for at, request in enumerate(requests) if domains[request.domain].trained_on == retrains}
            games = [self._game(kind(self.target_model, request)) for request in own.values()]
            answers |= zip(own, self._score_games(games, retrains) if games else [], strict=True)
        return [answers[at] for at in range(len(requests))]

    def _game(self, intervention: Intervention) -> Ablation:
        unit, corpus, rows, _ = intervention.request
        removals = [intervention.rows(corpus.sources[row]) for row in rows]
        if self.options["remove"] == "copies":
            removals = with_copies(intervention.corpus, removals, unit)
        elif self.options["remove"] == "domain":
            everything = corpus.derived(
                type(intervention), lambda: NOTHING.union(*map(intervention.rows, corpus.sources))
            )
            removals = [removal and everything for removal in removals]
        return self._game_of(intervention, removals)

    def _game_of(self, intervention: Intervention, removals: Sequence[Removal]) -> Ablation:
        """`removals` has one entry for each of the request's rows."""
        numbers = {removal: number for number, removal in enumerate(dict.fromkeys(filter(None, removals)))}
        method = estimator(self.options["method"], len(numbers), self.options["subsets"], self.target_model.shift)
        return Ablation(intervention, list(numbers), [numbers.get(removal) for removal in removals], method)

    def _score_games(self, games: Sequence[Ablation], retrains: bool) -> list[Scores]:
        is_verdict = self.use.role != "relevance"
        if retrains and is_verdict and self.use.erases:
            scores = erasure_scores(games, self.outcome, self.use)
        else:
            scores = self._play(games, retrains)
            if self.options["remove"] == "copies":
                regrouped = {
                    at: game
                    for at, pair in enumerate(zip(games, scores, strict=True))
                    if (game := self._without_copies(*pair))
                }
                for at, second in zip(regrouped, self._play(list(regrouped.values()), retrains), strict=True):
                    scores[at] = self._with_joint_effects(regrouped[at], scores[at], second)
        if not (retrains and is_verdict):
            return scores
        doubts = contamination(games, scores, self._cutoff, self)
        return [found._replace(untested=doubt or found.untested) for found, doubt in zip(scores, doubts, strict=True)]

    @property
    def _cutoff(self) -> float:
        return self.use.cutoff or self.use.declaration.default_cutoff

    def _without_copies(self, game: Ablation, scores: Scores) -> Ablation | None:
        """Return a second game if the unit's sources may have covered for each other in the first.

        That is so when some candidates contain the unit, none of them has an effect, and the model still saw a whole or
        partial copy each time. In the second game those candidates are one player, which leaves with all the copies.
        """
        if scores.untested or any(details.get("base_knows") for details in scores.details.values()):
            return None
        corpus = game.intervention.corpus
        verbatim = verbatim_rows(corpus, game.unit)
        removals = [NOTHING if player is None else game.players[player] for player in game.player_of]
        contains = [bool(removal & verbatim) for removal in removals]
        if not any(contains) or (scores.values[contains] >= self._cutoff).any():
            return None
        containing = [removal for removal in removals if removal & verbatim]
        joint = partial_copies(corpus, game.unit).union(*containing)
        if joint in containing:
            return None
        return self._game_of(game.intervention, [joint if flag else NOTHING for flag in contains])

    def _with_joint_effects(self, game: Ablation, first: Scores, second: Scores) -> Scores:
        """Give the candidates of a second game its scores, if they have an effect together."""
        if not (second.values >= self._cutoff).any():
            return first._replace(untested=second.untested)
        in_second = np.array([player is not None for player in game.player_of])
        joint_details = {row: second.details[row] for row in game.intervention.request.rows[in_second].tolist()}
        return Scores(np.where(in_second, second.values, first.values), details={**first.details, **joint_details})

    def _play(self, games: Sequence[Ablation], retrains: bool) -> list[Scores]:
        if games and self.options["method"] == "metagradient":
            assert isinstance(self.outcome, Loss)
            games = metagradient.differentiated(games, self.outcome, self.options["runs"] or 1)
            games = metagradient.checked(games, partial(self._observe, retrains=True), self._least)
        elif retrains and games and self.options["together"] > 1:
            games = self._sharing(games)
            games = list(map(self._told_apart, games, self._observe(games, retrains)))
        seen = self._observe(games, retrains)
        baselines = self._baselines(seen) if seen else []
        return [self._scores(*parts) for parts in zip(games, seen, baselines, self._repeated(games, seen), strict=True)]

    def _observe(self, games: Sequence[Ablation], retrains: bool) -> list[AblationOutcomes]:
        trials = [self._trials(game, retrains) for game in games]
        grouped = self.outcome.observe_groups([game.unit for game in games], trials, retrains)
        return [
            AblationOutcomes(own, reseeded, deployed, base, without)
            for own, reseeded, deployed, base, *without in grouped
        ]

    def _least(self, seen: AblationOutcomes) -> float:
        """The smallest effect that counts."""
        return math.inf if any(map(self._knows, seen.base)) else max(self._noise(seen), self.use.cutoff or 0)

    def _doubtful(self, seen: AblationOutcomes) -> list[int]:
        """The players whose effect has to show under another seed too."""
        return []

    def _repeated(self, games: Sequence[Ablation], seen: Sequence[AblationOutcomes]) -> list[dict[int, float]]:
        """For each game, the effects of its doubtful players under the second seed."""
        doubtful = list(map(self._doubtful, seen))
        wanted = [
            (game.unit, game.trial(game.players[player], 1))
            for game, players in zip(games, doubtful, strict=True)
            for player in players
        ]
        observed = iter(self.outcome.observe(wanted, retrains=True) if wanted else ())
        return [
            {player: next(observed).value - own.reseeded[0].value for player in players}
            for own, players in zip(seen, doubtful, strict=True)
        ]

    def _sharing(self, games: Sequence[Ablation]) -> list[Ablation]:
        needs: dict[Removal, list[Unit]] = defaultdict(list)
        for game in games:
            for removal in game.removals:
                needs[removal].append(game.unit)
        unions = shared(self.target_model.rows, needs, self.options["together"], self.options["method"] == "leave_out")
        return [game._replace(shared={own: unions[own] for own in game.removals}) for game in games]

    def _told_apart(self, game: Ablation, seen: AblationOutcomes) -> Ablation:
        """Candidates that left together and had an effect are each left out alone."""
        candidates, least = Counter(game.shared.values()), self._least(seen)
        effects = (fmean(own.value for own in runs) - seen.own[0].value for runs in seen.without)
        tried = ((own, game.shared[own], effect) for own, effect in zip(game.removals, effects, strict=True))
        return game._replace(
            shared={own: both for own, both, effect in tried if candidates[both] == 1 or effect < least}
        )

    def _trials(self, game: Ablation, retrains: bool) -> list[list[Trial]]:
        """In the order of `AblationOutcomes`'s fields."""
        trial, model = game.intervention.trial, self.target_model.model
        draws = retrains or (isinstance(self.outcome, Output) and model.generation.temperature > 0)
        runs = range((self.options["runs"] or 1) if draws else 1)
        own = [trial(NOTHING, run) for run in (runs if self.options["against"] == "average" else [0])]
        named = retrains and self.options["against"] == "model" and self._names_a_model()
        # Subsets are compared with each other, where a unit that is no longer learnt has a far noisier loss.
        reseeded = [NOTHING, *(game.removals[-1:] if self.options["method"] in ("datamodels", "shapley") else ())]
        return [
            own,
            [trial(removal, 1) for removal in reseeded] if draws else [],
            [own[0]._replace(training=None)] if named else [],
            [trial(self.target_model.every_row, 0)] if retrains else [],
            *([game.trial(removal, run) for run in runs] for removal in game.removals),
        ]

    def _names_a_model(self) -> bool:
        return self.target_model.model.has_named_weights

    def _scores(
        self, game: Ablation, seen: AblationOutcomes, baseline: tuple[float, str], repeated: dict[int, float]
    ) -> Scores:
        request, corpus, (start, doubt) = game.intervention.request, game.intervention.corpus, baseline
        weights = game.estimator.weights
        effects = weights @ [start, *(fmean(own.value for own in runs) for runs in seen.without)]
        # A gap between two models that the control text shows too is not laid on a source.
        effects -= np.maximum(weights @ [fmean(own.control for own in runs) for runs in [seen.own, *seen.without]], 0)
        if game.derivatives is not None:
            effects = np.where(weights.any(1), effects, game.derivatives)
            doubt = doubt or metagradient.ROUGH * metagradient.is_rough(game, seen, self._least(seen))
        noise, known = self._noise(seen), any(map(self._knows, seen.base))
        low, high = self.use.declaration.range
        scores = np.where((abs(effects) > noise) & (not doubt and not known), effects, 0).clip(low, high)

        values, details = np.zeros(len(request.rows)), {}
        for position, (row, player) in enumerate(zip(request.rows.tolist(), game.player_of, strict=True)):
            own: dict[str, Any] = {"basis": "measured" if self.options["method"] == "leave_out" else "estimated"}
            details[row] = own
            if player is None:
                continue
            values[position], removal = scores[player], game.players[player]
            if game.shared.get(removal, removal) != removal:
                own["basis"] = "estimated"
            if seen.reseeded or doubt:
                own |= {"effect": float(effects[player]), "noise": noise} | ({"base_knows": True} if known else {})
            if game.derivatives is not None:
                own["derivative"] = float(game.derivatives[player])
            if player in repeated:
                own["effect_reseeded"] = repeated[player]
                values[position] *= repeated[player] > noise
            if self.options["remove"] == "copies":
                copies = removal - game.intervention.rows(request.corpus.sources[row])
                own |= {"copies": [corpus.sources[copy].id for copy in sorted(copies)]} if copies else {}
            if self.options["method"] == "leave_out" and seen.without[player][0].output is not None:
                own["output_without"] = seen.without[player][0].output
        if (values >= self._cutoff).any() and any(run.cut_off for runs in seen.without for run in runs):
            doubt = doubt or _CUT_OFF
        return Scores(values, details=details, untested=doubt)


class CounterfactualLoss(_Counterfactual):
    def _outcome(self) -> Outcome:
        control: list[Probe] = []
        if name := self.options["control"]:
            corpus = self.target_model.domains.open(name).shared
            assert corpus
            control = self.target_model.probes_of(corpus.in_order)
            if not control:
                raise RunError(self.context.origin.place((*self.use.path, "control")), f"`{name}` holds no text")
        return Loss(self.target_model, self.context.jobs, control)

    def _noise(self, seen: AblationOutcomes) -> float:
        """Two seeds that both learn a unit by heart agree on it, and hide how nearly another run fails to."""
        return max(NOISE_FACTOR * seen.noise, NOISE_SHARE * seen.learnt) / math.sqrt(len(seen.own))

    def _doubtful(self, seen: AblationOutcomes) -> list[int]:
        """One run that happens to learn a unit well makes every removal look harmful."""
        if not seen.base or self._knows(seen.base[0]) or self.options["method"] != "leave_out":
            return []
        low, high = (seen.own[0].value + gap for gap in (self._noise(seen), CERTAIN_SHARE * seen.learnt))
        return [player for player, runs in enumerate(seen.without) if len(runs) == 1 and low < runs[0].value < high]

    def _knows(self, base: Observation) -> bool:
        """It would write the unit too, or nearly. One word that it would not, such as a planted fact, is enough.

        Of a common phrase it may rank some words second or third. So it may a wrong answer that a row has taught it.
        """
        losses, shortfalls = zip(*base.words, strict=True) if base.words else ((math.inf,), ())
        is_common = max(losses) < SURPRISE and sum(shortfalls) < min(NEAR * len(base.parts), MOST_SHORTFALL)
        return is_common and (self.options["ignore_common"] or max(shortfalls) < NEAR)

    def _baselines(self, seen: Sequence[AblationOutcomes]) -> list[tuple[float, str]]:
        own = [fmean(observation.value for observation in game.own) for game in seen]
        if not seen[0].deployed:
            return [(value, "") for value in own]
        # One seed can agree with another on a unit by chance, so the noise of all units sets a floor.
        per_token = math.hypot(*(game.noise for game in seen)) / math.sqrt(
            sum(len(game.own[0].parts) for game in seen) or 1
        )
        gaps = [abs(game.deployed[0].value - value) for game, value in zip(seen, own, strict=True)]
        noises = [max(game.noise, per_token * math.sqrt(len(game.own[0].parts))) for game in seen]
        beyond = [gap for gap, noise in zip(gaps, noises, strict=True) if gap > MISMATCH_FACTOR * noise + math.log(2)]
        doubt = ""
        if beyond:
            doubt = (
                f"the recipe does not reproduce `{self.target_model.model.name}`: "
                f"the loss of {len(beyond)} of {len(gaps)} units differs by up to {max(beyond):.1f} nats, "
                "which is more than another seed explains"
            )
        # What the named model does better than the recipe's is not laid on a source.
        return [(max(value, game.deployed[0].value), doubt) for game, value in zip(seen, own, strict=True)]


class CounterfactualOutput(_Counterfactual):
    def _outcome(self) -> Outcome:
        return Output(self.target_model, self.context.jobs, OutputComparison(self.use, self.context))

    def _knows(self, base: Observation) -> bool:
        return base.value < self.use.declaration.default_cutoff

    def _names_a_model(self) -> bool:
        return bool(self.target_model.model.name or self.target_model.model.endpoint)

    def _noise(self, seen: AblationOutcomes) -> float:
        """A unit that another seed does not write is not written because of any one source."""
        return fmean(own.value for own in [*seen.own[1:], seen.reseeded[0]]) if seen.reseeded else 0

    def _baselines(self, seen: Sequence[AblationOutcomes]) -> list[tuple[float, str]]:
        doubt = "the model does not write the unit even with every source, so no removal can show a cause"
        values = (max(fmean(own.value for own in runs) for runs in (game.own, game.deployed) if runs) for game in seen)
        baselines = [(value, doubt) if value >= self._cutoff else (0, "") for value in values]
        unanswered = "the model reasons without reaching an answer, so there is no output to compare"
        return [(0, unanswered) if _lacks_answer(game) else found for game, found in zip(seen, baselines, strict=True)]


def _lacks_answer(seen: AblationOutcomes) -> bool:
    groups = [seen.own, seen.reseeded, seen.deployed, *seen.without]
    return any(is_only_reasoning(observation.output or "") for runs in groups for observation in runs)
