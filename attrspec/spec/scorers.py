"""What the compiler knows of a scorer without importing it."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml
from pydantic import BaseModel, TypeAdapter, create_model

from attrspec.spec.values import Count, Duration, Number, SourceField, Text, Url, refuse_unknown


class Option(NamedTuple):
    type: str | Sequence[str]
    """A key of `options.TYPES`, or the words to choose from."""
    summary: str
    default: Any = None
    required: bool = False
    multilingual: str | None = None
    """The model that stands in for the default where a text is not English."""
    admits: bool = False
    """Whether setting this flag can only add pairs to a set."""
    slots: Sequence[str] = ()
    """The placeholders that a prompt must hold."""


class Plugin(NamedTuple):
    """The installed package that a scorer comes from."""

    package: str
    version: str
    function: str
    """`module:function`"""
    folder: Path


class Declaration(NamedTuple):
    name: str
    summary: str
    family: Literal["corroborative", "contributive", "relevance"]
    options: Mapping[str, Option]
    range: Sequence[float] = (0, 1)
    binary: bool = False
    cutoff: float | None = None
    scope: Literal["pair", "candidates", "domain"] = "pair"
    """What a score depends on, besides the unit."""
    cost: Literal["free", "index", "model", "gradient", "intervention"] = "free"
    traits: Sequence[str] = ()
    """What the rest of the code may assume of it. Nothing else goes by a scorer's name.

    - `supports`, `refutes`, `exact_match`: what its pairs have been found to be
    - `measured`: its score is the quantity itself. `relative`: it is a share of the unit's best.
    - `lexical`, `cited`, `timed`: it goes by shared words, by the unit's markers, or by the record's time
    - `table`: it looks pairs up by their ids, at no cost, and is taken to be right
    - `asks`: it asks a language model, which its `model` or its `endpoint` must name
    - `screens`: given a cutoff, it first scores in half precision
    """
    needs: Literal["text", "weights"] | None = None
    """What it needs of the spec's model."""
    domains: Sequence[str] = ("training", "finetuning", "context")
    """The kinds of domain that it can read, if it needs the model."""
    caveat: str = ""
    """Why it cannot be an evaluator."""
    implementation: str | None = None
    """`module:Class`, imported only to run."""
    plugin: Plugin | None = None

    @property
    def default_cutoff(self) -> float:
        return self.cutoff if self.cutoff is not None else 1.0 if self.binary else 0.5


@cache
def built_in() -> Mapping[str, Declaration]:
    table = yaml.load(Path(__file__).with_name("scorers.yaml").read_bytes(), Loader=yaml.CSafeLoader)
    return {name: _declare(name, **entry) for name, entry in table.items()}


def _declare(name: str, options: Mapping[str, Any] | None = None, **entry: Any) -> Declaration:
    return Declaration(name, options={key: Option(**option) for key, option in (options or {}).items()}, **entry)


TYPES: dict[str, Any] = {
    "flag": bool,
    "count": Count,
    "number": Number,
    "text": Text,
    "model": Text,
    "domain": Text,
    "url": Url,
    "field": SourceField,
    "duration": Duration,
}


def validate_options(declaration: Declaration, given: Mapping[str, Any], also: tuple[str, ...] = ()) -> dict[str, Any]:
    """The given options as typed values. Keys in `also` are allowed, and left out. Raises ValueError."""
    refuse_unknown(given, [*also, *declaration.options])
    options = {key: value for key, value in given.items() if key not in also}
    if not options and not any(option.required for option in declaration.options.values()):
        return {}
    signature = tuple((key, _annotation(option), option.required) for key, option in declaration.options.items())
    return _schema(declaration.name, signature).model_validate(options).model_dump(exclude_unset=True)


def typed(option: Option, value: Any) -> Any:
    """Raises ValidationError."""
    return TypeAdapter(_annotation(option)).validate_python(value)


def _annotation(option: Option) -> Any:
    return TYPES[option.type] if isinstance(option.type, str) else Literal[tuple(option.type)]


@cache
def _schema(scorer: str, signature: tuple[tuple[str, Any, bool], ...]) -> type[BaseModel]:
    fields: dict[str, Any] = {key: (annotation, ... if required else None) for key, annotation, required in signature}
    return create_model(scorer, **fields)
