"""Properties against an oracle, with evaluators that need no model."""

import csv
import json
from pathlib import Path

import pytest
from conftest import cli, matching_spec, read_jsonl, run, sources, write

import attrspec
from attrspec.data.tables.delimited import escape_cell, unescape_cell
from attrspec.evaluation.intervals import Observed, Sample, Stratum, rate

DOCS = [{"id": "a", "text": "Cats purr. Dogs bark."}, {"id": "b", "text": "Cats purr."}, {"id": "c", "text": "Owls."}]
RECORDS = [
    {"id": "1", "output": "Cats purr.", "team": "x"},
    {"id": "2", "output": "Dogs bark.", "team": "x"},
    {"id": "3", "output": "Birds hoot.", "team": "y"},
]
ANY_CASE = {"kind": "exact_match", "ignore_case": True}
ACCURACY = ["precision(found) >= 0.6", "recall(found) >= 0.6", "valid_coverage(found) >= 0.6"]


def labelled(labels, require=ACCURACY, docs=DOCS, **oracle):
    write("docs.jsonl", docs)
    write("labels.csv", labels)
    oracle = {"kind": "labels", "path": "labels.csv"} | oracle
    return matching_spec({"path": "docs.jsonl"}, {"oracle": oracle}, require=require)


def outcomes(result):
    return [(line.value, line.interval, line.verdict) for line in result.requirements]


def test_complete_labels_give_exact_values_and_mark_each_pair():
    result = run(labelled("record,source,label\n1,a,1\n2,a,yes\n3,c,TRUE\n", complete=True), RECORDS)
    assert outcomes(result) == [(2 / 3, None, "pass")] * 3
    assert result.misses == [{"set": "found", "record": "3", "start": 0, "end": 11, "domain": "docs", "source": "c"}]
    assert [entry.details["valid"] for entry in result.units[0].scored["found"]] == [True, False]
    result.save("out")
    assert [entry["valid"] for entry in read_jsonl("out/attributions.jsonl")[0]["sets"]["found"]] == [True, False]


def test_labels_of_the_sets_own_pairs_settle_precision_and_not_recall():
    precision, recall, _ = run(labelled("record,source,label\n1,a,1\n1,b,1\n2,a,1\n"), RECORDS).requirements
    assert (precision.value, precision.interval, precision.verdict) == (1, None, "pass")
    assert (recall.interval, recall.verdict) == ((pytest.approx(3 / 9), 1), "inconclusive")
    assert "judged 3 of 9 pairs: its table has rows without `stands_for`" in recall.reason


@pytest.mark.parametrize(
    ("column", "labels", "oracle", "interval"),
    [
        ("note", ["1"] * 60, {}, (0.3, 1)),
        ("note", ["0"] * 60, {}, (0, 0.7)),
        ("note", ["1"] * 59 + ["0"], {}, (0.295, 0.995)),
        ("note", ["1"] * 60 + [""] * 140, {"complete": True}, (0.3, 1)),
        ("stands_for", ["1"] * 60 + [""], {}, (0.3, 1)),
        ("stands_for", ["1"] * 59 + ["0"] + [""] * 20, {}, (0.295, 0.995)),
        ("stands_for", ["1"] * 60, {}, (0.94, 1)),
        ("stands_for", ["1"] * 59 + ["0"], {}, (0.91, 0.995)),
    ],
)
def test_only_a_table_that_is_a_random_sample_speaks_for_other_pairs(column, labels, oracle, interval):
    rows = "".join(f"{number},c,{label},3\n" for number, label in enumerate(labels, 1))
    spec = labelled(f"record,source,label,{column}\n{rows}", "precision(found) >= 0.9", **oracle)
    result = run(spec, [{"output": "Owls."}] * 200)
    assert result.requirements[0].interval == pytest.approx(interval, abs=0.005)
    assert (result.verdict == "pass") == (interval[0] > 0.9)


@pytest.mark.parametrize(
    "labels", ["record,source,label\n", "record,source,label\n1,a,\n", "", "record,source,label\n9,b,1"]
)
@pytest.mark.parametrize("complete", [False, True])
def test_no_labels_is_inconclusive(labels, complete):
    assert outcomes(run(labelled(labels, complete=complete), RECORDS)) == [(None, None, "inconclusive")] * 3


