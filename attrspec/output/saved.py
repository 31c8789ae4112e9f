"""Reads a saved result folder, for a replay or as a baseline."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from attrspec.errors import RunError
from attrspec.output.baseline import Baseline, pairs_of, shares_of
from attrspec.output.manifest import FORMAT, FORMAT_VERSION
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.files import open_regular

_PathText = Annotated[str, Field(pattern=r"^[^\x00]+$")]


class SavedManifest(BaseModel):
    """The keys of manifest.json that a replay reads. The file is untrusted, so their types are validated."""

    format: str
    version: int
    spec: dict[str, Any]
    folder: _PathText
    data: dict[_PathText, str]
    models: dict[str, str]
    versions: dict[str, str]
    device: str
    use_case: dict[str, Any] = {}
    folders: dict[str, _PathText] = {}
    working_folder: _PathText | None = None
    records: _PathText | None = None


class _SavedFinding(BaseModel):
    set: str = ""
    source: str = ""
    share: float | None = None


class _SavedSummary(BaseModel):
    verdict: str
    properties: dict[str, int | float | None]
    findings: list[_SavedFinding] = []


class _SavedEntry(BaseModel):
    source: str
    domain: str


class _SavedUnit(BaseModel):
    record: str
    start: int
    end: int
    sets: dict[str, list[_SavedEntry]]


class SavedResult(NamedTuple):
    folder: Path
    manifest: SavedManifest
    baseline: Baseline


def open_result(folder: Path, allow_paths: AllowPaths = ()) -> SavedResult:
    """Read a result folder. Raise RunError if it is not a result that this release can read."""
    boundary = Boundary().allowing(allow_paths).searching(folder)
    with _open_within(path := folder / "manifest.json", boundary) as file:
        manifest = SavedManifest.model_validate_json(file.read())
    if manifest.format != FORMAT or manifest.version > FORMAT_VERSION:
        message = f"the format is `{manifest.format}` {manifest.version}, and this release reads {FORMAT_VERSION}"
        raise RunError(str(path), message, "upgrade attrspec")
    with _open_within(folder / "summary.json", boundary) as file:
        summary = _SavedSummary.model_validate_json(file.read())
    sets = pairs_of(_read_units(folder / "attributions.jsonl", boundary))
    shares = shares_of(map(vars, summary.findings))
    return SavedResult(folder, manifest, Baseline(str(folder), summary.verdict, summary.properties, sets, shares))


def _read_units(path: Path, boundary: Boundary) -> Iterator[_SavedUnit]:
    with _open_within(path, boundary) as lines:
        for number, line in enumerate(lines, 1):
            with _read_errors(f"{path}:{number}"):
                unit = _SavedUnit.model_validate_json(line)
            yield unit


@contextmanager
def _open_within(path: Path, boundary: Boundary) -> Iterator[BinaryIO]:
    with _read_errors(path):
        boundary.require(path)
        with open_regular(path) as file:
            yield file


@contextmanager
def _read_errors(place: Path | str) -> Iterator[None]:
    help = "name a folder that `attrspec run` wrote"
    try:
        yield
    except OSError as error:
        raise RunError(str(place), f"cannot read the result: {error.strerror}", help) from None
    except ValidationError as error:
        raise RunError(str(place), f"this is not part of a result: {first_error_message(error)}", help) from None


def first_error_message(error: ValidationError) -> str:
    """Return the first of pydantic's errors on one line, with its key."""
    first = error.errors()[0]
    return f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}" if first["loc"] else first["msg"]
