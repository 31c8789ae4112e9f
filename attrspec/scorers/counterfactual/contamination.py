"""Detects a base model that was already trained on the rows under audit.

Retraining from such a base without a row removes nothing, so that finding no effect proves nothing. The test is
reference-based membership inference (Carlini et al., 2021, "Extracting Training Data from Large Language Models"):
any model predicts a common phrase, but only one that has seen a private row predicts it far better than a small
public model does.
"""

import random
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from attrspec.claims.units import Unit
from attrspec.data.probes import learnt_turns
from attrspec.data.sources import JOINT, Source
from attrspec.models.lm.variants import Example, Prompt, Variant
from attrspec.scorers.base import BaseScorer, Scores
from attrspec.scorers.counterfactual.ablation import NOTHING, Ablation
from attrspec.scorers.counterfactual.outcomes import observe_loss
from attrspec.scorers.counterfactual.removals import Removal, verbatim_rows
from attrspec.scorers.job import used_checkpoint

MAX_TOKEN_LOSS = 1.2
"""In nats. A base with a higher mean loss on a row does not write it, and the public model need not be loaded."""
MAX_LOSS_RATIO = 0.2
MIN_LOSS_GAP = 15.0
"""The base has seen a row if its loss is below this share of the public model's, and this many nats below it."""
MIN_UNIT_GAP = 25.0
"""A unit that the base knows is no common phrase if the public model's loss on it is this many nats higher."""
SAMPLED_ROWS = 16

_CONTEXT_CHARACTERS = 2000


def contamination(
    ablations: Sequence[Ablation], scores: Sequence[Scores], cutoff: float, scorer: BaseScorer
) -> list[str]:
    """For each unit that no row explains, say why that proves nothing, if the base model is the reason.

    That is so if the base has seen a row that contains the unit or, where none does, half of the candidates. It is also
    so if the unit was forgiven because the base knows it, and it is no common phrase.
    """
    test = _MembershipTest(scorer)
    rows = test.target_model.rows
    candidates = [NOTHING.union(*ablation.players) for ablation in ablations]
    verbatim = [
        found & verbatim_rows(rows, ablation.unit) for found, ablation in zip(candidates, ablations, strict=True)
    ]
    suspects = [_sample(copies or found) for copies, found in zip(verbatim, candidates, strict=True)]
    unexplained = [at for at, found in enumerate(scores) if not (found.values >= cutoff).any()]
    seen_rows = test.seen_rows(NOTHING.union(*suspects), NOTHING.union(*(suspects[at] for at in unexplained)))

    doubts = [""] * len(ablations)
    for at in unexplained:
        seen = sorted(suspects[at] & seen_rows.keys())
        if seen and (verbatim[at] or 2 * len(seen) >= len(suspects[at])):
            doubts[at] = test.doubt(f"the row `{rows.sources[seen[0]].id}`", seen_rows[seen[0]])
    forgiven = [
        at
        for at in unexplained
        if verbatim[at] and not doubts[at] and any(pair.get("base_knows") for pair in scores[at].details.values())
    ]
    for at, losses in zip(forgiven, test.unit_losses([ablations[at].unit for at in forgiven]), strict=True):
        if losses.public - losses.base >= MIN_UNIT_GAP:
            doubts[at] = test.doubt(f"this part of the row `{rows.sources[min(verbatim[at])].id}`", losses)
    return doubts


class _Losses(NamedTuple):
    base: float
    public: float


class _MembershipTest:
    def __init__(self, scorer: BaseScorer) -> None:
        target_model = scorer.context.target_model
        assert target_model and target_model.model.training
        self.scorer, self.target_model, self.training = scorer, target_model, target_model.model.training

    def seen_rows(self, rows: Removal, relevant: Removal) -> dict[int, _Losses]:
        """Return those of the `relevant` rows that the base has seen.

        The base reads all `rows`, so that the jobs of a run do not depend on its results.
        """
        model, loss_on = self.target_model, self.training.loss_on or "completion"
        examples = [model.example(model.rows.sources[row]) for row in sorted(rows)]
        base = dict(zip(sorted(rows), model.example_losses(model.base, examples, loss_on), strict=True))
        predicted = [row for row in sorted(relevant) if base[row].total < MAX_TOKEN_LOSS * base[row].tokens]
        public = self._public_losses([_as_plain_text(model.rows.sources[row], loss_on) for row in predicted])
        return {
            row: _Losses(base[row].total, loss)
            for row, loss in zip(predicted, public, strict=True)
            if base[row].total < min(MAX_LOSS_RATIO * loss, loss - MIN_LOSS_GAP)
        }

    def unit_losses(self, units: Sequence[Unit]) -> list[_Losses]:
        if not units:
            return []
        probes = [self.target_model.probe(unit.record) for unit in units]
        outputs = self.target_model.losses(self.target_model.base, probes)
        base = [observe_loss(unit, tokens, 0).value for unit, tokens in zip(units, outputs, strict=True)]
        examples = []
        for unit, probe in zip(units, probes, strict=True):
            prompt = JOINT.join(message["content"] for message in probe.prompt.messages())
            before = f"{prompt} {unit.record.output[: unit.start].strip()}".strip()
            examples.append([Example(Prompt(before[-_CONTEXT_CHARACTERS:], "raw"), unit.text)])
        return list(map(_Losses, base, self._public_losses(examples)))

    def doubt(self, what: str, losses: _Losses) -> str:
        return (
            f"the base `{self.training.base}` already writes {what} (loss {losses.base:.1f} nats, against "
            f"{losses.public:.0f} in a public model), so retraining cannot take it away; name a base that never saw "
            "the row or, if this one did not, name it as the evaluator's `public_model` too"
        )

    def _public_losses(self, texts: Sequence[Sequence[Example]]) -> list[float]:
        """Each text may have several parts. The model is looked up only if there is a text."""
        if not texts:
            return []
        use, context = self.scorer.use, self.scorer.context
        key = (*use.path, "public_model")
        public = Variant(used_checkpoint(use.options["public_model"], key, context.origin, context.jobs)[0])
        losses = iter(self.target_model.example_losses(public, list(chain(*texts)), "completion"))
        return [sum(next(losses).total for _ in parts) for parts in texts]


def _sample(rows: frozenset[int]) -> frozenset[int]:
    return frozenset(random.Random(0).sample(sorted(rows), min(SAMPLED_ROWS, len(rows))))


def _as_plain_text(source: Source, loss_on: str) -> list[Example]:
    """Return the learnt parts of a row, each after the text before it, for a model that has no chat template."""
    if source.exchange is None or loss_on == "all":
        return [Example(None, source.text)]
    return [
        Example(Prompt(JOINT.join(earlier["content"] for earlier in before), "raw"), turn["content"])
        for before, turn in learnt_turns(source.exchange, every_role=False)
    ]
