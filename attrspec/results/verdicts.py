"""Judges requirements by the measured properties."""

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
    interval: tuple[float, float] | None
    """None for an exact value."""
    verdict: Verdict
    values: dict[str, float | None]
    reason: str
    """Why it is inconclusive."""


def judge(requirement: Requirement, values: Mapping[Measure, Value]) -> RequirementResult:
    own = {str(found.measure): values[found.measure] for found in comparisons(requirement.condition)}
    numbers = {name: value.number for name, value in own.items()}
    verdict = _verdict(requirement.condition, values)
    reason = next(value.reason for value in own.values() if value.reason) if verdict is Verdict.INCONCLUSIVE else ""
    only = next(iter(numbers.values())) if len(numbers) == 1 else None
    return RequirementResult(requirement.text, only, None, verdict, numbers, reason)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index)


def _verdict(condition: Condition, values: Mapping[Measure, Value]) -> Verdict:
    if isinstance(condition, Comparison):
        number = values[condition.measure].number
        if number is None:
            return Verdict.INCONCLUSIVE
        return Verdict.PASS if OPERATORS[condition.operator](number, condition.bound) else Verdict.FAIL
    parts = [_verdict(part, values) for part in condition.parts]
    return worst(parts) if condition.operator == "and" else max(parts, key=list(Verdict).index)
