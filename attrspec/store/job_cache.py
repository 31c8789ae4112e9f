"""Finished jobs, by the key of their content. What is damaged counts as missing, and so is computed again."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from attrspec.errors import RunError
from attrspec.store.atomic_write import locked
from attrspec.store.permissions import make_private_folder

T = TypeVar("T")

DATABASE = "jobs.sqlite"

_SECONDS_TO_WAIT = 60
_APPLICATION = int.from_bytes(b"attr")
_TABLE = "jobs (key blob primary key, result text, seconds real, checksum blob)"
# SQLite's messages quote the damaged bytes, and a damaged size may be too large to allocate.
_FAILURES = sqlite3.Error, UnicodeDecodeError, MemoryError
# What starting afresh would not mend. Any other error is taken for damage.
_SURROUNDINGS = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY}


class Stored(NamedTuple):
    result: Any
    seconds: float
    """What it took to compute."""


def default_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ATTRSPEC_CACHE") or user_cache_path("attrspec")).expanduser()


def is_foreign(path: Path) -> bool:
    """Whether it is another program's database. Two signs say that it is not, as damage may take one away."""
    with suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(path, _SECONDS_TO_WAIT)) as database:
        (application,) = database.execute("pragma application_id").fetchone()
        tables = [sql for (sql,) in database.execute("select sql from sqlite_master where type = 'table'")]
        known = any(str(sql).startswith(f"CREATE TABLE {_TABLE.rpartition(',')[0]}") for sql in tables)
        return bool(tables) and application != _APPLICATION and not known
    return False


class Store:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, it lasts until it is closed."""
        self.path = folder / DATABASE if folder else None
        self._database: sqlite3.Connection | None = None

    def get(self, keys: Collection[bytes]) -> dict[bytes, Stored]:
        def read(database: sqlite3.Connection) -> dict[bytes, Stored]:
            query = "select cast(result as blob), seconds, checksum from jobs where key = ?"
            database.execute("begin")
            return {
                key: Stored(json.loads(text), seconds)
                for key in keys
                for text, seconds, checksum in database.execute(query, (key,))
                if text and checksum == _checksum(key, text, seconds)
            }

        return self._transaction(read)

    def put(self, jobs: dict[bytes, Stored]) -> None:
        """All of them, or none."""
        texts = ((key, json.dumps(result), float(seconds)) for key, (result, seconds) in jobs.items())
        rows = [(key, text, seconds, _checksum(key, text.encode(), seconds)) for key, text, seconds in texts]
        self._transaction(lambda database: database.executemany("replace into jobs values (?, ?, ?, ?)", rows))

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            try:
                return self._attempt(work)
            except _FAILURES:
                if not self.path:
                    raise
                return self._mended(self.path, work)
        except (OSError, *_FAILURES) as error:
            help = "what was finished is kept: make room, name another folder in ATTRSPEC_CACHE, or run with --no-cache"
            raise RunError(str(self.path) if self.path else None, f"cannot use the cache: {error}", help) from None

    def _mended(self, path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
        """The file may have been cleared or replaced since, so only one that fails again is started afresh."""
        make_private_folder(path.parent)
        with locked(path):
            self.close()
            try:
                return self._attempt(work)
            except _FAILURES as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _SURROUNDINGS:
                    raise
            self.close()
            # A new file of that name would share its journal, but not its locks, with those who have the old one open.
            os.truncate(path, 0)
            return self._attempt(work)

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._database or self._connect() as database:
            return work(database)

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            make_private_folder(self.path.parent)
            # SQLite would make it readable by all. Its journal gets the permissions of this file.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
            if is_foreign(self.path):
                message = "this is another program's database, where the cache would be"
                raise RunError(str(self.path), message, "name another folder in ATTRSPEC_CACHE")
        self._database = database = sqlite3.connect(self.path or ":memory:", _SECONDS_TO_WAIT, check_same_thread=False)
        database.text_factory = bytes
        if database.execute("pragma application_id").fetchone() != (_APPLICATION,):
            database.execute(f"pragma application_id = {_APPLICATION}")
        database.execute(f"create table if not exists {_TABLE}")
        return database


def _checksum(key: bytes, text: bytes, seconds: object) -> bytes:
    return hashlib.sha256(key + repr(seconds).encode() + text).digest()[:8]
