"""Works out how style sheets change the text of a page: what they hide, strike out, raise or set apart.

Each declaration is reduced to its effects on the text, and the cascade runs over those alone. The page is taken to be
on a desktop screen, with nothing under the pointer and no script run. Lexbor matches the selectors.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from attrspec.documents.archive import linked_part
from attrspec.text.typography import LOWERED, RAISED, SYMBOL_FONTS

Effects: TypeAlias = dict[str, str]
"""What a style does to text. An empty value turns an effect off.

- `display`: `none`, `block`, `inline`, `box` (an inline block) or `flex` (its children are boxes).
- `visibility`: `hidden` or `visible`.
- `script`: `RAISED` or `LOWERED`.
- `numbering`: the style of a list's numerals, as in HTML's `type`.
- `font`: a key of `SYMBOL_FONTS`.
- `color` and `background`: `white` or `other`. Whatever may put something behind the text is an `other` background.
- `clipped`, `faded`, `sizeless`, `struck` and `spaced`: any text for true.
"""
StyleSheetLoader: TypeAlias = Callable[[str], str]
"""Returns the text of a style sheet, by its path from the root of the site or book. Empty if it cannot be read."""

_SCREEN_PIXELS = 1280
_PIXELS_PER_EM = 16

# A saved page often lacks its style sheets, so the class names that sites agree on are built in. KaTeX has each
# equation twice, and the copy for screen readers is the one that can be read as text. The rest are the marks of
# links, notes, lines and pages, which are no part of a sentence, and the colors that HTML itself sets.
_DEFAULT_STYLES = """
.sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text { clip: rect(0, 0, 0, 0) }
.headerlink, .mw-editsection, .mw-cite-backlink, .footnote-back, .footnote-backref, .katex-html { display: none }
.linenos, .lineno, [role=doc-backlink] { display: none }
.footnote-reference, .footnote-ref, .MsoFootnoteReference, .MsoEndnoteReference, [role=doc-noteref],
[epub\\:type=noteref], span[role=doc-pagebreak], span[epub\\:type=pagebreak] { clip: rect(0, 0, 0, 0) }
.katex-mathml { clip: auto !important }
:where(a[href], button, input, textarea) { color: black }
:where([background], button, input, mark, svg) { background: gray }
"""

_STRING = r""""[^"\n]*+"|'[^'\n]*+'"""
_COMMENT_OR_STRING = re.compile(rf"/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>|({_STRING})", re.DOTALL)
_UP_TO_BRACE = re.compile(rf"""((?:[^{{}}"']++|{_STRING}|["'])*+)([{{}}]|\Z)""")
_IMPORT = re.compile(r"""@import\s*+(?:url\(\s*+)?["']?([^"')\s;]++)["']?\s*+\)?([^;]*+)""")
_SELECTOR = re.compile(r"(?:\\.|\([^()]*+\)|\[[^\[\]]*+\]|[^,])++")
_SELECTOR_PART = re.compile(r"\[[^\[\]]*+\]|:where\([^()]*+\)|:(?:not|is|has)\b|[#.:]?(?:\\.|[\w-])++")
_ARGUMENTS = re.compile(r"\(.*\)")
_NEVER_MATCHES = re.compile(r"::|(?<![(\\]):(?:before|after|first-l|hover|focus|active|visited|target)")
_SELECTS_BLOCK = re.compile(r"(?<![\w.#:-])(?:p|div|t[dhr]|table|[dou]l|d[dt]|h[1-6]|pre|body)(?:[.#:][\w-]++)*+\s*+$")
_CLASS_ATTRIBUTE = re.compile(r"""class\s*+=\s*+("[^"]*+|'[^']*+|[^\s>]*+)""")
_MEDIA_FEATURE = re.compile(r"\(\s*(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*(\d*\.?\d+)(px|r?em)\s*\)")
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_AT_MOST_A_PIXEL = re.compile(r"0[a-z]*|1px")
_FAR_OFF = re.compile(r"-(?:\d{4,}|999)")
_CLIPS_ALL = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)")
_DISPLAYS = {
    **dict.fromkeys(("block", "list-item", "table", "table-row", "flow-root"), "block"),
    **dict.fromkeys(("inline-block", "inline-table", "table-cell"), "box"),
    **dict.fromkeys(("flex", "inline-flex", "grid", "inline-grid"), "flex"),
    "none": "none",
    "inline": "inline",
}
_NUMERAL_STYLES = {"decimal": "1", "lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_WHITE = re.compile(r"white|#fff|#(?:f[a-f]){3}|rgba?\((?:25[0-5][ ,/]*){3}1?\)")
_PAINT = {"color", "background"}
_NO_PAINT = ("none", "transparent", "inherit", "unset", "static")
_SPACING = ("float", "margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right")


class _Rule(NamedTuple):
    """The effects of a rule for one of its selectors. The fields up to `position` give the order of the cascade."""

    important: bool
    specificity: tuple[int, int, int]
    position: int
    selector: str
    classes: frozenset[str]
    """The classes that a page must have for the selector to match."""
    words: list[str]
    """The ids and attribute values that its HTML must contain."""
    effects: Effects


class _StyleSheet(NamedTuple):
    imports: list[str]
    rules: dict[str, list[_Rule]]
    """The rules under one of their `classes`, or under the empty string if they have none."""


def computed_styles(page: LexborHTMLParser, html: str, name: str, load: StyleSheetLoader) -> dict[int, Effects]:
    """Return the effects on each element that has any, by its `mem_id`. `name` is the path of the page."""
    sheets = [_parse_style_sheet(_DEFAULT_STYLES)]
    styles: dict[int, Effects] = defaultdict(dict)
    inline: list[tuple[int, tuple[Effects, Effects]]] = []
    loaded: dict[str, str] = {}
    for node in page.css("style, link, [style], [hidden], font[color], [bgcolor]"):
        attributes = node.attributes
        if node.tag in ("style", "link"):
            if _on_screen(attributes.get("media") or "") and (node.parent and node.parent.tag) != "noscript":
                if node.tag == "style":
                    sheets += _with_imports(node.text(), name, load, loaded)
                elif (attributes.get("rel") or "").lower() == "stylesheet":
                    sheets += _linked(attributes.get("href") or "", name, load, loaded)
            continue
        if attributes.get("hidden", "until-found") != "until-found":
            inline.append((node.mem_id, ({}, {"display": "none"})))
        for attribute, css_property in (("color", "color"), ("bgcolor", "background")):
            if value := attributes.get(attribute):
                inline.append((node.mem_id, _parse_declarations(f"{css_property}: {value}")))
        if style := attributes.get("style"):
            inline.append((node.mem_id, _parse_declarations(style)))

    classes = {"", *re.split(r"""[\s"']+""", " ".join(set(_CLASS_ATTRIBUTE.findall(html))))}
    contains = cache(html.__contains__)
    rules = sorted(
        (rule.specificity, index, rule.position, rule)
        for index, sheet in enumerate(sheets)
        for key in classes.intersection(sheet.rules)
        for rule in sheet.rules[key]
        if rule.classes <= classes and all(map(contains, rule.words))
    )
    # Colors matter only if some text is white. A style sheet that is missing might have put a background behind it.
    has_white_text = all(loaded.values()) and (
        any(effects.get("color") == "white" for _, both in inline for effects in both)
        or any(rule.effects.get("color") == "white" and _select(page, rule.selector) for *_, rule in rules)
    )
    if not has_white_text:
        rules = [entry for entry in rules if entry[-1].effects.keys() - _PAINT]
    for important in (False, True):
        _apply_rules((rule for *_, rule in rules if rule.important == important), page, styles)
        for element, effects in inline:
            if effects[important]:
                styles[element].update(effects[important])
    for computed in () if has_white_text else styles.values():
        computed.pop("color", None)
    return styles


def _apply_rules(rules: Iterable[_Rule], page: LexborHTMLParser, styles: dict[int, Effects]) -> None:
    in_use = {name for effects in styles.values() for name in effects}
    for rule in rules:
        # Most rules only turn an effect off, which matters only after another has turned it on.
        turns_on = [name for name, value in rule.effects.items() if value]
        in_use.update(turns_on)
        if in_use.isdisjoint(rule.effects):
            continue
        for node in _select(page, rule.selector):
            if turns_on or node.mem_id in styles:
                styles[node.mem_id].update(rule.effects)


def _select(page: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return page.css(selector)
    except SelectolaxError:  # A browser, too, ignores a selector that it does not know.
        return []


def _linked(link: str, origin: str, load: StyleSheetLoader, loaded: dict[str, str]) -> Iterator[_StyleSheet]:
    name = link if "//" in link else linked_part(origin, link)
    if name not in loaded:
        loaded[name] = load(name)
        yield from _with_imports(loaded[name], name, load, loaded)


def _with_imports(css: str, name: str, load: StyleSheetLoader, loaded: dict[str, str]) -> Iterator[_StyleSheet]:
    sheet = _parse_style_sheet(css)
    for link in sheet.imports:
        yield from _linked(link, name, load, loaded)
    yield sheet


@lru_cache(maxsize=64)
def _parse_style_sheet(css: str) -> _StyleSheet:
    """Parse a style sheet. The pages of a site share theirs, so the result is cached."""
    css = _COMMENT_OR_STRING.sub(r"\1", css)
    sheet = _StyleSheet([link for link, media in _IMPORT.findall(css) if _on_screen(media)], defaultdict(list))
    preludes: list[str] = []
    for position, (text, brace) in enumerate(_UP_TO_BRACE.findall(css)):
        if brace == "{":
            preludes.append(text.rpartition(";")[2].strip())
        elif preludes:
            selectors = preludes.pop()
            if selectors.startswith("@") or not all(map(_group_applies, preludes)):
                continue
            for important, effects in enumerate(_parse_declarations(text)):
                for selector in _SELECTOR.findall(selectors) if effects else ():
                    is_needless = effects.keys() == {"spaced"} and _SELECTS_BLOCK.search(selector)
                    if not (is_needless or _NEVER_MATCHES.search(selector)):
                        classes, words = _requirements(selector)
                        order = bool(important), _specificity(selector), position
                        rule = _Rule(*order, selector, classes, words, effects)
                        sheet.rules[max(classes, default="")].append(rule)
    return sheet


def _requirements(selector: str) -> tuple[frozenset[str], list[str]]:
    """Return the `classes` and `words` of a rule. They save searching a page for a selector that cannot match."""
    parts = [part.replace("\\", "") for part in _SELECTOR_PART.findall(_ARGUMENTS.sub(" ", selector))]
    words = [word for part in parts if part.startswith(("#", "[")) for word in re.findall(r"[\w-]+", part)[-1:]]
    return frozenset(part[1:] for part in parts if part.startswith(".")), words


def _specificity(selector: str) -> tuple[int, int, int]:
    kinds = [part[0] for part in _SELECTOR_PART.findall(selector) if not part.startswith((":where", ":not", ":is"))]
    ids, classes = kinds.count("#"), sum(kind in ".:[" for kind in kinds)
    return ids, classes, len(kinds) - ids - classes


def _group_applies(prelude: str) -> bool:
    """Return whether the rules inside an at-rule apply."""
    if prelude.startswith("@media"):
        return _on_screen(prelude.removeprefix("@media"))
    return prelude.startswith(("@layer", "@supports")) and not prelude.startswith("@supports not")


def _on_screen(media: str) -> bool:
    """Return whether a list of media queries matches a desktop screen. Features other than width do not match."""
    for query in media.lower().split(","):
        words = set(_MEDIA_FEATURE.sub(" ", query).split())
        matches = words <= {"only", "not", "and", "all", "screen"} and all(
            (float(number) * (1 if unit == "px" else _PIXELS_PER_EM) <= _SCREEN_PIXELS)
            == (bound + sign in ("min", ">"))
            for bound, sign, number, unit in _MEDIA_FEATURE.findall(query)
        )
        if matches != ("not" in words):
            return True
    return False


@lru_cache(maxsize=4096)
def _parse_declarations(text: str) -> tuple[Effects, Effects]:
    """Return the effects of the normal declarations, and those of the important ones."""
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in text.lower().split(";"):
        name, _, value = declaration.partition(":")
        value, flag, _ = value.partition("!")
        (important if flag else normal)[name.strip()] = value.strip()
    return _effects(normal), _effects(important)


def _effects(values: dict[str, str]) -> Effects:
    effects: Effects = {}
    for name, value in values.items():
        if name == "display":
            effects[name] = _DISPLAYS.get(value, "")
        elif name == "visibility":
            effects[name] = {"hidden": "hidden", "collapse": "hidden", "visible": "visible"}.get(value, "")
        elif name in ("text-decoration", "text-decoration-line"):
            effects["struck"] = _flag("line-through" in value)
        elif name == "vertical-align":
            is_raised = value == "super" or (value in ("top", "text-top") and "font-size" in values)
            effects["script"] = RAISED if is_raised else LOWERED if value == "sub" else ""
        elif name == "font-family" and (font := value.partition(",")[0].strip("\"' ")) in SYMBOL_FONTS:
            effects["font"] = font
        elif name in ("list-style", "list-style-type"):
            effects["numbering"] = _NUMERAL_STYLES.get(value.replace("latin", "alpha").partition(" ")[0], "")
        elif name in ("clip", "clip-path"):
            effects["clipped"] = _flag(_CLIPS_ALL.match(value))
        elif name == "opacity":
            # Text that is about to fade in is meant to be seen.
            effects["faded"] = _flag(
                _ZERO.fullmatch(value) and not {"transition", "transform", "animation"} & {*values}
            )
        elif name == "font-size" and _ZERO.fullmatch(value):
            effects["sizeless"] = name
        elif name in _SPACING and _adds_side_space(value):
            effects["spaced"] = name
        elif name in ("color", "background", "background-color"):
            paint = "" if value in _NO_PAINT else "white" if _WHITE.fullmatch(value) else "other"
            effects[name.removesuffix("-color")] = paint
    # The remaining effects each take several properties.
    if any(values.get(name, "none") not in _NO_PAINT for name in ("background-image", "position", "text-shadow")):
        effects["background"] = "other"
    if values.get("position") == "relative" and "font-size" in values and values.get("top", "").startswith("-"):
        effects["script"] = RAISED
    is_off_screen = any(_FAR_OFF.match(values.get(name, "")) for name in ("left", "top", "text-indent"))
    if is_off_screen or (
        values.get("overflow") == "hidden"
        and any(_AT_MOST_A_PIXEL.fullmatch(values.get(name, "")) for name in ("width", "height", "max-height"))
        and not any(name.startswith("padding-") for name in values)
    ):
        effects["clipped"] = "overflow"
    return effects


def _adds_side_space(value: str) -> bool:
    lengths = value.split()
    return any(
        length[0] != "-" and length != "none" and not _ZERO.fullmatch(length) for length in lengths[1::2] or lengths
    )


def _flag(condition: object) -> str:
    return "true" if condition else ""
