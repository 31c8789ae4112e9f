"""Converts a spec between YAML and the DSL."""

import re
from typing import Any, NamedTuple

import yaml

from attrspec.syntax.dsl_reader import ALIASES
from attrspec.syntax.expressions import QUOTED, field_text, is_name, parse_expression, quote, tidy
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import SECTIONS, Document, KeyPath, Node


class SpecEntry(NamedTuple):
    path: KeyPath
    """A top-level key, or a section and the name or position within it. Empty for the comments that end the file."""
    value: Any
    comments: list[str]


def entries_of(document: Document) -> list[SpecEntry]:
    """A comment goes to the entry that it stands in, or else to the next one."""
    nodes: list[tuple[KeyPath, Node]] = []
    for key, node in document.entries.items():
        if key in SECTIONS and node.value and isinstance(node.value, SECTIONS[key]):
            nodes += [((key, name), child) for name, child in node.children()]
        else:
            nodes.append(((key,), node))
    entries = [SpecEntry(path, node.plain(), []) for path, node in nodes] + [SpecEntry((), None, [])]
    last_lines = [max(_last_line(part) for part in node.walk()) for _, node in nodes]
    for comment in document.comments:
        line = comment.line
        later = [(last, index) for index, last in enumerate(last_lines) if last >= line]
        entries[min(later)[1] if later else -1].comments.append(comment.text.rstrip())
    return entries


def is_number_or_flag(text: str) -> bool:
    """Whether a scalar is written without quotes in both forms."""
    return re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?", text) is not None


def _last_line(node: Node) -> int:
    return node.span.line + (0 if node.children() else node.span.text.rstrip().count("\n"))


_HEADER = ("attrspec", "name", "use_case", "description", "extends")
_INLINE_WIDTH = 80


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        if is_number_or_flag(data):
            return self.represent_scalar(self.resolve(yaml.ScalarNode, data, (True, False)), data)
        # What resembles a CI command is escaped when it is printed, and only double quotes allow escapes.
        needs_escapes = not data.isprintable() or "##" in data or data.startswith("::")
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if needs_escapes else None)

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        flat = all(isinstance(value, str) and "(" not in value for value in data.values())
        return self.represent_mapping("tag:yaml.org,2002:map", data, flat and len(str(data)) <= _INLINE_WIDTH)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(dict, _Dumper.represent_dict)
# An entry's own line is a block mapping, however short it is.
_Dumper.add_representer(tuple, lambda dumper, pair: dumper.represent_mapping("tag:yaml.org,2002:map", [pair], False))


def write_yaml(document: Document) -> str:
    lines: list[str] = [] if "attrspec" in document.entries else ["attrspec: 1"]
    previous: str | int = "attrspec"
    for path, value, comments in entries_of(document):
        key = path[0] if path else ""
        if key != previous and not (key in _HEADER and previous in _HEADER):
            lines += ["", f"{key}:"] if len(path) == 2 else [""]
        indent = "  " * (len(path) == 2)
        lines += [indent + comment for comment in comments]
        if path:
            data = [value] if isinstance(path[-1], int) else (path[-1], value)
            dumped = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)
            lines += [indent + line for line in dumped.rstrip("\n").split("\n")]
        previous = key
    return "\n".join(lines).strip("\n") + "\n"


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
