"""Properties, verdicts and the result folder."""

import hashlib
import itertools
import json
from pathlib import Path

import pytest
from conftest import matching_spec, read_jsonl, run, write

import attrspec
from attrspec.cli.terminal import result_lines
from attrspec.output.report.page import page

RECORDS = [
    {
        "id": "r1",
        "output": "It rains. It snows.",
        "sources": [{"text": "It rains.", "w": 0.9}, {"text": "It rains.", "w": 0.2}],
    },
    {"id": "r2", "output": "It rains. It pours.", "sources": [{"text": "So It rains. It pours.", "w": 0.5}]},
]
WEIGHTED = {"relevance": "min(1, max(0, source.w))"}


@pytest.mark.parametrize(
    ("requirement", "value", "verdict"),
    [
        ("coverage(found) >= 0.75", 0.75, "pass"),
        ("0.75 < coverage(found)", 0.75, "fail"),
        ("count(found) == 4", 4, "pass"),
        ("relevancy(found, 0.5) > 0.7", 0.75, "pass"),
        ("count(found - found) != 0", 0, "fail"),
        ("relevancy(found - found, 0.5) > 0.7", None, "inconclusive"),
        ("relevancy(found - found, 0.5) > 0.7 or count(found) > 1", None, "pass"),
        ("relevancy(found - found, 0.5) > 0.7 or count(found) > 9", None, "inconclusive"),
        ("relevancy(found - found, 0.5) > 0.7 and count(found) > 9", None, "fail"),
    ],
)
def test_requirements(requirement, value, verdict):
    result = run(matching_spec(attribution=WEIGHTED, require=[requirement], waive={"unsatisfiable": "a test"}), RECORDS)
    (judged,) = result.requirements
    assert (judged.text, judged.value, judged.verdict, result.verdict) == (requirement, value, verdict, verdict)


def test_relevancy_is_not_passed_without_a_relevance_function():
    assert run(matching_spec(require="relevancy(found, 0.5) >= 0.9"), RECORDS).verdict == "inconclusive"


@pytest.mark.parametrize("require", [[], ["count(found) == 0"], ["coverage(found) >= 0.5"]])
@pytest.mark.parametrize(
    ("records", "docs", "domain", "reason"),
    [
        ([], ["a"], {}, "no records"),
        ([{"output": " "}], ["a"], {}, "no record has a unit"),
        ([{"output": "a"}], [], {}, "no sources"),
        ([{"output": "a"}], [" "], {}, "no sources"),
        ([{"output": "a"}], ["a"], {"where": 'source.id == "2"'}, "no sources"),
        ([{"output": "a", "time": "2020-01-01"}], [{"text": "a", "on": "2021-01-01"}], {"as_of": "on"}, "no sources"),
    ],
)
def test_nothing_to_measure_is_inconclusive(records, docs, domain, reason, require):
    write("docs.jsonl", docs)
    result = run(matching_spec({"path": "docs.jsonl", **domain}, require=require), records)
    assert result.verdict == "inconclusive"
    assert all(line.verdict == "inconclusive" for line in result.requirements)
    assert result.properties["tested"] == (0 if records else None)
    assert {value for name, value in result.properties.items() if name != "tested"} == {None}
    assert reason in result.notes[0]


def test_an_empty_domain_on_the_right_of_unless_is_no_pass():
    spec = matching_spec(require="coverage(found unless denied) > 0.5")
    spec["domains"]["web"] = {"kind": "external", "field": "hits"}
    spec["attributions"]["denied"] = {"domain": "web", "evaluator": "exact_match"}
    assert run(spec, [{"output": "a", "sources": "a", "hits": []}]).requirements[0].verdict == "inconclusive"


def test_records_that_no_property_counts_are_named():
    result = run(
        matching_spec(), [*RECORDS, {"id": "mute", "output": "", "sources": []}, {"output": "a", "sources": []}]
    )
    assert result.notes == [
        "records with nothing to attribute, which make a coverage uncertain: `mute`",
        "`docs` has no sources for 1 of 3 records",
    ]


