"""The evaluators `entailment` and `contradiction`, which are two classes of one checker."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from attrspec.claims.units import Unit
from attrspec.data.sources import Source
from attrspec.documents.parsing import parse_blocks
from attrspec.scorers.base import BaseScorer, JobCalls, Request, Score, ScorerContext, Scores, probability
from attrspec.scorers.nli.checkers import CONTRADICTS, ENTAILS, Checker, Prediction, reads_as_english
from attrspec.scorers.nli.identifiers import absent_names, api_names, name_spans
from attrspec.scorers.nli.inputs import ClaimInSource, conversation_of, encode_blocks
from attrspec.scorers.nli.jobs import MARGIN, AnswerInText
from attrspec.scorers.nli.joint import Premise, joined_source, needed_together
from attrspec.spec.design import ScorerUse

_NO_READER = (
    "a bare answer that is not in English needs a model that reads its question: give `entailment` a multilingual "
    "extractive `reader`, or rely on the NLI model alone with `plain: true`"
)


class NliInput(NamedTuple):
    claim: str
    source: str
    blocks: str | None = None
    """The source's encoded blocks, or None to parse them from its text."""
    conversation: tuple[str, ...] = ()
    question: str = ""
    answer: str = ""
    """A bare answer to the question. The claim is then the two joined together."""

    @classmethod
    def of(cls, unit: Unit, source: str, blocks: str) -> "NliInput":
        if unit.question:
            return cls(
                unit.claim,
                source,
                blocks,
                question=unit.question,
                answer=unit.claim.removeprefix(unit.question).strip(),
            )
        return cls(unit.claim, source, blocks, conversation_of(unit.record))

    def job_item(self) -> ClaimInSource:
        blocks = encode_blocks(parse_blocks(self.source)) if self.blocks is None else self.blocks
        return ClaimInSource(self.claim, self.source, blocks, self.conversation, bool(self.question))


class _Verdict(NamedTuple):
    score: Score
    premise: Premise = ()