def test_the_pairs_of_one_record_count_as_one_observation():
    docs = [{"id": f"s{number}", "text": "Cats purr."} for number in range(40)]
    records = [{"id": f"r{number}", "output": "Cats purr."} for number in range(40)]
    spread, heaped = (
        run(labelled("record,source,label,stands_for\n" + "".join(rows), "precision(found) >= 0.9", docs), records)
        for rows in ([f"r{n},s{n},1,40\n" for n in range(40)], [f"r0,s{n},1,40\n" for n in range(40)])
    )
    assert (spread.verdict, heaped.verdict) == ("pass", "inconclusive")
    assert heaped.requirements[0].interval[0] < 0.05


def test_a_refusal_helps_neither_recall_nor_valid_coverage():
    require = ["recall(found) >= 0.9", "valid_coverage(found) >= 0.9"]
    spec = labelled("record,source,label\n2,a,1\n3,c,1\n", require, complete=True) | {"use_case": "question_answering"}
    result = run(spec, [RECORDS[1], {"id": "3", "output": "I'm sorry, but I can't answer that."}])
    assert [(line.interval, line.verdict) for line in result.requirements] == [((0.5, 1), "inconclusive")] * 2
    assert any("labels.csv:3" in note for note in result.notes)


@pytest.mark.parametrize(
    ("labels", "place", "cause"),
    [
        ("record,source,label\n1,a,maybe\n", 2, "is `maybe`; write 1 or 0"),
        ("record,source,label\n1,a,1\n1,a,0\n", 3, "another label at labels.csv:2"),
        ("record,source\n1,a\n", 2, "no field `label`"),
        ("record,source,label\n1,,1\n", 2, "`source` is empty"),
        ("record,source,label,start\n1,a,1,0\n", 2, "no field `end`"),
        ("record,source,label\n4,a,1\n", 2, "has 2 units"),
    ],
)
def test_a_bad_label_is_named_with_its_line(labels, place, cause):
    with pytest.raises(attrspec.RunError, match=f"labels.csv:{place}: .*{cause}"):
        run(labelled(labels), [*RECORDS, {"id": "4", "output": "Cats purr. Dogs bark."}])


def test_an_id_is_the_same_in_either_unicode_form():
    spec = labelled("record,source,label\ne\u0301,\u00e9,1\n", docs=[{"id": "e\u0301", "text": "Cats purr."}])
    result = run(spec, [{"id": "\u00e9", "output": "Cats purr."}])
    assert (outcomes(result), result.notes) == ([(1, None, "pass")] * 3, [])


def test_labels_are_an_evaluator_too():
    write("docs.jsonl", DOCS)
    write("labels.jsonl", [{"record": 1, "start": 11, "end": 21, "source": "c", "label": True}])
    spec = matching_spec({"path": "docs.jsonl"}, {"evaluator": {"kind": "labels", "path": "labels.jsonl"}})
    result = run(spec, [{"output": "Cats purr. Dogs bark."}])
    assert sources(result) == [[], ["c"]]
    assert "labels.jsonl" in result.manifest["data"]


def filtered(top, **oracle):
    """Each output stands in two of 200 sources, and BM25 ranks those first."""
    write("docs.jsonl", [{"id": f"s{n}", "text": f"Item w{n // 2} is here."} for n in range(200)])
    attribution = {"relevance": {"function": "bm25", "top": top}, "oracle": ANY_CASE | oracle}
    spec = matching_spec({"path": "docs.jsonl"}, attribution, require="recall(found) >= 0.95")
    return run(spec, [{"output": f"Item w{n} is here."} for n in range(60)])


def test_a_lossy_filter_does_not_pass_its_recall_requirement():
    assert outcomes(filtered(top=1)) == [(0.5, None, "fail")]
    assert outcomes(filtered(top=2)) == [(1, None, "pass")]


