"""Caches tensors on disk, with atomic writes and checksums."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from attrspec.errors import RunError
from attrspec.store.atomic_write import atomic_write, make_private_folder
from attrspec.store.checksums import checksum

Tensors: TypeAlias = dict[str, torch.Tensor]


def cached_tensors(folder: Path | None, name: str, compute: Callable[[], Tensors]) -> Tensors:
    """Return the tensors stored under `name`, computing and storing them if they are missing or damaged."""
    if folder is None:
        return compute()
    file = folder / f"{name}.safetensors"
    if (tensors := _read(file)) is None:
        tensors = compute()
        _write({key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}, file)
    return tensors


def tensor_bytes(tensor: torch.Tensor) -> memoryview:
    """Return the bytes of a contiguous tensor on the CPU, with no copy."""
    return tensor.view(-1).view(torch.uint8).numpy().data


def _checksums(tensors: Tensors) -> dict[str, str]:
    return {
        key: f"{tensor.dtype} {list(tensor.shape)} {checksum([tensor_bytes(tensor)]).hex()}"
        for key, tensor in tensors.items()
    }


def _read(file: Path) -> Tensors | None:
    try:
        with safe_open(file, "pt") as stored:
            tensors = {key: stored.get_tensor(key) for key in stored.keys()}  # noqa: SIM118
            return tensors if stored.metadata() == _checksums(tensors) else None
    except (OSError, SafetensorError):
        return None


def _write(tensors: Tensors, file: Path) -> None:
    try:
        make_private_folder(file.parent)
        with atomic_write(file) as draft:
            save_file(tensors, draft, _checksums(tensors))
    except (OSError, SafetensorError) as error:
        help = "free some space, name another folder in ATTRSPEC_CACHE, or run with --no-cache"
        raise RunError(str(file), f"cannot write to the cache: {error}", help) from None
