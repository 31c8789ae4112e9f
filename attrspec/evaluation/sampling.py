"""Draws a stratified sample of pairs for an oracle to judge.

A unit's pairs are ranked by how likely they are to be valid. Stratum 0 is the set. The pairs outside it form strata
that grow fourfold: the first 2, up to 8, up to 32, and so on. A uniform sample would be spent on the last stratum,
where a missed source is least likely.
"""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Rows
from attrspec.data.domains import Domains, OpenDomain
from attrspec.data.sources import Source
from attrspec.engine.context import RunContext
from attrspec.engine.result_store import ResultStore
from attrspec.engine.results import Entry, PairKey, UnitResult, apply_operator, by_row
from attrspec.evaluation.oracle import OracleUnit, oracle_units
from attrspec.scorers.base import Request
from attrspec.spec.design import CombinedSet, Design
from attrspec.spec.facts import domain_facts
from attrspec.syntax.expressions import Expr

_STRATUM_EDGES = np.array([0, *(2 * 4 ** np.arange(16))])

Drawn: TypeAlias = dict[int, float] | None
"""The positions of a unit's sampled pairs, each with its sampling weight. None means all of the unit's pairs."""


class FrameSize(NamedTuple):
    """How many pairs a unit has. Those in the set have the first ranks."""

    in_set: int
    total: int

    def strata(self, ranks: Rows) -> NDArray[np.intp]:
        return _STRATUM_EDGES.searchsorted(ranks - self.in_set, side="right")


class SamplingFrame:
    """All the pairs that a set could have contained for one unit, whatever filtered them out.

    A pair's *position* is its index in the concatenated rows of `parts`. Its *rank* is its index in `order`.
    """

    def __init__(self, frames: "SamplingFrames", unit: OracleUnit, parts: list[Request]) -> None:
        self._frames, self.unit, self.parts = frames, unit, parts
        self._starts = np.cumsum([0, *(len(part.rows) for part in parts)])
        self.positions = int(self._starts[-1])
        """The number of positions."""
        keys = [entry.key for entry in _in_corpus_order(frames.context.design, frames.expr, unit.result)]
        self.size = FrameSize(len(keys), self.positions if frames.beyond_set else len(keys))
        for name, entries in reversed(unit.result.scored.items()) if frames.beyond_set else ():
            if name in frames.sets_read:
                keys += (entry.key for entry in sorted(by_row(entries), key=lambda entry: -entry.score))
        positions = {key: self.position(key) for key in dict.fromkeys(keys)}
        self.scored = {key: position for key, position in positions.items() if position is not None}
        """The positions of the set's pairs, and then of the other pairs that an evaluator scored, best first."""

    def order(self, by_relevance: bool) -> Rows:
        """Return the positions by rank: the scored pairs, and then the others, which are sorted by φ if asked."""
        scored = np.fromiter(self.scored.values(), np.intp)
        if len(scored) == self.size.total:
            return scored
        rest = np.delete(np.arange(self.size.total), scored)
        if by_relevance:
            relevance = np.concatenate([self._frames.relevance(part) for part in self.parts])
            rest = rest[np.argsort(-relevance[rest], kind="stable")]
        return np.concatenate([scored, rest])

    def requests(self, positions: Rows) -> Iterator[tuple[Request, Rows]]:
        """Split these ascending positions by domain, and yield a request with the positions that it covers."""
        for part, start, end in zip(self.parts, self._starts, self._starts[1:], strict=False):
            if len(in_part := positions[(start <= positions) & (positions < end)]):
                yield part._replace(rows=part.rows[in_part - start]), in_part

    def source(self, position: int) -> tuple[str, Source]:
        """Return the domain and the source at this position."""
        index = int(self._starts.searchsorted(position, side="right")) - 1
        part = self.parts[index]
        return part.domain, part.corpus.sources[part.rows[position - self._starts[index]]]

    def position(self, key: PairKey) -> int | None:
        id_space, id = key
        for part, start in zip(self.parts, self._starts, strict=False):
            if (
                self._frames.context.id_spaces[part.domain] == id_space
                and (row := part.corpus.row_of.get(id)) is not None
            ):
                index = part.rows.searchsorted(row)
                if index < len(part.rows) and part.rows[index] == row:
                    return int(start + index)
        return None


