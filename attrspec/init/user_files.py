"""A spec for the user's own records and sources."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from attrspec.claims.citations.resolving import citable_in
from attrspec.data.domains import Domains
from attrspec.data.record_input import RecordInput
from attrspec.diagnostics import Level, listed, suggestion
from attrspec.errors import RunError, SpecError
from attrspec.files.data_file import require_outside
from attrspec.init.allowed_paths import paths_to_allow
from attrspec.init.mapping import Mapper
from attrspec.init.roles import ROLES
from attrspec.init.starter import Starter, model_from, seen_from
from attrspec.init.template import render
from attrspec.models.checkpoints import find_checkpoint
from attrspec.rules import review
from attrspec.spec.loading import draft_of
from attrspec.spec.model_names import ModelName
from attrspec.spec.resolution import resolve
from attrspec.spec.use_cases import UseCase, is_file_name
from attrspec.syntax.expressions import field_text, quote
from attrspec.syntax.files import parse_document
from attrspec.syntax.tree import SpecFile

SPEC = "spec.yaml"


class Given(NamedTuple):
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
    """The column of each role. An empty one means that none plays it."""


def from_own_files(use_case: UseCase, folder: Path, given: Given) -> Starter:
    """Raises RunError if something is missing or cannot be told, or if a run could not read the files."""
    _require_options(use_case, given)
    base = _base(use_case, given)
    for data in filter(None, (given.records, given.sources)):
        require_outside(folder / SPEC, Path(data), "give `init` a DIR outside it")
    mapper = _mapped(use_case, given)
    kind = _kind(use_case, has_context="context" in mapper.chosen)
    where = None
    if given.erased and "=" in given.erased and not Path(given.erased).exists():
        column, _, value = given.erased.partition("=")
        where = f"{field_text(('source', column))} == {quote(value)}"

    def text(home: Path) -> str:
        paths = {"records": given.records, "sources": given.sources, "erased": given.erased}
        return render(
            use_case,
            mapper.chosen,
            **{name: path and seen_from(home, path) for name, path in paths.items()},
            model=given.model and model_from(home, given.model),
            base=base and model_from(home, base, "--base"),
            use_case_name=_file_from(home, use_case.name) if is_file_name(use_case.name) else use_case.name,
            name=Path(use_case.name).stem.replace("_", "-"),
            ranks=_ranks(use_case),
            erased_where=where,
            kind=kind,
            long=mapper.long,
            cites=mapper.cites,
        )

    notes = [f"not used in {place}: {listed(names)}" for place, names in mapper.unused() if names]
    notes += ["the model writes the outputs"] * bool(given.records and "output" not in mapper.chosen)
    erased_file = None if where else given.erased
    team_file = use_case.name if is_file_name(use_case.name) else None
    files = list(filter(None, (given.records, given.sources, erased_file, team_file)))
    notes.append(_rehearse(text(Path()), paths_to_allow(Path(SPEC), files)))
    if base:
        notes.append("put your own recipe under `model.training`: its numbers are placeholders")
    if mapper.cites and mapper.numbers and not mapper.chosen.keys() & {"references", "context"}:
        notes.append("the outputs cite by number; if a column lists what [1] is, give `--field references=COLUMN`")
    if base and not given.model:
        notes.append("the recipe's own model is audited; add your fine-tune as `model.name` to audit that")
    if use_case.trusted:
        notes.append("the sources are marked `trusted`, which says that you vouch for them")
    return Starter(
        {SPEC: text(folder).encode()}, mapper.chosen, notes, paths_to_allow(folder / SPEC, files, given.model, base)
    )


def _file_from(home: Path, name: str) -> str:
    return own if is_file_name(own := seen_from(home, name)) else f"./{own}"


def _require_options(use_case: UseCase, given: Given) -> None:
    def require(met: object, what: str, help: str) -> None:
        if not met:
            raise RunError(None, f"{use_case.title} needs {what}", help)

    if unknown := [role for role in given.fields if role not in ROLES]:
        raise RunError("--field", f"unknown role `{unknown[0]}`", suggestion(unknown[0], ROLES))
    if given.erased and not use_case.erases:
        raise RunError("--erased", f"{use_case.title} erases nothing", "leave the option out")
    if use_case.training or "exact_match" in use_case.needs:
        require(given.sources, "the data that the model was trained on", "give `--sources PATH`")
    if "contributive" in use_case.needs and not _retrains(use_case):
        require(
            given.model, "the model that wrote the outputs", "give `--model NAME`: a Hugging Face name, or a folder"
        )
    if use_case.erases:
        require(given.erased, "the rows that were erased", "give `--erased COLUMN=VALUE`, or a file of their ids")
    elif "exact_match" in use_case.needs:
        require(
            given.records or given.model or _retrains(use_case),
            "outputs",
            "give `--records FILE`, or `--model NAME` to write them",
        )
    else:
        require(given.records, "records", "give `--records FILE`")


def _base(use_case: UseCase, given: Given) -> str | None:
    """Return the model that the recipe starts from: `--base`, or else the base of the adapter in `--model`."""
    if not _retrains(use_case):
        if given.base:
            raise RunError("--base", f"the design for {use_case.title} trains nothing", "leave the option out")
        return None
    model, base = (
        find_checkpoint(ModelName.parse(name, Path()), option)[0] if name else None
        for option, name in (("--model", given.model), ("--base", given.base))
    )
    if base and base.base:
        raise RunError("--base", "this is an adapter, not a base model", "give it as `--model`, and leave `--base` out")
    if base and model and base.revision == model.revision:
        help = "`--base` is the checkpoint from before the fine-tuning, which never saw the sources"
        raise RunError("--base", "this is the same model as `--model`", help)
    if given.base:
        return given.base
    if model and model.base:
        is_folder = Path(model.base.location).is_dir()
        return os.path.relpath(model.base.location) if is_folder else f"{model.base.location}@{model.base.revision}"
    help = "give it as `--base NAME`; `--model` is the fine-tune to audit, and may be left out"
    raise RunError(None, f"{use_case.title} needs the model that the training started from", help)


def _retrains(use_case: UseCase) -> bool:
    return use_case.training and not _ranks(use_case)


def _ranks(use_case: UseCase) -> bool:
    """Whether the fine-tune alone is enough, with no recipe."""
    return use_case.finding == "suspect_sources"


def _mapped(use_case: UseCase, given: Given) -> Mapper:
    mapper = Mapper(given.fields)
    if given.records:
        mapper.records(given.records, writes=bool(given.model or given.base))
    if given.sources:
        mapper.sources(given.sources, _kind(use_case, has_context=True) != "external")
    if given.records and use_case.finding == "cited_answers":
        mapper.citations()
    # The numbers may count texts that each record brings.
    counts_context = mapper.cites and mapper.numbers and "references" not in mapper.chosen
    if not given.sources or counts_context or ("contributive" in use_case.needs and not use_case.training):
        mapper.context(needed=not given.sources)
    if given.sources and "future-evidence" in use_case.rules:
        mapper.dates()
    if use_case.finding == "suspect_sources":
        mapper.expected()
    if use_case.finding == "author_shares":
        mapper.authors()
    if given.records and "output" not in mapper.chosen:
        mapper.require_no_output()
    elif given.records and given.model and "contributive" not in use_case.needs:
        message = f"the records have their outputs in `{mapper.chosen['output']}`, so this design needs no model"
        raise RunError("--model", message, "leave the option out, or have it write them with `--field output=`")
    if idle := [role for role, column in given.fields.items() if column and role not in mapper.chosen]:
        raise RunError("--field", f"this design has no use for `{idle[0]}`", "leave it out")
    return mapper


def _kind(use_case: UseCase, has_context: bool) -> str:
    """Of the domain of `--sources`."""
    if use_case.training:
        return "finetuning"
    if "exact_match" in use_case.needs:
        return "training"
    return "context" if "contributive" in use_case.needs and not has_context else "external"


def _rehearse(text: str, allow_paths: list[Path]) -> str:
    """Read everything as a run would, and say how much that is."""
    design, faults = resolve(draft_of(parse_document(SpecFile(Path(SPEC), text)), allow_paths=allow_paths))
    if errors := [found for found in review(design, faults) if found.level is Level.ERROR]:
        raise SpecError(errors)
    domains = Domains(design.spec, {})
    opened = {name: domains.open(name) for name in design.spec.domains}
    counts = {name: len(own.shared.rows) for name, own in opened.items() if own.shared}
    if counts.get("erased") == 0:
        raise RunError("--erased", "no row of the sources is among the erased", "check the value's spelling")
    records = 0
    for record in RecordInput(design, domains, None):
        records += 1
        for name, domain in opened.items():
            if domain.domain.references:
                citable_in(domain, record, domain.view(record))
            if domain.domain.field:
                counts[name] = counts.get(name, 0) + len(domain.view(record).rows)
    return ", ".join(
        [f"records read: {records:,}", *(f"rows in `{name}`: {count:,}" for name, count in counts.items())]
    )
