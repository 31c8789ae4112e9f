"""Chooses the lines of a source that bear on a claim, and writes them as the checker's premise."""

import math
import re
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.models.checkpoints import Checkpoint
from attrspec.scorers.nli.arithmetic import derivations
from attrspec.scorers.nli.lines import Line
from attrspec.scorers.windows import Lengths
from attrspec.text.content_words import ContentWord, Keys, match_keys
from attrspec.text.quantities import restate_quantities

READ_WHOLE = 96
"""A source of up to this many tokens is read whole. Evidence that is shorter is read with the lines around it."""
NEAREST = 2
"""How many lines a search by embedding proposes."""

_REPEATED = 0.35
"""The factor by which a word's weight falls each time that a chosen line has it."""
_IN_CONTEXT = 0.4
"""What a word is worth in a line's headings or elsewhere in its row, relative to one in the line itself."""
_NEAR_LINES, _NEAR_BONUS = 2, 1.6
_MIN_GAIN = 0.15
"""The search stops at a line that gains less than this share of what the first one did."""
_MIN_QUOTED_SHARE = 0.1
"""A line is quoted as evidence if it adds this share of the claim's weight."""
_ANCHOR_WORDS = 3
_MAX_QUESTIONS = 2
_INTRODUCES = re.compile(r":$|^(?:#|//) ")
"""A lead-in or a comment in code, which says little without the line after it."""
_ENDS_SENTENCE = re.compile(r"[.!?:;。！？]\W*$")


