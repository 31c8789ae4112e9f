"""Has a set's oracle judge its pairs, and those that it left out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from attrspec.data.corpus import Rows
from attrspec.engine.executor import BATCH_PAIRS, BATCH_UNITS, Execution, UnitOutcome
from attrspec.engine.pairs import by_citation, combine
from attrspec.evaluation.judgments import Judgments, sheet_of, spool_of_sheets, unasked
from attrspec.evaluation.oracle import OracleJudge
from attrspec.evaluation.sampling import draw
from attrspec.evaluation.sampling_frame import SamplingFrame, SamplingFrames
from attrspec.syntax.expressions import Expr


class Audit(NamedTuple):
    oracle: OracleJudge
    sheets: Sequence[Judgments]
    """By the unit's number."""
    whole_units: bool
    """Whether a sample takes a unit's pairs in the set together."""
    strays: dict[str, int]
    """By record, the pairs that a table calls valid, and that name none of its units or sources."""


Chosen: TypeAlias = dict[int, float] | None
"""The positions of a unit's pairs in a sample, and how many each stands for. None is all of them."""


def audit(execution: Execution, expr: Expr, outcomes: Iterable[UnitOutcome]) -> Audit:
    """`outcomes` are all of the run's, and can be read more than once."""
    use = execution.plan.design.facts[expr].oracle
    assert use
    oracle, wanted = OracleJudge(use, execution), execution.plan.properties_of(expr)
    universes = SamplingFrames(execution, expr, "recall" in wanted or bool(oracle.table))
    sets = (combine(expr, outcome.sets) for outcome in (outcomes if oracle.sample else ()))
    whole_units = "valid_coverage" in wanted or any(len(by_citation(pairs)) < len(pairs) for pairs in sets)
    sheets = spool_of_sheets()
    for sheet in _all_sheets(oracle, universes, outcomes, whole_units):
        sheets.append(sheet)
    strays = oracle.table.misses() if oracle.table else {}
    valid = {record: sum(map(oracle.accepts, own)) for record, own in strays.items() if own}
    return Audit(oracle, sheets, whole_units, valid)


def drawn(
    universes: SamplingFrames, outcomes: Iterable[UnitOutcome], size: int | None, seed: int, whole_units: bool
) -> Iterator[tuple[SamplingFrame, Chosen]]:
    """The units of a sample of this size. `outcomes` are read twice."""
    ranks = draw((universes.of(own).extent for own in outcomes), size, seed, whole_units) if size else None
    for outcome in outcomes:
        if ranks is None:
            yield universes.of(outcome), None
        elif own := ranks.get(outcome.number):
            universe = universes.of(outcome)
            order = universe.order(by_relevance=max(own) >= len(universe.front))
            yield universe, dict(sorted((int(order[rank]), weight) for rank, weight in own.items()))


def _all_sheets(
    oracle: OracleJudge, universes: SamplingFrames, outcomes: Iterable[UnitOutcome], whole_units: bool
) -> Iterator[Judgments]:
    asked = _asked_in_batches(oracle, drawn(universes, outcomes, oracle.sample, oracle.seed, whole_units))
    if not oracle.sample:
        return (sheet for _, sheet in asked)
    # A sample's units lie far apart. They are asked about first, so that they share their batches.
    of_sample = dict(asked)
    return (of_sample.get(own.number) or unasked(universes.of(own)) for own in outcomes)


def _asked_in_batches(
    oracle: OracleJudge, units: Iterable[tuple[SamplingFrame, Chosen]]
) -> Iterator[tuple[int, Judgments]]:
    batch, pairs, barrier = list[tuple[SamplingFrame, Chosen]](), 0, oracle.execution.plan.has_barrier
    for universe, chosen in units:
        batch.append((universe, chosen))
        pairs += universe.extent.total
        if not barrier and (len(batch) >= BATCH_UNITS or pairs >= BATCH_PAIRS):
            yield from _sheets(oracle, batch)
            batch, pairs = [], 0
    yield from _sheets(oracle, batch)


def _sheets(oracle: OracleJudge, batch: Sequence[tuple[SamplingFrame, Chosen]]) -> Iterator[tuple[int, Judgments]]:
    asked = [list(universe.requests(_asked(universe, chosen, oracle))) for universe, chosen in batch]
    answers = oracle.ask([request for own in asked for request, _ in own])
    for (universe, chosen), own in zip(batch, asked, strict=True):
        validity = np.full(universe.starts[-1], np.nan)
        for _, positions in own:
            validity[positions] = next(answers)
        if chosen is not None:
            validity[~np.isin(np.arange(len(validity)), list(chosen))] = np.nan
        yield universe.outcome.number, sheet_of(universe, validity, _weights(universe, oracle))


def _asked(universe: SamplingFrame, chosen: Chosen, oracle: OracleJudge) -> Rows:
    if chosen is None or oracle.reads_company:
        return np.sort(universe.order(by_relevance=False))
    return np.fromiter(chosen, np.intp)


def _weights(universe: SamplingFrame, oracle: OracleJudge) -> dict[int, float]:
    """By position, where it is not 1."""
    weights = {}
    for unit, _, _, domain in universe.parts:
        for id, label in oracle.table.of(unit, domain).items() if oracle.table else ():
            weight = label.stands_for or 1
            if weight != 1 and (at := universe.position((oracle.execution.spaces[domain], id))) is not None:
                weights[at] = weight
    return weights
