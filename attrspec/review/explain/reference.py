"""What a rule, a use case, a scorer or a property is."""

from collections.abc import Iterator
from typing import NamedTuple

from attrspec.diagnostics import Level
from attrspec.review.explain.blocks import Block, Bullets, Table, code, in_words
from attrspec.rules import RULES
from attrspec.rules.fit import KINDS
from attrspec.rules.guarantees import DEMANDS
from attrspec.rules.registry import Rule
from attrspec.spec.declarations import Declaration, Option
from attrspec.spec.properties import PROPERTIES
from attrspec.spec.use_cases import UseCase, use_case, use_case_names


class Need(NamedTuple):
    key: str
    """A key of the use case's `needs` or `requires`, or else `joined` or `trusted`."""
    what: str
    why: str
    rule: str
    """The rule that enforces it."""


def needs_of(case: UseCase) -> Iterator[Need]:
    for key, why in case.needs.items():
        what, rule, _ = KINDS[key]
        yield Need(
            key, what + " over training or fine-tuning data" * (case.training and key == "contributive"), why, rule
        )
    if case.joined:
        yield Need("joined", "those sets joined on the same training sources", case.joined, "needs-intersection")
    if case.trusted:
        yield Need("trusted", "trusted domains", "a verdict is only as true as its sources", "untrusted-domain")
    for key, why in case.requires.items():
        yield Need(key, DEMANDS[key].what, why, "needs-requirement")


def about_use_case(case: UseCase) -> Iterator[Block]:
    needs = [(need.what, need.why) for need in needs_of(case)]
    yield f"A spec for {case.title} {'needs:' if needs else 'may have any sets, and require anything of them.'}"
    yield from [Table(("what", "why"), needs)] if needs else ()
    facts = [f"Its report starts with the finding {code(case.finding)}."]
    facts += [f"{code(key)} defaults to {code(value)}." for key, value in case.defaults.items()]
    facts += ["No text is skipped as no claim."] * (not case.skips)
    yield " ".join(facts)
    if case.rules:
        yield "These rules apply to it, besides those for every spec:"
        yield Bullets([f"{code(name)}: {RULES[name].explanation}" for name in case.rules])


def about_rule(rule: Rule) -> Iterator[Block]:
    yield rule.explanation
    facts = [
        "It is an error, and stops `run`."
        if rule.level is Level.ERROR
        else "It is a warning, and fails only `check --strict`."
    ]
    cases = [use_case(name) for name in use_case_names()]
    named = [code(own.name) for own in cases if rule.name in (*own.rules, *(need.rule for need in needs_of(own)))]
    facts += [f"Of the built-in use cases, it applies to {in_words(named)}."] if named else []
    waiver = code(f"waive: {{{rule.name}: REASON}}")
    facts.append(f"Waive it with {waiver}." if rule.waivable else "It cannot be waived, as it leaves nothing to run.")
    yield " ".join(facts)


def about_scorer(scorer: Declaration) -> Iterator[Block]:
    facts = [scorer.summary, f"Range {scorer.range[0]:g} to {scorer.range[1]:g}."]
    if scorer.family == "relevance":
        facts.append(f"It cannot be an evaluator: {scorer.caveat}.")
    else:
        facts.append(f"Default cutoff {scorer.default_cutoff:.3g}.")
    if scorer.needs:
        kinds = in_words(map(code, scorer.domains), "or")
        model = "the model's weights" if scorer.needs == "weights" else "a model that writes"
        facts.append(f"It needs {model}, and a domain of kind {kinds}.")
    if scorer.plugin:
        facts.append(f"It comes from {code(scorer.plugin.package)} {scorer.plugin.version}.")
    yield " ".join(facts)
    if scorer.options:
        yield Table(("option", "type", "default", "meaning"), [_option(*own) for own in scorer.options.items()])


def _option(name: str, option: Option) -> tuple[str, ...]:
    kind = option.type if isinstance(option.type, str) else ", ".join(map(code, option.type))
    default = "required" if option.required else "" if option.default is None else code(option.default)
    other = f" For text that is not English, the default is {code(option.multilingual)}." * bool(option.multilingual)
    return code(name), kind, default, option.summary + other


def about_property(name: str) -> Iterator[Block]:
    found = PROPERTIES[name]
    facts = [found.summary, f"Write it as {code(found.signature(name))}.", f"Range 0 to {found.high:g}."]
    yield " ".join(facts + ["The set needs an `oracle`."] * found.oracle)
