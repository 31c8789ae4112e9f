"""Finds the citation markers in an output, and reads what they say."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from attrspec.text.markdown import code_spans
from attrspec.text.reasoning import blanked

ENDING = r"\.(?i:pdf|docx?|pptx?|xlsx?|html?|mdx?|txt|rst|csv|jsonl?)(?!\w|\.\w)"

_RANGE = r"\d{1,6}(?: ?[-–] ?\d{1,6})?"
_PAGES = (
    rf"(?i:(?:pp\.?|pages)[ :=]{{0,2}}{_RANGE}(?:(?:, ?| and ){_RANGE}){{0,20}}|(?:pg?\.?|page)[ :=]{{0,2}}{_RANGE})"
)
LOCATOR = rf"(?:{_PAGES}|(?i:sec(?:tion|\.)|§|ch(?:apter|\.)|slide|lines?|para(?:graph|\.)) ?\d[\d.–-]{{0,20}})"

_PLACE = re.compile(rf"(?:(?:^|[,:#] ?| (?:[-–|] )?){LOCATOR}| \({LOCATOR}\)){{1,4}}$")
_ANY_PAGES = re.compile(rf"(?<![\w/-]){_PAGES}(?!\w|{ENDING})")
_FILE = re.compile(rf"(?:(?!{ENDING})[^\n:*?\"<>|]){{1,250}}{ENDING}")

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_KIND = r"(?:source|src|doc(?:ument)?|ref(?:erence)?|cit(?:e|ation)|passage|context|chunk|result|web|文档|来源|资料)s?"
_PREFIX = rf"(?:\^|#|{_KIND}[ _:#.-]{{0,3}})"
# Every repeat that could run far is bounded, so that a text full of open brackets is still read in one pass.
_CANDIDATE = re.compile(
    rf"(?=[`\[【［(\\<:{RAISED}])(?:"
    r"``[^\n]{1,500}?``|`[^`\n]*`"
    r"|(?:\[\[(?P<double>[^\[\]\n]{1,300})\]\]|\[(?P<body>[^\[\]\n]{1,300})\])"
    r"""(?:\((?P<url>(?:[^()\s]|\([^()\s]{0,200}\)){1,2000})(?: "[^"\n]{0,300}")?\))?"""
    r"|[【［](?P<wide>[^【】［］\n]{1,300})[】］]"
    r"|\((?P<round>(?i:source|doc|document|passage)s? ?\d[^()\[\n]{0,60})\)"
    # `(guide.pdf, p. 3)`, and `Source: guide.pdf` at the end of a line.
    rf"|\((?=(?i:sources?:)|[^()\n]{{1,200}}?(?:{ENDING}|, {LOCATOR}))(?P<aside>[^()\[`\n]{{1,300}})\)"
    rf"|(?<=Source):[*_]{{0,2}} (?P<after>[^\[`\n]{{1,250}}?{ENDING}[^\[`\n]{{0,80}}?)(?=\.?[ \t]*(?:\n|$))"
    r"|\\\[(?P<escaped>[^\s\[\]\\][^\[\]\\\n]{0,300})\\\]"
    rf"|(?P<raised><sup>\d[\d,–\- ]{{0,40}}</sup>|[{RAISED}](?:[,˒⁻]?[{RAISED}]){{0,20}}))"
)
_PARTS = re.compile(r"[,;，、；&]| and ")
_NUMBERED = re.compile(rf"({_PREFIX}?)(\d{{1,18}})(?: ?[-–—~] ?{_PREFIX}?(\d{{1,18}}))?\^?", re.IGNORECASE)
_NAMED = re.compile(rf"(?:\^|{_KIND} ?[:：] ?)(.+)", re.IGNORECASE)
_DAGGER = re.compile(r"(\d{1,18})(?::(\d{1,18}))?(?:†(.*))?")
_POINTS_TO = re.compile(r"(?P<source>sources?: ?)|(?:see(?: also)?|per|from|cf\.):? ", re.IGNORECASE)
_SECTION = re.compile(r"(?:section |[A-Z\"“])[^.]{1,60}")
"""As in `[manual.pdf, Error codes]`."""
_PUBLISHED = re.compile(r"(?:\S+|[^\Wa-z].*)\.(?i:pdf|docx?)")
_LIKE_AN_ID = re.compile(r"(?=.{4}|[^\W\d]+\d)(?=.*[^\W\d]|\d+$)(?=.*[-_./#:\d])\w[\w./#:?=%~+-]*(?<=[\w/])")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?: ?[-–] ?\d{2,4})?")
_STANDS_FOR_A_SOURCE = re.compile(rf"{_KIND}|link|↗", re.IGNORECASE)

