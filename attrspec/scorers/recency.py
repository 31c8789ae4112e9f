"""`recency`."""

from collections.abc import Sequence

import numpy as np

from attrspec.data.values import as_time
from attrspec.scorers.base import BaseScorer, Request, Scores
from attrspec.syntax.expressions import parse_expression


class Recency(BaseScorer):
    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        date, half_life = (parse_expression(self.options[key]) for key in ("date", "half_life"))
        help = f"`recency` needs a date; for undated sources write `recency({date}) if has({date}) else 0`"
        answers = []
        for unit, corpus, rows, _ in requests:
            ages = unit.record.time - corpus.column(".".join(date.steps), as_time, float, rows, help)
            answers.append(Scores(np.exp2(-np.maximum(ages, 0) / half_life.number)))
        return answers
