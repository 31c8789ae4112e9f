"""What a design does, in sentences."""

from collections.abc import Iterator

from attrspec.review.explain.blocks import code, in_words
from attrspec.spec.design import CombinedSet, Comparison, Condition, Design, JudgedSet, Ranking, ScorerUse
from attrspec.spec.model import Domain, Model
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr

_KINDS = {
    "external": "sources that the model never saw",
    "training": "training data",
    "finetuning": "fine-tuning data",
    "context": "sources in the model's context",
}
_JOINS = {
    "and": "the pairs that are in both {} and {}",
    "or": "the pairs that are in {} or in {}",
    "-": "the pairs of {} that are not in {}",
    "unless": "the pairs of {} whose unit has no source in {}",
}
_BOUNDS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least", "==": "exactly", "!=": "anything but"}
_MEASURES = {
    "count": "the number of pairs in {}",
    "coverage": "the share of units with a source in {}",
    "valid_coverage": "the share of units with a source in {} that the oracle accepts",
    "precision": "the share of the pairs in {} that the oracle accepts",
    "recall": "the share of all right pairs that {} holds",
    "relevancy": "the share of the pairs in {} whose φ reaches {}",
    "instability": "the distance between reruns of {} under other seeds",
    "share_instability": "the change in the sources' shares of {} under other seeds",
    "inconsistency": "the distance between the sources in {} of records with one {}",
    "tested": "the share of records with both text to judge and sources to search",
    "seconds": "the work's time in seconds",
    "seconds_per_record": "the work's time in seconds a record",
    "peak_memory": "the most memory in use, in bytes,",
}


def workings(design: Design) -> Iterator[str]:
    """A part that a fault has cost is left out, for its default would mislead."""
    spec = design.spec
    if design.intact(("records",)):
        yield _records(design)
    if spec.model and design.intact(("model",)):
        yield _model(spec.model) + f" Its prompt is {code(spec.model.prompt)}." * bool(spec.model.prompt)
    if design.intact(("units",)):
        yield _units(design)
    yield from (_domain(name, own) for name, own in spec.domains.items() if design.intact(("domains", name)))
    yield from (_set(design, found) for name, found in design.sets.items() if design.intact(("attributions", name)))


def demand(condition: Condition, nested: bool = False) -> str:
    if not isinstance(condition, Comparison):
        text = f", {condition.operator} ".join(
            demand(part, getattr(part, "operator", "") != condition.operator) for part in condition.parts
        )
        return f"({text})" if nested else text
    (name, pairs, argument), relation, bound = condition
    argument = argument.args[0] if argument and argument.kind == "keyword" else argument
    subject = _MEASURES.get(name, f"the {name.replace('_', ' ')} of {{}}").format(code(pairs), code(argument))
    share = PROPERTIES[name].high == 1 and subject.startswith("the share")
    return f"{subject} is {_BOUNDS[relation]} {f'{100 * bound:.10g}%' if share else f'{bound:,.12g}'}"


def _records(design: Design) -> str:
    records = design.spec.records
    if records and records.path:
        return f"The records are in {code(records.path)}."
    if design.probed:
        prefix, continuation = (records.prefix, records.continuation) if records else (None, None)
        start = f"its start, of {_words(prefix)}," if prefix else "its start"
        rest = f"the rest, up to {_words(continuation)}," if continuation else "the rest"
        who = "the model continues it" if design.writes_probes else f"{rest} is the output"
        return f"Each source of {code(design.probed)} makes a record: {start} is the input, and {who}."
    return "The caller supplies the records."


def _words(count: int) -> str:
    return f"{count} word{'s' * (count > 1)}"


def _model(model: Model) -> str:
    at = f" at {code(model.endpoint.url)}" if model.endpoint else ""
    named = model.name or (model.endpoint and model.endpoint.model)
    if not (recipe := model.training):
        return f"The model is {code(named) if named else 'the one'}{at}." if named or at else "No model is named."
    epochs = f"{recipe.epochs} epoch{'s' * (recipe.epochs > 1)} at a learning rate of {recipe.learning_rate:g}"
    trained = f"{code(recipe.base)}, trained on {code(recipe.data)} for {epochs}{' with LoRA' * bool(recipe.lora)}"
    return f"The model is {code(named)}{at}. Its recipe is {trained}." if named else f"The model is {trained}."


def _units(design: Design) -> str:
    units = design.spec.units
    unit = {
        "output": "Each whole output is a unit.",
        "window": f"Each run of {units.window_size} words is a unit, at a stride of {units.window_stride}.",
        "given": f"Each record gives its units in {code(units.field or 'units')}.",
    }.get(units.kind, f"Each {units.kind} of an output is a unit.")
    reworder = units.model or units.endpoint
    return unit + f" {code(reworder)} rewords the claims." * bool(reworder)


def _domain(name: str, domain: Domain) -> str:
    place = code(domain.path) if domain.path else f"each record's {code(domain.field)}"
    steps = ["trusted"] * domain.trusted + [f"read from {code(domain.fields.text)}"] * bool(domain.fields.text)
    steps += [f"cut into {domain.split.kind}s"] if domain.split else []
    steps += [f"kept where {code(domain.where)}"] * bool(domain.where)
    steps += [f"left out if their {code(domain.as_of)} is after the record's time"] * bool(domain.as_of)
    steps += [f"grouped by {code(domain.group_by)}"] * bool(domain.group_by)
    steps += [f"numbered as in the record's {code(domain.references)}"] if domain.references else []
    return f"{code(name)} holds {_KINDS[domain.kind]}, from {place}." + (
        f" Its sources are {in_words(steps)}." if steps else ""
    )


def _set(design: Design, found: JudgedSet | CombinedSet) -> str:
    if isinstance(found, CombinedSet):
        text = f"{code(found.name)} holds {_pairs(found.expression)}."
    else:
        use = found.evaluator
        scope = f"each unit with the sources of {code(found.scope)}" if isinstance(found.scope, str) else ""
        start = f"pairs {scope}" if scope else f"starts from the pairs of {code(found.scope)}"
        steps = [start, *map(_ranking, found.rankings), f"holds the pairs that {_scorer(use)}"]
        text = f"{code(found.name)} {', '.join(steps[:-1])}, and {steps[-1]}."
    written, oracle = design.spec.attributions[found.name].oracle, found.facts.oracle
    if written and oracle:
        sample = f", on a sample of about {written.sample}" * bool(written.sample)
        text += f" A pair counts as right if {_scorer(oracle).replace(' scores ', ' scores it ', 1)}{sample}."
    return text


def _pairs(expr: Expr) -> str:
    return _JOINS[expr.kind].format(*map(code, expr.args)) if expr.args else f"the pairs of {code(expr)}"


def _ranking(ranking: Ranking) -> str:
    if not ranking.narrows:
        return f"ranks them by {code(ranking.function)}"
    least = f" that reach {ranking.min:g}" if ranking.min else ""
    which = f"each unit's best {ranking.top}" if ranking.top else "those"
    return f"keeps {which}{least} by {code(ranking.function)}"


def _scorer(use: ScorerUse) -> str:
    options = [
        code(f"{key}: {str(own).lower() if isinstance(own, bool) else own}")
        for key, own in use.options.items()
        if not use.is_default(key)
    ]
    least = "1" if use.declaration.binary and use.cutoff == 1 else f"at {use.cutoff:.4g} or more"
    return f"{code(use.name)}{f' (with {in_words(options)})' if options else ''} scores {least}"
