"""Whether one English text denies the very words that another says. NLI models miss this in long sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrspec.text.content_words import FUNCTION_WORDS
from attrspec.text.english_words import NEGATIONS, NEGATIVE_WORDS
from attrspec.text.normalization import terms

_NEGATIVE = re.compile(
    r"against|hard|difficult\w*|un(able|likely|less|til)|impossible|free|"
    r"(lack|fail|refus|declin|avoid|prevent|prohibit|forbid|reject|exclud|absen)\w*|den(y|ie[sd])|ban(s|ned)?|few|little"
)
_STOP = re.compile(r"(?<=[.!?;]) (?=[A-Z])")
_TOKEN = re.compile(r"\w+(?:['’]t)?|[.;:!?,]")
# "Not only" and "No. 5" deny nothing.
_NO_DENIAL = re.compile(r"(?:\bnot|n['’]t) (?:only|just|merely)\b|\bor not\b|\bno\. ?(?=\d)|^no,")
_CONTRACTIONS = ("n't", "n’t")
_REACH = 8


class _Term(NamedTuple):
    stem: str
    denied: bool
    """Whether it is the first after a negation."""
    affirmed: bool
    """Whether nothing negative stands near it."""
    neighbours: frozenset[str]


def has_negation(text: str) -> bool:
    """Return whether the text has a negative word, such as "never", "without" or "isn't"."""
    return any(token in NEGATIVE_WORDS or token.endswith(_CONTRACTIONS) for token in _TOKEN.findall(text.lower()))


def differ_in_negation(claim: str, evidence: str) -> bool:
    ours, theirs = ([own for part in _STOP.split(text) for own in _terms(part)] for text in (claim, evidence))
    held = {own.stem for own in theirs}
    if all(own.affirmed for own in theirs) and any(own.denied for own in ours):
        # Evidence with nothing negative in it, which has nearly all of the other words.
        missing = sum(own.stem not in held for own in ours if not own.denied)
        if len(ours) > 3 and missing <= len(ours) / 3:
            return True
    return _denies(ours, theirs, needs_neighbour=False) or _denies(theirs, ours, needs_neighbour=True)


def denies_alone(claim: str, sentence: str) -> bool:
    return any(own.denied for own in _terms(claim)) and all(own.affirmed for own in _terms(sentence))


def _denies(denying: list[_Term], other: list[_Term], needs_neighbour: bool) -> bool:
    for term in (own for own in denying if own.denied):
        same = [own for own in other if own.stem == term.stem]
        also_said = any(own.affirmed and own.stem == term.stem for own in denying)
        in_place = not needs_neighbour or any(len(own.neighbours & term.neighbours) > 1 for own in same)
        if same and all(own.affirmed for own in same) and in_place and not also_said:
            return True
    return False


def _terms(text: str) -> Iterator[_Term]:
    tokens = _TOKEN.findall(_NO_DENIAL.sub(" ", text.lower()))
    negations = {at for at, token in enumerate(tokens) if token in NEGATIONS or token.endswith(_CONTRACTIONS)}
    negatives = negations | {
        at for at, token in enumerate(tokens) if token in NEGATIVE_WORDS or _NEGATIVE.fullmatch(token)
    }
    content = [
        at for at, token in enumerate(tokens) if token.isalnum() and token not in FUNCTION_WORDS and at not in negations
    ]
    stems = [" ".join(terms(tokens[at])) for at in content]
    for index, at in enumerate(content):
        since = range(content[index - 1] + 1 if index else 0, at)
        last = max((own for own in since if own in negations or not tokens[own][0].isalnum()), default=-1)
        near = frozenset(stems[max(index - 2, 0) : index] + stems[index + 1 : index + 3])
        yield _Term(stems[index], last in negations, negatives.isdisjoint(range(at - _REACH, at + 4)), near)
