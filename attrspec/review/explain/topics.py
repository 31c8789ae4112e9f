"""Finds what a name or a file stands for."""

from collections.abc import Iterator

from attrspec.diagnostics import nearest
from attrspec.errors import RunError
from attrspec.review.explain.blocks import Block, Heading, code
from attrspec.review.explain.reference import about_property, about_rule, about_scorer, about_use_case
from attrspec.review.explain.specs import about_spec
from attrspec.rules import RULES, review
from attrspec.spec.declarations import declarations, declared
from attrspec.spec.loading import draft_of
from attrspec.spec.model import Spec
from attrspec.spec.properties import PROPERTIES
from attrspec.spec.resolution import resolve
from attrspec.spec.use_cases import is_use_case, use_case, use_case_names
from attrspec.syntax.boundary import AllowPaths
from attrspec.syntax.tree import Document


def about_name(name: str) -> list[Block]:
    """Raises RunError if it names nothing, or a scorer that cannot be used."""
    if name in RULES:
        return [Heading(f"The rule {code(name)}", 1), *about_rule(RULES[name])]
    if name in use_case_names():
        return [Heading(f"The use case {code(name)}", 1), *about_use_case(use_case(name))]
    if name in PROPERTIES:
        return [Heading(f"The property {code(name)}", 1), *about_property(name)]
    if scorer := declared(name):
        kind = "relevance function" if scorer.family == "relevance" else f"{scorer.family} evaluator"
        return [Heading(f"The {kind} {code(name)}", 1), *about_scorer(scorer)]
    guess = nearest(name, [*RULES, *use_case_names(), *PROPERTIES, *declarations()])
    help = f"did you mean `{guess}`?" if guess else "`attrspec explain` lists the names"
    raise RunError(None, f"`{name}` is no file, rule, use case, scorer or property", help)


def about_file(file: Document | Spec, allow_paths: AllowPaths) -> list[Block]:
    """Raises SpecError for a team's use case that has faults."""
    name = "<spec>" if isinstance(file, Spec) else str(file.file.path)
    if isinstance(file, Document) and is_use_case(file):
        from attrspec.spec.use_cases.team import read_use_case

        return [Heading(f"The use case {code(name)}", 1), *about_use_case(read_use_case(name, file))]
    design, faults = resolve(draft_of(file, allow_paths=allow_paths))
    return list(about_spec(name, design, review(design, faults)))


def index() -> Iterator[Block]:
    """Every name, and the scorers that are installed and cannot be used."""
    from attrspec.spec.plugins import installed, offered

    for title, names in (
        ("Use cases", use_case_names()),
        ("Rules", sorted(RULES)),
        ("Scorers", declarations()),
        ("Properties", PROPERTIES),
    ):
        yield from (Heading(title), ", ".join(map(code, names)))
    for name in offered():
        try:
            installed(name)
        except RunError as error:
            yield from (Heading(f"Not usable: {code(name)}"), str(error))
