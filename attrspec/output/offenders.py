"""Finds the units and records that count against a requirement which did not pass, for the report and for CI."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from attrspec.engine.results import Entry, RecordResult, UnitResult, combine
from attrspec.evaluation.properties import counted_pairs, is_covered, miscited_coverage
from attrspec.evaluation.regressions import AnswerChanges, WorseAnswer
from attrspec.evaluation.verdicts import is_true
from attrspec.findings.statements import why_unsupported
from attrspec.output.result_data import ResultData
from attrspec.spec.design import Comparison, Design, iter_comparisons
from attrspec.spec.properties import PROPERTIES, SIZE_PROPERTIES
from attrspec.syntax.expressions import Expr

SIZES_WITHOUT_ORACLE = tuple(name for name in SIZE_PROPERTIES if not PROPERTIES[name].oracle)
_HURT_BY_REFUSALS = ("coverage", "min_coverage", "valid_coverage", "citation_recall")


class UnmetBound(NamedTuple):
    requirement: int
    """The index of the requirement that the bound is a part of."""
    comparison: Comparison
    is_low: bool
    """Whether the value would have to rise to meet the bound."""


class Offender(NamedTuple):
    """A unit, a skipped span or a whole record that counts against a bound."""

    record: str
    text: str
    why: str
    unit: int | None = None
    """The unit's index in its record."""

    def __str__(self) -> str:
        quote = f' "{self.text}"' if self.text else ""
        return f"{self.record}:{quote} ({self.why})"


class Offenders:
    def __init__(self, result: ResultData, changes: Mapping[str, AnswerChanges]) -> None:
        """`changes` says, by set expression, how the answers differ from those of a baseline."""
        self._design = result.design
        self._worse = {name: {answer.record: answer for answer in changes[name].worse} for name in changes}
        self._undecided = {
            name: {answer.record: answer.reason for answer in changes[name].undecided} for name in changes
        }
        requirements = zip(self._design.requirements, result.requirements, strict=True)
        self.bounds = [
            UnmetBound(number, comparison, is_low)
            for number, (required, judged) in enumerate(requirements)
            if not judged
            for comparison in dict.fromkeys(iter_comparisons(required.condition))
            if (is_low := _missed_side(comparison, result)) is not None
        ]
        self._missed: dict[tuple[str, str, int, int], list[str]] = defaultdict(list)
        """By set expression and unit, the sources that an oracle accepts and the set lacks."""
        for miss in result.spooled_misses if self.bounds else ():
            self._missed[miss["set"], miss["record"], miss["start"], miss["end"]].append(miss["source"])

    def against(self, bound: UnmetBound, record: RecordResult, units: Sequence[UnitResult]) -> Iterator[Offender]:
        """Yield the parts of a record that move the bound's property in the direction in which it misses the bound."""
        name, expr, _ = bound.comparison.measure
        if expr is None:
            if name == "tested" and bound.is_low and not record.status.is_tested(self._design.domains_read(None)):
                yield Offender(record.id, "", "not tested")
        elif name == "regressions":
            yield from self._regressions(str(expr), record.id, units)
        else:
            offenders = [
                Offender(record.id, unit.text, why, index)
                for index, unit in enumerate(units)
                if (why := self._fault(bound, expr, unit))
            ]
            if name == "min_coverage" and bound.is_low and units:
                coverage = (len(units) - len(offenders)) / (len(units) + record.refusals)
                if is_true(bound.comparison, coverage):
                    return
            yield from offenders
            if bound.is_low and name in _HURT_BY_REFUSALS:
                counted = (span for span in record.skipped if span.reason == "refusal" or not units)
                yield from (Offender(record.id, span.text, f"skipped: {span.reason}") for span in counted)

    def change(self, record: RecordResult, units: Sequence[UnitResult]) -> tuple[str, set[int]]:
        """Return a sentence on how the answer got worse, or may have, and the indexes of the units that did."""
        if worse := [answers[record.id] for answers in self._worse.values() if record.id in answers]:
            text = f"Statements without a source: {worse[0].before} in the baseline, and {worse[0].now} now."
            return text, {index for answer in worse for index in _newly_unsupported(answer, units)}
        reasons = (answers[record.id] for answers in self._undecided.values() if record.id in answers)
        return next((f"It may be worse than in the baseline: {reason}." for reason in reasons), ""), set()

    def _regressions(self, name: str, record: str, units: Sequence[UnitResult]) -> Iterator[Offender]:
        if worse := self._worse.get(name, {}).get(record):
            for index in _newly_unsupported(worse, units):
                yield Offender(record, units[index].text, "worse than the baseline", index)
            if not worse.sentences:
                yield Offender(record, "", "worse than the baseline")
        elif reason := self._undecided.get(name, {}).get(record):
            yield Offender(record, "", f"undecided: {reason}")

    def _fault(self, bound: UnmetBound, expr: Expr, unit: UnitResult) -> str:
        """Return why the unit counts against the bound, or an empty string if it does not."""
        name, _, argument = bound.comparison.measure
        if reason := unit.untested_reason(self._design.facts[expr].reads):
            return f"untested: {reason}"
        pairs = counted_pairs(self._design, expr, unit)
        if name in SIZES_WITHOUT_ORACLE:
            if is_covered(self._design, expr, unit) or (name == "count" and pairs):
                return "" if bound.is_low else _why_in_set(self._design, expr, unit, pairs)
            return _why_no_source(self._design, expr, unit) if bound.is_low else ""
        rejected = [entry.source for entry in pairs if entry.details.get("valid") is False]
        wrong = [cited.marker for cited in unit.citations if cited.verdict in ("unsupported", "unknown")]
        match name if bound.is_low else None:
            case "precision" | "valid_coverage" if rejected and (name == "precision" or len(rejected) == len(pairs)):
                return f"the oracle rejects {_named_sources(rejected)}"
            case "valid_coverage" if not pairs:
                return _why_no_source(self._design, expr, unit)
            case "recall" if missed := self._missed.get((str(expr), unit.record, unit.start, unit.end)):
                return f"{expr} lacks {_named_sources(missed)}"
            case "citation_precision" if wrong:
                return f"no support in {', '.join(dict.fromkeys(wrong))}"
            case "citation_recall" if not any(cited.verdict == "supported" for cited in unit.citations):
                return "no citation supports it"
            case "relevancy" if argument:
                irrelevant = [entry.source for entry in pairs if entry.relevance < (argument.number or 0)]
                return f"low relevance of {_named_sources(irrelevant)}" if irrelevant else ""
        return ""


