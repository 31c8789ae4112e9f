"""The page that explains a spec: what it does, whether it fits its use case, and what it cannot tell you."""

from collections.abc import Iterator, Sequence

from attrspec.diagnostics import Diagnostic, Level
from attrspec.review.explain.blocks import Block, Bullets, Heading, Table, code, join_words
from attrspec.review.explain.tolerance import closing_requirements, harm_guarantee
from attrspec.rules import RULES
from attrspec.rules.proofs.prover import guarantees
from attrspec.rules.use_case import BOUND_KINDS, Need, needs_no_bound, needs_of, sets_for_need
from attrspec.spec.design import TESTED, CombinedSet, Comparison, Condition, Design, JudgedSet, RankingStage, ScorerUse
from attrspec.spec.model import LEARNING_RATE, Domain, Model, Records
from attrspec.spec.properties import MIN_TESTED, PROPERTIES

_DOMAIN_KINDS = {
    "external": "sources that the model never saw",
    "training": "training data",
    "finetuning": "fine-tuning data",
    "context": "sources in the model's context",
}
_SET_OPERATORS = {
    "and": "the pairs that are in both {} and {}",
    "or": "the pairs that are in {} or in {}",
    "-": "the pairs of {} that are not in {}",
    "unless": "the pairs of {} whose unit has no source in {}",
}
_RELATIONS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least", "==": "exactly", "!=": "anything but"}
_MEASURES = {
    "count": "the number of pairs in {}",
    "coverage": "the share of units with a source in {}",
    "min_coverage": "the share of units with a source in {}, in the record where it is lowest,",
    "regressions": "the number of records that have more units with no source in {} than in the baseline",
    "valid_coverage": "the share of units with a source in {} that the oracle accepts",
    "precision": "the share of the pairs in {} that the oracle accepts",
    "recall": "the share of all correct pairs that are in {}",
    "relevancy": "the share of the pairs in {} whose relevance reaches {}",
    "instability": "the mean Jaccard distance between reruns of {} with other seeds",
    "share_instability": "the total variation between the sources' shares of credit in {} across seeds",
    "inconsistency": "the mean Jaccard distance between the sources in {} of records with the same {}",
    "tested": "the share of records with both text to judge and sources to search",
    "seconds": "the run time in seconds",
    "seconds_per_record": "the run time in seconds per record",
    "peak_memory": "the peak memory in bytes",
}


def explain_spec(name: str, design: Design, diagnostics: Sequence[Diagnostic]) -> Iterator[Block]:
    spec = design.spec
    yield Heading(f"The spec {code(spec.name or name)}", 1)
    yield " ".join(_introduction(design, diagnostics))
    if spec.description and spec.description.strip():
        yield spec.description
    pass_conditions = [
        f"{_capitalize(_describe_condition(requirement.condition))}: {code(requirement.text)}."
        for requirement in design.requirements
    ]
    if pass_conditions and not design.has_tested_bound:
        pass_conditions.append(
            f"At least {MIN_TESTED:.0%} of the records had both text to judge and sources to search, "
            "or no requirement passed because of the records that did not."
        )
    needs = [_need_row(design, need, diagnostics) for need in needs_of(design.use_case)]
    sections: dict[str, Bullets | Table] = {
        "What it does": Bullets(list(_describe_design(design))),
        "What a pass means": Bullets(pass_conditions),
        "What a pass guarantees": Bullets([] if design.dropped_paths else list(harm_guarantee(design))),
        "What the use case needs": Table(("met", "it needs", "why", "the spec gives"), needs),
        "What `check` finds": Bullets(list(map(_describe_diagnostic, diagnostics))),
        "What it cannot tell you": Bullets([] if design.dropped_paths else list(_limitations(design))),
    }
    for title, block in sections.items():
        if block.rows if isinstance(block, Table) else block.items:
            yield from (Heading(title), block)


def _introduction(design: Design, diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
    if design.intact(("use_case",)):
        yield f"It is for {design.use_case.title}."
    errors = sum(diagnostic.level is Level.ERROR for diagnostic in diagnostics)
    yield f"It has {_counted(errors, 'error')}, and cannot run." if errors else "It has no errors."
    if waived := dict.fromkeys(code(diagnostic.rule) for diagnostic in diagnostics if diagnostic.level is Level.WAIVED):
        yield f"It waives {join_words(waived)}."
    if design.dropped_paths:
        yield "The parts that could not be loaded are omitted below."


def _capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}s" if count > 1 else f"{count} {noun}"


def _describe_diagnostic(diagnostic: Diagnostic) -> str:
    place = f" at {code(f'{diagnostic.file}:{diagnostic.line}')}" if diagnostic.file else ""
    message = diagnostic.message.replace("\n", "; ")
    help = "" if diagnostic.level is Level.WAIVED else f" Help: {diagnostic.help}"
    return f"{_capitalize(diagnostic.level)} {code(diagnostic.rule)}{place}: {message}.{help}"


