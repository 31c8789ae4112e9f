"""Whether a move of the sets makes a design's requirements easier or harder to meet."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from attrspec.review.diff.changes import Judgement, Mark, neutral, stronger, weaker
from attrspec.review.diff.movement import Move, move_of, spread
from attrspec.rules.fit import providers
from attrspec.rules.logic import guarantees
from attrspec.spec.design import Comparison, Design, Junction, Measure, comparisons
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr

_SIZES = ("count", "coverage", "valid_coverage")
"""These rise with every pair that a set gains."""
_ERRORS = ("instability", "share_instability", "inconsistency")


class SetBound(NamedTuple):
    """One side of a bound on a property of a set."""

    pairs: Expr
    property: str
    floor: bool
    """Whether higher values pass."""
    text: str
    """The requirement, or nothing if it is the use case's finding that relies on the set."""


class Demands:
    """Those of the old design. The new one says which bounds still guard against a move."""

    def __init__(self, old: Design, new: Design) -> None:
        self.old, self.new = old, new
        required = list(_required(old))
        self.all = [*required, *_implied(old, required)]

    def on(self, name: str) -> list[SetBound]:
        """Those that read this set."""
        return [own for own in self.all if name in self.old.facts[own.pairs].reads]

    def judge(self, moves: Mapping[str, Move]) -> Judgement:
        moves = spread(self.old, moves)
        moved = [(own, move) for own in self.all if any(move := move_of(own.pairs, moves))]
        found = [judgement for own, move in moved if (judgement := self._judge(own, move))]
        if found:
            return min(found, key=lambda judgement: list(Mark).index(judgement.mark))
        if any(move.shifts for _, move in moved):
            return neutral("the set is bounded on both sides, and each bound is still measured")
        return neutral("no requirement depends on it")

    def _judge(self, demand: SetBound, move: Move) -> Judgement | None:
        pairs, name, floor, _ = demand
        if name in _SIZES:
            return self._said(demand, move, easier=move.gains if floor else move.loses) if move.shifts else None
        if floor == (name in _ERRORS) or {"relevancy": move.reranks, "share_instability": move.rescores}.get(name):
            return weaker(f"`{pairs}` can have other pairs or scores, so `{demand.text}` may be easier to meet")
        if not move.shifts:
            return None
        if name == "recall" and move.filters:
            if move.loses:
                return weaker(f"the search for `{pairs}` can miss more, and its recall matters: `{demand.text}`")
            return stronger(f"the search for `{pairs}` misses less, and its recall matters: `{demand.text}`")
        # A share that is measured against the truth keeps its meaning, if no opposite bound is lost sight of.
        if not (move.gains and move.loses) and not (name == "relevancy" and move.filters) and self._guarded(demand):
            return None
        return self._said(demand, move, easier=move.gains if name == "recall" else move.loses)

    def _guarded(self, demand: SetBound) -> bool:
        """Recall is got by admitting every pair, and the other shares by admitting few. Is that ruled out?"""
        names = ("precision",) if demand.property == "recall" else (*_SIZES, "recall")
        bounds = [Comparison(Measure(name, demand.pairs), ">", 0) for name in names]
        if demand.property == "recall":
            bounds.append(Comparison(Measure("coverage", demand.pairs), "<", 1))
            bounds.append(Comparison(Measure("count", demand.pairs), "==", 0))
        return guarantees(self.new, Junction("or", tuple(bounds)))

    def _said(self, demand: SetBound, move: Move, easier: bool) -> Judgement:
        both = move.gains and move.loses
        cause = f"`{demand.pairs}` can {'gain and lose' if both else 'only gain' if move.gains else 'only lose'} pairs"
        if demand.text:
            effect = f"`{demand.text}` {'may be' if both else 'is'} {'easier' if easier else 'harder'} to meet"
        elif demand.floor:
            effect = f"it {'may take less' if easier else 'takes more'} for the finding to call a statement backed"
        else:
            effect = f"the finding of {self.old.use_case.title} {'can miss more' if easier else 'misses less'}"
        return (weaker if easier else stronger)(f"{cause}, so {effect}")


def _required(design: Design) -> Iterator[SetBound]:
    for line in design.requirements:
        for (name, pairs, _), relation, bound in comparisons(line.condition):
            at_end = {0: relation == "!=", PROPERTIES[name].high: relation == "=="}
            floors = [">" in relation] if relation[0] in "<>" else [at_end[bound]] if bound in at_end else [True, False]
            yield from (SetBound(pairs, name, floor, line.text) for floor in floors if pairs)


def _implied(design: Design, required: list[SetBound]) -> Iterator[SetBound]:
    """Where nothing bounds a set that the use case needs, the harm is false support, and for any other set a miss."""
    case = design.use_case
    for need in case.needs:
        bounding = ("recall",) if need == "contributive" and "recall" in case.requires else (*_SIZES, "recall")
        bounded = {name for own in required if own.property in bounding for name in design.facts[own.pairs].reads}
        for found in providers(design, need):
            if found.name not in bounded:
                yield SetBound(Expr("name", found.name), "count", need == "supports" and not case.joined, "")
