"""What leaves with a source, and which removals can share a retraining."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from attrspec.data.corpus import Corpus
from attrspec.data.segments import words
from attrspec.data.units import Unit
from attrspec.indexes.spelling import spelling
from attrspec.scorers.exact_match import substring_index
from attrspec.scorers.lexical import inverted_index

LONG_UNIT = 6
"""In words. A shorter unit stands in many sources that are no copies of each other."""
RELATED = 0.35
"""The TF-IDF cosine from which two texts may stand in for each other."""
CROWD = 4
"""Up to this many candidates of a record never share a retraining."""

Removal: TypeAlias = frozenset[int]
"""Rows of the recipe's data, or of a record's context."""

_ALIKE = spelling(normalize=True, ignore_case=True)


def with_copies(corpus: Corpus, removals: Iterable[Removal], unit: Unit) -> list[Removal]:
    """Each removal with its duplicates and, if it holds a long unit verbatim, with the other rows that do."""
    duplicates = corpus.derived("duplicates", lambda: _duplicates(corpus))
    long = len(words(unit.wordings[-1])) >= LONG_UNIT
    holders = frozenset(substring_index(corpus, _ALIKE).find(unit.wordings) if long else ())
    grown = (removal | holders if removal & holders else removal for removal in removals)
    return [frozenset(copy for row in removal for copy in duplicates[row]) for removal in grown]


def _duplicates(corpus: Corpus) -> list[list[int]]:
    texts = [_ALIKE.apply(source.text).strip() for source in corpus.sources]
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
