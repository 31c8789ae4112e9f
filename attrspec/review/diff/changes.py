"""What `diff` tells a reviewer."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Mark(StrEnum):
    """A change is `weaker` unless it can be shown to keep every guarantee of the old spec."""

    WEAKER = "weaker"
    STRONGER = "stronger"
    NEUTRAL = "neutral"


class Change(NamedTuple):
    mark: Mark
    key: str
    """Such as `attributions.supported.cutoff`, in the new spec's names."""
    old: str | None
    new: str | None
    """None for what is not there."""
    reason: str
    file: str | None = None
    line: int | None = None
    """Where the new spec has the key, or the nearest one above it."""


def in_order(changes: Iterable[Change]) -> list[Change]:
    """The weaker first, and each once."""
    return sorted(dict.fromkeys(changes), key=lambda change: list(Mark).index(change.mark))


class FileEdit(NamedTuple):
    """A file that differs between two revisions, by its real path. None where it is not there."""

    before: Path | None
    after: Path | None
    only_moved: bool = False

    def undone(self) -> "FileEdit":
        return FileEdit(self.after, self.before, self.only_moved)


class Judgement(NamedTuple):
    mark: Mark
    reason: str


def weaker(reason: str) -> Judgement:
    return Judgement(Mark.WEAKER, reason)


def stronger(reason: str) -> Judgement:
    return Judgement(Mark.STRONGER, reason)


def neutral(reason: str) -> Judgement:
    return Judgement(Mark.NEUTRAL, reason)
