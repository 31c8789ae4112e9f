"""Describes every key of a spec in JSON Schema, for `attrspec schema` and for completion in the language server."""

from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from pydantic import TypeAdapter

from attrspec.spec import model
from attrspec.spec.registry import all_scorers
from attrspec.spec.scorers import OPTION_TYPES
from attrspec.spec.use_cases import builtin_use_case, use_case_names
from attrspec.spec.values import URL
from attrspec.syntax.expressions import SECONDS
from attrspec.syntax.tree import KeyPath

JsonSchema: TypeAlias = dict[str, Any]

SCORER_CLASSES = ("Scorer", "Oracle")

# A validator gets scalars as its YAML library typed them: `name: 2024` as a number, and perhaps `3e-4` as a string.
_DIGITS = r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_SCALARS: dict[str, JsonSchema] = {
    "string": {"type": ["string", "number", "boolean"]},
    "number": {"type": ["number", "string"], "pattern": f"^[-+]?{_DIGITS}$"},
    "integer": {"type": ["integer", "string"], "pattern": "^[-+]?[0-9]+$"},
    "boolean": {"type": ["boolean", "string"], "pattern": "^([Tt]rue|[Ff]alse|[Yy]es|[Nn]o|[Oo]n|[Oo]ff)$"},
}
_URL: JsonSchema = {"type": "string", "pattern": f"^{URL}$"}
_OPTION_OVERRIDES: dict[str, JsonSchema] = {
    "url": _URL,
    "duration": {"type": "string", "pattern": f"^{_DIGITS}({'|'.join(SECONDS)})$"},
    "field": {"type": "string", "pattern": r"^source[.\[]"},
}
_KEY_OVERRIDES: dict[tuple[str, str], JsonSchema] = {
    ("Spec", "attrspec"): {"enum": [model.SPEC_VERSION, str(model.SPEC_VERSION)]},
    ("Endpoint", "url"): _URL,
    ("Units", "endpoint"): _URL,
}
_BOOL_OR_SIZE: JsonSchema = {"anyOf": [{"enum": [True, False, "true", "false"]}, _SCALARS["integer"] | {"minimum": 1}]}
_TEAM_FILE: JsonSchema = {"type": "string", "pattern": r"/|\.ya?ml$", "description": "A team's own use case file."}
_NULL: JsonSchema = {"type": "null"}


@cache
def class_schemas() -> dict[str, JsonSchema]:
    """Return pydantic's schema of each class in model.py, with the descriptions from keys.yaml.

    Two keywords are added: a class's `bare` is its shorthand key, and a key's `words` describe its allowed values.
    """
    descriptions = yaml.load(Path(__file__).with_name("keys.yaml").read_bytes(), Loader=yaml.CSafeLoader)
    root = model.Spec.model_json_schema()
    schemas: dict[str, JsonSchema] = {"Spec": root, **root.pop("$defs")}
    for name, class_schema in schemas.items():
        texts, keys = descriptions.get(name, {}), class_schema["properties"]
        class_schema["bare"] = getattr(model, name).shorthand_key or ("kind" if "kind" in keys else None)
        for key in keys:
            keys[key] = _annotate(keys[key], texts.get(key, ""))
            keys[key]["words"] = {value: texts.get(f"{key}={value}", "") for value in keys[key]["words"]}
    root["properties"]["use_case"]["words"] = {name: _describe_use_case(name) for name in use_case_names()}
    for name in SCORER_CLASSES:
        schemas[name]["properties"]["kind"]["words"] = {key: scorer.summary for key, scorer in all_scorers().items()}
    return schemas


def option_schemas(scorer: str) -> dict[str, JsonSchema]:
    """Return the schema of each of a scorer's options, with its `ScorerOption` under the keyword `option`."""
    declaration, schemas = all_scorers().get(scorer), {}
    for key, option in (declaration.options if declaration else {}).items():
        schema = _option_type_schema(option.type) if isinstance(option.type, str) else {"enum": option.type}
        schemas[key] = _annotate(schema, option.summary) | {"option": option}
        if option.default is not None:
            schemas[key]["default"] = option.default
    return schemas