def test_a_small_sample_meets_the_misses_and_never_passes_by_luck():
    lossy = filtered(top=1, sample=200)
    low, high = lossy.requirements[0].interval
    assert (lossy.verdict, low <= 0.5 <= high, len(lossy.misses) > 10) == ("fail", True, True)
    assert lossy.misses == filtered(top=1, sample=200).misses != filtered(top=1, sample=200, seed=1).misses
    (sound,) = filtered(top=2, sample=200).requirements
    assert (sound.value, sound.verdict) == (1, "inconclusive")
    assert "judged 200 of 12000 pairs; to settle it, raise the oracle's `sample`" in sound.reason


@pytest.mark.parametrize("narrowing", ["within", "where"])
def test_recall_counts_what_another_set_or_a_search_threw_away(narrowing):
    write("docs.jsonl", [{"text": "Cats purr. Tea."}, {"text": "Cats purr."}])
    write("screen.csv", "record,source,label\n1,1,1\n")
    spec = matching_spec({"path": "docs.jsonl"}, {"oracle": ANY_CASE}, require="recall(found) >= 0.9")
    if narrowing == "where":
        spec["domains"]["docs"]["where"] = "record.input in source.text"
    else:
        spec["attributions"]["screen"] = {"domain": "docs", "evaluator": {"kind": "labels", "path": "screen.csv"}}
        spec["attributions"]["found"] |= {"domain": None, "within": "screen"}
    assert outcomes(run(spec, [{"input": "Tea", "output": "Cats purr."}])) == [(0.5, None, "fail")]


def test_an_unfiltered_measured_set_has_recall_1():
    spec = matching_spec(require="recall(found) >= 1")
    assert outcomes(run(spec, [{"output": "a", "sources": "b"}])) == [(1, None, "pass")]
    assert outcomes(run(spec, [])) == [(None, None, "inconclusive")]


@pytest.mark.parametrize(("valid", "size", "low", "high"), [(10, 10, 0.6915, 1), (45, 50, 0.7819, 0.9667)])
def test_independent_pairs_get_clopper_and_pearsons_interval(valid, size, low, high):
    sample = Sample()
    sample.unseen[Stratum()] = 10**6
    sample.add([Observed(Stratum(), 1, 1, 0)], valid)
    sample.add([Observed(Stratum(), 1, 0, 1)], size - valid)
    found = rate(sample)
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.01)


@pytest.mark.parametrize(
    ("output", "recall", "precision"),
    [
        ("Cats purr [1].", 1, 1),
        ("Cats purr [3].", 0, 0),
        ("Cats purr [1][2].", 1, 1),
        ("Cats purr [1][3].", 1, 0.5),
        ("Cats purr [1][9].", 0, 0),
        ("Cats purr [1]. Dogs bark.", 0.5, 1),
        ("Cats purr.", 0, 0),
        ("Red foxes dig [4][5].", 1, 1),
        ("Red foxes dig [3][4][5].", 1, 2 / 3),
    ],
)
def test_citations_are_judged_as_alce_does(output, recall, precision):
    require = ["citation_recall(found) >= 0.9", "citation_precision(found) >= 0.9"]
    spec = matching_spec(attribution={"evaluator": "cited", "oracle": "exact_match"}, require=require)
    texts = ["Cats purr.", "Yes. Cats purr.", "Owls hoot.", "Red foxes", "dig."]
    records = [{"output": output, "sources": texts}, {"output": "Owls hoot [3]. " * 3, "sources": texts}]
    values = [line.value for line in run(spec, records).requirements]
    assert values == pytest.approx([(recall + 1) / 2, (precision + 1) / 2])


def test_citations_of_split_sources_with_a_refusal_or_a_sample():
    def recall(records, **oracle):
        attribution = {"evaluator": "cited", "oracle": {"kind": "exact_match"} | oracle}
        domain = {"field": "sources", "split": "sentence"}
        return outcomes(run(matching_spec(domain, attribution, require="citation_recall(found) >= 0.9"), records))[0]

    good = {"output": "Cats purr [1].", "sources": ["Owls hoot. Cats purr."]}
    assert recall([good, good | {"output": "I'm sorry, but I can't answer that."}]) == (0.5, (0.5, 1), "inconclusive")
    assert recall([good] * 100, sample=10) == (1, (pytest.approx(0.69, abs=0.01), 1), "inconclusive")


