"""Cuts a claim and a source of any length into pieces that a model can read. No word of either is left out."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from attrspec.data.segments import TextSpan, pack, sentences, trimmed
from attrspec.indexes.terms import terms

WINDOW_TOKENS = 192

Lengths: TypeAlias = Callable[[Sequence[str]], list[int]]


class Reading(NamedTuple):
    """One call of the model."""

    claim: TextSpan
    source: Sequence[TextSpan]

    def texts(self, claim: str, source: str) -> tuple[str, str]:
        """The premise and the hypothesis."""
        return _join(source, self.source), _join(claim, [self.claim])


def readings(claim: str, source: str, lengths: Lengths, room: int) -> list[Reading]:
    """A pair that fits in `room` tokens is read whole.

    A longer source is read in overlapping windows, and once more as the sentences that cover most of the claim's
    terms, because the support may be spread over it. A claim too long for that is read a few sentences at a time.
    """
    whole = Reading(trimmed(claim, 0, len(claim)), [trimmed(source, 0, len(source))])
    source_length, claim_length = lengths(whole.texts(claim, source))
    if source_length + claim_length <= room:
        return [whole]
    # Pieces that are joined can come to more tokens than their sum, so each text keeps clear of half the room.
    limit = min(WINDOW_TOKENS, room * 2 // 5)
    parts = [whole.claim] if claim_length <= limit else _windows(_pieces(claim, lengths, limit), limit, 0)
    pieces = _pieces(source, lengths, limit)
    windows = [[window] for window in _windows(pieces, limit, limit // 3)]
    held = {span: set(terms(source[span[0] : span[1]])) for span in pieces}
    found = []
    for part in parts:
        digest = _digest(set(terms(claim[part[0] : part[1]])), held, pieces, limit) if len(windows) > 1 else []
        found += [Reading(part, spans) for spans in [*windows, digest] if spans]
    return found


def _join(text: str, spans: Sequence[TextSpan]) -> str:
    return " ".join(word for start, end in spans for word in text[start:end].split())


def _pieces(text: str, lengths: Lengths, limit: int) -> dict[TextSpan, int]:
    """The sentences with their lengths in tokens. One that is too long is halved until its parts are not."""
    starts = [0, *(start for start, _ in sentences(text)[1:]), len(text)]
    waiting = [trimmed(text, start, end) for start, end in pairwise(starts)]
    pieces: dict[TextSpan, int] = {}
    while waiting:
        measured = zip(waiting, lengths([_join(text, [span]) for span in waiting]), strict=True)
        waiting = []
        for (start, end), length in measured:
            if length <= limit // 2 or end - start < 2:
                pieces[start, end] = length
            else:
                middle = (start + end) // 2
                gap = max(text.rfind(mark, (start + middle) // 2 + 1, middle + 1) for mark in "\n ")
                middle = gap if gap > start else middle
                waiting += [trimmed(text, start, middle), trimmed(text, middle, end)]
    return dict(sorted(pieces.items()))


def _windows(pieces: dict[TextSpan, int], limit: int, overlap: int) -> list[TextSpan]:
    spans = list(pieces)
    return [(spans[run[0]][0], spans[run[-1]][1]) for run in pack(list(pieces.values()), limit, overlap)]


def _digest(
    wanted: set[str], held: dict[TextSpan, set[str]], pieces: dict[TextSpan, int], limit: int
) -> list[TextSpan]:
    """The sentences that cover the wanted terms, picked greedily. Rare terms count most, and covered ones little."""
    shared = {span: sorted(own & wanted) for span, own in held.items() if own & wanted}
    found_in = Counter(term for own in shared.values() for term in own)
    worth = {term: math.log(1 + len(held) / count) for term, count in found_in.items()}
    chosen = []
    while fitting := [span for span in shared if pieces[span] <= limit]:
        best = max(fitting, key=lambda span: sum(worth[term] for term in shared[span]))
        for term in shared.pop(best):
            worth[term] /= 4
        limit -= pieces[best]
        chosen.append(best)
    return sorted(chosen)
