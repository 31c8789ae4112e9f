"""Reads a PDF as a person sees it. PDFium gives the characters and their positions, and these steps follow in order.

1. `graphics` hides the text that cannot be seen, and finds a page's rules and pictures.
2. `characters` locates the text, and `spans` joins it into lines, or the parts of a line between wide gaps.
3. `margins` sets running headers, footers and page numbers aside.
4. `layout` puts each page in reading order, with `tables` for what is arranged in rows and columns.
5. `paragraphs` joins the lines into blocks, with `hyphenation` at each line's end.

`reading` opens the file and runs the steps. `prose` has the tests for running text that several of them share.
"""

from attrspec.documents.document import DocumentText
from attrspec.files.opening import DataFile


def read_pdf(file: DataFile) -> DocumentText:
    """Read a PDF. PDFium and qpdf are imported on the first call."""
    from attrspec.documents.pdf.reading import read_pages

    return read_pages(file)
