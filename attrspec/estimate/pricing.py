"""Stands between the engine and the models during an estimate.

Each model is first asked through a runner that only reads the cache. On a miss, the missing jobs are priced, and the
later stages get a proxy: BM25 for a scorer, a placeholder for an output, and the unchanged claim for a rewritten one.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from attrspec.claims.units import Unit
from attrspec.cost.meter import BYTES_PER_TOKEN, CostMeter, Work, token_count
from attrspec.data.records import Record
from attrspec.engine.context import Hooks, RunContext
from attrspec.engine.decontextualizer import RewrittenClaim
from attrspec.engine.job_runner import JobCounts, job_folder, job_keys
from attrspec.scorers.base import BaseScorer, Request, Scores
from attrspec.scorers.counterfactual.metagradient import Metagradient
from attrspec.scorers.counterfactual.methods import Datamodels, Shapley
from attrspec.scorers.counterfactual.scorer import CounterfactualScorer
from attrspec.scorers.job import CacheMissError, Item, Job, JobCall, Result
from attrspec.scorers.lm_jobs import expected_output_tokens, retraining_share
from attrspec.scorers.retrieval import Bm25
from attrspec.scorers.target_model import Generated, TargetModel
from attrspec.spec.design import ScorerUse
from attrspec.store.job_cache import CachedJob, JobCache

MAX_PAIRS = 5_000
"""Beyond this many pairs in a batch, a sample of them is priced."""

_SAMPLE_PAIRS = 500
# Beyond these limits on pairs, and on candidates × training rows, retrainings are counted by a formula.
_MAX_RETRAINED_PAIRS, _MAX_RETRAINED_ROWS = 50_000, 500_000
_TRIALS_PER_SOURCE: dict[type, int] = {Datamodels: 4, Shapley: 8}
# This orders sources that all pass, and is more than relevance is rounded by.
_TIE_BREAK = 1e-6
_SENTENCE_WORDS, _WORDS_PER_TOKEN = 16, 0.75


class CacheOnlyRunner:
    """A `Runner` that reads the job cache, and computes and stores nothing. Each item is counted once."""

    def __init__(
        self, device: str | None, cache: Path | None, allow_hosts: Collection[str], gpu_memory: float | None
    ) -> None:
        self.device, self.cache, self.allow_hosts = device, cache, allow_hosts
        self.allow_command = True  # It runs nothing.
        self.models: dict[str, str] = {}
        self.libraries: dict[str, str] = {}
        self.meter = CostMeter(device, gpu_memory)
        self.counts = JobCounts()
        self._store = JobCache(cache if cache and cache.is_dir() else None)
        self._counted: set[bytes] = set()

    def run(self, call: JobCall[Item, Result]) -> list[Result]:
        keys = job_keys(call)
        cached = self._store.get(set(keys))
        if not all(key in cached for key in keys):
            raise CacheMissError(call)
        self._count_cached(cached)
        return [call.job.from_json(cached[key].result) for key in keys]

    def price(self, call: JobCall[Any, Any]) -> None:
        """Charge the meter for the items that are neither cached nor priced before."""
        new = {key: item for key, item in zip(job_keys(call), call.items, strict=True) if key not in self._counted}
        self._count_cached(self._store.get(new))
        if missing := [item for key, item in new.items() if key not in self._counted]:
            self._counted.update(new)
            self.meter.work.calls += self.meter.scaled(len(missing))
            call.job.cost(missing, self.cache and job_folder(self.cache, call.job), self.meter)

    def memoize(self, key: object, compute: Callable[[], Any]) -> Any:
        return compute()

    def map(self, function: Callable[[Item], Result], calls: Sequence[Item], what: str = "") -> list[Result]:
        return list(map(function, calls))

    def peak_memory(self) -> None:
        return None

    def close(self) -> None:
        self._store.close()

    def _count_cached(self, cached: dict[bytes, CachedJob]) -> None:
        new = cached.keys() - self._counted
        self._counted |= new
        self.meter.work.cached += self.meter.scaled(len(new))
        self.counts.seconds_saved += self.meter.scale * sum(cached[key].seconds for key in new)

    @contextmanager
    def charging(self, work: Work) -> Iterator[None]:
        outer, self.meter.work = self.meter.work, work
        yield
        self.meter.work = outer


class PricedScorer(BaseScorer):
    """Wraps a scorer that needs a model. It gives the true scores if all jobs are cached, and otherwise a proxy.

    As a relevance function, the proxy is BM25. As an evaluator it accepts each unit's best source by BM25, or all of
    its sources if `accepts_all`.
    """

    def __init__(self, scorer: BaseScorer, runner: CacheOnlyRunner, work: Work, accepts_all: bool) -> None:
        super().__init__(scorer.use, scorer.context)
        self.scorer, self.runner, self.work, self.accepts_all = scorer, runner, work, accepts_all
        self.pairs = 0
        self.used_proxy = False

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        self.pairs += _count_pairs(requests)
        with self.runner.charging(self.work):
            scores = self._cached_scores_or_price(requests) if requests else []
        if scores is not None:
            return scores
        self.used_proxy = True
        return list(map(self._proxy, Bm25(self.use, self.context).answer(requests)))

    def _cached_scores_or_price(self, requests: Sequence[Request]) -> list[Scores] | None:
        scorer, meter, pairs = self.scorer, self.runner.meter, _count_pairs(requests)
        if isinstance(scorer, CounterfactualScorer) and _retrains_too_often_to_list(scorer, requests):
            _price_retrainings_by_formula(scorer, requests, meter)
            return None
        is_large = self.use.declaration.scope == "pair" and pairs > MAX_PAIRS
        for attempt in [_sample(requests), requests] if is_large else [requests]:
            try:
                scores = scorer.answer(attempt)
            except CacheMissError as miss:
                if attempt is not requests:
                    meter.assume(f"the cost of `{self.use.name}` is extrapolated from a sample of its pairs")
                with meter.times(pairs / _count_pairs(attempt)):
                    for call in chain(scorer.planned_jobs(attempt), [miss.call]):
                        self.runner.price(call)
                return None
        return scores

    def _proxy(self, bm25: Scores) -> Scores:
        shares, cutoff = bm25.values / (bm25.values.max() or 1), self.use.cutoff
        if cutoff is None:
            return Scores(1 - _TIE_BREAK * (1 - shares) if self.accepts_all else shares)
        accepted = self.accepts_all | (np.arange(len(shares)) == shares.argmax())
        return Scores(np.where(accepted, cutoff, 0 if cutoff > 0 else cutoff - 1).astype(float))


class PricingHooks(Hooks):
    """Prices each use of a model, and adds the work to `work` under the step that it belongs to."""

    # A design may have billions of pairs.
    lists_zero_scores = False

    def __init__(self, runner: CacheOnlyRunner, accepts_all: bool) -> None:
        self.runner, self.accepts_all = runner, accepts_all
        self.work: dict[Hashable, Work] = defaultdict(Work)
        """The keys are the paths of scorers, and `outputs`, `claims` and `reruns`."""
        self.scorers: list[PricedScorer] = []
        """The wrapped scorers, without those of reruns."""

    def build_scorer(self, use: ScorerUse, context: RunContext) -> BaseScorer:
        scorer = super().build_scorer(use, context)
        if use.declaration.cost in ("free", "index"):
            return scorer
        priced = PricedScorer(scorer, self.runner, self._work_of(use.path, context), self.accepts_all)
        if not context.seed_shift:
            self.scorers.append(priced)
        return priced

    def generate_outputs(self, records: Sequence[Record], context: RunContext) -> Sequence[Generated]:
        model, generate = context.target_model, super().generate_outputs
        assert model
        with self.runner.charging(self._work_of("outputs", context)):
            outputs = self._cached_or_price(records, lambda record: generate([record], context)[0])
        return [
            output or Generated(_placeholder_output(record, model), cut_off=False)
            for record, output in zip(records, outputs, strict=True)
        ]

    def decontextualize(self, units: Sequence[Unit], context: RunContext) -> Sequence[RewrittenClaim]:
        rewrite = super().decontextualize
        with self.runner.charging(self._work_of("claims", context)):
            claims = self._cached_or_price(units, lambda unit: rewrite([unit], context)[0])
        return [claim or RewrittenClaim(unit.claim) for unit, claim in zip(units, claims, strict=True)]

    def _work_of(self, step: Hashable, context: RunContext) -> Work:
        return self.work["reruns" if context.seed_shift else step]

    def _cached_or_price(self, inputs: Sequence[Item], compute: Callable[[Item], Result]) -> list[Result | None]:
        """Return each input's cached result or None. The misses are priced together, as a run would batch them."""
        results: list[Result | None] = []
        missed: dict[Job[Any, Any], list[Any]] = defaultdict(list)
        for value in inputs:
            try:
                results.append(compute(value))
            except CacheMissError as miss:
                results.append(None)
                missed[miss.call.job] += miss.call.items
        for job, items in missed.items():
            self.runner.price(JobCall(job, items))
        return results


