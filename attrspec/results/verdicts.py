"""Judges requirements by the measured properties."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from attrspec.results.properties import Value
from attrspec.rules.logic import OPERATORS
from attrspec.spec.design import Comparison, Condition, Measure, Requirement, comparisons


class Verdict(StrEnum):
    """From worst to best."""

    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    PASS = "pass"


@dataclass(frozen=True)
class RequirementResult:
    text: str
    value: float | None
    """None if there was nothing to measure, or the requirement has several properties."""
    interval: tuple[float, float | None] | None
    """None for an exact value. An upper end of None is no bound."""
    verdict: Verdict
    values: dict[str, float | None]
    reason: str
    """Why it is inconclusive."""


def judge(requirement: Requirement, values: Mapping[Measure, Value]) -> RequirementResult:
    own = {str(found.measure): values[found.measure] for found in comparisons(requirement.condition)}
    numbers = {name: value.number for name, value in own.items()}
    verdict = _verdict(requirement.condition, values)
    reason = next(value.reason for value in own.values() if value.reason) if verdict is Verdict.INCONCLUSIVE else ""
    only = next(iter(own.values())) if len(own) == 1 else Value(None)
    interval = only.interval and (only.interval[0], None if math.isinf(only.interval[1]) else only.interval[1])
    return RequirementResult(requirement.text, only.number, interval, verdict, numbers, reason)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index)


def _verdict(condition: Condition, values: Mapping[Measure, Value]) -> Verdict:
    if isinstance(condition, Comparison):
        number, _, interval = values[condition.measure]
        if number is None:
            return Verdict.INCONCLUSIVE
        low, high = interval or (number, number)
        possible = (low, high, min(max(condition.bound, low), high))
        holds = {OPERATORS[condition.operator](value, condition.bound) for value in possible}
        return Verdict.INCONCLUSIVE if len(holds) > 1 else Verdict.PASS if True in holds else Verdict.FAIL
    parts = [_verdict(part, values) for part in condition.parts]
    return worst(parts) if condition.operator == "and" else max(parts, key=list(Verdict).index)
