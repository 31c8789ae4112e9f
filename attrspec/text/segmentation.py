"""Splits a text into words, sentences, paragraphs and passages, each given as a span of code points."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import regex
import sentencex

from attrspec.text.citation_markers import Marker, marker_spans, markers_in
from attrspec.text.languages import language_of
from attrspec.text.markdown import BULLET, starts_item

TextSpan: TypeAlias = tuple[int, int]

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts that are written without spaces. Each of their characters counts as a word."""

_WORD = regex.compile(rf"[{UNSPACED}][\p{{M}}\p{{P}}]*|[^\s{UNSPACED}]+")
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_MARKUP_AFTER_STOP = re.compile(r"[.!?。！？]((?:[*_`]|</\w{1,10}>){1,8})(?=[\s\[【]|$)")
# A Markdown heading or table row is a line of its own. A list item starts a line and may wrap.
_BLOCK = re.compile(rf"(?m)^[ \t]*(?:(?:#{{1,6}}[ \t]|\|).*|(?P<item>{BULLET}))")
_ENUMERATOR = re.compile(r"(?<!\S)(?:[•⁃] ?)?(\d{1,2}|[a-z])(?:\.\)?|\))(?= [A-Z*])")
_OPENS_A_LIST = re.compile(r"(?:^|[\n:.!?\]])[ \t]*$")
_ABBREVIATIONS = "approx Approx ca est Est incl excl avg max min resp esp tel sp spp hr hrs oz lb lbs ft tsp tbsp"
_NON_FINAL_ABBREVIATIONS = r"e\.g i\.e vs cf viz"
_LOOKBEHINDS = [
    "|".join(rf"(?<=\b{word}\.)" for word in group.split()) for group in (_ABBREVIATIONS, _NON_FINAL_ABBREVIATIONS)
]
# Punctuation that ends no sentence, because it is in code, a link or an abbreviation in mid-sentence.
# Each alternative starts with its own character, which keeps the search fast.
_FALSE_BOUNDARY = re.compile(
    r"```+|`[^`\n]{1,300}`(?<![.!?]`)|!(?=\[[^\[\]\n]{0,300}\]\()(?<!\S!)|\((?<=\]\()\S{1,2000}\)"
    rf"|\.(?:(?= [a-z\d$€£(])(?:{_LOOKBEHINDS[0]})|{_LOOKBEHINDS[1]}|(?=[A-Z]{{2,4}}\b)(?<=[A-Za-z]{{2}}\.))"
)
# After a number, "m." is a unit that ends its sentence, not an initial.
_UNIT = re.compile(r"\d ?°?([a-z]{1,3}|[CFKVWA])\.(?=\s+[A-Z][a-z]|\s+[AI] | ?[\[【])")
_ENDS_IN_BRACKETS = re.compile(r"[.!?]\)(?<=[a-z]{3}..)(?<!etc..)(?<!Corp..) +(?=[A-Z][a-z]* [a-z])")
_QUOTE_MARK = re.compile(r'"|\n[ \t]*\n')
_SENTENCE_CONTINUES = re.compile(r",? [a-z]+\b")
_NOT_UNITS = ("v", "vs", "p", "pp", "no", "cf", "st")
_CONTEXT_CHARACTERS = 8


def words(text: str) -> list[TextSpan]:
    return [match.span() for match in _WORD.finditer(text)]


def paragraphs(text: str) -> list[TextSpan]:
    return _split_at(text, [match.end() for match in regex.finditer(r"\n[^\S\n]*\n", text)])


def sentences(text: str) -> list[TextSpan]:
    """Return the sentences, each with the citation markers that follow it. A sentence needs a letter or a digit."""
    return marked_sentences(text, markers_in(text), language_of(text))


def marked_sentences(text: str, markers: Sequence[Marker], language: str) -> list[TextSpan]:
    """Return the sentences of a text whose citation markers and language are known.

    sentencex finds the boundaries. Whatever would mislead it is first masked by filler of the same length.
    """
    masks = [(*match.span(1), " ") for match in _MARKUP_AFTER_STOP.finditer(text)]
    masks += [(*match.span(), "x") for match in _FALSE_BOUNDARY.finditer(text)]
    if language == "en":
        masks += [(*match.span(1), "0") for match in _UNIT.finditer(text) if match[1] not in _NOT_UNITS]
    masks += [(position, position + 1, "x") for position in _inch_marks(text)]
    masks += [
        (start, end, "X" if _starts_sentence(text, start, end) else " ") for start, end in marker_spans(text, markers)
    ]
    edges = {0, len(text)}
    for start, end, is_item in _line_boundaries(text):
        edges |= {start} if is_item else {start, end}
        # The full stop of "1." ends no sentence.
        if is_item:
            masks.append((start, end, "X"))
    characters = list(text)
    for start, end, filler in masks:
        characters[start:end] = filler * (end - start)
    masked_text = "".join(characters)
    cuts = edges | {match.end() for match in _ENDS_IN_BRACKETS.finditer(masked_text)}
    for start, end in pairwise(sorted(edges)):
        for sentence in sentencex.get_sentence_boundaries(language, masked_text[start:end]):
            if sentence["text"].strip():
                cuts.add(start + sentence["end_index"] - len(sentence["text"].lstrip()))
    return [(start, end) for start, end in _split_at(text, cuts) if _LETTER.search(text, start, end)]