class Nli(BaseScorer):
    labels: ClassVar[tuple[str, ...]]
    decisive: ClassVar[Callable[..., Any]]
    """`min` or `max`: which sentence of a claim decides the score of all of it."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        self._checkers: dict[bool, Checker] = {}
        if not use.is_default("model"):
            # A checkpoint without the class is reported before the run starts.
            self.checker(english=True)

    def checker(self, english: bool) -> Checker:
        if english not in self._checkers:
            self._checkers[english] = Checker(self.use, self.context, english, self.labels)
        return self._checkers[english]

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        remaining = iter(self._verdicts(_inputs(requests)))
        verdicts = [{row: next(remaining) for row in request.rows.tolist()} for request in requests]
        scores = [{row: verdict.score for row, verdict in by_row.items()} for by_row in verdicts]
        if self.use.reads_jointly and self.use.cutoff is not None:
            self._credit_joint_sources(requests, verdicts, scores, self.use.cutoff)
        return list(map(Scores.of, scores))

    def score_texts(self, pairs: Sequence[NliInput]) -> list[Score]:
        return [verdict.score for verdict in self._verdicts(pairs)]

    def planned_jobs(self, requests: Sequence[Request]) -> JobCalls:
        return self.planned_text_jobs(_inputs(requests))

    def planned_text_jobs(self, pairs: Sequence[NliInput]) -> JobCalls:
        """Return the jobs of `score_texts`. The evidence is not yet known, so a QA reader is given whole sources."""
        for checker, group in self._by_checker(pairs).items():
            yield checker.classification_call([pair.job_item() for pair in group], self.use.cutoff is None)
            answers = [AnswerInText(pair.question, pair.answer, pair.source) for pair in group if pair.answer]
            if self.options.get("reader") and answers:
                yield checker.answer_check_call(answers)

    def _verdicts(self, pairs: Sequence[NliInput]) -> list[_Verdict]:
        """Score the pairs in half precision, and again in fp32 if its error could move them across the cutoff."""
        verdicts: dict[NliInput, _Verdict] = {}
        for checker, group in self._by_checker(pairs).items():
            # A relevance function has no cutoff, and any digit may decide the top k.
            predictions = self._predictions(group, checker, exact=self.use.cutoff is None)
            borderline = [pair for pair in group if self._may_flip(predictions[pair])]
            predictions |= self._predictions(borderline, checker, exact=True)
            verdicts |= {pair: self._verdict(predictions[pair]) for pair in group}
        return [verdicts.get(pair, _Verdict(Score(0.0))) for pair in pairs]

    def _predictions(
        self, pairs: Sequence[NliInput], checker: Checker, exact: bool
    ) -> dict[NliInput, list[Prediction]]:
        predictions = dict(zip(pairs, checker.predict([pair.job_item() for pair in pairs], exact), strict=True))
        answers = {
            (pair, position): AnswerInText(
                pair.question, pair.answer, " ".join(line[-1] for line in prediction.premise)
            )
            for pair in (pairs if self.options.get("reader") else ())
            for position, prediction in enumerate(predictions[pair] if pair.answer else ())
        }
        results = self.context.jobs.run(checker.answer_check_call(list(answers.values()))) if answers else []
        for (pair, position), reader_odds in zip(answers, results, strict=True):
            prediction = predictions[pair][position]
            if reader_odds is not None and reader_odds < prediction.entails:
                predictions[pair][position] = prediction._replace(entails=reader_odds)
        return predictions

    def _in_english(self, claim: str, source: str) -> bool:
        return reads_as_english(claim, source, self.context.jobs.memoize)

    def _by_checker(self, pairs: Sequence[NliInput]) -> dict[Checker, list[NliInput]]:
        """Group the distinct pairs by language, without those whose source has no word."""
        groups: dict[Checker, list[NliInput]] = {}
        for pair in dict.fromkeys(pairs):
            if any(map(str.isalnum, pair.source)):
                groups.setdefault(self.checker(self._in_english(pair.claim, pair.source)), []).append(pair)
        return groups

    def _log_odds(self, prediction: Prediction) -> float:
        return prediction.contradicts if self.labels is CONTRADICTS else prediction.entails

    def _best(self, predictions: Iterable[Prediction]) -> list[Prediction]:
        """Return each sentence's best prediction. It has several only if every window of the source is read."""
        return list({prediction.claim: prediction for prediction in sorted(predictions, key=self._log_odds)}.values())

    def _verdict(self, predictions: Sequence[Prediction]) -> _Verdict:
        best = self._best(predictions)
        decisive = type(self).decisive(map(self._log_odds, best))
        value, details = probability(decisive), {}
        quoted = [prediction for prediction in best if self._log_odds(prediction) >= decisive]
        if self.labels is ENTAILS and value < (self.use.cutoff or 0):
            refuting = [prediction for prediction in best if prediction.contradicts > 0]
            quoted, details = refuting or quoted, {"reason": "contradicted" if refuting else "not mentioned"}
        evidence = sorted({span for prediction in quoted for span in prediction.evidence})
        premise = list(dict.fromkeys(tuple(line) for prediction in best for line in prediction.premise))
        return _Verdict(Score(value, evidence, details), premise)

    def _may_flip(self, predictions: Sequence[Prediction]) -> bool:
        """Return whether the error of half precision could move the score across the cutoff."""
        if self.use.cutoff is None or all(prediction.exact for prediction in predictions):
            return False
        decisive = type(self).decisive(map(self._log_odds, self._best(predictions)))
        return probability(decisive - MARGIN) < self.use.cutoff <= probability(decisive + MARGIN)

    def _credit_joint_sources(
        self,
        requests: Sequence[Request],
        verdicts: Sequence[Mapping[int, _Verdict]],
        scores: Sequence[dict[int, Score]],
        cutoff: float,
    ) -> None:
        """For each unit that no source decides alone, give their joint score to those that decide it together."""

        def score(groups: Sequence[tuple[int, Sequence[Premise]]]) -> list[float]:
            inputs = [NliInput.of(requests[position].unit, *joined_source(premises)) for position, premises in groups]
            return [score.value for score in self.score_texts(inputs)]

        undecided = {
            position: {row: by_row[row].premise for row in sorted(by_row, key=lambda row: -by_row[row].score.value)}
            for position, by_row in enumerate(verdicts)
            if all(verdict.score.value < cutoff for verdict in by_row.values())
        }
        claims = [request.unit.claim for request in requests]
        for position, (rows, value) in needed_together(claims, undecided, score, cutoff).items():
            sources = requests[position].corpus.sources
            for row in rows:
                partners = [sources[partner].id for partner in rows if partner != row]
                scores[position][row] = Score(value, scores[position][row].evidence, {"together_with": partners})


