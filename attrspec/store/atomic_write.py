"""Atomic writes: content is written to a hidden draft folder next to its target, and then renamed into place.

`atomic_write` replaces one file or folder, and `atomic_write_files` several files within a folder. A process that is
killed at any step leaves all of the old content or all of the new. A pull request can commit a link under the name of
a draft or a lock, so such links are never followed.

`attrspec fmt` runs with few packages installed, so only a lock needs more than the standard library.
"""

import errno
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

DRAFT_SUFFIX = ".attrspec-draft"
LOCK_SUFFIX = ".attrspec-lock"

# `atomic_write_files` has its draft inside the folder that it changes, named as if for a target of this name.
_FILES_TARGET = "result"
_LIVE_LINK = Path(f".{_FILES_TARGET}{DRAFT_SUFFIX}", "live")


@contextmanager
def atomic_write(target: Path, lock: bool = True) -> Iterator[Path]:
    """Yield a path at which to create a file or a folder, and rename it to `target` if the block succeeds.

    Other users cannot reach the path before the rename. If the block creates nothing, the target stays as it is.
    With `lock`, writers of one target take turns, and each removes the draft of a killed predecessor. Without it, each
    has a draft with a random name, and the last to finish wins. Raises OSError.
    """
    drafts = drafting(target) if lock else TemporaryDirectory(DRAFT_SUFFIX, ".", target.parent)
    with drafts as draft:
        path = Path(draft, target.name)
        yield path
        if path.exists():
            path.replace(target)


@contextmanager
def drafting(target: Path, mode: int = 0o700, recover: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """Lock the target, and yield an empty folder next to it that is removed afterwards.

    Under the lock, an existing draft can only be a killed run's. `recover` is called before any draft is removed.
    """
    draft = target.parent / f".{target.name}{DRAFT_SUFFIX}"
    with locked(target):
        try:
            recover()
            remove(draft)
            draft.mkdir(mode)
            yield draft
        finally:
            recover()
            remove(draft)


def lock_path(target: Path) -> Path:
    return target.parent / f".{target.name}{LOCK_SUFFIX}"


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """Wait until no other thread or process is changing the target, and keep them out during the block."""
    from filelock import FileLock

    lock = lock_path(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    if lock.is_symlink():
        lock.unlink(missing_ok=True)
    with FileLock(lock):
        try:
            yield
        finally:
            # A waiting process notices that the lock file is gone, and creates another. Windows removes it on release.
            with suppress(OSError):
                lock.unlink()


@contextmanager
def atomic_write_files(folder: Path) -> Iterator["FileSwap"]:
    """Lock a folder to replace several of its files in one step. First complete what a killed writer left there."""
    # The draft is not private, because the folder's readers follow links into it during the swap.
    with drafting(folder / _FILES_TARGET, 0o777, lambda: _resolve_links(folder)) as draft:
        yield FileSwap(folder, draft)


class FileSwap:
    """Replaces some files of a folder by those that the caller has written to the folder `staging`.

    The folder itself cannot be swapped: it may be the working folder or a mount point, and contain the user's files.
    So each file first becomes a symbolic link through `live`, which points at hard links to the old files:

        NAME -> .result.attrspec-draft/live/NAME        live -> old, and after one rename live -> new

    Finally `_resolve_links` replaces each link by its file. If the writer is killed, the next writer does that.
    """

    def __init__(self, folder: Path, draft: Path) -> None:
        self._folder, self._draft = folder, draft
        self.staging = draft / "new"

    def commit(self, old: Sequence[str], new: Sequence[str]) -> None:
        """Replace the files named `old` by the files named `new`."""
        if os.name == "posix" and self._prepare_links(old, new):
            for link in list((self._draft / "links").iterdir()):
                link.replace(self._folder / link.name)
            (self._draft / "next").replace(self._folder / _LIVE_LINK)
            return
        # Without links, old and new files at least never mix, and the last of a list exists only if all the others do.
        for name in reversed(old):
            (self._folder / name).unlink()
        for name in new:
            (self.staging / name).replace(self._folder / name)

    def _prepare_links(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Create all the links inside the draft. Return False if the file system does not support them."""
        folder, draft = self._folder, self._draft
        (draft / "old").mkdir()
        (draft / "links").mkdir()
        try:
            (folder / _LIVE_LINK).symlink_to("old")
            (draft / "next").symlink_to("new")
            for name in old:
                (draft / "old" / name).hardlink_to(folder / name)
            for name in {*old, *new}:
                (draft / "links" / name).symlink_to(_LIVE_LINK / name)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return False
        return True


def _resolve_links(folder: Path) -> None:
    """Replace each link into the draft by the file that it points to, or remove it if the draft has no such file.

    A pull request can commit what looks like a killed run's draft, with any part of it a link to another folder. So a
    file is moved only if it really is in the draft.
    """
    live = folder / _LIVE_LINK
    draft = live.parent
    version = live.readlink() if not draft.is_symlink() and live.is_symlink() else None
    live_folder = draft / version if version in (Path("old"), Path("new")) else None
    for link in [path for path in folder.iterdir() if path.is_symlink() and path.readlink() == _LIVE_LINK / path.name]:
        file = live_folder / link.name if live_folder and not live_folder.is_symlink() else None
        if file and not file.is_symlink() and file.is_file():
            file.replace(link)
        else:
            link.unlink()


def remove(path: Path) -> None:
    """Remove a file, a link or a whole folder, if it exists. A link is never followed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def create_text_file(path: Path, private: bool) -> TextIO:
    """Open a new UTF-8 file, never through a link. A private file is readable only by its owner from the start."""
    mode = 0o600 if private else 0o666
    return open(path, "x", encoding="utf-8", newline="", opener=lambda name, flags: os.open(name, flags, mode))


def make_private_folder(folder: Path) -> None:
    """Create the folder and its missing parents for their owner alone. Existing ones keep their permissions."""
    for path in [*reversed(folder.parents), folder]:
        if not path.is_dir():
            path.mkdir(mode=0o700, exist_ok=True)
