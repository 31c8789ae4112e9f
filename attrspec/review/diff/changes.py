"""The result types of `diff`."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Mark(StrEnum):
    """A change is `weaker` unless it can be shown to keep every guarantee of the old spec."""

    WEAKER = "weaker"
    STRONGER = "stronger"
    NEUTRAL = "neutral"


class Change(NamedTuple):
    """One change in the meaning of a spec. `old` or `new` is None if that spec does not have the key."""

    mark: Mark
    key: str
    """A dotted path with the new spec's names, such as `attributions.supported.cutoff`."""
    old: str | None
    new: str | None
    reason: str
    file: str | None = None
    line: int | None = None
    """The line of the key in the new spec, or else of its nearest parent."""
    example: str | None = None
    """A run that the old spec fails and the new one passes."""


def weaker_first(changes: Iterable[Change]) -> list[Change]:
    """Return the changes without duplicates, sorted by mark."""
    return sorted(dict.fromkeys(changes), key=lambda change: list(Mark).index(change.mark))


class Assessment(NamedTuple):
    mark: Mark
    reason: str


def weaker(reason: str) -> Assessment:
    return Assessment(Mark.WEAKER, reason)


def stronger(reason: str) -> Assessment:
    return Assessment(Mark.STRONGER, reason)


def neutral(reason: str) -> Assessment:
    return Assessment(Mark.NEUTRAL, reason)
