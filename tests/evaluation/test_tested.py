"""The property `tested`, and the requirements that untested records would otherwise help to pass."""

import json
import time
from pathlib import Path

import pytest
from conftest import matching_spec, run, write

import attrspec
from attrspec.cli.measurements import measurement_lines
from attrspec.evaluation.driver import evaluate
from attrspec.evaluation.verdicts import judge

CLEAN = {"output": "Dogs bark.", "sources": ["Cats purr."]}
COPIED = {"output": "Cats purr.", "sources": ["Cats purr."]}
BLANK = CLEAN | {"output": " "}
SOURCELESS = CLEAN | {"sources": []}
EMPTY = "count(found) == 0"


def verdicts(result):
    return [line.verdict for line in result.requirements]


def dated(date):
    return {"time": "2024-06-01", "sources": [{"text": "Cats purr.", "date": date}]}


@pytest.mark.parametrize(
    ("keys", "tested", "untested", "cause"),
    [
        ({}, {}, BLANK, "99 had no text to judge"),
        (
            {"use_case": "question_answering", "waive": {"harm-passes": "a test"}},
            {},
            {"output": "I'm sorry, but I can't answer that."},
            "had no text",
        ),
        ({"units": "given"}, {"units": ["Dogs bark."]}, {"units": []}, "99 had no text to judge"),
        ({}, {}, SOURCELESS, "99 had no sources in `docs`"),
        ({}, {}, {"sources": ["", " "]}, "99 had no sources in `docs`"),
        ({"domain": {"field": "sources", "where": "record.live"}}, {"live": True}, {"live": False}, "no sources"),
        ({"domain": {"field": "sources", "as_of": "date"}}, dated("2024-01-01"), dated("2025-01-01"), "no sources"),
    ],
)
def test_one_tested_record_in_a_hundred_does_not_show_that_a_set_is_empty(keys, tested, untested, cause):
    result = run(matching_spec(**keys, require=EMPTY), [CLEAN | tested] + [CLEAN | untested] * 99)
    assert (result.verdict, result.properties["tested"]) == ("inconclusive", 0.01)
    (line,) = result.requirements
    assert all(part in line.reason for part in ("only 1 of 100 records", cause, "`tested >= 0.01`"))


@pytest.mark.parametrize(("blank", "verdict"), [(0, "pass"), (3, "pass"), (4, "inconclusive")])
def test_a_tenth_of_the_records_may_be_untested(blank, verdict):
    assert run(matching_spec(require=EMPTY), [CLEAN] * (30 - blank) + [BLANK] * blank).verdict == verdict


@pytest.mark.parametrize(
    ("requirement", "with_blank", "with_sourceless"),
    [
        ("count(found) == 0", "fail", "fail"),
        ("count(found) <= 5", "inconclusive", "inconclusive"),
        ("count(found) == 2", "inconclusive", "inconclusive"),
        ("count(found) >= 2", "pass", "pass"),
        ("count(found) != 0", "pass", "pass"),
        ("coverage(found) <= 0.5", "fail", "inconclusive"),
        ("coverage(found) >= 0.5", "inconclusive", "pass"),
        ("valid_coverage(found) >= 0.5", "inconclusive", "pass"),
        ("relevancy(found, 0.01) >= 0.9", "inconclusive", "inconclusive"),
        ("precision(found) >= 0.9", "inconclusive", "inconclusive"),
        ("recall(found) >= 0.9", "inconclusive", "inconclusive"),
        ("instability(found) <= 0.1", "inconclusive", "inconclusive"),
        ("share_instability(found) <= 0.1", "inconclusive", "inconclusive"),
        ("inconsistency(found, by=record.topic) <= 0.9", "pass", "inconclusive"),
        ("seconds <= 1000", "inconclusive", "inconclusive"),
        ("count(found) <= 5 or count(found) >= 1", "pass", "pass"),
    ],
)
def test_only_a_pass_that_untested_records_can_cause_is_inconclusive(requirement, with_blank, with_sourceless):
    attribution = {"relevance": "bm25", "oracle": {"kind": "exact_match", "ignore_case": True}}
    spec = matching_spec(attribution=attribution, units="window", require=requirement)
    for untested, expected in ((BLANK, with_blank), (SOURCELESS, with_sourceless)):
        records = [record | {"topic": "cats"} for record in (COPIED, COPIED, untested, untested)]
        assert run(spec, records).verdict == expected


