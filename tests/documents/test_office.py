"""Word documents and PowerPoint presentations."""

import io
import zipfile
from pathlib import Path

import docx
import pytest
from conftest import write
from hypothesis import given
from hypothesis import strategies as st

import attrspec
from attrspec.documents.reading import read_document
from attrspec.files import limits
from attrspec.files.opening import DataFile

SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "w": "wordprocessingml/2006/main",
    "p": "presentationml/2006/main",
    "a": "drawingml/2006/main",
    "c": "drawingml/2006/chart",
    "m": "officeDocument/2006/math",
    "r": "officeDocument/2006/relationships",
    "mc": "markup-compatibility/2006",
}


def xml(tag, content, attributes=""):
    declarations = " ".join(f'xmlns:{prefix}="{SCHEMAS}/{path}"' for prefix, path in NAMESPACES.items())
    return f"<{tag} {declarations} {attributes}>{content}</{tag}>"


def read(name):
    return read_document(DataFile.at(Path(name), name, None))


def package(name, parts, links):
    """Write and read a file. `links` lists the parts that each part refers to, whose names also give their kinds."""
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in parts.items():
            archive.writestr(f"x/{part}", content)
        for part, targets in {"": ["officeDocument"], **links}.items():
            folder = "" if part else "/x/"
            entries = (f'<R Id="{t}" Type="/{t.rstrip("0123456789")}" Target="{folder}{t}"/>' for t in targets)
            archive.writestr(f"x/_rels/{part}.rels" if part else "_rels/.rels", f"<L>{''.join(entries)}</L>")
    return read(name)


def word(body, **parts):
    contents = {name: xml(f"w:{name}", content) for name, content in parts.items()}
    main = {"officeDocument": xml("w:document", f"<w:body>{body}</w:body>")}
    return package("a.docx", main | contents, {"officeDocument": list(parts)})


def setting(name, value):
    return f'<w:{name} w:val="{value}"/>'


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def style(name, content=""):
    return f'<w:style w:styleId="{name}">{setting("name", name)}{content}</w:style>'


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    code = instruction if "<" in instruction else f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return begin + code + separate + result + end


def math(tag, **arguments):
    content = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in arguments.items())
    return f"<m:oMath><m:{tag}>{content}</m:{tag}></m:oMath>"


def values(document):
    cells = (cell for block in document.blocks for cell in block.cells)
    return {document.text[cell.start : cell.end]: (cell.row_headers[-1], *cell.column_headers) for cell in cells}


