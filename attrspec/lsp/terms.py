"""What may stand at the cursor. Completion lists these terms; hover and go to definition look the word up in them."""

import re
from collections.abc import Iterator
from textwrap import dedent, indent
from typing import Literal, NamedTuple

from attrspec.lsp.cursor import Cursor, open_brackets
from attrspec.rules import RULES
from attrspec.spec.declarations import Declaration, declarations
from attrspec.spec.properties import PROPERTIES
from attrspec.spec.vocabulary import SCORERS, Shape, keys_in, options_of, part_name, parts, shape_at
from attrspec.syntax.dsl_reader import ALIASES
from attrspec.syntax.expressions import QUOTED
from attrspec.syntax.files import is_dsl
from attrspec.syntax.format import holds_expression
from attrspec.syntax.tree import KeyPath, Node, Span

_STATEMENT_OF = {"use_case": "spec", "domains": "domain", "attributions": None, "name": None}
_CLAUSE_OF = {key: word for word, key in ALIASES.items()} | {"relevance": "ranked by", "fields": "with"}
_NO_CLAUSE = ("evaluator", "set", "kind")
_OPERATORS = {
    "and": "The pairs that are in both sets.",
    "or": "The pairs that are in either set.",
    "unless": "The pairs of the first set whose unit has no source in the second.",
}
_IN_FORMULAS = {
    "source": "A field of the source, as in `source.date`.",
    "record": "A field of the record, as in `record.team`.",
    "has": "`has(source.date)`: whether the field has a value.",
    "min": "`min(a, b)`: the least of two or more numbers.",
    "max": "`max(a, b)`: the greatest of two or more numbers.",
}


class Term(NamedTuple):
    name: str
    kind: Literal["key", "value", "function", "name"]
    meaning: str
    """In Markdown."""
    follows: str = ""
    """What is written after it."""
    defined: Span | None = None


def terms(cursor: Cursor) -> list[Term]:
    if cursor.in_key:
        return list(_keys(cursor))
    return list(_in_expression(cursor) if holds_expression(cursor.path) else _values(cursor))


def _keys(cursor: Cursor) -> Iterator[Term]:
    path, dsl = cursor.path, is_dsl(cursor.file.path)
    if path == ("waive",):
        yield from (Term(rule.name, "key", rule.explanation, ": ") for rule in RULES.values() if rule.waivable)
    elif path in (("domains",), ("attributions",)):
        yield from _names(cursor, str(path[0]))
    given = dict(cursor.written.find(path)[1].children())
    keys = keys_in(shape_at(path), _kind(cursor.root, path))
    # Outside brackets, the DSL has statements and clauses for keys.
    line = cursor.file.text[: cursor.start]
    worded = dsl and not open_brackets(line) and path[-1:] != ("fields",) and not cursor.line_before.startswith("set ")
    if worded and "relevance" in given:
        stages = given["relevance"]
        last = dict((stages.value[-1] if stages.value and isinstance(stages.value, list) else stages).children())
        keys = {key: shape for key, shape in parts()["Relevance"]["properties"].items() if key not in last} | keys
    for key, shape in keys.items():
        repeats = worded and key in ("domains", "require", "waive", "relevance")
        name = (_CLAUSE_OF if path else _STATEMENT_OF).get(key, key) if worded else key
        if name and (repeats or key not in given) and not (worded and key in _NO_CLAUSE):
            yield Term(name, "key", _meaning(shape), " " if worded else " = " if dsl else ": ")


def _values(cursor: Cursor) -> Iterator[Term]:
    path = cursor.path
    shape = shape_at(path, _kind(cursor.root, path[:-1]))
    names_domain = path[-1] == "domain" or path in (("records", "from"), ("model", "training", "data"))
    if shape and (names_domain or ("option" in shape and shape["option"].type == "domain")):
        yield from _names(cursor, "domains")
    elif part_name(shape) in SCORERS or (path[-1] == "kind" and part_name(shape_at(path[:-1])) in SCORERS):
        yield from _evaluators()
    else:
        bare = parts()[name]["bare"] if (name := part_name(shape)) else None
        yield from _words(keys_in(shape)[bare] if bare else shape)


