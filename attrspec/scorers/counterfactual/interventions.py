"""The two ways to take sources away from a model: train it again, or prompt it again."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from attrspec.data.corpus import Corpus
from attrspec.data.sources import Source
from attrspec.models.lm.variants import Prompt
from attrspec.scorers.base import Request
from attrspec.scorers.counterfactual.removals import Removal
from attrspec.scorers.target_model import TargetModel


class Trial(NamedTuple):
    """A model and what it is given."""

    training: tuple[Removal, int] | None
    """What the recipe leaves out, and the number of its seed. None for the model under audit."""
    prompt: Prompt
    run: int = 0


class Intervention(ABC):
    corpus: Corpus
    """What removals are rows of."""

    def __init__(self, subject: TargetModel, request: Request) -> None:
        self.request, self.prompter = request, subject.prompter(request.unit.record)

    @abstractmethod
    def rows(self, source: Source) -> Removal: ...

    @abstractmethod
    def trial(self, removal: Removal, run: int) -> Trial: ...


class Reprompting(Intervention):
    def __init__(self, subject: TargetModel, request: Request) -> None:
        super().__init__(subject, request)
        self.corpus = request.corpus

    def rows(self, source: Source) -> Removal:
        return frozenset([self.corpus.row_of[source.id]])

    def trial(self, removal: Removal, run: int) -> Trial:
        return Trial(
            None, self.prompter.without(self.request.domain, (self.corpus.sources[row] for row in removal)), run
        )


class Retraining(Intervention):
    def __init__(self, subject: TargetModel, request: Request) -> None:
        super().__init__(subject, request)
        self.corpus = subject.rows
        request.corpus.derived("named", lambda: subject.domains.require_rows(request.domain, request.corpus))

    def rows(self, source: Source) -> Removal:
        return frozenset(self.corpus.row_of[id] for id in source.members or [source.id] if id in self.corpus.row_of)

    def trial(self, removal: Removal, run: int) -> Trial:
        return Trial((removal, run), self.prompter.whole, run)
