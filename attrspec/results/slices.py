"""The properties of each group of records that share a field's value."""

from collections import defaultdict
from dataclasses import dataclass

from attrspec.errors import RunError
from attrspec.results.measuring import Observations
from attrspec.results.verdicts import RequirementResult, judge
from attrspec.spec.design import comparisons


@dataclass(frozen=True)
class Slice:
    field: str
    value: str
    """Empty for the records that lack the field."""
    records: int
    properties: dict[str, float | None]
    requirements: list[RequirementResult]
    """As they would be judged on these records alone. They do not change the run's verdict."""


def slices(observed: Observations, field: str) -> list[Slice]:
    """Time and memory belong to the whole run, and are not sliced."""
    groups: dict[str, set[str]] = defaultdict(set)
    for visit in observed.run.visits:
        groups[visit.fields[field]].add(visit.id)
    if set(groups) == {""}:
        raise RunError(None, f"no record has a field `{field}` to slice by", "name a field of the records")
    plan, found = observed.plan, []
    lines = [line for line in plan.design.requirements if all(own.measure.set for own in comparisons(line.condition))]
    for value, records in sorted(groups.items()):
        values = observed.of(records).values(measure for measure in plan.measures if measure.set)
        numbers = {str(measure): own.number for measure, own in values.items()}
        found.append(Slice(field, value, len(records), numbers, [judge(line, values) for line in lines]))
    return found