def test_a_set_expression_is_measured_over_all_of_its_domains():
    write("labels.csv", "record,source,source_domain,label\n1,1,docs,1\n1,2,more,1\n")
    spec = matching_spec(require=["precision(either) >= 0.5", "recall(either) >= 0.9"])
    spec["domains"]["more"] = {"kind": "external", "field": "more"}
    spec["attributions"] |= {
        "other": {"domain": "more", "evaluator": "exact_match"},
        "either": {"set": "found or other", "oracle": {"kind": "labels", "path": "labels.csv", "complete": True}},
    }
    result = run(spec, [{"output": "Cats purr.", "sources": ["Cats purr."], "more": ["Cats purr.", "Felines hum."]}])
    assert outcomes(result) == [(0.5, None, "pass"), (0.5, None, "fail")]


def test_slices_and_a_baseline():
    write("spec.yaml", labelled("record,source,label\n1,a,1\n2,a,1\n3,c,1\n", "recall(found) >= 0.6", complete=True))
    pipeline = attrspec.compile("spec.yaml")
    pipeline.run(RECORDS).save("out")
    with pytest.raises(attrspec.RunError, match="no record has a field `tema`"):
        pipeline.run(RECORDS, by="tema")
    write("docs.jsonl", [DOCS[0], DOCS[2]])
    records = write("records.jsonl", RECORDS)
    done = cli("run", "spec.yaml", "--records", records, "--by", "team", "--baseline", "out", "--out", "out")
    assert (done.returncode, "found: 2 kept, 0 added, 1 removed" in done.stdout) == (0, True)
    summary = json.loads(Path("out/summary.json").read_text())
    judged = [
        (group["value"], line["value"], line["verdict"])
        for group in summary["slices"]
        for line in group["requirements"]
    ]
    assert judged == [("x", 1, "pass"), ("y", 0, "fail")]
    assert summary["baseline"]["properties"]["precision(found)"] == {"before": 2 / 3, "now": 1}


ODD = ["007", "=1+1", "@x", "-2", "+3", "1e5", "'tis", "'007", "TRUE", "Mar-1", "2024-05-31", "plain", 'a,"b"\nc']


def test_cells_stay_text_and_read_back():
    assert [text for text in ODD if not escape_cell(text).startswith("'")] == ODD[-2:]
    assert [unescape_cell(escape_cell(text)) for text in ODD] == ODD


