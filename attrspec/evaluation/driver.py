"""Makes all the observations that a plan's properties need: the run, its cost, the oracles' answers and reruns."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from attrspec.data.records import Record
from attrspec.engine.executor import Execution
from attrspec.engine.progress import Progress
from attrspec.engine.resource_use import Cost
from attrspec.engine.results import UnitResult
from attrspec.evaluation.audit import audit
from attrspec.evaluation.citation_quality import judge_citations
from attrspec.evaluation.journal import Journal, Visited, spool_of_records, visited
from attrspec.evaluation.measuring import Answers, Tally
from attrspec.evaluation.properties import Value
from attrspec.evaluation.slices import Slice, Slicer
from attrspec.evaluation.spooling import UnitSpool
from attrspec.evaluation.validity import marked, misses
from attrspec.findings import READ_OUTCOMES, date_fields
from attrspec.spec.design import Measure
from attrspec.store.spool import Spool
from attrspec.syntax.expressions import Expr

SHIFTS = (100_000, 200_000)
"""What each rerun adds to the seeds. One run uses several in a row, and must share none with another."""


class Observations(NamedTuple):
    values: Mapping[Measure, Value]
    units: Sequence[UnitResult]
    misses: Sequence[dict[str, Any]]
    slices: list[Slice]
    notes: list[str]
    shifts: Sequence[int]
    answers: Answers
    journal: Journal | None
    """There is one only if something has to look back at the outcomes."""


def observe(execution: Execution, records: Iterable[Record], started: float, by: str | None = None) -> Observations:
    """`started` is the `perf_counter` from which the work is timed. Oracles and reruns are no part of its cost."""
    plan, jobs = execution.plan, execution.jobs

    def spent() -> Cost:
        return Cost(time.perf_counter() - started + jobs.counts.seconds_saved, jobs.peak_memory())

    unstable = plan.sets_with("instability", "share_instability")
    shifts = SHIFTS if unstable else ()
    if plan.looks_back or plan.design.use_case.finding in READ_OUTCOMES:
        records = spool_of_records(records) if unstable else records
        journal = Journal(execution, records)
        cost, answers = spent(), _answers(journal)
        run = _side_by_side(journal, [_rerun(execution, unstable, records, shift) for shift in shifts])
    else:
        journal, cost, answers, run = None, None, Answers({}, {}, execution.mismatch), visited(execution, records)

    tally, slicer = Tally(plan.design, plan.measures, answers), by and Slicer(plan, answers, by)
    spool, missed = UnitSpool({name: own.shared for name, own in execution.searched.items()}), Spool[dict[str, Any]]()
    names, dated = execution.spec.attributions, date_fields(plan.design)
    for record in run:
        tally.add(record)
        if slicer:
            slicer.add(record)
        for outcome in record.outcomes:
            if answers.audits:
                missed.extend(misses(answers.audits, outcome))
                outcome = marked(execution, answers.audits, outcome)
            spool.add(UnitResult.of(outcome, names, dated), outcome)
    values, slices = tally.values(cost or spent()), slicer.slices() if slicer else []
    return Observations(values, spool.units, missed, slices, list(tally.notes()), shifts, answers, journal)


def _answers(journal: Journal) -> Answers:
    execution, plan = journal.execution, journal.execution.plan
    audited = [own for own in plan.sets_with("precision", "recall", "valid_coverage") if plan.design.facts[own].oracle]
    citing = plan.sets_with("citation_precision", "citation_recall")
    return Answers(
        {expr: audit(execution, expr, journal) for expr in audited},
        {expr: judge_citations(execution, expr, journal) for expr in citing},
        execution.mismatch,
    )


def _rerun(first: Execution, sets: Sequence[Expr], records: Iterable[Record], shift: int) -> Journal:
    """A job that no seed affects comes from the store."""
    with closing(Progress(shown=False, records=None)) as unseen:
        again = Execution(first.plan.only(sets), first.domains, first.jobs, unseen, shift=shift)
        first.progress.stage = f"rerun {SHIFTS.index(shift) + 1}"
        journal = Journal(again, records)
    if first.target_model and again.target_model:
        first.target_model.retrained |= again.target_model.retrained
        for use, seeds in again.target_model.seeds.items():
            first.target_model.seeds.setdefault(use, set()).update(seeds)
    return journal


def _side_by_side(journal: Journal, reruns: Sequence[Journal]) -> Iterator[Visited]:
    for record, *again in zip(journal.records(), *(own.records() for own in reruns), strict=True):
        yield Visited(record.visit, record.outcomes, [own.outcomes for own in again])
