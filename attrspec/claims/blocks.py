"""Splits an output into blocks: paragraphs, list items, headings, code, table rows and lists of references.

A CommonMark parser would replace only a few of these rules. The others are about how models write, such as bold lines
as headings, and about never hiding a claim in a block that is skipped.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple, TypeAlias

from attrspec.claims.english.parsing import is_clause, is_statement
from attrspec.text.citation_markers import FILE_EXTENSION, SUPERSCRIPTS, VENDOR_MARKER, markers_in
from attrspec.text.markdown import BULLET, code_spans, starts_item
from attrspec.text.reasoning import blanked
from attrspec.text.segmentation import TextSpan, trimmed

BlockKind: TypeAlias = Literal["paragraph", "item", "heading", "code", "table header", "row", "references"]

_LINE = re.compile(r"[^\n]*\n?")
_HEADING = re.compile(r"#{1,6}[ \t]")
_BOLD_LINE = re.compile(r"(\*\*|__)(?!(?:yes|no)\b)([^*_]{1,100})(?<![.!。！])\1[:：]?", re.IGNORECASE)
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_SEPARATOR_LINE = re.compile(r"[-=*_|:>\s]*")
_ITEM = re.compile(BULLET)
_LABELLED = re.compile(r"\*\*[^*]{1,60}(?:[:：]\*\*|\*\*[:：])|[A-Z][\w ]{0,24}: ")
_LIKE_CODE = re.compile(r"[=;{}]|\w\(|^(?:import|def|return|pip|npm|sudo|\$) ")
_LIKE_PROSE = re.compile(r"[A-Z][a-z]*(?:,? [a-z]+){2}\b(?![(_.]\w)")
_CELL_EDGE = re.compile(r"`[^`]{0,200}`|\\\||(\|)")

_REFERENCES_TITLE = re.compile(
    r"[#*_ ]{0,10}(?:(?P<plain>references?|bibliography|citations?|works cited|footnotes|参考文献|参考资料|références"
    r"|referencias|literatur)|sources?(?: used| cited)?|further reading|links|quellen?|fuentes|(?:资料|参考)?来源)"
    r"[*_]{0,2}(?:[:：][*_]{0,2}|$)",
    re.IGNORECASE,
)
_ENTRY_MARK = re.compile(
    rf"(?:[-*] )?(?:\\?[\[【](?!cite_start)\^?[\w .-]{{1,40}}\\?[\]】]|(?:[{SUPERSCRIPTS}]+|<sup>\[?\d+\]?</sup>)(?= ))"
    r"(?P<defines>:)?"
)
_BIBLIOGRAPHIC = re.compile(
    rf"https?://|www\.|doi[:.]|\w(?:{FILE_EXTENSION}|\.(?:com|org|gov|edu)\b)|\(\d{{4}}\)|et al\."
)
_NUMBERED_MARK = re.compile(r" ?\[\^?\d{1,6}\]")
_ENTRY_PARTS = re.compile(
    r'\. |[“"]|: | [-–—] |\]\(|\b(?:pp?|pages?|vol|section|chapter)\.? \d|^(?:Retrieved|Available) '
)
_ONLY_MARKS = re.compile(
    rf"(?:(?>\\?[\[【][^\[\]【】]{{1,40}}[\]】](?:\([^()\s]{{1,2000}}\))?|{VENDOR_MARKER})[ ,.]{{0,3}})+"
)


class Block(NamedTuple):
    kind: BlockKind
    start: int
    end: int
    indent: int = 0


class _Line(NamedTuple):
    text: str
    start: int
    end: int
    indent: int


def blocks(text: str) -> list[Block]:
    code = dict(code_spans(text))
    # Each span of code is blanked except for its first character, so that it counts as one line.
    lines = list(_lines(blanked(text, ((start + 1, end) for start, end in code.items()))))
    last = max((index for index, line in enumerate(lines) if line.text), default=0)
    result: list[Block] = []
    title = ""
    for index, line in enumerate(lines):
        before = lines[index - 1].text if index else ""
        after = lines[index + 1].text if index < last else ""
        previous = result[-1].kind if result else None
        if line.text and line.start in code:
            result.append(Block("code", line.start, code[line.start], line.indent))
            continue
        if _SEPARATOR_LINE.fullmatch(line.text):
            continue
        kind: BlockKind
        if previous in ("paragraph", "item") and _only_cites(line.text):
            kind, continues = previous, True
        elif _is_references_title(line.text, lines[index + 1 : index + 3]):
            kind, continues, title = "references", False, line.text
        elif _is_reference(line.text, title if previous == "references" else None, before):
            kind, continues = "references", previous == "references"
        else:
            title = ""
            kind, continues = _classify(line, before, after, previous, index == last)
        if not continues:
            result.append(Block(kind, line.start, line.end, line.indent))
        elif line.text:
            result[-1] = result[-1]._replace(end=line.end)
    # A header with no rows under it is the table's only content, so it is read as a row.
    return [
        block._replace(kind="row") if block.kind == "table header" and (not after or after.kind != "row") else block
        for block, after in zip_longest(result, result[1:])
    ]


def cells(text: str, row: Block) -> list[TextSpan]:
    """Return the span of each cell of a table row."""
    edges = [edge.start() for edge in _CELL_EDGE.finditer(text, row.start, row.end) if edge[1]]
    starts, ends = [row.start, *(edge + 1 for edge in edges)], [*edges, row.end]
    spans = list(zip(starts, ends, strict=True))
    if edges and edges[-1] == row.end - 1:
        spans.pop()
    return spans[1:] if text[row.start] == "|" else spans


def _lines(text: str) -> Iterator[_Line]:
    for match in _LINE.finditer(text):
        start, end = trimmed(text, *match.span())
        yield _Line(text[start:end], start, end, len(text[match.start() : start].expandtabs(4)))


def _classify(
    line: _Line, before: str, after: str, previous: BlockKind | None, is_last: bool
) -> tuple[BlockKind, bool]:
    """Return the line's kind of block, and whether it continues the previous block."""
    text = line.text
    may_continue = previous in ("paragraph", "item") and not _SEPARATOR_LINE.fullmatch(before)
    if _HEADING.match(text):
        return "heading", False
    if "|" in text and previous in ("table header", "row") and before:
        return "row", False
    if "|" in text and "-" in after and "|" in after and _SEPARATOR_LINE.fullmatch(after):
        return "table header", False
    if text.startswith("|"):
        return "row", False
    bullet = _ITEM.match(text)
    if bullet and starts_item(bullet[0], before, previous == "item"):
        return "item", False
    if line.indent >= 4 and previous not in (None, "item") and not may_continue and _is_code(text):
        return "code", previous == "code"
    bold = _BOLD_LINE.fullmatch(text)
    underlined = not may_continue and _UNDERLINE.fullmatch(after) and text[-1] not in ".!?。]"
    if (bold or underlined) and not is_last and not is_clause(bold[2] if bold else text):
        return "heading", False
    labelled = _LABELLED.match(text) and (text.startswith("*") or _LABELLED.match(before))
    # An unindented line continues an item only in the middle of a sentence.
    leaves_list = previous == "item" and not line.indent and not text[0].islower()
    if may_continue and previous and not labelled and not leaves_list:
        return previous, True
    return "paragraph", False


