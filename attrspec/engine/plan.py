"""The stages that compute a design's sets, in order. Each takes and gives one set's pairs for a batch of units."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, TypeAlias

from attrspec.spec.design import TESTED, CombinedSet, Design, Measure, Ranking, ScorerUse
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr


class Gather(NamedTuple):
    """Start from the sources of a domain that each record may see."""

    set: str
    domain: str


class Within(NamedTuple):
    """Start from the pairs of other sets."""

    set: str
    expression: Expr


class Combine(NamedTuple):
    """Take the pairs of a set expression as they are."""

    set: str
    expression: Expr


class Rank(NamedTuple):
    """Keep the pairs whose φ is high enough."""

    set: str
    ranking: Ranking


class Evaluate(NamedTuple):
    """Score the pairs that are left, and keep those that reach the cutoff."""

    set: str
    evaluator: ScorerUse


Stage: TypeAlias = Gather | Within | Combine | Rank | Evaluate


class Plan(NamedTuple):
    design: Design
    stages: tuple[Stage, ...]
    measures: tuple[Measure, ...]
    """What is required, and what every run reports."""

    def sets_with(self, *properties: str) -> list[Expr]:
        return list(dict.fromkeys(own.set for own in self.measures if own.set and own.property in properties))

    def properties_of(self, expr: Expr | None) -> set[str]:
        """For None, the costs of the whole run: its time and memory."""
        return {measure.property for measure in self.measures if measure.set == expr and measure != TESTED}

    @property
    def oracles(self) -> list[ScorerUse]:
        asked = (self.design.facts[own.set] for own in self.measures if own.set and PROPERTIES[own.property].oracle)
        return list({facts.oracle.path: facts.oracle for facts in asked if facts.oracle}.values())

    @property
    def fields(self) -> list[str]:
        """Those by which records are grouped."""
        return [field_of(measure) for measure in self.measures if measure.property == "inconsistency"]

    @property
    def looks_back(self) -> bool:
        """Whether a property needs more of the units than can be counted as they stream by."""
        return bool(self.oracles or self.fields or self.sets_with("instability", "share_instability"))

    @property
    def needs_cold_run(self) -> bool:
        """The store keeps a job's time, but neither its memory nor the training that made the weights it found."""
        costs, model = self.properties_of(None), self.design.spec.model
        return "peak_memory" in costs or bool(costs and model and model.training)

    def only(self, sets: Collection[Expr]) -> "Plan":
        """The stages that these sets need, with nothing to measure."""
        reads = {name for expr in sets for name in self.design.facts[expr].reads}
        return Plan(self.design, tuple(stage for stage in self.stages if stage.set in reads), ())

    @property
    def retrainers(self) -> list[ScorerUse]:
        intervening = (use for use in self.design.scorers if use.declaration.cost == "intervention")
        return [use for use in intervening if any(self.design.spec.domains[name].trained_on for name in use.domains)]

    @property
    def has_barrier(self) -> bool:
        """Whether a stage waits for all units, so that one retraining can serve them all."""
        return bool(self.retrainers)

    @property
    def screens_contexts(self) -> bool:
        """Whether a stage leaves keys and values in memory for the next, which only a few records' have room for."""
        return any(
            use.declaration.cost == "gradient" and "context" in use.declaration.domains for use in self.design.scorers
        )

    @property
    def domains(self) -> list[str]:
        return list(dict.fromkeys(found.scope for found in self.design.judged if isinstance(found.scope, str)))


def make_plan(design: Design) -> Plan:
    stages: list[Stage] = []
    for name, found in design.sets.items():
        if isinstance(found, CombinedSet):
            stages.append(Combine(name, found.expression))
        else:
            stages.append(Gather(name, found.scope) if isinstance(found.scope, str) else Within(name, found.scope))
            stages += [Rank(name, ranking) for ranking in found.rankings]
            stages.append(Evaluate(name, found.evaluator))
    return Plan(design, tuple(stages), tuple(dict.fromkeys(_measures(design))))


def field_of(measure: Measure) -> str:
    """The path that `by=record.…` names."""
    assert measure.argument
    return ".".join(measure.argument.args[0].steps)


def _measures(design: Design) -> Iterator[Measure]:
    yield from (measure for measure, _ in design.measures)
    for name, written in design.spec.attributions.items():
        properties = ["coverage", "count"]
        if written.oracle and (oracle := design.sets[name].facts.oracle):
            # Recall asks about the whole domain, which only a table answers for nothing.
            properties += ["precision", "recall"] if "table" in oracle.traits else ["precision"]
        yield from (Measure(own, Expr("name", name)) for own in properties)
    yield TESTED
