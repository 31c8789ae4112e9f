"""Records and sources, as people save them."""

import gzip
import json
from pathlib import Path

import pytest
from conftest import matching_spec, run, sources, write
from hypothesis import given
from hypothesis import strategies as st

import attrspec
from attrspec.data.tables import json_rows
from attrspec.data.values import as_number
from attrspec.files.opening import DataFile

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
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.jsonl", JSONL.encode("utf-16-le")),
        ("a.jsonl.gz", gzip.compress(JSONL.encode(), mtime=0)),
        ("a.json", json.dumps({"args": {"seed": 1}, "shots": [{"n": 1}], "data": ROWS})),
        ("a.json", json.dumps({name: [row.get(name) for row in ROWS] for name in ROWS[0]})),
        ("a.json", json.dumps({name: {"5": ROWS[0][name], "2": ROWS[1].get(name)} for name in ROWS[0]})),
        ("a.csv", CSV),
        ("a.csv", CSV.encode("cp1252")),
        ("a.CSV.GZ", gzip.compress(CSV.encode("cp1252"), mtime=0)),
        ("a.csv", "\n" * 30 + CSV),
        ("a.csv", '"id", "input", "output"\n007, Where?, "Café, on\nthe left."\nq2, , Second.\n'),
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


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It costs £20 or €25 – “at most”."),
        ("cp1252", "Zoë is naïve about São Paulo."),
        ("cp1250", "Bateria działa przez osiem godzin, część dłużej."),
        ("cp1251", "Батарея работает восемь часов."),
        ("cp932", "電池は八時間持ちます。"),
    ],
)
def test_a_code_page_is_read_and_noted(encoding, text):
    write("a.csv", f'input,output\nHow long does the battery last?,"{text}"\n'.encode(encoding))
    write("b.csv", Path("a.csv").read_bytes().replace(b"output", b"text"))
    result = run(matching_spec({"path": "b.csv"}, units="output"), "a.csv")
    assert [entry.quotes for entry in result.units[0].sets["found"]] == [[text]]
    assert "not Unicode" in result.notes[0] and "`a.csv`" in result.notes[0]


@pytest.mark.parametrize(
    ("encoding", "words", "message"),
    [
        ("cp1251", "Батарея работает", "could be `Áàòàðåÿ` in windows-1252 or `Батарея` in windows-1251"),
        ("cp1250", "Michał Wałęsa", "or `Michał` in windows-1250"),
    ],
)
def test_a_code_page_that_is_in_doubt_is_asked_for(encoding, words, message):
    text = "The battery of the lantern lasts for eight hours when it is new.\n" * 9 + f"They said {words}.\n"
    with pytest.raises(attrspec.RunError, match=f"a.txt:10: .*{message}"):
        DataFile.at(write("a.txt", text.encode(encoding)), "", None).text()
    assert DataFile.at(Path("a.txt"), "", encoding).text() == text


@pytest.mark.parametrize("stray", [b"\xe9", b"\x92s", b"\xa0", b"\xff"])
@pytest.mark.parametrize("between", [0, 30_000])
def test_utf_8_with_a_stray_byte_is_refused_at_its_line(stray, between):
    write("a.txt", b"Plain.\nThe caf" + stray + b" is shut.\n" + b"It is plain.\n" * between + "It’s fine.".encode())
    with pytest.raises(attrspec.RunError, match=r"a\.txt:2: the text is not UTF-8"):
        DataFile.at(Path("a.txt"), "", None).text()


def test_an_error_lists_only_the_fields_that_the_user_gave():
    spec = matching_spec({"field": "hits"}, records={"fields": {"output": "answer"}})
    with pytest.raises(attrspec.RunError, match=r"its fields are `answer`, `n`(?!,)"):
        run(spec, [{"answer": "a", "n": 1}])


