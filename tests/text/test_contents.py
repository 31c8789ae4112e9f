"""Numbers, dates and names, whatever their spelling."""

import pytest

from attrspec.text import languages
from attrspec.text.content_words import canonical_text, content_words_of, match_keys
from attrspec.text.languages import is_english
from attrspec.text.quantities import restate_quantities


def absent(claim, text):
    keys = match_keys(canonical_text(text))
    return sum(word.keys.isdisjoint(keys) for word in content_words_of(canonical_text(claim)))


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
    assert absent(one, other) == absent(other, one) == 0


@pytest.mark.parametrize(
    ("claim", "text", "count"),
    [
        ("3,475", "3,457", 1),
        ("2.5 million", "2.5 billion", 1),
        ("March 5", "March 6, page 5", 1),
        ("in May", "in June", 1),
        ("05/03/2019", "2019", 2),
        ("in Austria", "in Australia", 1),
        ("in COVID-19", "in COVID", 0),
        ("outdoor seating", "outdoorSeating", 0),
    ],
)
def test_another_value_is_not(claim, text, count):
    assert absent(claim, text) == count


def test_only_equal_numbers_are_restated():
    assert (
        restate_quantities("twelve rooms, 13 beds, 2,000 m, one of them", "12 rooms, 2 km, 1 door")
        == "12 rooms, 13 beds, 2 km, one of them"
    )


@pytest.mark.parametrize(
    ("text", "claim", "restated"),
    [
        ("$4,371 million", "about $4.4 billion", "$4.4 billion"),
        ("17.6%", "18%", "18%"),
        ("$4,371 million", "$4.3 billion", None),
        ("$4,371 million", "over $4.4 billion", None),
        ("$4,371 million", "$4 billion", None),
        ("version 3.12", "version 3.1", None),
        ("$19.99", "$20", None),
    ],
)
def test_a_quantity_is_rounded_only_as_the_claim_rounds_it(text, claim, restated):
    assert restate_quantities(text, claim) == (restated or text)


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
