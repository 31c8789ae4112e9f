"""Rules for the models that a spec names, and for those that its scorers need."""

from collections.abc import Iterator

from attrspec.diagnostics import Level
from attrspec.rules.registry import rule
from attrspec.spec.design import Design, ScorerUse
from attrspec.spec.origin import Violation
from attrspec.spec.values import ModelName
from attrspec.syntax.tree import KeyPath


@rule("needs-model", Level.ERROR, waivable=False, relies_on=(("model",),))
def needs_model(design: Design) -> Iterator[Violation]:
    """The spec lacks a model that it needs. Retraining needs the training recipe. A loss or a gradient needs weights,
    which an endpoint does not give. A `judge` needs its own model, and a prompt with the source and the claim."""
    spec, model = design.spec, design.spec.model
    has_recipe = bool(model and model.training)
    has_weights = has_recipe or bool(model and model.has_named_weights)
    can_generate = has_weights or bool(model and model.endpoint)
    if spec.records and spec.records.from_ and not can_generate:
        message = "records that are made from a domain need a model to continue them"
        yield Violation(("records", "from"), message, "add `model: {name: ORG/MODEL}`")
    for use in design.scorers:
        if design.intact(use.path):
            yield from _check_judge(use)
        needs = use.declaration.needs
        scores_context = needs and any(spec.domains[name].kind == "context" for name in use.domains)
        if scores_context and model and model.prompt and "{context}" not in model.prompt:
            message = f"the prompt has no `{{context}}`\nthe model would never see the sources that `{use.name}` scores"
            yield Violation(("model", "prompt"), message, "put `{context}` where the sources go")
        trained_on = [name for name in use.domains if spec.domains[name].trained_on]
        if use.declaration.cost == "intervention" and trained_on:
            if not has_recipe:
                message = f"`{use.name}` over `{trained_on[0]}` needs the training recipe\nit retrains the model"
                help = f"add `model: {{training: {{base: ORG/MODEL, data: {trained_on[0]}}}}}`, or use `influence`"
                yield Violation(use.path, message, help, word=use.name)
        elif needs == "weights" and not has_weights:
            why = "\nan endpoint gives only text" if can_generate else ""
            help = "add `model: {name: ORG/MODEL}`, a hub name or a folder"
            yield Violation(use.path, f"`{use.name}` needs the model's weights{why}", help, word=use.name)
        elif needs == "text" and not can_generate:
            help = "add `model` with a `name` or an `endpoint`"
            yield Violation(use.path, f"`{use.name}` needs a model to regenerate the output", help, word=use.name)


def _check_judge(use: ScorerUse) -> Iterator[Violation]:
    """Check that a scorer that prompts an LLM names one, and that its prompt has every placeholder."""
    if "asks" in use.traits and not (use.options["model"] or use.options["endpoint"]):
        help = "give it `model` (a hub name or a folder), or `endpoint` and the server's `model`"
        yield Violation(use.path, f"`{use.name}` needs a model to ask\nit has no default", help, word=use.name)
    for key, option in use.declaration.options.items():
        for placeholder in option.placeholders:
            if use.options[key] and placeholder not in use.options[key]:
                message = f"the {use.name}'s {key} has no `{placeholder}`\nit would answer without seeing that text"
                yield Violation((*use.path, key), message, f"put `{placeholder}` where that text goes")


@rule("unpinned-model", Level.WARNING)
def unpinned_model(design: Design) -> Iterator[Violation]:
    """A hub model has no revision, so its weights can change while the spec stays the same."""
    model, units = design.spec.model, design.spec.units
    names: list[tuple[KeyPath, str | None]] = [(("units", "model"), None if units.endpoint else units.model)]
    if model:
        names.append((("model", "name"), None if model.endpoint else model.name))
        names.append((("model", "training", "base"), model.training.base if model.training else None))
    names += [
        ((*use.path, key), use.options[key])
        for use in design.scorers
        for key, option in use.declaration.options.items()
        if option.type == "model" and not use.options.get("endpoint")
    ]
    for path, text in names:
        name = ModelName.parse(text, design.spec.origin.folder(path)) if text else None
        if name and not name.folder and name.revision in (None, "main"):
            message = f"`{text}` is not pinned\nits weights can change with no change to this spec"
            yield Violation(path, message, f"write `{name.repository}@COMMIT`", word=name.repository)
