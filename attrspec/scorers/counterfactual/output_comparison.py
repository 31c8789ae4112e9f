"""How far another output for the same input corroborates a unit."""

from collections.abc import Sequence
from functools import cached_property

from attrspec.claims.plain import joined_to_question, plain
from attrspec.claims.units import Unit
from attrspec.indexes.suffix_array import index_of
from attrspec.models.lm.replies import without_reasoning
from attrspec.scorers.base import Context, Score
from attrspec.scorers.nli.entailment import Entailment, NliInput
from attrspec.scorers.nli.paraphrase import Paraphrase
from attrspec.spec.design import ScorerUse
from attrspec.text.normalization import spelling


class OutputComparison:
    def __init__(self, use: ScorerUse, context: Context) -> None:
        self.use, self.context, self.kind = use, context, use.options["compare"]

    def corroboration(self, units: Sequence[Unit], outputs: Sequence[str]) -> list[float]:
        """Only answers are compared. What a model considers while it reasons is not what it says."""
        outputs = [without_reasoning(output) for output in outputs]
        pairs = list(zip(units, outputs, strict=True))
        if self.kind == "exact_match":
            indexes = {output: index_of(output, spelling(True, False)) for output in outputs}
            return [float(bool(indexes[output].find(unit.wordings))) for unit, output in pairs]
        asked = {
            at: NliInput(unit.claim, joined_to_question(plain(output), unit.record.input))
            for at, (unit, output) in enumerate(pairs)
            if output.strip() != without_reasoning(unit.record.output).strip()
        }
        scores = dict(zip(asked, self._scores(list(asked.values())) if asked else [], strict=True))
        return [scores[at].value if at in scores else 1 for at in range(len(pairs))]

    def _scores(self, asked: Sequence[NliInput]) -> list[Score]:
        """Two outputs for one input share many words whatever they say, so the NLI model has the last word."""
        if isinstance(self._scorer, Paraphrase):
            return self._scorer.score_texts(asked, by_clause=False)
        return self._scorer.score_texts(asked, overrules=False)

    @cached_property
    def _scorer(self) -> Entailment | Paraphrase:
        """With no cutoff of its own, it scores in fp32."""
        use = self.use.as_use_of(self.kind)._replace(cutoff=None)
        return (Entailment if self.kind == "entailment" else Paraphrase)(use, self.context)
