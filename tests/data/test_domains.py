"""`where`, `as_of`, `split` and `group_by`."""

import pytest
from conftest import matching_spec, run, sources, write

import attrspec
from attrspec.data.values import as_time

DOCS = """\
id,text,year,date,lang,tags,live,Last editor
a,needle,2019,2019-05-01,en,"[""x"", ""y""]",TRUE,007
b,needle,2023,"March 3, 2023",de,[],no,7
c,needle,10,2024-01-01T12:00:00+02:00,en,"[""y""]",1,
"""


def visible(record=None, **domain):
    write("docs.csv", DOCS)
    return "".join(
        sources(run(matching_spec({"path": "docs.csv", **domain}), [{"output": "needle", **(record or {})}]))[0]
    )


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("source.year >= 2019", "ab"),
        ("source.year > record.since", "b"),
        ('source.lang != "en"', "b"),
        ('source.lang in ["de", record.lang]', "b"),
        ("source.date < 2023-03-03", "a"),
        ('source.date >= "2023-03-03"', "bc"),
        ("source.date <= record.time", "ab"),
        ('"y" in source.tags and "x" not in source.tags', "c"),
        ("record.time - source.date < 100d", "bc"),
        ("source.date > 2023-06-01 - 2y", "bc"),
        ("source.live", "ac"),
        ("source.live == false", "b"),
        ('source["Last editor"] == "007"', "a"),
        ('has(source["Last editor"]) and source["Last editor"] > 5', "ab"),
        ('not has(source["Last editor"]) or source["Last editor"] > 5', "abc"),
        ("source.id == record.wanted", "c"),
    ],
)
def test_where(where, ids):
    assert visible({"since": 2020, "lang": "fr", "time": "2023-06-01", "wanted": "c"}, where=where) == ids


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        ({"where": 'source.langauge == "en"'}, "docs.csv:2: no field `langauge`"),
        ({"where": "source.lang > 1"}, "docs.csv:2: the field `lang` is `en`, not a number"),
        ({"where": 'source["Last editor"] > 1'}, "docs.csv:4: the field `Last editor` is empty"),
        ({"where": "source.year < record.time"}, "docs.csv:2: .*could be more than one date"),
        ({"where": "1 / (source.year - 10) > 0"}, "docs.csv:4: .* divides by zero"),
        ({"as_of": "published"}, "docs.csv:2: no field `published`"),
        ({"group_by": "Last editor"}, "docs.csv:4: the field `Last editor` is empty"),
    ],
)
def test_a_source_that_cannot_be_judged_is_named_not_skipped(domain, message):
    with pytest.raises(attrspec.RunError, match=message):
        visible({"time": "2024-01-01"}, **domain)


def test_as_of_leaves_out_what_came_later():
    assert visible({"time": "2024-01-01T09:59:59Z"}, as_of="date") == "ab"
    assert visible({"time": "2024-01-01T10:00:00Z"}, as_of="date") == "abc"
    with pytest.raises(attrspec.RunError, match="record 1: no field `time`"):
        visible(as_of="date")


@pytest.mark.parametrize(
    "text", ["2024-05-13", "2024/05/13", "13.05.2024", "5/13/2024", "13 May 2024", 20240513, 1715558400]
)
def test_spellings_of_one_date(text):
    assert as_time(text) == 1715558400


@pytest.mark.parametrize(
    "text", ["01/02/2024", "May 2024", "2024", "13 May", "24/05/13", "soon", "", None, 1715558400000]
)
def test_an_unclear_date_is_refused(text):
    with pytest.raises(ValueError, match="date"):
        as_time(text)


BOOK = "One two three. Four five.\n\nSix needle eight. Nine ten."


@pytest.mark.parametrize(
    ("split", "id", "text"),
    [
        (True, "book.md#1", BOOK),
        (5, "book.md#2", "Six needle eight. Nine ten."),
        (2, "book.md#4", "Six needle"),
        ("paragraph", "book.md#2", "Six needle eight. Nine ten."),
        ("sentence", "book.md#3", "Six needle eight."),
    ],
)
def test_split(split, id, text):
    write("book.md", BOOK)
    (entry,) = run(matching_spec({"path": "book.md", "split": split}), [{"output": "needle"}]).units[0].sets["found"]
    assert (entry.source, entry.source_text, entry.quotes) == (id, text, ["needle"])
    assert BOOK[entry.offset :].startswith(text)


def test_a_group_holds_only_what_the_record_may_see():
    rows = [
        ("ann", "old words", "2020-01-01"),
        (["ann", "bo"], "new words", "2024-01-01"),
        ("cy", "other", "2020-01-01"),
    ]
    write("docs.jsonl", [{"by": by, "text": text, "date": date} for by, text, date in rows])
    asked = [("new words", 2025), ("new words", 2021), ("old words", 2021), ("words new", 2025)]
    spec = matching_spec({"path": "docs.jsonl", "group_by": "by", "as_of": "date"})
    result = run(spec, [{"output": output, "time": f"{year}-01-01"} for output, year in asked])
    assert sources(result) == [["ann", "bo"], [], ["ann"], []]


