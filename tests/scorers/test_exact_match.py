import textwrap
import unicodedata
from unittest.mock import patch

import pytest
from conftest import matching_spec, run, write
from hypothesis import given, settings
from hypothesis import strategies as st

from attrspec.data import domains
from attrspec.indexes import substrings
from attrspec.indexes.substrings import SubstringIndex
from attrspec.text.normalization import get_normalizer


def quotes(output, source, **options):
    spec = matching_spec(attribution={"evaluator": {"kind": "exact_match", **options}}, units="output")
    entries = run(spec, [{"output": output, "sources": ["other", source]}]).units[0].sets["found"]
    return [quote for entry in entries for quote in entry.quotes]


@pytest.mark.parametrize(
    ("output", "before", "match", "after"),
    [
        ("a truth universally", "It is  ", "a\r\n  truth\tuniversally", " acknowledged"),
        ('said "it\'s so"', "😀 she ", "said “it’s so”", "."),
        ("the café", "ﬁne: ", unicodedata.normalize("NFD", "the café"), "!"),
        ("fine day", "a ", "ﬁne\u00a0day", ""),
        ("well-known", "a ", "well-\nknown", " fact"),
        ("天下雨", "今", "天下\n雨", "了"),
        ("3,475 km", "about ", "3,475 km", ", they say"),
    ],
)
def test_a_match_points_at_the_sources_own_text(output, before, match, after):
    assert quotes(output, before + match + after) == [match]


@pytest.mark.parametrize(
    ("output", "source"),
    [
        ("cat", "concatenate"),
        ("the cat", "the cats"),
        ("cafe", unicodedata.normalize("NFD", "café")),
        ("5 mg", "2.5 mg"),
        ("costs 3", "costs 3,475"),
        ("102", "10²"),
        ("Rome", "rome"),
        ("other rome", "rome"),
    ],
)
def test_no_match(output, source):
    assert quotes(output, source) == []


def test_options_and_repeats():
    assert quotes("STRASSE", "die Straße, die strasse", ignore_case=True) == ["Straße", "strasse"]
    assert quotes("a b", "a\nb", normalize=False) == []
    assert quotes("a b", "A B a b", normalize=False) == ["a b"]


words = st.lists(
    st.sampled_from(["é", "“so”", "it’s", "ﬁn", "well-known", "a--b", "3.5", "İ", "한글", "x"]), min_size=1
)


@given(words, st.integers(12, 30), st.sampled_from(["NFC", "NFD", "NFKC"]), st.data())
def test_any_run_of_words_is_found_however_the_source_is_saved(words, width, form, data):
    start = data.draw(st.integers(0, len(words) - 1))
    phrase = " ".join(words[start : start + 4])
    source = unicodedata.normalize(form, textwrap.fill(" ".join(words), width))
    assert "".join(quotes(phrase, source)[0].split()) == unicodedata.normalize(form, phrase).replace(" ", "")


@given(st.text(), st.booleans(), st.booleans())
def test_every_character_of_a_spelling_has_an_origin(text, normalize, ignore_case):
    spelt = get_normalizer(normalize, ignore_case)
    assert len(spelt.origins(text)) == len(spelt.apply(text))


@pytest.mark.parametrize(
    ("units", "output", "match"),
    [
        ({"kind": "window", "size": 3}, 'He said "cat sat down".', "cat sat down"),
        ({"kind": "window", "size": 3}, "(**cat sat down**)", "cat sat down"),
        ({"kind": "window", "size": 3}, "cat sat down.", "cat sat down."),
        ("sentence", "- The cat sat down.", "The cat sat down."),
        ("sentence", "1. The **cat** sat down [1].", "The cat sat down."),
    ],
)
def test_a_copy_is_not_hidden_by_the_marks_around_it(units, output, match):
    result = run(matching_spec(units=units), [{"output": output, "sources": "Look. The cat sat down. It slept."}])
    assert [quote for unit in result.units for entry in unit.sets["found"] for quote in entry.quotes] == [match]


@pytest.mark.parametrize("text", ["_very_ much so", "so very _much_", "$5 or so", "a [1] b", "so it is ."])
def test_a_window_that_stands_in_the_source_as_it_is_always_matches(text):
    result = run(matching_spec(units="window"), [{"output": text, "sources": f"Well {text} then"}])
    assert [entry.quotes for entry in result.units[0].sets["found"]] == [[text]]


