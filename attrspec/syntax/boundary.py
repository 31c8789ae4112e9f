"""Decides which files a spec may make attrspec read, quote or write. See docs/reference/security.md.

A spec and the links around it may come from a stranger's pull request, so the boundary depends only on what a pull
request cannot change: where `.git` is, and what the person who runs attrspec allows.
"""

import errno
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from attrspec.errors import RunError

FilePath: TypeAlias = str | os.PathLike[str]
AllowPaths: TypeAlias = FilePath | Collection[FilePath]

ALLOW_VARIABLE = "ATTRSPEC_ALLOW_PATHS"
_ANNEXED_FILES = (".git", "annex", "objects")


class Boundary(NamedTuple):
    """The folders that paths must stay in. All of its fields are real paths, with no links."""

    tree: Path | None = None
    """The spec's git work tree. Without one, a path only has to stay in the work tree that it enters, if any."""
    allowed: tuple[Path, ...] = ()
    """The other folders that the user has allowed."""
    searched: tuple[Path, ...] = ()
    """While a folder is listed: where its links may lead when no work tree applies."""
    passed: tuple[Path, ...] = ()
    """The folders that the user's own path to the spec leaves with `..`."""

    @classmethod
    def around(cls, spec: Path, allow_paths: AllowPaths = ()) -> "Boundary":
        """Return the boundary of the spec at this path."""
        return cls().of_base(spec).allowing(allow_paths)

    def allowing(self, allow_paths: AllowPaths) -> "Boundary":
        """Add these paths and those of the environment variable. Raises RunError if one of them cannot be trusted."""
        explicit = [allow_paths] if isinstance(allow_paths, str | os.PathLike) else allow_paths
        paths = filter(None, (*explicit, *os.environ.get(ALLOW_VARIABLE, "").split(os.pathsep)))
        return self._replace(allowed=tuple(dict.fromkeys((*self.allowed, *map(_allowed_root, paths)))))

    def of_base(self, base: Path) -> "Boundary":
        """Return the boundary of a file that the spec extends, which may be in a work tree when the spec is not."""
        if self.tree:
            return self
        tree = work_tree(base)
        return self._replace(tree=tree, passed=tuple(_left_by_parent_step(base, tree)))

    def searching(self, *folders: Path) -> "Boundary":
        """Return the boundary for files that nobody named, but that are found by listing a folder."""
        return self._replace(searched=tuple(filter(None, map(_real_path, folders))))

    def contains(self, path: Path) -> bool:
        """Return whether the path is inside once its links are resolved. It need not exist."""
        tree = self.tree or work_tree(path)
        roots: tuple[Path, ...] = (tree,) if tree else self.searched
        if not roots:
            return True
        real = _real_path(path)
        roots += self.allowed
        if real is None or not any(_is_inside(real, root) for root in roots):
            return False
        # A path that leaves and comes back can be opened only if the folders on its way exist, which it would reveal.
        known = (*roots, *self.passed, Path.cwd())
        return all(
            any(map(folder.is_relative_to, roots)) or any(other.is_relative_to(folder) for other in known)
            for folder in _left_by_parent_step(path, self.tree)
        )

    def require(self, path: Path) -> None:
        """Raise PermissionError unless the path is inside. The message is the same whatever is at the path."""
        if self.contains(path):
            return
        if tree := self.tree or work_tree(path):
            reason = f"it leads outside the git work tree `{tree}`, or into `.git`"
        else:
            reason = "it is a link that leads out of the folder that is searched"
        advice = f"if you trust it, name the folder that it leads to with `--allow-path DIR` or in {ALLOW_VARIABLE}"
        raise PermissionError(errno.EACCES, f"{reason}; {advice}", str(path))


def work_tree(path: Path) -> Path | None:
    """Return the innermost git work tree that the path enters. A link in a work tree cannot lead to another one."""
    tree: Path | None = None
    current, parts = Path(), path.absolute().parts
    for index, part in enumerate(parts):
        current /= part
        is_link = os.path.islink(current)  # noqa: PTH114, as Path's raises for a name that is too long
        if is_link or part == "..":
            real = _real_path(current)
            if real is None or (is_link and tree and not real.is_relative_to(tree)):
                break
            if is_link and not tree:
                # The link is the user's own, but its target may pass through a work tree and a link there.
                return work_tree(Path(current.parent, current.readlink(), *parts[index + 1 :]))
            current = real
            tree = next(filter(_has_git, (real, *real.parents)), None)
        elif _has_git(current):
            tree = current
    return tree and Path(os.path.realpath(tree))


def command_line_paths(*paths: Path | None) -> list[Path]:
    """Return the paths of a command line that its specs may read too. A link out of a work tree is not one of them."""
    named = [path for path in paths if path]
    if len({work_tree(path) for path in named}) < 2:
        return []
    return [path for path in named if Boundary().contains(path)]


def _allowed_root(allowed: FilePath) -> Path:
    path = Path(os.path.expanduser(allowed))  # noqa: PTH111, as Path's raises for an unknown user
    real, tree = _real_path(path), work_tree(path)
    if real is None:
        raise RunError(str(path), "cannot allow this path, because it cannot be resolved")
    if tree and not _is_inside(real, tree) and real != Path(os.path.abspath(path)):  # noqa: PTH100, to keep links
        message = "cannot allow this path: it goes through a link in a git work tree, which a pull request can change"
        raise RunError(str(path), message, "give `--allow-path` the folder that the link leads to")
    return real


def _left_by_parent_step(path: Path, tree: Path | None) -> Iterator[Path]:
    """Yield each folder that a `..` leaves, in the path and in the targets of the work tree's links on its way."""
    pending, seen = [path.absolute()], set()
    while tree and pending:
        target = pending.pop()
        for step in (target, *target.parents):
            folder = Path(os.path.realpath(step.parent))
            if step.name == "..":
                yield folder
            elif folder.is_relative_to(tree) and (link := folder / step.name) not in seen and os.path.islink(link):  # noqa: PTH114
                seen.add(link)
                pending.append(folder / link.readlink())


def _has_git(folder: Path) -> bool:
    # Git refuses to check out a file or a folder of this name, so a pull request cannot add one.
    return os.path.lexists(folder / ".git")


def _is_inside(real: Path, root: Path) -> bool:
    """Return whether a path is under `root`. `.git` may contain a CI token, so only its git-annex data counts."""
    if not real.is_relative_to(root):
        return False
    parts = [part.lower() for part in real.relative_to(root).parts]
    return ".git" not in parts or tuple(parts[parts.index(".git") :][:3]) == _ANNEXED_FILES


def _real_path(path: Path) -> Path | None:
    """Return the path with every link resolved, or None if that is not possible.

    Unless it is strict, `realpath` leaves links unresolved after a loop or a name that is too long. A pull request can
    arrange either, to make a path look as if it stayed inside.
    """
    try:
        try:
            return Path(os.path.realpath(path, strict=True))
        except (FileNotFoundError, NotADirectoryError):
            real = Path(os.path.realpath(path))
            return None if any(map(os.path.islink, (real, *real.parents))) else real
    except (OSError, ValueError, RecursionError):
        return None
