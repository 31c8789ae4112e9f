"""Splits a claim and a source of any length into windows that fit in a model. No word of either is left out."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from attrspec.cost.meter import token_count
from attrspec.text.segmentation import TextSpan, group_by_size, sentences, trimmed

WINDOW_TOKENS = 192

Lengths: TypeAlias = Callable[[Sequence[str]], list[int]]
"""Returns the number of tokens of each text."""


class TextPair(NamedTuple):
    claim: str
    source: str


class Piece(NamedTuple):
    """A sentence, or a part of one that is too long."""

    span: TextSpan
    text: str
    """The normalized text, whose tokens were counted."""
    length: int


class WindowPair(NamedTuple):
    """A part of a claim and the spans of a source that make up one input of a model."""

    claim: TextSpan
    source: Sequence[TextSpan]

    def texts(self, claim: str, source: str) -> tuple[str, str]:
        """Return the premise and the hypothesis."""
        return joined(source, self.source), joined(claim, [self.claim])


def window_size(max_tokens: int) -> int:
    """Return a size well under half of a model's input, since joined pieces can have more tokens than their sum."""
    return min(WINDOW_TOKENS, max_tokens * 2 // 5)


def windowed_tokens(*texts: str) -> float:
    """Estimate how many tokens a model reads of one input. The windows of a long one overlap."""
    tokens = token_count(*texts)
    return 1.5 * tokens if tokens > 2 * WINDOW_TOKENS else tokens


def every_window(claim: str, source: str, lengths: Lengths, max_tokens: int) -> list[WindowPair]:
    """Return the whole pair if it fits, and otherwise each part of the claim with each sliding window of the source."""
    whole = WindowPair(trimmed(claim, 0, len(claim)), [trimmed(source, 0, len(source))])
    source_length, claim_length = lengths(whole.texts(claim, source))
    if source_length + claim_length <= max_tokens:
        return [whole]
    limit = window_size(max_tokens)
    parts = [whole.claim] if claim_length <= limit else pack_pieces(pieces(claim, lengths, limit // 2), limit)
    windows = pack_pieces(pieces(source, lengths, limit // 2), limit, overlap=limit // 3)
    return [WindowPair(part, [window]) for part in parts for window in windows]


def joined(text: str, spans: Sequence[TextSpan]) -> str:
    """Return the words of these spans, separated by single spaces."""
    return " ".join(word for start, end in spans for word in text[start:end].split())


def pieces(
    text: str, lengths: Lengths, limit: int, normalize: Callable[[str], str] = lambda text: " ".join(text.split())
) -> list[Piece]:
    """Split a text into sentences, and halve each one of more than `limit` tokens until its parts fit."""
    starts = [0, *(start for start, _ in sentences(text)[1:]), len(text)]
    waiting = [trimmed(text, start, end) for start, end in pairwise(starts)]
    fitting = []
    while waiting:
        texts = [normalize(text[start:end]) for start, end in waiting]
        measured, waiting = list(map(Piece, waiting, texts, lengths(texts))), []
        for piece in measured:
            start, end = piece.span
            if piece.length <= limit or end - start < 2:
                fitting.append(piece)
            else:
                middle = (start + end) // 2
                gap = max(text.rfind(mark, (start + middle) // 2 + 1, middle + 1) for mark in "\n ")
                middle = gap if gap > start else middle
                waiting += [trimmed(text, start, middle), trimmed(text, middle, end)]
    return sorted(fitting)


def pack_pieces(consecutive: Sequence[Piece], limit: int, overlap: int = 0) -> list[TextSpan]:
    """Group consecutive pieces into spans of up to `limit` tokens."""
    groups = group_by_size([piece.length for piece in consecutive], limit, overlap)
    return [(consecutive[group[0]].span[0], consecutive[group[-1]].span[1]) for group in groups]
