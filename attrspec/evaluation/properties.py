"""Measures properties as the units stream by."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

from attrspec.engine.executor import UnitOutcome, Visit
from attrspec.engine.pairs import by_citation, combine
from attrspec.evaluation.journal import Visited
from attrspec.evaluation.miscitations import standing
from attrspec.spec.design import Design, Measure
from attrspec.syntax.expressions import Expr

RAISE_TOKEN_LIMIT = "raise `model.generation.max_new_tokens`"
_JUST_ABOVE_ZERO = 1e-9


class Doubt(NamedTuple):
    """A range of values that cannot be ruled out. It can make a pass inconclusive, but never changes a failure."""

    low: float
    high: float
    reason: str
    remedy: str


class Value(NamedTuple):
    number: float | None
    reason: str = ""
    """Why there was nothing to measure, or why the number is not exact."""
    interval: tuple[float, float] | None = None
    """What the value could be, whatever the untested units hold. For a sample, its 95% interval."""
    remedy: str = ""
    doubt: Doubt | None = None

    @property
    def bounds(self) -> tuple[float, float | None] | None:
        """The interval as JSON can hold it."""
        return self.interval and (self.interval[0], None if math.isinf(self.interval[1]) else self.interval[1])


def numbers(values: Mapping[Measure, Value]) -> dict[str, float | None]:
    return {str(measure): value.number for measure, value in values.items()}


class RecordState(NamedTuple):
    """What decides whether a record counts as tested."""

    has_units: bool
    has_words: bool
    sourced: tuple[str, ...]
    """The domains in which it had a source to search."""
    cut_off: bool

    def is_tested(self, domains: Collection[str]) -> bool:
        return self.has_words and not self.cut_off and all(domain in self.sourced for domain in domains)


class Census:
    """The records that have gone by."""

    def __init__(self) -> None:
        self.records = self.units = self.refusals = 0
        self.answered = self.silent = 0
        """The records with a unit, and those whose text is all skipped."""
        self.sourced: set[str] = set()
        self.states: Counter[RecordState] = Counter()
        self.cut_off = 0
        """The number of records whose generated output stopped at the token limit."""
        self.first_cut_off = ""
        self.has_citations = False

    def add(self, visit: Visit) -> None:
        self.records += 1
        self.units += visit.units
        self.refusals += visit.refusals
        self.answered += bool(visit.units)
        self.silent += visit.silent
        self.sourced.update(visit.sourced)
        self.states[RecordState(bool(visit.units), visit.has_words, tuple(visit.sourced), visit.cut_off)] += 1
        self.has_citations |= visit.has_citations
        if visit.cut_off:
            self.cut_off += 1
            self.first_cut_off = self.first_cut_off or visit.id

    @property
    def cut_off_reason(self) -> str:
        return f"{self.cut_off} of {self.records} outputs were cut off at the token limit, first `{self.first_cut_off}`"


class Metric(Protocol):
    """Measures one property of one set."""

    def add(self, record: Visited) -> None: ...
    def value(self, census: Census) -> Value: ...


class Counts:
    """One set's `count`, `coverage` and `relevancy`."""

    def __init__(self, design: Design, expr: Expr, measures: Iterable[Measure]) -> None:
        self.design, self.expr, self.facts = design, expr, design.facts[expr]
        self.pairs = self.covered = 0
        self.markers = 0
        """Those that name no source, in a set of citations that failed."""
        self.relevant = {_floor(own): 0 for own in measures if own.property == "relevancy" and own.set == expr}
        self.tested = 0
        """Units that had a pair to score in every set that it is made from, and could be judged."""
        self.untested: Counter[str] = Counter()

    def add(self, outcome: UnitOutcome) -> None:
        tables = [table for name, table in outcome.tables.items() if name in self.facts.reads]
        if doubts := [table.untested for table in tables if table.untested]:
            self.untested[doubts[0]] += 1
            return
        self.tested += all(table.pairs or table.zeros for table in tables)
        pairs = combine(self.expr, outcome.sets)
        unknown = outcome.unit.citations and sum(own.status == "unknown" for own in outcome.unit.citations)
        covering, holds_marker = standing(self.design, self.expr, outcome.sets) if unknown else (pairs, False)
        self.covered += bool(covering) or holds_marker
        self.markers += unknown if unknown and holds_marker else 0
        self.pairs += len(by_citation(pairs))
        for floor in self.relevant:
            self.relevant[floor] += len(by_citation({key: own for key, own in pairs.items() if own.relevance >= floor}))

    def value(self, measure: Measure, census: Census) -> Value:
        if not census.units and census.cut_off:
            return Value(None, f"no record has a unit, and {census.cut_off_reason}", remedy=RAISE_TOKEN_LIMIT)
        if not census.units:
            reason = "no record has a unit" if census.records else "there are no records"
            reason += ": all of the text is skipped as no claim" * bool(census.silent)
            return Value(None, reason, remedy="run it on records with something to attribute")
        if lacking := set(self.design.domains_read(self.expr)) - census.sourced:
            reason = f"the domain `{min(lacking)}` has no sources for any record"
            return Value(None, reason, remedy="give it sources, or loosen its `where` or `as_of`")
        unknown = self.untested.total()
        reason = f"{unknown} of {census.units} units were not tested: {next(iter(self.untested))}" if unknown else ""
        remedy = "remove that cause, so that those units can be tested" * bool(unknown)
        if unknown and not (self.tested and measure.property != "relevancy"):
            return Value(None, reason, remedy=remedy)
        if measure.property == "count":
            count = self.pairs + self.markers
            if census.cut_off and not unknown:
                return Value(count, census.cut_off_reason, (count, math.inf), RAISE_TOKEN_LIMIT)
            return Value(count, reason, (count, math.inf) if unknown else None, remedy)
        if measure.property == "coverage":
            interval = (self.covered, self.covered + unknown) if unknown else None
            # Only a use case that skips text expects a claim of every record.
            value = coverage(Value(self.covered, reason, interval, remedy), census, blanks=self.design.skips)
            if census.cut_off and not self.covered:
                # `coverage(set) == 0` means the same as `count(set) == 0`, so it must not pass either.
                return value._replace(doubt=Doubt(0, _JUST_ABOVE_ZERO, census.cut_off_reason, RAISE_TOKEN_LIMIT))
            return value
        if not self.facts.ranking:
            return Value(None, f"`{self.expr}` has no relevance function", remedy="give it a `relevance`")
        return Value(self.relevant[_floor(measure)] / self.pairs) if self.pairs else no_pairs(self.expr)


