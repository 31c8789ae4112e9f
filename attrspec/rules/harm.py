"""Rules that check that a pass rules out the harm that the use case is about."""

from collections.abc import Iterator
from contextlib import suppress

from attrspec.diagnostics import Level, format_names
from attrspec.rules.proofs.conditions import is_never_true, where_of
from attrspec.rules.proofs.diagrams import UndecidedError
from attrspec.rules.proofs.examples import describe
from attrspec.rules.proofs.prover import UNITS, Example, Goal, Prover, prover_of
from attrspec.rules.proofs.sets import HARM, SLIGHT_HARM, clear_scores, harm_missed_by
from attrspec.rules.registry import EVERYTHING, SETS, rule
from attrspec.rules.relevance import value_range
from attrspec.rules.use_case import SET_KINDS, final_sets, requires_bound
from attrspec.spec.design import Comparison, CompoundCondition, Design, JudgedSet, Measure, ScorerUse, iter_comparisons
from attrspec.spec.origin import Violation
from attrspec.syntax.expressions import Expr, parse_expression

LARGE_RUN = 100
"""From this many units, a count that lets all of them be harmful is no longer a small allowance."""
NEARLY_ALL = 0.99
_MAX_SOURCES = 10
"""A run that passes only because one harmless unit has more sources than this is too contrived for a warning."""
_SURE_SIMILARITY = 0.45
"""The similarity that a clear case is taken to reach. It is `bm25` for a verbatim copy in a source of average size."""

# The mistakes that these report would also let the harm pass.
_CAUSES = (
    *(kind.rule for kind in SET_KINDS.values()),
    *("needs-intersection", "needs-requirement", "not-an-evaluator", "cutoff-range", "disjoint-domains"),
    *("missing-oracle", "unsatisfiable", "relevance-range"),
)


@rule("harm-passes", Level.ERROR, relies_on=EVERYTHING, yields_to=_CAUSES)
def harm_passes(design: Design) -> Iterator[Violation]:
    """Every requirement can hold although every unit shows the harm that the use case is about. The message gives such
    a run. A spec with no requirements gets `no-requirements` instead."""
    if not (design.use_case.harm and design.requirements):
        return
    prover = prover_of(design)
    is_large = prover.goal(Comparison(Measure(UNITS, HARM), ">=", LARGE_RUN))
    with suppress(UndecidedError):
        example = prover.example(*prover.passing, _shown(prover))
        if example and not prover.is_impossible(*prover.passing, _shown(prover), is_large, *_good_baseline(prover)):
            yield _hole(prover, example, HARM)


def _good_baseline(prover: Prover) -> Iterator[Goal]:
    """Yield that a large run with no source has many regressions. A hole that needs a bad baseline is a warning."""
    for measure, _ in prover.sets.design.measures:
        if measure.property == "regressions":
            has_source = Comparison(Measure("coverage", measure.set), ">", 0)
            yield prover.goal(CompoundCondition("or", (has_source, Comparison(measure, ">=", LARGE_RUN))))


@rule("harm-may-pass", Level.WARNING, relies_on=EVERYTHING, yields_to=(*_CAUSES, "harm-passes"))
def harm_may_pass(design: Design) -> Iterator[Violation]:
    """A run can pass when 99% of its units show the use case's harm, as with only a bound on `precision`. Or every unit
    can, but only in a run of fewer than 100 units, as with `count(memorized) <= 5`, or only because of a cutoff: above
    the default for a contributive evaluator, below 0.1 for support, or above 0.9 for refutation. It is also reported if
    `check` could neither prove nor disprove that the harm can pass, or if it passes once a set misses a clear case. A
    set can do so through a relevance filter on dates, fields or citations, a high `min`, an `approximate` search, or a
    `remove` that leaves other rows to mask the effect."""
    harm = design.use_case.harm
    if not (harm and design.requirements) or "harm-passes" in design.spec.waive:
        return
    prover = prover_of(design)
    try:
        violation = _lesser_hole(prover) or _hidden_harm(prover, harm["name"])
    except UndecidedError:
        message = f"it is not proved that a run fails when every unit is {harm['name']}\nthe search was inconclusive"
        violation = Violation(("require",), message, "simplify the requirements, or state the main one on its own")
    if violation:
        yield violation


