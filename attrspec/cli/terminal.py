"""A result as text for a terminal."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator

from click import style

from attrspec.claims.skips import Skipped
from attrspec.cli.measurements import abridged, measurements, number, one_line
from attrspec.cli.printing import counted
from attrspec.engine.results import Entry, UnitResult
from attrspec.evaluation.verdicts import RequirementResult
from attrspec.findings import TONES, Finding
from attrspec.output.grouping import RecordResult
from attrspec.output.redaction import displayed_records
from attrspec.output.result import Result
from attrspec.text.search_terms import terms
from attrspec.text.segmentation import sentences

_SOURCES_SHOWN = 3
_PAGES_SHOWN = 4
_BY_TONE = {"good": ("✓", "green"), "doubtful": ("?", "yellow"), "bad": ("✗", "red")}
_MARKS = {
    verdict: _BY_TONE[tone]
    for verdict, tone in (TONES | {"pass": "good", "inconclusive": "doubtful", "fail": "bad"}).items()
} | {"partly supported": ("~", "yellow"), "disputed": ("!", "yellow"), "only matches": ("~", "green")}


def _needs_attention(record: RecordResult) -> bool:
    if not record.units or any(span.reason == "refusal" for span in record.skipped):
        return True
    if record.findings:
        return any(_MARKS[finding["verdict"]][1] != "green" for finding in record.findings)
    return any(any(unit.sets.values()) for unit in record.units)


def _chosen(result: Result, most: int) -> list[RecordResult]:
    pressing, others = list[tuple[int, RecordResult]](), list[tuple[int, RecordResult]]()
    for at, record in enumerate(displayed_records(result)):
        if len(pressing) == most:
            break
        if len(kind := pressing if _needs_attention(record) else others) < most:
            kind.append((at, record))
    return [record for _, record in sorted([*pressing, *others][:most])]


def view(result: Result, most: int) -> Iterator[str]:
    """Up to `most` records, those that need attention first, and then the verdict."""
    chosen = _chosen(result, most)
    width = max(40, min(shutil.get_terminal_size((120, 24)).columns, 120))
    for record in chosen:
        yield from _record(record, width)
        yield from _skipped(record.skipped, width)
        yield ""
    if more := result.answered + len(result.silent) - len(chosen):
        files = "attributions.jsonl" + " and skipped.jsonl" * bool(result.spooled_skipped)
        yield style(f"{counted(more, 'more record')} in {files}; --show lists more\n", dim=True)

    of_run, verdicts = list[Finding](), Counter[str]()
    for finding in result.spooled_findings:
        if "record" in finding:
            verdicts[finding["verdict"]] += 1
        else:
            of_run.append(finding)
    yield from _of_run(of_run, most, width)
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in _MARKS if verdict in verdicts)
    yield f"{counted(result.records, 'record')}, {counted(len(result.units), 'unit')}" + (f": {tally}" if tally else "")
    if reasons := Counter(span.reason for span in result.spooled_skipped):
        yield "skipped as no claim: " + ", ".join(f"{reason} {count}" for reason, count in reasons.most_common())
    beside = f"; {result.skipped_share:.1%} of the text skipped" if reasons else ""
    required = {name for requirement in result.requirements for name in requirement.values}
    for name, value in result.properties.items():
        if name not in required and value is not None:
            yield style(f"    {name} = {number(value)}{beside * name.startswith('coverage')}", dim=True)
    yield from (_requirement(requirement, beside) for requirement in result.requirements)
    yield from measurements(result)
    yield from (f"note: {one_line(note)}" for note in result.notes)
    verdict = style(result.verdict, fg=_MARKS[result.verdict][1], bold=True)
    yield f"verdict: {verdict}" + ("" if result.requirements else " (nothing was required)")


def _of_run(findings: list[Finding], most: int, width: int) -> Iterator[str]:
    ranked, more = abridged([finding for finding in findings if "source" in finding], most)
    for finding in [*(own for own in findings if "source" not in own), *ranked]:
        (mark, colour), indent = _MARKS[finding["verdict"]], "  " * ("source" in finding)
        label = "" if indent else f"{finding['verdict']}: "
        text = textwrap.fill(one_line(label + finding["text"]), width - 4, subsequent_indent="    ")
        yield f"{indent}{style(mark, fg=colour)} {text}"
    if more:
        yield style(f"  {more} more sources are in summary.json", dim=True)
    yield from [""] * bool(findings)


def _record(record: RecordResult, width: int) -> Iterator[str]:
    units, question = record.units, _shortened(record.input, width - len(record.id) - 2)
    yield f"{style(one_line(record.id), bold=True)}  {question}".rstrip()
    if record.findings and "sources" in record.findings[0]:
        # A passage stands for all of the units in it.
        shown = [(own, [unit for unit in units if _is_part(unit, own)]) for own in record.findings]
    elif len(record.findings) == len(units):
        shown = [(finding, [unit]) for finding, unit in zip(record.findings, units, strict=True)]
    else:
        at = {(finding["start"], finding["end"]): finding for finding in record.findings}
        telling = [unit for unit in units if any(unit.sets.values()) or (unit.start, unit.end) in at]
        shown = [(at.get((unit.start, unit.end), {"text": unit.text}), [unit]) for unit in telling]
    for finding, own in shown:
        verdict = finding.get("verdict", "")
        mark, colour = _MARKS.get(verdict, ("•", None))
        text = textwrap.fill(one_line(finding["text"]), width, initial_indent="    ", subsequent_indent="    ")
        missing = f": not {', '.join(finding['missing_from'])}" if verdict == "partly supported" else ""
        if markers := finding.get("unknown_markers"):
            missing = f": no source for {one_line(' '.join(markers))}"
        elif verdict == "unverifiable":
            missing = f": no text for {one_line(' '.join(finding['unverifiable_markers']))}"
        label = style(f"  [{verdict}{missing}]", fg=colour) if verdict not in ("", "supported") else ""
        yield f"  {style(mark, fg=colour)} {text.lstrip()}{label}"
        strongest = max(own, key=lambda unit: sum(entry.score for found in unit.sets.values() for entry in found))
        yield from _sources(strongest, finding.get("dates", {}), width)
    if len(record.findings) > 1 and (rating := record.findings[0].get("rating")):
        yield f"  rated {style(rating, bold=True)}"
    if hidden := len(units) - len({id(unit) for _, own in shown for unit in own}):
        yield style(f"    {counted(hidden, 'unit')} with no source", dim=True)


def _skipped(spans: list[Skipped], width: int) -> Iterator[str]:
    for span in spans:
        text = f"{_shortened(span.text, width - 32)}  [skipped: {span.reason}]"
        yield f"  {style('!', fg='yellow')} {text}" if span.reason == "refusal" else style(f"  - {text}", dim=True)


def _is_part(unit: UnitResult, passage: Finding) -> bool:
    return bool(passage["start"] <= unit.start and unit.end <= passage["end"])


def _sources(unit: UnitResult, dates: dict[str, str], width: int) -> Iterator[str]:
    # A set expression only repeats the entries of the sets that it joins.
    for name, entries in ((name, entries) for name, entries in unit.sets.items() if name in unit.scored):
        if entries and (expected := entries[0].details.get("expected")):
            yield style(f"      {name}, against the expected: {_shortened(expected, width // 2)}", dim=True)
        shown, more = abridged(entries, _SOURCES_SHOWN)
        for entry in shown:
            basis = f" ({entry.basis})" if entry.basis else ""
            date = f" ({dates[entry.source]})" if entry.source in dates else ""
            start = f"      {name} {entry.score:.2f}{basis}  {one_line(entry.source + _pages(entry) + date)}  "
            yield start + style(_shortened(_quote(entry, unit), width - len(start)), dim=True)
        if more:
            yield style(f"      {name}: {more} more", dim=True)


def _pages(entry: Entry) -> str:
    shown = ", ".join(map(str, entry.pages[:_PAGES_SHOWN])) + ", …" * (len(entry.pages) > _PAGES_SHOWN)
    return shown and f" p. {shown}"


def _quote(entry: Entry, unit: UnitResult) -> str:
    """The sentence of the evidence that shares most words with the claim."""
    wanted = set(terms(unit.claim))
    found = [quote[start:end] for quote in entry.quotes or [entry.source_text] for start, end in sentences(quote)]
    # Among equals, a training row's reply says more than its prompt.
    return max(
        found[:: 1 if entry.quotes else -1], key=lambda sentence: len(wanted.intersection(terms(sentence))), default=""
    )


def _shortened(text: str, width: int) -> str:
    text, width = one_line(text), max(width, 20)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _requirement(requirement: RequirementResult, skipped: str) -> str:
    beside = skipped * any(name.startswith("coverage") for name in requirement.values)
    mark, colour = _MARKS[requirement.verdict]
    values = ", ".join(number(value, "nothing") for value in requirement.values.values())
    outcome = one_line(requirement.reason or f"measured {values}")
    return f"  {style(mark, fg=colour)} {one_line(requirement.text)}  ({outcome}{beside})"
