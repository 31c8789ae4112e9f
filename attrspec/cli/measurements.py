"""Intervals, slices, comparisons and calibrations as text for a terminal."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from attrspec.cli.printing import counted
from attrspec.diagnostics import printable
from attrspec.evaluation.verdicts import Verdict, worst
from attrspec.output.baseline import Changes
from attrspec.output.result import Result

if TYPE_CHECKING:
    from attrspec.evaluation.calibration import Calibration
    from attrspec.output.replay import Replay

T = TypeVar("T")

_CHANGES_SHOWN = 5


def abridged(items: Sequence[T], most: int) -> tuple[Sequence[T], int]:
    """The rows to show, and how many more there are. One more takes no more room than the line that would count it."""
    return (items, 0) if len(items) <= most + 1 else (items[:most], len(items) - most)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def number(value: float | None, absent: str = "-") -> str:
    """A rounded value keeps its zeros, so that 0.99996 does not pass for 1."""
    if value is None:
        return absent
    if isinstance(value, int) or value >= 1000:
        return f"{value:.0f}"
    return f"{value:.4g}" if float(f"{value:.4g}") == value else f"{value:#.4g}".removesuffix(".")


def measurements(result: Result) -> Iterator[str]:
    for name, (low, high) in result.intervals.items():
        ends = f"at least {number(low)}" if high is None else f"from {number(low)} to {number(high)}"
        yield f"    {name} is not exact: {number(result.properties[name])}, {ends}"
    if missed := len(result.spooled_misses):
        yield f"valid pairs that were missed: {missed}, under `misses` in summary.json"
    if result.slices:
        first = result.slices[0]
        names = list(dict.fromkeys(name for line in first.requirements for name in line.values) or first.properties)
        yield from _table(
            [first.field, "records", *names, "verdict"],
            *(
                [
                    own.value or "(none)",
                    str(own.records),
                    *(number(own.properties[name]) for name in names),
                    worst(line.verdict for line in own.requirements) if own.requirements else "-",
                ]
                for own in result.slices
            ),
        )
    if result.baseline:
        yield from _changes(result.baseline)


def replay_view(replay: "Replay") -> Iterator[str]:
    yield "inputs that changed:" if replay.inputs else "no input changed"
    yield from (f"  {one_line(line)}" for line in replay.inputs)
    yield from _changes(replay.changes)
    if cached := replay.result.manifest["jobs"]["cached"]:
        yield f"note: {counted(cached, 'job')} came from the cache; --no-cache computes them again"
    yield f"verdict: {replay.result.verdict}; the run was {'' if replay.reproduced else 'not '}reproduced"


def calibration_view(found: "Calibration") -> Iterator[str]:
    yield f"`{found.set}` on the {counted(len(found.choosing), 'record')} that choose the cutoff:"
    yield from _table(
        ["cutoff", "precision", "recall", "coverage", "requirements"],
        *(
            [
                str(point.cutoff),
                *map(number, (point.precision, point.recall, point.coverage)),
                (point.verdict or "-") + "  <- chosen" * (point.cutoff == found.cutoff),
            ]
            for point in found.curve
        ),
    )
    if found.cutoff is None:
        failed = found.verdict is Verdict.FAIL
        yield "no cutoff meets the requirements" if failed else "no cutoff could be shown to meet the requirements"
    else:
        held_out = counted(len(found.held_out), "record")
        yield f"with `cutoff: {found.cutoff}`, on the {held_out} held out (a required `count` or `seconds` is of all):"
        yield from (f"    {name} = {number(value)}" for name, value in found.properties.items())
        for line in found.requirements:
            yield f"  {line.verdict}: {one_line(line.text)}" + f"  ({one_line(line.reason)})" * bool(line.reason)
    yield from (f"note: {one_line(note)}" for note in found.notes)
    yield f"verdict: {found.verdict}" + " (nothing was required)" * (
        found.cutoff is not None and not found.requirements
    )


def _changes(changes: Changes) -> Iterator[str]:
    yield f"against {one_line(changes.folder or 'an earlier run')}, whose verdict was {one_line(changes.verdict)}:"
    for name, (before, now) in changes.properties.items():
        if before != now:
            yield f"  {name}: {number(before)} -> {number(now)}"
    for name, change in changes.sets.items():
        yield f"  {one_line(name)}: {change.kept} kept, {len(change.added)} added, {len(change.removed)} removed"
        for sign, pairs in (("+", change.added), ("-", change.removed)):
            shown, more = abridged(pairs, _CHANGES_SHOWN)
            yield from (
                f"    {sign} {one_line(f'{id} [{start}, {end}] {source}')}" for id, start, end, _, source in shown
            )
            yield from [f"    {sign} {more} more"] * bool(more)
    moved, more = abridged(changes.shares, _CHANGES_SHOWN)
    for name, source, before, now in moved:
        yield f"  {one_line(name)}: the share of {one_line(source)}: {before:.1%} -> {now:.1%}"
    yield from [f"  {more} more shares moved"] * bool(more)


def _table(*rows: Sequence[str]) -> Iterator[str]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
