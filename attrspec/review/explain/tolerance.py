"""What a pass guarantees about the use case's harm, and how much of that harm it tolerates."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from attrspec.review.explain.blocks import code, join_words
from attrspec.rules.proofs.prover import UNITS, prover_of
from attrspec.rules.proofs.sets import CLEAR_EFFECT, HARM
from attrspec.spec.design import Comparison, Design, Measure, Requirement

_SHARES = [step / 1000 for step in range(1001)]
_COUNTS = range(1_000_001)
_RELATIONS = {
    "supports": "supports it",
    "refutes": "refutes it",
    "exact_match": "contains it",
    "contributive": "caused it",
}


def harm_guarantee(design: Design) -> Iterator[str]:
    """Yield the section "What a pass guarantees". Each bound in it is proved."""
    if not (harm := design.use_case.harm):
        return
    prover, name = prover_of(design), harm["name"]
    if prover.is_impossible(*prover.passing):
        yield "No run can pass."
        return
    count, share = _least_upper_bound(design, UNITS, _COUNTS), _least_upper_bound(design, "coverage", _SHARES)
    if count == 0:
        yield f"No unit is {name}."
    else:
        if count:
            yield f"The number of units that are {name} is at most {count:,}."
        if share is not None and _rules_out(design, "coverage", ">=", share):
            yield f"Fewer than {100 * share:g}% of the units are {name}."
        elif share is not None and share < 1:
            yield f"At most {100 * share:g}% of the units are {name}."
        else:
            yield f"Nothing is proved about the share of units that are {name}."
    definition = [
        f"{quantifier} source {join_words(_RELATIONS[kind] for kind in kinds)}"
        for quantifier, kinds in (("some", harm.get("has")), ("no", harm.get("lacks")))
        if kinds
    ]
    if controls := dict.fromkeys(code(judged.scope) for judged in prover.sets.controls):
        definition.append(f"no source of {join_words(controls, 'or')} contains it")
    yield f"A unit is {name} if {', and '.join(definition)}."
    spec = design.spec
    if spec.records and spec.records.where:
        yield f"Nothing is guaranteed about the records that do not meet {code(spec.records.where)}."
    for domain in dict.fromkeys(domain for kind in harm.get("has", ()) for domain in prover.sets.domains_for(kind)):
        if where := spec.domains[domain].where:
            yield f"The sources of {code(domain)} are only those that meet {code(where)}. No other is searched."
    assumptions = ["the evaluators are right about clear cases"]
    if "contributive" in harm.get("has", ()):
        assumptions[0] += f", such as an effect of {CLEAR_EFFECT:g} nats"
    searches = (judged for judged in design.judged if judged.name in prover.sets.harm_searches)
    if filtered := [code(judged.name) for judged in searches if any(stage.narrows for stage in judged.rankings)]:
        assumptions.append(f"the search for {join_words(filtered)} finds that source")
    yield f"This is about the units that were tested, and assumes that {', and that '.join(assumptions)}."


def closing_requirements(design: Design) -> Sequence[Requirement]:
    """Return the requirements that each fail when all units show the harm, or all if they only do so together."""
    prover = prover_of(design)
    everywhere = prover.goal(Comparison(Measure("coverage", HARM), "==", 1))
    alone = [part for part in design.requirements if prover.is_impossible(prover.goal(part.condition), everywhere)]
    return alone or (design.requirements if prover.is_impossible(*prover.passing, everywhere) else ())


def _least_upper_bound(design: Design, name: str, bounds: Sequence[float]) -> float | None:
    """Return the lowest of the ascending bounds that this property of the harm is proved never to exceed."""
    if not _rules_out(design, name, ">", bounds[-1]):
        return None
    return bounds[bisect_left(bounds, True, hi=len(bounds) - 1, key=lambda bound: _rules_out(design, name, ">", bound))]


def _rules_out(design: Design, name: str, relation: str, bound: float) -> bool:
    prover = prover_of(design)
    return prover.is_impossible(*prover.passing, prover.goal(Comparison(Measure(name, HARM), relation, bound)))
