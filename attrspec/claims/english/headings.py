"""Tells a heading that states something from a title."""

import re

from attrspec.claims.english.parsing import (
    auxiliary,
    base_of,
    is_adverb,
    is_participle,
    is_plural,
    parse,
    starts_object,
    tokens_of,
    word_at,
)
from attrspec.text import english_words as en
from attrspec.text.segmentation import words

_NUMBERING = re.compile(r"^\W*(?:[\d.)]+ )?")
_NO_OBJECT = en.CONJUNCTIONS | en.PREPOSITIONS | {"", "&", ",", "(", ":"}
_ORDINAL = re.compile(
    r"\b(?:step|part|option|method|section|chapter|phase|example|question|tip|day|week|top|passage|table|figure) #?\d+"
    r"|^\W*\d+(?:\.\d+)*[.)] ",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(?<![\w.-])\d")
_LONGEST_TITLE = 10
_LONGEST_FOREIGN_TITLE = 3


def may_claim(heading: str, language: str) -> bool:
    """Return whether a heading with no verb that is known may yet claim something: it has a figure, or is long.

    Verbs are known only in English.
    """
    heading = _ORDINAL.sub("", heading)
    if heading.endswith(("?", "？", ":", "：")):
        return False
    longest = _LONGEST_TITLE if language in ("en", "zh", "ja") else _LONGEST_FOREIGN_TITLE
    return bool(_FIGURE.search(heading)) or len(words(heading)) > longest


def is_statement(heading: str) -> bool:
    """Whether it has a subject and a finite verb, and is no question or instruction."""
    return any(map(_states, _NUMBERING.sub("", heading).split(": ")))


def _states(text: str) -> bool:
    tokens = tokens_of(text.rstrip(":").lower())
    first, last = word_at(tokens, 0), word_at(tokens, len(tokens) - 1)
    leads_in = text.endswith(":") and (last in _NO_OBJECT or last in en.CONDITIONS or last in en.VERBS)
    if leads_in or text.endswith(("?", "？")) or first in en.SUBORDINATORS:
        return False
    led = first in en.DETERMINERS or first in en.SUBJECT_PRONOUNS
    found = parse(tokens)
    if found is None:
        # A verb that no list has shows by its object, or by the full stop.
        takes_object = any(is_plural(own.word) and starts_object(tokens, at + 1) for at, own in enumerate(tokens))
        return text.endswith("。") or (led and (takes_object or text.endswith(".")))
    verb, after = tokens[found.verb].word, word_at(tokens, found.verb + 1)
    if is_adverb(tokens[found.end - 1].word):
        return False
    instructs = (first in en.VERBS and found.end > 1 and not auxiliary(verb)) or first in en.PLAIN_VERBS
    # As in "Things you can do" and "Check the lid is shut".
    if instructs or any(
        own.word in en.SUBJECT_PRONOUNS or (own.word in en.ARTICLES and word_at(tokens, at) not in _NO_OBJECT)
        for at, own in enumerate(tokens[found.start + 1 : found.end], found.start)
    ):
        return False
    if auxiliary(verb) or base_of(verb) in en.PLAIN_VERBS or starts_object(tokens, found.verb + 1):
        return bool(after) or "'" in verb
    # "Safety features" and "Shipping costs explained" have a noun where a verb could be.
    if after in _NO_OBJECT or is_participle(after):
        return led and after in en.PREPOSITIONS and not is_participle(verb)
    return led or not text.istitle() or len(tokens) > found.verb + 2
