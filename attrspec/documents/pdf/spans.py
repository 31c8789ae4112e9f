"""Joins a page's runs into spans. A span is a line, or the part of a line between two wide gaps."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from attrspec.text.citation_markers import SUPERSCRIPTS
from attrspec.text.typography import END, GAP, LOWERED, RAISED, resolve_marks, superscript

REMOVED = "\0"
"""Takes the place of a character that is left out, so that the others keep their indexes."""
WIDE_GAP = 0.8
"""In font sizes, as are the other distances of this package. A gap this wide may separate columns or cells."""

_MAX_SCRIPT_CHARACTERS, _MAX_MARK_CHARACTERS = 20, 4
_NOTE_SIZE = 0.93
"""The largest font size of a footnote, relative to the text that refers to it."""
_SPACE_IN_DOTS = re.compile(r"(?<=\.) (?=\.)")
_RAISED_DIGIT = re.compile(f"[{SUPERSCRIPTS}]")
_RAISED_TEXT = re.compile(f"{RAISED}[^{END}]*{END}|[{SUPERSCRIPTS}]+")
_LABEL = re.compile(rf"[{SUPERSCRIPTS}]+|\d+(?=\.? |\.$)")
_POSSIBLE_MARK = re.compile(
    rf"(?: |(?<=[^\W\d{SUPERSCRIPTS}]{{3}})|(?<=[a-z][a-z)])(?![²³](?![{SUPERSCRIPTS}])))[{SUPERSCRIPTS}]++(?!\w)"
)
"""A raised number after a space or a word. After two letters or a bracket, a 2 or a 3 is more likely a power."""
_LETTER = re.compile(r"[^\W\d_]")
_REPLACEMENTS = {
    **dict(zip("ﬀﬁﬂﬃﬄﬅﬆˆ˜", ["ff", "fi", "fl", "ffi", "ffl", "st", "st", "^", "~"], strict=True)),
    # TeX's bitmap fonts have their ligatures at these codes, in the encodings OT1 and T1.
    **dict(zip("\x0b\x0c\x0e\x0f", ["ff", "fi", "ffi", "ffl"], strict=True)),
    **dict(zip("\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"], strict=True)),
    REMOVED: "",
}
_REPLACED = re.compile("[\0\x0b\x0c\x0e-\x1f\ufb00-\ufb06ˆ˜]")


@dataclass(slots=True, eq=False)
class Span:
    """Text on one baseline with no wide gap. The shortest ones, before they are joined, are called runs."""

    text: str
    left: float
    right: float
    baseline: float
    """It grows downward."""
    size: float
    """The font size of its longest run."""
    is_bold: bool
    is_monospaced: bool
    starts_as_code: bool
    ends_as_code: bool
    """Whether its last character is monospaced."""
    is_aside: bool
    """Whether it is outside the flow of the text, as a running header or a watermark is."""
    page: int
    order: int = 0
    """Its position in the order in which the page is drawn."""


def join_runs(runs: Iterable[Span]) -> list[Span]:
    """Return the spans in the order of drawing."""
    spans: list[Span] = []
    longest = 0
    for run in runs:
        if spans and _continues(spans[-1], run):
            longest = _extend(spans[-1], run, longest)
        else:
            run.order, longest = len(spans), len(run.text)
            spans.append(run)
    unclean = []
    for span in spans:
        text = span.text.strip(" \r\n")
        # TeX spaces out the dots of an ellipsis.
        span.text = text = _SPACE_IN_DOTS.sub("", text) if ". . ." in text else text
        if not (text.isascii() and text.isprintable()) or "  " in text:
            unclean.append(span)
    _remove_sole_marks(unclean)
    for span in unclean:
        span.text = _cleaned(span.text)
    _remove_footnote_marks(spans)
    return [span for span in spans if span.text]


def _remove_sole_marks(spans: Sequence[Span]) -> None:
    """Remove each raised number that is the page's only match for a footnote, even if it looks like the power `140³`.

    A footnote starts with its raised number, and is below the mark and in smaller type.
    """
    raised = [
        (span, match[0], unicodedata.normalize("NFKC", match[0]).strip(RAISED + END))
        for span in spans
        for match in _RAISED_TEXT.finditer(span.text)
    ]
    for note, start, label in raised:
        if label.isdecimal() and note.text.startswith(start):
            matches = [other for other in raised if other[0] is not note and label in re.findall(r"\d+", other[2])]
            for span, mark, number in matches if len(matches) == 1 else ():
                if number == label and span.baseline < note.baseline and note.size < _NOTE_SIZE * span.size:
                    span.text = re.sub(f"(?<![{SUPERSCRIPTS}]){mark}(?![{SUPERSCRIPTS}])", GAP, span.text)


def _remove_footnote_marks(spans: Sequence[Span]) -> None:
    """Remove the raised numbers that start one of the page's footnotes, where they cannot be exponents."""
    for span in spans:
        if not span.text.isascii() and _RAISED_DIGIT.search(span.text, 1):
            notes = (note for note in spans if note.size < _NOTE_SIZE * span.size or _RAISED_DIGIT.match(note.text))
            labels = {
                superscript(label[0]) if label[0].isascii() else label[0]
                for note in notes
                if (label := _LABEL.match(note.text))
            }
            for mark in reversed(list(_POSSIBLE_MARK.finditer(span.text))):
                if mark[0].lstrip() in labels:
                    span.text = span.text[: mark.start()] + span.text[mark.end() :]


