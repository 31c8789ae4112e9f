"""Numbers, dates, names and negations, whatever their spelling."""

import pytest
from attrspec.text.negation import differ_in_negation, has_negation

from attrspec.text import languages
from attrspec.text.content_words import canonical_text, content_words_of, match_keys
from attrspec.text.languages import is_english
from attrspec.text.quantities import restate_quantities


def absent(claim, text):
    keys = match_keys(canonical_text(text))
    return [
        word.kind for word in content_words_of(canonical_text(claim), lambda _: False) if word.keys.isdisjoint(keys)
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("3,475 km", "3475000 meters"),
        ("3\u202f475", "3475"),
        ("two hundred and five", "205"),
        ("twenty-first", "21st"),
        ("a dozen", "12"),
        ("$2.5m", "$2,500,000"),
        ("12%", "twelve per cent"),
        ("14 days", "two weeks"),
        ("5th of Mar. 2019", "2019-03-05"),
        ("25/12/2020", "Dec 25, 2020"),
        ("2018–19", "2018 to 2019"),
        ("in Müller", "in Mueller"),
        ("in the U.S.", "in the United States"),
        ("the WHO", "the World Health Organization"),
    ],
)
def test_another_spelling_is_held(one, other):
    assert absent(one, other) == absent(other, one) == []


@pytest.mark.parametrize(
    ("claim", "text", "kinds"),
    [
        ("3,475", "3,457", ["number"]),
        ("2.5 million", "2.5 billion", ["number"]),
        ("March 5", "March 6, page 5", ["number"]),
        ("in May", "in June", ["number"]),
        ("05/03/2019", "2019", ["number", "number"]),
        ("in Austria", "in Australia", ["name"]),
        ("about 3,500", "3,475", ["word"]),
        ("in COVID-19", "in COVID", []),
    ],
)
def test_another_value_is_not(claim, text, kinds):
    assert absent(claim, text) == kinds


def test_only_equal_numbers_are_restated():
    assert (
        restate_quantities("twelve rooms, 13 beds, 2,000 m, one of them", "12 rooms, 2 km, 1 door")
        == "12 rooms, 13 beds, 2 km, one of them"
    )


@pytest.mark.parametrize(
    ("claim", "evidence", "differ"),
    [
        ("It is not based at the airport.", "The unit is based at the airport.", True),
        ("The unit is based at the old airport.", "The unit isn’t based at the old airport.", True),
        ("It is not based there.", "It has never been based there.", False),
        ("People do not have flexibility.", "People lack flexibility.", False),
        ("It is not only red.", "It is red and big.", False),
        ("She was working with Martin.", "When she is not working, she swims.", False),
        ("There is no lock-in period.", "You can cancel at any time.", False),
        ("No, the shop opens at nine.", "The shop opens at nine.", False),
    ],
)
def test_negation(claim, evidence, differ):
    assert differ_in_negation(claim, evidence) == differ


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Someone works.", True),
        ("Pedro Álvares Cabral", True),
        ("3,475", True),
        ("Jean-Luc Godard directed Pierrot le Fou.", True),
        ("Der Hund schläft.", False),
        ("Kedi uyuyor ve köpek koşuyor.", False),
        ("北京", False),
        ("This is the start. " * 40 + "Der Hund schläft und die Katze spielt im Garten. " * 60, False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_english_is_told_from_other_languages(text, english):
    assert is_english(text, lambda _, compute: compute()) == english


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Lanterns run eight hours.", "en"),
        ("Wer spielte Doctor Who auf der Bühne?", "de"),
        ("Батарея работает восемь часов.", "ru"),
    ],
)
def test_the_splitter_gets_a_language_without_the_slow_identifier(text, language, monkeypatch):
    monkeypatch.setattr(languages, "_identifier", None)
    assert languages.language_of(text) == language


@pytest.mark.parametrize(
    ("text", "expected"), [("It isn’t red.", True), ("Nobody came.", True), ("WITHOUT it", True), ("A knot.", False)]
)
def test_has_negation(text, expected):
    assert has_negation(text) == expected
