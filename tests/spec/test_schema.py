"""`attrspec schema` against `check`."""

import json

import jsonschema
import pytest
import strategies
import yaml
from click.testing import CliRunner
from conftest import ROOT, matching_spec, write
from hypothesis import given, settings
from rules.test_rules import cases

import attrspec
from attrspec.cli.main import commands
from attrspec.rules import RULES
from attrspec.spec.json_schema import class_schemas

SCHEMA = json.loads(CliRunner().invoke(commands, ["schema"]).stdout)
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)

# These lie within an expression, between two values, or in what JSON cannot say: a blank, or NaN.
NOT_STRUCTURAL = {
    "an option within φ",
    "a contrast that does not name its prompts",
    "a command with no seed",
    "a command that needs a shell",
    "a half-life with no unit",
    "a requirement that compares nothing",
    "a stride that skips words",
    "a waiver of what leaves nothing to run",
    "a citation property of another set",
    "a time in bytes",
    "a blank condition",
    "`joint` in a relevance function",
    "not a number",
}


def schema_errors(data):
    return [error.message for error in VALIDATOR.iter_errors(data)]


def test_it_is_a_schema_and_describes_every_key():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    keys = {(name, key): shape for name, part in class_schemas().items() for key, shape in part["properties"].items()}
    assert [key for key, shape in keys.items() if not shape["description"]] == [], "add them to spec/keys.yaml"
    assert SCHEMA["properties"]["units"]["description"] == keys["Spec", "units"]["description"]


def test_it_accepts_the_shipped_specs_and_the_sound_fixtures():
    texts = [path.read_text("utf-8") for path in ROOT.glob("specs/*/*.yaml")]
    texts += [text for rule in RULES for kind, _, text in cases(rule) if kind == "passes"]
    assert [error for text in texts for error in schema_errors(yaml.safe_load(text))] == []


@settings(max_examples=60)
@given(strategies.specs)
def test_it_accepts_any_well_formed_spec(data):
    assert schema_errors(data) == []


def test_it_rejects_the_structural_fixtures():
    fired = [case for rule in ("unknown-key", "invalid-value") for case in cases(rule) if case[0] == "fires"]
    assert {title for _, title, text in fired if not schema_errors(yaml.safe_load(text))} == NOT_STRUCTURAL


@pytest.mark.parametrize(
    "data",
    [
        {"name": "no use case"},
        matching_spec() | {"use_case": "chat"},
        matching_spec(attribution={"evaluator": "labels"}),
        matching_spec(attribution={"evaluator": "exactmatch"}),
        matching_spec(attribution={"evaluator": {"kind": "counterfactual_loss", "method": "guess"}}),
        matching_spec(attribution={"set": "found"}),
        matching_spec({"field": "sources", "trusted": None}),
        matching_spec({"trusted": True}),
        matching_spec(domains={"docs": "external"}),
        matching_spec(units={"size": 8}),
        matching_spec(model={"training": {"base": "a/b"}}),
    ],
)
def test_it_rejects_what_check_rejects(data):
    assert schema_errors(data)
    assert "error" in [found.level for found in attrspec.check(write("a.yaml", data))]


def test_a_spec_that_extends_another_may_give_parts_and_remove_keys():
    overrides = {
        "extends": "team.yaml",
        "domains": {"web": None},
        "attributions": {"found": {"cutoff": 0.7, "oracle": None}},
    }
    assert schema_errors(overrides) == []
    assert schema_errors(overrides | {"units": {"sise": 8}})
