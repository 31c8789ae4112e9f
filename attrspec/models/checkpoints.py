"""Finds a model's files and identifies its exact weights, without importing torch.

It also checks that loading a model from a folder reads nothing outside the spec's boundary.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.spec.values import ModelName
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.files import require_regular

_CONFIG = "config.json"
_ADAPTER = "adapter_config.json"
_TOKENIZER = "tokenizer_config.json"
_MODULES = "modules.json"
_CHAT_TEMPLATES = "additional_chat_templates"
_LOG_IN = "log in with `hf auth login`, or set `HF_TOKEN`"
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)
"""What reading a missing or malformed configuration raises. The confinement check leaves these to the loader."""


class Checkpoint(NamedTuple):
    """A model at an exact revision."""

    location: str
    """A hub name or a folder."""
    revision: str
    """The hub's commit, or `sha256:` and a hash of the folder's files."""
    base: "Checkpoint | None" = None
    """The base model, if this is a PEFT adapter."""
    chat_template: str | None = None
    """A template that replaces the model's own."""

    @property
    def frozen_weights(self) -> "Checkpoint":
        """The model or an adapter's base, as the key under which its weights are shared."""
        return (self.base or self)._replace(chat_template=None)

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
    """Return the checkpoint and its configuration. A hub model that was downloaded before needs no network.

    The model may be a PEFT adapter if `may_adapt`. `revisions` pins hub repositories to commits.
    """
    if boundary:
        _require_confined(name, place, boundary)
    name = name._replace(revision=revisions.get(name.repository, name.revision))
    try:
        file = _find_config(name, (_CONFIG, _ADAPTER) if may_adapt else (_CONFIG,))
        if may_adapt and file.name == _CONFIG:
            file = _adapter_beside(file, name) or file
        config = json.loads(file.read_bytes())
        revision = f"sha256:{_hash_folder(name.folder)}" if name.folder else file.parent.name
    except Exception as error:  # The hub's client raises many types, and each means that there is no model.
        help = "give a Hugging Face name such as `org/name`, or a folder; a first run needs the network"
        not_found = RunError(place, f"cannot find the model `{name.repository}`: {first_line(error)}", help)
        raise _access_error(error, name.repository, place) or not_found from None
    base = _find_base(name, config, place, revisions, boundary) if file.name == _ADAPTER else None
    return Checkpoint(str(name.folder.resolve()) if name.folder else name.repository, revision, base), config


def saved_checkpoint(folder: Path, base: Checkpoint) -> Checkpoint:
    """Return the model that a trainer has saved in a folder. If it is an adapter, it applies to `base`."""
    return Checkpoint(str(folder), f"sha256:{_hash_folder(folder)}", base if _is_adapter_only(folder) else None)


def _adapter_beside(config: Path, name: ModelName) -> Path | None:
    """Return the adapter's configuration if the model is an adapter, although it has a config.json."""
    if name.folder:
        return name.folder / _ADAPTER if _is_adapter_only(name.folder) else None
    # transformers also takes any repository with this file for an adapter.
    return find_optional_file(Checkpoint(name.repository, revision=config.parent.name), _ADAPTER)


def _is_adapter_only(folder: Path) -> bool:
    """Return whether the only weights are an adapter's. Some trainers save the base's config.json beside them."""
    full_weights = [*folder.glob("model*.safetensors"), *folder.glob("pytorch_model*")]
    return (folder / _ADAPTER).is_file() and not full_weights


