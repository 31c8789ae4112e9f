"""Chooses a set's cutoff from what its oracle said."""

import random
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from attrspec.data.records import Record
from attrspec.diagnostics import listed, suggestion
from attrspec.engine.executor import UnitOutcome
from attrspec.engine.plan import Plan, make_plan
from attrspec.errors import RunError
from attrspec.evaluation.driver import Observations
from attrspec.evaluation.journal import Visited, sets_of
from attrspec.evaluation.measuring import Tally
from attrspec.evaluation.properties import Value
from attrspec.evaluation.verdicts import RequirementResult, Verdict, judge, worst
from attrspec.spec.design import Design, JudgedSet, Measure, Requirement, comparisons
from attrspec.spec.loading import draft_of
from attrspec.spec.resolution import resolve
from attrspec.syntax.expressions import Expr

MOST_CUTOFFS = 40

_FROM_SCORES = ("count", "coverage", "relevancy", "precision", "recall", "valid_coverage", "tested")
"""The properties that can be had for another cutoff from the scores and the oracle's answers."""
_TOTALS = ("count", "seconds")
"""A bound on these is one on all records, which half of them would meet more easily."""


@dataclass(frozen=True)
class Point:
    cutoff: float
    precision: float | None
    recall: float | None
    coverage: float | None
    verdict: Verdict | None
    """Of the requirements that the cutoff decides, if there are any."""

    @property
    def f1(self) -> float:
        return 2 / (1 / self.precision + 1 / self.recall) if self.precision and self.recall else 0


@dataclass(frozen=True)
class Calibration:
    set: str
    cutoff: float | None
    """None if no cutoff meets the requirements on the records that choose."""
    verdict: Verdict
    curve: list[Point]
    """On the records that choose."""
    choosing: list[str]
    held_out: list[str]
    properties: dict[str, float | None]
    """Of a run with this cutoff on the records that were held out. A required total is of all records."""
    requirements: list[RequirementResult]
    """Likewise."""
    notes: list[str]

    def __bool__(self) -> bool:
        """True only for a pass."""
        return self.verdict is Verdict.PASS

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def chosen_set(design: Design, name: str | None, needs_oracle: bool) -> JudgedSet:
    judged = {found.name: found for found in design.judged}
    if name is not None and name not in judged:
        raise RunError(None, f"the spec has no set `{name}` with an evaluator", suggestion(name, judged))
    named = [judged[name]] if name else list(judged.values())
    fitting = [found for found in named if found.facts.oracle] or ([] if needs_oracle else named)
    if not fitting:
        help = "add `oracle: {kind: labels, path: FILE}`; `calibrate --sample N --out FILE` writes pairs to label"
        raise RunError(design.spec.origin.place(("attributions", named[0].name)), "the set has no oracle", help)
    if len(fitting) > 1:
        raise RunError(None, f"{listed([found.name for found in fitting])} could be meant", "choose one with `--set`")
    return fitting[0]


