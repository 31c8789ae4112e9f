"""A result as text for a terminal."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from click import style

from attrspec.data.segments import sentences
from attrspec.indexes.terms import terms
from attrspec.interfaces.printing import counted, printable
from attrspec.results.result import Result
from attrspec.results.units import Entry, UnitResult
from attrspec.results.verdicts import RequirementResult

_SOURCES_SHOWN = 3
_MARKS = {
    "supported": ("✓", "green"),
    "partly supported": ("~", "yellow"),
    "unsupported": ("✗", "red"),
    "refuted": ("✗", "red"),
    "disputed": ("!", "yellow"),
    "unverified": ("?", "yellow"),
    "pass": ("✓", "green"),
    "fail": ("✗", "red"),
    "inconclusive": ("?", "yellow"),
}

_Shown = tuple[UnitResult, dict[str, Any]]


def view(result: Result, most: int) -> Iterator[str]:
    """Up to `most` records, those that need attention first, and then the verdict."""
    units = zip(result.units, result.findings or [{} for _ in result.units], strict=True)
    records = [list(own) for _, own in groupby(units, key=lambda shown: shown[0].record)]
    chosen = sorted(sorted(range(len(records)), key=lambda index: not _needs_attention(records[index]))[:most])
    width = max(40, min(shutil.get_terminal_size((120, 24)).columns, 120))
    for index in chosen:
        yield from _record(records[index], width)
        yield ""
    if len(chosen) < len(records):
        yield style(
            f"{len(records) - len(chosen)} more records are in attributions.jsonl; --show lists more\n", dim=True
        )

    verdicts = Counter(finding["verdict"] for finding in result.findings)
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in _MARKS if verdict in verdicts)
    yield f"{counted(result.records, 'record')}, {counted(len(result.units), 'unit')}" + (f": {tally}" if tally else "")
    required = {name for requirement in result.requirements for name in requirement.values}
    for name, value in result.properties.items():
        if name not in required and value is not None:
            yield style(f"    {name} = {_number(value)}", dim=True)
    yield from map(_requirement, result.requirements)
    yield from (f"note: {_one_line(note)}" for note in result.notes)
    verdict = style(result.verdict, fg=_MARKS[result.verdict][1], bold=True)
    yield f"verdict: {verdict}" + ("" if result.requirements else " (nothing was required)")


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _needs_attention(units: Sequence[_Shown]) -> bool:
    return any(finding["verdict"] != "supported" if finding else any(unit.sets.values()) for unit, finding in units)


def _record(units: Sequence[_Shown], width: int) -> Iterator[str]:
    first = units[0][0]
    question = _shortened(first.input, width - len(first.record) - 2)
    yield f"{style(_one_line(first.record), bold=True)}  {question}".rstrip()
    listed = [(unit, finding) for unit, finding in units if finding or any(unit.sets.values())]
    for unit, finding in listed:
        verdict = finding.get("verdict", "")
        mark, colour = _MARKS.get(verdict, ("•", None))
        text = textwrap.fill(_one_line(unit.text), width, initial_indent="    ", subsequent_indent="    ").lstrip()
        missing = f": not {', '.join(finding['missing_from'])}" if verdict == "partly supported" else ""
        label = style(f"  [{verdict}{missing}]", fg=colour) if verdict not in ("", "supported") else ""
        yield f"  {style(mark, fg=colour)} {text}{label}"
        yield from _sources(unit, width)
    if len(listed) < len(units):
        yield style(f"    {counted(len(units) - len(listed), 'unit')} with no source", dim=True)


def _sources(unit: UnitResult, width: int) -> Iterator[str]:
    for name, entries in unit.sets.items():
        # A set expression only repeats the entries of the sets that it joins.
        for entry in entries[:_SOURCES_SHOWN] if name in unit.scored else ():
            start = f"      {name} {entry.score:.2f}  {_one_line(entry.source)}  "
            yield start + style(_shortened(_quote(entry, unit), width - len(start)), dim=True)
        if name in unit.scored and len(entries) > _SOURCES_SHOWN:
            yield style(f"      {name}: {len(entries) - _SOURCES_SHOWN} more", dim=True)


def _quote(entry: Entry, unit: UnitResult) -> str:
    """The sentence of the evidence that shares most words with the claim."""
    wanted = set(terms(unit.claim))
    found = [quote[start:end] for quote in entry.quotes for start, end in sentences(quote)]
    return max(found, key=lambda sentence: len(wanted.intersection(terms(sentence))), default="")


def _shortened(text: str, width: int) -> str:
    text, width = _one_line(text), max(width, 20)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _requirement(requirement: RequirementResult) -> str:
    mark, colour = _MARKS[requirement.verdict]
    values = ", ".join(_number(value) for value in requirement.values.values())
    return f"  {style(mark, fg=colour)} {requirement.text}  ({requirement.reason or f'measured {values}'})"


def _number(value: float | None) -> str:
    return "nothing" if value is None else str(value) if isinstance(value, int) else f"{value:.4g}"
