"""Attributes the records of several requests in one run, and gives each request what it would get alone."""

import logging
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.data.domains import Domains
from attrspec.data.record_input import RecordInput
from attrspec.data.records import Record, record_fields
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.diagnostics import printable
from attrspec.engine.context import Hooks, RunContext
from attrspec.engine.executor import Executor
from attrspec.engine.job_runner import JobRunner
from attrspec.engine.plan import Plan
from attrspec.engine.results import RecordResult
from attrspec.errors import RunError, out_of_memory_error
from attrspec.evaluation.driver import evaluate
from attrspec.evaluation.measuring import OracleAnswers, Tally
from attrspec.evaluation.notes import RunNotes
from attrspec.evaluation.verdicts import Verdict, judge, overall_verdict, worst
from attrspec.findings import findings
from attrspec.pipeline import Pipeline
from attrspec.progress import Progress
from attrspec.scorers.base import BaseScorer, Request
from attrspec.scorers.labels import Labels
from attrspec.scorers.lm_jobs import TextGeneration
from attrspec.server.plans import depends_on_record_ids, live_requirements, live_scorers
from attrspec.server.schemas import ANSWER, QUESTION, SOURCE, TIME, example_record
from attrspec.server.validation import RefusedError
from attrspec.spec.design import Measure, ScorerUse, iter_comparisons
from attrspec.syntax.expressions import Expr
from attrspec.syntax.tree import KeyPath

RequestRecords: TypeAlias = Sequence[dict[str, Any]]
"""The records of one request."""
Answer: TypeAlias = dict[str, Any]
"""The response for one record."""

_IN_A_RECORD = re.compile(r"record \d+(,|$)")
_WARM_UP_PLACE = "the made-up record"
_log = logging.getLogger("attrspec")


class _KeepLabels(Hooks):
    """Reads each table of labels once, and not for every request."""

    def __init__(self) -> None:
        self._labels: dict[tuple[KeyPath, str], Labels] = {}

    def build_scorer(self, use: ScorerUse, context: RunContext) -> BaseScorer:
        key = use.path, repr(use.options)
        scorer = self._labels.get(key) or super().build_scorer(use, context)
        if isinstance(scorer, Labels):
            self._labels[key] = scorer
            scorer.table.start_run()
        return scorer


