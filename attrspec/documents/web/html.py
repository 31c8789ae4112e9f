"""Reads the text that a browser shows for an HTML page. Lexbor builds the same tree as a browser does.

Nothing is dropped as boilerplate, since the evidence may be in a footer or a note.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode

from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.document import DocumentText
from attrspec.documents.equations import mathml_text
from attrspec.documents.flow import FlowCell, Part, integer, numeral, one_line, table_parts, write_parts
from attrspec.documents.web.css import Effects, StyleSheetLoader, computed_styles
from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.store.checksums import checksum
from attrspec.text.typography import END, GAP, LOWERED, RAISED, SYMBOL_FONTS, resolve_marks

_Visit: TypeAlias = Iterator[bool]
"""A generator for one element. The element's children are read when it yields, and skipped if it never does."""

_LINE_BREAK = "\x06"
_MAX_REFERENCE_MARK = 12
_BLOCKS = """address article aside blockquote body center dd details div dl dt fieldset figure footer form header hgroup
hr legend main nav option p section summary text textarea"""
_NOT_SHOWN = """-comment audio canvas datalist desc epub:case head metadata noembed noframes rp rt script style title
video"""
_EMPTY_XML_ELEMENT = re.compile(r"""<(?!br\b)([\w:-]++)((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+')*+)/>""")
_DECLARED_ENCODING = re.compile(r"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w-]+)""")
_DECLARATION_BYTES = 1024
# The names that mean another encoding to a browser than to Python.
_WEB_ENCODINGS = {"iso-8859-1": "cp1252", "latin1": "cp1252", "shift_jis": "cp932", "utf-16": "utf-8"}
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def read_html(file: DataFile) -> DocumentText:
    builder, html = DocumentBuilder(), _decoded(file)
    if file.extension == ".xhtml" or html.startswith("<?xml"):
        html = xhtml_as_html(html)
    title, parts = page_parts(html, file.name, partial(_load_style_sheet, file), builder)
    if not any(part.kind == "heading" and part.text == title for part in parts):
        builder.heading(title, 0)
    write_parts(builder, parts)
    return builder.finish()


def page_parts(html: str, name: str, load: StyleSheetLoader, builder: DocumentBuilder) -> tuple[str, list[Part]]:
    """Return the title and the content of the page `name`. What cannot be read is reported to the builder."""
    page = LexborHTMLParser(html)
    styles = computed_styles(page, html, name, load)
    # A page that is hidden as a whole is waiting for a script to show it.
    for node in filter(None, (page.root, page.body)):
        styles[node.mem_id] = {"background": styles.get(node.mem_id, {}).get("background", "")}
    title = page.head.css_first("title") if page.head else None
    return " ".join(title.text().split()) if title else "", _PageReader(styles, builder).read(page.root)


def xhtml_as_html(xhtml: str) -> str:
    """Rewrite the XML syntax that HTML reads differently: `<script/>` is left open, and CDATA is a comment."""
    xhtml = _CDATA.sub(lambda data: data[1].replace("&", "&amp;").replace("<", "&lt;"), xhtml)
    return _EMPTY_XML_ELEMENT.sub(lambda tag: f"<{tag[1]}{tag[2]}></{tag[1]}>", xhtml)


def _decoded(file: DataFile) -> str:
    """Return the text of a page in the encoding that it declares.

    Editors save a page in another encoding and leave its declaration as it was. So valid UTF-8 is always read as
    such, and if the declared encoding does not fit either, the encoding is detected as for any file.
    """
    with replace(file, encoding="latin-1").opened() as raw:
        declared = None if file.encoding else _DECLARED_ENCODING.search(raw.read(_DECLARATION_BYTES).lower())
    for encoding in ("utf-8", _WEB_ENCODINGS.get(declared[1], declared[1])) if declared else ():
        with suppress(RunError):
            return replace(file, encoding=encoding).text()
    return file.text()


def style_sheets_changed(pages: Iterable[DataFile]) -> bool:
    """Return whether a style sheet differs from what it was when these files, which share a folder, were read."""
    links = {link: page for page in pages for link in page.style_sheets.items()}
    return any(_style_sheet(page, name)[1] != digest for (name, digest), page in links.items())


