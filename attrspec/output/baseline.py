"""How a run differs from an earlier one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from attrspec.output.result import Result

SAME_SHARE = 0.0005
"""Shares that differ by less read the same, as a percentage with one decimal."""


class PairPlace(NamedTuple):
    record: str
    start: int
    end: int
    domain: str
    source: str


class Baseline(NamedTuple):
    """What two runs are compared by."""

    folder: str | None
    verdict: str
    properties: Mapping[str, float | None]
    sets: dict[str, set[PairPlace]]
    shares: dict[tuple[str, str], float]
    """By set and source."""

    @classmethod
    def of(cls, result: "Result") -> "Baseline":
        return cls(None, result.verdict, result.properties, pairs_of(result.units), shares_of(result.spooled_findings))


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
    folder: str | None
    """None if the earlier run was given as a result."""
    verdict: str
    """The earlier run's."""
    properties: dict[str, tuple[float | None, float | None]]
    """Before and now, for those that both runs measured."""
    sets: dict[str, SetChange]
    """A set that only one run has counts as empty in the other."""
    shares: list[ShareChange]
    """The sources whose share of credit moved, the furthest first."""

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
        properties = {name: {"before": before, "now": now} for name, (before, now) in self.properties.items()}
        shares = [own._asdict() for own in self.shares]
        return {
            "folder": self.folder,
            "verdict": self.verdict,
            "properties": properties,
            "sets": sets,
            "shares": shares,
        }


def changes(earlier: Baseline, result: "Result") -> Changes:
    later, sets = Baseline.of(result), {}
    for name in later.sets | earlier.sets:
        before, now = earlier.sets.get(name, set()), later.sets.get(name, set())
        sets[name] = SetChange(len(before & now), sorted(now - before), sorted(before - now))
    both = {
        name: (earlier.properties[name], own) for name, own in later.properties.items() if name in earlier.properties
    }
    shares = [
        ShareChange(*key, earlier.shares.get(key, 0), later.shares.get(key, 0)) for key in later.shares | earlier.shares
    ]
    moved = [own for own in shares if abs(own.now - own.before) >= SAME_SHARE]
    moved.sort(key=lambda own: -abs(own.now - own.before))
    return Changes(earlier.folder, earlier.verdict, both, sets, moved)


def pairs_of(units: Iterable[Any]) -> dict[str, set[PairPlace]]:
    """Each set's pairs, from the units of a result or of a folder."""
    sets: dict[str, set[PairPlace]] = defaultdict(set)
    for unit in units:
        for name, entries in unit.sets.items():
            sets[name].update(PairPlace(unit.record, unit.start, unit.end, own.domain, own.source) for own in entries)
    return dict(sets)


def shares_of(findings: Iterable[Mapping[str, Any]]) -> dict[tuple[str, str], float]:
    return {(own["set"], own["source"]): own["share"] for own in findings if own.get("share") is not None}
