"""Cuts a record's output into the units that are attributed."""

from bisect import insort
from collections.abc import Container, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import regex

from attrspec.claims.citations.resolving import Citation
from attrspec.claims.citations.structured import with_structured
from attrspec.claims.plain import Marked, is_line_start, plain, without
from attrspec.claims.skips import Reason, Skipped
from attrspec.claims.statements import Statement, statements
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
    record: Record
    start: int
    end: int
    claim: str
    reworded: bool = False
    """Whether the user gave it in other words than the output's."""
    window: bool = False
    """Whether it is a run of words, to which the punctuation at its ends does not belong."""
    question: str = ""
    """The question that its claim joins it to: for a bare answer, and a yes or no that makes no statement."""
    markers: tuple[Marker, ...] = ()
    """The citation markers that speak for it. They may stand after its span, or in its lead-in."""
    citations: tuple[Citation, ...] = ()
    """What they name, in a spec that uses `cited`."""
    claim_given: bool = False
    """Whether the user gave its claim beside its span."""
    cited_spans: tuple[Marker, ...] = ()
    """The structured citations of a chat's reply that are for its words, in a spec that uses `cited`."""

    @property
    def text(self) -> str:
        return self.record.output[self.start : self.end]

    @property
    def literal_wordings(self) -> list[str]:
        """The text and, if it starts or ends within a number such as "< 5", the text with all of that number."""
        return [self.claim] if self.reworded else [self.record.output[start:end] for start, end in self._spans()]

    @property
    def wordings(self) -> list[str]:
        """What a verbatim match looks for: the text, and then the text without what the model dressed it in."""
        if self.reworded:
            return [self.claim]
        spans = self._spans()
        literal = [self.record.output[start:end] for start, end in spans]
        return list(dict.fromkeys(filter(None, (*literal, *(self._bare(*span) for span in spans)))))

    def _spans(self) -> list[TextSpan]:
        span = self.start, self.end
        widened = with_whole_numbers(self.record.output, *span)
        return [span] if widened == span else [span, widened]

    def _bare(self, start: int, end: int) -> str:
        output = self.record.output
        # A sentence may start with the number of an item in a list that runs within a line.
        starts_line = not (self.window or output.startswith(">", start)) or is_line_start(output, start)
        if self.markers:
            bare = without(*Marked(output, self.markers).part(start, end), starts_line)
        else:
            bare = plain(output[start:end], starts_line)
        return without_outer_punctuation(bare) if self.window else bare


class Cut(NamedTuple):
    units: list[Unit]
    skipped: list[Skipped]


def cut(
    record: Record, units: Units, skips: bool, ids: Container[str] = (), *, audit: bool = False, cited: bool = False
) -> Cut:
    """With `skips`, what claims nothing is set aside. `ids` are the names by which the output may cite a source.

    Reasoning is set aside too, except in an `audit` of all that the model wrote. With `cited`, the units get the
    reply's structured citations.
    """
    if audit and units.kind != "given":
        record = with_reasoning(record)
    hidden = markup_spans(record.output) if audit else reasoning_spans(record.output)
    text = blanked(record.output, hidden)
    markers, cited_spans = markers_in(text, ids), list[Marker]()
    if cited and record.message:
        markers, cited_spans = with_structured(record, markers)
    output = Marked(text, markers)
    skipped = [] if audit else [_skipped(record, span, "reasoning") for span in hidden]
    if units.kind == "given":
        given = _given(record, units.field or "units", text)
        found = [_with_markers(unit, output) for unit in given if not _is_within(unit, hidden)]
    elif not text.strip():
        found = []
    elif units.kind == "window":
        spans = (span for section in _sections(text, hidden) for span in _windows(text, section, units))
        found = [_unit(record, span)._replace(window=True, markers=output.within(*span)) for span in spans]
    else:
        read = _statements(record, output, units, skips)
        claims = [statement for statement in read if not statement.skip]
        skipped += [_skipped(record, (part.start, part.end), part.skip) for part in read if part.skip]
        if units.kind == "output":
            # In an audit, each thought and the answer are compared with the sources apart.
            claims = _joined(claims, _sections(text, hidden if audit else []))
        found = [
            Unit(record, part.start, part.end, part.claim, question=part.question, markers=part.markers)
            for part in claims
        ]
    result = Cut(found, sorted(skipped, key=lambda span: span.start))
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


def _statements(record: Record, output: Marked, units: Units, skips: bool) -> list[Statement]:
    found = statements(output, "" if record.raw or record.open_role else record.input, units.kind == "clause")
    found = found or [Statement(*trimmed(output.text, 0, len(output.text)), output.text.strip())]
    return found if skips else [part for statement in found for part in _unskipped(statement, output)]


def _joined(claims: Sequence[Statement], sections: Sequence[TextSpan]) -> list[Statement]:
    """Return one statement for each section that has claims."""
    joined = []
    for start, end in sections:
        if members := [claim for claim in claims if start <= claim.start < end]:
            markers = sorted({marker for claim in members for marker in claim.markers}, key=lambda marker: marker.start)
            question = members[0].question if len(members) == 1 else ""
            joined.append(Statement(start, end, " ".join(claim.claim for claim in members), tuple(markers), question))
    return joined


