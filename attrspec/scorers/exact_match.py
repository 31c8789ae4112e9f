"""`exact_match`."""

from collections.abc import Sequence

import numpy as np

from attrspec.data.corpus import Corpus
from attrspec.indexes.spelling import Spelling, spelling
from attrspec.indexes.substrings import SubstringIndex
from attrspec.scorers.base import Request, Scorer, Scores

# Below this share of the corpus, searching the candidates one by one is faster than one search of it all.
_FEW = 0.2


def substring_index(corpus: Corpus, spelt: Spelling) -> SubstringIndex:
    return corpus.derived(spelt, lambda: SubstringIndex([source.text for source in corpus.sources], spelt))


class ExactMatch(Scorer):
    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [self._match(request) for request in requests]

    def _match(self, request: Request) -> Scores:
        unit, corpus, rows, _ = request
        index = substring_index(corpus, spelling(self.options["normalize"], self.options["ignore_case"]))
        wordings = unit.wordings if self.options["normalize"] else unit.wordings[:1]
        found = index.find(wordings, rows.tolist() if len(rows) < _FEW * len(corpus.rows) else None)
        values, evidence = np.zeros(len(rows)), {}
        for row, spans in found.items():
            position, seams = rows.searchsorted(row), corpus.sources[row].seams
            # A phrase that runs from one member of a group into the next stands in neither.
            whole = [(start, end) for start, end in spans if not any(start < seam < end for seam in seams)]
            if whole and position < len(rows) and rows[position] == row:
                values[position], evidence[row] = 1, whole
        return Scores(values, evidence)
