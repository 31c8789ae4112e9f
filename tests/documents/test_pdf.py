"""PDF documents."""

import gzip
import re
from pathlib import Path

import pikepdf
import pypdfium2
import pytest
from click.testing import CliRunner
from conftest import matching_spec, read_jsonl, run, write
from documents.pdf_files import SCAN, pdf, printed, rows, rule
from hypothesis import given
from hypothesis import strategies as st

import attrspec
from attrspec.cli.main import commands
from attrspec.data.rows import Row
from attrspec.data.sources import Source, group, split
from attrspec.documents.document import page_numbers
from attrspec.documents.pdf.bulk_calls import returned, written
from attrspec.documents.reading import read_document
from attrspec.files.opening import DataFile
from attrspec.spec.model import Split
from attrspec.text.segmentation import sentences


def read(path):
    return read_document(DataFile.at(Path(path), "", None))


def text_of(path):
    return read(path).text


def blocks_of(path):
    document = read(path)
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def values_of(path):
    document = read(path)
    cells = (cell for block in document.blocks for cell in block.cells)
    return {(*cell.row_headers[-1:], *cell.column_headers): document.text[cell.start : cell.end] for cell in cells}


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
    assert (found.count("Acme manual"), re.findall(r"\d", text)) == (1, [])


def test_pages_that_start_alike_have_no_running_head():
    pages = [
        printed(f"Invoice {number} was paid by", f"{name} in", "2024.") for number, name in enumerate(["Ada", "Bo"])
    ]
    assert text_of(pdf(*pages)) == "Invoice 0 was paid by Ada in 2024.\n\nInvoice 1 was paid by Bo in 2024."


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["a zorb-", "ling sat"], "a zorbling sat"),
        (["a non-profit is a non-", "profit"], "a non-profit is a non-profit"),
        (["the COVID-", "19 and Anglo-", "Saxon"], "the COVID-19 and Anglo-Saxon"),
        (["both pre-", "and post-war"], "both pre- and post-war"),
        (["by AC/", "DC"], "by AC/DC"),
        (["write to help@mail.", "example.org"], "write to help@mail.example.org"),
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


def test_a_page_that_cannot_be_read_is_named():
    glyphs = "BT /Unmapped 11 Tf 72 700 Td <" + "0024002500260030" * 8 + "> Tj ET"
    document = read(pdf(printed("needle"), SCAN, "", SCAN + printed("Scanned 4 May"), glyphs))
    assert document.text == "needle\n\nScanned 4 May"
    assert document.unread == ("p. 2, 4 (a scan or picture with no text layer)", "p. 5 (a font with no Unicode map)")
    with pytest.raises(attrspec.RunError, match=r"a\.pdf: the PDF has no text that can be read \(a scan"):
        read(pdf(SCAN))


def test_the_invisible_text_of_a_scan_is_its_text():
    line = "The lease runs for seven years from the day on which both parties sign it."
    document = read(pdf(SCAN + "3 Tr " + printed(line)))
    assert (document.text, document.unread) == (line, ())


def test_what_was_typed_into_a_form_is_read():
    field = "<< /Subtype /Widget /Rect [0 0 600 800] /AP << /N 3 0 R >> >>"
    assert text_of(pdf(printed("Name:"), form=printed("Ada", left=200), annotation=field)) == "Name: Ada"


def test_a_gzipped_pdf():
    assert text_of(write("a.pdf.gz", gzip.compress(pdf(printed("Packed")).read_bytes()))) == "Packed"


def test_a_locked_file_is_named():
    with pikepdf.open(pdf(printed("Secret"))) as document:
        document.save("b.pdf", encryption=pikepdf.Encryption(owner="a", user="b"))
    with pytest.raises(attrspec.RunError, match=r"b\.pdf: cannot read the file as PDF: .*password"):
        read("b.pdf")


