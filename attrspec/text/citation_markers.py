"""Finds and parses the citation markers in an output, such as `[1, 3-5]`, `[guide.pdf, p. 3]` and Markdown links."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from attrspec.text.markdown import code_spans
from attrspec.text.reasoning import blanked

FILE_EXTENSION = (
    r"\.(?i:pdf|docx?|pptx?|epub|ipynb|xls[xm]?|x?html?|mdx?|markdown|txt|rst|[ct]sv|jsonl?|ndjson|parquet)(?!\w|\.\w)"
)
"""What makes a word the name of a file in a citation. It has every format that attrspec reads, but for `.text`,
which is more often an attribute in code."""

_RANGE = r"\d{1,6}(?: ?[-–] ?\d{1,6})?"
_PAGES = (
    rf"(?i:(?:pp\.?|pages)[ :=]{{0,2}}{_RANGE}(?:(?:, ?| and ){_RANGE}){{0,20}}|(?:pg?\.?|page)[ :=]{{0,2}}{_RANGE})"
)
LOCATOR = rf"(?:{_PAGES}|(?i:sec(?:tion|\.)|§|ch(?:apter|\.)|slide|lines?|para(?:graph|\.)) ?\d[\d.–-]{{0,20}})"
"""A pattern for a place within a document, such as `p. 3` or `section 4`."""

_TRAILING_LOCATOR = re.compile(rf"(?:(?:^|[,:#] ?| (?:[-–|] )?){LOCATOR}| \({LOCATOR}\)){{1,4}}$")
_ANY_PAGES = re.compile(rf"(?<![\w/-]){_PAGES}(?!\w|{FILE_EXTENSION})")
_FILE = re.compile(rf"(?:(?!{FILE_EXTENSION})[^\n:*?\"<>|]){{1,250}}{FILE_EXTENSION}")

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_SOURCE_WORD = (
    r"(?:source|src|doc(?:ument)?|ref(?:erence)?|cit(?:e|ation)|passage|context|chunk|result|web|文档|来源|资料)s?"
)
_PREFIX = rf"(?:\^|#|{_SOURCE_WORD}(?:[ _]?id)?[ _:#.-]{{0,3}})"
_TURN_REFERENCE = r"(turn\d{1,4}[a-z]{1,12})(\d{1,6})"
VENDOR_MARKER = "|".join(
    (
        # RAGFlow: `[ID:0]`, and in early releases `##0$$`. A longer number is more likely a fact, such as a ticket's.
        r"[\[【] ?(?i:ID[: ：]{1,2}\d{1,3}(?:[,，] ?(?:ID[: ：]{1,2})?\d{1,3}){0,20}) ?[\]】](?!\()|##\d{1,3}\$\$",
        # OpenAI: `citeturn0search1`. Private-use characters delimit its parts, unless they were lost in copying.
        rf"\ue200?(?:file)?cite(?:\ue202?{_TURN_REFERENCE}(?:\ue202?L\d{{1,6}}(?:-L\d{{1,6}})?)?){{1,20}}\ue201?",
        # Cohere: `<co: 0>fact</co: 0>`, and `<co>fact</co: 0:[1,2]>` for the results 1 and 2 of the tool call 0.
        r"</co: ?\d[\d,:\[\] ]{0,200}>",
        # Cohere and Gemini also mark where the cited text starts.
        r"(?P<opening><co(?:: ?\d[\d,:\[\] ]{0,200})?>|\[cite_start\])",
    )
)
"""A pattern for the markers whose numbers are ids, or else count the sources from 0."""
_DIGITS = re.compile(r"\d{1,6}")
_TOOL_RESULTS = re.compile(r"(\d{1,6}):\[([\d, ]*)\]")
# Every repeat that could run far is bounded, so that a text full of open brackets is still read in one pass.
_CANDIDATE = re.compile(
    rf"(?=[`\[【［(\\<:#%\ue200{SUPERSCRIPTS}]|(?:file)?cite)(?:"
    r"``[^\n]{1,500}?``|`[^`\n]*`"
    rf"|(?P<vendor>{VENDOR_MARKER})|%\[(?P<percent>\d{{1,6}})\]%"
    r"|(?:\[\[(?P<double>[^\[\]\n]{1,300})\]\]|\[(?P<body>[^\[\]\n]{1,300})\])"
    r"""(?:\((?P<url>(?:[^()\s]|\([^()\s]{0,200}\)){1,2000})(?: "[^"\n]{0,300}")?\))?"""
    r"|[【［](?P<wide>[^【】［］\n]{1,300})[】］]"
    r"|\((?P<round>(?i:source|doc|document|passage)s? ?\d[^()\[\n]{0,60})\)"
    # `(guide.pdf, p. 3)`, and `Source: guide.pdf` at the end of a line.
    rf"|\((?=(?i:sources?:)|[^()\n]{{1,200}}?(?:{FILE_EXTENSION}|, {LOCATOR}))(?P<aside>[^()\[`\n]{{1,300}})\)"
    rf"|(?<=Source):[*_]{{0,2}} (?P<after>[^\[`\n]{{1,250}}?{FILE_EXTENSION}[^\[`\n]{{0,80}}?)(?=\.?[ \t]*(?:\n|$))"
    r"|\\\[(?P<escaped>[^\s\[\]\\][^\[\]\\\n]{0,300})\\\]"
    rf"|(?P<raised><sup>\d[\d,–\- ]{{0,40}}</sup>|[{SUPERSCRIPTS}](?:[,˒⁻]?[{SUPERSCRIPTS}]){{0,20}}))"
)
_BODY_GROUPS = ("body", "double", "wide", "round", "aside", "escaped", "percent")
_LABEL_SEPARATOR = re.compile(r"[,;，、；&]| and ")
_NUMBERED = re.compile(rf"({_PREFIX}?)(\d{{1,18}})(?: ?[-–—~] ?{_PREFIX}?(\d{{1,18}}))?\^?", re.IGNORECASE)
_NAMED = re.compile(rf"(?:\^|{_SOURCE_WORD}(?:[ _]?id)? ?[:：] ?)(.+)", re.IGNORECASE)
_BY_ID = re.compile(r"id ?[:：] ?(.+)", re.IGNORECASE)
_DAGGER = re.compile(r"(\d{1,18})(?::(\d{1,18}))?(?:†(.*))?")
_POINTER = re.compile(r"(?P<source>sources?: ?)|(?:see(?: also)?|per|from|cf\.):? ", re.IGNORECASE)
_SECTION = re.compile(r"(?:section |[A-Z\"“])[^.]{1,60}")
"""The title of a section, as in `[manual.pdf, Error codes]`."""
_DOCUMENT_NAME = re.compile(r"(?:\S+|[^\Wa-z].*)\.(?i:pdf|docx?)")
_LIKE_AN_ID = re.compile(r"(?=.{4}|[^\W\d]+\d)(?=.*[^\W\d]|\d+$)(?=.*[-_./#:\d])\w[\w./#:?=%~+-]*(?<=[\w/])")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?: ?[-–] ?\d{2,4})?")
_GENERIC_LINK_TEXT = re.compile(rf"{_SOURCE_WORD}|link|↗", re.IGNORECASE)

