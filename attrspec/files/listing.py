"""Expands a path, folder or glob into the files to read, without leaving the folders that a spec may access."""

import codecs
import errno
import glob
import mimetypes
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from attrspec.diagnostics import closest_match
from attrspec.errors import RunError
from attrspec.files.opening import DataFile, FileStamp
from attrspec.spec.origin import Origin
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.tree import KeyPath

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "_success", "_metadata", "_common_metadata")
_MAX_POINTER_BYTES = 1024
_POINTERS = {
    "Git LFS": re.compile(rb"version https://(git-lfs|hawser)\.github\.com/spec/v1\r?\n(ext-.*\n)*oid \w+:"),
    "git-annex": re.compile(rb"(/|(\.\./)*\.git/)annex/objects/\S+\s*\Z"),
}
_NOT_FETCHED = {
    "Git LFS": ("this is a Git LFS pointer, not the file's content", "run `git lfs pull`"),
    "git-annex": (
        "this is a git-annex pointer, not the file's content",
        "run `git annex get`, which is git-annex's `git lfs pull`",
    ),
}


class Listing(NamedTuple):
    files: list[DataFile]
    images: list[str]
    """The names of image files among the documents. They have no text, so they are only reported in the notes."""
    unopened: Sequence[DataFile] = ()
    """The files that cannot be opened, such as broken links, each with the reason in its remarks."""


def spec_files(origin: Origin, key_path: KeyPath, pattern: str, encoding: str | None, lenient: bool = False) -> Listing:
    """List the files that a spec names at this key."""
    place, boundary = origin.place(key_path), origin.boundary_at(key_path)
    return list_files(origin.folder(key_path), pattern, encoding, place, boundary, lenient)


def given_files(origin: Origin, pattern: str, encoding: str | None) -> Listing:
    """List the files that the user names for a spec. They may be anywhere, but not behind a link out of a work tree."""
    return list_files(Path(), pattern, encoding, None, Boundary(allowed=origin.boundary.allowed))


def list_files(
    folder: Path,
    pattern: str,
    encoding: str | None,
    place: str | None,
    boundary: Boundary | None = None,
    lenient: bool = False,
) -> Listing:
    """List one file, all files below a folder, or the matches of a glob. Folders and globs exclude hidden files.

    `book.xlsx#May` names one sheet of a workbook. Raises RunError for a path outside the boundary, and for a Git LFS or
    git-annex pointer. With no boundary every link is followed, so a path from a spec must always come with one.
    If `lenient`, a file that cannot be opened is an error only if no other can.
    """
    pattern = os.path.expanduser(pattern)  # noqa: PTH111, as Path's raises for an unknown user
    path = folder / pattern
    sheet = None
    try:
        if not os.path.lexists(path) and (in_workbook := re.fullmatch(r"(.*\.xls[xm])#(.+)", pattern, re.IGNORECASE)):
            pattern, sheet = in_workbook.groups()
            path = folder / pattern
        fixed, wildcards = (pattern, []) if os.path.lexists(path) else split_glob(pattern)
        root = folder / fixed
        if boundary:
            boundary.require(root)
        if not wildcards and os.path.lexists(path) and not path.is_dir():
            return Listing([_listed_file(path, path.name, encoding, sheet, False)], [])
        search = _FolderSearch(boundary and boundary.searching(root, folder))
        matches = list(search.matches(root, wildcards)) if root.is_dir() else []
        paths = sorted({file for match in matches for file in search.walk(match)})
        files, images, unopened, errors = [], [], [], []
        for found in paths:
            name = found.relative_to(root).as_posix()
            if (mimetypes.guess_type(found)[0] or "").startswith("image/"):
                images.append(name)
                continue
            try:
                files.append(_listed_file(found, name, encoding, sheet, True))
            except OSError as error:
                errors.append(error)
                unopened.append(DataFile(found, name, encoding, FileStamp(0, 0, 0)))
                unopened[-1].mark_unread(f"({error.strerror})")
        if errors and not (lenient and files):
            raise errors[0]
    except OSError as error:
        raise RunError(place, f"cannot read `{error.filename}`: {error.strerror}") from None
    if not matches:
        may_list = boundary is None or boundary.contains(path.parent)
        guess = closest_match(path.name, [sibling.name for sibling in path.parent.glob("*")]) if may_list else None
        help = f"did you mean `{guess}`?" if guess else f"paths are relative to `{folder.resolve()}`"
        raise RunError(place, f"no file, folder or match for `{path}`", help)
    return Listing(files, sorted(images), unopened)


