"""How a change moves a set's pairs, and those of the sets that are made from it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrspec.spec.design import CombinedSet, Design, JudgedSet, Ranking
from attrspec.syntax.expressions import Expr


class Move(NamedTuple):
    """What may happen to a set, whatever the data."""

    gains: bool = False
    loses: bool = False
    filters: bool = False
    """Whether it is the search that changes, so that the evaluator sees other pairs."""
    reranks: bool = False
    """Whether a pair that stays may get another φ."""
    rescores: bool = False
    """Whether it may get another score."""

    def __or__(self, other: "Move") -> "Move":
        return Move(*(ours or theirs for ours, theirs in zip(self, other, strict=True)))

    @property
    def shifts(self) -> bool:
        return self.gains or self.loses


GAINS, LOSES = Move(gains=True), Move(loses=True)
ANY = Move(gains=True, loses=True, reranks=True, rescores=True)


def judged(move: Move, found: JudgedSet, rankings: Sequence[Ranking]) -> Move:
    """What a move of its candidates does to a set, if they have yet to pass these rankings.

    A new candidate can push another out of a `top`, and can change what its company scores.
    """
    move = Move(move.gains, move.loses, reranks=move.reranks and not rankings)
    if not move.shifts:
        return move
    options = found.evaluator.options
    company = (
        options.get("joint") or options.get("method", "leave_out") != "leave_out" or options.get("together", 1) > 1
    )
    return (ANY if company or any(ranking.top for ranking in rankings) else move)._replace(filters=True)


def spread(design: Design, moves: Mapping[str, Move]) -> dict[str, Move]:
    """The move of every set, given the moves that some make by themselves."""
    spreading: dict[str, Move] = {}
    for name, found in design.sets.items():
        own = moves.get(name, Move())
        if isinstance(found, CombinedSet):
            own |= move_of(found.expression, spreading)
        elif isinstance(found.scope, Expr):
            own |= judged(move_of(found.scope, spreading), found, found.rankings)
        spreading[name] = own
    return spreading


def move_of(expr: Expr, moves: Mapping[str, Move]) -> Move:
    if expr.kind == "name":
        return moves[expr.text]
    left, right = (move_of(arg, moves) for arg in expr.args)
    if expr.kind in ("-", "unless"):
        return left | Move(right.loses, right.gains, right.filters)
    # A pair that enters or leaves the left side of an `or` takes its scores from the other side.
    swaps = expr.kind == "or" and left.shifts
    return left | right | Move(reranks=swaps, rescores=swaps)
