"""Decides whether some run gives requirements certain verdicts, and answers with such a run or with a proof.

A proof is about a model that allows every real run and perhaps more. An example comes from a model that allows only
real runs. Where the two differ, or the search reaches its limit, the question is undecided.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple, TypeAlias

from attrspec.rules.proofs.diagrams import FALSE, TRUE, Diagrams, Node, UndecidedError
from attrspec.rules.proofs.runs import Bounds, Quantity, Run, RunFinder, is_within
from attrspec.rules.proofs.search import End, Formula, Junction, Range, Ranges, search
from attrspec.rules.proofs.sets import SetDiagrams
from attrspec.spec.design import TESTED, Comparison, CompoundCondition, Condition, Design, Measure, iter_comparisons
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr

UNITS = "units"
"""A property that only proofs use: the number of units that have a source in the set."""

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "and": "or", "or": "and"}
_CITATION_MEANS = ("citation_precision", "citation_recall")


Outcome: TypeAlias = Literal["pass", "fail", "no pass", "no fail"]


class Goal(NamedTuple):
    """A verdict that a condition is to get. It neither passes nor fails if there is nothing to measure."""

    sets: SetDiagrams
    condition: Condition
    verdict: Outcome = "pass"


class Example(NamedTuple):
    run: Run
    values: Mapping[Measure, float]
    """The properties that the sets of one run do not determine, such as `seconds` and `instability`."""


class Prover:
    """Answers questions about a design, and about other versions of it."""

    def __init__(self, design: Design) -> None:
        self._diagrams = Diagrams()
        self.sets = SetDiagrams(design, self._diagrams)
        self.passing = [Goal(self.sets, requirement.condition) for requirement in design.requirements]
        """The goals of a run that passes."""
        self._finders = {is_real: RunFinder(self._diagrams, is_real) for is_real in (False, True)}
        self._formula, self.is_impossible = cache(self._translate), cache(self._is_impossible)
        self._measures: dict[Hashable, Measure] = {}

    def sets_of(self, other: Design, *, share_names: bool = False) -> SetDiagrams:
        """Return another version's sets. With `share_names`, a name that both have means this design's set."""
        return SetDiagrams(other, self._diagrams, self.sets if share_names else None)

    def goal(self, condition: Condition, verdict: Outcome = "pass") -> Goal:
        return Goal(self.sets, condition, verdict)

    def _is_impossible(self, *goals: Goal) -> bool:
        """Return whether it is proved that no run meets all the goals."""
        try:
            return self._search(goals, is_real=False) is None
        except (UndecidedError, RecursionError):
            return False

    def implies(self, premises: Sequence[Goal], conclusion: Goal) -> bool:
        """Return whether it is proved that the conclusion passes in every run in which the premises do.

        Premises that are at best inconclusive would imply anything. Of those, one has to fail wherever it does.
        """
        if not self.is_impossible(*premises, conclusion._replace(verdict="no pass")):
            return False
        not_failing = (premise._replace(verdict="no fail") for premise in premises)
        return not self.is_impossible(*premises) or self.is_impossible(
            *not_failing, conclusion._replace(verdict="fail")
        )

    def is_empty(self, set_expr: Expr, sets: SetDiagrams | None = None) -> bool:
        """Return whether it is proved that a set has no pair in any run."""
        return self.is_impossible(Goal(sets or self.sets, Comparison(Measure(UNITS, set_expr), ">", 0)))

    def example(self, *goals: Goal) -> Example | None:
        """Return a small run that meets all the goals, or None if there is none. Raises UndecidedError."""
        if self.is_impossible(*goals):
            return None
        versions = list(dict.fromkeys(goal.sets for goal in goals))
        try:
            if found := self._search([*goals, *_always_covered(versions)], is_real=True):
                runs, ranges = found
                run = self._finders[True].merge(runs)
                limits = list(self._pair_limits(versions, goals))
                if is_within(run, _bounds(ranges)) and all(unit.count(s) <= k for unit, _ in run for s, k in limits):
                    measures = {self._measures[key]: ends for key, ends in ranges.items() if key in self._measures}
                    return Example(run, {measure: _typical(measure, *ends) for measure, ends in measures.items()})
        except RecursionError:
            pass
        raise UndecidedError

    def _search(self, goals: Sequence[Goal], is_real: bool) -> tuple[list[Run], Ranges] | None:
        def solve(ranges: Ranges) -> tuple[list[Run], Ranges] | None:
            runs = self._finders[is_real].find(_bounds(ranges))
            return None if runs is None else (runs, ranges)

        self._diagrams.budget.start_question()
        return search([self._formula(goal, is_real) for goal in goals], solve, self._diagrams.budget)

    def _translate(self, goal: Goal, is_real: bool) -> Formula:
        sets, condition, verdict = goal
        operator = condition.operator if verdict in ("pass", "no fail") else _OPPOSITE[condition.operator]
        if isinstance(condition, CompoundCondition):
            parts = (self._formula(goal._replace(condition=part), is_real) for part in condition.parts)
            return Junction(operator, tuple(parts))
        measure, _, bound = condition
        quantity, facts = self._quantity(sets, measure, is_real)
        if measure.property == "min_coverage" and measure.set:
            facts += _min_coverage_facts(quantity, Quantity(sets.pairs(measure.set), True, TRUE), bound, is_real)
        is_count = (isinstance(quantity, Quantity) and quantity.out_of is None) or measure.property == "regressions"
        high = math.inf if is_count else PROPERTIES[measure.property].high
        comparison = _in_range(quantity, operator, bound, high, is_count)
        caps = {"<": bound <= high, "<=": bound < high, "==": bound < high, "!=": is_real and bound > 0}
        is_capped = verdict in ("pass", "no pass") and caps.get(condition.operator, False)
        needed = list(self._needed_pairs(sets, measure, quantity, is_capped))
        if verdict in ("no pass", "no fail"):
            comparison = Junction("or", (comparison, *map(_has_no_pair, needed)))
        else:
            facts += map(_has_pair, needed)
        return Junction("and", (comparison, *facts)) if facts else comparison

    def _quantity(self, sets: SetDiagrams, measure: Measure, is_real: bool) -> tuple[Hashable, list[Formula]]:
        """Return what a measure counts, or else a key for an unknown number, with what is known about that number."""
        diagrams, (name, expr, argument) = self._diagrams, measure
        pairs = sets.pairs(expr) if expr else FALSE
        facts = sets.design.facts.get(expr) if expr else None
        if name in ("count", UNITS, "coverage"):
            return Quantity(pairs, name != "count", TRUE if name == "coverage" else None), []
        if name == "relevancy" and expr and facts and argument:
            relevant = diagrams.both(pairs, sets.relevant(expr, argument.number or 0))
            return Quantity(relevant, out_of=pairs if facts.ranking else FALSE), []
        oracle = facts.oracle if facts and PROPERTIES[name].oracle else None
        if facts and oracle and (is_real or name not in _CITATION_MEANS):
            valid = diagrams.both(diagrams.any_of(map(sets.domain, facts.domains)), sets.accepts(oracle))
            out_of = {"precision": pairs, "recall": valid}.get(name)
            return Quantity(diagrams.both(pairs, valid), out_of is None, TRUE if out_of is None else out_of), []

        # Shares of credit come from scores, so two sets with the same pairs may have different ones.
        key = name, expr if name == "share_instability" else pairs, argument, oracle and sets.accepts(oracle)
        self._measures.setdefault(key, measure)
        is_zero = Range(key, (0, 0), (0, 0))
        if oracle:
            supported = diagrams.both(pairs, sets.accepts(oracle, jointly=True))
            return key, [Junction("or", (is_zero, _has_pair(supported)))]
        if name == "recall" and facts and facts.complete and any(measure == used for used, _ in sets.design.measures):
            return key, [Range(key, (1, 0), (1, 0))]
        if is_real and name == "regressions":
            # Only a unit with no source can be a regression, and an example assumes at most one.
            has_gap = _in_range(Quantity(pairs, True, TRUE), "<", 1, 1, is_count=False)
            return key, [Range(key, (0, 0), (1, 0)), Junction("or", (is_zero, has_gap))]
        if is_real and name.endswith("instability"):
            return key, [Junction("or", (is_zero, _has_pair(pairs)))]
        return key, [Range(Quantity(pairs, True), (2, 0), (math.inf, 0))] if is_real and argument else []

    def _needed_pairs(self, sets: SetDiagrams, measure: Measure, quantity: Hashable, is_capped: bool) -> Iterator[Node]:
        """Yield the diagrams that must have a pair, or else the comparison is inconclusive."""
        design, (name, expr, _) = sets.design, measure
        if isinstance(quantity, Quantity) and quantity.out_of not in (None, TRUE):
            yield quantity.out_of or FALSE
        if expr and name == "inconsistency":
            yield sets.pairs(expr)
        # With no citation in any output, the value may be higher than measured, so no upper bound passes.
        if is_capped and expr and expr in design.facts:
            cited = [judged for judged in design.judged if "cited" in judged.evaluator.traits]
            if any(judged.name in design.facts[expr].reads for judged in cited):
                yield self._diagrams.any_of(sets.pairs(Expr("name", judged.name)) for judged in cited)

    def _pair_limits(self, versions: Sequence[SetDiagrams], goals: Sequence[Goal]) -> Iterator[tuple[Node, int]]:
        """Yield diagrams, each with the number of a unit's pairs that may meet it in an example."""
        ranked, tops = defaultdict[Expr, list[Node]](list), defaultdict[Expr, list[int]](list)
        for sets in versions:
            for judged in sets.design.judged:
                for ranking in judged.rankings:
                    ranked[ranking.function].append(sets.pairs(Expr("name", judged.name)))
                    tops[ranking.function] += [ranking.top] if ranking.top else []
        yield from (
            (self._diagrams.any_of(ranked[function]), min(tops[function])) for function in tops if tops[function]
        )
        # If each unit is a record with at most one citation, both citation means equal the valid coverage.
        for goal in goals:
            measures = (comparison.measure for comparison in iter_comparisons(goal.condition))
            yield from ((goal.sets.pairs(expr), 1) for name, expr, _ in measures if expr and name in _CITATION_MEANS)


