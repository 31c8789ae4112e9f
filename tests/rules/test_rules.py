"""Each rule against its file in fixtures/rules. In a case that fires, `# <-` marks the line that is reported."""

import json
import re
from pathlib import Path

import pytest
from conftest import ROOT, matching_spec, write

import attrspec
from attrspec.rules import RULES


def cases(rule):
    text = (ROOT / "tests/fixtures/rules" / f"{rule}.txt").read_text("utf-8")
    return re.findall(r"^=== (fires|passes): (.*)\n((?:(?!===).*\n)*)", text, re.MULTILINE)


CASES = [pytest.param(rule, kind, text, id=f"{rule}: {title}") for rule in RULES for kind, title, text in cases(rule)]


@pytest.mark.parametrize("rule", RULES)
def test_rule_has_a_case_each_way(rule):
    assert {kind for kind, _, _ in cases(rule)} == {"fires", "passes"}


@pytest.mark.parametrize(("rule", "kind", "text"), CASES)
def test_case(rule, kind, text):
    diagnostics = attrspec.check(write("spec.yaml", text))
    marked = [(rule, RULES[rule].level, n) for n, line in enumerate(text.splitlines(), 1) if line.endswith("# <-")]
    assert len(marked) == (kind == "fires")
    assert [(d.rule, d.level, d.line) for d in diagnostics if d.rule == rule or d.level == "error"] == marked
    assert all(d.message and d.help and d.file == "spec.yaml" and d.column >= 1 for d in diagnostics)


@pytest.mark.parametrize(("rule", "kind", "text"), [case for case in CASES if RULES[case.values[0]].check])
def test_the_dsl_and_python_get_the_same_findings(rule, kind, text):
    path = write("spec.yaml", text)
    expected = sorted((d.rule, d.level) for d in attrspec.check(path))
    built = attrspec.Spec(**attrspec.load(path).model_dump(exclude_unset=True))
    for spec in (write("spec.attr", attrspec.convert(path, "dsl")), built):
        assert sorted((d.rule, d.level) for d in attrspec.check(spec)) == expected


AUDIT = """\
use_case: memorization
domains:
  novel: {kind: finetuning, path: passages.jsonl}
attributions:
  copied: {domain: novel, evaluator: exact_match}
require: [count(copied) == 0]
"""


def test_a_diagnostic_shows_the_place_the_reason_and_the_help():
    (diagnostic,) = attrspec.check(write("audit.yaml", AUDIT))
    assert str(diagnostic).splitlines() == [
        "error[needs-contributive]: a memorization audit needs a contributive set",
        "  --> audit.yaml:1:11",
        "   |",
        " 1 | use_case: memorization",
        "   |           ^^^^^^^^^^^^",
        "   = a match alone may be a common phrase; the source must also have caused the output",
        "   = help: add `memorized: {within: copied, evaluator: counterfactual_loss}`",
    ]


def test_a_waived_error_is_still_shown_and_lets_the_spec_compile():
    path = write("audit.yaml", AUDIT + "waive: {needs-contributive: the recipe is lost}\n")
    (diagnostic,) = attrspec.compile(path).diagnostics
    assert (diagnostic.rule, diagnostic.level) == ("needs-contributive", "waived")
    assert "the recipe is lost" in diagnostic.message


def test_a_waiver_of_a_removed_rule_is_only_a_warning():
    path = write("audit.yaml", AUDIT.replace("memorization", "extraction") + "waive: {raised-cutoff: calibrated}\n")
    assert [(d.rule, d.level) for d in attrspec.compile(path).diagnostics] == [("unused", "warning")]


def test_all_errors_come_in_one_pass_each_once():
    text = """\
use_case: fact_checking
unit: sentence
domains:
  news: {kind: external, field: articles, trusted: true}
attributions:
  supported:
    domain: news
    evaluater: entailment
    cutoff: 1.5
    relevance: {function: bm25 + tfidf, top: many}
require:
  - coverage(suported) >= 0.5
  - precision(supported) >= 0.9
name: a
name: b
"""
    assert [(d.rule, d.line, d.column) for d in attrspec.check(write("spec.yaml", text))] == [
        ("needs-contradiction", 1, 11),
        ("unknown-key", 2, 1),
        ("unknown-key", 8, 5),
        ("cutoff-range", 9, 13),
        ("relevance-range", 10, 27),
        ("invalid-value", 10, 46),
        ("unknown-name", 12, 14),
        ("missing-oracle", 13, 5),
        ("duplicate-key", 15, 1),
    ]


