"""Reads a result folder back."""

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


class Manifest(BaseModel):
    """The keys that a replay reads. It may be a stranger's file, so their types are checked."""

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


class _Finding(BaseModel):
    set: str = ""
    source: str = ""
    share: float | None = None


class _Summary(BaseModel):
    verdict: str
    properties: dict[str, int | float | None]
    findings: list[_Finding] = []


class _Entry(BaseModel):
    source: str
    domain: str


class _Unit(BaseModel):
    record: str
    start: int
    end: int
    sets: dict[str, list[_Entry]]


class Saved(NamedTuple):
    folder: Path
    manifest: Manifest
    baseline: Baseline


def open_result(folder: Path, allow_paths: AllowPaths = ()) -> Saved:
    """Raises RunError if it is not a result that this release can read."""
    boundary = Boundary().allowing(allow_paths).searching(folder)
    with _opened(path := folder / "manifest.json", boundary) as file:
        manifest = Manifest.model_validate_json(file.read())
    if manifest.format != FORMAT or manifest.version > FORMAT_VERSION:
        message = f"the format is `{manifest.format}` {manifest.version}, and this release reads {FORMAT_VERSION}"
        raise RunError(str(path), message, "upgrade attrspec")
    with _opened(folder / "summary.json", boundary) as file:
        summary = _Summary.model_validate_json(file.read())
    sets, shares = pairs_of(_units(folder / "attributions.jsonl", boundary)), shares_of(map(vars, summary.findings))
    return Saved(folder, manifest, Baseline(str(folder), summary.verdict, summary.properties, sets, shares))


def _units(path: Path, boundary: Boundary) -> Iterator[_Unit]:
    with _opened(path, boundary) as lines:
        for number, line in enumerate(lines, 1):
            with _reading(f"{path}:{number}"):
                unit = _Unit.model_validate_json(line)
            yield unit


@contextmanager
def _opened(path: Path, boundary: Boundary) -> Iterator[BinaryIO]:
    with _reading(path):
        boundary.require(path)
        with open_regular(path) as file:
            yield file


@contextmanager
def _reading(place: Path | str) -> Iterator[None]:
    help = "name a folder that `attrspec run` wrote"
    try:
        yield
    except OSError as error:
        raise RunError(str(place), f"cannot read the result: {error.strerror}", help) from None
    except ValidationError as error:
        raise RunError(str(place), f"this is not part of a result: {first_fault(error)}", help) from None


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}" if fault["loc"] else fault["msg"]
