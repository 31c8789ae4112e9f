"""A linear classifier that tells English courtesies, refusals and lead-ins from claims.

It knows only the words of such phrases, and common function words. Any other word is a placeholder that says whether
the user's turn has it, so a sentence with content of its own looks like a claim whatever its topic.
`training/train_claim_filter.py` writes the weights.
"""

import re
from collections.abc import Container, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from math import exp, fsum
from pathlib import Path
from typing import Literal, TypeAlias

from attrspec.claims.framing import SOURCES, mentions_sources
from attrspec.text.english_words import NUMBERS

NonClaim: TypeAlias = Literal["courtesy", "refusal", "lead-in"]

CLASSES: tuple[NonClaim, ...] = ("courtesy", "refusal", "lead-in")
WEIGHTS = Path(__file__).with_name("claim_filter.tsv")
"""Each line has a feature, and what it adds to the log odds of each class against a claim."""
LENGTH_LIMIT = re.compile(r"\d(?<!\w\d)\d*(?=[- ](?:words?|sentences?|bullet points?)\b)")
"""The number of "a summary in 80 words", which is about the answer itself."""

_MIN_PROBABILITY = 0.7
_MAX_COUNT = 8
_LONGEST_NON_CLAIM = 45
_TOKEN = re.compile(r"\w+(?:[-._@/]\w+)*|'\w+|[:$€£%]")
_SOURCES = re.compile(rf"\b{SOURCES}", re.IGNORECASE)
_NUMBER_WORDS = NUMBERS - {"one"}
_ORDINARY_WORD = re.compile(r"'?[a-z]+(?:-[a-z]+)*")


def classify(sentence: str, turn: str) -> NonClaim | None:
    """Return the sentence's class, or None for a claim.

    A sentence with a number, name or identifier that the user's turn lacks is always a claim. So is one with two
    words that are in neither the turn nor the vocabulary, unless it is a refusal or lead-in about the turn's topic.
    """
    weights, asked, words = _weights(), terms_of(turn), words_of(sentence)
    if len(words) > _LONGEST_NON_CLAIM or has_specifics(words, asked, weights):
        return None
    present = features(words, asked, weights)
    odds = [exp(fsum(column)) for column in zip(*(weights[name] for name in present & weights.keys()), strict=True)]
    best = CLASSES[odds.index(max(odds))]
    says_more = "2 <new>s" in present and (best == "courtesy" or "<asked>" not in present)
    return best if sum(odds) / (1 + sum(odds)) >= _MIN_PROBABILITY and not says_more else None


def words_of(sentence: str) -> list[str]:
    """Return the sentence's tokens, with one token for each phrase that names the sources."""
    sentence = LENGTH_LIMIT.sub("few", sentence.replace("’", "'"))
    return _TOKEN.findall(_SOURCES.sub("sources", sentence) if mentions_sources(sentence) else sentence)


@lru_cache(maxsize=64)
def terms_of(turn: str) -> frozenset[str]:
    """Return the words of the user's turn, in lower case and without a plural ending."""
    return frozenset(map(_term, _TOKEN.findall(turn)))


def has_specifics(words: Sequence[str], asked: Container[str], vocabulary: Container[str]) -> bool:
    """Return whether there is a number, name or identifier that is not among the `asked` terms."""
    for word in words:
        lower = word.lower()
        is_specific = lower in _NUMBER_WORDS or not (lower in vocabulary or _ORDINARY_WORD.fullmatch(word))
        if is_specific and _term(word) not in asked:
            return True
    return False


def features(words: Sequence[str], asked: Container[str], vocabulary: Container[str]) -> set[str]:
    """Return the unigrams and bigrams, and a feature such as "3 <new>s" for each count that a placeholder reaches."""
    tokens = [
        word if word in vocabulary else "<asked>" if _term(word) in asked else "<new>" for word in map(str.lower, words)
    ]
    counts = (
        f"{count + 1} {placeholder}s"
        for placeholder in ("<asked>", "<new>")
        for count in range(1, min(tokens.count(placeholder), _MAX_COUNT))
    )
    return {"<bias>", *tokens, *map(" ".join, pairwise(["<start>", *tokens, "<end>"])), *counts}


def _term(word: str) -> str:
    return word.lower().removesuffix("s")


@cache
def _weights() -> dict[str, tuple[float, ...]]:
    rows = (line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines())
    return {feature: tuple(map(float, weights)) for feature, *weights in rows}