def raised(text):
    return f") Tj /F 7 Tf 4 Ts ({text}) Tj /F 11 Tf 0 Ts ("


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (f"A ticket is $15{raised(3)} a day.", "A ticket is $15 a day."),
        (f"It opened in 2011{raised(12)} to all.", "It opened in 2011 to all."),
        (f"About 10{raised(-6)} of 3 m{raised(2)}.", "About 10⁻⁶ of 3 m²."),
        (f"On the 2{raised('nd')}, take 2{raised('n')} steps.", "On the 2nd, take 2^n steps."),
        ("Add CO) Tj /F 7 Tf -2 Ts (2) Tj /F 11 Tf 0 Ts ( and ½ of 5 µg.", "Add CO₂ and ½ of 5 µg."),
        ("A caf) Tj [-111 (´) 444 (e)] TJ ( in K) Tj [-111 (¨) 444 (oln, a ` b.)] TJ (", "A café in Köln, a ` b."),
        ("Add 5 ) Tj /Symbol 11 Tf (m) Tj /F 11 Tf (g to 2 ml.", "Add 5 µg to 2 ml."),
        ("If x ) Tj [(6) 556 (= 16 = y.)] TJ (", "If x ≠ 16 = y."),
        (r"Use ) Tj /Code 11 Tf (v1.) Tj T* (4) Tj /F 11 Tf ( now.", "Use v1.4 now."),
        (") Tj /F 16 Tf -4 Ts (•) Tj /F 11 Tf 0 Ts ( 250 kg", "- 250 kg"),
    ],
)
def test_raised_text_accents_and_broken_code(line, text):
    assert text_of(pdf(printed(line))) == text


def test_the_spaces_that_ghostscript_draws_as_letter_spacing():
    line = "When the) Tj 3 Tc (ya) Tj 0 Tc [270 (re gi)] TJ -3 Tw (v en) Tj (."
    assert text_of(pdf(printed(line), producer="GPL Ghostscript 10")) == "When they are given."


def test_a_bitmap_font_of_tex():
    page = printed(r"the \014rst 12 kilns were \034red", "with wood", font="Bitmap", size=0.12)
    assert text_of(pdf(page, form="45 0 0 0 40 60 d1 0 0 40 60 re f")) == "the first 12 kilns were fired with wood"


SECRET = printed("Secret", top=600)


@pytest.mark.parametrize(
    ("content", "is_seen"),
    [
        (f"3 Tr {SECRET}", False),
        (f"/Clear gs {SECRET}", False),
        (f"1 g {SECRET}", False),
        (printed("Secret", top=600, size=1), False),
        (printed("Secret", top=900), False),
        (f"{SECRET} 70 597 60 13 re f", False),
        (f"70 597 60 13 re f {SECRET}", False),
        (SECRET + rule(72, 603, 104, 603), False),
        (f"70 597 60 13 re f 1 g {SECRET}", True),
        (f"1 1 0 rg 70 597 60 13 re f 0 g {SECRET}", True),
        (SECRET + rule(72, 598, 104, 598), True),
        (SECRET + rule(20, 603, 500, 603), True),
    ],
    ids="invisible clear white tiny outside covered black struck inverse highlighted underlined chart".split(),  # noqa: SIM905
)
def test_only_what_a_person_sees_is_read(content, is_seen):
    assert text_of(pdf(printed("Public") + content)).split() == ["Public", "Secret"][: 1 + is_seen]


def test_a_form_xobject_is_inspected_where_it_is_drawn():
    form = f"1 g {SECRET}" + printed("Label", top=500)
    page = "170 397 60 13 re f 1 0 0 1 100 -100 cm /Form Do"
    assert text_of(pdf(page, form=form)) == "Label"


def test_only_the_struck_characters_are_left_out():
    page = printed("Pay 3045 days late.", font="Code", size=10)
    strike = "<< /Subtype /StrikeOut /Rect [96 697 108 709] /QuadPoints [96 709 108 709 96 697 108 697] >>"
    assert text_of(pdf(page + rule(96, 703, 108, 703))) == text_of(pdf(page, annotation=strike)) == "Pay 45 days late."


