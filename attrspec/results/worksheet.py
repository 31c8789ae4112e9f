"""A sample of pairs as a table for people to label."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from attrspec.data.spreadsheet import as_csv
from attrspec.errors import RunError
from attrspec.runtime.audit import drawn_positions
from attrspec.runtime.execution import Execution, UnitOutcome
from attrspec.runtime.universe import Universes
from attrspec.syntax.expressions import Expr

_HEADER = ("record", "start", "end", "domain", "source", "label", "input", "claim", "source_text")


def check_new(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise RunError(str(path), "the table is written as CSV", "end its name in .csv")
    if path.exists():
        raise RunError(str(path), "this file exists, and may hold labels", "choose another name")


def sampled_rows(
    execution: Execution, expr: Expr, outcomes: Sequence[UnitOutcome], size: int, seed: int, whole_units: bool
) -> list[Sequence[str | int]]:
    """The sample that an oracle would judge. It shows no score, which would sway the labels."""
    universes = list(map(Universes(execution, expr, beyond=True).of, outcomes))
    drawn = drawn_positions(universes, size, seed, whole_units)
    rows: list[Sequence[str | int]] = []
    for universe, positions in zip(universes, drawn, strict=True):
        record, start, end, claim, *_ = universe.outcome.unit
        for domain, source in map(
            universe.source, np.arange(universe.extent.total) if positions is None else positions
        ):
            rows.append((record.id, start, end, domain, source.id, "", record.input, claim, source.text))
    if not rows:
        raise RunError(None, f"`{expr}` has no pairs to label", "give it records with units, and a domain with sources")
    return rows


def write_worksheet(path: Path, rows: Sequence[Sequence[str | int]]) -> None:
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(as_csv(_HEADER, rows))
    except OSError as error:
        raise RunError(str(path), f"cannot write the table: {error.strerror}") from None
