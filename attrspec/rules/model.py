"""Rules for the models that a spec names, and for those that its scorers need."""

import re
from collections.abc import Iterator

from attrspec.diagnostics import Level
from attrspec.rules.registry import rule
from attrspec.spec.design import Design, ScorerUse
from attrspec.spec.model import ALPACA_PROMPT
from attrspec.spec.origin import Violation
from attrspec.spec.values import ModelName
from attrspec.syntax.tree import KeyPath

# A name on the hub has no `:`. Other hosted models are known by their provider or their family.
_HOSTED = re.compile(
    r"[^@]*:|(anthropic|azure|bedrock|gemini|ollama|openrouter|vertex_ai)/|(openai/|google/|mistral/)?"
    r"((?i:gpt-?[3-9]|chatgpt|claude|gemini|grok)|o\d(-|$)|deepseek-(chat|reasoner)|text-embedding-|[\w.-]+-latest$)"
)


@rule("needs-model", Level.ERROR, waivable=False, relies_on=(("model",),))
def needs_model(design: Design) -> Iterator[Violation]:
    """The spec lacks a model that it needs. Retraining needs the training recipe. A loss or a gradient needs weights,
    which an endpoint does not give. A `judge` needs its own model, and a prompt with the source and the claim. A hosted
    model, such as `gpt-4o`, needs an `endpoint`."""
    spec, model = design.spec, design.spec.model
    has_recipe = bool(model and model.training)
    is_hosted = bool(model and model.name and _is_hosted(design, ("model", "name"), model.name))
    has_weights = has_recipe or bool(model and model.has_named_weights and not is_hosted)
    can_generate = has_weights or bool(model and model.endpoint)
    for path, name, takes_endpoint in _local_models(design):
        # The model under audit is never called if the records have outputs and no scorer needs it.
        if path != ("model", "name") and _is_hosted(design, path, name):
            yield _missing_endpoint(path, name, takes_endpoint)
    if spec.records and spec.records.from_ in spec.domains and not can_generate:
        message = "records that are made from a domain need a model to continue them"
        help = "give `model` an `endpoint`" if is_hosted else "add `model: {name: ORG/MODEL}`"
        yield Violation(("records", "from"), message, help)
    for use in design.scorers:
        if design.intact(use.path):
            yield from _check_judge(use)
        needs = use.declaration.needs
        scores_context = needs and any(spec.domains[name].kind == "context" for name in use.domains)
        if (
            scores_context
            and model
            and model.prompt
            and model.prompt != ALPACA_PROMPT
            and "{context}" not in model.prompt
        ):
            message = f"the prompt has no `{{context}}`\nthe model would never see the sources that `{use.name}` scores"
            yield Violation(("model", "prompt"), message, "put `{context}` where the sources go")
        trained_on = [name for name in use.domains if spec.domains[name].trained_on]
        if use.declaration.cost == "intervention" and trained_on:
            if not has_recipe:
                message = f"`{use.name}` over `{trained_on[0]}` needs the training recipe\nit retrains the model"
                help = f"add `model: {{training: {{base: ORG/MODEL, data: {trained_on[0]}}}}}`, or use `influence`"
                if model and model.references:
                    message = f"`{use.name}` needs `model.training` beside `references`\nit reads the base and the rows"
                    help = "add `training: {base: ORG/MODEL, data: DOMAIN}`, whose domain has all rows, erased or not"
                yield Violation(use.path, message, help, word=use.name)
        elif needs == "weights" and not has_weights:
            why = "\nan endpoint gives only text" if can_generate or is_hosted else ""
            help = "add `model: {name: ORG/MODEL}`, a hub name or a folder"
            yield Violation(use.path, f"`{use.name}` needs the model's weights{why}", help, word=use.name)
        elif needs == "text" and not can_generate:
            help = "give `model` an `endpoint`" if is_hosted else "add `model` with a `name` or an `endpoint`"
            yield Violation(use.path, f"`{use.name}` needs a model to regenerate the output", help, word=use.name)


