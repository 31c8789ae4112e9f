"""Derives the sums, differences and percentages that a claim states, since a small model cannot compute them."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from attrspec.text.quantities import Quantity, quantities

_OPERAND_LINES, _MAX_OPERANDS = 3, 4
"""Only the best few numbers are combined, since some pair of many would give any result by chance."""
_YEAR = re.compile(r"(?:19|20)\d\d")


class _Number(NamedTuple):
    text: str
    quantity: Quantity

    @property
    def is_percentage(self) -> bool:
        return self.text.endswith(("%", "cent"))


def derivations(claim: str, premise: str, best_lines: Sequence[str]) -> list[str]:
    """Return a sentence for each number of the claim that the premise lacks, and that follows from two that it has."""
    wanted = _numbers(claim)
    known = {number.quantity.value for number in _numbers(premise)} if wanted else set()
    cited = [number for number in wanted if number.quantity.value in known]
    nearby = (number for line in best_lines[:_OPERAND_LINES] for number in _numbers(line))
    operands = list({number.quantity.value: number for number in (*cited, *nearby)}.values())[:_MAX_OPERANDS]
    sentences = []
    for result in wanted:
        if result.quantity.value not in known:
            pairs = (sorted(pair, key=lambda number: number.quantity.value) for pair in combinations(operands, 2))
            sentences += [sentence for low, high in pairs for sentence in _derived(result, low, high)][:1]
    return sentences


def _numbers(text: str) -> list[_Number]:
    numbers = (_Number(text[quantity.start : quantity.end], quantity) for quantity in quantities(text))
    return [
        number
        for number in numbers
        if number.text[0].isdigit() and not (number.quantity.ordinal or _YEAR.fullmatch(number.text))
    ]


def _derived(result: _Number, low: _Number, high: _Number) -> Iterator[str]:
    """Yield the ways in which the result, to the digits that it has, follows from the two numbers."""
    a, b, equals = low.quantity.value, high.quantity.value, result.quantity.is_rounding_of
    if low.is_percentage != high.is_percentage or not a:
        return
    if result.is_percentage and not low.is_percentage:
        if equals(100 * (b - a) / a):
            yield f"{high.text} is {result.text} more than {low.text}."
        if equals(100 * (b - a) / b):
            yield f"{low.text} is {result.text} less than {high.text}."
        if equals(100 * a / b):
            yield f"{low.text} is {result.text} of {high.text}."
        return
    if equals(b - a):
        yield f"{high.text} is {result.text} more than {low.text}."
    if equals(a + b):
        yield f"The total of {low.text} and {high.text} is {result.text}."
    if equals((a + b) / Fraction(2)):
        yield f"The average of {low.text} and {high.text} is {result.text}."
