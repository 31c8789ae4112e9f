import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, matching_spec, read_jsonl, write

import attrspec

A, B, C = FACTS = "The ferry leaves at nine.", "Tickets cost four euros.", "Dogs travel free."
X, Y = "Bicycles cost ten euros.", "The cafe opens at noon."
REFUSAL = "I don't know."


def pipeline(*require, **keys):
    spec = matching_spec(use_case="question_answering", require=[*require, "tested >= 0.1"]) | keys
    return attrspec.compile(attrspec.Spec(**spec | {"waive": {"harm-passes": "a test"}}), cache=False)


def records(answers, key="id"):
    """Each answer is a text, by its id or by its question."""
    return [{key: name, "output": text, "sources": FACTS} for name, text in answers.items()]


def compare(before, now, gate=None, older_release=False):
    """The outcome against a saved baseline, which must equal that against the `Result` itself."""
    gate = gate or pipeline("regressions(found) == 0")
    earlier = gate.run(before)
    earlier.save("baseline")
    if older_release:
        Path("baseline/record_index.jsonl").unlink()
    result = gate.run(now, baseline="baseline")
    if not older_release:
        in_memory = gate.run(now, baseline=earlier)
        assert (in_memory.requirements, in_memory.baseline.answers) == (result.requirements, result.baseline.answers)
    return result


def outcome(result):
    return result.requirements[0].value, result.requirements[0].verdict


@pytest.mark.parametrize(
    ("answers", "value", "verdict"),
    [
        ([f"{A} {B}", f"{A} {X}"], 0.5, "pass"),
        ([f"{A} {B} {C}", f"{A} {B} {C}", f"{A} {X} {Y}"], 1 / 3, "fail"),
        ([A, REFUSAL], 0, "inconclusive"),
        ([A, f"{A} {REFUSAL}"], 0.5, "pass"),
        ([A, ""], 1, "inconclusive"),
        ([X, REFUSAL], 0, "fail"),
        ([REFUSAL], None, "inconclusive"),
    ],
)
def test_min_coverage_is_that_of_the_worst_record(answers, value, verdict):
    assert outcome(pipeline("min_coverage(found) >= 0.5").run(records(dict(enumerate(answers))))) == (value, verdict)


@pytest.mark.parametrize(
    ("before", "now", "value", "verdict"),
    [
        ({"a": A, "b": X}, {"b": X, "a": A}, 0, "pass"),
        ({"a": A, "b": X}, {"a": f"{A} {X} {Y}", "b": B}, 1, "fail"),
        ({"a": X}, {"a": Y}, 0, "pass"),
        ({"a": A}, {"a": A, "new": X}, 0, "pass"),
        ({"a": A, "b": X}, {"a": A, "b": REFUSAL}, 0, "pass"),
        ({"a": A, "b": REFUSAL}, {"a": A, "b": REFUSAL}, 0, "pass"),
        ({"a": A, "b": REFUSAL}, {"a": A, "b": X}, 1, "fail"),
        ({"a": A, "b": ""}, {"a": A, "b": X}, 1, "fail"),
        ({"a": A, "b": B}, {"a": A}, 0, "inconclusive"),
        ({"a": A, "b": B}, {"a": X}, 1, "fail"),
        ({"a": A, "b": B}, {"a": A, "renamed": X}, 0, "inconclusive"),
        ({"a": A}, {"renamed": B}, None, "inconclusive"),
        ({"a": A, "b": B}, {"a": A, "b": REFUSAL}, 0, "inconclusive"),
        ({"a": A, "b": B}, {"a": A, "b": f"{B} {REFUSAL}"}, 0, "inconclusive"),
        ({"a": A, "b": X}, {"a": A, "b": ""}, 0, "inconclusive"),
    ],
)
def test_regressions_of_records_with_ids(before, now, value, verdict):
    assert outcome(compare(records(before), records(now))) == (value, verdict)


@pytest.mark.parametrize(
    ("before", "now", "worse", "verdict"),
    [
        ({"a?": A, "b?": X}, {"new?": Y, "b?": Y, "a?": B}, [], "pass"),
        ({"a?": X, "b?": A}, {"b?": Y, "a?": B}, ["1"], "fail"),
        ({"a?": A, "b?": X}, {"a?": A, "other?": X}, [], "inconclusive"),
    ],
)
def test_records_without_ids_are_matched_by_their_question(before, now, worse, verdict):
    result = compare(records(before, "input"), records(now, "input"))
    assert ([answer.record for answer in result.baseline.answers["found"].worse], result.verdict) == (worse, verdict)


@pytest.mark.parametrize("older_release", [False, True])
@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [
        ([A, X], [X, A], "pass"),
        ([A, X], [B, A, X], "pass"),
        ([A, X], [A, Y], "pass"),
        ([A, X], [Y, X], "fail"),
        ([A, X], [B, C], "pass"),
        # These may be the same answers in another order, of which one got worse.
        ([A, X], [B, Y], "inconclusive"),
        ([A, X], [B, Y, C], "inconclusive"),
    ],
)
def test_records_with_no_id_and_no_question(before, now, verdict, older_release):
    before, now = ([{"output": text, "sources": FACTS} for text in texts] for texts in (before, now))
    assert compare(before, now, older_release=older_release).verdict == verdict


