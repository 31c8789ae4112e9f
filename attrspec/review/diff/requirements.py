"""Which requirements of one design follow from those of the other."""

from collections.abc import Iterator, Sequence

from attrspec.review.diff.changes import Judgement, neutral, stronger, weaker
from attrspec.review.diff.containment import Within
from attrspec.review.diff.outline import Difference
from attrspec.rules.guarantees import DEMANDS
from attrspec.rules.logic import guarantees, negated, satisfiable
from attrspec.spec.design import (
    TESTED,
    CombinedSet,
    Comparison,
    Condition,
    Design,
    Junction,
    Measure,
    Requirement,
    comparisons,
    is_tested_bound,
)
from attrspec.spec.properties import MIN_TESTED
from attrspec.syntax.expressions import Expr, parse_expression


class Requirements:
    """Those of both designs, each cut at its `and`s."""

    def __init__(self, old: Design, new: Design, subset: Within) -> None:
        self.subset = subset
        self.aliases = {
            Expr("name", name): found.expression
            for design, other in ((old, new), (new, old))
            for name, found in design.sets.items()
            if isinstance(found, CombinedSet) and name not in other.sets and not design.spec.attributions[name].oracle
        }
        self.old, self.new = (
            [own for line in design.requirements for own in self._parts(parse_expression(line.text), line)]
            for design in (old, new)
        )
        self.lost = [line for line in self.old if not self._follows(line, self.new)]
        had_default = bool(old.requirements) and not old.has_tested_bound
        relaxes = had_default and not guarantees(new, Comparison(TESTED, ">=", MIN_TESTED))
        self.relaxing = [line for line in self.new if relaxes and is_tested_bound(line.condition)]
        """The new bounds on `tested` that replace its default minimum with a lower one."""

    def changes(self) -> Iterator[tuple[Difference, Judgement]]:
        went = [line for line in self.old if not self._has(self.new, line)]
        came = [line for line in self.new if line not in self.relaxing and not self._has(self.old, line)]
        for line in self.relaxing:
            what = f"it replaces the default minimum of {MIN_TESTED}, so a run can pass with fewer records tested"
            yield Difference(line.path, None, line.text), weaker(what)
        gained = [line for line in came if not self._follows(line, self.old)]
        successors = [_successor(line, came) for line in went]
        for line, successor in zip(went, successors, strict=True):
            if line in self.lost:
                what = (
                    "the new requirements allow a run that this one fails" if successor else "it is no longer required"
                )
                judgement = weaker(what)
            elif successor in gained:
                judgement = stronger("the old requirement follows from the new ones, which ask more")
            else:
                judgement = neutral("it still follows from the requirements")
            path = successor.path if successor else ("require",)
            yield Difference(path, line.text, successor and successor.text), judgement
        for line in came:
            if line not in successors:
                implied = neutral("it followed from the old requirements already")
                yield Difference(line.path, None, line.text), stronger("it is new") if line in gained else implied

    def _parts(self, expr: Expr, line: Requirement) -> Iterator[Requirement]:
        if isinstance(line.condition, Junction) and line.condition.operator == "and":
            for arg, part in zip(expr.args, line.condition.parts, strict=True):
                yield from self._parts(arg, line._replace(condition=part))
        else:
            yield Requirement(str(expr), self._plain(line.condition), line.path)

    def _plain(self, condition: Condition) -> Condition:
        if isinstance(condition, Junction):
            return condition._replace(parts=tuple(map(self._plain, condition.parts)))
        return condition._replace(measure=self.spelt(condition.measure))

    def spelt(self, measure: Measure) -> Measure:
        """With one spelling in both designs."""
        name, pairs, argument = measure
        while pairs and pairs in self.aliases:
            pairs = self.aliases[pairs]
        if argument and argument.number is not None:
            argument = Expr("number", repr(argument.number))
        return Measure(name, pairs, argument)

    def _has(self, lines: Sequence[Requirement], line: Requirement) -> bool:
        """Whether one of them says the same."""
        return any(own.condition == line.condition for own in lines) or any(
            self._follows(line, [own]) and self._follows(own, [line]) for own in lines
        )

    def _follows(self, line: Requirement, lines: Sequence[Requirement]) -> bool:
        given = [own.condition for own in lines]
        if line.condition in given:
            return True
        measures = dict.fromkeys(found.measure for condition in given for found in comparisons(condition))
        known = [fact for found in comparisons(line.condition) for own in measures for fact in self._ties(found, own)]
        return not satisfiable([*given, *known, negated(line.condition)])

    def _ties(self, found: Comparison, other: Measure) -> Iterator[Condition]:
        """A part of a set has no more pairs, and covers no more units, than the whole."""
        measure = found.measure
        if measure == other or measure.property != other.property or other.property not in ("count", "coverage"):
            return
        for part, whole in ((measure, other), (other, measure)):
            if part.set and whole.set and self.subset(part.set, whole.set):
                for relation in (">", ">="):
                    reaches = Comparison(part, relation, found.bound)
                    yield Junction("or", (negated(reaches), reaches._replace(measure=whole)))


def _successor(line: Requirement, came: Sequence[Requirement]) -> Requirement | None:
    """The new line that most likely took its place: one with the same measure, the same bound, or a like measure."""

    def likeness(other: Requirement) -> tuple[bool, ...]:
        pairs = [(a, b) for a in comparisons(line.condition) for b in comparisons(other.condition)]
        same = [a.operator[0] == b.operator[0] for a, b in pairs if a.measure == b.measure]
        moved = any(a.measure.property == b.measure.property and a[1:] == b[1:] for a, b in pairs)
        properties = ({a.measure.property, b.measure.property} for a, b in pairs if a.measure.set == b.measure.set)
        akin = any(both <= {*demand.properties} for both in properties for demand in DEMANDS.values())
        return any(same), bool(same), moved, akin

    return max((other for other in came if any(likeness(other))), key=likeness, default=None)
