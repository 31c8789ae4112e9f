import json

from conftest import matching_spec, run, sources

from attrspec.data.corpus import Corpus
from attrspec.data.rows import Row
from attrspec.data.sources import Source, group, split
from attrspec.data.stored_corpus import StoredCorpus
from attrspec.scorers.retrieval import inverted_index
from attrspec.spec.model import Split
from attrspec.store.array_cache import ArrayCache

REPORT = """\
# Kestrel

Sales (in millions):

| Town | Spring | Autumn |
|---|---|---|
| Oslo. Old town | 5 | 6 |
| Bergen | 7 | 8 |

- It is light. It folds in two.
"""


def source(text, **fields):
    return Source("a", text, Row(fields, "a"))


def passages(text, kind="passage", size=None, **fields):
    return list(split([source(text, **fields)], Split(kind=kind, size=size)))


def test_no_passage_cuts_a_row_or_an_item():
    found = [passage.text for passage in passages(REPORT, size=3)]
    assert found[-3:] == ["| Oslo. Old town | 5 | 6 |", "| Bergen | 7 | 8 |", "- It is light. It folds in two."]
    assert "| Oslo. Old town | 5 | 6 |" in [passage.text for passage in passages(REPORT, "sentence")]


def test_json_is_split_between_objects():
    text = json.dumps([{"name": "Ada", "note": "Left. Came back."}, {"name": "Bo", "age": 5}])
    first, second = passages(text, size=2)
    assert [second.text[cell.start : cell.end] for cell in second.blocks()[0].cells] == ["Bo", "5"]
    assert "Left. Came back." in first.text


def test_a_passage_keeps_its_title_headings_and_table_header():
    passage = passages(REPORT, size=3, title="Annual report")[-2]
    (row,) = passage.blocks()
    assert (row.headings, row.caption, row.scale) == (("Annual report", "Kestrel"), "Sales (in millions):", "million")
    assert [(passage.text[cell.start : cell.end], cell.column_headers) for cell in row.cells] == [
        ("7", ("Spring",)),
        ("8", ("Autumn",)),
    ]
    assert passage.context == "Annual report > Kestrel\nSales (in millions):\nIn millions\nSpring | Autumn\nTown"


def test_a_group_keeps_the_blocks_of_each_member():
    members = [source("# One\nFirst.", team="x", title="Notes"), source('{"size": 5}', team="x")]
    (joined,) = group(members, "team")
    assert [(joined.text[block.start : block.end], block.headings) for block in joined.blocks()] == [
        ("One", ("Notes",)),
        ("First.", ("Notes", "One")),
        ('"size": 5', ()),
    ]


def test_a_corpus_on_disk_gives_the_same_blocks_and_context():
    given = [*passages(REPORT, size=3), source("Plain.")]
    stored = StoredCorpus(ArrayCache(None), "", lambda: given, lambda _: None)
    assert [(item.blocks(), item.context) for item in stored.in_order] == [
        (item.blocks(), item.context) for item in given
    ]
    assert sorted(stored.texts_in_context()) == sorted(item.text_in_context for item in given)


def test_bm25_finds_a_passage_by_its_heading():
    corpus = Corpus(passages("# Kestrel\n\nIt weighs 9 kg.\n\n# Heron\n\nIt weighs 9 kg.", "paragraph"))
    assert corpus.sources[inverted_index(corpus).scores("The Heron weighs 9 kg.", "bm25").argmax()].id == "a#4"


def test_an_object_is_a_source():
    record = {"output": "Tromsø", "sources": [{"text": {"city": "Tromsø"}}, {"city": "Tromsø"}]}
    assert sources(run(matching_spec(units="output"), [record])) == [["1", "2"]]