def _missed_side(comparison: Comparison, result: ResultData) -> bool | None:
    """Return True if the value would have to rise to meet the bound, False if to fall, and None if it meets it.

    A value that meets the bound still misses it if an end of its interval does.
    """
    name = str(comparison.measure)
    if (value := result.properties[name]) is None:
        return comparison.is_lower_bound
    for number in (value, *(math.inf if end is None else end for end in result.intervals.get(name, ()))):
        if not is_true(comparison, number):
            return number < comparison.bound if comparison.operator == "==" else comparison.is_lower_bound
    return None


def _newly_unsupported(answer: WorseAnswer, units: Sequence[UnitResult]) -> list[int]:
    spans = {(sentence.start, sentence.end) for sentence in answer.sentences}
    return [index for index, unit in enumerate(units) if (unit.start, unit.end) in spans]


def _why_in_set(design: Design, expr: Expr, unit: UnitResult, pairs: Sequence[Entry]) -> str:
    if not pairs:
        return _unknown_markers(unit)
    sources = _named_sources(entry.source for entry in pairs)
    is_failed_citation = miscited_coverage(design, expr, unit.sets).includes_marker
    return f"no support found in the cited {sources}" if is_failed_citation else f"{sources} in {expr}"


def _why_no_source(design: Design, expr: Expr, unit: UnitResult) -> str:
    if combine(expr, unit.sets) and unit.markers("unknown"):
        return _unknown_markers(unit)
    reads = design.facts[expr].reads
    empty = [judged.name for judged in design.judged if judged.name in reads and not unit.sets[judged.name]]
    why = why_unsupported(unit, empty)
    if "contradicted_by" in why:
        return f"contradicted by {_named_sources(why['contradicted_by'])}"
    if "identifiers" in why:
        return f"no source has {', '.join(why['identifiers'])}"
    return _unknown_markers(unit) or str(why.get("reason", f"no source in {expr}"))


def _named_sources(ids: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    return f"{'source' if len(distinct) == 1 else 'sources'} {', '.join(distinct)}"


def _unknown_markers(unit: UnitResult) -> str:
    markers = ", ".join(unit.markers("unknown"))
    return markers and f"no source for {markers}"
