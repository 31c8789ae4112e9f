"""A cache of NumPy arrays that are slow to build, such as indexes. They are memory-mapped from files.

A file contains the arrays, a JSON table of contents, the length of that table, and a checksum of all three.
"""

import json
import mmap
import os
import platform
import tempfile
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.store.atomic_write import DRAFT_SUFFIX, atomic_write, make_private_folder, remove
from attrspec.store.checksums import CHECKSUM_BYTES, cache_version, checksum, source_hash
from attrspec.store.serialization import pack
from attrspec.store.spool import temporary_space

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
ArrayBuilder: TypeAlias = Callable[[], Iterable[tuple[str, NDArray[Any]]]]
"""A function that yields flat arrays with their names. Parts of one name must be consecutive, and are concatenated."""
Memoize: TypeAlias = Callable[[object, Callable[[], bytes]], bytes]
"""Takes all inputs of a computation and a function that does it. Returns its result, from a cache if it can."""

UNUSED_SECONDS = 30 * 86400
"""A file that has not been read for this long is removed."""

_ALIGNMENT = 64
_READ_BYTES = 1 << 20
_LENGTH_BYTES = 8
_HASH_GLOB = "[0-9a-f]" * 32
_FILE_GLOB = f"{_HASH_GLOB}-{_HASH_GLOB}*"
# The code that decides how a source is read, split and tokenized.
_PACKAGES = ("text", "files", "documents", "store", "data", "indexes")
_LIBRARIES = (
    *("chardet", "lxml", "pikepdf", "pyarrow", "pypdfium2", "pyspellchecker", "python-calamine", "pyyaml"),
    *("markdown-it-py", "py3langid", "pystemmer", "python-dateutil", "regex", "selectolax", "sentencex"),
)


def build_in_memory(build: ArrayBuilder) -> Arrays:
    """Build the arrays without storing them."""
    parts_by_name = defaultdict(list)
    for name, part in build():
        parts_by_name[name].append(part)
    return {name: parts[0] if len(parts) == 1 else np.concatenate(parts) for name, parts in parts_by_name.items()}


def compute_always(inputs: object, compute: Callable[[], bytes]) -> bytes:
    return compute()


class ArrayCache(NamedTuple):
    """The arrays that are derived from one version of a dataset. With no folder, they are in temporary files."""

    folder: Path | None
    version: str = ""
    """A hash of the dataset's content and of the code that reads it."""
    steps: tuple[str, ...] = ()
    """The processing steps so far, which are part of every key."""

    @classmethod
    def of(cls, cache: Path | None, dataset: object, content: object) -> "ArrayCache":
        """Return the cache for a dataset. What is stored in it replaces the arrays of any other `content`."""
        return cls(cache / "indexes" / _hash(dataset), _hash([content, _code_version()])) if cache else cls(None)

    def within(self, step: object) -> "ArrayCache":
        """Return the cache for the dataset after one more processing step, such as splitting it into passages."""
        return self._replace(steps=(*self.steps, repr(step)))

    def arrays(self, key: object, build: ArrayBuilder) -> Arrays:
        """Return the stored arrays, building them if they are missing or damaged.

        If the cache cannot be written, they go to a temporary file.
        """
        if self.folder:
            path = self.folder / f"{self.version}-{_hash(self.within(key).steps)}"
            if (arrays := _load(path)) is None:
                with suppress(OSError):
                    self._evict(self.folder)
                    _save(path, build)
                arrays = _load(path)
            if arrays is not None:
                return arrays
        with temporary_space(), tempfile.TemporaryFile() as file:
            _write(file, build)
            return _map(file)

    @contextmanager
    def memo(self, key: object) -> Iterator[Memoize]:
        """Yield a cache of the results that the last such block used, whichever version of the dataset that was for.

        If the block succeeds, its results replace those. So nothing is kept of a source that was changed or removed.
        It may raise OSError, so it belongs in an `ArrayBuilder`.
        """
        if not self.folder:
            yield compute_always
            return
        path = self.folder / f"{_memo_version()}-{_hash(self.within(key).steps)}"
        with tempfile.TemporaryFile() as file:
            memo = _Memo(_load(path), file)
            yield memo.get
            with suppress(OSError):
                _save(path, memo.close)

    def emptied(self) -> "ArrayCache":
        """Remove this dataset's files, and return a cache that has none: a temporary one if this is read-only."""
        try:
            for path in self.folder.glob(_FILE_GLOB) if self.folder else ():
                path.unlink(missing_ok=True)
        except OSError:
            return ArrayCache(None)
        return self

    def _evict(self, folder: Path) -> None:
        """Remove this dataset's other versions, and all long-unused files. A run that has mapped one can go on."""
        drafts = folder.parent.glob(f"{_HASH_GLOB}/.*{DRAFT_SUFFIX}/{_FILE_GLOB}")
        for path in [*drafts, *folder.parent.glob(f"{_HASH_GLOB}/{_FILE_GLOB}")]:
            with suppress(OSError):
                superseded = folder in path.parents and not path.name.startswith((self.version, _memo_version()))
                if superseded or path.stat().st_mtime < time.time() - UNUSED_SECONDS:
                    path.unlink()
                    path.parent.rmdir()


