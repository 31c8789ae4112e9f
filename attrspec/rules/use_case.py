"""Rules that check that a spec has the sets and requirements that its use case needs."""

from collections.abc import Iterator
from typing import NamedTuple

from attrspec.diagnostics import Level
from attrspec.rules.proofs.prover import guarantees
from attrspec.rules.registry import REQUIREMENTS, SETS, rule
from attrspec.spec.design import Comparison, CompoundCondition, Design, JudgedSet, Measure
from attrspec.spec.origin import Violation
from attrspec.spec.use_cases import UseCase
from attrspec.syntax.expressions import Expr


class SetKind(NamedTuple):
    """A kind of set that a use case can list under `needs`."""

    description: str
    rule: str
    usual_evaluator: str


class BoundKind(NamedTuple):
    """A kind of requirement that a use case can list under `requires`."""

    description: str
    template: str
    """The usual requirement, with `{}` for the set."""
    properties: tuple[str, ...]


SET_KINDS = {
    "supports": SetKind("a corroborative set", "needs-corroborative", "entailment"),
    "refutes": SetKind("a `contradiction` set", "needs-contradiction", "contradiction"),
    "exact_match": SetKind("an `exact_match` set", "needs-exact-match", "exact_match"),
    "contributive": SetKind("a contributive set", "needs-contributive", "counterfactual_loss"),
}
BOUND_KINDS = {
    "empty": BoundKind("an empty set", "count({}) == 0", ("count", "coverage")),
    "recall": BoundKind("a bound on recall", "recall({}) >= 0.95", ("recall",)),
    "instability": BoundKind("a bound on instability", "instability({}) <= 0.05", ("instability", "share_instability")),
}


class Need(NamedTuple):
    """One thing that a use case needs from a spec, with the rule that enforces it."""

    key: str
    """A key of the use case's `needs` or `requires`, or else `joined`, `trusted` or `harm`."""
    what: str
    why: str
    rule: str


def needs_of(case: UseCase) -> Iterator[Need]:
    for key, why in case.needs.items():
        scope = " over training or fine-tuning data" if case.training and key == "contributive" else ""
        yield Need(key, SET_KINDS[key].description + scope, why, SET_KINDS[key].rule)
    if case.joined:
        yield Need("joined", "those sets joined on the same training sources", case.joined, "needs-intersection")
    if case.trusted:
        yield Need("trusted", "trusted domains", "a verdict is only as reliable as its sources", "untrusted-domain")
    for key, why in case.requires.items():
        yield Need(key, BOUND_KINDS[key].description, why, "needs-requirement")
    if case.harm:
        what = f"a failure when every unit is {case.harm['name']}"
        yield Need("harm", what, "otherwise a pass says nothing about that harm", "harm-passes")


def sets_for_need(design: Design, need: str) -> list[JudgedSet]:
    """Return the sets whose evaluator is of the kind `need`, which is a key of SET_KINDS."""
    sets = [judged for judged in design.judged if need in judged.evaluator.traits]
    if need == "contributive" and design.use_case.training:
        # A set over an external domain still counts here, because `contributive-domain` reports it.
        domains = design.spec.domains
        return [judged for judged in sets if all(domains[name].kind != "context" for name in judged.facts.domains)]
    return sets


def final_sets(design: Design, need: str) -> list[JudgedSet]:
    """Return the sets that a finding is read from: those that meet the need, and do not only screen for another."""
    sets = sets_for_need(design, need)
    sets = [judged for judged in sets if design.trusted(judged.facts) or not design.use_case.trusted] or sets
    screens = {name for judged in sets for name in judged.facts.reads - {judged.name}}
    return [judged for judged in sets if judged.name not in screens]


def contributive_sets(design: Design) -> list[Expr]:
    """Return the set expressions that the use case's `requires` can apply to."""
    return [
        set_expr
        for set_expr, facts in design.facts.items()
        if "contributive" in facts.traits and (design.trained_on(facts) or not design.use_case.training)
    ]


def requires_bound(design: Design, set_expr: Expr, kind: str, max_error: float = 1) -> bool:
    """Return whether the requirements imply that the set is empty, has recall > 1 - `max_error`, or has instability <
    `max_error`. `kind`, a key of BOUND_KINDS, says which."""
    if kind == "empty":
        return guarantees(design, Comparison(Measure("count", set_expr), "==", 0))
    if kind == "recall":
        return guarantees(design, Comparison(Measure("recall", set_expr), ">", 1 - max_error))
    bounds = tuple(Comparison(Measure(name, set_expr), "<", max_error) for name in BOUND_KINDS[kind].properties)
    return guarantees(design, CompoundCondition("or", bounds))


@rule("needs-corroborative", Level.ERROR, relies_on=SETS)
def needs_corroborative(design: Design) -> Iterator[Violation]:
    """The use case asks which source supports a statement, but no set answers that. `contradiction` alone does not."""
    return _missing_set(design, "supports", suggested_name="supported")


@rule("needs-contributive", Level.ERROR, relies_on=SETS)
def needs_contributive(design: Design) -> Iterator[Violation]:
    """The use case asks which source made the model say something, but no set answers that."""
    name = "memorized" if "exact_match" in design.use_case.needs else "caused"
    return _missing_set(design, "contributive", suggested_name=name)


