"""Claims and clauses. In fixtures/claims, `?` gives the input, `-->` a claim and `REASON>` skipped text."""

import json
import re
from pathlib import Path

import pytest
from conftest import ROOT, cli, matching_spec, read_jsonl, run, write

import attrspec
from attrspec.claims.units import split_into_units
from attrspec.data.records import Record
from attrspec.spec.model import Units

EXPECTED = re.compile(r"(--|[a-z][a-z -]+)> (.*)")


def cases(kind):
    text = (ROOT / f"tests/fixtures/claims/{kind}s.txt").read_text("utf-8")
    found = re.findall(r"^=== (.*)\n(?:\? (.*)\n)?((?:(?!=== ).*\n)*)", text, re.MULTILINE)
    return [pytest.param(kind, input, body.splitlines(), id=title) for title, input, body in found]


def answer(output, kind="sentence", input=""):
    return run(matching_spec(units=kind), [{"input": input, "output": output, "sources": []}])


@pytest.mark.parametrize(("kind", "input", "lines"), cases("sentence") + cases("clause"))
def test_case(kind, input, lines):
    result = answer("\n".join(line for line in lines if not EXPECTED.match(line)), kind, input)
    found = [("--", unit.claim) for unit in result.units]
    found += [(span.reason, " ".join(span.text.split())) for span in result.skipped]
    assert found == [match.groups() for line in lines if (match := EXPECTED.match(line))]


@pytest.mark.parametrize(
    "sentence",
    [
        "The shop sells apples, pears, and plums grown in Spain.",
        "Salt and pepper are on the table.",
        "The border runs between France and Spain.",
        "The gap between rich and poor is wide.",
        "If it rains, the match is cancelled and tickets are refunded.",
        "You get a refund and keep the lantern unless it is used.",
        "Studies show coffee is healthy and tea is not.",
        "Smith designed and built the bridge.",
        "The method used in Oslo and tested in Rome is safe.",
        "In children, the drug is safe and has no side effects.",
        "Few people eat meat and drink the wine.",
        "The tower was not built in 1889 and opened in 1890.",
        'The sign reads "the shop is shut and the bar is open".',
        "The law was partly shaped and inspired by Mill.",
        "The unit was new to the Bureau of Weights and Measures named in the act.",
        "The book is useful, as it gives the recipes and explains the terms.",
        "The stall sold fresh and dried fruit.",
        "The kit has three parts: a lid; a cup; and a spoon.",
    ],
)
def test_a_sentence_that_is_one_clause(sentence):
    assert [unit.claim for unit in answer(sentence, "clause").units] == [sentence]


def test_clauses_are_spans_with_sources_of_their_own():
    sources = [
        {"id": "birth", "text": "Curie was born in Warsaw, they say."},
        {"id": "end", "text": "and died in 1934."},
    ]
    result = run(
        matching_spec(units="clause"), [{"output": "Curie was born in Warsaw and died in 1934.", "sources": sources}]
    )
    assert [(unit.text, unit.sources(["found"])) for unit in result.units] == [
        ("Curie was born in Warsaw", ["birth"]),
        ("and died in 1934.", ["end"]),
    ]


GOOD = {
    "output": "It rains. It pours. It hails. It snows. It thaws.",
    "sources": "It rains. It pours. It hails. It snows. It thaws.",
}


@pytest.mark.parametrize("silence", ["I don't know.", "# Weather", "Which town do you mean?", "Have a nice day!"])
def test_saying_nothing_helps_no_bound(silence):
    records = [GOOD] * 4 + [{"output": silence, "sources": "It rains."}] * 6
    for requirement, verdict in [(">= 0.8", "inconclusive"), ("<= 0.5", "inconclusive"), (">= 0.4", "pass")]:
        (judged,) = run(matching_spec(require=f"coverage(found) {requirement}"), records).requirements
        assert (judged.value, judged.interval, judged.verdict) == (0.4, (0.4, 1), verdict)
    assert run(matching_spec(require="count(found) == 0"), records[4:]).verdict == "inconclusive"


def test_a_refusal_beside_claims_counts_as_one_unit_and_a_heading_as_none():
    result = run(matching_spec(), [GOOD | {"output": "# Weather\nIt rains. The documents do not say why."}])
    assert (result.properties["coverage(found)"], result.refusals) == (0.5, 1)


