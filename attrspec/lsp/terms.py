"""Lists the terms that are valid at the cursor. Completion offers them, and hover and go-to-definition search them."""

import re
from collections.abc import Iterator
from textwrap import dedent, indent
from typing import Literal, NamedTuple

from attrspec.lsp.cursor import Cursor, open_brackets
from attrspec.rules import RULES
from attrspec.spec.json_schema import (
    SCORER_CLASSES,
    JsonSchema,
    class_schemas,
    key_schemas,
    option_schemas,
    referenced_class,
    schema_at,
)
from attrspec.spec.properties import PROPERTIES
from attrspec.spec.registry import all_scorers
from attrspec.spec.scorers import ScorerDeclaration
from attrspec.syntax.dsl_reader import CLAUSE_ALIASES
from attrspec.syntax.expressions import QUOTED
from attrspec.syntax.files import is_dsl
from attrspec.syntax.format import is_expression_path
from attrspec.syntax.tree import KeyPath, Node, Span

# The DSL's words for the keys of YAML.
_STATEMENT_OF = {"use_case": "spec", "domains": "domain", "attributions": None, "name": None}
_CLAUSE_OF = {key: word for word, key in CLAUSE_ALIASES.items()} | {"relevance": "ranked by", "fields": "with"}
_KEYS_WITHOUT_CLAUSE = ("evaluator", "set", "kind")
_SET_OPERATORS = {
    "and": "The pairs that are in both sets.",
    "or": "The pairs that are in either set.",
    "unless": "The pairs of the first set whose unit has no source in the second.",
}
_FORMULA_BUILTINS = {
    "source": "A field of the source, as in `source.date`.",
    "record": "A field of the record, as in `record.team`.",
    "has": "`has(source.date)`: whether the field has a value.",
    "min": "`min(a, b)`: the least of two or more numbers.",
    "max": "`max(a, b)`: the greatest of two or more numbers.",
}


class Term(NamedTuple):
    name: str
    kind: Literal["key", "value", "function", "name"]
    markdown: str
    suffix: str = ""
    """The text that completion inserts after the name, such as `: `."""
    definition: Span | None = None


def terms_at(cursor: Cursor) -> list[Term]:
    if cursor.in_key:
        return list(_key_terms(cursor))
    return list(_expression_terms(cursor) if is_expression_path(cursor.path) else _value_terms(cursor))


def _key_terms(cursor: Cursor) -> Iterator[Term]:
    path, dsl = cursor.path, is_dsl(cursor.file.path)
    if path == ("waive",):
        yield from (Term(rule.name, "key", rule.explanation, ": ") for rule in RULES.values() if rule.waivable)
    elif path in (("domains",), ("attributions",)):
        yield from _name_terms(cursor, str(path[0]))
    present = dict(cursor.file_root.find(path)[1].children())
    keys = key_schemas(schema_at(path), _kind_at(cursor.root, path))
    # Outside brackets, the DSL writes keys as statements and clauses.
    in_brackets = open_brackets(cursor.file.text[: cursor.start])
    as_clause = dsl and not in_brackets and path[-1:] != ("fields",) and not cursor.line_before.startswith("set ")
    if as_clause and "relevance" in present:
        stages = present["relevance"]
        last = dict((stages.value[-1] if stages.value and isinstance(stages.value, list) else stages).children())
        keys = {
            key: shape for key, shape in class_schemas()["Relevance"]["properties"].items() if key not in last
        } | keys
    for key, shape in keys.items():
        can_repeat = as_clause and key in ("domains", "require", "waive", "relevance")
        name = (_CLAUSE_OF if path else _STATEMENT_OF).get(key, key) if as_clause else key
        if name and (can_repeat or key not in present) and not (as_clause and key in _KEYS_WITHOUT_CLAUSE):
            yield Term(name, "key", _describe_key(shape), " " if as_clause else " = " if dsl else ": ")


def _value_terms(cursor: Cursor) -> Iterator[Term]:
    path = cursor.path
    shape = schema_at(path, _kind_at(cursor.root, path[:-1]))
    names_domain = path[-1] == "domain" or path in (("records", "from"), ("model", "training", "data"))
    if shape and (names_domain or ("option" in shape and shape["option"].type == "domain")):
        yield from _name_terms(cursor, "domains")
    elif referenced_class(shape) in SCORER_CLASSES or (
        path[-1] == "kind" and referenced_class(schema_at(path[:-1])) in SCORER_CLASSES
    ):
        yield from _evaluator_terms()
    else:
        bare = class_schemas()[name]["bare"] if (name := referenced_class(shape)) else None
        yield from _enum_terms(key_schemas(shape)[bare] if bare else shape)