LEFT = [
    "The north gate opens at six and stays",
    "open until the last of the carts has left",
    "the yard. Visitors sign the book at the",
]
RIGHT = ["lodge and wear a badge at all times while", "they are on the site. Children must stay", "with an adult."]
BOTH = " ".join(LEFT + RIGHT)


@pytest.mark.parametrize(
    "page",
    [
        printed(*LEFT) + printed(*RIGHT, left=300),
        printed(*RIGHT, left=300) + printed(*LEFT),
        rows(*zip(LEFT, RIGHT, strict=True), lefts=(72, 300)),
        printed(*LEFT[:2]) + printed(LEFT[2], *RIGHT, left=300, top=714),
        rows(*zip(range(11, 17), LEFT + RIGHT, strict=True), lefts=(40, 72)),
        printed(*LEFT, *RIGHT) + printed(1, 2, 3, 4, 5, 6, left=400),
        "0 1 -1 0 800 0 cm " + printed(*LEFT, *RIGHT),
    ],
    ids=["by column", "right first", "by row", "right higher", "line numbers", "line numbers drawn last", "turned"],
)
def test_reading_order(page):
    assert blocks_of(pdf(page)) == [("paragraph", BOTH)]


@pytest.mark.parametrize("step", [1, 5])
def test_line_numbers_that_are_drawn_after_the_text(step):
    lines = [LEFT[1]] * 11
    page = printed(*lines) + printed(*lines, left=320) * (step == 5)
    page += "".join(printed(10 + row, left=40, top=700 - 14 * row) for row in range(0, 11, step))
    assert text_of(pdf(page)) == " ".join(lines * (1 + (step == 5)))


def test_numbers_that_count_rows_are_kept():
    steps = [(1, "Open the valve by a quarter of a turn"), (2, "Wait until the gauge shows two bar"), (3, "Close it")]
    assert re.findall(r"\d", text_of(pdf(rows(*steps, lefts=(40, 72))))) == ["1", "2", "3"]


def test_a_footnote_and_a_watermark_follow_the_sentence_that_they_interrupt():
    first = printed(LEFT[0].replace("six", f"six{raised(1)}"), *LEFT[1:], top=130)
    note = printed(f"{raised(1).replace('F 7', 'F 6').replace('F 11', 'F 9')}Seven in winter.", top=70, size=9)
    watermark = "BT /F 40 Tf .7 .7 -.7 .7 200 300 Tm (DRAFT) Tj ET"
    document = read(pdf(note + first + watermark, printed(*RIGHT)))
    assert document.text == f"{BOTH}\n\n¹Seven in winter.\n\nDRAFT"
    assert [(document.text[offset:][:5], page) for offset, page in document.pages] == [
        ("The n", 1),
        ("lodge", 2),
        ("¹Seve", 1),
    ]


@pytest.mark.parametrize(
    ("line", "note_size", "text"),
    [
        (f"It seats 140{raised(3)} in 9 m{raised(2)}.", 9, "It seats 140 in 9 m²."),
        (f"The hall{raised(3)} has 10{raised(3)} seats.", 9, "The hall has 10³ seats."),
        (f"It leaks 10{raised(-3)} litres.", 9, "It leaks 10⁻³ litres."),
        (f"It has 10{raised(3)} atoms.", 11, "It has 10³ atoms."),
    ],
)
def test_a_power_is_a_mark_if_nothing_else_refers_to_its_footnote(line, note_size, text):
    note = f"{raised(3).replace('F 7', 'F 6').replace('F 11', f'F {note_size}')}He counted them."
    assert text_of(pdf(printed(line) + printed(note, top=70, size=note_size))) == f"{text}\n\n³He counted them."


def test_each_entry_with_a_dot_leader_is_a_paragraph():
    entries = ["media for removable disks ............ 12", "srv for the data of services ............ 14"]
    assert text_of(pdf(printed(*entries))) == "\n\n".join(entries)


