"""Quote marks in TSV and CSV files lose no rows."""

import csv
import io

import pytest
from conftest import write
from hypothesis import given
from hypothesis import strategies as st

from attrspec.data.tables.reading import read_table
from attrspec.errors import RunError
from attrspec.files.opening import DataFile


def outputs(name, text):
    return [row.data["output"] for row in read_table(DataFile.at(write(name, text), name, None), ["output"])]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Never closed', "second", "third"],
        ['"Hello," she said', "second"],
        ['"Open', "second", 'a 5" pipe'],
        ['"Open', "second", 'closed"', 'a 5" pipe'],
        ['"Whole"', 'he said "no"'],
        ["one, two", '"three'],
    ],
)
def test_a_quote_mark_in_a_plain_tsv_is_text(texts):
    assert outputs("a.tsv", "id\toutput\n" + "".join(f"{id}\t{text}\n" for id, text in enumerate(texts))) == texts
    assert outputs("a.tsv", "output\tid\n" + "".join(f"{text}\t{id}\n" for id, text in enumerate(texts))) == texts
    assert outputs("a.tsv", "output\n" + "\n".join(texts)) == texts


@given(
    st.lists(st.text('a ,"\n').map("x{}".format) | st.just('"a"\tb'), min_size=1),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_a_tsv_with_quoted_cells_is_read_as_it_was_written(texts, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter="\t", quoting=quoting).writerows([("id", "output"), *enumerate(texts)])
    assert outputs("a.tsv", file.getvalue()) == texts


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", 'id\toutput\nx\tfirst\ny\t"Open\nz\tclosed"\n', "a.tsv:3: a quote mark here may open"),
        ("a.csv", 'id,output\nq1,first\nq2,"Open\nq3,b\nq4,closed"\n', "a.csv:3: a quote mark here may open"),
        ("a.csv", 'id,output\n1,first\n2,"Open\n3,"b"\n', "a.csv:3: not valid CSV"),
        ("a.tsv", 'id\toutput\n1\t"a\nb"\n2\t"Cut sho', "a.tsv:4: not valid CSV"),
    ],
)
def test_a_quote_that_may_hide_rows_stops_the_run_at_its_line(name, text, message):
    with pytest.raises(RunError, match=message):
        outputs(name, text)


def test_a_csv_cell_of_several_lines_may_have_commas():
    assert outputs("a.csv", 'id,output\n1,"Hello\nWell, yes"\n') == ["Hello\nWell, yes"]
