"""A list and a dictionary that spill to temporary files, for more items than should stay in memory."""

import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from operator import eq
from typing import IO, Any, Generic, TypeVar, overload

from attrspec.errors import RunError
from attrspec.store.serialization import pack, unpack

T = TypeVar("T")
V = TypeVar("V", int, str)

PAGE = 64
"""Items per page. Larger pages are slower, because their items live long enough for the garbage collector to visit."""
IN_MEMORY = 10_000
"""The number of keys that a `SpillingDict` keeps in memory."""


class Spool(Sequence[T]):
    """An append-only list that keeps all but its last page in a temporary file."""

    def __init__(
        self,
        items: Iterable[T] = (),
        encode: Callable[[list[T]], Any] = list,
        decode: Callable[[Any], list[T]] = list,
        page: int = PAGE,
    ) -> None:
        """`encode` converts a page to values that `pack` can store, and `decode` is its inverse."""
        self._encode, self._decode, self._page_size = encode, decode, page
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None
        self._offsets = [0]
        """Where each page starts in the file, and where the file ends."""
        self._last_page: list[T] = []
        self._cached_number, self._cached_page = -1, list[T]()
        self.extend(items)

    def append(self, item: T) -> None:
        self._last_page.append(item)
        if len(self._last_page) == self._page_size:
            self._write_page()

    def extend(self, items: Iterable[T]) -> None:
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return (len(self._offsets) - 1) * self._page_size + len(self._last_page)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(map(self._page, range(len(self._offsets))))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            positions, size = range(len(self))[index], self._page_size
            if positions.step != 1:
                return [self[position] for position in positions]
            first, last = positions.start // size, (positions.stop - 1) // size
            items = chain.from_iterable(map(self._page, range(first, last + 1)))
            return list(islice(items, positions.start % size, positions.start % size + len(positions)))
        number, position = divmod(range(len(self))[index], self._page_size)
        return self._page(number)[position]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spool | list) and len(self) == len(other) and all(map(eq, self, other))

    def __add__(self, other: Iterable[T]) -> list[T]:
        return [*self, *other]

    def __radd__(self, other: Iterable[T]) -> list[T]:
        return [*other, *self]

    def __repr__(self) -> str:
        more = f", … {len(self) - PAGE} more" if len(self) > PAGE else ""
        return f"[{', '.join(map(repr, self[:PAGE]))}{more}]"

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy and pickle as a plain list."""
        return list, (list(self),)

    def _write_page(self) -> None:
        with self._lock, temporary_space():
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(self._offsets[-1])
            self._offsets.append(self._offsets[-1] + self._file.write(pack(self._encode(self._last_page))))
            self._file.flush()
            self._last_page = []

    def _page(self, number: int) -> list[T]:
        if number == len(self._offsets) - 1:
            return self._last_page
        with self._lock:
            if self._cached_number != number:
                assert self._file
                self._file.seek(start := self._offsets[number])
                self._cached_page = self._decode(unpack(self._file.read(self._offsets[number + 1] - start)))
                self._cached_number = number
            return self._cached_page


class SpoolRange(Sequence[T]):
    """The slice `items[start:stop]`, read only as it is needed."""

    def __init__(self, items: Sequence[T], start: int, stop: int) -> None:
        self._items, self._indexes = items, range(start, stop)

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[T]:
        start, stop = self._indexes.start, self._indexes.stop
        return chain.from_iterable(self._items[first : min(first + PAGE, stop)] for first in range(start, stop, PAGE))

    def __getitem__(self, index: Any) -> Any:
        positions = self._indexes[index]
        return list(map(self._items.__getitem__, positions)) if isinstance(index, slice) else self._items[positions]


def lossless_spool(items: Iterable[T] = (), page: int = PAGE) -> Spool[T]:
    """Return a spool for a user's records, which may contain any object.

    A page that would not be read back unchanged stays in memory.
    """
    pages_in_memory: list[list[T]] = []

    def encode(items: list[T]) -> bytes | int:
        with suppress(TypeError, ValueError):
            if unpack(packed := pack(items)) == items:
                return packed
        pages_in_memory.append(items)
        return len(pages_in_memory) - 1

    def decode(stored: bytes | int) -> Any:
        return pages_in_memory[stored] if isinstance(stored, int) else unpack(stored)

    return Spool(items, encode, decode, page)


class SpillingDict(Generic[V]):
    """A dictionary whose values are set once. Keys beyond the first `in_memory` go to a temporary SQLite database."""

    def __init__(self, in_memory: int = IN_MEMORY) -> None:
        self._max_in_memory = in_memory
        self._in_memory: dict[str, V] = {}
        self._on_disk: sqlite3.Connection | None = None
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def put_if_absent(self, key: str, value: V) -> V | None:
        """Return the key's existing value. If it has none, store this one and return None."""
        if key in self._in_memory:
            return self._in_memory[key]
        if len(self._in_memory) < self._max_in_memory:
            self._in_memory[key] = value
        elif (existing := self._put_on_disk(key.encode(errors="surrogatepass"), value)) is not None:
            return existing
        self._size += 1
        return None

    def _put_on_disk(self, key: bytes, value: V) -> V | None:
        with temporary_space(sqlite3.Error):
            if self._on_disk is None:
                # With an empty name, SQLite makes a temporary file.
                self._on_disk = sqlite3.connect("", check_same_thread=False)
                weakref.finalize(self, self._on_disk.close)
                self._on_disk.execute("create table entries (key primary key, value) without rowid")
            if self._on_disk.execute("insert or ignore into entries values (?, ?)", (key, value)).rowcount:
                return None
            existing: V = self._on_disk.execute("select value from entries where key = ?", (key,)).fetchone()[0]
            return existing


@contextmanager
def temporary_space(error_type: type[Exception] = OSError) -> Iterator[None]:
    """Report a failure to write a temporary file as a RunError that says what to do."""
    try:
        yield
    except error_type as error:
        help = "free some space, or name another folder in TMPDIR"
        message = f"cannot write a temporary file: {getattr(error, 'strerror', error)}"
        raise RunError(tempfile.gettempdir(), message, help) from None