def _load_style_sheet(page: DataFile, name: str) -> str:
    text, page.style_sheets[name] = _style_sheet(page, name)
    if not page.style_sheets[name]:
        page.remarks["pages that link to a style sheet that could not be read, so hidden text may count"] = page.name
    return text


def _style_sheet(page: DataFile, name: str) -> tuple[str, str]:
    """Return a style sheet and its checksum, or empty strings. Nothing outside the domain's folder is opened."""
    with suppress(OSError, ValueError, RunError):
        folder = page.path.absolute().parents[page.name.count("/")].resolve()
        if "//" not in name and (path := Path(os.path.realpath(folder / name))).is_relative_to(folder):
            return _read_style_sheet(DataFile.at(path, name, "latin-1"))
    return "", ""


@lru_cache(maxsize=32)
def _read_style_sheet(file: DataFile) -> tuple[str, str]:
    """Read a style sheet as UTF-8. A stray byte in it, usually in a comment, does not matter to the text."""
    content = file.text().encode("latin-1")
    return content.decode("utf-8-sig", "replace"), checksum([content]).hex()


@dataclass
class _List:
    numbers: Iterator[int] = field(default_factory=count)
    style: str = ""
    """That of `numeral`, or empty for bullets."""


@dataclass(slots=True)
class _Flow:
    """The content of the page, or of one cell or heading, so far."""

    parts: list[Part]
    lists: list[_List]
    marker: str | None = None
    """In a list item, the marker of its next paragraph, which is empty after the first."""


