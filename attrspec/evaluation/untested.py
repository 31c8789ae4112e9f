"""Decides whether the records that were not tested may be the reason that a requirement passes."""

import math
from collections.abc import Collection, Iterator

from attrspec.evaluation.properties import RAISE_TOKEN_LIMIT, Census, Doubt, RecordState
from attrspec.spec.design import CombinedSet, Design, Measure
from attrspec.spec.properties import MIN_TESTED, PROPERTIES
from attrspec.syntax.expressions import Expr

_SIZES = ("count", "coverage", "valid_coverage")
_CITATION_MEANS = ("citation_precision", "citation_recall")


def tested_share(census: Census, domains: Collection[str]) -> float:
    return sum(count for state, count in census.states.items() if state.is_tested(domains)) / census.records


def doubt_from_untested(design: Design, measure: Measure, number: float, census: Census) -> Doubt | None:
    """Return the values that the property could have had if all records had been tested.

    There is no doubt if enough records were tested in the domains that the measured set reads, or if the spec sets its
    own lower bound on `tested`.
    """
    domains = design.domains_read(measure.set)
    if design.has_tested_bound or tested_share(census, domains) >= MIN_TESTED:
        return None
    untested = {state: count for state, count in census.states.items() if not state.is_tested(domains)}
    low = 0 if any(_may_raise(design, measure, state) for state in untested) else number
    high = PROPERTIES[measure.property].high if any(_may_lower(measure, state) for state in untested) else number

    causes = {
        "had no text to judge": sum(count for state, count in untested.items() if not state.has_words),
        "had an output that was cut off": census.cut_off,
    }
    for domain in domains:
        lacking = (count for state, count in untested.items() if state.has_words and domain not in state.sourced)
        causes[f"had no sources in `{domain}`"] = sum(lacking)
    tested = census.records - sum(untested.values())
    details = ", ".join(f"{count} {cause}" for cause, count in causes.items() if count)
    repair = RAISE_TOKEN_LIMIT if census.cut_off else "give the other records outputs and sources"
    accepted = math.floor(100 * tested / census.records) / 100
    return Doubt(
        low,
        high,
        f"only {tested} of {census.records} records were tested ({details})",
        f"{repair}, or accept this share by requiring `tested >= {accepted:g}`",
    )


def doubt_from_no_citations(design: Design, measure: Measure, number: float, census: Census) -> Doubt | None:
    """A set of citations is empty if none was found, perhaps because they are in a form that attrspec does not read."""
    reads = design.facts[measure.set].reads if measure.set else frozenset()
    if census.has_citations or not any("cited" in design.sets[name].facts.traits for name in reads):
        return None
    remedy = "give records that cite, with markers in the text or citations in the reply's message"
    return Doubt(number, PROPERTIES[measure.property].high, "no output has a citation", remedy)


def _may_raise(design: Design, measure: Measure, state: RecordState) -> bool:
    """Return whether such a record can make the property higher than it would be if the record were tested."""
    name, pairs, _ = measure
    if pairs is None or name not in (*_SIZES, *_CITATION_MEANS):
        return True
    if not state.has_units:
        # Citation means, and coverage in a use case that skips text, already count the record as unsupported.
        return name in ("coverage", "valid_coverage") and not design.skips
    if state.cut_off and name != "count":
        return True
    # With no sources to take pairs away, `supported unless refuted` keeps all of `supported`.
    can_have_pairs = any(domain in state.sourced for domain in design.facts[pairs].domains)
    return can_have_pairs and any(domain not in state.sourced for domain in _subtracted_domains(design, pairs))


def _may_lower(measure: Measure, state: RecordState) -> bool:
    """Return whether such a record can make the property lower than it would be if the record were tested."""
    # `inconsistency` already puts a record with no units at the greatest distance from the others.
    return state.has_units or measure.property != "inconsistency"


def _subtracted_domains(design: Design, pairs: Expr) -> Iterator[str]:
    """Yield the domains that are read on the right of a `-` or an `unless`, at any depth of the set's definition."""
    if pairs.kind == "name":
        found = design.sets[pairs.text]
        definition = found.expression if isinstance(found, CombinedSet) else found.scope
        if isinstance(definition, Expr):
            yield from _subtracted_domains(design, definition)
        return
    left, right = pairs.args
    yield from _subtracted_domains(design, left)
    yield from design.domains_read(right) if pairs.kind in ("-", "unless") else _subtracted_domains(design, right)
