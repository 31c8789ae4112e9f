"""What a scorer is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus, Rows
from attrspec.data.sources import Source
from attrspec.models.checkpoints import Checkpoint
from attrspec.scorers.job import Runner, used_checkpoint
from attrspec.scorers.target_model import TargetModel
from attrspec.spec.design import ScorerUse
from attrspec.spec.origin import Origin
from attrspec.text.segmentation import TextSpan


class Context(NamedTuple):
    """What the runtime offers a scorer."""

    origin: Origin
    jobs: Runner
    target_model: TargetModel | None
    """None if the spec has no `model`."""

    def checkpoint(self, use: ScorerUse, option: str, english: bool = True) -> tuple[Checkpoint, dict[str, Any]]:
        """The model that an option names, and its configuration. The default depends on the text's language."""
        at, name = (*use.path, option), use.options[option]
        if not english and use.is_default(option):
            name = use.declaration.options[option].multilingual or name
        return used_checkpoint(name, at, self.origin, self.jobs, may_adapt=False)


class Request(NamedTuple):
    """A unit, and the sources to score it against."""

    unit: Unit
    corpus: Corpus
    rows: Rows
    domain: str


class Scores(NamedTuple):
    values: NDArray[np.float64]
    """One for each of the request's rows. NaN, with `untested`, for a pair that could not be scored."""
    evidence: Mapping[int, Sequence[TextSpan]] = {}
    """By row."""
    details: Mapping[int, Mapping[str, Any]] = {}
    """By row: what else its entry should say, such as its `basis`."""
    untested: str = ""
    """Why these values say nothing about the unit, if they do not."""


class BaseScorer(ABC):
    def __init__(self, use: ScorerUse, context: Context) -> None:
        self.use, self.options, self.context = use, use.options, context

    @abstractmethod
    def answer(self, requests: Sequence[Request]) -> list[Scores]: ...


class UnitSourcePair(NamedTuple):
    unit: Unit
    source: Source


class Score(NamedTuple):
    value: float
    evidence: Sequence[TextSpan] = ()


class PairScorer(BaseScorer):
    """A scorer whose scope is the pair."""

    @abstractmethod
    def score(self, pairs: Sequence[UnitSourcePair]) -> Sequence[Score]: ...

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        scores = iter(
            self.score(
                [UnitSourcePair(unit, corpus.sources[row]) for unit, corpus, rows, _ in requests for row in rows]
            )
        )
        answers = []
        for request in requests:
            own = list(islice(scores, len(request.rows)))
            evidence = {row: score.evidence for row, score in zip(request.rows.tolist(), own, strict=True)}
            answers.append(Scores(np.array([score.value for score in own], float), evidence))
        return answers


class SparseScorer(BaseScorer):
    """A scorer that finds the few sources that score above 0, in time that does not grow with the others."""

    @abstractmethod
    def search(self, request: Request) -> Mapping[int, Score]:
        """By row, ascending."""

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        answers = []
        for request in requests:
            found, values = self.search(request), np.zeros(len(request.rows))
            values[request.rows.searchsorted(list(found))] = [score.value for score in found.values()]
            answers.append(Scores(values, {row: score.evidence for row, score in found.items()}))
        return answers
