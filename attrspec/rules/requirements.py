"""Rules for `require`: a run must be able to pass and to fail, and a pass must mean something."""

from collections.abc import Iterator

from attrspec.diagnostics import Level, format_names
from attrspec.rules.logic import negated, satisfiable
from attrspec.rules.registry import REQUIREMENTS, SETS, rule
from attrspec.rules.use_case import BOUND_KINDS, requires_bound, sets_for_need
from attrspec.spec.design import Comparison, Condition, Design, Measure, Requirement, is_tested_bound, iter_comparisons
from attrspec.spec.origin import Violation
from attrspec.spec.properties import PROPERTIES


@rule("unsatisfiable", Level.ERROR)
def unsatisfiable(design: Design) -> Iterator[Violation]:
    """No run can meet the requirements, because they contradict each other or lie outside a property's range."""
    if satisfiable([requirement.condition for requirement in design.requirements]):
        return
    accepted: list[Requirement] = []
    for requirement in design.requirements:
        text, condition = requirement.text, requirement.condition
        if not satisfiable([condition]):
            name = next(iter_comparisons(condition)).measure.property
            message = f"`{text}` can never be true\n`{name}` ranges from 0 to {PROPERTIES[name].high:g}"
            yield Violation(requirement.path, message, "use bounds that allow a value in that range; write 80% as 0.8")
        elif not satisfiable([condition, *(earlier.condition for earlier in accepted)]):
            conflicts = [earlier.text for earlier in accepted if not satisfiable([condition, earlier.condition])]
            message = f"`{text}` contradicts {format_names(conflicts) or 'the requirements above it'}\nno run can pass"
            yield Violation(requirement.path, message, "loosen or remove one of them")
        else:
            accepted.append(requirement)


@rule("no-requirements", Level.WARNING, relies_on=REQUIREMENTS)
def no_requirements(design: Design) -> Iterator[Violation]:
    """The spec has no requirements, so any result passes."""
    if not design.spec.require and not design.use_case.requires and design.sets:
        help = f"add a bound such as `require: [coverage({next(iter(design.sets))}) >= 0.8]`"
        yield Violation(("use_case",), "nothing is required\nany result will pass", help)


@rule("loose-requirement", Level.WARNING, relies_on=REQUIREMENTS)
def loose_requirement(design: Design) -> Iterator[Violation]:
    """The use case depends on recall or stability, but the bound on it would pass a run that misses half of the
    sources, or whose reruns disagree on half of them."""
    case = design.use_case
    for measure, requirement in design.measures:
        kind = measure.property.removeprefix("share_")
        if measure.set and kind in case.requires and not requires_bound(design, measure.set, kind, max_error=0.5):
            message = f"`{requirement.text}` is too loose for {case.title}\na run that is half wrong would pass"
            yield Violation(requirement.path, message, f"require `{BOUND_KINDS[kind].template.format(measure.set)}`")


@rule("vacuous-requirement", Level.WARNING, relies_on=(("attributions", "*", "relevance"),))
def vacuous_requirement(design: Design) -> Iterator[Violation]:
    """A requirement is true for any data, so it tests nothing."""
    for requirement in design.requirements:
        invariants: list[Condition] = []
        why = "it tests nothing"
        if is_tested_bound(requirement.condition):
            why = "it lets the other requirements pass however few records were tested"
        for measure, _, _ in iter_comparisons(requirement.condition):
            if measure.set and measure.set.kind in ("-", "unless") and len(set(measure.set.args)) == 1:
                invariants.append(Comparison(measure._replace(property="count", argument=None), "==", 0))
                why = f"`{measure.set}` is always empty"
            if measure.property == "relevancy" and measure.set and measure.argument:
                facts = design.facts[measure.set]
                min_relevance = (facts.ranking.min or 0) if facts.ranking else 1
                if len(facts.domains) == 1 and (measure.argument.number or 0) <= min_relevance:
                    invariants.append(Comparison(measure, "==", 1))
                    why = "the set has no relevance function, or its `min` already excludes every lower score"
        if not satisfiable([negated(requirement.condition), *invariants]):
            yield Violation(requirement.path, f"`{requirement.text}` is always true\n{why}", "tighten it, or remove it")


@rule("relative-score", Level.WARNING, relies_on=SETS)
def relative_score(design: Design) -> Iterator[Violation]:
    """`influence` gives each unit's strongest source a score of 1, however small its effect. If it alone decides a set,
    the set's coverage is nearly always 1, and its count is never 0."""
    for judged in design.judged:
        if "relative" in judged.evaluator.traits and not judged.facts.filtered:
            for measure, requirement in design.measures:
                if measure.property in ("coverage", "count") and str(measure.set) == judged.name:
                    why = f"`{judged.evaluator.name}` finds a source for nearly any unit"
                    help = "use it as `relevance`, with `counterfactual_loss` as the evaluator"
                    yield Violation(requirement.path, f"`{measure}` is uninformative\n{why}", help)


@rule("perfect-coverage", Level.WARNING, opt_in=True)
def perfect_coverage(design: Design) -> Iterator[Violation]:
    """A fact-checking spec requires a source for every claim. A true claim that the domain does not mention then fails
    the run, just as a false one does."""
    for measure, requirement in _support_measures(design):
        if measure.property != "count" and _rules_out(requirement, Comparison(measure, "<", 1)):
            message = f"`{requirement.text}` requires a source for every claim\nno domain contains every true statement"
            yield Violation(requirement.path, message, "lower the bound, and require that no claim is refuted")


@rule("disputed-as-true", Level.WARNING, relies_on=SETS, opt_in=True)
def disputed_as_true(design: Design) -> Iterator[Violation]:
    """A fact-checking spec counts support without `unless`, so a claim that one source supports and another refutes
    counts as true."""
    refuting = sets_for_need(design, "refutes")
    for measure, requirement in _support_measures(design):
        traits = design.facts[measure.set].traits if measure.set else ()
        if refuting and "undisputed" not in traits and _rules_out(requirement, Comparison(measure, "==", 0)):
            message = f"`{measure}` counts a disputed claim as true\none source may support what another refutes"
            help = f"measure `{measure.set} unless {refuting[0].name}`"
            yield Violation(requirement.path, message, help, word=str(measure.set))


def _support_measures(design: Design) -> Iterator[tuple[Measure, Requirement]]:
    """Yield each count or coverage of a set of supporting pairs, with the requirement that bounds it."""
    for measure, requirement in design.measures:
        is_size = measure.property in ("count", "coverage", "valid_coverage")
        if is_size and measure.set and "supports" in design.facts[measure.set].traits:
            yield measure, requirement


def _rules_out(requirement: Requirement, comparison: Comparison) -> bool:
    """Return whether the requirement can be met, but only when the comparison is false."""
    return satisfiable([requirement.condition]) and not satisfiable([requirement.condition, comparison])
