"""A price from a scorer's declared `cost`: for a task that has none of its own, or too many jobs to go through."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from attrspec.claims.units import Unit
from attrspec.data.corpus import Rows
from attrspec.estimate import gradients
from attrspec.estimate.meter import CostMeter, tokens
from attrspec.estimate.prices import encode
from attrspec.scorers.base import Context, Request
from attrspec.spec.design import ScorerUse

_TRIALS_A_SOURCE: Mapping[Any, int] = {"datamodels": 4, "shapley": 8}


class DeclaredPrice:
    def __init__(self, use: ScorerUse, context: Context, meter: CostMeter) -> None:
        self.use, self.context, self.meter = use, context, meter

    def charge(self, requests: Sequence[Request]) -> None:
        by_cost: dict[str, Callable[[Sequence[Request]], None]] = {
            "model": self._model,
            "gradient": self._gradient,
            "intervention": self._intervention,
        }
        self.meter.assume(f"`{self.use.name}` is priced by its declared cost, `{self.use.declaration.cost}`")
        for domain in dict.fromkeys(request.domain for request in requests):
            by_cost[self.use.declaration.cost]([request for request in requests if request.domain == domain])

    def _model(self, requests: Sequence[Request]) -> None:
        """Its first model reads each pair. If its scope is the domain, it reads each text once."""
        options = self.use.declaration.options
        named = next((key for key in options if options[key].type == "model" and self.use.options[key]), None)
        pairs = [(unit.claim, corpus.sources[row].text) for unit, corpus, rows, _ in requests for row in rows]
        if self.use.declaration.scope == "domain":
            lengths = [tokens(text) for pair in pairs for text in pair if self.meter.first((self.use.path, text))]
        else:
            lengths = [tokens(*pair) for pair in pairs]
        if lengths:
            self.meter.work.calls += self.meter.scaled(len(lengths))
            encode(self.meter, self.context.checkpoint(self.use, named)[0] if named else None, lengths)

    def _gradient(self, requests: Sequence[Request]) -> None:
        """One gradient for each unit. Over training data, what `influence` costs."""
        meter, subject, (_, corpus, _, domain) = self.meter, self.context.target_model, requests[0]
        shape = meter.model(subject.audited, True, None) if subject else meter.load(None)
        queries = [self._length(request.unit) for request in requests]
        meter.work.calls += len(requests)
        if subject and subject.spec.domains[domain].trained_on:
            rows = [tokens(source.text) + 1 for source in corpus.sources]
            if meter.first((self.use.path, domain)):
                gradients.fit(meter, shape, rows)
            gradients.products(meter, shape, queries, rows)
        else:
            gradients.read(meter, shape, queries)

    def _intervention(self, requests: Sequence[Request]) -> None:
        """A pass for each pair, and over training data a retraining for each source."""
        meter, subject, options = self.meter, self.context.target_model, self.use.options
        shape = meter.model(subject.audited, True, None) if subject else meter.load(None)
        trials = (options.get("runs") or 1) * _TRIALS_A_SOURCE.get(options.get("method"), 1)
        for unit, _, rows, _ in requests:
            passes, length = trials * len(rows), self._length(unit)
            meter.work.calls += passes
            meter.forward(shape, passes * length, passes, length=length, logits=passes * tokens(unit.text))
        if subject and subject.spec.domains[requests[0].domain].trained_on:
            retrainings = math.ceil(trials * len(distinct_rows(requests)) / options.get("together", 1))
            meter.work.retrainings += retrainings
            meter.train(subject.trained(), retrainings)

    def _length(self, unit: Unit) -> float:
        subject, record = self.context.target_model, unit.record
        return tokens(subject.prompter(record).whole.text if subject else record.input, record.output)


def distinct_rows(requests: Sequence[Request]) -> Rows:
    """Of requests about one corpus."""
    return np.unique(np.concatenate(list({id(request.rows): request.rows for request in requests}.values())))
