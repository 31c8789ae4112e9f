"""The evaluator `exposure` (after Carlini et al., 2019, "The Secret Sharer"), which needs no retraining.

A row is compared with copies of it in which its secret is replaced by look-alikes. With ℓ the loss of a whole row:

    gain = ln(ℓ(base) / ℓ(model)),   z = (gain of the row − mean gain of the copies) / their standard deviation
    exposure = −log₂ P(Z ≥ z), for a standard normal Z

So an exposure of b bits estimates that only one look-alike in 2ᵇ gained as much from the fine-tuning as the secret.

The gain is a ratio of losses (Carlini et al., 2021), because a difference is bounded by ℓ(base). That is only a few
standard deviations for a short secret, however well the model knows it.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from attrspec.cost.hardware import ModelShape
from attrspec.cost.meter import CostMeter, example_tokens
from attrspec.data.corpus import Corpus
from attrspec.data.secrets import RareWords, SecretLookalikes, secrets_by_row, with_replacements
from attrspec.data.sources import Source
from attrspec.errors import RunError
from attrspec.models.lm.recipes import Example, Variant
from attrspec.scorers.base import BaseScorer, JobCalls, Request, ScorerContext, Scores
from attrspec.scorers.job import JobCall, resolve_checkpoint
from attrspec.scorers.lm_jobs import ModelEvaluation
from attrspec.spec.design import ScorerUse

if TYPE_CHECKING:
    from attrspec.models.lm.tokenization import LmTokenizer

MIN_SAMPLES = 8

_ROUNDING = 1e-5
"""A smaller loss, or a smaller spread of gains, is only rounding error."""
_TESTS_PER_JOB = 16
"""An interruption loses at most this many tests."""

Candidates: TypeAlias = tuple[Example, ...]
"""One test: a row, followed by its copies with look-alikes."""


class Exposure(BaseScorer):
    """A source's score is the highest exposure of any secret in its rows. It does not depend on the unit."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        assert context.target_model
        self.model = context.target_model
        if self.options["samples"] < MIN_SAMPLES:
            message = f"`samples` must be at least {MIN_SAMPLES}, to estimate a standard deviation"
            raise RunError(context.origin.place((*use.path, "samples")), message)
        self._bits: dict[tuple[str, str], float] = {}
        """The exposure of each source so far, by its domain and id."""

    def planned_jobs(self, requests: Sequence[Request]) -> JobCalls:
        tests = [test for source in self._new_sources(requests) for test in self._tests(*source)]
        return [self._call(variant, tests) for variant in (None, self._base())]

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        tests = {(domain, source.id): self._tests(domain, source) for domain, source in self._new_sources(requests)}
        flat = [test for source_tests in tests.values() for test in source_tests]
        base_losses, losses = (self._losses(variant, flat) for variant in (self._base(), None))
        bits = map(exposure_bits, base_losses, losses)
        for key, source_tests in tests.items():
            self._bits[key] = max((next(bits) for _ in source_tests), default=0)
        return list(map(self._scores, requests))

    def _scores(self, request: Request) -> Scores:
        rows, values = self._rows_to_test(request), np.zeros(len(request.rows))
        values[request.rows.searchsorted(rows)] = [
            self._bits[request.domain, request.corpus.sources[row].id] for row in rows
        ]
        return Scores(values, details={row: {"basis": "estimated"} for row in rows})

    def _rows_to_test(self, request: Request) -> list[int]:
        """Return the request's rows. If each row of the domain has a probe, a probe stands only for its own row."""
        unit, corpus, rows, _ = request
        records, attribution = self.model.spec.records, self.model.spec.attributions[str(self.use.path[1])]
        probes_all_rows = records and records.from_ and records.from_ == attribution.domain
        if probes_all_rows and self.use.role == "evaluator" and not attribution.relevance:
            row = corpus.row_of.get(unit.record.row.get("id"))
            if row is not None and corpus.sources[row].row.place == unit.record.row.place and row in rows:
                return [row]
        return list(rows.tolist())

    def _new_sources(self, requests: Sequence[Request]) -> list[tuple[str, Source]]:
        rows = dict.fromkeys((r.domain, r.corpus, row) for r in requests for row in self._rows_to_test(r))
        sources = ((domain, corpus.sources[row]) for domain, corpus, row in rows)
        return [(domain, source) for domain, source in sources if (domain, source.id) not in self._bits]

    def _tests(self, domain: str, source: Source) -> list[Candidates]:
        corpus = self.model.domains.open(domain).shared
        if corpus is None or self.model.spec.domains[domain].split:
            help = f"give `{domain}` a `path` and no `split`"
            raise RunError(self.context.origin.place(("domains", domain)), "`exposure` reads whole training rows", help)
        find_tests = self._secret_tests if self.options["secret"] else self._whole_row_tests
        return [test for id in source.members or [source.id] for test in find_tests(corpus, corpus.row_of[id])]

    def _secret_tests(self, corpus: Corpus, row: int) -> list[Candidates]:
        field, source = self.options["secret"], corpus.sources[row]
        secrets = secrets_by_row(corpus, field)
        all_secrets = (secret for values in secrets.values() for secret in values)
        lookalikes = corpus.derived((SecretLookalikes, field), lambda: SecretLookalikes(all_secrets))
        for secret in secrets.get(row, ()):
            if with_replacements(source, {secret: ""}).text == source.text:
                help = "write the value as the row's text has it, or leave the field empty"
                raise RunError(source.row.place, f"the value of `{field}` does not appear in the row's text", help)
        return [self._test(source, [secret], lookalikes.draw) for secret in secrets.get(row, ())]

    def _whole_row_tests(self, corpus: Corpus, row: int) -> list[Candidates]:
        """Test the reply apart from the rest, because the untrained words of a long prompt would only add noise."""
        source, rare = corpus.sources[row], corpus.derived(RareWords, lambda: RareWords(corpus.texts()))
        words, reply = rare.of(source.text), source.exchange.reply or "" if source.exchange else ""
        before_reply = source.text.removesuffix(reply)
        parts = [word for word in words if word in before_reply], [word for word in words if word not in before_reply]
        return [self._test(source, part, rare.draw) for part in parts if part]

    def _test(self, source: Source, phrases: Sequence[str], draw: Callable[[str, random.Random], str]) -> Candidates:
        rng = random.Random(f"{self.model.seed_shift} {source.text}")
        drawn = ({phrase: draw(phrase, rng) for phrase in phrases} for _ in range(self.options["samples"]))
        copies = (with_replacements(source, replacements) for replacements in drawn)
        return tuple(map(self.model.example, (source, *copies)))

    def _base(self) -> Variant:
        key, origin = (*self.use.path, "base"), self.context.origin
        name = self.options["base"]
        checkpoint = resolve_checkpoint(name, key, origin, self.context.jobs)[0] if name else None
        base = self.model.variant_of_base(checkpoint) if checkpoint else self.model.base
        help = "name the checkpoint from before the fine-tuning, as in `evaluator: {kind: exposure, base: ORG/MODEL}`"
        if base is None:
            raise RunError(origin.place(self.use.path), "`exposure` needs the base model to compare with", help)
        target = self.model.target_variant
        if not target.recipe and target.checkpoint.revision == base.checkpoint.revision:
            raise RunError(origin.place(key), "the base is the model under audit, so nothing could be exposed", help)
        return base

    def _call(self, variant: Variant | None, tests: Sequence[Candidates]) -> JobCall[Candidates, list[float]]:
        return self.model.evaluation_call(variant, CandidateLosses(), tests)

    def _losses(self, variant: Variant | None, tests: Sequence[Candidates]) -> list[list[float]]:
        batches = [tests[start : start + _TESTS_PER_JOB] for start in range(0, len(tests), _TESTS_PER_JOB)]
        results = self.context.jobs.map(lambda batch: self.model.run(self._call(variant, batch)), batches, "secrets")
        return [losses for batch in results for losses in batch]


