"""Gives each property its value, for a whole run or for some of its records. It keeps counts, and no record."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from attrspec.engine.executor import Mismatch
from attrspec.engine.plan import field_of
from attrspec.engine.resource_use import Cost
from attrspec.evaluation.accuracy import CitationQuality, PairAccuracy, ValidCoverage
from attrspec.evaluation.audit import Audit
from attrspec.evaluation.citation_quality import Citing
from attrspec.evaluation.journal import Visited
from attrspec.evaluation.properties import Census, Counts, Metric, Value
from attrspec.evaluation.stability import Inconsistency, Instability, ShareInstability
from attrspec.evaluation.untested import doubt_from_no_citations, doubt_from_untested, tested_share
from attrspec.spec.design import TESTED, Design, Measure
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr


class Answers(NamedTuple):
    """What is known about each set beyond its pairs: what the oracles said, and whether the data fit the spec."""

    audits: Mapping[Expr, Audit]
    citings: Mapping[Expr, Citing]
    mismatch: Callable[[Expr], Mismatch | None]
    """To be called after the last record."""


class Tally:
    def __init__(self, design: Design, measures: Iterable[Measure], answers: Answers) -> None:
        self.design, self.measures, self.answers = design, list(measures), answers
        self.census = Census()
        self.counts = {own.set: Counts(design, own.set, self.measures) for own in self.measures if own.set}
        self.meters = {own: meter for own in self.measures if own.set and (meter := self._meter(own, own.set))}

    def add(self, record: Visited) -> None:
        self.census.add(record.visit)
        for counts in self.counts.values():
            for outcome in record.outcomes:
                counts.add(outcome)
        for meter in self.meters.values():
            meter.add(record)

    def values(self, cost: Cost | None = None) -> dict[Measure, Value]:
        """`cost` is needed if a measure is a time or the peak memory."""
        return {measure: self._value(measure, cost) for measure in self.measures}

    def notes(self) -> Iterator[str]:
        rerun = {str(measure.set): own for measure, own in self.meters.items() if isinstance(own, Instability)}
        for name, meter in rerun.items():
            if self.census.units and meter.empty:
                yield f"`{name}` is empty under every seed, which counts as stable"
        if rerun and not self.design.spec.model:
            yield "the spec has no `model`, so a rerun has no seed to change"

    def _meter(self, measure: Measure, expr: Expr) -> Metric | None:
        """None if the set's counts are enough."""
        design, audits, citings = self.design, self.answers.audits, self.answers.citings
        match measure.property:
            case "precision" | "recall" if design.facts[expr].oracle:
                return PairAccuracy(audits[expr], expr, recall=measure.property == "recall")
            case "valid_coverage":
                return ValidCoverage(design, audits[expr], expr)
            case "citation_precision" | "citation_recall":
                return CitationQuality(citings[expr], recall=measure.property == "citation_recall")
            case "inconsistency":
                return Inconsistency(design, expr, field_of(measure))
            case "instability":
                return Instability(design, expr)
            case "share_instability":
                return ShareInstability(design, expr)
        return None

    def _value(self, measure: Measure, cost: Cost | None) -> Value:
        if measure == TESTED:
            if not self.census.records:
                return Value(None, "there are no records", remedy="run it on records with something to attribute")
            return Value(tested_share(self.census, self.design.domains_read(None)))
        value = self._of_set(measure, measure.set) if measure.set else self._cost(measure.property, cost)
        is_one_by_construction = measure.property == "recall" and measure not in self.meters
        if value.number is None or is_one_by_construction:
            return value
        doubt = doubt_from_untested(self.design, measure, value.number, self.census)
        doubt = doubt or doubt_from_no_citations(self.design, measure, value.number, self.census)
        return value._replace(doubt=doubt or value.doubt)

    def _of_set(self, measure: Measure, expr: Expr) -> Value:
        if self.census.units and (mismatch := self.answers.mismatch(expr)):
            return Value(None, mismatch.reason, remedy=mismatch.remedy)
        if measure.property in ("count", "coverage", "relevancy"):
            return self.counts[expr].value(measure, self.census)
        count = self.counts[expr].value(Measure("count", expr), self.census)
        if count.number is None:
            return count
        asked = self.answers.audits.get(expr) or self.answers.citings.get(expr)
        if PROPERTIES[measure.property].oracle and asked and asked.oracle.lacks_labels:
            remedy = "label some pairs, which `attrspec calibrate --sample` draws"
            return Value(None, "the oracle's table has no label for these records", remedy=remedy)
        # Only the recall of a set that nothing filters goes without an oracle.
        value = self.meters[measure].value(self.census) if measure in self.meters else Value(1.0)
        # A unit that was not tested may hold any number of pairs, right or wrong.
        if self.counts[expr].untested and value.number is not None:
            return count._replace(number=value.number, interval=(0, 1))
        return value

    def _cost(self, name: str, cost: Cost | None) -> Value:
        """A record that claims nothing takes no work, so it does not lower the time for each."""
        assert cost
        if not self.census.answered:
            return Value(None, "no record has a unit", remedy="run it on records with something to attribute")
        if name != "peak_memory":
            return Value(cost.seconds / (self.census.answered if name == "seconds_per_record" else 1))
        if cost.peak_memory is None:
            return Value(None, "this system does not report a process's peak memory", remedy="run it on Linux or macOS")
        return Value(cost.peak_memory)
