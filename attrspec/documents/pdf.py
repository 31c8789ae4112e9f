"""The lines of a PDF's pages, with where they stand."""

import logging
import re
import threading
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from attrspec.documents.pages import Pages
from attrspec.documents.reflow import Line, reflowed
from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.files.data_file import DataFile

# A scanner may stamp a date or a number on the picture of a page.
_STAMP_WORDS = 12
_LIBRARIES = threading.Lock()
"""PDFium is not safe for threads, and qpdf's limits are those of the whole process."""
# With no handler, its remarks on a damaged file would go to stderr.
logging.getLogger("pikepdf").addHandler(logging.NullHandler())


def read_pdf(file: DataFile) -> tuple[str, Pages]:
    import pypdfium2

    pages: list[list[Line]] = []
    scans: list[str] = []
    try:
        with _LIBRARIES:
            _require_small_streams(file)
        with _LIBRARIES, closing(pypdfium2.PdfDocument(file.path)) as document:
            for number in range(1, len(document) + 1):
                _flatten(document, number)
                with closing(document[number - 1]) as page:
                    pages.append(list(_lines(page.get_textpage(), number)))
                    scans += [str(number)] * _is_scan(page, pages[-1])
    except (pypdfium2.PdfiumError, OSError) as error:
        raise file.damaged("PDF", error) from None
    if not any(pages):
        help = "if it is a scan, give it a text layer with an OCR tool such as ocrmypdf; or leave it out"
        raise RunError(str(file.path), "the PDF has no text", help)
    if scans:
        kind = "pages that are only a scan or a picture, in which no evidence can be found without OCR"
        file.remarks[kind] = f"{file.name} p. {', '.join(scans)}"
    return reflowed(pages)


def _require_small_streams(file: DataFile) -> None:
    """PDFium unpacks whatever a page needs, and has no limit. It leaves pictures packed."""
    import pikepdf

    most, unpacked = limits.most_unpacked(file.stamp[0]), 0
    bounds: Any = {f"{kind}_max_memory": min(most, 2**32 - 1) for kind in ("flate", "run_length", "png", "tiff")}
    earlier: Any = pikepdf.settings.set_qpdf_limits(**bounds)
    try:
        # Whether a damaged file can be read is for PDFium to say.
        with suppress(pikepdf.PikepdfError), pikepdf.open(file.path, inherit_page_attributes=False) as pdf:
            for stream in (own for own in pdf.objects if isinstance(own, pikepdf.Stream)):
                with suppress(pikepdf.PikepdfError):
                    if stream.get("/Subtype") != "/Image":
                        unpacked += len(stream.get_stream_buffer(pikepdf.StreamDecodeLevel.specialized))
                if unpacked > most or any("memory limit" in warning for warning in pdf.get_warnings()):
                    raise limits.unpacks_too_far(str(file.path))
    finally:
        pikepdf.settings.set_qpdf_limits(**earlier)


def _flatten(document: Any, number: int) -> None:
    """What was typed into a form or onto a page becomes part of its text, once the page is loaded again."""
    from pypdfium2 import raw

    with closing(document[number - 1]) as page:
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)


def _lines(text_page: Any, number: int) -> Iterator[Line]:
    from pypdfium2 import raw

    text, last = text_page.get_text_range(errors="replace"), text_page.count_chars() - 1
    # PDFium counts in UTF-16, and puts U+FFFE for a hyphen at which it has joined two lines.
    wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]

    def box(position: int) -> Any:
        index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, position + bisect_left(wide, position))
        return text_page.get_charbox(min(max(index, 0), last), loose=True)

    for match in re.finditer(r"[^\s\ufffe][^\r\n\ufffe]*\ufffe?", text):
        line = match[0].rstrip()
        # A bullet or a raised number has another font than its line.
        _, bottom, _, top = box(match.start() + line.index(max(line.split(), key=len)))
        left = box(match.start())[0]
        yield Line(line.replace("\ufffe", "-"), number, left, bottom, top - bottom)


def _is_scan(page: Any, lines: list[Line]) -> bool:
    from pypdfium2 import raw

    if not lines:
        return bool(raw.FPDFPage_CountObjects(page))
    if sum(len(line.text.split()) for line in lines) > _STAMP_WORDS:
        return False
    pictures = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    width, height = page.get_size()
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in pictures) > width * height / 3)
