"""A property's value, and the properties that need only counts: `count`, `relevancy` and the coverages."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

from attrspec.engine.citation_verdicts import failed_citations
from attrspec.engine.results import Entry, RecordResult, RecordStatus, UnitResult, apply_operator, by_citation, combine
from attrspec.spec.design import CombinedSet, Design, Measure
from attrspec.syntax.expressions import Expr

SET_TOKEN_LIMIT = (
    "set `model.generation.max_new_tokens` to the number of tokens to audit, or leave out logs that were cut off"
)
USE_RECORDS_WITH_UNITS = "run it on records with something to attribute"
LOOSEN_SET = "loosen its cutoff or filters, or add records that it can attribute"
_JUST_ABOVE_ZERO = 1e-9


class PossibleRange(NamedTuple):
    """Values that cannot be ruled out. They can make a pass inconclusive, but never change a failure."""

    low: float
    high: float
    reason: str
    remedy: str


class Value(NamedTuple):
    """A measured property."""

    number: float | None
    """None if there was nothing to measure."""
    reason: str = ""
    """Why there was nothing to measure, or why the number is not exact."""
    interval: tuple[float, float] | None = None
    """Bounds on the value, whatever the untested units contain. For a sample, the 95% interval."""
    remedy: str = ""
    possible: PossibleRange | None = None

    @property
    def bounds(self) -> tuple[float, float | None] | None:
        """The interval for JSON, with None for an infinite upper end."""
        return self.interval and (self.interval[0], None if math.isinf(self.interval[1]) else self.interval[1])


def numbers_by_name(values: Mapping[Measure, Value]) -> dict[str, float | None]:
    return {str(measure): value.number for measure, value in values.items()}


class RecordCounts:
    """Totals over the records, which do not depend on any set."""

    def __init__(self) -> None:
        self.total = self.units = 0
        self.with_units = 0
        self.all_skipped = 0
        """The records whose whole text is skipped."""
        self.refusals = 0
        """The refusals in records that also have units."""
        self.statuses: Counter[RecordStatus] = Counter()
        self.cut_off = 0
        self._first_cut_off = ""

    def add(self, record: RecordResult) -> None:
        self.total += 1
        self.statuses[record.status] += 1
        if record.units:
            self.with_units += 1
            self.units += len(record.units)
            self.refusals += record.refusals if record.skipped else 0
        elif record.skipped:
            self.all_skipped += 1
        if record.status.cut_off:
            self.cut_off += 1
            self._first_cut_off = self._first_cut_off or record.id

    def tested_share(self, domains: Collection[str]) -> float:
        return sum(count for status, count in self.statuses.items() if status.is_tested(domains)) / self.total

    @property
    def domains_with_sources(self) -> set[str]:
        return {name for status in self.statuses for name in status.domains_with_sources}

    @property
    def cut_off_reason(self) -> str:
        return f"{self.cut_off} of {self.total} outputs were cut off at the token limit, first `{self._first_cut_off}`"


class Metric(Protocol):
    """Measures one property of one set, a record at a time. It keeps counts, and no record."""

    def add(self, record: RecordResult) -> None: ...
    def value(self, records: RecordCounts) -> Value: ...


class SetCounts:
    """Measures one set expression's `count`, `coverage` and `relevancy`."""

    def __init__(self, design: Design, expr: Expr, measures: Iterable[Measure]) -> None:
        self._design, self._expr, self._facts = design, expr, design.facts[expr]
        self._evaluated = [judged.name for judged in design.judged if judged.name in self._facts.reads]
        self._pairs = self._covered = 0
        self._unknown_markers = 0
        """The markers that name no source. They are counted only for a set of failed citations."""
        relevancies = (measure for measure in measures if measure.property == "relevancy" and measure.set == expr)
        self._relevant = dict.fromkeys(map(_relevance_threshold, relevancies), 0)
        """For each threshold, the pairs whose φ reaches it."""
        self._tested = 0
        """The units that were judged, and that had a candidate in every set that the expression reads."""
        self.untested: Counter[str] = Counter()
        """The units that could not be judged, by reason."""
        self.has_citations = False

    def add(self, unit: UnitResult) -> None:
        self.has_citations = self.has_citations or bool(unit.citations)
        if unit.untested and (reason := unit.untested_reason(self._evaluated)):
            self.untested[reason] += 1
            return
        self._tested += all(unit.scored[name] or unit.zeros[name] for name in self._evaluated)
        pairs = counted_pairs(self._design, self._expr, unit)
        if unit.citations and (unknown := sum(citation.status == "unknown" for citation in unit.citations)):
            self._covered += is_covered(self._design, self._expr, unit)
            if miscited_coverage(self._design, self._expr, unit.sets).includes_marker:
                self._unknown_markers += unknown
        else:
            self._covered += bool(pairs)
        if pairs:
            self._pairs += len(by_citation(pairs))
            for threshold in self._relevant:
                self._relevant[threshold] += len(by_citation(entry for entry in pairs if entry.relevance >= threshold))

    def value(self, measure: Measure, records: RecordCounts) -> Value:
        if not records.units:
            return _no_units(records)
        if lacking := set(self._design.domains_read(self._expr)) - records.domains_with_sources:
            reason = f"the domain `{min(lacking)}` has no sources for any record"
            return Value(None, reason, remedy="give it sources, or loosen its `where` or `as_of`")
        untested, reason, remedy = self.untested.total(), "", ""
        if untested:
            reason = f"{untested} of {records.units} units were not tested: {next(iter(self.untested))}"
            remedy = "remove that cause, so that those units can be tested"
            if not self._tested or measure.property == "relevancy":
                return Value(None, reason, remedy=remedy)
        if measure.property == "count":
            count = self._pairs + self._unknown_markers
            if records.cut_off and not untested:
                return Value(count, records.cut_off_reason, (count, math.inf), SET_TOKEN_LIMIT)
            return Value(count, reason, (count, math.inf) if untested else None, remedy)
        if measure.property == "coverage":
            interval = (self._covered, self._covered + untested) if untested else None
            # Only a use case that skips text expects a claim in every record.
            value = coverage(Value(self._covered, reason, interval, remedy), records, count_blanks=self._design.skips)
            if records.cut_off and not self._covered:
                # `coverage(set) == 0` means the same as `count(set) == 0`, so it must not pass either.
                possible = PossibleRange(0, _JUST_ABOVE_ZERO, records.cut_off_reason, SET_TOKEN_LIMIT)
                return value._replace(possible=possible)
            return value
        if not self._facts.ranking:
            return Value(None, f"`{self._expr}` has no relevance function", remedy="give it a `relevance`")
        if not self._pairs:
            return no_pairs(self._expr)
        return Value(self._relevant[_relevance_threshold(measure)] / self._pairs)


