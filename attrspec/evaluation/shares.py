"""Each source's credit: its positive scores, also below the cutoff, weighted by record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from attrspec.engine.executor import UnitOutcome
from attrspec.engine.pairs import ScoredPair, combine
from attrspec.syntax.expressions import Expr

Credits: TypeAlias = dict[tuple[str, str], float]
"""By domain and id."""


def add_credits(found: Credits, expr: Expr, outcomes: Iterable[UnitOutcome]) -> Credits:
    """The scores of a unit that was not tested earn nothing."""
    for outcome in outcomes:
        table = outcome.tables.get(str(expr))
        pairs = table.pairs if table and not table.untested else list(combine(expr, outcome.sets).values())
        for pair in pairs:
            found.setdefault((pair.domain, pair.source.id), 0)
        for pair, credit in _split([pair for pair in pairs if pair.score > 0]):
            found[pair.domain, pair.source.id] += credit * outcome.unit.record.weight
    return found


def shares(credits: Credits) -> Credits:
    total = sum(credits.values())
    return {source: own / total for source, own in credits.items()} if total else {}


def _split(pairs: Sequence[ScoredPair]) -> Iterator[tuple[ScoredPair, float]]:
    """Co-authors and copies take the same rows away, and each shows their whole effect. It is paid once.

    Each part of it is divided among the sources whose score reaches that far.
    """
    rows = [{*(pair.source.members or [pair.source.id]), *pair.details.get("copies", ())} for pair in pairs]
    holders = defaultdict(list)
    for at, own in enumerate(rows):
        for row in own:
            holders[pairs[at].domain, row].append(at)
    for pair, own in zip(pairs, rows, strict=True):
        rivals = {at for row in own for at in holders[pair.domain, row]}
        levels = sorted(min(pairs[at].score, pair.score) for at in rivals)
        steps = zip([0, *levels], levels, range(len(levels), 0, -1), strict=False)
        yield pair, sum((high - low) / sharing for low, high, sharing in steps)
