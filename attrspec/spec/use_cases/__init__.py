"""A use case states what a design must contain. The built-in ones are the YAML files in this folder."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import yaml

from attrspec.syntax.tree import Document

_FOLDER = Path(__file__).parent


class Harm(TypedDict):
    """The state of a unit that a pass has to rule out, in terms of the kinds of set in `needs`."""

    name: str
    """It completes the sentence "every unit is …"."""
    has: NotRequired[Sequence[str]]
    """One of the unit's sources is of all these kinds."""
    lacks: NotRequired[Sequence[str]]
    """None of its sources is of all these kinds."""


class UseCase(NamedTuple):
    name: str
    title: str
    """Its name in messages, such as "a memorization audit"."""
    finding: str
    """The kind of finding that its report starts with."""
    needs: Mapping[str, str] = {}
    """Each kind of set that it needs (`supports`, `refutes`, `exact_match`, `contributive`), and why."""
    training: bool = False
    """Whether the contributive set must be over training or fine-tuning data."""
    trusted: bool = False
    """Whether the sets that it needs must be over trusted domains."""
    joined: str = ""
    """If the sets that it needs must be intersected, the reason why."""
    requires: Mapping[str, str] = {}
    """What must be required of the contributive set (`empty`, `recall`, `instability`), and why."""
    rules: Sequence[str] = ()
    """The opt-in rules that it enables."""
    defaults: Mapping[str, Any] = {}
    """The scorer options whose defaults it overrides."""
    skips: bool = True
    """Whether text that makes no claim, such as code or a refusal, is left out of the units."""
    harm: Harm | None = None

    @property
    def erases(self) -> bool:
        """Whether the deployed model is meant to differ from what the recipe trains."""
        return self.finding == "erasure_verdict"

    @property
    def is_private(self) -> bool:
        """Whether it looks for data that a model must not reveal, so that its results quote that data.

        That is so if it needs verbatim copies of the sources, or checks that sources have no effect on the model. A
        team's use case inherits `needs` and `requires`, and cannot remove them.
        """
        return "exact_match" in self.needs or "empty" in self.requires or self.erases


def is_use_case_path(name: str) -> bool:
    """Return whether a spec's `use_case` is the path of a team's file, and not a built-in name."""
    return "/" in name or name.lower().endswith((".yaml", ".yml"))


def is_use_case(document: Document) -> bool:
    """Return whether a file is a team's use case, and not a spec."""
    keys = document.entries.keys()
    return bool(keys & {"title", "needs"}) and not keys & {"use_case", "attributions", "domains"}


@cache
def use_case_names() -> list[str]:
    return sorted(file.stem for file in _FOLDER.glob("*.yaml"))


@cache
def builtin_use_case(name: str) -> UseCase:
    return UseCase(name, **yaml.load((_FOLDER / f"{name}.yaml").read_bytes(), Loader=yaml.CSafeLoader))
