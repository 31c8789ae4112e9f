"""What a newcomer writes first either works, or gets one error that says what to write."""

import pytest
from conftest import ROOT, write
from spec.test_schema import schema_errors

import attrspec
from attrspec.syntax.files import read_document
from attrspec.syntax.format import format_document

VALID = {
    "yaml": """\
use_case: question_answering
records: {path: answers.jsonl}
domains:
  docs: {kind: external, path: docs}
attributions:
  supported:
    domain: docs
    evaluator: entailment
require:
  - coverage(supported) >= 0.8
""",
    "attr": """\
spec bot for question_answering
records "answers.jsonl"
domain docs: external "docs"
supported = entailment over docs
require coverage(supported) >= 0.8
""",
}
LINES = (ROOT / "tests/fixtures/first_attempts.txt").read_text("utf-8").splitlines()[1:]


def edited(form, old, new):
    assert VALID[form].count(old) == 1
    return write(f"spec.{form}", VALID[form].replace(old, new))


@pytest.mark.parametrize("line", list(filter(None, LINES)))
def test_a_mistake_gets_one_error_with_its_remedy(line):
    form, old, new, expected = line.replace("\\n", "\n").split(" | ")
    (error,) = [found for found in attrspec.check(edited(form, old, new)) if found.level == "error"]
    assert expected in error.text


@pytest.mark.parametrize("name", ["gpt2", "openai/gpt-oss-20b", "EleutherAI/gpt-neo-125m", "google/gemma-2b", "gpt-4o"])
def test_a_hub_model_or_a_folder_is_not_taken_for_a_hosted_one(name):
    write("gpt-4o/config.json", "{}")
    diagnostics = attrspec.check(edited("yaml", "entailment", f"{{kind: judge, model: {name}}}"))
    assert "needs-model" not in [found.rule for found in diagnostics]


def test_a_hosted_model_under_audit_needs_its_endpoint_only_if_it_is_called():
    text = VALID["yaml"].replace("external", "context") + "model: gpt-4o\n"
    assert [found.level for found in attrspec.check(write("a.yaml", text)) if "`endpoint`" in found.help] == ["warning"]
    text = text.replace("require:", "  used: {domain: docs, evaluator: counterfactual_output}\nrequire:")
    (error,) = [found for found in attrspec.check(write("a.yaml", text)) if found.level == "error"]
    assert error.help == "give `model` an `endpoint`"


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("yaml", "{path: answers.jsonl}", "answers.jsonl"),
        ("attr", ' "answers.jsonl"', ": answers.jsonl"),
        ("attr", '"answers.jsonl"', "answers.jsonl  # logged"),
    ],
)
def test_records_may_be_a_bare_path(form, old, new):
    path = edited(form, old, new)
    long_form = write(f"long.{form}", VALID[form])
    assert attrspec.load(path) == attrspec.load(long_form)
    assert attrspec.diff(long_form, path) == []
    assert format_document(read_document(path)) == path.read_text()
    dsl = attrspec.convert(path, "dsl")
    assert '\nrecords "answers.jsonl"\n' in dsl
    assert attrspec.load(write("again.attr", dsl)) == attrspec.load(path)


def test_a_bare_path_merges_like_a_mapping():
    write("fields.yaml", VALID["yaml"].replace(".jsonl}", ".jsonl, fields: {input: q}}"))
    write("bare.yaml", VALID["yaml"].replace("{path: answers.jsonl}", "new.jsonl"))
    overrides = [
        {"extends": "fields.yaml", "records": "new.jsonl"},
        {"extends": "bare.yaml", "records": {"fields": {"input": "q"}}},
    ]
    for data in overrides:
        assert schema_errors(data) == []
        for path in (write("spec.yaml", data), write("spec.attr", attrspec.convert("spec.yaml", "dsl"))):
            records = attrspec.load(path).records
            assert (records.path, records.fields.input) == ("new.jsonl", "q")
