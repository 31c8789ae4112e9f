"""Identifies a model's exact weights without loading them, or torch."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from attrspec.errors import RunError
from attrspec.files.data_file import DataFile
from attrspec.models.confinement import require_confined
from attrspec.spec.model_names import ModelName
from attrspec.syntax.boundary import Boundary

_CONFIG = "config.json"
_ADAPTER = "adapter_config.json"
_TOKENIZER = "tokenizer_config.json"
_MODULES = "modules.json"
_CHAT_TEMPLATES = "additional_chat_templates"


class Checkpoint(NamedTuple):
    location: str
    """A hub name or a folder."""
    revision: str
    """The hub's commit, or `sha256:` and a hash of the folder's files."""
    base: "Checkpoint | None" = None
    """What it adapts, if it is a PEFT adapter."""

    @property
    def is_local(self) -> bool:
        return self.revision.startswith("sha256:")

    @property
    def loading_options(self) -> dict[str, Any]:
        return {"local_files_only": True} if self.is_local else {"revision": self.revision}


def find_checkpoint(
    name: ModelName,
    place: str,
    may_adapt: bool = True,
    revisions: Mapping[str, str] = {},
    boundary: Boundary | None = None,
) -> tuple[Checkpoint, dict[str, Any]]:
    """The checkpoint and its configuration. A hub model that was downloaded before needs no network."""
    if boundary:
        require_confined(name, place, boundary)
    name = name._replace(revision=revisions.get(name.repository, name.revision))
    try:
        file = _configuration(name, (_CONFIG, _ADAPTER) if may_adapt else (_CONFIG,))
        if may_adapt and name.folder and _holds_only_an_adapter(name.folder):
            file = name.folder / _ADAPTER
        config = json.loads(file.read_bytes())
        revision = f"sha256:{_hash_folder(name.folder)}" if name.folder else file.parent.name
    except Exception as error:  # The hub's client raises many kinds, and each means that there is no model.
        help = "give a Hugging Face name such as `org/name`, or a folder; a first run needs the network"
        raise RunError(place, f"cannot find the model `{name.repository}`: {first_line(error)}", help) from None
    base = _base(name, config, place, revisions, boundary) if file.name == _ADAPTER else None
    return Checkpoint(str(name.folder.resolve()) if name.folder else name.repository, revision, base), config


def _holds_only_an_adapter(folder: Path) -> bool:
    """Some trainers put the base's configuration beside it, with none of the base's weights."""
    return (folder / _ADAPTER).is_file() and not any(
        [*folder.glob("model*.safetensors"), *folder.glob("pytorch_model*")]
    )


def _base(
    adapter: ModelName, config: dict[str, Any], place: str, revisions: Mapping[str, str], boundary: Boundary | None
) -> Checkpoint:
    """A relative path is from where the training ran: the working folder, or else one that holds the adapter."""
    help = f"correct `base_model_name_or_path` in its {_ADAPTER}"
    if not (text := config.get("base_model_name_or_path")):
        raise RunError(place, f"the adapter `{adapter.repository}` does not name its base model", help)
    folders = [Path(), *(adapter.folder.resolve().parents if adapter.folder else ())]
    name = ModelName.parse(text, next((own for own in folders if (own / text / _CONFIG).is_file()), Path()))
    try:
        name = name._replace(revision=config.get("revision"))
        return find_checkpoint(name, place, may_adapt=False, revisions=revisions, boundary=boundary)[0]
    except RunError as error:
        raise RunError(place, f"the base of `{adapter.repository}`: {error.message}", help) from None


def tokenizer_source(checkpoint: Checkpoint) -> Checkpoint:
    """An adapter may bring its own, with new tokens or a chat template."""
    if checkpoint.base is None:
        return checkpoint
    if checkpoint.is_local:
        return checkpoint if Path(checkpoint.location, _TOKENIZER).is_file() else checkpoint.base
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    # The cache also remembers that a file does not exist.
    found = try_to_load_from_cache(checkpoint.location, _TOKENIZER, revision=checkpoint.revision)
    with suppress(RemoteEntryNotFoundError):
        found = found or hf_hub_download(checkpoint.location, _TOKENIZER, revision=checkpoint.revision)
    return checkpoint if isinstance(found, str) else checkpoint.base


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _configuration(name: ModelName, files: Sequence[str]) -> Path:
    """The first of these files that the model has."""
    if name.folder:
        return next((name.folder / file for file in files if (name.folder / file).is_file()), name.folder / files[0])
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for file in files:
        if isinstance(cached := try_to_load_from_cache(name.repository, file, revision=name.revision), str):
            return Path(cached)
    for file in files[:-1]:
        with suppress(RemoteEntryNotFoundError):
            return Path(hf_hub_download(name.repository, file, revision=name.revision))
    return Path(hf_hub_download(name.repository, files[-1], revision=name.revision))


def model_files(folder: Path) -> list[Path]:
    """List the files that make up a local model: those in its folder, and in the subfolders that it is loaded from.

    Other subfolders, such as a trainer's logs and earlier checkpoints, may be large and cannot affect a result.
    """
    subfolders = {Path(), Path(_CHAT_TEMPLATES)}
    if (folder / _MODULES).is_file():
        subfolders |= {Path(module["path"]) for module in json.loads((folder / _MODULES).read_bytes())}
    for index in folder.glob("*.index.json"):
        subfolders |= {Path(shard).parent for shard in json.loads(index.read_bytes()).get("weight_map", {}).values()}
    files = []
    for subfolder in subfolders:
        if subfolder.is_absolute() or ".." in subfolder.parts:
            raise ValueError(f"it refers to `{subfolder}`, which is outside its folder")
        files += [file for file in (folder / subfolder).glob("*") if file.is_file()]
    return sorted(files)


def _hash_folder(folder: Path) -> str:
    folder = folder.absolute()
    files = (DataFile.at(file, file.relative_to(folder).as_posix(), None) for file in model_files(folder))
    return _hash_files(tuple(files))


@lru_cache(maxsize=16)
def _hash_files(files: tuple[DataFile, ...]) -> str:
    """A server looks its models up for each batch, and their files are only read again once they have changed."""
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.name.encode() + bytes.fromhex(file.sha256()))
    return digest.hexdigest()
