"""PDF documents."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import matching_spec, read_jsonl, run, write

import attrspec
from attrspec.cli.main import commands
from attrspec.data.rows import Row
from attrspec.data.sources import Source, group, split
from attrspec.documents.document import page_numbers
from attrspec.documents.reading import read_document
from attrspec.files.opening import DataFile
from attrspec.spec.model import Split
from attrspec.text.segmentation import sentences

SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def printed(*lines, top=700, size=11):
    return f"BT /F {size} Tf 14 TL 72 {top} Td " + " T* ".join(f"({line}) Tj" for line in lines) + " ET "


def pdf(*pages, name="a.pdf", notes=""):
    """Each page is a content stream. `notes` is that of a form field on the first."""
    font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    box = "[0 0 600 800]"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /Subtype /Form /BBox {box} {font} /Length {len(notes)} >> stream\n{notes}\nendstream",
    ]
    for page in pages:
        field = f"/Annots [<< /Subtype /Widget /Rect {box} /AP << /N 3 0 R >> >>]" if notes else ""
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox {box} {font} {field} /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(page)} >> stream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj {content} endobj\n" for number, content in enumerate(objects, 1))
    return write(name, f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>\n%%EOF")


def text_of(path):
    return read_document(DataFile.at(Path(path), "", None)).text


def manual():
    first = printed("Care", top=730, size=18) + printed(
        "The battery has a war-", "ranty of two years. It is a well-", "known fact that cold air drains the"
    )
    second = printed("cells in a week. Store it indoors.", "", "Returns are free.")
    pages = [first, second, printed("The kiln opens in May.")]
    margins = [printed("Acme manual", top=780) + printed(number, top=30) for number in (1, 2, 3)]
    return pdf(*(margin + page for margin, page in zip(margins, pages, strict=True)))


CLAIMS = {
    "The battery has a warranty of two years.": [1],
    "It is a well-known fact that cold air drains the cells in a week.": [1, 2],
    "Returns are free.": [2],
    "The kiln opens in May.": [3],
}


def test_hyphens_wraps_and_running_heads_break_no_sentence():
    text = text_of(manual())
    found = [" ".join(text[start:end].split()) for start, end in sentences(text)]
    assert {"Care", *CLAIMS} <= set(found)
    assert (found.count("Acme manual"), re.findall(r"\d", text)) == (3, ["1", "2", "3"])


def test_pages_that_start_alike_have_no_running_head():
    pages = [
        printed(f"Invoice {number} was paid by", f"{name} in", "2024.") for number, name in enumerate(["Ada", "Bo"])
    ]
    assert text_of(pdf(*pages)) == "Invoice 0 was paid by\nAda in\n2024.\n\nInvoice 1 was paid by\nBo in\n2024."


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["a zorb-", "ling sat"], "a zorbling sat"),
        (["a non-profit is a non-", "profit"], "a non-profit is a non-profit"),
        (["the COVID-", "19 and Anglo-", "Saxon"], "the COVID-19 and Anglo-Saxon"),
        (["both pre-", "and post-war"], "both pre-\nand post-war"),
        (["by AC/", "DC"], "by AC/DC"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(lines, text):
    assert text_of(pdf(printed(*lines))) == text


@pytest.mark.parametrize("split", [False, "sentence", "paragraph", 30])
def test_evidence_gives_its_pages(split):
    result = run(matching_spec({"path": str(manual()), "split": split}), [{"output": claim} for claim in CLAIMS])
    assert [[entry.pages for entry in unit.sets["found"]] for unit in result.units] == [
        [value] for value in CLAIMS.values()
    ]


def test_a_group_keeps_the_pages_of_its_members():
    write("docs/a.txt", "Before.")
    pdf(printed("One."), printed("Two."), name="docs/b.pdf")
    members = [
        Source(name, text, Row({"kind": "all"}, ""), pages=pages)
        for name in ("docs/a.txt", "docs/b.pdf", "docs/a.txt")
        for text, _, pages, *_ in [read_document(DataFile.at(Path(name), "", None))]
    ]
    (joined,) = group(members, "kind")
    assert [page_numbers(joined.pages, [span]) for span in sentences(joined.text)] == [[], [1], [2], []]


def test_pages_stand_in_the_terminal_and_the_result():
    write("records.jsonl", [{"output": list(CLAIMS)[1]}])
    write("spec.yaml", matching_spec({"path": str(manual())}, records={"path": "records.jsonl"}))
    assert "a.pdf p. 1, 2 " in CliRunner().invoke(commands, ["run", "spec.yaml", "--out", "out"]).stdout
    assert read_jsonl("out/attributions.jsonl")[0]["sets"]["found"][0]["pages"] == [1, 2]
    assert re.search(r'"pages": ?"1, 2"', Path("out/report.html").read_text("utf-8"))


def test_a_scan_is_named():
    pdf(printed("needle"), SCAN, "", SCAN + " " + printed("Scanned 4 May"), printed("needle"), name="docs/a.pdf")
    result = run(matching_spec({"path": "docs"}), [{"output": "needle"}])
    assert result.units[0].sets["found"][0].pages == [1, 5]
    assert re.fullmatch(r"pages that are only a scan .*: `a.pdf p. 2, 4`", result.notes[0])
    pdf(SCAN, name="docs/b.pdf")
    with pytest.raises(attrspec.RunError, match=r"b\.pdf: the PDF has no text"):
        run(matching_spec({"path": "docs"}), [{"output": "needle"}])


def test_what_was_typed_into_a_form_is_read():
    assert text_of(pdf(printed("Name:"), notes=printed("Ada", top=600))).split() == ["Name:", "Ada"]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
@pytest.mark.parametrize("content", [b"", b"%PDF-1.4", b"PK\x05\x06" + bytes(18)])
def test_a_damaged_document_is_named(name, content):
    with pytest.raises(attrspec.RunError, match=f"{name}: cannot read the file as"):
        text_of(write(name, content))


def test_a_passage_leaves_its_page_only_to_finish_a_sentence():
    text = "One. Two runs on. Three. Four."
    source = Source("a.pdf", text, Row({}, ""), pages=((0, 1), (9, 2), (25, 3)))
    found = [(passage.text, [page for _, page in passage.pages]) for passage in split([source], Split(kind="passage"))]
    assert found == [("One. Two runs on.", [1, 2]), ("Three.", [2]), ("Four.", [3])]