def test_a_sample_for_people_is_read_back_as_labels():
    docs = [{"id": id, "text": "=Cats purr."} for id in ODD]
    write("spec.yaml", labelled("", ["precision(found) >= 0.9"], docs))
    records = write("records.jsonl", [{"id": id, "output": "Cats purr. Dogs bark."} for id in ODD])
    Path("labels.csv").unlink()
    assert cli("calibrate", "spec.yaml", "--records", records, "--sample", 100).returncode == 0
    with Path("labels.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), {row["source_text"] for row in rows}) == (100, {"'=Cats purr."})
    with Path("labels.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"label": int(row["start"] == "0")} for row in rows)
    pipeline = attrspec.compile("spec.yaml")
    result = pipeline.run(records)
    assert sum("valid" in entry.details for unit in result.units for entry in unit.sets["found"]) == sum(
        row["start"] == "0" for row in rows
    )
    assert not any("name no unit" in note or "not in this run" in note for note in result.notes)
    with pytest.raises(attrspec.RunError, match="may hold labels"):
        pipeline.write_sample("labels.csv", 5, records)


def test_a_labelled_sample_still_holds_under_another_cutoff():
    """It favours the pairs above the old cutoff, which are all valid. Unweighted, they would show 0.5 for 0.1."""
    records = [{"output": "Cats purr.", "sources": ["x"] * 10} for _ in range(200)]
    scores = ({"record": r + 1, "source": s + 1, "label": 0.3 if s else 0.9} for r in range(200) for s in range(10))
    evaluator = {"kind": "labels", "path": str(write("scores.jsonl", list(scores)))}
    spec = matching_spec(attribution={"evaluator": evaluator, "oracle": {"kind": "labels", "path": "labels.csv"}})
    attrspec.compile(write("spec.yaml", spec)).write_sample("labels.csv", 200, records)
    write("labels.csv", Path("labels.csv").read_text("utf-8").replace(",'1,,", ",'1,1,").replace(",,,C", ",0,,C"))
    spec["attributions"]["found"]["cutoff"] = 0.2
    result = run(spec, records)
    low, high = result.intervals["precision(found)"]
    assert low < result.properties["precision(found)"] == pytest.approx(0.1, abs=0.001)
    assert high < 0.3


def calibrated(require, wrong=()):
    """The evaluator gives the right source 0.9 and a wrong one 0.6, but 0.95 in the `wrong` records."""
    ids = [str(number) for number in range(1, 21)]
    scores = "".join(f"{id},1,0.9\n{id},2,{0.95 if id in wrong else 0.6}\n" for id in ids)
    write("scores.csv", "record,source,label\n" + scores)
    write("truth.csv", "record,source,label\n" + "".join(f"{id},1,1\n" for id in ids))
    evaluator, oracle = ({"kind": "labels", "path": path, "complete": True} for path in ("scores.csv", "truth.csv"))
    write("records.jsonl", [{"output": "Cats purr.", "sources": ["x", "y"]} for _ in ids])
    attribution = {"evaluator": evaluator, "oracle": oracle}
    spec = matching_spec(attribution=attribution, require=require, records={"path": "records.jsonl"})
    return attrspec.compile(write("spec.yaml", spec)).calibrate()


def test_a_cutoff_is_judged_on_records_that_did_not_choose_it():
    require = ["precision(found) >= 0.9", "recall(found) >= 0.9"]
    found = calibrated(require)
    assert (0.6 < found.cutoff <= 0.9, found.verdict) == (True, "pass")
    assert [(point.precision, point.recall) for point in found.curve] == [(0.5, 1), (0.5, 1), (1, 1)]
    assert (len(found.held_out), set(found.held_out) & set(found.choosing)) == (10, set())
    done = cli("calibrate", "spec.yaml")
    assert (done.returncode, f"`cutoff: {found.cutoff}`" in done.stdout) == (0, True)

    misled = calibrated(require, wrong=found.held_out)
    assert (misled.cutoff, misled.verdict, misled.properties["precision(found)"]) == (found.cutoff, "fail", 0.5)
    hopeless = calibrated(require, wrong=found.choosing)
    assert (hopeless.cutoff, hopeless.verdict) == (None, "fail")


def test_calibration_holds_all_records_to_a_bound_on_a_count():
    assert calibrated(["count(found) <= 15"]).verdict == "fail"
    found = calibrated(["count(found) <= 25"])
    assert (found.cutoff > 0.6, found.verdict, found.properties["count(found)"]) == (True, "pass", 20)


def test_a_label_on_text_that_has_changed_is_not_used():
    spec = matching_spec(attribution={"oracle": {"kind": "labels", "path": "l.csv"}}, require="precision(found) >= 0.9")
    before, after = ([{"output": text, "sources": text}] for text in ("Fish swim in water.", "Pigs fly in summer."))
    attrspec.compile(write("plain.yaml", matching_spec())).write_sample("drawn.csv", 5, before)
    write("l.csv", Path("drawn.csv").read_text("utf-8-sig").replace("'1,,", "'1,1,"))
    assert run(spec, before).verdict == "pass"
    result = run(spec, after)
    assert (result.verdict, any("has changed since" in note for note in result.notes)) == ("inconclusive", True)


@pytest.mark.parametrize(("id", "written"), [("2", "2.0"), ("r4", "R4")])
def test_a_miss_under_another_spelling_of_its_record_keeps_recall_open(id, written):
    write("l.csv", f"record,source,label\nhit,1,1\n{written},1,1\n")
    oracle = {"kind": "labels", "path": "l.csv", "complete": True}
    records = [{"id": "hit", "output": "a", "sources": "a"}, {"id": id, "output": "b", "sources": "c"}]
    spec = matching_spec(attribution={"oracle": oracle}, require="recall(found) >= 0.9")
    assert run(spec, records).verdict == "inconclusive"