@pytest.mark.parametrize("untested", [BLANK, SOURCELESS])
def test_records_that_already_count_against_coverage_do_not_make_it_inconclusive(untested):
    spec = matching_spec(use_case="question_answering", require="coverage(found) >= 0.5")
    assert run(spec, [COPIED, untested]).verdict == "pass"


def test_missing_sources_matter_only_to_the_sets_that_read_them():
    require = ["coverage(found) >= 0.9", "count(found) <= 9", "coverage(unrefuted) >= 0.9"]
    spec = matching_spec(require=require)
    spec["domains"]["errata"] = {"kind": "external", "field": "errata"}
    spec["attributions"] |= {
        "wrong": {"domain": "errata", "evaluator": "exact_match"},
        "unrefuted": "found unless wrong",
    }
    result = run(spec, [COPIED | {"errata": ["Owls bark."]}] + [COPIED | {"errata": []}] * 3)
    assert (verdicts(result), result.properties["tested"]) == (["pass", "pass", "inconclusive"], 0.25)


@pytest.mark.parametrize(
    ("bound", "expected"),
    [
        ("tested >= 0.5", ["pass", "pass"]),
        ("0.4 < tested", ["pass", "pass"]),
        ("tested >= 0.5 and count(found) <= 3", ["pass", "pass"]),
        ("tested >= 0.6", ["pass", "fail"]),
        ("tested <= 0.9", ["inconclusive", "pass"]),
        ("tested != 0.7", ["inconclusive", "pass"]),
        ("tested >= 0.8 or count(found) >= 0", ["inconclusive", "pass"]),
    ],
)
def test_only_a_lower_bound_that_must_hold_replaces_the_default(bound, expected):
    assert verdicts(run(matching_spec(require=[EMPTY, bound]), [CLEAN, BLANK])) == expected


def test_tested_is_always_reported_and_each_slice_has_its_own():
    records = [CLEAN | {"team": "a"}] * 18 + [CLEAN | {"team": "b"}, BLANK | {"team": "b"}]
    result = attrspec.compile(write("spec.yaml", matching_spec(require=EMPTY))).run(records, by="team")
    result.save("out")
    assert json.loads(Path("out/summary.json").read_text())["properties"]["tested"] == 0.95
    slices = [(group.properties["tested"], verdicts(group), bool(group)) for group in result.slices]
    assert (result.verdict, slices) == ("pass", [(1, ["pass"], True), (0.5, ["inconclusive"], False)])

    bounded = attrspec.compile(write("spec.yaml", matching_spec(require="tested >= 0.9"))).run(records, by="team")
    assert [verdicts(group) for group in bounded.slices] == [["pass"], ["fail"]]


@pytest.mark.parametrize(("bound", "verdict"), [([], "inconclusive"), (["tested >= 0.1"], "pass")])
def test_calibration_applies_the_same_minimum(bound, verdict):
    attribution = {"oracle": {"kind": "exact_match", "ignore_case": True}}
    spec = matching_spec(attribution=attribution, require=["precision(found) >= 0.9", *bound])
    calibration = attrspec.compile(write("spec.yaml", spec)).calibrate([COPIED, BLANK] * 10)
    assert (calibration.verdict, bool(calibration)) == (verdict, verdict == "pass")


@pytest.mark.parametrize(
    ("records", "passes"), [([CLEAN], True), ([COPIED], False), ([BLANK], False)], ids=["pass", "fail", "inconclusive"]
)
def test_a_result_is_true_only_for_a_pass(records, passes):
    result = run(matching_spec(require=EMPTY), records)
    assert (bool(result), bool(result.requirements[0])) == (passes, passes)


