"""Chooses a document's reader by its file extension.

To add a format, write a function like `read_text`, and list it in `DOCUMENT_READERS`. Add its extension to
`FILE_EXTENSION` in text/citation_markers.py too, so that an answer can cite such a file.
"""

import re
from collections.abc import Callable
from typing import Any

import yaml

from attrspec.documents.document import DocumentText
from attrspec.documents.office.slides import read_pptx
from attrspec.documents.office.word import read_docx
from attrspec.documents.parsing import FRONT_MATTER
from attrspec.documents.pdf import read_pdf
from attrspec.documents.web.epub import read_epub
from attrspec.documents.web.html import read_html
from attrspec.documents.web.notebook import read_notebook
from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.syntax.yaml_reader import TooLargeError, check_yaml_size


def read_text(file: DataFile) -> DocumentText:
    text = file.text()
    return DocumentText(text, front_matter(text, file))


DOCUMENT_READERS: dict[str, Callable[[DataFile], DocumentText]] = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".mdx", ".rst", ""), read_text),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    ".epub": read_epub,
    ".ipynb": read_notebook,
    ".docx": read_docx,
    ".pptx": read_pptx,
    ".pdf": read_pdf,
}


def read_document(file: DataFile) -> DocumentText:
    """Read a file whose extension is in `DOCUMENT_READERS`."""
    document = DOCUMENT_READERS[file.extension](file)
    if document.unread:
        file.mark_unread(", ".join(document.unread))
    elif not document.text.strip():
        file.remarks["documents with no text"] = file.name
    return document


def front_matter(text: str, file: DataFile) -> dict[str, Any]:
    """Return the YAML metadata at the top of a text, with every value as a string."""
    match = FRONT_MATTER.match(text)
    if not (match and re.search(r"^[\w-]+:", match[1], re.MULTILINE)):
        return {}
    try:
        check_yaml_size(match[1])
        fields = yaml.load(match[1], Loader=yaml.CBaseLoader)
    except TooLargeError as error:
        raise RunError(f"{file.path}:{error.line + 2}", f"the front matter {error.problem}", error.help) from None
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 2
        message = f"the front matter is not valid YAML: {getattr(error, 'problem', 'it cannot be read')}"
        raise RunError(f"{file.path}:{line}", message, "put a value that contains `: ` in quotes") from None
    return fields if isinstance(fields, dict) else {}
