"""Reads a saved result folder, for a replay or as a baseline."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple, TypeVar

from pydantic import BaseModel, Field, ValidationError

from attrspec.claims.citations.resolving import Citation, Status
from attrspec.engine.results import Entry, UnitResult
from attrspec.errors import RunError
from attrspec.evaluation.regressions import EarlierRecord, EarlierRun
from attrspec.output.baseline import Baseline, shares_of
from attrspec.output.folder import RECORD_INDEX
from attrspec.output.manifest import FORMAT, FORMAT_VERSION
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.files import open_regular

_PathText = Annotated[str, Field(pattern=r"^[^\x00]+$")]
_Line = TypeVar("_Line", bound=BaseModel)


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
    records: int = 0
    properties: dict[str, int | float | None]
    findings: list[_SavedFinding] = []


class _SavedEntry(BaseModel):
    source: str
    domain: str
    document: str | None = None

    def as_entry(self) -> Entry:
        """Return an entry with what the set operators read."""
        details = {"document": self.document} if self.document else {}
        return Entry(self.source, 0, 0, [], self.domain, None, details, "")


class _SavedCitation(BaseModel):
    marker: str
    status: Status
    source: str | None = None
    domain: str | None = None
    document: str = ""
    reason: str = ""


class _SavedUnit(BaseModel):
    record: str
    start: int
    end: int
    sets: dict[str, list[_SavedEntry]]
    text: str = ""
    untested: dict[str, str] = {}
    citations: list[_SavedCitation] = []

    def as_unit(self) -> UnitResult:
        """Return a unit with what decides whether a set covers it."""
        return UnitResult(
            record=self.record,
            start=self.start,
            end=self.end,
            text=self.text,
            claim=self.text,
            sets={name: [entry.as_entry() for entry in entries] for name, entries in self.sets.items()},
            scored={},
            zeros={},
            untested=self.untested,
            input="",
            output="",
            citations=tuple(Citation(start=0, end=0, **vars(citation)) for citation in self.citations),
        )


class _SavedSkipped(BaseModel):
    record: str
    reason: str


class _SavedRecord(BaseModel):
    id: str
    input_hash: str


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
    lines = partial(_read_lines, folder / "attributions.jsonl", _SavedUnit, boundary)
    deque(lines(), maxlen=0)  # A damaged file is reported before the run, and not after it.
    shares = shares_of(map(vars, summary.findings))
    units = manifest.spec.get("units")
    unit_kind = str(units.get("kind")) if isinstance(units, dict) else "sentence"
    run = EarlierRun(unit_kind, summary.records, partial(_read_records, folder, boundary))
    return SavedResult(folder, manifest, Baseline(str(folder), summary.verdict, summary.properties, lines, shares, run))


def _read_records(folder: Path, boundary: Boundary) -> Iterator[EarlierRecord]:
    """Yield the records with units, and then the others. With no index, those with no text at all are not known."""
    skipped, index = folder / "skipped.jsonl", folder / RECORD_INDEX
    input_hashes: dict[str, str | None] = {}
    refusals = Counter[str]()
    for span in _read_lines(skipped, _SavedSkipped, boundary) if skipped.exists() else ():
        input_hashes[span.record] = None
        refusals[span.record] += span.reason == "refusal"
    if index.exists():
        input_hashes = {record.id: record.input_hash for record in _read_lines(index, _SavedRecord, boundary)}
    lines = _read_lines(folder / "attributions.jsonl", _SavedUnit, boundary)
    for id, units in groupby(lines, key=lambda unit: unit.record):
        yield EarlierRecord(id, input_hashes.pop(id, None), [unit.as_unit() for unit in units], refusals[id])
    yield from (EarlierRecord(id, input_hash, [], refusals[id]) for id, input_hash in input_hashes.items())


def _read_lines(path: Path, model: type[_Line], boundary: Boundary) -> Iterator[_Line]:
    with _open_within(path, boundary) as lines:
        for number, line in enumerate(lines, 1):
            with _read_errors(f"{path}:{number}"):
                parsed = model.model_validate_json(line)
            yield parsed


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