def _line_boundaries(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield (start, end, is_item) for each heading or table row, and for each bullet or number of a list item."""
    last_item = -1
    for block in _BLOCK.finditer(text):
        start, bullet = block.start(), block["item"]
        if not bullet:
            yield start, block.end(), False
            continue
        line_before = text[max(start - _CONTEXT_CHARACTERS, 0) : max(start - 1, 0)].rpartition("\n")[2]
        if starts_item(bullet, line_before, last_item >= 0 and text.find("\n\n", last_item, start) < 0):
            yield block.start("item"), block.end(), True
            last_item = start
        else:
            last_item = -1
    yield from ((*match.span(), True) for match in _inline_enumerators(text))


def _inline_enumerators(text: str) -> Iterator[re.Match[str]]:
    """Yield the enumerators of a list within a line. They must count up from where a sentence could start."""
    run: list[re.Match[str]] = []
    for match in _ENUMERATOR.finditer(text):
        start = match.start()
        if run and _rank(match[1]) == _rank(run[-1][1]) + 1 and text.find("\n", run[-1].end(), start) < 0:
            run.append(match)
            yield from run if len(run) == 2 else [match]
        elif _OPENS_A_LIST.search(text, max(start - _CONTEXT_CHARACTERS, 0), start):
            run = [match]


def _rank(mark: str) -> int:
    return int(mark) if mark.isdecimal() else 1000 + ord(mark)


def _inch_marks(text: str) -> Iterator[int]:
    """Yield the offset of each quote mark that means inches, as in `5" long`, and so opens no quotation."""
    quoting = False
    for match in _QUOTE_MARK.finditer(text) if '"' in text else ():
        if match[0] == '"' and not quoting and text[match.start() - 1 : match.start()].isdigit():
            yield match.start()
        else:
            quoting = match[0] == '"' and not quoting


def _starts_sentence(text: str, start: int, end: int) -> bool:
    """Return whether the markers at this span begin a sentence, as in "[2] says so" or in a list of references."""
    before = text[max(start - _CONTEXT_CHARACTERS, 0) : start]
    if not before.rpartition("\n")[2].strip() and (start < _CONTEXT_CHARACTERS or "\n" in before):
        return bool(text[end : end + _CONTEXT_CHARACTERS].partition("\n")[0].strip(" ."))
    return before.endswith((". ", "! ", "? ")) and bool(_SENTENCE_CONTINUES.match(text, end))


def cut_before(text: str, spans: Sequence[TextSpan], positions: Sequence[int]) -> Sequence[TextSpan]:
    """Cut the spans at these ascending positions. A part with no letter or digit is dropped."""
    if not positions:
        return spans
    parts = (
        trimmed(text, *part)
        for start, end in spans
        for part in pairwise([start, *positions[bisect_right(positions, start) : bisect_left(positions, end)], end])
    )
    return [part for part in parts if _LETTER.search(text, *part)]


def joined_across(spans: Iterable[TextSpan], uncut: Iterable[TextSpan]) -> list[TextSpan]:
    """Return the spans, joined and widened so that each of the `uncut` spans lies within one."""
    joined: list[TextSpan] = []
    for start, end in sorted([*spans, *uncut]):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def passages(
    text: str, spans: Iterable[TextSpan], size: int, page_starts: Sequence[int] = (), uncut_ends: Sequence[int] = ()
) -> list[TextSpan]:
    """Return runs of whole sentences, given as `spans`, of up to `size` words. All of a run start on the same page.

    A sentence that is longer than that is split, unless one of the ascending `uncut_ends` is in it.
    """
    sentences_by_page: dict[int, list[list[TextSpan]]] = defaultdict(list)
    for start, end in spans:
        word_spans = [(start + a, start + b) for a, b in words(text[start:end])]
        step = len(word_spans) if bisect_right(uncut_ends, start) < bisect_right(uncut_ends, end) else size
        sentences_by_page[bisect_right(page_starts, start)] += [
            word_spans[first : first + step] for first in range(0, len(word_spans), step or 1)
        ]
    runs = (
        (pieces, run) for pieces in sentences_by_page.values() for run in group_by_size(list(map(len, pieces)), size)
    )
    return [(pieces[run[0]][0][0], pieces[run[-1]][-1][1]) for pieces, run in runs]


def group_by_size(sizes: Sequence[int], limit: int, overlap: int = 0) -> list[range]:
    """Group consecutive items greedily into runs whose sizes sum to at most `limit`.

    Each run starts by repeating items of the previous one, up to a total size of `overlap`.
    """
    runs: list[range] = []
    start = end = 0
    while end < len(sizes):
        total = sum(sizes[start : end + 1])
        end += 1
        while end < len(sizes) and total + sizes[end] <= limit:
            total, end = total + sizes[end], end + 1
        runs.append(range(start, end))
        room = min(overlap, limit - sizes[end]) if end < len(sizes) else 0
        start = end
        while overlap and start - 1 > runs[-1].start and sizes[start - 1] <= room:
            room, start = room - sizes[start - 1], start - 1
    return runs


def trimmed(text: str, start: int, end: int) -> TextSpan:
    """Return the span without the white space at its ends."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _split_at(text: str, cuts: Iterable[int]) -> list[TextSpan]:
    spans = (trimmed(text, start, end) for start, end in pairwise(sorted({0, *cuts, len(text)})))
    return [(start, end) for start, end in spans if start < end]
