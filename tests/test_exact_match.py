import textwrap
import unicodedata

import pytest
from conftest import matching_spec, run
from hypothesis import given
from hypothesis import strategies as st

from attrspec.indexes.spelling import spelling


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
    spelt = spelling(normalize, ignore_case)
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
