"""Turns an English question and its short answer into a statement."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from attrspec.claims.english.parsing import (
    Token,
    auxiliary,
    capitalized,
    is_adverb,
    is_number,
    is_participle,
    is_plural,
    tokens_of,
    uncapitalized,
    word_at,
)
from attrspec.text import english_words as en

_ASKING = ("what", "which", "who", "whom", "when", "where", "why", "how")
_BEFORE_A_NOUN = en.DETERMINERS | en.PREPOSITIONS | en.CONJUNCTIONS
_STARTS_A_CLAUSE = en.SUBORDINATORS | en.CONDITIONS | {","}
_ADJECTIVE = re.compile(r".{3,}(?:able|ible|ous|ful|less|proof|-free|ing)")
_MEASURES = ("tall", "high", "wide", "deep", "old", "thick")
_QUALITIES = ("colour", "color", "size", "shape", "nationality")
_SAFE_FOR = ("dishwasher", "microwave", "oven", "freezer", "food", "child")
# The word before one of these may belong to it, as in "BPA free" and "dark blue".
_ENDS_A_COMPOUND = ("safe", "free", "ready", "compatible", "made", "black", "blue", "green", "red", "white")
_OTHER_PERSON = {"i": "you", "my": "your", "me": "you", "myself": "yourself", "your": "our"}
_PERSON = re.compile(r"\b(?:(?<![A-Z][a-z]{2} )(?<![a-z]{3}h )I|my|me|myself|your)\b")
_MONTH = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b")


class Question(NamedTuple):
    """As in "How long | does | the battery | last"."""

    asks: str
    """Empty if the answer is yes or no."""
    verb: str
    subject: str
    rest: str


def read_question(text: str) -> Question | None:
    """None unless it is a question whose verb stands before its subject, and it is clear where that ends."""
    text = text.rstrip("?？.! ")
    tokens = tokens_of(text)
    at = next((index for index, token in enumerate(tokens[:6]) if auxiliary(token.word)), None)
    if at is None or tokens[at].word not in en.AUXILIARIES or at + 1 == len(tokens):
        return None
    if at and not any(token.word in _ASKING for token in tokens[: 1 + (tokens[0].word in en.PREPOSITIONS)]):
        return None
    verb, after = tokens[at].word, tokens[at + 1 :]
    first = after[0]
    starts_predicate = first.word in en.PREPOSITIONS or is_participle(first.word) or is_adverb(first.word)
    if at and first.text.islower() and (starts_predicate or (verb not in en.BE and first.word in en.VERBS)):
        return None
    cut = _subject_length(verb, after, asks=bool(at))
    if cut is None:
        return None
    rest = text[after[cut].start :] if cut < len(after) else ""
    return Question(text[: tokens[at].start].strip(), verb, text[first.start : after[cut - 1].end], rest)


def affirmed(question: Question, yes: bool) -> str:
    """What "Yes" or "No" says, in the voice of the one who answers."""
    _, verb, subject, rest = question
    if subject.lower() == "it" and rest.startswith("true that "):
        return f"{capitalized(rest.removeprefix('true that '))}." if yes else f"It is not {rest}."
    if subject.lower() in ("i", "you"):
        subject = "you" if subject.lower() == "i" else "we"
        verb = {"am": "are", "was": "were"}.get(verb, verb)
    if yes:
        rest = re.sub(r"^((?:\w+ )?)any\b", r"\1some", rest)
    else:
        verb = "cannot" if verb == "can" else f"{verb} not"
    if subject.lower() in ("you", "we") or subject.startswith(("my ", "your ")):
        subject, rest = (_PERSON.sub(lambda own: _OTHER_PERSON[own[0].lower()], part) for part in (subject, rest))
    return _sentence(subject, verb, rest)


def roughly_affirmed(question: str, yes: bool) -> str | None:
    """For a question with "do" whose main verb is not found: its words without that, and so without inflection."""
    verb, _, rest = question.rstrip("? ").partition(" ")
    if verb.lower() not in en.DO or not question.endswith("?") or "?" in rest:
        return None
    return _sentence("" if yes else "It is not true that", rest)


def answered(question: Question, answer: str) -> str | None:
    """None where it is not clear where the answer goes."""
    asks, verb, subject, rest = question
    wh, *more = asks.lower().split()
    answer = uncapitalized(answer.removesuffix("."))
    placed = answer.split(" ", 1)[0].lower() in en.PREPOSITIONS
    stranded = rest.rpartition(" ")[2] in en.PREPOSITIONS
    if wh in ("when", "where") or (wh in ("what", "which") and more in (["year"], ["century"], ["decade"])):
        day = _MONTH.search(answer) and re.search(r"\b\d{1,2}(?:st|nd|rd|th)?\b", answer)
        bare = not (placed or stranded or answer.endswith(" ago") or answer.startswith(("when ", "every ")))
        return _sentence(subject, verb, rest, ("on" if day else "in") * bare, answer)
    if wh in ("what", "which") and len(more) == 1 and more[0] in _QUALITIES and verb in en.BE and not rest:
        return _sentence(subject, verb, answer)
    if wh in en.PREPOSITIONS and more[0] != "how":
        return _sentence(subject, verb, rest, wh * (not placed), answer)
    if wh == "how" and len(more) == 1 and more != ["many"]:
        measure = more[0] in _MEASURES and more[0] not in answer and not rest
        return _sentence(subject, verb, rest, answer, more[0] * (measure and " " in answer))
    if wh == "how" and more[:1] in (["many"], ["much"]) and verb in en.DO and rest:
        counted = "" if more[-1].removesuffix("s") in answer.lower() else " ".join(asks.split()[2:])
        return _with_object(question, f"{answer} {counted}".strip(), stranded)
    if (
        wh in ("what", "which", "who", "whom")
        and rest not in ("", "do")
        and (verb not in en.BE or stranded or rest in en.NAMING)
    ):
        return _with_object(question, answer, stranded)
    return None


def _with_object(question: Question, answer: str, stranded: bool) -> str:
    _, verb, subject, rest = question
    main, _, others = (rest, "", "") if stranded or " to " in rest else rest.partition(" ")
    return _sentence(subject, verb, main, answer, others)


def _sentence(*parts: str) -> str:
    return capitalized(" ".join(filter(None, parts))) + "."


def _subject_length(verb: str, tokens: Sequence[Token], asks: bool) -> int | None:
    if tokens[0].word in en.SUBJECT_PRONOUNS:
        return 1
    free = [
        index
        for index in range(1, len(tokens))
        if tokens[index - 1].word not in _BEFORE_A_NOUN and not tokens[index - 1].word.endswith("'s")
    ]
    lower = [index for index in free if tokens[index].text.islower()]
    if verb in en.BE:
        cut = _complement(tokens, free, lower, asks)
    elif verb in en.HAVE:
        cut = next(
            (index for index in lower if is_participle(tokens[index].word) or tokens[index].word == "been"), None
        )
    else:
        cut = next((index for index in lower if _is_main_verb(tokens, index)), None)
        if cut is None and (asks or len(tokens) == 2):
            # With its object asked for, a verb that no list has stands last, or before a preposition.
            ends = (at for at in lower if word_at(tokens, at + 1) in {"", *en.PREPOSITIONS} - {"of"})
            cut = next((index for index in ends if not is_plural(tokens[index].word)), None)
    while (
        cut and cut > 1 and (is_adverb(tokens[cut - 1].word) or tokens[cut - 1].word in ("ever", "very", "too", "only"))
    ):
        cut -= 1
    return None if any(token.word in _STARTS_A_CLAUSE for token in tokens[1:cut]) else cut


def _is_main_verb(tokens: Sequence[Token], index: int) -> bool:
    """In "does the battery charge last", the first word that could be a verb is a noun."""
    word = tokens[index].word
    return word in en.PLAIN_VERBS or word == "help" or (word in en.VERBS and word_at(tokens, index + 1) not in en.VERBS)


def _complement(tokens: Sequence[Token], free: list[int], lower: list[int], asks: bool) -> int | None:
    """Where what is said of the subject starts, after a form of "be"."""
    numbers = [index for index in free if is_number(tokens[index].word)]
    for index in lower:
        word, after = tokens[index].word, word_at(tokens, index + 1)
        ends_phrase = not after or after in _BEFORE_A_NOUN or after in ("enough", "back", "down", "away", "together")
        describes = not asks and (word in en.ADJECTIVES or _ADJECTIVE.fullmatch(word))
        if ((word in en.ARTICLES or word in ("more", "less")) and not asks) or (
            ends_phrase and (describes or is_participle(word))
        ):
            if word in (*_MEASURES, "long") and index - 2 in numbers:
                return index - 2
            if word == "safe" and index - 1 in free and tokens[index - 1].word in _SAFE_FOR:
                return index - 1
            return None if word in _ENDS_A_COMPOUND and not asks and _may_go_on(tokens, free, index) else index
    if asks:
        return len(tokens)
    places = (index for index in lower if tokens[index].word in en.PREPOSITIONS - {"of"})
    named = (index for index in lower if tokens[index - 1].text[0].isupper() and tokens[0].word not in en.DETERMINERS)
    cut = min([*places, *numbers, *(index for index in named if tokens[index].word != "of")], default=None)
    last = len(tokens) - 1
    return cut or (last if last in free and not _may_go_on(tokens, free, last) else None)


def _may_go_on(tokens: Sequence[Token], free: list[int], cut: int) -> bool:
    """Whether the word before the cut could as well start the rest, as in "is the body stainless | steel"."""
    last = tokens[cut - 1]
    named = last.text.istitle() and not tokens[cut - 2].text.islower()
    return cut - 1 in free and not (named or is_plural(last.word) or is_adverb(last.word))
