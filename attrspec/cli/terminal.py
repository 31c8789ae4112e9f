"""A result as text for a terminal."""

import shutil
import textwrap
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from click import style

from attrspec.claims.citations.resolving import Citation
from attrspec.claims.skips import Skipped
from attrspec.cli.measurements import (
    abridged,
    format_number,
    measurement_lines,
    one_line,
    requirement_outcome,
    shortened,
)
from attrspec.cli.printing import pluralize
from attrspec.engine.results import Entry, RecordResult, UnitResult
from attrspec.evaluation.verdicts import RequirementResult
from attrspec.findings import TONES, Finding
from attrspec.findings.statements import contradicting
from attrspec.output.result import Result
from attrspec.output.result_data import displayed_records
from attrspec.text.normalization import terms
from attrspec.text.segmentation import sentences

_SOURCES_SHOWN = 3
_PAGES_SHOWN = 4
_START = attrgetter("start")
_TONES = TONES | {"pass": "good", "inconclusive": "doubtful", "fail": "bad", "unknown": "bad"}
_COLOURS = {"good": "green", "doubtful": "yellow", "bad": "red"}
_MARKS = {"good": "✓", "doubtful": "?", "bad": "✗"}
_SPECIAL_MARKS = {"partly supported": "~", "disputed": "!", "only matches": "~"}


def result_lines(result: Result, max_records: int) -> Iterator[str]:
    """Yield the lines for up to `max_records` records, preferring those that need attention, and then the summary."""
    records = _records_to_show(result, max_records)
    width = max(40, min(shutil.get_terminal_size((120, 24)).columns, 120))
    for record, findings in records:
        yield from _record_lines(record, findings, width)
        yield from _skipped_lines(record.skipped, width)
        yield ""
    if more := result.records_with_text - len(records):
        files = "attributions.jsonl and skipped.jsonl" if result.skip_reasons else "attributions.jsonl"
        yield style(f"{pluralize(more, 'more record')} in {files}; --show lists more\n", dim=True)

    run_findings, verdicts = list[Finding](), Counter[str]()
    for finding in result.spooled_findings:
        if "record" in finding:
            verdicts[finding["verdict"]] += 1
        else:
            run_findings.append(finding)
    yield from _run_finding_lines(run_findings, max_records, width)
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in TONES if verdict in verdicts)
    yield f"{pluralize(result.records, 'record')}, {pluralize(len(result.units), 'unit')}" + (
        f": {tally}" if tally else ""
    )
    if citations := result.citation_counts.verdicts:
        tally = ", ".join(f"{citations[verdict]} {verdict}" for verdict in _TONES if verdict in citations)
        yield f"{pluralize(citations.total(), 'citation')}: {tally}"
    skipped = ""
    if reasons := result.skip_reasons.most_common():
        yield "skipped as no claim: " + ", ".join(f"{reason} {count}" for reason, count in reasons)
        skipped = f"; {result.skipped_share:.1%} of the text skipped"
    required = {name for requirement in result.requirements for name in requirement.values}
    for name, value in result.properties.items():
        if name not in required and value is not None:
            suffix = skipped if name.startswith("coverage") else ""
            yield style(f"    {name} = {format_number(value)}{suffix}", dim=True)
    yield from (_requirement_line(requirement, skipped) for requirement in result.requirements)
    yield from measurement_lines(result, max_records)
    yield from (f"note: {one_line(note)}" for note in result.notes)
    verdict = style(result.verdict, fg=_colour(result.verdict), bold=True)
    yield f"verdict: {verdict}" + ("" if result.requirements else " (nothing was required)")


def _colour(verdict: str) -> str:
    return _COLOURS[_TONES[verdict]]


def _mark(verdict: str) -> str:
    """Return the coloured symbol of a verdict, or a bullet for no verdict."""
    if verdict not in _TONES:
        return style("•")
    return style(_SPECIAL_MARKS.get(verdict, _MARKS[_TONES[verdict]]), fg=_colour(verdict))


