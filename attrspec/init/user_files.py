"""Writes a spec for the user's own records and sources, from the template spec.yaml.jinja."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from jinja2 import Environment, StrictUndefined

from attrspec.claims.citations.resolving import citable_in
from attrspec.data.domains import Domains
from attrspec.data.record_input import RecordInput
from attrspec.diagnostics import Level, format_names, suggestion
from attrspec.errors import RunError, SpecError
from attrspec.files.listing import require_outside
from attrspec.init.columns import ROLES
from attrspec.init.fine_tune import FineTune, base_in_config, read_fine_tune
from attrspec.init.mapping import ColumnMapper
from attrspec.init.starter import Starter, model_in_spec, path_in_spec, paths_to_allow, yaml_scalar
from attrspec.models.checkpoints import find_checkpoint
from attrspec.rules import run_rules
from attrspec.spec.design import Design
from attrspec.spec.loading import load_draft
from attrspec.spec.resolution import resolve
from attrspec.spec.use_cases import UseCase, is_use_case_path
from attrspec.spec.values import ModelName
from attrspec.syntax.expressions import format_field, quote
from attrspec.syntax.files import parse_document
from attrspec.syntax.tree import SpecFile

_SPEC_FILE = "spec.yaml"


class InitOptions(NamedTuple):
    """The options of `init`."""

    records: str | None
    sources: str | None
    model: str | None
    """The model under audit."""
    base: str | None
    """The model that its fine-tuning started from."""
    erased: str | None
    """A file of rows or ids, or `COLUMN=VALUE`."""
    fields: Mapping[str, str]
    """The column of each role. An empty name means that no column plays the role."""
    recipe: str | None = None
    """A file with the fine-tuning's settings."""
    command: str | None = None
    """The user's own trainer."""

    @property
    def describes_training(self) -> bool:
        return bool(self.recipe or self.command)


def from_user_files(use_case: UseCase, folder: Path, options: InitOptions) -> Starter:
    """Return a spec for the files. Raise RunError if an input is missing or ambiguous, or a run could not read it."""
    _require_options(use_case, options)
    base = _base_model(use_case, options)
    for data in filter(None, (options.records, options.sources)):
        require_outside(folder / _SPEC_FILE, Path(data), "give `init` a DIR outside it")
    mapper = _map_columns(use_case, options)
    where = None
    if options.erased and "=" in options.erased and not Path(options.erased).exists():
        column, _, value = options.erased.partition("=")
        where = f"{format_field(('source', column))} == {quote(value)}"
        mapper.mark_used(column)

    def spec_text(spec_folder: Path, recipe: Mapping[str, Any]) -> str:
        paths = {"records": options.records, "sources": options.sources, "erased": options.erased}
        return _render(
            use_case,
            mapper.chosen,
            **{name: path and path_in_spec(spec_folder, path) for name, path in paths.items()},
            model=options.model and model_in_spec(spec_folder, options.model),
            base=base and model_in_spec(spec_folder, base, "--base"),
            command=options.command,
            recipe=yaml.safe_dump(recipe, sort_keys=False).strip(),
            use_case_name=_use_case_path(spec_folder, use_case.name)
            if is_use_case_path(use_case.name)
            else use_case.name,
            name=Path(use_case.name).stem.replace("_", "-"),
            ranks_only=_ranks_only(use_case),
            erased_where=where,
            kind=_domain_kind(use_case, has_context="context" in mapper.chosen),
            long_sources=mapper.has_long_sources,
            cites=mapper.has_citations,
            nearly_always_cites=mapper.nearly_always_cites,
            layout=mapper.layout and mapper.layout.name,
            unanswered=mapper.has_unanswered_traces,
        )

    notes = [f"not used in {place}: {format_names(names)}" for place, names in mapper.unused_columns() if names]
    if mapper.layout:
        notes.append(f"the records are traces in the layout `{mapper.layout.name}`")
    if options.records and "output" not in mapper.chosen:
        notes.append("the model writes the outputs")
    erased_file = None if where else options.erased
    team_file = use_case.name if is_use_case_path(use_case.name) else None
    files = list(filter(None, (options.records, options.sources, erased_file, team_file)))
    allow_paths, fine_tune = paths_to_allow(Path(_SPEC_FILE), files), FineTune({}, [])
    if base:
        # Some hyperparameters depend on the rows, which a spec without them can already read.
        rows = Domains(_checked(spec_text(Path(), {"loss_on": "all"}), allow_paths).spec, {}).open("sources").shared
        sources = rows.in_order if rows else ()
        fine_tune = read_fine_tune(options.model, options.recipe, base, sources, has_command=bool(options.command))
    notes += [*_count_data(_checked(spec_text(Path(), fine_tune.recipe), allow_paths)), *fine_tune.notes]
    if mapper.has_citations and mapper.cites_by_number and not mapper.chosen.keys() & {"references", "context"}:
        notes.append("the outputs cite by number; if a column lists what [1] is, give `--field references=COLUMN`")
    if base and not options.model:
        notes.append("the recipe's own model is audited; add your fine-tune as `model.name` to audit that")
    if options.command and (left_behind := _left_behind(options.command, folder)):
        notes.append(
            f"the command runs in `{folder}`, and will not find {format_names(left_behind)} there: "
            "correct its paths, and those in the files that it reads"
        )
    if use_case.trusted:
        notes.append("the sources are marked `trusted`, which says that you vouch for them")
    return Starter(
        files={_SPEC_FILE: spec_text(folder, fine_tune.recipe).encode()},
        columns={role: column for role, column in mapper.chosen.items() if not (mapper.layout and role == "output")},
        notes=notes,
        allow_paths=paths_to_allow(folder / _SPEC_FILE, files, options.model, base),
    )


