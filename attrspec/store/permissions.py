"""Keeps the cache from other users of the machine, as it contains sources, outputs and weights trained on them."""

import stat
from contextlib import suppress
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    """Create the folder and its missing parents for their owner alone. Existing ones keep their permissions."""
    for path in [*reversed(folder.parents), folder]:
        if not path.is_dir():
            path.mkdir(mode=0o700, exist_ok=True)


def is_shared(path: Path) -> bool:
    """Return whether this file or folder exists and gives other users any access. A link is not followed."""
    try:
        mode = path.lstat().st_mode
    except OSError:
        return False
    return not stat.S_ISLNK(mode) and bool(mode & 0o077)


def make_private(path: Path) -> None:
    """Take all access away from other users. Another user's file, or one on a read-only disk, stays as it is."""
    with suppress(OSError):
        path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o077)