_ENDS_CLAUSE = re.compile(r"[ \t*_]{0,4}(?:[.,;:!?。，；！？|)\[【\r\n]|$)")
_AFTER_SENTENCE = re.compile(r"[.!?。！？][\"'”’*_)]{0,3} ?$")
_SENTENCE_CONTINUES = re.compile(r",? [a-z]")
_VARIABLE = re.compile(r"(?:(?<![\w'’./°])(?<!\d )[a-z]|[a-z]_\w+|\b(?:arr|argv|args|nums|array)|\w\(\))$")
_ASSIGNED = re.compile(r" ?(?:[-+*]?=|\.[a-z_]+\()")
_BEFORE_VALUES = re.compile(r"(?:\b(?:range|interval|array|list|vector|tuple|shape|returns?)|[=∈]) $")

_FROM_SUPERSCRIPT = str.maketrans(f"{SUPERSCRIPTS}˒⁻", "0123456789,-")
# A superscript after a digit, a bracket, a symbol or a unit is an exponent, not a footnote.
_BEFORE_FOOTNOTE = re.compile(
    r"""(?:[.,;:!?。，；！？"”\]]|[^\W\d_]{4}(?<!inch)(?<!feet)(?<!foot)(?<!mile)(?<!yard)(?<!meter)(?<!metre)(?<!second)"""
    r"|[\u4e00-\u9fff](?<![米里尺寸秒]))[*_]{0,3} ?$"
)