def test_skipped_text_is_shown_everywhere():
    records = [GOOD | {"output": "# Sky\nIt rains."}, GOOD | {"id": "shy", "output": "No idea."}]
    spec = write("spec.yaml", matching_spec(require="coverage(found) >= 0.8"))
    done = cli("run", spec, "--records", write("r.jsonl", records), "--out", "out")
    assert done.returncode == 1
    for shown in ("# Sky  [skipped: heading]", "No idea.  [skipped: refusal]", "in 1 of 2 records: `shy`"):
        assert shown in done.stdout
    assert re.search(r"coverage\(found\) >= 0.8 .*57.9% of the text skipped", done.stdout)
    assert read_jsonl("out/skipped.jsonl")[0] == {
        "record": "1",
        "start": 0,
        "end": 5,
        "text": "# Sky",
        "reason": "heading",
    }
    summary = json.loads(Path("out/summary.json").read_text())
    assert (summary["skipped"], summary["refusals"], summary["skipped_share"]) == (
        {"heading": 1, "refusal": 1},
        1,
        11 / 19,
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"use_case": "extraction"},
        {"use_case": "extraction", "units": {"kind": "clause", "skip": True}},
        {"units": {"skip": False}},
        {"units": {"kind": "window", "size": 6}},
        {"units": "given"},
    ],
)
def test_where_nothing_is_skipped(keys):
    output = "# Why?\n\nI don't know.\n\n```\nkey = 1234\n```"
    result = run(matching_spec(**keys), [{"output": output, "sources": output, "units": [output]}])
    assert (result.skipped, result.properties["coverage(found)"]) == ([], 1)
    assert all(any(word in unit.text for unit in result.units) for word in ("Why", "know", "1234"))


def test_an_output_as_one_unit_leaves_its_references_out_of_its_claim():
    result = answer("Mars is red [1]. It is small.\n\n[1] https://example.org", "output")
    assert [unit.claim for unit in result.units] == ["Mars is red. Mars is small."]
    assert answer("I cannot answer that.", "output").units == []


@pytest.mark.parametrize(
    "units", [{"kind": "window", "model": "a/b"}, {"kind": "given", "skip": True}, {"endpoint": "x"}]
)
def test_unit_options_that_do_not_fit(units):
    found = attrspec.check(write("spec.yaml", matching_spec(units=units, require="count(found) > 0")))
    assert [diagnostic.rule for diagnostic in found] == ["invalid-value"]


def units_of(output, kind="sentence"):
    return split_into_units(Record("1", "", output, 1, None), Units(kind=kind), skips=True).units


def claims_of(output):
    return [unit.claim for unit in units_of(output)]


@pytest.mark.parametrize(
    ("output", "claim"),
    [
        ("The lid is red.\n\nSources:\n- Manual\n- Safety guide, p. 4", "The lid is red."),
        ("The lid is red.\nSource: Manual", "The lid is red."),
        ("The lid is 2 m².¹\n\n¹ Manual", "The lid is 2 m²."),
        *((f"The lid is red.{mark}", "The lid is red.") for mark in ("<sup>1</sup>", "<sup>[1]</sup>", "¹")),
    ],
)
def test_citations_are_no_part_of_a_claim(output, claim):
    assert claims_of(output) == [claim]


CODE = "```python\nif rows[1]:\n    # It is empty. Stop.\n    client.close()\n```"


def test_a_block_of_code_is_one_unit_with_the_markers_of_its_lead_in():
    _, code = units_of(f"The client must be closed [2]:\n{CODE}")
    assert (code.is_code, code.text, code.claim) == (True, CODE, CODE[len("```python\n") : -len("\n```")])
    assert [marker.start for marker in code.markers] == [len("The client must be closed ")]
    assert code.claim in code.wordings


def test_an_output_as_one_unit_is_code_only_if_it_has_no_prose():
    assert [(unit.claim, unit.is_code) for unit in units_of(f"Mars is red.\n{CODE}", "output")] == [
        ("Mars is red.", False)
    ]
    assert [unit.is_code for unit in units_of(CODE, "output")] == [True]


@pytest.mark.parametrize("form", ["## {}", "**{}**"])
@pytest.mark.parametrize(
    "heading",
    [
        "The warranty covers limescale damage",
        "The Warranty Covers Limescale Damage",
        "Warranty covers limescale damage",
        "Tip: the kettle heats 2 litres",
        "The K1 works with Alexa",
        "Bleach is safe",
    ],
)
def test_a_heading_that_states_something_is_a_claim(form, heading):
    assert claims_of(f"{form.format(heading)}\n\nMars is red.") == [heading, "Mars is red."]


@pytest.mark.parametrize(
    "heading",
    [
        "Safety features and warnings",
        "Shipping costs explained",
        "Frequently asked questions",
        "Things you can do",
        "What the warranty covers",
        "The kit includes:",
        "Is it safe",
        "Step 1: Fill the kettle",
        "Check the lid is shut",
    ],
)
def test_a_title_a_question_or_an_instruction_is_none(heading):
    assert claims_of(f"## {heading}\n\nMars is red.") == ["Mars is red."]
