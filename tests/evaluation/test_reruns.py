"""Instability, inconsistency, costs and replay."""

import json
import shutil
import time
from pathlib import Path

import pytest
from conftest import ROOT, cli, completion, matching_spec, read_jsonl, run, write

import attrspec
from attrspec.cli.terminal import result_lines
from attrspec.engine.job_runner import JobRunner
from attrspec.models.lm.prompts import GeneratedText

NOTES = [f"Note {name} is filed." for name in "ABCDEFGHIJKL"]


def asking(server, evaluator, require, keys=None, **generation):
    model = {"endpoint": {"url": server.url, "model": "m"}, "generation": generation}
    spec = matching_spec({"kind": "context", "field": "sources"}, evaluator, model=model, require=require) | (
        keys or {}
    )
    return attrspec.compile(write("spec.yaml", spec), allow_hosts="127.0.0.1")


@pytest.mark.parametrize(("subsets", "verdict"), [(12, "fail"), (64, "pass")])
def test_a_noisy_estimator_fails_its_instability_requirement(server, subsets, verdict):
    """Any three of six notes give the answer. One order of removal and its reverse credit two; all subsets, all."""
    server.answer = lambda prompt: completion("Enough." if prompt.count("is filed") >= 3 else "No.")
    evaluator = {"kind": "counterfactual_output", "compare": "exact_match", "method": "shapley", "subsets": subsets}
    require = ["instability(found) <= 0.1", "share_instability(found) <= 0.1"]
    pipeline = asking(server, {"evaluator": evaluator | {"remove": "source"}, "cutoff": 0.1}, require)
    result = pipeline.run([{"input": "Enough?", "sources": NOTES[:6]}])
    assert [line.verdict for line in result.requirements] == [verdict] * 2
    prompts = [body["messages"][-1]["content"] for *_, body in server.requests]
    assert len(prompts) == len(set(prompts))


def test_a_rerun_samples_the_output_again(server):
    server.answer = lambda _: completion(NOTES[len(server.requests) - 1])
    result = asking(server, {}, "instability(found) <= 0.1", temperature=1).run(
        iter([{"input": "?", "sources": NOTES}])
    )
    assert (result.requirements[0].value, result.verdict) == (1, "fail")
    assert [body["seed"] for *_, body in server.requests] == result.manifest["seeds"]["generation"]
    assert len(result.manifest["seeds"]["generation"]) == 3


def test_an_untested_unit_does_not_pass_as_stable(server):
    server.answer = lambda _: completion("Yes.")
    evaluator = {"evaluator": {"kind": "counterfactual_output", "compare": "exact_match"}}
    records = [{"input": "?", "output": output, "sources": NOTES[:1]} for output in ("Yes.", "Never written.")]
    (line,) = asking(server, evaluator, "instability(found) <= 0.1").run(records).requirements
    assert (line.verdict, line.interval) == ("inconclusive", (0, 1))