def _always_covered(versions: Iterable[SetDiagrams]) -> Iterator[Goal]:
    """Yield that each unit has a source in the domains of an evaluator that accepts any source, as a tested one has."""
    for sets in versions:
        for use in (judged.evaluator for judged in sets.design.judged):
            for name in use.domains if (use.cutoff or 0) <= use.declaration.range[0] else ():
                yield Goal(sets, Comparison(Measure("coverage", Expr("domain", name)), "==", 1))


def _in_range(quantity: Hashable, operator: str, bound: float, high: float, is_count: bool) -> Formula:
    if operator == "!=":
        return Junction("or", tuple(_in_range(quantity, side, bound, high, is_count) for side in "<>"))
    lower: End = (0, 0) if operator[0] == "<" else (bound, int(operator == ">"))
    upper: End = (high, 0) if operator[0] == ">" else (bound, -int(operator == "<"))
    if is_count:
        lower = math.floor(lower[0]) + 1 if lower[1] else math.ceil(lower[0]), 0
        upper = upper if math.isinf(upper[0]) else (math.ceil(bound) - 1 if upper[1] else math.floor(bound), 0)
    return Range(quantity, max(lower, (0, 0)), min(upper, (high, 0)))


def _min_coverage_facts(lowest: Hashable, coverage: Quantity, bound: float, is_real: bool) -> list[Formula]:
    """Return what ties a set's `min_coverage` to its `coverage`, as far as a comparison with this bound needs it.

    The lowest share is at most the pooled one, and is 1 if that is. In an example each unit is a record of its own,
    so the lowest share is 0 or 1.
    """

    def either(lowest_relation: str, lowest_bound: float, relation: str, coverage_bound: float) -> Formula:
        first = _in_range(lowest, lowest_relation, lowest_bound, 1, is_count=False)
        return Junction("or", (first, _in_range(coverage, relation, coverage_bound, 1, is_count=False)))

    is_one_if_all_covered = either("==", 1, "<", 1)
    if is_real:
        return [is_one_if_all_covered, either("==", 0, "==", 1)]
    return [is_one_if_all_covered, either("<", bound, ">=", bound), either("<=", bound, ">", bound)]


