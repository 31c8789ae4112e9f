"""Copies a checkpoint from a folder on the driver into a worker's cache."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass, replace
from functools import partial
from pathlib import Path
from shutil import rmtree
from typing import Any, TypeAlias

import ray

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, model_files
from attrspec.store.atomic_write import atomic_write, make_private_folder
from attrspec.store.checksums import file_sha256
from attrspec.store.job_cache import default_cache_folder

FileHashes: TypeAlias = Mapping[str, str]
"""The hash of each file, by its relative path."""
FileChunks: TypeAlias = Mapping[str, Sequence[Any]]
"""References to the chunks of each file, in Ray's object store."""

_CHUNK_BYTES = 32 << 20


def relocated(value: Any, location: Callable[[Checkpoint], str]) -> Any:
    """Return a job, or one of its settings, with each local checkpoint in it moved to its `location`."""
    if isinstance(value, Checkpoint):
        base = relocated(value.base, location)
        return value._replace(location=location(value) if value.is_local else value.location, base=base)
    # A setting with a digest is training data, which is large and contains no checkpoint.
    if is_dataclass(value) and not isinstance(value, type) and not hasattr(value, "digest"):
        return replace(value, **{name: relocated(part, location) for name, part in vars(value).items()})
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))([relocated(part, location) for part in value])
    return value


def file_hashes(folder: Path) -> FileHashes:
    return _hash_files(folder, (path for path in model_files(folder) if not path.name.startswith(".")))


def _hash_files(folder: Path, paths: Iterable[Path]) -> FileHashes:
    hashes = {}
    for path in paths:
        if path.is_file():
            with _reporting_os_errors(path):
                hashes[path.relative_to(folder).as_posix()] = file_sha256(path)
    return hashes


def upload(folder: Path, hashes: FileHashes) -> FileChunks:
    return {name: list(map(ray.put, _read_chunks(folder / name))) for name in hashes}


def local_copy(hashes: FileHashes, chunks: FileChunks | None) -> str | None:
    """Return the path of this machine's copy. If it is missing or damaged, write it from `chunks`, or return None."""
    copy = default_cache_folder().absolute() / "checkpoints" / hashlib.sha256(json.dumps(hashes).encode()).hexdigest()
    with _reporting_os_errors(copy):
        make_private_folder(copy.parent)
    with _reporting_os_errors(copy), atomic_write(copy) as draft:
        if _hash_files(copy, copy.rglob("[!.]*")) == hashes:
            return str(copy)
        if chunks is None:
            return None
        draft.mkdir(0o700)
        for name, references in chunks.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / name).open("wb") as file:
                file.writelines(map(ray.get, references))
        if _hash_files(draft, draft.rglob("[!.]*")) != hashes:
            raise RunError(None, "a model's files changed during the run", "run again")
        rmtree(copy, ignore_errors=True)
    return str(copy)


def _read_chunks(path: Path) -> Iterator[bytes]:
    with _reporting_os_errors(path), path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")


@contextmanager
def _reporting_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(path), f"cannot copy the model to a worker: {error.strerror}") from None