def _count_pairs(requests: Sequence[Request]) -> int:
    return sum(len(request.rows) for request in requests)


def _count_sources(requests: Sequence[Request]) -> int:
    """Count the distinct sources in requests about one corpus."""
    return len(np.unique(np.concatenate(list({id(request.rows): request.rows for request in requests}.values()))))


def _sample(requests: Sequence[Request]) -> list[Request]:
    """Draw the same share of each request's sources, and at least one."""
    generator, share = np.random.default_rng(0), _SAMPLE_PAIRS / _count_pairs(requests)
    drawn = (generator.choice(rows, math.ceil(share * len(rows)), replace=False) for _, _, rows, _ in requests)
    return [request._replace(rows=np.sort(rows)) for request, rows in zip(requests, drawn, strict=True)]


def _over_training_data(requests: Sequence[Request], model: TargetModel) -> list[Request]:
    return [request for request in requests if model.spec.domains[request.domain].trained_on]


def _retrains_too_often_to_list(scorer: CounterfactualScorer, requests: Sequence[Request]) -> bool:
    retrained = _over_training_data(requests, scorer.target_model)
    if not retrained or scorer.options["remove"] in ("candidates", "domain") or isinstance(scorer.method, Metagradient):
        return False
    rows = _count_sources(retrained) * len(scorer.target_model.all_rows)
    return _count_pairs(requests) > _MAX_RETRAINED_PAIRS or rows > _MAX_RETRAINED_ROWS


