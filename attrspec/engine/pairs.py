"""A unit's pairs, and the algebra of their sets."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from attrspec.data.corpus import Corpus
from attrspec.data.sources import Source
from attrspec.syntax.expressions import Expr
from attrspec.text.segmentation import TextSpan


class ScoredPair(NamedTuple):
    domain: str
    corpus: Corpus
    row: int
    score: float
    relevance: float
    evidence: Sequence[TextSpan]
    details: Mapping[str, Any]

    @property
    def source(self) -> Source:
        return self.corpus.sources[self.row]


PairKey: TypeAlias = tuple[Hashable, str]
"""A source's id space and id. Two domains may use one id for different sources."""

PairSet: TypeAlias = Mapping[PairKey, ScoredPair]
"""One unit's pairs."""


class ScoreTable(NamedTuple):
    """All that an evaluator scored for one unit, also below its cutoff."""

    pairs: list[ScoredPair]
    zeros: int
    """Further candidates, which a search of the whole domain scored 0."""
    untested: str
    """Why the scores say nothing about the unit, if they do not."""


def combine(expr: Expr, sets: Mapping[str, PairSet]) -> PairSet:
    """A pair keeps the score of the leftmost set that holds it."""
    if expr.kind == "name":
        return sets[expr.text]
    left, right = (combine(arg, sets) for arg in expr.args)
    if expr.kind == "or":
        return {**right, **left}
    if expr.kind == "unless":
        return {} if right else left
    if expr.kind == "and":
        return {key: pair for key, pair in left.items() if key in right}
    return {key: left[key] for keys in by_citation(left) if right.keys().isdisjoint(keys) for key in keys}


def by_citation(pairs: PairSet) -> Collection[list[PairKey]]:
    """Each pair alone, but together the passages of a document that a marker names. They stand or fall as one."""
    found: dict[PairKey, list[PairKey]] = {}
    for key, pair in pairs.items():
        found.setdefault((key[0], pair.details.get("document", key[1])), []).append(key)
    return found.values()
