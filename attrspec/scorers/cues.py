"""What the words of a claim and its evidence say, beside the NLI model."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from attrspec.indexes.negations import differ_in_negation
from attrspec.indexes.terms import terms
from attrspec.scorers.evidence import Search


class Cues(NamedTuple):
    contents: int
    """The claim's numbers, names and other words that mean something."""
    particulars: int
    """Its numbers and names."""
    coverage: float
    """The share of its contents that the evidence holds."""
    concentration: float
    """The share that one sentence holds."""
    absent_names: int
    absent_numbers: int
    copied: float
    """The share of its pairs of neighbouring words that stand in the evidence."""
    negated: bool
    similarity: float
    """Between the claim and the nearest sentence of the evidence."""


def cues_of(search: Search, read: Sequence[int], premise: str, claim: str, similarity: float) -> Cues:
    contents, held = search.contents, [search.held.get(at, set()) for at in read]
    absent = [content.kind for at, content in enumerate(contents) if not any(at in own for own in held)]
    size, pairs = len(contents) or 1, set(pairwise(terms(claim)))
    return Cues(
        len(contents),
        sum(content.kind != "word" for content in contents),
        1 - len(absent) / size,
        max(map(len, held)) / size,
        absent.count("name"),
        absent.count("number"),
        len(pairs.intersection(pairwise(terms(premise)))) / (len(pairs) or 1),
        differ_in_negation(claim, premise),
        similarity,
    )