class _Memo:
    """Looks results up in earlier arrays, and collects those that are used in a temporary file."""

    def __init__(self, earlier: Arrays | None, file: IO[bytes]) -> None:
        self.earlier, self.file = earlier or {}, file
        self.index_of = dict(zip(earlier["digests"].tolist(), count())) if earlier else {}
        self.digests, self.starts = bytearray(), array("q", [0])

    def get(self, inputs: object, compute: Callable[[], bytes]) -> bytes:
        digest = checksum([pack(inputs)])
        if (index := self.index_of.get(digest)) is None:
            result = compute()
        else:
            result = self.earlier["results"][slice(*self.earlier["starts"][index : index + 2])].tobytes()
        self.starts.append(self.starts[-1] + self.file.write(result))
        self.digests += digest
        return result

    def close(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """Yield the arrays for the next memo. The earlier ones are dropped, as Windows cannot replace a mapped file."""
        self.earlier = {}
        yield "digests", np.frombuffer(self.digests, f"V{CHECKSUM_BYTES}")
        yield "starts", np.frombuffer(self.starts, np.int64)
        self.file.seek(0)
        for _ in range(0, self.starts[-1] + 1, _READ_BYTES):
            yield "results", np.frombuffer(self.file.read(_READ_BYTES), np.uint8)


def release_pages(array: NDArray[Any]) -> None:
    """Drop a mapped array's pages from this process's resident memory, until they are read again."""
    if hasattr(mmap, "MADV_DONTNEED") and isinstance(mapped := getattr(array.base, "obj", None), mmap.mmap):
        mapped.madvise(mmap.MADV_DONTNEED)


def _save(path: Path, build: ArrayBuilder) -> None:
    make_private_folder(path.parent)
    # A build can take long, so it does not make another run wait for a lock.
    with atomic_write(path, lock=False) as draft:
        draft.touch(0o600)
        with draft.open("wb") as file:
            _write(file, build)
    # Any other draft of this file is from a killed run, or from one that will load this file when it has finished.
    for draft in list(path.parent.glob(f".*{DRAFT_SUFFIX}/{path.name}")):
        remove(draft.parent)


def _load(path: Path) -> Arrays | None:
    """Return the file's arrays and mark it as used. Return None if it is missing or damaged."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        arrays = _map(file)
        with suppress(OSError):
            os.utime(path)
        return arrays
    return None


def _write(file: IO[bytes], build: ArrayBuilder) -> None:
    def written_chunks() -> Iterator[bytes | memoryview]:
        for chunk in _encode(build):
            file.write(chunk)
            yield chunk

    file.write(checksum(written_chunks()))
    file.flush()


def _encode(build: ArrayBuilder) -> Iterator[bytes | memoryview]:
    """Yield a file's content up to its checksum. The table has the arguments of `np.frombuffer` for each array."""
    table: dict[str, dict[str, Any]] = {}
    offset = 0
    for name, part in build():
        if name not in table:
            padding = -offset % _ALIGNMENT
            yield bytes(padding)
            offset += padding
            table[name] = {"dtype": part.dtype.str, "count": 0, "offset": offset}
        table[name]["count"] += len(part)
        data = np.ascontiguousarray(part, table[name]["dtype"]).data
        yield data
        offset += data.nbytes
    encoded_table = json.dumps(table).encode()
    yield encoded_table
    yield len(encoded_table).to_bytes(_LENGTH_BYTES)


def _map(file: IO[bytes]) -> Arrays:
    """Map the file's arrays into memory. Raise ValueError if it is damaged."""
    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    end = len(mapped) - CHECKSUM_BYTES
    # Reading through the map would make the whole file count as resident memory.
    file.seek(0)
    if checksum(file.read(min(_READ_BYTES, end - start)) for start in range(0, end, _READ_BYTES)) != mapped[end:]:
        raise ValueError("the checksum differs")
    table_end = end - _LENGTH_BYTES
    table = json.loads(mapped[table_end - int.from_bytes(mapped[table_end:end]) : table_end])
    return {name: np.frombuffer(mapped, **arguments) for name, arguments in table.items()}


def _hash(value: object) -> str:
    return checksum([repr(value).encode()]).hex()


def _memo_version() -> str:
    """Return what a memo's name has in place of the dataset's version."""
    return _hash(_code_version())


@cache
def _code_version() -> str:
    source = source_hash(*(Path(__file__).parents[1] / package for package in _PACKAGES))
    # Python's version decides the Unicode tables and the standard library's parsers.
    return cache_version(f"{source} {platform.python_version()}", _LIBRARIES)
