"""A JSON Schema of specs as people write them in YAML."""

from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from pydantic import TypeAdapter

from attrspec.spec import model
from attrspec.spec.model import SPEC_VERSION
from attrspec.spec.registry import declarations
from attrspec.spec.scorers import TYPES
from attrspec.spec.use_cases import use_case, use_case_names
from attrspec.spec.values import URL
from attrspec.syntax.expressions import SECONDS
from attrspec.syntax.tree import KeyPath

Shape: TypeAlias = dict[str, Any]

SCORERS = ("Scorer", "Oracle")


@cache
def parts() -> dict[str, Shape]:
    """The long form of each class of the model. A key's `words` are the values to choose from, with their meanings."""
    meanings = yaml.load(Path(__file__).with_name("keys.yaml").read_bytes(), Loader=yaml.CSafeLoader)
    root = model.Spec.model_json_schema()
    found: dict[str, Shape] = {"Spec": root, **root.pop("$defs")}
    for name, part in found.items():
        own = meanings.get(name, {})
        part["bare"] = getattr(model, name).bare or ("kind" if "kind" in part["properties"] else None)
        for key, given in part["properties"].items():
            shape = part["properties"][key] = _described(given, own.get(key, ""))
            shape["words"] = {word: own.get(f"{key}={word}", "") for word in shape["words"]}
    root["properties"]["use_case"]["words"] = {name: _purpose(name) for name in use_case_names()}
    for name in SCORERS:
        found[name]["properties"]["kind"]["words"] = {key: scorer.summary for key, scorer in declarations().items()}
    return found


def options_of(scorer: str) -> dict[str, Shape]:
    declaration = declarations().get(scorer)
    return {
        key: _described(_typed(option.type) if isinstance(option.type, str) else {"enum": option.type}, option.summary)
        | {"option": option}
        | ({} if option.default is None else {"default": option.default})
        for key, option in (declaration.options if declaration else {}).items()
    }


def part_name(shape: Shape) -> str:
    return str(shape.get("$ref", "")).rpartition("/")[2]


def keys_in(shape: Shape, scorer: str = "") -> dict[str, Shape]:
    """`scorer` is the `kind` that the mapping has."""
    name = part_name(shape)
    return (parts()[name]["properties"] if name else {}) | (options_of(scorer) if name in SCORERS else {})


def shape_at(path: KeyPath, scorer: str = "") -> Shape:
    """Of a list, the shape of its items. Empty where nothing may stand."""
    shape: Shape = {"$ref": "Spec"}
    for step in path:
        if isinstance(step, str):
            shape = shape.get("additionalProperties") or keys_in(shape, scorer).get(step, {})
            shape = shape.get("items") or shape
    return shape


@cache
def _typed(name: str) -> Shape:
    return TypeAdapter(TYPES[name]).json_schema()


def _described(shape: Shape, meaning: str) -> Shape:
    choices = [choice for choice in shape.get("anyOf", []) if choice != {"type": "null"}]
    if len(choices) == 1:
        shape = {key: value for key, value in shape.items() if key != "anyOf"} | choices[0] | {"nullable": True}
    if "additionalProperties" in shape:
        shape = shape | {"additionalProperties": _described(shape["additionalProperties"], meaning)}
    return shape | {"description": meaning, "words": dict.fromkeys(shape.get("enum", ()), "")}


def _purpose(name: str) -> str:
    case = use_case(name)
    reasons = [f"{why[0].upper()}{why[1:]}." for why in (*case.needs.values(), *case.requires.values())]
    return " ".join([f"For {case.title}.", *reasons])


# A validator is given what its YAML library made of a scalar: `name: 2024` as a number, and perhaps `3e-4` as a text.
_DIGITS = r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_SCALARS: dict[str, Shape] = {
    "string": {"type": ["string", "number", "boolean"]},
    "number": {"type": ["number", "string"], "pattern": f"^[-+]?{_DIGITS}$"},
    "integer": {"type": ["integer", "string"], "pattern": "^[-+]?[0-9]+$"},
    "boolean": {"type": ["boolean", "string"], "pattern": "^([Tt]rue|[Ff]alse|[Yy]es|[Nn]o|[Oo]n|[Oo]ff)$"},
}
_URL: Shape = {"type": "string", "pattern": f"^{URL}$"}
_OPTION_TYPES: dict[str, Shape] = {
    "url": _URL,
    "duration": {"type": "string", "pattern": f"^{_DIGITS}({'|'.join(SECONDS)})$"},
    "field": {"type": "string", "pattern": r"^source[.\[]"},
}
_KEY_TYPES: dict[tuple[str, str], Shape] = {
    ("Spec", "attrspec"): {"enum": [SPEC_VERSION, str(SPEC_VERSION)]},
    ("Endpoint", "url"): _URL,
    ("Units", "endpoint"): _URL,
}
_SWITCH_OR_SIZE: Shape = {"anyOf": [{"enum": [True, False, "true", "false"]}, _SCALARS["integer"] | {"minimum": 1}]}
_TEAM_FILE: Shape = {"type": "string", "pattern": r"/|\.ya?ml$", "description": "A team's own use case file."}
_NULL: Shape = {"type": "null"}