RAISED, SYMBOL = setting("vertAlign", "superscript"), '<w:rFonts w:ascii="Symbol"/>'
STYLES = (
    style("Hidden", "<w:rPr><w:vanish/></w:rPr>")
    + style("Secret", setting("basedOn", "Hidden"))
    + style("Loop", setting("basedOn", "Loop"))
    + "".join(map(style, ("heading 1", "caption", "Source Code")))
)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (run("1") + run("9", "<w:vanish/>") + run("9", "<w:strike/>") + run("9", "<w:dstrike/>") + run("5"), "15"),
        (run("1") + run("9", setting("rStyle", "Secret")) + run("5", setting("rStyle", "Loop")), "15"),
        (run("5", setting("rStyle", "Secret") + setting("vanish", "0")), "5"),
        (f"<w:del>{run('3')}</w:del><w:ins>{run('5')}</w:ins><w:moveFrom>{run('7')}</w:moveFrom>", "5"),
        (run("5", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"), "5"),
        (run("$40") + run("2", RAISED) + run(" for 10") + run("1", RAISED) + run("2", RAISED), "$40 for 10¹²"),
        (run("H") + run("2", setting("vertAlign", "subscript")) + run("O"), "H₂O"),
        (run("50 ") + run("m", SYMBOL) + run("g"), "50 µg"),
        (f'{run("50 ")}<w:r><w:rPr>{SYMBOL}</w:rPr><w:sym w:font="Symbol" w:char="F06D"/></w:r>{run("g")}', "50 µg"),
        (run("50 ") + field('SYMBOL 109 \\f "Symbol" \\s 10', "") + run("g"), "50 µg"),
        (field(field("DATE", run("2020")), run("Late")) + run(" fee"), "Late fee"),
        ("<w:r><w:t>1</w:t><w:tab/><w:t>2</w:t><w:noBreakHyphen/><w:t>3</w:t></w:r>", "1 2-3"),
        (run("3") + math("f", num="1", den="2") + run(" cups"), "3 1/2 cups"),
        (math("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (math("sSup", e="10", sup="-3") + run(" ") + math("rad", e="x+1"), "10⁻³ √(x+1)"),
        (f"<w:sdt><w:sdtContent><w:hyperlink>{run('Link')}</w:hyperlink></w:sdtContent></w:sdt>", "Link"),
    ],
    ids=range(16),
)
def test_the_text_of_a_paragraph(content, text):
    assert word(paragraph(content), styles=STYLES).text == text


WHITE, FILL = setting("color", "FFFFFF"), '<w:shd w:val="clear" w:fill="1F3864"/>'
WHITE_TEXT = paragraph(run("Open", WHITE))


def one_cell(table_settings, cell_settings):
    cell = f"<w:tc><w:tcPr>{cell_settings}</w:tcPr>{WHITE_TEXT}</w:tc>"
    return f"<w:tbl><w:tblPr>{table_settings}</w:tblPr><w:tr>{cell}</w:tr></w:tbl>"


@pytest.mark.parametrize(
    ("body", "is_seen"),
    [
        (WHITE_TEXT, False),
        (paragraph("Open", setting("pStyle", "White")), False),
        (one_cell("", FILL.replace("1F3864", "auto")), False),
        (paragraph(run("Open", setting("color", "000000")), setting("pStyle", "White")), True),
        (paragraph(run("Open", WHITE + setting("highlight", "black"))), True),
        (paragraph(run("Open", WHITE), FILL), True),
        (one_cell("", FILL), True),
        (one_cell(setting("tblStyle", "Banded"), ""), True),
        (paragraph(f"<w:r><w:drawing><w:txbxContent>{WHITE_TEXT}</w:txbxContent></w:drawing></w:r>"), True),
        (paragraph('<w:r><w:drawing><a:anchor behindDoc="1"/></w:drawing></w:r>') + WHITE_TEXT, True),
    ],
)
def test_white_text_is_read_only_if_something_may_be_behind_it(body, is_seen):
    styles = style("White", f"<w:rPr>{WHITE}</w:rPr>") + style("Banded", f"<w:tblStylePr>{FILL}</w:tblStylePr>")
    assert word(body, styles=styles).text == "Open" * is_seen


def test_a_paragraph_whose_end_is_deleted_or_hidden_runs_on():
    body = (
        paragraph("One ", "<w:rPr><w:del/></w:rPr>") + paragraph("Cut", setting("pStyle", "Secret")) + paragraph("end")
    )
    assert word(body, styles=STYLES).text == "One end"


def test_lists_and_headings_get_their_automatic_numbers():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}">{setting("start", 1)}{setting("numFmt", kind)}{setting("lvlText", text)}</w:lvl>'
        for depth, (kind, text) in enumerate([("upperRoman", "Part %1"), ("lowerLetter", "%1(%2)"), ("bullet", "o")])
    )
    restart = f'<w:lvlOverride w:ilvl="0">{setting("startOverride", 9)}</w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{key}">{setting("abstractNumId", 7)}{extra}</w:num>' for key, extra in ((1, ""), (2, restart))
    )
    heading = style("Clause", f"<w:pPr><w:numPr>{setting('numId', 1)}</w:numPr>{setting('outlineLvl', 0)}</w:pPr>")

    def item(text, key, depth):
        return paragraph(text, f"<w:numPr>{setting('ilvl', depth)}{setting('numId', key)}</w:numPr>")

    clause = paragraph("Fees", setting("pStyle", "Clause"))
    body = clause + item("A", 1, 1) + item("B", 1, 2) + item("C", 1, 1) + clause + item("D", 1, 1) + item("E", 2, 0)
    document = word(body + item("F", 2, 0), styles=heading, numbering=numbering)
    lines = ["Part I Fees", "I(a) A", "- B", "I(b) C", "Part II Fees", "II(a) D", "Part IX E", "Part X F"]
    assert [line.strip() for line in document.text.splitlines() if line] == lines
    assert document.blocks[-1].headings == ("Part II Fees",)


