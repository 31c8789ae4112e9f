"""Splits a record's output into the units that are attributed, and the spans that are skipped."""

from bisect import insort
from collections.abc import Container, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import regex

from attrspec.claims.citations.resolving import Citation
from attrspec.claims.citations.structured import with_structured_citations
from attrspec.claims.plain import MarkedText, is_line_start, plain_text, strip_markup
from attrspec.claims.skips import Reason, Skipped
from attrspec.claims.statements import Statement, extract_statements
from attrspec.data.records import Record, with_reasoning
from attrspec.data.values import as_list, as_number, as_text, is_blank
from attrspec.errors import RunError
from attrspec.spec.model import Units
from attrspec.text.citation_markers import Marker, markers_in
from attrspec.text.number_boundaries import with_whole_numbers, without_outer_punctuation
from attrspec.text.reasoning import blanked, markup_spans, reasoning_spans
from attrspec.text.segmentation import TextSpan, sentences, trimmed, words

_BEFORE_A_MARKER = regex.compile(r"[ .,;!。，]{0,4}")


class Unit(NamedTuple):
    """A span of a record's output, and the claim that it makes in a form that can be understood alone."""

    record: Record
    start: int
    end: int
    claim: str
    reworded: bool = False
    """Whether the user gave the unit as a text that does not appear in the output."""
    window: bool = False
    """Whether it is a window of words. Punctuation at the ends of a window is not part of it."""
    question: str = ""
    """The question that it answers, if it is a short answer or a yes or no. The claim then has both."""
    markers: tuple[Marker, ...] = ()
    """The citation markers that apply to it. They may follow its span, or be in its lead-in."""
    citations: tuple[Citation, ...] = ()
    """The sources that its markers name, in a spec that uses `cited`."""
    claim_given: bool = False
    """Whether the user gave its claim beside its span."""
    cited_spans: tuple[Marker, ...] = ()
    """The structured citations of a chat's reply that overlap it, in a spec that uses `cited`."""
    is_code: bool = False
    """Whether it is a block of code. Its text includes any fences, and its claim is the code alone."""

    @property
    def text(self) -> str:
        return self.record.output[self.start : self.end]

    @property
    def literal_wordings(self) -> list[str]:
        """The text and, if it starts or ends within a number such as "< 5", the text with all of that number."""
        return [self.claim] if self.reworded else [self.record.output[start:end] for start, end in self._spans()]

    @property
    def wordings(self) -> list[str]:
        """The texts that an exact match looks for: the literal ones, and then those without Markdown and markers."""
        if self.reworded:
            return [self.claim]
        if self.is_code:
            return list(dict.fromkeys([self.text, self.claim]))
        spans = self._spans()
        literal = [self.record.output[start:end] for start, end in spans]
        return list(dict.fromkeys(filter(None, (*literal, *(self._without_markup(*span) for span in spans)))))

    def _spans(self) -> list[TextSpan]:
        span = self.start, self.end
        widened = with_whole_numbers(self.record.output, *span)
        return [span] if widened == span else [span, widened]

    def _without_markup(self, start: int, end: int) -> str:
        output = self.record.output
        # A sentence may start with the number of an item in a list that runs within a line.
        starts_line = not (self.window or output.startswith(">", start)) or is_line_start(output, start)
        if self.markers:
            bare = strip_markup(*MarkedText(output, self.markers).part(start, end), starts_line)
        else:
            bare = plain_text(output[start:end], starts_line)
        return without_outer_punctuation(bare) if self.window else bare


class OutputUnits(NamedTuple):
    units: list[Unit]
    skipped: list[Skipped]


