"""What a record says the model should have written in place of a unit."""

from difflib import SequenceMatcher
from itertools import groupby

import regex

from attrspec.claims.units import Unit
from attrspec.data.values import as_text
from attrspec.text import english_words as en
from attrspec.text.segmentation import TextSpan, words

LONGEST_BARE = 4
"""In words."""

_WORD = regex.compile(r"[\p{L}\p{N}]+(?:[-.,'’][\p{L}\p{N}]+)*")
_YES_OR_NO = regex.compile(r"\s*(yes|no)\b", regex.IGNORECASE)
_FILLERS = en.AUXILIARIES | en.DETERMINERS | en.SUBJECT_PRONOUNS | en.PREPOSITIONS | en.CONJUNCTIONS | en.ADVERBS


def expected_output(unit: Unit) -> str:
    """Empty if the record gives none. A bare answer is put into the output, so that only the answer differs."""
    record = unit.record
    if not record.row.has("expected"):
        return ""
    expected = record.row.read("expected", as_text, "`expected` is the right output, as one text")
    count = len(words(expected))
    is_sentence = count > 2 and expected.rstrip().endswith((".", "!"))
    if is_sentence or count > min(LONGEST_BARE, len(words(record.output)) - 1):
        return expected
    return with_answer(record.output, record.input, expected.strip().removesuffix("."))


def with_answer(output: str, question: str, answer: str) -> str:
    """In place of words that the question lacks: the first name or number if the answer is one, or else the last."""
    if _YES_OR_NO.fullmatch(answer):
        said = _YES_OR_NO.match(output)
        return output if said and said[1].lower() == answer.lower() else answer
    if regex.search(rf"(?<!\w){regex.escape(answer)}(?!\w)", output, regex.IGNORECASE):
        return output
    given = _FILLERS | set(_WORD.findall(question.lower()))
    kinds = groupby(_WORD.finditer(output), lambda word: word[0].lower() not in given and _kind(word[0]))
    runs = [(kind, list(run)) for kind, run in kinds if kind]
    if not runs:
        return answer
    alike = [run for kind, run in runs if kind == _kind(answer) != "word"]
    run = alike[0] if alike else runs[-1][1]
    return output[: run[0].start()] + answer + output[run[-1].end() :]


def _kind(text: str) -> str:
    return "number" if text[:1].isdigit() else "name" if text[:1].isupper() else "word"


def counterpart(unit: Unit, expected: str) -> TextSpan:
    """The span of `expected` that stands where the unit does, when the two outputs are aligned word by word."""
    output = unit.record.output
    ours, theirs = words(output), words(expected)
    inside = [at for at, (start, end) in enumerate(ours) if end > unit.start and start < unit.end]
    first, last = min(inside, default=0), max(inside, default=0) + 1
    matcher = SequenceMatcher(None, [output[a:b] for a, b in ours], [expected[a:b] for a, b in theirs], autojunk=False)
    found: list[TextSpan] = []
    for kind, start, end, other_start, other_end in matcher.get_opcodes():
        if kind == "equal":
            found += theirs[other_start:other_end][max(first - start, 0) : max(last - start, 0)]
        # Words that were left out before a unit are its own, and so are those after the last.
        elif first <= start < last or start < first < end or start == last == len(ours):
            found += theirs[other_start:other_end]
    return (found[0][0], found[-1][1]) if found else (0, 0)
