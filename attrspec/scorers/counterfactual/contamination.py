"""Detects a base model that was already trained on the rows under audit.

Retraining from such a base without a row removes nothing, so that finding no effect proves nothing. The test is
reference-based membership inference (Carlini et al., 2021, "Extracting Training Data from Large Language Models"):
any model predicts a common phrase, but only one that has seen a private row predicts it far better than a small
public model does.
"""

import random
from collections.abc import Sequence

from attrspec.data.probes import learnt_turns
from attrspec.data.sources import JOINT, Source
from attrspec.models.lm.variants import Example, Prompt, Variant
from attrspec.scorers.base import Context
from attrspec.scorers.counterfactual.ablation import NOTHING, Ablation
from attrspec.scorers.counterfactual.removals import verbatim_rows
from attrspec.scorers.job import used_checkpoint
from attrspec.spec.design import ScorerUse

MAX_TOKEN_LOSS = 1.2
"""In nats. A base with a higher mean loss on a row does not write it, and the public model need not be loaded."""
MAX_LOSS_RATIO = 0.2
MIN_LOSS_GAP = 15.0
"""The base has seen a row if its loss is below this share of the public model's, and this many nats below it."""
SAMPLED_ROWS = 16


def contamination(
    games: Sequence[Ablation], unexplained: Sequence[bool], use: ScorerUse, context: Context
) -> list[str]:
    """For each game whose unit is `unexplained` by any row, say why that proves nothing, if the base is the reason.

    One row that contains the unit is enough. If none contains it, the base must have seen half of the candidates.
    """
    subject = context.target_model
    assert subject and subject.model.training
    training, sources = subject.model.training, subject.rows.sources
    loss_on = training.loss_on or "completion"
    candidates = [NOTHING.union(*game.players) for game in games]
    verbatim = [rows & verbatim_rows(subject.rows, game.unit) for rows, game in zip(candidates, games, strict=True)]
    suspects = [_sample(copies or rows) for copies, rows in zip(verbatim, candidates, strict=True)]

    rows = sorted(NOTHING.union(*suspects))
    examples = [subject.example(sources[row]) for row in rows]
    base = dict(zip(rows, subject.example_losses(subject.base, examples, loss_on), strict=True))
    relevant = NOTHING.union(*(rows for rows, needed in zip(suspects, unexplained, strict=True) if needed))
    predicted = [row for row in sorted(relevant) if base[row].total < MAX_TOKEN_LOSS * base[row].tokens]
    if not predicted:
        return [""] * len(games)

    key = (*use.path, "public_model")
    public = Variant(used_checkpoint(use.options["public_model"], key, context.origin, context.jobs)[0])
    parts = {row: _as_plain_text(sources[row], loss_on) for row in predicted}
    losses = iter(subject.example_losses(public, [part for row in predicted for part in parts[row]], "completion"))
    public_loss = {row: sum(next(losses).total for _ in parts[row]) for row in predicted}
    seen = {
        row for row, loss in public_loss.items() if base[row].total < min(MAX_LOSS_RATIO * loss, loss - MIN_LOSS_GAP)
    }

    def doubt(rows: frozenset[int], contain_unit: bool) -> str:
        known = sorted(rows & seen)
        if not known or (not contain_unit and 2 * len(known) < len(rows)):
            return ""
        row = known[0]
        return (
            f"the base `{training.base}` already writes the row `{sources[row].id}` (loss {base[row].total:.1f} nats, "
            f"against {public_loss[row]:.0f} in a public model), so retraining cannot take the row away; "
            "`model.training.base` must be a checkpoint that never saw it"
        )

    return [
        doubt(rows, bool(copies)) if needed else ""
        for rows, copies, needed in zip(suspects, verbatim, unexplained, strict=True)
    ]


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
