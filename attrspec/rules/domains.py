"""Rules for `domains`: each domain must suit the scorers, set operators and use case that use it."""

from collections.abc import Iterator
from itertools import product

from attrspec.diagnostics import Level
from attrspec.rules.proofs.conditions import domain_includes, domains_exclusive
from attrspec.rules.registry import SETS, rule
from attrspec.rules.use_case import sets_for_need
from attrspec.spec.design import Design
from attrspec.spec.facts import id_space
from attrspec.spec.origin import Violation


@rule("contributive-domain", Level.ERROR, waivable=False)
def contributive_domain(design: Design) -> Iterator[Violation]:
    """A contributive scorer runs over a kind of domain that it cannot score. A source can influence an output only if
    the model saw it in training, in fine-tuning or in its context."""
    for use in design.scorers:
        if not use.declaration.needs:
            continue
        # A metagradient differentiates through training, which the context is no part of.
        is_metagradient = use.options.get("method") == "metagradient"
        allowed = [kind for kind in use.declaration.domains if not (is_metagradient and kind == "context")]
        for name in use.domains:
            if (kind := design.spec.domains[name].kind) not in allowed:
                why = "the model never saw it" if kind == "external" else f"`{use.name}` does not support that kind"
                message = f"`{use.name}` runs over `{name}`, a domain of kind `{kind}`\n{why}"
                help = f"use a domain of kind {' or '.join(f'`{choice}`' for choice in allowed)}, or another scorer"
                scope = "domain" if design.spec.attributions[str(use.path[1])].domain else "within"
                path = (*use.path[:2], scope) if use.role == "evaluator" else use.path
                yield Violation(path, message, help, word=use.name)


@rule("seen-control", Level.ERROR, relies_on=(("domains",), ("model", "training", "data")))
def seen_control(design: Design) -> Iterator[Violation]:
    """The model was trained on the `control` domain. A removal's effect on the control is subtracted from its score, so
    such a control cancels the effect that is being measured."""
    spec = design.spec
    training_data = [spec.model.training.data] if spec.model and spec.model.training else []
    for use in design.scorers:
        if (control := use.options.get("control")) not in spec.domains:
            continue
        trained_on = [name for name in (*use.domains, *training_data) if spec.domains[name].trained_on]
        if seen_in := next((name for name in trained_on if domain_includes(spec, name, control)), None):
            message = f"the control `{control}` is text that the model saw, in `{seen_in}`\nit would cancel the effect"
            yield Violation((*use.path, "control"), message, "use similar held-out text, or remove `control`")


@rule("disjoint-domains", Level.ERROR, relies_on=(("domains",), ("model", "training", "data")))
def disjoint_domains(design: Design) -> Iterator[Violation]:
    """`and` or `-` combines sets whose domains share no source, so `and` is always empty and `-` removes nothing. Two
    domains share sources if they read the same files or field in the same way, or refer to rows of the training data,
    unless their `where` conditions exclude each other."""
    spec = design.spec
    for expr, path in design.joins.items():
        if expr.kind not in ("and", "-"):
            continue
        domain_pairs = product(*(design.facts[arg].domains for arg in expr.args))
        same_ids = [(left, right) for left, right in domain_pairs if id_space(spec, left) == id_space(spec, right)]
        if all(left != right and domains_exclusive(spec, left, right) for left, right in same_ids):
            effect = "is always empty" if expr.kind == "and" else "removes nothing"
            why = f"the `where` of `{same_ids[0][0]}` excludes that of `{same_ids[0][1]}`, " if same_ids else ""
            message = f"`{expr.args[0]}` and `{expr.args[1]}` can share no source\n{why}so `{expr}` {effect}"
            yield Violation(path, message, "put both sets over one domain; `unless` compares units across domains")


@rule("untrusted-domain", Level.ERROR, relies_on=(*SETS, ("domains", "*", "trusted")))
def untrusted_domain(design: Design) -> Iterator[Violation]:
    """The use case treats its sources as ground truth, but a domain is not marked `trusted`. This applies to the sets
    that the use case needs, and to every set of supporting pairs in a requirement."""
    if not design.use_case.trusted:
        return
    needed = [[judged.facts for judged in sets_for_need(design, need)] for need in design.use_case.needs]
    required = [design.facts[measure.set] for measure, _ in design.measures if measure.set]
    for alternatives in [*needed, *([facts] for facts in required if "supports" in facts.traits)]:
        if alternatives and not any(map(design.trusted, alternatives)):
            name = next(name for name in alternatives[0].domains if not design.spec.domains[name].trusted)
            message = (
                f"{design.use_case.title} needs a trusted domain, and `{name}` is not marked as one\n"
                "a verdict is only as reliable as its sources"
            )
            help = "add `trusted: true` if you vouch for these sources, or use others"
            yield Violation(("domains", name, "trusted"), message, help)


@rule("future-evidence", Level.WARNING, relies_on=(("domains", "*", "as_of"),), opt_in=True)
def future_evidence(design: Design) -> Iterator[Violation]:
    """The records have timestamps, but a domain has no `as_of`. A claim may then be checked against a source that was
    published after it."""
    spec = design.spec
    has_times = (
        (spec.records and spec.records.fields.time)
        or any("timed" in use.traits for use in design.scorers)
        or any(domain.as_of for domain in spec.domains.values())
    )
    searched = {name for judged in design.judged for name in judged.facts.domains}
    for name, domain in spec.domains.items():
        if has_times and name in searched and domain.path and not domain.as_of and not domain.reads_record:
            message = f"the records have times, but `{name}` has no `as_of`\na later source may decide an earlier claim"
            yield Violation(
                ("domains", name), message, "add `as_of` with the sources' date field, such as `as_of: date`"
            )
