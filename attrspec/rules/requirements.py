"""Rules for `require`: a run must be able to pass and to fail, and a pass must mean something."""

from collections.abc import Iterator

from attrspec.diagnostics import Level, format_names
from attrspec.rules.proofs.prover import Goal, Outcome, guarantees, prover_of
from attrspec.rules.registry import REQUIREMENTS, SETS, rule
from attrspec.rules.use_case import BOUND_KINDS, requires_bound, search_everything, sets_for_need
from attrspec.spec.design import (
    TESTED,
    Comparison,
    Condition,
    Design,
    Measure,
    Requirement,
    is_tested_bound,
    iter_comparisons,
)
from attrspec.spec.origin import Violation
from attrspec.spec.properties import PROPERTIES, SIZE_PROPERTIES

_RELEVANCE = (("attributions", "*", "relevance"),)
_SOME_TESTED, _HALF_TESTED = Comparison(TESTED, ">", 0), Comparison(TESTED, ">=", 0.5)
_EMPTY_SET_CAUSES = ("cutoff-range", "disjoint-domains", "relevance-range")


@rule("unsatisfiable", Level.ERROR, yields_to=_EMPTY_SET_CAUSES)
def unsatisfiable(design: Design) -> Iterator[Violation]:
    """Every run fails. The requirements contradict each other or the definitions of their sets, or lie outside a
    property's range."""
    return _conflicts(design, "no fail")


@rule("never-conclusive", Level.WARNING, yields_to=(*_EMPTY_SET_CAUSES, "unsatisfiable"))
def never_conclusive(design: Design) -> Iterator[Violation]:
    """No run can pass, because one that fails no requirement leaves a property with nothing to measure. For example, a
    set that is empty has no precision, and its recall is 0 or unknown."""
    return iter(()) if "unsatisfiable" in design.spec.waive else _conflicts(design, "pass")


def _conflicts(design: Design, outcome: Outcome) -> Iterator[Violation]:
    """Yield each requirement that cannot have this outcome, on its own or together with those above it."""
    prover = prover_of(design)
    # Most designs can pass, which other rules ask too.
    if not prover.is_impossible(*prover.passing):
        return
    accepted: dict[Goal, str] = {}
    for text, condition, path in design.requirements:
        goal = prover.goal(condition, outcome)
        if prover.is_impossible(goal):
            why, help = _why_constant(design, condition), "correct the set"
            if not why:
                name = next(iter_comparisons(condition)).measure.property
                why = f"`{name}` ranges from 0 to {PROPERTIES[name].high:g}"
                help = "use bounds that allow a value in that range; write 80% as 0.8"
            yield Violation(path, f"`{text}` can never be true\n{why}", help)
        elif prover.is_impossible(goal, *accepted):
            conflicts = format_names(
                other for earlier, other in accepted.items() if prover.is_impossible(goal, earlier)
            )
            why = "a run is at best inconclusive" if outcome == "pass" else "no run can pass"
            message = f"`{text}` contradicts {conflicts or 'the requirements above it'}\n{why}"
            yield Violation(path, message, _help_for_conflict(design))
        else:
            accepted[goal] = text


def _help_for_conflict(design: Design) -> str:
    prover = prover_of(design)
    for measure, requirement in design.measures if "recall" in design.use_case.requires else ():
        if measure.set and measure.property == "recall":
            has_pairs = prover.goal(Comparison(Measure("count", measure.set), ">", 0))
            if any(prover.is_impossible(goal, has_pairs) for goal in prover.passing):
                return f"remove `{requirement.text}`, and {search_everything(design, measure.set)}"
    return "loosen or remove one of them"


def _why_constant(design: Design, condition: Condition) -> str:
    """Return why one of the condition's properties does not depend on the data, or "" if no reason is known."""
    prover = prover_of(design)
    for measure, _, _ in iter_comparisons(condition):
        if not measure.set:
            continue
        facts = design.facts[measure.set]
        if prover.is_empty(measure.set):
            return f"`{measure.set}` is always empty"
        if measure.property == "relevancy" and not facts.ranking:
            return f"`{measure.set}` has no relevance function"
        if measure.property == "relevancy" and prover.is_impossible(prover.goal(Comparison(measure, "<", 1))):
            return "the set's `min` already excludes every lower score"
        if _is_recall_of_one(design, measure):
            return f"`{measure.set}` is measured and unfiltered, so its recall is 1"
    return ""


def _is_recall_of_one(design: Design, measure: Measure) -> bool:
    facts = design.facts[measure.set] if measure.set else None
    return bool(measure.property == "recall" and facts and facts.complete and not facts.oracle)


@rule("no-requirements", Level.WARNING, relies_on=REQUIREMENTS)
def no_requirements(design: Design) -> Iterator[Violation]:
    """The spec has no requirements, so any result passes."""
    if not design.spec.require and not design.use_case.requires and design.sets:
        help = f"add a bound such as `require: [coverage({next(iter(design.sets))}) >= 0.8]`"
        yield Violation(("use_case",), "nothing is required\nany result will pass", help)


