"""Checks that loading a model from a folder reads nothing outside the spec's boundary."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from attrspec.errors import RunError
from attrspec.spec.model_names import ModelName
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.files import require_regular

_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)
"""A configuration that is missing or malformed is left for its loader to report."""


def require_confined(name: ModelName, place: str, boundary: Boundary) -> None:
    """Raise RunError if the model's folder, a link in it or a file that it names is outside the boundary.

    Other libraries open these files, so all of them are checked first. The models in Hugging Face's cache are always
    allowed, because a spec could load any of them by name.
    """
    # transformers prefers a folder in the working directory to a hub model of the same name.
    folder = name.folder or Path(name.repository)
    if not (name.folder or os.path.isdir(folder)):  # noqa: PTH112, as Path's raises for a name that is too long
        return
    from huggingface_hub.constants import HF_HUB_CACHE

    cached_models = Path(os.path.realpath(HF_HUB_CACHE)).glob("models--*")
    boundary = boundary._replace(allowed=(*boundary.allowed, *(model.resolve() for model in cached_models)))
    try:
        for path in _reachable_paths(folder):
            boundary.require(path)
            if path.exists():
                require_regular(path, path.stat().st_mode)
    except OSError as error:
        raise RunError(place, f"cannot read `{error.filename}`: {error.strerror}") from None


def _reachable_paths(folder: Path) -> Iterator[Path]:
    """Yield each path before it is listed or read, so that the caller can refuse it first."""
    yield folder
    yield from (path for path in folder.glob("*") if path.name != ".git")
    yield from folder.glob("[!.]*/config.json")
    for subfolder in _subfolders(folder) - {folder}:
        yield subfolder
        yield from subfolder.glob("*")
    # Each tokenizer class has its own arguments that take a path, so any text that names a file counts.
    with suppress(*_UNREADABLE):
        for setting in json.loads((folder / "tokenizer_config.json").read_bytes()).values():
            texts = [value for value in (setting if isinstance(setting, list) else [setting]) if isinstance(value, str)]
            yield from filter(os.path.isfile, (start / text for text in texts for start in (folder, Path())))


def _subfolders(folder: Path) -> set[Path]:
    """Return the folders of a model's chat templates, its shards and an encoder's modules."""
    subfolders = {folder / "additional_chat_templates"}
    for index in folder.glob("*.index*.json"):
        with suppress(*_UNREADABLE):
            for shard in json.loads(index.read_bytes())["weight_map"].values():
                subfolders.add((folder / shard).parent)
    with suppress(*_UNREADABLE):
        for module in json.loads((folder / "modules.json").read_bytes()):
            subfolders.add((folder / f"{module['path']}/config.json").parent if module["path"] else folder)
    return subfolders
