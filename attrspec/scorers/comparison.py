"""How far another output for the same input corroborates a unit."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from attrspec.data.claims import joined_to_question, plain
from attrspec.data.quantities import restated
from attrspec.data.segments import sentences
from attrspec.data.units import Unit
from attrspec.indexes.spelling import spelling
from attrspec.indexes.substrings import SubstringIndex
from attrspec.scorers.base import Context
from attrspec.scorers.entailment import Entailment
from attrspec.spec.design import ScorerUse


class Comparison:
    def __init__(self, use: ScorerUse, context: Context) -> None:
        self.use, self.context, self.kind = use, context, use.options["compare"]

    def corroboration(self, units: Sequence[Unit], outputs: Sequence[str]) -> list[float]:
        if self.kind == "exact_match":
            indexes = {output: SubstringIndex([output], spelling(True, False)) for output in outputs}
            return [float(bool(indexes[output].find(u.wordings))) for u, output in zip(units, outputs, strict=True)]
        # Each passage is a list of claims and premises, of which all must hold.
        passages = [self._passages(unit, output) for unit, output in zip(units, outputs, strict=True)]
        items = [item for own in passages for passage in own for item in passage]
        scores = iter([score.value for score in self._entailment.score_texts(items)] if items else [])
        return [max((min(islice(scores, len(passage)), default=1) for passage in own), default=0) for own in passages]

    def _passages(self, unit: Unit, output: str) -> list[list[tuple[str, str]]]:
        if output.strip() == unit.record.output.strip():
            return [[]]
        texts = [output]
        if self.kind == "paraphrase":
            texts += [output[start:end] for start, end in sentences(output)]
        premises = {restated(joined_to_question(plain(text), unit.record.input), unit.claim): None for text in texts}
        both_ways = self.kind == "paraphrase"
        return [[(unit.claim, text), *[(text, unit.claim)] * both_ways] for text in premises if text]

    @cached_property
    def _entailment(self) -> Entailment:
        """With no cutoff of its own, it scores in fp32."""
        return Entailment(self.use._replace(options={**self.use.options, "label": None}, cutoff=None), self.context)
