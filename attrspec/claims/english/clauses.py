"""Cuts a sentence into clauses that each state something. In doubt, it does not cut."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrspec.claims.english.parsing import (
    Parse,
    Token,
    auxiliary,
    base_of,
    is_adverb,
    is_number,
    is_participle,
    is_past,
    is_plural,
    parse,
    past_adverbs,
    starts_object,
    tokens_of,
    word_at,
)
from attrspec.text import english_words as en

_COORDINATORS = ("and", "but", "yet", "whereas", "while")
_EMBEDS = en.SUBORDINATORS | en.REPORTING | {":", "either", "neither"}
_PAIRS = {"(": ")", "[": "]", "“": "”", '"': '"'}
_CHINESE_CONDITION = re.compile("如果|假如|若|只要|除非|只有|：")
_MAX_TOKENS = 60
"""Only this many tokens of a clause are read, which keeps the time linear in the sentence's length."""


class Clause(NamedTuple):
    start: int
    """Where its span starts, with its conjunction."""
    words: int
    """Where its text starts, after the conjunction."""
    carried: str = ""
    """The subject, and perhaps the auxiliary, that it shares with the clause before."""


class _Subject(NamedTuple):
    text: str
    verb: str
    perfect: bool
    plural: bool
    shareable: bool


def clauses(sentence: str) -> list[Clause]:
    if "；" in sentence and not _CHINESE_CONDITION.search(sentence):
        return [Clause(0, 0), *(Clause(match.end(), match.end()) for match in re.finditer(r"；(?=\s*\w)", sentence))]
    tokens = tokens_of(sentence)
    found = [Clause(0, 0)]
    if {token.word for token in tokens} & en.CONDITIONS:
        # A condition may govern any of the clauses.
        return found
    first, head = 0, parse(tokens[:_MAX_TOKENS])
    subject = head and _subject(sentence, tokens[:_MAX_TOKENS], head)
    verb = head.verb if head else 0
    for at, after in _connectors(tokens):
        if subject is None or at <= verb or at - first > _MAX_TOKENS:
            continue
        left, right = tokens[verb:at], tokens[after : after + _MAX_TOKENS]
        connector = [token.word for token in tokens[at:after]]
        if not right or not _is_complete(left, connector) or _opening_governs(tokens[first:verb], right, connector):
            continue
        start = tokens[at + 1 if connector[0] in (",", ";") else at].start
        if (carried := _carried_words(subject, left, right, connector)) is not None:
            found.append(Clause(start, right[0].start, carried))
            first, verb = after, after + past_adverbs(right, 0)
            if carried == subject.text:
                predicate = _subject(sentence, tokens[verb : verb + _MAX_TOKENS], Parse(0, 1, 0))
                subject = subject._replace(verb=predicate.verb, perfect=predicate.perfect)
        elif (head := parse(right)) and _is_independent(left, right, head, connector):
            found.append(Clause(start, right[0].start))
            first, verb, subject = after, after + head.verb, _subject(sentence, right, head)
    return found


