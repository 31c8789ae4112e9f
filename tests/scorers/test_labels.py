"""A table of labels settles only the units and texts that it is about."""

import pytest
from conftest import matching_spec, run, sources, write

RECORDS = [{"output": "Cats purr.", "sources": ["Felines hum."]}, {"output": "Dogs bark.", "sources": ["Owls hoot."]}]


def judged_by_labels(labels, require, **options):
    write("labels.jsonl", labels)
    evaluator = {"kind": "labels", "path": "labels.jsonl"} | options
    return matching_spec(attribution={"evaluator": evaluator}, require=require)


def label(record, value, **columns):
    return {"record": record, "source": 1, "label": value} | columns


@pytest.mark.parametrize("complete", [False, True])
@pytest.mark.parametrize(
    "labels", [[], [label("other", 1)], [label(1, 1, source="other")], [label(1, 1, start=0, end=3)], [label(1, None)]]
)
def test_an_evaluator_with_no_label_that_applies_does_not_pass(labels, complete):
    result = run(judged_by_labels(labels, "count(found) == 0", complete=complete), RECORDS)
    assert (result.verdict, "no label in the table" in result.requirements[0].reason) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("second", "complete", "verdict"),
    [
        ([], False, "inconclusive"),
        ([], True, "pass"),
        ([label(2, 0)], False, "pass"),
        ([label(2, 1)], False, "fail"),
        ([label(2, None)], True, "inconclusive"),
        ([label(2, 0, claim="Dogs sing.")], True, "inconclusive"),
        ([label(2, 1, start=0, end=3)], True, "inconclusive"),
    ],
)
def test_a_unit_is_tested_only_if_the_table_settles_it(second, complete, verdict):
    spec = judged_by_labels([label(1, 0), *second], "count(found) == 0", complete=complete)
    assert run(spec, RECORDS).verdict == verdict


LONG = "The pump is quiet. " * 2000


@pytest.mark.parametrize("column", ["claim", "source_text"])
@pytest.mark.parametrize(
    ("labelled", "current", "approves"),
    [
        ("Refunds take 30 days.", "Refunds take 30 days.", True),
        ("'30 days  is the “limit”", '30 days is the "limit".', True),
        ("Refunds take 30 days.", "Refunds take 90 days.", False),
        ("Store it at 5 degrees.", "Store it at -5 degrees.", False),
        ("Take < 5 mg.", "Take > 5 mg.", False),
        ("Take 1.5 mg.", "Take 15 mg.", False),
        ("It costs $5.", "It costs €5.", False),
    ],
)
def test_a_label_approves_only_the_text_that_was_labelled(column, labelled, current, approves):
    records, labels = [{"output": current, "sources": [current]}], [label(1, 1, **{column: labelled})]
    assert bool(run(judged_by_labels(labels, "coverage(found) >= 1"), records)) == approves
    oracle = {"oracle": {"kind": "labels", "path": "labels.jsonl", "complete": True}}
    assert bool(run(matching_spec(attribution=oracle, require="precision(found) >= 1"), records)) == approves


@pytest.mark.parametrize(
    ("labelled", "expected"),
    [(LONG, ["1"]), (LONG[:32_767], ["1"]), (LONG + "It leaks.", []), (LONG[:19], [])],
    ids=["whole", "cut by a spreadsheet", "another end", "only the start"],
)
def test_a_long_source_is_compared_as_far_as_its_cell_goes(labelled, expected):
    spec = judged_by_labels([label(1, 1, source_text=labelled)], "coverage(found) >= 1")
    assert sources(run(spec, [{"output": "Cats purr.", "sources": [LONG]}])) == [expected]
