"""Monotonicity analysis: whether a change makes each set gain or lose pairs, and so which bounds get easier to meet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from attrspec.review.diff.changes import Assessment, Mark, neutral, stronger, weaker
from attrspec.rules.proofs.prover import Goal, prover_of
from attrspec.rules.use_case import sets_for_need
from attrspec.spec.design import (
    CombinedSet,
    Comparison,
    CompoundCondition,
    Design,
    JudgedSet,
    Measure,
    RankingStage,
    iter_comparisons,
)
from attrspec.spec.properties import PROPERTIES, SIZE_PROPERTIES
from attrspec.syntax.expressions import Expr

_LOWER_IS_BETTER = ("instability", "share_instability", "inconsistency")


class Effect(NamedTuple):
    """What a change to the spec can do to a set, for any data."""

    gains: bool = False
    loses: bool = False
    filters: bool = False
    """Whether the search changes, so that the evaluator sees different candidates."""
    reranks: bool = False
    """Whether a pair that stays can get a different relevance."""
    rescores: bool = False
    """Whether a pair that stays can get a different score from the evaluator."""
    regroups: bool = False
    """Whether other sources may be read together. Then `gains` and `loses` hold for units, but not for each pair."""

    def __or__(self, other: "Effect") -> "Effect":
        return Effect(*(left or right for left, right in zip(self, other, strict=True)))

    @property
    def changes_pairs(self) -> bool:
        return self.gains or self.loses

    @property
    def on_pairs(self) -> "Effect":
        """The effect where it matters which sources a unit has, and not only whether it has one."""
        return self._replace(gains=True, loses=True) if self.regroups else self


GAINS, LOSES = Effect(gains=True), Effect(loses=True)
UNKNOWN = Effect(gains=True, loses=True, reranks=True, rescores=True)


def effect_of_candidates(effect: Effect, judged: JudgedSet, rankings: Sequence[RankingStage]) -> Effect:
    """Return the effect on a set of an effect on its candidates, which still have to pass `rankings` and the evaluator.

    The direction is lost if a new candidate can push another out of a `top`, or can change the others' scores.
    """
    effect = Effect(effect.on_pairs.gains, effect.on_pairs.loses, reranks=effect.reranks and not rankings)
    if not effect.changes_pairs:
        return effect
    use = judged.evaluator
    # An estimated removal effect is fitted to, or shares its retraining with, the other candidates.
    interact = use.declaration.cost == "intervention" and not use.measured
    effect = UNKNOWN if interact or any(ranking.top for ranking in rankings) else effect
    return effect._replace(filters=True, regroups=use.reads_jointly)


def _propagate(design: Design, direct_effects: Mapping[str, Effect]) -> dict[str, Effect]:
    """Return the effect on every set, given the direct effects on some."""
    effects: dict[str, Effect] = {}
    for name, named_set in design.sets.items():
        effect = direct_effects.get(name, Effect())
        if isinstance(named_set, CombinedSet):
            effect |= _effect_on(named_set.expression, effects)
        elif isinstance(named_set.scope, Expr):
            effect |= effect_of_candidates(_effect_on(named_set.scope, effects), named_set, named_set.rankings)
        effects[name] = effect
    return effects


def _effect_on(set_expr: Expr, effects: Mapping[str, Effect]) -> Effect:
    if set_expr.kind == "name":
        return effects[set_expr.text]
    left, right = (_effect_on(arg, effects) for arg in set_expr.args)
    if set_expr.kind in ("-", "and"):
        left, right = left.on_pairs, right.on_pairs
    if set_expr.kind in ("-", "unless"):
        return left | Effect(gains=right.loses, loses=right.gains, filters=right.filters)
    # A pair that enters or leaves the left side of an `or` switches between the two sides' scores.
    switches = set_expr.kind == "or" and left.changes_pairs
    return left | right | Effect(reranks=switches, rescores=switches)


class SetBound(NamedTuple):
    """A lower or an upper bound on a property of a set."""

    set_expr: Expr
    property: str
    is_lower: bool
    requirement: str
    """The requirement's text, or "" for a bound that only the use case's finding implies."""
    is_two_sided: bool = False
    """Whether it is one side of an `==` or `!=`, which no change makes easier or harder for all data."""


class BoundAnalysis:
    """Decides whether effects on the sets make the old design's bounds easier or harder to meet."""

    def __init__(self, old: Design, new: Design) -> None:
        self.old, self.new = old, new
        required = list(_required_bounds(old))
        self.all = [*required, *_implied_bounds(old, required)]

    def depending_on(self, name: str) -> list[SetBound]:
        return [bound for bound in self.all if name in self.old.facts[bound.set_expr].reads]

    def assess(self, direct_effects: Mapping[str, Effect]) -> Assessment:
        """Return the worst assessment of any bound, given the direct effects of a change on the named sets."""
        effects = _propagate(self.old, direct_effects)
        affected = [(bound, effect) for bound in self.all if any(effect := _effect_on(bound.set_expr, effects))]
        assessments = [assessment for bound, effect in affected if (assessment := self._assess_bound(bound, effect))]
        if assessments:
            return min(assessments, key=lambda assessment: list(Mark).index(assessment.mark))
        if any(effect.changes_pairs for _, effect in affected):
            return neutral("the requirements limit both false and missed pairs, and both are still measured")
        return neutral("no requirement depends on it")

    def _assess_bound(self, bound: SetBound, effect: Effect) -> Assessment | None:
        set_expr, name, is_lower, requirement, _ = bound
        if name in SIZE_PROPERTIES:
            effect = effect.on_pairs if requirement and name in ("count", "valid_coverage") else effect
            is_easier = effect.gains if is_lower else effect.loses
            return self._explain(bound, effect, is_easier) if effect.changes_pairs else None
        if name == "regressions" and effect.changes_pairs:
            # Losing pairs is no safer than gaining them: a unit with no source in the baseline cannot lose one.
            return weaker(f"`{set_expr}` can change in the baseline too, so `{requirement}` may be easier to meet")
        if name == "regressions":
            return None
        requires_bad_value = is_lower == (name in _LOWER_IS_BETTER)
        if requires_bad_value or {"relevancy": effect.reranks, "share_instability": effect.rescores}.get(name):
            return weaker(f"the pairs or scores of `{set_expr}` can change, so `{requirement}` may be easier to meet")
        if not effect.changes_pairs:
            return None
        if name == "recall" and effect.filters:
            if effect.loses:
                return weaker(f"the search for `{set_expr}` can miss more, and its recall matters: `{requirement}`")
            return stronger(f"the search for `{set_expr}` misses less, and its recall matters: `{requirement}`")
        # Trading precision for recall, or the reverse, is harmless while the other one is still bounded.
        is_trade_off = not (effect.gains and effect.loses) and not (name == "relevancy" and effect.filters)
        if is_trade_off and self._has_opposing_bound(bound):
            return None
        return self._explain(bound, effect, is_easier=effect.gains if name == "recall" else effect.loses)

    def _has_opposing_bound(self, bound: SetBound) -> bool:
        """Return whether the new design rules out the trivial way to meet the bound.

        For recall, that is to accept every pair. For the other shares, it is to accept almost none.
        """
        names = ("precision",) if bound.property == "recall" else (*SIZE_PROPERTIES, "recall")
        opposing = [Comparison(Measure(name, bound.set_expr), ">", 0) for name in names]
        if bound.property == "recall":
            opposing.append(Comparison(Measure("coverage", bound.set_expr), "<", 1))
            opposing.append(Comparison(Measure("count", bound.set_expr), "==", 0))
        # A share of pairs passes only if there is a pair, but a single pair is no opposing bound.
        properties = {comparison.measure.property for comparison in opposing}
        prover = prover_of(self.new)
        premises = [
            prover.goal(part.condition)
            for part in self.new.conjuncts
            if all(measure.property in properties for measure, _, _ in iter_comparisons(part.condition))
        ]
        old_sets = prover.sets_of(self.old, share_names=True)
        return prover.implies(premises, Goal(old_sets, CompoundCondition("or", tuple(opposing))))

    def _explain(self, bound: SetBound, effect: Effect, is_easier: bool) -> Assessment:
        both_ways = effect.gains and effect.loses
        direction = "gain and lose" if both_ways else "only gain" if effect.gains else "only lose"
        if bound.is_two_sided:
            result = f"`{bound.requirement}` may now hold where it did not"
        elif bound.requirement:
            verb = "may be" if both_ways else "is"
            result = f"`{bound.requirement}` {verb} {'easier' if is_easier else 'harder'} to meet"
        elif bound.is_lower:
            result = f"a statement {'may need less' if is_easier else 'needs more'} evidence to count as supported"
        else:
            result = f"the finding of {self.old.use_case.title} {'can miss more' if is_easier else 'misses less'}"
        return (weaker if is_easier else stronger)(f"`{bound.set_expr}` can {direction} pairs, so {result}")


