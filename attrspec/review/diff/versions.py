"""Finds the two versions of a spec, in files or in git, and has them compared."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from attrspec.errors import RunError, SpecError
from attrspec.review.diff.changes import Change, Mark, in_order
from attrspec.review.diff.designs import compare
from attrspec.spec.design import Design
from attrspec.spec.loading import draft_of
from attrspec.spec.model import Spec
from attrspec.spec.resolution import resolve
from attrspec.syntax.boundary import AllowPaths
from attrspec.syntax.files import read_document

if TYPE_CHECKING:
    from attrspec.review.diff.revisions import Revision

Given: TypeAlias = Spec | str | os.PathLike[str]


def between(old: Given, new: Given, revision: str | None = None, allow_paths: AllowPaths = ()) -> list[Change]:
    """As `attrspec.diff`."""
    (before, then), (after, now) = _located(old, revision, allow_paths), _located(new, None, allow_paths)
    designs = _whole(before, then, allow_paths), _whole(after, now, allow_paths)
    return compare(*designs, then.edits(now) if then else [edit.undone() for edit in now.edits()] if now else [])


def since(revision: str, paths: Iterable[Path], allow_paths: AllowPaths = ()) -> list[Change]:
    """Of every spec at these paths, also one that came, went or moved."""
    return in_order(change for path in paths for change in _since(revision, path, allow_paths))


def _since(name: str, path: Path, allow_paths: AllowPaths) -> Iterator[Change]:
    from attrspec.review.diff.revisions import Revision
    from attrspec.syntax.discovery import NO_SPEC, find_specs, is_searched

    then = Revision(name, path, allow_paths)
    edits, top = then.edits(), then.located(path)
    specs, _, errors = find_specs([path] if os.path.lexists(path) else [], allow_paths)
    present = {then.located(spec): spec for spec in specs}
    touched = (edit.before for edit in edits if edit.before and is_searched(Path(edit.before.name)))
    # The specs that are no longer where they were.
    left = [own for own in touched if own not in present and then.had_spec(own)]
    moved = {edit.after: edit.before for edit in edits if edit.before in left}
    for place, spec in present.items():
        converted = (own for own in left if own.with_suffix("") == place.with_suffix(""))
        # Of a link and its target, only one is listed.
        old = next(filter(then.had_spec, (place, place.resolve())), None) or moved.get(place) or next(converted, None)
        left = [own for own in left if own != old]
        new = _whole(spec, None, allow_paths)
        if old:
            yield from compare(_whole(Path(os.path.relpath(old)), then, allow_paths), new, edits)
        else:
            yield Change(Mark.NEUTRAL, "spec", None, str(spec), "it is new, and `explain` reviews it", str(spec), 1)
    gone = [own for own in left if own == top or (own.is_relative_to(top) and is_searched(own.relative_to(top)))]
    for own in gone:
        yield Change(Mark.WEAKER, "spec", os.path.relpath(own), None, "it is gone, and all that it required")
    for error in errors:
        if not (gone and error.message == NO_SPEC):
            raise error
    if not (specs or gone):
        raise RunError(str(path), f"there is no such spec, and `{name}` had none")


def _located(spec: Given, revision: str | None, allow_paths: AllowPaths) -> "tuple[Spec | Path, Revision | None]":
    if revision is None and isinstance(spec, str) and ":" in os.path.splitdrive(spec)[1] and not os.path.lexists(spec):
        revision, _, spec = spec.partition(":")
    if revision is None:
        return spec if isinstance(spec, Spec) else Path(spec), None
    if isinstance(spec, Spec):
        raise TypeError("only a file has revisions")
    from attrspec.review.diff.revisions import Revision

    return Path(spec), Revision(revision, Path(spec), allow_paths)


def _whole(spec: Spec | Path, revision: "Revision | None", allow_paths: AllowPaths) -> Design:
    """A design with nothing left out. Its rules may still find errors in it."""
    if isinstance(spec, Path) and spec.is_dir():
        help = "name the spec's file, or compare a folder with `--against REV`"
        raise RunError(str(spec), "this is a folder, and OLD and NEW are one spec each", help)
    design, faults = resolve(draft_of(spec, revision.read if revision else read_document, allow_paths))
    if faults:
        raise SpecError([own._replace(file=f"{revision.name}:{own.file}") if revision else own for own in faults])
    return design
