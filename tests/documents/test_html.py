"""HTML pages, EPUB books and Jupyter notebooks."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest
from conftest import matching_spec, run, write
from hypothesis import given
from hypothesis import strategies as st

import attrspec
from attrspec.documents.reading import read_document
from attrspec.files.opening import DataFile


def read(name, content):
    return read_document(DataFile.at(write(name, content), name, None))


def text_of(html):
    return read("a.html", html).text


def values(document):
    cells = (cell for block in document.blocks for cell in block.cells)
    return {document.text[cell.start : cell.end]: (cell.row_headers[-1], *cell.column_headers) for cell in cells}


@pytest.mark.parametrize(
    "hidden",
    [
        "<span hidden>9</span>",
        "<span style='DISPLAY : none !important'>9</span>",
        "<span style='visibility:hidden'><b>9</b></span>",
        "<span style='font-size:0'>9</span>",
        "<span style='opacity:0.0'>9</span>",
        "<span style='position:absolute;left:-10000px'>9</span>",
        "<span style='width:1px;height:1px;overflow:hidden'>9</span>",
        "<span class='sr-only'>9</span>",
        "<span style='color:#FFF'><b>9</b></span><font color=white>9</font><i style='color:rgb(254, 254, 254)'>9</i>",
        "<style>body { background: #222 } p { background: #fcfcfc } .x { color: white }</style><b class=x>9</b>",
        "<del>9</del><s>9</s><strike>9</strike><i style='text-decoration:underline line-through'>9</i>",
        "<script>9</script><template>9</template><!-- 9 --><input type=hidden value=9>",
        "<svg><title>9</title></svg>",
        "<style>/* } */ a::after { content: '{' } p > .x, #y { display: none }</style><b class=x>9</b><b id=y>9</b>",
        "<style>b.x { display: none } .x { display: inline }</style><b class=x>9</b>",
        "<style>.x { display: none !important }</style><b class=x style='display:inline'>9</b>",
        "<style>@media screen and (min-width: 48em) { .md\\:x { display: none } }</style><b class=md:x>9</b>",
        "<style>@layer base { b:not(.shown) { display: none } }</style><b>9</b>",
        "<sup><a href='#n'>9</a></sup><a href='#n'><sup>9</sup></a><sup>[9]</sup><a role=doc-noteref>9</a>",
    ],
)
def test_what_a_browser_does_not_show_is_left_out(hidden):
    assert text_of(f"<p>It seats 40{hidden} people.") == "It seats 40 people."


@pytest.mark.parametrize(
    "html",
    [
        "<body bgcolor=navy><font color=white>Open</font>",
        "<style>nav { background: url(a.png) } p { color: #fff }</style><nav><p>Open</nav>",
        "<style>html { background: var(--dark) } p { color: #fff }</style><p>Open",
        "<img src=a.png><p style='position:absolute;color:white'>Open",
        "<p style='color:white'>Shut<b style='color:black'>Open</b>",
        "<p style='color:white'>Shut<a href=a.html>Open</a>",
        "<style>b { color: white } .plain { color: inherit }</style><b class=plain>Open</b>",
        "<link rel=stylesheet href=missing.css><p class=banner style='color:white'>Open",
    ],
)
def test_white_text_is_read_unless_its_background_is_known_to_be_white(html):
    assert text_of(html) == "Open"


@pytest.mark.parametrize(
    "style",
    [
        "@media print { b { display: none } }",
        "@media (max-width: 600px) { b { display: none } }",
        "b { display: none } @media (min-width: 768px) { b { display: inline } }",
        "b { display: none } p b { display: inline }",
        "b:hover, b::before, b:unknown() { display: none }",
        "@keyframes in { b { opacity: 0 } }",
        "b { opacity: 0; transition: opacity 1s }",
        "body { display: none }",
        "p { font-size: 0 }",
    ],
)
def test_a_rule_that_does_not_hide_text_on_a_screen(style):
    assert text_of(f"<style>{style}</style><p>It seats <b>40</b> people.") == "It seats 40 people."


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("1<del>3</del><ins>5</ins>0 days", "150 days"),
        ("<b>1</b><i>2</i>", "12"),
        ("$40<sup>2</sup> a month", "$40 a month"),
        ("up 12%<sup>1,3</sup> in 2021<sup>4</sup>.", "up 12% in 2021."),
        ("Net revenue<sup>(a)</sup> rose.<sup>12</sup> Costs fell.", "Net revenue rose. Costs fell."),
        ("Ask us <sup>[2]</sup>, please.", "Ask us, please."),
        ("(4,100)<sup>2</sup> or (x+1)<sup>2</sup>", "(4,100) or (x+1)²"),
        ("$19<sup>99</sup>", "$19⁹⁹"),
        ("10<sup>2</sup> m<sup>2</sup>, 5 metres<sup>3</sup>, H<sub>2</sub>O", "10² m², 5 metres³, H₂O"),
        ("$3 × 10<sup>−</sup><sup>6</sup>", "$3 × 10⁻⁶"),
        ("2<sup>n</sup>, 2<sup>n+1</sup>, 4<sup>0.5</sup>, the 1<sup>st</sup>", "2^n, 2^(n+1), 4^0.5, the 1st"),
        ("7<span style='vertical-align:super'>3</span>", "7³"),
        ("7<span style='position:relative;top:-3pt;font-size:6pt'>3</span>", "7³"),
        ("1<sup>1</sup>&frasl;<sub>2</sub> or 1&frac12;", "1 1/2 or 1½"),
        ("50 <font face=Symbol>m</font>g <span style='font-family:Symbol'>&#177;</span> 2", "50 µg ± 2"),
        ("<style>i { display: inline-block }</style><i>12</i><i>34</i>.", "12 34."),
        ("<style>i { margin: 0 4px }</style><i>12</i><i>34</i> <i>item</i>s", "12 34 items"),
        ("<div style='display:flex'><i>12</i><i>34</i></div>", "12 34"),
        ("<i style='display:block'>12</i>34", "12\n\n34"),
        ("12<img src=a.png>34<button>56</button>", "12 34 56"),
        ("<p style='visibility:hidden'>1<b style='visibility:visible'>2</b>", "2"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>4</mn></mfrac><annotation>tex</annotation></math>", "2 1/4"),
        (
            "<math><msqrt><msup><mi>b</mi><mn>2</mn></msup><mo>−</mo><msub><mi>c</mi><mi>i</mi></msub></msqrt></math>",
            "√(b²−c_i)",
        ),
    ],
)
def test_numbers_keep_their_meaning(html, text):
    assert text_of(html) == text


PAGE = """<!DOCTYPE html><title>Café</title><nav><a href="/">Home</a></nav><h1>Care</h1>
<p>It is <b>un</b>safe
   above 10&nbsp;V &amp; more.<br>Mind it.<br><br>Steps:<ol start=3 type=i><li><p>One<ul><li>Two <img alt="a plug"></ul>
