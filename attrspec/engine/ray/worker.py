"""The Ray actor that computes batches. It lives as long as its driver, so the models that it loads stay in memory."""

import platform
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError
from pathlib import Path

from attrspec.engine.backends import LOCAL, BatchResult, JobBatch, library_versions
from attrspec.engine.ray.shipping import FileChunks, FileHashes, local_copy
from attrspec.engine.resource_use import keep_freed_memory, peak_memory
from attrspec.errors import RunError
from attrspec.store.cache_folder import restrict_to_owner
from attrspec.store.checksums import source_hash
from attrspec.store.job_cache import default_cache_folder

SAME_INSTALLATION = "install the same attrspec and libraries on every node"


class Worker:
    def __init__(self) -> None:
        keep_freed_memory()
        restrict_to_owner(default_cache_folder())

    def code(self) -> str:
        return code_hash()

    def receive(self, hashes: FileHashes, chunks: FileChunks | None) -> str | None:
        return local_copy(hashes, chunks)

    def compute(self, batch: JobBatch, libraries: Mapping[str, str]) -> tuple[BatchResult, int | None]:
        """Return the batch's result and the worker's peak memory. A relative folder is inside this machine's cache."""
        _require_libraries(batch, libraries)
        return LOCAL.compute(
            batch._replace(folder=batch.folder and default_cache_folder() / batch.folder)
        ), peak_memory()


def code_hash() -> str:
    """Return a hash of all of attrspec's code, whose version does not change with every commit."""
    return source_hash(Path(__file__).parents[2])


def _require_libraries(batch: JobBatch, libraries: Mapping[str, str]) -> None:
    """Require the driver's versions, under which results are cached. A build, such as torch's `+cpu`, may differ."""
    try:
        installed = library_versions(batch.job)
    except PackageNotFoundError as error:
        raise RunError(platform.node(), f"this worker lacks {error.name}", SAME_INSTALLATION) from None
    for name, wanted in libraries.items():
        if installed[name].partition("+")[0] != wanted.partition("+")[0]:
            message = f"this worker has {name} {installed[name]}, and the driver {wanted}"
            raise RunError(platform.node(), message, SAME_INSTALLATION)
