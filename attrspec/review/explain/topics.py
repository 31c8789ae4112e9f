"""Looks up the topic of `explain`, and writes the pages for rules, use cases, scorers, properties, keys and terms."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from attrspec.diagnostics import Level, closest_match
from attrspec.errors import RunError
from attrspec.review.explain.blocks import Block, Bullets, Heading, Table, code, join_words
from attrspec.review.explain.specs import explain_spec
from attrspec.rules import RULES, run_rules
from attrspec.rules.registry import Rule
from attrspec.rules.use_case import needs_of
from attrspec.spec.json_schema import class_schemas
from attrspec.spec.loading import load_draft
from attrspec.spec.model import Spec
from attrspec.spec.properties import PROPERTIES
from attrspec.spec.registry import all_scorers, find_scorer
from attrspec.spec.resolution import resolve
from attrspec.spec.scorers import ScorerDeclaration, ScorerOption
from attrspec.spec.use_cases import UseCase, builtin_use_case, is_use_case, use_case_names
from attrspec.syntax.boundary import AllowPaths
from attrspec.syntax.tree import Document


def explain_name(name: str) -> list[Block]:
    """Return the page for a name. Raises RunError if it is unknown or unusable."""
    if name in RULES:
        return [Heading(f"The rule {code(name)}", 1), *_explain_rule(RULES[name])]
    if name in use_case_names():
        return [Heading(f"The use case {code(name)}", 1), *_explain_use_case(builtin_use_case(name))]
    if name in PROPERTIES:
        return [Heading(f"The property {code(name)}", 1), _explain_property(name)]
    if scorer := find_scorer(name):
        kind = "relevance function" if scorer.family == "relevance" else f"{scorer.family} evaluator"
        return [Heading(f"The {kind} {code(name)}", 1), *explain_scorer(scorer)]
    terms = {term_name: term for term in _terms() for term_name in term["names"]}
    keys = {key for schema in class_schemas().values() for key in schema["properties"]}
    # A project's folder may well be called `rag` or `model`, and then its spec is meant.
    if not any(os.path.isfile(os.path.join(name, file)) for file in ("spec.yaml", "spec.attr")):  # noqa: PTH113, PTH118
        if term := terms.get(re.sub(r"[\s-]+", "_", name.lower())):
            related = join_words(map(code, term["see"]), "or")
            return [Heading(term["title"], 1), term["text"], f"For more, run `attrspec explain` with {related}."]
        if key := next((key for key in (name, f"{name}s") if key in keys), None):
            return [Heading(f"The key {code(key)}", 1), _explain_key(key)]
    guess = closest_match(name, [*RULES, *use_case_names(), *PROPERTIES, *all_scorers(), *terms, *sorted(keys)])
    help = f"did you mean `{guess}`?" if guess else "`attrspec explain` lists the names"
    raise RunError(None, f"`{name}` is not a file, rule, use case, scorer, property or key", help)


def explain_file(file: Document | Spec, allow_paths: AllowPaths) -> list[Block]:
    """Return the page for a spec or a team's use case. Raises SpecError if the use case is malformed."""
    name = "<spec>" if isinstance(file, Spec) else str(file.file.path)
    if isinstance(file, Document) and is_use_case(file):
        from attrspec.spec.team_use_case import read_use_case

        return [Heading(f"The use case {code(name)}", 1), *_explain_use_case(read_use_case(name, file))]
    design, load_errors = resolve(load_draft(file, allow_paths=allow_paths))
    return list(explain_spec(name, design, run_rules(design, load_errors)))


def list_topics() -> Iterator[Block]:
    """Yield the page that lists every topic, and the installed scorers that cannot be used."""
    from attrspec.spec.registry import load_plugin, plugin_entry_points

    for title, names in (
        ("Use cases", use_case_names()),
        ("Rules", sorted(RULES)),
        ("Scorers", all_scorers()),
        ("Properties", PROPERTIES),
        ("Terms from other tools", [term["names"][0] for term in _terms()]),
    ):
        yield from (Heading(title), ", ".join(map(code, names)))
    for name in plugin_entry_points():
        try:
            load_plugin(name)
        except RunError as error:
            yield from (Heading(f"Not usable: {code(name)}"), str(error))


