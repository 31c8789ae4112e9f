"""Attributes the records of several requests in one run, and gives each request what it would get alone."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from attrspec.data.domains import Domains
from attrspec.data.record_input import RecordInput
from attrspec.data.records import Record
from attrspec.diagnostics import printable
from attrspec.engine.executor import Execution
from attrspec.engine.job_runner import Jobs
from attrspec.engine.plan import Plan
from attrspec.engine.progress import Progress
from attrspec.engine.results import UnitResult
from attrspec.errors import RunError, out_of_memory_error
from attrspec.evaluation.audit import audit
from attrspec.evaluation.validity import marked
from attrspec.findings import date_fields, findings
from attrspec.pipeline import Pipeline
from attrspec.server.plans import reads_ids
from attrspec.server.refusals import RefusedError

Sent: TypeAlias = Sequence[dict[str, Any]]
"""The records of one request."""
Answer: TypeAlias = dict[str, Any]
"""For one record."""

_IN_A_RECORD = re.compile(r"record \d+(,|$)")
_log = logging.getLogger("attrspec")


class Attributor:
    """It keeps the domains, and nothing of a request."""

    def __init__(self, pipeline: Pipeline, plan: Plan, folder: Path) -> None:
        """`folder` is for what the spec's own data gives: indexes, trained weights and curvature."""
        self.pipeline, self.plan, self.folder = pipeline, plan, folder
        self.domains = Domains(pipeline.spec, {}, folder)

    @contextmanager
    def jobs(self) -> Iterator[Jobs]:
        """Their store is in memory, as a result may quote a user's text."""
        pipeline, progress = self.pipeline, Progress(shown=False, records=None)
        with closing(Jobs(pipeline.device, self.folder, pipeline.allow_hosts, progress, remembers=False)) as jobs:
            yield jobs

    def execution(self, jobs: Jobs) -> Execution:
        return Execution(self.plan, self.domains, jobs, jobs.progress)

    def answer(self, requests: Sequence[Sent]) -> list[list[Answer] | RefusedError]:
        self.domains.strangers.clear()
        with self.jobs() as jobs:
            groups = [[own] for own in requests] if reads_ids(self.plan) else [requests]
            return [reply for group in groups for reply in self._apart_if_need_be(group, jobs)]

    def _apart_if_need_be(self, requests: Sequence[Sent], jobs: Jobs) -> list[list[Answer] | RefusedError]:
        """A fault is only reported from a run that holds no other request. Finished jobs are not done again."""
        try:
            return [*self._together(requests, self.execution(jobs))]
        except Exception as error:
            if len(requests) == 1:
                return [self._refusal(error, jobs)]
        half = len(requests) // 2
        return self._apart_if_need_be(requests[:half], jobs) + self._apart_if_need_be(requests[half:], jobs)

    def _together(self, requests: Sequence[Sent], execution: Execution) -> list[list[Answer]]:
        design, records = self.plan.design, list[Record]()
        replies: list[list[Answer]] = [[] for _ in requests]
        answers: dict[str, Answer] = {}
        for number, sent in enumerate(requests):
            # Not past the last: that none has `expected` shows a misspelling only in a whole file.
            for record in islice(RecordInput(design, self.domains, sent), len(sent)):
                # A run tells records apart by id. What a condition reads as `record.id` stays the client's.
                key = record.id if len(requests) == 1 else f"{number}:{record.id}"
                records.append(record._replace(id=key))
                answers[key] = {"id": record.id, "attributions": [], "findings": [], "skipped": [], "notes": []}
                replies[number].append(answers[key])

        outcomes = list(execution.stream(records))
        audits = {expr: audit(execution, expr, outcomes) for expr in self.plan.sets_with("precision")}
        names, dated = design.spec.attributions, date_fields(design)
        units = [UnitResult.of(marked(execution, audits, own), names, dated) for own in outcomes]
        lines = {
            "attributions": (unit.as_json() for unit in units),
            "findings": (own for own in findings(design, units, outcomes) if "record" in own),
            "skipped": (span._asdict() for span in execution.segmenter.skipped),
        }
        for kind, own in lines.items():
            for line in own:
                answer = answers[line["record"]]
                answer[kind].append(line | {"record": answer["id"]})
        for key, (_, output) in execution.outputs.items():
            answers[key]["output"] = output
        for key, note in dict.fromkeys(_notes(execution)):
            answers[key]["notes"].append(note)
        return replies

    def _refusal(self, error: Exception, jobs: Jobs) -> RefusedError:
        if isinstance(error, RunError) and _IN_A_RECORD.match(error.place or ""):
            return RefusedError(422, error.place, self._pathless(error.message, jobs), self._pathless(error.help, jobs))
        cause = out_of_memory_error(error) or error
        _log.error("a request failed: %s", printable(str(cause)), exc_info=not isinstance(cause, RunError))
        return RefusedError(500, None, "the server could not attribute these records", "its log has the cause")

    def _pathless(self, text: str, jobs: Jobs) -> str:
        """A message about a record may point to the part of the spec, or the model, that could not read it."""
        design = self.plan.design
        paths = [("domains", name, "where") for name in design.spec.domains] + [use.path for use in design.scorers]
        paths += [ranking.path for found in design.judged for ranking in found.rankings]
        for place in sorted(map(design.spec.origin.place, paths), key=len, reverse=True):
            text = text.replace(f"at {place}", "in the spec")
        for location in jobs.models:
            text = text.replace(f"`{location}`", "the model")
        return text


def _notes(execution: Execution) -> Iterator[tuple[str, str]]:
    """Each with its record."""
    for id in execution.without_units:
        yield id, "there is nothing to attribute"
    for visit in (own for own in execution.visits if own.units):
        yield from ((visit.id, f"`{name}` has no sources") for name in execution.searched if name not in visit.sourced)
    for fault, ids in execution.decontextualizer.refused.items() if execution.decontextualizer else ():
        yield from ((id, f"a unit keeps its default claim, as the reply of `units.model` {fault}") for id in ids)
    for visit in execution.visits:
        if visit.cut_off:
            yield visit.id, "the output was cut off at the default limit of tokens (`generation.max_new_tokens`)"
