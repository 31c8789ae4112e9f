"""What a scorer is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.segments import TextSpan
from attrspec.data.sources import Source
from attrspec.data.units import Unit
from attrspec.spec.design import ScorerUse
from attrspec.spec.origin import Origin


class Task(NamedTuple):
    """A kind of costly work. One job is the task, its settings and one item; nothing else may affect the result."""

    function: Callable[[Mapping[str, Any], Sequence[Sequence[str]]], list[Any]]
    """A module-level function from settings and items to one JSON value for each item."""
    version: int
    """Raised with every change that could alter a result."""
    libraries: tuple[str, ...]
    """The packages whose versions could."""


class Context(Protocol):
    """What the runtime offers a scorer."""

    origin: Origin
    device: str | None
    models: dict[str, str]
    """A scorer enters each model that it uses, with its revision, for the manifest."""

    def run(self, task: Task, settings: Mapping[str, Any], items: Sequence[Sequence[str]]) -> list[Any]:
        """Each item's result, from the store if it was computed before."""


class Request(NamedTuple):
    """A unit, and the sources to score it against."""

    unit: Unit
    corpus: Corpus
    rows: Rows


class Scores(NamedTuple):
    values: NDArray[np.float64]
    """One for each of the request's rows."""
    evidence: Mapping[int, Sequence[TextSpan]] = {}
    """By row."""


class Scorer(ABC):
    def __init__(self, use: ScorerUse, context: Context) -> None:
        self.use, self.options, self.context = use, use.options, context

    @abstractmethod
    def answer(self, requests: Sequence[Request]) -> list[Scores]: ...


class Pair(NamedTuple):
    unit: Unit
    source: Source


class Score(NamedTuple):
    value: float
    evidence: Sequence[TextSpan] = ()


class PairScorer(Scorer):
    """A scorer whose scope is the pair."""

    @abstractmethod
    def score(self, pairs: Sequence[Pair]) -> Sequence[Score]: ...

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        scores = iter(self.score([Pair(unit, corpus.sources[row]) for unit, corpus, rows in requests for row in rows]))
        answers = []
        for request in requests:
            own = list(islice(scores, len(request.rows)))
            evidence = {row: score.evidence for row, score in zip(request.rows.tolist(), own, strict=True)}
            answers.append(Scores(np.array([score.value for score in own], float), evidence))
        return answers