def _enum_terms(shape: JsonSchema) -> Iterator[Term]:
    words = {"true": "", "false": ""} if shape.get("type") == "boolean" else shape.get("words", {})
    return (Term(word, "value", meaning or shape["description"]) for word, meaning in words.items())


def _expression_terms(cursor: Cursor) -> Iterator[Term]:
    path, before = cursor.path, re.sub(QUOTED, '""', cursor.before)
    # There is nothing to offer inside a field's name or a string.
    if before.endswith(".") or before.count('"') % 2 or "'" in before:
        return
    calls = [re.split(r"\W", before[:offset])[-1] for offset in open_brackets(before)]
    follows_operand = re.search(r"""(\)|["\]]|\b(?!(?:and|or|unless|not|if|else|in)\b)\w+)\s+\Z""", before)
    if path[0] == "require" and not any(calls):
        if not follows_operand:
            for name, definition in PROPERTIES.items():
                yield Term(name, "function", f"`{definition.signature(name)}`: {definition.summary}")
    elif not ("relevance" in path[2:] or "where" in path[2:]):
        if follows_operand:
            yield from (Term(word, "value", meaning) for word, meaning in _SET_OPERATORS.items())
            return
        yield from _name_terms(cursor, "attributions")
        if len(path) == 2 and path[0] == "attributions" and is_dsl(cursor.file.path) and not before:
            yield from _evaluator_terms()
    elif calls and calls[-1] in all_scorers():
        options, option_name = option_schemas(calls[-1]), re.search(r"(\w+)\s*=\s*\Z", before)
        if option_name:
            yield from _enum_terms(options.get(option_name[1], {}))
        else:
            yield from (Term(key, "key", _describe_key(shape), "=") for key, shape in options.items())
    elif not follows_operand:
        yield from (Term(name, "function", meaning) for name, meaning in _FORMULA_BUILTINS.items())
        if "relevance" in path[2:]:
            yield from map(_scorer_term, all_scorers().values())


def _name_terms(cursor: Cursor, section: str) -> Iterator[Term]:
    """Yield the names that are defined under `domains` or `attributions`."""
    for name, node in dict(cursor.root.children()).get(section, Node(None, cursor.root.span)).children():
        # A set cannot refer to itself. As a key, only an inherited name is offered, to override it.
        if cursor.path[:2] != (section, name) and not (cursor.in_key and node.key.file.path == cursor.file.path):
            yield Term(str(name), "name", _source_block(node), ": " if cursor.in_key else "", node.key)


def _source_block(node: Node) -> str:
    """Return the lines that define the node, as a Markdown code block."""
    text = node.key.file.text
    end = max(part.span.end for part in node.walk() if part.span.file == node.key.file and not part.children())
    lines = text[text.rfind("\n", 0, node.key.start) + 1 : end] + text[end:].partition("\n")[0]
    return indent(dedent(lines), "    ")


def _evaluator_terms() -> Iterator[Term]:
    return (_scorer_term(scorer) for scorer in all_scorers().values() if scorer.family != "relevance")


def _scorer_term(scorer: ScorerDeclaration) -> Term:
    low, high = scorer.range
    role = "A relevance function" if scorer.family == "relevance" else f"A {scorer.family} evaluator"
    cutoff = "" if scorer.family == "relevance" else f", with the default cutoff {scorer.default_cutoff:.3g}"
    options = "".join(f"\n- `{key}`: {option.summary}" for key, option in scorer.options.items())
    return Term(scorer.name, "function", f"{scorer.summary}\n\n{role}, from {low:g} to {high:g}{cutoff}.\n{options}")


def _describe_key(shape: JsonSchema) -> str:
    default = shape.get("default")
    text = str(default).lower() if isinstance(default, bool) else default
    return str(shape["description"]) + (f" The default is `{text}`." if isinstance(default, str | int | float) else "")


def _kind_at(root: Node, path: KeyPath) -> str:
    nearest_path, node = root.find((*path, "kind"))
    return node.value if nearest_path[-1:] == ("kind",) and isinstance(node.value, str) else ""