def exposure_bits(base_losses: Sequence[float], losses: Sequence[float]) -> float:
    """Return the exposure of the first candidate among the others."""
    gain, *others = np.log(np.maximum(base_losses, _ROUNDING) / np.maximum(losses, _ROUNDING))
    z = (gain - np.mean(others)) / max(np.std(others, ddof=1), _ROUNDING)
    # erfc underflows for a large z, where the tail is φ(z) / z.
    log_tail = math.log(math.erfc(z / math.sqrt(2)) / 2) if z < 30 else -z * z / 2 - math.log(z * math.sqrt(math.tau))
    return abs(log_tail) / math.log(2)


@dataclass(frozen=True)
class CandidateLosses(ModelEvaluation[Candidates, list[float]]):
    """The loss of each candidate, summed over its tokens from the first at which any two candidates differ."""

    def run(
        self, items: Sequence[Candidates], tokenizer: "LmTokenizer", load_model: Callable[[], Any]
    ) -> list[list[float]]:
        from attrspec.models.lm.losses import summed_losses

        tokenized = [tokenizer.differing_sequences(candidates) for candidates in items]
        model = load_model()
        return [summed_losses(model, candidates) for candidates in tokenized]

    def cost(self, items: Sequence[Candidates], shape: ModelShape, meter: CostMeter) -> None:
        for candidates in items:
            length = example_tokens(candidates[0])
            meter.forward(shape, length * len(candidates), 1, length=length, logits=length * len(candidates) / 2)
