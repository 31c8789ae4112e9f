"""Finds what a record's `expected` field says the model should have written in place of a unit."""

from difflib import SequenceMatcher
from itertools import groupby

import regex

from attrspec.claims.units import Unit
from attrspec.data.values import as_text
from attrspec.text import english_words as en
from attrspec.text.segmentation import TextSpan, words

MAX_SHORT_ANSWER_WORDS = 4

_WORD = regex.compile(r"[\p{L}\p{N}]+(?:[-.,'’][\p{L}\p{N}]+)*")
_YES_OR_NO = regex.compile(r"\s*(yes|no)\b", regex.IGNORECASE)
_STOP_WORDS = en.AUXILIARIES | en.DETERMINERS | en.SUBJECT_PRONOUNS | en.PREPOSITIONS | en.CONJUNCTIONS | en.ADVERBS


def expected_output(unit: Unit) -> str:
    """Return the whole output that the unit's record expects, or "" if it gives none.

    A short answer such as "Canberra" is substituted into the actual output, so that the two differ only in the answer.
    """
    record = unit.record
    if not record.row.has("expected"):
        return ""
    expected = record.row.read("expected", as_text, "`expected` is the right output, as one text")
    count = len(words(expected))
    is_sentence = count > 2 and expected.rstrip().endswith((".", "!"))
    if is_sentence or count > min(MAX_SHORT_ANSWER_WORDS, len(words(record.output)) - 1):
        return expected
    return substitute_answer(record.output, record.input, expected.strip().removesuffix("."))


def substitute_answer(output: str, question: str, answer: str) -> str:
    """Return the output with a short answer in place of the phrase that most likely is its own answer.

    Only phrases of content words that the question lacks are considered. If the answer is a name or a number, it
    replaces the first phrase of that kind. Otherwise it replaces the last phrase.
    """
    if _YES_OR_NO.fullmatch(answer):
        opening = _YES_OR_NO.match(output)
        return output if opening and opening[1].lower() == answer.lower() else answer
    if regex.search(rf"(?<!\w){regex.escape(answer)}(?!\w)", output, regex.IGNORECASE):
        return output
    ignored = _STOP_WORDS | set(_WORD.findall(question.lower()))
    by_kind = groupby(_WORD.finditer(output), lambda word: word[0].lower() not in ignored and _kind(word[0]))
    phrases = [(kind, list(phrase)) for kind, phrase in by_kind if kind]
    if not phrases:
        return answer
    same_kind = [phrase for kind, phrase in phrases if kind == _kind(answer) != "word"]
    replaced = same_kind[0] if same_kind else phrases[-1][1]
    return output[: replaced[0].start()] + answer + output[replaced[-1].end() :]


def _kind(text: str) -> str:
    return "number" if text[:1].isdigit() else "name" if text[:1].isupper() else "word"


def aligned_span(unit: Unit, expected: str) -> TextSpan:
    """Return the span of `expected` that corresponds to the unit, when the two outputs are aligned word by word."""
    output = unit.record.output
    output_words, expected_words = words(output), words(expected)
    inside = [index for index, (start, end) in enumerate(output_words) if end > unit.start and start < unit.end]
    first, last = min(inside, default=0), max(inside, default=0) + 1
    matcher = SequenceMatcher(
        None, [output[a:b] for a, b in output_words], [expected[a:b] for a, b in expected_words], autojunk=False
    )
    aligned: list[TextSpan] = []
    for operation, start, end, expected_start, expected_end in matcher.get_opcodes():
        block = expected_words[expected_start:expected_end]
        if operation == "equal":
            aligned += block[max(first - start, 0) : max(last - start, 0)]
        # Words that the output omits belong to the unit after them or, at the very end, to the last unit.
        elif first <= start < last or start < first < end or start == last == len(output_words):
            aligned += block
    return (aligned[0][0], aligned[-1][1]) if aligned else (0, 0)
