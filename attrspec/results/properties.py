"""Measures properties as the units stream by."""

from collections import Counter
from typing import NamedTuple

from attrspec.runtime.execution import Execution, UnitOutcome
from attrspec.runtime.pairs import combine
from attrspec.spec.design import Design, Measure
from attrspec.syntax.expressions import Expr


class Value(NamedTuple):
    number: float | None
    reason: str = ""
    """Why there was nothing to measure, if the number is None."""


class Tally:
    """It measures what is required, and the count and coverage of every named set."""

    def __init__(self, design: Design) -> None:
        self.design = design
        standard = [
            Measure(name, Expr("name", own)) for own in design.spec.attributions for name in ("coverage", "count")
        ]
        self.measures = list(dict.fromkeys([*(measure for measure, _ in design.measures), *standard]))
        self.units = 0
        self.pairs: Counter[Expr] = Counter()
        self.covered: Counter[Expr] = Counter()
        self.relevant: Counter[Measure] = Counter()
        self._sets = {measure.set for measure in self.measures if measure.set}

    def add(self, outcome: UnitOutcome) -> None:
        self.units += 1
        for expr in self._sets:
            if pairs := combine(expr, outcome.sets):
                self.pairs[expr] += len(pairs)
                self.covered[expr] += 1
                for measure in self.measures:
                    if measure.property == "relevancy" and measure.set == expr and measure.argument:
                        floor = measure.argument.number or 0
                        self.relevant[measure] += sum(pair.relevance >= floor for pair in pairs.values())

    def values(self, execution: Execution) -> dict[Measure, Value]:
        return {measure: self._value(measure, execution) for measure in self.measures}

    def _value(self, measure: Measure, execution: Execution) -> Value:
        assert measure.set
        if not self.units:
            return Value(None, "no record has a unit" if execution.records else "there are no records")
        facts = self.design.facts[measure.set]
        for name in sorted({domain for read in facts.reads for domain in self.design.sets[read].facts.domains}):
            if not execution.with_sources[name]:
                return Value(None, f"the domain `{name}` has no sources for any record")
        pairs = self.pairs[measure.set]
        if measure.property == "count":
            return Value(pairs)
        if measure.property == "coverage":
            return Value(self.covered[measure.set] / self.units)
        if not facts.ranking:
            return Value(None, f"`{measure.set}` has no relevance function")
        return Value(self.relevant[measure] / pairs) if pairs else Value(None, f"`{measure.set}` has no pairs")
