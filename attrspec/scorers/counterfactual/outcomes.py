"""What is observed of a unit in a trial: its loss, or how far the model's new output is from it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.models.lm.variants import Variant, overlaps
from attrspec.scorers.counterfactual.interventions import Trial
from attrspec.scorers.counterfactual.output_comparison import OutputComparison
from attrspec.scorers.job import Runner
from attrspec.scorers.target_model import Probe, TargetModel, TokenLosses

Wanted: TypeAlias = Sequence[tuple[Unit, Trial]]


class Observation(NamedTuple):
    parts: NDArray[np.float64]
    """The outcome is their sum. For a loss there is one for each token."""
    control: float = 0
    """The same model's loss on as many tokens of the control text."""
    output: str | None = None
    words: Sequence[tuple[float, float]] = ()
    """For each token that is no punctuation: its loss, and by how much it falls short of the model's first choice."""
    cut_off: bool = False
    """Whether `output` stopped at the default limit of tokens."""

    @property
    def value(self) -> float:
        return float(self.parts.sum())


class Outcome(ABC):
    def __init__(self, subject: TargetModel, jobs: Runner) -> None:
        self.target_model, self.jobs = subject, jobs

    @abstractmethod
    def observe(self, wanted: Wanted, retrains: bool) -> list[Observation]: ...

    def observe_groups(
        self, units: Sequence[Unit], trials: Sequence[Sequence[Sequence[Trial]]], retrains: bool
    ) -> list[list[list[Observation]]]:
        """Each unit has groups of trials, and gets its observations in the same groups."""
        wanted = [(unit, trial) for unit, groups in zip(units, trials, strict=True) for own in groups for trial in own]
        observed = iter(self.observe(wanted, retrains) if wanted else ())
        return [[[next(observed) for _ in own] for own in groups] for groups in trials]

    @abstractmethod
    def _call(self, variant: Variant | None, probes: Sequence[Probe], run: int, retrains: bool) -> list[Any]: ...

    def _results(self, wanted: Wanted, retrains: bool) -> list[Any]:
        """One call for each model, so that one retraining serves all units. A context's ablations go together."""
        calls: dict[Any, dict[Any, Probe]] = defaultdict(dict)
        keys = []
        for unit, (training, prompt, run) in wanted:
            call, key = (training, run, None if retrains else unit.record.id), (unit.record.id, prompt)
            calls[call][key] = Probe(unit.record, prompt)
            keys.append((call, key))

        def answers(call: Any) -> dict[Any, Any]:
            training, run, _ = call
            variant = self.target_model.trained(*training) if training else None
            return dict(zip(calls[call], self._call(variant, list(calls[call].values()), run, retrains), strict=True))

        found = self.jobs.map(answers, list(calls), "models" if retrains else "contexts")
        results = dict(zip(calls, found, strict=True))
        return [results[call][key] for call, key in keys]


class Loss(Outcome):
    def __init__(self, subject: TargetModel, jobs: Runner, control: Sequence[Probe]) -> None:
        super().__init__(subject, jobs)
        self.control = control

    def observe(self, wanted: Wanted, retrains: bool) -> list[Observation]:
        results = self._results(wanted, retrains)
        return [observe_loss(unit, *result) for (unit, _), result in zip(wanted, results, strict=True)]

    def _call(self, variant: Variant | None, probes: Sequence[Probe], run: int, retrains: bool) -> list[Any]:
        losses = self.target_model.losses(variant, [*probes, *(self.control if retrains else ())])
        control = mean_token_loss(losses[len(probes) :])
        return [(tokens, control) for tokens in losses[: len(probes)]]


def observe_loss(unit: Unit, output_tokens: TokenLosses, control: float) -> Observation:
    """Pick a unit's tokens from those of its whole output. `control` is the mean token loss on the control text."""
    output = unit.record.output
    tokens = [token for token in output_tokens if overlaps(token, unit.start, unit.end)]
    words = [token for token in tokens if any(map(str.isalnum, output[max(token[0], 0) : token[1]]))] or tokens
    losses = np.array([loss for _, _, loss, _ in tokens])
    return Observation(losses, control * len(tokens), words=[token[2:] for token in words])


def mean_token_loss(texts: Sequence[TokenLosses]) -> float:
    return fmean([loss for tokens in texts for _, _, loss, _ in tokens] or [0])


class Output(Outcome):
    def __init__(self, subject: TargetModel, jobs: Runner, comparison: OutputComparison) -> None:
        super().__init__(subject, jobs)
        self.comparison = comparison

    def observe(self, wanted: Wanted, retrains: bool) -> list[Observation]:
        outputs = self._results(wanted, retrains)
        backing = self.comparison.corroboration([unit for unit, _ in wanted], [output.text for output in outputs])
        return [
            Observation(np.array([1 - support]), output=output.text, cut_off=output.cut_off)
            for support, output in zip(backing, outputs, strict=True)
        ]

    def _call(self, variant: Variant | None, probes: Sequence[Probe], run: int, retrains: bool) -> list[Any]:
        return self.target_model.write(variant, probes, run)