class MinCoverage:
    """Measures the lowest coverage of any one record. Each end of its interval is the lowest of the records' ends."""

    def __init__(self, design: Design, expr: Expr) -> None:
        self._design, self._expr, self._reads = design, expr, design.facts[expr].reads
        self._number = self._low = self._high = 1.0
        self._lowest_record = ""

    def add(self, record: RecordResult) -> None:
        if record.units:
            tested = [unit for unit in record.units if not unit.untested_reason(self._reads)]
            covered = sum(is_covered(self._design, self._expr, unit) for unit in tested)
            low = covered / (len(record.units) + record.refusals)
            self._high = min(self._high, (covered + len(record.units) - len(tested)) / len(record.units))
        elif record.skipped or self._design.skips:
            low = 0
        else:
            return
        # As in `coverage`, a blank output only widens the interval.
        if record.units or record.skipped:
            self._number = min(self._number, low)
        if low < self._low:
            self._low, self._lowest_record = low, record.id

    def value(self, records: RecordCounts) -> Value:
        value = Value(self._number)
        if self._low < self._high:
            reason = f"the record `{self._lowest_record}` has a refusal, an untested unit or no claim"
            remedy = "have it answered and tested in full, or leave it out"
            value = Value(self._number, reason, (self._low, self._high), remedy)
        if records.cut_off:
            return value._replace(possible=PossibleRange(0, 1, records.cut_off_reason, SET_TOKEN_LIMIT))
        return value


def counted_pairs(design: Design, expr: Expr, unit: UnitResult) -> list[Entry]:
    """Return the unit's pairs in a set expression, except failed citations that are there for another unit."""
    pairs = combine(expr, unit.sets)
    if pairs and unit.citations and miscited_coverage(design, expr, unit.sets).includes_marker:
        return failed_citations(unit, pairs)
    return pairs