def test_notes_end_their_section_and_a_text_box_is_read_once():
    first, second = (f'<w:r><w:footnoteReference w:id="{key}"/></w:r>' for key in (1, 2))
    notes = "".join(f'<w:footnote w:id="{key}">{paragraph(f"Note {key}.")}</w:footnote>' for key in (1, 2))
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    forms = f"<mc:Choice><a:graphicData>{box}</a:graphicData></mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = [
        paragraph(f"{run('It is $40')}{first}<w:r><mc:AlternateContent>{forms}</mc:AlternateContent></w:r>{run('.')}"),
        paragraph(f"<w:del>{second}</w:del>"),
        paragraph("Next", setting("pStyle", "heading 1")),
        *(paragraph(line, setting("pStyle", "Source Code")) for line in ("if a:", "  b")),
        paragraph('<w:r><w:fldChar w:fldCharType="begin"/></w:r>'),
        '<w:altChunk/><w:sectPr><w:footerReference r:id="footer"/><w:headerReference r:id="lost"/></w:sectPr>',
    ]
    document = word("".join(body), styles=STYLES, footnotes=notes, footer=paragraph("Acme"))
    assert document.text.split("\n\n") == ["It is $40.", "Boxed.", "Note 1.", "Next", "if a:\n  b", "Acme"]
    assert [part.partition(" (")[0] for part in document.unread] == [
        "a header",
        "an imported part",
        "the text after a field",
    ]


def test_a_table_that_python_docx_wrote():
    source = docx.Document()
    table = source.add_table(4, 3)
    for row, line in zip(table.rows, ["Area,2024,", ",H1,H2", "North,11,12", "South,21,22"], strict=True):
        for cell, text in zip(row.cells, line.split(","), strict=True):
            cell.text = text
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    source.add_paragraph("Table 1. Sales", "Caption")
    source.add_paragraph("Check them.", "List Number")
    source.save("a.docx")
    document = read("a.docx")
    assert values(document)["12"] == ("North", "2024", "H2")
    assert values(document)["21"] == ("South", "2024", "H1")
    assert document.blocks[-2].caption == "Table 1. Sales"
    assert document.text.endswith("| South | 21 | 22 |\n\n1. Check them.")


def test_a_strict_document():
    main = f'<w:document xmlns:w="http://purl.oclc.org/ooxml/wordprocessingml/main">{paragraph("Text")}</w:document>'
    assert package("a.docx", {"officeDocument": main}, {}).text == "Text"


def lines(*texts, settings=""):
    return "".join(f"<a:p>{settings}{text if '<' in text else f'<a:r><a:t>{text}</a:t></a:r>'}</a:p>" for text in texts)


def shape(content, role=None, attributes="", place=""):
    placeholder = f'<p:ph type="{role}"/>' if role else ""
    names = f"<p:nvSpPr><p:cNvPr {attributes}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
    return f"<p:sp>{names}<p:spPr>{place}</p:spPr><p:txBody>{content}</p:txBody></p:sp>"


def graphic(content):
    return f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>"


def slide(*shapes, attributes=""):
    return xml("p:sld", f"<p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld>", attributes)


def deck(*slides, **parts):
    """A presentation whose slides are stored in the opposite order. Its first slide refers to the other parts."""
    names = [f"slide{len(slides) - index}" for index in range(len(slides))]
    order = "".join(f'<p:sldId r:id="{name}"/>' for name in names)
    main = xml("p:presentation", f'<p:sldIdLst>{order}</p:sldIdLst><p:sldSz cx="900" cy="600"/>')
    contents = {"officeDocument": main, **dict(zip(names, slides, strict=True)), **parts}
    return package("a.pptx", contents, {"officeDocument": names, names[0]: list(parts)})


def test_each_slide_is_a_page_with_its_title_and_notes():
    runs = [("", "10"), ('baseline="30000"', "3"), ('strike="sngStrike"', "9"), ("", " 50 \uf06dg")]
    formatted = "".join(f'<a:r><a:rPr {a}><a:sym typeface="Symbol"/></a:rPr><a:t>{t}</a:t></a:r>' for a, t in runs)
    numbered = lines("Mix", "Wait", settings='<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>')
    first = slide(
        shape(lines(formatted), "body"),
        shape(lines("Dose"), "title"),
        f"<p:grpSp>{shape(numbered)}</p:grpSp>",
        shape(lines("Hidden"), attributes='hidden="1"'),
        shape(lines("Beside"), place='<a:xfrm><a:off x="950" y="0"/><a:ext cx="9" cy="9"/></a:xfrm>'),
        shape(lines("1"), "sldNum"),
    )
    hidden, scan = slide(shape(lines("Draft")), attributes='show="0"'), slide("<p:pic><a:blip/></p:pic>")
    notes = slide(shape(lines("Say it twice."), "body"), shape(lines("1"), "sldNum"))
    document = deck(first, hidden, "<cut", scan, slide(shape(lines("Thanks"))), notesSlide=notes)
    assert document.text == "Dose\n\n- 10³ 50 µg\nb) Mix\nc) Wait\n\nSay it twice.\n\nSlide 5\n\nThanks"
    assert document.pages == ((0, 1), (document.text.index("Slide 5"), 5))
    assert [part.partition(" (")[0] for part in document.unread] == ["slide 3", "slide 4"]