class Entailment(Nli):
    labels = ENTAILS
    decisive = min

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        """Check the names in each unit's code by a search, and all else with the checker."""
        names = [[] if self.options["plain"] else _api_names(request.unit) for request in requests]
        by_search = self._searched(requests, names)
        checked = iter(super().answer([request for n, request in enumerate(requests) if n not in by_search]))
        answers = (by_search.get(position) or next(checked) for position in range(len(requests)))
        return [
            scores._replace(untested=_NO_READER) if self._lacks_reader(request, scores) else scores
            for request, scores in zip(requests, answers, strict=True)
        ]

    def _searched(self, requests: Sequence[Request], names: Sequence[Sequence[str]]) -> dict[int, Scores]:
        """Return, by position, the scores of code blocks and of units with a name that their domain lacks."""
        lacking: dict[int, set[str]] = defaultdict(set)
        for request, wanted in zip(requests, names, strict=True):
            if wanted:
                lacking[id(request.corpus)] |= absent_names(wanted, _texts(request.corpus.sources, request.rows))
        for corpus in {id(request.corpus): request.corpus for request in requests}.values():
            lacking[id(corpus)] = absent_names(lacking[id(corpus)], _texts(corpus.sources, corpus.rows))
        answers = {}
        for position, ((unit, corpus, rows, _), wanted) in enumerate(zip(requests, names, strict=True)):
            if unknown := [name for name in wanted if name in lacking[id(corpus)]]:
                score = Score(0.0, details={"reason": "unknown identifier", "identifiers": unknown})
                answers[position] = Scores.of(dict.fromkeys(rows.tolist(), score))
            elif unit.is_code and wanted:
                answers[position] = Scores.of({row: _code_score(wanted, corpus.sources[row]) for row in rows.tolist()})
        return answers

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


def _inputs(requests: Sequence[Request]) -> list[NliInput]:
    blocks: dict[tuple[int, int], str] = {}
    inputs = []
    for unit, corpus, rows, _ in requests:
        for row in rows.tolist():
            source = corpus.sources[row]
            if (id(corpus), row) not in blocks:
                blocks[id(corpus), row] = encode_blocks(source.blocks())
            inputs.append(NliInput.of(unit, source.text, blocks[id(corpus), row]))
    return inputs


def _api_names(unit: Unit) -> list[str]:
    """Return the names in the unit's code, except those that the user wrote."""
    if unit.reworded or unit.claim_given or not (unit.is_code or "`" in unit.text):
        return []
    user_turns = [unit.record.input, *(text for role, text in unit.record.history if role == "user")]
    is_fenced = unit.text.lstrip().startswith(("```", "~~~"))
    names = api_names(f"```\n{unit.claim}" if unit.is_code and not is_fenced else unit.text, unit.record.output)
    not_from_user = absent_names(names, user_turns)
    return [name for name in names if name in not_from_user]


def _texts(sources: Sequence[Source], rows: Iterable[int]) -> Iterable[str]:
    """Yield each source's text and title."""
    return (f"{sources[row].row.data.get('title', '')}\n{sources[row].text}" for row in rows)


def _code_score(names: Sequence[str], source: Source) -> Score:
    """Return 1 for a source that has some of a code block's names. Their first places are the evidence."""
    evidence = sorted(span for name in names for span in name_spans(name, source.text)[:1])
    return Score(1.0, evidence) if evidence else Score(0.0, details={"reason": "not mentioned"})