def matched(output, source, units):
    result = run(matching_spec(units=units), [{"output": output, "sources": [source]}])
    return [bool(unit.sets["found"]) for unit in result.units]


NUMBER_UNITS = ["output", "sentence", {"kind": "window", "size": 8}]


@pytest.mark.parametrize("units", NUMBER_UNITS)
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5 degrees", "-5 degrees"),
        ("5 degrees", "−5 degrees"),
        ("5 degrees", "–5 degrees"),
        ("+5 degrees", "-5 degrees"),
        ("> 5 mg", "< 5 mg"),
        (">5 mg", "<5 mg"),
        ("> 5 mg", "5 mg"),
        (">= 5 mg", "<= 5 mg"),
        ("≥5 mg", "5 mg"),
        ("< -5 mg", "-5 mg"),
        ("±5 mg", "5 mg"),
        (".5 mg", "5 mg"),
        ("$5 a day", "€5 a day"),
        ("-$5 a day", "$5 a day"),
        ("costs 10", "costs 10 000"),
        ("500 km", "1\u202f500 km"),
        ("500 km", "1'500 km"),
        ("2 cups", "1/2 cups"),
        ("add 1", "add 1½"),
        ("45 pm", "3:45 pm"),
        ("5 mol", "1e-5 mol"),
        ("about 10", "about 10⁶"),
        ("102 m", "10<sup>2</sup> m"),
        ("5度", "-5度"),
    ],
)
def test_numbers_that_differ_do_not_match(one, other, units):
    for output, source in ((one, other), (other, one)):
        assert matched(output, f"It was {source} then", units) == [False]
        assert matched(output, source, units) == [False]
        assert matched(output, f"It was {output} then", units) == [True]


@pytest.mark.parametrize("units", NUMBER_UNITS)
@pytest.mark.parametrize(
    ("output", "source"),
    [
        ("5 eggs", "Buy:\n- 5 eggs\n- milk"),
        ("- 5 eggs", "Buy 5 eggs"),
        ("5 GB", "Plan:\n-Free trial\n-10 users\n-5 GB"),
        ("5 GB", "Plan:\n-5 GB\n-Free trial"),
        ("5 people came to the party.", "He wrote:\n> 5 people came to the party."),
        ("> 5 people came to the party.", "Only 5 people came to the party."),
        ("5 days.", "> It takes\n> 5 days."),
        ("5 days", "3-5 days"),
        ("5 days", "3–5 days"),
        ("5 days", "3 - 5 days"),
        ("19 cases", "COVID-19 cases"),
        ("5 days", "a wait--5 days"),
        ("5 days", "wait -> 5 days"),
        ("5 days", "<td>5 days</td>"),
        ("4471", "pin <4471>"),
        ("84,000", "earns $84,000"),
        ("555 0134", "call +1 555 0134"),
        ("2024", "on 5/13/2024"),
        ("-5 degrees", "at −5 degrees"),
    ],
)
def test_bullets_quotes_ranges_and_hyphens_are_no_part_of_a_number(output, source, units):
    assert matched(output, source, units) == [True]


@pytest.mark.parametrize("source", ["Lows:\n-5 degrees\n-7 degrees", "- Lows\n-5 degrees", "-Low: -5 degrees\n-High"])
def test_a_hyphen_is_a_sign_unless_the_list_has_bullets_without_spaces(source):
    assert matched("5 degrees", source, "output") == [False]


@pytest.mark.parametrize("normalize", [True, False])
def test_every_window_of_a_copy_matches_wherever_it_cuts_a_number(normalize):
    text = "take < 5 mg or > 10 000 units at -5 degrees"
    evaluator = {"evaluator": {"kind": "exact_match", "normalize": normalize}}
    spec = matching_spec(attribution=evaluator, units={"kind": "window", "size": 2})
    assert run(spec, [{"output": text, "sources": [text]}]).properties["coverage(found)"] == 1


def test_a_window_keeps_the_marks_of_a_number_at_its_ends():
    pairs = {"kind": "window", "size": 4}
    assert matched("dose > 5 mg is toxic", "dose of 5 mg is safe", pairs) == [False] * 3
    assert matched("so it rose by 5%.", "it rose by 5 points", pairs) == [False] * 2
    assert matched("in 12. Then it fell", "in 13. Then it fell", pairs) == [False] * 2


