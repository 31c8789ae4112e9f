"""The Markdown rules that the sentence splitter and the block parser share: fenced code and list items.

They differ from CommonMark on purpose. Code is never checked against sources, so a fence that is not closed, or that
surrounds prose, must not hide the claims after it.
"""

import re
from collections.abc import Iterator

BULLET = r"(?:(?:[-*+•⁃◦]|\d{1,3}[.)])[ \t]|(?:\d{1,3}|[一二三四五六七八九十])、|\d{1,3}\.(?=[\u4e00-\u9fff]))"
"""A pattern for the bullet or number that starts a list item."""

_FENCE = re.compile(r"^[ \t]*+(?P<mark>`{3,}+|~{3,}+)[ \t]*+(?P<info>(?:[ \t]*+[^`\s]++)*+)[^\S\n]*+$", re.MULTILINE)
_TEXT_LANGUAGES = ("", "text", "txt", "plain", "plaintext")
_MARKDOWN = ("markdown", "md")
# A line that starts with a capital, ends with a full stop and has none of the symbols of code.
_PROSE_LINE = re.compile(
    r"^[ \t]*+(?:[-*] |\d+\. )?(?=.*(?:[^\W\d_] \w|。))[^\W\d_a-z][^=;{}<>\n]*[\w%)\]\"”][.!。]"
    r"(?: ?\[[\d, ]+\])*+[ \t\r]*+$",
    re.MULTILINE,
)


def code_spans(text: str) -> list[tuple[int, int]]:
    """Return the span of each fenced code block, and of each fence line that encloses no code."""
    return list(_code_spans(text)) if "```" in text or "~~~" in text else []


def _code_spans(text: str) -> Iterator[tuple[int, int]]:
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif not fence["mark"].startswith(opening["mark"]):
            continue
        elif fence["info"]:
            # Only an opening fence names a language, so the one before it was never closed.
            yield _fence_span(opening)
            opening = fence
        elif _contains_prose(opening["info"], text[opening.end() : fence.start()]):
            yield from (_fence_span(opening), _fence_span(fence))
            opening = None
        else:
            yield opening.start("mark"), fence.end("mark")
            opening = None
    if opening:
        yield _fence_span(opening)


def _fence_span(fence: re.Match[str]) -> tuple[int, int]:
    """Return the span of the fence and its language. Several words after a fence may be a claim, and are left out."""
    return fence.start("mark"), fence.end("info" if len(fence["info"].split()) == 1 else "mark")


def _contains_prose(info: str, content: str) -> bool:
    language = info.lower()
    return language in _MARKDOWN or (language in _TEXT_LANGUAGES and bool(_PROSE_LINE.search(content)))


def starts_item(bullet: str, line_before: str, in_list: bool) -> bool:
    """Return whether the bullet starts a list item. In hard-wrapped prose, "12." may instead end a sentence."""
    number = bullet.strip(".)、 \t")
    return in_list or not number.isdecimal() or number == "1" or not line_before.rstrip()[-1:].islower()
