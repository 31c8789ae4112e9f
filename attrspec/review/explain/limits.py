"""What a design cannot tell you, whatever a run finds."""

from collections.abc import Iterator

from attrspec.review.explain.blocks import code, in_words
from attrspec.rules.logic import guarantees
from attrspec.spec.design import TESTED, Comparison, Design, JudgedSet
from attrspec.spec.properties import MIN_TESTED


def limits(design: Design) -> Iterator[str]:
    traits = {trait for found in design.judged for trait in found.facts.traits}
    domains, model = design.spec.domains, design.spec.model
    causes = {
        domains[name].kind for own in design.judged if "contributive" in own.facts.traits for name in own.facts.domains
    }
    if not design.requirements:
        yield "Whether the result is good enough: nothing is required."
    if not causes:
        yield "Why the model said it: no set is contributive, and a source that agrees may not be the cause."
    elif causes == {"context"}:
        yield "What the model took from its training: only its context is weighed."
    elif "training" not in causes:
        yield "What the base model took from its own training: only fine-tuning data is weighed."
    if causes - {"context"} and model and model.training and not (model.name or model.endpoint):
        yield "Anything about deployed weights: the model under audit is the one that the recipe trains."
    if "corroborative" not in traits:
        yield "Whether an output is right: no set is corroborative, and a source can cause a false statement."
    backing = [
        own
        for own in design.judged
        if {"supports"} == {"supports", "exact_match"} & {*own.evaluator.declaration.traits}
    ]
    if backing and "refutes" not in traits:
        yield "Whether a statement with no source is false: no set looks for contradiction."
    if untrusted := dict.fromkeys(name for own in backing for name in own.facts.domains if not domains[name].trusted):
        yield f"Whether a backed statement is true: nobody vouches for {in_words(map(code, untrusted))}."
    for found in design.judged:
        yield from _of_set(design, found)
    if design.has_tested_bound and not guarantees(design, Comparison(TESTED, ">=", MIN_TESTED)):
        yield f"Anything about records with no text or no sources: the bound on `tested` is below {MIN_TESTED}."
    if design.skips:
        yield "Anything about text that is no claim, such as code and questions: it is skipped."
    yield "How other records would fare: each property is measured on those that the run is given."


def _of_set(design: Design, found: JudgedSet) -> Iterator[str]:
    name, use, traits = code(found.name), found.evaluator, found.evaluator.declaration.traits
    if found.facts.filtered and not _bounded(design, found, ">", 0, "recall"):
        how = "by word overlap, which misses a source in other words" if found.facts.word_filter else "before it judges"
        yield f"How many sources {name} misses: it filters {how}, and no recall is required."
    if "exact_match" in traits:
        yield f"Whether a source was reproduced in other words: {name} holds only verbatim matches."
    elif "cited" in traits:
        if not _bounded(design, found, ">", 0, "precision", "valid_coverage", "citation_precision", "citation_recall"):
            yield f"Whether a cited source backs its statement: {name} reads only the markers."
    elif use.declaration.family == "corroborative":
        if "table" not in traits and not _bounded(design, found, ">", 0, "precision", "valid_coverage"):
            yield f"How often {code(use.name)} is wrong in {name}: no precision is required against an oracle."
    elif use.declaration.family == "contributive":
        if use.declaration.cost != "intervention":
            yield f"How much a source of {name} matters, or that none does: {code(use.name)} only ranks them."
        elif not use.measured:
            yield f"What removing one source really does: the scores of {name} are estimated."
        if use.declaration.cost == "intervention":
            yield f"Whether a source has an effect below {use.cutoff:.3g}: {name} leaves it out."
        if use.options.get("remove") == "source":
            yield f"The effect of a source that has a copy: {name} removes each alone, and the copy stands in for it."
        if use.options.get("remove") == "domain":
            yield f"Which source of {name} had the effect: the whole domain is removed at once."
        if design.trained_on(found.facts) and not _bounded(design, found, "<", 1, "instability", "share_instability"):
            yield f"Whether {name} would be the same under another seed: no instability is required."


def _bounded(design: Design, found: JudgedSet, relation: str, bound: float, *properties: str) -> bool:
    """Whether every passing run bounds one of these, for the set or for one that is made from it."""
    return any(
        own.set and found.name in design.facts[own.set].reads and guarantees(design, Comparison(own, relation, bound))
        for own, _ in design.measures
        if own.property in properties
    )