def _has_pair(pairs: Node) -> Range:
    return Range(Quantity(pairs), (1, 0), (math.inf, 0))


def _has_no_pair(pairs: Node) -> Range:
    return Range(Quantity(pairs), (0, 0), (0, 0))


def _bounds(ranges: Ranges) -> Bounds:
    return tuple(item for item in ranges.items() if isinstance(item[0], Quantity))


def _typical(measure: Measure, low: End, high: End) -> float:
    """Return the best value in the range if there is one, or else a value inside it."""
    for value, offset in (high, low) if measure == TESTED else (low, high):
        if not offset and math.isfinite(value):
            return value
    return low[0] + 1 if math.isinf(high[0]) else low[0] / 2 + high[0] / 2


class _Identity:
    """Makes a design, which is not hashable, the key of a cache."""

    def __init__(self, design: Design) -> None:
        self.design = design

    def __hash__(self) -> int:
        return id(self.design)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.design is self.design


@lru_cache(maxsize=2)
def _shared_prover(identity: _Identity) -> Prover:
    return Prover(identity.design)


def prover_of(design: Design) -> Prover:
    """Return the prover that the rules share for a design, so that they share its translation and its limit."""
    return _shared_prover(_Identity(design))


def guarantees(design: Design, condition: Condition) -> bool:
    """Return whether it is proved that the condition passes in every run that passes."""
    prover = prover_of(design)
    return prover.implies(prover.passing, prover.goal(condition))
