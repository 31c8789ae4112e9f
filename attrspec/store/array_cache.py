"""Arrays that took long to build: kept in the cache folder, and mapped into memory from there."""

import json
import mmap
import os
import platform
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from attrspec.store.permissions import make_private_folder
from attrspec.store.spool import temporary_space

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
Build: TypeAlias = Callable[[], Iterable[tuple[str, NDArray[Any]]]]
"""Yields flat arrays with their names. Those of one name, which must follow each other, are joined."""

UNUSED_SECONDS = 30 * 86400
_ALIGNMENT = 64
_BLOCK = 1 << 20
_LENGTH, _CHECKSUM = 8, 16
_NAME = "[0-9a-f]" * 32
"""As a glob. Nothing that is named otherwise is ever deleted."""
# What decides how a file is read, cut or tokenized.
_LIBRARIES = (
    *("chardet", "lxml", "pyarrow", "pypdfium2", "pyspellchecker", "python-calamine", "python-docx", "pyyaml"),
    *("py3langid", "pystemmer", "python-dateutil", "regex", "sentencex"),
)


def in_memory(build: Build) -> Arrays:
    parts = defaultdict(list)
    for name, part in build():
        parts[name].append(part)
    return {name: own[0] if len(own) == 1 else np.concatenate(own) for name, own in parts.items()}


class ArrayCache(NamedTuple):
    """All that is derived from one state of some files. With no folder, it lasts as long as its arrays do."""

    folder: Path | None
    state: str = ""
    steps: tuple[str, ...] = ()

    @classmethod
    def of(cls, cache: Path | None, place: object, content: object) -> "ArrayCache":
        """What is built for a `place` replaces all that was built for it from another `content`."""
        return cls(cache / "indexes" / _name(place), _name([content, _code()])) if cache else cls(None)

    def within(self, step: object) -> "ArrayCache":
        return self._replace(steps=(*self.steps, repr(step)))

    def arrays(self, key: object, build: Build) -> Arrays:
        """They are built unless a whole copy is there. A cache that cannot hold them gives way to a temporary file."""
        if self.folder:
            path = self.folder / f"{self.state}-{_name(self.within(key).steps)}"
            if (found := _open(path)) is None:
                with suppress(OSError):
                    self._put(path, build)
                found = _open(path)
            if found is not None:
                return found
        with temporary_space(), tempfile.TemporaryFile() as file:
            _write(file, build)
            return _read(file)

    def _put(self, path: Path, build: Build) -> None:
        self._tidy(path.parent)
        make_private_folder(path.parent)
        handle, draft = tempfile.mkstemp(".partial", path.name, path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                _write(file, build)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
        # A killed run left these, or one that is still at work, and will find this file when it ends.
        for other in path.parent.glob(f"{path.name}*.partial"):
            other.unlink(missing_ok=True)

    def _tidy(self, folder: Path) -> None:
        """A run that has mapped a file can go on reading it."""
        for path in list(folder.parent.glob(f"{_NAME}/{_NAME}-{_NAME}*")):
            with suppress(OSError):
                superseded = path.parent == folder and not path.name.startswith(self.state)
                if superseded or path.stat().st_mtime < time.time() - UNUSED_SECONDS:
                    path.unlink()
                    path.parent.rmdir()


def release(array: NDArray[Any]) -> None:
    """The pages of its file no longer count as this process's memory, until they are read again."""
    if hasattr(mmap, "MADV_DONTNEED") and isinstance(mapped := getattr(array.base, "obj", None), mmap.mmap):
        mapped.madvise(mmap.MADV_DONTNEED)


def _write(file: IO[bytes], build: Build) -> None:
    """The arrays, their table of contents, its length, and a checksum of all that."""
    checksum, table = xxh3_128(), dict[str, list[Any]]()

    def put(data: bytes | memoryview) -> None:
        checksum.update(data)
        file.write(data)

    for name, part in build():
        if name not in table:
            put(bytes(-file.tell() % _ALIGNMENT))
            table[name] = [part.dtype.str, 0, file.tell()]
        table[name][1] += len(part)
        put(np.ascontiguousarray(part, table[name][0]).data)
    put(contents := json.dumps(table).encode())
    put(len(contents).to_bytes(_LENGTH))
    file.write(checksum.digest())
    file.flush()


def _open(path: Path) -> Arrays | None:
    with suppress(OSError, ValueError), path.open("rb") as file:
        arrays = _read(file)
        with suppress(OSError):
            os.utime(path)
        return arrays
    return None


def _read(file: IO[bytes]) -> Arrays:
    """Raises ValueError if it is damaged. The check reads past the map, so that no page of it counts as memory."""
    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    checksum, end = xxh3_128(), len(mapped) - _CHECKSUM
    file.seek(0)
    for start in range(0, end, _BLOCK):
        checksum.update(file.read(min(_BLOCK, end - start)))
    if checksum.digest() != mapped[end:]:
        raise ValueError("the checksum differs")
    end -= _LENGTH
    table = json.loads(mapped[end - int.from_bytes(mapped[end : end + _LENGTH]) : end])
    return {name: np.frombuffer(mapped, *place) for name, place in table.items()}


def _name(value: object) -> str:
    return xxh3_128(repr(value).encode()).hexdigest()


@cache
def _code() -> str:
    """Differs with any change to what reads or indexes sources, so that no format needs a version of its own."""
    root = Path(__file__).parents[1]
    packages = ("text", "files", "documents", "store", "data", "indexes")
    own = [path.read_bytes() for package in packages for path in sorted((root / package).rglob("*.py"))]
    return _name([own, platform.python_version(), [metadata.version(name) for name in _LIBRARIES]])
