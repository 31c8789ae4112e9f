"""The evaluators `entailment` and `contradiction`: an NLI model's odds, adjusted by lexical features."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from attrspec.claims.plain import plain_text
from attrspec.claims.units import Unit
from attrspec.scorers.base import JobCalls, PairScorer, Request, Score, ScorerContext, Scores, UnitSourcePair, pairs_of
from attrspec.scorers.nli import weighing
from attrspec.scorers.nli.checkers import CONTRADICTS, ENTAILS, Checker, Prediction, reads_as_english
from attrspec.scorers.nli.jobs import AnswerInText
from attrspec.scorers.nli.weighing import Odds, probability, weighed, weights
from attrspec.scorers.windows import TextPair, joined
from attrspec.spec.design import ScorerUse
from attrspec.text.content_words import canonical_text, content_words_of, match_keys, phrase_spans

MARGIN = 0.6
"""The most that half precision may change a model's log odds. See docs/benchmarks.md."""
MAX_JOINT_SOURCES = 5

_NO_READER = (
    "a bare answer that is not in English needs a model that reads its question: give `entailment` a multilingual "
    "extractive `reader`, or rely on the NLI model alone with `plain: true`"
)


class NliInput(NamedTuple):
    claim: str
    source: str
    question: str = ""
    answer: str = ""
    """A bare answer to the question. The claim is then the two joined together."""

    @classmethod
    def of(cls, unit: Unit, source: str) -> "NliInput":
        return cls(unit.claim, source, unit.question, plain_text(unit.text) if unit.question else "")


class _SourceGroup(NamedTuple):
    """Sources that may decide a unit together, for `joint: true`."""

    request: int
    unit: Unit
    evidence: dict[int, str]
    """The evidence of each source, by row."""

    def without(self, removed: int) -> "_SourceGroup":
        return self._replace(evidence={row: text for row, text in self.evidence.items() if row != removed})


class _ScoredGroup(NamedTuple):
    group: _SourceGroup
    score: float


