"""A run that keeps its units on disk gives what one in memory does."""

import copy
import gc
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import matching_spec, read_jsonl, run, write

import attrspec
from attrspec.cli.terminal import result_lines
from attrspec.data import records
from attrspec.engine import executor
from attrspec.engine.context import Hooks, RunContext
from attrspec.engine.results import UnitResult
from attrspec.evaluation.driver import SEED_SHIFTS, run_plan
from attrspec.evaluation.measuring import Tally
from attrspec.output.report import page
from attrspec.store.spool import PAGE, SpillingDict, Spool, lossless_spool

FILLER = "Plums ripen in August. " * 1000
OUTPUTS = ["# Cats\nCats purr [1]. Dogs fly [9].", "I don't know.", "Dogs bark [2]. Hope this helps!", ""]


def mixed_run(count):
    write("docs.jsonl", [{"text": f"{FILLER} Cats purr."}, {"text": "Dogs bark."}])
    spec = matching_spec({"path": "docs.jsonl"}, use_case="question_answering", require=["coverage(found) >= 0.1"])
    spec["domains"]["own"] = {"kind": "context", "field": "sources"}
    spec["attributions"] |= {"named": {"domain": "own", "evaluator": "cited"}, "either": "found or named"}
    return run(
        spec, [{"input": FILLER, "output": OUTPUTS[n % 4], "sources": [f"Cats {n}", "Dogs"]} for n in range(count)]
    )


def report():
    return json.loads(re.search('id="data">(.*)</script>', Path("out/report.html").read_text())[1])


def test_a_spool_is_a_list():
    items = [{"n": n, "pair": (n, "é")} for n in range(11)]
    spool = Spool(items, page=3)
    assert spool == items == list(spool) == copy.deepcopy(spool)
    assert (spool[-1], spool[4], spool[2:9:2], len(spool)) == (items[-1], items[4], items[2:9:2], 11)
    assert all(spool[start:stop] == items[start:stop] for start in range(-12, 13) for stop in range(-12, 13))
    assert spool != items[:-1]
    with pytest.raises(IndexError):
        spool[11]


def test_records_that_would_change_on_disk_stay_in_memory():
    plain, odd = {"time": "2020-01-01"}, {"time": np.datetime64("2020-01-01", "ns")}
    spool = lossless_spool([plain] * PAGE + [odd] * PAGE)
    assert spool[0] == plain and spool[0] is not plain
    assert spool[PAGE] is odd


def test_a_ledger_keeps_the_first_value_also_on_disk():
    ledger = SpillingDict(in_memory=1)
    entered = [
        ledger.put_if_absent(key, value) for key, value in zip("abbca", ("1", "007", "3", "4", "5"), strict=True)
    ]
    assert (entered, len(ledger)) == ([None, None, "007", None, "1"], 3)


def test_a_duplicate_id_is_found_among_many(monkeypatch):
    monkeypatch.setattr(records, "IN_MEMORY", 2)
    with pytest.raises(attrspec.RunError, match="`d` is already used at record 4"):
        run(matching_spec(), [{"id": id, "output": "x", "sources": []} for id in "abcded"])


def test_the_units_of_a_run_are_those_that_stream_and_few_stay_in_memory():
    def alive():
        gc.collect()
        return sum(type(item) is UnitResult for item in gc.get_objects())

    before, result = alive(), mixed_run(400)
    result.save("out")
    assert alive() - before < 150 < len(result.units)
    given = [{"input": FILLER, "output": OUTPUTS[n % 4], "sources": [f"Cats {n}", "Dogs"]} for n in range(400)]
    assert result.units == list(attrspec.compile("spec.yaml").stream(given))
    assert json.loads(Path("out/summary.json").read_text()) == json.loads(json.dumps(result.summary()))
    assert len(result.findings) == len(read_jsonl("out/attributions.jsonl")) == 300
    lines = [(line["domain"], line["source"], line["record"]) for line in read_jsonl("out/sources.jsonl")]
    assert sorted(line for line in lines if not line[2]) == [
        ("docs", "1", None),
        ("docs", "2", None),
        ("own", "2", None),
    ]
    assert len(lines) == 103
    shown = [(len(record["units"]), len(record["findings"]), len(record["skipped"])) for record in report()["records"]]
    assert shown == [(2, 2, 1), (1, 1, 1)] * 100 + [(0, 0, 1)] * 100
    assert "298 more records" in "".join(result_lines(result, 2))


@pytest.mark.parametrize("extra", ["plain", object()])
@pytest.mark.parametrize("sample", [None, 40])
def test_oracles_reruns_and_slices_read_the_results_back_from_disk(monkeypatch, extra, sample):
    """Every third record cites the wrong source. A program's own object cannot go to disk."""
    alive = []

    def counting(self, cost=None):
        alive.append(sum(type(item) is UnitResult for item in gc.get_objects()))
        return values(self, cost)

    values = Tally.values
    monkeypatch.setattr(Tally, "values", counting)
    names = ["precision", "recall", "valid_coverage", "citation_recall", "instability"]
    attribution = {"evaluator": "cited", "oracle": {"kind": "exact_match", "sample": sample}}
    write("spec.yaml", matching_spec(attribution=attribution, require=[f"{name}(found) >= 0.5" for name in names]))
    given = (
        {
            "output": f"Cats {n} purr [{1 + (n % 3 == 0)}].",
            "sources": [f"Cats {n} purr.", "No."],
            "k": n % 3,
            "x": extra,
        }
        for n in range(150)
    )
    gc.collect()
    before = sum(type(item) is UnitResult for item in gc.get_objects())
    result = attrspec.compile("spec.yaml").run(given, by="k")
    # Each of the four stores keeps its last page, and the page that was read last.
    assert max(alive) - before <= 4 * 2 * PAGE < 4 * len(result.units)
    for line in result.requirements[:4]:
        assert line.interval[0] < 2 / 3 < line.interval[1] if sample else line.value == pytest.approx(2 / 3)
    assert [group.properties["precision(found)"] for group in result.slices] == [0, 1, 1]
    assert sample or [miss["record"] for miss in result.misses] == [str(n + 1) for n in range(0, 150, 3)]
    assert result.units[1].sets["found"][0].source_text == "Cats 1 purr."


