"""The text that a person sees where Markdown, reST or a JSON string is stored, and where each part of it is stored.

The format of a source is not known, so one scanner reads all three. It leaves alone whatever may be a number, a unit
or code, such as `2*3*4`, `m²` and `[0, 1]`.
"""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from attrspec.text.citation_markers import SUPERSCRIPTS
from attrspec.text.markdown import code_spans
from attrspec.text.segmentation import TextSpan
from attrspec.text.typography import is_reference_mark, subscript, superscript

REST_COMMENT = r"\.\.(?= (?![_\[|]|[\w:+-]+ ?::)|\n[ \t]+\S)[^\n]*+(?:\n++[ \t]+\S[^\n]*+)*+"
"""A pattern for an unindented comment in reST, with the indented lines that continue it."""

_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_TARGET = r"\((?:[^()\n]|\([^()\n]{0,200}+\)){0,2000}+\)"
_INLINE_TAGS = "a abbr b big cite code em font i img ins kbd mark q samp small span strong sub sup tt u var"
_BLOCK_TAGS = (
    "blockquote br caption dd details div dl dt h[1-6] hr li ol p pre summary table tbody td tfoot th thead tr ul"
)
_ATTRIBUTES = r"(?:\s+[\w-]+=[^<>]{0,1000}+|\s*/)?"
_HIDES = r"(?:\shidden(?=[=>]|\s+[\w-]+=)|display: ?none|visibility: ?hidden|: ?line-through)"
# Finding a character that may start markup is much faster than trying every kind of markup at every position.
_MAY_START_MARKUP = re.compile(
    rf"[*_`~<\[\\&{SUPERSCRIPTS}\n:](?:(?<![\n:_])|(?<=\n)(?=[ \t]*>|\n\.\.)|(?<=:)(?=:\n|: \d)"
    r"|(?<![^\W_]_)(?<=_)|(?<=_)(?![^\W_]))"
)
_MARKUP = re.compile(
    rf"(?P<code>(?<!`)(?P<ticks>`{{1,3}}+)(?!`)(?P<content>{_IN_PARAGRAPH}{{1,1000}}?)(?<!`)(?P=ticks)(?!`)(?P<link>__?\b)?)"
    r"|(?P<emphasis>\*++|_++)"
    rf"|(?P<hidden>(?<!~)~~(?=[^\s~])(?:(?!~~){_IN_PARAGRAPH})++(?<=\S)~~(?!~)|<!--(?:(?!<!--)[\s\S])*?-->"
    rf"|<(?P<unseen>(?:del|s|strike)(?={_ATTRIBUTES}>)|\w++(?=[^<>]{{0,1000}}?{_HIDES}))[^<>]*+>"
    rf"(?:(?!<(?P=unseen)\b)[\s\S])*?</(?P=unseen)>|\n\n{REST_COMMENT})"
    r"|(?P<script><(?P<position>sup|sub)>(?P<digits>[-−+]?\d{1,4})</(?P=position)>)"
    rf"|(?P<inline_tag></?(?:{_INLINE_TAGS.replace(' ', '|')}){_ATTRIBUTES}>)"
    rf"|(?P<block_tag></?(?:{_BLOCK_TAGS.replace(' ', '|')}){_ATTRIBUTES}>)"
    r"|(?P<autolink><(?:https?://|mailto:)[^\s<>]{1,2000}+>)"
    rf"|(?P<footnote>\[\^[\w-]{{1,40}}\](?!:)|\[[#*\w-]{{1,40}}\]_\b|\[(?:citation needed|note \d+)\]"
    rf"|\[\[\d{{1,3}}\]\]{_TARGET}|(?<=[.,;])\[[a-z]\])"
    r"|(?P<numbers>\[[1-9]\d{0,2}(?:[,–-] ?[1-9]\d{0,2})*+\](?:\((?:#|https?:)[^()\s]{1,2000}\))?(?![(:]))"
    rf"|(?P<hyperlink>\[(?P<label>(?:[^\[\]]|\[[^\[\]]{{0,200}}+\]){{0,500}}+)\](?:{_TARGET}|\[[^\[\]\n]{{0,100}}+\]))"
    rf"|(?P<raised>[{SUPERSCRIPTS}]++(?:,[{SUPERSCRIPTS}]++)*+)"
    r"|(?P<entity>&(?:[a-zA-Z][a-zA-Z\d]{1,8}|#\d{1,6}|#[xX][\da-fA-F]{1,5});)"
    r"|(?P<json_escape>(?:\\u[\da-fA-F]{4})++|\\[nrt](?![a-z])|(?<=[.,!?])\\n|(?<=\\[nr])\\n)"
    r"""|(?P<escape>\\[*_`#|$\[\]<>~"'/.!+&-]|\\(?=\n)|(?<=[^\s:\\])\\ |\\ (?=[:`*]|https?:))"""
    r"|(?P<quote>\n[ \t]*+(?:>[ \t]?)++)"
    r"|(?P<version>:: (?P<number>\d[\w.]*+))"
    r"|(?P<colons>::(?=\n[ \t]*\n))"
)
_ROLE = re.compile(r"(?<![\w:]):(?:[\w-]+:)?([\w-]+):\Z")
_TITLED_TARGET = re.compile(r"\s+<[^<>]+>\Z")
_ROLE_PREFIXES = {"pep": "PEP ", "rfc": "RFC "}
_LITERAL_ROLES = ("file", "samp", "code", "literal", "math", "command", "kbd")
_VERSION_NOTES = {"versionadded": "Added in", "versionchanged": "Changed in", "deprecated": "Deprecated since"}
_SCRIPTS = {"sup": superscript, "sub": subscript}
# What a number in brackets follows if it is an index, a list or an interval.
_BEFORE_VALUE = re.compile(
    r"(?:^|\n|[:=(\[]|\b(?:is|are|be|of|in|to|or|and|range|interval|returns?))[ \t]*\Z|\b\w\w?\Z|_\w*\Z"
)
_LOOKBEHIND = 40
_MAX_EMPHASIS = 2000
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: str = ""
    is_hidden: bool = False
    """Whether it removes words, as with a comment or struck-out text, and not only marks."""