def _floor(relevancy: Measure) -> float:
    assert relevancy.argument
    return relevancy.argument.number or 0


def doubt_of(design: Design, expr: Expr, outcome: UnitOutcome) -> str:
    """Why a set that this one is made from could not judge the unit, if one could not."""
    reads = design.facts[expr].reads
    return next((table.untested for name, table in outcome.tables.items() if table.untested and name in reads), "")


def no_pairs(expr: Expr) -> Value:
    return Value(
        None, f"`{expr}` has no pairs", remedy="loosen its cutoff or filters, or add records that it can attribute"
    )


def both_ways(number: float, with_silent: float, without: float) -> Value:
    """Saying nothing must help neither a lower bound nor an upper one, so a requirement has to hold both ways."""
    if math.isclose(with_silent, without):
        return Value(number)
    reason = f"{with_silent:.3g} with refusals and records that claim nothing, and {without:.3g} without them"
    interval = min(with_silent, without), max(with_silent, without)
    return Value(number, reason, interval, "have those records answered, or leave them out")


def coverage(covered: Value, census: Census, blanks: bool) -> Value:
    """A number of units as a share of all.

    At the low end a refusal is a unit with no source, and a record with no claim is as many of them as the other
    records have on average. At the high end they are left out. `blanks`, or empty outputs, lower only the interval.
    """
    assert covered.number is not None
    fewest, most = covered.interval or (covered.number, covered.number)
    units, refusals, answered, silent = census.units, census.refusals, census.answered, census.silent
    number = covered.number * answered / ((units + refusals) * (answered + silent))
    low = fewest * answered / ((units + refusals) * (census.records if blanks else answered + silent))
    if covered.interval:
        return covered._replace(number=number, interval=(low, most / units))
    return both_ways(number, low, most / units)
