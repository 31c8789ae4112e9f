import pytest
from conftest import matching_spec, run
from hypothesis import given
from hypothesis import strategies as st

import attrspec
from attrspec.text import segmentation as segments


def result(kind, output, **record):
    return run(matching_spec(units=kind), [{"output": output, "sources": [], **record}])


def units(kind, output, **record):
    return result(kind, output, **record).units


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee paid $3.50 for it.", "Was that fair?"],
        ["😀 is one code point.", "So is é."],
        ["It is big.[1, 2]", "It is old [3].", "It is far. [^4]", "That is all."],
        ["A hard-wrapped\nline goes on.", "The next starts."],
        ["# Steps\n", "Do this:\n", "1. Open the lid.\n", "2. Pour\n   slowly\n", "- Done"],
        ["**It is bold.**", "<b>So is this.</b>", "This is not."],
        ["今天下雨。", "明天晴。"],
        ["1、苹果很甜。\n", "2、他说：“好。走吧。”"],
        ["It is 330 m.", 'It is 5" wide and approx. 3 kg.', 'Use ASP.NET or `a.B` for 3" nails.'],
        ["Steps:", "1. Open the lid", "2. Pour it."],
        ["She left at the age of\n21.", "See [the guide](a.md) now.", "(That is all.)", "The end came."],
        ["Die Wahl vom 12. Juni ist vorbei.", "Sie war knapp."],
        ["Ի՞նչ ես մտածում:", "Ոչինչ:"],
    ],
)
def test_sentences(sentences):
    output = " ".join(sentences).replace("\n ", "\n", 2)
    expected = [sentence.split() for sentence in sentences]
    assert [unit.text.split() for unit in units({"skip": False}, output)] == expected
    assert [output[start:end].split() for start, end in segments.sentences(output)] == expected


MARKUP = [
    "**",
    "`",
    "[a](b)",
    "[",
    ")",
    "Is it?",
    "Yes, ",
    "I don't know, but ",
    "The cat is red and ",
    "has a hat",
    ":\n",
]
MARKUP += ["; ", "；", "|-|\n", "Sources:", "    ", "It ", "> "]


@given(
    st.lists(
        st.sampled_from([*"aB7 .\n!-#|。😀", "[1]", "1. ", "\n\n", "Mr. ", "```", '"', "\r\n", "\u2028", *MARKUP])
    ).map("".join),
    st.sampled_from(["sentence", "clause", "output", {"kind": "window", "size": 3, "stride": 2}]),
)
def test_units_are_spans_that_leave_no_word_out(output, kind):
    found = result(kind, output, input="Is the cat red?")
    assert all(unit.text == output[unit.start : unit.end] != "" and unit.claim for unit in found.units)
    covered = {position for unit in [*found.units, *found.skipped] for position in range(unit.start, unit.end)}
    assert all(position in covered for position, character in enumerate(output) if character.isalnum())


@pytest.mark.parametrize(
    ("size", "stride", "texts"),
    [(2, 1, ["a b", "b c", "c d", "d e"]), (2, 2, ["a b", "c d", "d e"]), (9, 1, ["a b c d e"])],
)
def test_windows(size, stride, texts):
    assert [unit.text for unit in units({"kind": "window", "size": size, "stride": stride}, " a b c d e\n")] == texts


@pytest.mark.parametrize(
    ("input", "output", "claim"),
    [
        ("", "- The **moon** is [far](http://x.org)\n away [1][2].", "The moon is far away."),
        ("", "Use `a[1]` and 2*3*4.", "Use a[1] and 2*3*4."),
        ("What is the diameter of the moon?", "3,475 km", "What is the diameter of the moon? 3,475 km"),
        ("What is the diameter of the moon?", "The moon is small.", "The moon is small."),
        ("Is it far?", "No.", "Is it far? No."),
        ("Why did it fail?", "low pressure", "Why did it fail? low pressure"),
        ("Write a title.", "Moon river", "Moon river"),
    ],
)
def test_claims(input, output, claim):
    assert [unit.claim for unit in units("sentence", output, input=input)] == [claim]


def test_given_units():
    output = "Rome is old. Oslo is cold. Rome is old."
    items = [[0, 4], {"start": 13, "end": 26, "claim": "Oslo has frost."}, "Rome is old.", "Oslo is very cold."]
    found = units({"kind": "given", "field": "claims"}, output, claims=items)
    assert [(unit.start, unit.end, unit.claim) for unit in found] == [
        (0, 4, "Rome"),
        (13, 26, "Oslo has frost."),
        (27, 39, "Rome is old."),
        (13, 26, "Oslo is very cold."),
    ]


@pytest.mark.parametrize("item", [[2, 99], [3, 3], [-1, 2], [0.5, 2], {"begin": 0}, "", None])
def test_a_given_unit_that_is_none_is_named(item):
    with pytest.raises(attrspec.RunError, match="record 1: item 2 of `units`"):
        units("given", "some text", units=["some", item])
