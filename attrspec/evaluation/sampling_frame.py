"""All the pairs that a set could have held for a unit, whatever filtered them out."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Rows
from attrspec.data.domains import Domains, OpenDomain
from attrspec.data.sources import Source
from attrspec.engine.executor import Execution, UnitOutcome
from attrspec.engine.pairs import PairKey, combine
from attrspec.evaluation.sampling import Extent
from attrspec.scorers.base import Request
from attrspec.spec.facts import of_domain
from attrspec.syntax.expressions import Expr


class SamplingFrame:
    """A pair's position is its place among the rows of `parts`. Its rank is its place in `order`."""

    def __init__(
        self, execution: Execution, expr: Expr, outcome: UnitOutcome, parts: list[Request], beyond: bool
    ) -> None:
        self.execution, self.outcome, self.parts = execution, outcome, parts
        self.reads = execution.plan.design.facts[expr].reads
        self.starts = np.cumsum([0, *(len(part.rows) for part in parts)])
        inside = list(combine(expr, outcome.sets))
        tables = [table for name, table in reversed(outcome.tables.items()) if name in self.reads and beyond]
        near = [execution.key(pair) for table in tables for pair in sorted(table.pairs, key=lambda own: -own.score)]
        self.front = {key: at for key in dict.fromkeys(inside + near) if (at := self.position(key)) is not None}
        """The positions of the set's pairs, and then of the others that an evaluator scored, best first."""
        self.extent = Extent(len(inside), int(self.starts[-1]) if beyond else len(inside))

    def order(self, by_relevance: bool) -> Rows:
        """Positions by rank: the front, and then the rest, perhaps by φ."""
        front = np.fromiter(self.front.values(), np.intp)
        if len(front) == self.extent.total:
            return front
        rest = np.delete(np.arange(self.extent.total), front)
        return np.concatenate(
            [front, rest[np.argsort(-self._relevance[rest], kind="stable")] if by_relevance else rest]
        )

    def requests(self, positions: Rows) -> Iterator[tuple[Request, Rows]]:
        """These ascending positions, part by part."""
        for part, start, end in zip(self.parts, self.starts, self.starts[1:], strict=False):
            if len(own := positions[(start <= positions) & (positions < end)]):
                yield part._replace(rows=part.rows[own - start]), own

    def source(self, position: int) -> tuple[str, Source]:
        """With its domain."""
        at = int(self.starts.searchsorted(position, side="right")) - 1
        _, corpus, rows, domain = self.parts[at]
        return domain, corpus.sources[rows[position - self.starts[at]]]

    def position(self, key: PairKey) -> int | None:
        for (_, corpus, rows, domain), start in zip(self.parts, self.starts, strict=False):
            if self.execution.spaces[domain] == key[0] and (row := corpus.row_of.get(key[1])) is not None:
                at = rows.searchsorted(row)
                if at < len(rows) and rows[at] == row:
                    return int(start + at)
        return None

    @property
    def _relevance(self) -> NDArray[np.float64]:
        return np.concatenate([self.execution.first_relevance(self.reads, part) for part in self.parts])


class SamplingFrames:
    """For one set expression. Unless they reach `beyond` the set, they hold only its own pairs."""

    def __init__(self, execution: Execution, expr: Expr, beyond: bool) -> None:
        self.execution, self.expr, self.beyond = execution, expr, beyond
        self.names: Sequence[str] = execution.plan.design.facts[expr].domains

    def of(self, outcome: UnitOutcome) -> SamplingFrame:
        parts: list[Request] = []
        for name in self.names:
            searching = self._unsearched.get(name)
            corpus, rows = searching.view(outcome.unit.record) if searching else outcome.views[name]
            for earlier in (own for own in parts if self.execution.spaces[own.domain] == self.execution.spaces[name]):
                ids = (earlier.corpus.sources[row].id for row in earlier.rows)
                rows = rows[~np.isin(rows, [corpus.row_of.get(id, -1) for id in ids])]
            parts += [Request(outcome.unit, corpus, rows, name)] if len(rows) else []
        return SamplingFrame(self.execution, self.expr, outcome, parts, self.beyond)

    @cached_property
    def _unsearched(self) -> Mapping[str, OpenDomain]:
        """A `where` that looks for the record in the source's text is a filter too, so recall looks past it."""
        spec = self.execution.spec
        names = [name for name in self.names if self.beyond and of_domain(spec, name).filtered]
        opened = {name: spec.domains[name].model_copy(update={"where": None}) for name in names}
        domains = Domains(spec.model_copy(update={"domains": spec.domains | opened}), {}, self.execution.domains.cache)
        return {name: domains.open(name) for name in names}