def test_headings_lists_and_code():
    page = printed("Kiln", size=18, top=740) + printed("Firing", font="Bold", top=715) + printed(*LEFT, "desk.")
    page += rows(("1.", "Load the shelves"), ("2.", "Shut the door"), lefts=(72, 90), top=630)
    page += printed("•  Latch it", top=602, left=95) + "96 590 4 4 re f " + printed("seal it", top=588, left=106)
    page += printed("if hot:", top=560, font="Code") + printed("wait", top=546, left=98.4, font="Code")
    document = read(pdf(page))
    assert document.text.endswith(
        "1. Load the shelves\n2. Shut the door\n  - Latch it\n  - seal it\n\nif hot:\n    wait"
    )
    assert [block.kind for block in document.blocks] == ["heading", "heading", "paragraph", *["item"] * 4, "code"]
    assert document.blocks[-1].headings == ("Kiln", "Firing")


def test_a_table_with_group_headers_and_currency_signs():
    page = printed("North", left=240, top=714) + printed("South", left=400, top=714)
    page += rows(("Item", "2023", "2024", "2023", "2024"), lefts=(72, 200, 280, 360, 440))
    body = [("Tiles", "$", "10", "20", "30", "40"), ("Bricks", "", "50", "", "70", "80")]
    values = values_of(pdf(page + rows(*body, lefts=(72, 190, 212, 292, 372, 452), top=686)))
    assert values == {
        ("Tiles", "North", "2023"): "$10",
        ("Tiles", "North", "2024"): "20",
        ("Tiles", "South", "2023"): "30",
        ("Tiles", "South", "2024"): "40",
        ("Bricks", "North", "2023"): "50",
        ("Bricks", "South", "2023"): "70",
        ("Bricks", "South", "2024"): "80",
    }


def test_a_ruled_table_with_wrapped_cells():
    page = rows(("Fault", "Remedy"), lefts=(150, 380), top=720, font="Bold")
    page += printed(*LEFT[:2]) + printed(*RIGHT[:2], left=300) + rows(("Noise", "Oil it"), lefts=(72, 300), top=666)
    page += "".join(rule(x, 660, x, 734) for x in (68, 296, 540)) + "".join(rule(68, y, 540, y) for y in (714, 680))
    assert values_of(pdf(page + printed("Call us", top=645))) == {
        (" ".join(LEFT[:2]), "Remedy"): " ".join(RIGHT[:2]),
        ("Noise", "Remedy"): "Oil it",
    }


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_label_that_is_centered_on_several_rows(is_ruled):
    lefts = (72, 200, 300)
    page = rows(("Kiln", "Ware", "Heat"), lefts=lefts, top=720, font="Bold")
    page += printed("Gas", top=680) + rows(("Cups", "900"), ("Jugs", "950"), ("Pots", "980"), lefts=lefts[1:], step=20)
    page += printed("Wood", top=630) + rows(("Cups", "700"), ("Urns", "750"), lefts=lefts[1:], top=640, step=20)
    if is_ruled:
        page += "".join(rule(x, 614, x, 734) for x in (68, 196, 296, 400))
        page += "".join(rule(68 if y in (734, 714, 654, 614) else 196, y, 400, y) for y in range(614, 735, 20))
    document = read(pdf(page))
    cells = [cell for block in document.blocks for cell in block.cells]
    assert [(*cell.row_headers[1::2], document.text[cell.start : cell.end]) for cell in cells] == [
        ("Gas", "Cups", "900"),
        ("Gas", "Jugs", "950"),
        ("Gas", "Pots", "980"),
        ("Wood", "Cups", "700"),
        ("Wood", "Urns", "750"),
    ]


@pytest.mark.parametrize("has_walls", [False, True])
def test_ruled_tables_side_by_side_stay_apart(has_walls):
    left, right = [("Kiln", "Heat"), ("Gas", "900"), ("Wood", "700")], [("Glaze", "Price"), ("Ash", "$4")]
    page = rows(*left, lefts=(72, 150), step=20) + rows(*right, lefts=(320, 400), step=20)
    for walls, bottom in (((68, 146, 290), 654), ((316, 396, 500), 674)):
        page += "".join(rule(walls[0], y, walls[-1], y) for y in range(bottom, 715, 20))
        page += "".join(rule(x, bottom, x, 714) for x in walls if has_walls)
    assert values_of(pdf(page)) == {("Gas", "Heat"): "900", ("Wood", "Heat"): "700", ("Ash", "Price"): "$4"}


