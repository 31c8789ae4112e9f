"""Measures, clears and protects the cache folder. Files there that attrspec did not write are never touched."""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from attrspec.errors import RunError
from attrspec.store.atomic_write import DRAFT_SUFFIX, LOCK_SUFFIX, remove
from attrspec.store.job_cache import DATABASE, is_foreign_database

# The subfolders of the cache, each with a pattern for the names that attrspec gives its entries.
_ENTRIES = {"models": r"[0-9a-f]{16}", "indexes": r"[0-9a-f]{32}", "checkpoints": r"[0-9a-f]{64}"}
_DRAFT = rf"\..+(?:{re.escape(DRAFT_SUFFIX)}|{re.escape(LOCK_SUFFIX)})"


def sizes(folder: Path) -> dict[str, int]:
    """Return the size in bytes of each part of the cache."""
    with _cache_errors(folder):
        return {part: sum(map(_size, entries)) for part, entries in _parts(folder).items()}


def clear(folder: Path) -> None:
    """Remove attrspec's entries, and the subfolders that this leaves empty."""
    with _cache_errors(folder):
        for entry in (entry for entries in _parts(folder).values() for entry in entries):
            with suppress(FileNotFoundError):
                remove(entry)
                if entry.parent != folder and not entry.parent.is_symlink() and not any(entry.parent.iterdir()):
                    entry.parent.rmdir()


def restrict_to_owner(folder: Path) -> None:
    """Remove other users' access to attrspec's entries. The folder itself may be the user's, so it keeps its mode."""
    exposed = []
    with suppress(OSError):
        if _is_shared(folder / DATABASE):
            exposed += _database_files(folder)
        for part in _ENTRIES:
            exposed += _entries(folder, part)
    for entry in filter(_is_shared, exposed):
        make_private(entry)


def make_private(path: Path) -> None:
    """Remove all access for other users. Another user's file, or one on a read-only disk, stays as it is."""
    with suppress(OSError):
        path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o077)


def _is_shared(path: Path) -> bool:
    """Return whether this file or folder exists and gives other users any access. A link is not followed."""
    try:
        mode = path.lstat().st_mode
    except OSError:
        return False
    return not stat.S_ISLNK(mode) and bool(mode & 0o077)


def _parts(folder: Path) -> dict[str, list[Path]]:
    return {"jobs": _database_files(folder)} | {part: _entries(folder, part) for part in _ENTRIES}


def _database_files(folder: Path) -> list[Path]:
    database = folder / DATABASE
    return [] if database.exists() and is_foreign_database(database) else [database, folder / f"{DATABASE}-journal"]


def _entries(folder: Path, part: str) -> list[Path]:
    return [entry for entry in (folder / part).glob("*") if re.fullmatch(f"{_ENTRIES[part]}|{_DRAFT}", entry.name)]


def _size(entry: Path) -> int:
    total = 0
    for path in (entry, *entry.rglob("*")):
        # A concurrent run may remove the file.
        with suppress(FileNotFoundError):
            total += 0 if path.is_dir() else path.lstat().st_size
    return total


@contextmanager
def _cache_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(error.filename or folder), f"cannot use the cache: {error.strerror}") from None