def halves(records: Sequence[Record], seed: int) -> tuple[list[Record], list[Record]]:
    """The records that choose, and those that are held out."""
    if len(records) < 2:
        raise RunError(None, "calibration needs at least two records", "one half chooses the cutoff, and one judges it")
    held = set(random.Random(seed).sample([record.id for record in records], len(records) // 2))
    return [own for own in records if own.id not in held], [own for own in records if own.id in held]


def choosing_plan(plan: Plan, name: str) -> Plan:
    """Another cutoff brings other pairs into a set, so each oracle is asked beyond its set, as it is for recall."""
    kept = [measure for measure in plan.measures if measure.property in _FROM_SCORES]
    audited = [Expr("name", name), *plan.sets_with("precision", "valid_coverage")]
    return plan._replace(measures=(*kept, *(Measure("recall", expr) for expr in audited)))


def judging_plans(design: Design, name: str, cutoff: float) -> tuple[Plan, Plan]:
    """With this cutoff: one for the records that are held out, and one for the totals that are required."""
    sets = design.spec.attributions | {name: design.spec.attributions[name].model_copy(update={"cutoff": cutoff})}
    plan = make_plan(resolve(draft_of(design.spec.model_copy(update={"attributions": sets, "extends": None})))[0])
    shown = (Measure(own, Expr("name", name)) for own in ("precision", "recall"))
    totals = tuple(dict.fromkeys(measure for measure, _ in design.measures if measure.property in _TOTALS))
    others = (measure for measure in dict.fromkeys((*plan.measures, *shown)) if measure not in totals)
    return plan._replace(measures=tuple(others)), plan._replace(measures=totals)


def curve(observed: Observations, choosing: Collection[str], found: JudgedSet) -> tuple[list[Point], float | None]:
    """With the cutoff in the middle of those that meet the requirements, or with none to meet, that of the best F1."""
    assert observed.journal
    execution, design = observed.journal.execution, observed.journal.execution.plan.design
    records = list(observed.journal.records())
    chosen = [outcome for visit, outcomes, _ in records if visit.id in choosing for outcome in outcomes]
    lines = [line for line in design.requirements if _follows_cutoff(design, line, found.name)]
    shown = [Measure(name, Expr("name", found.name)) for name in ("precision", "recall", "coverage")]
    measures = dict.fromkeys([*shown, *(own.measure for line in lines for own in comparisons(line.condition))])
    points, likely = [], []
    for cutoff in _cutoffs(found, chosen):
        half = Tally(design, (own for own in measures if own.property not in _TOTALS), observed.answers)
        whole = Tally(design, (own for own in measures if own.property in _TOTALS), observed.answers)
        for visit, outcomes, _ in records:
            recut = [own._replace(sets=sets_of(execution, own.tables, {found.name: cutoff})) for own in outcomes]
            for tally in (half, whole) if visit.id in choosing else (whole,):
                tally.add(Visited(visit, recut))
        values = half.values() | whole.values()
        precision, recall, coverage = (values[measure].number for measure in shown)
        verdict = worst(judge(line, values).verdict for line in lines) if lines else None
        points.append(Point(cutoff, precision, recall, coverage, verdict))
        estimates = {measure: Value(value.number) for measure, value in values.items()}
        likely += [cutoff] if all(judge(line, estimates).verdict is Verdict.PASS for line in lines) else []
    if not lines:
        best = max((point.f1 for point in points), default=0)
        fitting = [point.cutoff for point in points if best and point.f1 == best]
    else:
        fitting = [point.cutoff for point in points if point.verdict is Verdict.PASS] or likely
    return points, fitting[len(fitting) // 2] if fitting else None


def _follows_cutoff(design: Design, line: Requirement, name: str) -> bool:
    """Whether it depends on the set's cutoff, and can be judged for another without scoring anything more."""
    measures = [own.measure for own in comparisons(line.condition)]
    reads = {read for measure in measures if measure.set for read in design.facts[measure.set].reads}
    later = {found.name for found in design.judged if name in found.facts.reads - {found.name}}
    return name in reads and not reads & later and all(measure.property in _FROM_SCORES for measure in measures)


def _cutoffs(found: JudgedSet, outcomes: Sequence[UnitOutcome]) -> list[float]:
    """Short numbers between the scores, and the spec's own cutoff."""
    use = found.evaluator
    assert use.cutoff is not None
    scores = {pair.score for outcome in outcomes for pair in outcome.tables[found.name].pairs}
    # No cutoff admits a score of 0 or less: it is no support, and no effect.
    gaps = list(pairwise(sorted({0.0, *(score for score in scores if score > 0)})))
    if len(gaps) > MOST_CUTOFFS:
        # Half go by the scores' ranks, and half by their values, as most scores crowd at the ends of the range.
        steps = [step / (MOST_CUTOFFS // 2) for step in range(MOST_CUTOFFS // 2)]
        by_value = (next(gap for gap in gaps if gap[1] > step * gaps[-1][1]) for step in steps)
        gaps = [*by_value, *(gaps[int(step * len(gaps))] for step in steps)]
    return sorted({use.cutoff, *(_between(*gap) for gap in gaps if not use.declaration.binary)})


def _between(low: float, high: float) -> float:
    middles = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return next((middle for middle in middles if abs(middle - (low + high) / 2) < (high - low) / 4), high)