def _connectors(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Yield the start and end among the tokens of each comma, semicolon or conjunction outside brackets and quotes."""
    closing: list[str] = []
    for at, token in enumerate(tokens):
        if closing and token.word == closing[-1]:
            closing.pop()
        elif token.word in _PAIRS:
            closing.append(_PAIRS[token.word])
        elif closing:
            continue
        elif token.word in (",", ";"):
            yield at, at + 1 + (word_at(tokens, at + 1) in _COORDINATORS)
        elif token.text in ("and", "but", "whereas") and word_at(tokens, at - 1) not in (",", ";"):
            yield at, at + 1


def _subject(sentence: str, tokens: Sequence[Token], head: Parse) -> _Subject:
    phrase, verb = tokens[head.start : head.end], tokens[head.verb].word
    main = word_at(tokens, past_adverbs(tokens, head.verb + 1))
    perfect = verb in en.HAVE and (is_participle(main) or main == "been")
    plural = (
        verb in ("are", "were", "have", "do") or verb in en.VERBS or (verb in en.MODALS and is_plural(phrase[-1].word))
    )
    # "Few people smoke and drink" does not say that few people drink.
    shareable = (
        phrase[0].word not in en.QUANTIFIERS and phrase[0].word != "there" and "'" not in verb.replace("n't", "")
    )
    return _Subject(sentence[phrase[0].start : phrase[-1].end], verb, perfect, plural, shareable)


def _is_complete(left: Sequence[Token], connector: list[str]) -> bool:
    """Return whether the verb has what it needs, and nothing in it reaches over the connector."""
    words = [token.word for token in left]
    if connector[0] == ";":
        return ":" not in words and not set(words) & en.REPORTING
    paired = sum(word in ("between", "both") for word in words) > words.count("and")
    only_verbs = all(auxiliary(word) or is_adverb(word) or is_participle(word) for word in words[1:])
    open_ended = words[-1] in en.PREPOSITIONS or words[-1] in en.DETERMINERS or (only_verbs and connector[0] != ",")
    embeds = set(words) & _EMBEDS or any(
        a in ("as", "since", "after", "before") and b in en.SUBJECT_PRONOUNS for a, b in pairwise(words)
    )
    return not (embeds or paired or open_ended or "only" in words[:3])


def _opening_governs(before_verb: Sequence[Token], right: Sequence[Token], connector: list[str]) -> bool:
    """Return whether an opening such as "In children," applies to both sides. A date does not if each has one."""
    first = word_at(before_verb, 0)
    if first not in en.PREPOSITIONS and first != "according":
        return False
    dated = [any(re.fullmatch(r"\d{4}|later|then", token.word) for token in part) for part in (before_verb, right)]
    return not (all(dated) or (word_at(right, 0) == first and connector != [","]))


def _carried_words(
    subject: _Subject, left: Sequence[Token], right: Sequence[Token], connector: list[str]
) -> str | None:
    """Return what to put before the right side, or None unless it is a second predicate of the subject."""
    at = past_adverbs(right, 0)
    word, after = word_at(right, at), word_at(right, at + 1)
    if not (subject.shareable and word and right[at].text.islower()) or connector[-1] not in ("and", "but", "yet", ","):
        return None
    if after in ("", ".", ",", "and", "or", "of") or _has_own_verb(right[at + 1 :], bool(auxiliary(word))):
        return None
    if connector == [","] and (word in en.NAMING or after == "by" or not _series_goes_on(right)):
        return None
    if auxiliary(word):
        return subject.text
    negated = subject.verb.endswith("n't") or any(token.word in en.NEGATIONS for token in left[:3])
    has_object = starts_object(right, at + 1)
    if base := base_of(word):
        # "Includes cables and covers for the lens" has a noun where a verb could be.
        measures = after in en.PREPOSITIONS and is_number(word_at(right, at + 2))
        measured = measures and is_number(word_at(left, len(left) - 2))
        is_verb = (
            has_object
            or measured
            or base in en.PLAIN_VERBS
            or (connector[-1] == "but" and after not in en.PREPOSITIONS)
        )
        return subject.text if is_verb and not subject.plural else None
    if negated:
        return None
    if word in en.VERBS and subject.plural and subject.verb not in en.MODALS:
        infinitive = any(token.word in ("to", "help") for token in left)
        return subject.text if not infinitive and (has_object or word in en.PLAIN_VERBS) else None
    if not (is_past(word) or is_participle(word)):
        return None
    if not is_participle(word):
        return subject.text
    if not (
        has_object
        or after in en.PREPOSITIONS
        or word in en.INTRANSITIVE
        or (subject.verb in en.PASTS and connector[0] == ",")
    ):
        return None
    return _before_participle(subject, left, word, after, has_object)


def _before_participle(subject: _Subject, left: Sequence[Token], word: str, after: str, has_object: bool) -> str | None:
    """Return the subject, with its auxiliary in "was designed and built", but not in "was born and died"."""
    with_verb = f"{subject.text} {subject.verb}"
    if subject.perfect:
        return None if word_at(left, past_adverbs(left, 1)) == "been" else with_verb
    if subject.verb not in en.BE:
        return (
            subject.text
            if (is_past(subject.verb) or subject.verb == "had") and is_past(word) and after != "by"
            else None
        )
    if word in en.NAMING or after == "by" or not is_past(word) or not (has_object or word in en.INTRANSITIVE):
        return with_verb if is_participle(word_at(left, past_adverbs(left, 1))) else None
    return subject.text


def _has_own_verb(rest: Sequence[Token], after_auxiliary: bool) -> bool:
    """Return whether what looked like a predicate is part of a subject, as in "and tested in 1990 is safe"."""
    for token in rest[2:] if after_auxiliary else rest:
        if token.word in en.SUBORDINATORS or token.word in (*_COORDINATORS, ",", ";"):
            return False
        if token.word in en.BE:
            return True
    return False


def _series_goes_on(right: Sequence[Token]) -> bool:
    """Return whether a comma is in a series of predicates, which "and" and a verb will end."""
    verbs = (word_at(right, past_adverbs(right, at + 1)) for at, token in enumerate(right) if token.word == "and")
    return any(auxiliary(word) or is_past(word) or base_of(word) in en.PLAIN_VERBS for word in verbs)


def _is_independent(left: Sequence[Token], right: Sequence[Token], head: Parse, connector: list[str]) -> bool:
    """Return whether the right side has a subject of its own, which is not the end of a list on the left."""
    if connector == [","]:
        return False
    first, verb = right[head.start].word, right[head.verb].word
    if first.partition("'")[0] in en.SUBJECT_PRONOUNS or connector[0] == ";":
        return True
    gerund = first.endswith("ing") and (head.verb > 1 or connector[0] != ",")
    if first in en.VERBS or is_participle(first) or gerund or base_of(first) in en.PLAIN_VERBS:
        return False
    if any(token.word == "to" for token in right[head.start : head.verb]):
        return False
    surely_verb = auxiliary(verb) or base_of(verb) in en.PLAIN_VERBS or (verb in en.PASTS and not is_participle(verb))
    if not (surely_verb or verb == left[0].word or verb in en.INTRANSITIVE or starts_object(right, head.verb + 1)):
        return False
    # "And" may be part of a name, as in "the Bureau of Weights and Measures named it".
    within_name = connector == ["and"] and left[-1].text[0].isupper() and right[0].text[0].isupper()
    if within_name and not (auxiliary(verb) and verb == left[0].word):
        return False
    if connector[-1] != "and":
        return True
    in_list = any(token.word == "," for token in left[-4:])
    short = head.end - head.start <= 4 and all(token.word != "and" for token in right[: head.verb])
    return not in_list and (connector[0] == "," or short)
