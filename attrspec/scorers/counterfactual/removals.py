"""Finds the copies that are removed with a source, and the removals that can share a retraining."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.scorers.exact_match import substring_index
from attrspec.scorers.retrieval import inverted_index
from attrspec.text.normalization import get_normalizer
from attrspec.text.segmentation import words

Removal: TypeAlias = frozenset[int]
"""Rows to leave out of the recipe's data, or of a record's context."""
NOTHING: Removal = frozenset()

LONG_UNIT_WORDS = 6
"""A shorter unit appears in many sources that are not copies of each other."""
PARTIAL_COPY_SHARE, PARTIAL_COPY_CHARACTERS = 1 / 3, 6
"""A partial copy of a unit contains a substring with this share of the unit's characters, and at least this many."""
RELATED_COSINE = 0.35
"""The TF-IDF cosine from which one text may substitute for another in training."""
MAX_UNPOOLED = 4
"""A record's candidates never share a retraining if there are at most this many."""

_NORMALIZATION = get_normalizer(normalize=True, ignore_case=True)


def with_copies(corpus: Corpus, removals: Iterable[Removal], unit: Unit) -> list[Removal]:
    """Add to each removal its duplicates and, if it contains a long unit verbatim, the other rows that do."""
    duplicates = corpus.derived("duplicates", lambda: _duplicates(corpus))
    verbatim = verbatim_rows(corpus, unit) if len(words(unit.wordings[-1])) >= LONG_UNIT_WORDS else NOTHING
    extended = (removal | verbatim if removal & verbatim else removal for removal in removals)
    return [frozenset(copy for row in removal for copy in duplicates[row]) for removal in extended]


def verbatim_rows(corpus: Corpus, unit: Unit) -> Removal:
    """Return the rows that contain the unit word for word, ignoring case."""
    return frozenset(substring_index(corpus, _NORMALIZATION).find(unit.wordings))


def partial_copies(corpus: Corpus, unit: Unit) -> Removal:
    """Return the rows that contain the unit or a long part of it, such as a secret in another sentence."""
    text = _NORMALIZATION.apply(unit.wordings[-1]).strip()
    length = min(len(text), max(round(PARTIAL_COPY_SHARE * len(text)), PARTIAL_COPY_CHARACTERS))
    parts = {text[start : start + length] for start in range(0, len(text) - length + 1, max(length // 12, 1))}
    return frozenset(row for row, source in enumerate(_normalized(corpus)) if any(part in source for part in parts))


def _normalized(corpus: Corpus) -> list[str]:
    return corpus.derived("normalized texts", lambda: [_NORMALIZATION.apply(text).strip() for text in corpus.texts()])


def _duplicates(corpus: Corpus) -> list[list[int]]:
    """Return for each row all the rows with the same normalized text, including itself."""
    texts = _normalized(corpus)
    rows = defaultdict(list)
    for row, text in enumerate(texts):
        rows[text].append(row)
    return [rows[text] for text in texts]


def pool_removals(corpus: Corpus, units_of: Mapping[Removal, Sequence[Unit]], size: int) -> dict[Removal, Removal]:
    """Pack unrelated removals into pools of up to `size`, and return all the rows of each removal's pool.

    Two removals are related if they are candidates of the same record, or if the rows of one are similar to the rows or
    records of the other. The first rule is lifted for a record with more candidates than there would be pools, because
    that record alone would otherwise need more retrainings than all the others together.
    """
    records_of = {removal: {unit.record.id for unit in units} for removal, units in units_of.items()}
    candidate_counts = Counter(id for ids in records_of.values() for id in ids)
    exempt = {id for id, count in candidate_counts.items() if count > max(MAX_UNPOOLED, len(units_of) / size)}
    index = inverted_index(corpus)
    similar_rows = {}
    for removal, units in units_of.items():
        records_of[removal] -= exempt
        texts = {corpus.sources[row].text for row in removal}
        texts |= {f"{unit.record.input} {unit.record.output}" for unit in units}
        matches = (np.flatnonzero(index.scores(text, "tfidf") >= RELATED_COSINE).tolist() for text in texts)
        similar_rows[removal] = removal.union(*matches)

    def related(first: Removal, second: Removal) -> bool:
        is_similar = similar_rows[first] & second or similar_rows[second] & first
        return bool(is_similar or records_of[first] & records_of[second])

    # This is first-fit packing, starting with the removals that are hardest to place.
    pools: list[list[Removal]] = []
    for removal in sorted(units_of, key=lambda rows: (-len(similar_rows[rows]), sorted(rows))):
        for pool in pools:
            if len(pool) < size and not any(related(removal, member) for member in pool):
                pool.append(removal)
                break
        else:
            pools.append([removal])
    return {removal: NOTHING.union(*pool) for pool in pools for removal in pool}
