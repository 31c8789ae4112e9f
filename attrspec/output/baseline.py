"""How a run differs from an earlier one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby, zip_longest
from typing import Any, NamedTuple, TypeAlias

from attrspec.evaluation.regressions import AnswerChanges, EarlierRecord, EarlierRun, input_hash
from attrspec.output.result_data import ResultData

SAME_SHARE = 0.0005
"""Shares that differ by less than this look the same as a percentage with one decimal."""


class PairPlace(NamedTuple):
    """Identifies a pair across runs."""

    record: str
    start: int
    end: int
    domain: str
    source: str


_PairsBySet: TypeAlias = dict[str, set[PairPlace]]


class Baseline(NamedTuple):
    """The parts of a result by which two runs are compared."""

    folder: str | None
    verdict: str
    properties: Mapping[str, float | None]
    units: Callable[[], Iterable[Any]]
    """Reads the units of a result, or the lines of its `attributions.jsonl`."""
    shares: dict[tuple[str, str], float]
    """By set name and source id."""
    run: EarlierRun

    @classmethod
    def of(cls, result: ResultData) -> "Baseline":
        def records() -> Iterator[EarlierRecord]:
            for record in result.store:
                yield EarlierRecord(record.id, input_hash(record.input), record.units, record.refusals)

        run = EarlierRun(result.manifest["spec"]["units"]["kind"], result.records, records)
        shares = shares_of(result.spooled_findings)
        return cls(None, result.verdict, result.properties, lambda: result.units, shares, run)


class ShareChange(NamedTuple):
    set: str
    source: str
    before: float
    now: float


@dataclass(frozen=True)
class SetChange:
    kept: int
    added: list[PairPlace]
    removed: list[PairPlace]


@dataclass(frozen=True)
class Changes:
    """The differences between a run and its baseline."""

    folder: str | None
    """The baseline's folder, or None if it was given as a `Result`."""
    verdict: str
    """The baseline's verdict."""
    properties: dict[str, tuple[float | None, float | None]]
    """The values before and now, for each property that both runs measured."""
    sets: dict[str, SetChange]
    """A set that only one run has counts as empty in the other."""
    shares: list[ShareChange]
    """The sources whose share of the credit changed, the largest change first."""
    answers: Mapping[str, AnswerChanges]
    """The answers that got worse or better, for each set that is required to cover them."""

    @property
    def changed_properties(self) -> dict[str, tuple[float | None, float | None]]:
        """The properties whose value changed, except `regressions`, which each run counts against its own baseline."""
        return {
            name: (before, now)
            for name, (before, now) in self.properties.items()
            if before != now and not name.startswith("regressions(")
        }

    @property
    def same_sets(self) -> bool:
        return not any(change.added or change.removed for change in self.sets.values())

    def as_json(self) -> dict[str, Any]:
        sets = {
            name: {
                "kept": change.kept,
                "added": [pair._asdict() for pair in change.added],
                "removed": [pair._asdict() for pair in change.removed],
            }
            for name, change in self.sets.items()
        }
        return {
            "folder": self.folder,
            "verdict": self.verdict,
            "properties": {name: {"before": before, "now": now} for name, (before, now) in self.properties.items()},
            "sets": sets,
            "shares": [change._asdict() for change in self.shares],
            "answers": {name: asdict(changes) for name, changes in self.answers.items()},
        }


def changes(
    earlier: Baseline, result: ResultData, answers: Mapping[str, AnswerChanges] = {}, new_ids: Mapping[str, str] = {}
) -> Changes:
    """Compare the result with an earlier run.

    The run itself has found out how its `answers` changed, and which of the earlier records have `new_ids`.
    """
    later = Baseline.of(result)
    sets = _set_changes(_pairs_by_record(earlier.units(), new_ids), _pairs_by_record(later.units(), {}))
    properties = {
        name: (earlier.properties[name], value)
        for name, value in later.properties.items()
        if name in earlier.properties
    }
    shares = [
        ShareChange(*key, earlier.shares.get(key, 0), later.shares.get(key, 0)) for key in later.shares | earlier.shares
    ]
    changed = [share for share in shares if abs(share.now - share.before) >= SAME_SHARE]
    changed.sort(key=lambda share: -abs(share.now - share.before))
    return Changes(earlier.folder, earlier.verdict, properties, sets, changed, answers)


def _pairs_by_record(units: Iterable[Any], new_ids: Mapping[str, str]) -> Iterator[_PairsBySet]:
    for id, members in groupby(units, lambda unit: unit.record):
        record, sets = new_ids.get(id, id), defaultdict[str, set[PairPlace]](set)
        for unit in members:
            for name, entries in unit.sets.items():
                sets[name].update(PairPlace(record, unit.start, unit.end, pair.domain, pair.source) for pair in entries)
        yield sets


def _set_changes(earlier: Iterable[_PairsBySet], later: Iterable[_PairsBySet]) -> dict[str, SetChange]:
    """Read both runs in step. A pair is in memory only until the other run has it too, which is soon if in order."""
    added, removed = defaultdict[str, set[PairPlace]](set), defaultdict[str, set[PairPlace]](set)
    kept = Counter[str]()
    for before, now in zip_longest(earlier, later, fillvalue=_PairsBySet()):
        for sets, unmatched, other in ((now, added, removed), (before, removed, added)):
            for name, pairs in sets.items():
                common = pairs & other[name]
                kept[name] += len(common)
                other[name] -= common
                unmatched[name] |= pairs - common
    return {name: SetChange(count, sorted(added[name]), sorted(removed[name])) for name, count in kept.items()}


def shares_of(findings: Iterable[Mapping[str, Any]]) -> dict[tuple[str, str], float]:
    """Return each source's share of the credit, by set name and source id."""
    with_shares = (finding for finding in findings if finding.get("share") is not None)
    return {(finding["set"], finding["source"]): finding["share"] for finding in with_shares}
