"""The types of a spec's values, and the errors that they raise."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails, PydanticCustomError

from attrspec.diagnostics import Diagnostic, listed, suggestion
from attrspec.errors import SpecError
from attrspec.spec.origin import dotted
from attrspec.syntax.expressions import is_duration, parse_expression, spaced
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import Node

URL = r"https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])(?::([0-9]{1,5}))?(/[\w./~%-]*)?"


def invalid(message: str, help: str, key: str = "") -> PydanticCustomError:
    """An error in a value, or in its entry `key`."""
    return PydanticCustomError("invalid", "{message}: {help}", {"message": message, "help": help, "key": key})


def refuse_unknown(given: Mapping[str, Any], known: Collection[str]) -> None:
    if unknown := [key for key in given if key not in known]:
        context = {"unknown": unknown, "known": list(known), "names": listed(unknown)}
        raise PydanticCustomError("unknown_keys", "unknown keys: {names}", context)


def one_or_many(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _expression(text: str) -> str:
    try:
        return spaced(text)
    except ParseError as error:
        raise PydanticCustomError("expression", "{error}", {"error": error}) from None


def _text(value: Any) -> Any:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(value, str) and (not value.strip() or "\0" in value):
        raise invalid("the text is empty" if "\0" not in value else "the text holds a NUL", "write a value")
    return value


def _such_that(holds: Callable[[str], bool], expected: str, example: str) -> AfterValidator:
    def validate(text: str) -> str:
        if not holds(text):
            raise invalid(f"`{text}` is not {expected}", f"write it like `{example}`")
        return text

    return AfterValidator(validate)


def _is_duration(text: str) -> bool:
    return is_duration(expr := parse_expression(text)) and bool(expr.number)


def _is_source_field(text: str) -> bool:
    return parse_expression(text)[:2] == ("field", "source")


def _url(text: str) -> str:
    """The message does not repeat the text, which may hold a key."""
    match = re.fullmatch(URL, text, re.ASCII)
    if not match or int(match[2] or 0) > 65535:
        raise invalid("this is not a plain URL", "write it like `https://example.com/v1`, with no password or query")
    return text


Text = Annotated[str, BeforeValidator(_text)]
Count = Annotated[int, Field(ge=1)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Expression = Annotated[str, AfterValidator(_expression)]
Duration = Annotated[Expression, _such_that(_is_duration, "a length of time above zero, with its unit", "365d")]
SourceField = Annotated[Expression, _such_that(_is_source_field, "a field of the source", "source.date")]
Url = Annotated[str, AfterValidator(_url)]


class ModelName(NamedTuple):
    repository: str
    revision: str | None = None
    folder: Path | None = None

    @classmethod
    def parse(cls, text: str, beside: Path) -> "ModelName":
        folder = beside / os.path.expanduser(text)  # noqa: PTH111, as Path's raises for an unknown user
        if text.startswith((".", "~")) or Path(text).is_absolute() or os.path.isdir(folder):  # noqa: PTH112, likewise
            return cls(text, folder=folder)
        repository, _, revision = text.partition("@")
        return cls(repository, revision or None)


_EXPECTED = {
    "string": "a text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "`true` or `false`",
    "model": "a mapping of keys to values",
    "dict": "a mapping of names to values",
}

_ABSENT = {
    "use_case": "say what the system is for, such as `use_case: question_answering`",
    "kind": "add it, or check its spelling",
}


def explain(error: ErrorDetails, name: str) -> tuple[str, str]:
    """A message and a help for pydantic's error about the value of `name`."""
    context: dict[str, Any] = error.get("ctx", {})
    given = _describe(error["input"])
    match error["type"]:
        case "invalid":
            return context["message"], context["help"]
        case "expression":
            return context["error"].message, context["error"].help
        case "missing":
            return f"`{error['loc'][-1]}` is missing", _ABSENT.get(str(error["loc"][-1]), "add it")
        case "literal_error":
            choices = context["expected"].split("'")[1::2]
            return f"`{name}` cannot be {given}", suggestion(str(error["input"]), choices)
    if expected := _EXPECTED.get(error["type"].split("_")[0]):
        quotes = ", in quotes if it starts with a bracket or holds `: `" if expected == "a text" else ""
        return f"`{name}` must be {expected}, not {given}", f"write {expected}{quotes}"
    limit = error["msg"].removeprefix("Input should be ")
    return f"`{name}` cannot be {given}", f"it must be {limit}"


def _describe(value: Any) -> str:
    return {list: "a list", dict: "a mapping", type(None): "empty"}.get(type(value)) or f"`{value}`"


S = TypeVar("S", bound=BaseModel)


def one_of(what: str, choices: Collection[str]) -> AfterValidator:
    def validate(name: str) -> str:
        if name not in choices:
            raise invalid(f"unknown {what} `{name}`", suggestion(name, choices))
        return name

    return AfterValidator(validate)


def validated(schema: type[S], node: Node, *inner: type[BaseModel]) -> S:
    """Raises SpecError, with every fault at its place. `inner` are the schemas of its nested mappings."""
    try:
        return schema.model_validate(node.plain())
    except ValidationError as errors:
        raise SpecError([_diagnose(error, node, (schema, *inner)) for error in errors.errors()]) from None


def _diagnose(error: Any, root: Node, schemas: tuple[type[BaseModel], ...]) -> Diagnostic:
    key = error.get("ctx", {}).get("key")
    path, node = root.find((*error["loc"], *(key.split(".") if key else ())))
    if error["type"] == "extra_forbidden":
        known = schemas[-1 if len(path) > 1 else 0].model_fields
        return node.key.diagnose("unknown-key", f"unknown key `{path[-1]}`", suggestion(str(path[-1]), known))
    span = node.span if isinstance(node.value, str) and "[key]" not in error["loc"] else node.key
    return span.diagnose("invalid-value", *explain(error, dotted(path)))