def test_a_report_that_is_cut_short_counts_all(monkeypatch):
    result = mixed_run(40)
    result.save("out")
    whole = report()
    monkeypatch.setattr(page, "MAX_UNITS", 5)
    result.save("out")
    # Records that need attention have a limit of their own, so that the others cannot crowd them out.
    listed = [record["id"] for record in report()["records"]]
    assert listed[:3] == [record["id"] for record in whole["records"][:3]]
    assert 3 < len(listed) < 10 < len(whole["records"])
    assert [report()[key] for key in ("counts", "tally", "sets")] == [whole[key] for key in ("counts", "tally", "sets")]


@pytest.mark.parametrize("require", [[], ["recall(found) >= 0.5", "instability(found) <= 0.1"]])
def test_a_very_large_record_is_kept_on_disk_and_gives_the_same_result(monkeypatch, require):
    attribution = {"oracle": {"kind": "exact_match", "ignore_case": True}} if require else None
    spec = matching_spec(attribution=attribution, units={"kind": "window", "size": 3}, require=require)
    words = [f"w{n}" for n in range(1000)]
    small = {"output": "w1 w2 w3", "sources": "w1 w2 w3"}
    given = [small, {"output": " ".join(words), "sources": " ".join(words[:500])}, small]
    expected = run(spec, given)

    monkeypatch.setattr(executor, "BATCH_UNITS", 16)
    monkeypatch.setattr(executor, "LARGE_RECORD", 50)
    result = run(spec, given)
    assert [isinstance(record.units, list) for record in result.store] == [True, False, True]
    assert [unit for record in result.store for unit in record.units] == list(expected.units)
    assert result.summary() == expected.summary()

    gc.collect()
    before = sum(type(item) is UnitResult for item in gc.get_objects())
    units = attrspec.compile("spec.yaml").stream(given)
    next(units), next(units)
    assert sum(type(item) is UnitResult for item in gc.get_objects()) - before < 3 * PAGE


def test_records_with_no_unit_do_not_pile_up_in_the_executor(monkeypatch):
    monkeypatch.setattr(executor, "BATCH_RECORDS", 5)
    given = iter([{"output": "Cats purr.", "sources": "Cats purr."}] + [{"output": "", "sources": []}] * 100)
    units = attrspec.compile(write("spec.yaml", matching_spec())).stream(given)
    next(units)
    assert len(list(given)) > 90


def test_pairs_are_compared_with_a_baseline_in_any_order_of_the_records():
    def records(numbers, step):
        sources = [[{"id": f"s{k}", "text": "It is red."} for k in range(0, n % 5, step)] for n in numbers]
        return [{"id": n, "output": "It is red.", "sources": given} for n, given in zip(numbers, sources, strict=True)]

    def pairs(result):
        return {(unit.record, entry.source) for unit in result.units for entry in unit.sets["found"]}

    pipeline, thresholds = attrspec.compile(write("spec.yaml", matching_spec())), gc.get_threshold()
    before = pipeline.run(records(range(20), 1))
    now = pipeline.run(records(range(25, 5, -1), 2), baseline=before)
    change = now.baseline.sets["found"]
    assert change.kept == len(pairs(before) & pairs(now))
    assert [(pair.record, pair.source) for pair in change.added] == sorted(pairs(now) - pairs(before))
    assert [(pair.record, pair.source) for pair in change.removed] == sorted(pairs(before) - pairs(now))
    assert gc.get_threshold() == thresholds


def test_a_result_can_be_copied_and_pickled():
    result = mixed_run(200)
    for duplicate in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert duplicate == result
        assert (duplicate.skipped, list(result_lines(duplicate, 3))) == (result.skipped, list(result_lines(result, 3)))


def test_hooks_build_the_scorers_of_every_run_and_the_context_counts_each_stage():
    built = []

    class Counting(Hooks):
        lists_zero_scores = False

        def build_scorer(self, use, context):
            built.append((use.name, context.seed_shift))
            return super().build_scorer(use, context)

    attribution = {"evaluator": "cited", "relevance": {"function": "bm25", "top": 2}}
    spec = matching_spec(attribution=attribution, require="instability(found) <= 0.1")
    pipeline = attrspec.compile(write("spec.yaml", spec))
    given = [{"output": "Cats purr [1].", "sources": ["Cats purr.", "Cats nap.", "Dogs bark."]}] * 4
    with pipeline._open_run(pipeline.plan, given, progress=False) as (opened, inputs):
        context = RunContext(opened.plan, opened.domains, opened.jobs, opened.progress, hooks=Counting())
        results = list(run_plan(context, inputs, started=0).results)
    assert built == [(name, shift) for shift in (0, *SEED_SHIFTS) for name in ("cited", "bm25")]
    assert [len(record.reruns) for record in results] == [2] * 4
    stats = context.stats
    assert (stats.stage_pairs, stats.listed_pairs, stats.units, stats.sources) == ([12, 8, 4], 4, 4, {"docs": 12})
