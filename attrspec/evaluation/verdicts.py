"""Judges requirements by the measured properties."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from attrspec.evaluation.properties import Value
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
    """Why it is inconclusive, and what would settle it."""

    def __bool__(self) -> bool:
        """True only for a pass."""
        return self.verdict is Verdict.PASS


def judge(requirement: Requirement, values: Mapping[Measure, Value]) -> RequirementResult:
    own = {str(found.measure): values[found.measure] for found in comparisons(requirement.condition)}
    numbers = {name: value.number for name, value in own.items()}
    verdict = _verdict(requirement.condition, values)
    unsettled = (
        found for found in comparisons(requirement.condition) if _verdict(found, values) is Verdict.INCONCLUSIVE
    )
    reason = _explanation(next(unsettled), values) if verdict is Verdict.INCONCLUSIVE else ""
    only = next(iter(own.values())) if len(own) == 1 else Value(None)
    return RequirementResult(requirement.text, only.number, only.bounds, verdict, numbers, reason)


def overall(requirements: Iterable[RequirementResult], values: Mapping[Measure, Value]) -> Verdict:
    """Every named set is counted, so a count that is None shows a set that had nothing to judge."""
    gaps = any(value.number is None for measure, value in values.items() if measure.property == "count")
    return worst([Verdict.INCONCLUSIVE if gaps else Verdict.PASS, *(line.verdict for line in requirements)])


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index)


def _verdict(condition: Condition, values: Mapping[Measure, Value]) -> Verdict:
    if isinstance(condition, Comparison):
        value = values[condition.measure]
        verdict, doubt = _measured_verdict(condition, value), value.doubt
        if verdict is Verdict.PASS and doubt and _verdict_between(condition, doubt.low, doubt.high) is not Verdict.PASS:
            return Verdict.INCONCLUSIVE
        return verdict
    parts = [_verdict(part, values) for part in condition.parts]
    return worst(parts) if condition.operator == "and" else max(parts, key=list(Verdict).index)


def _measured_verdict(comparison: Comparison, value: Value) -> Verdict:
    if value.number is None:
        return Verdict.INCONCLUSIVE
    return _verdict_between(comparison, *(value.interval or (value.number, value.number)))


def _verdict_between(comparison: Comparison, low: float, high: float) -> Verdict:
    # The mean of three distances of 0.1 is a little more than that, in floating point.
    low, high, bound = (round(number, 12) for number in (low, high, comparison.bound))
    holds = {OPERATORS[comparison.operator](value, bound) for value in (low, high, min(max(bound, low), high))}
    return Verdict.INCONCLUSIVE if len(holds) > 1 else Verdict.PASS if True in holds else Verdict.FAIL


def _explanation(inconclusive: Comparison, values: Mapping[Measure, Value]) -> str:
    value = values[inconclusive.measure]
    cause = value.doubt if value.doubt and _measured_verdict(inconclusive, value) is Verdict.PASS else value
    return f"{cause.reason}; to settle it, {cause.remedy}"
