import pytest
from conftest import matching_spec, sources, write

import attrspec

BASE = matching_spec(
    {"path": "docs.jsonl", "trusted": True},
    {"evaluator": {"kind": "exact_match", "ignore_case": True}, "relevance": {"function": "bm25", "top": 3}},
    require=["coverage(found) >= 0.5"],
)


def extend(**own):
    write("team/base.yaml", BASE)
    return attrspec.load(write("project/spec.yaml", {"extends": "../team/base.yaml"} | own))


def test_mappings_merge_and_null_removes():
    spec = extend(
        domains={"docs": {"kind": "training", "trusted": None}}, attributions={"found": {"relevance": {"top": 9}}}
    )
    assert (spec.domains["docs"].kind, spec.domains["docs"].path, spec.domains["docs"].trusted) == (
        "training",
        "docs.jsonl",
        False,
    )
    (stage,) = spec.attributions["found"].relevance
    assert (stage.function, stage.top) == ("bm25", 9)


def test_another_scorer_does_not_inherit_options():
    evaluator = extend(attributions={"found": {"evaluator": {"kind": "entailment"}}}).attributions["found"].evaluator
    assert evaluator.model_dump() == {"kind": "entailment"}


@pytest.mark.parametrize("own", [None, [], ["count(found) > 1"], "count(found) > 1", ["coverage(found) >= 0.5"]])
def test_a_teams_requirements_cannot_be_dropped(own):
    required = extend(require=own).require
    assert required == ["coverage(found) >= 0.5"] + ["count(found) > 1"] * ("count" in str(own))


def test_each_path_is_relative_to_the_file_that_wrote_it(monkeypatch):
    write("team/docs.jsonl", [{"id": "a", "text": "Some text."}])
    write("project/records.jsonl", [{"output": "some text"}])
    spec = extend(records={"path": "records.jsonl"})
    monkeypatch.chdir("project")
    assert sources(attrspec.compile(spec).run()) == [["a"]]


def test_the_dsl_and_python_extend_yaml():
    write("base.yaml", BASE)
    spec = attrspec.load(write("own.attr", 'extends "base.yaml"\nset attributions.found.relevance.top = 1\n'))
    assert spec.attributions["found"].relevance[0].top == 1
    assert attrspec.load(write("again.yaml", attrspec.convert("own.attr", "yaml"))) == spec
    built = attrspec.Spec(use_case="memorization", extends="base.yaml")
    assert [found.rule for found in attrspec.check(built)] == ["needs-contributive"]


def test_a_fault_in_the_base_points_into_the_base():
    write("base.yaml", "domains:\n  docs: {kind: external, path: d, trustd: true}\n")
    own = matching_spec(require="count(found) > 0", extends="base.yaml", domains=None) | {"domains": {}}
    (found,) = attrspec.check(write("spec.yaml", own))
    assert (found.rule, found.file, found.line) == ("unknown-key", "base.yaml", 2)


@pytest.mark.parametrize(("base", "cause"), [("nowhere.yaml", "No such file"), ("other.yaml", "cycle")])
def test_a_base_that_cannot_be_used_gives_one_message(base, cause):
    write("other.yaml", {"extends": "spec.yaml"})
    (found,) = attrspec.check(write("spec.yaml", {"name": "x", "extends": base}))
    assert cause in found.message
    assert found.level == "error"