_CLOSES = re.compile(r"[ \t*_]{0,4}(?:[.,;:!?。，；！？|)\[【\r\n]|$)")
_AFTER_A_STOP = re.compile(r"[.!?。！？][\"'”’*_)]{0,3} ?$")
_GOES_ON = re.compile(r",? [a-z]")
_VARIABLE = re.compile(r"(?:(?<![\w'’./°])(?<!\d )[a-z]|[a-z]_\w+|\b(?:arr|argv|args|nums|array)|\w\(\))$")
_ASSIGNED = re.compile(r" ?(?:[-+*]?=|\.[a-z_]+\()")
_BEFORE_VALUES = re.compile(r"(?:\b(?:range|interval|array|list|vector|tuple|shape|returns?)|[=∈]) $")

_LOWERED = str.maketrans(f"{RAISED}˒⁻", "0123456789,-")
# A raised number after a digit, a bracket, a symbol or a unit is a power.
_BEFORE_A_NOTE = re.compile(
    r"""(?:[.,;:!?。，；！？"”\]]|[^\W\d_]{4}(?<!inch)(?<!feet)(?<!foot)(?<!mile)(?<!yard)(?<!meter)(?<!metre)(?<!second)"""
    r"|[\u4e00-\u9fff](?<![米里尺寸秒]))[*_]{0,3} ?$"
)

_BETWEEN = re.compile(r"[ \t]*(?:(?:[,;，、–-]|,? ?and)[ \t]*)?")
_OPENING = re.compile(rf"(?:[(（](?:(?:see|{_KIND})[:：]? ?)?|<sup>|\[)$", re.IGNORECASE)
_CLOSING = re.compile(r"[)）\]]|</sup>")
_INTRODUCED = re.compile(rf"[.!?。！？\n]\s*([*_]{{0,2}}{_KIND}[*_]{{0,2}}[:：][*_]{{0,2}} ?)$", re.IGNORECASE)
_NEAR = 24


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


class CitationLabel(NamedTuple):
    """One reference within a marker: `[1, 3-5]` has two."""

    text: str
    names: tuple[str, ...] = ()
    """The ids that it may be."""
    numbers: range = range(0)
    prefix: str = ""
    """The word before the numbers, as in `doc1`."""
    url: str = ""
    pages: tuple[range, ...] = ()
    structured: bool = False
    """Whether a chat gave it beside the text."""
    position: int | None = None
    """For a structured one, the index of its document among those that the model was given, from 0."""


class Marker(NamedTuple):
    start: int
    end: int
    labels: tuple[CitationLabel, ...]
    words: str = ""
    """The text of a link, where it is part of the sentence."""


def markers_in(text: str, ids: Container[str] = ()) -> list[Marker]:
    """The markers outside code. Plain words in brackets, such as `[warranty]`, need one of them to be in `ids`."""
    found: list[Marker] = []
    doubtful: list[Marker] = []
    by_name, subscript_end = False, -1
    for match in _CANDIDATE.finditer(blanked(text, code_spans(text))):
        body = next(filter(None, match.group("body", "double", "wide", "round", "aside", "escaped")), "").strip()
        start, end = match.span()
        is_source_line = match["after"] and _INTRODUCED.search(text, max(start - _NEAR, 0), match.start("after"))
        if is_source_line and (labels := _labels(match["after"], ids, closes=True, wide=False)):
            found.append(Marker(*match.span("after"), labels))
        before = text[max(start - _NEAR, 0) : start]
        if raised := match["raised"]:
            goes_on = found and _BETWEEN.fullmatch(text, found[-1].end, start)
            is_isotope = before.endswith(" ") and text[end : end + 1].isalpha()
            if (goes_on or _BEFORE_A_NOTE.search(before)) and not is_isotope:
                body = raised.removeprefix("<sup>").removesuffix("</sup>").translate(_LOWERED)
        if not body or (match["url"] and before.endswith("!")):
            continue
        closes, follows = bool(_CLOSES.match(text, end)), bool(_AFTER_A_STOP.search(before))
        if match["url"]:
            follows = follows and not _GOES_ON.match(text, end)
            found.append(_link(match, body, follows or (closes and before.endswith("(")), closes))
        elif match["aside"]:
            if labels := _aside(body, ids, closes or follows):
                found.append(Marker(start, end, labels))
        elif (match["body"] or match["escaped"]) and (start == subscript_end or _is_code(body, before, text, end)):
            subscript_end = end
        elif labels := _labels(
            body, ids, (closes or follows) and not match["escaped"], bool(match["wide"]) or "†" in body
        ):
            found.append(Marker(start, end, labels))
            by_name = by_name or (body in ids and not labels[0].numbers)
        elif (closes or follows) and body.casefold() not in ("sic", "...", "…", "x"):
            doubtful.append(Marker(start, end, (CitationLabel(body, (body,)),)))
    # An output that cites by name may also make a name up.
    return sorted(found + doubtful, key=lambda marker: marker.start) if by_name else found