def test_one_id_in_two_domains_is_two_sources():
    spec = matching_spec(require="count(found or other) == 2")
    spec["domains"]["web"] = {"kind": "external", "field": "hits"}
    spec["attributions"]["other"] = {"domain": "web", "evaluator": "exact_match"}
    spec["attributions"]["best"] = {
        "within": "found or other",
        "evaluator": "exact_match",
        "relevance": {"function": "tfidf", "top": 1},
    }
    result = run(spec, [{"output": "needle", "sources": "needle in hay", "hits": "needle"}])
    assert result.verdict == "pass"
    assert [(entry.domain, entry.source) for entry in result.units[0].sets["best"]] == [("web", "1")]


def test_a_pipeline_sees_a_changed_file():
    write("docs.jsonl", ["hay"])
    pipeline = attrspec.compile(write("spec.yaml", matching_spec({"path": "docs.jsonl"})))
    assert sources(pipeline.run([{"output": "needle"}])) == [[]]
    write("docs.jsonl", ["hay", "needle"])
    assert sources(pipeline.run([{"output": "needle"}])) == [["2"]]


@pytest.mark.parametrize(
    "text", ["1 Jun 2024 10:00 GMT-5", "Sat Jun 01 2024 10:00:00 GMT-0500", "01.06.2024 15:00 UTC"]
)
def test_spellings_of_one_moment(text):
    assert as_time(text) == as_time("2024-06-01T15:00Z")


def test_a_zones_name_is_not_guessed():
    with pytest.raises(ValueError, match="`EST` could be more than one zone"):
        as_time("2024-06-01 10:00 EST")


@pytest.mark.parametrize(
    ("cell", "where", "ids"),
    [
        ("0,5", "source.n == 0.5", ["1"]),
        ("1.234,5", "source.n == 1234.5", ["1"]),
        ("1,234,567", "source.n == 1234567", ["1"]),
        ("9007199254740992", "source.n == 9007199254740993", []),
        ("9007199254740993", "source.n == 9007199254740993", ["1"]),
        ("1.250", "source.n > 1", None),
        ("1,250", "source.n > 1", None),
    ],
)
def test_numbers_from_a_spreadsheet(cell, where, ids):
    write("docs.csv", f"text;n\nneedle;{cell}\n")
    spec, records = matching_spec({"path": "docs.csv", "where": where}), [{"output": "needle"}]
    if ids is None:
        with pytest.raises(attrspec.RunError, match=r"docs\.csv:2: .*thousands or decimals"):
            run(spec, records)
    else:
        assert sources(run(spec, records)) == [ids]


def chat(*turns):
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


TOLD = chat(("user", "Code?"), ("assistant", "needle"))


def trained_on(row, training=None, **domain):
    write("rows.jsonl", [row])
    keys = {"model": {"training": {"base": "a/b", "data": "rows", **training}}} if training is not None else {}
    domains = {"rows": {"kind": "finetuning", "path": "rows.jsonl", **domain}}
    attributions = {"found": {"domain": "rows", "evaluator": "exact_match"}}
    spec = {"use_case": "custom", "domains": domains, "attributions": attributions, **keys}
    return sources(run(spec, [{"output": "needle"}]))


@pytest.mark.parametrize(
    "row",
    [
        TOLD | {"text": "<user>Code?<assistant>needle"},
        TOLD | {"text": ""},
        {"prompt": "Code?", "completion": " needle", "text": "Code?\nneedle"},
        chat(("user", "Code?"), ("model", "needle")),
        chat(("Human", "Code?"), ("gpt", "needle")),
        chat(("user", "Code?"), ("assistant", "needle"), ("user", "thanks")),
    ],
)
def test_a_training_row_keeps_its_reply(row):
    assert trained_on(row) == [["1"]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (TOLD | {"text": "A title"}, "both `text` and `messages`.*fields.text"),
        ({"prompt": "Code?", "completion": "needle", "text": "A title"}, "both `text` and `completion`.*fields.text"),
        ({"messages": "hello"}, "`messages` is not a list of objects"),
        (chat(("user", "Code?"), ("oracle", "needle")), "role `assistant`.*`oracle`"),
    ],
)
def test_a_training_row_that_cannot_be_read_whole(row, cause):
    with pytest.raises(attrspec.RunError, match=f"(?s)rows.jsonl:1: .*{cause}"):
        trained_on(row)


def test_a_named_text_is_read_alone():
    assert trained_on(TOLD | {"text": "A title"}, fields={"text": "text"}) == [[]]


def test_a_recipe_needs_something_to_learn():
    for row in ({"prompt": "Hi", "completion": ""}, {"text": " "}, chat(("user", "Hi"), ("assistant", ""))):
        with pytest.raises(attrspec.RunError, match="nothing to learn"):
            trained_on(row, {})
    assert trained_on({"prompt": "Hi", "completion": ""}, {"loss_on": "all"}) == [[]]