def _describe_condition(condition: Condition, parenthesize: bool = False) -> str:
    if not isinstance(condition, Comparison):
        parts = (_describe_condition(part, part.operator != condition.operator) for part in condition.parts)
        text = f", {condition.operator} ".join(parts)
        return f"({text})" if parenthesize else text
    (name, set_expr, argument), relation, bound = condition
    argument = argument.args[0] if argument and argument.kind == "keyword" else argument
    subject = _MEASURES.get(name, f"the {name.replace('_', ' ')} of {{}}").format(code(set_expr), code(argument))
    is_share = PROPERTIES[name].high == 1 and subject.startswith("the share")
    return f"{subject} is {_RELATIONS[relation]} {f'{100 * bound:.10g}%' if is_share else f'{bound:,.12g}'}"


def _describe_design(design: Design) -> Iterator[str]:
    """Yield the section "What it does". A part that failed to load is omitted, because its default would mislead."""
    spec = design.spec
    if design.intact(("records",)):
        yield " ".join([_describe_records(design), *_describe_selection(spec.records or Records())])
    if spec.model and design.intact(("model",)):
        yield _describe_model(spec.model) + (f" Its prompt is {code(spec.model.prompt)}." if spec.model.prompt else "")
    if design.intact(("units",)):
        yield _describe_units(design)
    yield from (_describe_domain(name, spec.domains[name]) for name in spec.domains if design.intact(("domains", name)))
    yield from (_describe_set(design, name) for name in design.sets if design.intact(("attributions", name)))


def _describe_records(design: Design) -> str:
    records = design.spec.records
    if records and records.path:
        return f"The records are in {code(records.path)}."
    if design.probed_domain:
        prefix, continuation = (records.prefix, records.continuation) if records else (None, None)
        start = f"its prefix of {_counted(prefix, 'word')}" if prefix else "its prefix"
        rest = f"the rest, up to {_counted(continuation, 'word')}," if continuation else "the rest"
        output = "the model continues it" if design.generates_probe_outputs else f"{rest} is the output"
        return f"Each source of {code(design.probed_domain)} becomes a record: {start} is the input, and {output}."
    return "The caller supplies the records."


def _describe_selection(records: Records) -> Iterator[str]:
    if records.layout:
        yield f"They are traces in the layout {code(records.layout)}, and only the final answer of each is tested."
    if records.group_by:
        yield f"The rows with the same {code(records.group_by)} make one record."
    if records.where:
        yield f"Only the records that meet {code(records.where)} are tested."


def _describe_model(model: Model) -> str:
    url = f" at {code(model.endpoint.url)}" if model.endpoint else ""
    name = model.name or (model.endpoint and model.endpoint.model)
    if not (recipe := model.training):
        return f"The model is {code(name) if name else 'the one'}{url}." if name or url else "No model is named."
    length = _counted(recipe.max_steps, "step") if recipe.max_steps else _counted(recipe.epochs, "epoch")
    rate = recipe.learning_rate or LEARNING_RATE
    how = f"for {length} at a learning rate of {rate:g}{' with LoRA' if recipe.lora else ''}"
    if recipe.command:
        how = f"by running the command {code(' '.join(recipe.command))}"
    trained = f"{code(recipe.base)}, trained on {code(recipe.data)} {how}"
    return f"The model is {code(name)}{url}. Its recipe is {trained}." if name else f"The model is {trained}."


def _describe_units(design: Design) -> str:
    units = design.spec.units
    text = {
        "output": "Each whole output is a unit.",
        "window": f"Each window of {units.window_size} words is a unit, with a stride of {units.window_stride}.",
        "given": f"Each record lists its units in {code(units.field or 'units')}.",
    }.get(units.kind, f"Each {units.kind} of an output is a unit.")
    rewriter = units.model or units.endpoint
    return f"{text} {code(rewriter)} rewrites each claim to be self-contained." if rewriter else text


def _describe_domain(name: str, domain: Domain) -> str:
    location = code(domain.path) if domain.path else f"each record's {code(domain.field)}"
    details = [
        domain.trusted and "trusted",
        domain.fields.text and f"read from {code(domain.fields.text)}",
        domain.split and f"split into {domain.split.kind}s",
        domain.where and f"filtered by {code(domain.where)}",
        domain.as_of and f"excluded if their {code(domain.as_of)} is after the record's time",
        domain.group_by and f"grouped by {code(domain.group_by)}",
        domain.references and f"numbered as in the record's {code(domain.references)}",
    ]
    phrases = [detail for detail in details if isinstance(detail, str) and detail]
    text = f"{code(name)} contains {_DOMAIN_KINDS[domain.kind]}, from {location}."
    return f"{text} Its sources are {join_words(phrases)}." if phrases else text