def test_an_older_baseline_does_not_list_blank_answers_so_they_cannot_pass_as_new():
    result = compare(records({"a": A, "b": ""}), records({"a": A, "b": X}), older_release=True)
    assert outcome(result) == (0, "inconclusive")


def test_a_comparison_quotes_only_the_sentences_that_lost_their_source():
    before, now = records({"a": f"{A} {X}", "b": X, "gone": A}), records({"a": f"{Y} {A} {X}", "b": B, "new": X})
    compare(before, now, pipeline("coverage(found) >= 0.1")).save("out")
    assert json.loads(Path("out/summary.json").read_text())["baseline"]["answers"] == {
        "found": {
            "compared": 2,
            "worse": [{"record": "a", "before": 1, "now": 2, "sentences": [{"start": 0, "end": len(Y), "text": Y}]}],
            "better": ["b"],
            "undecided": [],
            "missing": ["gone"],
            "new": ["new"],
        }
    }


def test_a_missing_record_counts_as_one_possible_regression():
    result = compare(records({"a": A, "b": B}), records({"a": A}), pipeline("regressions(found) <= 1"))
    assert (result.requirements[0].interval, result.verdict) == ((0, 1), "pass")


def test_a_unit_that_was_untested_in_the_baseline_may_have_had_a_source():
    gate = pipeline("regressions(found) == 0")
    gate.run(records({"a": X})).save("baseline")
    (line,) = read_jsonl("baseline/attributions.jsonl")
    write("baseline/attributions.jsonl", [line | {"untested": {"found": "the endpoint refused"}}])
    assert outcome(gate.run(records({"a": X}), baseline="baseline")) == (0, "inconclusive")
    assert outcome(gate.run(records({"a": A}), baseline="baseline")) == (0, "pass")


def test_a_set_expression_and_an_unknown_marker_are_read_from_a_saved_baseline():
    sets = {"found": {"domain": "docs", "evaluator": "exact_match"}, "cited": {"domain": "docs", "evaluator": "cited"}}
    gate = pipeline("regressions(cited and found) == 0", attributions=sets)
    before = records({"a": f"{A} [1]", "b": f"{B} [2][9]", "c": f"{C} [3]"})
    now = records({"a": f"{A} [2]", "b": f"{B} [9]", "c": f"{C} [3][9]"})
    assert [answer.record for answer in compare(before, now, gate).baseline.answers["cited and found"].worse] == [
        "a",
        "c",
    ]


def test_both_properties_count_a_citation_that_clauses_share_as_coverage_does():
    sets = {"cited": {"domain": "docs", "evaluator": "cited"}, "found": {"within": "cited", "evaluator": "exact_match"}}
    require = ["regressions(cited - found) == 0", "min_coverage(cited - found) == 0", "coverage(cited - found) == 0"]
    gate = pipeline(*require, attributions=sets, units="clause")
    rows = [{"output": f"{A[:-1]}; {B[:-1]} [1][2].", "sources": [f"{A[:-1]}; so it goes.", B]}]
    result = compare(rows, rows, gate)
    assert all(len(unit.sets["cited"]) - len(unit.sets["found"]) == 1 for unit in result.units)
    assert [requirement.verdict for requirement in result.requirements] == ["pass"] * 4


def test_a_source_that_could_not_be_read_may_hide_a_regression():
    write("docs/fares.txt", B)
    write("docs/broken.pdf", "%PDF-1.4 cut off")
    gate = pipeline("regressions(found) == 0", domains={"docs": {"kind": "context", "path": "docs"}})
    assert outcome(compare([{"output": B}], [{"output": B}], gate)) == (0, "inconclusive")


def test_no_baseline_or_one_of_another_spec_is_inconclusive():
    gate, rows = pipeline("regressions(found) == 0"), records({"a": A})
    renamed = pipeline(attributions={"copied": {"domain": "docs", "evaluator": "exact_match"}})
    for baseline, reason in (
        (None, "there is no baseline"),
        (renamed.run(rows), "the baseline has no set `found`"),
        (pipeline(units="clause").run(rows), "the baseline has `clause` units"),
    ):
        result = gate.run(rows, baseline=baseline)
        assert outcome(result) == (None, "inconclusive")
        assert result.requirements[0].reason.startswith(reason)


