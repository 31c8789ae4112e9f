"""Inspects what is drawn on a page, to hide the text that cannot be seen and to find the rules and pictures."""

from functools import cached_property
from itertools import compress, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from attrspec.documents.pdf.bulk_calls import returned, written

_NEARLY_WHITE = 250
_MAX_RULE_THICKNESS = 3
_MAX_DOT_WIDTH = 8
_MAX_BAR_HEIGHT = 24
"""In points. A taller shape may be clipped to a frame, so it does not count as covering the text within its bounds."""
_MAY_SHOW_TEXT = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP}


class Graphics(NamedTuple):
    """What a page has besides text. A box is its left, bottom, right and top, in points."""

    rules: NDArray[np.float64]
    """The boxes of the thin lines, which may separate a table's rows or strike text out."""
    dots: NDArray[np.float64]
    """The boxes of the small squares and circles, which may be bullets."""
    picture_area: float
    has_shapes: bool


class _Objects:
    """The objects of a page in the order of drawing, with those of its form XObjects in their places."""

    def __init__(self, page: Any) -> None:
        self.handles: list[Any] = []
        self.forms: list[tuple[slice, Any]] = []
        """The objects of each form XObject, and its matrix. An inner one comes before the one that contains it."""
        self.kinds = np.array(self._add(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject), int)

    def _add(self, container: Any, count: Any, get: Any) -> list[int]:
        handles = returned(get, repeat(container), range(count(container)))
        kinds = returned(raw.FPDFPageObj_GetType, handles)
        if raw.FPDF_PAGEOBJ_FORM not in kinds:
            self.handles += handles
            return kinds
        flat_kinds = []
        for handle, kind in zip(handles, kinds, strict=True):
            if kind == raw.FPDF_PAGEOBJ_FORM:
                start = len(self.handles)
                flat_kinds += self._add(handle, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
                self.forms.append((slice(start, len(self.handles)), written(raw.FPDFPageObj_GetMatrix, [handle])))
            else:
                self.handles.append(handle)
                flat_kinds.append(kind)
        return flat_kinds

    @cached_property
    def boxes(self) -> NDArray[np.float64]:
        """The left, bottom, right and top of each object, on the page."""
        corners = written(raw.FPDFPageObj_GetBounds, self.handles).reshape(-1, 2, 2)
        for members, matrix in self.forms:
            corners[members] = corners[members] @ matrix[0, :4].reshape(2, 2) + matrix[0, 4:]
        return np.sort(corners, axis=1).reshape(-1, 4)


def hide_unseen_text(page: Any) -> Graphics:
    """Deactivate the text that is invisible, white on white or covered, and return the page's other content."""
    objects = _Objects(page)
    is_text, is_path = objects.kinds == raw.FPDF_PAGEOBJ_TEXT, objects.kinds == raw.FPDF_PAGEOBJ_PATH
    colors = written(raw.FPDFPageObj_GetFillColor, objects.handles)
    modes = np.array(returned(raw.FPDFTextObj_GetTextRenderMode, objects.handles), int)
    is_white, is_filled_text = colors[:, :3].min(axis=1) >= _NEARLY_WHITE, modes == raw.FPDF_TEXTRENDERMODE_FILL
    is_invisible = is_filled_text & (colors[:, 3] == 0)
    # The opacity is 0 too where PDFium knows no color.
    is_invisible[is_invisible] = returned(raw.FPDFPageObj_HasTransparency, compress(objects.handles, is_invisible))
    is_invisible |= modes == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    is_hidden = is_invisible | (is_filled_text & is_white)
    graphics = Graphics(np.empty((0, 4)), np.empty((0, 4)), 0, False)
    if not is_text.all():
        boxes = objects.boxes
        extents = boxes[:, 2:] - boxes[:, :2]
        is_picture, is_rule = ~is_text & ~is_path, is_path & (extents.min(axis=1) <= _MAX_RULE_THICKNESS)
        is_shape = is_path & ~is_rule
        is_shape[is_shape] = written(raw.FPDFPath_GetDrawMode, list(compress(objects.handles, is_shape)))[:, 0] > 0
        # Invisible text on a picture is the picture's OCR layer, and white text shows on anything darker.
        for text in np.flatnonzero(is_hidden):
            behind = is_picture if is_invisible[text] else is_picture | (is_shape & ~is_white)
            is_hidden[text] = not _contain_centers(boxes[behind], boxes[text]).any()
        is_hidden[_covered_texts(objects, is_text, is_shape & (extents[:, 1] < _MAX_BAR_HEIGHT), colors)] = True
        is_dot = is_path & (np.ptp(extents, axis=1) < 0.5) & (extents[:, 0] > 2) & (extents[:, 0] < _MAX_DOT_WIDTH)
        picture_area = float(extents[is_picture].prod(axis=1).sum())
        graphics = Graphics(boxes[is_rule], boxes[is_dot], picture_area, bool(is_shape.any()))
    returned(raw.FPDFPageObj_SetIsActive, compress(objects.handles, is_hidden.tolist()), repeat(0))
    return graphics


def _contain_centers(outer: NDArray[Any], inner: NDArray[Any]) -> NDArray[Any]:
    """Return whether the outer boxes contain the centers of the inner ones. Either may be a single box."""
    centers = (inner[..., :2] + inner[..., 2:]) / 2
    return np.asarray(((outer[..., :2] <= centers) & (centers <= outer[..., 2:])).all(axis=-1))


def _covered_texts(objects: _Objects, is_text: NDArray[Any], is_bar: NDArray[Any], colors: NDArray[Any]) -> list[int]:
    """Return the texts that have an opaque bar over them, or one of their own color under them, as in a redaction."""
    # A form XObject may be blended as a whole, as a highlight is.
    for members, _ in objects.forms:
        is_bar[members] = False
    if not is_bar.any():
        return []
    texts = np.flatnonzero(is_text)
    boxes, is_covered = objects.boxes[texts], np.zeros(len(texts), bool)
    for bar in np.flatnonzero(is_bar).tolist():
        handle, box = objects.handles[bar], objects.boxes[bar]
        if raw.FPDFPath_CountSegments(handle) <= 5 and not raw.FPDFPageObj_HasTransparency(handle):
            inside = np.flatnonzero(
                (boxes[:, :2] >= box[:2] - 1).all(axis=1) & (boxes[:, 2:] <= box[2:] + 1).all(axis=1)
            )
            is_covered[inside] = (texts[inside] < bar) | (colors[texts[inside]] == colors[bar]).all(axis=1)
    return list(texts[is_covered])


def inspect_annotations(page: Any) -> tuple[NDArray[np.float64], bool]:
    """Return the boxes of the lines that the page's strike-out annotations draw, and whether any may show text."""
    annotations = returned(raw.FPDFPage_GetAnnot, repeat(page.raw), range(raw.FPDFPage_GetAnnotCount(page)))
    kinds = returned(raw.FPDFAnnot_GetSubtype, annotations)
    strikes = []
    for annotation, kind in zip(annotations, kinds, strict=True):
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation) if kind == raw.FPDF_ANNOT_STRIKEOUT else 0):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
            strikes.append((quad.x1, (quad.y1 + quad.y3) / 2, quad.x2, (quad.y2 + quad.y4) / 2))
    returned(raw.FPDFPage_CloseAnnot, annotations)
    return np.reshape(strikes, (-1, 4)), not _MAY_SHOW_TEXT.isdisjoint(kinds)
