"""`entailment` and `contradiction`: an NLI checkpoint reads the evidence, and its verdict is weighed with the words."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from attrspec.claims.plain import plain
from attrspec.claims.units import Unit
from attrspec.scorers.base import Context, PairScorer, Request, Score, Scores, UnitSourcePair
from attrspec.scorers.nli import weighing
from attrspec.scorers.nli.checkers import CONTRADICTS, ENTAILS, Checker, Read, reads_as_english
from attrspec.scorers.nli.joint import credited_together
from attrspec.scorers.nli.weighing import Odds, probability, weighed, weights
from attrspec.scorers.windows import joined
from attrspec.spec.design import ScorerUse
from attrspec.text.content_words import respelt, spans_of

MARGIN = 0.6
"""The most that half precision may move a model's log odds. See docs/benchmarks.md."""

_NO_READER = (
    "a bare answer that is not in English needs a model that reads its question: give `entailment` a multilingual "
    "extractive `reader`, or accept the NLI model's word with `plain: true`"
)


class NliInput(NamedTuple):
    claim: str
    source: str
    question: str = ""
    answer: str = ""
    """A bare answer to the question, which the claim joins to it."""

    @classmethod
    def of(cls, unit: Unit, source: str) -> "NliInput":
        return cls(unit.claim, source, unit.question, plain(unit.text) if unit.question else "")


class Nli(PairScorer):
    labels: ClassVar[tuple[str, ...]]
    decisive: ClassVar[Callable[..., Any]]
    """Which part of a long claim decides for all of it."""

    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        self._checkers: dict[bool, Checker] = {}
        if not use.is_default("model"):
            self.checker(english=True)

    @abstractmethod
    def log_odds(self, read: Read, checker: Checker) -> float: ...

    def in_english(self, claim: str, source: str) -> bool:
        return reads_as_english(claim, source, self.context.jobs.remembered)

    def checker(self, english: bool) -> Checker:
        if english not in self._checkers:
            self._checkers[english] = Checker(self.use, self.context, english, self.labels)
        return self._checkers[english]

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        alone = super().answer(requests)
        return credited_together(self.use, requests, alone, self._score_together) if self.options["joint"] else alone

    def score(self, pairs: Sequence[UnitSourcePair]) -> list[Score]:
        return self.score_texts([NliInput.of(unit, source.text) for unit, source in pairs])

    def score_texts(self, pairs: Sequence[NliInput], overrules: bool = True) -> list[Score]:
        """Unless it `overrules` the NLI model, a score is no higher than that model's own."""
        scores: dict[NliInput, Score] = {}
        by_language: dict[bool, list[NliInput]] = {}
        for pair in (pair for pair in dict.fromkeys(pairs) if any(map(str.isalnum, pair.source))):
            by_language.setdefault(self.in_english(pair.claim, pair.source), []).append(pair)
        for english, own in by_language.items():
            checker = self.checker(english)

            def log_odds(read: Read, checker: Checker = checker) -> float:
                alone = read.odds[self.labels is CONTRADICTS]
                return min(self.log_odds(read, checker), math.inf if overrules else alone)

            # As φ it has no cutoff, and any digit may decide the top k.
            reads = self.reads(own, checker, exact=self.use.cutoff is None)
            reads |= self.reads([pair for pair in own if self._may_flip(reads[pair], log_odds)], checker, exact=True)
            scores |= {pair: self._overall(found, log_odds) for pair, found in reads.items()}
        return [scores.get(pair, Score(0.0)) for pair in pairs]

    def reads(self, pairs: Sequence[NliInput], checker: Checker, exact: bool) -> dict[NliInput, list[Read]]:
        return dict(zip(pairs, checker.read([pair[:2] for pair in pairs], exact), strict=True))

    def _score_together(self, pairs: Sequence[tuple[Unit, str]]) -> list[Score]:
        """Sources that are put side by side hold many of a claim's words, whatever they say."""
        return self.score_texts([NliInput.of(unit, text) for unit, text in pairs], overrules=False)

    def _overall(self, reads: Iterable[Read], log_odds: Callable[[Read], float]) -> Score:
        """Each part of the claim takes its best reading of the source."""
        scored = sorted(((log_odds(read), read) for read in reads), key=lambda own: own[0])
        best = {read.claim: (value, read) for value, read in scored}.values()
        decisive = type(self).decisive(value for value, _ in best)
        evidence = {span for value, read in best if value >= decisive for span in read.evidence}
        return Score(probability(decisive), sorted(evidence))

    def _may_flip(self, reads: Sequence[Read], log_odds: Callable[[Read], float]) -> bool:
        """Whether the error of half precision could carry the score across the cutoff."""
        if self.use.cutoff is None or all(read.exact for read in reads):
            return False
        ends = [self._overall([_favoured(read, by) for read in reads], log_odds).value for by in (-MARGIN, MARGIN)]
        return min(ends) < self.use.cutoff <= max(ends)