def _words(shape: Shape) -> Iterator[Term]:
    words = {"true": "", "false": ""} if shape.get("type") == "boolean" else shape.get("words", {})
    return (Term(word, "value", meaning or shape["description"]) for word, meaning in words.items())


def _in_expression(cursor: Cursor) -> Iterator[Term]:
    path, before = cursor.path, re.sub(QUOTED, '""', cursor.before)
    # In a field's name or a quoted text.
    if before.endswith(".") or before.count('"') % 2 or "'" in before:
        return
    calls = [re.split(r"\W", before[:offset])[-1] for offset in open_brackets(before)]
    follows_operand = re.search(r"""(\)|["\]]|\b(?!(?:and|or|unless|not|if|else|in)\b)\w+)\s+\Z""", before)
    if path[0] == "require" and not any(calls):
        for name, found in PROPERTIES.items() if not follows_operand else ():
            yield Term(name, "function", f"`{found.signature(name)}`: {found.summary}")
    elif not ("relevance" in path[2:] or "where" in path[2:]):
        if follows_operand:
            yield from (Term(word, "value", meaning) for word, meaning in _OPERATORS.items())
            return
        yield from _names(cursor, "attributions")
        if len(path) == 2 and path[0] == "attributions" and is_dsl(cursor.file.path) and not before:
            yield from _evaluators()
    elif calls and calls[-1] in declarations():
        options, named = options_of(calls[-1]), re.search(r"(\w+)\s*=\s*\Z", before)
        if named:
            yield from _words(options.get(named[1], {}))
        else:
            yield from (Term(key, "key", _meaning(shape), "=") for key, shape in options.items())
    elif not follows_operand:
        yield from (Term(name, "function", meaning) for name, meaning in _IN_FORMULAS.items())
        yield from (_scorer(found) for found in declarations().values() if "relevance" in path[2:])


def _names(cursor: Cursor, section: str) -> Iterator[Term]:
    for name, node in dict(cursor.root.children()).get(section, Node(None, cursor.root.span)).children():
        # A set cannot be made of itself, and the word at the cursor is not yet a name.
        if cursor.path[:2] != (section, name) and not (cursor.in_key and node.key.file.path == cursor.file.path):
            yield Term(str(name), "name", _definition(node), ": " if cursor.in_key else "", node.key)


def _definition(node: Node) -> str:
    """Its lines, as a block of code."""
    text = node.key.file.text
    end = max(part.span.end for part in node.walk() if part.span.file == node.key.file and not part.children())
    lines = text[text.rfind("\n", 0, node.key.start) + 1 : end] + text[end:].partition("\n")[0]
    return indent(dedent(lines), "    ")


def _evaluators() -> Iterator[Term]:
    return (_scorer(found) for found in declarations().values() if found.family != "relevance")


def _scorer(found: Declaration) -> Term:
    low, high = found.range
    role = "A relevance function" if found.family == "relevance" else f"A {found.family} evaluator"
    cutoff = "" if found.family == "relevance" else f", with the default cutoff {found.default_cutoff:.3g}"
    options = "".join(f"\n- `{key}`: {option.summary}" for key, option in found.options.items())
    return Term(found.name, "function", f"{found.summary}\n\n{role}, from {low:g} to {high:g}{cutoff}.\n{options}")


def _meaning(shape: Shape) -> str:
    default = shape.get("default")
    shown = str(default).lower() if isinstance(default, bool) else default
    return str(shape["description"]) + f" The default is `{shown}`." * isinstance(default, str | int | float)


def _kind(root: Node, path: KeyPath) -> str:
    found, node = root.find((*path, "kind"))
    return node.value if found[-1:] == ("kind",) and isinstance(node.value, str) else ""
