"""What the words of a claim and its evidence say, beside the NLI model."""

from collections.abc import Sequence
from itertools import chain, compress, groupby, pairwise
from typing import NamedTuple

from attrspec.scorers.nli.evidence import Search
from attrspec.text.content_words import FUNCTION_WORDS
from attrspec.text.negation import differ_in_negation, only_claim_is_negated
from attrspec.text.normalization import folded_words, stems, terms

_SUBJECT, _PLAIN = 2, 8
"""The most content words of a subject, and of a sentence that is plain enough to start with its subject."""


class Features(NamedTuple):
    contents: int
    """The claim's numbers, names and other words that mean something."""
    particulars: int
    """Its numbers and names."""
    coverage: float
    """The share of its contents that the evidence holds."""
    concentration: float
    """The share that one sentence holds."""
    absent_names: int
    unknown_names: int
    """Those that are absent from the rest of the source too."""
    absent_numbers: int
    absent_run: int
    """The most contents in a row that are absent: something that the claim adds, or says in other words."""
    other_subject: bool
    """Whether it opens with a name that is absent."""
    parallel: bool
    """Whether it and the sentence that holds most of it open with other things, and go on alike."""
    copied: float
    """The share of its pairs of neighbouring words that stand in the evidence."""
    negated: bool
    lone_denial: bool
    """Whether it denies something, and the sentence that holds most of it has nothing negative."""
    similarity: float
    """Between the claim and the nearest sentence of the evidence."""
    sentences: int
    """How many the source has."""


def cues_of(search: Search, read: Sequence[int], premise: str, claim: str, similarity: float) -> Features:
    contents, held = search.contents, [search.held.get(at, set()) for at in read]
    lacking = [not any(at in own for own in held) for at in range(len(contents))]
    absent = [content.kind for content in compress(contents, lacking)]
    size, pairs = len(contents) or 1, set(pairwise(terms(claim)))
    known, main = set[int]().union(*search.held.values()), read[held.index(max(held, key=len))]
    return Features(
        len(contents),
        sum(content.kind != "word" for content in contents),
        1 - len(absent) / size,
        max(map(len, held)) / size,
        absent.count("name"),
        sum(content.kind == "name" and at not in known for at, content in enumerate(contents)),
        absent.count("number"),
        max((len(list(run)) for lacks, run in groupby(lacking) if lacks), default=0),
        any(content.kind == "name" for content in compress(contents[:2], lacking)),
        is_parallel(claim, search.document.texts[main], premise),
        len(pairs.intersection(pairwise(terms(premise)))) / (len(pairs) or 1),
        differ_in_negation(claim, premise),
        only_claim_is_negated(claim, search.document.texts[main]),
        similarity,
        len(search.document.texts),
    )


def is_parallel(claim: str, sentence: str, premise: str) -> bool:
    """As "The lantern weighs 300 g" is to "The charger weighs 80 g"."""
    ours, theirs = (
        stems([own for own in folded_words(text).split() if own not in FUNCTION_WORDS]) for text in (claim, sentence)
    )
    held = set(terms(premise))
    shared = next((at for at, own in enumerate(ours) if own in held), 0)
    is_plain = max(len(ours), len(theirs)) <= _PLAIN
    if not (is_plain and 0 < shared <= _SUBJECT and ours[shared] in theirs[1 : _SUBJECT + 1]):
        return False
    subjects = ours[:shared], theirs[: theirs.index(ours[shared])]
    return bool(subjects[1]) and set(subjects[1]).isdisjoint(ours) and all(map(str.isalpha, chain(*subjects)))
