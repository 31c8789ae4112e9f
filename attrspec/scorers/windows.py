"""Cuts a claim and a source of any length into pieces that a model can read. No word of either is left out."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from attrspec.text.segmentation import TextSpan, pack, sentences, trimmed

WINDOW_TOKENS = 192

Lengths: TypeAlias = Callable[[Sequence[str]], list[int]]


class Piece(NamedTuple):
    span: TextSpan
    text: str
    """As it was spelt for counting."""
    length: int


class Reading(NamedTuple):
    """One call of the model."""

    claim: TextSpan
    source: Sequence[TextSpan]

    def texts(self, claim: str, source: str) -> tuple[str, str]:
        """The premise and the hypothesis."""
        return joined(source, self.source), joined(claim, [self.claim])


def window_for(room: int) -> int:
    """Pieces that are joined can come to more tokens than their sum, so each text keeps clear of half the room."""
    return min(WINDOW_TOKENS, room * 2 // 5)


def every_window(claim: str, source: str, lengths: Lengths, room: int) -> list[Reading]:
    """A pair that fits in `room` tokens is read whole. Otherwise each part of the claim meets each window."""
    whole = Reading(trimmed(claim, 0, len(claim)), [trimmed(source, 0, len(source))])
    source_length, claim_length = lengths(whole.texts(claim, source))
    if source_length + claim_length <= room:
        return [whole]
    limit = window_for(room)
    parts = [whole.claim] if claim_length <= limit else runs(pieces(claim, lengths, limit // 2), limit)
    windows = runs(pieces(source, lengths, limit // 2), limit, limit // 3)
    return [Reading(part, [window]) for part in parts for window in windows]


def joined(text: str, spans: Sequence[TextSpan]) -> str:
    return " ".join(word for start, end in spans for word in text[start:end].split())


def pieces(
    text: str, lengths: Lengths, limit: int, spelt: Callable[[str], str] = lambda text: " ".join(text.split())
) -> list[Piece]:
    """The sentences with their lengths in tokens. One that is too long is halved until its parts are not."""
    starts = [0, *(start for start, _ in sentences(text)[1:]), len(text)]
    waiting = [trimmed(text, start, end) for start, end in pairwise(starts)]
    found = []
    while waiting:
        texts = [spelt(text[start:end]) for start, end in waiting]
        measured, waiting = list(map(Piece, waiting, texts, lengths(texts))), []
        for piece in measured:
            start, end = piece.span
            if piece.length <= limit or end - start < 2:
                found.append(piece)
            else:
                middle = (start + end) // 2
                gap = max(text.rfind(mark, (start + middle) // 2 + 1, middle + 1) for mark in "\n ")
                middle = gap if gap > start else middle
                waiting += [trimmed(text, start, middle), trimmed(text, middle, end)]
    return sorted(found)


def runs(found: Sequence[Piece], limit: int, overlap: int = 0) -> list[TextSpan]:
    packed = pack([piece.length for piece in found], limit, overlap)
    return [(found[run[0]].span[0], found[run[-1]].span[1]) for run in packed]