def _find_base(
    adapter: ModelName, config: dict[str, Any], place: str, revisions: Mapping[str, str], boundary: Boundary | None
) -> Checkpoint:
    """Find an adapter's base model. A relative path is tried from the working folder, then the adapter's parents."""
    help = f"correct `base_model_name_or_path` in its {_ADAPTER}"
    if not (base_name := config.get("base_model_name_or_path")):
        raise RunError(place, f"the adapter `{adapter.repository}` does not name its base model", help)
    folders = [Path(), *(adapter.folder.resolve().parents if adapter.folder else ())]
    # A folder outside the boundary is not looked at, or a spec could learn that it exists.
    allowed = (folder for folder in folders if not boundary or boundary.contains(folder / base_name))
    start = next((folder for folder in allowed if (folder / base_name / _CONFIG).is_file()), Path())
    name = ModelName.parse(base_name, start)
    try:
        name = name._replace(revision=config.get("revision"))
        return find_checkpoint(name, place, may_adapt=False, revisions=revisions, boundary=boundary)[0]
    except RunError as error:
        if _LOG_IN in error.help:
            help = f"{error.help}; or {help}"
        raise RunError(place, f"the base of `{adapter.repository}`: {error.message}", help) from None


def is_saved_in_16_bits(checkpoint: Checkpoint) -> bool:
    """Return whether the weights of the model, or of an adapter's base, are in bf16 or fp16."""
    file = find_file(checkpoint.frozen_weights, _CONFIG, download=False)
    config = json.loads(file.read_bytes()) if file else {}
    return (config.get("dtype") or config.get("torch_dtype")) in ("bfloat16", "float16")


def tokenizer_source(checkpoint: Checkpoint) -> Checkpoint:
    """Return the checkpoint to load the tokenizer from. An adapter may have one, with new tokens or a chat template."""
    if checkpoint.base is None or find_file(checkpoint, _TOKENIZER):
        return checkpoint
    return checkpoint.base


def with_template_of(fine_tune: Checkpoint, base: Checkpoint) -> Checkpoint:
    """Return the base with the chat template that it was fine-tuned in, which a trainer may have added or replaced.

    It keeps its own vocabulary, because it has no embeddings for tokens that the fine-tune added.
    """
    template = _saved_template(fine_tune)
    return base._replace(chat_template=template) if template and template != _saved_template(base) else base


def _saved_template(checkpoint: Checkpoint) -> str | None:
    """Return the default chat template that was saved with the checkpoint's tokenizer."""
    with loading_errors(checkpoint):
        if file := find_optional_file(checkpoint, "chat_template.jinja"):
            return file.read_text(encoding="utf-8")
        file = find_optional_file(checkpoint, _TOKENIZER)
        saved = json.loads(file.read_bytes()).get("chat_template") if file else None
        if isinstance(saved, list):
            return next((named["template"] for named in saved if named["name"] == "default"), None)
        return saved


def find_file(checkpoint: Checkpoint, name: str, download: bool = True) -> Path | None:
    """Return the path of one of the checkpoint's files, or None if it has no such file."""
    if checkpoint.is_local:
        file = Path(checkpoint.location, name)
        return file if file.is_file() else None
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    # The cache also remembers that a file does not exist, and then returns a sentinel.
    path = try_to_load_from_cache(checkpoint.location, name, revision=checkpoint.revision)
    if path is None and download:
        with suppress(RemoteEntryNotFoundError):
            path = hf_hub_download(checkpoint.location, name, revision=checkpoint.revision)
    return Path(path) if isinstance(path, str) else None


def find_optional_file(checkpoint: Checkpoint, name: str) -> Path | None:
    """Like `find_file`, but without a network, a file that was never downloaded counts as absent."""
    from huggingface_hub.errors import LocalEntryNotFoundError

    with suppress(LocalEntryNotFoundError):
        return find_file(checkpoint, name)
    return None


@contextmanager
def loading_errors(checkpoint: Checkpoint) -> Iterator[None]:
    """Turn any exception into a RunError that names the checkpoint."""
    try:
        yield
    except Exception as error:  # Files, the network and each architecture raise different types.
        not_loaded = RunError(None, f"cannot load the model `{checkpoint.location}`: {first_line(error)}")
        # transformers reports a gated file as a missing one.
        refusal = _gate_refusal(checkpoint) if isinstance(error, OSError) and not checkpoint.is_local else None
        raise _access_error(refusal or error, checkpoint.location, None) or not_loaded from None


