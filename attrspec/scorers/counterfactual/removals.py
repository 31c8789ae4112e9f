"""What leaves with a source, and which removals can share a retraining."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.scorers.exact_match import substring_index
from attrspec.scorers.lexical import inverted_index
from attrspec.text.normalization import spelling
from attrspec.text.segmentation import words

LONG_UNIT = 6
"""In words. A shorter unit appears in many sources that are no copies of each other."""
PARTIAL_SHARE, PARTIAL_CHARACTERS = 1 / 3, 6
"""A source is a partial copy of a unit if it contains this share of its characters in a row, and this many."""
RELATED = 0.35
"""The TF-IDF cosine from which two texts may stand in for each other."""
CROWD = 4
"""Up to this many candidates of a record never share a retraining."""

Removal: TypeAlias = frozenset[int]
"""Rows of the recipe's data, or of a record's context."""

_ALIKE = spelling(normalize=True, ignore_case=True)


def with_copies(corpus: Corpus, removals: Iterable[Removal], unit: Unit) -> list[Removal]:
    """Add to each removal its duplicates and, if it contains a long unit verbatim, the other rows that do."""
    duplicates = corpus.derived("duplicates", lambda: _duplicates(corpus))
    verbatim = verbatim_rows(corpus, unit) if len(words(unit.wordings[-1])) >= LONG_UNIT else frozenset()
    grown = (removal | verbatim if removal & verbatim else removal for removal in removals)
    return [frozenset(copy for row in removal for copy in duplicates[row]) for removal in grown]


def verbatim_rows(corpus: Corpus, unit: Unit) -> Removal:
    """Return the rows that contain the unit word for word, in any case."""
    return frozenset(substring_index(corpus, _ALIKE).find(unit.wordings))


def partial_copies(corpus: Corpus, unit: Unit) -> Removal:
    """Return the rows that contain the unit or a long part of it, such as a secret in another sentence."""
    text = _ALIKE.apply(unit.wordings[-1]).strip()
    length = min(len(text), max(round(PARTIAL_SHARE * len(text)), PARTIAL_CHARACTERS))
    runs = {text[start : start + length] for start in range(0, len(text) - length + 1, max(length // 12, 1))}
    return frozenset(row for row, source in enumerate(_normalized(corpus)) if any(run in source for run in runs))


def _normalized(corpus: Corpus) -> list[str]:
    return corpus.derived("normalized texts", lambda: [_ALIKE.apply(text).strip() for text in corpus.texts()])


def _duplicates(corpus: Corpus) -> list[list[int]]:
    texts = _normalized(corpus)
    rows = defaultdict(list)
    for row, text in enumerate(texts):
        rows[text].append(row)
    return [rows[text] for text in texts]


def shared(
    corpus: Corpus, needs: Mapping[Removal, Sequence[Unit]], most: int, pooled: bool = False
) -> dict[Removal, Removal]:
    """For each removal, the union of up to `most` that it is made with.

    Two are unrelated if no record asks about both, and neither's rows are like the other's rows or records. If
    `pooled`, a record that would need more retrainings than all others together does not keep its candidates apart.
    """
    asked = Counter(id for units in needs.values() for id in {unit.record.id for unit in units})
    crowded = {id for id, count in asked.items() if pooled and count > max(CROWD, len(needs) / most)}
    index = inverted_index(corpus)
    reach, asking = {}, {}
    for removal, units in needs.items():
        asking[removal] = {unit.record.id for unit in units} - crowded
        texts = {corpus.sources[row].text for row in removal} | {f"{u.record.input} {u.record.output}" for u in units}
        reach[removal] = removal.union(*(np.flatnonzero(index.tfidf(text) >= RELATED).tolist() for text in texts))

    def unrelated(one: Removal, other: Removal) -> bool:
        return not (asking[one] & asking[other] or reach[one] & other or reach[other] & one)

    groups: list[list[Removal]] = []
    for removal in sorted(needs, key=lambda own: (-len(reach[own]), sorted(own))):
        fitting = (group for group in groups if len(group) < most and all(unrelated(removal, own) for own in group))
        if group := next(fitting, None):
            group.append(removal)
        else:
            groups.append([removal])
    return {removal: frozenset[int]().union(*group) for group in groups for removal in group}
