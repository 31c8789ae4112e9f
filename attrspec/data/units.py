"""Cuts a record's output into the units that are attributed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import regex

from attrspec.data.claims import is_yes_or_no, joined_to_question, plain, question_in
from attrspec.data.records import Record
from attrspec.data.segments import TextSpan, sentences, trimmed, words
from attrspec.data.values import as_list, as_number, as_text, is_blank
from attrspec.errors import RunError
from attrspec.spec.model import Units

_EDGES = regex.compile(r"^[^\p{L}\p{N}]+|[^\p{L}\p{N}\p{M}]+$")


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
    """For a bare answer other than yes or no, the question that its claim joins it to."""

    @property
    def text(self) -> str:
        return self.record.output[self.start : self.end]

    @property
    def wordings(self) -> list[str]:
        """What a verbatim match looks for: the text, and then the text without what the model dressed it in."""
        if self.reworded:
            return [self.claim]
        bare = _EDGES.sub("", plain(self.text)) if self.window else plain(self.text)
        return list(dict.fromkeys(filter(None, (self.text, bare))))


def units_of(record: Record, units: Units) -> list[Unit]:
    output = record.output
    if units.kind == "given":
        return _given(record, units.field or "units")
    if not output.strip():
        return []
    if units.kind == "window":
        spans = _windows(output, units.window_size, units.window_stride)
        return [_unit(record, span)._replace(window=True) for span in spans]
    whole = trimmed(output, 0, len(output))
    spans = (sentences(output) if units.kind == "sentence" else []) or [whole]
    found = [_unit(record, span) for span in spans]
    if len(found) == 1 or is_yes_or_no(found[0].claim):
        answer, claim = found[0].claim, joined_to_question(found[0].claim, record.input)
        question = "" if claim == answer or is_yes_or_no(answer) else question_in(record.input)
        found[0] = found[0]._replace(claim=claim, question=question)
    return found


def _unit(record: Record, span: TextSpan) -> Unit:
    text = record.output[span[0] : span[1]]
    return Unit(record, *span, plain(text) or text)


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
    return unit._replace(claim=as_text(claim)) if claim else unit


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