def _favoured(read: Read, by: float) -> Read:
    """Every weight has the sign that makes support rise with this, and contradiction fall."""
    odds = Odds(read.odds.entails + by, read.odds.contradicts - by)
    return read._replace(odds=odds, answers=None if read.answers is None else read.answers + by)


class Entailment(Nli):
    labels = ENTAILS
    decisive = min

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        answers = zip(requests, super().answer(requests), strict=True)
        return [
            own._replace(untested=_NO_READER) if self._lacks_reader(request, own) else own for request, own in answers
        ]

    def _lacks_reader(self, request: Request, scores: Scores) -> bool:
        """Whether a bare answer has support that may be no more than its standing in the source."""
        unit, corpus, rows, _ = request
        if (
            not unit.question
            or self.use.cutoff is None
            or not all(map(self.use.is_default, ("model", "reader", "plain")))
        ):
            return False
        texts = [corpus.sources[row].text for row in rows[scores.values >= self.use.cutoff]]
        return bool(texts) and not any(self.in_english(unit.claim, text) for text in texts)

    def log_odds(self, read: Read, checker: Checker) -> float:
        odds, cues, support = read.odds, read.cues, read.odds.entails
        if cues and checker.is_fitted:
            support = weighed(weighing.support_terms(odds, cues), weights()["support"])
        if read.answers is not None:
            support = weighed(weighing.answer_terms(support, read.answers), weights()["answer"])
        return (
            min(support, weighing.support_limit(odds, cues, checker.is_fitted)) if cues and checker.english else support
        )

    def reads(self, pairs: Sequence[NliInput], checker: Checker, exact: bool) -> dict[NliInput, list[Read]]:
        """An NLI model accepts half of the wrong answers that stand in the source, so a reader is asked too."""
        reads = super().reads(pairs, checker, exact)
        if checker.is_fitted or not (checker.plain or self.use.is_default("reader")):
            asked = {
                (pair, at): (pair.question, pair.answer, text)
                for pair in pairs
                for at, read in enumerate(reads[pair] if pair.answer else ())
                if spans_of(respelt(pair.answer), respelt(text := joined(pair.source, read.read)))
            }
            for (pair, at), (odds, is_exact) in zip(asked, checker.answers(list(asked.values()), exact), strict=True):
                reads[pair][at] = reads[pair][at]._replace(answers=odds, exact=reads[pair][at].exact and is_exact)
        return reads


class Contradiction(Nli):
    labels = CONTRADICTS
    decisive = max

    def log_odds(self, read: Read, checker: Checker) -> float:
        odds, cues = read.odds, read.cues
        if cues is None:
            return odds.contradicts
        cues = cues if checker.english else cues._replace(negated=False, other_subject=False, parallel=False)
        conflict = odds.contradicts
        if checker.is_fitted:
            conflict = weighed(weighing.contradiction_terms(odds, cues), weights()["contradiction"])
        return min(conflict, weighing.contradiction_limit(odds, cues))
