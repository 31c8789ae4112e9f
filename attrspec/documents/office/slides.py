"""Reads a PowerPoint presentation. Each slide is a page, with its title, its shapes and then its speaker notes."""

from collections.abc import Iterator

from attrspec.documents.archive import Element, PartError, local_name, open_archive
from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.document import DocumentText
from attrspec.documents.flow import Part, integer, one_line, write_parts
from attrspec.documents.office.drawings import A, graphic_parts, text_parts
from attrspec.documents.office.package import RELATIONSHIP, PackagePart, is_on, main_part
from attrspec.files.opening import DataFile

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_SHAPES = f"{_P}cSld/{_P}spTree"


def read_pptx(file: DataFile) -> DocumentText:
    builder = DocumentBuilder()
    with open_archive(file, "PPTX") as archive:
        presentation, root = main_part(archive, f"{_P}presentation", "presentation")
        size: Element = next(root.iterchildren(f"{_P}sldSz"), {})
        slide_size = integer(size.get("cx"), 2**31), integer(size.get("cy"), 2**31)
        seen = set()
        templates: dict[str, Element] = {}
        for number, entry in enumerate(root.iterfind(f"{_P}sldIdLst/{_P}sldId"), 1):
            try:
                slide = presentation.linked(entry.get(f"{RELATIONSHIP}id"))
                if slide.name in seen:
                    raise PartError("it repeats the part of an earlier slide")
                seen.add(slide.name)
                _write_slide(builder, slide, number, slide_size, templates)
            except PartError as error:
                builder.unread(f"slide {number}", str(error))
    return builder.finish()


def _write_slide(
    builder: DocumentBuilder, slide: PackagePart, number: int, size: tuple[int, int], templates: dict[str, Element]
) -> None:
    root = slide.xml()
    if not is_on(root.get("show", "1")):
        return
    title: list[Part] = []
    body: list[Part] = []
    for shape in _shapes(root.iterfind(f"{_SHAPES}/*")):
        if _is_beside_slide(shape, *size):
            continue
        role = _role(shape)
        for text in shape.iterchildren(f"{_P}txBody") if role != "sldNum" else ():
            (title if role in ("title", "ctrTitle") else body).extend(text_parts(text, role in ("obj", "body")))
        for graphic in shape.iterfind(f"{A}graphic/{A}graphicData"):
            try:
                body += graphic_parts(graphic, slide)
            except PartError as error:
                builder.unread(f"part of slide {number}", str(error))
    if not title and not body and root.find(f".//{A}blip") is not None:
        builder.unread(f"slide {number}", "a picture with no text")
    try:
        body += _template_parts(slide, root, size, templates)
    except PartError as error:
        builder.unread(f"the layout of slide {number}", str(error))
    try:
        body += _notes(slide)
    except PartError as error:
        builder.unread(f"the notes of slide {number}", str(error))
    if title or body:
        builder.page(number)
        # Without a heading of its own, the slide would be read as part of the one before it.
        builder.heading(one_line(title).replace("\n", " ") or f"Slide {number}", 1)
        write_parts(builder, body)


def _template_parts(
    part: PackagePart, root: Element, size: tuple[int, int], seen: dict[str, Element]
) -> Iterator[Part]:
    """Yield what a slide shows of its layout and master, unless an earlier slide did. Placeholders are not shown."""
    for kind in ("slideLayout", "slideMaster"):
        if not is_on(root.get("showMasterSp", "1")) or not (template := next(part.related(kind), None)):
            return
        if template.name not in seen:
            seen[template.name] = template.xml()
            for shape in _shapes(seen[template.name].iterfind(f"{_SHAPES}/*")):
                if not _role(shape) and not _is_beside_slide(shape, *size):
                    for text in shape.iterchildren(f"{_P}txBody"):
                        yield from text_parts(text)
                    for graphic in shape.iterfind(f"{A}graphic/{A}graphicData"):
                        yield from graphic_parts(graphic, template)
        part, root = template, seen[template.name]


def _shapes(elements: Iterator[Element]) -> Iterator[Element]:
    """Yield the shapes that are not hidden, out of their groups, in the slide's reading order."""
    for element in elements:
        tag = local_name(element)
        if tag == "AlternateContent":
            yield from _shapes(element.iterfind("{*}Choice[1]/*"))
        elif tag in ("sp", "graphicFrame", "grpSp"):
            if any(is_on(shape.get("hidden")) for shape in element.iterfind(f"*/{_P}cNvPr")):
                continue
            yield from _shapes(iter(element)) if tag == "grpSp" else [element]


def _role(shape: Element) -> str:
    """Return the type of placeholder that a shape fills, such as `title`, or nothing for a free shape."""
    placeholder = shape.find(f"*/{_P}nvPr/{_P}ph")
    return "" if placeholder is None else str(placeholder.get("type", "obj"))


def _is_beside_slide(shape: Element, width: int, height: int) -> bool:
    """Return whether the shape lies wholly outside the slide. Those in a group have coordinates of their own."""
    corner, extent = shape.find(f"{_P}spPr/{A}xfrm/{A}off"), shape.find(f"{_P}spPr/{A}xfrm/{A}ext")
    if corner is None or extent is None or shape.getparent().tag != f"{_P}spTree" or corner.getparent().get("rot"):
        return False
    left, top = integer(corner.get("x"), 0), integer(corner.get("y"), 0)
    right, bottom = left + integer(extent.get("cx"), 0), top + integer(extent.get("cy"), 0)
    return left >= width or top >= height or right < 0 or bottom < 0


def _notes(slide: PackagePart) -> list[Part]:
    return [
        part
        for notes in slide.related("notesSlide")
        for shape in _shapes(notes.xml().iterfind(f"{_SHAPES}/*"))
        if _role(shape) in ("body", "")
        for text in shape.iterchildren(f"{_P}txBody")
        for part in text_parts(text)
    ]
