"""Reads a PDF: extracts each page's lines, joins them into paragraphs, and undoes hyphenation at line ends."""

import logging
import re
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache, cached_property
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from attrspec.documents.document import DocumentText, Pages
from attrspec.errors import RunError
from attrspec.files import limits
from attrspec.files.opening import DataFile
from attrspec.text.languages import language_of

# A scanner may stamp a date or a number on the picture of a page.
_STAMP_WORDS = 12
_LIBRARIES = threading.Lock()
"""PDFium is not safe for threads, and qpdf's limits are those of the whole process."""
# With no handler, its remarks on a damaged file would go to stderr.
logging.getLogger("pikepdf").addHandler(logging.NullHandler())

_STOP = re.compile(r"[.!?:。！？][\"'”’)\]]*(?:\[[^]]*\])*$")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})

_BROKEN = re.compile(r"(\w{1,40})[-‐\u00ad]$")
_TIGHT_DASH = re.compile(r"\S[–—/]\n|\n—\w")


class Line(NamedTuple):
    text: str
    page: int
    left: float
    bottom: float
    height: float
    """Of its font."""


def read_pdf(file: DataFile) -> DocumentText:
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
    text, page_starts = reflowed(pages)
    return DocumentText(text, {}, page_starts)


def _require_small_streams(file: DataFile) -> None:
    """PDFium unpacks whatever a page needs, and has no limit. It leaves pictures packed."""
    import pikepdf

    most, unpacked = limits.max_unpacked_bytes(file.stamp.size), 0
    bounds: Any = {f"{kind}_max_memory": min(most, 2**32 - 1) for kind in ("flate", "run_length", "png", "tiff")}
    earlier: Any = pikepdf.settings.set_qpdf_limits(**bounds)
    try:
        # Whether a damaged file can be read is for PDFium to say.
        with suppress(pikepdf.PikepdfError), pikepdf.open(file.path, inherit_page_attributes=False) as pdf:
            for stream in (item for item in pdf.objects if isinstance(item, pikepdf.Stream)):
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


def reflowed(pages: Sequence[Sequence[Line]]) -> tuple[str, Pages]:
    """A blank line ends a paragraph, and a word that a hyphen broke is whole."""
    hyphens = Hyphens("\n".join(line.text for page in pages for line in page).translate(_LIGATURES))
    parts: list[str] = []
    turns: list[tuple[int, int]] = []
    size = 0
    for paragraph in _paragraphs(pages):
        texts = [line.text.translate(_LIGATURES) for line in paragraph]
        for line, text, following in zip(paragraph, texts, [*texts[1:], None], strict=True):
            if not turns or turns[-1][1] != line.page:
                turns.append((size, line.page))
            parts.append(f"{text}\n\n" if following is None else hyphens.before(text, following))
            size += len(parts[-1])
    return "".join(parts).rstrip(), tuple(turns)


def _paragraphs(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """A running head or a page number that would cut a paragraph in two comes after it."""
    margins = _margins(pages)
    steps = (
        (above.bottom - below.bottom) / above.height
        for page in pages
        for above, below in pairwise(page)
        if above.height and _runs_on(above, below)
    )
    leading = median_low([step for step in steps if 0.5 < step < 3] or [1.3])
    paragraph: list[Line] = []
    held: list[list[Line]] = []
    for page in pages:
        for line in page:
            if line in margins:
                if not held or held[-1][-1].page != line.page or _starts_paragraph(held[-1][-1], line, leading):
                    held.append([])
                held[-1].append(line)
                continue
            if not paragraph or _starts_paragraph(paragraph[-1], line, leading):
                yield from filter(None, [paragraph, *held])
                paragraph, held = [], []
            paragraph.append(line)
    yield from filter(None, [paragraph, *held])


def _runs_on(above: Line, below: Line) -> bool:
    return below.text[0].islower() and not _STOP.search(above.text[-40:])


def _starts_paragraph(above: Line, line: Line, leading: float) -> bool:
    if _runs_on(above, line):
        return False
    stopped, height = bool(_STOP.search(above.text[-40:])), max(above.height, line.height)
    if line.page == above.page and abs(above.bottom - line.bottom) < 0.6 * height:
        return False
    if abs(above.height - line.height) > 0.2 * height:
        return True
    if line.page != above.page or line.bottom > above.bottom + height:
        return stopped
    indented = line.left > above.left + 0.8 * height
    return above.bottom - line.bottom > 1.25 * leading * height or (stopped and indented)


def _margins(pages: Sequence[Sequence[Line]]) -> set[Line]:
    """The top and bottom lines that are a page's number, or that other pages have at that height but for a number."""

    def form(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.bottom)

    upward = [sorted(page, key=lambda line: line.bottom) for page in pages]
    edges = {line for page in upward for side in (page, page[::-1]) for line in _set_apart(side)}
    counts = Counter(map(form, edges))
    often = max(2, min(len(pages) / 3, 5))
    return {line for line in edges if counts[form(line)] >= often or _PAGE_NUMBER.fullmatch(line.text)}


def _set_apart(inward: Sequence[Line]) -> Sequence[Line]:
    """The few lines at a page's edge that a gap parts from the rest, or the page's only line."""
    for count, (outer, inner) in enumerate(pairwise(inward[:4]), 1):
        if abs(outer.bottom - inner.bottom) > 1.6 * max(outer.height, inner.height):
            return inward[:count]
    return inward if len(inward) == 1 else ()


class Hyphens:
    """The document's own spelling decides, and then a dictionary."""

    def __init__(self, document: str) -> None:
        self.document = document

    def before(self, line: str, following: str) -> str:
        """The line with what joins it to the following one."""
        if _TIGHT_DASH.search(f"{line[-2:]}\n{following[:2]}"):
            return line
        broken, rest = _BROKEN.search(line[-41:]), re.match(r"\w+", following)
        if not (broken and rest) or rest[0] in ("and", "or", "und", "oder"):
            return f"{line}\n"
        return line if line[-1] != "\u00ad" and self._belongs(broken[1], rest[0]) else line[:-1]

    def _belongs(self, start: str, rest: str) -> bool:
        if not (start[-1].isalpha() and rest[0].isalpha()):
            return True
        starts_a_name = rest.istitle() or start[-1].isupper() != rest[0].isupper()
        start, rest = start.lower(), rest.lower()
        if (hyphenated := f"{start}-{rest}" in self._spellings) or start + rest in self._spellings:
            return hyphenated
        words = _dictionary(self._language)
        return starts_a_name or (start + rest not in words and start in words and rest in words)

    @cached_property
    def _spellings(self) -> set[str]:
        """Its words, and each two that a hyphen joins within a line."""
        text = self.document.lower()
        return {*re.findall(r"\w+", text), *re.findall(r"\b(?=(\w+-\w+))", text)}

    @cached_property
    def _language(self) -> str:
        return language_of(self.document)


@cache
def _dictionary(language: str) -> Container[str]:
    from spellchecker import SpellChecker

    # German and Dutch join words freely, so that no list holds them all.
    known = language in SpellChecker.languages() and language not in ("de", "nl")
    return SpellChecker(language).word_frequency.dictionary if known else ()
