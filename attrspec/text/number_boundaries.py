"""Finds where a number starts and ends, with its sign, comparison and exponent, so that no exact match splits it."""

import re

import regex

from attrspec.text.segmentation import UNSPACED, TextSpan

_AMOUNT = r"\p{Sc}?\.?\d"
# A dash after a word, a number or another dash is a hyphen or a range.
_SIGN = rf"(?<![[\w%°)\]\-–—]--[{UNSPACED}]])[-‐‑–−－]"

AFTER_GREATER_THAN = (
    rf"(?:=|[-−+]?{_AMOUNT}"
    rf"|(?= (?!\d{{1,3}}[.)] )[-−+]?{_AMOUNT}\S*(?:(?: \S+){{0,3}}(?<![.!?。])|(?: \S+)?)[ \t\r]*$)"
    r"(?<!^[ \t]*>.*\n[ \t>]*))"
)
"""A pattern for what follows a `>` at the start of a line if it means "greater than" and is not a block quote."""

# Arrows, HTML tags and angle brackets compare nothing.
_GREATER = rf">(?<![-=>]>)(?<!</?\w[^<>\n]{{0,200}}(?<! )>)(?:(?<!^[ \t>]+)|(?={AFTER_GREATER_THAN}))=?"
_LESS = r"<(?![^\s<>]{1,100}>)=?"
_COMPARISON = rf"(?:{_GREATER}|{_LESS}|[≤≥≦≧⩽⩾＜＞≠≈±]|(?<![\w~])~)"
_PREFIX = rf"(?:{_COMPARISON}[^\S\n]?[-−+]?|{_SIGN})\p{{Sc}}?"
_POINT = r"(?<![\w.)\]])\.(?=\d)"
# A plain space also separates the parts of a phone number and the cells of a row, so only "000" is joined by one.
_SPACE = r"(?:[\u00a0\u2009\u202f]| (?=000(?!\d)))"
_DIGITS = (
    rf"(?:(?<!\d{_SPACE})\d{{1,3}}(?:{_SPACE}\d{{3}})+(?!{_SPACE}?\d)"
    r"|\d{1,3}(?:['’]\d{3})+"
    r"|(?<!/)\d{1,3}[/⁄]\d{1,3}(?![/\d])"
    r"|\d{1,2}:\d\d(?!\d)"
    r"|\d+)(?:[.,]\d+)*"
)
_POWER = r"(?:[eE^][-−+]?\d+|(?<=10)⁻?[⁰¹²³⁴-⁹]+|[¼-¾⅐-⅞])"
_FLAGS = regex.V1 | regex.MULTILINE
_NUMBER = regex.compile(rf"(?:{_PREFIX})?(?:{_POINT})?(?<!\d){_DIGITS}{_POWER}?", _FLAGS)
# In a list without spaces, such as "-Free trial" above "-5 GB of storage", a hyphen is a bullet and not a sign.
_ITEM = r"[ \t]*-.*\n"
_BULLET = regex.compile(
    rf"(?<=^[ \t]*)(?:(?<=^[ \t]*-\p{{L}}.*\n(?:{_ITEM}){{0,20}}[ \t]*)|(?=(?:{_ITEM}){{1,20}}[ \t]*-\p{{L}}))-", _FLAGS
)
_DIGIT = re.compile(r"\d")
_OUTER_PUNCTUATION = regex.compile(
    rf"\A(?>[^\p{{L}}\p{{N}}]*?(?=[\p{{L}}\p{{N}}]|(?:{_PREFIX}|[<>]=? ?[-−+]?\p{{Sc}}?|\p{{Sc}})?(?:{_POINT})?\d|\Z))"
    r"|(?<=[\p{L}\p{N}\p{M}])(?:(?<=\d) ?[%‰°\p{Sc}])?+\K[^\p{L}\p{N}\p{M}]*\Z",
    _FLAGS,
)
_LONGEST_PREFIX = 6
_CONTEXT_CHARACTERS = 250
"""How far to search on each side of a position: enough for a number and the context that disambiguates it."""


def number_across(text: str, position: int) -> TextSpan | None:
    """Return the span of the number that a cut at `position` would divide, if there is one.

    >>> number_across("at -5 degrees", 4), number_across("3-5 degrees", 2)
    ((3, 5), None)
    """
    if not _DIGIT.search(text, max(position - 1, 0), position + _LONGEST_PREFIX):
        return None
    for number in _NUMBER.finditer(text, max(position - _CONTEXT_CHARACTERS // 5, 0), position + _CONTEXT_CHARACTERS):
        if number.end() > position:
            start = number.start() + bool(_BULLET.match(text, number.start()))
            return (start, number.end()) if start < position else None
    return None


def with_whole_numbers(text: str, start: int, end: int) -> TextSpan:
    """Return the span, widened so that it divides no number."""
    first, last = number_across(text, start), number_across(text, end)
    return first[0] if first else start, last[1] if last else end


def without_outer_punctuation(text: str) -> str:
    """Strip the marks at both ends, except a number's sign, comparison, point, currency or percent sign.

    >>> without_outer_punctuation('("-5 degrees, or 10%").')
    '-5 degrees, or 10%'
    """
    if text[:1].isalnum() and text[-1].isalnum():
        return text
    return _OUTER_PUNCTUATION.sub("", text)
