"""Finds the reasons why a requirement may pass only because something was not tested."""

import math
from collections.abc import Collection, Iterable, Iterator

from attrspec.engine.context import RunContext
from attrspec.engine.results import RecordStatus
from attrspec.evaluation.properties import SET_TOKEN_LIMIT, PossibleRange, RecordCounts, Value
from attrspec.scorers.labels import Labels
from attrspec.spec.design import CombinedSet, Design, Measure
from attrspec.spec.properties import COVERAGE_PROPERTIES, MIN_TESTED, PROPERTIES, SIZE_PROPERTIES
from attrspec.syntax.expressions import Expr

_CITATION_MEANS = ("citation_precision", "citation_recall")


def too_few_tested(design: Design, records: RecordCounts, domains: Collection[str]) -> str:
    """Return how many records were tested in these domains and why, if that is below the default minimum.

    Return an empty string if enough were tested, or if the spec sets its own lower bound on `tested`.
    """
    if design.has_tested_bound or not records.total or records.tested_share(domains) >= MIN_TESTED:
        return ""
    untested = _untested(records, domains)
    causes = {
        "had no text to judge": sum(count for status, count in untested.items() if not status.has_words),
        "had an output that was cut off": records.cut_off,
    }
    for domain in domains:
        causes[f"had no sources in `{domain}`"] = sum(
            count
            for status, count in untested.items()
            if status.has_words and domain not in status.domains_with_sources
        )
    details = ", ".join(f"{count} {cause}" for cause, count in causes.items() if count)
    return f"only {records.total - sum(untested.values())} of {records.total} records were tested ({details})"


def range_if_all_tested(design: Design, measure: Measure, number: float, records: RecordCounts) -> PossibleRange | None:
    """Return the values that the property could have had if all records had been tested, or None if enough were."""
    domains = design.domains_read(measure.set)
    if not (reason := too_few_tested(design, records, domains)):
        return None
    untested = _untested(records, domains)
    low = 0 if any(_may_raise(design, measure, status) for status in untested) else number
    high = PROPERTIES[measure.property].high if any(_may_lower(measure, status) for status in untested) else number
    fix = SET_TOKEN_LIMIT if records.cut_off else "give the other records outputs and sources"
    accepted = math.floor(100 * (records.total - sum(untested.values())) / records.total) / 100
    return PossibleRange(low, high, reason, f"{fix}, or accept this share by requiring `tested >= {accepted:g}`")


def range_without_citations(design: Design, measure: Measure, number: float) -> PossibleRange | None:
    """For a run in which no citation was found, return the values that a property of cited sources could have had.

    The citations may be in a form that attrspec does not read.
    """
    sets_read = design.facts[measure.set].reads if measure.set else frozenset()
    if not any("cited" in design.sets[name].facts.traits for name in sets_read):
        return None
    remedy = "give records that cite, with markers in the text or citations in the reply's message"
    return PossibleRange(number, PROPERTIES[measure.property].high, "no output has a citation", remedy)


def unread_parts(context: RunContext, domains: Iterable[str]) -> str:
    """Return what could not be read in the first of these domains that is incomplete, or an empty string."""
    for name in domains:
        if name in context.domains.opened and (unread := context.domains.opened[name].unread):
            more = f" and {len(unread) - 1} more" if len(unread) > 1 else ""
            return f"not all of `{name}` could be read: {unread[0]}{more}"
    return ""


def widened_by_unread(
    context: RunContext, measure: Measure, number: float, possible: PossibleRange | None
) -> PossibleRange | None:
    """Widen the range by the values that a set's size could have had if every file, page and sheet had been read."""
    design, pairs = context.design, measure.set
    is_size = measure.property in (*SIZE_PROPERTIES, "regressions")
    if not (pairs and is_size and (reason := unread_parts(context, design.domains_read(pairs)))):
        return possible
    # An unread source adds only pairs of its own, but through `unless` these remove the other pairs of their units.
    # It may also have been a unit's only source in the baseline, so `regressions` can have any value.
    may_be_lower = measure.property == "regressions" or unread_parts(
        context, _subtracted_domains(design, pairs, ("unless",))
    )
    low = 0 if may_be_lower else number
    remedy = "repair or convert what the notes list, or leave it out with a glob or `FILE#SHEET`"
    if possible:
        low, reason = min(low, possible.low), f"{possible.reason}, and {reason}"
        remedy = f"{possible.remedy}; and {remedy}"
    return PossibleRange(low, PROPERTIES[measure.property].high, reason, remedy)


def data_mismatch(context: RunContext, expr: Expr) -> Value | None:
    """Return a value with no number if the spec seems written for other data. Call it after the last record."""
    for name in context.design.domains_read(expr):
        if unseen := context.unseen_fields[name]:
            field = min(unseen, key=str)
            reason = f"the `where` of `{name}` tests `{field}`, which no {field.text} has"
            remedy = f"correct the field's name, or give one {field.text} that field, even if it is blank"
            return Value(None, reason, remedy=remedy)
    for name in sorted(context.design.facts[expr].reads):
        scorer = context.evaluators.get(name)
        if isinstance(scorer, Labels) and not (scorer.table.has_matched or scorer.use.corrections):
            reason = f"no label in the table of `{name}` names a unit and a source of this run"
            remedy = "label these records, or correct the table's `record`, `source`, `start` and `end`"
            return Value(None, reason, remedy=remedy)
    return None


def _untested(records: RecordCounts, domains: Collection[str]) -> dict[RecordStatus, int]:
    return {status: count for status, count in records.statuses.items() if not status.is_tested(domains)}


def _may_raise(design: Design, measure: Measure, status: RecordStatus) -> bool:
    """Return whether such a record can make the property higher than it would be if the record were tested."""
    name, pairs, _ = measure
    if pairs is None or name not in (*SIZE_PROPERTIES, *_CITATION_MEANS):
        return True
    if not status.has_units:
        # Citation means, and coverage in a use case that skips text, already count the record as unsupported.
        return name in COVERAGE_PROPERTIES and not design.skips
    if status.cut_off and name != "count":
        return True
    # With no sources to take pairs away, `supported unless refuted` keeps all of `supported`.
    with_sources = status.domains_with_sources
    can_have_pairs = any(domain in with_sources for domain in design.facts[pairs].domains)
    return can_have_pairs and any(domain not in with_sources for domain in _subtracted_domains(design, pairs))


def _may_lower(measure: Measure, status: RecordStatus) -> bool:
    """Return whether such a record can make the property lower than it would be if the record were tested."""
    # `inconsistency` already puts a record with no units at the greatest distance from the others.
    return status.has_units or measure.property != "inconsistency"


def _subtracted_domains(design: Design, pairs: Expr, operators: Collection[str] = ("-", "unless")) -> Iterator[str]:
    """Yield the domains that are read on the right of one of the operators, at any depth of the set's definition."""
    if pairs.kind == "name":
        definition = design.sets[pairs.text]
        source = definition.expression if isinstance(definition, CombinedSet) else definition.scope
        if isinstance(source, Expr):
            yield from _subtracted_domains(design, source, operators)
        return
    left, right = pairs.args
    yield from _subtracted_domains(design, left, operators)
    yield from design.domains_read(right) if pairs.kind in operators else _subtracted_domains(design, right, operators)
