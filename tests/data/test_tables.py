"""Parquet files and workbooks."""

import json
import re
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from conftest import matching_spec, run, sources

import attrspec
from attrspec.data.tables.reading import read_table
from attrspec.data.values import as_time
from attrspec.files.listing import list_files


def rows(path):
    (file,) = list_files(Path(), path, None, None).files
    return list(read_table(file, ["text"]))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for line in lines:
            sheet.append(line)
    book.save("a.xlsx")


def test_parquet_gives_what_json_would_hold():
    moment = datetime(2024, 5, 13, 9, tzinfo=UTC)
    columns = {
        "text": pyarrow.array([b"caf\xc3\xa9"]),
        "kind": pyarrow.array(["a"]).dictionary_encode(),
        "score": pyarrow.array([0.1], pyarrow.float32()),
        "price": [Decimal("1.250")],
        "meta": [{"day": date(2024, 5, 13), "tags": ["x"]}],
        "map": pyarrow.array([[("k", 1)]], pyarrow.map_(pyarrow.string(), pyarrow.int8())),
        "time": pyarrow.array([moment], pyarrow.timestamp("ns", "Europe/Paris")),
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "a.parquet")
    (row,) = rows("a.parquet")
    data = json.loads(json.dumps(row.data))
    assert as_time(data.pop("time")) == moment.timestamp()
    meta = {"day": "2024-05-13", "tags": ["x"]}
    assert data == {"text": "café", "kind": "a", "score": 0.1, "price": "1.250", "meta": meta, "map": {"k": 1}}


def test_a_parquet_row_is_named_by_its_number():
    ids = [*map(float, range(300)), 7.0]
    pyarrow.parquet.write_table(pyarrow.table({"id": ids, "output": ["a"] * len(ids)}), "a.parquet")
    with pytest.raises(attrspec.RunError, match=r"a.parquet, row 301: the id `7` is already used at a.parquet, row 8"):
        run(matching_spec(), "a.parquet")


def test_a_sheet_as_people_lay_it_out():
    lines = [[None, "007", "a", date(2024, 5, 13)], [], [None, 7, 1.5, "#N/A"], [None, 10**15, True, None]]
    workbook(May=[[], [None, "Passages of May"], [], [None, "ID", "Text", "date"], *lines])
    assert [(row.place, *row.data.values()) for row in rows("a.xlsx")] == [
        ("a.xlsx#May:5", "007", "a", "2024-05-13"),
        ("a.xlsx#May:7", 7, 1.5, "#N/A"),
        ("a.xlsx#May:8", 10**15, True, ""),
    ]


def test_a_number_that_its_format_pads_keeps_its_zeros():
    workbook(May=[[], [None, "text", "id", "n"], [None, "a", 7, 7], [None, "b", 1234, 2.5]])
    book = openpyxl.load_workbook("a.xlsx")
    for cell in ("C3", "C4", "D4"):
        book["May"][cell].number_format = "000"
    book.save("a.xlsx")
    assert [(row.data["id"], row.data["n"]) for row in rows("a.xlsx")] == [("007", 7), ("1234", 2.5)]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("><f>1-1</f><v/>", None),
        ("><f>1-1</f><v>0</v>", None),
        ("><f>1+1</f><v>2</v>", 2),
        (' t="str"><f>""</f><v/>', ""),
    ],
)
def test_a_formula_needs_its_result(cell, value):
    workbook(May=[["text", "n"], ["a", "=1"]])
    with zipfile.ZipFile("a.xlsx") as old, zipfile.ZipFile("b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub('<c r="B2".*?</c>', f'<c r="B2"{cell}</c>', old.read(name).decode()))
    if value is None:
        with pytest.raises(attrspec.RunError, match=r"b\.xlsx#May:2: the formula in cell B2 was never computed"):
            rows("b.xlsx")
    else:
        assert rows("b.xlsx")[0].data["n"] == value


def test_a_stray_cell_far_from_the_table():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD100000"] = "text", "x"
    book.save("a.xlsx")
    with pytest.raises(attrspec.RunError, match=r"a\.xlsx: a sheet is too large"):
        rows("a.xlsx")


def test_no_sheet_is_left_out_in_silence():
    tables = {name: [["id", "text"], [name, "needle"]] for name in ("May", "June", "hidden")}
    workbook(About=[["Read me first"]], Empty=[], **tables)
    result = run(matching_spec({"path": "a.xlsx"}), [{"output": "needle"}])
    assert sources(result) == [["June", "May"]]
    assert [note.rpartition(": ")[2] for note in result.notes] == ["About, hidden)`", "May, June`"]
    assert sources(run(matching_spec({"path": "a.xlsx#hidden"}), [{"output": "needle"}])) == [["hidden"]]
    with pytest.raises(attrspec.RunError, match=r"(?s)no sheet `Jun`.*did you mean `June`"):
        rows("a.xlsx#Jun")
    with pytest.raises(attrspec.RunError, match="no field `text` on any visible sheet: `About` has `Read me first`"):
        rows("a.xlsx#About")


def test_records_sources_and_labels_from_one_workbook():
    workbook(
        answers=[["id", "output"], [7, "needle"]],
        passages=[["id", "text"], ["007", "needle"], [7, "a needle"]],
        labels=[["record", "source", "label"], [7, "007", True], [7, 7, False]],
    )
    oracle = {"oracle": {"kind": "labels", "path": "a.xlsx"}}
    result = run(matching_spec({"path": "a.xlsx"}, oracle, records={"path": "a.xlsx"}, require="precision(found) > 0"))
    assert {entry.source: entry.details["valid"] for entry in result.units[0].sets["found"]} == {
        "007": True,
        "7": False,
    }
