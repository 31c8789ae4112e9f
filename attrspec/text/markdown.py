"""Finds the fenced code in a Markdown text. A fence that is never closed, or that surrounds prose, hides nothing."""

import re
from collections.abc import Iterator

BULLET = r"(?:(?:[-*+•⁃◦]|\d{1,3}[.)])[ \t]|(?:\d{1,3}|[一二三四五六七八九十])、|\d{1,3}\.(?=[\u4e00-\u9fff]))"
"""What starts a list item."""

_FENCE = re.compile(r"^[ \t]*+(?P<mark>`{3,}+|~{3,}+)[ \t]*+(?P<info>(?:[ \t]*+[^`\s]++)*+)[^\S\n]*+$", re.MULTILINE)
_TEXT_LANGUAGES = ("", "text", "txt", "plain", "plaintext")
_MARKDOWN = ("markdown", "md")
# A line that starts with a capital, ends with a stop and has none of the symbols of code.
_SENTENCE = re.compile(
    r"^[ \t]*+(?:[-*] |\d+\. )?(?=.*(?:[^\W\d_] \w|。))[^\W\d_a-z][^=;{}<>\n]*[\w%)\]\"”][.!。]"
    r"(?: ?\[[\d, ]+\])*+[ \t\r]*+$",
    re.MULTILINE,
)


def code_spans(text: str) -> list[tuple[int, int]]:
    """Return each block of code with its fences, and each fence line that has no code to go with it."""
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
            yield _line_alone(opening)
            opening = fence
        elif _is_prose(opening["info"], text[opening.end() : fence.start()]):
            yield from (_line_alone(opening), _line_alone(fence))
            opening = None
        else:
            yield opening.start("mark"), fence.end("mark")
            opening = None
    if opening:
        yield _line_alone(opening)


def _line_alone(fence: re.Match[str]) -> tuple[int, int]:
    """One word after a fence is a language, and more may be a sentence."""
    return fence.start("mark"), fence.end("info" if len(fence["info"].split()) == 1 else "mark")


def _is_prose(info: str, content: str) -> bool:
    language = info.lower()
    return language in _MARKDOWN or (language in _TEXT_LANGUAGES and bool(_SENTENCE.search(content)))


def starts_item(bullet: str, line_before: str, in_list: bool) -> bool:
    """In hard-wrapped prose, a line may start with the number that ends a sentence."""
    number = bullet.strip(".)、 \t")
    return in_list or not number.isdecimal() or number == "1" or not line_before.rstrip()[-1:].islower()
