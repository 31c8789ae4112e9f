"""Where a file or a folder is written before it takes its place."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO


def create_text_file(path: Path, private: bool) -> TextIO:
    """Open a new UTF-8 file, never through a link. A private one is readable by its owner only from the start."""
    mode = 0o600 if private else 0o666
    return open(path, "x", encoding="utf-8", newline="", opener=lambda name, flags: os.open(name, flags, mode))


def draft_of(target: Path) -> Path:
    return target.parent / f".{target.name}.attrspec-draft"


def lock_of(target: Path) -> Path:
    return target.parent / f".{target.name}.attrspec-lock"


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """The threads and processes that change the same target take turns. Raises OSError."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    if lock_of(target).is_symlink():
        lock_of(target).unlink(missing_ok=True)
    with FileLock(lock_of(target)):
        try:
            yield
        finally:
            # Whoever waits for the lock sees that its file is gone, and makes another. Windows removes it on release.
            with suppress(OSError):
                lock_of(target).unlink()


@contextmanager
def drafting(target: Path, rescue: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """An empty folder beside `target`, which is removed afterwards. Raises OSError.

    It is `locked`, so a draft that is already there is a killed run's. `rescue` is called before any draft is removed.
    """
    draft = draft_of(target)

    def discard() -> None:
        rescue()
        # A pull request may have put a link or a file under the draft's name.
        if draft.is_symlink() or not draft.is_dir():
            draft.unlink(missing_ok=True)
        else:
            shutil.rmtree(draft)

    with locked(target):
        try:
            discard()
            draft.mkdir()
            yield draft
        finally:
            discard()
