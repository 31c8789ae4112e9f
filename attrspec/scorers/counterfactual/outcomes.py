"""Runs trials and measures their outcome: the unit's loss, or how far a newly generated output is from the unit."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.plain import joined_to_question, plain_text
from attrspec.claims.skips import has_refusal
from attrspec.claims.units import Unit
from attrspec.errors import RunError
from attrspec.indexes.substrings import index_text
from attrspec.models.lm.prompts import Prompt, overlaps, without_reasoning
from attrspec.models.lm.recipes import Variant
from attrspec.scorers.base import JobCalls, Score, ScorerContext
from attrspec.scorers.counterfactual.ablation import AblationRuns, Trial
from attrspec.scorers.counterfactual.removals import Removal
from attrspec.scorers.lm_jobs import TokenLosses
from attrspec.scorers.model_calls import GenerationCall, LossCall, ModelCall
from attrspec.scorers.nli.entailment import Entailment, NliInput
from attrspec.scorers.nli.paraphrase import Paraphrase
from attrspec.scorers.target_model import Generated, Probe
from attrspec.spec.design import ScorerUse
from attrspec.text.normalization import get_normalizer


class Observation(NamedTuple):
    """The outcome of one trial. The higher its value, the further the model is from writing the unit."""

    terms: NDArray[np.float64]
    """The value is their sum. A loss has one term for each token."""
    control: float = 0
    """The same model's loss on equally many tokens of the control text."""
    word_losses: Sequence[float] = ()
    """The loss of each token that is not punctuation."""
    word_shortfalls: Sequence[float] = ()
    """For the same tokens, the loss minus that of the model's first choice."""
    output: str | None = None
    cut_off: bool = False
    """Whether `output` stopped at the default limit of tokens."""

    @property
    def value(self) -> float:
        return float(self.terms.sum())


Observations: TypeAlias = AblationRuns[Observation]


def mean_value(observations: Iterable[Observation]) -> float:
    return fmean(observation.value for observation in observations)


def mean_control(observations: Iterable[Observation]) -> float:
    return fmean(observation.control for observation in observations)


def mean_token_loss(texts: Sequence[TokenLosses]) -> float:
    return fmean([loss for tokens in texts for _, _, loss, _ in tokens] or [0])


def observe_loss(unit: Unit, output_tokens: TokenLosses, control: float = 0) -> Observation:
    """Pick a unit's tokens from those of its whole output. `control` is the mean token loss on the control text."""
    output = unit.record.output
    tokens = [token for token in output_tokens if overlaps(token, unit.start, unit.end)]
    words = [token for token in tokens if any(map(str.isalnum, output[max(token[0], 0) : token[1]]))] or tokens
    return Observation(
        terms=np.array([loss for _, _, loss, _ in tokens]),
        control=control * len(tokens),
        word_losses=[loss for _, _, loss, _ in words],
        word_shortfalls=[shortfall for _, _, _, shortfall in words],
    )


class _CallKey(NamedTuple):
    """Trials with the same key are run in one call.

    One retraining thus serves all units, and the ablations of one context can share their prompt's KV cache.
    """

    trained_without: Removal | None
    run: int
    context_of: str | None
    """The id of the record whose context is ablated, or None if training data is."""

    @classmethod
    def of(cls, trial: Trial) -> "_CallKey":
        return cls(trial.trained_without, trial.run, None if trial.over_training_data else trial.unit.record.id)


def _probes_by_call(trials: Iterable[Trial]) -> dict[_CallKey, dict[tuple[str, Prompt], Probe]]:
    """Return each call's distinct probes, by their record's id and their prompt."""
    probes: dict[_CallKey, dict[tuple[str, Prompt], Probe]] = defaultdict(dict)
    for trial in trials:
        probes[_CallKey.of(trial)][trial.unit.record.id, trial.prompt] = Probe(trial.unit.record, trial.prompt)
    return probes


class Outcome(ABC):
    """What a counterfactual scorer measures in a trial."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        assert context.target_model
        self.use, self.context, self.target_model = use, context, context.target_model

    def planned_calls(self, trials: Sequence[AblationRuns[Trial]]) -> list[ModelCall]:
        """Return the calls that `observe_runs` makes for these trials."""
        probes = _probes_by_call(trial for runs in trials for trial in runs.flattened())
        return [self._call(key, list(probes[key].values())) for key in probes]

    def planned_comparisons(self, units: Sequence[Unit], calls: Sequence[ModelCall]) -> JobCalls:
        """Return jobs that cost as much as those that turn the results of `calls` into observations."""
        return ()

    def observe_runs(self, trials: Sequence[AblationRuns[Trial]]) -> list[Observations]:
        """Run the trials of several ablations together, and return the observations in the same arrangement."""
        observations = iter(self.observe([trial for runs in trials for trial in runs.flattened()]))
        return [runs.map(lambda _: next(observations)) for runs in trials]

    def observe(self, trials: Sequence[Trial]) -> list[Observation]:
        """Run trials that all ablate training data, or all ablate contexts."""
        if not trials:
            return []
        probes = _probes_by_call(trials)

        def execute(key: _CallKey) -> dict[tuple[str, Prompt], Any]:
            return dict(zip(probes[key], self._execute(key, list(probes[key].values())), strict=True))

        label = "models" if trials[0].over_training_data else "contexts"
        by_call = dict(zip(probes, self.context.jobs.map(execute, list(probes), label), strict=True))
        results = [by_call[_CallKey.of(trial)][trial.unit.record.id, trial.prompt] for trial in trials]
        return self._observations([trial.unit for trial in trials], results)

    def _variant(self, key: _CallKey) -> Variant | None:
        if key.trained_without is None:
            return None
        if self.use.erases and self.use.role != "relevance":
            return self.target_model.compared_in_erasure(key.trained_without, key.run)
        return self.target_model.trained(key.trained_without, key.run)

    @abstractmethod
    def _call(self, key: _CallKey, probes: Sequence[Probe]) -> ModelCall: ...

    @abstractmethod
    def _execute(self, key: _CallKey, probes: Sequence[Probe]) -> list[Any]:
        """Execute `_call`, and return one result for each probe."""

    @abstractmethod
    def _observations(self, units: Sequence[Unit], results: Sequence[Any]) -> list[Observation]:
        """Return what each unit's result, which is for its whole output, shows of that unit."""


