"""Derives what holds for a set from how it is defined."""

import os
from collections.abc import Hashable

from attrspec.spec.design import Facts, Ranking, ScorerUse
from attrspec.spec.model import Spec
from attrspec.syntax.tree import KeyPath


def id_space(spec: Spec, name: str) -> Hashable:
    """Two domains can hold the same source only if this is equal for them."""
    domain = spec.domains[name]
    training = spec.model.training if spec.model else None
    data = spec.domains.get(training.data) if training else None
    if training and data and domain.trained_on and domain.kind == data.kind:
        # Another domain of the recipe's kind names some of the recipe's rows by their ids.
        name, rows = training.data, data
    else:
        rows = domain
    path = rows.path and os.path.normpath(spec.origin.folder(("domains", name, "path")) / rows.path)
    return path, rows.field, rows.fields.id or "id", domain.split, domain.group_by


def of_domain(name: str) -> Facts:
    return Facts((name,), frozenset(), frozenset(), filtered=False, word_filter=None, ranking=None, oracle=None)


def narrowed(facts: Facts, by: Facts, path: KeyPath) -> Facts:
    """What is left of `facts` when membership of `by` decides."""
    word_filter = facts.word_filter or by.word_filter or (path if "lexical" in by.traits else None)
    return facts._replace(reads=facts.reads | by.reads, filtered=True, word_filter=word_filter)


def judged(scope: Facts, rankings: tuple[Ranking, ...], evaluator: ScorerUse, oracle: ScorerUse | None) -> Facts:
    declaration = evaluator.declaration
    traits = scope.traits - {"measured"} | {declaration.family, *declaration.traits}
    if evaluator.measured:
        traits |= {"measured", f"measured {declaration.family}"}
    narrowing = [ranking for ranking in rankings if ranking.narrows]
    by_words = [
        use.path for stage in narrowing for use in stage.scorers.values() if "lexical" in use.declaration.traits
    ]
    return scope._replace(
        traits=traits,
        filtered=scope.filtered or bool(narrowing),
        word_filter=by_words[0] if by_words else scope.word_filter,
        ranking=rankings[-1] if rankings else scope.ranking,
        oracle=oracle,
    )


def combined(operator: str, left: Facts, right: Facts, path: KeyPath) -> Facts:
    if operator == "or":
        return Facts(
            domains=tuple(dict.fromkeys(left.domains + right.domains)),
            traits=left.traits & right.traits,
            reads=left.reads | right.reads,
            filtered=left.filtered or right.filtered,
            word_filter=left.word_filter or right.word_filter,
            ranking=left.ranking if right.ranking else None,
            oracle=left.oracle if right.oracle else None,
        )
    facts = narrowed(left, right, path)
    if operator == "and":
        both = narrowed(facts, left, path)
        return both._replace(traits=left.traits | right.traits, oracle=left.oracle or right.oracle)
    if operator == "unless" and "refutes" in right.traits:
        return facts._replace(traits=facts.traits | {"undisputed"})
    return facts
