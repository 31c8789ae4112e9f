"""The `@rule` decorator, and the function that runs all registered rules on a design."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from attrspec.diagnostics import Diagnostic, Level, suggestion
from attrspec.spec.design import Design
from attrspec.spec.origin import Violation
from attrspec.syntax.tree import KeyPath

Check: TypeAlias = Callable[[Design], Iterable[Violation]]

# Common values of `relies_on`.
SETS: tuple[KeyPath, ...] = tuple(("attributions", "*", key) for key in ("evaluator", "domain", "within", "set"))
REQUIREMENTS: tuple[KeyPath, ...] = (("require",),)
ORACLES: tuple[KeyPath, ...] = (("attributions", "*", "oracle"),)
EVERYTHING: tuple[KeyPath, ...] = ((),)


class Rule(NamedTuple):
    name: str
    level: Level
    explanation: str
    check: Check | None = None
    """None for an error that is reported while the spec is loaded."""
    waivable: bool = True
    relies_on: tuple[KeyPath, ...] = ()
    """The rule is skipped if one of these parts failed to load, because it would wrongly report the part as missing."""
    opt_in: bool = False
    """Whether the rule applies only to use cases that list it under `rules`."""
    yields_to: tuple[str, ...] = ()
    """The rule is skipped if one of these has fired and is not waived, because it would report the same mistake."""


RULES: dict[str, Rule] = {}
# Stored specs may still waive these. `harm-may-pass` reports what they did.
_REMOVED_RULES = ("approximate-search", "raised-cutoff")


def rule(
    name: str,
    level: Level,
    *,
    waivable: bool = True,
    relies_on: tuple[KeyPath, ...] = (),
    opt_in: bool = False,
    yields_to: tuple[str, ...] = (),
) -> Callable[[Check], Check]:
    """Register a check as a rule. Its docstring is shown by `attrspec explain` and in docs/reference/rules.md."""

    def register(check: Check) -> Check:
        explanation = " ".join((check.__doc__ or "").split())
        RULES[name] = Rule(name, level, explanation, check, waivable, relies_on, opt_in, yields_to)
        return check

    return register


def run_rules(design: Design, load_errors: list[Diagnostic]) -> list[Diagnostic]:
    """Run the rules and apply the spec's waivers. Return all diagnostics, with `load_errors`, in file order."""
    diagnose = design.spec.origin.diagnose
    diagnostics, fired, skipped = list(load_errors), set[str](), set[str]()
    # A rule yields to more rules than any of those do, so this order runs them first.
    for rule in sorted(RULES.values(), key=lambda rule: len(rule.yields_to)):
        if any(name in fired and name not in design.spec.waive for name in rule.yields_to):
            skipped.add(rule.name)
        elif rule.check and (not rule.opt_in or rule.name in design.use_case.rules) and design.intact(*rule.relies_on):
            for finding in rule.check(design):
                diagnostics.append(diagnose(rule.name, rule.level, finding))
                fired.add(rule.name)
    diagnostics += _check_waivers(design, fired=fired | skipped)
    unique = [_apply_waiver(diagnostic, design) for diagnostic in dict.fromkeys(diagnostics)]
    return sorted(unique, key=lambda diagnostic: (diagnostic.file or "", diagnostic.line or 0, diagnostic.column or 0))


def _check_waivers(design: Design, fired: set[str]) -> Iterator[Diagnostic]:
    diagnose = design.spec.origin.diagnose
    for name in design.spec.waive:
        path = ("waive", name)
        if name in _REMOVED_RULES:
            finding = Violation(path, f"`{name}` is now part of `harm-may-pass`", "remove the waiver", at_key=True)
            yield diagnose("unused", Level.WARNING, finding)
        elif name not in RULES:
            finding = Violation(path, f"unknown rule `{name}`", suggestion(name, RULES), at_key=True)
            yield diagnose("unknown-name", Level.ERROR, finding)
        elif not RULES[name].waivable:
            message = f"`{name}` cannot be waived\na spec with this error cannot run"
            yield diagnose("invalid-value", Level.ERROR, Violation(path, message, "fix the error", at_key=True))
        elif name not in fired and not design.dropped_paths:
            message = f"`{name}` is waived, but does not fire\nthe waiver would hide the problem if it came back"
            yield diagnose("unused", Level.WARNING, Violation(path, message, "remove the waiver", at_key=True))


def _apply_waiver(diagnostic: Diagnostic, design: Design) -> Diagnostic:
    reason = design.spec.waive.get(diagnostic.rule)
    if reason is None or not RULES[diagnostic.rule].waivable:
        return diagnostic
    return diagnostic._replace(level=Level.WAIVED, message=f"{diagnostic.message}\nwaived: {' '.join(reason.split())}")