def _price_retrainings_by_formula(scorer: CounterfactualScorer, requests: Sequence[Request], meter: CostMeter) -> None:
    """Charge for one forward pass for each pair and one retraining for each source, whatever is cached."""
    model, options = scorer.target_model, scorer.options
    meter.assume(f"`{scorer.use.name}` is priced by its declared cost, `intervention`")
    shape = meter.load_target(model.target_variant, None)
    trials = (options["runs"] or 1) * _TRIALS_PER_SOURCE.get(type(scorer.method), 1)
    for unit, _, rows, _ in requests:
        passes, length = trials * len(rows), model.probe(unit.record).item.token_count
        meter.work.calls += passes
        meter.forward(shape, passes * length, passes, length=length, logits=passes * token_count(unit.text))
    retrained = _over_training_data(requests, model)
    for domain in {request.domain for request in retrained}:
        sources = _count_sources([request for request in retrained if request.domain == domain])
        retrainings = math.ceil(trials * sources / options["together"])
        meter.work.retrainings += retrainings
        removed = sources // 2 if type(scorer.method) in _TRIALS_PER_SOURCE else options["together"]
        share = retraining_share(model.recipe, shape, max(1, min(removed, sources // 2)))
        meter.train(meter.load_for_training(model.fully_trained), model.recipe, share * retrainings)


def _placeholder_output(record: Record, model: TargetModel) -> str:
    """Guess an output: how the training data continues the prompt, or else sentences made of the prompt's words."""
    prompt, tokens = model.probe(record).prompt, expected_output_tokens(model.sampling())
    recipe = None if model.model.endpoint else model.target_variant.recipe
    for example in recipe.examples if recipe and prompt.text else ():
        if continuation := example.text if example.prompt == prompt else example.text.partition(prompt.text)[2]:
            return continuation[: tokens * BYTES_PER_TOKEN]
    words = list(islice(cycle(re.findall(r"\w+", prompt.text) or ["text"]), round(tokens * _WORDS_PER_TOKEN)))
    starts = range(0, len(words), _SENTENCE_WORDS)
    return "".join(f" Then {' '.join(words[start + 1 : start + _SENTENCE_WORDS])}." for start in starts)
