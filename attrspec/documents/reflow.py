"""Joins the lines of printed pages into running text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from attrspec.documents.hyphens import Hyphens
from attrspec.documents.pages import Pages

_STOP = re.compile(r"[.!?:。！？][\"'”’)\]]*(?:\[[^]]*\])*$")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})


class Line(NamedTuple):
    text: str
    page: int
    left: float
    bottom: float
    height: float
    """Of its font."""


def reflowed(pages: Sequence[Sequence[Line]]) -> tuple[str, Pages]:
    """A blank line ends a paragraph, and a word that a hyphen broke is whole."""
    hyphens = Hyphens("\n".join(line.text for page in pages for line in page).translate(_LIGATURES))
    parts: list[str] = []
    turns: list[tuple[int, int]] = []
    size = 0
    for paragraph in _paragraphs(pages):
        texts = [line.text.translate(_LIGATURES) for line in paragraph]
        for line, text, following in zip(paragraph, texts, [*texts[1:], None], strict=True):
            if not turns or turns[-1][1] != line.page:
                turns.append((size, line.page))
            parts.append(f"{text}\n\n" if following is None else hyphens.before(text, following))
            size += len(parts[-1])
    return "".join(parts).rstrip(), tuple(turns)


def _paragraphs(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """A running head or a page number that would cut a paragraph in two comes after it."""
    margins = _margins(pages)
    steps = (
        (above.bottom - below.bottom) / above.height
        for page in pages
        for above, below in pairwise(page)
        if above.height and _runs_on(above, below)
    )
    leading = median_low([step for step in steps if 0.5 < step < 3] or [1.3])
    paragraph: list[Line] = []
    held: list[list[Line]] = []
    for page in pages:
        for line in page:
            if line in margins:
                if not held or held[-1][-1].page != line.page or _starts_paragraph(held[-1][-1], line, leading):
                    held.append([])
                held[-1].append(line)
                continue
            if not paragraph or _starts_paragraph(paragraph[-1], line, leading):
                yield from filter(None, [paragraph, *held])
                paragraph, held = [], []
            paragraph.append(line)
    yield from filter(None, [paragraph, *held])


def _runs_on(above: Line, below: Line) -> bool:
    return below.text[0].islower() and not _STOP.search(above.text[-40:])


def _starts_paragraph(above: Line, line: Line, leading: float) -> bool:
    if _runs_on(above, line):
        return False
    stopped, height = bool(_STOP.search(above.text[-40:])), max(above.height, line.height)
    if line.page == above.page and abs(above.bottom - line.bottom) < 0.6 * height:
        return False
    if abs(above.height - line.height) > 0.2 * height:
        return True
    if line.page != above.page or line.bottom > above.bottom + height:
        return stopped
    indented = line.left > above.left + 0.8 * height
    return above.bottom - line.bottom > 1.25 * leading * height or (stopped and indented)


def _margins(pages: Sequence[Sequence[Line]]) -> set[Line]:
    """The top and bottom lines that are a page's number, or that other pages have at that height but for a number."""

    def form(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.bottom)

    upward = [sorted(page, key=lambda line: line.bottom) for page in pages]
    edges = {line for page in upward for side in (page, page[::-1]) for line in _set_apart(side)}
    counts = Counter(map(form, edges))
    often = max(2, min(len(pages) / 3, 5))
    return {line for line in edges if counts[form(line)] >= often or _PAGE_NUMBER.fullmatch(line.text)}


def _set_apart(inward: Sequence[Line]) -> Sequence[Line]:
    """The few lines at a page's edge that a gap parts from the rest, or the page's only line."""
    for count, (outer, inner) in enumerate(pairwise(inward[:4]), 1):
        if abs(outer.bottom - inner.bottom) > 1.6 * max(outer.height, inner.height):
            return inward[:count]
    return inward if len(inward) == 1 else ()