def test_a_failed_run_can_be_a_baseline_and_a_replay_is_true_if_it_was_reproduced():
    write("records.jsonl", [COPIED])
    pipeline = attrspec.compile(write("spec.yaml", matching_spec(require=EMPTY, records={"path": "records.jsonl"})))
    failed = pipeline.run()
    assert pipeline.run(baseline=failed).baseline.verdict == "fail"
    failed.save("out")
    assert attrspec.replay("out")
    write("records.jsonl", [CLEAN])
    assert not attrspec.replay("out")


def with_cut_off(require, records, cut_off):
    """Judge the requirements as if the first `cut_off` outputs had stopped at the token limit."""
    pipeline = attrspec.compile(write("spec.yaml", matching_spec(require=require)))
    with pipeline._open_run(pipeline.plan, records, progress=False) as (context, given):
        marked = [record._replace(cut_off=number < cut_off) for number, record in enumerate(given)]
        values = evaluate(context, marked, time.perf_counter()).values
    return [judge(line, values) for line in pipeline.plan.design.requirements]


@pytest.mark.parametrize("requirement", [EMPTY, "coverage(found) == 0", "count(found) <= 50"])
def test_one_cut_off_output_leaves_a_count_without_an_upper_end(requirement):
    line, tested = with_cut_off([requirement, "tested >= 0.5"], [CLEAN] * 20, cut_off=1)
    assert (line.verdict, tested.value) == ("inconclusive", 0.95)
    assert "1 of 20 outputs were cut off" in line.reason
    assert "set `model.generation.max_new_tokens`" in line.reason


@pytest.mark.parametrize(("cut_off", "shares"), [(1, "pass"), (5, "inconclusive")])
def test_the_units_of_a_cut_off_output_still_count(cut_off, shares):
    require = ["count(found) < 20", "count(found) >= 10", "coverage(found) >= 0.9", "instability(found) <= 0.1"]
    lines = with_cut_off(require, [COPIED] * 20, cut_off)
    assert [line.verdict for line in lines] == ["fail", "pass", shares, shares]


@pytest.mark.parametrize(
    ("before", "after", "marks"),
    [
        ([], ["tested >= 0.5"], ["weaker"]),
        ([], ["tested >= 0"], ["weaker"]),
        ([], ["tested >= 0.9"], ["stronger"]),
        ([], ["tested >= 0.5", "tested >= 0.95"], ["stronger", "stronger"]),
        ([], ["tested >= 0.5 or count(found) >= 3"], ["stronger"]),
        (["tested >= 0.5 or count(found) >= 3"], ["tested >= 0.6"], ["weaker", "neutral"]),
        (["tested >= 0.5"], ["tested >= 0.6"], ["stronger"]),
        (["tested >= 0.5"], ["tested >= 0.4"], ["weaker"]),
    ],
)
def test_diff_calls_a_bound_below_the_default_weaker(before, after, marks):
    old, new = (attrspec.Spec(**matching_spec(require=[EMPTY, *bounds])) for bounds in (before, after))
    assert [change.mark for change in attrspec.diff(old, new)] == marks


def test_check_and_explain_say_what_a_bound_does():
    def spec(*bounds):
        return attrspec.Spec(**matching_spec(require=[EMPTY, *bounds]))

    def explained(*bounds):
        return " ".join(attrspec.explain(spec(*bounds)).split())

    assert attrspec.check(spec("tested >= 0.5")) == []
    assert "however few records were tested" in attrspec.check(spec("tested >= 0"))[0].message
    assert [found.rule for found in attrspec.check(spec("tested >= 50"))] == ["unsatisfiable"]
    assert [found.rule for found in attrspec.check(spec("tested(found) >= 0.5"))] == ["invalid-value"]
    assert "At least 90% of the records" in explained()
    assert "sources to search is at least 50%" in explained("tested >= 0.5")
    assert "At least 90% of the records" not in explained("tested >= 0.5")


def test_an_interval_is_printed_with_its_reason():
    result = run(matching_spec(use_case="question_answering", require="coverage(found) >= 0.5"), [COPIED, BLANK])
    (line,) = measurement_lines(result, max_records=0)
    assert "from 0.5 to 1  (0.5 with refusals and records that claim nothing, and 1 without them)" in line