def is_covered(design: Design, expr: Expr, unit: UnitResult) -> bool:
    """Return whether a tested unit counts towards the coverage of a set expression."""
    if unit.markers("unknown"):
        pairs, includes_marker = miscited_coverage(design, expr, unit.sets)
        return bool(pairs) or includes_marker
    return bool(counted_pairs(design, expr, unit))


def _relevance_threshold(relevancy: Measure) -> float:
    assert relevancy.argument
    return relevancy.argument.number or 0


def _no_units(records: RecordCounts) -> Value:
    if records.cut_off:
        return Value(None, f"no record has a unit, and {records.cut_off_reason}", remedy=SET_TOKEN_LIMIT)
    reason = "no record has a unit" if records.total else "there are no records"
    if records.all_skipped:
        reason += ": all of the text is skipped as no claim"
    return Value(None, reason, remedy=USE_RECORDS_WITH_UNITS)


def no_pairs(expr: Expr) -> Value:
    return Value(None, f"`{expr}` has no pairs", remedy=LOOSEN_SET)


def with_and_without_refusals(number: float, with_refusals: float, without: float) -> Value:
    """Return the number with the interval between both ways to count, so that refusing helps no bound to pass."""
    if math.isclose(with_refusals, without):
        return Value(number)
    reason = f"{with_refusals:.3g} with refusals and records that claim nothing, and {without:.3g} without them"
    interval = min(with_refusals, without), max(with_refusals, without)
    return Value(number, reason, interval, "have those records answered, or leave them out")


def coverage(covered: Value, records: RecordCounts, count_blanks: bool) -> Value:
    """Convert a number of covered units to a share:

        covered / (units + refusals) · records with units / (records with units + records that are all skipped)

    So a refusal counts as a unit with no source, and a record with no claim as an average record with no source. The
    interval's high end leaves both out. With `count_blanks`, its low end also counts the records with an empty output.
    """
    assert covered.number is not None
    fewest, most = covered.interval or (covered.number, covered.number)
    statements, with_text = records.units + records.refusals, records.with_units + records.all_skipped
    number = covered.number * records.with_units / (statements * with_text)
    low = fewest * records.with_units / (statements * (records.total if count_blanks else with_text))
    if covered.interval:
        return covered._replace(number=number, interval=(low, most / records.units))
    return with_and_without_refusals(number, low, most / records.units)


class MiscitedCoverage(NamedTuple):
    pairs: list[Entry]
    """The pairs that still cover the unit."""
    includes_marker: bool = False
    """Whether the set is one of failed citations, such as `cited - supported`, to which the marker itself belongs."""


def miscited_coverage(design: Design, expr: Expr, sets: Mapping[str, list[Entry]]) -> MiscitedCoverage:
    """Return what covers a unit that has a marker which names no source.

    Such a unit is not properly cited, so no supporting set that depends on its citations covers it.
    """
    if expr.kind == "name":
        definition = design.sets[expr.text]
        if isinstance(definition, CombinedSet):
            return miscited_coverage(design, definition.expression, sets)
        # A source that refutes the unit does so however well the unit is cited.
        if "supports" not in definition.evaluator.declaration.traits:
            return MiscitedCoverage(sets[expr.text])
        uses = [definition.evaluator, *(use for ranking in definition.rankings for use in ranking.scorers.values())]
        if any("cited" in use.traits for use in uses):
            return MiscitedCoverage([])
        if not isinstance(definition.scope, Expr):
            return MiscitedCoverage(sets[expr.text])
        scope = miscited_coverage(design, definition.scope, sets)
        return MiscitedCoverage(apply_operator("and", sets[expr.text], scope.pairs))
    left, right = (miscited_coverage(design, operand, sets) for operand in expr.args)
    if expr.kind in ("-", "unless"):
        left_traits, right_traits = (design.facts[operand].traits for operand in expr.args)
        if "cited" in left_traits and "supports" in right_traits:
            return MiscitedCoverage(combine(expr, sets), includes_marker=True)
        # `supported - cited` is what went uncited, and `supported unless cited` is what is not properly cited.
        if expr.kind == "-" or "cited" not in right_traits:
            right = MiscitedCoverage(combine(expr.args[1], sets))
    includes_marker = expr.kind == "or" and (left.includes_marker or right.includes_marker)
    return MiscitedCoverage(apply_operator(expr.kind, left.pairs, right.pairs), includes_marker)
