"""Can the requirements be met, and can they be failed?"""

from collections.abc import Iterator

from attrspec.diagnostics import Level, listed
from attrspec.rules.logic import negated, satisfiable
from attrspec.rules.registry import REQUIREMENTS, SETS, rule
from attrspec.spec.design import Comparison, Condition, Design, Requirement, comparisons, is_tested_bound
from attrspec.spec.origin import Finding
from attrspec.spec.properties import PROPERTIES


@rule("unsatisfiable", Level.ERROR)
def unsatisfiable(design: Design) -> Iterator[Finding]:
    """No run can meet the requirements: they contradict each other, or a property's range."""
    if satisfiable([line.condition for line in design.requirements]):
        return
    accepted: list[Requirement] = []
    for line in design.requirements:
        if not satisfiable([line.condition]):
            name = next(comparisons(line.condition)).measure.property
            message = f"`{line.text}` can never hold\n`{name}` ranges from 0 to {PROPERTIES[name].high:g}"
            yield Finding(line.path, message, "use bounds that leave a value within the range; a share of 80% is 0.8")
        elif not satisfiable([line.condition, *(other.condition for other in accepted)]):
            against = [other.text for other in accepted if not satisfiable([line.condition, other.condition])]
            message = f"`{line.text}` contradicts {listed(against) or 'the requirements above it'}\nno run can pass"
            yield Finding(line.path, message, "loosen or remove one of them")
        else:
            accepted.append(line)


@rule("no-requirements", Level.WARNING, relies_on=REQUIREMENTS)
def no_requirements(design: Design) -> Iterator[Finding]:
    """With nothing required, any result passes."""
    if not design.spec.require and not design.use_case.requires and design.sets:
        help = f"add a bound such as `require: [coverage({next(iter(design.sets))}) >= 0.8]`"
        yield Finding(("use_case",), "nothing is required\nany result will pass", help)


@rule("vacuous-requirement", Level.WARNING, relies_on=(("attributions", "*", "relevance"),))
def vacuous_requirement(design: Design) -> Iterator[Finding]:
    """The requirement holds whatever the data, so it tests nothing."""
    for line in design.requirements:
        given: list[Condition] = []
        why = "it tests nothing"
        if is_tested_bound(line.condition):
            why = "it lets the other requirements pass however few records were tested"
        for measure, _, _ in comparisons(line.condition):
            if measure.set and measure.set.kind in ("-", "unless") and len(set(measure.set.args)) == 1:
                given.append(Comparison(measure._replace(property="count", argument=None), "==", 0))
                why = f"`{measure.set}` is always empty"
            if measure.property == "relevancy" and measure.set and measure.argument:
                facts = design.facts[measure.set]
                floor = (facts.ranking.min or 0) if facts.ranking else 1
                if len(facts.domains) == 1 and (measure.argument.number or 0) <= floor:
                    given.append(Comparison(measure, "==", 1))
                    why = "the set has no φ, or its `min` already keeps out every lower φ"
        if not satisfiable([negated(line.condition), *given]):
            yield Finding(line.path, f"`{line.text}` always holds\n{why}", "tighten it, or remove it")


@rule("relative-score", Level.WARNING, relies_on=SETS)
def relative_score(design: Design) -> Iterator[Finding]:
    """`influence` gives each unit's strongest source 1, however little it matters. So the coverage of a set that it
    alone decides is nearly always 1, and its count is never 0."""
    for found in design.judged:
        if "relative" in found.evaluator.traits and not found.facts.filtered:
            for measure, line in design.measures:
                if measure.property in ("coverage", "count") and str(measure.set) == found.name:
                    message = f"`{measure}` says little\n`{found.evaluator.name}` finds a source for nearly any unit"
                    yield Finding(line.path, message, "use it as `relevance`, and judge with `counterfactual_loss`")
