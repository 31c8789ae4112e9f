"""The list of rules."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from attrspec.diagnostics import Level
from attrspec.spec.design import Design
from attrspec.spec.origin import Finding
from attrspec.syntax.tree import KeyPath

Check: TypeAlias = Callable[[Design], Iterable[Finding]]

SETS: tuple[KeyPath, ...] = tuple(("attributions", "*", key) for key in ("evaluator", "domain", "within", "set"))
REQUIREMENTS: tuple[KeyPath, ...] = (("require",),)
ORACLES: tuple[KeyPath, ...] = (("attributions", "*", "oracle"),)
EVERYTHING: tuple[KeyPath, ...] = ((),)


class Rule(NamedTuple):
    name: str
    level: Level
    explanation: str
    check: Check | None = None
    """None for a fault that is found while the spec is read."""
    waivable: bool = True
    relies_on: tuple[KeyPath, ...] = ()
    """The rule is silent while a fault has cost one of these parts, as it would report what is there as missing."""
    opt_in: bool = False
    """Whether it applies only to use cases that list it."""


RULES: dict[str, Rule] = {}


def rule(
    name: str, level: Level, *, waivable: bool = True, relies_on: tuple[KeyPath, ...] = (), opt_in: bool = False
) -> Callable[[Check], Check]:
    """Register a check. Its docstring is its entry in docs/rules.md."""

    def register(check: Check) -> Check:
        RULES[name] = Rule(name, level, " ".join((check.__doc__ or "").split()), check, waivable, relies_on, opt_in)
        return check

    return register
