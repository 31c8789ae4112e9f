"""The actor. It lives as long as its driver, so the models that its tasks loaded stay warm."""

import hashlib
import platform
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError
from pathlib import Path

from attrspec.engine.allocator import keep_freed_memory
from attrspec.engine.backends import LOCAL, Batch, Computed, libraries_of
from attrspec.engine.ray.shipping import Listing, Parcel, received
from attrspec.engine.resource_use import peak_memory
from attrspec.errors import RunError
from attrspec.store.cache_folder import restrict_to_owner
from attrspec.store.job_cache import default_folder

SAME_INSTALLATION = "install the same attrspec and libraries on every node"


class Worker:
    def __init__(self) -> None:
        keep_freed_memory()
        restrict_to_owner(default_folder())

    def code(self) -> str:
        return code_hash()

    def receive(self, listing: Listing, parcel: Parcel | None) -> str | None:
        return received(listing, parcel)

    def compute(self, batch: Batch, libraries: Mapping[str, str]) -> tuple[Computed, int | None]:
        """Also gives its peak memory. A relative folder is within this machine's cache."""
        _require(batch, libraries)
        return LOCAL.compute(batch._replace(folder=batch.folder and default_folder() / batch.folder)), peak_memory()


def code_hash() -> str:
    """Of all of attrspec, whose version does not change with every commit."""
    digest = hashlib.sha256()
    for file in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(file.read_text("utf-8").encode())
    return digest.hexdigest()


def _require(batch: Batch, libraries: Mapping[str, str]) -> None:
    """A result is stored under the driver's versions. A build, such as torch's `+cpu`, may differ."""
    try:
        found = libraries_of(batch.task)
    except PackageNotFoundError as error:
        raise RunError(platform.node(), f"this worker lacks {error.name}", SAME_INSTALLATION) from None
    for name, wanted in libraries.items():
        if found[name].partition("+")[0] != wanted.partition("+")[0]:
            message = f"this worker has {name} {found[name]}, and the driver {wanted}"
            raise RunError(platform.node(), message, SAME_INSTALLATION)
