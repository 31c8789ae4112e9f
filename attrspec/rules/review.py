"""Runs the rules over a design, and applies its waivers."""

from attrspec.diagnostics import Diagnostic, Level, suggestion
from attrspec.rules.registry import RULES
from attrspec.spec.design import Design
from attrspec.spec.origin import Finding


def review(design: Design, faults: list[Diagnostic]) -> list[Diagnostic]:
    """The faults of reading and all that the rules find, in the order of the text."""
    diagnose = design.spec.origin.diagnose
    found = list(faults)
    for rule in RULES.values():
        if rule.check and (not rule.opt_in or rule.name in design.use_case.rules) and design.intact(*rule.relies_on):
            found += [diagnose(rule.name, rule.level, finding) for finding in rule.check(design)]

    fired = {diagnostic.rule for diagnostic in found}
    for name in design.spec.waive:
        path = ("waive", name)
        if name not in RULES:
            finding = Finding(path, f"unknown rule `{name}`", suggestion(name, RULES), at_key=True)
            found.append(diagnose("unknown-name", Level.ERROR, finding))
        elif not RULES[name].waivable:
            message = f"`{name}` cannot be waived\nthis fault leaves nothing to run"
            found.append(diagnose("invalid-value", Level.ERROR, Finding(path, message, "mend it", at_key=True)))
        elif name not in fired and not design.lost:
            message = (
                f"`{name}` is waived, and does not fire\nthe waiver would hide it if a later change brought it back"
            )
            found.append(diagnose("unused", Level.WARNING, Finding(path, message, "remove the waiver", at_key=True)))

    found = [_waived(diagnostic, design.spec.waive.get(diagnostic.rule)) for diagnostic in dict.fromkeys(found)]
    return sorted(found, key=lambda diagnostic: (diagnostic.file or "", diagnostic.line or 0, diagnostic.column or 0))


def _waived(diagnostic: Diagnostic, reason: str | None) -> Diagnostic:
    if reason is None or not RULES[diagnostic.rule].waivable:
        return diagnostic
    return diagnostic._replace(level=Level.WAIVED, message=f"{diagnostic.message}\nwaived: {' '.join(reason.split())}")
