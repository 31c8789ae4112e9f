"""Extracts a claim's numbers, names and other content words, and finds them in a text despite differences in form."""

import unicodedata
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import regex

from attrspec.text import english_words as en
from attrspec.text.normalization import terms
from attrspec.text.quantities import MONTHS, Quantity, canonical_dates, expand_numbers, quantities
from attrspec.text.segmentation import UNSPACED

Keys: TypeAlias = frozenset[Hashable]

FUNCTION_WORDS = frozenset[str]().union(
    *(en.AUXILIARIES, en.DETERMINERS, en.QUANTIFIERS, en.SUBJECT_PRONOUNS, en.OBJECT_PRONOUNS, en.PREPOSITIONS),
    *(en.CONJUNCTIONS, en.SUBORDINATORS, en.NEGATIONS),
    """additionally again also be been being doing due even ever finally further furthermore having here herself
    himself however if including itself just later moreover much now once overall own s same so still t themselves then
    therefore thus too very well when yet""".split(),  # noqa: SIM905
)

_WORD = regex.compile(rf"\p{{Lu}}(?:\.\p{{Lu}}\b)+|[{UNSPACED}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_MONTH_AND_DAY = regex.compile(rf"\b({'|'.join(MONTHS)}) (\d\d?)\b")
_CAPITALIZED_PHRASE = regex.compile(r"\b\p{Lu}\p{Ll}+(?:(?: (?:of|and|for|the)){0,2}[ -]\p{Lu}\p{Ll}+){1,7}")
_DOTTED_ACRONYM = regex.compile(r"\b\p{Lu}(?:\.\p{Lu}\b)+")
_HEDGE = regex.compile(
    r"(?i)\b(?:about|around|roughly|approximately|nearly|almost|some|over|under|than|least|most|up to)\s\W?$"
)
_UMLAUT = regex.compile(r"(?<=[aou])e")


class ContentWord(NamedTuple):
    """A number, name or other meaningful word of a claim."""

    kind: Literal["number", "name", "word"]
    keys: Keys
    """The word appears in a text if the text's `match_keys` include any of these."""


@lru_cache(maxsize=16384)
def canonical_text(text: str) -> str:
    """Return the text on one line, with its dates and amounts of money in a canonical form."""
    return canonical_dates(" ".join(expand_numbers(text).split()))


def match_keys(text: str) -> Keys:
    """Return the stems, numeric values, acronyms and dates of a canonical text."""
    initials = [("initials", _initials(phrase)) for phrase in _CAPITALIZED_PHRASE.findall(text)]
    dotted = [phrase.replace(".", "").lower() for phrase in _DOTTED_ACRONYM.findall(text)]
    numbers = [key for quantity in quantities(text) for key in _quantity_keys(quantity)]
    return frozenset([*_stems(text), *numbers, *initials, *dotted, *_MONTH_AND_DAY.findall(text)])


def content_words_of(claim: str, is_name: Callable[[str], bool]) -> list[ContentWord]:
    """Return the content words of a canonical claim, in order.

    `is_name` tells whether a capitalized word at the start of a sentence is a proper noun.
    """
    words, numeric_offsets = dict[int, ContentWord](), set[int]()
    for day in _MONTH_AND_DAY.finditer(claim):
        words[day.start(2)] = ContentWord("number", frozenset([day.groups()]))
        numeric_offsets.update(range(*day.span(2)))
    for quantity in quantities(claim):
        # "About 3,500" need not appear in the source, and "one" or "first" is usually not meant as a number.
        start, end = quantity.start, quantity.end
        is_vague = _HEDGE.search(claim[max(start - 16, 0) : start]) or (quantity.value < 3 and claim[start].isalpha())
        if start not in numeric_offsets and claim[start:end].lower() not in FUNCTION_WORDS:
            words[start] = ContentWord("word" if is_vague else "number", frozenset(_quantity_keys(quantity)))
        numeric_offsets.update(range(start, end))
    phrases = _CAPITALIZED_PHRASE.finditer(claim)
    acronym_at = {offset: _initials(phrase[0]) for phrase in phrases for offset in range(*phrase.span())}
    for match in _WORD.finditer(claim):
        word, start = match[0].replace(".", ""), match.start()
        is_acronym = word.isupper() and len(word) > 1
        is_function_word = word.lower() in FUNCTION_WORDS and not is_acronym and not (start and word in MONTHS)
        if start in numeric_offsets or is_function_word:
            continue
        keys: set[Hashable] = {*_stems(word), *([acronym_at[start]] if len(acronym_at.get(start, "")) > 1 else ())}
        if is_acronym:
            keys.add(("initials", word.lower()))
        starts_sentence = not start or claim[max(start - 2, 0)] in ".!?:"
        proper = word[0].isupper() and (is_acronym or not starts_sentence or start in acronym_at or is_name(word))
        if not word.isdigit():
            words[start] = ContentWord("number" if word in MONTHS else "name" if proper else "word", frozenset(keys))
    return list({content.keys: content for _, content in sorted(words.items())}.values())


def phrase_spans(phrase: str, text: str) -> list[tuple[int, int]]:
    """Return the spans of the phrase's words in the text, or none unless most of them appear. Both are canonical."""
    words = [word for word in _WORD.findall(phrase) if word.lower() not in FUNCTION_WORDS] or _WORD.findall(phrase)
    phrase_stems = set(_stems(" ".join(words)))
    if 2 * len(phrase_stems.intersection(_stems(text))) <= len(phrase_stems):
        return []
    return [word.span() for word in _WORD.finditer(text) if not phrase_stems.isdisjoint(_stems(word[0]))]


def _quantity_keys(quantity: Quantity) -> list[Hashable]:
    return [quantity.value, *([quantity.amount] if quantity.amount else ())]


def _initials(phrase: str) -> str:
    return "".join(word[0] for word in regex.split("[ -]", phrase) if word[0].isupper() and word != "The").lower()


def _stems(text: str) -> list[str]:
    """Return the stems without accents, so that Müller, Mueller and Muller match."""
    unaccented = text if text.isascii() else regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFKD", text))
    return terms(_UMLAUT.sub("", unaccented))
