"""Use cases: what each demands of a design. Each is a data file, in this folder or a team's own."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from attrspec.syntax.tree import Document

_FOLDER = Path(__file__).parent


class UseCase(NamedTuple):
    name: str
    title: str
    """How messages call it: "a memorization audit"."""
    finding: str
    """The finding that heads its report."""
    needs: Mapping[str, str] = {}
    """Each kind of set that it needs (`supports`, `refutes`, `exact_match`, `contributive`), and why."""
    training: bool = False
    """Whether the contributive set must be over training or fine-tuning data."""
    trusted: bool = False
    """Whether the sets that it needs must be over trusted domains."""
    joined: str = ""
    """Why the sets that it needs must meet in one set, if they must."""
    requires: Mapping[str, str] = {}
    """What must be required of the contributive set (`empty`, `recall`, `instability`), and why."""
    rules: Sequence[str] = ()
    """The rules that apply only to use cases that list them."""
    defaults: Mapping[str, Any] = {}
    """Scorer options whose default differs here."""
    skips: bool = True
    """Whether text that is no claim, such as code or a refusal, is left out of the units."""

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


def is_file_name(name: str) -> bool:
    """Whether a spec's `use_case` names a team's file."""
    return "/" in name or name.lower().endswith((".yaml", ".yml"))


def is_use_case(document: Document) -> bool:
    """Whether a file is a team's use case, and not a spec."""
    keys = document.entries.keys()
    return bool(keys & {"title", "needs"}) and not keys & {"use_case", "attributions", "domains"}


@cache
def use_case_names() -> list[str]:
    return sorted(file.stem for file in _FOLDER.glob("*.yaml"))


@cache
def use_case(name: str) -> UseCase:
    return UseCase(name, **yaml.load((_FOLDER / f"{name}.yaml").read_bytes(), Loader=yaml.CSafeLoader))
