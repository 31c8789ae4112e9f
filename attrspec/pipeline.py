"""A compiled spec, ready to run on records."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from attrspec.data.domains import Domains, OpenDomain
from attrspec.data.record_input import RecordInput
from attrspec.diagnostics import Diagnostic
from attrspec.engine.backends import open_engine
from attrspec.engine.executor import Execution
from attrspec.engine.job_runner import Jobs
from attrspec.engine.plan import Plan, make_plan
from attrspec.engine.progress import Progress
from attrspec.engine.results import UnitResult
from attrspec.evaluation.calibration import Calibration, choosing_plan, chosen_set, curve, halves, judging_plans
from attrspec.evaluation.driver import observe
from attrspec.evaluation.journal import Journal
from attrspec.evaluation.notes import file_notes, notes
from attrspec.evaluation.properties import Value, numbers
from attrspec.evaluation.verdicts import Verdict, judge, overall
from attrspec.evaluation.worksheet import check_new, sampled_rows, write_worksheet
from attrspec.findings import findings
from attrspec.output.baseline import Baseline, changes
from attrspec.output.manifest import manifest
from attrspec.output.result import Result
from attrspec.spec.design import Design, Measure
from attrspec.store.job_cache import default_folder
from attrspec.syntax.boundary import AllowPaths
from attrspec.syntax.expressions import Expr

if TYPE_CHECKING:
    from attrspec.estimate.estimate import Estimate

Records: TypeAlias = Iterable[Mapping[str, Any]] | str | os.PathLike[str] | None


class Pipeline:
    """Made by `attrspec.compile`. Between runs it keeps its domains' indexes, for as long as their files stay."""

    def __init__(
        self,
        design: Design,
        diagnostics: list[Diagnostic],
        device: str | None,
        cache: bool | str | os.PathLike[str],
        allow_hosts: Collection[str],
        engine: str = "local",
        address: str | None = None,
    ) -> None:
        self.plan = make_plan(design)
        self.spec = design.spec
        self.diagnostics = diagnostics
        """The spec's warnings and waived errors."""
        self.engine = open_engine(engine, address)
        self.device = device or self.engine.device
        self.allow_hosts = [*allow_hosts, *os.environ.get("ATTRSPEC_ALLOW_HOSTS", "").replace(",", " ").split()]
        self.allow_paths = design.spec.origin.boundary.allowed
        self.cache = default_folder() if cache is True else None if cache is False else Path(cache)
        self._domains: dict[str, OpenDomain] = {}

    def run(
        self,
        records: Records = None,
        *,
        by: str | None = None,
        baseline: Result | str | os.PathLike[str] | None = None,
        progress: bool = False,
        on_estimate: "Callable[[Estimate], None] | None" = None,
    ) -> Result:
        """Attribute the records and judge the requirements.

        `records` is any iterable of mappings, or a file; the default is the spec's. `by` is a field of theirs to slice
        the properties by, and `baseline` an earlier result to compare with, or its folder. If the records are in a
        file, `on_estimate` is told what is left to do before the first job that the cache lacks. Raises RunError if
        data or a model cannot be read.
        """
        started, clock, design = datetime.now(UTC), time.perf_counter(), self.plan.design
        earlier = None if baseline is None else _baseline(baseline, self.allow_paths)
        by = by and by.removeprefix("record.")
        with self._execution(self.plan, records, progress, [by] if by else []) as (execution, given):
            # An estimate would add to the costs that a requirement bounds.
            if on_estimate and given.mappings is None and not self.plan.properties_of(None):
                execution.progress.before_computing = lambda: self._foresee(execution, given, on_estimate)
            observed = observe(execution, given, clock, by)
        values, units = observed.values, observed.units
        requirements = [judge(requirement, values) for requirement in design.requirements]
        gaps = (value.reason for measure, value in values.items() if measure.property == "count" and value.reason)
        file = str(Path(os.path.expanduser(records)).absolute()) if isinstance(records, str | os.PathLike) else None  # noqa: PTH111
        result = Result(
            verdict=overall(requirements, values),
            properties=numbers(values),
            requirements=requirements,
            records=execution.records,
            notes=[*dict.fromkeys(gaps), *file_notes(given.files), *notes(execution, units), *observed.notes],
            units=units,
            outputs=execution.outputs,
            spooled_findings=findings(design, units, observed.journal or ()),
            diagnostics=self.diagnostics,
            manifest=manifest(execution, given, file, observed.shifts, started),
            spooled_skipped=execution.segmenter.skipped,
            answered=execution.segmenter.answered,
            silent=execution.segmenter.all_skipped,
            silent_texts=execution.segmenter.skipped_texts,
            skipped_share=execution.segmenter.skipped_characters / max(execution.segmenter.characters, 1),
            intervals={str(measure): value.bounds for measure, value in values.items() if value.bounds},
            spooled_misses=observed.misses,
            slices=observed.slices,
            private=design.use_case.is_private,
            allow_paths=self.allow_paths,
        )
        return replace(result, baseline=changes(earlier, result)) if earlier else result

    def estimate(self, records: Records = None) -> "Estimate":
        """What `run` would do and cost. It reads the data and the cache, and runs no model."""
        from attrspec.estimate.estimating import Estimator

        started, domains = time.perf_counter(), self._open(self.plan)
        estimator = Estimator(self.plan, domains, self.device, self._cache_for(self.plan))
        return estimator.full(RecordInput(self.plan.design, domains, records), started)

    def stream(self, records: Records = None) -> Iterator[UnitResult]:
        """The units of `run`, a batch at a time, in bounded memory. No oracle is asked, and no requirement judged."""
        with self._execution(self.plan._replace(measures=()), records, progress=False) as (execution, given):
            for outcome in execution.stream(given):
                execution.segmenter.skipped.clear()
                execution.segmenter.skipped_texts.clear()
                execution.visits.clear()
                execution.outputs.clear()
                yield UnitResult.of(outcome, self.spec.attributions)

    def calibrate(
        self, records: Records = None, *, set: str | None = None, seed: int = 0, progress: bool = False
    ) -> Calibration:
        """Choose a set's cutoff on half of the records, and judge the spec with that cutoff on the others.

        `set` may be left out if only one has an oracle. `seed` decides the halves.
        """
        design = self.plan.design
        found = chosen_set(design, set, needs_oracle=True)
        with self._execution(choosing_plan(self.plan, found.name), records, progress) as (execution, given):
            listed = list(given)
            choosing, held_out = halves(listed, seed)
            observed = observe(execution, listed, time.perf_counter())
            points, cutoff = curve(observed, {record.id for record in choosing}, found)
        remarks = [*file_notes(given.files), *notes(execution, observed.units), *observed.notes]
        ids = [record.id for record in choosing], [record.id for record in held_out]
        if cutoff is None:
            verdict = Verdict.FAIL if all(point.verdict is Verdict.FAIL for point in points) else Verdict.INCONCLUSIVE
            return Calibration(found.name, None, verdict, points, *ids, {}, [], remarks)
        # Half precision is exact only near the cutoff in use, so the new one is judged by a run of its own.
        values: dict[Measure, Value] = {}
        for own, judged in zip(judging_plans(design, found.name, cutoff), (held_out, listed), strict=True):
            if own.measures:
                with self._execution(own, (), progress, total=len(judged)) as (execution, _):
                    values |= observe(execution, judged, time.perf_counter()).values
        requirements = [judge(requirement, values) for requirement in design.requirements]
        verdict = overall(requirements, values)
        return Calibration(found.name, cutoff, verdict, points, *ids, numbers(values), requirements, remarks)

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
        """Write a new CSV file of about `size` pairs for people to label, which `labels` reads. Gives their number."""
        check_new(Path(path), self.allow_paths)
        expr = Expr("name", chosen_set(self.plan.design, set, needs_oracle=False).name)
        whole_units = "valid_coverage" in self.plan.properties_of(expr)
        with self._execution(self.plan.only([expr]), records, progress) as (execution, given):
            rows = sampled_rows(execution, expr, Journal(execution, given), size, seed, whole_units)
        write_worksheet(Path(path), rows, private=self.plan.design.use_case.is_private)
        return len(rows)

    def _foresee(self, execution: Execution, given: RecordInput, tell: "Callable[[Estimate], None]") -> None:
        from attrspec.estimate.estimating import Estimator

        estimator = Estimator(self.plan, execution.domains, self.device, self._cache_for(self.plan))
        # After the last record come the oracles and the reruns, which need them all.
        done = execution.progress.done if execution.progress.done < execution.records else 0
        estimate = None
        with suppress(Exception):  # A fault in the data is for the run to report, and a bad guess must not stop it.
            estimate = estimator.quick(given, done)
        if estimate:
            tell(estimate)

    def _open(self, plan: Plan) -> Domains:
        """An index that an earlier run built is part of the cost."""
        return Domains(self.spec, {}) if plan.properties_of(None) else Domains(self.spec, self._domains, self.cache)

    def _cache_for(self, plan: Plan) -> Path | None:
        return None if plan.needs_cold_run else self.cache

    @contextmanager
    def _execution(
        self, plan: Plan, records: Records, progress: bool, by: Sequence[str] = (), total: int | None = None
    ) -> Iterator[tuple[Execution, RecordInput]]:
        domains = self._open(plan)
        given = RecordInput(plan.design, domains, records)
        with (
            closing(Progress(progress, total or given.rehearse())) as bar,
            closing(Jobs(self.device, self._cache_for(plan), self.allow_hosts, bar, self.engine)) as jobs,
        ):
            yield Execution(plan, domains, jobs, bar, by), given


def _baseline(given: Result | str | os.PathLike[str], allow_paths: AllowPaths) -> Baseline:
    if isinstance(given, Result):
        return Baseline.of(given)
    from attrspec.output.saved import open_result

    return open_result(Path(given), allow_paths).baseline