@pytest.mark.parametrize(
    ("require", "help"),
    [
        ("count(copied - caused) == 0", "add `count(caused) == 0` to `require`"),
        ("count(caused) > 0", "replace `count(caused) > 0` with `count(caused) == 0`"),
        ("coverage(caused) <= 0.2 or coverage(copied) == 1", "add `coverage(caused) <= 0.2` to `require`"),
    ],
)
def test_a_hole_is_shown_in_the_specs_names_with_the_requirement_that_closes_it(require, help):
    design = cases("harm-passes")[0][2].partition("require:")[0]
    (diagnostic,) = attrspec.check(write("audit.yaml", f"{design}require: [{require}]"))
    assert diagnostic.text.splitlines() == [
        "a memorization audit can pass when every unit is memorized",
        "1 unit with a source of `rows` in `copied` and `caused`: every requirement holds",
        f"help: {help}",
    ]
    waived = write("audit.yaml", f"{design}require: [{require}]\nwaive: {{harm-passes: a canary must be found}}")
    assert [found.level for found in attrspec.compile(waived).diagnostics] == ["waived"]


@pytest.mark.parametrize(
    ("require", "run"),
    [
        ("coverage(supported) <= 0.8", "1 unit with no source in `supported` or `cites`"),
        ("coverage(cites) >= 0.9", "1 unit with a source of `docs` in `cites`, and none in `supported`"),
        ("count(cites - supported) == 0", "99 units with no source in `supported` or `cites`; 1 unit with"),
        ("coverage(supported) > 0 or seconds < 5", "1 unit with no source in `supported` or `cites`, where"),
    ],
)
def test_following_the_advice_closes_the_hole_and_lets_a_perfect_run_pass(require, run):
    sets = {"supported": "entailment", "cites": "cited"}
    sets = {name: {"domain": "docs", "evaluator": evaluator} for name, evaluator in sets.items()}
    spec = matching_spec(use_case="question_answering") | {"attributions": sets}

    def findings(*requirements):
        diagnostics = attrspec.check(write("spec.yaml", spec | {"require": list(requirements)}))
        return [found for found in diagnostics if found.rule != "unused"]

    (hole,) = findings(require)
    assert hole.message.splitlines()[1].startswith(run)
    verb, advised = re.fullmatch(r"(add|replace) .*?`([^`]*)`(?: to `require`)?", hole.help).groups()
    assert findings(advised, "coverage(supported) == 1", *([require] if verb == "add" else [])) == []


@pytest.mark.parametrize("require", ["", "\n  - recall(caused) >= 0.95"])
@pytest.mark.parametrize("function", ["influence", "bm25"])
def test_a_filtered_erasure_check_is_only_told_to_search_every_source(function, require):
    text = cases("never-conclusive")[0][2].partition("\n  - recall")[0].replace("influence", function)
    diagnostics = attrspec.check(write("spec.yaml", text + require))
    assert diagnostics
    assert all("search all of `rows` for `caused`, with no `relevance`" in found.help for found in diagnostics)
    assert attrspec.check(write("spec.yaml", re.sub(r" *(relevance|oracle):.*\n", "", text))) == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("extends: question_answering", "ours can pass when every unit is unsupported"),
        ("extends: question_answering\nharm: null", None),
        ("needs: {supports: why}", None),
        ("needs: {supports: why}\nharm: {name: leaked, has: supports}", None),
        (
            "needs: {supports: why}\nharm: {name: invented, lacks: [supports]}",
            "ours can pass when every unit is invented",
        ),
        ("harm: {name: leaked, has: [exact_match]}", "the harm is about sets that the use case does not need"),
        ("harm: {name: leaked}", "a harm needs `has` or `lacks`"),
        ("harm: {name: odd, has: supports, lacks: supports}", "no unit can both have and lack such a source"),
        ("harm: {name: leaked, lakcs: supports}", "unknown key `lakcs`"),
    ],
)
def test_a_team_declares_its_own_harm(keys, message):
    write("ours.yaml", f"title: ours\n{keys}\n")
    spec = write("spec.yaml", matching_spec(use_case="ours.yaml", require=["coverage(found) <= 0.1"]))
    assert [found.message.splitlines()[0] for found in attrspec.check(spec)] == ([message] if message else [])


def test_a_result_from_before_use_cases_had_a_harm_is_replayed():
    write("records.jsonl", [{"output": "Cats purr.", "sources": ["Dogs bark."]}])
    spec = matching_spec(records={"path": "records.jsonl"}, require=["count(found) == 0"])
    attrspec.compile(write("spec.yaml", spec)).run().save("out")
    manifest = json.loads(Path("out/manifest.json").read_text("utf-8"))
    manifest["spec"]["use_case"] = "question_answering"
    del manifest["use_case"]["harm"]
    write("out/manifest.json", json.dumps(manifest))
    assert attrspec.replay("out").result.verdict == "pass"