def test_rules_under_groups_of_columns_do_not_divide_a_table():
    page = rows(("Item", "Q1", "Q2", "Q3", "Q4"), ("Tiles", "1", "2", "3", "4"), lefts=(72, 200, 280, 360, 440))
    page += rule(196, 696, 320, 696) + rule(356, 696, 480, 696)
    assert values_of(pdf(page)) == {("Tiles", f"Q{number}"): number for number in "1234"}


def test_a_header_above_years_that_have_no_label():
    page = printed("Year to June", left=218, top=714)
    page += rows(("", "2023", "2024"), ("Tiles", "10", "20"), ("Bricks", "50", "60"), lefts=(72, 200, 280))
    assert values_of(pdf(page))["Bricks", "Year to June", "2024"] == "60"


def test_a_number_after_a_taller_line_continues_its_sentence():
    page = printed(*LEFT) + printed("2nd gate.", top=654)
    assert blocks_of(pdf(page)) == [("paragraph", " ".join([*LEFT, "2nd gate."]))]


@pytest.mark.parametrize("repeats", [0, 1])
def test_a_table_keeps_its_header_on_the_next_page(repeats):
    header, lefts = ("Town", "Wells", "Pumps"), (72, 200, 300)
    first = rows(header, ("Aby", "1", "2"), ("Bro", "3", "4"), lefts=lefts, top=90)
    path = pdf(first, rows(*[header] * repeats, ("Cay", "5", "6"), ("Dun", "7", "8"), lefts=lefts))
    document = read(path)
    assert values_of(path)["Dun", "Pumps"] == "8"
    assert [page_numbers(document.pages, [block[1:3]]) for block in document.blocks] == [[1], [1], [1], [2], [2]]


def test_loose_lines_are_no_table():
    words = [("the", "kiln", "is", "lit"), ("on", "the", "first", "day")]
    assert blocks_of(pdf(rows(*words, lefts=(72, 110, 150, 190)))) == [
        ("paragraph", "the kiln is lit on the first day")
    ]


def test_bulk_calls_agree_with_single_calls():
    raw = pypdfium2.raw
    text_page = pypdfium2.PdfDocument(pdf(printed(*LEFT * 12)))[0].get_textpage()
    indexes = range(text_page.count_chars())
    handles = [text_page.raw] * len(indexes)
    assert len(indexes) > 1024
    assert returned(raw.FPDFText_GetFontSize, handles, indexes) == list(map(raw.FPDFText_GetFontSize, handles, indexes))
    tight, loose = (written(call, handles, indexes) for call in (raw.FPDFText_GetCharBox, raw.FPDFText_GetLooseCharBox))
    assert tight[:, [0, 2, 1, 3]].tolist() == [list(text_page.get_charbox(index)) for index in indexes]
    assert loose[:, [0, 3, 2, 1]].tolist() == [list(text_page.get_charbox(index, loose=True)) for index in indexes]


PIECES = st.tuples(
    st.sampled_from(["{}", "{} and so on and on", "1. {}", "{} 12", "The {}."]), st.sampled_from([7, 11])
)


@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 9)), PIECES, min_size=1))
def test_no_arrangement_loses_or_repeats_a_word(placed):
    words = {(x, y): f"w{'abcd'[x]}{'abcdefghij'[y]}q" for x, y in placed}
    page = "".join(
        printed(text.format(words[x, y]), left=20 + 140 * x, top=700 - 14 * y - 3 * x, size=size)
        for (x, y), (text, size) in placed.items()
    )
    assert sorted(re.findall(r"w[a-j]{2}q", text_of(pdf(page)))) == sorted(words.values())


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