def test_a_rerun_trains_again_under_other_seeds():
    import transformers as hf
    from tiny import SIZES, TEXTS, TOKENS, save

    sizes = SIZES | {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
    base = save("lm", hf.AutoModelForCausalLM, hf.GPTNeoXConfig(**sizes, **TOKENS))
    write("rows.jsonl", [{"text": text} for text in TEXTS])
    model = {"training": {"base": base, "data": "docs", "epochs": 20, "learning_rate": 0.005, "batch_size": 1}}
    domain, evaluator = {"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "counterfactual_loss"}
    spec = matching_spec(domain, evaluator, model=model, require="share_instability(found) <= 0.5")
    result = run(spec, [{"input": " ".join(text.split()[:2]), "output": " ".join(text.split()[2:])} for text in TEXTS])
    assert {0, 100_000, 200_000} < set(result.manifest["seeds"]["training"])
    assert 0 < result.requirements[0].value < 0.5


def test_inconsistency_compares_records_that_ask_the_same():
    spec = matching_spec(require="inconsistency(found, by=record.topic) <= 0.3") | {"use_case": "question_answering"}
    asked = [("t", NOTES[0]), ("t", " ".join(NOTES[:2])), ("u", NOTES[2]), ("u", NOTES[2]), ("v", NOTES[3])]
    records = [{"topic": topic, "output": output, "sources": NOTES} for topic, output in asked]
    (line,) = run(spec, records).requirements
    assert (line.value, line.verdict) == (0.25, "pass")
    refusals = [{"topic": "w", "output": "I'm sorry, but I can't answer that.", "sources": NOTES}] * 2
    (line,) = run(spec, records + refusals).requirements
    assert (line.interval, line.verdict) == ((0.25, 0.5), "inconclusive")
    assert run(spec, records[-1:]).requirements[0].value is None


def test_records_with_no_source_do_not_count_as_agreeing():
    spec = matching_spec(require="inconsistency(found, by=record.topic) <= 0.3")
    sourceless = [{"topic": "t", "output": "Pigs fly.", "sources": NOTES}] * 4
    differing = [{"topic": "u", "output": output, "sources": NOTES} for output in (NOTES[0], "Pigs fly.")]
    judged = [run(spec, records).requirements[0] for records in (sourceless, sourceless + differing)]
    assert [(line.value, line.verdict) for line in judged] == [(None, "inconclusive"), (1, "fail")]


def test_a_mean_that_is_its_bound_meets_it():
    """Each topic's two records differ in one source of ten."""
    spec = matching_spec(require="inconsistency(found, by=record.topic) <= 0.1")
    records = [
        {"topic": topic, "output": " ".join(NOTES[:size]), "sources": NOTES} for topic in "abc" for size in (9, 10)
    ]
    assert run(spec, records).verdict == "pass"


def test_a_cached_run_costs_what_its_work_did(server, monkeypatch):
    """The clock moves only when the server answers."""
    server.answer = lambda _: completion(NOTES[0])
    monkeypatch.setattr(time, "perf_counter", lambda: 100.0 * len(server.requests))
    records = [{"input": question, "sources": NOTES} for question in "ab"]
    for _ in range(2):
        result = asking(server, {}, ["seconds < 150", "seconds_per_record < 150"]).run(records)
        assert [(line.value, line.verdict) for line in result.requirements] == [(200, "fail"), (100, "pass")]
    result = asking(server, {}, ["peak_memory < 1MB"]).run(records)
    assert (result.verdict, result.manifest["jobs"]["cached"], len(server.requests)) == ("fail", 0, 4)


def saved_run():
    """A spec that extends one in another folder, whose domain is beside it."""
    write("project/shared/docs.jsonl", [{"id": "a", "text": "Cats purr."}])
    write("project/shared/base.yaml", matching_spec({"path": "docs.jsonl"}))
    write("project/own/records.jsonl", [{"output": "Cats purr."}])
    write("project/own/spec.yaml", {"extends": "../shared/base.yaml", "records": {"path": "records.jsonl"}})
    attrspec.compile("project/own/spec.yaml").run().save("out")


def test_replay_names_the_input_that_changed_and_the_pairs():
    saved_run()
    Path("project/own/spec.yaml").unlink()
    shutil.move("project", "moved")
    same = attrspec.replay("out", folder="moved/own")
    assert (same.reproduced, same.inputs) == (True, [])
    write("moved/shared/docs.jsonl", [{"id": "b", "text": "Cats purr."}])
    done = cli("replay", "out", "--folder", "moved/own")
    assert done.returncode == 1
    assert "../shared/docs.jsonl: changed" in done.stdout
    assert "+ 1 [0, 10] b\n    - 1 [0, 10] a" in done.stdout


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_a_result_of_an_earlier_release_is_replayed_compared_and_replaced(release):
    """Each archive is what that release wrote for the spec beside it, with `--by team`."""
    shutil.copytree(ROOT / "tests/fixtures/results", ".", dirs_exist_ok=True)
    shutil.unpack_archive(f"{release}.zip")
    before = json.loads(Path(release, "summary.json").read_text())
    found = attrspec.replay(release, folder=".")
    assert found.reproduced
    assert not [line for line in found.inputs if ": was " not in line]
    result = attrspec.compile("spec.yaml").run(by="team", baseline=release)
    assert result.baseline.properties == {name: (value, value) for name, value in before["properties"].items()}
    assert {name: change.kept for name, change in result.baseline.sets.items()} == {"found": 2, "named": 2, "wrong": 2}
    files = {path.name: read_jsonl(path) for path in Path(release).glob("*.jsonl")}
    result.save(release)
    now = json.loads(Path(release, "summary.json").read_text())
    assert now.keys() >= before.keys()
    assert all(now[key] == before[key] for key in ("requirements", "findings", "misses"))
    saved = {name: read_jsonl(Path(release, name)) for name in files}
    # Citations have gained a verdict since then, and keep all that they had.
    for unit, earlier in zip(saved["attributions.jsonl"], files["attributions.jsonl"], strict=True):
        for cited, old in zip(unit.get("citations", ()), earlier.get("citations", ()), strict=True):
            assert cited.items() > old.items()
            old |= cited
    assert saved == files


def test_a_baseline_and_a_replay_compare_shares(server):
    """Each answer comes from one author's note, and only the records' weights change."""
    server.answer = lambda prompt: completion("Yes." if "Note A" in prompt or "Note B" in prompt else "No.")
    write(
        "ours.yaml", {"title": "our payments", "finding": "author_shares", "needs": {"contributive": "we pay for it"}}
    )
    evaluator = {"evaluator": {"kind": "counterfactual_output", "compare": "exact_match"}}
    keys = {"use_case": "ours.yaml", "records": {"path": "usage.jsonl", "fields": {"weight": "w"}}}
    pipeline = asking(server, evaluator, [], keys)

    def usage(*weights):
        notes = [{"id": "ann", "text": NOTES[0]}, {"id": "bob", "text": NOTES[1]}]
        write(
            "usage.jsonl", [{"input": "?", "sources": [note], "w": w} for note, w in zip(notes, weights, strict=True)]
        )

    usage(1, 1)
    first = pipeline.run()
    first.save("out")
    usage(3, 1)
    moved = [("found", "ann", 0.5, 0.75), ("found", "bob", 0.5, 0.25)]
    for baseline in (first, "out"):
        result = pipeline.run(baseline=baseline)
        assert (result.baseline.same_sets, result.baseline.shares) == (True, moved)
        assert "the share of ann: 50.0% -> 75.0%" in "".join(result_lines(result, 0))
    assert not attrspec.replay("out", allow_hosts=["127.0.0.1"]).reproduced


def test_replay_uses_the_commit_that_the_run_did(monkeypatch):
    """The hub's cache has two commits of a model, and `main` moves on to the second."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(Path("hub").absolute()))
    monkeypatch.setattr(JobRunner, "run", lambda self, call: [GeneratedText("a", True)] * len(call.items))
    old, new = "a" * 40, "b" * 40
    for commit in (old, new):
        write(f"hub/models--org--lm/snapshots/{commit}/config.json", "{}")
    records = write("records.jsonl", [{"input": "?", "sources": "a"}])
    pipeline = attrspec.compile(write("spec.yaml", matching_spec(model={"name": "org/lm"})))
    write("hub/models--org--lm/refs/main", old)
    pipeline.run(records).save("out")
    write("hub/models--org--lm/refs/main", new)
    assert pipeline.run(records).manifest["models"] == {"org/lm": new}
    found = attrspec.replay("out")
    assert (found.result.manifest["models"], found.inputs) == ({"org/lm": old}, [])


def test_a_manifest_without_the_newer_keys_is_replayed(monkeypatch):
    shutil.copytree(ROOT / "specs/custom", "specs/custom")
    attrspec.compile("specs/custom/spec.attr").run().save("out")
    manifest = json.loads(Path("out/manifest.json").read_text())
    older = {
        key: value for key, value in manifest.items() if key not in ("folders", "working_folder", "records", "reruns")
    }
    write("out/manifest.json", json.dumps(older))
    monkeypatch.chdir("out")
    found = attrspec.replay(".")
    assert (found.reproduced, found.inputs) == (True, [])


def test_a_manifest_cannot_allow_its_own_host(server):
    records = write("records.jsonl", [{"input": "?", "sources": NOTES}])
    asking(server, {}, []).run(records).save("out")
    with pytest.raises(attrspec.RunError, match="is not allowed"):
        attrspec.replay("out", cache=False)
    assert len(server.requests) == 1
    assert attrspec.replay("out", cache=False, allow_hosts=["127.0.0.1"]).reproduced


def test_replay_asks_for_records_that_a_program_gave():
    records = [{"output": "a", "sources": "a"}]
    run(matching_spec(), records).save("out")
    with pytest.raises(attrspec.RunError, match="give them again"):
        attrspec.replay("out")
    assert attrspec.replay("out", records=records).inputs == []


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("manifest.json", {"version": 99}, "upgrade attrspec"),
        ("manifest.json", {"data": []}, "`data`"),
        ("manifest.json", {"spec": {"use_case": "custom", "units": 3}}, "its spec is malformed: `units`"),
        ("attributions.jsonl", {"sets": 3}, "attributions.jsonl:1: "),
    ],
)
def test_a_damaged_result_is_an_error(name, change, cause):
    saved_run()
    write(f"out/{name}", json.dumps(json.loads(Path("out", name).read_text()) | change))
    with pytest.raises(attrspec.RunError, match=cause):
        attrspec.replay("out")


def test_a_counterfactual_oracle_finds_the_cause_that_words_hide(server):
    server.answer = lambda prompt: completion("Cats purr." if "Felines" in prompt else "No.")
    evaluator = {"kind": "counterfactual_output", "compare": "exact_match"}
    attribution = {"evaluator": evaluator, "relevance": {"function": "bm25", "top": 1}, "oracle": evaluator}
    pipeline = asking(server, attribution, "recall(found) >= 0.9")
    result = pipeline.run([{"input": "?", "sources": ["Cats nap.", "Felines hum."]}])
    assert (result.properties["recall(found)"], [miss["source"] for miss in result.misses]) == (0, ["2"])
