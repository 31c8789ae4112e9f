"""Finds the few sentences of a source that bear on a claim: by their words, and by their meaning."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.scorers.windows import Lengths, pieces
from attrspec.text.content_words import ContentWord, canonical_text, match_keys
from attrspec.text.segmentation import TextSpan

READ_WHOLE = 80
"""A source of up to this many tokens needs no search."""
NEAREST = 3
"""How many sentences the search by meaning proposes."""

_FEW_SENTENCES = 20
_HEAD, _NEAR = 3, 2
_BY_CHANCE = 0.7
_LONG_CLAIM = 6
_MANY_PARTICULARS = 3
_ENDED = re.compile(r"[.!?:;。！？]\W*$")
_WORDS, _NUMBER = re.compile(r"[^\W\d]+(?:[ '’-][^\W\d]+)*"), re.compile(r"\d(?:[\d.,]*\d)?")
_LOOKS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These)\b")
_OBJECTS = re.compile(
    r"(?:(?:This|That)(?: \w+)? (?:is|was)|But|However|In fact)\b.{0,40}?\b(?:not|false|untrue|myth|wrong)"
)


class SentenceIndex:
    """A source's sentences. No sentence is chosen for what the others hold, so added text changes little."""

    def __init__(self, source: str, lengths: Lengths, window: int) -> None:
        found = pieces(source, lengths, window // 2, canonical_text)
        self.spans, self.texts, self.lengths = zip(*found, strict=True)
        self.window = window
        self.vectors: NDArray[np.float32] | None = None
        """The texts' embeddings in half precision, once a search has needed them."""

    @cached_property
    def keys(self) -> list[frozenset[object]]:
        return list(map(match_keys, self.texts))

    @cached_property
    def is_read_whole(self) -> bool:
        """Headings, page numbers and rows run together as nonsense, after which a model denies what stands there."""
        short = sum(self.lengths) <= min(READ_WHOLE, self.window)
        return short and sum(not _ENDED.search(text) for text in self.texts) <= 1


class Search(NamedTuple):
    """A claim in a document."""

    document: SentenceIndex
    contents: Sequence[ContentWord]
    held: Mapping[int, set[int]]
    """For each sentence that holds some of the contents, which."""
    by_words: list[int]
    """The sentences that cover the contents, the best first."""
    english: bool
    """Otherwise the two may be in different languages, and words are never relied on."""

    @classmethod
    def of(cls, document: SentenceIndex, contents: Sequence[ContentWord], english: bool) -> "Search":
        wanted = frozenset[object]().union(*(content.keys for content in contents))
        held = {
            sentence: {at for at, content in enumerate(contents) if not content.keys.isdisjoint(shared)}
            for sentence, keys in enumerate(document.keys)
            if (shared := wanted & keys)
        }
        held = _without_other_rows(document, contents, held)
        return cls(document, contents, held, _cover(document, contents, held), english)

    @property
    def is_detailed(self) -> bool:
        """Whether the claim is long, with several names and numbers. A source cannot put those in other words."""
        particulars = sum(content.kind != "word" for content in self.contents)
        return self.english and particulars >= _MANY_PARTICULARS and len(self.contents) > _LONG_CLAIM

    @property
    def is_anchored(self) -> bool:
        """Whether words alone find the evidence in a long source."""
        most = max(map(len, self.held.values()), default=0)
        beyond_chance = 2 if self.is_detailed else max(4, len(self.contents) / 3)
        return self.english and len(self.document.texts) > _FEW_SENTENCES and most >= beyond_chance

    def choices(self, similarity: Mapping[int, float]) -> list[tuple[list[int], list[int]]]:
        """For each reading, the sentences to read and those of them that are the evidence.

        `similarity` covers `by_words`, and unless the search is anchored, the sentences nearest in meaning.
        """
        document, nearest = self.document, sorted(similarity, key=lambda own: (-similarity[own], own))[:NEAREST]
        chosen = list(dict.fromkeys([*self.by_words[:1], nearest[0], *self.by_words]))
        if document.is_read_whole:
            return [(list(range(len(document.texts))), self._carrying(chosen, similarity))]
        # Words that the claim shares by chance can drown a sentence that says it in others.
        best = max((similarity[own] for own in self.by_words), default=-1)
        alone = [[own] for own in nearest if similarity[own] > best and [own] != chosen and not self.is_detailed]
        return [
            (read := self._in_context(own), self._carrying([at for at in own if at in read], similarity))
            for own in [chosen, *alone]
        ]

    def _in_context(self, chosen: list[int]) -> list[int]:
        """With the sentence that a pronoun points to, and one that goes on to take a sentence back."""
        texts, room, read = self.document.texts, self.document.window, list[int]()
        after = [at + 1 for at in chosen if at + 1 < len(texts) and _OBJECTS.match(texts[at + 1])]
        before = [at - 1 for at in chosen[:1] if at and _LOOKS_BACK.match(texts[at])]
        for at in dict.fromkeys([*chosen[:2], *after, *chosen[2:], *before]):
            if not read or self.document.lengths[at] <= room:
                room -= self.document.lengths[at]
                read.append(at)
        return sorted(read)

    def _carrying(self, chosen: list[int], similarity: Mapping[int, float]) -> list[int]:
        """Without those that share a word by chance, add only a common word to a long claim, or add only nearness to
        one that is mostly held."""
        least = max(similarity[at] for at in chosen) * _BY_CHANCE
        shared = {at: [self.contents[own].kind for own in self.held.get(at, ())] for at in chosen}
        chosen = [at for at in chosen if shared[at] != ["word"] or similarity[at] >= least] or chosen
        carrying, covered = chosen[:1], set(self.held.get(chosen[0], ()))
        by_words = set[int]().union(*(self.held[at] for at in chosen if at in self.by_words))
        for at in chosen[1:]:
            new = self.held.get(at, set()) - covered
            if at in self.by_words:
                particular = any(self.contents[own].kind != "word" for own in new)
                needed = particular or len(new) >= (1 if len(self.contents) < _LONG_CLAIM else 2)
            else:
                needed = 2 * len(by_words) <= len(self.contents)
            if needed:
                carrying.append(at)
                covered |= new
        return sorted(carrying)

    def spans(self, sentences: Sequence[int]) -> list[TextSpan]:
        return [self.document.spans[at] for at in sentences]


def _without_other_rows(
    document: SentenceIndex, contents: Sequence[ContentWord], held: dict[int, set[int]]
) -> dict[int, set[int]]:
    """The row `Zürich €240` lends no number to a claim about Paris, if the table has the row `Paris €180`."""
    numbers = {at for at, content in enumerate(contents) if content.kind == "number"}
    rows = {at: own for at, own in held.items() if numbers and not _ENDED.search(document.texts[at])}
    shapes = {at: _NUMBER.sub("0", _WORDS.sub("a", document.texts[at])) for at in rows}
    named = {shapes[at] for at, own in rows.items() if own.isdisjoint(numbers) and {"a", "0"} <= {*shapes[at]}}
    return {at: own for at, own in held.items() if not (own <= numbers and shapes.get(at) in named)}


def _cover(document: SentenceIndex, contents: Sequence[ContentWord], held: Mapping[int, set[int]]) -> list[int]:
    """Greedily. A sentence that shares one word only must stand beside a chosen one, or at the head of the source."""
    worth = [1 if content.kind == "word" else 1.5 for content in contents]
    left, room, chosen, near = set(range(len(contents))), document.window, list[int](), set[int]()

    def gain(at: int) -> float:
        shared = sum(worth[own] * (1 if own in left else 0.4) for own in held[at])
        return float(shared * (1.3 if at in near else 1) / (document.lengths[at] + 20) ** 0.2)

    while fitting := [
        at
        for at, own in held.items()
        if own & left and document.lengths[at] <= room and (len(own) > 1 or at in near or at < _HEAD or not chosen)
    ]:
        best = max(fitting, key=gain)
        chosen.append(best)
        near.update(range(best - _NEAR, best + _NEAR + 1))
        left, room = left - held[best], room - document.lengths[best]
    return chosen