def _left_behind(command: str, spec_folder: Path) -> list[str]:
    """Return the command's words that name a file in the working folder, but none in the spec's folder."""
    paths = (word.rpartition("=")[2] for word in shlex.split(command))
    # Unlike `Path.is_file`, this accepts a word that is too long for a name.
    files = filter(os.path.isfile, paths)
    return [file for file in files if not (spec_folder / file).resolve().is_file()]


def _use_case_path(spec_folder: Path, name: str) -> str:
    """Return the path of a team's use case, written so that it cannot be mistaken for a built-in name."""
    path = path_in_spec(spec_folder, name)
    return path if is_use_case_path(path) else f"./{path}"


def _require_options(use_case: UseCase, options: InitOptions) -> None:
    def require(condition: object, what: str, help: str) -> None:
        if not condition:
            raise RunError(None, f"{use_case.title} needs {what}", help)

    if unknown := [role for role in options.fields if role not in ROLES]:
        raise RunError("--field", f"unknown role `{unknown[0]}`", suggestion(unknown[0], ROLES))
    if options.erased and not use_case.erases:
        raise RunError("--erased", f"{use_case.title} erases nothing", "leave the option out")
    if use_case.training or "exact_match" in use_case.needs:
        require(options.sources, "the data that the model was trained on", "give `--sources PATH`")
    if "contributive" in use_case.needs and not _retrains(use_case):
        require(
            options.model, "the model that wrote the outputs", "give `--model NAME`: a Hugging Face name, or a folder"
        )
    if use_case.erases:
        require(options.erased, "the rows that were erased", "give `--erased COLUMN=VALUE`, or a file of their ids")
    elif "exact_match" in use_case.needs:
        require(
            options.records or options.model or _retrains(use_case),
            "outputs",
            "give `--records FILE`, or `--model NAME` to write them",
        )
    else:
        require(options.records, "records", "give `--records FILE`")


def _base_model(use_case: UseCase, options: InitOptions) -> str | None:
    """Return the model that the recipe starts from: `--base`, or else the base of `--model` or of `--recipe`."""
    if not (_retrains(use_case) or (_ranks_only(use_case) and options.describes_training)):
        if option := next((name for name in ("base", "recipe", "command") if getattr(options, name)), None):
            help = "leave the option out" + (", or add `--recipe` or `--command`" if _ranks_only(use_case) else "")
            raise RunError(f"--{option}", f"the spec for {use_case.title} trains nothing", help)
        return None
    model, base = (
        find_checkpoint(ModelName.parse(name, Path()), option)[0] if name else None
        for option, name in (("--model", options.model), ("--base", options.base))
    )
    if base and base.base:
        raise RunError("--base", "this is an adapter, not a base model", "give it as `--model`, and leave `--base` out")
    if base and model and base.revision == model.revision:
        help = "`--base` is the checkpoint from before the fine-tuning, which never saw the sources"
        raise RunError("--base", "this is the same model as `--model`", help)
    if options.base:
        return options.base
    if model and model.base:
        is_folder = Path(model.base.location).is_dir()
        return os.path.relpath(model.base.location) if is_folder else f"{model.base.location}@{model.base.revision}"
    if options.recipe and (name := base_in_config(options.recipe)):
        return name
    help = "give it as `--base NAME`; `--model` is the fine-tune to audit, and may be left out"
    raise RunError(None, f"{use_case.title} needs the model that the training started from", help)


def _retrains(use_case: UseCase) -> bool:
    return use_case.training and not _ranks_only(use_case)