def _describe_set(design: Design, name: str) -> str:
    named_set = design.sets[name]
    if isinstance(named_set, CombinedSet):
        expr = named_set.expression
        pairs = _SET_OPERATORS[expr.kind].format(*map(code, expr.args)) if expr.args else f"the pairs of {code(expr)}"
        text = f"{code(name)} contains {pairs}."
    else:
        scope, evaluator = named_set.scope, named_set.evaluator
        start = "pairs each unit with the sources of" if isinstance(scope, str) else "starts from the pairs of"
        steps = ", ".join([f"{start} {code(scope)}", *map(_describe_ranking, named_set.rankings)])
        text = f"{code(name)} {steps}, and accepts a pair if {_describe_scorer(evaluator)}."
    oracle_entry, oracle = design.spec.attributions[name].oracle, named_set.facts.oracle
    if oracle_entry and oracle:
        sample = f", on a sample of about {oracle_entry.sample}" if oracle_entry.sample else ""
        text += f" A pair counts as correct if {_describe_scorer(oracle)}{sample}."
    return text


def _describe_ranking(ranking: RankingStage) -> str:
    function = code(ranking.function)
    if not ranking.narrows:
        return f"ranks them by {function}"
    if not ranking.top:
        return f"keeps those whose {function} is at least {ranking.min:g}"
    minimum = f" that score at least {ranking.min:g}" if ranking.min else ""
    return f"keeps each unit's top {ranking.top} by {function}{minimum}"


def _describe_scorer(use: ScorerUse) -> str:
    options = [
        code(f"{key}: {str(value).lower() if isinstance(value, bool) else value}")
        for key, value in use.options.items()
        if not use.is_default(key)
    ]
    score = "1" if use.declaration.binary and use.cutoff == 1 else f"{use.cutoff:.4g} or higher"
    return f"{code(use.name)}{f' (with {join_words(options)})' if options else ''} scores it {score}"


def _need_row(design: Design, need: Need, diagnostics: Sequence[Diagnostic]) -> tuple[str, ...]:
    """Return a row of "What the use case needs". A need is met if the spec provides for it and its rule is silent."""
    provided = _provided_for(design, need)
    violations = [diagnostic for diagnostic in diagnostics if diagnostic.rule == need.rule]
    if need.key in BOUND_KINDS:
        # One rule reports all missing bounds, and only the reason in its message tells them apart.
        violations = [diagnostic for diagnostic in violations if need.why in diagnostic.message]
    if violations:
        met = "waived" if violations[0].level is Level.WAIVED else "no"
    else:
        met = "unknown" if not design.intact(*RULES[need.rule].relies_on) else "yes" if provided else "no"
    return met, need.what, need.why, join_words(provided) if provided else "nothing"


def _provided_for(design: Design, need: Need) -> list[str]:
    """Return the sets, domains or requirements with which the spec addresses a need."""
    case = design.use_case
    if need.key in case.needs:
        return [
            f"{code(judged.name)} ({code(judged.evaluator.name)} over {join_words(map(code, judged.facts.domains))})"
            for judged in sets_for_need(design, need.key)
            if design.trained_on(judged.facts) or not (case.training and need.key == "contributive")
        ]
    if need.key == "joined":
        joined = (expr for expr, facts in design.facts.items() if case.needs.keys() <= facts.traits)
        return [code(expr) for expr in joined if design.trained_on(design.facts[expr])]
    if need.key == "harm":
        return [code(requirement.text) for requirement in closing_requirements(design)]
    if need.key == "trusted":
        domains = (name for key in case.needs for judged in sets_for_need(design, key) for name in judged.facts.domains)
        return [code(name) for name in dict.fromkeys(domains) if design.spec.domains[name].trusted]
    contributive = {expr: facts for expr, facts in design.facts.items() if "contributive" in facts.traits}
    requirements = dict.fromkeys(
        code(requirement.text)
        for measure, requirement in design.measures
        if measure.set in contributive and measure.property in BOUND_KINDS[need.key].properties
    )
    reasons = {"recall": "recall 1, as {} is measured and unfiltered", "instability": "no seed affects {}"}
    exempt = (expr for expr in contributive if needs_no_bound(design, expr, need.key))
    return list(requirements) or [reasons[need.key].format(code(expr)) for expr in exempt]


