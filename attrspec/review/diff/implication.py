"""Implication between the requirements, set expressions and `where` conditions of two designs.

The tests are sound but incomplete: False means only that the implication could not be proved.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

from attrspec.review.diff.canonical import Difference, scope_of
from attrspec.review.diff.changes import Assessment, neutral, stronger, weaker
from attrspec.rules.logic import OPERATORS, guarantees, negated, satisfiable
from attrspec.rules.use_case import BOUND_KINDS
from attrspec.spec.design import (
    TESTED,
    CombinedSet,
    Comparison,
    CompoundCondition,
    Condition,
    Design,
    JudgedSet,
    Measure,
    Requirement,
    is_tested_bound,
    iter_comparisons,
)
from attrspec.spec.properties import MIN_TESTED
from attrspec.syntax.expressions import Expr, parse_expression

SubsetTest: TypeAlias = Callable[[Expr, Expr], bool]


class RequirementDiff:
    """Compares the requirements of two designs, after splitting each at its top-level `and`s."""

    def __init__(self, old: Design, new: Design, is_subset: SubsetTest) -> None:
        self.is_subset = is_subset
        self.aliases = {
            Expr("name", name): named_set.expression
            for design, counterpart in ((old, new), (new, old))
            for name, named_set in design.sets.items()
            if isinstance(named_set, CombinedSet)
            and name not in counterpart.sets
            and not design.spec.attributions[name].oracle
        }
        """The names that only one design gives to a set expression."""
        self.old, self.new = (
            [part for whole in design.requirements for part in self._split(parse_expression(whole.text), whole)]
            for design in (old, new)
        )
        self.lost = [requirement for requirement in self.old if not self._follows(requirement, self.new)]
        had_default = bool(old.requirements) and not old.has_tested_bound
        is_lowered = had_default and not guarantees(new, Comparison(TESTED, ">=", MIN_TESTED))
        self.lower_tested = [bound for bound in self.new if is_lowered and is_tested_bound(bound.condition)]
        """The new bounds on `tested` that replace its default minimum with a lower one."""

    def changes(self) -> Iterator[tuple[Difference, Assessment]]:
        removed = [old for old in self.old if not self._has_equivalent(old, self.new)]
        added = [new for new in self.new if new not in self.lower_tested and not self._has_equivalent(new, self.old)]
        for new in self.lower_tested:
            reason = f"it replaces the default minimum of {MIN_TESTED}, so a run can pass with fewer records tested"
            yield Difference(new.path, None, new.text), weaker(reason)
        stricter = [new for new in added if not self._follows(new, self.old)]
        replacements = [_likely_replacement(old, added) for old in removed]
        for old, replacement in zip(removed, replacements, strict=True):
            if old in self.lost and replacement:
                assessment = weaker("the new requirements allow a run that the old one fails")
            elif old in self.lost:
                assessment = weaker("it is no longer required")
            elif replacement in stricter:
                assessment = stronger("the new requirements imply the old one, and are stricter")
            else:
                assessment = neutral("the new requirements still imply it")
            path = replacement.path if replacement else ("require",)
            yield Difference(path, old.text, replacement and replacement.text), assessment
        for new in added:
            if new not in replacements:
                redundant = neutral("the old requirements already implied it")
                yield Difference(new.path, None, new.text), stronger("it is new") if new in stricter else redundant

    def _split(self, expr: Expr, requirement: Requirement) -> Iterator[Requirement]:
        if isinstance(requirement.condition, CompoundCondition) and requirement.condition.operator == "and":
            for arg, part in zip(expr.args, requirement.condition.parts, strict=True):
                yield from self._split(arg, requirement._replace(condition=part))
        else:
            yield Requirement(str(expr), self._normalize(requirement.condition), requirement.path)

    def _normalize(self, condition: Condition) -> Condition:
        if isinstance(condition, CompoundCondition):
            return condition._replace(parts=tuple(map(self._normalize, condition.parts)))
        return condition._replace(measure=self.normalize_measure(condition.measure))

    def normalize_measure(self, measure: Measure) -> Measure:
        """Expand aliases and reformat numbers, so that both designs write the same measure in the same way."""
        name, set_expr, argument = measure
        while set_expr and set_expr in self.aliases:
            set_expr = self.aliases[set_expr]
        if argument and argument.number is not None:
            argument = Expr("number", repr(argument.number))
        return Measure(name, set_expr, argument)

    def _has_equivalent(self, requirement: Requirement, candidates: Sequence[Requirement]) -> bool:
        return any(candidate.condition == requirement.condition for candidate in candidates) or any(
            self._follows(requirement, [candidate]) and self._follows(candidate, [requirement])
            for candidate in candidates
        )

    def _follows(self, conclusion: Requirement, premises: Sequence[Requirement]) -> bool:
        conditions = [premise.condition for premise in premises]
        if conclusion.condition in conditions:
            return True
        measures = dict.fromkeys(measure for condition in conditions for measure, _, _ in iter_comparisons(condition))
        pairs = product(iter_comparisons(conclusion.condition), measures)
        axioms = [axiom for comparison, measure in pairs for axiom in self._subset_axioms(comparison, measure)]
        return not satisfiable([*conditions, *axioms, negated(conclusion.condition)])

    def _subset_axioms(self, comparison: Comparison, related: Measure) -> Iterator[Condition]:
        """Yield, at the comparison's bound, that a subset's count or coverage never exceeds its superset's."""
        measure = comparison.measure
        if measure == related or measure.property != related.property or related.property not in ("count", "coverage"):
            return
        for part, whole in ((measure, related), (related, measure)):
            if part.set and whole.set and self.is_subset(part.set, whole.set):
                for relation in (">", ">="):
                    part_exceeds = Comparison(part, relation, comparison.bound)
                    yield CompoundCondition("or", (negated(part_exceeds), part_exceeds._replace(measure=whole)))


