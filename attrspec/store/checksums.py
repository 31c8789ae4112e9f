"""The hashes that tell whether stored data is damaged (`checksum`), changed (`file_sha256`) or stale (`cache_version`).

One rule keeps every cache fresh: an entry's key includes its inputs and the `cache_version` of the code that computed
it. After an upgrade the key differs, so a stale entry is never read, and no stored format needs a version field.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from xxhash import xxh3_128

CHECKSUM_BYTES = 16

installed_version = cache(metadata.version)


def checksum(chunks: Iterable[bytes | memoryview]) -> bytes:
    """Return the XXH3-128 hash of the concatenated chunks. It is fast and detects damage, but is not cryptographic."""
    hasher = xxh3_128()
    for chunk in chunks:
        hasher.update(chunk)
    return hasher.digest()


def file_sha256(path: Path) -> str:
    """Return the SHA-256 hash of a file in hexadecimal, as manifests record it. Raises OSError."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_version(code_version: int | str, libraries: Iterable[str]) -> str:
    """Return 16 hexadecimal digits that change with the computing code or with the version of a library that it uses.

    `code_version` is a `source_hash` where recomputing is cheap, as for indexes. Where it can take hours, as for jobs,
    it is a number that is raised by hand, so that an edit that changes no result keeps the cache.
    """
    versions = [(name, installed_version(name)) for name in libraries]
    return checksum([repr((code_version, versions)).encode()]).hex()[:16]


def source_hash(*folders: Path) -> str:
    """Return a hash of the Python files below these folders, whichever line endings they were checked out with."""
    files = (file for folder in folders for file in sorted(folder.rglob("*.py")))
    return checksum(file.read_bytes().replace(b"\r\n", b"\n") for file in files).hex()
