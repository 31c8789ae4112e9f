"""All the text of an HTML page or a Word document, in paragraphs and table rows.

Nothing is dropped as boilerplate, since the evidence may stand in a footer or a note.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from attrspec.documents.document import DocumentText
from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.text.citation_markers import SUPERSCRIPTS

Role: TypeAlias = Literal["inline", "block", "row", "cell", "raised", "verbatim", "unseen"]

_HTML_BLOCKS = """address article aside blockquote body button caption center dd details dialog div dl dt fieldset
figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p section summary table textarea
title ul"""
_HTML: dict[str, Role] = {
    **dict.fromkeys(_HTML_BLOCKS.split(), "block"),
    "tr": "row",
    "td": "cell",
    "th": "cell",
    "sup": "raised",
    "pre": "verbatim",
    "script": "unseen",
    "style": "unseen",
}
# A text box is stored twice, once as a `Fallback`. Tracked changes are read as accepted.
_WORD: dict[str, Role] = {
    "p": "block",
    "tr": "row",
    "tc": "cell",
    **dict.fromkeys(("Fallback", "del", "moveFrom", "pPr"), "unseen"),
}
_WORD_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WORD_PARTS = ("document.main", "footnotes", "endnotes", "header", "footer", "comments", "diagramData")
_RAISE = str.maketrans("0123456789-−", f"{SUPERSCRIPTS}⁻⁻")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAK = re.compile(r" *\n *| {2,}")


@dataclass
class _Box:
    """An element that is no mere part of a line."""

    role: Role
    pieces: list[str] = field(default_factory=list)
    """Of the paragraph that is open."""
    paragraphs: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)

    def end_paragraph(self) -> None:
        text = "".join(self.pieces)
        if self.role != "verbatim":
            text = _BREAK.sub(lambda match: "\n" if "\n" in match[0] else " ", text)
        self.paragraphs += filter(None, [text.strip()])
        self.pieces = []

    def finished(self) -> list[str]:
        self.end_paragraph()
        # A table that lays out a page has whole sections in its cells.
        if any(len(cell) > 1 for cell in self.cells) or len(self.cells) < 2 or not any(self.cells):
            return [*self.paragraphs, *(paragraph for cell in self.cells for paragraph in cell)]
        return [*self.paragraphs, "| " + " | ".join("".join(cell).replace("\n", " ") for cell in self.cells) + " |"]


class _Flow:
    """The target of an lxml parser. It builds no tree, and so loses nothing that is nested too deeply for one."""

    def __init__(self) -> None:
        self.boxes = [_Box("block")]
        self.roles: list[Role] = []

    def enter(self, role: Role) -> None:
        self.roles.append(role)
        if role == "block":
            self.boxes[-1].end_paragraph()
        elif role != "inline":
            self.boxes.append(_Box(role))

    def write(self, text: str) -> None:
        self.boxes[-1].pieces.append(text)

    def end(self, tag: str) -> None:
        role = self.roles.pop()
        if role == "block":
            self.boxes[-1].end_paragraph()
        if role in ("inline", "block"):
            return
        paragraphs, outer = self.boxes.pop().finished(), self.boxes[-1]
        if role == "raised":
            self.write(_raised(" ".join(paragraphs)))
        elif role == "cell" and outer.role == "row":
            outer.cells.append(paragraphs)
        elif role != "unseen":
            outer.end_paragraph()
            outer.paragraphs += paragraphs

    def close(self) -> str:
        while self.roles:
            self.end("")
        return "\n\n".join(self.boxes[0].finished()).replace(" |\n\n| ", " |\n| ")


class _Html(_Flow):
    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.enter(_HTML.get(tag, "inline"))
        if tag == "br":
            self.write("\n")
        elif tag == "img" and attributes.get("alt"):
            self.data(f" {attributes['alt']} ")

    def data(self, text: str) -> None:
        self.write(text if self.boxes[-1].role == "verbatim" else _SPACES.sub(" ", text))


class _Word(_Flow):
    name = ""
    """Of the element that started last, while it is open."""
    raised = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.name = tag.rpartition("}")[2]
        self.enter(_WORD.get(self.name, "inline"))
        if self.name in ("r", "vertAlign"):
            self.raised = "superscript" in attributes.values()
        self.write(_WORD_CHARACTERS.get(self.name, ""))

    def data(self, text: str) -> None:
        if self.name == "t":
            self.write(_raised(text) if self.raised else text)

    def end(self, tag: str) -> None:
        self.name = ""
        super().end(tag)


def _raised(text: str) -> str:
    """10² is not 102."""
    return text.translate(_RAISE) if re.fullmatch(r"[-−]?[0-9]*\s*", text) else text


def read_html(file: DataFile) -> DocumentText:
    from lxml import etree

    parser = etree.HTMLParser(target=_Html(), encoding="utf-8", huge_tree=True)
    text: str = etree.fromstring(file.text().encode() + b"\n", parser)
    for fault in parser.error_log.filter_from_fatals():
        raise RunError(f"{file.path}:{fault.line}", f"cannot read the page from here on: {fault.message.strip()}")
    return DocumentText(text, {})


def read_docx(file: DataFile) -> DocumentText:
    """The body, and then its notes, headers, footers, comments and diagrams."""
    from docx.opc.package import OpcPackage
    from lxml import etree

    file.require_small_archive("DOCX")
    try:
        parts = OpcPackage.open(str(file.path)).parts
        blobs = [part.blob for name in _WORD_PARTS for part in parts if part.content_type.endswith(f".{name}+xml")]
        if not blobs:
            raise ValueError("it holds no Word document")
        texts = [etree.fromstring(blob, etree.XMLParser(target=_Word(), resolve_entities=False)) for blob in blobs]
    # For a damaged package, python-docx lets through whatever its parts raise.
    except Exception as error:
        raise file.damaged("DOCX", error) from None
    return DocumentText("\n\n".join(dict.fromkeys(filter(None, texts))), {})
