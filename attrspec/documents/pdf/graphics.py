"""Inspects what is drawn on a page, to hide the text that cannot be seen and to find the rules and pictures."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from typing import Any, NamedTuple, TypeAlias

from pypdfium2 import PdfMatrix, raw

Color: TypeAlias = tuple[int, int, int, int]
"""Red, green, blue and opacity, from 0 to 255."""

_NEARLY_WHITE = 250
_MAX_RULE_THICKNESS = 3
_MAX_COVER_LINES = 3
"""A taller shape may be clipped to a frame, so it does not count as covering the text within its bounds."""


class Box(NamedTuple):
    """A rectangle in points, with y growing upward."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)

    def contains_center_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x <= self.right and self.bottom <= y <= self.top


class Graphics(NamedTuple):
    rules: list[Box]
    """The thin lines, which may separate a table's rows or strike text out."""
    pictures: list[Box]
    has_shapes: bool


class _Drawn(NamedTuple):
    order: int
    handle: Any
    matrix: Any
    """From the form XObject that contains the object to the page. None for an object on the page itself."""
    color: Color

    def box(self) -> Box:
        sides = c_float(), c_float(), c_float(), c_float()
        raw.FPDFPageObj_GetBounds(self.handle, *sides)
        values = [side.value for side in sides]
        return Box(*(self.matrix.on_rect(*values) if self.matrix else values))


def hide_unseen_text(page: Any) -> Graphics:
    """Deactivate the text that is invisible, white on white or covered, and return the page's other content."""
    texts: list[_Drawn] = []
    graphics = Graphics([], [], False)
    backgrounds: list[Box] = []
    covers: list[tuple[_Drawn, Box]] = []
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    fill_mode, is_stroked = c_int(), c_int()
    for order, (kind, handle, matrix) in enumerate(_objects(page.raw, None)):
        has_color = raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha)
        color = (red.value, green.value, blue.value, alpha.value) if has_color else (0, 0, 0, 255)
        drawn = _Drawn(order, handle, matrix, color)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts.append(drawn)
            continue
        box = drawn.box()
        if kind != raw.FPDF_PAGEOBJ_PATH:
            graphics.pictures.append(box)
        elif min(box.top - box.bottom, box.right - box.left) <= _MAX_RULE_THICKNESS:
            graphics.rules.append(box)
        elif raw.FPDFPath_GetDrawMode(handle, fill_mode, is_stroked) and fill_mode.value:
            if min(color[:3]) < _NEARLY_WHITE:
                backgrounds.append(box)
            if not matrix and raw.FPDFPath_CountSegments(handle) <= 5 and not raw.FPDFPageObj_HasTransparency(handle):
                covers.append((drawn, box))
    for text in texts:
        if _is_invisible(text, graphics.pictures, backgrounds) or (covers and _is_covered(text, covers)):
            raw.FPDFPageObj_SetIsActive(text.handle, False)
    return graphics._replace(has_shapes=bool(backgrounds))


def _objects(container: Any, matrix: Any) -> Iterator[tuple[int, Any, Any]]:
    """Yield the kind, handle and matrix of each object of a page or form XObject, in the order of drawing."""
    count = raw.FPDFFormObj_CountObjects if matrix else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if matrix else raw.FPDFPage_GetObject
    for index in range(count(container)):
        handle = get(container, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(handle, inner := raw.FS_MATRIX())
            yield from _objects(handle, PdfMatrix.from_raw(inner).multiply(matrix or PdfMatrix()))
        else:
            yield kind, handle, matrix


def _is_invisible(text: _Drawn, pictures: list[Box], backgrounds: list[Box]) -> bool:
    """Return whether the text leaves no mark. Invisible text on a picture is the picture's OCR layer, and is kept."""
    mode = raw.FPDFTextObj_GetTextRenderMode(text.handle)
    red, green, blue, alpha = text.color
    if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode == raw.FPDF_TEXTRENDERMODE_FILL and not alpha):
        behind = pictures
    elif mode == raw.FPDF_TEXTRENDERMODE_FILL and min(red, green, blue) >= _NEARLY_WHITE:
        behind = pictures + backgrounds
    else:
        return False
    box = text.box()
    return not any(other.contains_center_of(box) for other in behind)


def _is_covered(text: _Drawn, covers: list[tuple[_Drawn, Box]]) -> bool:
    """Return whether an opaque bar is drawn over all of the text, or under it in the text's own color."""
    box = text.box()
    for cover, bar in reversed(covers):
        if bar.contains_center_of(box) and bar.left <= box.left + 1 and bar.right >= box.right - 1:
            is_snug = 0.8 < (bar.top - bar.bottom) / max(box.top - box.bottom, 1) < _MAX_COVER_LINES
            return is_snug and (cover.order > text.order or cover.color == text.color)
    return False


def inspect_annotations(page: Any) -> tuple[list[Box], bool]:
    """Return the lines of the page's strike-out annotations, and whether any annotation may show text."""
    strikes, may_show_text = [], False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        may_show_text |= kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for number in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, number, quad := raw.FS_QUADPOINTSF())
                middle = (quad.y1 + quad.y3) / 2
                strikes.append(Box(min(quad.x1, quad.x2), middle, max(quad.x1, quad.x2), middle))
        raw.FPDFPage_CloseAnnot(annotation)
    return strikes, may_show_text
