"""The spec of a saved run, and which of its inputs have changed since."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from attrspec.errors import RunError
from attrspec.files.data_file import list_files
from attrspec.output.baseline import Changes
from attrspec.output.result import Result
from attrspec.output.saved import Manifest, Saved, first_fault
from attrspec.spec.model import Spec
from attrspec.spec.origin import Origin, dotted
from attrspec.spec.use_cases import is_file_name
from attrspec.spec.use_cases.team import TeamUseCase
from attrspec.syntax.boundary import AllowPaths, Boundary, work_tree
from attrspec.syntax.tree import KeyPath

GIVEN_RECORDS = "records"
"""The key of the hash of records that a caller gave."""


@dataclass(frozen=True)
class Replay:
    result: Result
    changes: Changes
    inputs: list[str]
    """A line for each file, model, package or device that is not what it was."""

    @property
    def reproduced(self) -> bool:
        return self.changes.same_sets and not self.changes.shares and self.changes.verdict == self.result.verdict

    def __bool__(self) -> bool:
        """True only if the run was reproduced, whatever its verdict."""
        return self.reproduced


class _SavedOrigin(Origin):
    def __init__(self, saved: Saved, base: Path) -> None:
        super().__init__()
        self.saved, self.base = saved, base
        self.revisions = _commits(saved.manifest)

    def place(self, path: KeyPath) -> str:
        return f"{self.saved.folder / 'manifest.json'}: spec.{dotted(path)}"

    def folder(self, path: KeyPath) -> Path:
        return self.base / self.saved.manifest.folders.get(dotted(path), "")


def _commits(manifest: Manifest) -> dict[str, str]:
    """A manifest has one revision for a repository. That cannot stand for a spec's two names of it."""
    written = json.dumps(manifest.spec)
    return {
        name: revision
        for name, revision in manifest.models.items()
        if re.fullmatch("[0-9a-f]{40}", revision) and len(set(re.findall(f'"{re.escape(name)}(@[^"]*)?"', written))) < 2
    }


def _boundary(saved: Saved, folder: Path | None, allow_paths: AllowPaths) -> Boundary:
    """A manifest can name any folder as its spec's, so a result in a git work tree is confined to that tree."""
    if folder is None:
        return Boundary(work_tree(saved.folder) or work_tree(Path(saved.manifest.folder))).allowing(allow_paths)
    if tree := work_tree(folder):
        return Boundary(tree).allowing(allow_paths)
    return Boundary.around(saved.folder, allow_paths).allowing(folder)


def saved_spec(saved: Saved, folder: Path | None, allow_paths: AllowPaths) -> Spec:
    """Its paths are relative to `folder`, or else to where the spec was.

    The manifest has what it extended, a team's use case and models' commits.
    """
    origin = _SavedOrigin(saved, folder or Path(saved.manifest.folder))
    origin.boundary = _boundary(saved, folder, allow_paths)
    try:
        spec = Spec.model_validate(saved.manifest.spec | {"extends": None})
        if is_file_name(spec.use_case):
            origin.use_case = TeamUseCase.model_validate(saved.manifest.use_case).named(spec.use_case)
    except ValidationError as error:
        raise RunError(str(saved.folder / "manifest.json"), f"its spec is malformed: {first_fault(error)}") from None
    spec._origin = origin
    return spec


def saved_records(saved: Saved, boundary: Boundary) -> str | None:
    """The file that stood in for the spec's records, if one did."""
    if GIVEN_RECORDS in saved.manifest.data:
        message = "a program gave this run its records, and the result does not hold them"
        raise RunError(str(saved.folder), message, "give them again, with `--records FILE` or `records=`")
    if saved.manifest.records:
        # The run takes this path for the user's own choice, but it is the manifest's.
        list_files(Path(), saved.manifest.records, None, f"{saved.folder / 'manifest.json'}: records", boundary)
    return saved.manifest.records


def changed_inputs(before: Manifest, manifest: Mapping[str, Any]) -> Iterator[str]:
    now = Manifest.model_validate(manifest)
    files = {_names(now, path)[0]: sha for path, sha in now.data.items()}
    earlier = {}
    for path, sha in before.data.items():
        names = _names(before, path)
        earlier[next((name for name in names if name in files), path)] = sha
    for name in {**earlier, **files}:
        if earlier.get(name) != files.get(name):
            yield f"{name}: {'is new' if name not in earlier else 'changed' if name in files else 'is no longer read'}"
    for old, new in ((before.models, now.models), (before.versions, now.versions)):
        for name in (name for name in {**old, **new} if old.get(name) != new.get(name)):
            yield f"{name}: was {old.get(name, 'not used')}, is {new.get(name, 'not used')}"
    if before.device != now.device:
        yield f"device: was {before.device}, is {now.device}"


def _names(manifest: Manifest, path: str) -> list[str]:
    """What a file may be called from the spec's folder. Not every manifest says where its run was started."""
    if path == GIVEN_RECORDS:
        return [path]
    folder = Path(manifest.folder)
    starts = [Path(manifest.working_folder)] if manifest.working_folder else [*reversed(folder.parents), folder]
    return [os.path.relpath(os.path.realpath(start / path), folder) for start in starts]