def visible_text(text: str) -> str:
    """Return a block's text without its inline markup, struck-out text, comments and reference marks.

    >>> visible_text("Keep **30 m²** for ~~ten~~ [five days](https://example.com) [1].")
    'Keep 30 m² for five days.'
    """
    return VisibleText(text).text if may_have_markup(text) else text


def may_have_markup(text: str) -> bool:
    return bool(_MAY_START_MARKUP.search(text)) or text.startswith("..")


class Edits(NamedTuple):
    """The edits that turn a stored text into the visible one, as columns. They are in order and do not overlap."""

    starts: Sequence[int] = ()
    ends: Sequence[int] = ()
    replacements: Sequence[str] = ()
    is_hidden: Sequence[bool] = ()


def markup_edits(stored: str) -> Edits:
    edits, position = [], 0
    for edit in sorted(_all_edits(stored)):
        if edit.end > position:
            edits.append(edit if edit.start >= position else edit._replace(start=position))
            position = edit.end
    return Edits(*zip(*edits, strict=True))


class VisibleText:
    """The visible form of a stored text, as `text`, with the map between the two."""

    def __init__(self, stored: str, edits: Edits | None = None) -> None:
        """`edits` are the text's `markup_edits`, if they are already known."""
        self._edits = starts, ends, replacements, _ = edits or markup_edits(stored)
        parts = [""] * (2 * len(starts) + 1)
        parts[::2] = [stored[start:end] for start, end in zip((0, *ends), (*starts, None), strict=True)]
        parts[1::2] = replacements
        self.text = "".join(parts)
        self._visible_starts = list(accumulate(map(len, parts)))[:-1:2]

    def stored_span(self, start: int, end: int) -> TextSpan:
        """Return the span of the stored text that a span of the visible text comes from."""
        return self._origin(start)[0], self._origin(end - 1)[1]

    def is_hidden(self, start: int, end: int) -> bool:
        """Return whether a span of the stored text is inside a comment or struck-out text, without its marks."""
        starts, ends, _, is_hidden = self._edits
        index = bisect_right(starts, start) - 1
        return index >= 0 and is_hidden[index] and starts[index] + 1 < start and end <= ends[index]

    def _origin(self, position: int) -> TextSpan:
        index = bisect_right(self._visible_starts, position) - 1
        if index < 0:
            return position, position + 1
        starts, ends, replacements, _ = self._edits
        beyond = position - self._visible_starts[index] - len(replacements[index])
        return (starts[index], ends[index]) if beyond < 0 else (ends[index] + beyond, ends[index] + beyond + 1)


def _all_edits(text: str) -> Iterator[_Edit]:
    position = 0
    if text.startswith("..") and (comment := re.match(REST_COMMENT, text)):
        position = comment.end()
        yield _Edit(0, position, "", True)
    for start, end in code_spans(text):
        # In reST, a line of tildes underlines a heading.
        if start >= position and not (text[start] == "~" and text[max(start - 2, 0) : start].strip()):
            yield from _edits(text, position, start)
            position = end
    yield from _edits(text, position, len(text))


