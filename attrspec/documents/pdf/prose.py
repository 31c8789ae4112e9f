"""Tests of how a line starts and ends, which tell running text from headings, list items and table cells."""

import re
from collections.abc import Sequence
from itertools import pairwise

from attrspec.documents.pdf.spans import Span
from attrspec.text.citation_markers import SUPERSCRIPTS

BULLETS = "•◦▪▫■□●○‣⁃∙·►▶➢➤✓❖\ue000-\uf8ff"
LIST_MARKER = re.compile(rf"(?P<bullet>[{BULLETS}]|[-–*∗](?= |$))|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{2,4}})[.)](?= |$)")
_STOP = re.compile(rf"[.!?:。！？][\"'”’)\]]*(?:\[[^]]*\]|[ ,]?[{SUPERSCRIPTS}*†‡])*$")
_LEADER = re.compile(r"\.{5} ?\S+$")
_MIN_LINE_CHARACTERS = 20


def ends_sentence(text: str) -> bool:
    return not text[-1].isalpha() and bool(_STOP.search(text[-20:]))


def ends_entry(text: str) -> bool:
    """Return whether the line ends with a row of dots and a value, as in a table of contents or a price list."""
    return "....." in text and bool(_LEADER.search(text[-20:]))


def runs_on(above: Span, below: Span) -> bool:
    """Return whether the second line starts in the middle of a sentence."""
    return below.text[0].islower() and not ends_sentence(above.text)


def count_wraps(lines: Sequence[Span]) -> int:
    """Return how many of these lines, in this order, are long and run on into the next."""
    return sum(
        len(above.text) >= _MIN_LINE_CHARACTERS
        and 0.7 * above.size < below.baseline - above.baseline < 3 * above.size
        and not (below.text[0].isupper() or below.text[0].isdigit() or ends_sentence(above.text))
        for above, below in pairwise(lines)
    )


def is_prose(lines: Sequence[Span]) -> bool:
    return 4 * count_wraps(lines) >= max(len(lines) - 1, 1)
