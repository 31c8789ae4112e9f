"""A compiled spec, ready to run on records."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

from attrspec.data.domains import Domains, OpenDomain
from attrspec.data.record_input import RecordInput
from attrspec.diagnostics import Diagnostic
from attrspec.plan.stages import make_plan
from attrspec.results.findings import findings
from attrspec.results.manifest import manifest
from attrspec.results.notes import notes
from attrspec.results.properties import Tally
from attrspec.results.result import Result
from attrspec.results.units import UnitResult
from attrspec.results.verdicts import Verdict, judge, worst
from attrspec.runtime.execution import Execution
from attrspec.runtime.jobs import Jobs
from attrspec.runtime.progress import Progress
from attrspec.runtime.store import default_folder
from attrspec.spec.design import Design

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
    ) -> None:
        self.plan = make_plan(design)
        self.spec = design.spec
        self.diagnostics = diagnostics
        """The spec's warnings and waived errors."""
        self.device = device
        self.allow_hosts = [*allow_hosts, *os.environ.get("ATTRSPEC_ALLOW_HOSTS", "").replace(",", " ").split()]
        self.cache = default_folder() if cache is True else None if cache is False else Path(cache)
        self._domains: dict[str, OpenDomain] = {}

    def run(self, records: Records = None, *, progress: bool = False) -> Result:
        """Attribute the records and judge the requirements.

        `records` is any iterable of mappings, or a file; the default is the spec's. Raises RunError if data or a
        model cannot be read.
        """
        started, design = datetime.now(UTC), self.plan.design
        tally, units = Tally(design), []
        with self._execution(records, progress) as (execution, given):
            for outcome in execution.stream(given):
                tally.add(outcome)
                units.append(UnitResult.of(outcome, self.spec.attributions))
        values = tally.values(execution)
        requirements = [judge(requirement, values) for requirement in design.requirements]
        # Every named set is counted, so a count that is None shows a set that had nothing to judge.
        counts = [value for measure, value in values.items() if measure.property == "count"]
        gaps = any(count.number is None for count in counts)
        return Result(
            verdict=worst([Verdict.INCONCLUSIVE if gaps else Verdict.PASS, *(line.verdict for line in requirements)]),
            properties={str(measure): value.number for measure, value in values.items()},
            requirements=requirements,
            records=execution.records,
            notes=[*dict.fromkeys(count.reason for count in counts if count.reason), *notes(execution, units)],
            units=units,
            outputs=execution.outputs,
            findings=findings(design, units),
            diagnostics=self.diagnostics,
            manifest=manifest(execution, given.hashes, started),
            skipped=execution.cutter.skipped,
            skipped_share=execution.cutter.skipped_characters / max(execution.cutter.characters, 1),
        )

    def stream(self, records: Records = None) -> Iterator[UnitResult]:
        """The units of `run`, a batch at a time, in bounded memory. No requirement is judged."""
        with self._execution(records, progress=False) as (execution, given):
            for outcome in execution.stream(given):
                execution.cutter.skipped.clear()
                yield UnitResult.of(outcome, self.spec.attributions)

    @contextmanager
    def _execution(self, records: Records, progress: bool) -> Iterator[tuple[Execution, RecordInput]]:
        domains = Domains(self.spec, self._domains)
        given = RecordInput(self.plan.design, domains, records)
        with (
            closing(Progress(progress, given.rehearse())) as bar,
            closing(Jobs(self.device, self.cache, self.allow_hosts, bar)) as jobs,
        ):
            yield Execution(self.plan, domains, jobs, bar), given
