"""The stages that compute a design's sets, in order, and the properties to measure on them."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from attrspec.spec.design import TESTED, CombinedSet, Design, Measure, RankingStage, ScorerUse
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr

_WORK = {"free": 1, "index": 1, "model": 300, "gradient": 1000, "intervention": 3000}
"""Roughly how the time per record compares among scorers of each `cost`. Only the progress bar uses it."""
GENERATION_WORK = _WORK["model"]


class Gather(NamedTuple):
    """Take as candidates the sources of a domain that the record may see."""

    set: str
    domain: str


class Within(NamedTuple):
    """Take as candidates the pairs of other sets."""

    set: str
    expression: Expr


class Combine(NamedTuple):
    """Compute a set from other sets, with no further scoring."""

    set: str
    expression: Expr


class Rank(NamedTuple):
    """Keep the candidates whose relevance φ is high enough."""

    set: str
    ranking: RankingStage


class Evaluate(NamedTuple):
    """Score the remaining candidates, and keep those that reach the cutoff."""

    set: str
    evaluator: ScorerUse


Stage: TypeAlias = Gather | Within | Combine | Rank | Evaluate


class Plan(NamedTuple):
    """What one run computes and measures."""

    design: Design
    stages: tuple[Stage, ...]
    measures: tuple[Measure, ...]
    """The properties that the spec requires, and those that every run reports."""
    slice_field: str | None = None
    """A field of the records. The properties are also measured for each of its values."""

    def sets_with(self, *properties: str) -> list[Expr]:
        """Return the set expressions on which any of these properties is measured."""
        measures = (measure for measure in self.measures if measure.property in properties)
        return list(dict.fromkeys(measure.set for measure in measures if measure.set))

    def properties_of(self, expr: Expr | None) -> set[str]:
        """Return the properties that are measured on a set expression, or for None the run's time and memory."""
        return {measure.property for measure in self.measures if measure.set == expr and measure != TESTED}

    def only(self, sets: Collection[Expr]) -> "Plan":
        """Return a plan with only the stages that these sets need, and nothing to measure."""
        needed = {name for expr in sets for name in self.design.facts[expr].reads}
        return Plan(self.design, tuple(stage for stage in self.stages if stage.set in needed), ())

    @property
    def set_names(self) -> list[str]:
        """The sets that the stages compute, in the order of the spec."""
        computed = {stage.set for stage in self.stages}
        return [name for name in self.design.spec.attributions if name in computed]

    @property
    def domains(self) -> list[str]:
        """The domains that are searched."""
        return list(dict.fromkeys(judged.scope for judged in self.design.judged if isinstance(judged.scope, str)))

    @property
    def cited_domains(self) -> list[str]:
        """The domains in which citation markers are resolved."""
        return list(dict.fromkeys(name for use in self.design.scorers if "cited" in use.traits for name in use.domains))

    @property
    def oracles(self) -> list[ScorerUse]:
        """The oracles that a measured property needs."""
        sets = (measure.set for measure in self.measures if PROPERTIES[measure.property].oracle)
        oracles = (self.design.facts[expr].oracle for expr in sets if expr)
        return list({oracle.path: oracle for oracle in oracles if oracle}.values())

    @property
    def rerun_sets(self) -> list[Expr]:
        """The sets that are computed again under other seeds."""
        return self.sets_with("instability", "share_instability")

    @property
    def inconsistency_fields(self) -> list[str]:
        return [inconsistency_field(measure) for measure in self.measures if measure.property == "inconsistency"]

    @property
    def group_fields(self) -> list[str]:
        """The fields that a record's result keeps: those by which records are grouped, and a claim's date."""
        others = (self.slice_field, "time" if self.date_fields else None)
        return [*self.inconsistency_fields, *filter(None, others)]

    @property
    def date_fields(self) -> dict[str, str]:
        """For each domain, the field with a source's date. It is empty unless the findings show dates."""
        domains = self.design.spec.domains if self.design.use_case.finding == "fact_verdicts" else {}
        return {name: domain.as_of or "date" for name, domain in domains.items()}

    @property
    def computes_shares(self) -> bool:
        """Whether a finding or a requirement needs each source's share of the credit."""
        required = (measure.property for measure, _ in self.design.measures)
        return self.design.use_case.finding == "author_shares" or "share_instability" in required

    @property
    def needs_cold_run(self) -> bool:
        """Whether a required cost rules out the cache, which records a job's time but not its memory or training."""
        costs, model = self.properties_of(None), self.design.spec.model
        return "peak_memory" in costs or bool(costs and model and model.training)

    @property
    def retrainers(self) -> list[ScorerUse]:
        """The scorers that train the target model again."""
        intervening = (use for use in self.design.scorers if use.declaration.cost == "intervention")
        return [use for use in intervening if any(self.design.spec.domains[name].trained_on for name in use.domains)]

    @property
    def has_barrier(self) -> bool:
        """Whether all units form one batch, so that each retraining or pooled query serves them all."""
        return bool(self.retrainers) or any(use.pools_units for use in self.design.scorers)

    @property
    def claim_work(self) -> float:
        """The expected work of rewriting a record's claims, on the scale of `expected_work`."""
        units = self.design.spec.units
        return _WORK["model"] if units.model or units.endpoint else 0

    @property
    def work(self) -> float:
        """The expected work for a record that has its output, without the oracles and the reruns."""
        return self.claim_work + sum(map(stage_work, self.stages))

    @property
    def keeps_kv_cache(self) -> bool:
        """Whether a stage leaves a KV cache in memory for the next stage. Only a few records' caches fit."""
        return any(
            use.declaration.cost == "gradient" and "context" in use.declaration.domains for use in self.design.scorers
        )


def expected_work(scorers: Iterable[ScorerUse]) -> float:
    return sum(_WORK[use.declaration.cost] for use in scorers)


def stage_work(stage: Stage) -> float:
    if isinstance(stage, Rank):
        return expected_work(stage.ranking.scorers.values())
    return expected_work([stage.evaluator]) if isinstance(stage, Evaluate) else 0


def make_plan(design: Design) -> Plan:
    stages: list[Stage] = []
    for name, definition in design.sets.items():
        if isinstance(definition, CombinedSet):
            stages.append(Combine(name, definition.expression))
        else:
            scope = definition.scope
            stages.append(Gather(name, scope) if isinstance(scope, str) else Within(name, scope))
            stages += [Rank(name, ranking) for ranking in definition.rankings]
            stages.append(Evaluate(name, definition.evaluator))
    return Plan(design, tuple(stages), tuple(dict.fromkeys(_measures(design))))


def inconsistency_field(measure: Measure) -> str:
    """Return the path that `by=record.…` names."""
    assert measure.argument
    return ".".join(measure.argument.args[0].steps)


def _measures(design: Design) -> Iterator[Measure]:
    yield from (measure for measure, _ in design.measures)
    for name, attribution in design.spec.attributions.items():
        properties = ["coverage", "count"]
        if attribution.oracle and (oracle := design.sets[name].facts.oracle):
            # Recall needs a judgment of the whole domain, which is free only with a table of labels.
            properties += ["precision", "recall"] if "table" in oracle.traits else ["precision"]
        yield from (Measure(property, Expr("name", name)) for property in properties)
    yield TESTED
