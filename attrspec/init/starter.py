"""The files of a first spec: how they are copied from a sample, how they name paths and models, and writing them."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import yaml

from attrspec.errors import RunError
from attrspec.files.listing import list_files, split_glob
from attrspec.installation import bundled_folder
from attrspec.models.checkpoints import find_checkpoint
from attrspec.spec.loading import load_draft
from attrspec.spec.model import Spec
from attrspec.spec.values import ModelName
from attrspec.syntax.boundary import Boundary


class Starter(NamedTuple):
    """A first spec with its data files, and what `init` tells the user about it."""

    files: Mapping[str, bytes]
    """The content of each file, by its path within the folder. The spec comes first."""
    columns: Mapping[str, str] = {}
    """The user's column for each role."""
    notes: Sequence[str] = ()
    allow_paths: Sequence[Path] = ()
    """The paths outside its git work tree that the spec reads."""

    def write(self, folder: Path) -> list[Path]:
        """Write all the files or none, and return their paths. Raise RunError if any of them already exists."""
        paths, written = [folder / name for name in self.files], []
        if existing := next(filter(os.path.lexists, paths), None):
            raise RunError(str(existing), "this file exists, and `init` overwrites nothing", "name another folder")
        try:
            for path, content in zip(paths, self.files.values(), strict=True):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    written.append(path)
                    file.write(content)
        except OSError as error:
            for path in written:
                with suppress(OSError):
                    path.unlink()
            raise RunError(str(error.filename or folder), f"cannot write here: {error.strerror}") from None
        return paths


def from_sample(use_case: str, folder: Path, model: str | None, base: str | None) -> Starter:
    """Return a use case's sample. `model` replaces its model, and `base` the model that its training starts from."""
    sample = bundled_folder("specs") / use_case
    if not (path := next(sample.glob("spec.*"), None)):
        raise RunError(None, f"`{use_case}` has no sample", "give your own files, with `--records` and `--sources`")
    spec = load_draft(path).spec
    names = [spec.records.path if spec.records else None, *(domain.path for domain in spec.domains.values())]
    data = [file for name in filter(None, names) for file in [sample / name, *sorted((sample / name).rglob("*"))]]
    text = _replace_model(spec, folder, model, base) if model or base else path.read_text("utf-8")
    files = {file.relative_to(sample).as_posix(): file.read_bytes() for file in data if file.is_file()}
    return Starter({path.name: text.encode(), **files}, allow_paths=paths_to_allow(folder / path.name, [], model, base))


def _replace_model(spec: Spec, folder: Path, model: str | None, base: str | None) -> str:
    """Return the sample spec's text with the user's model or base model in place of the sample's."""
    sample = f"the sample of `{spec.use_case}`"
    if spec.model is None:
        raise RunError("--model" if model else "--base", f"{sample} uses no model", "leave the option out")
    if spec.model.training and model:
        help = "give the model to start from as `--base`, or your own training data as `--sources`"
        raise RunError("--model", f"{sample} trains its own model", help)
    if base and not spec.model.training:
        raise RunError("--base", f"{sample} trains nothing", "give the model as `--model`")
    span = spec.origin.span(("model", "training", "base") if base else ("model", "name"))
    name = model_in_spec(folder, base, "--base") if base else model_in_spec(folder, model or "")
    assert span
    return span.file.text[: span.start] + yaml_scalar(name) + span.file.text[span.end :]


def yaml_scalar(text: str) -> str:
    """Return a YAML scalar that parses as exactly this text, in block style and in flow style."""
    if re.fullmatch(r"[./]*[^\W\d_][\w./@-]*", text) and isinstance(yaml.safe_load(text), str):
        return text
    return yaml.dump(text, default_style="'" if text.isprintable() else '"', allow_unicode=True, width=10**9).strip()


def path_in_spec(folder: Path, path: str) -> str:
    """Return a path or a glob from the command line as a spec in `folder` must write it."""
    if path.startswith("~") or Path(path).is_absolute():
        return path
    given, spec_folder = Path(path), folder.resolve()
    if given.exists() or not re.search(r"[*?[]", path):
        relative = Path(os.path.relpath(given.parent.resolve() / given.name, spec_folder)).as_posix()
    else:
        relative = Path(glob.escape(os.path.relpath(Path.cwd(), spec_folder)), given).as_posix()
    return f"./{relative}" if relative.startswith("~") else relative


def model_in_spec(folder: Path, name: str, option: str = "--model") -> str:
    """Return a model name from the command line as a spec in `folder` must write it.

    A hub model is pinned to its current revision, which also verifies that it exists.
    """
    parsed = ModelName.parse(name, Path())
    if parsed.folder is None:
        return f"{parsed.repository}@{find_checkpoint(parsed, option)[0].revision}"
    if not parsed.folder.is_dir():
        raise RunError(option, f"there is no folder `{name}`", "give a Hugging Face name, or a folder")
    path = path_in_spec(folder, name)
    return path if path.startswith((".", "~")) or Path(path).is_absolute() else f"./{path}"


class _InputPath(NamedTuple):
    root: Path
    """The file or the folder that the user named, or the folder where a glob starts."""
    files: Sequence[Path] = ()
    """The data files below it. Any of them may be a link that leads elsewhere."""


def paths_to_allow(spec: Path, data: Iterable[str], *models: str | None) -> list[Path]:
    """Return the `--allow-path` options that a spec needs to read the data and models named on the command line."""
    boundary = Boundary.around(spec)
    needed: list[Path] = []
    for root, files in chain(map(_data_files, data), *map(_model_folders, models)):
        if not boundary.allowing(needed).contains(root):
            needed.append(root.resolve())
        search = boundary.allowing(needed).searching(root, spec.parent)
        below_root = {path for file in files for path in (file, *file.parents) if root in path.parents}
        for link in sorted(filter(Path.is_symlink, below_root)):
            if not search.contains(link):
                needed.append(link.resolve() if link.is_dir() else link.resolve().parent)
                search = search.allowing(needed)
    return needed


def _data_files(pattern: str) -> _InputPath:
    files = [file.path for file in list_files(Path(), pattern, None, None).files]
    pattern = os.path.expanduser(pattern)  # noqa: PTH111, as Path's raises for an unknown user
    root, wildcards = (pattern, []) if Path(pattern).exists() else split_glob(pattern)
    # What is neither a folder nor a glob is one file, perhaps followed by the name of a worksheet.
    return _InputPath(Path(root), files) if wildcards or Path(root).is_dir() else _InputPath(files[0])


def _model_folders(model: str | None) -> Iterator[_InputPath]:
    """Yield the folder of a local model and, if it is an adapter, the folder of its local base model."""
    name = ModelName.parse(model or "", Path())
    if not (model and name.folder):
        return
    yield _InputPath(name.folder)
    base = find_checkpoint(name, "--model")[0].base if (name.folder / "adapter_config.json").is_file() else None
    if base and base.is_local:
        yield _InputPath(Path(base.location))
