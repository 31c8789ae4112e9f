"""How a run differs from an earlier one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from attrspec.results.saved import PairPlace, Saved, pairs_of
from attrspec.results.units import UnitResult


@dataclass(frozen=True)
class SetChange:
    kept: int
    added: list[PairPlace]
    removed: list[PairPlace]


@dataclass(frozen=True)
class Changes:
    folder: str
    verdict: str
    """The earlier run's."""
    properties: dict[str, tuple[float | None, float | None]]
    """Before and now, for those that both runs measured."""
    sets: dict[str, SetChange]
    """A set that only one run has counts as empty in the other."""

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
        return {"folder": self.folder, "verdict": self.verdict, "properties": properties, "sets": sets}


def changes(earlier: Saved, properties: Mapping[str, float | None], units: Sequence[UnitResult]) -> Changes:
    current, sets = pairs_of(units), {}
    for name in {**current, **earlier.sets}:
        before, now = earlier.sets.get(name, set()), current.get(name, set())
        sets[name] = SetChange(len(before & now), sorted(now - before), sorted(before - now))
    shared = {name: (earlier.properties[name], now) for name, now in properties.items() if name in earlier.properties}
    return Changes(str(earlier.folder), earlier.verdict, shared, sets)