def split_glob(pattern: str) -> tuple[str, list[str]]:
    """Return the path up to the first part with a wildcard, and the parts from there on.

    A final slash gives an empty last part.
    """
    fixed = re.split(r"[*?[]", pattern)[0]
    if fixed == pattern:
        return pattern, []
    start = max(fixed.rfind("/"), fixed.rfind(os.sep)) + 1
    return pattern[:start], pattern[start:].replace(os.sep, "/").split("/")


def require_outside(path: Path, folder: Path, help: str) -> None:
    """Raise RunError if a file that is written to `path` would later be read as part of this data folder."""
    path, folder = path.resolve(), Path(os.path.realpath(os.path.expanduser(folder)))  # noqa: PTH111
    is_within = path.is_relative_to(folder) and folder.is_dir()
    if is_within and not any(part.startswith(".") for part in path.relative_to(folder).parts):
        raise RunError(str(path), f"this is within `{folder}`, all of which is read as data", help)


class _FolderSearch(NamedTuple):
    """Expands globs and folders one level at a time, so that no folder outside the boundary is ever listed."""

    boundary: Boundary | None

    def matches(self, path: Path, parts: Sequence[str]) -> Iterator[Path]:
        """Yield what the parts of a glob match below the path."""
        if not parts:
            yield path
        elif not path.is_dir():
            return
        elif not parts[0]:
            yield from self.matches(path, parts[1:])
        elif parts[0] == "**":
            yield from self.matches(path, parts[1:] or ["*"])
            for child in path.iterdir() if parts[1:] else ():
                if not child.name.startswith(".") and child.is_dir() and not _is_link_loop(self._checked(child)):
                    yield from self.matches(child, parts)
        else:
            for name in glob.glob(parts[0], root_dir=path):  # noqa: PTH207, as Path's matches hidden files
                if len(parts) == 1 or (path / name).is_dir():
                    yield from self.matches(self._checked(path / name), parts[1:])

    def walk(self, path: Path) -> Iterator[Path]:
        """Yield the path itself, or the files below it if it is a folder that can be listed."""
        if not (path.is_dir() and os.access(path, os.R_OK | os.X_OK)):
            yield path
            return
        for child in path.iterdir():
            is_skipped = child.name.startswith((".", "~$")) or child.name.lower() in _SYSTEM_FILES
            if not is_skipped and not _is_link_loop(self._checked(child)):
                yield from self.walk(child)

    def _checked(self, child: Path) -> Path:
        """Return the child, or raise RunError if it is outside the boundary, as only a link, `..` or `.git` can be."""
        if self.boundary and (child.name.startswith(".") or child.is_symlink()):
            self.boundary.require(child)
        return child


def _is_link_loop(child: Path) -> bool:
    return child.is_symlink() and Path(os.path.realpath(child.parent)).is_relative_to(os.path.realpath(child))


def _listed_file(path: Path, name: str, encoding: str | None, sheet: str | None, in_folder: bool) -> DataFile:
    """Raise OSError if the file cannot be opened, and RunError if it only points to content that was not fetched."""
    if path.is_symlink() and not path.exists():
        if "annex/objects/" in path.readlink().as_posix():
            raise RunError(str(path), *_NOT_FETCHED["git-annex"])
        raise OSError(errno.ENOENT, "it is a link to a file that does not exist", str(path))
    file = DataFile.at(path, name, encoding, sheet, in_folder)
    with path.open("rb") as raw:
        head = raw.read().removeprefix(codecs.BOM_UTF8) if file.stamp.size <= _MAX_POINTER_BYTES else b""
    for tool, pointer in _POINTERS.items():
        if pointer.match(head):
            raise RunError(str(path), *_NOT_FETCHED[tool])
    return file