def _hidden_harm(prover: Prover, name: str) -> Violation | None:
    """Return what can hide a clear case from the sets, if a run in which every unit is such a case then passes."""
    design = prover.sets.design
    # A bound on recall against an oracle measures what a set misses.
    recalled = (expr for expr, facts in design.facts.items() if facts.oracle)
    bounded = (design.facts[expr].reads for expr in recalled if requires_bound(design, expr, "recall", max_error=0.5))
    unmeasured = prover.sets.harm_searches.difference(*bounded)
    searches = (judged for judged in design.judged if judged.name in unmeasured)
    spots = {judged.name: spot for judged in searches if (spot := next(_blind_spots(design, judged), None))}
    if spots and not prover.is_impossible(*prover.passing, _shown(prover, harm_missed_by(spots))):
        required = {read for measure, _ in design.measures if measure.set for read in design.facts[measure.set].reads}
        blamed = max(spots, key=required.__contains__)
        message = f"`{blamed}` can miss a unit that is clearly {name}\n{spots[blamed].message}"
        return spots[blamed]._replace(message=message)
    if not prover.is_empty(HARM):
        return None
    empty = (("domains", name, "where") for name in design.spec.domains if is_never_true(where_of(design.spec, name)))
    message = f"no unit can be {name} in this design\nits domains or filters exclude every such source"
    return Violation(next(empty, ("require",)), message, "correct the `where` or the `relevance` that does so")


def _blind_spots(design: Design, judged: JudgedSet) -> Iterator[Violation]:
    """Yield each part of a set that can drop a clearly harmful source."""
    for ranking in judged.rankings:
        sure = {node: score for node, use in ranking.scorers.items() if (score := _sure_score(design, use))}
        lowest = value_range(ranking.function, ranking, {node: (score, 1) for node, score in sure.items()})[0]
        unrelated = value_range(ranking.function, ranking, dict.fromkeys(sure, (0, 0)))[1]
        path, why = (*ranking.path, "function"), f"`{ranking.function}` can be as low as {lowest:.3g} for its source"
        help = f"remove the filter, or keep the `top` sources of a similarity alone, such as `{_similarity(judged)}`"
        if lowest < (ranking.min or 0):
            yield Violation(path, f"{why}, which the filter then drops", help)
        if ranking.top and lowest <= unrelated:
            yield Violation(path, f"{why}, so unrelated sources can fill the top {ranking.top}", help)
    use = judged.evaluator
    removal, needed = use.options.get("remove"), "domain" if use.erases else "copies"
    if removal in ("source", "copies") and removal != needed:
        why = "the rows that `remove` leaves can say the same, and then mask the source's effect"
        yield Violation((*use.path, "remove"), why, f"write `remove: {needed}`")


def _similarity(judged: JudgedSet) -> str:
    return "influence" if judged.evaluator.declaration.needs else "bm25"


def _sure_score(design: Design, use: ScorerUse) -> float:
    """Return the lowest score that a scorer in a relevance function gives to a clearly harmful source."""
    assert design.use_case.harm
    if use.traits & {"timed", "cited", "opposing"} or use.options.get("approximate"):
        return 0
    if "relevance" in use.traits or "relative" in use.traits:
        return _SURE_SIMILARITY
    return min(clear_scores(use)[1], 1) if use.traits.intersection(design.use_case.harm.get("has", ())) else 0


def _lesser_hole(prover: Prover) -> Violation | None:
    """Return the first hole that is only a warning. Raises UndecidedError if it is open whether all units can pass."""
    design = prover.sets.design
    if example := prover.example(*prover.passing, _shown(prover)):
        return _hole(prover, example, HARM, is_small=True)
    has_custom_cutoff = any(use.cutoff not in (None, use.declaration.default_cutoff) for use in design.scorers)
    if has_custom_cutoff and (example := prover.example(*prover.passing, _shown(prover, SLIGHT_HARM))):
        return _hole(prover, example, SLIGHT_HARM)
    goals = [*prover.passing, _shown(prover, HARM, NEARLY_ALL)]
    all_but_one = prover.goal(Comparison(Measure(UNITS, HARM), "==", 99))
    with suppress(UndecidedError):
        for question in () if prover.is_impossible(*goals) else ([*goals, all_but_one], goals):
            example = prover.example(*question)
            if example and all(len(unit.sources) <= _MAX_SOURCES for unit, _ in example.run):
                return _hole(prover, example, HARM, NEARLY_ALL)
    return None


def _shown(prover: Prover, harm: Expr = HARM, share: float = 1) -> Goal:
    """Return the goal that at least this share of the units show the harm."""
    return prover.goal(Comparison(Measure("coverage", harm), ">=", share))


