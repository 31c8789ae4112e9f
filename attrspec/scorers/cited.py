"""The evaluator `cited`: 1 if one of the unit's citations names the source."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from attrspec.claims.citations.resolving import rows_by_id
from attrspec.scorers.base import BaseScorer, Request, Scores


class Cited(BaseScorer):
    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [_cited(request) for request in requests]


def _cited(request: Request) -> Scores:
    unit, corpus, rows, domain = request
    details: dict[int, dict[str, Any]] = {}
    for citation in (citation for citation in unit.citations if citation.domain == domain):
        for row in rows_by_id(corpus).get(citation.source or "", ()):
            source = corpus.sources[row]
            if citation.document and citation.status == "found":
                details[row] = {"document": citation.document}
            elif source.offset is None or source.id == citation.source:
                details.setdefault(row, {"unverifiable": True} if citation.status == "unverifiable" else {})
            elif not citation.pages or any(page in citation.pages for _, page in source.pages):
                details[row] = {"document": citation.source}
    is_cited = np.zeros(len(corpus.rows))
    is_cited[list(details)] = 1
    return Scores(is_cited[rows], details=details)
