"""The evaluator `paraphrase`: a passage of the source and the claim entail each other (bidirectional entailment)."""

import re
from collections.abc import Iterator, Sequence

from attrspec.claims.english.clauses import Clause, clauses
from attrspec.claims.plain import plain_text
from attrspec.scorers.base import JobCalls, PairScorer, Request, Score, ScorerContext, UnitSourcePair, pairs_of
from attrspec.scorers.nli.entailment import Entailment, NliInput
from attrspec.scorers.windows import joined
from attrspec.spec.design import ScorerUse
from attrspec.text.segmentation import TextSpan, sentences, trimmed

UNSUPPORTED = 0.02
"""A source whose entailment score is below this is not searched for a passage."""

_CONJUNCTION = re.compile(r"(?:;|, (?:and|but|while|whereas|although|so))\s+(?=\w)")
_TYPICAL_PASSAGE_CHARACTERS = 400


class Paraphrase(PairScorer):
    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        self.entailment = Entailment(use.as_use_of("entailment"), context)

    def score(self, pairs: Sequence[UnitSourcePair]) -> list[Score]:
        return self.score_texts([NliInput(unit.claim, source.text) for unit, source in pairs])

    def score_texts(self, pairs: Sequence[NliInput], by_clause: bool = True) -> list[Score]:
        """Score each pair by its best passage: min(source ⊨ claim, passage ⊨ claim, claim ⊨ passage)."""
        supports, threshold = self.entailment.score_texts(pairs), min(UNSUPPORTED, self.use.cutoff or UNSUPPORTED)
        passages = [
            dict(_passages(pair.source, support.evidence, by_clause)) if support.value >= threshold else {}
            for pair, support in zip(pairs, supports, strict=True)
        ]
        inputs = [
            direction
            for pair, texts in zip(pairs, passages, strict=True)
            for text in texts
            for direction in _both_directions(pair.claim, text)
        ]
        values = (score.value for score in self.entailment.score_texts(inputs))
        # A passage may be part of a sentence that denies it, so it scores no higher than the whole source.
        candidates = (
            [Score(min(next(values), next(values), support.value), spans) for spans in spans_by_text.values()]
            for support, spans_by_text in zip(supports, passages, strict=True)
        )
        return [max(scores, key=lambda score: score.value, default=Score(0.0)) for scores in candidates]

    def planned_jobs(self, requests: Sequence[Request]) -> JobCalls:
        return self.planned_text_jobs([NliInput(unit.claim, source.text) for unit, source in pairs_of(requests)])

    def planned_text_jobs(self, pairs: Sequence[NliInput]) -> JobCalls:
        """Return the jobs of `score_texts`, if one source supports each claim and its start is the passage."""
        passages = {pair.claim: pair.source[:_TYPICAL_PASSAGE_CHARACTERS] for pair in pairs}
        inputs = [direction for claim, text in passages.items() for direction in _both_directions(claim, text)]
        return self.entailment.planned_text_jobs([*pairs, *inputs])


def _both_directions(claim: str, passage: str) -> tuple[NliInput, NliInput]:
    return NliInput(claim, passage), NliInput(passage, claim)


def _passages(source: str, evidence: Sequence[TextSpan], by_clause: bool) -> Iterator[tuple[str, list[TextSpan]]]:
    """Yield the text and the spans of the whole evidence, of each of its sentences, and of each of their clauses."""
    yield plain_text(joined(source, evidence)) or joined(source, evidence), list(evidence)
    for offset, evidence_end in evidence:
        for start, end in ((offset + first, offset + last) for first, last in sentences(source[offset:evidence_end])):
            sentence = source[start:end]
            yield plain_text(sentence) or sentence, [(start, end)]
            parts = clauses(sentence)
            if len(parts) == 1:
                parts += [Clause(match.start() + 1, match.end()) for match in _CONJUNCTION.finditer(sentence)]
            if by_clause and len(parts) > 1:
                for clause, stop in zip(parts, [*(part.start for part in parts[1:]), len(sentence)], strict=True):
                    text = plain_text(f"{clause.carried} {sentence[clause.words : stop]}").rstrip(",;；. ")
                    yield f"{text}.", [trimmed(source, start + clause.start, start + stop)]
