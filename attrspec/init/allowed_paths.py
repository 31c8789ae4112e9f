"""The `--allow-path` options that a new spec needs, for the user's files that are outside its git work tree."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from attrspec.files.data_file import list_files, split_glob
from attrspec.models.checkpoints import find_checkpoint
from attrspec.spec.model_names import ModelName
from attrspec.syntax.boundary import Boundary


def paths_to_allow(spec: Path, data: Iterable[str], *models: str | None) -> list[Path]:
    """Return the real paths that the spec must be allowed. `data` and `models` are as the user gave them."""
    boundary = Boundary.around(spec)
    needed: list[Path] = []
    for named, files in chain(map(_data_files, data), *map(_model_folders, models)):
        if not boundary.allowing(needed).contains(named):
            needed.append(named.resolve())
        search = boundary.allowing(needed).searching(named, spec.parent)
        below = {path for file in files for path in (file, *file.parents) if named in path.parents}
        for link in sorted(filter(Path.is_symlink, below)):
            if not search.contains(link):
                needed.append(link.resolve() if link.is_dir() else link.resolve().parent)
                search = search.allowing(needed)
    return needed


def _data_files(pattern: str) -> tuple[Path, list[Path]]:
    """Return the file or the folder that a path or a glob starts at, and the files that it stands for."""
    files = [file.path for file in list_files(Path(), pattern, None, None).files]
    pattern = os.path.expanduser(pattern)  # noqa: PTH111, as Path's raises for an unknown user
    start, wildcards = (pattern, []) if Path(pattern).exists() else split_glob(pattern)
    # What is neither a folder nor a glob is one file, perhaps with the name of a sheet after it.
    return (Path(start), files) if wildcards or Path(start).is_dir() else (files[0], [])


def _model_folders(model: str | None) -> Iterator[tuple[Path, list[Path]]]:
    name = ModelName.parse(model or "", Path())
    if not (model and name.folder):
        return
    yield name.folder, []
    base = find_checkpoint(name, "--model")[0].base if (name.folder / "adapter_config.json").is_file() else None
    if base and base.is_local:
        yield Path(base.location), []