class _PageReader:
    def __init__(self, styles: dict[int, Effects], builder: DocumentBuilder) -> None:
        self.styles, self.builder = styles, builder
        self.flow = _Flow([], [])
        self.pieces: list[str] = []
        """The text of the open paragraph."""
        self.rows: list[list[FlowCell]] = []
        """The rows of the open table."""
        self.is_visible = True
        """Whether the text has neither `visibility: hidden` nor the white of its background."""
        self.inherited: Effects = {"visibility": "visible", "color": "other", "background": "white"}
        self.is_struck = self.in_code = self.in_table_head = False

    def read(self, node: Any) -> list[Part]:
        """Read a tree. There is no recursion, because tags that are left open can nest thousands deep."""
        styles, pieces, visitors = self.styles, self.pieces, _VISITORS
        open_elements: list[tuple[LexborNode, _Visit | None]] = []
        while True:
            while node is not None:
                if (tag := node.tag) == "-text":
                    text = node.text_content
                    if (pieces or not text.isspace() or self.in_code) and self.is_visible and not self.is_struck:
                        pieces.append(text)
                else:
                    if styles and node.mem_id in styles:
                        visit: _Visit | None = self._styled(node, tag, styles[node.mem_id])
                    else:
                        visit = visitors[tag](self, node) if tag in visitors else None
                    if visit is None or next(visit, False):
                        open_elements.append((node, visit))
                        node = node.first_child
                        continue
                node = node.next
            if not open_elements:
                self._end_paragraph()
                return self.flow.parts
            node, visit = open_elements.pop()
            if visit is not None:
                next(visit, None)
            node = node.next

    def _write(self, text: str) -> None:
        if self.is_visible and not self.is_struck:
            self.pieces.append(text)

    def _end_paragraph(self) -> None:
        if not self.pieces:
            return
        if self.in_code:
            self.pieces.append("" if self.pieces[-1][-1:] in ("", "\n", _LINE_BREAK) else "\n")
            return
        text = "".join(self.pieces)
        self.pieces.clear()
        text = resolve_marks(text).replace("\n", " ").replace("\t", " ")
        while "  " in text:
            text = text.replace("    ", " ").replace("  ", " ")
        if _LINE_BREAK in text:
            text = "\n".join(map(str.strip, text.split(_LINE_BREAK)))
        flow = self.flow
        for paragraph in text.split("\n\n"):
            if not (paragraph := paragraph.strip()):
                continue
            if flow.marker is None:
                flow.parts.append(Part("paragraph", paragraph))
            else:
                flow.parts.append(Part("item", paragraph, max(len(flow.lists) - 1, 0), flow.marker))
                flow.marker = ""

    def _separately(self, parts: list[Part]) -> _Visit:
        """Read an element's content into `parts`, apart from the text around it."""
        self._end_paragraph()
        outer, self.flow = self.flow, _Flow(parts, [])
        yield True
        self._end_paragraph()
        self.flow = outer

    def _styled(self, node: LexborNode, tag: str, effects: Effects) -> _Visit:
        """Visit an element with the effects of its CSS."""
        display, visitor = effects.get("display"), _VISITORS.get(tag)
        if display == "none":
            return
        is_leaf = effects.get("sizeless") and not any(child.is_element_node for child in node.iter())
        if (is_leaf or effects.get("clipped") or effects.get("faded")) and tag not in ("td", "th"):
            self._write(GAP)
            return
        if display == "inline" and tag in ("div", "p"):
            visitor = None
        if visitor is None and display == "block":
            visitor = _PageReader._block
        elif visitor is None and (script := effects.get("script")):
            visitor = _PageReader._superscript if script == RAISED else _PageReader._subscript
        if display == "flex":
            for child in [child for child in node.iter() if child.is_element_node][1:]:
                child.insert_before(" ")

        outer = self.inherited, self.is_visible, self.is_struck
        self.inherited = style = {name: effects.get(name) or value for name, value in self.inherited.items()}
        self.is_visible = style["visibility"] == "visible" and not style["color"] == style["background"] == "white"
        self.is_struck = self.is_struck or bool(effects.get("struck"))
        has_gaps = display in ("box", "flex") or effects.get("spaced") or not self.is_visible
        if has_gaps and self.pieces:
            self.pieces.append(GAP)
        if font := effects.get("font"):
            self._write(node.text().translate(SYMBOL_FONTS[font]))
        else:
            yield from visitor(self, node) if visitor else (True,)
        if has_gaps and self.pieces:
            self.pieces.append(GAP)
        self.inherited, self.is_visible, self.is_struck = outer

    def _block(self, node: LexborNode) -> _Visit:
        if self.pieces:
            self._end_paragraph()
        yield True
        if self.pieces:
            self._end_paragraph()

    def _heading(self, node: LexborNode) -> _Visit:
        parts: list[Part] = []
        yield from self._separately(parts)
        if parts:
            self.flow.parts += Part("heading", one_line(parts[:1]), int(str(node.tag)[1])), *parts[1:]

    def _caption(self, node: LexborNode) -> _Visit:
        parts: list[Part] = []
        yield from self._separately(parts)
        self.flow.parts.append(Part("caption", one_line(parts)))

    def _code(self, node: LexborNode) -> _Visit:
        self._end_paragraph()
        outer, self.in_code = self.in_code, True
        yield True
        self.in_code = outer
        if not outer:
            self.flow.parts.append(Part("code", resolve_marks("".join(self.pieces)).replace(_LINE_BREAK, "\n")))
            self.pieces.clear()

    def _list(self, node: LexborNode) -> _Visit:
        self._end_paragraph()
        new = _List()
        if node.tag == "ol":
            attributes = node.attributes
            step, start = (-1, sum(child.tag == "li" for child in node.iter())) if "reversed" in attributes else (1, 1)
            style = self.styles.get(node.mem_id, {}).get("numbering", attributes.get("type") or "1")
            new = _List(count(integer(attributes.get("start"), start), step), style)
        self.flow.lists.append(new)
        yield True
        self._end_paragraph()
        self.flow.lists.pop()

    def _item(self, node: LexborNode) -> _Visit:
        self._end_paragraph()
        flow = self.flow
        outer, flow.marker = flow.marker, "-"
        if flow.lists and (current := flow.lists[-1]).style:
            if value := node.attrs.get("value"):
                current.numbers = count(integer(value, 1))
            flow.marker = f"{numeral(next(current.numbers), current.style)}."
        yield True
        self._end_paragraph()
        flow.marker = outer and ""

    def _table(self, node: LexborNode) -> _Visit:
        self._end_paragraph()
        outer = self.rows, self.in_table_head
        self.rows, self.in_table_head = [], False
        yield True
        self._end_paragraph()
        self.flow.parts += table_parts(self.rows, node.attrs.get("role") in ("presentation", "none"))
        self.rows, self.in_table_head = outer

    def _row_group(self, node: LexborNode) -> _Visit:
        self.in_table_head, first = node.tag == "thead", len(self.rows)
        yield True
        # No cell reaches past its group of rows, and a span of 0 reaches to the end of it.
        for rows_left, row in enumerate(reversed(self.rows[first:]), 1):
            for index, cell in enumerate(row):
                if not 0 < cell.rowspan <= rows_left:
                    row[index] = cell._replace(rowspan=rows_left)

    def _row(self, node: LexborNode) -> _Visit:
        self.rows.append([])
        yield True

    def _cell(self, node: LexborNode) -> _Visit:
        parts: list[Part] = []
        if node.first_child is not None:
            yield from self._separately(parts)
        attributes = node.attributes
        has_spans = "rowspan" in attributes or "colspan" in attributes
        spans = (integer(attributes.get("rowspan"), 1), integer(attributes.get("colspan"), 1)) if has_spans else (1, 1)
        if self.rows:
            self.rows[-1].append(FlowCell(parts, *spans, self.in_table_head or node.tag == "th"))
        else:  # In SVG and MathML, a cell can be outside any table.
            self.flow.parts += parts

    def _superscript(self, node: LexborNode) -> _Visit:
        text, parent = node.text().strip(), node.parent
        is_link = node.css_first("a[href]") or (parent and parent.tag == "a" and parent.text().strip() == text)
        if is_link and len(text) <= _MAX_REFERENCE_MARK:
            self._write(GAP)
        else:
            yield from self._between(RAISED, END)

    def _subscript(self, node: LexborNode) -> _Visit:
        return self._between(LOWERED, END)

    def _between(self, start: str, end: str) -> _Visit:
        self._write(start)
        yield True
        self._write(end)

    def _deleted(self, node: LexborNode) -> _Visit:
        outer, self.is_struck = self.is_struck, True
        yield True
        self.is_struck = outer

    def _font(self, node: LexborNode) -> _Visit:
        if symbols := SYMBOL_FONTS.get((node.attrs.get("face") or "").lower()):
            self._write(node.text().translate(symbols))
        else:
            yield True

    def _dialog(self, node: LexborNode) -> _Visit:
        return self._block(node) if "open" in node.attrs else iter(())

    def _replaced(self, node: LexborNode) -> _Visit:
        """Write the text of an element that a browser draws as a whole."""
        tag, attributes = node.tag, node.attributes
        if tag == "br":
            self._write(_LINE_BREAK)
        elif tag == "img":
            self._write(f" {alt} " if (alt := attributes.get("alt")) else GAP)
        elif tag == "input":
            kind = (attributes.get("type") or "").lower()
            if kind in ("checkbox", "radio"):
                self._write("☑ " if "checked" in attributes else "")
            elif kind not in ("hidden", "password"):
                self._write(f" {attributes.get('value') or ''} ")
        elif tag == "math":
            try:
                self._write(GAP + mathml_text(node) + GAP)
            except RecursionError:
                self.builder.unread("an equation", "it nests too deeply")
        elif source := attributes.get("src") or ("srcdoc" in attributes and "srcdoc"):
            self.builder.unread(f"the frame `{source[:100]}`", "it shows another page")
        return iter(())


