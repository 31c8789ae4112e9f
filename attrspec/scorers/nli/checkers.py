"""Chooses the NLI models for a pair's language, and converts their logits into log odds."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from attrspec.diagnostics import format_names
from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.scorers.base import ScorerContext
from attrspec.scorers.job import JobCall
from attrspec.scorers.nli.features import Features
from attrspec.scorers.nli.jobs import (
    AnswerInText,
    AnswerOdds,
    CheckAnswers,
    ClassifyEvidence,
    ClassifyWindows,
    NliOutput,
)
from attrspec.scorers.nli.weighing import Odds
from attrspec.scorers.windows import TextPair
from attrspec.spec.design import ScorerUse
from attrspec.text.content_words import FUNCTION_WORDS
from attrspec.text.languages import Memoize, is_english
from attrspec.text.normalization import terms
from attrspec.text.segmentation import TextSpan

ENTAILS = ("entailment", "entails", "entailed", "supports", "supported")
CONTRADICTS = ("contradiction", "contradicts", "contradicted", "refutes", "refuted")

_UNRELATED_ODDS = Odds(-6, -6)


class Prediction(NamedTuple):
    """What the models predict for one part of a claim and some sentences of a source."""

    claim: TextSpan
    premise: Sequence[TextSpan]
    evidence: Sequence[TextSpan]
    odds: Odds
    features: Features | None
    exact: bool
    """Whether everything was computed in fp32."""
    answer_log_odds: float | None = None
    """For a bare answer that appears in the premise, the log odds that it answers the question there."""


def reads_as_english(claim: str, source: str, remembered: Memoize) -> bool:
    """Return whether to use the English models. A bilingual source counts if its English is likely the evidence."""
    if not is_english(claim, remembered):
        return False
    if is_english(source, remembered):
        return True
    content = set(terms(" ".join(word for word in claim.lower().split() if word not in FUNCTION_WORDS)))
    return is_english(source, remembered, foreign=2 / 3) and 2 * len(content.intersection(terms(source))) > len(content)


class Checker:
    """The models of one scorer for one language. The encoder and the QA reader are looked up only when needed."""

    def __init__(self, use: ScorerUse, context: ScorerContext, english: bool, scored_class: Sequence[str]) -> None:
        """`scored_class` is `ENTAILS` or `CONTRADICTS`."""
        self.use, self.context, self.english = use, context, english
        self.plain: bool = use.options["plain"]
        self.is_fitted = english and all(use.is_default(key) for key in ("model", "encoder", "label", "plain"))
        """Whether these are the models that weights.json was fitted to."""
        self._checkpoint, config = context.checkpoint(use, "model", english)
        classes = {str(name).casefold(): int(index) for index, name in config.get("id2label", {}).items()}
        label = use.options["label"]
        aliases = [[label.casefold()] if label and names is scored_class else names for names in (ENTAILS, CONTRADICTS)]
        self._columns = [next((classes[name] for name in names if name in classes), None) for names in aliases]
        if self._columns[scored_class is CONTRADICTS] is None or len(classes) < 2:
            known = format_names(classes) or "unnamed"
            message = (
                f"`{self._checkpoint.location}` has no class `{label or scored_class[0]}`; its classes are {known}"
            )
            help = "use an NLI checkpoint, or name the class with the option `label`"
            raise RunError(context.origin.place((*use.path, "model")), message, help)

    def predict(self, pairs: Sequence[TextPair], exact: bool) -> list[list[Prediction]]:
        results = self.context.jobs.run(self.classification_call(pairs, exact))
        return [list(map(self._prediction, outputs)) for outputs in results]

    def classification_call(self, pairs: Sequence[TextPair], exact: bool) -> JobCall[TextPair, list[NliOutput]]:
        # Half precision changes some checkpoints' odds by more than the margin, the multilingual default among them.
        exact, device = exact or not (self.english and self.use.is_default("model")), self.context.jobs.device
        if self.plain:
            return JobCall(ClassifyWindows(self._checkpoint, device, exact), pairs)
        job = ClassifyEvidence(
            self._checkpoint, device, exact, self._encoder, self.english, skips_unrelated=self.is_fitted
        )
        return JobCall(job, pairs)

    def answer_check_call(self, answers: Sequence[AnswerInText], exact: bool) -> JobCall[AnswerInText, AnswerOdds]:
        exact = exact or not self.use.is_default("reader")
        return JobCall(CheckAnswers(self._reader, self.context.jobs.device, exact), answers)

    @cached_property
    def _encoder(self) -> Checkpoint:
        return self.context.checkpoint(self.use, "encoder", self.english)[0]

    @cached_property
    def _reader(self) -> Checkpoint:
        return self.context.checkpoint(self.use, "reader")[0]

    def _prediction(self, output: NliOutput) -> Prediction:
        logits = output.logits
        odds = _UNRELATED_ODDS if logits is None else Odds(*(_log_odds(logits, column) for column in self._columns))
        return Prediction(output.claim, output.premise, output.evidence, odds, output.features, output.exact)


def _log_odds(logits: list[float], column: int | None) -> float:
    """Return the log odds of one class against all others, or −∞ if the model lacks the class."""
    if column is None:
        return -np.inf
    return float(logits[column] - np.logaddexp.reduce(logits[:column] + logits[column + 1 :]))
