"""Replaces the pronoun that starts a sentence by the subject of the sentence before, where nothing else could be meant.

A pronoun that stays is read as the topic of its evidence. A wrong name is worse than that.
"""

import re

from attrspec.claims.english.parsing import Token, capitalized, is_number, parse, tokens_of, uncapitalized
from attrspec.text import english_words as en

_OPENING_PRONOUN = re.compile(
    r"(?P<before>(?:(?:In|On|By) [\w ]{0,12}\d{4}|[A-Z][a-z]+ly), )?"
    r"(?P<pronoun>[Hh]e|[Ss]he|[Ii]t|[Tt]hey|[Hh]is|[Hh]er|[Ii]ts|[Tt]heir)(?P<contraction>['’]s)?(?= )"
)
_POSSESSIVES = {"his": "he", "her": "she", "its": "it", "their": "they"}
# As in "It is important to book" and "It is raining".
_DUMMY_IT = re.compile(
    r"[Ii]t (?:seem|appear|depend|take|took)"
    r"|[Ii]t(?:['’]s| (?:\w+ )?(?:is|was|be)) (?:\w+ing\b|(?:\w+ ){1,3}(?:to|that|if|whether) )"
)
_SECOND_CLAUSE = re.compile(r"[;:]|, (?:and|but) (?:the|a|[A-Z])|\b(?:while|whereas|because|although|when|if|said)\b")
_NO_REFERENT = en.QUANTIFIERS | en.SUBJECT_PRONOUNS | en.POSSESSIVES | {"this", "that", "these", "those", "here"}
_BEFORE_A_PLACE = en.ARTICLES | {"in", "at", "from", "near", "on", "of"}
_LONGEST_SUBJECT = 8


class PronounResolver:
    """Reads the claims of an output in order."""

    def __init__(self) -> None:
        self.reset()

    def reset(self, antecedent: str = "") -> None:
        """Forget the claims so far. The next pronoun may refer to the subject of `antecedent`."""
        self._previous, self._replaced = antecedent, ""

    def resolve(self, claim: str) -> str:
        """Return the claim with its opening pronoun replaced, if the previous claim makes clear what it refers to."""
        opening = _OPENING_PRONOUN.match(claim)
        word = opening["pronoun"].lower() if opening else ""
        pronoun = _POSSESSIVES.get(word, word)
        # A name that replaced "she" is not what "he" refers to.
        may_refer = opening and self._replaced in ("", pronoun) and not _DUMMY_IT.match(claim, opening.start("pronoun"))
        referent = _referent(pronoun, self._previous) if may_refer else ""
        if opening and referent:
            if word in _POSSESSIVES:
                referent += "'" if referent.endswith("s") else "'s"
            elif opening["contraction"]:
                referent += " has" if claim.startswith((" been ", " got ", " had "), opening.end()) else " is"
            before = opening["before"] or ""
            claim = before + (uncapitalized if before else capitalized)(referent) + claim[opening.end() :]
        self._previous, self._replaced = claim, pronoun if referent and word == pronoun else ""
        return claim


def _referent(pronoun: str, sentence: str) -> str:
    tokens = tokens_of(sentence)
    parsed = parse(tokens)
    if parsed is None or _SECOND_CLAUSE.search(sentence.removesuffix(":")):
        return ""
    subject, verb, rest = tokens[parsed.start : parsed.end], tokens[parsed.verb].word, tokens[parsed.verb + 1 :]
    first = subject[0].word.partition("'")[0]
    if len(subject) > _LONGEST_SUBJECT or first in _NO_REFERENT or is_number(first):
        return ""
    if pronoun == "it":
        # After any other verb, "it" may as well be the object.
        agrees = verb in ("is", "was") and not any(token.word == "born" for token in rest)
    elif pronoun == "they":
        agrees = verb in ("are", "were")
    else:
        is_name = all(token.text[0].isupper() and "'" not in token.word for token in subject)
        agrees = is_name and first not in en.DETERMINERS and not _names_someone(rest)
    text = sentence[subject[0].start : subject[-1].end]
    return re.sub(r"^[Aa]n? ", "the ", text) if agrees else ""


def _names_someone(tokens: list[Token]) -> bool:
    """Return whether a name starts among the tokens, other than where a place or a date would be."""
    return any(
        token.text[0].isupper() and not (before and (before.word in _BEFORE_A_PLACE or not before.text.islower()))
        for before, token in zip([None, *tokens], tokens, strict=False)
    )