def _edits(text: str, position: int, end: int) -> Iterator[_Edit]:
    """Yield the edits for this span of the text, in no order."""
    openers: list[TextSpan] = []
    while candidate := _MAY_START_MARKUP.search(text, position, end):
        match = _MARKUP.match(text, candidate.start(), end)
        position = (match or candidate).end()
        if match and match.lastgroup == "emphasis":
            yield from _emphasis(text, *match.span(), openers)
        elif match:
            yield from _edits_of(match)


def _edits_of(match: re.Match[str]) -> Iterator[_Edit]:
    text, (start, end) = match.string, match.span()
    before = text[max(start - _LOOKBEHIND, 0) : start]
    match match.lastgroup:
        case "code":
            yield from _code(match, before)
        case "hidden":
            yield _removal(text, start, end)._replace(is_hidden=True)
        case "footnote":
            yield _removal(text, start, end)
        case "numbers" if not _BEFORE_VALUE.search(before) or before[-2:].isdigit():
            yield _removal(text, start, end)
        case "raised" if is_reference_mark(match[0], before):
            yield _Edit(start, end)
        case "script":
            is_mark = match["position"] == "sup" and is_reference_mark(match["digits"], before)
            yield _Edit(start, end, "" if is_mark else _SCRIPTS[match["position"]](match["digits"]))
        case "inline_tag":
            yield _Edit(start, end)
        case "block_tag":
            yield _Edit(start, end, " ")
        case "autolink":
            yield from (_Edit(start, start + 1), _Edit(end - 1, end))
        case "hyperlink" if not (before[-1:].isascii() and before[-1:].isalnum()):
            yield from (_Edit(start - before.endswith("!"), start + 1), _Edit(match.end("label"), end))
            yield from _edits(text, *match.span("label"))
        case "entity":
            yield _Edit(start, end, html.unescape(match[0]))
        case "json_escape":
            yield _Edit(start, end, json.loads(f'"{match[0]}"').encode(errors="replace").decode())
        case "escape":
            yield _Edit(start, end if match[0] == "\\ " else start + 1)
        # At the start of a line, `> 5` may be a comparison.
        case "quote" if not re.match(r"[-−=$€£.]?\d|=", text[end : end + 2]) or _line_before(text, start).startswith(
            ">"
        ):
            yield _Edit(start + 1, end)
        case "version" if (directive := before.rpartition(".. ")[2]) in _VERSION_NOTES:
            yield _Edit(start - len(f".. {directive}"), end, f"{_VERSION_NOTES[directive]} version {match['number']}:")
        case "colons":
            yield _Edit(start - 1, end) if before[-1:].isspace() else _Edit(start, start + 1)


def _line_before(text: str, newline: int) -> str:
    return text[text.rfind("\n", 0, newline) + 1 : newline].lstrip()


def _removal(text: str, start: int, end: int) -> _Edit:
    """Remove a span, and the space before it if no word follows."""
    return _Edit(start - (text[start - 1 : start] == " " and text[end : end + 1] in " \n.,;:!?)"), end)


def _code(match: re.Match[str], before: str) -> Iterator[_Edit]:
    """Yield the edits for a code span, or for a role or a link of reST."""
    start, (content_start, content_end), content = match.start(), match.span("content"), match["content"]
    role = _ROLE.search(before) if before.endswith(":") else None
    name = role[1].lower() if role else ""
    start -= len(role[0]) if role else 0
    if name in _SCRIPTS and content.lstrip("-−").isdecimal():
        yield _Edit(start, match.end(), _SCRIPTS[name](content))
        return
    if (role or match["link"]) and (target := _TITLED_TARGET.search(content)):
        content_end, name = content_start + target.start(), ""
    elif role and content[0] in "~!." and name not in _LITERAL_ROLES:
        content_start += max(content.rfind(".") if content[0] == "~" else 0, 0) + 1
    yield from (_Edit(start, content_start, _ROLE_PREFIXES.get(name, "")), _Edit(content_end, match.end()))


def _emphasis(text: str, start: int, end: int, openers: list[TextSpan]) -> Iterator[_Edit]:
    """Pair a run of `*` or `_` with the runs that it closes, or else add it to the `openers`."""
    before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
    can_close = not before.isspace() and not (after.isascii() and after.isalnum())
    while can_close and start < end and openers and text[openers[-1][0]] == text[start]:
        opener_start, opener_end = openers.pop()
        if start - opener_end > _MAX_EMPHASIS or _BLANK_LINE.search(text, opener_end, start):
            openers.clear()
        else:
            width = min(end - start, opener_end - opener_start)
            yield from (_Edit(opener_end - width, opener_end), _Edit(start, start + width))
            start += width
            if opener_end - width > opener_start:
                openers.append((opener_start, opener_end - width))
    if 0 < end - start <= 3 and not after.isspace() and not (before.isascii() and before.isalnum()):
        openers.append((start, end))