@pytest.mark.parametrize(("attributes", "text"), [("", "\n\nPrices exclude tax"), ('showMasterSp="0"', "")])
def test_the_text_that_a_slide_shows_of_its_layout(attributes, text):
    layout = slide(shape(lines("Click to add a title"), "title"), shape(lines("Prices exclude tax")))
    document = deck(slide(shape(lines("Fees"), "title"), attributes=attributes), slideLayout=layout)
    assert (document.text, document.unread) == (f"Fees{text}", ())


def test_the_linked_title_and_typed_labels_of_a_chart():
    label = f"<c:dLbl><c:tx><c:rich>{lines('Record high')}</c:rich></c:tx></c:dLbl>"
    chart = xml("c:chart", f"<c:title><c:tx><c:strRef><c:v>Sales</c:v></c:strRef></c:tx></c:title>{label}")
    assert deck(slide(graphic('<c:chart r:id="chart"/>')), chart=chart).text == "Slide 1\n\nSales\n\nRecord high"


def test_the_tables_and_charts_of_a_slide():
    def row(*cells):
        return f"<a:tr>{''.join(f'<a:tc {a}><a:txBody>{lines(text)}</a:txBody></a:tc>' for text, a in cells)}</a:tr>"

    def points(tag, *texts, number_format=""):
        entries = "".join(f'<c:pt idx="{index}"><c:v>{text}</c:v></c:pt>' for index, text in enumerate(texts))
        return f"<c:{tag}><c:formatCode>{number_format}</c:formatCode>{entries}</c:{tag}>"

    rows = [
        row(("Plan", ""), ("Day", ""), ("Fee", "")),
        row(("Basic", 'rowSpan="2"'), ("Monday", ""), ("$5", "")),
        row(("covered", 'vMerge="1"'), ("Sunday", ""), ("$8", "")),
    ]
    series = points("tx", "Share") + points("cat", "North") + points("val", "0.28999999999999998", number_format="0%")
    table = graphic(f'<a:tbl><a:tblPr firstRow="1"/>{"".join(rows)}</a:tbl>')
    document = deck(slide(table, graphic('<c:chart r:id="chart"/>')), chart=xml("c:chart", f"<c:ser>{series}</c:ser>"))
    assert values(document) == {"$5": ("Monday", "Fee"), "$8": ("Sunday", "Fee"), "29%": ("North", "Share")}
    assert "covered" not in document.text


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.epub"])
def test_a_file_that_cannot_be_read_is_named_with_the_cause(name, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BELOW", 10**6)
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", bytes(2_000_000))
    causes = {
        b"Text": "not a zip file",
        b"PK\x05\x06" + bytes(18): "contains no|is missing",
        b"\xd0\xcf\x11\xe0" + bytes(600): "it is encrypted",
        bomb.getvalue(): "unpacks to over 1 MB",
    }
    for content, cause in causes.items():
        with pytest.raises(attrspec.RunError, match=f"{name}: .*({cause})"):
            read(write(name, content).name)


def test_an_entity_cannot_bring_in_another_file():
    entity = f'<!DOCTYPE a [<!ENTITY other SYSTEM "{write("other.txt", "Private").absolute().as_uri()}">]>'
    main = entity + xml("w:document", paragraph("Public &other;"))
    with pytest.raises(attrspec.RunError, match="is not valid XML: Entity 'other' not defined"):
        package("a.docx", {"officeDocument": main}, {})


@given(st.integers(0, 10_000), st.integers(1, 255))
def test_a_changed_byte_never_changes_the_text_in_silence(position, change):
    word(paragraph("The fee is $40."))
    content = bytearray(Path("a.docx").read_bytes())
    content[position % len(content)] ^= change
    try:
        text = read(write("a.docx", bytes(content)).name).text
    except attrspec.RunError as error:
        assert "a.docx: " in str(error)
    else:
        assert text == "The fee is $40."
