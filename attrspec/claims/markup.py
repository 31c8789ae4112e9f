"""Takes Markdown and citation markers out of a text."""

import re
from collections.abc import Iterator, Sequence

import regex

from attrspec.text.citation_markers import Marker, marker_spans
from attrspec.text.numerals import COMPARES
from attrspec.text.segmentation import BULLET, TextSpan

_BLOCK_MARK = re.compile(rf"^[ \t]*(?:>[ \t]*)*(?:#{{1,6}}[ \t]+|{BULLET}[ \t]*(?:\[[ xX]\] )?)?", re.MULTILINE)
_COMPARISON = regex.compile(f">(?={COMPARES})", regex.MULTILINE)
_CODE = re.compile(r"(?<!`)(`{1,3})([^`]{1,2000})\1")
_INLINE = re.compile(
    r"(?P<opens>(?<![A-Za-z0-9*_\\])(?:\*{1,3}|_{1,3}|~~)(?=[^\s*_]))"
    r"|(?P<closes>(?<=[^\s*_\\])(?:\*{1,3}|_{1,3}|~~)(?![A-Za-z0-9*_]))"
    r"|(?P<power>(?<=\d)<sup>[-−]?\d{1,3}</sup>)"
    r"|</?(?:b|i|u|em|strong|sup|sub|code|mark|p|li|ul|ol)>|<br ?/?>(?= )|\\(?=[*_#|$\[\]])"
    r"|(?P<image>!\[(?P<alt>[^\[\]\n]{0,300})\]\([^()\s]{0,2000}\))"
)


def kept_spans(text: str, markers: Sequence[Marker], starts_line: bool = True) -> list[TextSpan]:
    """The spans that are left. `markers` count from the start of this text.

    Unless the text `starts_line`, a `>` or a number at its start is no block quote or list item.
    """
    spans, position = [], 0
    for start, end in sorted(_dressing(text, markers, starts_line)):
        if start > position:
            spans.append((position, start))
        position = max(position, end)
    return [*spans, (position, len(text))]


def _dressing(text: str, markers: Sequence[Marker], starts_line: bool) -> Iterator[TextSpan]:
    for block_mark in _BLOCK_MARK.finditer(text):
        if block_mark[0].strip() and (starts_line or block_mark.start()):
            start, end = block_mark.span()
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
            # Its partner may stand in another sentence.
            yield match.span()
        elif match["opens"] and not (mark == "_" and text[match.end()].isdigit()):
            opened[match[0]] = match.span()