class SourceIndex:
    """The lines of a source, with an inverted index of their words."""

    def __init__(self, lines: Sequence[Line], lengths: Lengths) -> None:
        self.lines = lines
        self.lengths = lengths([line.text for line in lines])
        contexts = list({line.context for line in lines})
        self.context_lengths = dict(zip(contexts, lengths(list(map(" > ".join, contexts))), strict=True))
        self.context_keys = {context: match_keys(" ".join(context)) for context in contexts}
        self.postings: dict[Hashable, list[int]] = defaultdict(list)
        self.row_keys: dict[int | None, set[Hashable]] = defaultdict(set)
        cells: dict[str, dict[tuple[str, ...], list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, line in enumerate(lines):
            keys = match_keys(line.text)
            for key in keys:
                self.postings[key].append(number)
            if line.row is not None:
                self.row_keys[line.row] |= keys
                cells[line.text.partition(": ")[0]][line.context].append(number)
        self.repeated_labels = [by_context for by_context in cells.values() if len(by_context) > 1]
        """For each label that cells have in several contexts, the numbers of those cells by context."""
        self.tokens = sum(self.lengths) + sum(self.context_lengths.values())
        self.vectors: dict[Checkpoint, NDArray[np.float32]] = {}
        """The embeddings of the lines, by encoder, once a search has needed them."""

    def has_in_context(self, number: int, keys: Keys) -> bool:
        line = self.lines[number]
        return not (keys.isdisjoint(self.context_keys[line.context]) and keys.isdisjoint(self.row_keys[line.row]))


class Evidence(NamedTuple):
    read: list[Line]
    """The lines that the checker reads, in the order of the source."""
    quoted: list[Line]
    """Those of them that match the claim, the best first."""


class Search:
    """A search for a claim's words in a source, by greedy weighted set cover. A word's weight is its IDF."""

    def __init__(self, index: SourceIndex, words: Sequence[ContentWord]) -> None:
        self.index, self.words = index, words
        self.matches: dict[int, set[int]] = defaultdict(set)
        """For each line that has some of the words, their positions in `words`."""
        self.weights = []
        for position, word in enumerate(words):
            numbers = {number for key in word.keys for number in index.postings.get(key, ())}
            for number in numbers:
                self.matches[number].add(position)
            idf = math.log(1 + (len(index.lines) + 1) / (len(numbers) + 1))
            self.weights.append(idf * (1.5 if word.is_specific else 1))

    @property
    def is_anchored(self) -> bool:
        """Whether words alone find the evidence: the source is short, or one line has several of them or most."""
        most = max(map(len, self.matches.values()), default=0)
        is_short = self.index.tokens <= READ_WHOLE
        return most > 0 and (is_short or most >= _ANCHOR_WORDS or 2 * most > len(self.words))

    def evidence(self, budget: int, nearest: Sequence[int] = ()) -> Evidence:
        """Choose up to `budget` tokens. `nearest` are the lines that a search by embedding proposes."""
        index, chosen = self.index, _Selection(self.index, budget, self._cells_of_other_rows())
        for number in nearest:
            chosen.add(number)
        self._cover(chosen)
        quoted = self._quoted(chosen.numbers)
        if index.tokens <= min(READ_WHOLE, budget):
            return Evidence([line for number, line in enumerate(index.lines) if number not in chosen.excluded], quoted)
        for number in chosen.numbers[:2]:
            if _INTRODUCES.search(index.lines[number].text) and number + 1 < len(index.lines):
                chosen.add(number + 1)
        # The line before may name a pronoun's referent, and the line after may take a statement back.
        for number in [number + step for number in chosen.numbers[:2] for step in (-1, 1)]:
            if 0 <= number < len(index.lines) and index.lines[number].row is None:
                chosen.add(number, min(READ_WHOLE, budget))
        return Evidence([index.lines[number] for number in sorted(chosen.numbers)], quoted)

    def _cells_of_other_rows(self) -> set[int]:
        """Return the cells that have the right label, but belong to another group of rows than the claim is about.

        A model that reads "Saturday" under both "Leeds" and "Bristol" takes either value for a claim about Leeds. So a
        cell is left out if the claim's words in its context are a strict subset of those for a cell with its label.
        """
        index, excluded = self.index, set[int]()
        named = {
            context: frozenset(word for word in self.words if not word.keys.isdisjoint(index.context_keys[context]))
            for context in set().union(*index.repeated_labels)
        }
        for by_context in index.repeated_labels:
            distinct = {named[context] for context in by_context}
            for context, numbers in by_context.items():
                if any(named[context] < other for other in distinct):
                    excluded.update(numbers)
        return excluded

    def _cover(self, chosen: "_Selection") -> None:
        index, remaining, near, first_gain = self.index, list(self.weights), set[int](), 0.0
        in_context = {
            number: [
                position
                for position, word in enumerate(self.words)
                if position not in matched and index.has_in_context(number, word.keys)
            ]
            for number, matched in self.matches.items()
        }

        def gain(number: int) -> float:
            weight = sum(remaining[position] for position in self.matches[number])
            weight *= 1 + _IN_CONTEXT * sum(self.weights[position] for position in in_context[number]) / max(
                self.weights
            )
            return float(weight * (_NEAR_BONUS if number in near else 1) / (index.lengths[number] + 20) ** 0.2)

        candidates = sorted(self.matches)
        while candidates := [number for number in candidates if chosen.fits(number)]:
            best = max(candidates, key=gain)
            first_gain = first_gain or gain(best)
            if gain(best) < _MIN_GAIN * first_gain:
                break
            chosen.add(best)
            near.update(range(best - _NEAR_LINES, best + _NEAR_LINES + 1))
            for position in self.matches[best]:
                remaining[position] *= _REPEATED

    def _quoted(self, numbers: Sequence[int]) -> list[Line]:
        quoted, covered = list[Line](), set[int]()
        for number in numbers:
            new = self.matches.get(number, set()) - covered
            is_needed = len(new) > 1 or any(self.words[position].is_specific for position in new)
            weight = sum(self.weights[position] for position in new)
            if not quoted or weight >= (1 if is_needed else 2.5) * _MIN_QUOTED_SHARE * sum(self.weights):
                quoted.append(self.index.lines[number])
                covered |= new
        return quoted


class _Selection:
    """The lines chosen so far, within a budget of tokens. The first line always fits."""

    def __init__(self, index: SourceIndex, budget: int, excluded: Container[int]) -> None:
        self.index, self.budget, self.excluded, self.tokens = index, budget, excluded, 0
        self.numbers: list[int] = []
        self._contexts: set[tuple[str, ...]] = set()

    def fits(self, number: int, budget: int = 0) -> bool:
        is_in_budget = self.tokens + self._cost(number) <= (budget or self.budget)
        return number not in self.excluded and (not self.numbers or (is_in_budget and number not in self.numbers))

    def add(self, number: int, budget: int = 0) -> None:
        if self.fits(number, budget):
            self.tokens += self._cost(number)
            self.numbers.append(number)
            self._contexts.add(self.index.lines[number].context)

    def _cost(self, number: int) -> int:
        context = self.index.lines[number].context
        return self.index.lengths[number] + (0 if context in self._contexts else self.index.context_lengths[context])


def premise_of(evidence: Evidence, claim: str, words: Sequence[ContentWord], conversation: Sequence[str] = ()) -> str:
    """Write the evidence for the checker, with its quantities worded as in the claim.

    It is preceded by the sentences of the conversation that have words of the claim which the evidence lacks, such as
    the name of the product that the source describes. A question is no evidence, so it may supply words other than
    names only if the evidence has more of the claim than it does.
    """
    text = _written(evidence.read)
    missing = _missing(words, match_keys(text))
    questions: list[str] = []
    in_conversation = len(missing) - len(_missing(missing, match_keys(" ".join(conversation))))
    if in_conversation >= len(words) - len(missing):
        missing = [word for word in missing if word.is_specific]
    while conversation and len(questions) < _MAX_QUESTIONS:
        best = min(reversed(conversation), key=lambda sentence: len(_missing(missing, match_keys(sentence))))
        if len(still_missing := _missing(missing, match_keys(best))) == len(missing):
            break
        questions.append(f'The user asked: "{best}"')
        missing = still_missing
    derived = derivations(claim, text, [line.text for line in evidence.quoted])
    return " ".join([*questions, restate_quantities(text, claim), *derived])


def _missing(words: Iterable[ContentWord], keys: Keys) -> list[ContentWord]:
    return [word for word in words if word.keys.isdisjoint(keys)]


def _written(lines: Sequence[Line]) -> str:
    """Join the lines as sentences. Each is preceded by the part of its context that differs from the last line's."""
    parts, last = [], tuple[str, ...]()
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        # A heading or a list's lead-in is also the context of the next line.
        if following and line.text.rstrip(":.") in following.context:
            continue
        if line.context and line.context != last:
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(line.context, last, strict=False))))
            parts.append(" > ".join(line.context[min(shared, len(line.context) - 1) :]) + ":")
        parts.append(line.text if _ENDS_SENTENCE.search(line.text) else f"{line.text}.")
        last = line.context
    return " ".join(parts)
