"""Finished jobs, by the key of their content."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from attrspec.errors import RunError

_SECONDS_TO_WAIT = 60


class Stored(NamedTuple):
    result: Any
    seconds: float
    """What it took to compute."""


def default_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ATTRSPEC_CACHE") or user_cache_path("attrspec")).expanduser()


class Store:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, it lasts until it is closed."""
        self.path = folder / "jobs.sqlite" if folder else None
        with self._guard():
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            self.database = sqlite3.connect(self.path or ":memory:", _SECONDS_TO_WAIT, check_same_thread=False)
            self.database.execute("create table if not exists jobs (key blob primary key, result text, seconds real)")

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Stored]:
        query = "select result, seconds from jobs where key = ?"
        with self._guard(), self.database:
            self.database.execute("begin")
            rows = {key: self.database.execute(query, (key,)).fetchone() for key in keys}
            return {key: Stored(json.loads(row[0]), row[1]) for key, row in rows.items() if row}

    def put(self, jobs: dict[bytes, Stored]) -> None:
        """All of them, or none."""
        rows = [(key, json.dumps(result), seconds) for key, (result, seconds) in jobs.items()]
        with self._guard(), self.database:
            self.database.executemany("insert or replace into jobs values (?, ?, ?)", rows)

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            help = "delete it if it is damaged, name another folder in ATTRSPEC_CACHE, or run with --no-cache"
            raise RunError(str(self.path), f"cannot use the cache: {error}", help) from None