def _cleaned(text: str) -> str:
    """Return the text with single spaces, and its ligatures, surrogate pairs and superscripts resolved."""
    text = _REPLACED.sub(lambda match: _REPLACEMENTS.get(match[0], "\ufffd"), text)
    return " ".join(resolve_marks(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")).split())


def _continues(span: Span, run: Span) -> bool:
    if span.is_aside or run.is_aside:
        return span.is_aside and run.is_aside
    size = max(span.size, run.size)
    is_near = run.left - span.right < WIDE_GAP * size and span.left - run.right < WIDE_GAP * size
    return is_near and (abs(run.baseline - span.baseline) < 0.6 * size or _is_drop_cap(span, run))


def _is_drop_cap(span: Span, run: Span) -> bool:
    return span.size > 2 * run.size and len(span.text.strip()) == 1 and 0 <= span.baseline - run.baseline < span.size


def _extend(span: Span, run: Span, longest: int) -> int:
    """Append the run to the span, and return the length of the span's longest run that is on its baseline."""
    text, rise, is_smaller = run.text, span.baseline - run.baseline, run.size < 0.9 * span.size
    # PDFium takes a step up or down for a new line.
    if text[0] == "\r" and run.left - span.right < 0.15 * span.size:
        text = text.lstrip(" \r\n")
    span.left, span.right = min(span.left, run.left), max(span.right, run.right)
    is_raised = rise > 0.2 * span.size and (is_smaller or not text[0].isspace())
    is_lowered = rise < -0.05 * span.size and is_smaller and not text[0].isspace()
    if _is_drop_cap(span, run):
        text, longest = text.lstrip(), 0
    elif (is_raised or is_lowered) and len(text) <= _MAX_SCRIPT_CHARACTERS and any(map(str.isalnum, span.text)):
        span.text += _marked(text, RAISED if is_raised else LOWERED)
        return longest
    elif rise < -0.2 * run.size and span.size < 0.9 * run.size and len(span.text.strip()) <= _MAX_MARK_CHARACTERS:
        # The line starts with a footnote's mark.
        span.text, span.is_bold, span.is_monospaced, longest = _marked(span.text, RAISED), True, True, 0
    span.text += text
    span.is_bold &= run.is_bold or not _LETTER.search(text)
    span.is_monospaced &= run.is_monospaced
    span.ends_as_code = run.ends_as_code
    if len(text) > longest:
        span.baseline, span.size = run.baseline, run.size
    return max(longest, len(text))


def _marked(text: str, mark: str) -> str:
    return f"{' ' if text[0].isspace() else ''}{mark}{text.strip()}{END}"


def add_drawn_bullets(spans: Sequence[Span], dots: Sequence[Sequence[float]]) -> None:
    """Start a span with a bullet if a dot is drawn just before it, as browsers print a list."""
    for left, top, right, bottom in dots[: len(spans)]:
        for span in spans:
            if 0 < span.baseline - (top + bottom) / 2 < 0.6 * span.size and 0 < span.left - right < 1.5 * span.size:
                span.text, span.left = f"• {span.text}", left


def rows_of(spans: Iterable[Span]) -> list[list[Span]]:
    """Group the spans that are side by side, from the top down. Each row is sorted from left to right."""
    rows: list[list[Span]] = []
    for span in sorted(spans, key=attrgetter("baseline")):
        if rows and span.baseline - rows[-1][0].baseline < 0.7 * min(span.size, rows[-1][0].size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=attrgetter("left")) if len(row) > 1 else row for row in rows]


def joined(spans: Sequence[Span]) -> Span:
    """Return one span with the text of several, which are on one line."""
    if len(spans) == 1:
        return spans[0]
    longest = max(spans, key=lambda span: (not span.is_monospaced, len(span.text)))
    return Span(
        text=" ".join(span.text for span in spans),
        left=min(span.left for span in spans),
        right=max(span.right for span in spans),
        baseline=longest.baseline,
        size=longest.size,
        is_bold=all(span.is_bold for span in spans),
        is_monospaced=all(span.is_monospaced for span in spans),
        starts_as_code=spans[0].starts_as_code,
        ends_as_code=spans[-1].ends_as_code,
        page=longest.page,
        order=min(span.order for span in spans),
        is_aside=longest.is_aside,
    )