@pytest.mark.parametrize(("sources", "listed", "counted"), [(4, 4, False), (5, 3, True)])
def test_the_terminal_lists_a_source_rather_than_count_one(sources, listed, counted):
    shown = "\n".join(result_lines(run(matching_spec(), [{"output": "a", "sources": ["a"] * sources}]), 5))
    assert (shown.count("found 1.00"), "more" in shown) == (listed, counted)


def test_a_refusal_is_shown_with_its_question():
    result = run(matching_spec(), [{"input": "Why?", "output": "I don't know.", "sources": "a"}])
    assert next(result_lines(result, 5)).endswith("Why?")
    assert '"input":"Why?"' in "".join(page(result))


def test_the_folder():
    records = write("records.jsonl", RECORDS)
    spec = matching_spec(attribution=WEIGHTED, records={"path": "records.jsonl"}, require="coverage(found) >= 0.8")
    run(spec).save("out")

    assert read_jsonl("out/attributions.jsonl")[2] == {
        "record": "r2",
        "start": 0,
        "end": 9,
        "text": "It rains.",
        "claim": "It rains.",
        "sets": {"found": [{"source": "1", "score": 1, "relevance": 0.5, "evidence": [[3, 12]], "domain": "docs"}]},
    }
    assert [(len(line["pairs"]), line["zeros"]) for line in read_jsonl("out/pairs.jsonl")] == [
        (2, 0),
        (0, 2),
        (1, 0),
        (1, 0),
    ]
    assert [(line["source"], line["record"], line["text"]) for line in read_jsonl("out/sources.jsonl")] == [
        ("1", "r1", "It rains."),
        ("2", None, "It rains."),
        ("1", "r2", "So It rains. It pours."),
    ]
    summary = json.loads(Path("out/summary.json").read_text())
    assert (summary["verdict"], summary["properties"]["coverage(found)"]) == ("fail", 0.75)
    assert summary["requirements"][0].items() >= {"value": 0.75, "interval": None, "verdict": "fail"}.items()
    manifest = json.loads(Path("out/manifest.json").read_text())
    assert manifest["data"] == {"records.jsonl": hashlib.sha256(records.read_bytes()).hexdigest()}
    assert attrspec.Spec(**manifest["spec"]) == attrspec.load("spec.yaml")


def test_saving_replaces_an_earlier_result_and_nothing_else():
    write("out/notes.txt", "mine")
    run(matching_spec(), RECORDS).save("out")
    result = run(matching_spec(), RECORDS[:1])
    result.save("out")
    assert len(read_jsonl("out/attributions.jsonl")) == 2
    assert Path("out/notes.txt").read_text() == "mine"

    for taken in (write("other/summary.json", "mine"), write("third/manifest.json", "{}"), write("file", "mine")):
        with pytest.raises(attrspec.RunError):
            result.save(taken.parts[0])
        assert taken.read_text() in ("mine", "{}")


def test_stream_gives_units_before_the_records_end():
    endless = ({"output": f"Line {number}.", "sources": "Line 3."} for number in itertools.count())
    units = attrspec.compile(attrspec.Spec(**matching_spec())).stream(endless)
    assert [bool(unit.sets["found"]) for unit in itertools.islice(units, 5)] == [False, False, False, True, False]


def test_the_api_raises_with_the_diagnostics():
    with pytest.raises(attrspec.SpecError) as raised:
        attrspec.compile(attrspec.Spec(**matching_spec(use_case="memorization")))
    assert "needs-contributive" in [found.rule for found in raised.value.diagnostics]
    with pytest.raises(attrspec.SpecError, match=r"unknown key `nmae`"):
        attrspec.load(write("spec.yaml", matching_spec(nmae="x")))
    assert all(getattr(attrspec, name).__name__ == name for name in attrspec.__all__)
