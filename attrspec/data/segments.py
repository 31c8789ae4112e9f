"""Cuts a text into words, sentences, paragraphs and passages. Each is a span of code points."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

import regex
import sentencex

from attrspec.data.markers import marker_spans

TextSpan: TypeAlias = tuple[int, int]

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts that are written without spaces. Each of their characters counts as a word."""

_WORD = regex.compile(rf"[{UNSPACED}][\p{{M}}\p{{P}}]*|[^\s{UNSPACED}]+")
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_CLOSING = regex.compile(r"(?<=[.!?])(?:[*_`]|</\w+>)+(?=\s|$)")
# A Markdown heading or table row is a line of its own. A list item starts a line and may wrap.
_BLOCK = regex.compile(r"(?m)^[ \t]*(?:(?:#{1,6}[ \t]|\|).*|(?P<item>(?:[-*+•]|\d{1,3}[.)])[ \t]))")


def words(text: str) -> list[TextSpan]:
    return [match.span() for match in _WORD.finditer(text)]


def paragraphs(text: str) -> list[TextSpan]:
    return _between(text, [match.end() for match in regex.finditer(r"\n[^\S\n]*\n", text)])


def sentences(text: str) -> list[TextSpan]:
    """A marker stays with the sentence before it. What holds no letter or digit, such as a rule, is no sentence."""
    masked = list(text)
    for start, end in [*marker_spans(text), *(match.span() for match in _CLOSING.finditer(text))]:
        if start and text[start - 1] != "\n":
            masked[start:end] = " " * (end - start)
    edges = {0, len(text)}
    for block in _BLOCK.finditer(text):
        edges |= {block.start()} if block["item"] else set(block.span())
        if block["item"]:
            # The full stop of "1." ends no sentence.
            masked[block.start("item") : block.end("item")] = "•".ljust(len(block["item"]))
    plain = "".join(masked)
    cuts = set(edges)
    for start, end in pairwise(sorted(edges)):
        for found in sentencex.get_sentence_boundaries("en", plain[start:end]):
            if found["text"].strip():
                cuts.add(start + found["end_index"] - len(found["text"].lstrip()))
    return [(start, end) for start, end in _between(text, cuts) if _LETTER.search(text, start, end)]


def passages(text: str, size: int) -> list[TextSpan]:
    """Runs of whole sentences of up to `size` words. Only a longer sentence is cut."""
    pieces: list[list[TextSpan]] = []
    for start, end in sentences(text):
        spans = [(start + a, start + b) for a, b in words(text[start:end])]
        pieces += [spans[first : first + size] for first in range(0, len(spans), size)]
    runs = pack([len(piece) for piece in pieces], size)
    return [(pieces[run[0]][0][0], pieces[run[-1]][-1][1]) for run in runs]


def pack(sizes: Sequence[int], limit: int, overlap: int = 0) -> list[range]:
    """Runs of neighbours whose sizes add up to at most `limit`. A run repeats up to `overlap` of the one before."""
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
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _between(text: str, cuts: Iterable[int]) -> list[TextSpan]:
    spans = (trimmed(text, start, end) for start, end in pairwise(sorted({0, *cuts, len(text)})))
    return [(start, end) for start, end in spans if start < end]
