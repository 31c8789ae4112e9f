"""What a run would do and cost."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from attrspec.engine.resource_use import peak_memory
from attrspec.estimate.dry_run import DryRun
from attrspec.estimate.meter import Work
from attrspec.estimate.steps import Step, steps_of

_LINE_SECONDS = 2e-5


class ModelSize(NamedTuple):
    name: str
    parameters: int
    download: int
    """About how many bytes have yet to be fetched."""


@dataclass
class Estimate:
    records: int
    units: int
    sources: Mapping[str, int]
    """For each domain. Those of a `field` are summed over the records."""
    steps: Sequence[Step]
    work: Work
    """That of all steps. Its `seconds` are the whole run's, without downloads."""
    memory: int
    """The most bytes in use at once, with those on a GPU."""
    device: str | None
    """None if no model runs on this machine."""
    models: Sequence[ModelSize]
    """Those that have work to do."""
    requests: Mapping[str, int]
    """For each endpoint."""
    seconds_saved: float
    """What the cached jobs took when they were computed."""
    assumptions: Sequence[str]
    most: Work | None = None
    """The work if every score that is not yet known passed, where that is more."""
    partial: bool = False
    """Whether it covers only some of the records, so that the run costs at least this."""

    @property
    def seconds(self) -> float:
        return self.work.seconds

    def as_json(self) -> dict[str, Any]:
        """As `plan --format json` prints it."""
        return {
            **{name: own for name, own in vars(self).items() if name not in ("work", "partial")},
            **asdict(self.work),
            "steps": [step._asdict() | {"work": asdict(step.work)} for step in self.steps],
            "models": [model._asdict() for model in self.models],
            "most": self.most and asdict(self.most),
        }


def estimate_of(run: DryRun, reading: float) -> Estimate:
    """`reading` is the time that the files took. What needs no model was really done, and takes as long again."""
    jobs, meter = run.jobs, run.jobs.meter
    own_time = reading + run.elapsed + _LINE_SECONDS * (run.units + run.listed)
    models = [
        ModelSize((checkpoint.base or checkpoint).location, shape.parameters, shape.download)
        for checkpoint, shape in meter.shapes.items()
        if checkpoint
    ]
    return Estimate(
        records=run.records,
        units=run.units,
        sources={name: run.sources[name] for name in run.plan.domains},
        steps=list(steps_of(run)),
        work=sum(jobs.accounts.values(), Work(seconds=own_time)),
        memory=round((peak_memory() or 0) + meter.peak),
        device=meter.machine.device if meter.peak else None,
        models=list(dict.fromkeys(models)),
        requests=meter.requests,
        seconds_saved=jobs.saved,
        assumptions=[*_guesses(run), *meter.assumptions],
    )


def _guesses(run: DryRun) -> Iterable[str]:
    found = []
    if run.jobs.accounts["outputs"].calls:
        found.append("an output that is not yet written repeats the training data, or else fills `max_new_tokens`")
    for use in (own.use for own in run.stand_ins if own.guessed):
        if use.role == "relevance":
            found.append(f"`{use.name}` ranks as shared words do")
        else:
            found.append(f"`{use.name}` accepts one source for each unit")
        if use.declaration.needs == "weights" and run.jobs.accounts[use.path].retrainings:
            found.append("no effect is so doubtful that its retraining is repeated")
    return dict.fromkeys(found)
