"""What was first said of each key, for more keys than should stay in memory."""

import sqlite3
import weakref
from typing import Generic, TypeVar

from attrspec.store.spool import temporary_space

V = TypeVar("V", int, str)

IN_MEMORY = 10_000


class Ledger(Generic[V]):
    def __init__(self, in_memory: int = IN_MEMORY) -> None:
        self._in_memory = in_memory
        self._first: dict[str, V] = {}
        self._others: sqlite3.Connection | None = None
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def enter(self, key: str, value: V) -> V | None:
        """The key's earlier value, which stays. If it has none, it gets this one."""
        if key in self._first:
            return self._first[key]
        if len(self._first) < self._in_memory:
            self._first[key] = value
        elif (earlier := self._enter_on_disk(key.encode(errors="surrogatepass"), value)) is not None:
            return earlier
        self._size += 1
        return None

    def _enter_on_disk(self, key: bytes, value: V) -> V | None:
        with temporary_space(sqlite3.Error):
            if self._others is None:
                # With no name, SQLite makes a temporary file.
                self._others = sqlite3.connect("", check_same_thread=False)
                weakref.finalize(self, self._others.close)
                self._others.execute("create table entries (key primary key, value) without rowid")
            if self._others.execute("insert or ignore into entries values (?, ?)", (key, value)).rowcount:
                return None
            earlier: V = self._others.execute("select value from entries where key = ?", (key,)).fetchone()[0]
            return earlier