_BETWEEN_MARKERS = re.compile(r"[ \t]*(?:(?:[,;，、–-]|,? ?and)[ \t]*)?")
_OPENING = re.compile(rf"(?:[(（](?:(?:see|{_SOURCE_WORD})[:：]? ?)?|<sup>|\[)$", re.IGNORECASE)
_CLOSING = re.compile(r"[)）\]]|</sup>")
_SOURCE_PREFIX = re.compile(
    rf"[.!?。！？\n]\s*([*_]{{0,2}}{_SOURCE_WORD}[*_]{{0,2}}[:：][*_]{{0,2}} ?)$", re.IGNORECASE
)
_LOOKBEHIND = 24


class CitedLocation(NamedTuple):
    name: str
    pages: tuple[range, ...]


def split_locator(text: str) -> CitedLocation:
    """Split a citation into the name of its source and the pages that it gives.

    >>> split_locator("User Guide.pdf, p. 3"), split_locator("a.pdf#page=2").name, split_locator("2, section 4").name
    (CitedLocation(name='User Guide.pdf', pages=(range(3, 4),)), 'a.pdf', '2')
    """
    locator = _TRAILING_LOCATOR.search(text)
    return CitedLocation(text[: locator.start()], pages_in(locator[0])) if locator else CitedLocation(text, ())


def pages_in(text: str) -> tuple[range, ...]:
    """Return the page ranges that the text mentions."""
    spans = (
        re.findall(r"\d+", page_range) for pages in _ANY_PAGES.findall(text) for page_range in re.findall(_RANGE, pages)
    )
    return tuple(range(int(ends[0]), int(ends[-1]) + 1) for ends in spans)


def is_file_name(name: str) -> bool:
    """Return whether this is the name or path of one document."""
    return bool(_FILE.fullmatch(name))


class CitationLabel(NamedTuple):
    """One reference within a marker: `[1, 3-5]` has two."""

    text: str
    names: tuple[str, ...] = ()
    """The source ids that it could mean."""
    numbers: range = range(0)
    prefix: str = ""
    """The word before the numbers, as in `doc1`, or the tool call, as in `turn0search1`."""
    url: str = ""
    pages: tuple[range, ...] = ()
    structured: bool = False
    """Whether it is a structured citation, which a chat API returns beside the text."""
    position: int | None = None
    """The 0-based index of its source among those that the model was given, if the vendor counts that way."""
    quote: str = ""
    """For a structured citation, the text of the source that it points to."""


class Marker(NamedTuple):
    """A citation's span of the output, and the references in it."""

    start: int
    end: int
    labels: tuple[CitationLabel, ...]
    words: str = ""
    """The text of a link, where it is part of the sentence."""


def markers_in(text: str, ids: Container[str] = ()) -> list[Marker]:
    """Return the markers outside code.

    Plain words in brackets, such as `[warranty]`, count only if the text cites at least one of the `ids` that way.
    """
    markers: list[Marker] = []
    unknown_names: list[Marker] = []
    cites_by_name, subscript_end = False, -1
    for match in _CANDIDATE.finditer(blanked(text, code_spans(text))):
        body = next(filter(None, match.group(*_BODY_GROUPS)), "").strip()
        start, end = match.span()
        if match["vendor"]:
            markers.append(Marker(start, end, () if match["opening"] else _vendor_labels(match["vendor"])))
            continue
        context_start = max(start - _LOOKBEHIND, 0)
        is_source_line = match["after"] and _SOURCE_PREFIX.search(text, context_start, match.start("after"))
        if is_source_line and (labels := _parse_labels(match["after"], ids, ends_clause=True, wide=False)):
            markers.append(Marker(*match.span("after"), labels))
        before = text[context_start:start]
        if superscript := match["raised"]:
            follows_marker = markers and _BETWEEN_MARKERS.fullmatch(text, markers[-1].end, start)
            is_isotope = before.endswith(" ") and text[end : end + 1].isalpha()
            if (follows_marker or _BEFORE_FOOTNOTE.search(before)) and not is_isotope:
                body = superscript.removeprefix("<sup>").removesuffix("</sup>").translate(_FROM_SUPERSCRIPT)
        if not body or (match["url"] and before.endswith("!")):
            continue
        ends_clause, follows_sentence = bool(_ENDS_CLAUSE.match(text, end)), bool(_AFTER_SENTENCE.search(before))
        if match["url"]:
            follows_sentence = follows_sentence and not _SENTENCE_CONTINUES.match(text, end)
            outside_sentence = follows_sentence or (ends_clause and before.endswith("("))
            markers.append(_link_marker(match, body, outside_sentence, ends_clause))
        elif match["aside"]:
            if labels := _parenthetical_labels(body, ids, ends_clause or follows_sentence):
                markers.append(Marker(start, end, labels))
        elif (match["body"] or match["escaped"]) and (start == subscript_end or _is_code(body, before, text, end)):
            subscript_end = end
        elif labels := _parse_labels(
            body, ids, (ends_clause or follows_sentence) and not match["escaped"], bool(match["wide"]) or "†" in body
        ):
            markers.append(Marker(start, end, labels))
            cites_by_name = cites_by_name or (body in ids and not labels[0].numbers)
        elif (ends_clause or follows_sentence) and body.casefold() not in ("sic", "...", "…", "x"):
            unknown_names.append(Marker(start, end, (CitationLabel(body, (body,)),)))
    markers = _without_ambiguous_positions(markers)
    # An output that cites by name may also make a name up.
    return sorted(markers + unknown_names, key=lambda marker: marker.start) if cites_by_name else markers