def _likely_replacement(old: Requirement, added: Sequence[Requirement]) -> Requirement | None:
    """Return the added requirement with the same measure, or else the same bound, or else a related property."""

    def similarity(new: Requirement) -> tuple[bool, ...]:
        pairs = list(product(iter_comparisons(old.condition), iter_comparisons(new.condition)))
        same_direction = any(a.measure == b.measure and a.operator[0] == b.operator[0] for a, b in pairs)
        same_measure = any(a.measure == b.measure for a, b in pairs)
        same_bound = any(a.measure.property == b.measure.property and a[1:] == b[1:] for a, b in pairs)
        properties = ({a.measure.property, b.measure.property} for a, b in pairs if a.measure.set == b.measure.set)
        related = any(both <= {*kind.properties} for both in properties for kind in BOUND_KINDS.values())
        return same_direction, same_measure, same_bound, related

    return max((new for new in added if any(similarity(new))), key=similarity, default=None)


def _with_and_or(base_case: Callable[[Expr, Expr, SubsetTest], bool]) -> SubsetTest:
    """Return a subset test that decomposes `and` and `or`, and leaves all other expressions to `base_case`."""

    @cache
    def is_subset(part: Expr, whole: Expr) -> bool:
        if part == whole:
            return True
        if part.kind == "or":
            return all(is_subset(arg, whole) for arg in part.args)
        if whole.kind == "and":
            return all(is_subset(part, arg) for arg in whole.args)
        return (
            (part.kind == "and" and any(is_subset(arg, whole) for arg in part.args))
            or (whole.kind == "or" and any(is_subset(part, arg) for arg in whole.args))
            or base_case(part, whole, is_subset)
        )

    return is_subset


def subset_test(old: Design, new: Design) -> SubsetTest:
    """Return a subset test for set expressions. A name in both designs means the new set, whose own changes are
    assessed separately."""
    sets = {Expr("name", name): named_set for name, named_set in {**old.sets, **new.sets}.items()}

    def base_case(part: Expr, whole: Expr, is_subset: SubsetTest) -> bool:
        part_set, whole_set = sets.get(part), sets.get(whole)
        if isinstance(part_set, CombinedSet):
            return is_subset(part_set.expression, whole)
        if isinstance(whole_set, CombinedSet):
            return is_subset(part, whole_set.expression)
        if isinstance(part_set, JudgedSet):
            return is_subset(scope_of(part_set), whole)
        if part.kind not in ("-", "unless"):
            return False
        # `unless` removes at least the pairs that `-` does.
        starts_smaller = whole.kind in ("-", part.kind) and is_subset(part.args[0], whole.args[0])
        return (starts_smaller and is_subset(whole.args[1], part.args[1])) or is_subset(part.args[0], whole)

    recursive_test = _with_and_or(base_case)

    def safe_test(part: Expr, whole: Expr) -> bool:
        try:
            return recursive_test(part, whole)
        except RecursionError:  # A chain of hundreds of sets is too deep to prove anything about.
            return False

    return safe_test


def condition_implies(narrow: Expr, wide: Expr) -> bool:
    """Return whether one `where` condition implies another. Both must be normalized by `CanonicalFormula`."""
    return _with_and_or(_comparison_implies)(narrow, wide)


class _ConstantTest(NamedTuple):
    """A comparison of one operand with constants, such as `source.n > 1` or `source.lang in ["en", "fr"]`."""

    operand: Expr
    constants: tuple[Expr, ...]
    accepts: Callable[[Any], bool]


def _comparison_implies(narrow: Expr, wide: Expr, implies: SubsetTest) -> bool:
    """Decide the implication by trying a value at every constant, and one in every gap."""
    if narrow.kind == wide.kind == "not":
        return implies(wide.args[0], narrow.args[0])
    premise, conclusion = _as_constant_test(narrow), _as_constant_test(wide)
    if not (premise and conclusion and premise.operand == conclusion.operand):
        return False
    constants = [*premise.constants, *conclusion.constants]
    if len({constant.kind for constant in constants}) != 1:
        return False
    values = sorted(map(_constant_value, constants))
    if constants[0].kind == "text":
        points = [*values, None]
    else:
        points = [float("-inf"), *values, *(low / 2 + high / 2 for low, high in pairwise(values)), float("inf")]
    return all(conclusion.accepts(point) for point in points if premise.accepts(point))


def _as_constant_test(expr: Expr) -> _ConstantTest | None:
    if expr.kind in ("in", "not in") and expr.args[1].kind == "sequence":
        values = [_constant_value(item) for item in expr.args[1].args]
        if None not in values:
            return _ConstantTest(expr.args[0], expr.args[1].args, lambda x: (x in values) == (expr.kind == "in"))
    if expr.kind in OPERATORS:
        compare, (left, right) = OPERATORS[expr.kind], map(_constant_value, expr.args)
        orders_text = expr.kind not in ("==", "!=") and any(arg.kind == "text" for arg in expr.args)
        if right is not None and not orders_text:
            return _ConstantTest(expr.args[0], expr.args[1:], lambda x: compare(x, right))
        if left is not None and not orders_text:
            return _ConstantTest(expr.args[1], expr.args[:1], lambda x: compare(left, x))
    return None


def _constant_value(expr: Expr) -> Any:
    if expr.kind == "date":
        return date.fromisoformat(expr.text).toordinal()
    return expr.text if expr.kind == "text" else expr.number