class Attributor:
    """Answers batches of requests. It keeps the domains and labels between batches, and no text of a request."""

    def __init__(self, pipeline: Pipeline, plan: Plan, folder: Path) -> None:
        """`folder` is for what is derived from the spec's data: indexes, trained weights and curvature."""
        self._pipeline, self._plan, self._folder = pipeline, plan, folder
        self._domains, self._hooks = Domains(pipeline.spec, {}, folder), _KeepLabels()
        self._requirements = live_requirements(plan)
        self._untested = [line.text for line in plan.design.conjuncts if line not in self._requirements]
        required = [part.measure for line in self._requirements for part in iter_comparisons(line.condition)]
        self._best_verdict = Verdict.PASS if any(measure.set for measure in required) else Verdict.INCONCLUSIVE
        counts = (Measure("count", Expr("name", name)) for name in plan.set_names)
        self._measures = list(dict.fromkeys([*required, *counts]))

    def warm_up(self) -> list[str]:
        """Build the indexes and load the models, and return the notes about the domains.

        Raise RunError if a domain or a model cannot be read.
        """
        with self._jobs() as jobs:
            _run_made_up_record(self._context(jobs))
            return list(RunNotes(self._context(jobs)).lines())

    def answer(self, requests: Sequence[RequestRecords]) -> list[list[Answer] | RefusedError]:
        """Return for each request the answers for its records, or the error to send."""
        self._domains.unknown_ids.clear()
        with self._jobs() as jobs:
            groups = [[request] for request in requests] if depends_on_record_ids(self._plan) else [requests]
            return [reply for group in groups for reply in self._bisect_on_error(group, jobs)]

    @contextmanager
    def _jobs(self) -> Iterator[JobRunner]:
        """Yield a job runner whose cache is in memory, because a job's result may quote a user's text."""
        pipeline, progress = self._pipeline, Progress(shown=False, records=None)
        with closing(
            JobRunner(
                pipeline.device,
                self._folder,
                pipeline.allow_hosts,
                progress,
                stores_results=False,
                allow_command=pipeline.allow_command,
            )
        ) as jobs:
            yield jobs

    def _context(self, jobs: JobRunner) -> RunContext:
        return RunContext(self._plan, self._domains, jobs, jobs.progress, hooks=self._hooks)

    def _bisect_on_error(
        self, requests: Sequence[RequestRecords], jobs: JobRunner
    ) -> list[list[Answer] | RefusedError]:
        """Answer the requests together. On an error, halve them until it is one request's. No job is done twice."""
        try:
            return [*self._together(requests, self._context(jobs))]
        except Exception as error:
            if len(requests) == 1:
                return [self._refusal(error, jobs)]
        half = len(requests) // 2
        return self._bisect_on_error(requests[:half], jobs) + self._bisect_on_error(requests[half:], jobs)

    def _together(self, requests: Sequence[RequestRecords], context: RunContext) -> list[list[Answer]]:
        """Attribute the records of all these requests in one run."""
        records = list[Record]()
        client_ids: dict[str, str] = {}
        inputs = [RecordInput(context.design, self._domains, request, is_request=True) for request in requests]
        # A layout, a grouping or a filter may make more or fewer records than a request has rows.
        by_request = [list(request) for request in inputs]
        for number, request_records in enumerate(by_request):
            for record in request_records:
                # A run tells records apart by id. What a condition reads as `record.id` stays the client's.
                id = record.id if len(requests) == 1 else f"{number}:{record.id}"
                records.append(record._replace(id=id))
                client_ids[id] = record.id

        evaluation = evaluate(context, records, time.perf_counter(), in_memory=True)
        # A file in which no record has some optional field suggests a misspelling, but a single answer does not.
        for fields in context.unseen_fields.values():
            fields.clear()
        answers = {
            record.id: _answer(context, record, client_ids[record.id])
            | self._judge(context, record, evaluation.answers)
            for record in evaluation.store
        }
        for finding in findings(context.design, evaluation.store):
            if "record" in finding:
                answer = answers[finding["record"]]
                answer["findings"].append(finding | {"record": answer["id"]})
        in_order = iter(answers.values())
        replies = [list(islice(in_order, len(request_records))) for request_records in by_request]
        for reply, request in zip(replies, inputs, strict=True):
            for answer in reply:
                answer["notes"] += request.selection.notes
        return replies

    def _judge(self, context: RunContext, record: RecordResult, oracle_answers: OracleAnswers) -> Answer:
        """Return the verdict of the requirements on this record alone. If none is about a set, it is no pass."""
        tally = Tally(context, self._measures, oracle_answers)
        tally.add(record)
        values = tally.values()
        requirements = [judge(requirement, values) for requirement in self._requirements]
        return {
            "verdict": worst([self._best_verdict, overall_verdict(requirements, values)]),
            "requirements": list(map(vars, requirements)),
            "untested_requirements": self._untested,
        }

    def _refusal(self, error: Exception, jobs: JobRunner) -> RefusedError:
        if isinstance(error, RunError) and _IN_A_RECORD.match(error.place or ""):
            message, help = self._without_paths(error.message, jobs), self._without_paths(error.help, jobs)
            return RefusedError(422, error.place, message, help)
        cause = out_of_memory_error(error) or error
        _log.error("a request failed: %s", printable(str(cause)), exc_info=not isinstance(cause, RunError))
        return RefusedError(500, None, "the server could not attribute these records", "its log has the cause")

    def _without_paths(self, text: str, jobs: JobRunner) -> str:
        """Remove the server's paths from a message, which may name the spec or the model that rejected a record."""
        design = self._plan.design
        paths = [("domains", name, "where") for name in design.spec.domains] + [use.path for use in design.scorers]
        paths += [ranking.path for judged in design.judged for ranking in judged.rankings]
        for place in sorted(map(design.spec.origin.place, paths), key=len, reverse=True):
            text = text.replace(f"at {place}", "in the spec")
        for location in jobs.models:
            text = text.replace(f"`{location}`", "the model")
        return text


