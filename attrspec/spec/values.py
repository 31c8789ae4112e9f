"""The pydantic types of a spec's values, and the translation of validation errors into diagnostics."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails, PydanticCustomError

from attrspec.diagnostics import Diagnostic, format_names, suggestion
from attrspec.errors import SpecError
from attrspec.spec.origin import format_key_path
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.expressions import format_expression, is_duration, parse_expression
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import Node

ModelT = TypeVar("ModelT", bound=BaseModel)

URL = r"https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])(?::([0-9]{1,5}))?(/[\w./~%-]*)?"

_EXPECTED_BY_ERROR_TYPE = {
    "string": "a text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "`true` or `false`",
    "model": "a mapping of keys to values",
    "dict": "a mapping of names to values",
}
_HELP_FOR_MISSING = {
    "use_case": "say what the system is for, such as `use_case: question_answering`",
    "kind": "add it, or check its spelling",
}


class ModelName(NamedTuple):
    """A model as a spec names it: `org/name`, `org/name@revision`, or a folder."""

    repository: str
    revision: str | None = None
    folder: Path | None = None

    @classmethod
    def parse(cls, text: str, relative_to: Path) -> "ModelName":
        # Path's own methods raise for an unknown user, and for a name that is too long.
        folder = relative_to / os.path.expanduser(text)  # noqa: PTH111
        is_path = text.startswith((".", "~")) or Path(text).is_absolute() or ".." in Path(text).parts
        # Only a name that stays in its work tree is looked up, or a spec could learn what exists outside.
        if is_path or not Boundary().contains(folder) or os.path.isdir(folder):  # noqa: PTH112
            return cls(text, folder=folder)
        repository, _, revision = text.partition("@")
        return cls(repository, revision or None)


def invalid(message: str, help: str, key: str = "") -> PydanticCustomError:
    """Return the error for a validator to raise. `key` is the entry to point at, if the value is a mapping."""
    return PydanticCustomError("invalid", "{message}: {help}", {"message": message, "help": help, "key": key})


def reject_unknown_keys(data: Mapping[str, Any], known: Collection[str]) -> None:
    if unknown := [key for key in data if key not in known]:
        context = {"unknown": unknown, "known": list(known), "names": format_names(unknown)}
        raise PydanticCustomError("unknown_keys", "unknown keys: {names}", context)


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def one_of(noun: str, choices: Collection[str]) -> AfterValidator:
    """Return a validator that accepts only `choices`, and suggests the closest for any other name."""

    def validate(name: str) -> str:
        if name not in choices:
            raise invalid(f"unknown {noun} `{name}`", suggestion(name, choices))
        return name

    return AfterValidator(validate)


def _satisfying(predicate: Callable[[str], bool], expected: str, example: str) -> AfterValidator:
    def validate(text: str) -> str:
        if not predicate(text):
            raise invalid(f"`{text}` is not {expected}", f"write it like `{example}`")
        return text

    return AfterValidator(validate)


def _validate_expression(text: str) -> str:
    try:
        return format_expression(text)
    except ParseError as error:
        raise PydanticCustomError("expression", "{error}", {"error": error}) from None


def _validate_text(value: Any) -> Any:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(value, str) and (not value.strip() or "\0" in value):
        raise invalid("the text contains a NUL character" if "\0" in value else "the text is empty", "write a value")
    return value


def _validate_url(text: str) -> str:
    match = re.fullmatch(URL, text, re.ASCII)
    if not match or int(match[2] or 0) > 65535:
        # The message does not quote the URL, which may contain an API key.
        raise invalid("this is not a plain URL", "write it like `https://example.com/v1`, with no password or query")
    return text


def _is_duration(text: str) -> bool:
    return is_duration(expr := parse_expression(text)) and bool(expr.number)


def _is_source_field(text: str) -> bool:
    return (expr := parse_expression(text)).kind == "field" and expr.text == "source"


Text = Annotated[str, BeforeValidator(_validate_text)]
Count = Annotated[int, Field(ge=1)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Confidence = Annotated[float, Field(gt=0.5, lt=1)]
Expression = Annotated[str, AfterValidator(_validate_expression)]
Duration = Annotated[Expression, _satisfying(_is_duration, "a length of time above zero, with its unit", "365d")]
SourceField = Annotated[Expression, _satisfying(_is_source_field, "a field of the source", "source.date")]
Url = Annotated[str, AfterValidator(_validate_url)]


def explain_error(error: ErrorDetails, name: str) -> tuple[str, str]:
    """Return the message and the help text for pydantic's error about the value of the key `name`."""
    context: dict[str, Any] = error.get("ctx", {})
    value = error["input"]
    actual = {list: "a list", dict: "a mapping", type(None): "empty"}.get(type(value)) or f"`{value}`"
    match error["type"]:
        case "invalid":
            return context["message"], context["help"]
        case "expression":
            return context["error"].message, context["error"].help
        case "missing":
            return f"`{error['loc'][-1]}` is missing", _HELP_FOR_MISSING.get(str(error["loc"][-1]), "add it")
        case "literal_error":
            choices = re.findall("'(.*?)'", context["expected"])
            return f"`{name}` cannot be {actual}", suggestion(str(value), choices)
    if expected := _EXPECTED_BY_ERROR_TYPE.get(error["type"].split("_")[0]):
        quotes = ", in quotes if it starts with a bracket or contains `: `" if expected == "a text" else ""
        return f"`{name}` must be {expected}, not {actual}", f"write {expected}{quotes}"
    return f"`{name}` cannot be {actual}", f"it must be {error['msg'].removeprefix('Input should be ')}"


def validate_node(schema: type[ModelT], node: Node, nested_schema: type[BaseModel] | None = None) -> ModelT:
    """Validate a file that is not a spec, such as a team's use case. Raises SpecError with every error's position.

    `nested_schema` describes the nested mappings, and provides the suggestions for an unknown key in one of them.
    """
    try:
        return schema.model_validate(node.plain())
    except ValidationError as failure:
        diagnostics = [_diagnose(error, node, schema, nested_schema or schema) for error in failure.errors()]
        raise SpecError(diagnostics) from None


def _diagnose(error: ErrorDetails, root: Node, schema: type[BaseModel], nested_schema: type[BaseModel]) -> Diagnostic:
    key = error.get("ctx", {}).get("key")
    path, node = root.find((*error["loc"], *(key.split(".") if key else ())))
    if error["type"] == "extra_forbidden":
        known = (nested_schema if len(path) > 1 else schema).model_fields
        return node.key.diagnose("unknown-key", f"unknown key `{path[-1]}`", suggestion(str(path[-1]), known))
    span = node.span if isinstance(node.value, str) and "[key]" not in error["loc"] else node.key
    return span.diagnose("invalid-value", *explain_error(error, format_key_path(path)))
