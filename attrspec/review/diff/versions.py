"""The entry points of `diff`, which load two versions of a spec from files or from git and compare them."""

import errno
import io
import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from attrspec.errors import RunError, SpecError
from attrspec.review.diff.changes import Change, Mark, weaker_first
from attrspec.review.diff.compare import compare
from attrspec.review.diff.data_files import FileEdit, FileTree, changed_files
from attrspec.spec.design import Design
from attrspec.spec.loading import load_draft
from attrspec.spec.model import Spec
from attrspec.spec.resolution import resolve
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.discovery import NO_SPEC, extends_chain, find_specs, is_complete_spec, is_searched, is_spec
from attrspec.syntax.files import MAX_SIZE, decode_document, open_regular, read_document
from attrspec.syntax.tree import Document

SpecOrPath: TypeAlias = Spec | str | os.PathLike[str]

_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"


class Revision:
    """Reads files as they were in a git revision.

    The user's text reaches git only on standard input, so it can never be taken for an option.
    """

    def __init__(self, name: str, spec: Path, allow_paths: AllowPaths) -> None:
        self.name, self.label = name, f"{name}:{spec}"
        self._objects: dict[str, bytes] = {}
        self.boundary = Boundary.around(spec, allow_paths)
        # Start git at the top of the work tree. A folder below it may be a link to another repository, or a bare
        # repository that a pull request committed, whose configuration can name programs for git to run.
        self.root = self.boundary.tree or next(filter(os.path.isdir, [spec.absolute(), *spec.absolute().parents]))
        self.root = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").removesuffix(b"\n")))
        commit, *type_and_size = self._cat_file(f"{name}^{{commit}}").partition(b"\n")[0].split()
        if type_and_size[:1] != [b"commit"] or len(type_and_size) != 2:
            help = "name a branch, a tag or a commit; in a shallow clone, fetch it first"
            raise RunError(self.label, f"git knows no revision `{name}`", help)
        self.commit = commit.decode()
        if not self.locate(spec).is_relative_to(self.root):
            raise RunError(self.label, f"the spec is outside the repository at `{self.root}`")

    def read(self, path: Path) -> Document:
        """Parse the file as of this revision. A file outside the repository has no history, and is read from disk."""
        location = self.locate(path)
        if not location.is_relative_to(self.root):
            self.boundary.require(path)
            return read_document(path)
        header, _, body = self._cat_file(f"{self.commit}:{location.relative_to(self.root).as_posix()}").partition(b"\n")
        match header.split():
            case [_, b"blob", size] if size.isdigit():
                return decode_document(path, body[: int(size)])
            case [b"symlink", size]:
                target = self.root / os.fsdecode(body[: int(size)])
                self.boundary.require(target)
                with open_regular(target) as file:
                    return decode_document(path, file.read(MAX_SIZE + 1))
        raise FileNotFoundError(errno.ENOENT, f"`{self.name}` has no such file")

    def has_spec(self, path: Path) -> bool:
        """Return whether the file was a complete spec in this revision, and not only a base for others."""
        try:
            chain = extends_chain(self.read(path), self.read, self.boundary.allowed)
        except OSError:
            return False
        return is_spec(chain) and is_complete_spec(chain)

    def edits(self, later: "Revision | None" = None) -> list[FileEdit]:
        """Return the tracked files that differ between this revision and `later`, or else the work tree."""
        commits = [self.commit, later.commit] if later else [self.commit]
        listing = self._git("diff", "--name-status", "--find-renames", "-z", *commits, "--")
        fields, edits = iter(os.fsdecode(listing).split("\0")[:-1]), []
        for status in fields:
            old = self.root / next(fields)
            new = self.root / next(fields) if status[0] == "R" else old
            edits.append(FileEdit(None if status == "A" else old, None if status == "D" else new, status == "R100"))
        return edits

    def tree(self) -> FileTree:
        """Return the files of this revision."""
        entries = self._entries("ls-tree", "-r", "-z", self.commit)
        objects = {path: fields[2] for path, fields in entries.items() if fields[0] == _LINK_MODE}
        targets = map(os.fsdecode, self._blobs(list(objects.values())))
        links = dict(zip(objects, targets, strict=True))
        submodules = {path for path, fields in entries.items() if fields[0] == _SUBMODULE_MODE}
        files = entries.keys() - links.keys() - submodules
        return FileTree(self.root, files, links, submodules, lambda path: self._blobs([entries[path][2]])[0])

    def work_tree(self) -> FileTree:
        """Return the tracked files as they are on disk."""

        def read_bytes(path: Path) -> bytes:
            self.boundary.require(path)
            with open_regular(path) as file:
                return file.read(MAX_SIZE)

        entries = self._entries("ls-files", "--stage", "-z")
        links = {path: str(path.readlink()) for path in entries if path.is_symlink()}
        submodules = {path for path, fields in entries.items() if fields[0] == _SUBMODULE_MODE}
        return FileTree(self.root, entries.keys() - links.keys() - submodules, links, submodules, read_bytes)

    def locate(self, path: Path) -> Path:
        """Return the absolute path, resolving only the symlinks outside the repository. Git resolves those inside."""
        path = Path(os.path.abspath(path))  # noqa: PTH100, which would keep `..`
        for folder in [*reversed(path.parents), path]:
            if Path(os.path.realpath(folder)) == self.root:
                return self.root / path.relative_to(folder)
        return Path(os.path.realpath(path.parent)) / path.name

    def _entries(self, *command: str) -> dict[Path, list[str]]:
        """Return each path that a git command lists, with the fields before it. The first is its mode."""
        lines = (line.partition("\t") for line in os.fsdecode(self._git(*command)).split("\0")[:-1])
        return {self.root / name: fields.split() for fields, _, name in lines}

    def _blobs(self, object_ids: Sequence[str]) -> list[bytes]:
        stream = io.BytesIO(self._git("cat-file", "--batch", stdin="\n".join(object_ids).encode()))
        return [stream.read(int(header.split()[2]) + 1)[:-1] for header in iter(stream.readline, b"")]

    def _cat_file(self, name: str) -> bytes:
        if any(character in name for character in "\n\r\0"):
            raise RunError(self.label, "a revision or a path cannot contain a line break")
        if name not in self._objects:
            self._objects[name] = self._git("cat-file", "--batch", "--follow-symlinks", stdin=os.fsencode(name) + b"\n")
        return self._objects[name]

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            process = subprocess.run(["git", *arguments], input=stdin, cwd=self.root, capture_output=True, check=False)
        except OSError as error:
            raise RunError(self.label, f"cannot run git: {error.strerror}", "install it, or name two files") from None
        if process.returncode:
            reason = process.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise RunError(self.label, f"git cannot read the revision: {reason}")
        return process.stdout