def _terms() -> list[dict[str, Any]]:
    entries = yaml.load(Path(__file__).with_name("terms.yaml").read_bytes(), Loader=yaml.CSafeLoader)
    return [{"title": title, **entry} for title, entry in entries.items()]


def _explain_key(key: str) -> Table:
    """Return what the key means in each part of a spec that has it."""
    parts = {name: schema["properties"] for name, schema in class_schemas().items() if key in schema["properties"]}
    rows = [(re.sub(r"\B(?=[A-Z])", " ", name).lower(), keys[key]["description"]) for name, keys in parts.items()]
    return Table(("in", "meaning"), rows)


def _explain_use_case(case: UseCase) -> Iterator[Block]:
    if needs := [(need.what, need.why) for need in needs_of(case)]:
        yield from (f"A spec for {case.title} needs:", Table(("what", "why"), needs))
    else:
        yield f"A spec for {case.title} may have any sets and any requirements."
    sentences = [f"Its report starts with the finding {code(case.finding)}."]
    sentences += [f"{code(key)} defaults to {code(value)}." for key, value in case.defaults.items()]
    if not case.skips:
        sentences.append("Text that makes no claim is not skipped.")
    yield " ".join(sentences)
    if case.rules:
        yield "These rules apply to it, besides those for every spec:"
        yield Bullets([f"{code(name)}: {RULES[name].explanation}" for name in case.rules])


def _explain_rule(rule: Rule) -> Iterator[Block]:
    yield rule.explanation
    level = "an error, and stops `run`" if rule.level is Level.ERROR else "a warning, and fails only `check --strict`"
    cases = map(builtin_use_case, use_case_names())
    names = [code(case.name) for case in cases if rule.name in (*case.rules, *(need.rule for need in needs_of(case)))]
    scope = f" Of the built-in use cases, it applies to {join_words(names)}." if names else ""
    waiver = code(f"waive: {{{rule.name}: REASON}}")
    waiving = f"Waive it with {waiver}." if rule.waivable else "It cannot be waived, because the spec could not run."
    yield f"It is {level}.{scope} {waiving}"


def explain_scorer(scorer: ScorerDeclaration) -> Iterator[Block]:
    """Yield a scorer's description and its table of options. docs/reference/scorers.md shows the same blocks."""
    sentences = [scorer.summary, f"Range {scorer.range[0]:g} to {scorer.range[1]:g}."]
    if scorer.family == "relevance":
        sentences.append(f"It cannot be an evaluator: {scorer.caveat}.")
    else:
        sentences.append(f"Default cutoff {scorer.default_cutoff:.3g}.")
    if scorer.needs:
        model = "the model's weights" if scorer.needs == "weights" else "a model that generates text"
        sentences.append(f"It needs {model}, and a domain of kind {join_words(map(code, scorer.domains), 'or')}.")
    if scorer.plugin:
        sentences.append(f"It comes from {code(scorer.plugin.package)} {scorer.plugin.version}.")
    yield " ".join(sentences)
    if scorer.options:
        yield Table(("option", "type", "default", "meaning"), [_option_row(*item) for item in scorer.options.items()])


def _option_row(name: str, option: ScorerOption) -> tuple[str, ...]:
    kind = option.type if isinstance(option.type, str) else ", ".join(map(code, option.type))
    default = "required" if option.required else "" if option.default is None else code(option.default)
    note = f" For text that is not English, the default is {code(option.multilingual)}." if option.multilingual else ""
    return code(name), kind, default, option.summary + note


def _explain_property(name: str) -> str:
    definition = PROPERTIES[name]
    usage = f"Write it as {code(definition.signature(name))}. Range 0 to {definition.high:g}."
    return f"{definition.summary} {usage}" + (" The set needs an `oracle`." if definition.oracle else "")
