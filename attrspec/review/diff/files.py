"""Finds the paths that are the same in two outlines, and whose files are not."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import translate
from pathlib import Path
from typing import Any

from attrspec.review.diff.changes import FileEdit
from attrspec.review.diff.outline import CanonicalFormula, Difference, File
from attrspec.syntax.tree import KeyPath


def edited_files(old: Any, new: Any, edits: Sequence[FileEdit]) -> Iterator[Difference]:
    earlier = dict(_files(old, ()))
    for key, after in _files(new, ()):
        if (before := earlier.get(key)) and before == after and (note := _how_it_differs(before, after, edits)):
            yield Difference(key[:-1], before, f"{after}, {note}")


def _how_it_differs(before: File, after: File, edits: Sequence[FileEdit]) -> str:
    """Files that moved along with their spec are the same."""
    moved, touched = before.whole != after.whole, []
    was, is_now = _Place(before), _Place(after)
    for edit in edits:
        went, came = was.holds(edit.before), is_now.holds(edit.after)
        if (went or came) and not (moved and went and came and edit.only_moved):
            touched.append(str(edit.after if came else edit.before))
    if touched:
        return f"with edits to {os.path.relpath(touched[0])}" + f" and {len(touched) - 1} more" * (len(touched) > 1)
    return "in another folder" if moved and glob.glob(was.pattern) else ""  # noqa: PTH207, as it is absolute


class _Place:
    def __init__(self, file: File) -> None:
        folder = file.folder.resolve()
        paths = Path(os.path.normpath(folder / file.written)), Path(os.path.realpath(file.whole))
        self.pattern = os.path.normpath(Path(glob.escape(str(folder)), file.written))
        patterns = [self.pattern.replace(f"**{os.sep}", "*"), *(glob.escape(str(own)) for own in paths)]
        self.within = re.compile("|".join(translate(own + rest) for own in patterns for rest in ("", f"{os.sep}*")))
        self.above = {parent for own in paths for parent in own.parents}

    def holds(self, file: Path | None) -> bool:
        """Whether it is that file, a folder or a glob that holds it, or a part of it, as of a submodule."""
        return file is not None and bool(file in self.above or self.within.match(str(file)))


def _files(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, File]]:
    """Each by its path and a number, as a relevance function may name several."""
    if isinstance(value, File):
        yield (*path, 0), value
    elif isinstance(value, CanonicalFormula):
        named = (own for scorer in value.scorers.values() for own in scorer.values() if isinstance(own, File))
        yield from (((*path, number), own) for number, own in enumerate(named))
    elif isinstance(value, dict | list):
        for key, own in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _files(own, (*path, key))
