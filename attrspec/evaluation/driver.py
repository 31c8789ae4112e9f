"""The order of a run: stream the records, ask the oracles, rerun under other seeds, and measure the properties."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from attrspec.data.records import Record
from attrspec.engine.context import RunContext
from attrspec.engine.executor import Executor
from attrspec.engine.plan import expected_work
from attrspec.engine.resource_use import Cost
from attrspec.engine.result_store import ResultStore
from attrspec.engine.results import RecordResult
from attrspec.evaluation.audit import audit, misses, units_with_validity
from attrspec.evaluation.citation_quality import judge_citations, with_oracle_verdicts
from attrspec.evaluation.measuring import OracleAnswers, Slice, Slicer, Tally
from attrspec.evaluation.notes import RunNotes, SkippedText
from attrspec.evaluation.properties import RecordCounts, Value
from attrspec.evaluation.regressions import AnswerChanges, AnswerComparison, EarlierRun
from attrspec.spec.design import Measure
from attrspec.store.spool import Spool, lossless_spool

SEED_SHIFTS = (100_000, 200_000)
"""What each rerun adds to the seeds. A run uses consecutive seeds, so the shifts must be far apart."""


class PlanRun(NamedTuple):
    """The work of a run, before any property is measured."""

    results: Iterable[RecordResult]
    """To be read once. If the plan has no oracle and no rerun, the records are computed only as this is read."""
    answers: OracleAnswers
    cost: Cost | None
    """The cost of the stream, without oracles and reruns. It is None if the stream has yet to be read."""


class Evaluation(NamedTuple):
    """A finished run with its properties."""

    store: ResultStore
    """The results, in which each pair that an oracle judged has `valid` among its details."""
    values: Mapping[Measure, Value]
    counts: RecordCounts
    skipped: SkippedText
    answers: OracleAnswers
    misses: Sequence[dict[str, Any]]
    """The pairs that an oracle accepted, and that are not in its set."""
    slices: list[Slice]
    notes: list[str]
    outputs: dict[str, tuple[str, str]]
    """By record id, the input and output of each record whose output the run made."""
    answer_changes: dict[str, AnswerChanges]
    """By set, how the answers differ from those of the baseline, if there is one."""
    new_ids: dict[str, str]
    """The ids that the baseline's records have in this run, where they differ."""


def run_plan(context: RunContext, records: Iterable[Record], started: float, in_memory: bool = False) -> PlanRun:
    """Stream the records through the stages, then ask the oracles, and then do the reruns.

    `started` is the `perf_counter` value from which the run is timed. With `in_memory`, no result is put on disk.
    """
    plan = context.plan
    if not (plan.oracles or plan.rerun_sets):
        return PlanRun(Executor(context).run(records), OracleAnswers({}, {}), None)
    if plan.rerun_sets:
        records = lossless_spool(records)
    progress, oracle_work, rerun_work = context.progress, expected_work(plan.oracles), plan.only(plan.rerun_sets).work
    work = plan.work + oracle_work + len(SEED_SHIFTS) * rerun_work
    with progress.part(plan.work / work):
        store = stream_to_store(context, records, keep_scorer_units=bool(plan.oracles), in_memory=in_memory)
    cost = _cost(context, started)
    audited = (
        expr for expr in plan.sets_with("precision", "recall", "valid_coverage") if plan.design.facts[expr].oracle
    )
    cited = plan.sets_with("citation_precision", "citation_recall")
    with progress.part(oracle_work / work, "oracle"):
        answers = OracleAnswers(
            audits={expr: audit(context, expr, store) for expr in audited},
            citations={expr: judge_citations(context, expr, store) for expr in cited},
        )
    reruns = []
    for number, shift in enumerate(SEED_SHIFTS if plan.rerun_sets else (), 1):
        with progress.part(rerun_work / work, f"rerun {number}:"):
            reruns.append(_rerun(context, records, shift))
    return PlanRun(_with_reruns(store, reruns), answers, cost)


def evaluate(
    context: RunContext,
    records: Iterable[Record],
    started: float,
    in_memory: bool = False,
    baseline: EarlierRun | None = None,
) -> Evaluation:
    """Run the plan, and store and measure its results in one pass. The other arguments are those of `run_plan`."""
    plan = context.plan
    comparison = AnswerComparison(context, baseline) if baseline else None
    results, answers, cost = run_plan(context, records, started, in_memory)
    store = ResultStore(context.shared_corpora, in_memory=in_memory)
    tally, notes, skipped = Tally(context, plan.measures, answers, comparison), RunNotes(context), SkippedText()
    slicer = Slicer(context, answers, plan.slice_field) if plan.slice_field else None
    missed, outputs = Spool[dict[str, Any]](), {}
    for record in results:
        tally.add(record)
        notes.add(record)
        skipped.add(record)
        if slicer:
            slicer.add(record)
        if comparison:
            comparison.add(record)
        if record.generated:
            outputs[record.id] = record.input, record.output
        if answers.audits or answers.citations:
            missed.extend(misses(answers.audits, record))
            units = units_with_validity(plan.design, answers.audits, record)
            store.append(record, with_oracle_verdicts(units, record.first_unit, answers.citations))
        else:
            store.append(record)
    return Evaluation(
        store=store,
        values=tally.values(cost or _cost(context, started)),
        counts=tally.records,
        skipped=skipped,
        answers=answers,
        misses=missed,
        slices=slicer.slices() if slicer else [],
        notes=[*notes.lines(), *tally.notes(), *(comparison.notes() if comparison else ())],
        outputs=outputs,
        answer_changes={str(expr): changes for expr, changes in comparison.changes.items()} if comparison else {},
        new_ids=comparison.new_ids() if comparison else {},
    )


def stream_to_store(
    context: RunContext, records: Iterable[Record], keep_scorer_units: bool, in_memory: bool = False
) -> ResultStore:
    """Compute the sets of all records, and return them in a store that can be read many times."""
    store = ResultStore(context.shared_corpora, keep_scorer_units=keep_scorer_units, in_memory=in_memory)
    for result in Executor(context).run(records):
        store.append(result)
    return store


def _rerun(context: RunContext, records: Iterable[Record], seed_shift: int) -> ResultStore:
    """Compute the plan's `rerun_sets` under other seeds. A job that no seed affects comes from the cache."""
    plan = context.plan.only(context.plan.rerun_sets)
    rerun = RunContext(
        plan, context.domains, context.jobs, context.progress, hooks=context.hooks, seed_shift=seed_shift
    )
    store = stream_to_store(rerun, records, keep_scorer_units=False)
    # The manifest lists the seeds and retrainings of all runs.
    if context.target_model and rerun.target_model:
        context.target_model.retrained |= rerun.target_model.retrained
        for purpose, seeds in rerun.target_model.seeds.items():
            context.target_model.seeds.setdefault(purpose, set()).update(seeds)
    return store


def _with_reruns(store: ResultStore, reruns: Sequence[ResultStore]) -> Iterator[RecordResult]:
    for record, *repeated in zip(store, *reruns, strict=True):
        record.reruns = repeated
        yield record


def _cost(context: RunContext, started: float) -> Cost:
    memory = context.jobs.peak_memory() if "peak_memory" in context.plan.properties_of(None) else None
    return Cost(time.perf_counter() - started + context.jobs.counts.seconds_saved, memory)
