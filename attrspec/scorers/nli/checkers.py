"""The models that read a pair, chosen by its language."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from attrspec.diagnostics import listed
from attrspec.errors import RunError
from attrspec.scorers.base import Context
from attrspec.scorers.nli.features import Features
from attrspec.scorers.nli.jobs import READ_ANSWERS, READ_EVIDENCE, READ_WINDOWS
from attrspec.scorers.nli.weighing import Odds
from attrspec.spec.design import ScorerUse
from attrspec.text.content_words import FUNCTION_WORDS
from attrspec.text.languages import Remembered, is_english
from attrspec.text.search_terms import terms

ENTAILS = ("entailment", "entails", "entailed", "supports", "supported")
CONTRADICTS = ("contradiction", "contradicts", "contradicted", "refutes", "refuted")

_NEUTRAL = Odds(-6, -6)
"""For evidence that was not worth reading."""


class Read(NamedTuple):
    """What the models made of one part of a claim and some sentences of a source."""

    claim: tuple[int, int]
    read: list[tuple[int, int]]
    evidence: list[tuple[int, int]]
    odds: Odds
    cues: Features | None
    exact: bool
    answers: float | None = None
    """For a bare answer that the evidence holds, the log odds that the evidence gives it to the question."""


def reads_as_english(claim: str, source: str, remembered: Remembered) -> bool:
    """A source in two languages does if its English part is likely to be the evidence."""
    if not is_english(claim, remembered):
        return False
    if is_english(source, remembered):
        return True
    wanted = set(terms(" ".join(word for word in claim.lower().split() if word not in FUNCTION_WORDS)))
    return is_english(source, remembered, foreign=2 / 3) and 2 * len(wanted.intersection(terms(source))) > len(wanted)


class Checker:
    """Nothing is looked up before it is needed."""

    def __init__(self, use: ScorerUse, context: Context, english: bool, wanted: Sequence[str]) -> None:
        """`wanted` are the usual names of the class that is scored."""
        self.use, self.context, self.english = use, context, english
        self.plain: bool = use.options["plain"]
        self.is_fitted = english and all(use.is_default(key) for key in ("model", "encoder", "label", "plain"))
        """Whether these are the models that the weights were fitted to."""
        checkpoint, config = context.checkpoint(use, "model", english)
        self.settings: dict[str, Any] = {"checkpoint": checkpoint, "device": context.jobs.device}
        classes = {str(name).casefold(): int(index) for index, name in config.get("id2label", {}).items()}
        label = use.options["label"]
        names = [[label.casefold()] if label and own is wanted else own for own in (ENTAILS, CONTRADICTS)]
        self.columns = [next((classes[name] for name in own if name in classes), None) for own in names]
        if self.columns[wanted is CONTRADICTS] is None or len(classes) < 2:
            known = listed(classes) or "unnamed"
            message = f"`{checkpoint.location}` has no class `{label or wanted[0]}`; its classes are {known}"
            help = "use an NLI checkpoint, or name the class with the option `label`"
            raise RunError(context.origin.place((*use.path, "model")), message, help)

    def read(self, pairs: Sequence[tuple[str, str]], exact: bool) -> list[list[Read]]:
        """Each is a claim and a source's text."""
        task, more = (READ_WINDOWS, {}) if self.plain else (READ_EVIDENCE, self._searching)
        # Half precision moves some checkpoints by more than the margin, the multilingual default among them.
        exact = exact or not (self.english and self.use.is_default("model"))
        results = self.context.jobs.run(task, self.settings | more | {"exact": exact}, pairs)
        return [list(map(self._read, own)) for own in results]

    def answers(self, asked: Sequence[tuple[str, str, str]], exact: bool) -> list[tuple[float | None, bool]]:
        """For each question, answer and text: the reader's log odds, and whether they are exact."""
        exact = exact or not self.use.is_default("reader")
        settings = {"checkpoint": self._reader, "device": self.context.jobs.device, "exact": exact} if asked else {}
        return [(own["odds"], own["exact"]) for own in self.context.jobs.run(READ_ANSWERS, settings, asked)]

    @cached_property
    def _searching(self) -> dict[str, Any]:
        encoder, _ = self.context.checkpoint(self.use, "encoder", self.english)
        return {"encoder": encoder, "english": self.english, "screens": self.is_fitted}

    @cached_property
    def _reader(self) -> Any:
        return self.context.checkpoint(self.use, "reader")[0]

    def _read(self, result: dict[str, Any]) -> Read:
        read, evidence = ([(start, end) for start, end in result[key]] for key in ("read", "evidence"))
        cues = Features(*result["cues"]) if "cues" in result else None
        return Read(tuple(result["claim"]), read, evidence, self._odds(result["logits"]), cues, result["exact"])

    def _odds(self, logits: list[float] | None) -> Odds:
        if logits is None:
            return _NEUTRAL
        return Odds(
            *(
                -np.inf if at is None else float(logits[at] - np.logaddexp.reduce(logits[:at] + logits[at + 1 :]))
                for at in self.columns
            )
        )
