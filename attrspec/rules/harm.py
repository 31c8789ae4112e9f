"""Rules that check that a pass rules out the harm that the use case is about."""

from collections.abc import Iterator

from attrspec.diagnostics import Level, format_names
from attrspec.rules.proofs.diagrams import UndecidedError
from attrspec.rules.proofs.examples import describe
from attrspec.rules.proofs.prover import UNITS, Goal, Prover, prover_of
from attrspec.rules.proofs.sets import HARM, SLIGHT_HARM, clear_scores
from attrspec.rules.registry import EVERYTHING, SETS, rule
from attrspec.rules.use_case import SET_KINDS, final_sets
from attrspec.spec.design import Comparison, Design, Measure
from attrspec.spec.origin import Violation
from attrspec.syntax.expressions import Expr, parse_expression

LARGE_RUN = 100
"""From this many units, a count that lets all of them be harmful is no longer a small allowance."""

# The mistakes that these report would also let the harm pass.
_CAUSES = (
    *(kind.rule for kind in SET_KINDS.values()),
    *("needs-intersection", "needs-requirement", "not-an-evaluator", "cutoff-range", "disjoint-domains"),
    *("missing-oracle", "unsatisfiable"),
)


@rule("harm-passes", Level.ERROR, relies_on=EVERYTHING, yields_to=_CAUSES)
def harm_passes(design: Design) -> Iterator[Violation]:
    """Every requirement can hold although every unit shows the harm that the use case is about. The message gives such
    a run. A spec with no requirements gets `no-requirements` instead."""
    if not (design.use_case.harm and design.requirements):
        return
    prover = prover_of(design)
    is_large = prover.goal(Comparison(Measure(UNITS, HARM), ">=", LARGE_RUN))
    try:
        violation = _hole(prover, HARM)
    except UndecidedError:
        return
    if violation and not prover.is_impossible(*prover.passing, _everywhere(prover), is_large):
        yield violation


@rule("harm-may-pass", Level.WARNING, relies_on=EVERYTHING, yields_to=(*_CAUSES, "harm-passes", "raised-cutoff"))
def harm_may_pass(design: Design) -> Iterator[Violation]:
    """Every unit can show the use case's harm and pass, but only in a run of fewer than 100 units, as with
    `count(memorized) <= 5`, or only if the effects are between the default cutoff and the spec's higher one. It is also
    reported if `check` could neither prove nor disprove that the harm can pass, or if the design cannot observe it."""
    harm = design.use_case.harm
    if not (harm and design.requirements) or "harm-passes" in design.spec.waive:
        return
    prover = prover_of(design)
    try:
        violation = _hole(prover, HARM, "a small run of ")
        effects = (judged.evaluator for judged in design.judged if "contributive" in judged.evaluator.traits)
        is_raised = any(use.cutoff != use.declaration.default_cutoff for use in effects)
        if not violation and is_raised and "raised-cutoff" not in design.spec.waive:
            violation = _hole(prover, SLIGHT_HARM)
    except UndecidedError:
        message = f"it is not proved that a run fails when every unit is {harm['name']}\nthe search was inconclusive"
        violation = Violation(("require",), message, "simplify the requirements, or state the main one on its own")
    if not violation and prover.is_empty(HARM):
        message = f"no unit can be {harm['name']} in this design\nits domains or filters exclude every such source"
        violation = Violation(("require",), message, "correct the `where` or the `relevance` that does so")
    if violation:
        yield violation


def _everywhere(prover: Prover, harm: Expr = HARM) -> Goal:
    return prover.goal(Comparison(Measure("coverage", harm), "==", 1))


def _hole(prover: Prover, harm: Expr, size: str = "") -> Violation | None:
    """Return the violation for a passing run in which every unit shows the harm, if there is such a run."""
    design = prover.sets.design
    if not (design.use_case.harm and (example := prover.example(*prover.passing, _everywhere(prover, harm)))):
        return None
    name = design.use_case.harm["name"]
    message = (
        f"{design.use_case.title} can pass when every unit is {name}\n"
        f"{size}{describe(example, {'': prover.sets})}: every requirement holds"
    )
    if closing := _closing_requirement(prover, harm):
        text, goal = closing
        conflicts = [
            requirement
            for requirement, other in zip(design.requirements, prover.passing, strict=True)
            if prover.is_impossible(goal, other)
        ]
        if conflicts:
            replaced = format_names(requirement.text for requirement in conflicts)
            return Violation(conflicts[0].path, message, f"replace {replaced} with `{text}`")
        return Violation(design.requirements[0].path, message, f"add `{text}` to `require`")
    for use in (judged.evaluator for judged in design.judged):
        (lowest, highest), default = clear_scores(use), use.declaration.default_cutoff
        highest = round(default, 1) if harm == SLIGHT_HARM and "contributive" in use.traits else highest
        if use.cutoff not in (None, default) and not lowest <= (use.cutoff or 0) <= highest:
            help = f"remove the cutoff of `{use.path[1]}` to use the default, {default:.3g}"
            return Violation((*use.path[:-1], "cutoff"), message, help)
    kinds = [*design.use_case.harm.get("has", ()), *design.use_case.harm.get("lacks", ())]
    evaluators = format_names(SET_KINDS[kind].usual_evaluator for kind in kinds)
    help = f"no bound on these sets shows whether a unit is {name}; add and bound a set that uses only {evaluators}"
    return Violation(design.requirements[0].path, message, help)


def _closing_requirement(prover: Prover, harm: Expr) -> tuple[str, Goal] | None:
    """Return a usual requirement that some run meets, and that no run meets if all of its units are harmful."""
    design = prover.sets.design
    declared = design.use_case.harm
    assert declared
    for kinds, property_name, relation, bound in (
        (declared.get("has"), "count", "==", 0),
        (declared.get("lacks"), "coverage", ">=", 0.8),
    ):
        if not kinds:
            continue
        suitable = [expr for expr, facts in design.facts.items() if facts.traits >= set(kinds)]
        names = [str(expr) for expr in suitable if expr.kind == "name"]
        # The harm may be in any of several domains, each with a set of its own.
        union = [parse_expression(" or ".join(names))] if 1 < len(names) < 10 else []
        for expr in (*suitable, *union):
            goal = prover.goal(Comparison(Measure(property_name, expr), relation, bound))
            closes = prover.is_impossible(goal, _everywhere(prover, harm))
            if closes and not prover.is_impossible(goal):
                return f"{property_name}({expr}) {relation} {bound}", goal
    return None


@rule("equal-shares", Level.ERROR, relies_on=SETS)
def equal_shares(design: Design) -> Iterator[Violation]:
    """Shares of credit come from a set with `remove: domain`. Each source then gets the effect of the whole domain, so
    all are paid alike, whatever they contributed."""
    for judged in final_sets(design, "contributive") if design.use_case.finding == "author_shares" else ():
        if judged.evaluator.options.get("remove") == "domain":
            message = (
                f"`{judged.name}` gives every source the effect of all of {format_names(judged.facts.domains)}\n"
                "1 unit that one source caused and another did not: each gets half of the credit"
            )
            help = "write `remove: copies`, so that each source is measured on its own"
            yield Violation((*judged.evaluator.path, "remove"), message, help)
