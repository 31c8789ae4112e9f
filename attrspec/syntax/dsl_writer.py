"""A tree to DSL text. Whatever has no statement or clause of its own is written with `set`."""

import re
from typing import Any

from attrspec.syntax.dsl_reader import ALIASES
from attrspec.syntax.entries import entries_of, is_number_or_flag
from attrspec.syntax.expressions import QUOTED, field_text, is_name, parse_expression, quote, tidy
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import Document

_WIDTH = 100
_SETTINGS = ("attrspec", "name", "use_case", "description", "extends", "units")
_CLAUSE_OF = {key: word for word, key in ALIASES.items()}
_RESERVED = {*ALIASES, "with", "where", "within", "trusted", "ranked", "min", "top"}


class _NoSuchStatementError(Exception):
    """The entry has a shape that its statement cannot say."""


def write_dsl(document: Document) -> str:
    top = document.root.plain()
    titled = isinstance(top.get("name"), str) and isinstance(top.get("use_case"), str)
    lines: list[str] = []
    previous: object = None
    for path, value, comments in entries_of(document):
        group = "spec" if path and path[0] in _SETTINGS[:-1] else path[:1]
        lines += [""] * (group != previous) + comments
        previous = group
        if titled and path == ("name",):
            lines.append(f"spec {_word(value)} for {_word(top['use_case'])}")
        elif path and not (titled and (path == ("use_case",) or (path, value) == (("attrspec",), "1"))):
            try:
                lines.append(_statement(path, value))
            except _NoSuchStatementError:
                lines.append(f"set {field_text(tuple(map(str, path)))} = {_value(value)}")
    return "\n".join(lines).strip("\n") + "\n"


def _statement(path: tuple[str | int, ...], value: Any) -> str:
    match path, value:
        case (str(key),), _ if key in _SETTINGS:
            return f"{key} {_value(value)}"
        case ("records" | "model" as key,), dict():
            return _with_clauses(key, value, "path" if key == "records" else "name")
        case ("domains", str(name)), {"kind": str(kind), **rest} if is_name(kind):
            return _with_clauses(f"domain {_word(name)}: {kind}", rest, "path")
        case ("attributions", str(name)), str():
            return f"{name} = {_formula(value)}"
        case ("attributions", str(name)), {"evaluator": evaluator, **rest} if rest.keys() & {"domain", "within"}:
            return _with_clauses(f"{name} = {_value(evaluator)}", rest)
        case ("attributions", str(name)), {"set": expression, "oracle": _, **rest} if not rest:
            return _with_clauses(f"{name} = {_formula(expression)}", {"oracle": value["oracle"]})
        case ("require", int()), _:
            return f"require {_formula(value)}"
        case ("waive", str(name)), _:
            return f"waive {_word(name)}: {_value(value)}"
    raise _NoSuchStatementError


def _with_clauses(start: str, entries: dict[Any, Any], head: str = "") -> str:
    entries = dict(entries)
    if isinstance(entries.get(head), str):
        start += f" {quote(entries.pop(head))}"
    lines = [start]
    for key, value in entries.items():
        for clause in _clauses(key, value):
            if key in ("relevance", "oracle") or len(lines[-1]) + len(clause) > _WIDTH:
                lines.append("   ")
            lines[-1] += f" {clause}"
    return "\n".join(lines)


def _clauses(key: str, value: Any) -> list[str]:
    match key, value:
        case "trusted", "true":
            return ["trusted"]
        case "where" | "within", _:
            return [f"{key} {_formula(value)}"]
        case "fields", dict() if value:
            return [f"with {_pairs(value)}"]
        case "relevance", _ if value:
            return [_stage(stage) for stage in (value if isinstance(value, list) else [value])]
    if key in _RESERVED:
        raise _NoSuchStatementError
    return [f"{_CLAUSE_OF.get(key, key)} {_value(value)}"]


def _stage(stage: Any) -> str:
    stage = dict(stage) if isinstance(stage, dict) else {"function": stage}
    function = _formula(stage.pop("function", None))
    return " ".join([f"ranked by {function}", *(f"{key} {_value(value)}" for key, value in stage.items())])


def _formula(text: object) -> str:
    if not isinstance(text, str):
        raise _NoSuchStatementError
    try:
        parse_expression(text)
    except ParseError:
        raise _NoSuchStatementError from None
    return re.sub(QUOTED, _escapable, tidy(text))


def _escapable(quoted: re.Match[str]) -> str:
    """CI commands and control characters are escaped when they are printed, and only double quotes allow escapes."""
    text = quoted[0]
    if text.startswith("'") and ("##" in text or not text.isprintable()):
        return quote(text[1:-1])
    return text


def _value(value: Any) -> str:
    match value:
        case None:
            return "null"
        case list():
            return f"[{', '.join(map(_value, value))}]"
        case {"kind": str(kind), **options} if is_name(kind):
            return f"{kind}({_pairs(options)})"
        case dict():
            return f"{{{_pairs(value)}}}"
    return value if is_number_or_flag(value) or is_name(value) else quote(value)


def _pairs(entries: dict[Any, Any]) -> str:
    return ", ".join(f"{key if is_name(key) else quote(key)} = {_value(value)}" for key, value in entries.items())


def _word(text: str) -> str:
    return text if re.fullmatch(r"[^\W\d][\w-]*", text) else quote(text)
