"""The properties of each group of records that share a field's value."""

from collections import defaultdict
from dataclasses import dataclass

from attrspec.engine.plan import Plan
from attrspec.errors import RunError
from attrspec.evaluation.journal import Visited
from attrspec.evaluation.measuring import Answers, Tally
from attrspec.evaluation.properties import numbers
from attrspec.evaluation.verdicts import RequirementResult, judge
from attrspec.spec.design import TESTED, comparisons


@dataclass(frozen=True)
class Slice:
    field: str
    value: str
    """Empty for the records that lack the field."""
    records: int
    properties: dict[str, float | None]
    requirements: list[RequirementResult]
    """As they would be judged on these records alone. They do not change the run's verdict."""

    def __bool__(self) -> bool:
        """True only if all requirements pass on these records."""
        return all(self.requirements)


class Slicer:
    """Time and memory belong to the whole run, and are not sliced."""

    def __init__(self, plan: Plan, answers: Answers, field: str) -> None:
        self.field, lines = field, plan.design.requirements
        measures = [measure for measure in plan.measures if measure.set or measure == TESTED]
        self.lines = [line for line in lines if all(own.measure in measures for own in comparisons(line.condition))]
        self.tallies: dict[str, Tally] = defaultdict(lambda: Tally(plan.design, measures, answers))

    def add(self, record: Visited) -> None:
        self.tallies[record.visit.fields[self.field]].add(record)

    def slices(self) -> list[Slice]:
        if set(self.tallies) == {""}:
            raise RunError(None, f"no record has a field `{self.field}` to slice by", "name a field of the records")
        found = []
        for value, tally in sorted(self.tallies.items()):
            values = tally.values()
            judged = [judge(line, values) for line in self.lines]
            found.append(Slice(self.field, value, tally.census.records, numbers(values), judged))
        return found
