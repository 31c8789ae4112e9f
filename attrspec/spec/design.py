"""A spec with its names resolved and its defaults filled in. The rules and the planner read this."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from attrspec.spec.model import Spec
from attrspec.spec.origin import overlaps
from attrspec.spec.registry import declarations
from attrspec.spec.scorers import Declaration
from attrspec.spec.use_cases import UseCase
from attrspec.syntax.expressions import Expr
from attrspec.syntax.tree import KeyPath

Role: TypeAlias = Literal["evaluator", "oracle", "relevance"]


class ScorerUse(NamedTuple):
    """A scorer where the spec uses it, with all of its options."""

    declaration: Declaration
    options: Mapping[str, Any]
    role: Role
    path: KeyPath
    domains: tuple[str, ...]
    cutoff: float | None = None
    """None in a relevance function."""
    erases: bool = False
    """Whether the use case is an erasure check."""

    @property
    def name(self) -> str:
        return self.declaration.name

    def is_default(self, option: str) -> bool:
        return bool(self.options[option] == self.declaration.options[option].default)

    def as_use_of(self, name: str) -> "ScorerUse":
        """Another scorer that this one is built on, with the options that the two share."""
        other = declarations()[name]
        options = {key: self.options.get(key, option.default) for key, option in other.options.items()}
        return self._replace(declaration=other, options=options)

    @property
    def traits(self) -> frozenset[str]:
        """What the rules may assume of its pairs. A source that pushes against a unit did not cause it."""
        family = "opposing" if self.options.get("opposing") else self.declaration.family
        return frozenset([family, *self.declaration.traits])

    @property
    def measured(self) -> bool:
        """Whether its score is the quantity itself, not an estimate or a model's opinion of it."""
        left_out = self.options.get("method") == "leave_out" and self.options["together"] == 1
        return left_out or "measured" in self.declaration.traits


class Ranking(NamedTuple):
    """One stage of a relevance function."""

    function: Expr
    scorers: Mapping[Expr, ScorerUse]
    """The scorer that each of the function's calls and names stands for."""
    min: float | None
    top: int | None
    path: KeyPath

    @property
    def narrows(self) -> bool:
        return bool(self.top or self.min)


class Facts(NamedTuple):
    """What holds for a set or a set expression, whatever the data."""

    domains: tuple[str, ...]
    """The domains that its sources come from."""
    traits: frozenset[str]
    """What every pair in it has been found to be."""
    reads: frozenset[str]
    """The named sets that it is made from."""
    filtered: bool
    """Whether φ, `within` or a set operator can keep a pair out."""
    word_filter: KeyPath | None
    """Where it is narrowed by word overlap, if it is."""
    ranking: Ranking | None
    """The stage that gives its pairs their φ."""
    oracle: ScorerUse | None

    @property
    def complete(self) -> bool:
        """Whether its recall is 1 by construction."""
        return "measured" in self.traits and not self.filtered


class JudgedSet(NamedTuple):
    """The pairs of a domain, or of another set, that pass the rankings and the evaluator's cutoff."""

    name: str
    scope: str | Expr
    """A domain's name, or the set expression of `within`."""
    rankings: tuple[Ranking, ...]
    evaluator: ScorerUse
    facts: Facts


class CombinedSet(NamedTuple):
    name: str
    expression: Expr
    facts: Facts


class Measure(NamedTuple):
    """A property of a set, such as `relevancy(supported, 0.5)`."""

    property: str
    set: Expr | None = None
    argument: Expr | None = None

    def __str__(self) -> str:
        arguments = ", ".join(str(part) for part in (self.set, self.argument) if part)
        return f"{self.property}({arguments})" if arguments else self.property


TESTED = Measure("tested")


class Comparison(NamedTuple):
    measure: Measure
    operator: str
    bound: float


class Junction(NamedTuple):
    operator: str
    """`and` or `or`."""
    parts: tuple["Condition", ...]


Condition: TypeAlias = Comparison | Junction


def comparisons(condition: Condition) -> Iterator[Comparison]:
    if isinstance(condition, Comparison):
        yield condition
    else:
        for part in condition.parts:
            yield from comparisons(part)


def is_tested_bound(condition: Condition) -> bool:
    """Return whether the condition always imposes a lower bound on `tested`. A bound inside an `or` does not."""
    if isinstance(condition, Junction):
        return condition.operator == "and" and any(map(is_tested_bound, condition.parts))
    measure, operator, bound = condition
    return measure == TESTED and (operator in (">", ">=") or (operator == "==" and bound > 0))


class Requirement(NamedTuple):
    text: str
    condition: Condition
    path: KeyPath


class Design(NamedTuple):
    spec: Spec
    use_case: UseCase
    sets: Mapping[str, JudgedSet | CombinedSet]
    """Each set stands after those that it reads."""
    requirements: tuple[Requirement, ...]
    facts: Mapping[Expr, Facts]
    """For each named set, and each set expression that is written in the spec."""
    joins: Mapping[Expr, KeyPath]
    """Each use of a set operator."""
    scorers: tuple[ScorerUse, ...]
    rankings: tuple[Ranking, ...]
    lost: tuple[KeyPath, ...]
    """The parts that a fault kept out of the design."""

    @property
    def judged(self) -> list[JudgedSet]:
        return [found for found in self.sets.values() if isinstance(found, JudgedSet)]

    @property
    def measures(self) -> list[tuple[Measure, Requirement]]:
        return [(found.measure, line) for line in self.requirements for found in comparisons(line.condition)]

    @property
    def probed(self) -> str | None:
        """The domain that records are cut from, if none are given. For erasure, by default, the erased rows."""
        if self.spec.records and self.spec.records.from_:
            return self.spec.records.from_
        erased = {name for use in self.scorers if use.declaration.family == "contributive" for name in use.domains}
        return (
            erased.pop() if self.use_case.erases and len(erased) == 1 and self.spec.domains[min(erased)].path else None
        )

    @property
    def writes_probes(self) -> bool:
        """Whether the model continues records that are cut from a domain. A source would only corroborate itself."""
        given = self.spec.records.generate if self.spec.records else None
        compared = any(
            use.declaration.family == "corroborative" or use.declaration.needs == "text" for use in self.scorers
        )
        return compared if given is None else given

    @property
    def probes_every_role(self) -> bool:
        """Whether probes are also cut from the turns of a chat that are not the assistant's.

        A recipe says whether those were trained on. With no recipe, a test of what the model writes assumes so.
        """
        model = self.spec.model
        if model and model.training:
            return model.training.loss_on == "all"
        return bool(model) and self.writes_probes

    @property
    def skips(self) -> bool:
        """Whether text that is no claim is left out of the units."""
        units = self.spec.units
        return self.use_case.skips and units.skip is not False and units.kind not in ("window", "given")

    @property
    def has_tested_bound(self) -> bool:
        """Whether the spec says itself how many records must be tested, which replaces the default minimum."""
        return any(is_tested_bound(line.condition) for line in self.requirements)

    def domains_read(self, pairs: Expr | None) -> list[str]:
        """Return the domains that are searched to compute a set expression, or for None to compute all sets."""
        names = self.sets if pairs is None else self.facts[pairs].reads
        return sorted({domain for name in names for domain in self.sets[name].facts.domains})

    def intact(self, *paths: KeyPath) -> bool:
        return not any(overlaps(gone, path) for gone in self.lost for path in paths)

    def trained_on(self, facts: Facts) -> bool:
        return all(self.spec.domains[name].trained_on for name in facts.domains)

    def trusted(self, facts: Facts) -> bool:
        return all(self.spec.domains[name].trusted for name in facts.domains)