def test_a_named_code_page_is_used():
    assert read("a.csv", CSV.encode("cp850"), encoding="cp850") == read("a.csv", CSV)
    with pytest.raises(attrspec.RunError, match=r"a\.csv:2: the text is not UTF-8"):
        read("a.csv", CSV.encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_stand_far_into_a_file(encoding):
    text = "It is plain.\n" * 30_000 + "The café is on the left.\n"
    assert DataFile.at(write("a.txt", text.encode(encoding)), "", None).text() == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert DataFile.at(write("a.txt", text), "", None).text() == text


_VALUES = st.recursive(st.text(max_size=9) | st.integers() | st.none(), lambda inner: st.lists(inner, max_size=3))


@given(st.lists(st.dictionaries(st.text(max_size=3), _VALUES, max_size=3), max_size=4), st.integers(1, 9))
def test_json_read_in_pieces_is_what_it_is_whole(rows, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_rows, "_CHUNK", size)
        file = DataFile.at(write("a.json", json.dumps(rows, indent=size % 2 or None)), "", None)
        assert [row.data for row in json_rows.read_json(file, ["text"])] == rows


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
        ("a.json", '[{"output": "a"}, {"other": "b"}]', "a.json:1, row 2: no field `output`"),
        ("a.json", '[{"output": "a"},\n]', "(?s)a.json:2: not valid JSON at column 1.*commas after a last item"),
        ("a.json", '[{"output": "a"}', "a.json:1: not valid JSON at column 17"),
        ("a.json", '{"dev": [{"output": "a"}], "test": [{"output": "b"}]}', "rows under each of `dev`, `test`"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode(), mtime=0)[:-12], "a.jsonl.gz: cannot read the file as gzip"),
        ("a.jsonl.gz", JSONL, "a.jsonl.gz: cannot read the file as gzip"),
        ("a.parquet", CSV, "a.parquet: cannot read the file as Parquet"),
        ("a.xlsx", CSV, "a.xlsx: cannot read the file as a workbook"),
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


@pytest.mark.parametrize("cell", ['"[""hay"", ""needle""]"', "\"['hay', 'needle']\"", "\"['hay'\n 'needle']\""])
def test_a_csv_cell_may_hold_a_list(cell):
    write("a.csv", f"output,sources\nneedle,{cell}\n")
    assert sources(run(matching_spec(), "a.csv")) == [["2"]]


def test_a_folder_and_a_glob_give_paths_as_ids():
    for name in ("a.md", "deep/b.txt", ".hidden/c.md", ".DS_Store", "~$open.docx"):
        write(f"docs/{name}", "needle")
    write("docs/named.md", "---\nid: 007\n---\nneedle")
    write("docs/logo.png", b"\x89PNG")
    assert found_in({"path": "docs"}) == ["007", "a.md", "deep/b.txt"]
    assert found_in({"path": "docs/**/*.txt"}) == ["deep/b.txt"]
    assert "logo.png" in run(matching_spec({"path": "docs"}), [{"output": "a"}]).notes[0]


def test_a_missing_file_is_named_at_its_line_in_the_spec():
    write("docs.jsonl", ["a"])
    with pytest.raises(attrspec.RunError, match=r"(?s)spec\.yaml:5: no file.*did you mean `docs\.jsonl`"):
        found_in({"path": "doc.jsonl"})


def test_a_list_that_numpy_shortened_is_refused():
    write("a.csv", "output,sources\nneedle,['a' 'b' ... 'y' 'z']\n")
    with pytest.raises(attrspec.RunError, match=r"a.csv:2: .*shortened"):
        run(matching_spec(), "a.csv")


PASSAGES = ["It's hay.", 'A "needle", nan.']


