"""Cuts a record's output into the units that are attributed."""

from collections.abc import Container, Mapping
from typing import Any, NamedTuple

import regex

from attrspec.data.citations.markers import Marker, markers_in
from attrspec.data.citations.resolving import Citation
from attrspec.data.claims.plain import is_line_start, plain, without
from attrspec.data.claims.skips import Skipped
from attrspec.data.claims.statements import Marked, Statement, statements
from attrspec.data.numerals import with_whole_numbers, without_outer_punctuation
from attrspec.data.records import Record
from attrspec.data.segments import TextSpan, sentences, trimmed, words
from attrspec.data.values import as_list, as_number, as_text, is_blank
from attrspec.errors import RunError
from attrspec.spec.model import Units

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
        starts_line = is_line_start(output, start) or not (self.window or output.startswith(">", start))
        if self.markers:
            bare = without(*Marked(output, self.markers).part(start, end), starts_line)
        else:
            bare = plain(output[start:end], starts_line)
        return without_outer_punctuation(bare) if self.window else bare


class Cut(NamedTuple):
    units: list[Unit]
    skipped: list[Skipped]


def cut(record: Record, units: Units, skips: bool, ids: Container[str] = ()) -> Cut:
    """With `skips`, what claims nothing is set aside. `ids` are the names by which the output may cite a source."""
    output = Marked(record.output, markers_in(record.output, ids))
    if units.kind == "given":
        return Cut([_with_markers(unit, output) for unit in _given(record, units.field or "units")], [])
    if not record.output.strip():
        return Cut([], [])
    if units.kind == "window":
        spans = _windows(record.output, units.window_size, units.window_stride)
        return Cut([_unit(record, span)._replace(window=True, markers=output.within(*span)) for span in spans], [])
    whole = trimmed(record.output, 0, len(record.output))
    asked = "" if record.raw else record.input
    found = statements(output, asked, units.kind == "clause") or [Statement(*whole, record.output.strip())]
    if not skips:
        found = [part for statement in found for part in _unskipped(statement, output)]
    claims = [statement for statement in found if not statement.skip]
    skipped = [
        Skipped(record.id, own.start, own.end, output.text[own.start : own.end], own.skip) for own in found if own.skip
    ]
    if units.kind == "output" and claims:
        markers = tuple(sorted({marker for own in claims for marker in own.markers}, key=lambda marker: marker.start))
        question = claims[0].question if len(claims) == 1 else ""
        claims = [Statement(*whole, " ".join(own.claim for own in claims), markers, question)]
    return Cut([Unit(record, *own[:3], question=own.question, markers=own.markers) for own in claims], skipped)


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


def _windows(text: str, size: int, stride: int) -> list[TextSpan]:
    """The last window ends with the text, so that a stride leaves no word out."""
    spans = words(text) or [(0, len(text))]
    last = max(len(spans) - size, 0)
    return [(spans[first][0], spans[first : first + size][-1][1]) for first in sorted({*range(0, last, stride), last})]


def _given(record: Record, field: str) -> list[Unit]:
    items = record.row.read(field, as_list, "name the field that holds the units as `units.field`")
    if len(items) == 2 and all(isinstance(item, int) for item in items):
        items = [items]
    found: list[Unit] = []
    for number, item in enumerate(items, 1):
        try:
            found.append(_given_unit(record, item, after=found[-1].end if found else 0))
        except ValueError as error:
            help = 'a unit is a text, [start, end] or {"start": …, "end": …}, in code points of the output'
            raise RunError(record.row.place, f"item {number} of `{field}` {error}", help) from None
    return found


def _given_unit(record: Record, item: Any, after: int) -> Unit:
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
        unit = _located(record, as_text(item).strip(), after)
    return unit._replace(claim=as_text(claim), claim_given=True) if claim else unit


def _located(record: Record, text: str, after: int) -> Unit:
    """A text that the output does not hold is placed at the sentence that shares most words with it."""
    output = record.output
    for start in (output.find(text, after), output.find(text)):
        if start >= 0:
            return _unit(record, (start, start + len(text)))
    own = set(text.casefold().split())
    candidates = sentences(output) or [(0, len(output))]
    span = max(candidates, key=lambda span: len(own & set(output[span[0] : span[1]].casefold().split())))
    return Unit(record, *span, plain(text) or text, reworded=True)
