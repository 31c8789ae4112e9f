"""The relevance function `saliency`: the gradient of a unit's loss with respect to the sources in its prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.cost.hardware import ModelShape
from attrspec.cost.meter import CostMeter, token_count
from attrspec.scorers.base import BaseScorer, JobCalls, Request, ScorerContext, Scores
from attrspec.scorers.job import JobCall
from attrspec.scorers.lm_jobs import ModelEvaluation, PromptedOutput
from attrspec.spec.design import ScorerUse
from attrspec.text.segmentation import TextSpan

if TYPE_CHECKING:
    from attrspec.models.lm.tokenization import LmTokenizer


class SaliencyInput(NamedTuple):
    text: PromptedOutput
    units: Sequence[TextSpan]
    """The units' spans in the output."""
    sources: Sequence[Sequence[TextSpan]]
    """Each source's spans in the prompt."""


@dataclass(frozen=True)
class ContextGradients(ModelEvaluation[SaliencyInput, list[list[float]]]):
    """For each unit and source, the L1 norm of the gradient of the unit's loss over the source's tokens."""

    def run(
        self, items: Sequence[SaliencyInput], tokenizer: "LmTokenizer", load_model: Callable[[], Any]
    ) -> list[list[list[float]]]:
        from attrspec.models.lm.saliency import gate_gradients

        sequences, model, results = [item.text.encoded(tokenizer) for item in items], load_model(), []
        for item, sequence in zip(items, sequences, strict=True):
            shift, last = sequence.prompt_start, len(sequence.ids) - 1
            # The first token is left out, as it is an attention sink whatever it says.
            source_tokens = [
                [
                    token
                    for start, end in spans
                    for token in sequence.positions_in(shift + start, shift + end)
                    if 0 < token < last
                ]
                for spans in item.sources
            ]
            after_context = 1 + max(chain(*source_tokens), default=0)
            gradients = gate_gradients(
                model, sequence, [sequence.positions_in(*span) for span in item.units], after_context
            )
            results.append(
                [[gradient[tokens].abs().sum().item() for tokens in source_tokens] for gradient in gradients]
            )
        return results

    def cost(self, items: Sequence[SaliencyInput], shape: ModelShape, meter: CostMeter) -> None:
        for item in items:
            length, output, units = item.text.token_count, token_count(item.text.output), len(item.units)
            meter.forward(shape, length + units * output, 2 + units, length=length, logits=(1 + units) * output)


class Saliency(BaseScorer):
    """A source's gradient norm as a share of the largest in the record's context, whichever sources are candidates."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        assert context.target_model
        self.target_model = context.target_model

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        norms = chain(*self.context.jobs.map(self._gradient_norms, _by_context(requests), "contexts"))
        return [Scores(row[request.rows] / (row.max() or 1)) for request, row in zip(requests, norms, strict=True)]

    def planned_jobs(self, requests: Sequence[Request]) -> JobCalls:
        return map(self._call, _by_context(requests))

    def _gradient_norms(self, requests: Sequence[Request]) -> NDArray[np.float64]:
        probe = self.target_model.probe(requests[0].unit.record)
        return np.array(self.target_model.run(self._call(requests), [probe])[0])

    def _call(self, requests: Sequence[Request]) -> JobCall[SaliencyInput, list[list[float]]]:
        (unit, corpus, _, domain), model = requests[0], self.target_model
        builder = model.prompt_builder(unit.record)
        item = SaliencyInput(
            text=model.probe(unit.record).item,
            units=[(request.unit.start, request.unit.end) for request in requests],
            sources=[builder.spans(domain, source) for source in corpus.sources],
        )
        return model.evaluation_call(None, ContextGradients(), [item])


def _by_context(requests: Sequence[Request]) -> list[list[Request]]:
    return [list(group) for _, group in groupby(requests, lambda request: (request.unit.record.id, request.domain))]
