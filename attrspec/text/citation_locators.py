"""How a citation spells a file, and a place within it."""

import re
from typing import NamedTuple

ENDING = r"\.(?i:pdf|docx?|pptx?|xlsx?|html?|mdx?|txt|rst|csv|jsonl?)(?!\w|\.\w)"

_RANGE = r"\d{1,6}(?: ?[-–] ?\d{1,6})?"
_PAGES = (
    rf"(?i:(?:pp\.?|pages)[ :=]{{0,2}}{_RANGE}(?:(?:, ?| and ){_RANGE}){{0,20}}|(?:pg?\.?|page)[ :=]{{0,2}}{_RANGE})"
)
LOCATOR = rf"(?:{_PAGES}|(?i:sec(?:tion|\.)|§|ch(?:apter|\.)|slide|lines?|para(?:graph|\.)) ?\d[\d.–-]{{0,20}})"

_PLACE = re.compile(rf"(?:(?:^|[,:#] ?| (?:[-–|] )?){LOCATOR}| \({LOCATOR}\)){{1,4}}$")
_ANY_PAGES = re.compile(rf"(?<![\w/-]){_PAGES}(?!\w|{ENDING})")
_FILE = re.compile(rf"(?:(?!{ENDING})[^\n:*?\"<>|]){{1,250}}{ENDING}")


class Located(NamedTuple):
    name: str
    pages: tuple[range, ...]


def located(text: str) -> Located:
    """
    >>> located("User Guide.pdf, p. 3"), located("a.pdf#page=2").name, located("2, section 4").name
    (Located(name='User Guide.pdf', pages=(range(3, 4),)), 'a.pdf', '2')
    """
    place = _PLACE.search(text)
    return Located(text[: place.start()], pages_in(place[0])) if place else Located(text, ())


def pages_in(text: str) -> tuple[range, ...]:
    spans = (re.findall(r"\d+", own) for pages in _ANY_PAGES.findall(text) for own in re.findall(_RANGE, pages))
    return tuple(range(int(ends[0]), int(ends[-1]) + 1) for ends in spans)


def is_file(name: str) -> bool:
    """Whether it is the name or path of one document."""
    return bool(_FILE.fullmatch(name))
