"""The files of a first spec, which are written all or not at all."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from attrspec.errors import RunError
from attrspec.spec.model_names import ModelName


class Starter(NamedTuple):
    files: Mapping[str, bytes]
    """By their paths within the folder. The spec is the first."""
    columns: Mapping[str, str] = {}
    """The user's column for each role."""
    notes: Sequence[str] = ()
    allow_paths: Sequence[Path] = ()
    """What the spec reads outside its git work tree."""

    def write(self, folder: Path) -> list[Path]:
        """Raises RunError if any of the files is there already."""
        paths, written = [folder / name for name in self.files], []
        if taken := next(filter(os.path.lexists, paths), None):
            raise RunError(str(taken), "this file exists, and `init` overwrites nothing", "name another folder")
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


def seen_from(folder: Path, path: str) -> str:
    """A path or a glob that the user gave, as a spec in this folder has to spell it."""
    if path.startswith("~") or Path(path).is_absolute():
        return path
    given, home = Path(path), folder.resolve()
    if given.exists() or not re.search(r"[*?[]", path):
        own = Path(os.path.relpath(given.parent.resolve() / given.name, home)).as_posix()
    else:
        own = Path(glob.escape(os.path.relpath(Path.cwd(), home)), given).as_posix()
    return f"./{own}" if own.startswith("~") else own


def model_from(folder: Path, name: str, option: str = "--model") -> str:
    """The same for a model. A hub's is pinned to its present revision, which also shows that it exists."""
    from attrspec.models.checkpoints import find_checkpoint

    parsed = ModelName.parse(name, Path())
    if parsed.folder is None:
        return f"{parsed.repository}@{find_checkpoint(parsed, option)[0].revision}"
    if not parsed.folder.is_dir():
        raise RunError(option, f"there is no folder `{name}`", "give a Hugging Face name, or a folder")
    own = seen_from(folder, name)
    return own if own.startswith((".", "~")) or Path(own).is_absolute() else f"./{own}"