<li value=9>Three</ol><h2>Code</h2><pre>a  b
 c</pre><footer>Returns are free.</footer></html><p>After the end."""


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.html", PAGE), ("a.htm", PAGE.encode("utf-16")), ("a.html.gz", gzip.compress(PAGE.encode(), mtime=0))],
    ids=range(3),
)
def test_the_blocks_of_a_page(name, content):
    document = read(name, content)
    assert document.text.split("\n\n") == [
        *("Café", "Home", "Care", "It is unsafe above 10\xa0V & more.\nMind it.", "Steps:"),
        *("iii. One\n  - Two a plug\nix. Three", "Code", "a  b\n c", "Returns are free.", "After the end."),
    ]
    kinds = "heading paragraph heading paragraph paragraph item item item heading code paragraph paragraph"
    assert [block.kind for block in document.blocks] == kinds.split()
    assert document.blocks[-1].headings == ("Café", "Care", "Code")


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("koi8-r", "koi8-r", "Цена"),
        ("EUC-JP", "euc-jp", "価格"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("iso-8859-1", "utf-8", "Café"),
        ("utf-8", "cp1252", "Le café était très fréquenté l'été dernier."),
        ("no-such-name", "utf-8", "Café"),
    ],
)
def test_a_declared_encoding_is_used_where_it_fits(declared, actual, text):
    assert text_of(f'<meta charset="{declared}"><p>{text}'.encode(actual)) == text


def test_a_table_keeps_its_headers_spans_and_caption():
    document = read(
        "a.html",
        """<table><caption>Sales (in millions)</caption>
        <thead><tr><td rowspan=9>Area<td colspan=2>2024<tr><td>H1<td>H2</thead>
        <tr><th>North<td>11<td><s>19</s> 12<tr><th>South<td><del>20</del><td>22<tr hidden><th>West<td>1<td>2</table>""",
    )
    assert values(document) == {
        "11": ("North", "2024", "H1"),
        "12": ("North", "2024", "H2"),
        "22": ("South", "2024", "H2"),
    }
    assert (document.blocks[-1].caption, document.blocks[-1].scale) == ("Sales (in millions)", "million")


def test_a_layout_table_is_prose_around_the_table_in_it():
    data = "<table><tr><th>Part<th>Years<tr><td><p>Battery<td>2</table>"
    document = read("a.html", f"<table><tr><td>Menu<td><h1>Terms</h1>Read this.{data}<tr><td>Left<td>Right</table>")
    assert document.text == "Menu\n\nTerms\n\nRead this.\n\n| Part | Years |\n| Battery | 2 |\n\nLeft\n\nRight"
    assert values(document) == {"2": ("Battery", "Years")}


def test_linked_style_sheets_are_read_only_inside_the_folder():
    write("site/css/main.css", "@import url('base.css'); @import 'main.css';")
    write("site/css/base.css", ".a { display: none }")
    write("outside.css", ".b { display: none }")
    Path("site/css/link.css").symlink_to(Path("outside.css").absolute())
    links = "".join(f"<link rel=stylesheet href={name}>" for name in ("../css/main.css?v=2", "../css/link.css"))
    page = write("site/en/a.html", f"{links}<link rel=stylesheet href=../../outside.css><p class=a>One<p class=b>Two")
    file = DataFile.at(page, "en/a.html", None)
    assert read_document(file).text == "Two"
    assert ["style sheet that could not be read" in remark for remark in file.remarks] == [True]


def test_a_style_sheet_linked_after_a_styled_element_is_found_beside_the_page():
    write("site/en/late.css", ".a { display: none }")
    page = write("site/en/a.html", "<p style='margin: 0'>One<link rel=stylesheet href=late.css><p class=a>Two")
    file = DataFile.at(page, "en/a.html", None)
    assert read_document(file).text == "One"
    assert not file.remarks


def test_tags_that_are_left_open_lose_no_text():
    assert text_of("<div><font>word" * 3000).split() == ["word"] * 3000


def test_a_page_with_no_text_is_noted():
    write("docs/app.html", "<script>start()</script>")
    write("docs/empty.html", "")
    notes = run(matching_spec({"path": "docs"}), [{"output": "a"}]).notes
    assert "documents with no text: `app.html`, `empty.html`" in notes


def test_a_frame_is_reported():
    document = read("a.html", "Prices: <iframe src=prices.php></iframe><iframe hidden src=ad.php></iframe>")
    assert document.unread == ("the frame `prices.php` (it shows another page)",)


TAGS = "p div table tr td th caption thead ol li pre h2 sup sub b a svg math br"


@given(st.lists(st.sampled_from([*(f"<{end}{tag}>" for tag in TAGS.split() for end in ("", "/")), "", "", ""])))
def test_any_tag_soup_keeps_every_word_once(tags):
    html = "".join(f"{tag} word{chr(0x4E00 + index)} " for index, tag in enumerate(tags) if tag != "<math>")
    text = text_of(html)
    assert sorted(letter for letter in text if letter >= "\u4e00") == [letter for letter in html if letter >= "\u4e00"]
    assert all(letter >= " " or letter == "\n" for letter in text)


def book(pages, **other_parts):
    """An EPUB whose manifest has the pages in the opposite order to its spine."""
    items = [
        f'<item id="p{n}" href="text/p%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in range(len(pages))
    ]
    spine = "".join(f'<itemref idref="p{number}"/>' for number in range(len(pages)))
    package = f"""<package xmlns="http://www.idpf.org/2007/opf"><metadata><title>Tides</title></metadata>
        <manifest>{"".join(reversed(items))}</manifest><spine>{spine}</spine></package>"""
    with zipfile.ZipFile("a.epub", "w") as archive:
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="b/book.opf"/></container>')
        archive.writestr("b/book.opf", package)
        archive.writestr("b/book.css", ".draft { display: none }")
        for number, page in reversed(list(enumerate(pages))):
            if page is not None:
                archive.writestr(f"b/text/p {number}.xhtml", page)
        for name, content in other_parts.items():
            archive.writestr(f"META-INF/{name}.xml", content)
    return read_document(DataFile.at(Path("a.epub"), "a.epub", None))


def test_a_book_is_read_in_the_order_of_its_spine():
    first = """<head><title/><script src="a/b.js"/><link rel="stylesheet" href="../book.css"/></head><h1>One</h1>
        <p>It rose 4<span epub:type="pagebreak">12</span> m.<a epub:type="noteref">1</a><b class="draft"/> Then<br/>
        <![CDATA[a < b]]>.</p><p class="draft">Cut this.</p>"""
    document = book([first, None, "<p>Café</p>".encode("utf-16"), b"<p>\xff</p>"])
    assert document.text == "Tides\n\nOne\n\nIt rose 4 m. Then\na < b.\n\nCafé"
    assert document.unread == (
        "b/text/p 1.xhtml (`b/text/p 1.xhtml` is missing)",
        "b/text/p 3.xhtml (its text is not UTF-8)",
    )


def test_a_book_with_encrypted_pages_is_an_error_but_one_with_encrypted_fonts_is_not():
    listing = '<encryption><CipherReference URI="{}"/></encryption>'
    assert book(["<p>Text</p>"], encryption=listing.format("b/font.otf")).text == "Tides\n\nText"
    with pytest.raises(attrspec.RunError, match=r"a\.epub: cannot read the file as EPUB: its pages are encrypted"):
        book(["\x01\x02"], encryption=listing.format("b/text/p%200.xhtml"))


def test_a_notebook_has_its_markdown_code_and_text_outputs():
    table = "<table><tr><th><th>loss<tr><th>base<td>0.25</table>"
    outputs = [
        {"output_type": "stream", "text": ["10%\r", "\x1b[32m100%\x1b[0m\n"]},
        {"output_type": "execute_result", "data": {"text/plain": "  loss\nbase 0.25", "text/html": [table]}},
        {"output_type": "display_data", "data": {"text/plain": "<Figure>", "image/png": "AAAA"}},
        {"output_type": "display_data", "data": {"application/x-map": {}}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": []},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Run\n", "It took **2** ~~3~~ days<!-- 4 -->: $a*b*c$."]},
        {"cell_type": "code", "source": "fit(x)  # once", "outputs": outputs},
        {"source": 3},
    ]
    document = read("a.ipynb", json.dumps({"cells": cells}))
    assert document.text.split("\n\n") == [
        *("Run", "It took 2 days: $a*b*c$.", "fit(x)  # once", "100%", "|  | loss |\n| base | 0.25 |", "KeyError: 'a'")
    ]
    assert values(document) == {"0.25": ("base", "loss")}
    assert document.unread == (
        "an output of cell 2 (it is of the type `application/x-map`)",
        "cell 3 (it does not follow the notebook format)",
    )


@pytest.mark.parametrize("content", ["", '{"cells": [', '{"worksheets": []}', "[" * 100_000], ids=range(4))
def test_a_damaged_notebook_is_named(content):
    with pytest.raises(attrspec.RunError, match=r"a\.ipynb: cannot read the file as a Jupyter notebook"):
        read("a.ipynb", content)