@pytest.mark.parametrize("ending", ["csv", "json", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize(
    ("row", "fields", "field"),
    [
        ({"question": "Q?", "answer": "needle", "contexts": PASSAGES}, ("question", "answer"), "contexts"),
        (
            {"user_input": "Q?", "response": "needle", "retrieved_contexts": PASSAGES},
            ("user_input", "response"),
            "retrieved_contexts",
        ),
        (
            {"question": "Q?", "output": "needle", "docs": [{"title": "T", "text": text} for text in PASSAGES]},
            ("question", "output"),
            "docs",
        ),
    ],
    ids=["old Ragas", "Ragas", "ALCE"],
)
def test_the_layouts_of_other_tools_as_pandas_saves_them(row, fields, field, ending):
    import pandas

    pandas.DataFrame([row]).to_parquet("a.parquet")
    # From Parquet, as from a data set on the hub, a list comes back as an array.
    frame = pandas.read_parquet("a.parquet")
    frame.to_csv("a.csv")
    frame.to_json("a.json")
    frame.to_json("a.jsonl", orient="records", lines=True)
    pandas.DataFrame([row]).to_excel("a.xlsx")
    spec = matching_spec({"field": field}, records={"fields": {"input": fields[0], "output": fields[1]}})
    for records in (f"a.{ending}", frame.to_dict("records")):
        (unit,) = run(spec, records).units
        assert (unit.input, [(entry.source, entry.source_text) for entry in unit.sets["found"]]) == (
            "Q?",
            [("2", PASSAGES[1])],
        )


@pytest.mark.parametrize(
    "chat",
    [
        [{"from": "human", "value": "Q?"}, {"from": "gpt", "value": "A."}],
        [{"type": "human", "content": "Q?"}, {"type": "ai", "content": "A."}],
        [{"role": "user", "parts": [{"text": "Q?"}]}, {"role": "model", "parts": [{"text": "A."}]}],
    ],
    ids=["ShareGPT", "Ragas", "Gemini"],
)
def test_the_chats_of_other_tools(chat):
    assert read("a.jsonl", [{"turns": chat}], fields={"output": "turns"}) == [("1", "Q?", "A.")]


def dated(date, time="2024-01-15", formats=None, record_formats=None):
    write("docs.csv", f'id,text,Date,stars\na,needle,{date},"1,250"\n')
    domain = {"path": "docs.csv", "as_of": "date", "formats": formats or {}}
    records = {"fields": {"time": "asked"}, "formats": record_formats or {}}
    return sources(run(matching_spec(domain, records=records), [{"output": "needle", "asked": time}]))[0]


def test_formats_say_which_date_is_meant():
    with pytest.raises(attrspec.RunError, match=r"docs.csv:2: the field `date` is `01/02/2024`.*`day_first`"):
        dated("01/02/2024")
    assert dated("01/02/2024", formats={"date": "day_first"}) == []
    assert dated("01/02/24 10:00", formats={"date": "month_first"}) == ["a"]
    assert dated("24/01/02", formats={"date": "year_first"}) == ["a"]
    assert dated("2024/01/02", formats={"date": "day_first"}) == ["a"]
    for name in ("time", "asked"):
        assert dated("2024-01-15", "01/02/2024", record_formats={name: "day_first"}) == ["a"]
        assert dated("2024-01-15", "01/02/2024", record_formats={name: "month_first"}) == []
    with pytest.raises(attrspec.RunError, match=r"docs.csv:2: .* is `05/13/2024`, whose day does not come first"):
        dated("05/13/2024", formats={"date": "day_first"})
    with pytest.raises(attrspec.RunError, match=r"docs.csv:2: the field `date` is empty"):
        dated("", formats={"date": "day_first"})


def test_formats_say_which_number_is_meant():
    write("docs.csv", 'id,text,stars\na,needle,"1,250"\n')
    domain = {"path": "docs.csv", "where": "source.stars > 2"}
    with pytest.raises(attrspec.RunError, match=r"docs.csv:2: the field `stars` is `1,250`.*`decimal_comma`"):
        found_in(domain)
    assert found_in(domain | {"formats": {"stars": "decimal_point"}}) == ["a"]
    assert found_in(domain | {"formats": {"stars": "decimal_comma"}}) == []
    write("docs.csv", "id,text,stars\na,needle,1.5\n")
    with pytest.raises(attrspec.RunError, match=r"is `1.5`, not a number like 1.234,5"):
        found_in(domain | {"formats": {"stars": "decimal_comma"}})


@pytest.mark.parametrize("text", ["1250.5", "1,250.5", "1.250,5", "1\xa0250,5", "1'250.5", "１２５０．５"])
def test_spellings_of_one_number(text):
    assert as_number(text) == 1250.5
