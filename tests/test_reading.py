"""Records and sources, as people save them."""

import json

import pytest
from conftest import matching_spec, run, sources, write

import attrspec

CSV = 'id,input,output\n007,Where?,"Café, on\nthe left."\nq2,,Second.\n'
ROWS = [{"id": "007", "input": "Where?", "output": "Café, on\nthe left."}, {"id": "q2", "output": "Second."}]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def read(name, content, **records):
    write(name, content)
    write("docs.jsonl", ["text"])
    result = run(matching_spec({"path": "docs.jsonl"}, records={"path": name, **records}, units="output"))
    return [(unit.record, unit.input, unit.text) for unit in result.units]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSONL),
        ("a.JSONL", "\n" + JSONL.replace("\n{", "\r\n\r\n\ufeff{").rstrip()),
        ("a.jsonl", JSONL.encode("utf-16")),
        ("a.json", json.dumps(ROWS, indent=2).encode("utf-8-sig")),
        ("a.json", JSONL),
        ("a.csv", CSV),
        ("a.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        (
            "a.csv",
            "sep=;\nAnswers, May\n\n ID ;Input;OUTPUT;\n" + '007;Where?;"Café, on\nthe left.";\n;;;\nq2;;Second.;\n',
        ),
        ("a.tsv", 'id\tinput\toutput\n007\tWhere?\t"Café, on\nthe left."\nq2\t\tSecond.\n'.encode("utf-16")),
    ],
)
def test_every_form_gives_the_same_records(name, content):
    assert read(name, content) == [("007", "Where?", "Café, on\nthe left."), ("q2", "", "Second.")]


def test_a_code_page_is_read_once_it_is_named():
    with pytest.raises(attrspec.RunError, match=r"(?s)a\.csv:2: the text is not UTF-8.*encoding: cp1252"):
        read("a.csv", CSV.encode("cp1252"))
    assert read("a.csv", CSV.encode("cp1252"), encoding="cp1252") == read("a.csv", CSV)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"output": "a"}\n\n{"output": "b"\n', "a.jsonl:3: not valid JSON"),
        ("a.jsonl", '{"output": "a"}\n[1]\n', "a.jsonl:2: a row is an object"),
        ("a.jsonl", '{"output": "a", "output": "b"}\n', "a.jsonl:1: the field `output` is given twice"),
        ("a.jsonl", '{"output": "a"}\n{"outptu": "b"}\n', "a.jsonl:2: no field `output`; did you mean `outptu`"),
        ("a.jsonl", '{"output": null}\n', "a.jsonl:1: the field `output` is empty"),
        ("a.jsonl", '{"output": ["a", "b"]}\n', "a.jsonl:1: the field `output` is a list"),
        (
            "a.jsonl",
            '{"id": 1, "output": "a"}\n{"id": "1", "output": "b"}\n',
            "a.jsonl:2: .* already used at a.jsonl:1",
        ),
        ("a.jsonl", "[" * 100_000, "a.jsonl:1: the row nests too deeply"),
        ("a.json", '[\n{"output": "a"},\n{"output": "b"}\n{"output": "c"}]', "a.json:4: not valid JSON"),
        ("a.json", '[\n{"output": "a"},\n\n{"other": "b"}]', "a.json:4: no field `output`"),
        ("a.csv", 'id,output\n1,"two\nlines"\n2,a,b\n', "a.csv:4: the row has 3 cells"),
        ("a.csv", "id,output\n1,a\n2\n", "a.csv:3: the row has 1 cells"),
        ("a.csv", 'id,output\n1,"open\n2,b\n', "a.csv:2: not valid CSV"),
        ("a.csv", "step,answer\ninput,X\noutput,X\nx,Y\n", "a.csv:1: no field `output`"),
        ("a.csv", "id,answer\n", "a.csv:1: no field `output`"),
        ("a.csv", "output,output\na,b\n", "a.csv:1: two columns"),
        ("a.xml", "<a/>", "a.xml: cannot read rows"),
    ],
)
def test_a_broken_row_is_named(name, content, message):
    with pytest.raises(attrspec.RunError, match=message):
        read(name, content)


def test_paths_into_rows():
    row = {"meta": {"n": 7}, "turns": [{"q": "first"}, {"q": "last"}], "answers": {"any": {"text": "It."}}}
    fields = {"id": "meta.n", "input": "turns.-1.q", "output": "answers.*.text"}
    assert read("a.jsonl", [row], fields=fields) == [("7", "last", "It.")]


def test_a_chat_gives_its_last_exchange():
    turns = [("system", "Be brief."), ("user", "One?"), ("assistant", "1."), ("user", "Two?")]
    messages = [{"role": role, "content": content} for role, content in turns]
    reply = {"role": "assistant", "content": [{"type": "text", "text": "2."}]}
    assert read("a.jsonl", [{"messages": [*messages, reply]}]) == [("1", "Two?", "2.")]
    with pytest.raises(attrspec.RunError, match="does not end with a reply"):
        read("a.jsonl", [{"messages": messages}])


def test_half_an_emoji_keeps_its_place():
    assert read("a.jsonl", '{"output": "cut \\ud83d here"}\n')[0][2] == "cut \ufffd here"


def found_in(domain, **record):
    return sources(run(matching_spec(domain), [{"output": "needle", **record}]))[0]


@pytest.mark.parametrize(
    ("value", "ids"),
    [
        ("a needle", ["1"]),
        (["hay", "needle"], ["2"]),
        ([{"id": "x", "text": "needle"}, {"text": "needle"}], ["2", "x"]),
        ({"text": "needle"}, ["1"]),
        ([], []),
        (None, []),
    ],
)
def test_what_a_field_may_hold(value, ids):
    assert found_in({"field": "own"}, own=value) == ids


@pytest.mark.parametrize("cell", ['"[""hay"", ""needle""]"', "\"['hay', 'needle']\""])
def test_a_csv_cell_may_hold_a_list(cell):
    write("a.csv", f"output,sources\nneedle,{cell}\n")
    assert sources(run(matching_spec(), "a.csv")) == [["2"]]


def test_a_folder_and_a_glob_give_paths_as_ids():
    for name in ("a.md", "deep/b.txt", ".hidden/c.md", ".DS_Store"):
        write(f"docs/{name}", "needle")
    write("docs/named.md", "---\nid: 007\n---\nneedle")
    write("docs/logo.png", b"\x89PNG")
    assert found_in({"path": "docs"}) == ["007", "a.md", "deep/b.txt"]
    assert found_in({"path": "docs/**/*.txt"}) == ["deep/b.txt"]
    assert "logo.png" in run(matching_spec({"path": "docs"}), [{"output": "a"}]).notes[0]
    write("docs/scan.pdf", b"%PDF")
    with pytest.raises(attrspec.RunError, match=r"scan\.pdf: cannot read sources"):
        found_in({"path": "docs"})


def test_a_missing_file_is_named_at_its_line_in_the_spec():
    write("docs.jsonl", ["a"])
    with pytest.raises(attrspec.RunError, match=r"(?s)spec\.yaml:5: no file.*did you mean `docs\.jsonl`"):
        found_in({"path": "doc.jsonl"})
