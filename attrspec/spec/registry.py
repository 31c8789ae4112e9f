"""Looks up scorers by name, among the built-in ones and those of installed packages."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ValidationError, field_validator, model_validator

from attrspec.errors import RunError, SpecError
from attrspec.spec.scorers import Declaration, Option, Plugin, built_in, typed
from attrspec.spec.values import Number, Text, explain, invalid, one_of, one_or_many, validated
from attrspec.syntax.expressions import FUNCTIONS, is_name
from attrspec.syntax.files import read_document


class _Declarations(Mapping[str, Declaration]):
    """Installed packages are searched only for a name that is not built in, or for a list of all names."""

    def __getitem__(self, name: str) -> Declaration:
        try:
            found = declared(name)
        except RunError:
            found = None
        if found is None:
            raise KeyError(name)
        return found

    def __iter__(self) -> Iterator[str]:

        return iter({**built_in(), **{name: None for name in sorted(offered()) if name in self}})

    def __len__(self) -> int:
        return sum(1 for _ in self)


def declarations() -> Mapping[str, Declaration]:
    """Every scorer that can be used."""
    return _Declarations()


def declared(name: str) -> Declaration | None:
    """Raises RunError if a package offers this scorer, and it cannot be used."""
    if name in built_in():
        return built_in()[name]

    return installed(name)


GROUP = "attrspec.scorers"
FILE = "scorers.yaml"

_TYPES = ("flag", "count", "number", "text")
# The language and the rules give these a meaning of their own.
_RESERVED = (
    *("kind", "cutoff", "sample", "seed", "pairs"),
    *("method", "together", "joint", "control", "remove", "opposing", "path"),
)


class _Option(BaseModel, extra="forbid", defer_build=True):
    type: Any
    summary: Text
    default: Any = None
    required: bool = False

    @model_validator(mode="after")
    def _typed(self) -> Self:
        choices = isinstance(self.type, list) and self.type and all(isinstance(word, str) for word in self.type)
        if not choices and self.type not in _TYPES:
            raise invalid("this is no type of option", f"write {', '.join(_TYPES)}, or a list of words", key="type")
        try:
            self.default = None if self.default is None else typed(Option(self.type, ""), self.default)
        except ValidationError as errors:
            raise invalid(*explain(errors.errors()[0], "default"), key="default") from None
        return self


class _Declared(BaseModel, extra="forbid", defer_build=True):
    summary: Text
    family: Literal["corroborative", "relevance"]
    range: list[float] = [0, 1]
    binary: bool = False
    cutoff: Number | None = None
    cost: Literal["free", "model"] = "free"
    traits: Annotated[
        list[Annotated[str, one_of("trait", ("supports", "refutes", "exact_match", "lexical"))]],
        BeforeValidator(one_or_many),
    ] = []
    caveat: Text = "its package declares it for ranking sources only"
    options: dict[str, _Option] = {}

    @field_validator("range", mode="before")
    @classmethod
    def _yaml_infinity(cls, ends: Any) -> Any:
        return [str(end).replace(".inf", "inf") for end in one_or_many(ends)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.range) != 2 or not self.range[0] < self.range[1] or (self.binary and self.range != [0, 1]):
            raise invalid("`range` is the lowest and the highest score", "write it like `[0, 1]`", key="range")
        low, high = self.range if self.family == "corroborative" else (-math.inf, math.inf)
        if not low < (0.5 if self.cutoff is None else self.cutoff) <= high:
            raise invalid("the default cutoff is outside the range", "give a `cutoff` within it", key="cutoff")
        if len({"supports", "refutes"}.intersection(self.traits)) != (self.family == "corroborative"):
            message = "a corroborative scorer has the trait `supports` or `refutes`, and no other scorer does"
            raise invalid(message, "write `traits: [supports]` for an evaluator", key="traits")
        for name, option in self.options.items():
            taken = name in _RESERVED or hasattr(BaseModel, name) or (name == "model" and option.type != "text")
            if taken or not (is_name(name) and re.fullmatch(r"[a-z]\w*", name)):
                raise invalid(f"`{name}` cannot name this option", "choose another name", key=f"options.{name}")
        return self


@cache
def offered() -> Mapping[str, list[EntryPoint]]:
    found = defaultdict(list)
    for point in entry_points(group=GROUP):
        found[point.name].append(point)
    return dict(found)


@cache
def installed(name: str) -> Declaration | None:
    """None if no package offers it. Raises RunError if one does, and it cannot be used."""
    if not (points := offered().get(name)):
        return None
    packages = sorted(point.dist.name for point in points if point.dist)
    whose = f"the scorer `{name}` of {' and '.join(f'`{package}`' for package in packages)}"
    if len(points) > 1:
        raise RunError(None, f"{whose} is offered twice", "uninstall one of them, or have it renamed")
    (point,) = points
    assert point.dist
    for own in point.dist.entry_points.select(group=GROUP).names:
        if own in built_in() or own in (*FUNCTIONS, "source", "record") or not is_name(own):
            message = f"{whose} cannot be used: its package names a scorer `{own}`, which is taken or is no name"
            raise RunError(None, message, "rename that entry point, with letters, digits and `_`")
    try:
        folder = _folder(point.value)
        declared = _declared(name, folder / FILE)
    except RunError as error:
        raise RunError(None, f"{whose} is not declared properly\n{error.place}: {error.message}", error.help) from None
    options = {key: Option(**option.model_dump()) for key, option in declared.options.items()}
    return Declaration(
        name,
        options=options,
        implementation="attrspec.scorers.plugin:PluginScorer",
        plugin=Plugin(point.dist.name, point.dist.version, point.value, folder),
        **declared.model_dump(exclude={"options"}),
    )


def _folder(function: str) -> Path:
    """Finding a top-level package does not import it."""
    match = re.fullmatch(r"(\w+)[\w.]*:[\w.]+", function)
    found = find_spec(match[1]) if match else None
    if not (found and found.submodule_search_locations):
        raise RunError(function, "the entry point names no function in a package", "write `package.module:function`")
    return Path(next(iter(found.submodule_search_locations)))


def _declared(name: str, path: Path) -> _Declared:
    try:
        document = read_document(path)
        if document.faults:
            raise SpecError(document.faults)
        if name not in document.entries:
            raise RunError(str(path), f"it has no entry `{name}`", "give it one, named as the entry point is")
        return validated(_Declared, document.entries[name], _Option)
    except OSError as error:
        raise RunError(str(path), f"cannot read it: {error.strerror}", f"ship `{FILE}` in the package") from None
    except SpecError as error:
        fault = error.diagnostics[0]
        raise RunError(f"{fault.file}:{fault.line}:{fault.column}", fault.message, fault.help) from None
