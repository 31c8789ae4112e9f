"""A document's text from a file, by the reader that its ending calls for."""

from typing import Any, NamedTuple

from attrspec.documents.front_matter import front_matter
from attrspec.documents.markup import read_docx, read_html
from attrspec.documents.pages import Pages
from attrspec.documents.pdf import read_pdf
from attrspec.errors import RunError
from attrspec.files.data_file import DataFile


class DocumentText(NamedTuple):
    text: str
    metadata: dict[str, Any]
    pages: Pages = ()


def read_document(file: DataFile) -> DocumentText:
    match file.ending:
        case ".txt" | ".text" | ".md" | ".markdown" | ".mdx" | ".rst" | "":
            text = file.text()
            document = DocumentText(text, front_matter(text, file))
        case ".html" | ".htm" | ".xhtml":
            document = DocumentText(read_html(file), {})
        case ".docx":
            document = DocumentText(read_docx(file), {})
        case ".pdf":
            text, pages = read_pdf(file)
            return DocumentText(text, {}, pages)
        case _:
            help = (
                "sources are text, Markdown, HTML, PDF or DOCX, or rows of JSONL, JSON, CSV, Parquet or xlsx;"
                " to leave the file out, use a glob such as `**/*.md`"
            )
            raise RunError(str(file.path), f"cannot read sources from a {file.ending} file", help)
    if not document.text.strip():
        file.remarks["documents with no text"] = file.name
    return document
