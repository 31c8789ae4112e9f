"""Removes Markdown and citation markers from a span of an output."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import regex

from attrspec.claims.answers import question_in, short_answer, yes_or_no
from attrspec.text.citation_markers import SUPERSCRIPTS, Marker, marker_spans, markers_in
from attrspec.text.markdown import BULLET
from attrspec.text.number_boundaries import AFTER_GREATER_THAN
from attrspec.text.segmentation import TextSpan

# One pattern with these alternatives would be three times slower.
_MARKUP_CHARACTER = re.compile(rf"[\[(【［*_`~<\\\n{SUPERSCRIPTS}]")
_MARKUP_AT_START = re.compile(r"\s*[-+•⁃◦#>\d一二三四五六七八九十]")
_OPENAI_MARKER = re.compile("cite.?turn")
# What is left of "According to [1], …" and "[2] says that …" once the marker is gone.
_DANGLING_ATTRIBUTION = re.compile(
    r"(?:(?:According to|Based on|As (?:stated|noted|shown|described|mentioned) (?:in|by)|Per|In),"
    r"|(?:also )?(?:says|states|notes|reports|shows|mentions|explains) that) (.)"
)
_DEEPEST_INDENT = 80

# A search for a line break is much faster than one for `^`.
_BLOCK_MARK = re.compile(rf"\n[ \t]*(?:>[ \t]*)*(?:#{{1,6}}[ \t]+|{BULLET}[ \t]*(?:\[[ xX]\] )?)?")
_COMPARISON = regex.compile(f">(?={AFTER_GREATER_THAN})", regex.MULTILINE)
_MAY_HAVE_INLINE = re.compile(r"[`*_~<\\!]")
_CODE = re.compile(r"(?<!`)(`{1,3})([^`]{1,2000})\1")
_INLINE = re.compile(
    r"(?P<opens>(?<![A-Za-z0-9*_\\])(?:\*{1,3}|_{1,3}|~~)(?=[^\s*_]))"
    r"|(?P<closes>(?<=[^\s*_\\])(?:\*{1,3}|_{1,3}|~~)(?![A-Za-z0-9*_]))"
    r"|(?P<power>(?<=\d)<sup>[-−]?\d{1,3}</sup>)"
    r"|</?(?:b|i|u|em|strong|sup|sub|code|mark|p|li|ul|ol)>|<br ?/?>(?= )|\\(?=[*_#|$\[\]])"
    r"|(?P<image>!\[(?P<alt>[^\[\]\n]{0,300})\]\([^()\s]{0,2000}\))"
)


class MarkedText:
    """A text with its citation markers."""

    def __init__(self, text: str, markers: Sequence[Marker]) -> None:
        self.text, self.markers = text, markers
        self._starts = [marker.start for marker in markers]

    def within(self, start: int, end: int) -> tuple[Marker, ...]:
        """Return the markers that start in this span."""
        return tuple(self.markers[bisect_left(self._starts, start) : bisect_left(self._starts, end)])

    def part(self, start: int, end: int) -> tuple[str, list[Marker]]:
        """Return the span's text and its markers, with offsets relative to the span."""
        markers = [
            Marker(marker.start - start, marker.end - start, marker.labels, marker.words)
            for marker in self.within(start, end)
            if marker.end <= end
        ]
        return self.text[start:end], markers

    def plain(self, start: int, end: int) -> str:
        """Return the span on one line, without citation markers or Markdown."""
        text, markers = self.part(start, end)
        # A list may run within a line, but a block quote cannot: a `>` there, as in a table's cell, is a comparison.
        is_comparison = ">" in text and text.lstrip().startswith(">") and not is_line_start(self.text, start)
        return strip_markup(text, markers, starts_line=not is_comparison)


def plain_text(text: str, starts_line: bool = True) -> str:
    """Return the text on one line, without citation markers or Markdown."""
    if _may_have_markup(text):
        return strip_markup(text, markers_in(text), starts_line)
    return " ".join(text.split())


def strip_markup(text: str, markers: Sequence[Marker], starts_line: bool = True) -> str:
    """Return the text on one line, without Markdown or these citation markers."""
    if markers or _may_have_markup(text):
        text = "".join(text[start:end] for start, end in spans_without_markup(text, markers, starts_line))
    text = " ".join(text.split())
    dangling = _DANGLING_ATTRIBUTION.match(text) if markers else None
    return dangling[1].upper() + text[dangling.end() :] if dangling else text


def is_line_start(text: str, position: int) -> bool:
    """Return whether at most indentation and block quote marks come before `position` in its line."""
    before = text[max(position - _DEEPEST_INDENT, 0) : position].rstrip(" \t>")
    return not before or before.endswith("\n")


def joined_to_question(answer: str, input: str) -> str:
    """Return a short answer such as "3,475 km" or "Yes" with its question. Other answers are unchanged."""
    question = question_in(input)
    joined = yes_or_no(answer, question) or short_answer(answer, question)
    return joined.claim if joined else answer


def spans_without_markup(text: str, markers: Sequence[Marker], starts_line: bool = True) -> list[TextSpan]:
    """Return the spans that remain once Markdown and these citation markers are removed.

    Unless the text `starts_line`, a `>` or a number at its start is not a block quote or a list item.
    """
    spans, position = [], 0
    for start, end in sorted(_markup_spans(text, markers, starts_line)):
        if start > position:
            spans.append((position, start))
        position = max(position, end)
    return [*spans, (position, len(text))]


def _may_have_markup(text: str) -> bool:
    marked = _MARKUP_CHARACTER.search(text) or _MARKUP_AT_START.match(text) or _OPENAI_MARKER.search(text)
    return bool(marked) or "##" in text


def _markup_spans(text: str, markers: Sequence[Marker], starts_line: bool) -> Iterator[TextSpan]:
    for block_mark in _BLOCK_MARK.finditer(f"\n{text}"):
        if block_mark[0].strip() and (starts_line or block_mark.start()):
            start, end = block_mark.start(), block_mark.end() - 1
            last_quote = text.rfind(">", start, end)
            yield start, last_quote if last_quote >= 0 and _COMPARISON.match(text, last_quote) else end
    for start, end in marker_spans(text, markers):
        # The space before a marker goes with it, unless that would join two words.
        while start and text[start - 1].isspace() and not text[end : end + 1].isalnum():
            start -= 1
        yield start, end
    for start, end, _, words in markers:
        if words:
            inner = text.index(words, start)
            yield from ((start, inner), (inner + len(words), end))
    if _MAY_HAVE_INLINE.search(text):
        yield from _inline_markup_spans(text)


def _inline_markup_spans(text: str) -> Iterator[TextSpan]:
    for code in _CODE.finditer(text):
        yield from ((code.start(), code.start(2)), (code.end(2), code.end()))
    opened: dict[str, TextSpan] = {}
    for match in _INLINE.finditer(_CODE.sub(lambda code: "·" * len(code[0]), text)):
        mark = match[0][0]
        if match["power"]:
            continue
        if match["image"]:
            yield from ((match.start(), match.start("alt")), (match.end("alt"), match.end()))
        elif not (match["opens"] or match["closes"]):
            yield match.span()
        elif partner := opened.pop(match[0], None):
            yield from (partner, match.span())
        elif match[0] in ("**", "***"):
            # Its partner may be in another sentence.
            yield match.span()
        elif match["opens"] and not (mark == "_" and text[match.end()].isdigit()):
            opened[match[0]] = match.span()