def _is_code(text: str) -> bool:
    return bool(_LIKE_CODE.search(text)) and not text.endswith((".", "!", "?")) and not _LIKE_PROSE.match(text)


def _is_one_sentence(text: str) -> bool:
    """Return whether the line is a sentence of prose. An entry of a bibliography has several parts, or is a title."""
    text = _NUMBERED_MARK.sub("", text[bullet.end() :] if (bullet := _ITEM.match(text)) else text).strip()
    words = text.split()
    is_lower_case = 2 * sum(word.islower() for word in words) > len(words) > 3
    return is_lower_case and text.endswith((".", "!")) and not _ENTRY_PARTS.search(text)


def _only_cites(text: str) -> bool:
    """Return whether the line is only a citation, such as "[1][2]" or "Source: a.pdf", for the sentence before it."""
    title = _REFERENCES_TITLE.match(text)
    rest = text[title.end() :].lstrip() if title else text
    if _ONLY_MARKS.fullmatch(rest):
        return True
    line = f"\n{text}"
    return bool(title) and [line[marker.start : marker.end] for marker in markers_in(line)] == [rest.removesuffix(".")]


def _is_references_title(text: str, following: Sequence[_Line]) -> bool:
    """Return whether the line starts a list of references. "Sources:" may also start a list of sources of iron."""
    title = _REFERENCES_TITLE.match(text)
    if not title:
        return False
    if rest := text[title.end() :].strip():
        return _is_source_name(rest) or _is_reference(rest, text, "")
    return _is_reference(next((line.text for line in following if line.text), ""), text, "")


def _is_source_name(text: str) -> bool:
    """Return whether the text could name a source, as "User manual, page 4" does."""
    return len(text.split()) <= (3 if text.endswith((".", "!")) else 8) and "。" not in text and not is_statement(text)


def _is_reference(text: str, title: str | None, before: str) -> bool:
    """Return whether the line is an entry of a list of references.

    `title` is the title of the list so far: None outside such a list, and empty in one that has no title.
    """
    mark = _ENTRY_MARK.match(text)
    if mark and mark["defines"] and (title is not None or "^" in mark[0] or _BIBLIOGRAPHIC.search(text)):
        return True
    if not (title or mark):
        return False
    # Only a numbered entry under a title may be a sentence, as a quoted passage is.
    if not (title and mark) and _is_one_sentence(text):
        return False
    if title:
        is_item = bool(_ITEM.match(text))
        title_match = _REFERENCES_TITLE.match(title)
        has_address = _BIBLIOGRAPHIC.search(text) and (is_item or not is_clause(text))
        if mark or has_address:
            return True
        if not (is_item and title_match):
            return False
        return bool(title_match["plain"]) or (title_match[0] == title and _is_source_name(text.partition(" ")[2]))
    if not mark or (before[-1:].islower() and title is None):
        return False
    rest = text[mark.end() :].strip()
    continues_sentence = rest[:1].islower() and not _BIBLIOGRAPHIC.search(rest.split()[0])
    if _ONLY_MARKS.fullmatch(text) or rest.startswith("(") or continues_sentence:
        return False
    is_fragment = bool(rest) and not rest.endswith((".", "。", "!"))
    return bool(_BIBLIOGRAPHIC.search(rest)) or (is_fragment and not is_clause(rest))
