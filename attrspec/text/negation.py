"""Detects negation in English, which NLI models miss in long sentences and a model that rewrites a claim may drop."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrspec.text.content_words import FUNCTION_WORDS
from attrspec.text.english_words import NEGATIONS, NEGATIVE_WORDS
from attrspec.text.normalization import terms

_IMPLIED_NEGATION = re.compile(
    r"against|hard|difficult\w*|un(able|likely|less|til)|impossible|free|"
    r"(lack|fail|refus|declin|avoid|prevent|prohibit|forbid|reject|exclud|absen)\w*|den(y|ie[sd])|ban(s|ned)?|few|little"
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?;]) (?=[A-Z])")
_TOKEN = re.compile(r"\w+(?:['’]t)?|[.;:!?,]")
# "Not only" and "No. 5" negate nothing.
_PSEUDO_NEGATION = re.compile(r"(?:\bnot|n['’]t) (?:only|just|merely)\b|\bor not\b|\bno\. ?(?=\d)|^no,")
_CONTRACTIONS = ("n't", "n’t")
_SCOPE_TOKENS = 8


class _Term(NamedTuple):
    stem: str
    negated: bool
    """Whether it is the first content word after a negation."""
    affirmed: bool
    """Whether there is no negative word near it."""
    neighbours: frozenset[str]


def has_negation(text: str) -> bool:
    """Return whether the text has a negative word, such as "never", "without" or "isn't"."""
    return any(token in NEGATIVE_WORDS or token.endswith(_CONTRACTIONS) for token in _TOKEN.findall(text.lower()))


def differ_in_negation(claim: str, evidence: str) -> bool:
    """Return whether one of the two texts negates a word that the other affirms."""
    claim_terms, evidence_terms = (
        [term for sentence in _SENTENCE_BREAK.split(text) for term in _terms(sentence)] for text in (claim, evidence)
    )
    evidence_stems = {term.stem for term in evidence_terms}
    if all(term.affirmed for term in evidence_terms) and any(term.negated for term in claim_terms):
        # The evidence has no negation at all, so it differs if it has most of the claim's other words.
        missing = sum(term.stem not in evidence_stems for term in claim_terms if not term.negated)
        if len(claim_terms) > 3 and missing <= len(claim_terms) / 3:
            return True
    claim_negates = _negates(claim_terms, evidence_terms, needs_neighbour=False)
    return claim_negates or _negates(evidence_terms, claim_terms, needs_neighbour=True)


def only_claim_is_negated(claim: str, sentence: str) -> bool:
    """Return whether the claim has a negation and the sentence has no negative word at all."""
    return any(term.negated for term in _terms(claim)) and all(term.affirmed for term in _terms(sentence))


def _negates(negating: list[_Term], affirming: list[_Term], needs_neighbour: bool) -> bool:
    for negated in (term for term in negating if term.negated):
        matches = [term for term in affirming if term.stem == negated.stem]
        is_also_affirmed = any(term.affirmed and term.stem == negated.stem for term in negating)
        in_same_context = not needs_neighbour or any(len(term.neighbours & negated.neighbours) > 1 for term in matches)
        if matches and all(term.affirmed for term in matches) and in_same_context and not is_also_affirmed:
            return True
    return False


def _terms(text: str) -> Iterator[_Term]:
    tokens = _TOKEN.findall(_PSEUDO_NEGATION.sub(" ", text.lower()))
    negations = {i for i, token in enumerate(tokens) if token in NEGATIONS or token.endswith(_CONTRACTIONS)}
    implied = {i for i, token in enumerate(tokens) if token in NEGATIVE_WORDS or _IMPLIED_NEGATION.fullmatch(token)}
    negatives = negations | implied
    content = [i for i, token in enumerate(tokens) if token.isalnum() and token not in FUNCTION_WORDS]
    stems = [" ".join(terms(tokens[position])) for position in content]
    for index, position in enumerate(content):
        preceding = range(content[index - 1] + 1 if index else 0, position)
        last_break = max((i for i in preceding if i in negations or not tokens[i][0].isalnum()), default=-1)
        neighbours = frozenset(stems[max(index - 2, 0) : index] + stems[index + 1 : index + 3])
        affirmed = negatives.isdisjoint(range(position - _SCOPE_TOKENS, position + 4))
        yield _Term(stems[index], negated=last_break in negations, affirmed=affirmed, neighbours=neighbours)