def json_schema() -> Shape:
    """A spec with `extends` may leave out any key, or set it to null. Any other must be whole."""
    definitions = {
        _name(name, whole): _part(name, whole) for whole in (False, True) for name in parts() if name != "Spec" or whole
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "attrspec",
        "description": "A design for a system that attributes a language model's output to sources.",
        **_part("Spec", whole=False),
        "if": _has("extends"),
        "else": _reference("Spec", whole=True),
        "definitions": definitions,
    }


def _name(part: str, whole: bool) -> str:
    return f"Whole{part}" if whole else part


def _reference(part: str, whole: bool) -> Shape:
    return {"$ref": f"#/definitions/{_name(part, whole)}"}


def _part(name: str, whole: bool) -> Shape:
    part = parts()[name]
    keys = {key: _key(shape, whole, _special(name, key, shape)) for key, shape in part["properties"].items()}
    mapping: Shape = {"type": "object", "properties": keys}
    if whole:
        mapping |= {"required": part.get("required", []), "allOf": _together(name) or [{}]}
    if name in SCORERS:
        known = declarations()
        demands = {scorer: {"required": _required(scorer)} for scorer in known if _required(scorer)}
        demands = demands if whole else {scorer: _options(scorer, list(keys)) for scorer in known}
        mapping["allOf"] = [{"if": _is("kind", scorer), "then": demand} for scorer, demand in demands.items()]
    else:
        mapping["additionalProperties"] = False
    forms = [mapping]
    if bare := part["bare"]:
        shape = part["properties"][bare]
        if name in SCORERS and whole:
            shape = shape | {"words": {word: "" for word in shape["words"] if not _required(word)}}
        # A domain needs more than its kind.
        forms += [_special(name, bare, shape) or _value(shape, whole)] * (name != "Domain" or not whole)
    forms += [_SWITCH_OR_SIZE] * (name in ("Split", "Lora"))
    # Unlike `anyOf`, this lets a validator name the key at fault.
    return {"if": {"type": "object"}, "then": mapping, "else": {"anyOf": forms[1:]}} if forms[1:] else mapping


def _special(part: str, key: str, shape: Shape) -> Shape | None:
    if (part, key) == ("Spec", "use_case"):
        return {"anyOf": [_value(shape, whole=False), _TEAM_FILE]}
    return _KEY_TYPES.get((part, key))


def _required(scorer: str) -> list[str]:
    return [key for key, option in declarations()[scorer].options.items() if option.required]


def _options(scorer: str, common: list[str]) -> Shape:
    options = {
        key: _key(shape, whole=False, special=_OPTION_TYPES.get(str(shape["option"].type)))
        for key, shape in options_of(scorer).items()
    }
    return {"properties": dict.fromkeys(common, True) | options, "additionalProperties": False}


def _key(shape: Shape, whole: bool, special: Shape | None) -> Shape:
    value = special or _value(shape, whole)
    # The lenient definitions apply to every spec, so the descriptions stand there.
    notes = {} if whole else {key: shape[key] for key in ("description", "default") if shape.get(key) is not None}
    may_be_null = not whole or shape.get("nullable") or shape.get("type") in ("array", "object")
    return notes | (_or_null(value) if may_be_null else value)


def _or_null(value: Shape) -> Shape:
    if "type" in value and "enum" not in value:
        return value | {"type": [*([value["type"]] if isinstance(value["type"], str) else value["type"]), "null"]}
    return {"if": _NULL, "else": value}


def _value(shape: Shape, whole: bool) -> Shape:
    if words := shape.get("words"):
        return {"enum": list(words)} | ({} if whole else {"markdownEnumDescriptions": list(words.values())})
    if "$ref" in shape:
        return _reference(part_name(shape), whole)
    if "items" in shape:
        item = _value(shape["items"], whole)
        return {"if": {"type": "array"}, "then": {"items": item}, "else": item}
    if "additionalProperties" in shape:
        entry = _value(shape["additionalProperties"], whole)
        return {"type": "object", "additionalProperties": entry if whole else _or_null(entry)}
    limits = {key: value for key, value in shape.items() if key.lower().endswith(("minimum", "maximum"))}
    return _SCALARS.get(shape.get("type", ""), {}) | limits


def _together(part: str) -> list[Shape]:
    """Which keys need or exclude each other."""
    match part:
        case "Records":
            cut = [_needs(key, _has("from")) for key in ("prefix", "continuation", "generate")]
            return [*_apart("path", "from"), *cut]
        case "Domain":
            origin = {"anyOf": [_has("path"), _has("field")]}
            return [origin, *_apart("path", "field"), _needs("encoding", _has("path"))]
        case "Units":
            windowed = [_needs(key, _is("kind", "window")) for key in ("size", "stride")]
            return [*windowed, _needs("field", _is("kind", "given"))]
        case "Attribution":
            scopes = ("domain", "within", "set")
            judged = [_needs(key, _has("evaluator")) for key in ("domain", "within", "cutoff")]
            return [{"anyOf": [_has(key) for key in scopes]}, *_apart(*scopes), *_apart("set", "evaluator"), *judged]
    return []


def _has(*keys: str) -> Shape:
    return {"required": list(keys), "properties": {key: {"not": _NULL} for key in keys}}


def _is(key: str, word: str) -> Shape:
    return {"required": [key], "properties": {key: {"const": word}}}


def _needs(key: str, condition: Shape) -> Shape:
    return {"if": _has(key), "then": condition}


def _apart(*keys: str) -> list[Shape]:
    return [{"not": _has(*pair)} for pair in combinations(keys, 2)]
