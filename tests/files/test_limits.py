"""What is too large or too deep is refused, and what fuzzing found."""

import gzip
import subprocess
import sys
import zipfile

import pikepdf
import pyarrow
import pyarrow.parquet
import pytest
from conftest import matching_spec, run, write

import attrspec
from attrspec.files import limits

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 20))
LONG_TEXTS = f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 10_000}]\n"
# The caps end the process that passes them, so that a refusal which comes late is none.
CAPPED = """
import pathlib, resource, time
import attrspec.api, attrspec.syntax.yaml_reader
from attrspec.files.opening import DataFile
from attrspec.documents.reading import front_matter

seconds = int(time.process_time()) + 2
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
resource.setrlimit(resource.RLIMIT_AS, (300_000_000, 300_000_000))
for path in pathlib.Path("bombs").iterdir():
    print(attrspec.check(path)[0].message)
    try:
        front_matter(f"---\\n{path.read_text()}---\\n", DataFile.at(path, "", None))
    except attrspec.RunError as error:
        print(error.message)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it needs RLIMIT_AS")
def test_an_alias_bomb_is_refused_under_a_cap_on_memory_and_time():
    for number, text in enumerate((BOMB, MERGES, LONG_TEXTS)):
        write(f"bombs/{number}.yaml", text)
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, check=True)
    refused = [line.partition(" expands to more than ")[0] for line in done.stdout.splitlines()]
    assert refused == ["the spec", "the front matter"] * 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "# a\n" * 100_000, "more than 250,000 bytes"),
        ("a.yaml", "a: &a [*a]", "nests deeper than 32"),
        ("a.yaml", f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a{']' * 20}", "nests deeper than 32"),
        ("a.yaml", f"require: '{'(' * 60_000}'", "expression has more than 50,000 characters"),
        ("a.yaml", "require:\n" + "- a > 1\n" * 1001, "at most 1,000 entries"),
        ("a.attr", f"require {'(' * 60_000}", "statement has more than 50,000 characters"),
        ("a.attr", 'name "' + '\\"' * 100_000, "statement has more than 50,000 characters"),
        ("a.attr", f"set a{'.a' * 5000} = 1", "nests deeper than 32"),
        ("a.attr", "x\n" * 100_000, "after 100 errors"),
    ],
    ids=range(9),
)
def test_a_spec_past_a_limit(name, text, message):
    assert any(message in found.message for found in attrspec.check(write(name, text)))


def test_aliases_in_moderation_are_read():
    write("docs/a.md", "---\nauthors: &all [Ada]\neditors: *all\n---\nneedle")
    result = run(matching_spec({"path": "docs", "group_by": "editors"}), [{"output": "needle"}])
    assert result.units[0].sources(["found"]) == ["Ada"]


def nested(depth):
    return '{"output": "a", "sources": [], "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_how_deep_a_row_may_be(name):
    assert run(matching_spec(), write(name, nested(100))).records == 1
    with pytest.raises(attrspec.RunError, match=f"{name}:1: the row nests too deeply"):
        run(matching_spec(), write(name, nested(101)))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", None])
def test_how_long_a_number_may_be(name):
    records = write(name, f'{{"output": {"9" * 4301}}}') if name else [{"output": 10**4300}]
    with pytest.raises(attrspec.RunError, match="1: a number has more than 4,300 digits"):
        run(matching_spec(), records)


def test_a_record_that_holds_itself():
    record = {"output": "a"}
    record["sources"] = [record, record]
    with pytest.raises(attrspec.RunError, match="record 1: the row nests too deeply"):
        run(matching_spec(), [record])


@pytest.mark.parametrize(
    ("name", "form", "message"),
    [
        ("a.jsonl", '"a"\n"{}"\n', "a.jsonl:2: the line"),
        ("a.json", '["a",\n"{}"]', "a.json:2: the row"),
        ("a.csv", "text\n{}\n", "a.csv:2: the line"),
        ("a.md", "{}", "a.md: the document"),
    ],
)
def test_how_long_a_row_or_a_document_may_be(name, form, message, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW", 1000)
    monkeypatch.setattr(limits, "MAX_DOCUMENT", 1000)
    write(name, form.format("x" * 1001))
    with pytest.raises(attrspec.RunError, match=f"{message} has more than 1,000 characters"):
        run(matching_spec({"path": name}), [{"output": "a"}])


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.docx", "a.xlsx", "a.parquet"])
def test_a_file_that_unpacks_too_far(name, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BELOW", 10**6)
    filling = b"\n" * 2_000_000
    write("a.jsonl.gz", gzip.compress(filling))
    pyarrow.parquet.write_table(pyarrow.table({"text": [filling]}), "a.parquet", compression="zstd")
    if name.endswith("x"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("[Content_Types].xml", filling)
    with pytest.raises(attrspec.RunError, match=f"{name}: the file unpacks to over 1 MB, and over 200 times its size"):
        run(matching_spec({"path": name}), [{"output": "a"}])


@pytest.mark.parametrize("sizes", [[2_000_000], [600_000, 600_000]])
@pytest.mark.parametrize("encryption", [None, pikepdf.Encryption(owner="secret", user="")], ids=["plain", "encrypted"])
def test_a_pdf_that_unpacks_too_far(sizes, encryption, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BELOW", 10**6)
    with pikepdf.new() as pdf:
        for size in sizes:
            pdf.add_blank_page().Contents = pdf.make_stream(b" " * size)
        pdf.save("a.pdf", encryption=encryption)
    with pytest.raises(attrspec.RunError, match=r"a\.pdf: the file unpacks to over 1 MB"):
        run(matching_spec({"path": "a.pdf"}), [{"output": "a"}])


def test_a_long_run_of_symbols_within_a_window():
    """Fuzzing found this to take quadratic time, which at this size is minutes."""
    word = "b" + "\x0e" * 100_000 + "uilt"
    record = {"output": f"({word}).", "sources": [f"It was {word} well."]}
    assert run(matching_spec(units="window"), [record]).units[0].sets["found"][0].quotes == [word]
