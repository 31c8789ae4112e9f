"""`method: metagradient`, which estimates every candidate's effect from one derivative through the whole training."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.scorers.counterfactual.ablation import Ablation, LinearEstimator
from attrspec.scorers.counterfactual.methods import CounterfactualMethod, leave_one_out
from attrspec.scorers.counterfactual.outcomes import LossOutcome, Observations, mean_value
from attrspec.scorers.counterfactual.removals import NOTHING
from attrspec.scorers.model_calls import LossCall, MetagradientCall, ModelCall
from attrspec.scorers.retrieval import inverted_index
from attrspec.scorers.target_model import LossTerm, Probe

TOLERANCE = 2.0
"""A derivative agrees with a measured effect if it is within this factor of it."""
LEADING_CANDIDATES = 3
"""While an unreliable derivative blames unchecked candidates, at least this many of each ranking are checked."""

_NOT_SMOOTH = (
    "the training is not smooth enough for `metagradient`, and the leading candidates have no effect when they are "
    "left out: use `leave_out`"
)


class _SpotCheck(NamedTuple):
    """A candidate's effect according to the derivative, and according to a real retraining."""

    candidate: int
    derivative: float
    measured: float


class Metagradient(CounterfactualMethod):
    """First-order estimate: effect(i) ≈ −Σ ∂L/∂wᵣ, over the rows r of candidate i.

    L is the unit's loss after the training, and wᵣ is a row's weight in the training, which a removal takes from 1 to
    0. The most likely candidates are also left out for real, and their measured effects replace their derivatives.
    If the derivative is unreliable, only those candidates get a score.
    """

    leaves_out_singly = True

    @staticmethod
    def estimator(count: int, budget: int | None, seed: int) -> LinearEstimator:
        return leave_one_out(count, chosen=())

    def first_round(self, ablations: Sequence[Ablation]) -> list[Ablation]:
        """Check the candidate that is most similar to the unit. The derivative may add a second one."""
        return [_checking(ablation, _ranking(_similarities(ablation))[:1]) for ablation in ablations]

    def planned_calls(self, ablations: Sequence[Ablation]) -> list[ModelCall]:
        return [*self._derivative_calls(ablations), *super().planned_calls(ablations)]

    def choose_trials(self, ablations: Sequence[Ablation]) -> list[Ablation]:
        """Check the top candidate by derivative, and the top candidate by similarity to the unit.

        A memorized unit has a flat loss, which rises only once its source is nearly gone. So the next candidate of each
        ranking is checked too, for as long as the derivative understates a significant effect. The same goes for an
        unreliable derivative that blames further candidates.
        """
        ablations = self._with_derivatives(ablations)
        rankings = [
            np.column_stack([_ranking(_derivatives(ablation)), _ranking(_similarities(ablation))])
            for ablation in ablations
        ]
        depths = np.ones(len(ablations), int)
        while True:
            ablations = [
                _checking(ablation, ranking[:depth])
                for ablation, ranking, depth in zip(ablations, rankings, depths, strict=True)
            ]
            observations = self.test.observe(ablations)
            ablations = list(map(self._after_checks, ablations, observations))
            go_deeper = list(map(self._goes_deeper, ablations, observations, rankings, depths))
            if not any(go_deeper):
                return ablations
            depths += go_deeper

    def effects(self, ablation: Ablation, observed: Observations, baseline: float) -> NDArray[np.float64]:
        return np.where(_is_checked(ablation), super().effects(ablation, observed, baseline), _derivatives(ablation))

    def is_reliable(self, ablation: Ablation) -> NDArray[np.bool_]:
        return _is_checked(ablation) | (not ablation.is_unreliable)

    def untested_reason(self, ablation: Ablation, observed: Observations) -> str:
        """Give up if no checked candidate has an effect, and an unreliable derivative still blames others."""
        threshold = self.test.threshold(observed)
        has_cause = any(check.measured >= threshold for check in _spot_checks(ablation, observed))
        return _NOT_SMOOTH if not has_cause and _has_unconfirmed(ablation, threshold) else ""

    def details(self, ablation: Ablation, candidate: int) -> dict[str, Any]:
        return {"derivative": float(_derivatives(ablation)[candidate])}

    def _after_checks(self, ablation: Ablation, observed: Observations) -> Ablation:
        """Mark the derivative as unreliable if it wrongly blamed a checked candidate."""
        threshold, checks = self.test.threshold(observed), _spot_checks(ablation, observed)
        overstates = any(check.measured < threshold < check.derivative / TOLERANCE for check in checks)
        return ablation._replace(is_unreliable=ablation.is_unreliable or overstates)

    def _goes_deeper(self, ablation: Ablation, observed: Observations, ranking: NDArray[np.intp], depth: int) -> bool:
        """Return whether to check the next candidates, after the first `depth` of each ranking."""
        threshold, newest = self.test.threshold(observed), ranking[depth - 1 : depth]
        checks = _spot_checks(ablation, observed)
        causes = [check for check in checks if check.candidate in newest and check.measured >= threshold]
        if _has_unconfirmed(ablation, threshold) and (causes or depth < LEADING_CANDIDATES):
            return True
        return any(check.measured >= TOLERANCE * check.derivative for check in causes)

    @property
    def _control(self) -> list[Probe]:
        assert isinstance(self.test.outcome, LossOutcome)
        return self.test.outcome.control

    def _derivative_calls(self, ablations: Sequence[Ablation]) -> list[MetagradientCall]:
        """Return a call for each seed. It has a query for each unit, and a last one for the control text, if any."""
        queries = [[self.target_model.term(ablation.unit)] for ablation in ablations]
        if self._control:
            queries.append([LossTerm(probe, 0, len(probe.record.output)) for probe in self._control])
        return [
            MetagradientCall(self.target_model.trained((), run), queries) for run in range(self.options["runs"] or 1)
        ]

    def _with_derivatives(self, ablations: Sequence[Ablation]) -> list[Ablation]:
        """Give each ablation its derivatives, net of those of equally many tokens of the control text."""
        calls = self._derivative_calls(ablations)
        by_seed = [call.execute(self.target_model) for call in calls]
        row_effects = -np.mean([[query.values for query in queries] for queries in by_seed], axis=0)
        is_stable = np.all([[query.is_stable for query in queries] for queries in by_seed], axis=0)
        control_per_token, token_counts = np.zeros(row_effects.shape[1]), [0] * len(ablations)
        if self._control:
            is_stable &= is_stable[-1]
            control_losses = LossCall(calls[0].variant, self._control).execute(self.target_model)
            control_per_token = row_effects[-1] / sum(map(len, control_losses))
            full_runs = self.test.outcome.observe([ablation.trial(NOTHING, 0) for ablation in ablations])
            token_counts = [len(observation.terms) for observation in full_runs]
        differentiated = []
        for ablation, effects, stable, tokens in zip(ablations, row_effects, is_stable, token_counts, strict=False):
            control_effects = tokens * _sum_by_candidate(ablation, control_per_token).clip(0)
            derivatives = _sum_by_candidate(ablation, effects) - control_effects
            differentiated.append(ablation._replace(derivatives=derivatives, is_unreliable=not stable))
        return differentiated