class LossOutcome(Outcome):
    """The unit's loss in nats, summed over its tokens."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        self.control: list[Probe] = []
        """Text that no model was trained on. Each retrained model is measured on it too."""
        if name := use.options["control"]:
            corpus = self.target_model.domains.open(name).shared
            assert corpus
            self.control = self.target_model.probes_of(corpus.in_order)
            if not self.control:
                raise RunError(context.origin.place((*use.path, "control")), f"`{name}` contains no text")

    def _call(self, key: _CallKey, probes: Sequence[Probe]) -> LossCall:
        return LossCall(self._variant(key), [*probes, *self.control] if key.context_of is None else probes)

    def _execute(self, key: _CallKey, probes: Sequence[Probe]) -> list[tuple[TokenLosses, float]]:
        losses = self._call(key, probes).execute(self.target_model)
        control = mean_token_loss(losses[len(probes) :])
        return [(tokens, control) for tokens in losses[: len(probes)]]

    def _observations(self, units: Sequence[Unit], results: Sequence[tuple[TokenLosses, float]]) -> list[Observation]:
        return [observe_loss(unit, tokens, control) for unit, (tokens, control) in zip(units, results, strict=True)]


class GenerationOutcome(Outcome):
    """One minus the corroboration of the unit by a newly generated output."""

    def planned_comparisons(self, units: Sequence[Unit], calls: Sequence[ModelCall]) -> JobCalls:
        if self.use.options["compare"] in ("exact_match", "refusal"):
            return ()
        # Each output that is yet to be generated is taken to be a different text as long as the record's.
        counts = Counter(probe.record.id for call in calls if isinstance(call, GenerationCall) for probe in call.probes)
        return self._nli_scorer.planned_text_jobs(
            [NliInput(unit.claim, f"{unit.record.output} {n}") for unit in units for n in range(counts[unit.record.id])]
        )

    def _call(self, key: _CallKey, probes: Sequence[Probe]) -> GenerationCall:
        return GenerationCall(self._variant(key), probes, key.run)

    def _execute(self, key: _CallKey, probes: Sequence[Probe]) -> list[Generated]:
        return self._call(key, probes).execute(self.target_model)

    def _observations(self, units: Sequence[Unit], results: Sequence[Generated]) -> list[Observation]:
        # What a model considers while it reasons is not what it says, so only answers are compared.
        supports = self._corroboration(units, [without_reasoning(output.text) for output in results])
        return [
            Observation(np.array([1 - support]), output=output.text, cut_off=output.cut_off)
            for support, output in zip(supports, results, strict=True)
        ]

    def _corroboration(self, units: Sequence[Unit], answers: Sequence[str]) -> list[float]:
        """Return how far each answer corroborates its unit, from 0 to 1, by the option `compare`."""
        pairs = list(zip(units, answers, strict=True))
        if self.use.options["compare"] == "refusal":
            return [float(has_refusal(answer, unit.record.input)) for unit, answer in pairs]
        if self.use.options["compare"] == "exact_match":
            indexes = {
                answer: index_text(answer, get_normalizer(normalize=True, ignore_case=False)) for answer in answers
            }
            return [float(bool(indexes[answer].find(unit.wordings))) for unit, answer in pairs]
        changed = {
            position: NliInput(unit.claim, joined_to_question(plain_text(answer), unit.record.input))
            for position, (unit, answer) in enumerate(pairs)
            if answer.strip() != without_reasoning(unit.record.output).strip()
        }
        scores = dict(zip(changed, self._nli_scores(list(changed.values())) if changed else [], strict=True))
        return [scores[position].value if position in scores else 1 for position in range(len(pairs))]

    def _nli_scores(self, inputs: Sequence[NliInput]) -> list[Score]:
        if isinstance(self._nli_scorer, Paraphrase):
            return self._nli_scorer.score_texts(inputs, by_clause=False)
        return self._nli_scorer.score_texts(inputs)

    @cached_property
    def _nli_scorer(self) -> Entailment | Paraphrase:
        kind = self.use.options["compare"]
        # A scorer without a cutoff computes every score in fp32.
        use = self.use.as_use_of(kind)._replace(cutoff=None)
        return (Entailment if kind == "entailment" else Paraphrase)(use, self.context)