_VISITORS: dict[str, Callable[[_PageReader, LexborNode], _Visit]] = {
    **dict.fromkeys(_BLOCKS.split(), _PageReader._block),
    **dict.fromkeys(_NOT_SHOWN.split(), lambda reader, node: iter(())),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), _PageReader._heading),
    **dict.fromkeys(("caption", "figcaption"), _PageReader._caption),
    **dict.fromkeys(("pre", "xmp", "listing"), _PageReader._code),
    **dict.fromkeys(("ul", "ol", "menu"), _PageReader._list),
    **dict.fromkeys(("thead", "tbody", "tfoot"), _PageReader._row_group),
    **dict.fromkeys(("td", "th"), _PageReader._cell),
    **dict.fromkeys(("del", "s", "strike"), _PageReader._deleted),
    **dict.fromkeys(("br", "img", "input", "math", "iframe", "frame"), _PageReader._replaced),
    **dict.fromkeys(("button", "tspan"), lambda reader, node: reader._between(GAP, GAP)),
    "q": lambda reader, node: reader._between("“", "”"),
    "li": _PageReader._item,
    "table": _PageReader._table,
    "tr": _PageReader._row,
    "sup": _PageReader._superscript,
    "sub": _PageReader._subscript,
    "font": _PageReader._font,
    "dialog": _PageReader._dialog,
}
