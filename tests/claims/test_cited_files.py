"""Citations of documents in a folder: by name, by page and by a list's numbers."""

import gzip

import pytest
from conftest import matching_spec, run, sources, write
from documents.pdf_files import pdf, printed

import attrspec
from attrspec.claims.plain import plain_text
from attrspec.data.tables.reading import TABLE_READERS
from attrspec.documents.reading import DOCUMENT_READERS

TERMS = "legal/Terms and Conditions.md"


@pytest.fixture(autouse=True)
def folder(own_folder):
    pdf(printed("Ice is cold."), printed("Fire is hot."), printed("Snow is white."), name="docs/manual.pdf")
    for name in (TERMS, "sub/faq.html", "oven/guide.txt", "fridge/guide.txt", "cafe\u0301.txt"):
        write(f"docs/{name}", "Ice is cold.")


def cited(output, files=None, **domain):
    domain |= {"path": "docs"} | ({} if files is None else {"references": "files"})
    return run(matching_spec(domain, {"evaluator": "cited"}), [{"output": output, "files": files}])


@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        *(
            (marker, ["manual.pdf"])
            for marker in (
                *("[manual.pdf]", "[Manual.PDF]", "[manual]", "(manual.pdf)", "(manual.pdf, p. 3)", "(Manual, p. 3)"),
                *("(see manual.pdf, page 3)", "(Source: manual.pdf)", "[Source: manual.pdf, pages 1, 2]"),
                *("[manual.pdf p3]", "[manual.pdf#page=2]", "[manual.pdf (p. 2)]", "[manual.pdf - section 4.1]"),
                *("[/srv/kb/manual.pdf]", r"[C:\kb\manual.pdf]", "([the manual](https://a.org/kb/manual.pdf?v=2))"),
            )
        ),
        *((marker, ["sub/faq.html"]) for marker in ("[faq.html]", "[sub/faq.html]", "【4:0†faq.html】")),
        *((f"[{name}]", [TERMS]) for name in ("Terms and Conditions.md", "Source: Terms and Conditions.md, p. 2")),
        ("[1](https://a.org/Terms%20and%20Conditions.md)", [TERMS]),
        ("[oven/guide.txt]", ["oven/guide.txt"]),
        ("[Source: manual.pdf, Error codes]", ["manual.pdf"]),
        ("[café.txt]", ["cafe\u0301.txt"]),
        ("[manual.pdf, sub/faq.html]", ["manual.pdf", "sub/faq.html"]),
        ("(manual.pdf, p. 1; Terms and Conditions.md)", [TERMS, "manual.pdf"]),
    ],
)
def test_a_file_by_its_name(marker, expected):
    result = cited(f"Ice is cold {marker}. Fire is hot.")
    assert (sources(result), result.findings) == ([expected, []], [])
    assert [unit.claim for unit in result.units] == ["Ice is cold.", "Fire is hot."]


def test_a_compressed_file_by_the_name_of_its_document():
    write("docs/notes.txt.gz", gzip.compress(b"Ice is cold."))
    assert sources(cited("Ice is cold [notes.txt]. So [notes]. So [notes.txt.gz].")) == [["notes.txt.gz"]] * 3


@pytest.mark.parametrize(
    "ending", [" Source: manual.pdf, p. 1", "\nSource: manual.pdf (page 1)", "\n\n**Source:** manual.pdf"]
)
def test_a_file_after_the_word_source(ending):
    result = cited(f"Ice is cold.{ending}")
    assert (sources(result), result.units[0].claim) == ([["manual.pdf"]], "Ice is cold.")


@pytest.mark.parametrize("marker", ["(a.pdf, p. 3)", "(User Guide.pdf)", "[User Guide.pdf]", "(Source: NASA)"])
def test_a_claim_loses_such_a_marker_also_where_nothing_audits_it(marker):
    assert plain_text(f"Ice is cold {marker}.") == "Ice is cold."


@pytest.mark.parametrize(
    "aside", ["(notes.txt)", "(attach it as invoice.pdf)", "(see p. 3)", "(Smith, p. 3)", "(manual)", "(`manual.pdf`)"]
)
def test_round_brackets_that_cite_nothing(aside):
    (unit,) = cited(f"Save the file {aside}.").units
    assert (unit.citations, aside.replace("`", "") in unit.claim) == ((), True)


@pytest.mark.parametrize(
    ("output", "files", "hint"),
    [
        ("So [guide.txt].", None, "it could be any of `fridge/guide.txt`, `oven/guide.txt`"),
        ("So [other/faq.html].", None, "did it mean `sub/faq.html`?"),
        ("So [manuals.pdf].", None, "did it mean `manual.pdf`?"),
        ("So (Made Up.pdf).", None, ""),
        ("So (manual.pdf, p. 9).", None, "`manual.pdf` has no text on page 9"),
        ("So [1].", None, "files have no numbers; name the field that lists them as the domain's `references`"),
        ("So [2].", ["manual.pdf"], ""),
        ("So [1].", [], ""),
        ("So [1].", ["Very old manual.pdf"], "1 stands for `Very old manual.pdf`"),
        ("So [1].\n\nSources:\n[1] gone.pdf", ["manual.pdf"], "1 stands for `gone.pdf`"),
    ],
)
def test_a_marker_that_names_no_file_says_why(output, files, hint):
    result = cited(output, files)
    assert [(citation.status, citation.hint) for citation in result.units[0].citations] == [("unknown", hint)]
    assert any(note.endswith(hint) for note in result.notes)


