"""Costly work, as the runtime takes it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from attrspec.models.checkpoints import Checkpoint, find_checkpoint
from attrspec.spec.model_names import ModelName
from attrspec.spec.origin import Origin
from attrspec.syntax.tree import KeyPath

Settings: TypeAlias = Mapping[str, Any]
Items: TypeAlias = Sequence[Sequence[str]]
T = TypeVar("T")
R = TypeVar("R")

REQUESTS_AT_ONCE = 16


class Task(NamedTuple):
    """One job is the task, its settings and one item. Nothing else may affect the result."""

    function: Callable[[Settings, Items, Path | None], list[Any]]
    """A module-level function that gives one JSON value for each item. It may keep files in the folder."""
    version: int
    """Raised with every change that could alter a result."""
    libraries: tuple[str, ...]
    """The packages whose versions could."""
    whole: bool = False
    """Whether the items of one call share their work, so that they must not be cut into batches."""
    batch: int = 40_000
    """The characters in a batch. It is a few seconds of a CPU's work: all that an interruption can lose."""
    overhead: int = 1
    """What an item costs whatever its length, in characters."""
    at_driver: bool = False
    """Whether its batches are requests. They stay with the key and the allowed hosts, `REQUESTS_AT_ONCE` in flight."""
    lasts: Callable[[Any], bool] | None = None
    """Whether a result may be stored, if not all may."""


class Runner(Protocol):
    device: str | None
    allow_hosts: Collection[str]
    models: dict[str, str]
    """Whoever uses a model enters it here with its revision, for the manifest."""

    def run(self, task: Task, settings: Settings, items: Items) -> list[Any]:
        """Each item's result, from the store if it was computed before."""

    def remembered(self, key: object, compute: Callable[[], Any]) -> Any:
        """For what is too small to be a job, but slow to start. The key and the result are JSON values."""

    def map(self, function: Callable[[T], R], calls: Sequence[T], what: str = "") -> list[R]:
        """The results in order, or the first error in order. `what` is what the progress bar calls the calls.

        In process it is a plain loop. On a cluster the calls are made from threads, so that their jobs are computed at
        once: `function` should do little besides calling `run`.
        """

    def show(self, done: int, total: int, what: str) -> None:
        """Report progress."""


def used_checkpoint(
    name: str, at: KeyPath, origin: Origin, jobs: Runner, may_adapt: bool = True
) -> tuple[Checkpoint, dict[str, Any]]:
    """The model that the spec names at this key, and its configuration. It is entered in the manifest."""
    parsed = ModelName.parse(name, origin.folder(at))
    checkpoint, config = find_checkpoint(parsed, origin.place(at), may_adapt, origin.revisions, origin.boundary_at(at))
    jobs.models |= {own.location: own.revision for own in (checkpoint, checkpoint.base) if own}
    return checkpoint, config
