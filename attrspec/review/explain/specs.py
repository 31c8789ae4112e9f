"""A spec for its reviewer: what it does, how it fits its use case, and what it cannot tell."""

from collections.abc import Iterator, Sequence

from attrspec.diagnostics import Diagnostic, Level
from attrspec.review.explain.blocks import Block, Bullets, Heading, Table, code, in_words
from attrspec.review.explain.limits import limits
from attrspec.review.explain.reference import Need, needs_of
from attrspec.review.explain.workings import demand, workings
from attrspec.rules import RULES
from attrspec.rules.fit import providers
from attrspec.rules.guarantees import DEMANDS
from attrspec.spec.design import Design
from attrspec.spec.properties import MIN_TESTED


def about_spec(name: str, design: Design, diagnostics: Sequence[Diagnostic]) -> Iterator[Block]:
    spec, errors = design.spec, sum(found.level is Level.ERROR for found in diagnostics)
    yield Heading(f"The spec {code(spec.name or name)}", 1)
    purpose = f"It is for {design.use_case.title}. " * design.intact(("use_case",))
    state = f"It has {errors} error{'s' * (errors > 1)}, and cannot run." if errors else "It has no errors."
    waived = dict.fromkeys(code(found.rule) for found in diagnostics if found.level is Level.WAIVED)
    state += f" It waives {in_words(waived)}." if waived else ""
    yield purpose + state + " What is at fault is left out below." * bool(design.lost)
    yield from [spec.description] if spec.description and spec.description.strip() else ()
    required = [f"{_sentence(demand(line.condition))}: {code(line.text)}." for line in design.requirements]
    if required and not design.has_tested_bound:
        required.append(
            f"At least {MIN_TESTED:.0%} of the records had both text to judge and sources to search, "
            "or the others did not help a requirement to pass."
        )
    needs = [_row(design, need, diagnostics) for need in needs_of(design.use_case)]
    sections: dict[str, Bullets | Table] = {
        "What it does": Bullets(list(workings(design))),
        "What a pass means": Bullets(required),
        "What the use case needs": Table(("met", "it needs", "why", "the spec gives"), needs),
        "What `check` finds": Bullets(list(map(_finding, diagnostics))),
        "What it cannot tell you": Bullets([] if design.lost else list(limits(design))),
    }
    for title, block in sections.items():
        yield from (Heading(title), block) if block[-1] else ()


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _finding(found: Diagnostic) -> str:
    place = f" at {code(f'{found.file}:{found.line}')}" if found.file else ""
    message = "; ".join(found.message.split("\n"))
    help = f" Help: {found.help}" * (found.level is not Level.WAIVED)
    return f"{_sentence(found.level)} {code(found.rule)}{place}: {message}.{help}"


def _row(design: Design, need: Need, diagnostics: Sequence[Diagnostic]) -> tuple[str, ...]:
    """A need is met if the spec gives something for it, and its rule has no complaint."""
    given = _given(design, need)
    # One rule stands for all that must be required, and says which by its reason.
    faults = [
        own for own in diagnostics if own.rule == need.rule and (need.key not in DEMANDS or need.why in own.message)
    ]
    if faults:
        met = "waived" if faults[0].level is Level.WAIVED else "no"
    else:
        met = "unknown" if not design.intact(*RULES[need.rule].relies_on) else "yes" if given else "no"
    return met, need.what, need.why, in_words(given) if given else "nothing"


def _given(design: Design, need: Need) -> list[str]:
    case = design.use_case
    if need.key in case.needs:
        sets = providers(design, need.key)
        sets = [
            own for own in sets if design.trained_on(own.facts) or not (case.training and need.key == "contributive")
        ]
        return [
            f"{code(own.name)} ({code(own.evaluator.name)} over {in_words(map(code, own.facts.domains))})"
            for own in sets
        ]
    if need.key == "joined":
        return [
            code(pairs)
            for pairs, own in design.facts.items()
            if case.needs.keys() <= own.traits and design.trained_on(own)
        ]
    if need.key == "trusted":
        read = (name for key in case.needs for own in providers(design, key) for name in own.facts.domains)
        return [code(name) for name in dict.fromkeys(read) if design.spec.domains[name].trusted]
    causes = {pairs: facts for pairs, facts in design.facts.items() if "contributive" in facts.traits}
    properties = DEMANDS[need.key].properties
    lines = (line.text for own, line in design.measures if own.set in causes and own.property in properties)
    whole = (pairs for pairs, facts in causes.items() if facts.complete and need.key == "recall")
    return [*map(code, dict.fromkeys(lines))] or [
        f"recall 1, as {code(own)} is measured and unfiltered" for own in whole
    ]
