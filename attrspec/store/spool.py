"""A list that only grows at its end, and keeps all but its last page in a temporary file."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import eq
from typing import IO, Any, TypeVar, overload

from attrspec.errors import RunError
from attrspec.store.serialization import pack, unpack

T = TypeVar("T")

PAGE = 64
"""Larger pages are slower, as their items live long enough for the garbage collector to visit them."""


class Spool(Sequence[T]):
    def __init__(
        self,
        items: Iterable[T] = (),
        flatten: Callable[[list[T]], Any] = list,
        rebuild: Callable[[Any], list[T]] = list,
        page: int = PAGE,
    ) -> None:
        """`flatten` makes plain values of a page, and `rebuild` undoes that."""
        self._flatten, self._rebuild, self._lock = flatten, rebuild, threading.Lock()
        self._size = page
        self._file: IO[bytes] | None = None
        self.clear()
        self.extend(items)

    def clear(self) -> None:
        self._starts, self._last = [0], list[T]()
        self._recent = -1, list[T]()

    def append(self, item: T) -> None:
        self._last.append(item)
        if len(self._last) == self._size:
            self._write()

    def extend(self, items: Iterable[T]) -> None:
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return (len(self._starts) - 1) * self._size + len(self._last)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(map(self._page, range(len(self._starts))))

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> list[T]: ...
    def __getitem__(self, at: int | slice) -> T | list[T]:
        if isinstance(at, slice):
            return [self[own] for own in range(len(self))[at]]
        number, place = divmod(range(len(self))[at], self._size)
        return self._page(number)[place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spool | list) and len(self) == len(other) and all(map(eq, self, other))

    def __add__(self, other: Iterable[T]) -> list[T]:
        return [*self, *other]

    def __radd__(self, other: Iterable[T]) -> list[T]:
        return [*other, *self]

    def __repr__(self) -> str:
        return f"[{', '.join(map(repr, self[:PAGE]))}{f', … {len(self) - PAGE} more' * (len(self) > PAGE)}]"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a list."""
        return list, (list(self),)

    def _write(self) -> None:
        with self._lock, temporary_space():
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(self._starts[-1])
            self._starts.append(self._starts[-1] + self._file.write(pack(self._flatten(self._last))))
            self._file.flush()
            self._last = []

    def _page(self, number: int) -> list[T]:
        if number == len(self._starts) - 1:
            return self._last
        with self._lock:
            if self._recent[0] != number:
                assert self._file
                self._file.seek(start := self._starts[number])
                self._recent = number, self._rebuild(unpack(self._file.read(self._starts[number + 1] - start)))
            return self._recent[1]


def spool_of(kind: Callable[..., T]) -> Spool[T]:
    """For named tuples."""
    return Spool[Any]((), lambda page: list(map(list, page)), lambda page: [kind(*own) for own in page])


@contextmanager
def temporary_space(fault: type[Exception] = OSError) -> Iterator[None]:
    try:
        yield
    except fault as error:
        help = "free some space, or name another folder in TMPDIR"
        message = f"cannot write a temporary file: {getattr(error, 'strerror', error)}"
        raise RunError(tempfile.gettempdir(), message, help) from None
