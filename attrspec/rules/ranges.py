"""Do cutoffs and relevance functions stay within their ranges?"""

from collections.abc import Iterator
from math import inf

from attrspec.diagnostics import Level
from attrspec.rules.registry import rule
from attrspec.spec.design import Design, Ranking
from attrspec.spec.origin import Finding
from attrspec.syntax.expressions import Expr

_ROUNDING = 1e-9


@rule("cutoff-range", Level.ERROR)
def cutoff_range(design: Design) -> Iterator[Finding]:
    """A cutoff above the evaluator's range admits no pair, and one at its bottom admits every pair."""
    for use in design.scorers:
        low, high = use.declaration.range
        if use.cutoff is not None and not low < use.cutoff <= high:
            admitted = "no pair can reach it" if use.cutoff > high else "it admits every pair"
            message = f"the cutoff is {use.cutoff:g}, and `{use.name}` scores from {low:g} to {high:g}\n{admitted}"
            path = (*use.path, "cutoff") if use.role == "oracle" else (*use.path[:-1], "cutoff")
            yield Finding(path, message, f"leave it out for the default, {use.declaration.default_cutoff:g}")


@rule("relevance-range", Level.ERROR)
def relevance_range(design: Design) -> Iterator[Finding]:
    """φ must lie in [0, 1] for any data, and `min` must be a value that φ can reach. A field may hold any number, so
    bound it with `min` and `max`."""
    for ranking in design.rankings:
        path = (*ranking.path, "function")
        low, high = interval(ranking.function, ranking) if design.intact(path) else (0, 1)
        if low < -_ROUNDING or high > 1 + _ROUNDING:
            fields = [node for node in ranking.function.walk() if node.kind == "field" and inf in (-low, high)]
            dates = {use.options.get("date") for use in ranking.scorers.values()}
            loose = next((node for node in fields if str(node) not in dates), ranking.function)
            message = f"this relevance function ranges from {low:g} to {high:g}\nφ must lie between 0 and 1"
            yield Finding(path, message, f"rescale it, or bound it: `min(1, max(0, {loose}))`")
        elif ranking.min is not None and not 0 <= ranking.min <= high + _ROUNDING:
            message = f"`min` is {ranking.min:g}, and φ ranges from {low:g} to {high:g}"
            yield Finding((*ranking.path, "min"), message, f"use a value from 0 to {high:g}")


def interval(expr: Expr, ranking: Ranking) -> tuple[float, float]:
    """Bounds on the expression's value, by interval arithmetic."""
    if expr.number is not None:
        return expr.number, expr.number
    if expr in ranking.scorers:
        low, high = ranking.scorers[expr].declaration.range
        return low, high
    if expr.kind == "field":
        return -inf, inf
    operator = expr.text if expr.kind == "call" else expr.kind
    if operator not in ("+", "-", "*", "/", "sign", "if", "min", "max"):
        return 0, 1  # a condition
    lows, highs = zip(*(interval(arg, ranking) for arg in expr.args), strict=True)
    match operator:
        case "+":
            return lows[0] + lows[1], highs[0] + highs[1]
        case "-":
            return lows[0] - highs[1], highs[0] - lows[1]
        case "sign":
            return (-highs[0], -lows[0]) if expr.text == "-" else (lows[0], highs[0])
        case "if":
            return min(lows[0], lows[2]), max(highs[0], highs[2])
        case "min":
            return min(lows), min(highs)
        case "max":
            return max(lows), max(highs)
        case "/" if lows[1] <= 0 <= highs[1]:
            return -inf, inf
    factors = (1 / lows[1], 1 / highs[1]) if operator == "/" else (lows[1], highs[1])
    # Values are finite, so zero times an unbounded one is zero.
    products = [a * b if a and b else 0 for a in (lows[0], highs[0]) for b in factors]
    return min(products), max(products)
