"""Replaces several files of a folder in one step, and leaves the folder and its other files where they are.

Swapping the whole folder would not do: it may be the working folder or a mount point, and hold the user's files. So
each file first becomes a link to itself, by way of one further link, `live`. One rename turns `live` to the new
files, and then the links give way to the files that they show. Killed at any step, the folder reads as all old or all
new, and the next writer finishes the last step.
"""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from attrspec.store.atomic_write import draft_of, drafting

_TARGET = Path("result")
_LIVE = draft_of(_TARGET) / "live"


@contextmanager
def holding(folder: Path) -> Iterator[Path]:
    """A draft within the folder. Meanwhile no other run writes there, and none of its files is a link of ours."""
    with drafting(folder / _TARGET, lambda: _settle(folder)) as draft:
        yield draft


def switch(folder: Path, old: Sequence[str], new: Sequence[str]) -> None:
    """The files `old` give way to the files `new`, which stand in `new/` of the draft that `holding` gave."""
    draft = draft_of(folder / _TARGET)
    if os.name == "posix" and _make_links(folder, draft, old, new):
        for link in list((draft / "links").iterdir()):
            link.replace(folder / link.name)
        (draft / "next").replace(folder / _LIVE)
        return
    # With no links, old and new at least never mix, and the last of either is there only beside all the others.
    for name in reversed(old):
        (folder / name).unlink()
    for name in new:
        (draft / "new" / name).replace(folder / name)


def _make_links(folder: Path, draft: Path, old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the file system has them."""
    (draft / "old").mkdir()
    (draft / "links").mkdir()
    try:
        (folder / _LIVE).symlink_to("old")
        (draft / "next").symlink_to("new")
        for name in old:
            (draft / "old" / name).hardlink_to(folder / name)
        for name in {*old, *new}:
            (draft / "links" / name).symlink_to(_LIVE / name)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    return True


def _settle(folder: Path) -> None:
    """Replace each link into the draft by the file that it shows, or remove it if the draft has no such file.

    A pull request can commit what looks like a killed run's draft, with any part of it a link to another folder. So a
    file is moved only if it really is in the draft.
    """
    draft = draft_of(folder / _TARGET)
    live = folder / _LIVE
    version = live.readlink() if not draft.is_symlink() and live.is_symlink() else None
    shown = draft / version if version in (Path("old"), Path("new")) else None
    for link in [own for own in folder.iterdir() if own.is_symlink() and own.readlink() == _LIVE / own.name]:
        if shown and not shown.is_symlink() and not (shown / link.name).is_symlink() and (shown / link.name).is_file():
            (shown / link.name).replace(link)
        else:
            link.unlink()