@pytest.mark.parametrize(
    "files",
    [
        ["manual.pdf", "oven/guide.txt"],
        "manual.pdf; oven/guide.txt",
        "manual.pdf, p. 3, oven/guide.txt",
        "manual.pdf\n/srv/docs/oven/guide.txt",
        [{"file": "manual.pdf"}, {"id": 81, "metadata": {"source": "docs/oven/guide.txt"}}],
    ],
)
def test_a_record_lists_what_its_numbers_stand_for(files):
    result = cited("Ice is cold [2]. Fire is hot [doc1]. Snow is white [guide.txt]. Rain is wet [1-2].", files)
    assert sources(result) == [["oven/guide.txt"], ["manual.pdf"], ["oven/guide.txt"], ["manual.pdf", "oven/guide.txt"]]


def test_a_list_that_names_nothing_is_an_error():
    with pytest.raises(attrspec.RunError, match="record 1: the field `files` has an object with no `file`"):
        cited("So [1].", [{"score": 1}])


@pytest.mark.parametrize(
    "listed",
    [
        "Sources:\n[1] faq.html\n[2] Terms and Conditions.md, page 2",
        "References:\n1. **faq.html**: on ice\n2. Terms and Conditions.md",
        "[^1]: See sub/faq.html.\n[^2]: [Terms](https://a.org/Terms%20and%20Conditions.md)",
    ],
)
def test_an_output_lists_what_its_numbers_stand_for(listed):
    result = cited(f"Ice is cold [2]. Fire is hot [1].\n\n{listed}", ["manual.pdf", "manual.pdf"])
    assert sources(result) == [[TERMS], ["sub/faq.html"]]


def test_files_that_are_named_by_numbers():
    for number in (2, 10):
        write(f"docs/{number}.txt", "Ice is cold.")
    assert sources(cited("So [2]. Thus [10].")) == [["2.txt"], ["10.txt"]]


@pytest.mark.parametrize(
    ("output", "passages"),
    [
        ("So [manual.pdf].", [1, 2, 3]),
        ("So (manual.pdf, p. 2).", [2]),
        ("So [manual.pdf, pp. 2-3].", [2, 3]),
        ("So [1, pages 1 and 3].", [1, 3]),
        ("So ([manual](manual.pdf#page=3)).", [3]),
        ("So [1].\n\nSources:\n[1] manual.pdf (p. 2)", [2]),
    ],
)
def test_a_page_narrows_a_citation_to_its_passages(output, passages):
    assert sources(cited(output, ["manual.pdf"], split="sentence")) == [[f"manual.pdf#{number}" for number in passages]]


def test_a_cited_document_counts_once_however_it_is_split():
    expected = {"count(found)": 4, "count(found - quoted)": 2, "precision(found)": 0.5}
    cited = {"evaluator": "cited", "oracle": "exact_match"}
    spec = matching_spec({"path": "docs", "split": "sentence"}, cited, require=[f"{name} >= 0.1" for name in expected])
    spec["attributions"]["quoted"] = {"domain": "docs", "evaluator": "exact_match"}
    outputs = ["Fire is hot [manual.pdf].", "Fire is hot [manual.pdf, p. 2].", "Fire is hot [manual.pdf, p. 3]."]
    result = run(spec, [{"output": output} for output in [*outputs, "Rain is wet [manual.pdf]."]])
    assert {name: result.properties[name] for name in expected} == expected


def test_a_sample_takes_all_passages_of_a_cited_document():
    cited = {"evaluator": "cited", "oracle": {"kind": "exact_match", "sample": 90}}
    spec = matching_spec({"path": "docs", "split": "sentence"}, cited, require="precision(found) >= 0.8")
    result = run(spec, [{"output": "Fire is hot [manual.pdf]."}] * 100)
    assert (result.verdict, result.properties["precision(found)"]) == ("pass", 1)


@pytest.mark.parametrize("extension", sorted({*DOCUMENT_READERS, *TABLE_READERS} - {"", ".text"}))
@pytest.mark.parametrize("template", ["Ice is cold ({}).", "Ice is cold [2].\n\n[2] {}"])
def test_a_file_of_any_readable_format_can_be_cited_by_name(template, extension):
    name = f"talk{extension}"
    sources = [{"id": name, "text": "Ice."}, {"id": "other", "text": "Fire."}]
    spec = matching_spec({"field": "sources"}, {"evaluator": "cited"})
    (unit,) = run(spec, [{"output": template.format(name), "sources": sources}]).units
    assert [entry.source for entry in unit.sets["found"]] == [name]