def _ranks_only(use_case: UseCase) -> bool:
    """Return whether the spec only ranks sources by influence, unless it is given a recipe to confirm them with."""
    return use_case.finding in ("suspect_sources", "behaviour_suspects")


def _map_columns(use_case: UseCase, options: InitOptions) -> ColumnMapper:
    """Find the column of each role that the use case needs."""
    mapper = ColumnMapper(options.fields)
    if options.records:
        has_model = bool(options.model or options.base or options.describes_training)
        mapper.map_records(options.records, has_model, has_sources=bool(options.sources))
    if options.sources:
        mapper.map_sources(options.sources, is_training_data=_domain_kind(use_case, has_context=True) != "external")
    if options.records and use_case.finding == "cited_answers":
        mapper.map_citations()
    # Without a column of references, a citation such as [1] may refer to the record's own sources.
    cites_context = mapper.has_citations and mapper.cites_by_number and "references" not in mapper.chosen
    if not options.sources or cites_context or ("contributive" in use_case.needs and not use_case.training):
        mapper.map_context(required=not options.sources)
    if options.sources and "future-evidence" in use_case.rules:
        mapper.map_dates()
    if _ranks_only(use_case):
        mapper.map_expected_output()
    if use_case.finding == "author_shares":
        mapper.map_authors_and_weights()
    if options.records and "output" not in mapper.chosen:
        mapper.require_no_output()
    elif options.records and options.model and "contributive" not in use_case.needs:
        message = f"the records have their outputs in `{mapper.chosen['output']}`, so this spec needs no model"
        raise RunError("--model", message, "leave the option out, or have it write them with `--field output=`")
    if unused_roles := [role for role, column in options.fields.items() if column and role not in mapper.chosen]:
        raise RunError("--field", f"this spec has no use for `{unused_roles[0]}`", "leave it out")
    return mapper


def _domain_kind(use_case: UseCase, has_context: bool) -> str:
    """Return the kind of the domain that `--sources` becomes."""
    if use_case.training:
        return "finetuning"
    if "exact_match" in use_case.needs:
        return "training"
    return "context" if "contributive" in use_case.needs and not has_context else "external"


def _checked(text: str, allow_paths: list[Path]) -> Design:
    design, faults = resolve(load_draft(parse_document(SpecFile(Path(_SPEC_FILE), text)), allow_paths=allow_paths))
    if errors := [diagnostic for diagnostic in run_rules(design, faults) if diagnostic.level is Level.ERROR]:
        raise SpecError(errors)
    return design


def _count_data(design: Design) -> list[str]:
    """Read the spec's data as a run would, and return a note with the numbers of records and sources."""
    domains = Domains(design.spec, {})
    opened = {name: domains.open(name) for name in design.spec.domains}
    counts = {name: len(domain.shared.rows) for name, domain in opened.items() if domain.shared}
    if counts.get("erased") == 0:
        raise RunError("--erased", "this matches no row of the sources", "check the value's spelling")
    records, inputs = 0, RecordInput(design, domains, None)
    for record in inputs:
        records += 1
        for name, domain in opened.items():
            if domain.domain.references:
                citable_in(domain, record, domain.view(record))
            if domain.domain.field:
                counts[name] = counts.get(name, 0) + len(domain.view(record).rows)
    totals = [f"records read: {records:,}", *(f"rows in `{name}`: {count:,}" for name, count in counts.items())]
    return [*inputs.selection.notes, ", ".join(totals)]


def _render(use_case: UseCase, columns: Mapping[str, str], **values: Any) -> str:
    def fields(*roles: str) -> dict[str, str]:
        """Return a `fields` mapping. It omits a source's default names, as naming a field requires it in every row."""
        keys = ((role, role.rpartition(".")[2]) for role in roles if role in columns)
        return {key: columns[role] for role, key in keys if role == key or columns[role] != key}

    def why(need: str) -> str:
        """Return the use case's reason for one of its needs, as a sentence."""
        reason = _single_line(use_case.needs.get(need, ""))
        return reason and f"{reason[0].upper()}{reason[1:]}."

    environment = Environment(trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    environment.filters |= {"text": yaml_scalar, "flow": _flow_mapping, "line": _single_line}
    template = environment.from_string(Path(__file__).with_name("spec.yaml.jinja").read_text("utf-8"))
    return template.render(values, use_case=use_case, needs=use_case.needs, columns=columns, fields=fields, why=why)


def _single_line(text: str) -> str:
    """Return the text on one line, so that a team's use case cannot break out of a YAML comment."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def _flow_mapping(mapping: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{key}: {yaml_scalar(value)}" for key, value in mapping.items()) + "}"
