"""`saliency`."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from attrspec.scorers.base import Request, Scorer, Scores
from attrspec.scorers.subject import Probe


class Saliency(Scorer):
    """Each source's gradient as a share of the largest among all of the record's, whichever are candidates."""

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        subject, answers = self.context.subject, list[Scores]()
        assert subject
        for _, run in groupby(requests, key=lambda request: (request.unit.record.id, request.domain)):
            self.context.jobs.show(len(answers), len(requests), "units")
            own = list(run)
            unit, corpus, _, domain = own[0]
            context = subject.context(unit.record)
            units = [(request.unit.start, request.unit.end) for request in own]
            sources = [context.spans(domain, source) for source in corpus.sources]
            gradients = np.array(subject.saliency(Probe(unit.record, context.prompt()), units, sources))
            answers += [
                Scores(row[request.rows] / (row.max() or 1)) for request, row in zip(own, gradients, strict=True)
            ]
        return answers