def _derivatives(ablation: Ablation) -> NDArray[np.float64]:
    assert ablation.derivatives is not None
    return ablation.derivatives


def _sum_by_candidate(ablation: Ablation, row_values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array([row_values[list(rows)].sum() for rows in ablation.candidates])


def _similarities(ablation: Ablation) -> NDArray[np.float64]:
    """Return each candidate's highest TF-IDF cosine with the unit and its input."""
    query = f"{ablation.unit.record.input} {ablation.unit.text}"
    cosines = inverted_index(ablation.intervention.corpus).scores(query, "tfidf")
    return np.array([cosines[list(rows)].max() for rows in ablation.candidates])


def _ranking(values: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.argsort(-values, kind="stable")


def _checking(ablation: Ablation, candidates: NDArray[np.intp]) -> Ablation:
    """Return the ablation with a trial that leaves out each of these candidates."""
    distinct = list(dict.fromkeys(candidates.ravel().tolist()))
    return ablation._replace(estimator=leave_one_out(len(ablation.candidates), distinct))


def _is_checked(ablation: Ablation) -> NDArray[np.bool_]:
    return np.asarray(ablation.estimator.weights.any(1))


def _has_unconfirmed(ablation: Ablation, threshold: float) -> bool:
    """Return whether an unreliable derivative blames a candidate that was not checked."""
    return ablation.is_unreliable and bool((_derivatives(ablation)[~_is_checked(ablation)] >= threshold).any())


def _spot_checks(ablation: Ablation, observed: Observations) -> list[_SpotCheck]:
    return [
        _SpotCheck(candidate, _derivatives(ablation)[candidate], mean_value(runs) - mean_value(observed.full))
        for (candidate,), runs in zip(ablation.estimator.subsets[1:], observed.ablated, strict=True)
    ]
