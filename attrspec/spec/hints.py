"""Help for a key that is in the wrong place, an unknown evaluator, and a value that has the wrong shape."""

import re

from attrspec.diagnostics import closest_match, format_names, suggestion
from attrspec.spec.json_schema import key_schemas, schema_at
from attrspec.spec.model import Domain
from attrspec.spec.registry import all_scorers
from attrspec.syntax.dsl_reader import DOMAIN_KINDS, EXAMPLES
from attrspec.syntax.expressions import QUOTED
from attrspec.syntax.files import is_dsl
from attrspec.syntax.tree import KeyPath, Node

# Keys that other tools have, and that no key of a spec replaces.
_FOREIGN_KEYS = {
    "api_key": "a spec contains no secrets; set OPENAI_API_KEY or ATTRSPEC_API_KEYS in the environment",
    **dict.fromkeys(
        ("context", "contexts", "retrieved_contexts", "passages"),
        "a record's own sources are a domain; add one with `kind: context`, and name their column as its `field`",
    ),
}


def help_for_key(root: Node, path: KeyPath, key: str, known: list[str]) -> tuple[str, str | None]:
    """Return the help for an unknown key in the mapping at `path`, and the known key that it stands for, if any."""
    if key in _FOREIGN_KEYS:
        return _FOREIGN_KEYS[key], None
    if path[-1:] in (("evaluator",), ("oracle",)) and key in all_scorers():
        return f"write `kind: {key}`, with its options beside it", None
    if path[-1:] == ("fields",) and (value := root.find((*path, key))[1].value) in known:
        return f"swap the two: `{value}` is the key, and your column `{key}` is its value", None
    parent = path[:-2] if path and isinstance(path[-1], int) else path[:-1]
    elsewhere = {name: f"beside `{path[len(parent)]}`, not inside it" for name in _keys_at(root, parent) if parent}
    for child in reversed(known):
        elsewhere |= {name: f"inside `{child}`" for name in _keys_at(root, (*path, child)) if name != "kind"}
    # A key that is right elsewhere is not a misspelling of one here.
    guess = key if key in elsewhere else closest_match(key, known) or closest_match(key, elsewhere)
    if guess in known:
        return f"did you mean `{guess}`?", guess
    if guess:
        return f"put `{guess}` {elsewhere[guess]}", None
    if path[-1:] == ("fields",):
        return f"the key is one of {format_names(known)}, and its value is the name of your column", None
    return suggestion(key, known), None


def _keys_at(root: Node, path: KeyPath) -> list[str]:
    """Return the keys that the mapping at a path may have. For a scorer, they include the options of its kind."""
    existing, kind = root.find((*path, "kind"))
    scorer = kind.value if isinstance(kind.value, str) and existing[: len(path)] == path else ""
    return list(key_schemas(schema_at(path), scorer))


def help_for_evaluator(name: str, in_dsl: bool) -> str:
    """Return the help for an unknown evaluator, which may be a model's name or a call in the DSL's notation."""
    evaluators = [known for known, scorer in all_scorers().items() if scorer.family != "relevance"]
    if not in_dsl and (call := re.fullmatch(r"(\w+)\s*\((.+)\)", name)):
        options = re.sub(rf"({QUOTED})|\s*=\s*", lambda match: match[1] or ": ", call[2])
        return f"in YAML, write `{{kind: {call[1]}, {options}}}`"
    if "/" not in name and closest_match(name, evaluators):
        return suggestion(name, evaluators)
    if re.search(r"[-/:]", name):
        judge = f'judge(model = "{name}")' if in_dsl else f"{{kind: judge, model: {name}}}"
        return f"to ask a language model, write `{judge}`"
    return f"{suggestion(name, evaluators)}, or install the package that adds it"


def help_for_shape(path: KeyPath, node: Node) -> str | None:
    """Return how to write the value at a path that is missing, or is of the wrong type. Return None for a plain one."""
    if isinstance(node.value, list) and path[-1:] in (("path",), ("records",)):
        return "name one file, one folder, or one glob such as `data/*.jsonl`"
    match path:
        case ("domains", _, "kind"):
            return f"add `kind`: {DOMAIN_KINDS}"
        case ("use_case",) if is_dsl(node.span.file.path):
            return f"say what the system is for, as in `{EXAMPLES['spec']}`"
        case ("domains", str(name)) if node.value is None or name in Domain.model_fields:
            return "give the domain a name, and indent its keys below that name"
        case ("domains",) | ("domains", _):
            return "under `domains`, write each like `docs: {kind: external, path: manuals}`"
        case ("attributions",) | ("attributions", _):
            return "under `attributions`, write each set like `supported: {domain: docs, evaluator: entailment}`"
        case ("attributions", _, "evaluator" | "domain") if isinstance(node.value, list):
            return f"a set has one {path[-1]}; define a set for each, and join them with `or`"
        case ("require",) | ("require", _):
            return "write each requirement as a comparison, like `- coverage(supported) >= 0.8`"
        case ("waive",) | ("waive", _):
            return "give each rule a reason, like `waive: {short-units: the outputs are headlines}`"
    return None