def _hole(prover: Prover, example: Example, harm: Expr, share: float = 1, is_small: bool = False) -> Violation:
    """Return the violation for a passing run in which this share of the units show the harm."""
    design = prover.sets.design
    declared = design.use_case.harm
    assert declared
    name, kinds = declared["name"], [*declared.get("has", ()), *declared.get("lacks", ())]
    units = "every unit is" if share == 1 else f"{share:.0%} of the units are"
    message = (
        f"{design.use_case.title} can pass when {units} {name}\n"
        f"{'a small run of ' if is_small else ''}{describe(example, {'': prover.sets})}: every requirement holds"
    )
    for use in (judged.evaluator for judged in design.judged if judged.evaluator.traits.intersection(kinds)):
        (lowest, highest), default = clear_scores(use, harm == SLIGHT_HARM), use.declaration.default_cutoff
        too_high = (use.cutoff or 0) > highest and use.traits.intersection(declared.get("has", ()))
        too_low = (use.cutoff or 0) < lowest and use.traits.intersection(declared.get("lacks", ()))
        if use.cutoff not in (None, default) and (too_high or too_low):
            help = f"remove the cutoff of `{use.path[1]}` to use the default, {default:.3g}"
            return Violation((*use.path[:-1], "cutoff"), message, help)
    for comparison in _usual_bounds(design, is_small):
        goal = prover.goal(comparison)
        if prover.is_impossible(goal, _shown(prover, harm, NEARLY_ALL)) and not prover.is_impossible(goal):
            measure, operator, bound = comparison
            text = f"{measure} {operator} {bound:g}"
            # A requirement points the wrong way if it fails the best possible run.
            best = prover.goal(Comparison(measure, "==", int(operator[0] == ">")), "no fail")
            wrong = [
                requirement
                for requirement, other in zip(design.requirements, prover.passing, strict=True)
                if prover.is_impossible(best, other)
            ]
            if wrong:
                replaced = format_names(requirement.text for requirement in wrong)
                return Violation(wrong[0].path, message, f"replace {replaced} with `{text}`")
            return Violation(design.requirements[0].path, message, f"add `{text}` to `require`")
    evaluators = format_names(SET_KINDS[kind].usual_evaluator for kind in kinds)
    help = f"no bound on these sets shows whether a unit is {name}; add and bound a set that uses only {evaluators}"
    return Violation(design.requirements[0].path, message, help)


def _usual_bounds(design: Design, allows_some: bool) -> Iterator[Comparison]:
    """Yield the comparisons that may close a hole, starting with the spec's own, which an `or` may make optional."""
    declared = design.use_case.harm
    assert declared
    for requirement in design.requirements:
        bounds = (part for part in iter_comparisons(requirement.condition) if part.measure.property == "coverage")
        yield from (part for part in bounds if part.operator not in ("==", "!="))
    cap = ("coverage", "<=", 0.01) if allows_some else ("count", "==", 0.0)
    for kinds, (property_name, operator, bound) in (
        (declared.get("has"), cap),
        (declared.get("lacks"), ("coverage", ">=", 0.8)),
    ):
        suitable = [expr for expr, facts in design.facts.items() if kinds and facts.traits >= set(kinds)]
        names = [expr for expr in suitable if expr.kind == "name"]
        # The harm may be in any of several domains, each with a set of its own.
        union = [parse_expression(" or ".join(map(str, names)))] if 1 < len(names) < 10 else []
        for expr in dict.fromkeys([*names, *suitable, *union]):
            yield Comparison(Measure(property_name, expr), operator, bound)
    if declared.get("lacks"):
        audited = (expr for expr, facts in design.facts.items() if facts.oracle)
        yield from (Comparison(Measure("valid_coverage", expr), ">=", 0.8) for expr in audited)


@rule("equal-shares", Level.ERROR, relies_on=SETS)
def equal_shares(design: Design) -> Iterator[Violation]:
    """Shares of credit come from a set with `remove: domain` or `candidates`. Each source then gets the effect of
    them all, so all are paid alike, whatever they contributed."""
    for judged in final_sets(design, "contributive") if design.use_case.finding == "author_shares" else ():
        if judged.evaluator.options.get("remove") in ("candidates", "domain"):
            is_domain = judged.evaluator.options["remove"] == "domain"
            removed = format_names(judged.facts.domains) if is_domain else "the candidates"
            message = (
                f"`{judged.name}` gives every source the effect of all of {removed}\n"
                "1 unit that one source caused and another did not: each gets half of the credit"
            )
            help = "write `remove: copies`, so that each source is measured on its own"
            yield Violation((*judged.evaluator.path, "remove"), message, help)