def _answer(context: RunContext, record: RecordResult, client_id: str) -> Answer:
    """Return the record's answer, with no findings yet."""
    answer: Answer = {
        "id": client_id,
        "attributions": [unit.as_json() | {"record": client_id} for unit in record.units],
        "findings": [],
        "skipped": [span._asdict() | {"record": client_id} for span in record.skipped],
        "notes": list(dict.fromkeys(_notes(context, record))),
    }
    if record.generated:
        answer["output"] = record.output
    return answer


def _notes(context: RunContext, record: RecordResult) -> Iterator[str]:
    for name in context.searched if record.units else ():
        if name not in record.status.domains_with_sources:
            yield f"`{name}` has no sources"
    for kind, detail in record.notes:
        if kind == "empty":
            yield "there is nothing to attribute"
        elif kind == "claim not rewritten":
            yield f"a unit keeps its default claim, as the reply of `units.model` {detail}"
    if record.status.cut_off:
        yield "the output was cut off at the default limit of tokens (`generation.max_new_tokens`)"


def _run_made_up_record(context: RunContext) -> None:
    """Call every scorer once, which builds its indexes and loads its models."""
    spec, standard = context.spec, {"id": "q1", "input": QUESTION, "output": ANSWER, "time": TIME}
    record = Record("q1", QUESTION, ANSWER, 1, Row(example_record(spec) | standard, _WARM_UP_PLACE))
    if (model := context.target_model) and not record_fields(spec).output:
        # A record may come without its output. Generating a single token is enough to load a local model.
        with _ignoring_record_errors():
            probe, one_token = model.probe(record), TextGeneration(model.sampling()._replace(max_new_tokens=1))
            if model.model.endpoint:
                model.generate(None, [probe])
            else:
                model.run(model.evaluation_call(None, one_token, [probe.prompt]), [probe])
    with _ignoring_record_errors():
        list(Executor(context).run([record]))
    # A filter may have kept the record from some scorers, so each is also called directly.
    unit = Unit(record, 0, len(ANSWER), SOURCE, question=QUESTION)
    for use in live_scorers(context.plan):
        # With no cutoff, a model that screens in half precision loads its full-precision weights.
        for variant in [use, use._replace(cutoff=None)] if "screens" in use.traits else [use]:
            scorer = context.hooks.build_scorer(variant, context)
            for name in use.domains:
                corpus = _warm_up_corpus(context, use, name, record)
                with _ignoring_record_errors(use):
                    scorer.answer([Request(unit, corpus, corpus.rows[:1], name)] if len(corpus.rows) else [])


def _warm_up_corpus(context: RunContext, use: ScorerUse, name: str, record: Record) -> Corpus:
    """Return one made-up source for a built-in model that scores single pairs, and else the domain's sources."""
    domain = context.domains.open(name)
    if use.declaration.scope != "pair" or use.declaration.plugin or use.declaration.cost != "model":
        with _ignoring_record_errors():
            return domain.view(record).corpus
        return domain.shared or Corpus([])
    return Corpus([Source("1", SOURCE, Row({}, _WARM_UP_PLACE))])


@contextmanager
def _ignoring_record_errors(use: ScorerUse | None = None) -> Iterator[None]:
    """Ignore errors about the made-up record, which lacks a spec's custom fields, and which a plugin may reject."""
    try:
        yield
    except RunError as error:
        if not ((error.place or "").startswith(_WARM_UP_PLACE) or (use and use.declaration.plugin)):
            raise
