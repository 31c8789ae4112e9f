"""What a claim speaks of, and whether a text does too, in any spelling."""

import unicodedata
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import regex

from attrspec.text import english_words as en
from attrspec.text.normalization import terms
from attrspec.text.quantities import MONTHS, Quantity, dates_spelt_alike, quantities, written_out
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
_DAY = regex.compile(rf"\b({'|'.join(MONTHS)}) (\d\d?)\b")
_CAPITALS = regex.compile(r"\b\p{Lu}\p{Ll}+(?:(?: (?:of|and|for|the)){0,2}[ -]\p{Lu}\p{Ll}+){1,7}")
_DOTTED = regex.compile(r"\b\p{Lu}(?:\.\p{Lu}\b)+")
_HEDGE = regex.compile(
    r"(?i)\b(?:about|around|roughly|approximately|nearly|almost|some|over|under|than|least|most|up to)\s\W?$"
)
_UMLAUT = regex.compile(r"(?<=[aou])e")


class ContentWords(NamedTuple):
    kind: Literal["number", "name", "word"]
    keys: Keys
    """A text holds it if it has any of these."""


@lru_cache(maxsize=16384)
def respelt(text: str) -> str:
    """On one line, with its dates and sums of money spelt in one way."""
    return dates_spelt_alike(" ".join(written_out(text).split()))


def keys_of(text: str) -> Keys:
    """Of a respelt text."""
    initials = [_initials(run) for run in _CAPITALS.findall(text)]
    dotted = [run.replace(".", "").lower() for run in _DOTTED.findall(text)]
    numbers = [key for own in quantities(text) for key in _values(own)]
    return frozenset([*_stems(text), *numbers, *(("initials", own) for own in initials), *dotted, *_DAY.findall(text)])


def contents_of(claim: str, is_name: Callable[[str], bool]) -> list[ContentWords]:
    """Of a respelt claim, in order. `is_name` says whether a sentence's first word has its capital elsewhere too."""
    found, taken = dict[int, ContentWords](), set[int]()
    for day in _DAY.finditer(claim):
        found[day.start(2)] = ContentWords("number", frozenset([day.groups()]))
        taken.update(range(*day.span(2)))
    for own in quantities(claim):
        # "About 3,500" need not stand in the source, and "one" or "first" is mostly no number.
        loose = _HEDGE.search(claim[max(own.start - 16, 0) : own.start]) or (
            own.value < 3 and claim[own.start].isalpha()
        )
        if own.start not in taken and claim[own.start : own.end].lower() not in FUNCTION_WORDS:
            found[own.start] = ContentWords("word" if loose else "number", frozenset(_values(own)))
        taken.update(range(own.start, own.end))
    runs = {at: _initials(run[0]) for run in _CAPITALS.finditer(claim) for at in range(*run.span())}
    for match in _WORD.finditer(claim):
        word, start = match[0].replace(".", ""), match.start()
        capitals = word.isupper() and len(word) > 1
        if start in taken or (word.lower() in FUNCTION_WORDS and not capitals and not (start and word in MONTHS)):
            continue
        keys: set[Hashable] = {*_stems(word), *([runs[start]] if len(runs.get(start, "")) > 1 else ())}
        if capitals:
            keys.add(("initials", word.lower()))
        opens = not start or claim[max(start - 2, 0)] in ".!?:"
        named = word[0].isupper() and (capitals or not opens or start in runs or is_name(word))
        if not word.isdigit():
            found[start] = ContentWords("number" if word in MONTHS else "name" if named else "word", frozenset(keys))
    return list({own.keys: own for _, own in sorted(found.items())}.values())


def spans_of(phrase: str, text: str) -> list[tuple[int, int]]:
    """Where the phrase's words stand in the text, if most of them do. Both are respelt."""
    words = [word for word in _WORD.findall(phrase) if word.lower() not in FUNCTION_WORDS] or _WORD.findall(phrase)
    wanted = set(_stems(" ".join(words)))
    if 2 * len(wanted.intersection(_stems(text))) <= len(wanted):
        return []
    return [word.span() for word in _WORD.finditer(text) if not wanted.isdisjoint(_stems(word[0]))]


def _values(quantity: Quantity) -> list[Hashable]:
    return [quantity.value, *([quantity.amount] if quantity.amount else ())]


def _initials(run: str) -> str:
    return "".join(word[0] for word in regex.split("[ -]", run) if word[0].isupper() and word != "The").lower()


def _stems(text: str) -> list[str]:
    """Müller, Mueller and Muller are one name."""
    bare = text if text.isascii() else regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFKD", text))
    return terms(_UMLAUT.sub("", bare))
