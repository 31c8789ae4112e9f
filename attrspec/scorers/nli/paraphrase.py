"""`paraphrase`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrspec.claims.english.clauses import Clause, clauses
from attrspec.claims.plain import plain
from attrspec.scorers.base import Context, PairScorer, Score, UnitSourcePair
from attrspec.scorers.nli.entailment import Entailment, NliInput
from attrspec.scorers.windows import joined
from attrspec.spec.design import ScorerUse
from attrspec.text.segmentation import TextSpan, sentences, trimmed

UNSUPPORTED = 0.02
"""A source that entails the claim less than this is not searched for a passage."""

_JOINT = re.compile(r"(?:;|, (?:and|but|while|whereas|although|so))\s+(?=\w)")


class Paraphrase(PairScorer):
    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        self.entailment = Entailment(use.as_use_of("entailment"), context)

    def score(self, pairs: Sequence[UnitSourcePair]) -> list[Score]:
        return self.score_texts([NliInput(unit.claim, source.text) for unit, source in pairs])

    def score_texts(self, pairs: Sequence[NliInput], by_clause: bool = True) -> list[Score]:
        found, least = self.entailment.score_texts(pairs), min(UNSUPPORTED, self.use.cutoff or UNSUPPORTED)
        passages = [
            dict(_passages(pair.source, own.evidence, by_clause)) if own.value >= least else {}
            for pair, own in zip(pairs, found, strict=True)
        ]
        both_ways = [
            asked
            for pair, own in zip(pairs, passages, strict=True)
            for text in own
            for asked in (NliInput(pair.claim, text), NliInput(text, pair.claim))
        ]
        # Shared words show that a passage says more than the claim as little as they show that it says the same.
        values = (score.value for score in self.entailment.score_texts(both_ways, overrules=False))
        # A passage may be a part of a sentence that denies it, so it counts no more than the source does.
        scores = (
            [Score(min(next(values), next(values), whole.value), spans) for spans in own.values()]
            for whole, own in zip(found, passages, strict=True)
        )
        return [max(own, key=lambda score: score.value, default=Score(0.0)) for own in scores]


def _passages(source: str, evidence: Sequence[TextSpan], by_clause: bool) -> Iterator[tuple[str, list[TextSpan]]]:
    """The evidence as a whole, each of its sentences, and each of their clauses."""
    yield plain(joined(source, evidence)) or joined(source, evidence), list(evidence)
    for start, end in ((at + a, at + b) for at, stop in evidence for a, b in sentences(source[at:stop])):
        sentence = source[start:end]
        yield plain(sentence) or sentence, [(start, end)]
        found = clauses(sentence)
        if len(found) == 1:
            found += [Clause(own.start() + 1, own.end()) for own in _JOINT.finditer(sentence)]
        ends = [end for _, end in pairwise([*(own.start for own in found), len(sentence)])]
        for clause, stop in zip(found, ends, strict=True) if by_clause and len(found) > 1 else ():
            text = plain(f"{clause.carried} {sentence[clause.words : stop]}").rstrip(",;；. ")
            yield f"{text}.", [trimmed(source, start + clause.start, start + stop)]