def referenced_class(schema: JsonSchema) -> str:
    return str(schema.get("$ref", "")).rpartition("/")[2]


def key_schemas(schema: JsonSchema, scorer: str = "") -> dict[str, JsonSchema]:
    """Return the schema of each key that a mapping may have. If the mapping is a scorer, `scorer` is its `kind`."""
    name = referenced_class(schema)
    keys: dict[str, JsonSchema] = class_schemas()[name]["properties"] if name else {}
    return keys | (option_schemas(scorer) if name in SCORER_CLASSES else {})


def schema_at(path: KeyPath, scorer: str = "") -> JsonSchema:
    """Return the schema of the value at a path, or of its items if it is a list. It is empty for an unknown path."""
    schema: JsonSchema = {"$ref": "Spec"}
    for step in path:
        if isinstance(step, str):
            schema = schema.get("additionalProperties") or key_schemas(schema, scorer).get(step, {})
            schema = schema.get("items") or schema
    return schema


@cache
def _option_type_schema(name: str) -> JsonSchema:
    return TypeAdapter(OPTION_TYPES[name]).json_schema()


def _annotate(schema: JsonSchema, description: str) -> JsonSchema:
    """Add `description` and `words` to a key's schema, and replace a union with null by `nullable`."""
    choices = [choice for choice in schema.get("anyOf", []) if choice != _NULL]
    if len(choices) == 1:
        schema = {key: value for key, value in schema.items() if key != "anyOf"} | choices[0] | {"nullable": True}
    if "additionalProperties" in schema:
        schema = schema | {"additionalProperties": _annotate(schema["additionalProperties"], description)}
    return schema | {"description": description, "words": dict.fromkeys(schema.get("enum", ()), "")}


def _describe_use_case(name: str) -> str:
    case = builtin_use_case(name)
    reasons = [f"{reason[0].upper()}{reason[1:]}." for reason in (*case.needs.values(), *case.requires.values())]
    return " ".join([f"For {case.title}.", *reasons])


def json_schema() -> JsonSchema:
    """Return the published JSON Schema of a YAML spec, including its shorthand forms.

    Each class has two definitions. The lenient one applies to every spec, and lets any key be missing or null. The
    strict one, `Whole…`, adds the required keys, and applies only to a spec without `extends`.
    """
    lenient = {name: _definition(name, strict=False) for name in class_schemas() if name != "Spec"}
    strict = {f"Whole{name}": _definition(name, strict=True) for name in class_schemas()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "attrspec",
        "description": "A design for a system that attributes a language model's output to sources.",
        **_definition("Spec", strict=False),
        "if": _has("extends"),
        "else": _reference("Spec", strict=True),
        "definitions": lenient | strict,
    }


def _reference(name: str, strict: bool) -> JsonSchema:
    return {"$ref": f"#/definitions/Whole{name}" if strict else f"#/definitions/{name}"}


def _definition(name: str, strict: bool) -> JsonSchema:
    class_schema = class_schemas()[name]
    properties = class_schema["properties"]
    keys = {key: _key(schema, strict, _override(name, key, schema)) for key, schema in properties.items()}
    mapping: JsonSchema = {"type": "object", "properties": keys}
    if strict:
        mapping |= {"required": class_schema.get("required", []), "allOf": _key_dependencies(name) or [{}]}
    if name not in SCORER_CLASSES:
        mapping["additionalProperties"] = False
    elif strict:
        required = {scorer: options for scorer in all_scorers() if (options := _required_options(scorer))}
        mapping["allOf"] = [{"if": _is("kind", scorer), "then": {"required": required[scorer]}} for scorer in required]
    else:
        mapping["allOf"] = [{"if": _is("kind", scorer), "then": _options(scorer, keys)} for scorer in all_scorers()]
    shorthands = []
    # A complete domain needs more than its kind.
    if (shorthand_key := class_schema["bare"]) and not (strict and name == "Domain"):
        schema = properties[shorthand_key]
        if strict and name in SCORER_CLASSES:
            schema = schema | {"words": {scorer: "" for scorer in schema["words"] if not _required_options(scorer)}}
        shorthands.append(_override(name, shorthand_key, schema) or _value(schema, strict))
    if name in ("Split", "Lora"):
        shorthands.append(_BOOL_OR_SIZE)
    # Unlike one `anyOf`, this lets a validator name the invalid key.
    return {"if": {"type": "object"}, "then": mapping, "else": {"anyOf": shorthands}} if shorthands else mapping