def marker_spans(text: str, markers: Iterable[Marker]) -> list[tuple[int, int]]:
    """Return the spans to remove from sentences: each run of markers with its commas, brackets or "Source:"."""
    runs: list[tuple[int, int]] = []
    for start, end, _, words in markers:
        if not words:
            joins = runs and _BETWEEN_MARKERS.fullmatch(text, runs[-1][1], start)
            runs.append((runs.pop()[0] if joins else start, end))
    for index, (start, end) in enumerate(runs):
        closing = _CLOSING.match(text, end)
        if closing and (opening := _OPENING.search(text, max(start - _LOOKBEHIND, 0), start)):
            runs[index] = opening.start(), closing.end()
        elif _ENDS_CLAUSE.match(text, end) and (
            label := _SOURCE_PREFIX.search(text, max(start - _LOOKBEHIND, 0), start)
        ):
            runs[index] = label.start(1), end
    return runs


def _vendor_labels(marker: str) -> tuple[CitationLabel, ...]:
    """Parse a vendor's marker. A label's `prefix` names the tool call whose results its `position` counts."""
    references = re.findall(_TURN_REFERENCE, marker) or [
        (f"{call}:", number) for call, numbers in _TOOL_RESULTS.findall(marker) for number in _DIGITS.findall(numbers)
    ]
    return tuple(
        CitationLabel(call + number, (call + number,), prefix=call, position=int(number))
        for call, number in references or [("", number) for number in _DIGITS.findall(marker)]
    )


def _without_ambiguous_positions(markers: list[Marker]) -> list[Marker]:
    """If the markers cite the results of several tool calls, which each count from 0, let only ids resolve them."""
    if len({label.prefix for marker in markers for label in marker.labels if label.position is not None}) < 2:
        return markers
    return [
        marker._replace(
            labels=tuple(label._replace(position=None) if label.prefix else label for label in marker.labels)
        )
        for marker in markers
    ]


def _is_code(body: str, before: str, text: str, end: int) -> bool:
    """Return whether the brackets are a subscript or a list of values, written without backticks."""
    attached = before[-1:].isalnum()
    if _VARIABLE.search(before) or (attached and (body == "0" or _ASSIGNED.match(text, end))):
        return True
    return "," in body and bool(_BEFORE_VALUES.search(before) or body.startswith("0,"))


def _link_marker(match: re.Match[str], body: str, outside_sentence: bool, ends_clause: bool) -> Marker:
    numbered = None if _YEAR.fullmatch(body) else _numbered_label(body)
    name, pages = split_locator(body)
    label = numbered or CitationLabel(body, (body, name))
    label = label._replace(text=match["url"], url=match["url"], pages=pages or pages_in(match["url"]))
    is_address = ends_clause and "." in name and (_LIKE_AN_ID.fullmatch(name) or is_file_name(name))
    is_generic = ends_clause and _GENERIC_LINK_TEXT.fullmatch(body)
    is_only_citation = numbered or outside_sentence or is_address or is_generic
    return Marker(*match.span(), (label,), "" if is_only_citation else match["body"] or match["double"])


