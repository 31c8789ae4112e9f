"""A use case's sample, with the files that it reads."""

from pathlib import Path

from attrspec.errors import RunError
from attrspec.init.allowed_paths import paths_to_allow
from attrspec.init.starter import Starter, model_from
from attrspec.init.template import scalar
from attrspec.shipped import shipped
from attrspec.spec.loading import draft_of
from attrspec.spec.model import Spec


def from_sample(use_case: str, folder: Path, model: str | None, base: str | None) -> Starter:
    """`model` replaces the sample's model, and `base` the model that its recipe starts from."""
    home = shipped("specs") / use_case
    if not (path := next(home.glob("spec.*"), None)):
        raise RunError(None, f"`{use_case}` has no sample", "give your own files, with `--records` and `--sources`")
    spec = draft_of(path).spec
    named = [spec.records.path if spec.records else None, *(domain.path for domain in spec.domains.values())]
    data = [file for name in filter(None, named) for file in [home / name, *sorted((home / name).rglob("*"))]]
    text = _with_model(spec, folder, model, base) if model or base else path.read_text("utf-8")
    files = {file.relative_to(home).as_posix(): file.read_bytes() for file in data if file.is_file()}
    return Starter({path.name: text.encode(), **files}, allow_paths=paths_to_allow(folder / path.name, [], model, base))


def _with_model(spec: Spec, folder: Path, model: str | None, base: str | None) -> str:
    sample = f"the sample of `{spec.use_case}`"
    if spec.model is None:
        raise RunError("--model" if model else "--base", f"{sample} uses no model", "leave the option out")
    if spec.model.training and model:
        help = "give the model to start from as `--base`, or your own training data as `--sources`"
        raise RunError("--model", f"{sample} trains its own model", help)
    if base and not spec.model.training:
        raise RunError("--base", f"{sample} trains nothing", "give the model as `--model`")
    span = spec.origin.span(("model", "training", "base") if base else ("model", "name"))
    name = model_from(folder, base, "--base") if base else model_from(folder, model or "")
    assert span
    return span.file.text[: span.start] + scalar(name) + span.file.text[span.end :]