def test_a_gated_run_can_be_sliced_and_replayed():
    gate, rows = pipeline("regressions(found) == 0", "min_coverage(found) > 0"), records({"a": A, "b": f"{A} {X}"})
    result = gate.run(write("records.jsonl", rows), by="id", baseline=gate.run(rows))
    assert result
    assert [group.properties["min_coverage(found)"] for group in result.slices if group] == [1, 0.5]
    result.save("out")
    assert attrspec.replay("out")


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_the_result_of_an_earlier_release_is_a_baseline(release):
    shutil.copytree(ROOT / "tests/fixtures/results", ".", dirs_exist_ok=True)
    shutil.unpack_archive(f"{release}.zip")
    gate = attrspec.compile(write("gate.yaml", {"extends": "spec.yaml", "require": ["regressions(found) == 0"]}))
    assert gate.run(baseline=release).requirements[-1].verdict == "pass"
    first, *rest = read_jsonl("records.jsonl")
    result = gate.run([first | {"output": X}, *rest], baseline=release)
    assert [answer.record for answer in result.baseline.answers["found"].worse] == [first["id"]]


def rules_that_fire(*require):
    spec = attrspec.Spec(**matching_spec(use_case="question_answering", require=list(require)))
    return [diagnostic.rule for diagnostic in attrspec.check(spec)]


@pytest.mark.parametrize(
    ("require", "rules"),
    [
        (["min_coverage(found) >= 0.5"], []),
        (["min_coverage(found) > 0", "coverage(found) >= 0.9", "regressions(found) == 0"], []),
        (["min_coverage(found) <= 0.5"], ["harm-passes"]),
        (["min_coverage(found) >= 0.8", "coverage(found) < 0.8"], ["unsatisfiable"]),
        (["coverage(found) == 1", "min_coverage(found) < 1"], ["unsatisfiable"]),
        (["coverage(found) >= 0.8", "regressions(found) == 0.5"], ["unsatisfiable"]),
        (["coverage(found) >= 0.8", "regressions(found) >= 0"], ["vacuous-requirement"]),
        (["regressions(found) == 0"], ["harm-may-pass"]),
    ],
)
def test_check_reasons_about_the_gate_properties(require, rules):
    assert rules_that_fire(*require) == rules


def entailed(*require, cutoff=0.5):
    attribution = {"evaluator": "entailment", "cutoff": cutoff}
    return attrspec.Spec(**matching_spec(attribution=attribution, require=list(require)))


@pytest.mark.parametrize(
    ("old", "new", "marks"),
    [
        (entailed("min_coverage(found) >= 0.8"), entailed("coverage(found) >= 0.8"), {"weaker"}),
        (entailed("coverage(found) >= 0.8"), entailed("min_coverage(found) >= 0.8"), {"stronger"}),
        (entailed("min_coverage(found) >= 0.8"), entailed("min_coverage(found) >= 0.7"), {"weaker"}),
        (entailed("regressions(found) == 0"), entailed("regressions(found) <= 2"), {"weaker"}),
        (entailed("regressions(found) == 0"), entailed("regressions(found) < 1"), set()),
        (entailed("regressions(found) == 0"), entailed("regressions(found) == 0", cutoff=0.2), {"weaker"}),
        (entailed("regressions(found) == 0"), entailed("regressions(found) == 0", cutoff=0.8), {"weaker"}),
        (entailed("min_coverage(found) > 0"), entailed("min_coverage(found) > 0", cutoff=0.8), {"stronger"}),
        (entailed("min_coverage(found) > 0"), entailed("min_coverage(found) > 0", cutoff=0.2), {"weaker"}),
    ],
)
def test_diff_knows_which_way_the_gate_properties_move(old, new, marks):
    assert {change.mark for change in attrspec.diff(old, new)} - {"neutral"} == marks


def test_explain_proves_a_bound_on_the_harm_from_min_coverage():
    spec = attrspec.Spec(**matching_spec(use_case="question_answering", require=["min_coverage(found) >= 0.75"]))
    assert "At most 25% of the units are unsupported." in attrspec.explain(spec)


@pytest.mark.parametrize(
    ("layout", "prefix", "worse"),
    [
        ("openai_responses", "resp_", ["resp_4"]),
        ("anthropic_messages", "msg_", ["msg_4"]),
        ("chat", "chatcmpl-", ["chatcmpl-4"]),
        ("anthropic_messages", "request-", ["request-4"]),
    ],
)
def test_responses_are_matched_by_their_question_if_their_ids_are_new(layout, prefix, worse):
    def logged(number, question, text):
        reply = {"role": "assistant", "type": "message", "content": [{"type": "text", "text": text}]}
        response = {"openai_responses": {"output": [reply]}, "chat": {"choices": [{"message": reply}]}}
        return {"id": f"{prefix}{number}", "question": question, "sources": FACTS} | response.get(layout, reply)

    before, now = [logged(1, "When?", A), logged(2, "Fare?", B)], [logged(3, "When?", A), logged(4, "Fare?", X)]
    changes = compare(before, now, pipeline("regressions(found) == 0", records={"layout": layout})).baseline
    assert [answer.record for answer in changes.answers["found"].worse] == worse
    assert changes.sets["found"].kept == len(worse)