def _records_to_show(result: Result, max_records: int) -> list[tuple[RecordResult, list[Finding]]]:
    """Return the first records that need attention, and then others while there is room, in their original order."""
    urgent: dict[int, tuple[RecordResult, list[Finding]]] = {}
    others: dict[int, tuple[RecordResult, list[Finding]]] = {}
    for index, (record, findings) in enumerate(displayed_records(result)):
        if len(urgent) == max_records:
            break
        group = urgent if _needs_attention(record, findings) else others
        if len(group) < max_records:
            group[index] = record, findings
    candidates = urgent | others
    return [candidates[index] for index in sorted(list(candidates)[:max_records])]


def _needs_attention(record: RecordResult, findings: list[Finding]) -> bool:
    if not record.units or record.refusals:
        return True
    if findings:
        return any(_TONES[finding["verdict"]] != "good" for finding in findings)
    return any(any(unit.sets.values()) for unit in record.units)


def _run_finding_lines(findings: list[Finding], max_sources: int, width: int) -> Iterator[str]:
    """Yield the findings about the whole run, and under them those about single sources."""

    def wrapped(text: str) -> str:
        return textwrap.fill(one_line(text), width - 4, subsequent_indent="    ")

    for finding in findings:
        if "source" not in finding:
            verdict = finding["verdict"]
            yield f"{_mark(verdict)} " + wrapped(f"{verdict}: {finding['text']}")
    about_sources, more = abridged([finding for finding in findings if "source" in finding], max_sources)
    yield from (f"  {_mark(finding['verdict'])} {wrapped(finding['text'])}" for finding in about_sources)
    if more:
        yield style(f"  {more} more sources are in summary.json", dim=True)
    if findings:
        yield ""


def _record_lines(record: RecordResult, findings: list[Finding], width: int) -> Iterator[str]:
    question = shortened(record.input, width - len(record.id) - 2)
    yield f"{style(one_line(record.id), bold=True)}  {question}".rstrip()
    spans = _spans_to_show(list(record.units), findings)
    for finding, units in spans:
        text = textwrap.fill(one_line(finding["text"]), width, initial_indent="    ", subsequent_indent="    ")
        yield f"  {_mark(finding.get('verdict', ''))} {text.lstrip()}{_verdict_label(finding)}"
        strongest = max(units, key=lambda unit: sum(entry.score for pairs in unit.sets.values() for entry in pairs))
        yield from map(_citation_line, {citation.key: citation for citation in strongest.citations}.values())
        yield from _source_lines(strongest, finding.get("dates", {}), width)
    if len(findings) > 1 and (rating := findings[0].get("rating")):
        yield f"  rated {style(rating, bold=True)}"
    if hidden := len(record.units) - len({id(unit) for _, units in spans for unit in units}):
        yield style(f"    {pluralize(hidden, 'unit')} with no source", dim=True)


def _spans_to_show(units: list[UnitResult], findings: list[Finding]) -> list[tuple[Finding, list[UnitResult]]]:
    """Return each finding with its units. A unit with a source and no finding gets one that has only its text."""
    if findings and "sources" in findings[0]:
        # These findings are passages, and each covers all units within it.
        units = sorted(units, key=_START)
        return [(passage, _units_within(units, passage["start"], passage["end"])) for passage in findings]
    if len(findings) == len(units):
        return [(finding, [unit]) for finding, unit in zip(findings, units, strict=True)]
    by_span = {(finding["start"], finding["end"]): finding for finding in findings}
    return [
        (by_span.get((unit.start, unit.end), {"text": unit.text}), [unit])
        for unit in units
        if any(unit.sets.values()) or (unit.start, unit.end) in by_span
    ]


def _units_within(sorted_units: list[UnitResult], start: int, end: int) -> list[UnitResult]:
    first, last = bisect_left(sorted_units, start, key=_START), bisect_right(sorted_units, end, key=_START)
    return [unit for unit in sorted_units[first:last] if unit.end <= end]


