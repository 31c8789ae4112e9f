"""Assesses the changes to the requirements, by whether each version's requirements imply the other's."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from attrspec.review.diff.canonical import Difference
from attrspec.review.diff.changes import Assessment, neutral, stronger, weaker
from attrspec.rules.proofs.prover import Goal, prover_of
from attrspec.rules.use_case import BOUND_KINDS
from attrspec.spec.design import TESTED, Comparison, Design, Requirement, is_tested_bound, iter_comparisons
from attrspec.spec.properties import MIN_TESTED
from attrspec.syntax.expressions import Expr

_RELATED_PROPERTIES = {name: kind for kind, bound in BOUND_KINDS.items() for name in bound.properties}


class _Part(NamedTuple):
    requirement: Requirement
    goal: Goal


class RequirementDiff:
    """Compares the requirements of two designs, after splitting each at its top-level `and`s.

    A name in both designs means the new set, whose own changes are assessed separately.
    """

    def __init__(self, old: Design, new: Design) -> None:
        self._prover = prover = prover_of(new)
        self._old_sets = prover.sets_of(old, share_names=True)
        self._old, self._new = (
            [_Part(part, Goal(sets, part.condition)) for part in sets.design.conjuncts]
            for sets in (self._old_sets, prover.sets)
        )
        self.lost = [part.requirement for part in self._old if not self._follows(part, self._new)]
        """The old requirements that are not proved to follow from the new ones."""
        had_default = bool(old.requirements) and not old.has_tested_bound
        minimum = prover.goal(Comparison(TESTED, ">=", MIN_TESTED))
        is_lowered = had_default and new.has_tested_bound and not prover.implies(prover.passing, minimum)
        self._lower_tested = [part for part in self._new if is_lowered and is_tested_bound(part.goal.condition)]
        """The new bounds on `tested` that replace its default minimum with a lower one."""

    def is_subset(self, part: Expr, whole: Expr) -> bool:
        """Return whether it is proved that one set expression or `domain` node has only pairs that another has."""
        return self._prover.is_empty(Expr("-", "", (part, whole)), self._old_sets)

    def changes(self) -> Iterator[tuple[Difference, Assessment]]:
        for bound, _ in self._lower_tested:
            reason = f"it replaces the default minimum of {MIN_TESTED}, so a run can pass with fewer records tested"
            yield Difference(bound.path, None, bound.text), weaker(reason)
        old_conditions, new_conditions = ({part.goal.condition for part in parts} for parts in (self._old, self._new))
        removed = [part for part in self._old if part.goal.condition not in new_conditions]
        added = [part for part in self._new if part.goal.condition not in old_conditions]
        replacements = _likely_replacements(removed, [part for part in added if part not in self._lower_tested])
        for old, new in zip(removed, replacements, strict=True):
            if new and self._follows(old, [new]) and self._follows(new, [old]):
                continue
            if old.requirement in self.lost:
                assessment = weaker(
                    "the new requirements may pass where it fails" if new else "it is no longer required"
                )
            elif new and not self._follows(new, self._old):
                assessment = stronger("the new requirements imply the old one, and are stricter")
            else:
                assessment = neutral("the new requirements still imply it")
            path, text = (new.requirement.path, new.requirement.text) if new else (("require",), None)
            yield Difference(path, old.requirement.text, text), assessment
        for part in added:
            if part not in replacements and part not in self._lower_tested:
                is_redundant = self._follows(part, self._old)
                assessment = (
                    neutral("the old requirements already implied it") if is_redundant else stronger("it is new")
                )
                yield Difference(part.requirement.path, None, part.requirement.text), assessment

    def _follows(self, conclusion: _Part, premises: Sequence[_Part]) -> bool:
        goals = [premise.goal for premise in premises]
        is_repeated = any(goal.condition == conclusion.goal.condition for goal in goals)
        return is_repeated or self._prover.implies(goals, conclusion.goal)


def _likely_replacements(removed: Sequence[_Part], added: Sequence[_Part]) -> list[_Part | None]:
    """Match each removed requirement with an added one that has the same measure, bound or set, if there is one.

    Among equally similar ones it takes the nearest in position, because an edit usually keeps the order.
    """

    def features(part: _Part) -> list[set[object]]:
        comparisons = list(iter_comparisons(part.goal.condition))
        return [
            {(measure, operator[0]) for measure, operator, _ in comparisons},
            {measure for measure, _, _ in comparisons},
            {(measure.property, operator, bound) for measure, operator, bound in comparisons},
            {(_RELATED_PROPERTIES.get(name, name), pairs) for (name, pairs, _), _, _ in comparisons},
        ]

    best: dict[int, tuple[list[int], int, int]] = {}
    for (old, old_features), (new, new_features) in product(*(enumerate(map(features, p)) for p in (removed, added))):
        shared = [len(left & right) for left, right in zip(old_features, new_features, strict=True)]
        if any(shared):
            best[old] = max(best.get(old, ([], 0, 0)), (shared, -abs(old - new), new))
    return [added[best[index][2]] if index in best else None for index in range(len(removed))]
