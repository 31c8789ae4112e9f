"""Writes a document as YAML or as the DSL, with its comments, for `attrspec convert`."""

import re
from typing import Any, NamedTuple

import yaml

from attrspec.syntax.dsl_reader import CLAUSE_ALIASES
from attrspec.syntax.expressions import QUOTED, collapse_spaces, format_field, is_name, parse_expression, quote
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import SECTIONS, Document, KeyPath, Node

_DSL_WIDTH = 100
_YAML_FLOW_WIDTH = 80
_HEADER_KEYS = ("attrspec", "name", "use_case", "description", "extends")
_CLAUSE_OF_KEY = {key: clause for clause, key in CLAUSE_ALIASES.items()}
_RESERVED_CLAUSES = {*CLAUSE_ALIASES, "with", "where", "within", "trusted", "ranked", "min", "top"}


class _SpecEntry(NamedTuple):
    path: KeyPath
    """A top-level key, or a section and the name or position within it. Empty for the comments that end the file."""
    value: Any
    comments: list[str]


def _spec_entries(document: Document) -> list[_SpecEntry]:
    """Split a document into entries. A comment belongs to the entry that contains it, or else to the next one."""
    nodes: list[tuple[KeyPath, Node]] = []
    for key, node in document.entries.items():
        if key in SECTIONS and node.value and isinstance(node.value, SECTIONS[key]):
            nodes += [((key, name), child) for name, child in node.children()]
        else:
            nodes.append(((key,), node))
    entries = [_SpecEntry(path, node.plain(), []) for path, node in nodes] + [_SpecEntry((), None, [])]
    last_lines = [max(_last_line(descendant) for descendant in node.walk()) for _, node in nodes]
    for comment in document.comments:
        line = comment.line
        candidates = [index for index, last_line in enumerate(last_lines) if last_line >= line]
        entries[min(candidates, key=last_lines.__getitem__, default=-1)].comments.append(comment.text.rstrip())
    return entries


def _is_number_or_bool(text: str) -> bool:
    return re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?", text) is not None


def _last_line(node: Node) -> int:
    return node.span.line + (0 if node.children() else node.span.text.rstrip().count("\n"))


class _YamlDumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        if _is_number_or_bool(data):
            return self.represent_scalar(self.resolve(yaml.ScalarNode, data, (True, False)), data)
        # Text that resembles a CI command is escaped when it is printed, and only double quotes allow escapes.
        needs_escapes = not data.isprintable() or "##" in data or data.startswith("::")
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if needs_escapes else None)

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        is_flat = all(isinstance(value, str) and "(" not in value for value in data.values())
        return self.represent_mapping(self.DEFAULT_MAPPING_TAG, data, is_flat and len(str(data)) <= _YAML_FLOW_WIDTH)


_YamlDumper.add_representer(str, _YamlDumper.represent_str)
_YamlDumper.add_representer(dict, _YamlDumper.represent_dict)
# An entry is passed as a (key, value) tuple, so that it is written in block style however short it is.
_YamlDumper.add_representer(
    tuple, lambda dumper, pair: dumper.represent_mapping(dumper.DEFAULT_MAPPING_TAG, [pair], False)
)


def write_yaml(document: Document) -> str:
    lines: list[str] = [] if "attrspec" in document.entries else ["attrspec: 1"]
    previous: str | int = "attrspec"
    for path, value, comments in _spec_entries(document):
        key, in_section = path[0] if path else "", len(path) == 2
        if key != previous and not (key in _HEADER_KEYS and previous in _HEADER_KEYS):
            lines += ["", f"{key}:"] if in_section else [""]
        indent = "  " if in_section else ""
        lines += [indent + comment for comment in comments]
        if path:
            data = [value] if isinstance(path[-1], int) else (path[-1], value)
            dumped = yaml.dump(data, Dumper=_YamlDumper, sort_keys=False, allow_unicode=True, width=10**6)
            lines += [indent + line for line in dumped.rstrip("\n").split("\n")]
        previous = key
    return "\n".join(lines).strip("\n") + "\n"


class _NoSuchStatementError(Exception):
    """The DSL has no statement for an entry of this shape."""


def write_dsl(document: Document) -> str:
    """Return the document in the DSL. An entry that no other statement can express is written with `set`."""
    spec = document.root.plain()
    has_title = isinstance(spec.get("name"), str) and isinstance(spec.get("use_case"), str)
    lines: list[str] = []
    previous: object = None
    for path, value, comments in _spec_entries(document):
        group = "spec" if path and path[0] in _HEADER_KEYS else path[:1]
        lines += comments if group == previous else ["", *comments]
        previous = group
        implied_by_title = has_title and (path == ("use_case",) or (path == ("attrspec",) and value == "1"))
        if has_title and path == ("name",):
            lines.append(f"spec {_word(value)} for {_word(spec['use_case'])}")
        elif path and not implied_by_title:
            try:
                lines.append(_statement(path, value))
            except _NoSuchStatementError:
                lines.append(f"set {format_field(tuple(map(str, path)))} = {_value(value)}")
    return "\n".join(lines).strip("\n") + "\n"


def _statement(path: tuple[str | int, ...], value: Any) -> str:
    match path, value:
        case (str(key),), _ if key in (*_HEADER_KEYS, "units"):
            return f"{key} {_value(value)}"
        case ("records",), str():
            return f"records {quote(value)}"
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


def _with_clauses(start: str, entries: dict[Any, Any], literal_key: str = "") -> str:
    """Return `start`, the value of `literal_key` in quotes, and a clause for each other entry, wrapped into lines."""
    entries = dict(entries)
    if isinstance(entries.get(literal_key), str):
        start += f" {quote(entries.pop(literal_key))}"
    lines = [start]
    for key, value in entries.items():
        for clause in _clauses(key, value):
            if key in ("relevance", "oracle") or len(lines[-1]) + len(clause) > _DSL_WIDTH:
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
            return [f"with {_options(value)}"]
        case "relevance", _ if value:
            return [_stage(stage) for stage in (value if isinstance(value, list) else [value])]
    if key in _RESERVED_CLAUSES:
        raise _NoSuchStatementError
    return [f"{_CLAUSE_OF_KEY.get(key, key)} {_value(value)}"]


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
    return re.sub(QUOTED, _double_quote_if_needed, collapse_spaces(text))


def _double_quote_if_needed(string: re.Match[str]) -> str:
    # CI commands and control characters are escaped when they are printed, and only double quotes allow escapes.
    text = string[0]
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
            return f"{kind}({_options(options)})"
        case dict():
            return f"{{{_options(value)}}}"
    return value if _is_number_or_bool(value) or is_name(value) else quote(value)


def _options(entries: dict[Any, Any]) -> str:
    return ", ".join(f"{key if is_name(key) else quote(key)} = {_value(value)}" for key, value in entries.items())


def _word(text: str) -> str:
    return text if re.fullmatch(r"[^\W\d][\w-]*", text) else quote(text)
