"""A compiled spec, ready to run on records."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from attrspec.data.domains import Domains, OpenDomain
from attrspec.data.record_input import RecordInput
from attrspec.diagnostics import Diagnostic
from attrspec.engine.context import RunContext
from attrspec.engine.executor import Executor
from attrspec.engine.job_runner import JobRunner, open_engine
from attrspec.engine.plan import Plan, make_plan
from attrspec.engine.resource_use import rare_garbage_collection
from attrspec.engine.results import UnitResult
from attrspec.errors import RunError
from attrspec.evaluation import calibration
from attrspec.evaluation.calibration import Calibration
from attrspec.evaluation.driver import evaluate, stream_to_store
from attrspec.evaluation.notes import file_notes
from attrspec.evaluation.properties import Value, numbers_by_name
from attrspec.evaluation.untested import too_few_tested, unread_parts
from attrspec.evaluation.verdicts import Verdict, judge, overall_verdict
from attrspec.findings import findings
from attrspec.output.baseline import Baseline, changes
from attrspec.output.manifest import manifest
from attrspec.output.pruning import Pruned, data_to_prune, write_pruned
from attrspec.output.result import Result
from attrspec.progress import Progress
from attrspec.spec.design import Design, Measure
from attrspec.store.job_cache import default_cache_folder
from attrspec.syntax.boundary import AllowPaths
from attrspec.syntax.expressions import Expr

if TYPE_CHECKING:
    from attrspec.estimate.estimate import Estimate

Records: TypeAlias = Iterable[Mapping[str, Any]] | str | os.PathLike[str] | None


class Pipeline:
    """What `attrspec.compile` returns. It keeps its domains' indexes between runs, while their files are unchanged."""

    def __init__(
        self,
        design: Design,
        diagnostics: list[Diagnostic],
        device: str | None,
        cache: bool | str | os.PathLike[str],
        allow_hosts: Collection[str],
        engine: str = "local",
        address: str | None = None,
        allow_command: bool = False,
    ) -> None:
        self.plan = make_plan(design)
        self.spec = design.spec
        self.diagnostics = diagnostics
        """The spec's warnings and waived errors."""
        self.engine = open_engine(engine, address)
        self.device = device or self.engine.device
        self.allow_hosts = [*allow_hosts, *os.environ.get("ATTRSPEC_ALLOW_HOSTS", "").replace(",", " ").split()]
        self.allow_command = allow_command
        self.allow_paths = design.spec.origin.boundary.allowed
        self.cache = default_cache_folder() if cache is True else None if cache is False else Path(cache)
        self._domains: dict[str, OpenDomain] = {}

    @rare_garbage_collection()
    def run(
        self,
        records: Records = None,
        *,
        by: str | None = None,
        baseline: Result | str | os.PathLike[str] | None = None,
        progress: bool = False,
        on_estimate: "Callable[[Estimate], None] | None" = None,
    ) -> Result:
        """Attribute the records and judge the requirements. Raise RunError if data or a model cannot be read.

        `records` is any iterable of mappings, or a file; the default is the spec's. `by` is a field of the records to
        slice the properties by. `baseline` is an earlier result to compare with, or its folder. If the records are in a
        file, `on_estimate` is called with the remaining work before the first job that is not in the cache.
        """
        started_at, started, design = datetime.now(UTC), time.perf_counter(), self.plan.design
        earlier = None if baseline is None else _read_baseline(baseline, self.allow_paths)
        plan = self.plan._replace(slice_field=by and by.removeprefix("record."))
        with self._open_run(plan, records, progress) as (context, inputs):
            # An estimate would add to the time and memory that a requirement bounds.
            if on_estimate and inputs.mappings is None and not plan.properties_of(None):
                context.progress.before_computing = lambda: self._estimate_remaining(context, inputs, on_estimate)
            evaluation = evaluate(context, inputs, started, baseline=earlier.run if earlier else None)

        values, counts = evaluation.values, evaluation.counts
        requirements = [judge(requirement, values) for requirement in design.requirements]
        gaps = (value.reason for measure, value in values.items() if measure.property == "count" and value.reason)
        file = str(Path(os.path.expanduser(records)).absolute()) if isinstance(records, str | os.PathLike) else None  # noqa: PTH111
        domains_read = design.domains_read(None)
        untested = too_few_tested(design, counts, domains_read) or unread_parts(context, domains_read)
        result = Result(
            verdict=overall_verdict(requirements, values),
            properties=numbers_by_name(values),
            requirements=requirements,
            records=counts.total,
            notes=[*dict.fromkeys(gaps), *inputs.selection.notes, *file_notes(inputs.files), *evaluation.notes],
            skipped_share=evaluation.skipped.share,
            intervals={str(measure): value.bounds for measure, value in values.items() if value.bounds},
            interval_reasons={str(measure): value.reason for measure, value in values.items() if value.bounds},
            slices=evaluation.slices,
            outputs=evaluation.outputs,
            diagnostics=self.diagnostics,
            design=design,
            store=evaluation.store,
            spooled_findings=findings(design, evaluation.store, untested),
            spooled_misses=evaluation.misses,
            records_with_text=counts.with_units + counts.all_skipped,
            skip_reasons=evaluation.skipped.reasons,
            manifest=manifest(context, inputs, file, started_at),
            private=design.is_private,
            allow_paths=self.allow_paths,
        )
        if not earlier:
            return result
        return replace(result, baseline=changes(earlier, result, evaluation.answer_changes, evaluation.new_ids))

    def estimate(self, records: Records = None, gpu_memory: float | None = None) -> "Estimate":
        """Return what `run` would do and cost. It reads the data and the cache, and runs no model.

        With `gpu_memory`, the run is priced for a GPU of that many bytes, which this machine need not have.
        """
        from attrspec.estimate.estimator import Estimator

        if gpu_memory is not None and self.device == "cpu":
            raise RunError(None, "a GPU's size was given, but the device is `cpu`", "leave out one of them")
        started, domains = time.perf_counter(), self._open_domains(self.plan)
        estimator = Estimator(self.plan, domains, self.device, self._cache_for(self.plan), gpu_memory)
        return estimator.full(RecordInput(self.plan.design, domains, records), started)

    def stream(self, records: Records = None) -> Iterator[UnitResult]:
        """Yield the units of `run` in bounded memory. No oracle is asked, and no requirement is judged."""
        with self._open_run(self.plan._replace(measures=()), records, progress=False) as (context, inputs):
            for record in Executor(context).run(inputs):
                yield from record.units

    def calibrate(
        self, records: Records = None, *, set: str | None = None, seed: int = 0, progress: bool = False
    ) -> Calibration:
        """Choose a set's cutoff on half of the records, and judge the spec with that cutoff on the other half.

        `set` may be left out if only one set has an oracle. `seed` decides the split.
        """
        design = self.plan.design
        judged = calibration.set_to_calibrate(design, set, needs_oracle=True)
        name = judged.name
        with self._open_run(calibration.calibration_plan(self.plan, name), records, progress) as (context, inputs):
            all_records = list(inputs)
            choosing, held_out = calibration.split_records(all_records, seed)
            evaluation = evaluate(context, all_records, time.perf_counter())
            curve, cutoff = calibration.choose_cutoff(context, evaluation, {record.id for record in choosing}, judged)

        need_baseline = dict.fromkeys(
            line.text for measure, line in design.measures if measure.property == "regressions"
        )
        values: dict[Measure, Value] = {}
        if cutoff is None:
            requirements = []
            verdict = Verdict.FAIL if all(point.verdict is Verdict.FAIL for point in curve) else Verdict.INCONCLUSIVE
        else:
            # Half-precision scores are exact only near the cutoff in use, so the new cutoff needs a new run.
            plans = calibration.validation_plans(design, name, cutoff)
            for plan, subset in zip(plans, (held_out, all_records), strict=True):
                if plan.measures:
                    with self._open_run(plan, (), progress, total=len(subset)) as (context, _):
                        values |= evaluate(context, subset, time.perf_counter()).values
            requirements = [judge(line, values) for line in design.requirements if line.text not in need_baseline]
            verdict = overall_verdict(requirements, values)
        return Calibration(
            set=name,
            cutoff=cutoff,
            verdict=verdict,
            curve=curve,
            choosing=[record.id for record in choosing],
            held_out=[record.id for record in held_out],
            properties=numbers_by_name(values),
            requirements=requirements,
            notes=[
                *inputs.selection.notes,
                *file_notes(inputs.files),
                *evaluation.notes,
                *(f"`{text}` was not tested, as it needs a baseline" for text in need_baseline),
            ],
        )

    def write_sample(
        self,
        path: str | os.PathLike[str],
        size: int,
        records: Records = None,
        *,
        set: str | None = None,
        seed: int = 0,
        progress: bool = False,
    ) -> int:
        """Write about `size` pairs to a new CSV file for people to label, and return their number.

        The evaluator and oracle `labels` reads such a file.
        """
        calibration.require_new_csv(Path(path), self.allow_paths)
        expr = Expr("name", calibration.set_to_calibrate(self.plan.design, set, needs_oracle=False).name)
        whole_units = "valid_coverage" in self.plan.properties_of(expr)
        with self._open_run(self.plan.only([expr]), records, progress) as (context, inputs):
            store = stream_to_store(context, inputs, keep_scorer_units=True)
            return calibration.write_label_sample(Path(path), context, expr, store, size, seed, whole_units)

    def prune(
        self, path: str | os.PathLike[str], records: Records = None, *, set: str, progress: bool = False
    ) -> Pruned:
        """Write a set's training data to a new file, in its original form, without the rows that the set contains."""
        data = data_to_prune(self.plan.design, set)
        with self._open_run(self.plan.only([Expr("name", set)]), records, progress) as (context, inputs):
            return write_pruned(Path(path), context, inputs, set, data)

    def _estimate_remaining(
        self, context: RunContext, inputs: RecordInput, report: "Callable[[Estimate], None]"
    ) -> None:
        from attrspec.estimate.estimator import Estimator

        estimator = Estimator(self.plan, context.domains, self.device, self._cache_for(self.plan))
        # After the last record come the oracles and the reruns, which need all records again.
        done = context.progress.done if context.progress.done < context.stats.records else 0
        estimate = None
        with suppress(Exception):  # A fault in the data is for the run to report, and a bad guess must not stop it.
            estimate = estimator.quick(inputs, done)
        if estimate:
            report(estimate)

    def _open_domains(self, plan: Plan) -> Domains:
        # If time or memory is required, building the indexes is part of the cost, so none is reused.
        return Domains(self.spec, {}) if plan.properties_of(None) else Domains(self.spec, self._domains, self.cache)

    def _cache_for(self, plan: Plan) -> Path | None:
        return None if plan.needs_cold_run else self.cache

    @contextmanager
    def _open_run(
        self, plan: Plan, records: Records, progress: bool, total: int | None = None
    ) -> Iterator[tuple[RunContext, RecordInput]]:
        """Yield the context and the records of one run. `total` is the number of records, if the caller has them."""
        domains = self._open_domains(plan)
        inputs = RecordInput(plan.design, domains, records)
        with (
            closing(Progress(progress, total or inputs.validate())) as bar,
            closing(
                JobRunner(
                    self.device,
                    self._cache_for(plan),
                    self.allow_hosts,
                    bar,
                    self.engine,
                    allow_command=self.allow_command,
                )
            ) as jobs,
        ):
            yield RunContext(plan, domains, jobs, bar), inputs


def _read_baseline(baseline: Result | str | os.PathLike[str], allow_paths: AllowPaths) -> Baseline:
    if isinstance(baseline, Result):
        return Baseline.of(baseline)
    from attrspec.output.saved import open_result

    return open_result(Path(baseline), allow_paths).baseline
