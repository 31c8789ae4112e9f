"""Gives each property its value, for a whole run or for some of its records."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from attrspec.plan.stages import Plan, field_of
from attrspec.results import accuracy
from attrspec.results.properties import Tally, Value
from attrspec.results.stability import Run, inconsistency, instability
from attrspec.runtime.audit import Audit
from attrspec.runtime.citing import Citing
from attrspec.runtime.costs import Cost
from attrspec.runtime.pairs import combine
from attrspec.spec.design import Measure
from attrspec.syntax.expressions import Expr


class Observations(NamedTuple):
    plan: Plan
    run: Run
    """It has its outcomes only if something has to look back at them."""
    reruns: Mapping[int, Run]
    """By what each added to the seeds."""
    audits: Mapping[Expr, Audit]
    citings: Mapping[Expr, Citing]
    cost: Cost

    def of(self, records: Collection[str]) -> "Observations":
        run, *reruns = (
            Run(
                [own for own in outcomes if own.unit.record.id in records], [own for own in visits if own.id in records]
            )
            for outcomes, visits in (self.run, *self.reruns.values())
        )
        return self._replace(run=run, reruns=dict(zip(self.reruns, reruns, strict=True)))

    def values(self, measures: Iterable[Measure], tally: Tally | None = None) -> dict[Measure, Value]:
        """`tally` has counted the run's outcomes, if they were not kept."""
        measures = list(measures)
        if tally is None:
            tally = Tally(self.plan.design, measures)
            for outcome in self.run.outcomes:
                tally.add(outcome)
        return {measure: self._value(measure, tally) for measure in measures}

    def notes(self) -> Iterator[str]:
        for expr, (oracle, sheets, *_) in self.audits.items():
            said = {judged.valid for sheet in sheets.values() for judged in (*sheet.front.values(), *sheet.rest)}
            if oracle.table and None in said and len(said) > 1:
                hint = "; none is false, so set `complete: true` if they list the valid pairs" * (False not in said)
                yield f"the labels of `{expr}` are partial: its intervals hold only if they were chosen at random{hint}"
        runs = [self.run, *self.reruns.values()]
        for expr in self.plan.sets_with("instability", "share_instability"):
            if self.run.outcomes and not any(combine(expr, own.sets) for run in runs for own in run.outcomes):
                yield f"`{expr}` is empty under every seed, which counts as stable"
        if self.reruns and not self.plan.design.spec.model:
            yield "the spec has no `model`, so a rerun has no seed to change"

    def _value(self, measure: Measure, tally: Tally) -> Value:
        if measure.set is None:
            return self._cost(measure.property)
        if measure.property in ("count", "coverage", "relevancy"):
            return tally.value(measure, self.run.visits)
        count = tally.value(Measure("count", measure.set), self.run.visits)
        if count.number is None:
            return count
        value = self._of_set(measure, measure.set)
        # A unit that was not tested may hold any number of pairs, right or wrong.
        return (
            count._replace(number=value.number, interval=(0, 1))
            if count.interval and value.number is not None
            else value
        )

    def _of_set(self, measure: Measure, expr: Expr) -> Value:
        design, (outcomes, visits) = self.plan.design, self.run
        match measure.property:
            case "precision":
                return accuracy.precision(self.audits[expr], expr, outcomes)
            case "recall" if design.facts[expr].oracle is None:
                return Value(1.0)
            case "recall":
                return accuracy.recall(self.audits[expr], expr, outcomes, visits)
            case "valid_coverage":
                return accuracy.valid_coverage(design, self.audits[expr], expr, outcomes, visits)
            case "citation_precision" | "citation_recall":
                return accuracy.citation_quality(measure.property, self.citings[expr], outcomes, visits)
            case "inconsistency":
                return inconsistency(design, expr, field_of(measure), self.run)
        return instability(measure.property, design, expr, [self.run, *self.reruns.values()])

    def _cost(self, name: str) -> Value:
        """A record that claims nothing takes no work, so it does not lower the time for each."""
        answered = sum(bool(visit.units) for visit in self.run.visits)
        if not answered:
            return Value(None, "no record has a unit", remedy="run it on records with something to attribute")
        if name != "peak_memory":
            return Value(self.cost.seconds / (answered if name == "seconds_per_record" else 1))
        if self.cost.peak_memory is None:
            return Value(None, "this system does not report a process's peak memory", remedy="run it on Linux or macOS")
        return Value(self.cost.peak_memory)
