"""Makes an estimate: a full one for `plan`, or a quick one before a long `run`."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from attrspec.cost.meter import Work
from attrspec.data.domains import Domains
from attrspec.data.records import Record
from attrspec.engine.context import RunContext
from attrspec.engine.plan import Combine, Evaluate, Gather, Plan, Rank, Within
from attrspec.engine.resource_use import peak_memory
from attrspec.estimate.estimate import Estimate, ModelSize, Step
from attrspec.estimate.pricing import CacheOnlyRunner, PricingHooks
from attrspec.evaluation.driver import run_plan
from attrspec.progress import Progress
from attrspec.spec.design import Design, RankingStage, ScorerUse
from attrspec.syntax.expressions import Expr

# A quick estimate may take this long, plus this share of the work that it has found so far.
_GRACE_SECONDS, _TIME_SHARE = 0.25, 0.05
# The upper bound lists every pair as accepted, so it is computed only up to this many.
_MAX_BOUND_PAIRS = 1_000_000
_SECONDS_PER_RESULT_LINE = 2e-5


class Estimator(NamedTuple):
    plan: Plan
    domains: Domains
    device: str | None
    cache: Path | None
    gpu_memory: float | None = None

    def full(self, records: Iterable[Record], started: float) -> Estimate:
        """Estimate all records. `started` is the `perf_counter` from before any file was read."""
        records, hooks = list(records), self._hooks()
        estimate = self._estimate(records, hooks, started)
        guess_adds_work = any(step.kind in ("within", "rank", "oracle") and not step.exact for step in estimate.steps)
        judged_pairs = sum(scorer.pairs for scorer in hooks.scorers if scorer.use.role != "relevance")
        if guess_adds_work and judged_pairs <= _MAX_BOUND_PAIRS:
            # Its time includes the first pass, which alone read the files. Otherwise it could be below the estimate.
            most = self._estimate(records, self._hooks(accepts_all=True), started).work
            estimate.most = most if most.calls > estimate.work.calls else None
        return estimate

    def quick(self, records: Iterable[Record], done: int) -> Estimate:
        """Estimate the records after the first `done`, for as long as that is cheap. A plan that retrains needs all."""
        started, hooks, partial = time.perf_counter(), self._hooks(), False

        def while_cheap() -> Iterator[Record]:
            nonlocal partial
            for record in islice(records, done, None):
                allowed = _GRACE_SECONDS + _TIME_SHARE * sum(work.seconds for work in hooks.work.values())
                if partial := not self.plan.has_barrier and time.perf_counter() - started > allowed:
                    return
                yield record

        estimate = self._estimate(while_cheap(), hooks, started)
        estimate.partial = partial
        return estimate

    def _hooks(self, accepts_all: bool = False) -> PricingHooks:
        # Nothing is sent, so a reviewer need not allow a host to learn what it would receive.
        hosts = _endpoint_hosts(self.plan.design)
        return PricingHooks(CacheOnlyRunner(self.device, self.cache, hosts, self.gpu_memory), accepts_all)

    def _estimate(self, records: Iterable[Record], hooks: PricingHooks, started: float) -> Estimate:
        with closing(hooks.runner) as runner:
            context = RunContext(self.plan, self.domains, runner, Progress(shown=False, records=None), hooks=hooks)
            deque(run_plan(context, records, started).results, maxlen=0)
        stats, meter = context.stats, runner.meter
        # What needs no model was really done, and takes as long in a run, which also writes the result.
        seconds = time.perf_counter() - started + _SECONDS_PER_RESULT_LINE * (stats.units + stats.listed_pairs)
        models = (
            ModelSize((checkpoint.base or checkpoint).location, shape.parameters, shape.download_bytes)
            for checkpoint, shape in meter.shapes.items()
            if checkpoint
        )
        process_bytes = peak_memory() or 0
        return Estimate(
            records=stats.records,
            units=stats.units,
            sources={name: stats.sources[name] for name in self.plan.domains},
            steps=list(_steps(context, hooks)),
            work=sum(hooks.work.values(), Work(seconds=seconds)),
            memory=round(process_bytes + meter.peak_bytes),
            device=meter.machine.device if meter.peak_bytes else None,
            device_memory=round(
                meter.peak_device_bytes + (0 if meter.peak_bytes and meter.machine.device == "cuda" else process_bytes)
            ),
            device_capacity=meter.machine.memory if meter.peak_bytes else None,
            models=list(dict.fromkeys(models)),
            requests=dict(meter.requests),
            seconds_saved=runner.counts.seconds_saved,
            assumptions=list(dict.fromkeys([*_guesses(hooks), *meter.assumptions])),
        )


def _steps(context: RunContext, hooks: PricingHooks) -> Iterator[Step]:
    plan, work = context.plan, hooks.work
    if work["outputs"] != Work():
        yield Step("outputs", None, "the model writes", work["outputs"])
    if context.claim_model:
        yield Step("claims", None, "a model rewords", work["claims"])
    guessed = {scorer.use.path for scorer in hooks.scorers if scorer.used_proxy}
    exact = units_are_known = not (work["outputs"].calls or work["claims"].calls)
    inexact_sets = set[str]()
    for stage, pairs in zip(plan.stages, context.stats.stage_pairs, strict=True):
        match stage:
            case Gather(name, domain):
                exact = units_are_known
                yield Step("gather", name, domain, Work(), (domain,), pairs, exact)
            case Within(name, expression) | Combine(name, expression):
                reads, is_within = _set_names(expression), isinstance(stage, Within)
                exact = units_are_known and inexact_sets.isdisjoint(reads)
                yield Step("within" if is_within else "combine", name, str(expression), Work(), reads, pairs, exact)
            case Rank(name, ranking):
                paths = {use.path for use in ranking.scorers.values()}
                total, is_known = sum((work[path] for path in paths), Work()), guessed.isdisjoint(paths)
                # The top k are k pairs, whichever they are.
                count_is_exact = exact and (is_known or not ranking.min)
                yield Step("rank", name, _describe_ranking(ranking), total, pairs=pairs, exact=count_is_exact)
                exact = exact and is_known
            case Evaluate(name, use):
                exact = exact and use.path not in guessed
                yield Step("judge", name, _describe_scorer(use), work[use.path], pairs=pairs, exact=exact)
        if not exact:
            inexact_sets.add(stage.set)
    for use in plan.oracles:
        name = str(use.path[1])
        oracle_pairs = next((scorer.pairs for scorer in hooks.scorers if scorer.use.path == use.path), None)
        exact = name not in inexact_sets and use.path not in guessed
        yield Step("oracle", name, _describe_scorer(use), work[use.path], pairs=oracle_pairs, exact=exact)
    if rerun := plan.rerun_sets:
        reads = tuple(name for name in plan.design.sets if any(name in _set_names(expr) for expr in rerun))
        yield Step("reruns", None, ", ".join(map(str, rerun)), work["reruns"], reads)


def _guesses(hooks: PricingHooks) -> Iterator[str]:
    if hooks.work["outputs"].calls:
        yield "an output that is not yet written repeats the training data, or else fills `max_new_tokens`"
    for scorer in (scorer for scorer in hooks.scorers if scorer.used_proxy):
        use = scorer.use
        yield f"`{use.name}` {'ranks as BM25 does' if use.role == 'relevance' else 'accepts one source for each unit'}"
        if use.declaration.needs == "weights" and scorer.work.retrainings:
            yield "no effect is so borderline that its retraining is repeated with a second seed"


def _endpoint_hosts(design: Design) -> list[str]:
    model = design.spec.model
    urls = [design.spec.units.endpoint, model.endpoint.url if model and model.endpoint else None]
    return [urlsplit(url).netloc for url in [*urls, *(use.options.get("endpoint") for use in design.scorers)] if url]


def _set_names(expr: Expr) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.text for node in expr.walk() if node.kind == "name"))


def _describe_ranking(ranking: RankingStage) -> str:
    limits = (f"{name} {value}" for name, value in (("min", ranking.min), ("top", ranking.top)) if value)
    return ", ".join([str(ranking.function), *limits])


def _describe_scorer(use: ScorerUse) -> str:
    method = use.options.get("method", "leave_out")
    return f"{use.name}{'' if method == 'leave_out' else f' by {method}'} at {use.cutoff:.3g}"