def _verdict_label(finding: Finding) -> str:
    verdict, detail = finding.get("verdict", ""), ""
    if verdict in ("", "supported"):
        return ""
    if markers := finding.get("unknown_markers"):
        detail = f": no source for {one_line(', '.join(markers))}"
    elif verdict == "miscited":
        detail = f": no support in {one_line(', '.join(finding['unsupported_markers']))}"
    elif verdict == "unverifiable":
        detail = f": no text for {one_line(', '.join(finding['unverifiable_markers']))}"
    elif verdict == "partly supported":
        detail = f": not {', '.join(finding['missing_from'])}"
    elif identifiers := finding.get("identifiers"):
        detail = f": no source has {one_line(', '.join(identifiers))}"
    elif reason := finding.get("reason"):
        detail = f": {reason}"
    return style(f"  [{verdict}{detail}]", fg=_colour(verdict))


def _citation_line(citation: Citation) -> str:
    source = citation.document or citation.source
    name = citation.marker if source in (None, citation.marker) else f"{citation.marker} → {source}"
    verdict = "names no source" if citation.verdict == "unknown" else citation.verdict
    partners = f" together with {', '.join(citation.together_with)}" if citation.together_with else ""
    reason = f" ({citation.reason})" if citation.reason else ""
    return f"      {_mark(citation.verdict)} " + one_line(f"citation {name}: {verdict}{partners}{reason}")


def _skipped_lines(spans: list[Skipped], width: int) -> Iterator[str]:
    for span in spans:
        text = f"{shortened(span.text, width - 32)}  [skipped: {span.reason}]"
        yield f"  {style('!', fg='yellow')} {text}" if span.reason == "refusal" else style(f"  - {text}", dim=True)


def _source_lines(unit: UnitResult, dates: dict[str, str], width: int) -> Iterator[str]:
    # A set without an evaluator only repeats the entries of the sets that it combines.
    listed = {entry.source for entries in unit.sets.values() for entry in entries}
    for name, entries in ((name, entries) for name, entries in unit.sets.items() if name in unit.scored):
        if entries and (expected := entries[0].details.get("expected")):
            yield style(f"      {name}, against the expected: {shortened(expected, width // 2)}", dim=True)
        unlisted = [] if entries else [pair for pair in unit.scored[name] if pair.source not in listed]
        shown, more = abridged(entries or contradicting(unlisted)[:1], _SOURCES_SHOWN)
        for entry in shown:
            basis = f" ({entry.basis})" if entry.basis else ""
            date = f" ({dates[entry.source]})" if entry.source in dates else ""
            label = f"{name} {entry.score:.2f}{basis}" if entries else "contradicted by"
            start = f"      {label}  {one_line(entry.source + _pages(entry) + date)}  "
            yield start + style(shortened(_best_sentence(entry, unit), width - len(start)), dim=True)
        if more:
            yield style(f"      {name}: {more} more", dim=True)


def _pages(entry: Entry) -> str:
    if not entry.pages:
        return ""
    more = ", …" if len(entry.pages) > _PAGES_SHOWN else ""
    return f" p. {', '.join(map(str, entry.pages[:_PAGES_SHOWN]))}{more}"


def _best_sentence(entry: Entry, unit: UnitResult) -> str:
    """Return the sentence of the evidence, or else of the source, that shares the most words with the claim."""
    claim_terms = set(terms(unit.claim))
    quotes = entry.readable_quotes or [entry.source_text]
    candidates = [quote[start:end] for quote in quotes for start, end in sentences(quote)]
    if not entry.quotes:
        candidates.reverse()  # In a tie, a training row's reply says more than its prompt.
    return max(candidates, key=lambda sentence: len(claim_terms.intersection(terms(sentence))), default="")


def _requirement_line(requirement: RequirementResult, skipped: str) -> str:
    """Return the requirement with its outcome. `skipped` is added if it is about a coverage."""
    suffix = skipped if any(name.startswith(("coverage", "min_coverage")) for name in requirement.values) else ""
    return f"  {_mark(requirement.verdict)} {one_line(requirement.text)}  ({requirement_outcome(requirement)}{suffix})"
