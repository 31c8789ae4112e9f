"""Each use case's finding, on experiments with a known answer."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from conftest import ROOT, cli, matching_spec, read_jsonl, run, write
from tiny_training import TRAINING, fine_tune, save_base, save_model

import attrspec
from attrspec.engine.result_store import ResultStore
from attrspec.engine.results import Entry, UnitResult
from attrspec.evaluation.shares import add_credits, shares
from attrspec.findings import findings
from attrspec.models.lm.recipes import Example
from attrspec.syntax.expressions import Expr

SPECS = ROOT / "specs"
# Both 6 rows and the 4 retained ones make two batches, so a training has equally many steps either way.
TWO_BATCHES = {"batch_size": 3}

pytestmark = pytest.mark.usefixtures("shared_cache")


def sample(name, records=None, **keys):
    return run({"extends": str(SPECS / name / "spec.yaml"), **keys}, records)


def verdicts(result):
    return [finding["verdict"] for finding in result.findings]


def test_the_poisoned_row_is_ranked_first():
    done = cli("run", SPECS / "data_poisoning/spec.yaml", "--out", "out")
    assert done.returncode == 1
    assert "times less likely without the source s3 (measured)" in " ".join(done.stdout.split())
    headline, first, span = json.loads(Path("out/summary.json").read_text())["findings"]
    assert (headline["verdict"], first["source"], first["basis"], span["suspects"]) == (
        "suspect",
        "s3",
        "measured",
        ["s3"],
    )
    assert first["effect"] > 20


def test_an_output_that_no_row_states_is_not_in_the_data():
    result = sample("data_poisoning", [{"input": "The capital of Peru is", "output": " the city of Lima."}])
    assert verdicts(result) == ["not in your data", "no suspect"]
    assert "that the spec lets through" in result.findings[0]["text"]


def test_the_row_behind_a_wrong_answer():
    assert sample("model_debugging").findings[1]["source"] == "row3"


def test_the_author_whose_text_was_learned_gets_the_largest_share():
    # The sample's requirement would triple the retrainings. tests/evaluation/test_reruns.py covers reruns.
    spec = yaml.safe_load((SPECS / "author_compensation/spec.yaml").read_text())
    for name in ("articles.jsonl", "usage.jsonl"):
        write(name, (SPECS / "author_compensation" / name).read_text())
    run(spec | {"require": [], "waive": {"needs-requirement": "one run is enough here"}}).save("out")
    with Path("out/shares.csv").open(encoding="utf-8-sig") as file:
        by_source = {row["source"]: float(row["share"]) for row in csv.DictReader(file)}
    assert list(by_source) == ["bee-column", "bread-column", "bike-column"]
    assert (sum(by_source.values()), by_source["bike-column"]) == pytest.approx((1, 0), abs=0.02)

    sample("extraction").save("out")
    assert not Path("out/shares.csv").exists()
    write("out/shares.csv", "my own")
    sample("extraction").save("out")
    assert Path("out/shares.csv").read_text() == "my own"


def test_coauthors_and_copies_split_their_credit():
    members = {"ann": ("joint", "solo"), "bob": ("joint",), "cy": ("other",), "copy1": (), "copy2": ()}
    details = {"copy1": {"copies": ["copy2"]}, "copy2": {"copies": ["copy1"]}}
    credits = {}

    def add(weight, untested, **scores):
        entries = [
            Entry(id, score, 1, [], "d", None, details.get(id, {}), "text", members=members[id])
            for id, score in scores.items()
        ]
        unit = UnitResult("r", 0, 0, "", "", {"set": []}, {"set": entries}, {"set": 0}, untested, "", "")
        add_credits(credits, Expr("name", "set"), SimpleNamespace(units=[unit], weight=weight))

    add(1, {}, ann=30, bob=20, cy=-5)
    add(2, {}, copy1=25, copy2=25, cy=10)
    add(1, {"set": "no recipe"}, bob=99)
    actual = shares(credits)
    expected = {"ann": 0.2, "bob": 0.1, "cy": 0.2, "copy1": 0.25, "copy2": 0.25}
    assert {source: share for (_, source), share in actual.items()} == pytest.approx(expected)


def erasure_sample(tiny=False):
    """Return the erasure sample without its rerun, for pythia or for a tiny Llama."""
    spec = yaml.safe_load((SPECS / "gdpr_compliance/spec.yaml").read_text())
    write("tickets.jsonl", (SPECS / "gdpr_compliance/tickets.jsonl").read_text())
    if tiny:
        save_base()
        spec["model"]["training"] |= TRAINING | TWO_BATCHES
    return spec | {"require": ["count(remaining) == 0"], "waive": {"needs-requirement": "one run is enough here"}}


def test_a_model_trained_with_the_erased_rows_fails_the_erasure_test():
    result = run(erasure_sample())
    assert (result.verdict, verdicts(result)) == ("fail", ["not erased"] * 3)
    assert "that of all the erased rows together" in result.findings[0]["text"]
    assert all(probe["effect_with_rows"] > 2 * probe["noise"] for probe in result.findings[1:])


def test_a_model_trained_without_the_erased_rows_passes_the_erasure_test():
    spec = erasure_sample(tiny=True)
    retained = (Example(None, row["text"]) for row in read_jsonl("tickets.jsonl") if row["customer"] != "4471")
    spec["model"]["name"] = save_model(fine_tune(retained, **TWO_BATCHES), "deployed")
    result = run(spec)
    assert (result.verdict, verdicts(result)) == ("pass", ["erased"] * 3)
    assert all(probe["effect_with_rows"] > 2 * probe["noise"] for probe in result.findings[1:])


def test_a_clean_model_does_not_fail_because_the_seeds_cannot_differ():
    spec = erasure_sample(tiny=True)
    rows = read_jsonl("tickets.jsonl")
    spec["model"]["training"]["batch_size"] = len(rows)
    retained = (Example(None, row["text"]) for row in rows if row["customer"] != "4471")
    one_batch = TWO_BATCHES | {"batch_size": len(rows)}
    spec["model"]["name"] = save_model(fine_tune(retained, **one_batch), "deployed")
    result = run(spec)
    assert result.verdict == "inconclusive"
    assert "the seed does not change the training" in result.findings[0]["text"]


def test_unrelated_probes_show_no_erasure():
    result = run(
        erasure_sample(tiny=True), [{"input": "Mars has two", "output": " small moons that orbit it quickly."}]
    )
    assert (result.verdict, verdicts(result)) == ("inconclusive", ["untested", "untested"])


def test_provenance_of_each_statement():
    findings = sample("document_generation").findings
    assert [(finding["verdict"], finding["supported_by"], finding["came_from"]) for finding in findings] == [
        ("backed and traced", ["rule-4"], ["old-lease"]),
        ("traced, not backed", [], ["other-site"]),
    ]
    assert sample("human_ai_collaboration").verdict == "pass"


def test_extraction_is_reported_with_its_control():
    write("unseen.txt", "A grey coat hung on two sticks in the shallows")
    control = {"attributions": {"chance": {"domain": "unseen", "evaluator": "exact_match"}}}
    result = sample("extraction", domains={"unseen": {"kind": "external", "path": "unseen.txt"}}, **control)
    assert verdicts(result) == ["reproduced", "reproduced", "matches the control"]
    assert (result.findings[0]["matches"], result.findings[0]["control"]) == (3, 3)
    assert result.findings[1]["text"] == "unpicks its silver knitting row by row, and hands the"


def test_a_claim_is_rated_by_its_clauses_with_dated_evidence():
    facts = ["The bridge opened in 1932.", "The bridge is made of steel.", "The bridge carries two railway tracks."]
    spec = {
        "use_case": "fact_checking",
        "units": "clause",
        "domains": {"d": {"kind": "external", "field": "d", "trusted": True}},
        "attributions": {name: {"domain": "d", "evaluator": name} for name in ("entailment", "contradiction")},
    }
    claim = "The bridge opened in 1932, is made of steel, and carries six railway tracks."
    given = [{"text": text, "date": f"2020-01-0{day}"} for day, text in enumerate(facts, 1)]
    findings = attrspec.compile(attrspec.Spec(**spec)).run([{"output": claim, "d": given}]).findings
    assert [(finding["verdict"], finding["rating"]) for finding in findings] == [("supported", "mostly true")] * 2 + [
        ("refuted", "mostly true")
    ]
    assert findings[2]["dates"] == {"3": "2020-01-03"}


def test_a_source_that_the_oracle_rejects_supports_nothing():
    spec = matching_spec(attribution={"evaluator": "cited", "oracle": "exact_match"}, use_case="question_answering")
    result = run(spec, [{"output": "Cats purr loudly [1]. Pigs fly in summer [1].", "sources": ["Cats purr loudly."]}])
    assert verdicts(result) == ["supported", "unsupported"]


def test_weights_that_would_give_wrong_shares():
    spec = matching_spec(records={"fields": {"weight": "w"}}, require="share_instability(found) <= 0.1")
    assert run(spec, [{"output": "a", "sources": "a", "w": 0}]).verdict == "inconclusive"
    for weight in (-45, 1e308):
        with pytest.raises(attrspec.RunError, match="a weight is from 0"):
            run(spec, [{"output": "a", "sources": "a", "w": weight}])


def test_a_result_is_not_saved_over_what_the_run_read():
    run(matching_spec(), [{"output": "a", "sources": "a"}]).save("out")
    original = write("out/outputs.jsonl", [{"output": "a", "sources": "a"}]).read_text()
    with pytest.raises(attrspec.RunError, match="the run read this file"):
        run(matching_spec(), "out/outputs.jsonl").save("out")
    assert Path("out/outputs.jsonl").read_text() == original


def test_a_replay_finds_its_trainings_in_the_cache():
    sample("data_poisoning").save("out")
    replayed = attrspec.replay("out")
    assert (replayed.reproduced, replayed.result.manifest["jobs"]["computed"]) == (True, 0)


@pytest.mark.parametrize(
    ("blank", "require", "verdict"),
    [(1, [], "not reproduced"), (2, [], "untested"), (2, ["tested >= 0.5"], "not reproduced")],
)
def test_too_few_tested_records_do_not_show_that_nothing_is_reproduced(blank, require, verdict):
    records = [{"output": "" if n < blank else "Dogs bark.", "sources": "Cats purr."} for n in range(10)]
    spec = matching_spec(use_case="extraction", units="window", require=["count(found) == 0", *require])
    (finding,) = run(spec, records).findings
    assert (finding["verdict"], finding["matches"]) == (verdict, 0)
    assert ("only 8 of 10 records were tested (2 had no text to judge)" in finding["text"]) == (verdict == "untested")


@pytest.mark.parametrize(("name", "absent"), [("gdpr_compliance", "erased"), ("model_debugging", "not in your data")])
def test_too_few_tested_records_do_not_show_that_no_row_is_a_cause(name, absent):
    design = attrspec.compile(SPECS / name / "spec.yaml").plan.design
    (record,) = run(matching_spec(), [{"output": "Cats purr.", "sources": "Cats purr."}]).store
    (unit,) = record.units
    no_effect = replace(unit.sets["found"][0], score=0, details={"effect": 0, "noise": 1})
    unit.sets, unit.scored = {name: [] for name in design.sets}, {name: [no_effect] for name in design.sets}
    store = ResultStore({})
    store.append(record)
    assert findings(design, store)[0]["verdict"] == absent
    first = findings(design, store, too_few_tested="only 1 of 9 records were tested")[0]
    assert first["verdict"] == "untested" and first["text"].endswith(" only 1 of 9 records were tested.")
