"""`influence`, `tracin` and `self_influence`: one checkpoint's gradients, over its training data."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.data.chats import CHAT
from attrspec.data.corpus import Corpus
from attrspec.data.training_rows import teaches
from attrspec.errors import RunError
from attrspec.models.lm.variants import overlaps
from attrspec.scorers.base import BaseScorer, Context, Request, Scores
from attrspec.scorers.gradients.expected import counterpart, expected_output
from attrspec.scorers.gradients.jobs import INFLUENCES, SELF_INFLUENCES, TrainingData
from attrspec.scorers.target_model import LossTerm
from attrspec.spec.design import ScorerUse
from attrspec.spec.facts import names_rows_of


class _GradientScorer(BaseScorer):
    """A score is a share of the largest in the whole domain, whichever sources are candidates."""

    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        assert context.target_model
        self.target_model = context.target_model

    @abstractmethod
    def _raw(self, units: Sequence[Unit], data: TrainingData) -> list[NDArray[np.float64]]:
        """For each unit, a value for each source."""

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        found = self._found(requests)
        answers = [Scores(values / (strongest or 1)) for values, strongest in found]
        if self.use.role == "relevance":
            return answers
        details = self._details([request.unit for request in requests])
        return [
            answer._replace(details=dict.fromkeys(request.rows.tolist(), own | {"strongest": strongest}))
            for request, answer, own, (_, strongest) in zip(requests, answers, details, found, strict=True)
        ]

    def _details(self, units: Sequence[Unit]) -> list[dict[str, Any]]:
        """Some source is always the strongest. The losses show whether the training taught the unit at all."""
        details: list[dict[str, Any]] = [{"basis": "estimated"} for _ in units]
        for own, unit in zip(details, units, strict=True):
            if expected := expected_output(unit):
                own["expected"] = expected[slice(*counterpart(unit, expected))]
        if units and (base := self.target_model.base):
            probes = [self.target_model.term(unit).probe for unit in units]
            for key, variant in (("loss", None), ("base_loss", base)):
                for own, unit, tokens in zip(details, units, self.target_model.losses(variant, probes), strict=True):
                    own[key] = sum(token[2] for token in tokens if overlaps(token, unit.start, unit.end))
        return details

    def _found(self, requests: Sequence[Request]) -> list[tuple[NDArray[np.float64], float]]:
        """For each request: the positive part of its rows' values, and the largest in the domain."""
        answers: dict[int, tuple[NDArray[np.float64], float]] = {}
        for corpus, domain in dict.fromkeys((request.corpus, request.domain) for request in requests):
            own = {at: request for at, request in enumerate(requests) if request[1::2] == (corpus, domain)}
            self.context.jobs.show(len(answers), len(requests), "units")
            raw = self._raw([request.unit for request in own.values()], self._data(corpus, domain))
            for (at, request), values in zip(own.items(), raw, strict=True):
                answers[at] = values[request.rows].clip(0), float(values.max(initial=0))
        return [answers[at] for at in range(len(requests))]

    def _data(self, corpus: Corpus, domain: str) -> TrainingData:
        """The curvature is that of the recipe's data, if the domain is or names it, or else the domain's own."""
        spec, recipe = self.target_model.spec, self.target_model.model.training
        named = recipe and (recipe.data == domain or names_rows_of(spec, domain))
        rows = self.target_model.rows if named else self.target_model.domains.open(domain).shared or corpus
        loss_on = self.options["loss_on"] or (recipe and recipe.loss_on) or "completion"
        reading = loss_on, self.options["layers"], not self.options.get("plain", True)

        def build() -> TrainingData:
            self._check(rows, domain, loss_on, is_split=bool(spec.domains[domain].split) and not named)
            ids = ([own.id] if rows is corpus else own.members or [own.id] for own in corpus.sources)
            sources = tuple(tuple(rows.row_of[id] for id in own if id in rows.row_of) for own in ids)
            return TrainingData(tuple(map(self.target_model.example, rows.sources)), sources, *reading)

        return corpus.derived((TrainingData, rows, reading), build)

    def _check(self, rows: Corpus, domain: str, loss_on: str, is_split: bool) -> None:
        cut = (own for own in rows.sources if own.row.has(CHAT) or own.row.has("prompt"))
        if is_split and (row := next(cut, None)):
            message = f"`split` cuts this reply from its prompt, and `{self.use.name}` must read a row as it was learnt"
            raise RunError(row.row.place, message, f"remove `split` from `{domain}`")
        if not any(teaches(own.text, None if loss_on == "all" else own.exchange) for own in rows.sources):
            message = f"no row of `{domain}` has a text, a completion or a reply, so none has a gradient"
            help = f"fill them in; if the training learnt the prompts, give `{self.use.name}` `loss_on: all`"
            raise RunError(self.context.origin.place(("domains", domain)), message, help)

    def _products(self, units: Sequence[Unit], data: TrainingData, **settings: Any) -> list[NDArray[np.float64]]:
        queries = list(map(self._query, units))
        return [
            self._sign * own for own in self.target_model.derivatives(INFLUENCES, None, queries, data=data, **settings)
        ]

    @property
    def _sign(self) -> int:
        return -1 if self.options["opposing"] else 1

    def _query(self, unit: Unit) -> list[LossTerm]:
        """The unit's loss, less that of what was expected in its place. Nothing favours a right unit over itself."""
        own = self.target_model.term(unit)
        if not (expected := expected_output(unit)):
            return [own]
        start, end = counterpart(unit, expected)
        if expected[start:end].split() == unit.text.split():
            return []
        right = own.probe._replace(record=unit.record.answered(expected, written=False))
        return [own, LossTerm(right, start, end, -1)] if end else [own]


class TracIn(_GradientScorer):
    def _raw(self, units: Sequence[Unit], data: TrainingData) -> list[NDArray[np.float64]]:
        return self._products(units, data, curved=False, index=None)


class SelfInfluence(_GradientScorer):
    def _raw(self, units: Sequence[Unit], data: TrainingData) -> list[NDArray[np.float64]]:
        return self.target_model.derivatives(SELF_INFLUENCES, None, [[]], data=data) * len(units)


class Influence(_GradientScorer):
    def _raw(self, units: Sequence[Unit], data: TrainingData) -> list[NDArray[np.float64]]:
        index = (self._sign, self.use.cutoff) if self.options["index"] else None
        return self._products(units, data, curved=True, index=index)