def _gate_refusal(checkpoint: Checkpoint) -> Exception | None:
    """Ask the hub for a file, whether or not it is cached, and return the error if the repository is gated."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import GatedRepoError

    try:
        get_hf_file_metadata(hf_hub_url(checkpoint.location, _CONFIG, revision=checkpoint.revision))
    except Exception as error:  # Any other failure must not hide the one that is being reported.
        return error if isinstance(error, GatedRepoError) else None
    return None


def _access_error(error: BaseException | None, repository: str, place: str | None) -> RunError | None:
    """Return the error to show if this exception, or one that caused it, is the hub's refusal of a user.

    The hub's own advice comes after the first line of its message, and transformers wraps it in an OSError.
    """
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError

    while error and not isinstance(error, HfHubHTTPError):
        error = error.__cause__
    if isinstance(error, GatedRepoError):
        help = f"request access at https://huggingface.co/{repository}, then {_LOG_IN}"
        return RunError(place, f"the model `{repository}` is gated, and you have no access to it", help)
    if isinstance(error, RepositoryNotFoundError):
        help = f"give a Hugging Face name such as `org/name`, or a folder; for a private model, {_LOG_IN}"
        return RunError(place, f"cannot find the model `{repository}`: it does not exist, or it is private", help)
    if isinstance(error, HfHubHTTPError) and error.response.status_code == HTTPStatus.UNAUTHORIZED:
        return RunError(place, f"cannot download the model `{repository}`: the hub rejects your token", _LOG_IN)
    return None


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _find_config(name: ModelName, files: Sequence[str]) -> Path:
    """Return the first of these files that the model has."""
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
    files = []
    for subfolder in {Path(), *_subfolders(folder)}:
        if subfolder.is_absolute() or ".." in subfolder.parts:
            raise ValueError(f"it refers to `{subfolder}`, which is outside its folder")
        files += [file for file in (folder / subfolder).glob("*") if file.is_file()]
    return sorted(files)


def _subfolders(folder: Path, ignored_errors: tuple[type[Exception], ...] = ()) -> set[Path]:
    """Return the folders of a model's chat templates, weight shards and encoder modules, relative to `folder`."""
    subfolders = {Path(_CHAT_TEMPLATES)}
    for index in folder.glob("*.index*.json"):
        with suppress(*ignored_errors):
            shards = json.loads(index.read_bytes()).get("weight_map", {}).values()
            subfolders.update(Path(shard).parent for shard in shards)
    with suppress(*ignored_errors):
        if (folder / _MODULES).is_file():
            modules = json.loads((folder / _MODULES).read_bytes())
            subfolders.update(Path(str(module["path"] or "")) for module in modules)
    return subfolders - {Path()}


def _hash_folder(folder: Path) -> str:
    folder = folder.absolute()
    files = (DataFile.at(file, file.relative_to(folder).as_posix(), None) for file in model_files(folder))
    return _hash_files(tuple(files))


@lru_cache(maxsize=16)
def _hash_files(files: tuple[DataFile, ...]) -> str:
    """Hash the names and contents. A server does so for each batch, so the result is cached until a file changes."""
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.name.encode() + bytes.fromhex(file.sha256()))
    return digest.hexdigest()


def _require_confined(name: ModelName, place: str, boundary: Boundary) -> None:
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
    for subfolder in _subfolders(folder, ignored_errors=_UNREADABLE):
        yield folder / subfolder
        yield from (folder / subfolder).glob("*")
    # Each tokenizer class has its own arguments that take a path, so any text that names a file counts.
    with suppress(*_UNREADABLE):
        for setting in json.loads((folder / "tokenizer_config.json").read_bytes()).values():
            texts = [value for value in (setting if isinstance(setting, list) else [setting]) if isinstance(value, str)]
            yield from filter(os.path.isfile, (start / text for text in texts for start in (folder, Path())))
