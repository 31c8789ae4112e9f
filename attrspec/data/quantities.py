"""Respells a quantity in other units, which an NLI model cannot convert."""

import re
from fractions import Fraction

_METRE = "met(?:er|re)s?"
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
# Each unit in the smallest of its kind.
_KINDS = {
    "length": {f"milli{_METRE}|mm": 1, f"centi{_METRE}|cm": 10, f"{_METRE}|m": 10**3, f"kilo{_METRE}|km": 10**6},
    "mass": {"milligrams?|mg": 1, "grams?|g": 10**3, "kilograms?|kg": 10**6, "tonnes?": 10**9},
    "volume": {"millilit(?:er|re)s?|ml": 1, "lit(?:er|re)s?|l": 10**3},
    "time": {"seconds?": 1, "minutes?|min": 60, "hours?|h": 3600, "days?": 86400, "weeks?": 604800},
    "years": {"months?": 1, "years?": 12, "decades?": 120, "century|centuries": 1200},
    "feet": {"inch|inches": 1, "foot|feet|ft": 12, "yards?": 36, "miles?": 63360},
}
_UNITS = [(pattern, kind, size) for kind, units in _KINDS.items() for pattern, size in units.items()]
_QUANTITY = re.compile(
    rf"(?<![\w.,])(\d{{1,3}}(?:,\d{{3}}){{1,6}}|\d{{1,20}})(\.\d{{1,20}})? ?({'|'.join(_SCALES)})? ?"
    rf"({'|'.join(pattern for pattern, _, _ in _UNITS)})(?![\w²³^/])"
)


def restated(text: str, like: str) -> str:
    """The text, with each quantity that equals one of `like`'s spelt as it is there."""
    spellings = {_amount(match): match[0] for match in _QUANTITY.finditer(like)}
    return _QUANTITY.sub(lambda match: spellings.get(_amount(match), match[0]), text) if spellings else text


def _amount(match: re.Match[str]) -> tuple[str, Fraction]:
    whole, decimals, scale, unit = match.groups("")
    kind, size = next((kind, size) for pattern, kind, size in _UNITS if re.fullmatch(pattern, unit))
    return kind, Fraction(whole.replace(",", "") + decimals) * _SCALES.get(scale, 1) * size
