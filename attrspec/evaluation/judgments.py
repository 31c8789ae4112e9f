"""What an oracle said of a unit's pairs, in little room."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from attrspec.engine.pairs import PairKey
from attrspec.evaluation.oracle import Validity
from attrspec.evaluation.sampling_frame import SamplingFrame
from attrspec.store.spool import Spool

_SAID = (False, True, None)


class Judged(NamedTuple):
    stratum: int
    valid: bool | None
    """None if the oracle was not asked, or did not know."""
    weight: float
    """How many pairs a label stands for, if its table says. Its sample may have had other strata than today's."""


class Judgments(NamedTuple):
    """What the oracle said of one unit."""

    front: dict[PairKey, Judged]
    """The pairs of the set, and the others that an evaluator scored."""
    rest: Counter[Judged]
    misses: list[tuple[str, str]]
    """The domain and id of each valid source that the set does not hold."""


def unasked(universe: SamplingFrame) -> Judgments:
    return sheet_of(universe, np.full(universe.starts[-1], np.nan), {})


def sheet_of(universe: SamplingFrame, validity: Validity, weights: dict[int, float]) -> Judgments:
    """`validity` and `weights` go by position. A weight that is not given is 1."""
    extent, count, order = universe.extent, len(universe.front), universe.order(by_relevance=False)
    # φ can be costly, and tells the strata of the rest apart only where some of it is known and some is not.
    if 0 < np.count_nonzero(np.isnan(validity[order[count:]])) < extent.total - count:
        order = universe.order(by_relevance=True)
    said, strata = validity[order], extent.strata(np.arange(extent.total))
    kinds = np.where(np.isnan(said), _SAID.index(None), said).astype(np.intp)

    def judged(rank: int) -> Judged:
        return Judged(strata.item(rank), _SAID[kinds[rank]], weights.get(order.item(rank), 1))

    alike = np.bincount(strata[count:] * len(_SAID) + kinds[count:]).tolist()
    rest = Counter({Judged(at // len(_SAID), _SAID[at % len(_SAID)], 1): size for at, size in enumerate(alike) if size})
    weighted = (count + np.flatnonzero(np.isin(order[count:], list(weights)))).tolist() if weights else []
    for own in map(judged, weighted):
        rest.update({own: 1, own._replace(weight=1): -1})
    missed = map(universe.source, order[extent.inside :][said[extent.inside :] == 1])
    front = {key: judged(rank) for rank, key in enumerate(universe.front)}
    return Judgments(front, +rest, [(domain, own.id) for domain, own in missed])


def spool_of_sheets() -> Spool[Judgments]:
    return Spool((), _flatten, _rebuild)


def _flatten(sheets: list[Judgments]) -> Any:
    return [
        [
            [[*key, *own] for key, own in front.items()],
            [[size, *own] for own, size in rest.items()],
            [*map(list, missed)],
        ]
        for front, rest, missed in sheets
    ]


def _rebuild(page: Any) -> list[Judgments]:
    return [
        Judgments(
            {(space, id): Judged(*own) for space, id, *own in front},
            Counter({Judged(*own): size for size, *own in rest}),
            [*map(tuple, missed)],
        )
        for front, rest, missed in page
    ]