@rule("unusable-training", Level.ERROR, waivable=False, relies_on=(("model",),))
def unusable_training(design: Design) -> Iterator[Violation]:
    """The design cannot use the trainer or the checkpoints that `model` names. A `command` gets whole rows of a file,
    and `metagradient` cannot differentiate through it. `references` and `original` serve only an erasure check, which
    needs two references to estimate the noise."""
    if not (model := design.spec.model):
        return
    for key in ("references", "original"):
        if getattr(model, key) and not design.use_case.erases:
            help = f"remove `{key}`, or use `gdpr_compliance`"
            yield Violation(("model", key), f"`{key}` applies only to an erasure check", help, at_key=True)
    if len(model.references) == 1 and design.use_case.erases:
        message = "one reference is not enough\nthe noise is estimated from the differences between references"
        yield Violation(("model", "references"), message, "add one that was trained with another seed", at_key=True)
    if not (model.training and model.training.command):
        return
    name = model.training.data
    for key in ("split", "group_by"):
        if getattr(design.spec.domains.get(name), key, None):
            message = f"the command needs the rows of `{name}` as they are in their file"
            yield Violation(("domains", name, key), message, f"remove `{key}`", at_key=True)
    for use in design.scorers:
        if use.options.get("method") == "metagradient":
            message = "`metagradient` cannot differentiate through a `command`"
            yield Violation((*use.path, "method"), message, "use `leave_out`, or the built-in trainer")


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
    """A hub model has no revision, so its weights can change while the spec stays the same. Or the model under audit is
    a hosted one with no `endpoint`, so it cannot generate a missing output."""
    for path, text, takes_endpoint in _local_models(design):
        name = ModelName.parse(text, design.spec.origin.folder(path))
        if _is_hosted(design, path, text):
            if path == ("model", "name"):
                yield _missing_endpoint(path, text, takes_endpoint)
        elif not name.folder and name.revision in (None, "main"):
            message = f"`{text}` is not pinned\nits weights can change with no change to this spec"
            help = f"write `{name.repository}@COMMIT` for a model on the Hugging Face hub, or `./{text}` for a folder"
            if takes_endpoint:
                help += ", or add the `endpoint` of the server that hosts it"
            yield Violation(path, message, help, word=name.repository)


def _local_models(design: Design) -> Iterator[tuple[KeyPath, str, bool]]:
    """Yield the key and the name of each model that has no endpoint, and whether it could have one."""
    model, units = design.spec.model, design.spec.units
    names: list[tuple[KeyPath, str | None, bool]] = [
        (("units", "model"), None if units.endpoint else units.model, True)
    ]
    if model:
        names.append((("model", "name"), None if model.endpoint else model.name, True))
        names.append((("model", "training", "base"), model.training.base if model.training else None, False))
        names.append((("model", "original"), model.original, False))
        names += [(("model", "references", index), name, False) for index, name in enumerate(model.references)]
    names += [
        ((*use.path, key), use.options[key], "endpoint" in use.options)
        for use in design.scorers
        for key, option in use.declaration.options.items()
        if option.type == "model" and not use.options.get("endpoint")
    ]
    for path, name, takes_endpoint in names:
        if name and design.intact((*path[:-1], "endpoint")):
            yield path, name, takes_endpoint


def _is_hosted(design: Design, path: KeyPath, name: str) -> bool:
    """Return whether the name is that of a model behind an API, and so neither on the hub nor a folder."""
    return bool(_HOSTED.match(name)) and not ModelName.parse(name, design.spec.origin.folder(path)).folder


def _missing_endpoint(path: KeyPath, name: str, takes_endpoint: bool) -> Violation:
    if not takes_endpoint:
        key = next(step for step in reversed(path) if isinstance(step, str))
        help = "name a model on the Hugging Face hub or a folder; to ask a hosted model, use the evaluator `judge`"
        return Violation(path, f"`{name}` is a hosted model\n`{key}` needs a model's weights", help)
    message = f"`{name}` is a hosted model, and has no `endpoint`\nthere are no weights to download"
    help = "add its OpenAI-compatible `endpoint`, such as `https://api.openai.com/v1`, and run with `--allow-host`"
    return Violation(path, message, help)
