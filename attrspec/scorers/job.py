"""Jobs: the costly work of scorers, in a form that can be cached, batched, sent to a worker and estimated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar, cast

from attrspec.cost.meter import CostMeter
from attrspec.models.checkpoints import Checkpoint, find_checkpoint
from attrspec.spec.origin import Origin
from attrspec.spec.values import ModelName
from attrspec.syntax.tree import KeyPath

Item = TypeVar("Item")
Result = TypeVar("Result")

REQUESTS_AT_ONCE = 16


class Job(ABC, Generic[Item, Result]):
    """A computation that gives one result for each item. A subclass is a frozen dataclass of its settings.

    A result is cached under the class's name, `version`, the versions of `libraries`, the fields and the item, so
    nothing else may affect it. An item is a string or a NamedTuple of JSON values. Only `run` may import torch.
    """

    version: int
    """Raise it with every change that could alter a result."""
    libraries: tuple[str, ...]
    """The packages whose versions could alter a result."""
    batch_characters: int | None = 40_000
    """The size of a batch, which is all the work that an interruption can lose. None keeps all items in one batch."""
    item_overhead = 1
    """What an item costs whatever its length, in characters."""
    is_request = False
    """Whether each batch is a request to an endpoint. These stay on the driver, with the key and the allowed hosts."""

    @abstractmethod
    def run(self, items: Sequence[Item], folder: Path | None) -> Sequence[Result]:
        """Compute the results. The job may cache files in `folder`."""

    @abstractmethod
    def cost(self, items: Sequence[Item], folder: Path | None, meter: CostMeter) -> None:
        """Charge the meter for what `run` would do."""

    def divide(self, workers: int) -> "Sequence[Job[Item, Result]]":
        """Return up to this many jobs that each do a part of the work for every item, to run side by side."""
        return [self]

    def combine(self, parts: Sequence[Result]) -> Result:
        """Return an item's result, given its result in each of the jobs from `divide`."""
        (result,) = parts
        return result

    def to_json(self, result: Result) -> Any:
        return result

    def from_json(self, value: Any) -> Result:
        return cast(Result, value)

    def is_cacheable(self, value: Any) -> bool:
        """Return whether a result, in its JSON form, may be cached."""
        return True


@dataclass(frozen=True)
class JobCall(Generic[Item, Result]):
    """A job with its items, which a run computes and an estimate prices."""

    job: Job[Item, Result]
    items: Sequence[Item]


class CacheMissError(Exception):
    """The estimator's runner computes nothing, and raises this for a call whose results are not all cached."""

    def __init__(self, call: JobCall[Any, Any]) -> None:
        self.call = call


class Runner(Protocol):
    """What a scorer uses to run its jobs."""

    device: str | None
    allow_hosts: Collection[str]
    allow_command: bool
    models: dict[str, str]
    """The revision of each model that was used, for the manifest."""

    def run(self, call: JobCall[Item, Result]) -> list[Result]:
        """Return each item's result, from the cache if it was computed before."""

    def memoize(self, key: object, compute: Callable[[], Any]) -> Any:
        """Cache a computation that is too small to be a job, but slow to start. The key and the result are JSON."""

    def map(self, function: Callable[[Item], Result], calls: Sequence[Item], what: str = "") -> list[Result]:
        """Return the results in order, or raise the first error in order. `what` labels the progress bar.

        In process this is a plain loop. On a cluster the calls are made from threads, so that their jobs run in
        parallel, and `function` should do little besides calling `run`.
        """


def resolve_checkpoint(
    name: str, key: KeyPath, origin: Origin, jobs: Runner, may_adapt: bool = True
) -> tuple[Checkpoint, dict[str, Any]]:
    """Return the checkpoint that the spec names at this key, with its configuration, and list it in the manifest."""
    parsed, boundary = ModelName.parse(name, origin.folder(key)), origin.boundary_at(key)
    checkpoint, config = find_checkpoint(parsed, origin.place(key), may_adapt, origin.revisions, boundary)
    jobs.models |= {model.location: model.revision for model in (checkpoint, checkpoint.base) if model}
    return checkpoint, config