def diff_specs(
    old: SpecOrPath, new: SpecOrPath, revision: str | None = None, allow_paths: AllowPaths = ()
) -> list[Change]:
    """Return the changes from `old` to `new`. `attrspec.diff` documents the arguments."""
    old_spec, old_revision = _split_revision(old, revision, allow_paths)
    new_spec, new_revision = _split_revision(new, None, allow_paths)
    designs = _load_design(old_spec, old_revision, allow_paths), _load_design(new_spec, new_revision, allow_paths)
    repository = old_revision or new_revision
    if not repository or (new_revision and new_revision.root != repository.root):
        return compare(*designs)
    edits = old_revision.edits(new_revision) if old_revision else [edit.inverse() for edit in repository.edits()]
    trees = [side.tree() if side else repository.work_tree() for side in (old_revision, new_revision)]
    return compare(*designs, partial(changed_files, trees=trees, edits=edits))


def diff_since_revision(revision: str, paths: Iterable[Path], allow_paths: AllowPaths = ()) -> list[Change]:
    """Return the changes since a git revision to all specs at these paths, including added, deleted and moved ones."""
    return weaker_first(change for path in paths for change in _changes_under(path, revision, allow_paths))


def _changes_under(path: Path, revision_name: str, allow_paths: AllowPaths) -> Iterator[Change]:
    revision = Revision(revision_name, path, allow_paths)
    edits, top = revision.edits(), revision.locate(path)
    trees = revision.tree(), revision.work_tree()
    specs, _, errors = find_specs([path] if os.path.lexists(path) else [], allow_paths)
    current = {revision.locate(spec): spec for spec in specs}
    touched = (edit.old for edit in edits if edit.old and is_searched(Path(edit.old.name)))
    unmatched = [file for file in touched if file not in current and revision.has_spec(file)]
    moved_from = {edit.new: edit.old for edit in edits if edit.old in unmatched}
    for location, spec in current.items():
        # `find_specs` lists only one of a symlink and its target, so try both.
        in_place = next(filter(revision.has_spec, (location, location.resolve())), None)
        converted = (file for file in unmatched if file.with_suffix("") == location.with_suffix(""))
        old = in_place or moved_from.get(location) or next(converted, None)
        unmatched = [file for file in unmatched if file != old]
        new_design = _load_design(spec, None, allow_paths)
        if old:
            designs = _load_design(Path(os.path.relpath(old)), revision, allow_paths), new_design
            yield from compare(*designs, partial(changed_files, trees=trees, edits=edits))
        else:
            yield Change(Mark.NEUTRAL, "spec", None, str(spec), "it is new; review it with `explain`", str(spec), 1)
    below_top = (file for file in unmatched if file.is_relative_to(top))
    deleted = [file for file in below_top if file == top or is_searched(file.relative_to(top))]
    for file in deleted:
        yield Change(Mark.WEAKER, "spec", os.path.relpath(file), None, "it was removed, with all of its requirements")
    for error in errors:
        if not (deleted and error.message == NO_SPEC):
            raise error
    if not (specs or deleted):
        raise RunError(str(path), f"there is no such spec, and `{revision_name}` had none")


def _split_revision(
    spec: SpecOrPath, revision: str | None, allow_paths: AllowPaths
) -> tuple[Spec | Path, Revision | None]:
    """Return the spec, and the revision to read it from. `REV:FILE` names both, unless a file has that name."""
    if revision is None and isinstance(spec, str) and ":" in os.path.splitdrive(spec)[1] and not os.path.lexists(spec):
        revision, _, spec = spec.partition(":")
    if revision is None:
        return spec if isinstance(spec, Spec) else Path(spec), None
    if isinstance(spec, Spec):
        raise TypeError("only a file has revisions")
    return Path(spec), Revision(revision, Path(spec), allow_paths)


def _load_design(spec: Spec | Path, revision: Revision | None, allow_paths: AllowPaths) -> Design:
    """Load a design without running the rules. Raises SpecError if the spec is malformed."""
    if isinstance(spec, Path) and spec.is_dir():
        help = "name the spec's file, or compare a folder with `--against REV`"
        raise RunError(str(spec), "this is a folder, and OLD and NEW are one spec each", help)
    design, errors = resolve(load_draft(spec, revision.read if revision else read_document, allow_paths))
    if errors:
        prefix = f"{revision.name}:" if revision else ""
        raise SpecError([error._replace(file=f"{prefix}{error.file}") if prefix else error for error in errors])
    return design