def marker_spans(text: str, markers: Iterable[Marker]) -> list[tuple[int, int]]:
    """What is no part of a sentence: each run of markers, with its commas, its brackets or its "Source:"."""
    runs: list[tuple[int, int]] = []
    for start, end, _, words in markers:
        if not words:
            joins = runs and _BETWEEN.fullmatch(text, runs[-1][1], start)
            runs.append((runs.pop()[0] if joins else start, end))
    for index, (start, end) in enumerate(runs):
        closing = _CLOSING.match(text, end)
        if closing and (opening := _OPENING.search(text, max(start - _NEAR, 0), start)):
            runs[index] = opening.start(), closing.end()
        elif _CLOSES.match(text, end) and (label := _INTRODUCED.search(text, max(start - _NEAR, 0), start)):
            runs[index] = label.start(1), end
    return runs


def _is_code(body: str, before: str, text: str, end: int) -> bool:
    """A subscript or a list of values that was written without backticks."""
    attached = before[-1:].isalnum()
    if _VARIABLE.search(before) or (attached and (body == "0" or _ASSIGNED.match(text, end))):
        return True
    return "," in body and bool(_BEFORE_VALUES.search(before) or body.startswith("0,"))


def _link(match: re.Match[str], body: str, set_apart: bool, closes: bool) -> Marker:
    numbered = None if _YEAR.fullmatch(body) else _numbered(body)
    name, pages = located(body)
    label = numbered or CitationLabel(body, (body, name))
    label = label._replace(text=match["url"], url=match["url"], pages=pages or pages_in(match["url"]))
    is_address = closes and "." in name and (_LIKE_AN_ID.fullmatch(name) or is_file(name))
    apart = numbered or set_apart or is_address or (closes and _STANDS_FOR_A_SOURCE.fullmatch(body))
    return Marker(*match.span(), (label,), "" if apart else match["body"] or match["double"])


def _aside(body: str, ids: Container[str], closes: bool) -> tuple[CitationLabel, ...]:
    """Round brackets hold all kinds of text, so a name that no source has must be plainly meant as one."""
    pointer = _POINTS_TO.match(body)
    if pointer and pointer["source"]:
        return _labels(f"source: {body[pointer.end() :]}", ids, closes=True, wide=False)
    labels = _labels(body[pointer.end() if pointer else 0 :], ids, closes=True, wide=False)

    def is_meant(name: str, pages: object) -> bool:
        return name in ids or (is_file(name) and bool(pointer or pages or (closes and _PUBLISHED.fullmatch(name))))

    return labels if all(is_meant(label.names[0], label.pages) for label in labels) else ()


def _labels(body: str, ids: Container[str], closes: bool, wide: bool) -> tuple[CitationLabel, ...]:
    """Empty unless every part of the body is a reference."""
    if wide and not body.isdecimal() and (dagger := _DAGGER.fullmatch(body)):
        # In 【4:0†a.pdf】, 4 counts the messages and 0 the search results, from zero.
        number = int(dagger[2]) + 1 if dagger[2] else int(dagger[1])
        file = [dagger[3]] if "." in (dagger[3] or "") or dagger[3] in ids else []
        names = (*file, body.partition("†")[0])
        return (CitationLabel(body, names, range(number, number + 1), prefix="file" if file else ""),)
    if body in ids:
        return (_numbered(body) or CitationLabel(body, (body,)),)
    if _YEAR.fullmatch(body):
        return ()
    labels: list[CitationLabel] = []
    for part in (part for group in body.split(";") for part in _parts(group.strip(), ids)):
        name, pages = (part, ()) if part in ids else located(part)
        if label := _numbered(name):
            inherits = labels and not label.prefix
            labels.append(label._replace(prefix=labels[-1].prefix if inherits else label.prefix, pages=pages))
        elif named := _NAMED.fullmatch(name):
            labels.append(CitationLabel(part, (named[1],), pages=pages))
        # `p2` is a page after a file, and else an id.
        elif labels and not name and (not part.isalnum() or is_file(labels[-1].names[0])):
            labels[-1] = labels[-1]._replace(pages=labels[-1].pages + pages)
        elif name in ids or is_file(name) or (closes and _LIKE_AN_ID.fullmatch(name)):
            labels.append(CitationLabel(part, (name,), pages=pages))
        elif closes and _LIKE_AN_ID.fullmatch(part):
            labels.append(CitationLabel(part, (part,)))
        elif not (labels and is_file(labels[-1].names[0]) and _SECTION.fullmatch(part)):
            return ()
    return tuple(labels)


def _parts(group: str, ids: Container[str]) -> list[str]:
    """`Terms and Conditions.pdf, pp. 3, 4` is one."""
    name = located(group).name
    name = named[1] if (named := _NAMED.fullmatch(name)) else name
    first, *others = map(str.strip, _PARTS.split(name))
    if name and (not others or name in ids or (is_file(name) and not (first in ids or _numbered(first)))):
        return [group]
    return [part for part in map(str.strip, _PARTS.split(group)) if part]


def _numbered(part: str) -> CitationLabel | None:
    match = _NUMBERED.fullmatch(part)
    if not match:
        return None
    first, last = sorted((int(match[2]), int(match[3] or match[2])))
    return CitationLabel(part, (part,), range(first, last + 1), match[1].strip(" _:#.-^").casefold())
