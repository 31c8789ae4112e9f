"""How a spec names a model: `org/name`, `org/name@revision`, or a folder."""

import os
from pathlib import Path
from typing import NamedTuple


class ModelName(NamedTuple):
    repository: str
    revision: str | None = None
    folder: Path | None = None

    @classmethod
    def parse(cls, text: str, beside: Path) -> "ModelName":
        folder = beside / os.path.expanduser(text)  # noqa: PTH111, as Path's raises for an unknown user
        if text.startswith((".", "~")) or Path(text).is_absolute() or os.path.isdir(folder):  # noqa: PTH112, likewise
            return cls(text, folder=folder)
        repository, _, revision = text.partition("@")
        return cls(repository, revision or None)
