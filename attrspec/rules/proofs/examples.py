"""Describes an example run in a spec's own names."""

from collections import Counter
from collections.abc import Iterator, Mapping

from attrspec.rules.proofs.diagrams import Source, Variable
from attrspec.rules.proofs.prover import Example
from attrspec.rules.proofs.runs import Unit
from attrspec.rules.proofs.sets import SetDiagrams, clear_scores
from attrspec.spec.design import JudgedSet
from attrspec.syntax.expressions import Expr

_MAX_LISTED = 6


def describe(example: Example, versions: Mapping[str, SetDiagrams]) -> str:
    """Return a phrase such as "1 unit with a source of `rows` in `copied` and `caused`".

    `versions` has the sets of one design, or of two under labels such as "old" and "new".
    """
    units = Counter[str]()
    for unit, copies in example.run[:_MAX_LISTED]:
        units[_describe_unit(unit, versions)] += copies
    if len(example.run) > _MAX_LISTED:
        units["other sources"] = sum(copies for _, copies in example.run[_MAX_LISTED:])
    parts = [f"{copies:,} {'unit' if copies == 1 else 'units'} with {text}" for text, copies in units.most_common()]
    values = [f"`{measure}` is {value:.12g}" for measure, value in sorted(example.values.items(), key=str)]
    return "; ".join(parts) + (f", where {_listed(values)}" if values else "")


def value_of(unit: Unit, source: Source, variables: tuple[Variable, ...]) -> float | None:
    """Return a source's score or relevance in an example, or None if it is the lowest possible."""
    return max((threshold[0] for variable in variables if (threshold := unit.value(source, variable))), default=None)


def _describe_unit(unit: Unit, versions: Mapping[str, SetDiagrams]) -> str:
    distinct = Counter(frozenset(source.items()) for source in unit.sources if source)
    sources = Counter[str]()
    for position, (items, copies) in enumerate(distinct.items()):
        sources[_describe_source(unit, dict(items), versions) if position < _MAX_LISTED - 1 else "of other kinds"] += (
            copies
        )
    phrases = [
        f"{'a source' if count == 1 else f'{count:,} sources'} {text}" for text, count in sources.items() if text
    ]
    names = dict.fromkeys(f"`{judged.name}`" for sets in versions.values() for judged in sets.design.judged)
    if not phrases:
        return f"no source in {_listed(list(names), 'or')}"
    (sets, *other_versions) = versions.values()
    judged_names = () if other_versions else (judged.name for judged in sets.design.judged)
    empty = [f"`{name}`" for name in judged_names if not unit.count(sets.pairs(Expr("name", name)))]
    return _listed(phrases) + (f", and none in {_listed(empty, 'or')}" if 0 < len(empty) < len(names) else "")


def _describe_source(unit: Unit, source: Source, versions: Mapping[str, SetDiagrams]) -> str:
    """Return where a source is from and which sets it is in, or "" if it is like any unrelated source."""
    domains, details = dict[str, None](), dict[str, None]()
    in_set: dict[str, dict[str, bool]] = {}
    for label, sets in versions.items():
        for judged in sets.design.judged:
            homes = [name for name in judged.facts.domains if unit.meets(source, sets.domain(name))]
            is_member = unit.meets(source, sets.pairs(Expr("name", judged.name)))
            in_set.setdefault(judged.name, {})[label] = is_member
            notes = list(_notes(unit, source, sets, judged, is_member)) if homes else []
            if is_member or notes:
                domains[f"`{homes[0]}`"] = None
                details |= dict.fromkeys(notes)
    names = []
    for name, members in in_set.items():
        if all(members.values()):
            names.append(f"`{name}`")
        else:
            names += [f"the {label} `{name}` only" for label, is_member in members.items() if is_member]
    if not domains:
        return ""
    notes_text = f" ({_listed(list(details))})" if details else ""
    return f"of {_listed(list(domains))} in {_listed(names) if names else 'no set'}{notes_text}"


def _notes(unit: Unit, source: Source, sets: SetDiagrams, judged: JudgedSet, is_member: bool) -> Iterator[str]:
    """Yield what a source's membership in a set does not show."""
    score = value_of(unit, source, sets.score_variables(judged.evaluator))
    if score is not None and (not is_member or score < clear_scores(judged.evaluator, is_slight=True)[0]):
        yield f"`{judged.evaluator.name}` scores it {score:.3g}"
    for ranking in judged.rankings if score is not None else ():
        relevance = value_of(unit, source, sets.relevance_variables(judged, ranking))
        if (relevance or 0) != (ranking.min or 0) and "cited" not in str(ranking.function):
            yield f"`{ranking.function}` is {relevance or 0:.3g}"
    if (oracle := judged.facts.oracle) and ((is_valid := unit.meets(source, sets.accepts(oracle))) or is_member):
        yield f"the oracle of `{judged.name}` {'accepts' if is_valid else 'rejects'} it"


def _listed(items: list[str], conjunction: str = "and") -> str:
    *rest, last = [*items[:_MAX_LISTED], f"{len(items) - _MAX_LISTED} more"] if len(items) > _MAX_LISTED else items
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last
