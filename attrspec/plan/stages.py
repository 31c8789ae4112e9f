"""The stages that compute a design's sets, in order. Each takes and gives one set's pairs for a batch of units."""

from typing import NamedTuple, TypeAlias

from attrspec.plan.availability import require_available
from attrspec.spec.design import CombinedSet, Design, Ranking, ScorerUse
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


class Judge(NamedTuple):
    """Score the pairs that are left, and keep those that reach the cutoff."""

    set: str
    evaluator: ScorerUse


Stage: TypeAlias = Gather | Within | Combine | Rank | Judge


class Plan(NamedTuple):
    design: Design
    stages: tuple[Stage, ...]

    @property
    def has_barrier(self) -> bool:
        """Whether a stage waits for all units, so that one retraining can serve them all."""
        retrainers = (use for use in self.design.scorers if use.declaration.cost == "intervention")
        return any(self.design.spec.domains[name].trained_on for use in retrainers for name in use.domains)

    @property
    def screens_contexts(self) -> bool:
        """Whether a stage leaves keys and values in memory for the next, which only a few records' have room for."""
        return any(
            use.declaration.cost == "gradient" and "context" in use.declaration.domains for use in self.design.scorers
        )

    @property
    def domains(self) -> list[str]:
        return list(dict.fromkeys(stage.domain for stage in self.stages if isinstance(stage, Gather)))


def make_plan(design: Design) -> Plan:
    """Raises NotAvailableError if the design uses something that cannot be run."""
    require_available(design)
    stages: list[Stage] = []
    for name, found in design.sets.items():
        if isinstance(found, CombinedSet):
            stages.append(Combine(name, found.expression))
        else:
            stages.append(Gather(name, found.scope) if isinstance(found.scope, str) else Within(name, found.scope))
            stages += [Rank(name, ranking) for ranking in found.rankings]
            stages.append(Judge(name, found.evaluator))
    return Plan(design, tuple(stages))