@rule("needs-exact-match", Level.ERROR, relies_on=SETS)
def needs_exact_match(design: Design) -> Iterator[Violation]:
    """The use case is about verbatim reproduction, but no set uses `exact_match`."""
    return _missing_set(design, "exact_match", suggested_name="copied")


@rule("needs-contradiction", Level.ERROR, relies_on=SETS)
def needs_contradiction(design: Design) -> Iterator[Violation]:
    """The use case must distinguish a false claim from an unverified one, but no set uses `contradiction`."""
    return _missing_set(design, "refutes", suggested_name="refuted")


def _missing_set(design: Design, need: str, suggested_name: str) -> Iterator[Violation]:
    case, kind = design.use_case, SET_KINDS[need]
    if need not in case.needs or sets_for_need(design, need):
        return
    domains = [name for name, domain in design.spec.domains.items() if domain.trained_on or not case.training]
    partners = [judged.name for key in case.needs if case.joined for judged in sets_for_need(design, key)]
    scope = f"within: {partners[0]}" if partners else f"domain: {domains[0] if domains else 'DOMAIN'}"
    wrong_domain = not domains or any("contributive" in judged.facts.traits for judged in design.judged)
    where = " over training or fine-tuning data" if case.training and need == "contributive" and wrong_domain else ""
    message = f"{case.title} needs {kind.description}{where}\n{case.needs[need]}"
    yield Violation(("use_case",), message, f"add `{suggested_name}: {{{scope}, evaluator: {kind.usual_evaluator}}}`")


@rule("needs-intersection", Level.ERROR, relies_on=SETS + REQUIREMENTS)
def needs_intersection(design: Design) -> Iterator[Violation]:
    """The spec has both kinds of set that the use case needs, but no set requires the same training source to be in
    both. Join them with `within` or `and`."""
    case = design.use_case
    sets_by_need = [sets_for_need(design, need) for need in case.needs]
    if not (case.joined and all(sets_by_need)):
        return
    if not any(case.needs.keys() <= facts.traits and design.trained_on(facts) for facts in design.facts.values()):
        kinds = " and ".join(SET_KINDS[need].description for need in case.needs)
        intersection = " and ".join(sets[0].name for sets in sets_by_need)
        message = f"{case.title} needs {kinds} joined on the same training sources\n{case.joined}"
        yield Violation(("use_case",), message, f"put both over the training domain, and add `both: {intersection}`")


@rule("needs-requirement", Level.ERROR, relies_on=SETS + REQUIREMENTS)
def needs_requirement(design: Design) -> Iterator[Violation]:
    """The use case depends on a property of its contributive set, but the requirements do not bound it. All bounds
    must be on the same set. A bound does not count if it is always true, or if an `or` makes it optional. An unfiltered
    set with measured scores has recall 1, and needs no bound on recall. A set that must be empty has to be such a set,
    because it has no recall to measure. Measured scores need no bound on instability if nothing is trained, sampled or
    sent to an endpoint."""
    case = design.use_case
    if not case.requires:
        return
    missing = {set_expr: _missing_bounds(design, set_expr) for set_expr in contributive_sets(design)}
    if not missing:
        return
    required = {measure.set for measure, _ in design.measures}
    closest = min(missing, key=lambda set_expr: (len(missing[set_expr]), set_expr not in required))
    for kind in missing[closest]:
        if kind == "recall" and "empty" in case.requires:
            message = f"{case.title} must measure every source\n{case.requires[kind]}"
            yield Violation(("use_case",), message, search_everything(design, closest))
            continue
        oracle = ", and give the set an `oracle`" if kind == "recall" and not design.facts[closest].oracle else ""
        message = f"{case.title} must require {BOUND_KINDS[kind].description}\n{case.requires[kind]}"
        help = f"add `{BOUND_KINDS[kind].template.format(closest)}` to `require`{oracle}"
        yield Violation(("use_case",), message, help)


def search_everything(design: Design, set_expr: Expr) -> str:
    """Return how to give a set that must be empty a recall of 1. A bound on its recall could never pass."""
    facts = design.facts[set_expr]
    if not facts.filtered:
        return f"measure `{set_expr}` with `counterfactual_loss`, without `method`, `together` or an `oracle`"
    return (
        f"search all of `{facts.domains[0]}` for `{set_expr}`, with no `relevance`, other filter or `oracle`; "
        "its recall is then 1, and needs no bound"
    )


def needs_no_bound(design: Design, set_expr: Expr, kind: str) -> bool:
    """Return whether the set has a recall of 1, or an instability of 0, by construction."""
    facts, spec = design.facts[set_expr], design.spec
    if kind != "instability":
        return kind == "recall" and facts.complete
    model = spec.model
    if not model or model.training or model.endpoint or model.generation.temperature or spec.units.endpoint:
        return False
    return all(use.measured for use in design.scorers if use.role != "oracle" and use.path[1] in facts.reads)


def _missing_bounds(design: Design, set_expr: Expr) -> list[str]:
    kinds = [kind for kind in design.use_case.requires if not needs_no_bound(design, set_expr, kind)]
    return [kind for kind in kinds if not requires_bound(design, set_expr, kind)]
