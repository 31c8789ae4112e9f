"""The results of finished jobs in SQLite, keyed by a hash of their inputs. A damaged result counts as missing."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from attrspec.errors import RunError
from attrspec.store.atomic_write import locked, make_private_folder
from attrspec.store.checksums import checksum

T = TypeVar("T")

DATABASE = "jobs.sqlite"

_LOCK_TIMEOUT = 60
_APPLICATION_ID = int.from_bytes(b"attr")
_TABLE = "jobs (key blob primary key, result text, seconds real, checksum blob)"
_WRITE = "replace into jobs values (?, ?, ?, ?)"
# SQLite's messages quote the damaged bytes, and a damaged size may be too large to allocate.
_DATABASE_ERRORS = sqlite3.Error, UnicodeDecodeError, MemoryError
# Rebuilding the database would not fix these errors. Any other error is treated as damage.
_ENVIRONMENT_ERRORS = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY}


class CachedJob(NamedTuple):
    result: Any
    seconds: float
    """How long it took to compute."""


def default_cache_folder() -> Path:
    """Return the cache folder: ATTRSPEC_CACHE, or else the platform's cache folder for this user."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("ATTRSPEC_CACHE") or user_cache_path("attrspec")).expanduser()


def is_foreign_database(path: Path) -> bool:
    """Return whether another program owns the database. The id and the table both count, as damage may erase one."""
    with suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(path, _LOCK_TIMEOUT)) as database:
        (application,) = database.execute("pragma application_id").fetchone()
        tables = [sql for (sql,) in database.execute("select sql from sqlite_master where type = 'table'")]
        has_jobs_table = any(str(sql).startswith(f"CREATE TABLE {_TABLE.rpartition(',')[0]}") for sql in tables)
        return bool(tables) and application != _APPLICATION_ID and not has_jobs_table
    return False


class JobCache:
    """The job database in a cache folder. With no folder, it is in memory until it is closed."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / DATABASE if folder else None
        self._database: sqlite3.Connection | None = None

    def get(self, keys: Collection[bytes]) -> dict[bytes, CachedJob]:
        """Return the results that are stored under these keys and pass their checksum."""

        def read(database: sqlite3.Connection) -> dict[bytes, CachedJob]:
            query = "select cast(result as blob), seconds, checksum from jobs where key = ?"
            database.execute("begin")
            return {
                key: CachedJob(json.loads(text), seconds)
                for key in keys
                for text, seconds, expected in database.execute(query, (key,))
                if text and expected == _row_checksum(key, text, seconds)
            }

        return self._transaction(read)

    def put(self, jobs: dict[bytes, CachedJob]) -> None:
        """Store the results in one transaction."""
        texts = ((key, json.dumps(result), float(seconds)) for key, (result, seconds) in jobs.items())
        rows = [(key, text, seconds, _row_checksum(key, text.encode(), seconds)) for key, text, seconds in texts]

        def write(database: sqlite3.Connection) -> None:
            database.executemany(_WRITE, rows)
            # SQLite does not notice an index whose keys are out of order, and then misses rows that it just wrote.
            for key, *_, expected in rows:
                if database.execute("select checksum from jobs where key = ?", (key,)).fetchall() != [(expected,)]:
                    raise sqlite3.DatabaseError("a result that was written cannot be read")

        self._transaction(write)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            try:
                return self._attempt(work)
            except _DATABASE_ERRORS:
                if not self.path:
                    raise
                return self._recover(self.path, work)
        except (OSError, *_DATABASE_ERRORS) as error:
            help = "finished jobs are kept: free some space, set ATTRSPEC_CACHE to another folder, or use --no-cache"
            raise RunError(str(self.path) if self.path else None, f"cannot use the cache: {error}", help) from None

    def _recover(self, path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
        """Retry on a new connection, as another run may have repaired the file. If that fails, rebuild the file."""
        # This imports NumPy, which most commands do not need.
        from attrspec.store.spool import Spool

        make_private_folder(path.parent)
        with locked(path):
            self.close()
            try:
                return self._attempt(work)
            except _DATABASE_ERRORS as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _ENVIRONMENT_ERRORS:
                    raise
            intact = Spool(self._intact_rows())
            self.close()
            # Truncate, not delete: a new file would share its journal, but not its locks, with the old one's users.
            os.truncate(path, 0)
            self._attempt(lambda database: database.executemany(_WRITE, intact))
            return self._attempt(work)

    def _intact_rows(self) -> Iterator[list[Any]]:
        """Yield the rows that pass their checksum, as far as the table can be read without its index."""
        query = "select cast(key as blob), cast(result as blob), seconds, checksum from jobs not indexed"
        with suppress(*_DATABASE_ERRORS):
            for key, text, seconds, expected in self._database.execute(query) if self._database else ():
                if key and text and expected == _row_checksum(key, text, seconds):
                    yield [key, text, seconds, expected]

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._database or self._connect() as database:
            return work(database)

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            make_private_folder(self.path.parent)
            # SQLite would make it readable by all. Its journal gets the permissions of this file.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
            if is_foreign_database(self.path):
                message = "this is another program's database, so it cannot be the cache"
                raise RunError(str(self.path), message, "name another folder in ATTRSPEC_CACHE")
        self._database = database = sqlite3.connect(self.path or ":memory:", _LOCK_TIMEOUT, check_same_thread=False)
        database.text_factory = bytes
        if database.execute("pragma application_id").fetchone() != (_APPLICATION_ID,):
            database.execute(f"pragma application_id = {_APPLICATION_ID}")
        database.execute(f"create table if not exists {_TABLE}")
        return database


def _row_checksum(key: bytes, text: bytes, seconds: object) -> bytes:
    return checksum((key, repr(seconds).encode(), text))[:8]
