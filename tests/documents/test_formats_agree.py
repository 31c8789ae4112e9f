"""The same content gives the same blocks and verdicts as Markdown, HTML, DOCX and PDF."""

from pathlib import Path

import docx
import pytest
from conftest import matching_spec, run, write
from documents.pdf_files import pdf, printed, rows, rule

from attrspec.documents.parsing import parse_blocks
from attrspec.documents.reading import read_document
from attrspec.files.opening import DataFile
from attrspec.text.markup import visible_text

TABLE = [("Plot", "Rent", "Deposit"), ("Small", "$12", "$30"), ("Large", "$20", "$45")]
ITEMS = ["Lock the gate", "Coil the hose"]
BLOCKS = [
    ("heading", "Allotments", ()),
    ("paragraph", "Water costs $8 a year. A shed may cover 6 m². Notice is 45 days.", ("Allotments",)),
    ("heading", "Rules", ("Allotments",)),
    *(("item", item, ("Allotments", "Rules")) for item in ITEMS),
    *(("row", f"| {' | '.join(row)} |", ("Allotments", "Rules")) for row in TABLE),
]
VERDICTS = {
    "Water costs $8 a year.": True,
    "Water costs $81 a year.": False,
    "A shed may cover 6 m².": True,
    "A shed may cover 6 m2.": False,
    "Notice is 45 days.": True,
    "Notice is 30 days.": False,
    "Notice is 3045 days.": False,
}


def as_markdown():
    table = "".join(f"| {' | '.join(row)} |\n" for row in [TABLE[0], ["---"] * 3, *TABLE[1:]])
    text = "Water costs **$8**[^1] a year. A shed may cover 6 m<sup>2</sup>. Notice is ~~30~~45 days."
    return write("a.md", f"# Allotments\n\n{text}\n\n## Rules\n\n- {ITEMS[0]}\n- {ITEMS[1]}\n\n{table}")


def as_html():
    table = "".join("<tr><td>" + "<td>".join(row) for row in TABLE)
    text = "Water costs <b>$8</b><sup>1</sup> a year. A shed may cover 6 m<sup>2</sup>. Notice is <del>30</del>45 days."
    return write("a.html", f"<h1>Allotments</h1><p>{text}<h2>Rules</h2><ul><li>{'<li>'.join(ITEMS)}</ul><table>{table}")


def as_docx():
    document = docx.Document()
    document.add_heading("Allotments", 1)
    paragraph = document.add_paragraph()
    for text in ("Water costs $8", "1", " a year. A shed may cover 6 m", "2", ". Notice is ", "30", "45 days."):
        font = paragraph.add_run(text).font
        font.superscript, font.strike = len(text) == 1, text == "30"
    document.add_heading("Rules", 2)
    for item in ITEMS:
        document.add_paragraph(item, "List Bullet")
    for row, texts in zip(document.add_table(3, 3).rows, TABLE, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save("a.docx")
    return Path("a.docx")


def as_pdf():
    one, two = (f") Tj /F 7 Tf 4 Ts ({digit}) Tj /F 11 Tf 0 Ts (" for digit in "12")
    page = printed("Allotments", top=730, size=18) + printed("Rules", top=650, size=14)
    page += printed(f"Water costs $8{one} a year. A shed may cover 6 m{two}. Notice is", "3045 days.")
    page += rule(72, 689, 84, 689) + printed(*(f"• {item}" for item in ITEMS), top=630)
    return pdf(page + rows(*TABLE, lefts=(72, 150, 230), top=590))


@pytest.mark.parametrize("make", [as_markdown, as_html, as_docx, as_pdf])
def test_the_format_makes_no_difference(make):
    path = make()
    document = read_document(DataFile.at(path, "", None))
    blocks = document.blocks or parse_blocks(document.text)
    assert [(b.kind, visible_text(document.text[b.start : b.end]), b.headings) for b in blocks] == BLOCKS
    deposit = blocks[-1].cells[-1]
    assert (deposit.row_headers, deposit.column_headers) == (("Plot", "Large"), ("Deposit",))
    result = run(matching_spec({"path": str(path)}), [{"output": claim} for claim in VERDICTS])
    assert {unit.text: bool(unit.sets["found"]) for unit in result.units} == VERDICTS