@rule("loose-requirement", Level.WARNING, relies_on=REQUIREMENTS, yields_to=("needs-requirement",))
def loose_requirement(design: Design) -> Iterator[Violation]:
    """The use case depends on recall or stability, but the bound on it would pass a run that misses half of the
    sources, or whose reruns disagree on half of them. Or the bound on `tested` lets most records go untested."""
    case = design.use_case
    for measure, requirement in design.measures:
        is_lowered = measure == TESTED and is_tested_bound(requirement.condition) and case.harm
        # `vacuous-requirement` reports a bound of 0.
        if is_lowered and guarantees(design, _SOME_TESTED) and not guarantees(design, _HALF_TESTED):
            message = f"`{requirement.text}` lets a run pass with most records untested\nany of them may show the harm"
            yield Violation(requirement.path, message, "raise it, or leave those records out with `records.where`")
        kind = measure.property.removeprefix("share_")
        if measure.set and kind in case.requires and not requires_bound(design, measure.set, kind, max_error=0.5):
            message = f"`{requirement.text}` is too loose for {case.title}\na run that is half wrong would pass"
            yield Violation(requirement.path, message, f"require `{BOUND_KINDS[kind].template.format(measure.set)}`")


@rule("vacuous-requirement", Level.WARNING, relies_on=_RELEVANCE, yields_to=(*_EMPTY_SET_CAUSES, "unsatisfiable"))
def vacuous_requirement(design: Design) -> Iterator[Violation]:
    """No run can fail a requirement, so it tests nothing."""
    prover = prover_of(design)
    for requirement in design.requirements:
        # A bound on a recall of 1 guards against a filter that is added later.
        is_guard = any(_is_recall_of_one(design, measure) for measure, _, _ in iter_comparisons(requirement.condition))
        if is_guard or not prover.is_impossible(prover.goal(requirement.condition, "fail")):
            continue
        why = _why_constant(design, requirement.condition) or "it tests nothing"
        if is_tested_bound(requirement.condition):
            why = "it lets the other requirements pass however few records were tested"
        help = "correct the set, or remove the requirement" if why.endswith("empty") else "tighten it, or remove it"
        yield Violation(requirement.path, f"`{requirement.text}` is always true\n{why}", help)


@rule(
    "empty-set",
    Level.WARNING,
    relies_on=(*SETS, *_RELEVANCE),
    yields_to=(*_EMPTY_SET_CAUSES, "unsatisfiable", "vacuous-requirement"),
)
def empty_set(design: Design) -> Iterator[Violation]:
    """A set expression has no pair in any run, as `a - b` has none if `a` lies within `b`."""
    is_empty = prover_of(design).is_empty
    for expr, path in design.joins.items():
        if is_empty(expr) and not any(map(is_empty, expr.args)) and "disjoint-domains" not in design.spec.waive:
            message = f"`{expr}` is always empty\nthat follows from the definitions of its sets"
            yield Violation(path, message, "check the operator and the order of its operands")


@rule("relative-score", Level.WARNING, relies_on=SETS)
def relative_score(design: Design) -> Iterator[Violation]:
    """`influence` gives each unit's strongest source a score of 1, however small its effect. If it alone decides a set,
    the set's coverage is nearly always 1, and its count is never 0."""
    for judged in design.judged:
        if "relative" in judged.evaluator.traits and not judged.facts.filtered:
            for measure, requirement in design.measures:
                if (
                    measure.property in ("coverage", "min_coverage", "regressions", "count")
                    and str(measure.set) == judged.name
                ):
                    why = f"`{judged.evaluator.name}` finds a source for nearly any unit"
                    help = "use it as `relevance`, with `counterfactual_loss` as the evaluator"
                    yield Violation(requirement.path, f"`{measure}` is uninformative\n{why}", help)


@rule("perfect-coverage", Level.WARNING, opt_in=True)
def perfect_coverage(design: Design) -> Iterator[Violation]:
    """A fact-checking spec requires a source for every claim. A true claim that the domain does not mention then fails
    the run, just as a false one does."""
    for measure, requirement in _support_measures(design):
        if measure.property != "count" and _rules_out(design, requirement, Comparison(measure, "<", 1)):
            message = f"`{requirement.text}` requires a source for every claim\nno domain contains every true statement"
            yield Violation(requirement.path, message, "lower the bound, and require that no claim is refuted")


@rule("disputed-as-true", Level.WARNING, relies_on=SETS, opt_in=True)
def disputed_as_true(design: Design) -> Iterator[Violation]:
    """A fact-checking spec counts support without `unless`, so a claim that one source supports and another refutes
    counts as true."""
    refuting = sets_for_need(design, "refutes")
    for measure, requirement in _support_measures(design):
        traits = design.facts[measure.set].traits if measure.set else ()
        if refuting and "undisputed" not in traits and _rules_out(design, requirement, Comparison(measure, "==", 0)):
            message = f"`{measure}` counts a disputed claim as true\none source may support what another refutes"
            help = f"measure `{measure.set} unless {refuting[0].name}`"
            yield Violation(requirement.path, message, help, word=str(measure.set))


def _support_measures(design: Design) -> Iterator[tuple[Measure, Requirement]]:
    """Yield each count or coverage of a set of supporting pairs, with the requirement that bounds it."""
    for measure, requirement in design.measures:
        is_size = measure.property in SIZE_PROPERTIES
        if is_size and measure.set and "supports" in design.facts[measure.set].traits:
            yield measure, requirement


def _rules_out(design: Design, requirement: Requirement, comparison: Comparison) -> bool:
    """Return whether the requirement can be met, but only when the comparison is false."""
    prover = prover_of(design)
    goal = prover.goal(requirement.condition)
    return prover.is_impossible(goal, prover.goal(comparison)) and not prover.is_impossible(goal)
