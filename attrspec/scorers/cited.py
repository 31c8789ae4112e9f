"""`cited`."""

from collections.abc import Sequence

import numpy as np

from attrspec.data.citations import rows_of
from attrspec.scorers.base import Request, Scorer, Scores


class Cited(Scorer):
    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [_cited(request) for request in requests]


def _cited(request: Request) -> Scores:
    unit, corpus, rows, domain = request
    by_id = rows_of(corpus)
    own = [citation for citation in unit.citations if citation.domain == domain and citation.source]
    named = [(row, citation) for citation in own for row in by_id.get(citation.source or "", ())]
    details = {row: {"unverifiable": True} for row, citation in named if citation.status == "unverifiable"}
    return Scores(np.isin(rows, [row for row, _ in named]).astype(float), details=details)
