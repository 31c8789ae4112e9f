"""`entailment` and `contradiction`, by an NLI checkpoint."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

from attrspec.diagnostics import listed
from attrspec.errors import RunError
from attrspec.models.checkpoints import find_checkpoint
from attrspec.scorers.base import Context, Pair, PairScorer, Score
from attrspec.scorers.nli_tasks import READ, REREAD
from attrspec.scorers.passages import Reading
from attrspec.spec.design import ScorerUse
from attrspec.spec.model_names import ModelName

MARGIN = 0.6
"""A half-precision score within this many logits of the cutoff is computed again in fp32. See docs/benchmarks.md."""

Readings: TypeAlias = dict[Reading, float]


class _Nli(PairScorer):
    labels: ClassVar[tuple[str, ...]]
    """The usual names of the class whose probability is the score."""
    decisive: ClassVar[Callable[..., Any]]
    """Which part of a long claim decides for all of it."""

    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        at = (*use.path, "model")
        place = context.origin.place(at)
        name = ModelName.parse(use.options["model"], context.origin.folder(at))
        checkpoint, config = find_checkpoint(name, place, may_adapt=False)
        context.jobs.models[checkpoint.location] = checkpoint.revision
        self.settings = {"checkpoint": checkpoint, "device": context.jobs.device}
        classes = {str(name).casefold(): int(index) for index, name in config.get("id2label", {}).items()}
        wanted = [use.options["label"].casefold()] if use.options["label"] else self.labels
        found = [classes[name] for name in wanted if name in classes]
        if not found or len(classes) < 2:
            message = (
                f"`{checkpoint.location}` has no class `{wanted[0]}`; its classes are {listed(classes) or 'unnamed'}"
            )
            raise RunError(place, message, "use an NLI checkpoint, or name the class with the option `label`")
        self.column = found[0]

    def score(self, pairs: Sequence[Pair]) -> list[Score]:
        return self.score_texts([(unit.claim, source.text) for unit, source in pairs])

    def score_texts(self, pairs: Sequence[tuple[str, str]]) -> list[Score]:
        """Each is a claim and a source's text."""
        items = [(claim, text) for claim, text in dict.fromkeys(pairs) if text.strip()]
        # As φ it has no cutoff, and any digit may decide the top k.
        results = self.context.jobs.run(READ, self.settings | {"exact": self.use.cutoff is None}, items)
        read = {item: self._readings(result) for item, result in zip(items, results, strict=True)}
        rough = [item for item, result in zip(items, results, strict=True) if not result["exact"]]
        close = [item for item in rough if self._is_close(self._overall(read[item]).value)]
        again = [(item, reading) for item in close for reading, value in read[item].items() if self._is_close(value)]
        exact = self.context.jobs.run(REREAD, self.settings, [reading.texts(*item) for item, reading in again])
        for (item, reading), classes in zip(again, exact, strict=True):
            read[item][reading] = classes[self.column]
        scores = {item: self._overall(own) for item, own in read.items()}
        return [scores.get(pair, Score(0.0)) for pair in pairs]

    def _readings(self, result: dict[str, Any]) -> Readings:
        spans = [Reading(tuple(claim), tuple(map(tuple, source))) for claim, source in result["readings"]]
        return {reading: classes[self.column] for reading, classes in zip(spans, result["classes"], strict=True)}

    def _overall(self, own: Readings) -> Score:
        """Each part of the claim takes its best reading of the source."""
        best = {reading.claim: reading for reading in sorted(own, key=own.__getitem__)}
        decisive = type(self).decisive(best.values(), key=own.__getitem__)
        shown = [reading for reading in best.values() if own[reading] >= own[decisive]]
        return Score(own[decisive], sorted({span for reading in shown for span in reading.source}))

    def _is_close(self, probability: float) -> bool:
        return self.use.cutoff is not None and abs(_logit(probability) - _logit(self.use.cutoff)) < MARGIN


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1e-12), 1 - 1e-12)
    return math.log(bounded / (1 - bounded))


class Entailment(_Nli):
    labels = ("entailment", "entails", "entailed", "supports", "supported")
    decisive = min


class Contradiction(_Nli):
    labels = ("contradiction", "contradicts", "contradicted", "refutes", "refuted")
    decisive = max
