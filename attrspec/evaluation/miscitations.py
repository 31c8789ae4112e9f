"""What markers do to the properties of a set: one that names no source, and one that names many passages."""

from collections.abc import Mapping
from typing import NamedTuple

from attrspec.engine.pairs import PairKey, PairSet, by_citation, combine
from attrspec.evaluation.judgments import Judged
from attrspec.spec.design import CombinedSet, Design
from attrspec.syntax.expressions import Expr


class Standing(NamedTuple):
    pairs: PairSet
    """Those that still cover the unit."""
    holds_marker: bool = False
    """Whether the set is one of citations that failed, as `cited - supported` is. Such a marker is one of them."""


def standing(design: Design, expr: Expr, sets: Mapping[str, PairSet]) -> Standing:
    """For a unit with such a marker. It is not properly cited, so no set that rests on its citations covers it."""
    if expr.kind == "name":
        found = design.sets[expr.text]
        if isinstance(found, CombinedSet):
            return standing(design, found.expression, sets)
        uses = [found.evaluator, *(use for ranking in found.rankings for use in ranking.scorers.values())]
        # A source that refutes the unit does so however well the unit is cited.
        credits = "supports" in found.evaluator.declaration.traits
        if credits and any("cited" in use.traits for use in uses):
            return Standing({})
        scope = standing(design, found.scope, sets).pairs if credits and isinstance(found.scope, Expr) else None
        return Standing({key: pair for key, pair in sets[expr.text].items() if scope is None or key in scope})
    left, right = (standing(design, arg, sets) for arg in expr.args)
    if expr.kind in ("-", "unless"):
        kept, taken = (design.facts[arg].traits for arg in expr.args)
        if "cited" in kept and "supports" in taken:
            return Standing(combine(expr, sets), True)
        # `supported - cited` is what went uncited, and `supported unless cited` what is not properly cited.
        right = Standing(combine(expr.args[1], sets)) if expr.kind == "-" or "cited" not in taken else right
    named = expr._replace(args=(Expr("name", "left"), Expr("name", "right")))
    holds_marker = (left.holds_marker or right.holds_marker) if expr.kind == "or" else False
    return Standing(combine(named, {"left": left.pairs, "right": right.pairs}), holds_marker)


def as_citations(pairs: PairSet, judged: Mapping[PairKey, Judged]) -> dict[PairKey, Judged]:
    """A cited document is valid if one of its passages is.

    It counts as judged only if all of them are, as a sample would otherwise settle more valid ones than invalid.
    """
    said = {keys[0]: [judged[key].valid for key in keys] for keys in by_citation(pairs) if keys[0] in judged}
    return {key: judged[key]._replace(valid=None if None in own else any(own)) for key, own in said.items()}
