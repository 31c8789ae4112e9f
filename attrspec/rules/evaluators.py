"""Rules for a set's `evaluator`, `cutoff` and `oracle`."""

import os
from collections.abc import Iterator

from attrspec.diagnostics import Level
from attrspec.rules.registry import ORACLES, REQUIREMENTS, SETS, rule
from attrspec.rules.use_case import contributive_sets, requires_bound
from attrspec.spec.design import Design, ScorerUse
from attrspec.spec.origin import Violation
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr

_CHANCE_CUTOFF = 0.55


@rule("not-an-evaluator", Level.ERROR)
def not_an_evaluator(design: Design) -> Iterator[Violation]:
    """A similarity, `tracin`, `self_influence` or `saliency` is used as an evaluator or an oracle. These can rank
    sources, but do not show that a source supports a unit, or what would happen without it."""
    for use in design.scorers:
        if use.role != "relevance" and use.declaration.family == "relevance":
            evaluator = "counterfactual_loss" if use.declaration.needs else "entailment"
            message = f"`{use.name}` is a relevance function, not an evaluator\n{use.declaration.caveat}"
            help = f"filter with `relevance: {{function: {use.name}, top: 3}}`, and evaluate with `{evaluator}`"
            yield Violation((*use.path, "kind"), message, help)


@rule("estimated-erasure", Level.ERROR, relies_on=SETS + REQUIREMENTS, opt_in=True)
def estimated_erasure(design: Design) -> Iterator[Violation]:
    """The set that must be empty has estimated scores, which can miss an effect that retraining would show. It uses
    `influence`, `exposure`, a `method` other than `leave_out`, `together` above 1, or `remove: candidates`."""
    candidates = _required_empty(design) or contributive_sets(design)
    required = {measure.set for measure, _ in design.measures}
    for set_expr in [candidate for candidate in candidates if candidate in required] or candidates:
        facts = design.facts[set_expr]
        if "measured contributive" in facts.traits:
            continue
        for judged in design.judged:
            use = judged.evaluator
            if judged.name in facts.reads and use.declaration.family == "contributive" and not use.measured:
                key = "together" if use.options.get("method") == "leave_out" else "method"
                why = "an estimate can miss an effect that retraining would show"
                help = "use `counterfactual_loss` with `method: leave_out`, and no `together`"
                if "membership" in use.traits:
                    why = f"`{use.name}` can find a trace of a row, but unlearning can hide one from it"
                elif use.options.get("remove") == "candidates":
                    key, help = "remove", "write `remove: domain`"
                message = f"the erasure verdict depends on `{judged.name}`, whose scores are estimated\n{why}"
                yield Violation((*use.path, key), message, help)


@rule("membership-as-cause", Level.ERROR)
def membership_as_cause(design: Design) -> Iterator[Violation]:
    """The use case asks what caused an output, and `exposure` is an evaluator or an oracle. It shows that the model has
    learned a row, and its score is the same for every output. It can only confirm a match, as in a memorization
    audit."""
    case = design.use_case
    if "contributive" not in case.needs or case.is_private:
        return
    for use in design.scorers:
        if "membership" in use.traits and use.role != "relevance":
            message = (
                f"{case.title} asks what caused an output, and `{use.name}` does not read the output\n"
                "any row that the model has learned would be blamed for every unit"
            )
            yield Violation((*use.path, "kind"), message, "use `influence` or `counterfactual_loss`")


@rule("chance-match", Level.WARNING)
def chance_match(design: Design) -> Iterator[Violation]:
    """`near_match` has a cutoff that unrelated texts reach, as some span of a large corpus is close to any phrase."""
    for use in design.scorers:
        if "approximate" in use.traits and 0 < (use.cutoff or 0) <= _CHANCE_CUTOFF:
            message = f"`{use.name}` has a cutoff of {use.cutoff:g}\nunrelated texts come that close by chance"
            path = (*use.path, "cutoff") if use.role == "oracle" else (*use.path[:-1], "cutoff")
            yield Violation(path, message, f"remove it to use the default, {use.declaration.default_cutoff:g}")


def _required_empty(design: Design) -> list[Expr]:
    """Return the contributive sets that are empty in every passing run."""
    return [set_expr for set_expr in contributive_sets(design) if requires_bound(design, set_expr, "empty")]


@rule("cutoff-range", Level.ERROR)
def cutoff_range(design: Design) -> Iterator[Violation]:
    """A cutoff is above the evaluator's range, so no pair passes, or at or below its minimum, so every pair passes."""
    for use in design.scorers:
        low, high = use.declaration.range
        if use.cutoff is not None and not low < use.cutoff <= high:
            effect = "no pair can reach it" if use.cutoff > high else "every pair passes it"
            message = f"the cutoff is {use.cutoff:g}, but `{use.name}` scores from {low:g} to {high:g}\n{effect}"
            path = (*use.path, "cutoff") if use.role == "oracle" else (*use.path[:-1], "cutoff")
            yield Violation(path, message, f"remove it to use the default, {use.declaration.default_cutoff:g}")


@rule("missing-oracle", Level.ERROR, waivable=False, relies_on=ORACLES)
def missing_oracle(design: Design) -> Iterator[Violation]:
    """Precision, recall and valid coverage are measured against an oracle, but the set has none."""
    for measure, requirement in design.measures:
        facts = design.facts[measure.set] if measure.set else None
        has_full_recall = facts and facts.complete and measure.property == "recall"
        if facts and PROPERTIES[measure.property].oracle and not facts.oracle and not has_full_recall:
            message = f"`{measure}` has no oracle\nthere is no ground truth to measure it against"
            help = f"give `{measure.set}` one, such as `oracle: {{kind: labels, path: reviewed.csv}}`"
            yield Violation(requirement.path, message, help, word=measure.property)


@rule("circular-oracle", Level.ERROR, relies_on=SETS + REQUIREMENTS + ORACLES)
def circular_oracle(design: Design) -> Iterator[Violation]:
    """A set's oracle is its own evaluator, which always agrees with itself. This is allowed only if the scores are
    measured, not estimated, and only to find the recall that a filter loses. A `judge` with `unsure_below` counts as
    `entailment` too."""
    for set_expr, facts in design.facts.items():
        oracle = facts.oracle
        evaluators = [judged.evaluator for judged in design.judged if judged.name in facts.reads]
        evaluators += [use.first_checker for use in evaluators if use.first_checker]
        if oracle and oracle.first_checker and any(use.name == oracle.first_checker.name for use in evaluators):
            message = "the oracle leaves claims to `entailment`, which it is meant to check"
            yield Violation((*oracle.path, "unsure_below"), message, "remove `unsure_below` from the oracle")
            continue
        if not oracle or not any(_scorer_identity(use) == _scorer_identity(oracle) for use in evaluators):
            continue
        properties = {measure.property for measure, _ in design.measures if measure.set == set_expr}
        if not oracle.measured or any(PROPERTIES[name].oracle for name in properties - {"recall"}):
            message = f"`{oracle.name}` is its own oracle\nit would accept every pair that it chose"
            yield Violation((*oracle.path, "kind"), message, "use `labels`, another evaluator or another model")


def _scorer_identity(use: ScorerUse) -> object:
    """Return a value that is equal for scorers that differ only in how a path is written or in a model's revision."""
    names = {key: os.path.normpath(use.options[key]) for key in ("path", "model") if use.options.get(key)}
    return use.name, {**use.options, "complete": None, **{key: name.partition("@")[0] for key, name in names.items()}}
