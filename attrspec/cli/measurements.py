"""Intervals, slices, comparisons and calibrations as text for a terminal."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from attrspec.cli.printing import pluralize
from attrspec.diagnostics import printable
from attrspec.evaluation.regressions import AnswerChanges
from attrspec.evaluation.verdicts import RequirementResult, Verdict, worst
from attrspec.output.baseline import Changes
from attrspec.output.result import Result

if TYPE_CHECKING:
    from attrspec.evaluation.calibration import Calibration
    from attrspec.output.replay import Replay

T = TypeVar("T")

_CHANGES_SHOWN = 5


def abridged(items: Sequence[T], limit: int) -> tuple[Sequence[T], int]:
    """Return the items to show, and how many are left out. One extra item is shown, as "1 more" takes a line too."""
    return (items, 0) if len(items) <= limit + 1 else (items[:limit], len(items) - limit)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shortened(text: str, width: int) -> str:
    text, width = one_line(text), max(width, 20)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def format_number(value: float | None, absent: str = "-") -> str:
    """Return four significant digits. A rounded value keeps its zeros, so that 0.99996 is 1.000 and not 1."""
    if value is None:
        return absent
    if isinstance(value, int) or value >= 1000:
        return f"{value:.0f}"
    return f"{value:.4g}" if float(f"{value:.4g}") == value else f"{value:#.4g}".removesuffix(".")


def requirement_outcome(requirement: RequirementResult) -> str:
    """Return the measured values, or why the requirement is inconclusive."""
    values = ", ".join(format_number(value, "nothing") for value in requirement.values.values())
    return one_line(requirement.reason or f"measured {values}")


def answer_counts(changes: AnswerChanges) -> str:
    """Return a phrase such as "2 of 40 answers got worse, 1 better, 3 new"."""
    others = {
        "better": len(changes.better),
        "undecided": len(changes.undecided),
        "missing": len(changes.missing),
        "new": len(changes.new),
    }
    counts = "".join(f", {count} {name}" for name, count in others.items() if count)
    return f"{len(changes.worse)} of {pluralize(changes.compared, 'answer')} got worse{counts}"


def measurement_lines(result: Result, max_records: int) -> Iterator[str]:
    """Yield the result's intervals, missed pairs, slices and changes from its baseline."""
    for name, (low, high) in result.intervals.items():
        ends = (
            f"at least {format_number(low)}" if high is None else f"from {format_number(low)} to {format_number(high)}"
        )
        reason = result.interval_reasons[name]
        is_explained = any(reason in requirement.reason for requirement in result.requirements)
        why = "" if is_explained else f"  ({one_line(reason)})"
        yield f"    {name} is not exact: {format_number(result.properties[name])}, {ends}{why}"
    if missed := len(result.spooled_misses):
        yield f"valid pairs that were missed: {missed}, under `misses` in summary.json"
    if result.slices:
        first = result.slices[0]
        required = dict.fromkeys(name for requirement in first.requirements for name in requirement.values)
        names = list(required or first.properties)
        rows = [[first.field, "records", *names, "verdict"]]
        for group in result.slices:
            values = [format_number(group.properties[name]) for name in names]
            verdict = worst(requirement.verdict for requirement in group.requirements) if group.requirements else "-"
            rows.append([group.value or "(none)", str(group.records), *values, verdict])
        yield from _table(rows)
    if result.baseline:
        yield from _change_lines(result.baseline)
        for name, changes in result.baseline.answers.items():
            yield from _answer_lines(name, changes, max_records)


def replay_view(replay: "Replay") -> Iterator[str]:
    yield "inputs that changed:" if replay.inputs else "no input changed"
    yield from (f"  {one_line(line)}" for line in replay.inputs)
    yield from _change_lines(replay.changes)
    if cached := replay.result.manifest["jobs"]["cached"]:
        yield f"note: {pluralize(cached, 'job')} came from the cache; --no-cache computes them again"
    yield f"verdict: {replay.result.verdict}; the run was {'' if replay.reproduced else 'not '}reproduced"


def calibration_view(calibration: "Calibration") -> Iterator[str]:
    cutoff = calibration.cutoff
    yield f"`{calibration.set}` on the {pluralize(len(calibration.choosing), 'record')} that choose the cutoff:"
    rows = [["cutoff", "precision", "recall", "coverage", "requirements"]]
    for point in calibration.curve:
        verdict = (point.verdict or "-") + ("  <- chosen" if point.cutoff == cutoff else "")
        rows.append([str(point.cutoff), *map(format_number, (point.precision, point.recall, point.coverage)), verdict])
    yield from _table(rows)
    if cutoff is None:
        failed = calibration.verdict is Verdict.FAIL
        yield "no cutoff meets the requirements" if failed else "no cutoff could be shown to meet the requirements"
    else:
        held_out = pluralize(len(calibration.held_out), "record")
        yield f"with `cutoff: {cutoff}`, on the {held_out} held out (a required `count` or `seconds` is of all):"
        yield from (f"    {name} = {format_number(value)}" for name, value in calibration.properties.items())
        for requirement in calibration.requirements:
            reason = f"  ({one_line(requirement.reason)})" if requirement.reason else ""
            yield f"  {requirement.verdict}: {one_line(requirement.text)}{reason}"
    yield from (f"note: {one_line(note)}" for note in calibration.notes)
    remark = " (nothing was required)" if cutoff is not None and not calibration.requirements else ""
    yield f"verdict: {calibration.verdict}{remark}"


def _change_lines(changes: Changes) -> Iterator[str]:
    yield f"against {one_line(changes.folder or 'an earlier run')}, whose verdict was {one_line(changes.verdict)}:"
    for name, (before, now) in changes.changed_properties.items():
        yield f"  {name}: {format_number(before)} -> {format_number(now)}"
    for name, change in changes.sets.items():
        yield f"  {one_line(name)}: {change.kept} kept, {len(change.added)} added, {len(change.removed)} removed"
        for sign, pairs in (("+", change.added), ("-", change.removed)):
            shown, more = abridged(pairs, _CHANGES_SHOWN)
            for pair in shown:
                yield f"    {sign} " + one_line(f"{pair.record} [{pair.start}, {pair.end}] {pair.source}")
            if more:
                yield f"    {sign} {more} more"
    shares, more = abridged(changes.shares, _CHANGES_SHOWN)
    for share in shares:
        yield f"  {one_line(share.set)}: the share of {one_line(share.source)}: {share.before:.1%} -> {share.now:.1%}"
    if more:
        yield f"  {more} more shares moved"


def _answer_lines(name: str, changes: AnswerChanges, max_records: int) -> Iterator[str]:
    yield f"  {one_line(name)}: {answer_counts(changes)}"
    worse, more = abridged(changes.worse, max_records)
    for answer in worse:
        yield f"    {one_line(answer.record)}: units with no source: {answer.before} -> {answer.now}"
        yield from (f'      "{one_line(sentence.text)}"' for sentence in answer.sentences)
    doubts = [f"{answer.record}: undecided: {answer.reason}" for answer in changes.undecided]
    shown, more_doubts = abridged([*doubts, *(f"{id}: missing from this run" for id in changes.missing)], max_records)
    yield from (f"    {one_line(line)}" for line in shown)
    if more or more_doubts:
        yield f"    {more + more_doubts} more are under `baseline` in summary.json"


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
