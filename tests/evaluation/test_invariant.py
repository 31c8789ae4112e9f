"""Blanking, duplicating, splitting or removing inputs does not turn a failure into a pass.

Each test is one statement under "What cannot turn a failure into a pass" in docs/reference/properties.md.
A generated spec
requires many bounds at once, and each is followed from the original inputs to the altered ones.
"""

from functools import cache
from typing import NamedTuple

from conftest import sources, write
from hypothesis import given, settings
from hypothesis import strategies as st

import attrspec

SENTENCES = ["Cats purr.", "Dogs bark.", "Owls hoot.", "cats purr."]
DOMAINS = ("docs", "errata")
SHARES = ["coverage({})", "valid_coverage({})", "precision({})", "recall({})", "relevancy({}, 0.2)", "instability({})"]
SHARES += ["inconsistency({}, by=record.topic)"]
EXPRESSIONS = ["a", "a or b", "a unless b", "a - again", "a and again"]
FEW = settings(max_examples=20)


class Bound(NamedTuple):
    property: str
    is_lower: bool
    value: float

    def __str__(self):
        return f"{self.property.format('found')} {'>=' if self.is_lower else '<='} {self.value}"


BOUNDS = [Bound(share, is_lower, value) for share in SHARES for is_lower in (True, False) for value in (0.1, 0.5, 0.9)]
BOUNDS += [Bound("count({})", is_lower, value) for is_lower in (True, False) for value in (0, 2, 5)]


class Design(NamedTuple):
    use_case: str
    units: str
    expression: str

    @property
    def skips_text(self):
        return self.use_case != "extraction" and self.units != "given"

    def run(self, records, split=None):
        return compiled(self, split).run(records)


@cache
def compiled(design, split):
    oracle = {"kind": "exact_match", "ignore_case": True}
    domains = {name: {"kind": "external", "field": name, "where": "source.live"} for name in DOMAINS}
    spec = attrspec.Spec(
        use_case=design.use_case,
        units=design.units,
        domains=domains | {"docs": domains["docs"] | {"split": split}},
        attributions={
            "a": {"domain": "docs", "evaluator": "exact_match", "relevance": "tfidf"},
            "again": {"domain": "docs", "evaluator": "exact_match", "relevance": {"function": "tfidf", "min": 0.8}},
            "b": {"domain": "errata", "evaluator": "exact_match", "relevance": "tfidf"},
            "found": {"set": design.expression, "oracle": oracle},
        },
        require=list(map(str, BOUNDS)),
        waive={"unsatisfiable": "each bound is followed by itself"},
    )
    return attrspec.compile(spec, cache=False)


def rescued(before, after):
    """Return the bounds that failed before and pass after."""
    lines = zip(BOUNDS, before.requirements, after.requirements, strict=True)
    return [bound for bound, old, new in lines if old.verdict == "fail" and new.verdict == "pass"]


def record_of(sentences, docs, errata, topic="x"):
    fields = {"docs": docs, "errata": errata}
    given_sources = {name: [{"text": text, "live": True} for text in texts] for name, texts in fields.items()}
    return {"output": "\n\n".join(sentences), "units": sentences, "topic": topic} | given_sources


def emptied(record, how, domain):
    if how == "blank output":
        return record | {"output": " ", "units": []}
    changes = {"blank sources": {"text": " "}, "excluded sources": {"live": False}}
    return record | {domain: [source | changes[how] for source in record[domain] if how in changes]}


sentences = st.sampled_from(SENTENCES)
texts = st.lists(st.lists(sentences, min_size=1, max_size=2).map(" ".join), min_size=1, max_size=2)
designs = st.builds(
    Design,
    st.sampled_from(["custom", "question_answering", "extraction"]),
    st.sampled_from(["sentence", "given", "output"]),
    st.sampled_from(EXPRESSIONS),
)
outputs = st.lists(sentences, min_size=1, max_size=3)
datasets = st.lists(st.builds(record_of, outputs, texts, texts, st.sampled_from("xy")), min_size=2, max_size=6)
ways_to_empty = st.sampled_from(["blank output", "no sources", "blank sources", "excluded sources"])