def _required_bounds(design: Design) -> Iterator[SetBound]:
    for requirement in design.requirements:
        for (name, set_expr, _), relation, value in iter_comparisons(requirement.condition):
            if relation not in ("==", "!="):
                sides = [">" in relation]
            elif value == 0:
                sides = [relation == "!="]
            elif value == PROPERTIES[name].high:
                sides = [relation == "=="]
            else:
                # Inside the property's range, `==` and `!=` act as both a lower and an upper bound.
                sides = [True, False]
            for is_lower in sides:
                if set_expr:
                    yield SetBound(set_expr, name, is_lower, requirement.text, is_two_sided=len(sides) == 2)


def _implied_bounds(design: Design, required: list[SetBound]) -> Iterator[SetBound]:
    """Yield a bound for each set that the use case needs and no requirement bounds.

    The risk in a supporting set is a false positive, so gaining pairs is weaker. In any other set it is a miss.
    """
    case = design.use_case
    for need in case.needs:
        properties = (
            ("recall",) if need == "contributive" and "recall" in case.requires else (*SIZE_PROPERTIES, "recall")
        )
        bounded = [design.facts[bound.set_expr] for bound in required if bound.property in properties]
        for judged in sets_for_need(design, need):
            if not any(judged.name in facts.reads for facts in bounded):
                is_lower = need == "supports" and not case.joined
                yield SetBound(Expr("name", judged.name), "count", is_lower, requirement="")
