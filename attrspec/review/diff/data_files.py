"""Finds the files of a git repository that a spec reads, and which of them differ between two versions.

Paths are resolved against each version's own list of files and links, because an old version is not on disk.
"""

import fnmatch
import glob
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from attrspec.review.diff.canonical import CanonicalPath

_SHEET = re.compile(r"(.*\.xls[xm])#.+", re.IGNORECASE)
_ADAPTER_CONFIG = "adapter_config.json"
_MAX_LINK_DEPTH = 40


class FileEdit(NamedTuple):
    """A file that differs between two git revisions. Each side is its real path, or None if it does not exist."""

    old: Path | None
    new: Path | None
    only_moved: bool = False

    def inverse(self) -> "FileEdit":
        return FileEdit(self.new, self.old, self.only_moved)


@dataclass
class FileTree:
    """The tracked files of one version of a repository, by their absolute paths."""

    root: Path
    files: set[Path]
    """The regular files."""
    links: Mapping[Path, str]
    """The target of each symbolic link."""
    submodules: set[Path]
    read_bytes: Callable[[Path], bytes]

    @cached_property
    def tracked(self) -> set[Path]:
        return {*self.files, *self.links, *self.submodules}

    @cached_property
    def _children(self) -> dict[Path, set[str]]:
        """The names in each folder. They include the data that DVC keeps, for which git has only `NAME.dvc`."""
        children: dict[Path, set[str]] = {}
        for path in [*self.tracked, *(file.with_suffix("") for file in self.files if file.suffix == ".dvc")]:
            while path != self.root and path.name not in children.setdefault(path.parent, set()):
                children[path.parent].add(path.name)
                path = path.parent
        return children

    def reads(self, path: CanonicalPath) -> set[Path]:
        """Return what decides the data at a path: its files, the links on the way, and an adapter's base model."""
        start = path.folder.absolute()
        found = self._expand(start, path.written)
        if workbook := _SHEET.fullmatch(path.written):
            found |= self._expand(start, workbook[1])
        folder = self._follow(start, path.written, found)
        config = self._follow(folder, _ADAPTER_CONFIG, set())
        if config in self.files:
            with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
                base = json.loads(self.read_bytes(config))["base_model_name_or_path"]
                # A run tries the same folders in this order.
                candidates = (self._expand(parent, base) & self.tracked for parent in (Path.cwd(), *folder.parents))
                found |= next(filter(None, candidates), set()) if base else set()
        return found

    def _expand(self, start: Path, pattern: str) -> set[Path]:
        """Return the files that a file name, a folder or a glob covers, and the links that lead to them."""
        found: set[Path] = set()
        pending, seen = [(self._follow(start, str(start), found), Path(pattern).parts)], set()
        while pending:
            path, parts = state = pending.pop()
            if state in seen:
                continue
            seen.add(state)
            if not parts and path not in self._children:
                found.add(path)
            elif parts[:1] == ("**",):
                pending.append((path, parts[1:]))
                pending += [(self._follow(path, name, found), parts) for name in self._matching(path, "*")]
            else:
                names = self._matching(path, parts[0] if parts else "*")
                pending += [(self._follow(path, name, found), parts[1:]) for name in names]
                if not names and path not in self._children and path not in self.files:
                    found.add(path)
        return found

    def _matching(self, folder: Path, part: str) -> list[str]:
        """Return the names that one part of a glob matches. As in a run, a wildcard matches no hidden name."""
        names = self._children.get(folder, ())
        if part in names or glob.escape(part) == part:
            return [part]
        return [name for name in fnmatch.filter(names, part) if part.startswith(".") or not name.startswith(".")]

    def _follow(self, folder: Path, relative: str, passed: set[Path]) -> Path:
        """Return the real path, and add the links, submodules and DVC files on the way to `passed`."""
        path, remaining, depth = folder, list(Path(relative).parts), 0
        while remaining and depth <= _MAX_LINK_DEPTH:
            part = remaining.pop(0)
            path = path.parent if part == ".." else path / part
            if path in self.links:
                passed.add(path)
                path, remaining, depth = path.parent, [*Path(self.links[path]).parts, *remaining], depth + 1
            elif path in self.submodules:
                passed.add(path)
            elif (pointer := Path(f"{path}.dvc")) in self.files:
                passed.add(pointer)
            elif path not in self.files and path not in self._children:
                # What git does not track is the same in every version, and is on disk.
                path = Path(os.path.realpath(path))
        return path


def changed_files(
    old: CanonicalPath, new: CanonicalPath, trees: Sequence[FileTree], edits: Sequence[FileEdit]
) -> set[Path]:
    """Return the files that make the data at two paths differ. Those that only moved along with their spec do not."""
    old_files, new_files = trees[0].reads(old), trees[1].reads(new)
    for edit in edits if old.absolute != new.absolute else ():
        if edit.only_moved and edit.old in old_files and edit.new in new_files:
            old_files.remove(edit.old)
            new_files.remove(edit.new)
    edited = {file for edit in edits for file in (edit.old, edit.new) if file in old_files or file in new_files}
    lost = {file for file in old_files - new_files if file in trees[0].tracked or os.path.lexists(file)}
    return {*filter(None, edited), *lost, *((new_files - old_files) & trees[1].tracked)}
