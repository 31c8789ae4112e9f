"""Opens a PDF, reads its pages, and reports those that cannot be read."""

import logging
import threading
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from typing import Any, NamedTuple

import numpy as np
import pikepdf
import pypdfium2

from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.document import DocumentText
from attrspec.documents.pdf.characters import PageCharacters
from attrspec.documents.pdf.graphics import Graphics, hide_unseen_text, inspect_annotations
from attrspec.documents.pdf.layout import arrange
from attrspec.documents.pdf.margins import set_margins_aside
from attrspec.documents.pdf.paragraphs import BodyStyle, write_blocks
from attrspec.documents.pdf.spans import Span, add_drawn_bullets, join_runs
from attrspec.documents.pdf.tables import Rules
from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.files.opening import DataFile

_STAMP_WORDS = 12
"""A scanner may stamp a date or a number on the picture of a page. A page with more words is not only a scan."""
_LIBRARIES = threading.Lock()
"""PDFium is not safe for threads, and qpdf's limits are those of the whole process."""
# With no handler, its remarks on a damaged file would go to stderr.
logging.getLogger("pikepdf").addHandler(logging.NullHandler())


class _Page(NamedTuple):
    spans: list[Span]
    rules: Rules
    problem: str = ""
    """Why some or all of the page's text could not be read."""


def read_pages(file: DataFile) -> DocumentText:
    try:
        with _LIBRARIES:
            _require_small_streams(file)
            with closing(pypdfium2.PdfDocument(file.unpacked())) as document:
                # Ghostscript draws some spaces as letter spacing, and some kerns as spaces.
                has_true_spaces = "Ghostscript" not in _producer(document)
                pages = [_read_page(document, number, has_true_spaces) for number in range(1, len(document) + 1)]
    except (pypdfium2.PdfiumError, OSError) as error:
        raise file.damaged("PDF", error) from None
    builder = DocumentBuilder()
    unread = defaultdict(list)
    for number, page in enumerate(pages, 1):
        if page.problem:
            unread[page.problem].append(str(number))
    for problem, numbers in unread.items():
        builder.unread(f"p. {', '.join(numbers)}", problem)
    spans = [span for page in pages for span in page.spans]
    if not spans:
        cause = f" that can be read ({'; '.join(unread)})" if unread else ""
        help = "give it a text layer with an OCR tool such as ocrmypdf, or leave it out"
        raise RunError(str(file.path), f"the PDF has no text{cause}", help)
    body = BodyStyle.of(spans)
    set_margins_aside([page.spans for page in pages], body.size)
    write_blocks([element for page in pages for element in arrange(page.spans, page.rules)], spans, body, builder)
    return builder.finish()


def _require_small_streams(file: DataFile) -> None:
    """Raise RunError if the file would unpack too far. PDFium has no limit, and unpacks everything but pictures."""
    most, unpacked = limits.max_unpacked_bytes(file.stamp.size), 0
    bounds: Any = {f"{kind}_max_memory": min(most, 2**32 - 1) for kind in ("flate", "run_length", "png", "tiff")}
    earlier: Any = pikepdf.settings.set_qpdf_limits(**bounds)
    try:
        # Whether a damaged file can be read is for PDFium to say.
        with suppress(pikepdf.PikepdfError), pikepdf.open(file.unpacked(), inherit_page_attributes=False) as pdf:
            for stream in (item for item in pdf.objects if isinstance(item, pikepdf.Stream)):
                with suppress(pikepdf.PikepdfError):
                    if stream.get("/Subtype") != "/Image":
                        unpacked += len(stream.get_stream_buffer(pikepdf.StreamDecodeLevel.specialized))
                if unpacked > most or any("memory limit" in warning for warning in pdf.get_warnings()):
                    raise limits.unpacks_too_far(str(file.path))
    finally:
        pikepdf.settings.set_qpdf_limits(**earlier)


def _producer(document: Any) -> str:
    try:
        return str(document.get_metadata_value("Producer"))
    except UnicodeError:
        return ""


def _read_page(document: Any, number: int, has_true_spaces: bool) -> _Page:
    with ExitStack() as stack:
        try:
            page = stack.enter_context(closing(document[number - 1]))
        except pypdfium2.PdfiumError:
            return _Page([], Rules(), "a damaged page")
        strikes, may_show_text = inspect_annotations(page)
        if may_show_text:
            # What was typed into a form or onto the page becomes part of its text, once the page is loaded again.
            pypdfium2.raw.FPDFPage_Flatten(page, pypdfium2.raw.FLAT_NORMALDISPLAY)
            page.close()
            page = stack.enter_context(closing(document[number - 1]))
        graphics, (left, bottom, right, top) = hide_unseen_text(page), page.get_bbox()
        characters = PageCharacters(page.get_textpage(), has_true_spaces)
        spans = join_runs(characters.runs((left, bottom, right, top), np.vstack([graphics.rules, strikes]), number))
    add_drawn_bullets(spans, characters.upright(graphics.dots).tolist())
    rules = Rules.of(characters.upright(graphics.rules).tolist())
    if characters.has_unmapped_font:
        return _Page(spans, rules, "a font with no Unicode map")
    is_scan = _is_scan(spans, graphics, (right - left) * (top - bottom))
    return _Page(spans, rules, "a scan or picture with no text layer" if is_scan else "")


def _is_scan(spans: list[Span], graphics: Graphics, page_area: float) -> bool:
    if not spans:
        return graphics.picture_area > 0 or graphics.has_shapes
    return 3 * graphics.picture_area > page_area and sum(len(span.text.split()) for span in spans) <= _STAMP_WORDS