@settings(max_examples=80)
@given(designs, datasets, st.data())
def test_emptying_more_than_a_tenth_of_the_records(design, records, data):
    """With at most six records, one is more than a tenth."""
    chosen = data.draw(st.sets(st.sampled_from(range(len(records))), min_size=1, max_size=len(records) - 1))
    altered = [
        emptied(record, data.draw(ways_to_empty), data.draw(st.sampled_from(DOMAINS))) if number in chosen else record
        for number, record in enumerate(records)
    ]
    before, after = design.run(records), design.run(altered)
    assert after.properties["tested"] == (len(records) - len(chosen)) / len(records)

    # A blank output counts against coverage as an output of average length, so blanking longer ones can help.
    answered = {unit.record for unit in after.units}
    blanked_longer = design.skips_text and len(before.units) * len(answered) > len(after.units) * len(records)
    excused = [bound for bound in BOUNDS if blanked_longer and bound.is_lower and "coverage" in bound.property]
    assert [bound for bound in rescued(before, after) if bound not in excused] == []


@FEW
@given(designs, datasets, st.integers(2, 3))
def test_repeating_all_records_helps_only_a_lower_bound_on_a_count(design, records, times):
    copies = [record | {"topic": f"{record['topic']}{copy}"} for copy in range(times) for record in records]
    helped = rescued(design.run(records), design.run(copies))
    assert {(bound.property, bound.is_lower) for bound in helped} <= {("count({})", True)}


@FEW
@given(designs, datasets, st.data())
def test_repeating_some_records_never_lowers_a_count(design, records, data):
    copies = data.draw(st.lists(st.sampled_from(records), min_size=1, max_size=3))
    before, after = design.run(records), design.run(records + copies)
    assert after.properties["count(found)"] >= before.properties["count(found)"]


@FEW
@given(designs.filter(lambda design: "again" not in design.expression), datasets, st.sampled_from(DOMAINS))
def test_repeating_sources_never_lowers_a_count_or_changes_coverage(design, records, domain):
    copies = [record | {domain: record[domain] + record[domain][:1]} for record in records]
    before, after = design.run(records).properties, design.run(copies).properties
    assert after["count(found)"] >= before["count(found)"]
    assert after["coverage(found)"] == before["coverage(found)"]


@FEW
@given(designs, datasets, st.data())
def test_dividing_the_records_among_files_in_any_order_changes_no_verdict(design, records, data):
    shuffled, cut = data.draw(st.permutations(records)), data.draw(st.integers(1, len(records) - 1))
    write("records/one.jsonl", shuffled[:cut])
    write("records/two.jsonl", shuffled[cut:])
    before, after = design.run(records), design.run("records")
    assert [line.verdict for line in after.requirements] == [line.verdict for line in before.requirements]


@FEW
@given(designs.filter(lambda design: design.units != "output"), datasets)
def test_giving_each_unit_a_record_of_its_own_changes_neither_count_nor_coverage(design, records):
    parts = [record | {"output": unit, "units": [unit]} for record in records for unit in record["units"]]
    before, after = design.run(records).properties, design.run(parts).properties
    assert (after["count(found)"], after["coverage(found)"]) == (before["count(found)"], before["coverage(found)"])


@FEW
@given(st.sampled_from(["sentence", "given", "output"]), datasets, st.sampled_from(["sentence", "paragraph", 2]))
def test_splitting_the_sources_hides_no_verbatim_copy(units, records, split):
    design = Design("extraction", units, "a")
    before, after = (sources(design.run(records, split=how)) for how in (None, split))
    assert list(map(bool, after)) == list(map(bool, before))
