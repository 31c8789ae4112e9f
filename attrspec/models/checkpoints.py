"""Identifies a model's exact weights without loading them, or torch."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from attrspec.errors import RunError
from attrspec.spec.model_names import ModelName

_CONFIG = "config.json"


class Checkpoint(NamedTuple):
    location: str
    """A hub name or a folder."""
    revision: str
    """The hub's commit, or `sha256:` and a hash of the folder's files."""

    @property
    def loading_options(self) -> dict[str, Any]:
        local = self.revision.startswith("sha256:")
        return {"trust_remote_code": False, **({"local_files_only": True} if local else {"revision": self.revision})}


def find_checkpoint(name: ModelName, place: str) -> tuple[Checkpoint, dict[str, Any]]:
    """The checkpoint and its configuration. A hub model that was downloaded before needs no network."""
    try:
        if name.folder:
            config = name.folder / _CONFIG
            checkpoint = Checkpoint(str(name.folder.resolve()), f"sha256:{_hash_folder(name.folder)}")
        else:
            config = _hub_config(name)
            checkpoint = Checkpoint(name.repository, config.parent.name)
        return checkpoint, json.loads(config.read_bytes())
    except Exception as error:  # The hub's client raises many kinds, and each means that there is no model.
        help = "give a Hugging Face name such as `org/name`, or a folder; a first run needs the network"
        raise RunError(place, f"cannot find the model `{name.repository}`: {first_line(error)}", help) from None


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _hub_config(name: ModelName) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name.repository, _CONFIG, revision=name.revision)
    return Path(
        cached if isinstance(cached, str) else hf_hub_download(name.repository, _CONFIG, revision=name.revision)
    )


def _hash_folder(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(folder.iterdir()):
        if file.is_file():
            with file.open("rb") as raw:
                digest.update(file.name.encode() + hashlib.file_digest(raw, "sha256").digest())
    return digest.hexdigest()
