"""Rewords a span of an output to stand alone."""

import re
from collections.abc import Sequence

from attrspec.claims.english.answers import joined
from attrspec.claims.english.requests import question_in
from attrspec.claims.markup import kept_spans
from attrspec.text.citation_markers import RAISED, Marker, markers_in

_DRESSED = re.compile(rf"[\[(【［*_`~<\\\n{RAISED}]|^\s*[-+•⁃◦#>\d一二三四五六七八九十]")
# What is left of "According to [1], …" and "[2] says that …" once the marker is gone.
_ORPHAN = re.compile(
    r"(?:(?:According to|Based on|As (?:stated|noted|shown|described|mentioned) (?:in|by)|Per|In),"
    r"|(?:also )?(?:says|states|notes|reports|shows|mentions|explains) that) (.)"
)
_DEEPEST_INDENT = 80


def plain(text: str, starts_line: bool = True) -> str:
    """The text on one line, without citation markers or Markdown."""
    return without(text, markers_in(text), starts_line) if _DRESSED.search(text) else " ".join(text.split())


def without(text: str, markers: Sequence[Marker], starts_line: bool = True) -> str:
    """The same, for a caller that knows the text's markers."""
    if markers or _DRESSED.search(text):
        text = "".join(text[start:end] for start, end in kept_spans(text, markers, starts_line))
    text = " ".join(text.split())
    orphan = _ORPHAN.match(text) if markers else None
    return orphan[1].upper() + text[orphan.end() :] if orphan else text


def is_line_start(text: str, position: int) -> bool:
    """Return whether at most indentation and block quote marks come before `position` in its line."""
    before = text[max(position - _DEEPEST_INDENT, 0) : position].rstrip(" \t>")
    return not before or before.endswith("\n")


def joined_to_question(answer: str, input: str) -> str:
    """A bare answer such as "3,475 km" or "Yes" put into its question. A full statement is returned as it is."""
    found = joined(answer, question_in(input))
    return found.claim if found else answer
