"""Measures properties as the units stream by."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from attrspec.results.miscitations import standing
from attrspec.runtime.execution import Execution, UnitOutcome
from attrspec.runtime.pairs import combine
from attrspec.spec.design import Design, Measure
from attrspec.syntax.expressions import Expr


class Value(NamedTuple):
    number: float | None
    reason: str = ""
    """Why there was nothing to measure, or why the number is not exact."""
    interval: tuple[float, float] | None = None
    """What the value could be, whatever the untested units hold."""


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
        self.markers: Counter[Expr] = Counter()
        """Markers that name no source, in a set of citations that failed."""
        self.relevant: Counter[Measure] = Counter()
        self.tested: Counter[Expr] = Counter()
        """Units that had a pair to score in every set that it is made from, and could be judged."""
        self.untested: dict[Expr, Counter[str]] = defaultdict(Counter)
        self._sets = {measure.set for measure in self.measures if measure.set}

    def add(self, outcome: UnitOutcome) -> None:
        self.units += 1
        unknown = sum(citation.status == "unknown" for citation in outcome.unit.citations)
        for expr in self._sets:
            tables = [table for name, table in outcome.tables.items() if name in self.design.facts[expr].reads]
            if doubt := next((table.untested for table in tables if table.untested), ""):
                self.untested[expr][doubt] += 1
                continue
            self.tested[expr] += all(table.pairs or table.zeros for table in tables)
            pairs = combine(expr, outcome.sets)
            covering, holds_marker = standing(self.design, expr, outcome.sets) if unknown else (pairs, False)
            self.covered[expr] += bool(covering) or holds_marker
            self.markers[expr] += unknown * holds_marker
            if pairs:
                self.pairs[expr] += len(pairs)
                for measure in self.measures:
                    if measure.property == "relevancy" and measure.set == expr and measure.argument:
                        floor = measure.argument.number or 0
                        self.relevant[measure] += sum(pair.relevance >= floor for pair in pairs.values())

    def values(self, execution: Execution) -> dict[Measure, Value]:
        return {measure: self._value(measure, execution) for measure in self.measures}

    def _value(self, measure: Measure, execution: Execution) -> Value:
        assert measure.set
        if not self.units and execution.cutter.all_skipped:
            return Value(None, "no record has a unit: all of the text is skipped as no claim")
        if not self.units:
            return Value(None, "no record has a unit" if execution.records else "there are no records")
        facts = self.design.facts[measure.set]
        for name in sorted({domain for read in facts.reads for domain in self.design.sets[read].facts.domains}):
            if not execution.with_sources[name]:
                return Value(None, f"the domain `{name}` has no sources for any record")
        pairs, covered, doubts = self.pairs[measure.set], self.covered[measure.set], self.untested[measure.set]
        unknown = doubts.total()
        reason = f"{unknown} of {self.units} units were not tested: {next(iter(doubts))}" if unknown else ""
        if unknown and not (self.tested[measure.set] and measure.property != "relevancy"):
            return Value(None, reason)
        if measure.property == "count":
            count = pairs + self.markers[measure.set]
            return Value(count, reason, (count, math.inf) if unknown else None)
        if measure.property == "coverage":
            return self._coverage(covered, unknown, reason, execution)
        if not facts.ranking:
            return Value(None, f"`{measure.set}` has no relevance function")
        return Value(self.relevant[measure] / pairs) if pairs else Value(None, f"`{measure.set}` has no pairs")

    def _coverage(self, covered: int, unknown: int, reason: str, execution: Execution) -> Value:
        """Saying nothing must help neither a lower bound nor an upper one, so a requirement has to hold both ways.

        At the low end a refusal is a unit with no source, and a record with no claim is as many of them as the other
        records have on average. At the high end they are left out. A blank output lowers only the interval.
        """
        cutter = execution.cutter
        silent, refusals = len(cutter.all_skipped), cutter.refusals_beside_claims
        low = covered * cutter.answered / ((self.units + refusals) * (cutter.answered + silent))
        high = (covered + unknown) / self.units
        blank = len(execution.without_units) if cutter.skips else 0
        least = low * (cutter.answered + silent) / (cutter.answered + silent + blank) if blank else low
        if least < high and not unknown:
            reason = f"{least:.3g} with refusals and records that claim nothing, and {high:.3g} without them"
        return Value(low, reason, (least, high) if least < high else None)
