"""A sample of pairs as a table for people to label."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from attrspec.engine.executor import Execution, UnitOutcome
from attrspec.errors import RunError
from attrspec.evaluation.audit import drawn
from attrspec.evaluation.sampling_frame import SamplingFrames
from attrspec.files.spreadsheet import as_csv
from attrspec.store.atomic_write import create_text_file
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.expressions import Expr

_HEADER = ("record", "start", "end", "source", "label", "input", "claim", "source_text", "source_domain", "stands_for")


def check_new(path: Path, allow_paths: AllowPaths) -> None:
    if path.suffix.lower() != ".csv":
        raise RunError(str(path), "the table is written as CSV", "end its name in .csv")
    try:
        Boundary().allowing(allow_paths).require(path)
    except PermissionError as error:
        raise RunError(str(path), f"cannot write the table: {error.strerror}") from None
    if path.exists():
        raise RunError(str(path), "this file exists, and may hold labels", "choose another name")


def sampled_rows(
    execution: Execution, expr: Expr, outcomes: Iterable[UnitOutcome], size: int, seed: int, whole_units: bool
) -> list[Sequence[str | float]]:
    """The sample that an oracle would judge. It shows no score, which would sway the labels."""
    rows: list[Sequence[str | float]] = []
    # A domain's name is written only where it is needed, so that the table outlives a renaming.
    several = len(execution.plan.design.facts[expr].domains) > 1
    for universe, chosen in drawn(SamplingFrames(execution, expr, beyond=True), outcomes, size, seed, whole_units):
        record, start, end, claim, *_ = universe.outcome.unit
        for position, weight in (dict.fromkeys(range(universe.extent.total), 1) if chosen is None else chosen).items():
            domain, source = universe.source(position)
            texts = record.input, claim, source.text
            rows.append((record.id, start, end, source.id, "", *texts, domain * several, round(weight, 2)))
    if not rows:
        raise RunError(None, f"`{expr}` has no pairs to label", "give it records with units, and a domain with sources")
    return rows


def write_worksheet(path: Path, rows: Sequence[Sequence[str | float]], private: bool) -> None:
    try:
        with create_text_file(path, private) as file:
            file.write(as_csv(_HEADER, rows))
    except OSError as error:
        raise RunError(str(path), f"cannot write the table: {error.strerror}") from None
