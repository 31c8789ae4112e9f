"""Has a set's oracle judge its pairs, and those that it left out."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attrspec.data.corpus import Rows
from attrspec.runtime.execution import Execution, UnitOutcome
from attrspec.runtime.oracle import Oracle, Validity
from attrspec.runtime.pairs import PairKey
from attrspec.runtime.strata import draw
from attrspec.runtime.universe import Universe, Universes
from attrspec.scorers.labels import Labels
from attrspec.syntax.expressions import Expr


class Judged(NamedTuple):
    stratum: int
    valid: bool | None
    """None if the oracle was not asked, or did not know."""


class Sheet(NamedTuple):
    """What the oracle said of one unit."""

    front: dict[PairKey, Judged]
    """The pairs of the set, and the others that an evaluator scored."""
    rest: Counter[Judged]
    misses: list[tuple[str, str]]
    """The domain and id of each valid source that the set does not hold."""


class Audit(NamedTuple):
    oracle: Oracle
    sheets: dict[int, Sheet]
    """By the unit's number."""
    whole_units: bool
    """Whether a sample takes a unit's pairs in the set together."""
    strays: dict[str, int]
    """By record, the pairs that a table calls valid, and that name none of its units or sources."""


def audit(execution: Execution, expr: Expr, outcomes: Sequence[UnitOutcome]) -> Audit:
    use = execution.plan.design.facts[expr].oracle
    assert use and use.cutoff is not None
    oracle, wanted = Oracle(use, execution), execution.plan.properties_of(expr)
    universes = list(map(Universes(execution, expr, "recall" in wanted or oracle.is_table).of, outcomes))
    whole_units = "valid_coverage" in wanted
    drawn = drawn_positions(universes, oracle.sample, oracle.seed, whole_units)
    asked = [
        list(
            own.requests(
                np.sort(own.order(False)) if chosen is None or (oracle.reads_company and len(chosen)) else chosen
            )
        )
        for own, chosen in zip(universes, drawn, strict=True)
    ]
    answers = oracle.ask([request for own in asked for request, _ in own])
    sheets = {}
    for universe, chosen, own in zip(universes, drawn, asked, strict=True):
        validity = np.full(universe.starts[-1], np.nan)
        for _, positions in own:
            validity[positions] = next(answers)
        if chosen is not None:
            validity[np.delete(np.arange(len(validity)), chosen)] = np.nan
        sheets[universe.outcome.number] = _sheet(universe, validity)
    scorer = execution.oracles[use.path]
    strays = scorer.table.strays if isinstance(scorer, Labels) else {}
    valid = {record: sum((label.value or 0) >= use.cutoff for label in own) for record, own in strays.items()}
    return Audit(oracle, sheets, whole_units, valid)


def drawn_positions(
    universes: Sequence[Universe], size: int | None, seed: int, whole_units: bool
) -> Sequence[Rows | None]:
    """For each unit, the ascending positions of its pairs in a sample. None stands for all of them."""
    extents = [universe.extent for universe in universes]
    if size is None or size >= sum(extent.total for extent in extents):
        return [None] * len(universes)
    return [
        np.sort(universe.order(max(ranks, default=-1) >= len(universe.front))[ranks])
        for universe, ranks in zip(universes, draw(extents, size, seed, whole_units), strict=True)
    ]


def _sheet(universe: Universe, validity: Validity) -> Sheet:
    extent, count = universe.extent, len(universe.front)
    ranked = validity[order := universe.order(False)]
    # φ can be costly, and tells the strata of the rest apart only where some of it is known and some is not.
    if 0 < np.isnan(ranked[count:]).sum() < extent.total - count:
        ranked = validity[order := universe.order(True)]
    strata = extent.strata(np.arange(extent.total))
    front = zip(universe.front, strata[:count].tolist(), ranked[:count].tolist(), strict=True)
    rest: Counter[Judged] = Counter()
    for valid, own in ((True, ranked[count:] == 1), (False, ranked[count:] == 0), (None, np.isnan(ranked[count:]))):
        rest.update({Judged(at, valid): n for at, n in enumerate(np.bincount(strata[count:][own]).tolist()) if n})
    missed = map(universe.source, order[extent.inside :][ranked[extent.inside :] == 1])
    return Sheet(
        {key: Judged(stratum, None if math.isnan(value) else bool(value)) for key, stratum, value in front},
        rest,
        [(domain, source.id) for domain, source in missed],
    )