class SamplingFrames:
    """The frames of all units for one set expression. Unless `beyond_set`, a frame has only the set's pairs."""

    def __init__(self, context: RunContext, expr: Expr, store: ResultStore, beyond_set: bool) -> None:
        self.context, self.expr, self.beyond_set, self._store = context, expr, beyond_set, store
        self.sets_read, self._domains = context.design.facts[expr].reads, context.design.facts[expr].domains

    def __iter__(self) -> Iterator[SamplingFrame]:
        return map(self._frame, oracle_units(self.context, self._store))

    def sample(self, size: int | None, seed: int, whole_units: bool) -> Iterator[tuple[SamplingFrame, Drawn]]:
        """Draw about `size` pairs, or all for None, and yield each unit that has one of them.

        With `whole_units`, a unit's pairs in the set are drawn together.
        """
        ranks = _draw((frame.size for frame in self), size, seed, whole_units) if size else None
        for unit in oracle_units(self.context, self._store):
            if ranks is None:
                yield self._frame(unit), None
            elif weights := ranks.get(unit.number):
                frame = self._frame(unit)
                order = frame.order(by_relevance=max(weights) >= len(frame.scored))
                yield frame, dict(sorted((int(order[rank]), weight) for rank, weight in weights.items()))

    def relevance(self, request: Request) -> NDArray[np.float64]:
        """Return the φ by which a set that the expression reads ranked this whole domain, or 1 if none did."""
        for judged in self.context.design.judged:
            if judged.name in self.sets_read and judged.scope == request.domain and judged.rankings:
                return next(self.context.rankers[judged.rankings[0].path].relevance([request]))
        return np.ones(len(request.rows))

    def _frame(self, unit: OracleUnit) -> SamplingFrame:
        parts: list[Request] = []
        id_spaces = self.context.id_spaces
        for name in self._domains:
            unfiltered = self._unfiltered_domains.get(name)
            corpus, rows = unfiltered.view(unit.unit.record) if unfiltered else unit.views[name]
            # A source that two domains share is listed once.
            for earlier in (part for part in parts if id_spaces[part.domain] == id_spaces[name]):
                ids = (earlier.corpus.sources[row].id for row in earlier.rows)
                rows = rows[~np.isin(rows, [corpus.row_of.get(id, -1) for id in ids])]
            if len(rows):
                parts.append(Request(unit.unit, corpus, rows, name))
        return SamplingFrame(self, unit, parts)

    @cached_property
    def _unfiltered_domains(self) -> Mapping[str, OpenDomain]:
        """The domains whose `where` searches the source's text for the record, without it. Recall ignores filters."""
        spec = self.context.spec
        names = [name for name in self._domains if self.beyond_set and domain_facts(spec, name).filtered]
        unfiltered = {name: spec.domains[name].model_copy(update={"where": None}) for name in names}
        domains = Domains(
            spec.model_copy(update={"domains": spec.domains | unfiltered}), {}, self.context.domains.cache
        )
        return {name: domains.open(name) for name in names}


def _in_corpus_order(design: Design, expr: Expr, unit: UnitResult) -> list[Entry]:
    """Return the expression's pairs in an order that does not depend on their scores, so that neither does a sample."""
    if expr.kind != "name":
        return apply_operator(expr.kind, *(_in_corpus_order(design, operand, unit) for operand in expr.args))
    definition = design.sets[expr.text]
    if isinstance(definition, CombinedSet):
        return _in_corpus_order(design, definition.expression, unit)
    return by_row(unit.sets[expr.text])


def _draw(sizes: Iterable[FrameSize], size: int, seed: int, whole_units: bool) -> dict[int, dict[int, float]] | None:
    """Return, by unit number, the sampled ranks with their weights. Return None if the sample would be everything."""
    in_set, total = np.fromiter(chain.from_iterable(sizes), np.int64).reshape(-1, 2).T
    if size >= total.sum():
        return None

    def ranks(stratum: int) -> tuple[Rows, Rows]:
        """Return, for each unit, the stratum's first rank and its number of pairs."""
        start, end = (np.minimum(in_set + _STRATUM_EDGES[stratum + step], total) for step in (-1, 0))
        return (start, end - start) if stratum else (np.zeros_like(in_set), in_set)

    populations = Counter({stratum: int(ranks(stratum)[1].sum()) for stratum in range(len(_STRATUM_EDGES))})
    rng, drawn = random.Random(seed), defaultdict[int, dict[int, float]](dict)
    for stratum, count in sorted(_allocate(+populations, size).items()):
        starts, lengths = ranks(stratum)
        draw = _draw_units if whole_units and stratum == 0 else _draw_pairs
        pairs = draw(lengths, count, rng)
        for unit, offset in pairs:
            drawn[unit][int(starts[unit]) + offset] = populations[stratum] / len(pairs)
    return dict(drawn)


def _draw_pairs(lengths: Rows, count: int, rng: random.Random) -> list[tuple[int, int]]:
    """Draw `count` pairs without replacement. Return each as its unit's number and its offset in the stratum."""
    ends = lengths.cumsum()
    indexes = np.array(rng.sample(range(ends[-1]), count))
    units = ends.searchsorted(indexes, side="right")
    return list(zip(units.tolist(), (indexes - ends[units] + lengths[units]).tolist(), strict=True))


def _draw_units(lengths: Rows, count: int, rng: random.Random) -> list[tuple[int, int]]:
    """Draw whole units until they have `count` pairs. Return each pair as its unit's number and its offset."""
    pairs: list[tuple[int, int]] = []
    for unit in rng.sample(range(len(lengths)), len(lengths)):
        if len(pairs) >= count:
            break
        pairs += [(unit, offset) for offset in range(lengths[unit])]
    return pairs


def _allocate(populations: Counter[int], budget: int) -> Counter[int]:
    """Give half of the budget to the set, and split the rest evenly. What a stratum cannot use goes to the others."""
    counts: Counter[int] = Counter()
    heap = [(0.0, stratum) for stratum in sorted(populations)]
    for _ in range(min(budget, populations.total())):
        _, stratum = heapq.heappop(heap)
        counts[stratum] += 1
        if counts[stratum] < populations[stratum]:
            share = 1 if stratum else max(len(populations) - 1, 1)
            heapq.heappush(heap, (counts[stratum] / share, stratum))
    return counts
