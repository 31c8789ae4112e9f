"""`saliency`."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from attrspec.scorers.base import BaseScorer, Request, Scores
from attrspec.scorers.target_model import Probe


class Saliency(BaseScorer):
    """Each source's gradient as a share of the largest among all of the record's, whichever are candidates."""

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        runs = groupby(requests, key=lambda request: (request.unit.record.id, request.domain))
        answers = self.context.jobs.map(self._of_record, [list(run) for _, run in runs], "contexts")
        return [scores for own in answers for scores in own]

    def _of_record(self, requests: Sequence[Request]) -> list[Scores]:
        subject, (unit, corpus, _, domain) = self.context.target_model, requests[0]
        assert subject
        prompter = subject.prompter(unit.record)
        units = [(request.unit.start, request.unit.end) for request in requests]
        sources = [prompter.spans(domain, source) for source in corpus.sources]
        gradients = np.array(subject.saliency(Probe(unit.record, prompter.whole), units, sources))
        return [Scores(row[own.rows] / (row.max() or 1)) for own, row in zip(requests, gradients, strict=True)]
