"""Runs a design through the real executor, metrics and verdicts, with scores that are given instead of computed."""

import re
from contextlib import closing

import numpy as np

from attrspec.data.domains import Domains
from attrspec.data.record_input import RecordInput
from attrspec.engine.context import Hooks, RunContext
from attrspec.engine.job_runner import JobRunner
from attrspec.engine.plan import make_plan
from attrspec.engine.resource_use import Cost
from attrspec.evaluation.driver import run_plan
from attrspec.evaluation.measuring import Tally
from attrspec.evaluation.verdicts import judge, overall_verdict
from attrspec.progress import Progress
from attrspec.scorers.base import BaseScorer, Scores
from attrspec.spec.loading import load_draft
from attrspec.spec.model import Spec
from attrspec.spec.resolution import resolve


def design_of(spec):
    design, errors = resolve(load_draft(Spec(**spec)))
    assert not errors, errors
    return design


class WrittenScores(BaseScorer):
    """Reads a score such as `entailment=0.7` from the source's text. Sources that were joined get their highest."""

    def answer(self, requests):
        pattern = re.compile(rf"\b{self.use.name}=(\S+)")
        texts = ([corpus.sources[row].text for row in rows] for _, corpus, rows, _ in requests)
        return [
            Scores(np.array([max(map(float, pattern.findall(text)), default=0.0) for text in own])) for own in texts
        ]


class FixedScores(Hooks):
    def build_scorer(self, use, context):
        return super().build_scorer(use, context) if use.name == "cited" else WrittenScores(use, None)


def as_record(number, sources):
    """Each source has `scores` by scorer, perhaps `cited`, and any other fields."""
    markers = "".join(f"[{position}]" for position, source in enumerate(sources, 1) if source.get("cited"))
    texts = (" ".join(["Scores", *(f"{name}={score}" for name, score in s["scores"].items())]) for s in sources)
    rows = [
        {**source, "id": f"s{n}", "text": text} for n, (source, text) in enumerate(zip(sources, texts, strict=True))
    ]
    return {"id": f"r{number}", "output": f"The gate opens at dawn{markers and ' '}{markers}.", "sources": rows}


class FixedRuns:
    """Computes each of these units once, and then judges any run that consists of copies of them.

    A unit is a list of sources. The design's domains must read the field `sources`.
    """

    def __init__(self, design, units):
        self.design, domains = design, Domains(design.spec, {})
        records = RecordInput(design, domains, [as_record(*item) for item in enumerate(units)])
        with closing(Progress(False, None)) as progress, closing(JobRunner("cpu", None, (), progress)) as jobs:
            self.context = RunContext(make_plan(design), domains, jobs, progress, hooks=FixedScores())
            results, self.answers, _ = run_plan(self.context, records, 0, in_memory=True)
            self.results = list(results)

    def verdict(self, indexes):
        """Return the verdict of the run with these units. An index may be repeated."""
        tally = Tally(self.context, self.context.plan.measures, self.answers)
        for index in indexes:
            tally.add(self.results[index])
        values = tally.values(Cost(0, 0))
        return overall_verdict([judge(requirement, values) for requirement in self.design.requirements], values)
