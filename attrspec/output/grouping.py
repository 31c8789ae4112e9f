"""A result, a record at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from attrspec.claims.skips import Skipped
from attrspec.engine.results import UnitResult
from attrspec.findings import Finding

if TYPE_CHECKING:
    from attrspec.output.result import Result

T = TypeVar("T")

_RECORD = attrgetter("record")


class RecordResult(NamedTuple):
    id: str
    input: str
    output: str
    units: list[UnitResult]
    skipped: list[Skipped]
    findings: list[Finding]


class _Groups(Generic[T]):
    """Items that are in the order of their records, taken as those go by."""

    def __init__(self, items: Iterable[T], record: Callable[[T], str]) -> None:
        self.groups = ((id, list(own)) for id, own in groupby(items, record))
        self.next = next(self.groups, None)

    def take(self, id: str) -> list[T]:
        if self.next is None or self.next[0] != id:
            return []
        taken, self.next = self.next[1], next(self.groups, None)
        return taken


def by_record(result: "Result") -> Iterator[RecordResult]:
    """The records with units in their order, and then those that have only skipped text."""
    silent = set(result.silent)
    skipped = _Groups((span for span in result.spooled_skipped if span.record not in silent), _RECORD)
    findings = _Groups((own for own in result.spooled_findings if own.get("record") is not None), itemgetter("record"))
    for id, (*units,) in groupby(result.units, _RECORD):
        yield RecordResult(id, units[0].input, units[0].output, units, skipped.take(id), findings.take(id))
    assert not findings.next, "findings must be in the order of their records"
    skipped = _Groups((span for span in result.spooled_skipped if span.record in silent), _RECORD)
    for id, (input, output) in zip(result.silent, result.silent_texts, strict=True):
        yield RecordResult(id, input, output, [], skipped.take(id), [])