def _override(class_name: str, key: str, schema: JsonSchema) -> JsonSchema | None:
    if (class_name, key) == ("Spec", "use_case"):
        return {"anyOf": [_value(schema, strict=False), _TEAM_FILE]}
    return _KEY_OVERRIDES.get((class_name, key))


def _required_options(scorer: str) -> list[str]:
    return [key for key, option in all_scorers()[scorer].options.items() if option.required]


def _options(scorer: str, common_keys: JsonSchema) -> JsonSchema:
    options = {
        key: _key(schema, strict=False, override=_OPTION_OVERRIDES.get(str(schema["option"].type)))
        for key, schema in option_schemas(scorer).items()
    }
    return {"properties": dict.fromkeys(common_keys, True) | options, "additionalProperties": False}


def _key(schema: JsonSchema, strict: bool, override: JsonSchema | None) -> JsonSchema:
    value = override or _value(schema, strict)
    if strict:
        return _or_null(value) if schema.get("nullable") or schema.get("type") in ("array", "object") else value
    # The descriptions go in the lenient definitions, because those apply to every spec.
    return {key: schema[key] for key in ("description", "default") if schema.get(key) is not None} | _or_null(value)


def _or_null(value: JsonSchema) -> JsonSchema:
    if "type" in value and "enum" not in value:
        types = [value["type"]] if isinstance(value["type"], str) else value["type"]
        return value | {"type": [*types, "null"]}
    return {"if": _NULL, "else": value}


def _value(schema: JsonSchema, strict: bool) -> JsonSchema:
    if choices := schema.get("words"):
        return {"enum": list(choices)} | ({} if strict else {"markdownEnumDescriptions": list(choices.values())})
    if "$ref" in schema:
        return _reference(referenced_class(schema), strict)
    if "items" in schema:
        item = _value(schema["items"], strict)
        return {"if": {"type": "array"}, "then": {"items": item}, "else": item}
    if "additionalProperties" in schema:
        entry = _value(schema["additionalProperties"], strict)
        return {"type": "object", "additionalProperties": entry if strict else _or_null(entry)}
    limits = {key: value for key, value in schema.items() if key.lower().endswith(("minimum", "maximum"))}
    return _SCALARS.get(schema.get("type", ""), {}) | limits


def _key_dependencies(class_name: str) -> list[JsonSchema]:
    """Return the constraints between a class's keys: which require or exclude each other."""
    match class_name:
        case "Records":
            probe_keys = [_needs(key, _has("from")) for key in ("prefix", "continuation", "generate")]
            return [*_exclusive("path", "from"), *probe_keys]
        case "Domain":
            has_sources = {"anyOf": [_has("path"), _has("field")]}
            return [has_sources, *_exclusive("path", "field"), _needs("encoding", _has("path"))]
        case "Units":
            window_keys = [_needs(key, _is("kind", "window")) for key in ("size", "stride")]
            return [*window_keys, _needs("field", _is("kind", "given"))]
        case "Attribution":
            has_scope = {"anyOf": [_has("domain"), _has("within"), _has("set")]}
            evaluator_keys = [_needs(key, _has("evaluator")) for key in ("domain", "within", "cutoff")]
            return [has_scope, *_exclusive("domain", "within", "set"), *_exclusive("set", "evaluator"), *evaluator_keys]
    return []


def _has(*keys: str) -> JsonSchema:
    return {"required": list(keys), "properties": {key: {"not": _NULL} for key in keys}}


def _is(key: str, value: str) -> JsonSchema:
    return {"required": [key], "properties": {key: {"const": value}}}


def _needs(key: str, condition: JsonSchema) -> JsonSchema:
    return {"if": _has(key), "then": condition}


def _exclusive(*keys: str) -> list[JsonSchema]:
    return [{"not": _has(*pair)} for pair in combinations(keys, 2)]
