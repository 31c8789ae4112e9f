"""Reads a spec's files as a git revision has them."""

import errno
import os
import subprocess
from pathlib import Path

from attrspec.errors import RunError
from attrspec.review.diff.changes import FileEdit
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.discovery import chain_of, is_spec, is_whole
from attrspec.syntax.files import MAX_SIZE, decode_document, open_regular, read_document
from attrspec.syntax.tree import Document


class Revision:
    """The user's text reaches git only on its standard input, so it is never an option."""

    def __init__(self, name: str, spec: Path, allow_paths: AllowPaths) -> None:
        self.name, self.place = name, f"{name}:{spec}"
        self._answers: dict[str, bytes] = {}
        self.boundary = Boundary.around(spec, allow_paths)
        # Git starts at the top of the work tree. A folder below it may be a link to another repository, or a bare
        # repository that a pull request committed, whose configuration can name programs for git to run.
        self.folder = self.boundary.tree or next(filter(os.path.isdir, [spec.absolute(), *spec.absolute().parents]))
        self.folder = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").removesuffix(b"\n")))
        commit, *kind = self._ask(f"{name}^{{commit}}").partition(b"\n")[0].split()
        if kind[:1] != [b"commit"] or len(kind) != 2:
            help = "name a branch, a tag or a commit; in a shallow clone, fetch it first"
            raise RunError(self.place, f"git knows no revision `{name}`", help)
        self.commit = commit.decode()
        if not self.located(spec).is_relative_to(self.folder):
            raise RunError(self.place, f"the spec is outside the repository at `{self.folder}`")

    def read(self, path: Path) -> Document:
        """A file outside the repository has no revisions, and is read as it is."""
        located = self.located(path)
        if not located.is_relative_to(self.folder):
            self.boundary.require(path)
            return read_document(path)
        header, _, body = self._ask(f"{self.commit}:{located.relative_to(self.folder).as_posix()}").partition(b"\n")
        match header.split():
            case [_, b"blob", size] if size.isdigit():
                return decode_document(path, body[: int(size)])
            case [b"symlink", size]:
                target = self.folder / os.fsdecode(body[: int(size)])
                self.boundary.require(target)
                with open_regular(target) as file:
                    return decode_document(path, file.read(MAX_SIZE + 1))
        raise FileNotFoundError(errno.ENOENT, f"`{self.name}` has no such file")

    def had_spec(self, path: Path) -> bool:
        """Whether it was one by itself, and not only a base."""
        try:
            chain = chain_of(self.read(path), self.read, self.boundary.allowed)
        except OSError:
            return False
        return is_spec(chain) and is_whole(chain)

    def edits(self, later: "Revision | None" = None) -> list[FileEdit]:
        """Up to that revision, or else to the tracked files as they are."""
        if later and later.folder != self.folder:
            return []
        commits = [self.commit, later.commit] if later else [self.commit]
        listing = self._git("diff", "--name-status", "--find-renames", "-z", *commits, "--")
        words, edits = iter(os.fsdecode(listing).split("\0")[:-1]), []
        for status in words:
            before = self.folder / next(words)
            after = self.folder / next(words) if status[0] == "R" else before
            edits.append(
                FileEdit(None if status == "A" else before, None if status == "D" else after, status == "R100")
            )
        return edits

    def located(self, path: Path) -> Path:
        """Links on the way to the repository are followed here, and those within it by git, as they were."""
        path = Path(os.path.abspath(path))  # noqa: PTH100, which would keep `..`
        top = next(
            (folder for folder in [*reversed(path.parents), path] if Path(os.path.realpath(folder)) == self.folder),
            None,
        )
        return self.folder / path.relative_to(top) if top else Path(os.path.realpath(path.parent)) / path.name

    def _ask(self, name: str) -> bytes:
        if any(character in name for character in "\n\r\0"):
            raise RunError(self.place, "a revision or a path cannot hold a line break")
        if name not in self._answers:
            self._answers[name] = self._git("cat-file", "--batch", "--follow-symlinks", given=os.fsencode(name) + b"\n")
        return self._answers[name]

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        try:
            done = subprocess.run(["git", *arguments], input=given, cwd=self.folder, capture_output=True, check=False)
        except OSError as error:
            raise RunError(self.place, f"cannot run git: {error.strerror}", "install it, or name two files") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise RunError(self.place, f"git cannot read the revision: {said}")
        return done.stdout