def _parenthetical_labels(body: str, ids: Container[str], ends_clause: bool) -> tuple[CitationLabel, ...]:
    """Parse text in parentheses. It is usually prose, so an unknown name must clearly be meant as a file name."""
    pointer = _POINTER.match(body)
    if pointer and pointer["source"]:
        return _parse_labels(f"source: {body[pointer.end() :]}", ids, ends_clause=True, wide=False)
    labels = _parse_labels(body[pointer.end() if pointer else 0 :], ids, ends_clause=True, wide=False)

    def is_meant(name: str, pages: object) -> bool:
        looks_cited = pointer or pages or (ends_clause and _DOCUMENT_NAME.fullmatch(name))
        return name in ids or bool(looks_cited and is_file_name(name))

    return labels if all(is_meant(label.names[0], label.pages) for label in labels) else ()


def _parse_labels(body: str, ids: Container[str], ends_clause: bool, wide: bool) -> tuple[CitationLabel, ...]:
    """Parse the text between a marker's brackets. Return no labels unless every part of it is a reference."""
    if body.isdecimal() and len(body) < 4:  # Most markers are such a number, which is too short for a year.
        return (CitationLabel(body, (body,), range(int(body), int(body) + 1)),)
    if wide and not body.isdecimal() and (dagger := _DAGGER.fullmatch(body)):
        # In 【4:0†a.pdf】, 4 counts the messages and 0 the search results, from zero.
        number = int(dagger[2]) + 1 if dagger[2] else int(dagger[1])
        file = [dagger[3]] if "." in (dagger[3] or "") or dagger[3] in ids else []
        names = (*file, body.partition("†")[0])
        return (CitationLabel(body, names, range(number, number + 1), prefix="file" if file else ""),)
    if body in ids:
        return (_numbered_label(body) or CitationLabel(body, (body,)),)
    if _YEAR.fullmatch(body):
        return ()
    labels: list[CitationLabel] = []
    for part in (part for group in body.split(";") for part in _split_labels(group.strip(), ids)):
        name, pages = (part, ()) if part in ids else split_locator(part)
        if label := _numbered_label(name):
            inherits = labels and not label.prefix
            labels.append(label._replace(prefix=labels[-1].prefix if inherits else label.prefix, pages=pages))
        elif (named := _NAMED.fullmatch(name)) or ((named := _BY_ID.fullmatch(name)) and named[1] in ids):
            labels.append(CitationLabel(part, (named[1],), pages=pages))
        # `p2` is a page after a file, and else an id.
        elif labels and not name and (not part.isalnum() or is_file_name(labels[-1].names[0])):
            labels[-1] = labels[-1]._replace(pages=labels[-1].pages + pages)
        elif name in ids or is_file_name(name) or (ends_clause and _LIKE_AN_ID.fullmatch(name)):
            labels.append(CitationLabel(part, (name,), pages=pages))
        elif ends_clause and _LIKE_AN_ID.fullmatch(part):
            labels.append(CitationLabel(part, (part,)))
        elif not (labels and is_file_name(labels[-1].names[0]) and _SECTION.fullmatch(part)):
            return ()
    return tuple(labels)


def _split_labels(group: str, ids: Container[str]) -> list[str]:
    """Split a group of labels at commas and "and", except within one such as `Terms and Conditions.pdf, pp. 3, 4`."""
    name = split_locator(group).name
    name = named[1] if (named := _NAMED.fullmatch(name)) else name
    first, *rest = map(str.strip, _LABEL_SEPARATOR.split(name))
    if name and (not rest or name in ids or (is_file_name(name) and not (first in ids or _numbered_label(first)))):
        return [group]
    return [part for part in map(str.strip, _LABEL_SEPARATOR.split(group)) if part]


def _numbered_label(part: str) -> CitationLabel | None:
    match = _NUMBERED.fullmatch(part)
    if not match:
        return None
    first, last = sorted((int(match[2]), int(match[3] or match[2])))
    prefix = match[1].strip(" _:#.-^").casefold().removesuffix("id").rstrip(" _")
    return CitationLabel(part, (part,), range(first, last + 1), prefix)
