"""Extracts a claim's numbers, names and other content words, and finds them in a text despite differences in form."""

import unicodedata
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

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
_CAMEL_CASE = regex.compile(r"(?<=\p{Ll})(?=\p{Lu}\p{Ll})")
_UMLAUT = regex.compile(r"(?<=[aou])e")


class ContentWord(NamedTuple):
    """A number, name or other meaningful word of a claim."""

    keys: Keys
    """The word appears in a text if the text's `match_keys` include any of these."""
    is_specific: bool
    """Whether it is a number or a name."""


@lru_cache(maxsize=16384)
def canonical_text(text: str) -> str:
    """Return the text on one line, with its dates and amounts of money in a canonical form."""
    return canonical_dates(" ".join(expand_numbers(text).split()))


def match_keys(text: str) -> Keys:
    """Return the stems, numeric values, acronyms and dates of a canonical text."""
    initials = [("initials", _initials(phrase)) for phrase in _CAPITALIZED_PHRASE.findall(text)]
    dotted = [phrase.replace(".", "").lower() for phrase in _DOTTED_ACRONYM.findall(text)]
    numbers = [key for quantity in quantities(text) for key in _quantity_keys(quantity)]
    # The key `outdoorSeating` matches the words "outdoor seating".
    parts = _stems(split) if (split := _CAMEL_CASE.sub(" ", text)) != text else []
    return frozenset([*_stems(text), *parts, *numbers, *initials, *dotted, *_MONTH_AND_DAY.findall(text)])


def content_words_of(claim: str) -> list[ContentWord]:
    """Return the distinct content words of a canonical claim, in order."""
    words, numeric_offsets = dict[int, ContentWord](), set[int]()
    for day in _MONTH_AND_DAY.finditer(claim):
        words[day.start(2)] = ContentWord(frozenset([day.groups()]), is_specific=True)
        numeric_offsets.update(range(*day.span(2)))
    for quantity in quantities(claim):
        start, end = quantity.start, quantity.end
        if start not in numeric_offsets and claim[start:end].lower() not in FUNCTION_WORDS:
            words[start] = ContentWord(frozenset(_quantity_keys(quantity)), is_specific=True)
        numeric_offsets.update(range(start, end))
    phrases = _CAPITALIZED_PHRASE.finditer(claim)
    acronym_at = {offset: _initials(phrase[0]) for phrase in phrases for offset in range(*phrase.span())}
    for match in _WORD.finditer(claim):
        word, start = match[0].replace(".", ""), match.start()
        is_acronym = word.isupper() and len(word) > 1
        is_function_word = word.lower() in FUNCTION_WORDS and not is_acronym and not (start and word in MONTHS)
        if start in numeric_offsets or is_function_word or word.isdigit():
            continue
        keys: set[Hashable] = {*_stems(word), *([acronym_at[start]] if len(acronym_at.get(start, "")) > 1 else ())}
        if is_acronym:
            keys.add(("initials", word.lower()))
        words[start] = ContentWord(frozenset(keys), is_specific=word[0].isupper() and (start > 0 or 0 in acronym_at))
    return list({word.keys: word for _, word in sorted(words.items())}.values())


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