class Nli(PairScorer):
    labels: ClassVar[tuple[str, ...]]
    decisive: ClassVar[Callable[..., Any]]
    """`min` or `max`: which part of a long claim decides the score of all of it."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        self._checkers: dict[bool, Checker] = {}
        if not use.is_default("model"):
            # A checkpoint without the class is reported before the run starts.
            self.checker(english=True)

    @abstractmethod
    def log_odds(self, prediction: Prediction, checker: Checker) -> float: ...

    def checker(self, english: bool) -> Checker:
        if english not in self._checkers:
            self._checkers[english] = Checker(self.use, self.context, english, self.labels)
        return self._checkers[english]

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        alone = super().answer(requests)
        return self._with_joint_sources(requests, alone) if self.options["joint"] else alone

    def score(self, pairs: Sequence[UnitSourcePair]) -> list[Score]:
        return self.score_texts([NliInput.of(unit, source.text) for unit, source in pairs])

    def score_texts(self, pairs: Sequence[NliInput], features_may_raise: bool = True) -> list[Score]:
        """Score pairs of texts. Unless `features_may_raise`, no score is higher than the NLI model's alone.

        Pairs are scored in half precision, and again in fp32 if its error could move them across the cutoff.
        """
        scores: dict[NliInput, Score] = {}
        for checker, group in self._by_checker(pairs).items():
            log_odds = partial(self.log_odds if features_may_raise else self._capped_log_odds, checker=checker)
            # A relevance function has no cutoff, and any digit may decide the top k.
            predictions = self.predictions(group, checker, exact=self.use.cutoff is None)
            borderline = [pair for pair in group if self._may_flip(predictions[pair], log_odds)]
            predictions |= self.predictions(borderline, checker, exact=True)
            scores |= {pair: self._overall(predictions[pair], log_odds) for pair in group}
        return [scores.get(pair, Score(0.0)) for pair in pairs]

    def predictions(self, pairs: Sequence[NliInput], checker: Checker, exact: bool) -> dict[NliInput, list[Prediction]]:
        return dict(zip(pairs, checker.predict(_text_pairs(pairs), exact), strict=True))

    def planned_jobs(self, requests: Sequence[Request]) -> JobCalls:
        return self.planned_text_jobs([NliInput.of(unit, source.text) for unit, source in pairs_of(requests)])

    def planned_text_jobs(self, pairs: Sequence[NliInput]) -> JobCalls:
        """Return the jobs of `score_texts`. The evidence is not yet known, so the QA reader is given whole sources."""
        exact = self.use.cutoff is None
        for checker, group in self._by_checker(pairs).items():
            yield checker.classification_call(_text_pairs(group), exact)
            answers = [AnswerInText(pair.question, pair.answer, pair.source) for pair in group if pair.answer]
            if self._checks_answers(checker) and (present := list(filter(_contains_answer, answers))):
                yield checker.answer_check_call(present, exact)

    def _checks_answers(self, checker: Checker) -> bool:
        return False

    def _in_english(self, claim: str, source: str) -> bool:
        return reads_as_english(claim, source, self.context.jobs.memoize)

    def _by_checker(self, pairs: Sequence[NliInput]) -> dict[Checker, list[NliInput]]:
        """Group the distinct pairs by language, without those whose source has no word."""
        groups: dict[Checker, list[NliInput]] = {}
        for pair in dict.fromkeys(pairs):
            if any(map(str.isalnum, pair.source)):
                groups.setdefault(self.checker(self._in_english(pair.claim, pair.source)), []).append(pair)
        return groups

    def _capped_log_odds(self, prediction: Prediction, checker: Checker) -> float:
        return min(self.log_odds(prediction, checker), prediction.odds[self.labels is CONTRADICTS])

    def _overall(self, predictions: Iterable[Prediction], log_odds: Callable[[Prediction], float]) -> Score:
        """Give each part of the claim its best prediction, and return the score of the decisive part."""
        scored = sorted(((log_odds(prediction), prediction) for prediction in predictions), key=lambda entry: entry[0])
        best = {prediction.claim: (value, prediction) for value, prediction in scored}.values()
        decisive = type(self).decisive(value for value, _ in best)
        evidence = {span for value, prediction in best if value >= decisive for span in prediction.evidence}
        return Score(probability(decisive), sorted(evidence))

    def _may_flip(self, predictions: Sequence[Prediction], log_odds: Callable[[Prediction], float]) -> bool:
        """Return whether the error of half precision could move the score across the cutoff."""
        if self.use.cutoff is None or all(prediction.exact for prediction in predictions):
            return False
        shifted = ([_shifted(prediction, shift) for prediction in predictions] for shift in (-MARGIN, MARGIN))
        bounds = [self._overall(version, log_odds).value for version in shifted]
        return min(bounds) < self.use.cutoff <= max(bounds)

    def _with_joint_sources(self, requests: Sequence[Request], alone: Sequence[Scores]) -> list[Scores]:
        """Credit the sources that decide a unit only together.

        The evidence of sources below the cutoff is concatenated. If that reaches the cutoff, backward elimination drops
        each source that is not needed.
        """
        cutoff = self.use.cutoff
        assert cutoff is not None

        def passing(groups: Iterable[_SourceGroup]) -> dict[int, _ScoredGroup]:
            several = [group for group in groups if len(group.evidence) > 1]
            pairs = [NliInput.of(group.unit, "\n\n".join(group.evidence.values())) for group in several]
            # Concatenated sources contain many of a claim's words, whatever they say.
            scored = zip(several, self.score_texts(pairs, features_may_raise=False), strict=True)
            return {group.request: _ScoredGroup(group, score.value) for group, score in scored if score.value >= cutoff}

        passed = passing(map(partial(_best_group, cutoff=cutoff), range(len(requests)), requests, alone))
        members = {position: list(scored.group.evidence) for position, scored in passed.items()}
        for rank in reversed(range(MAX_JOINT_SOURCES)):
            passed |= passing(
                passed[position].group.without(rows[rank]) for position, rows in members.items() if rank < len(rows)
            )

        answers = list(alone)
        for position, (group, score) in passed.items():
            request, values = requests[position], alone[position].values.copy()
            values[request.rows.searchsorted(list(group.evidence))] = score
            details = {
                row: {"together_with": [request.corpus.sources[partner].id for partner in group.without(row).evidence]}
                for row in group.evidence
            }
            answers[position] = alone[position]._replace(values=values, details=details)
        return answers


class Entailment(Nli):
    labels = ENTAILS
    decisive = min

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [
            scores._replace(untested=_NO_READER) if self._lacks_reader(request, scores) else scores
            for request, scores in zip(requests, super().answer(requests), strict=True)
        ]

    def log_odds(self, prediction: Prediction, checker: Checker) -> float:
        odds, features, support = prediction.odds, prediction.features, prediction.odds.entails
        if features and checker.is_fitted:
            support = weighed(weighing.support_terms(odds, features), weights()["support"])
        if prediction.answer_log_odds is not None:
            support = weighed(weighing.answer_terms(support, prediction.answer_log_odds), weights()["answer"])
        if features and checker.english:
            support = min(support, weighing.support_limit(odds, features, checker.is_fitted))
        return support

    def predictions(self, pairs: Sequence[NliInput], checker: Checker, exact: bool) -> dict[NliInput, list[Prediction]]:
        """Add a QA reader's odds, since an NLI model accepts half of the wrong answers that appear in the source."""
        predictions = super().predictions(pairs, checker, exact)
        answers = {
            (pair, position): answer
            for pair in (pairs if self._checks_answers(checker) else ())
            for position, prediction in enumerate(predictions[pair] if pair.answer else ())
            if _contains_answer(
                answer := AnswerInText(pair.question, pair.answer, joined(pair.source, prediction.premise))
            )
        }
        results = self.context.jobs.run(checker.answer_check_call(list(answers.values()), exact)) if answers else []
        for (pair, position), result in zip(answers, results, strict=True):
            before = predictions[pair][position]
            predictions[pair][position] = before._replace(
                answer_log_odds=result.log_odds, exact=before.exact and result.exact
            )
        return predictions

    def _checks_answers(self, checker: Checker) -> bool:
        return checker.is_fitted or not (checker.plain or self.use.is_default("reader"))

    def _lacks_reader(self, request: Request, scores: Scores) -> bool:
        """Return whether a bare answer may have passed merely because it appears in the source."""
        unit, corpus, rows, _ = request
        has_defaults = all(map(self.use.is_default, ("model", "reader", "plain")))
        if not unit.question or self.use.cutoff is None or not has_defaults:
            return False
        texts = [corpus.sources[row].text for row in rows[scores.values >= self.use.cutoff]]
        return bool(texts) and not any(self._in_english(unit.claim, text) for text in texts)


