"""Resolves the styles and the automatic numbering of a Word document (ECMA-376 part 1, sections 17.7 and 17.9)."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from attrspec.documents.archive import Element, parse_xml
from attrspec.documents.flow import integer, numeral

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = f"{W}val"

Properties: TypeAlias = dict[str, str]
"""The formatting that affects the text, by the names of its elements. A switch that is off has an empty value."""

_SWITCHES = {W + name: name for name in ("vanish", "strike", "dstrike", "isLgl", "tblHeader", "del", "moveFrom")}
_SETTINGS = {
    W + name: name
    for name in (
        *("rStyle", "vertAlign", "position", "pStyle", "outlineLvl", "numId", "ilvl"),
        *("start", "numFmt", "lvlText", "lvlRestart", "tblStyle", "gridSpan", "gridBefore"),
    )
}
_FONTS, _NUMBERING, _COLOR = f"{W}rFonts", f"{W}numPr", f"{W}color"
_SHADINGS = f"{W}shd", f"{W}highlight"
_WHITE = re.compile("(?i:f[a-f]){3}")
_NUMERAL_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_LEVEL_NUMBER = re.compile(r"%([1-9])")
_MAX_STYLE_CHAIN = 50
_MAX_LABEL = 200


def properties_of(element: Element | None) -> Properties:
    """Return the properties in an element such as `rPr` or `pPr`."""
    found = {}
    for child in () if element is None else element:
        tag = child.tag
        if tag in _SETTINGS:
            found[_SETTINGS[tag]] = child.get(VALUE, "")
        elif tag in _SWITCHES:
            found[_SWITCHES[tag]] = "" if child.get(VALUE) in ("0", "false", "off") else "on"
        elif tag == _FONTS:
            if font := child.get(f"{W}ascii") or child.get(f"{W}asciiTheme"):
                found["font"] = font.lower()
        elif tag == _NUMBERING:
            found |= properties_of(child)
        elif tag == _COLOR:
            found["white"] = "on" if _WHITE.fullmatch(child.get(VALUE, "")) else ""
    return found


def is_shaded(element: Element | None) -> bool:
    """Return whether a style, or an element such as `rPr` or `tcPr`, gives any text a background other than white."""
    return element is not None and any(
        shading.get(VALUE) not in (None, "clear", "nil", "none", "white")
        or not ((fill := shading.get(f"{W}fill", "auto")) == "auto" or _WHITE.fullmatch(fill))
        for shading in element.iter(*_SHADINGS)
    )


class Style(NamedTuple):
    """A style with all that it inherits."""

    names: tuple[str, ...]
    """Its name and those of the styles that it is based on, in lower case. Built-in names are always in English."""
    paragraph: Properties
    run: Properties
    formats_first_row: bool
    is_shaded: bool


class Styles(dict[str, Style]):
    """The styles by id, each resolved on first use. The empty id is the default style of paragraphs."""

    def __init__(self, root: Element | None) -> None:
        self._elements = {}
        for style in () if root is None else root.iterchildren(f"{W}style"):
            self._elements[style.get(f"{W}styleId")] = style
            if style.get(f"{W}default") in ("1", "true") and style.get(f"{W}type") == "paragraph":
                self._elements[""] = style

    def __missing__(self, key: str) -> Style:
        style, element = Style((), {}, {}, False, False), self._elements.get(key)
        while element is not None and len(style.names) < _MAX_STYLE_CHAIN:
            style = Style(
                (*style.names, _child_value(element, "name").lower()),
                properties_of(element.find(f"{W}pPr")) | style.paragraph,
                properties_of(element.find(f"{W}rPr")) | style.run,
                style.formats_first_row or element.find(f"{W}tblStylePr[@{W}type='firstRow']") is not None,
                style.is_shaded or is_shaded(element),
            )
            element = self._elements.get(_child_value(element, "basedOn") or None)
        self[key] = style
        return style


@lru_cache(maxsize=4)
def parse_styles(content: bytes) -> Styles:
    """Documents from one template have the same styles, which can be far longer than their text."""
    return Styles(parse_xml(content, "styles.xml"))


def _child_value(element: Element, name: str) -> str:
    child = element.find(W + name)
    return "" if child is None else str(child.get(VALUE, ""))


class _List(NamedTuple):
    levels: dict[int, Properties]
    counters: dict[int, int]
    """The last number at each level. Lists with the same abstract definition share them."""
    restarts: dict[int, int]
    """The levels that start anew at the first of this list's paragraphs, with the number that they start at."""


class Numbering:
    """Counts the numbered paragraphs of a document as they are read."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        children = [] if root is None else list(root)
        self._instances = {child.get(f"{W}numId"): child for child in children if child.tag == f"{W}num"}
        self._definitions = {child.get(f"{W}abstractNumId"): child for child in children}
        self._counters: dict[str, dict[int, int]] = {}
        self._lists: dict[str, _List] = {}

    def next_marker(self, list_id: str, depth: int) -> str | None:
        """Count a paragraph, and return its bullet or number. Return None if its list is not defined."""
        if list_id not in self._lists:
            self._lists[list_id] = self._list(list_id)
        levels, counters, restarts = self._lists[list_id]
        if depth not in levels:
            return None
        for outer in range(depth):
            counters.setdefault(outer, integer(levels.get(outer, {}).get("start"), 0))
        level = levels[depth]
        counters[depth] = restarts.pop(
            depth, counters[depth] + 1 if depth in counters else integer(level.get("start"), 0)
        )
        for inner in list(counters):
            if depth < min(inner, integer(levels.get(inner, {}).get("lvlRestart"), inner)):
                del counters[inner]
        if level.get("numFmt") == "bullet":
            return "-"

        def number(placeholder: re.Match[str]) -> str:
            index = int(placeholder[1]) - 1
            style = "decimal" if level.get("isLgl") else levels.get(index, {}).get("numFmt", "decimal")
            return _formatted(counters.get(index, 0), style)

        return _LEVEL_NUMBER.sub(number, level.get("lvlText", "")[:_MAX_LABEL]).strip()

    def _list(self, list_id: str) -> _List:
        key = self._definition_id(list_id)
        if key in self._definitions and (style := _child_value(self._definitions[key], "numStyleLink")):
            key = self._definition_id(self._styles[style].paragraph.get("numId", ""))
        if key not in self._definitions:
            return _List({}, {}, {})
        instance = self._instances[list_id]
        levels = {
            depth: properties_of(level)
            for level in (*self._definitions[key].iter(f"{W}lvl"), *instance.iter(f"{W}lvl"))
            if (depth := integer(level.get(f"{W}ilvl"), 0)) in range(9)
        }
        restarts = {
            integer(start.getparent().get(f"{W}ilvl"), 0): integer(start.get(VALUE), 1)
            for start in instance.iter(f"{W}startOverride")
        }
        for depth in levels.keys() & restarts.keys():
            levels[depth]["start"] = str(restarts[depth])
        return _List(levels, self._counters.setdefault(key, {}), restarts)

    def _definition_id(self, list_id: str) -> str:
        return _child_value(self._instances[list_id], "abstractNumId") if list_id in self._instances else ""


def _formatted(number: int, style: str) -> str:
    """Write a number in one of Word's formats. Those of other scripts are written with Arabic digits."""
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    if style.endswith("Letter") and 26 < number <= 780:  # After z come aa, bb and cc.
        repeats, letter = divmod(number - 1, 26)
        return _formatted(letter + 1, style) * (repeats + 1)
    return numeral(number, _NUMERAL_STYLES.get(style, "1"))
