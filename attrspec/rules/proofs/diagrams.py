"""Reduced ordered binary decision diagrams (Bryant, 1986), whose tests compare a variable with a threshold.

A diagram is a condition on one pair of a unit and a source. Equivalent conditions are the same node.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

Node: TypeAlias = int
FALSE, TRUE = 0, 1

Threshold: TypeAlias = tuple[Any, bool]
"""A value, and whether a variable must exceed it rather than reach it."""

_MAX_STEPS, _MIN_STEPS = 600_000, 5_000


class UndecidedError(Exception):
    """Neither a run nor a proof was found."""


class Budget:
    """Limits the work on one design. A question may use half of the steps that are left, so later ones get some too."""

    def __init__(self) -> None:
        self._left, self._reserve = _MAX_STEPS, 0

    def start_question(self) -> None:
        self._left = max(self._left, 2 * _MIN_STEPS)
        self._reserve = self._left // 2

    def spend(self, steps: int) -> None:
        if self._left - steps < self._reserve:
            raise UndecidedError
        self._left -= steps


class Variable(NamedTuple):
    """Something about a pair that the spec does not determine.

    - `score`: an evaluator's score
    - `joint score`: the score that a source gets when it is read together with the unit's other candidates
    - `unit score`: an evaluator's score that is the same for all of a unit's sources
    - `any`: whether some pair of the same unit meets the diagram `key`
    - `relevance`, `rank`: the value of a relevance function, and the source's position by that value
    - `field`: a fact that decides which domains the source is in
    """

    kind: Literal["score", "joint score", "unit score", "any", "relevance", "rank", "field"]
    key: Hashable


Source: TypeAlias = dict[Variable, Threshold]
"""The highest threshold that each variable meets. A variable that is not listed meets none."""


class Diagrams:
    """Builds and stores diagrams. A variable's thresholds are tested in ascending order."""

    def __init__(self) -> None:
        self.budget = Budget()
        self._variables: list[Variable] = []
        self._levels: dict[Variable, int] = {}
        self._nodes: list[tuple[tuple[Any, ...], Node, Node]] = [((math.inf,), leaf, leaf) for leaf in (FALSE, TRUE)]
        """Each node's test, which is a level and a threshold, and where a failed and a passed test lead."""
        self._unique: dict[Hashable, Node] = {}
        self._chosen: dict[tuple[Node, Node, Node], Node] = {}

    def at_least(self, variable: Variable, value: Any = 1, strictly: bool = False) -> Node:
        if variable not in self._levels:
            self._levels[variable] = len(self._variables)
            self._variables.append(variable)
        return self._node((self._levels[variable], (value, strictly)), FALSE, TRUE)

    def equals(self, variable: Variable, value: Any) -> Node:
        return self.without(self.at_least(variable, value), self.at_least(variable, value, strictly=True))

    def both(self, left: Node, right: Node) -> Node:
        return self.choose(left, right, FALSE)

    def without(self, left: Node, right: Node) -> Node:
        return self.choose(right, FALSE, left)

    def all_of(self, nodes: Iterable[Node]) -> Node:
        result = TRUE
        for node in reversed(list(nodes)):
            result = self.both(node, result)
        return result

    def any_of(self, nodes: Iterable[Node]) -> Node:
        result = FALSE
        for node in reversed(list(nodes)):
            result = self.choose(node, TRUE, result)
        return result

    def choose(self, condition: Node, then: Node, otherwise: Node) -> Node:
        """Return the diagram of `then if condition else otherwise`."""
        if condition == TRUE or then == otherwise:
            return then
        if condition == FALSE:
            return otherwise
        if then == TRUE and otherwise == FALSE:
            return condition
        operands = condition, then, otherwise
        if operands not in self._chosen:
            self.budget.spend(3)
            nodes = [self._nodes[operand] for operand in operands]
            first = min(nodes)[0]
            lows, highs = [], []
            for operand, (test, low, high) in zip(operands, nodes, strict=True):
                # A value below the first threshold is also below the variable's later ones.
                lows.append(low if test[0] == first[0] else operand)
                highs.append(high if test == first else operand)
            self._chosen[operands] = self._node(first, self.choose(*lows), self.choose(*highs))
        return self._chosen[operands]

    def _node(self, test: tuple[Any, ...], low: Node, high: Node) -> Node:
        next_test, next_low, _ = self._nodes[high]
        if low == high or (next_test[0] == test[0] and next_low == low):
            return high
        node = self._unique.setdefault((test, low, high), len(self._nodes))
        if node == len(self._nodes):
            self._nodes.append((test, low, high))
        return node

    def tests(self, root: Node) -> list[tuple[Variable, Threshold]]:
        """Return the tests in a diagram, and in those that its `any` variables refer to."""
        tests: dict[tuple[Variable, Threshold], None] = {}
        seen, pending = {FALSE, TRUE}, [root]
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                (level, threshold), low, high = self._nodes[node]
                variable = self._variables[level]
                tests[variable, threshold] = None
                pending += [low, high, referent(variable)] if variable.kind == "any" else [low, high]
        self.budget.spend(len(seen))
        return list(tests)

    def lowest_source(self, node: Node) -> Source:
        """Return a source that meets a diagram other than FALSE, with values that are as low as possible."""
        source = {}
        while node != TRUE:
            (level, threshold), node, high = self._nodes[node]
            if node == FALSE:
                source[self._variables[level]], node = threshold, high
        return source

    def holds(self, node: Node, value_of: Callable[[Variable], Threshold | None]) -> bool:
        while node not in (FALSE, TRUE):
            (level, threshold), low, high = self._nodes[node]
            value = value_of(self._variables[level])
            node = high if value and value >= threshold else low
        return node == TRUE


def referent(variable: Variable) -> Node:
    """Return the diagram that an `any` variable is about."""
    assert isinstance(variable.key, int)
    return variable.key
