"""Looks up scorers by name, among the built-in ones and the plugins. No plugin's code is imported."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, field_validator, model_validator

from attrspec.errors import RunError, SpecError
from attrspec.spec.scorers import Plugin, ScorerDeclaration, ScorerOption, builtin_scorers, validate_default
from attrspec.spec.values import Number, Text, as_list, invalid, one_of, validate_node
from attrspec.syntax.expressions import FUNCTIONS, is_name
from attrspec.syntax.files import read_document

_ENTRY_POINT_GROUP = "attrspec.scorers"
_PLUGIN_FILE = "scorers.yaml"
_PLUGIN_OPTION_TYPES = ("flag", "count", "number", "text")
_PLUGIN_TRAITS = ("supports", "refutes", "exact_match", "lexical")
# These names already have a meaning in the language or in the rules.
_RESERVED_OPTIONS = (
    *("kind", "cutoff", "sample", "seed", "pairs"),
    *("method", "together", "joint", "control", "remove", "opposing", "path"),
)


def find_scorer(name: str) -> ScorerDeclaration | None:
    """Return the scorer of this name, if there is one. Raises RunError if it comes from a broken plugin."""
    return builtin_scorers().get(name) or load_plugin(name)


def all_scorers() -> Mapping[str, ScorerDeclaration]:
    """Return every usable scorer by name. Broken plugins are omitted."""
    return _LazyScorers()


class _LazyScorers(Mapping[str, ScorerDeclaration]):
    """A mapping that scans the installed packages, which is slow, only when the built-in scorers are not enough."""

    def __getitem__(self, name: str) -> ScorerDeclaration:
        with suppress(RunError):
            if declaration := find_scorer(name):
                return declaration
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in dict.fromkeys([*builtin_scorers(), *sorted(plugin_entry_points())]) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _PluginOption(BaseModel, extra="forbid", defer_build=True):
    type: Any
    summary: Text
    default: Any = None
    required: bool = False

    @model_validator(mode="after")
    def _check_type(self) -> Self:
        is_enum = isinstance(self.type, list) and self.type and all(isinstance(value, str) for value in self.type)
        if not is_enum and self.type not in _PLUGIN_OPTION_TYPES:
            help = f"write {', '.join(_PLUGIN_OPTION_TYPES)}, or a list of the allowed values"
            raise invalid("unknown option type", help, key="type")
        if self.default is not None:
            self.default = validate_default(ScorerOption(self.type, self.summary), self.default, "default")
        return self


class _PluginEntry(BaseModel, extra="forbid", defer_build=True):
    """An entry of a plugin's scorers.yaml. `ScorerDeclaration` documents the keys."""

    summary: Text
    family: Literal["corroborative", "relevance"]
    range: list[float] = [0, 1]
    binary: bool = False
    cutoff: Number | None = None
    cost: Literal["free", "model"] = "free"
    traits: Annotated[list[Annotated[str, one_of("trait", _PLUGIN_TRAITS)]], BeforeValidator(as_list)] = []
    caveat: Text = "its package declares it for ranking sources only"
    options: dict[str, _PluginOption] = {}

    @field_validator("range", mode="before")
    @classmethod
    def _read_yaml_infinity(cls, ends: Any) -> Any:
        return [str(end).replace(".inf", "inf") for end in as_list(ends)]

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if len(self.range) != 2 or not self.range[0] < self.range[1] or (self.binary and self.range != [0, 1]):
            raise invalid("`range` is the lowest and the highest score", "write it like `[0, 1]`", key="range")
        is_evaluator = self.family == "corroborative"
        low, high = self.range if is_evaluator else (-math.inf, math.inf)
        if not low < (0.5 if self.cutoff is None else self.cutoff) <= high:
            raise invalid("the default cutoff is outside the range", "give a `cutoff` within it", key="cutoff")
        if len({"supports", "refutes"}.intersection(self.traits)) != (1 if is_evaluator else 0):
            message = "a corroborative scorer has the trait `supports` or `refutes`, and no other scorer does"
            raise invalid(message, "write `traits: [supports]` for an evaluator", key="traits")
        for name, option in self.options.items():
            taken = name in _RESERVED_OPTIONS or hasattr(BaseModel, name) or (name == "model" and option.type != "text")
            if taken or not (is_name(name) and re.fullmatch(r"[a-z]\w*", name)):
                raise invalid(f"`{name}` cannot name this option", "choose another name", key=f"options.{name}")
        return self


@cache
def plugin_entry_points() -> Mapping[str, list[EntryPoint]]:
    by_name = defaultdict(list)
    for entry_point in entry_points(group=_ENTRY_POINT_GROUP):
        by_name[entry_point.name].append(entry_point)
    return dict(by_name)


@cache
def load_plugin(name: str) -> ScorerDeclaration | None:
    """Return a plugin scorer's declaration, or None if no package provides it. Raises RunError if it is broken."""
    if not (candidates := plugin_entry_points().get(name)):
        return None
    packages = sorted(entry_point.dist.name for entry_point in candidates if entry_point.dist)
    label = f"the scorer `{name}` of {' and '.join(f'`{package}`' for package in packages)}"
    if len(candidates) > 1:
        raise RunError(None, f"{label} is offered twice", "uninstall one of them, or have it renamed")
    function, package = candidates[0].value, candidates[0].dist
    assert package
    for scorer in package.entry_points.select(group=_ENTRY_POINT_GROUP).names:
        if scorer in builtin_scorers() or scorer in (*FUNCTIONS, "source", "record") or not is_name(scorer):
            message = f"{label} cannot be used: its package names a scorer `{scorer}`, which is taken or invalid"
            raise RunError(None, message, "rename that entry point, with letters, digits and `_`")
    try:
        folder = _package_folder(function)
        entry = _read_entry(name, folder / _PLUGIN_FILE)
    except RunError as error:
        raise RunError(None, f"{label} is not declared properly\n{error.place}: {error.message}", error.help) from None
    return ScorerDeclaration(
        name,
        options={key: ScorerOption(**option.model_dump()) for key, option in entry.options.items()},
        implementation="attrspec.scorers.plugin:PluginScorer",
        plugin=Plugin(package.name, package.version, function, folder),
        **entry.model_dump(exclude={"options"}),
    )


def _package_folder(function: str) -> Path:
    """Return the folder of an entry point's top-level package, which `find_spec` locates without importing it."""
    match = re.fullmatch(r"(\w+)[\w.]*:[\w.]+", function)
    module_spec = find_spec(match[1]) if match else None
    if not (module_spec and module_spec.submodule_search_locations):
        raise RunError(function, "the entry point names no function in a package", "write `package.module:function`")
    return Path(next(iter(module_spec.submodule_search_locations)))


def _read_entry(name: str, path: Path) -> _PluginEntry:
    try:
        document = read_document(path)
        if document.errors:
            raise SpecError(document.errors)
        if name not in document.entries:
            raise RunError(str(path), f"it has no entry `{name}`", "add one with the same name as the entry point")
        return validate_node(_PluginEntry, document.entries[name], _PluginOption)
    except OSError as error:
        help = f"ship `{_PLUGIN_FILE}` in the package"
        raise RunError(str(path), f"cannot read it: {error.strerror}", help) from None
    except SpecError as error:
        first = error.diagnostics[0]
        raise RunError(f"{first.file}:{first.line}:{first.column}", first.message, first.help) from None