def _limitations(design: Design) -> Iterator[str]:
    """Yield the questions that no run of this design answers, each with the reason."""
    traits = {trait for judged in design.judged for trait in judged.facts.traits}
    domains, model = design.spec.domains, design.spec.model
    contributive = [judged for judged in design.judged if "contributive" in judged.facts.traits]
    scored_kinds = {domains[name].kind for judged in contributive for name in judged.facts.domains}
    if not design.requirements:
        yield "Whether the result is good enough: nothing is required."
    if not scored_kinds:
        yield "Why the model said it: no set is contributive, and a source that agrees may not be the cause."
    elif scored_kinds == {"context"}:
        yield "What the model learned in training: only its context is scored."
    elif "training" not in scored_kinds:
        yield "What the base model learned in pretraining: only fine-tuning data is scored."
    if scored_kinds - {"context"} and model and model.training and not (model.name or model.endpoint):
        yield "Anything about deployed weights: the audited model is the one that the recipe trains."
    if "corroborative" not in traits:
        yield "Whether an output is true: no set is corroborative, and a source can cause a false statement."
    supporting = [
        judged
        for judged in design.judged
        if "supports" in judged.evaluator.traits and "exact_match" not in judged.evaluator.traits
    ]
    if supporting and "refutes" not in traits:
        yield "Whether a statement with no source is false: no set looks for contradiction."
    searched = dict.fromkeys(name for judged in supporting for name in judged.facts.domains)
    if untrusted := [code(name) for name in searched if not domains[name].trusted]:
        yield f"Whether a supported statement is true: the spec does not mark {join_words(untrusted, 'or')} as trusted."
    for judged in design.judged:
        yield from _set_limitations(design, judged)
    if design.has_tested_bound and not guarantees(design, Comparison(TESTED, ">=", MIN_TESTED)):
        yield f"Anything about records with no text or no sources: the bound on `tested` is below {MIN_TESTED}."
    if design.skips:
        yield "Anything about text that makes no claim, such as code and questions: it is skipped."
    yield "How the result generalises: each property is measured only on the records of the run."


def _set_limitations(design: Design, judged: JudgedSet) -> Iterator[str]:
    def is_bounded(relation: str, bound: float, *properties: str) -> bool:
        """Return whether the requirements bound one of the properties, for this set or a set derived from it."""
        return any(
            guarantees(design, Comparison(measure, relation, bound))
            for measure, _ in design.measures
            if measure.property in properties and measure.set and judged.name in design.facts[measure.set].reads
        )

    name, use, traits = code(judged.name), judged.evaluator, judged.evaluator.declaration.traits
    if judged.facts.filtered and not is_bounded(">", 0, "recall"):
        how = "by word overlap, which misses paraphrases" if judged.facts.word_filter else "before it evaluates"
        yield f"How many sources {name} misses: it filters {how}, and no requirement bounds its recall."
    if "exact_match" in traits:
        nearly = "nearly " if "approximate" in traits else ""
        yield f"Whether a source was paraphrased: {name} contains only {nearly}verbatim matches."
        if nearly:
            yield f"Whether a source supports a unit: a match in {name} may differ in a number or a negation."
        if use.audits_privacy:
            yield f"Whether other text was reproduced: {name} looks only for {code(use.options['secret'])}."
        elif design.spec.units.kind != "window":
            yield f"Whether part of a unit was copied: {name} matches only whole units, which are not windows."
    elif "membership" in traits:
        yield f"Whether a source outside {name} left no trace: {code(use.name)} is one attack, and can miss one."
        yield f"Whether the model will write a source of {name}: {code(use.name)} reads no output."
    elif "cited" in traits:
        if not is_bounded(">", 0, "precision", "valid_coverage", "citation_precision", "citation_recall"):
            yield f"Whether a cited source supports its statement: {name} reads only the citation markers."
    elif use.declaration.family == "corroborative":
        if "table" not in traits and not is_bounded(">", 0, "precision", "valid_coverage"):
            yield f"How often {code(use.name)} is wrong in {name}: no requirement bounds its precision."
    elif use.declaration.family == "contributive":
        if use.declaration.cost != "intervention":
            yield f"How large a source's effect is in {name}, or if it has any: {code(use.name)} only ranks sources."
        else:
            if use.options.get("remove") == "candidates":
                yield f"Which source of {name} had the effect: all candidates are removed at once."
            elif not use.measured:
                yield f"The true effect of removing one source: the scores of {name} are estimated."
            yield f"Whether a source has an effect below {use.cutoff:.3g}: that is the cutoff of {name}."
        if use.options.get("remove") == "source":
            yield f"The effect of a duplicated source: {name} removes one copy at a time, so the others hide it."
        if use.options.get("remove") == "domain":
            yield f"Which source of {name} had the effect: the whole domain is removed at once."
        if design.trained_on(judged.facts) and not is_bounded("<", 1, "instability", "share_instability"):
            yield f"Whether {name} would be the same with another seed: no requirement bounds its instability."