def split_into_units(
    record: Record, units: Units, skips: bool, ids: Container[str] = (), *, audit: bool = False, cited: bool = False
) -> OutputUnits:
    """Split the output as the spec's `units` says. `ids` are the names by which the output may cite a source.

    With `skips`, text that makes no claim is skipped. Reasoning is skipped too, except in an `audit` of all that the
    model wrote. With `cited`, the units get the reply's structured citations.
    """
    if audit and units.kind != "given":
        record = with_reasoning(record)
    hidden = markup_spans(record.output) if audit else reasoning_spans(record.output)
    text = blanked(record.output, hidden)
    markers, cited_spans = markers_in(text, ids), list[Marker]()
    if cited and record.message:
        markers, cited_spans = with_structured_citations(record, markers)
    output = MarkedText(text, markers)
    skipped = [] if audit else [_skipped(record, span, "reasoning") for span in hidden]
    if units.kind == "given":
        given = _given_units(record, units.field or "units", text)
        output_units = [_with_markers(unit, output) for unit in given if not _is_within(unit, hidden)]
    elif not text.strip():
        output_units = []
    elif units.kind == "window":
        spans = (span for section in _sections(text, hidden) for span in _windows(text, section, units))
        output_units = [
            Unit(record, *span, _plain_claim(record, span), window=True, markers=output.within(*span)) for span in spans
        ]
    else:
        all_statements = _statements(record, output, units, skips)
        claims = [statement for statement in all_statements if not statement.skip]
        skipped += [_skipped(record, (part.start, part.end), part.skip) for part in all_statements if part.skip]
        if units.kind == "output":
            # In an audit, each thought and the answer are compared with the sources separately.
            claims = _join_sections(claims, _sections(text, hidden if audit else []))
        output_units = [
            Unit(
                record,
                part.start,
                part.end,
                part.claim,
                question=part.question,
                markers=part.markers,
                is_code=part.is_code,
            )
            for part in claims
        ]
    if record.rest_of_source and units.kind == "window":
        output_units = _with_rest_of_source(record, output_units, units.window_size)
    result = OutputUnits(output_units, sorted(skipped, key=lambda span: span.start))
    return _with_cited_spans(record, result, cited_spans) if cited_spans else result


def _skipped(record: Record, span: TextSpan, reason: Reason) -> Skipped:
    return Skipped(record.id, *span, record.output[span[0] : span[1]], reason)