def test_a_comparison_in_a_table_stays_in_the_claim():
    output = "| Drug | Dose |\n|---|---|\n| A | > 5 mg on each day of the week |"
    (unit,) = run(matching_spec(), [{"output": output, "sources": []}]).units
    assert unit.claim == "Drug: A; Dose: > 5 mg on each day of the week."


@pytest.mark.parametrize("domain", [{}, {"split": "passage"}])
def test_repeats_are_searched_for_once_and_their_evidence_is_bounded(domain):
    text = "ha " * 300
    spec = matching_spec({"field": "sources"} | domain, units="window")
    with patch.object(SubstringIndex, "find", autospec=True, side_effect=SubstringIndex.find) as find:
        result = run(spec, [{"output": text, "sources": [text]}])
    assert find.call_count == 1
    assert {len(entry.evidence) for unit in result.units for entry in unit.sets["found"]} == {10}
    assert {len(unit.sets["found"]) for unit in result.units} == {2 if domain else 1}


LETTER = {"id": "letter", "team": "a", "text": "Dear Ann, hello. Her pin is red.\n\nThe door is blue. Goodbye for now."}
NOTE = {"id": "note", "team": "b", "text": "Nothing else is here."}
COPY = {"output": "pin is red. The door", "team": "a"}
BOTH = ["pin is red.", "The door"]


@pytest.fixture(params=["in a record", "in memory", "on disk"])
def crossing(request, monkeypatch):
    """Runs the copy against the two documents, and returns each source with its quotes."""
    if request.param == "on disk":
        monkeypatch.setattr(domains, "STORED_BYTES", 1)
        monkeypatch.setattr(substrings, "MAX_SCANNED_BYTES", 0)
    write("docs.jsonl", [LETTER, NOTE])
    place = {"field": "sources"} if request.param == "in a record" else {"path": "docs.jsonl"}

    def search(domain, attributions=None, output=COPY["output"]):
        spec = matching_spec(place | domain, units="output")
        spec["attributions"] |= attributions or {}
        (unit,) = run(spec, [COPY | {"output": output, "sources": [LETTER, NOTE]}]).units
        return {entry.source: entry.quotes for entry in unit.sets["found"]}

    return search


@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        ({"split": "sentence"}, {"letter#2": BOTH[:1], "letter#3": BOTH[1:]}),
        ({"split": "paragraph"}, {"letter#1": BOTH[:1], "letter#2": BOTH[1:]}),
        ({"split": {"kind": "passage", "size": 7}}, {"letter#1": BOTH[:1], "letter#2": BOTH[1:]}),
        ({"split": "paragraph", "where": "source.team == record.team"}, {"letter#1": BOTH[:1], "letter#2": BOTH[1:]}),
        ({"split": "paragraph", "where": "source.team != record.team"}, {}),
        ({"split": "sentence", "where": 'source.text != "Her pin is red."'}, {"letter#3": BOTH[1:]}),
        ({"group_by": "team"}, {"a": ["pin is red.\n\nThe door"]}),
        ({"split": "sentence", "where": 'source.team == "c"'}, {}),
    ],
)
def test_a_copy_that_crosses_passages_is_found_in_each(crossing, domain, expected):
    for _ in ("first", "from the cache"):
        assert crossing(domain) == expected


def test_a_crossing_copy_is_found_in_the_passage_that_relevance_keeps(crossing):
    best = {"domain": "docs", "evaluator": "exact_match", "relevance": {"function": "bm25", "top": 1}}
    within = {"best": best, "found": {"within": "best", "evaluator": "exact_match"}}
    for attributions in ({"found": best}, within):
        assert crossing({"split": "sentence"}, attributions, "Her pin is red. The") == {"letter#2": ["Her pin is red."]}


def test_no_match_runs_from_one_document_into_the_next(crossing):
    assert crossing({"split": "sentence"}, output="for now. Nothing else") == {}


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(["Ab cd.", "ef", "Gh!", "\n\n", "\n- ", "\n\n---\n\n", "-5", "天。"]), min_size=2),
    st.sampled_from(["sentence", "paragraph", {"kind": "passage", "size": 2}]),
)
def test_splitting_loses_no_window_of_a_copy(pieces, how):
    text = " ".join(pieces)
    spec = matching_spec({"field": "sources", "split": how}, units={"kind": "window", "size": 3})
    units = run(spec, [{"output": text, "sources": [text]}]).units
    assert all(unit.sets["found"] for unit in units if any(map(str.isalnum, unit.text)))
