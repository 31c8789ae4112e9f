"""Each source's credit: the sum of its positive scores, including those below the cutoff, weighted by record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from attrspec.engine.results import Entry, RecordResult, by_row, combine
from attrspec.syntax.expressions import Expr

Credits: TypeAlias = dict[tuple[str, str], float]
"""By domain and source id."""


def add_credits(credits: Credits, expr: Expr, record: RecordResult) -> None:
    """Add the credit that the sources earn in one record. The scores of an untested unit earn nothing."""
    name = str(expr)
    for unit in record.units:
        is_scored = name in unit.scored and name not in unit.untested
        entries = by_row(unit.scored[name] if is_scored else combine(expr, unit.sets))
        for entry in entries:
            credits.setdefault((entry.domain, entry.source), 0)
        for entry, credit in _split_shared_effects([entry for entry in entries if entry.score > 0]):
            credits[entry.domain, entry.source] += credit * record.weight


def shares(credits: Credits) -> Credits:
    """Return the credits normalized to sum to 1, or nothing if they are all 0."""
    total = sum(credits.values())
    return {source: credit / total for source, credit in credits.items()} if total else {}


def _split_shared_effects(entries: Sequence[Entry]) -> Iterator[tuple[Entry, float]]:
    """Yield each entry with its credit.

    Co-authors and copies remove the same training rows, so each shows those rows' whole effect. It is paid once: each
    increment of it is divided among the sources whose score reaches that far (the Shapley value of an airport game).
    """
    rows = [{*(entry.members or [entry.source]), *entry.details.get("copies", ())} for entry in entries]
    entries_by_row = defaultdict(list)
    for index, entry_rows in enumerate(rows):
        for row in entry_rows:
            entries_by_row[entries[index].domain, row].append(index)
    for entry, entry_rows in zip(entries, rows, strict=True):
        overlapping = {index for row in entry_rows for index in entries_by_row[entry.domain, row]}
        levels = sorted(min(entries[index].score, entry.score) for index in overlapping)
        increments = zip([0, *levels], levels, range(len(levels), 0, -1), strict=False)
        yield entry, sum((high - low) / sharing for low, high, sharing in increments)
