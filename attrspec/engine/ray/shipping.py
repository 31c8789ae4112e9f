"""Takes a checkpoint that is a folder of the driver's to the cache of a worker."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from shutil import rmtree
from typing import Any, TypeAlias

import ray

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, model_files
from attrspec.store.atomic_write import drafting
from attrspec.store.job_cache import default_folder
from attrspec.store.permissions import make_private, make_private_folder

Listing: TypeAlias = Mapping[str, str]
"""The hash of each file."""
Parcel: TypeAlias = Mapping[str, Sequence[Any]]
"""The pieces of each file, in Ray's object store."""

_PIECE_BYTES = 32 << 20


def relocated(value: Any, location: Callable[[Checkpoint], str]) -> Any:
    """Settings, or a part of them, with each checkpoint that is a folder at its `location`."""
    if isinstance(value, Checkpoint):
        base = relocated(value.base, location)
        return value._replace(location=location(value) if value.is_local else value.location, base=base)
    if isinstance(value, Mapping):
        return {key: relocated(own, location) for key, own in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))([relocated(own, location) for own in value])
    return value


def listing_of(folder: Path) -> Listing:
    return _hashes(folder, (path for path in model_files(folder) if not path.name.startswith(".")))


def _hashes(folder: Path, paths: Iterable[Path]) -> Listing:
    listing = {}
    for path in paths:
        if path.is_file():
            with _guard(path), path.open("rb") as file:
                listing[path.relative_to(folder).as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return listing


def packed(folder: Path, listing: Listing) -> Parcel:
    return {name: list(map(ray.put, _pieces(folder / name))) for name in listing}


def received(listing: Listing, parcel: Parcel | None) -> str | None:
    """Where this machine's copy is. None if it has no sound one, and is given no parcel."""
    copy = default_folder().absolute() / "checkpoints" / hashlib.sha256(json.dumps(listing).encode()).hexdigest()
    with _guard(copy):
        make_private_folder(copy.parent)
    with _guard(copy), drafting(copy) as draft:
        make_private(draft)
        if _hashes(copy, copy.rglob("[!.]*")) == listing:
            return str(copy)
        if parcel is None:
            return None
        for name, pieces in parcel.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / name).open("wb") as file:
                file.writelines(map(ray.get, pieces))
        if _hashes(draft, draft.rglob("[!.]*")) != listing:
            raise RunError(None, "a model's files changed during the run", "run again")
        rmtree(copy, ignore_errors=True)
        return str(draft.rename(copy))


def _pieces(path: Path) -> Iterator[bytes]:
    with _guard(path), path.open("rb") as file:
        yield from iter(partial(file.read, _PIECE_BYTES), b"")


@contextmanager
def _guard(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(path), f"cannot copy the model to a worker: {error.strerror}") from None