def _with_cited_spans(record: Record, found: Cut, cited_spans: Sequence[Marker]) -> Cut:
    """Give each unit the citations of the spans whose words it shares. Cited text that no unit has becomes a unit."""

    def shares_words(span: Unit | Skipped, cited: Marker) -> bool:
        shared = record.output[max(span.start, cited.start) : min(span.end, cited.end)]
        return any(map(str.isalnum, shared)) or (span.start <= cited.start and cited.end <= span.end)

    units, skipped = found
    for cited in cited_spans:
        if not any(shares_words(unit, cited) for unit in units):
            claimed = [span for span in skipped if shares_words(span, cited)]
            skipped = [span for span in skipped if span not in claimed]
            for unit_span in [(span.start, span.end) for span in claimed] or [(cited.start, cited.end)]:
                insort(units, _unit(record, unit_span), key=lambda unit: unit.start)
    units = [unit._replace(cited_spans=tuple(filter(partial(shares_words, unit), cited_spans))) for unit in units]
    return Cut(units, skipped)


def _unskipped(statement: Statement, output: Marked) -> list[Statement]:
    if not statement.skip:
        return [statement]
    spans = [
        (statement.start + a, statement.start + b) for a, b in sentences(output.text[statement.start : statement.end])
    ]
    return [
        Statement(start, end, output.plain(start, end) or output.text[start:end], output.within(start, end))
        for start, end in spans or [(statement.start, statement.end)]
    ]


def _with_markers(unit: Unit, output: Marked) -> Unit:
    """A given span may stop short of the markers that close it."""
    markers, end = list(output.within(unit.start, unit.end)), unit.end
    for marker in output.within(end, len(output.text)):
        if marker.words or not _BEFORE_A_MARKER.fullmatch(output.text, end, marker.start):
            break
        markers.append(marker)
        end = marker.end
    own = "" if unit.reworded or unit.claim_given else output.plain(unit.start, unit.end)
    return unit._replace(claim=own or unit.claim, markers=tuple(markers))


def _unit(record: Record, span: TextSpan) -> Unit:
    text = record.output[span[0] : span[1]]
    return Unit(record, *span, plain(text, is_line_start(record.output, span[0])) or text)


def _windows(text: str, section: TextSpan, units: Units) -> list[TextSpan]:
    """The last window ends with the section, so that a stride leaves no word out."""
    size, stride, offset = units.window_size, units.window_stride, section[0]
    spans = [(offset + start, offset + end) for start, end in words(text[offset : section[1]])] or [section]
    last = max(len(spans) - size, 0)
    return [(spans[first][0], spans[first : first + size][-1][1]) for first in sorted({*range(0, last, stride), last})]


def _given(record: Record, field: str, answer: str) -> list[Unit]:
    """`answer` is the output with its reasoning blanked."""
    items = record.row.read(field, as_list, "name the field that holds the units as `units.field`")
    if len(items) == 2 and all(isinstance(item, int) for item in items):
        items = [items]
    found: list[Unit] = []
    for number, item in enumerate(items, 1):
        try:
            found.append(_given_unit(record, item, answer, after=found[-1].end if found else 0))
        except ValueError as error:
            help = 'a unit is a text, [start, end] or {"start": …, "end": …}, in code points of the output'
            raise RunError(record.row.place, f"item {number} of `{field}` {error}", help) from None
    return found


def _given_unit(record: Record, item: Any, answer: str, after: int) -> Unit:
    claim = item.get("claim") if isinstance(item, Mapping) else None
    if isinstance(item, Mapping):
        item = (item["start"], item["end"]) if {"start", "end"} <= item.keys() else item.get("text", claim or item)
    if isinstance(item, list | tuple) and len(item) == 2:
        start, end = map(as_number, item)
        if not (start.is_integer() and end.is_integer() and 0 <= start < end <= len(record.output)):
            raise ValueError(f"is {list(item)}, which is no span of an output of {len(record.output)} characters")
        unit = _unit(record, (int(start), int(end)))
    elif is_blank(item):
        raise ValueError("is empty")
    else:
        unit = _located(record, as_text(item).strip(), answer, after)
    return unit._replace(claim=as_text(claim), claim_given=True) if claim else unit


def _located(record: Record, text: str, answer: str, after: int) -> Unit:
    """A text that the output does not hold is placed at the sentence that shares most words with it."""
    for start in (answer.find(text, after), answer.find(text), record.output.find(text)):
        if start >= 0:
            return _unit(record, (start, start + len(text)))
    own = set(text.casefold().split())
    candidates = sentences(answer) or [(0, len(answer))]
    span = max(candidates, key=lambda span: len(own & set(answer[span[0] : span[1]].casefold().split())))
    return Unit(record, *span, plain(text) or text, reworded=True)
