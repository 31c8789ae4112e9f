"""Mistakes in the records and in `where` that would otherwise give a pass with nothing tested."""

from pathlib import Path

import pytest
from conftest import SMALL_LM, matching_spec, run, sources, write

import attrspec

ANSWERS = [
    {"id": "a", "text": "Cats purr.", "context": "Yes. Cats purr."},
    {"id": "b", "text": "Owls.", "context": "No."},
]
SELF_SUPPORT = "answers.jsonl:1: this record's output is also one of its sources in `docs`"


def reading(domain, **keys):
    write("data/answers.jsonl", ANSWERS)
    records = {"path": "data/answers.jsonl", "fields": {"output": "text"}}
    return matching_spec(domain, records=records, require="coverage(found) >= 0.5") | keys


@pytest.mark.parametrize(
    "domain",
    [
        {"path": "data/answers.jsonl"},
        {"path": "data"},
        {"path": "data/../data/*.jsonl"},
        {"path": "linked.jsonl"},
        {"path": "copy.jsonl"},
        {"path": "data", "split": "sentence"},
        {"path": "data", "group_by": "context"},
        {"path": "data", "where": 'source.id != "b"'},
        {"field": "text"},
    ],
)
def test_a_record_may_not_be_its_own_source(domain):
    spec = reading(domain)
    Path("linked.jsonl").symlink_to("data/answers.jsonl")
    write("copy.jsonl", ANSWERS)
    for records in (None, Path("data/answers.jsonl").absolute()):
        with pytest.raises(attrspec.RunError, match=SELF_SUPPORT):
            run(spec, records)


@pytest.mark.parametrize("records", ["docs/answers.jsonl", "answers.jsonl"])
def test_records_may_not_be_read_as_a_plain_text_among_the_documents(records):
    write("docs/guide.md", "Dogs bark.")
    for path in ("docs/answers.jsonl", "answers.jsonl"):
        write(path, [{"output": "Cats purr."}])
    with pytest.raises(attrspec.RunError, match=SELF_SUPPORT):
        run(matching_spec({"path": "docs"}), records)
    assert sources(run(matching_spec({"path": "docs", "where": 'source.id != "answers.jsonl"'}), records)) == [[]]


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ("Cats purr.", "external"),
        (
            {"id": 1, "messages": [{"role": "user", "content": "?"}, {"role": "assistant", "content": "Hi."}]},
            "training",
        ),
    ],
)
def test_bare_strings_and_chats_are_their_own_sources_too(row, kind):
    write("answers.jsonl", [row])
    with pytest.raises(attrspec.RunError, match=SELF_SUPPORT):
        run(matching_spec({"path": "answers.jsonl", "kind": kind}), "answers.jsonl")


@pytest.mark.parametrize(
    ("domain", "keys", "expected"),
    [
        ({"fields": {"text": "context"}}, {}, [["a"], []]),
        ({"where": "source.id != record.id"}, {}, [[], []]),
        ({}, {"records": {"from": "docs", "prefix": 1, "generate": False}, "model": {"name": SMALL_LM}}, [["a"]]),
    ],
)
def test_one_table_can_hold_both_records_and_sources(domain, keys, expected):
    assert sources(run(reading({"path": "data/answers.jsonl"} | domain, **keys))) == expected


def test_a_records_file_that_changes_while_it_is_streamed_is_an_error():
    path = write("records.jsonl", [{"output": "Cats purr.", "sources": "Dogs bark."}] * 300)
    units = attrspec.compile(write("spec.yaml", matching_spec())).stream(path)
    next(units)
    path.write_text(path.read_text().replace("C", "B"))
    with pytest.raises(attrspec.RunError, match=r"records\.jsonl: the file changed during the run"):
        list(units)


def test_a_file_that_loses_records_after_it_was_counted_is_an_error():
    path = write("records.jsonl", [{"output": "Cats purr.", "sources": "Dogs bark."}] * 5)
    pipeline = attrspec.compile(write("spec.yaml", matching_spec()))
    with pipeline._open_run(pipeline.plan, path, progress=False) as (_, given):
        write(path, [{"output": "Cats purr.", "sources": "Dogs bark."}] * 2)
        with pytest.raises(attrspec.RunError, match="it had 5 records at the start, and 2 were read"):
            list(given)


@pytest.mark.parametrize("stored_from", [1, 10**6])
@pytest.mark.parametrize(
    "where", ["not has(source.retractd)", "not has(source.retractd) or source.retractd == record.output"]
)
def test_a_field_that_no_source_of_a_corpus_has_is_an_error(where, stored_from, monkeypatch):
    monkeypatch.setattr("attrspec.data.domains.STORED_BYTES", stored_from)
    write("docs.csv", "id,text,retracted\na,Cats purr.,\n")
    with pytest.raises(attrspec.RunError, match="no field `retractd`; did you mean `retracted`"):
        run(matching_spec({"path": "docs.csv", "where": where}), [{"output": "Cats purr."}])
    correct = matching_spec({"path": "docs.csv", "where": where.replace("retractd", "retracted")})
    assert sources(run(correct, [{"output": "Cats purr."}])) == [["a"]]


@pytest.mark.parametrize("owner", ["source", "record"])
def test_a_field_that_comes_with_no_record_is_inconclusive(owner):
    spec = matching_spec({"field": "sources", "where": f"not has({owner}.draft)"}, require="coverage(found) >= 1")
    plain = {"output": "Cats purr.", "sources": ["Cats purr."]}
    (line,) = run(spec, [plain, plain]).requirements
    assert (line.verdict, f"tests `{owner}.draft`, which no {owner} has" in line.reason) == ("inconclusive", True)
    assert run(spec, [plain, plain | {"draft": None, "sources": [{"text": "Cats purr.", "draft": None}]}])


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ('source.code == "4471"', "ab"),
        ('source.code == "4471.0"', "ab"),
        ("source.code == record.code", "ab"),
        ('source.code != "4471"', "cde"),
        ('source.code in ["4471", "9"]', "ab"),
        ("source.code in record.codes", "ab"),
        ("source.code not in record.codes", "cde"),
        ("record.code in source.codes", "a"),
        ('source.code == "7"', ""),
        ('source.code == "1.1"', ""),
        ('source.code == "1.10"', "d"),
        ('"1.0" in source.text', ""),
    ],
)
def test_a_whole_number_equals_its_spelling_as_a_float(where, expected):
    cells = {"a": "4471.0,[4471.0]", "b": "4471,[]", "c": "007,[]", "d": "1.10,[]", "e": "44710,[]"}
    write("docs.csv", "id,code,codes,text\n" + "".join(f"{id},{row},needle 1\n" for id, row in cells.items()))
    record = {"output": "needle", "code": "4471", "codes": [4471, 7]}
    assert sources(run(matching_spec({"path": "docs.csv", "where": where}), [record])) == [list(expected)]