class Contradiction(Nli):
    labels = CONTRADICTS
    decisive = max

    def log_odds(self, prediction: Prediction, checker: Checker) -> float:
        odds, features, conflict = prediction.odds, prediction.features, prediction.odds.contradicts
        if features is None:
            return conflict
        if not checker.english:
            features = features._replace(negated=False, other_subject=False, parallel=False)
        if checker.is_fitted:
            conflict = weighed(weighing.contradiction_terms(odds, features), weights()["contradiction"])
        return min(conflict, weighing.contradiction_limit(odds, features))


def _text_pairs(pairs: Sequence[NliInput]) -> list[TextPair]:
    return [TextPair(pair.claim, pair.source) for pair in pairs]


def _contains_answer(item: AnswerInText) -> bool:
    return bool(phrase_spans(canonical_text(item.answer), canonical_text(item.text)))


def _shifted(prediction: Prediction, shift: float) -> Prediction:
    """Shift the odds towards support. The signs of the weights make every score monotonic in this shift."""
    odds = Odds(prediction.odds.entails + shift, prediction.odds.contradicts - shift)
    return prediction._replace(
        odds=odds, answer_log_odds=None if prediction.answer_log_odds is None else prediction.answer_log_odds + shift
    )


def _best_group(position: int, request: Request, alone: Scores, cutoff: float) -> _SourceGroup:
    """Choose sources below the cutoff by greedy set cover of the claim's content words. Higher scores break ties."""
    unit, corpus, rows, _ = request
    values = {row: value for row, value in zip(rows.tolist(), alone.values, strict=True) if value < cutoff}
    texts = {row: text for row in values if (text := joined(corpus.sources[row].text, alone.evidence[row]))}
    keys = {row: match_keys(canonical_text(text)) for row, text in texts.items()}
    uncovered, chosen = content_words_of(canonical_text(unit.claim), lambda _: False), dict[int, str]()
    while keys and len(chosen) < MAX_JOINT_SOURCES:
        best = max(keys, key=lambda row: (sum(not word.keys.isdisjoint(keys[row]) for word in uncovered), values[row]))
        uncovered = [word for word in uncovered if word.keys.isdisjoint(keys[best])]
        chosen[best] = texts[best]
        del keys[best]
    return _SourceGroup(position, unit, chosen)
