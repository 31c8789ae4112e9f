"""Reads the text that Word shows for a document, with its tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import cached_property

from attrspec.documents.archive import Element, PartError, local_name, open_archive
from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.document import DocumentText
from attrspec.documents.equations import OMML, omml_text
from attrspec.documents.flow import FlowCell, Part, integer, table_parts, write_parts
from attrspec.documents.office.drawings import A, graphic_parts
from attrspec.documents.office.package import RELATIONSHIP, PackagePart, is_on, main_part
from attrspec.documents.office.word_styles import (
    VALUE,
    Numbering,
    Properties,
    Styles,
    W,
    is_shaded,
    parse_styles,
    properties_of,
)
from attrspec.files.opening import DataFile
from attrspec.text.typography import END, GAP, LOWERED, RAISED, SYMBOL_FONTS, resolve_marks

_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_PARAGRAPH, _RUN, _TEXT, _RUN_SETTINGS, _PARAGRAPH_SETTINGS = (W + name for name in ("p", "r", "t", "rPr", "pPr"))
_TEXT_BOX, _EMBEDDED_OBJECT = f"{W}txbxContent", "{urn:schemas-microsoft-com:office:office}OLEObject"
# A fallback repeats the content before it in an older form.
_SKIPPED = {f"{W}del", f"{W}moveFrom", f"{W}sdtPr", f"{W}rt", _PARAGRAPH_SETTINGS, f"{_COMPATIBILITY}Fallback"}
_SETTINGS_OF = {W + name: f"{W}{name}Pr" for name in ("r", "p", "tc", "tbl")}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_PARTS = {"footnoteReference": "footnotes", "endnoteReference": "endnotes", "commentReference": "comments"}
_SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}
_MIN_RAISE_HALF_POINTS = 6
_BODY_TEXT_LEVEL = 9
_HEADING_STYLE = re.compile(r"heading ([1-9])")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+([0-9]{1,4})\s+\\f\s+"?([^"\\]+)')


def read_docx(file: DataFile) -> DocumentText:
    """Read the page headers, the body and the page footers. Notes and comments come at the end of their section."""
    builder = DocumentBuilder()
    with open_archive(file, "DOCX") as archive:
        main, root = main_part(archive, f"{W}document", "Word document")
        document = _Document(main, root, builder)
        write_parts(builder, document.margin_parts("header"))
        write_parts(builder, _Story(document, main, is_body=True).read(root))
        write_parts(builder, document.margin_parts("footer"))
    return builder.finish()


class _Document:
    """What the body, the notes and the margins of a document share."""

    def __init__(self, main: PackagePart, root: Element, builder: DocumentBuilder) -> None:
        self.main, self.root, self.builder = main, root, builder
        self.styles = next((parse_styles(part.content()) for part in main.related("styles")), Styles(None))
        self._notes: dict[str, dict[str, tuple[PackagePart, Element]]] = {}

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(next((root for _, root in self._roots("numbering")), None), self.styles)

    @cached_property
    def has_backdrop(self) -> bool:
        """Whether the pages have a color, or a drawing that may lie behind the text."""
        roots = (self.root, *(root for kind in ("header", "footer") for _, root in self._roots(kind)))
        paths = (f"{W}background", ".//{*}anchor[@behindDoc='1']", f".//{W}pict")
        return any(root.find(path) is not None for root in roots for path in paths)

    def note_parts(self, kind: str, key: str) -> list[Part]:
        """Return the text of a footnote, endnote or comment, the first time that it is asked for."""
        if kind not in self._notes:
            self._notes[kind] = {note.get(f"{W}id"): (part, note) for part, root in self._roots(kind) for note in root}
        if key not in self._notes[kind]:
            return []
        part, note = self._notes[kind].pop(key)
        return _Story(self, part).read(note)

    def margin_parts(self, kind: str) -> list[Part]:
        """Return the text of the headers or the footers, without repeats."""
        keys = dict.fromkeys(
            reference.get(f"{RELATIONSHIP}id")
            for reference in self.root.iter(f"{W}{kind}Reference")
            if reference.get(f"{W}type") != "first" or reference.getparent().find(f"{W}titlePg") is not None
        )
        distinct: dict[str, list[Part]] = {}
        for key in keys:
            try:
                part = self.main.linked(key)
                parts = _Story(self, part).read(part.xml())
                distinct[repr(parts)] = [Part("paragraph", p.text) if p.kind == "heading" else p for p in parts]
            except PartError as error:
                self.builder.unread(f"a {kind}", str(error))
        return [part for parts in distinct.values() for part in parts]

    def _roots(self, kind: str) -> Iterator[tuple[PackagePart, Element]]:
        for part in self.main.related(kind):
            try:
                yield part, part.xml()
            except PartError as error:
                self.builder.unread(f"the {kind}", str(error))


class _Story:
    """Reads one run of text, which Word calls a story: the body, a note, a header or a footer."""

    def __init__(self, document: _Document, part: PackagePart, is_body: bool = False) -> None:
        self.document, self.part, self.is_body, self.styles = document, part, is_body, document.styles
        self.notes: list[Part] = []
        """The notes of the current section."""
        self.anchored: list[Part] = []
        """The text boxes, charts and diagrams of the current paragraph."""
        self.fields: list[bool] = []
        """For each open field, whether its instruction is being read, as opposed to its result."""

    def read(self, root: Element) -> list[Part]:
        parts = self._parts(root, ends_sections=True)
        if True in self.fields:
            self.document.builder.unread("the text after a field", "its instruction has no end")
        return parts + self.notes

    def _parts(self, container: Element, ends_sections: bool = False) -> list[Part]:
        parts: list[Part] = []
        carried = ""
        for element in _children(container, (_PARAGRAPH, f"{W}tbl", f"{W}altChunk")):
            if element.tag == _PARAGRAPH:
                earlier_notes = len(self.notes)
                part, carried = self._paragraph(element, carried)
                if part and part.kind == "heading" and ends_sections:
                    parts += self.notes[:earlier_notes]
                    del self.notes[:earlier_notes]
                if part and part.kind == "code" and parts and parts[-1].kind == "code":
                    part = Part("code", f"{parts.pop().text}\n{part.text}")
                if part:
                    parts.append(part)
                if self.anchored:
                    parts += self.anchored
                    self.anchored = []
                continue
            if carried:
                parts.append(Part("paragraph", resolve_marks(carried)))
                carried = ""
            if element.tag == f"{W}tbl":
                parts += table_parts(self._rows(element))
            else:
                self.document.builder.unread("an imported part", "open the file in Word and save it to convert that")
        return [*parts, Part("paragraph", resolve_marks(carried))] if carried else parts

    def _paragraph(self, paragraph: Element, carried: str) -> tuple[Part | None, str]:
        """Return the paragraph after the text that was carried into it, or else the text to carry into the next."""
        settings = next(paragraph.iterchildren(_PARAGRAPH_SETTINGS), None)
        direct = properties_of(settings)
        style = self.styles[direct.get("pStyle", "")]
        text = carried + self._inline_text(paragraph, style.run)
        mark = style.run
        for setting in () if settings is None else settings:
            if setting.tag == _RUN_SETTINGS:
                mark = mark | properties_of(setting)
            elif setting.get(f"{W}dropCap") in ("drop", "margin"):
                return None, text
        if mark.get("del") or mark.get("moveFrom") or mark.get("vanish"):
            return None, text

        properties = style.paragraph | direct
        depth = integer(properties.get("ilvl"), 0)
        list_id = properties.get("numId", "0")
        marker = None if list_id == "0" else self.document.numbering.next_marker(list_id, depth)
        text = resolve_marks(text)
        name = style.names[0] if style.names else ""
        if _CODE_STYLE.search(name):
            return Part("code", text), ""
        if not (text := text.strip()):
            return None, ""
        if (level := _heading_level(name, properties)) is not None:
            return Part("heading", f"{marker} {text}" if marker and marker != "-" else text, level), ""
        if "caption" in style.names:
            return Part("caption", f"{marker} {text}" if marker else text), ""
        return Part("paragraph", text) if marker is None else Part("item", text, depth, marker), ""

    def _inline_text(self, container: Element, inherited: Properties) -> str:
        pieces = []
        for element in container:
            if (tag := element.tag) == _RUN:
                pieces.append(self._run_text(element, inherited))
            elif tag.startswith(OMML):
                pieces.append(GAP + omml_text(element, lambda run: self._run_text(run, inherited)) + GAP)
            elif tag == f"{W}fldSimple" and not len(element):
                pieces.append(self._field_text(element.get(f"{W}instr", "")))
            elif tag not in _SKIPPED and len(element):
                pieces.append(self._inline_text(element, inherited))
        return "".join(pieces)

    def _run_text(self, run: Element, properties: Properties) -> str:
        text = ""
        is_shown = not properties or self._is_shown(run, properties)
        for element in run:
            if (tag := element.tag) == _TEXT:
                if is_shown and True not in self.fields:
                    text += _in_font(element.text or "", properties.get("font", ""))
            elif tag == _RUN_SETTINGS:
                if direct := properties_of(element):
                    properties = properties | self.styles[direct.get("rStyle") or "none"].run | direct
                    is_shown = self._is_shown(run, properties)
            elif (name := local_name(element)) == "fldChar":
                text += self._field_mark(element) * is_shown
            elif not is_shown:
                continue
            elif name in _NOTE_PARTS:
                if self.is_body:
                    self.notes += self.document.note_parts(_NOTE_PARTS[name], element.get(f"{W}id"))
                if is_on(element.get(f"{W}customMarkFollows")):
                    is_shown = False
                if name != "commentReference":
                    text += GAP
            else:
                text += self._run_content(element, name, properties)
        return _with_script(text, properties) if properties and text.strip(GAP) else text

    def _is_shown(self, run: Element, properties: Properties) -> bool:
        if properties.get("vanish") or properties.get("strike") or properties.get("dstrike"):
            return False
        if not properties.get("white") or self.document.has_backdrop:
            return True
        return any(map(self._may_have_fill, (run, *run.iterancestors())))

    def _may_have_fill(self, element: Element) -> bool:
        """Return whether this is a text box, or a run, paragraph, cell or table that is shaded or has such a style."""
        if element.tag not in _SETTINGS_OF:
            return bool(element.tag == _TEXT_BOX)
        settings = element.find(_SETTINGS_OF[element.tag])
        direct = properties_of(settings)
        style = direct.get("rStyle") or direct.get("tblStyle") or direct.get("pStyle", "")
        return is_shaded(settings) or self.styles[style].is_shaded

    def _run_content(self, element: Element, name: str, properties: Properties) -> str:
        """Return the text of something in a run other than plain text."""
        if name == "instrText":
            return self._field_text(element.text or "")
        if True in self.fields:
            return ""
        if name == "t":
            return element.text or ""
        if name == "sym":
            code = element.get(f"{W}char", "")
            return (
                _symbol(int(code, 16), element.get(f"{W}font", "")) if re.fullmatch(r"(?i)[\da-f]{1,4}", code) else ""
            )
        if name == "ruby":
            return self._inline_text(element, properties)
        if name in ("drawing", "pict", "object", "AlternateContent"):
            return self._drawing(element)
        return _CHARACTERS.get(name, "")

    def _field_mark(self, mark: Element) -> str:
        """Note where a field begins, reaches its result or ends. Return the value of a form's box or list."""
        kind = mark.get(f"{W}fldCharType")
        if kind != "begin":
            self.fields[-1:] = [False] if kind == "separate" else []
            return ""
        self.fields.append(True)
        for form in mark.iterfind(f"{W}ffData/*"):
            values = {local_name(child): child.get(VALUE, "1") for child in form}
            if form.tag == f"{W}checkBox":
                return "☒" if is_on(values.get("checked", values.get("default"))) else "☐"
            if form.tag == f"{W}ddList":
                chosen = integer(values.get("result", values.get("default")), 0)
                return "".join(entry.get(VALUE, "") for entry in form.findall(f"{W}listEntry")[chosen : chosen + 1])
        return ""

    def _field_text(self, instruction: str) -> str:
        """Return the text of a field that stores no result."""
        if instruction.lstrip().upper().startswith("EQ "):
            self.document.builder.unread("an equation", "it is an EQ field")
        symbol = _SYMBOL_FIELD.match(instruction)
        return _symbol(int(symbol[1]), symbol[2].strip()) if symbol else ""

    def _drawing(self, drawing: Element) -> str:
        """Read a drawing's text boxes, charts and diagrams, and return what it leaves in its line."""
        if any(is_on(frame.get("hidden")) for frame in drawing.iterfind(".//{*}docPr")):
            return ""
        anchored, self.anchored, text = self.anchored, [], ""
        for element in _children(drawing, (_TEXT_BOX, _EMBEDDED_OBJECT, f"{A}graphicData")):
            try:
                if element.tag == _EMBEDDED_OBJECT:
                    text = GAP
                    raise PartError(f"an embedded object of the type `{element.get('ProgID')}`")
                if element.tag == f"{A}graphicData":
                    anchored += graphic_parts(element, self.part)
            except PartError as error:
                self.document.builder.unread("a drawing", str(error))
            for box in [element] if element.tag == _TEXT_BOX else _children(element, (_TEXT_BOX,)):
                anchored += self._parts(box)
        self.anchored = anchored
        return GAP if drawing.find("{*}inline") is not None else text

    def _rows(self, table: Element) -> list[list[FlowCell]]:
        rows: list[list[FlowCell]] = []
        # For each column, the row and the index of the cell that a merged cell below it would continue.
        above: dict[int, tuple[list[FlowCell], int]] = {}
        for element in _children(table, (f"{W}tr",)):
            properties = properties_of(element.find(f"{W}trPr"))
            if properties.get("del"):
                continue
            is_header = bool(properties.get("tblHeader")) or (not rows and self._stands_out(element, table))
            column = integer(properties.get("gridBefore"), 0)
            row = [FlowCell([], colspan=column)] if column > 0 else []
            current = {}
            for cell in _children(element, (f"{W}tc",)):
                settings = {child.tag: child.get(VALUE) for parent in cell.iterchildren(f"{W}tcPr") for child in parent}
                span = integer(settings.get(f"{W}gridSpan"), 1)
                if settings.get(f"{W}vMerge", "restart") != "restart" and column in above:
                    origin, index = current[column] = above[column]
                    origin[index] = origin[index]._replace(rowspan=origin[index].rowspan + 1)
                elif settings.get(f"{W}hMerge", "restart") != "restart" and row:
                    row[-1] = row[-1]._replace(colspan=row[-1].colspan + span)
                else:
                    current[column] = row, len(row)
                    row.append(FlowCell(self._parts(cell), 1, span, is_header))
                column += span
            rows.append(row)
            above = current
        return rows

    def _stands_out(self, first_row: Element, table: Element) -> bool:
        """Return whether the first row looks like a header: the table's style sets it apart, or all of it is bold."""
        style = self.styles[properties_of(table.find(f"{W}tblPr")).get("tblStyle") or "none"]
        look = table.find(f"{W}tblPr/{W}tblLook")
        if style.formats_first_row and look is not None and is_on(look.get(f"{W}firstRow")):
            return True
        weights = [run.find(f"{_RUN_SETTINGS}/{W}b") for run in first_row.iterfind(f".//{_RUN}[{_TEXT}]")]
        return bool(weights) and all(bold is not None and is_on(bold.get(VALUE, "1")) for bold in weights)


def _children(container: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield the outermost elements with these tags, also from inside wrappers such as content controls."""
    for element in container:
        if (tag := element.tag) in tags:
            yield element
        elif tag not in _SKIPPED and len(element):
            yield from _children(element, tags)


def _heading_level(style_name: str, properties: Properties) -> int | None:
    if style_name == "title":
        return 0
    if "outlineLvl" in properties:
        level = integer(properties["outlineLvl"], _BODY_TEXT_LEVEL)
        return level + 1 if level < _BODY_TEXT_LEVEL else None
    heading = _HEADING_STYLE.fullmatch(style_name)
    return int(heading[1]) if heading else None


def _with_script(text: str, properties: Properties) -> str:
    """Mark a run's text if it is raised or lowered."""
    script = _SCRIPTS.get(properties.get("vertAlign", ""))
    if "position" in properties and integer(properties["position"], 0) >= _MIN_RAISE_HALF_POINTS:
        script = RAISED
    return script + text + END if script else text


def _in_font(text: str, font: str) -> str:
    return text.translate(SYMBOL_FONTS[font]) if font in SYMBOL_FONTS else text


def _symbol(code: int, font: str) -> str:
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else _in_font(chr(code), font.lower())