def _sections(text: str, hidden: Sequence[TextSpan]) -> list[TextSpan]:
    """Return the spans of the text between the hidden ones."""
    edges = [0, *chain(*hidden), len(text)]
    spans = (trimmed(text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [(start, end) for start, end in spans if start < end]


def _is_within(unit: Unit, spans: Sequence[TextSpan]) -> bool:
    return any(start <= unit.start and unit.end <= end for start, end in spans)


def _statements(record: Record, output: MarkedText, units: Units, skips: bool) -> list[Statement]:
    input = "" if record.raw or record.open_role else record.input
    extracted = extract_statements(output, input, by_clause=units.kind == "clause")
    extracted = extracted or [Statement(*trimmed(output.text, 0, len(output.text)), output.text.strip())]
    return extracted if skips else [part for statement in extracted for part in _as_claims(statement, output)]


def _join_sections(claims: Sequence[Statement], sections: Sequence[TextSpan]) -> list[Statement]:
    """Return one statement for each section that has claims."""
    joined = []
    for start, end in sections:
        if members := [claim for claim in claims if start <= claim.start < end]:
            markers = sorted({marker for claim in members for marker in claim.markers}, key=lambda marker: marker.start)
            # Code is left out of a claim that has prose.
            members = [member for member in members if not member.is_code] or members
            claim = " ".join(member.claim for member in members)
            question = members[0].question if len(members) == 1 else ""
            joined.append(Statement(start, end, claim, tuple(markers), question, is_code=members[0].is_code))
    return joined


def _with_cited_spans(record: Record, result: OutputUnits, cited_spans: Sequence[Marker]) -> OutputUnits:
    """Give each unit the citations of the spans whose words it shares. Cited text that no unit has becomes a unit."""

    def shares_words(span: Unit | Skipped, cited: Marker) -> bool:
        shared = record.output[max(span.start, cited.start) : min(span.end, cited.end)]
        return any(map(str.isalnum, shared)) or (span.start <= cited.start and cited.end <= span.end)

    units, skipped = result
    for cited in cited_spans:
        if not any(shares_words(unit, cited) for unit in units):
            overlapping = [span for span in skipped if shares_words(span, cited)]
            skipped = [span for span in skipped if span not in overlapping]
            for unit_span in [(span.start, span.end) for span in overlapping] or [(cited.start, cited.end)]:
                insort(units, _span_unit(record, unit_span), key=lambda unit: unit.start)
    units = [unit._replace(cited_spans=tuple(filter(partial(shares_words, unit), cited_spans))) for unit in units]
    return OutputUnits(units, skipped)


def _as_claims(statement: Statement, output: MarkedText) -> list[Statement]:
    """Return the statement, or its sentences as claims if it is code or would otherwise be skipped."""
    if not (statement.skip or statement.is_code):
        return [statement]
    spans = [
        (statement.start + a, statement.start + b) for a, b in sentences(output.text[statement.start : statement.end])
    ]
    return [
        Statement(start, end, output.plain(start, end) or output.text[start:end], output.within(start, end))
        for start, end in spans or [(statement.start, statement.end)]
    ]


def _with_markers(unit: Unit, output: MarkedText) -> Unit:
    """Return a unit that the user gave with its citation markers, including those just after its span."""
    markers, end = list(output.within(unit.start, unit.end)), unit.end
    for marker in output.within(end, len(output.text)):
        if marker.words or not _BEFORE_A_MARKER.fullmatch(output.text, end, marker.start):
            break
        markers.append(marker)
        end = marker.end
    plain_claim = "" if unit.reworded or unit.claim_given else output.plain(unit.start, unit.end)
    return unit._replace(claim=plain_claim or unit.claim, markers=tuple(markers))


def _span_unit(record: Record, span: TextSpan) -> Unit:
    return Unit(record, *span, _plain_claim(record, span))


def _plain_claim(record: Record, span: TextSpan) -> str:
    text = record.output[span[0] : span[1]]
    return plain_text(text, is_line_start(record.output, span[0])) or text


def _windows(text: str, section: TextSpan, units: Units) -> list[TextSpan]:
    """Return sliding windows of words. The last one ends with the section, so that the stride leaves no word out."""
    size, stride, offset = units.window_size, units.window_stride, section[0]
    spans = [(offset + start, offset + end) for start, end in words(text[offset : section[1]])] or [section]
    last = max(len(spans) - size, 0)
    return [(spans[first][0], spans[first : first + size][-1][1]) for first in sorted({*range(0, last, stride), last})]


def _with_rest_of_source(record: Record, windows: list[Unit], size: int) -> list[Unit]:
    """Add a window if a probe's output starts with all the rest of its source, and that is too short to fill one.

    Otherwise, a model that copies a short row to its end would be caught only if it stopped there.
    """
    rest = record.rest_of_source.strip()
    start = len(record.output) - len(record.output.lstrip())
    if not windows or windows[0].text == rest or len(words(rest)) > size or not record.output.startswith(rest, start):
        return windows
    return [_span_unit(record, (start, start + len(rest)))._replace(window=True), *windows]


def _given_units(record: Record, field: str, answer: str) -> list[Unit]:
    """Return the units that the record lists in a field. `answer` is the output with its reasoning blanked."""
    items = record.row.read(field, as_list, "name the field that contains the units as `units.field`")
    if len(items) == 2 and all(isinstance(item, int) for item in items):
        items = [items]
    units: list[Unit] = []
    for number, item in enumerate(items, 1):
        try:
            units.append(_given_unit(record, item, answer, after=units[-1].end if units else 0))
        except ValueError as error:
            help = 'a unit is a text, [start, end] or {"start": …, "end": …}, in code points of the output'
            raise RunError(record.row.place, f"item {number} of `{field}` {error}", help) from None
    return units


def _given_unit(record: Record, item: Any, answer: str, after: int) -> Unit:
    claim = item.get("claim") if isinstance(item, Mapping) else None
    if isinstance(item, Mapping):
        item = (item["start"], item["end"]) if {"start", "end"} <= item.keys() else item.get("text", claim or item)
    if isinstance(item, list | tuple) and len(item) == 2:
        start, end = map(as_number, item)
        if not (start.is_integer() and end.is_integer() and 0 <= start < end <= len(record.output)):
            raise ValueError(f"is {list(item)}, which is not a span of an output of {len(record.output)} characters")
        unit = _span_unit(record, (int(start), int(end)))
    elif is_blank(item):
        raise ValueError("is empty")
    else:
        unit = _locate_text(record, as_text(item).strip(), answer, after)
    return unit._replace(claim=as_text(claim), claim_given=True) if claim else unit


def _locate_text(record: Record, text: str, answer: str, after: int) -> Unit:
    """Return the unit at the text's place in the output, or else at the sentence that shares most words with it."""
    for start in (answer.find(text, after), answer.find(text), record.output.find(text)):
        if start >= 0:
            return _span_unit(record, (start, start + len(text)))
    text_words = set(text.casefold().split())
    candidates = sentences(answer) or [(0, len(answer))]
    span = max(candidates, key=lambda span: len(text_words & set(answer[span[0] : span[1]].casefold().split())))
    return Unit(record, *span, plain_text(text) or text, reworded=True)
