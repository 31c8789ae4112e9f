"""Static analysis of attribution sets: derives each set's `SetFacts` from its definition, without any data."""

import os
from collections.abc import Hashable

from attrspec.spec.design import RankingStage, ScorerUse, SetFacts
from attrspec.spec.model import Spec
from attrspec.syntax.expressions import parse_expression
from attrspec.syntax.tree import KeyPath


def parent_training_domain(spec: Spec, name: str) -> str | None:
    """Return the domain of the recipe's training data, if the domain `name` selects some of its rows by id.

    Any other domain of the same kind does, unless a scorer uses it as its `control`.
    """
    data = spec.model.training.data if spec.model and spec.model.training else None
    if data == name or data not in spec.domains or spec.domains[data].kind != spec.domains[name].kind:
        return None
    scorers = (scorer for entry in spec.attributions.values() for scorer in (entry.evaluator, entry.oracle) if scorer)
    return None if any((scorer.model_extra or {}).get("control") == name for scorer in scorers) else data


def id_space(spec: Spec, name: str) -> tuple[str | None, Hashable]:
    """Return a key that is equal for two domains if a source id means the same in both, so they can share sources."""
    domain, parent_name = spec.domains[name], parent_training_domain(spec, name) or name
    parent = spec.domains[parent_name]
    path = parent.path and os.path.normpath(spec.origin.folder(("domains", parent_name, "path")) / parent.path)
    return path, (parent.field, parent.fields.id or "id", domain.split or parent.split, domain.group_by)


def domain_facts(spec: Spec, name: str) -> SetFacts:
    """Return the facts of all pairs over a domain.

    A `where` defines the domain and is not a filter, unless it compares the source's text with the record.
    """
    domain = spec.domains[name]
    is_search = domain.reads_record and "source.text" in map(str, parse_expression(domain.where or "").walk())
    return SetFacts(domains=(name,), filtered=is_search, word_filter=("domains", name, "where") if is_search else None)


def filtered_facts(facts: SetFacts, condition: SetFacts, path: KeyPath) -> SetFacts:
    """Return the facts of a set whose pairs are kept or dropped according to a second set, `condition`."""
    word_filter = facts.word_filter or condition.word_filter or (path if "lexical" in condition.traits else None)
    return facts._replace(reads=facts.reads | condition.reads, filtered=True, word_filter=word_filter)


def judged_facts(
    scope: SetFacts, stages: tuple[RankingStage, ...], evaluator: ScorerUse, oracle: ScorerUse | None
) -> SetFacts:
    """Return the facts of the pairs in `scope` that pass the ranking stages and the evaluator."""
    traits = (scope.traits - {"measured"}) | evaluator.traits
    if evaluator.measured:
        traits |= {"measured", f"measured {evaluator.declaration.family}"}
    filters = [stage for stage in stages if stage.narrows]
    lexical = (use.path for stage in filters for use in stage.scorers.values() if "lexical" in use.declaration.traits)
    return scope._replace(
        traits=traits,
        filtered=scope.filtered or bool(filters),
        word_filter=next(lexical, scope.word_filter),
        ranking=stages[-1] if stages else scope.ranking,
        oracle=oracle,
    )


def combined_facts(operator: str, left: SetFacts, right: SetFacts, path: KeyPath) -> SetFacts:
    """Return the facts of two sets joined by `and`, `or`, `-` or `unless`."""
    if operator == "or":
        return SetFacts(
            domains=tuple(dict.fromkeys(left.domains + right.domains)),
            traits=left.traits & right.traits,
            reads=left.reads | right.reads,
            filtered=left.filtered or right.filtered,
            word_filter=left.word_filter or right.word_filter,
            ranking=left.ranking if right.ranking else None,
            oracle=left.oracle if right.oracle else None,
        )
    facts = filtered_facts(left, right, path)
    if operator == "and":
        intersection = filtered_facts(facts, left, path)
        return intersection._replace(traits=left.traits | right.traits, oracle=left.oracle or right.oracle)
    if operator == "unless" and "refutes" in right.traits:
        return facts._replace(traits=facts.traits | {"undisputed"})
    return facts
