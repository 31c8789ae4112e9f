import pytest
from conftest import matching_spec, run, sources, write
from hypothesis import given, settings
from hypothesis import strategies as st

from attrspec.text.markup import VisibleText, visible_text
from attrspec.text.normalization import terms

RENDERED = [
    ("Keep **30 days**, *or __more__ than* ***a** week*.", "Keep 30 days, or more than a week."),
    ("Set `a_*b*` or ``x`y``.", "Set a_*b* or x`y."),
    ('See [the *list*](https://a.org/b_(c) "t"), [this][1] and ![a map](m.png).', "See the list, this and a map."),
    ("Take ~~ten~~ <del>3</del><ins>5</ins> days<!-- check\n\nthis -->.", "Take 5 days."),
    ("It opened in 1932,[1][2] and grew[^a] fast [3, 4].", "It opened in 1932, and grew fast."),
    ("It cost $40² in May,¹ said Ann<sup>3</sup>.", "It cost $40 in May, said Ann³."),
    (r"See https://a.org/\ . Open C:\ now.", r"See https://a.org/. Open C:\ now."),
    ('It is <span style="display: none">not </span>open<p hidden>Draft</p>.', "It is open."),
    ("It costs $19⁹⁹.", "It costs $19⁹⁹."),
    ("Use 10<sup>2</sup> m<sup>3</sup> of H<sub>2</sub>O &amp; salt.", "Use 10² m³ of H₂O & salt."),
    ("Call :func:`~os.path.join` or :ref:`this <a-b>` [#f1]_.", "Call join or this."),
    ("Read `the guide <https://a.org>`_ and :pep:`8`::\n\n  x", "Read the guide and PEP 8:\n\n  x"),
    ("One.\n\n.. a note\n   to self\n\nTwo.", "One.\n\nTwo."),
    (".. versionchanged:: 2.1 It is faster.", "Changed in version 2.1: It is faster."),
    ("So it\n> is said\n> 5 times.", "So it\nis said\n5 times."),
    (r"In Troms\u00f8.\nA \"big\" \*star\*.", 'In Tromsø.\nA "big" *star*.'),
]


@pytest.mark.parametrize(("stored", "visible"), RENDERED)
def test_visible_text(stored, visible):
    assert visible_text(stored) == visible


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and 2**3**4 and 2 * 3 * 4",
        "10² m², 5 miles², x³, ½ and 50 µg",
        "snake_case_name and _private",
        "x[1] is in [0, 1] or in [1, 5], and a[i][j] too",
        '{"sizes": [1, 2]}',
        "from ~5 to ~10, if a < b and c > d",
        "dose\n> 5 mg",
        r"C:\new\table",
        "```\n**a** <!-- b -->\n```",
    ],
)
def test_numbers_units_and_code_are_not_markup(text):
    assert visible_text(text) == text


def quotes(output, source, units="output", kind="external"):
    spec = matching_spec({"field": "sources", "kind": kind}, units=units)
    found = run(spec, [{"output": output, "sources": [source]}]).units
    return [quote for unit in found for entry in unit.sets["found"] for quote in entry.quotes]


@pytest.mark.parametrize(("stored", "visible"), RENDERED[:9])
def test_both_forms_match_and_the_evidence_is_the_stored_text(stored, visible):
    source = f"Before.\n\n{stored}\n\nAfter."
    assert quotes(visible, source) == quotes(stored, source) == [stored]


@pytest.mark.parametrize(
    "source", ["So ~~the pin is red~~ now.", "<del>the pin is red</del>", "<!-- the pin is red -->"]
)
def test_hidden_text_is_no_evidence_but_can_be_copied(source):
    assert quotes("the pin is red", source) == []
    assert quotes("the pin is red", source, units={"kind": "window", "size": 4}) == ["the pin is red"]
    assert quotes("the pin is red", source, kind="training") == ["the pin is red"]


@pytest.mark.parametrize(
    ("output", "source"),
    [
        ("5 m", "5 m²"),
        ("5 m2", "5 ㎡"),
        ("$402", "$40²"),
        ("12 cup", "½ cup"),
        ("50 g", "50 µg"),
        ("11 kg", "1① kg"),
        ("35", "~~3~~5"),
    ],
)
def test_no_normalization_changes_a_number_or_a_unit(output, source):
    assert quotes(output, source) == []
    assert "102" not in terms("10²")


MARKS = [
    "*",
    "**",
    "_",
    "`",
    "~~",
    "[",
    "]",
    "(u)",
    "[1]",
    "<b>",
    "<!--",
    "-->",
    "&amp;",
    "\\",
    "\n",
    "> ",
    " ",
    "a",
    "é",
    "5",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(MARKS), max_size=20).map("".join))
def test_each_visible_letter_maps_to_itself_in_order(stored):
    visible = VisibleText(stored)
    spans = [visible.stored_span(at, at + 1) for at in range(len(visible.text))]
    assert visible.text == visible_text(stored)
    assert spans == sorted(spans)
    assert all(stored[start:end] in (seen, "&amp;") for seen, (start, end) in zip(visible.text, spans, strict=True))


@pytest.mark.parametrize(
    ("output", "source", "is_found"),
    [
        ("It is 5' long.", 'It is 5" long.', False),
        ('It is 5" long.', "It is 5’ long.", False),
        ("It is 5′ long.", "It is 5″ long.", False),
        ("It is 5' long.", "It is **5**&quot; long.", False),
        ("""It is 5'2" long.""", "It is 5′2″ long.", True),
        ("They chose 'Plan 9' today.", "They chose “Plan 9” today.", True),
    ],
)
def test_feet_are_not_inches(output, source, is_found):
    write("a.md", source)
    assert sources(run(matching_spec({"path": "a.md"}), [{"output": output}])) == [["a.md"] * is_found]
