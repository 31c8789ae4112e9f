"""Intervals, slices, comparisons and calibrations as text for a terminal."""

from collections.abc import Iterator, Sequence

from attrspec.interfaces.printing import counted, printable
from attrspec.results.calibration import Calibration
from attrspec.results.changes import Changes
from attrspec.results.replay import Replay
from attrspec.results.result import Result
from attrspec.results.verdicts import Verdict, worst

_PAIRS_SHOWN = 5


def measurements(result: Result) -> Iterator[str]:
    for name, (low, high) in result.intervals.items():
        ends = f"at least {_number(low)}" if high is None else f"from {_number(low)} to {_number(high)}"
        yield f"    {name} is not exact: {_number(result.properties[name])}, {ends}"
    if result.misses:
        yield f"valid pairs that were missed: {len(result.misses)}, under `misses` in summary.json"
    if result.slices:
        first = result.slices[0]
        names = list(dict.fromkeys(name for line in first.requirements for name in line.values) or first.properties)
        yield from _table(
            [first.field, "records", *names, "verdict"],
            *(
                [
                    own.value or "(none)",
                    str(own.records),
                    *(_number(own.properties[name]) for name in names),
                    worst(line.verdict for line in own.requirements) if own.requirements else "-",
                ]
                for own in result.slices
            ),
        )
    if result.baseline:
        yield from _changes(result.baseline)


def replay_view(replay: Replay) -> Iterator[str]:
    yield "inputs that changed:" if replay.inputs else "no input changed"
    yield from (f"  {_cell(line)}" for line in replay.inputs)
    yield from _changes(replay.changes)
    if cached := replay.result.manifest["jobs"]["cached"]:
        yield f"note: {counted(cached, 'job')} came from the cache; --no-cache computes them again"
    yield f"verdict: {replay.result.verdict}; the run was {'' if replay.reproduced else 'not '}reproduced"


def calibration_view(found: Calibration) -> Iterator[str]:
    yield f"`{found.set}` on the {counted(len(found.choosing), 'record')} that choose the cutoff:"
    yield from _table(
        ["cutoff", "precision", "recall", "coverage", "requirements"],
        *(
            [
                str(point.cutoff),
                *map(_number, (point.precision, point.recall, point.coverage)),
                (point.verdict or "-") + "  <- chosen" * (point.cutoff == found.cutoff),
            ]
            for point in found.curve
        ),
    )
    if found.cutoff is None:
        failed = found.verdict is Verdict.FAIL
        yield "no cutoff meets the requirements" if failed else "no cutoff could be shown to meet the requirements"
    else:
        yield f"with `cutoff: {found.cutoff}`, on the {counted(len(found.held_out), 'record')} held out:"
        yield from (f"    {name} = {_number(value)}" for name, value in found.properties.items())
        for line in found.requirements:
            yield f"  {line.verdict}: {_cell(line.text)}" + f"  ({_cell(line.reason)})" * bool(line.reason)
    yield from (f"note: {_cell(note)}" for note in found.notes)
    yield f"verdict: {found.verdict}" + " (nothing was required)" * (
        found.cutoff is not None and not found.requirements
    )


def _changes(changes: Changes) -> Iterator[str]:
    yield f"against {_cell(changes.folder)}, whose verdict was {_cell(changes.verdict)}:"
    for name, (before, now) in changes.properties.items():
        if before != now:
            yield f"  {name}: {_number(before)} -> {_number(now)}"
    for name, change in changes.sets.items():
        yield f"  {_cell(name)}: {change.kept} kept, {len(change.added)} added, {len(change.removed)} removed"
        for sign, pairs in (("+", change.added), ("-", change.removed)):
            for record, start, end, _, source in pairs[:_PAIRS_SHOWN]:
                yield _cell(f"{sign} {record} [{start}, {end}] {source}", indent=4)
            if len(pairs) > _PAIRS_SHOWN:
                yield f"    {sign} {len(pairs) - _PAIRS_SHOWN} more"


def _table(*rows: Sequence[str]) -> Iterator[str]:
    cells = [[_cell(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _cell(text: str, indent: int = 0) -> str:
    return " " * indent + printable(" ".join(text.split()))


def _number(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.3g}"
