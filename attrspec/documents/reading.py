"""A document's text from a file, by the reader that its ending calls for."""

import re
from typing import Any

import yaml

from attrspec.documents.document import DocumentText
from attrspec.documents.markup import read_docx, read_html
from attrspec.documents.pdf import read_pdf
from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.syntax.yaml_limits import TooLargeError, require_small

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'#])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)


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


def front_matter(text: str, file: DataFile) -> dict[str, Any]:
    """A document's metadata, with its values as written."""
    match = _FRONT_MATTER.match(text)
    if not (match and re.search(r"^[\w-]+:", match[1], re.MULTILINE)):
        return {}
    try:
        require_small(match[1])
        fields = yaml.load(match[1], Loader=yaml.CBaseLoader)
    except TooLargeError as error:
        raise RunError(f"{file.path}:{error.line + 2}", f"the front matter {error.fault}", error.help) from None
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 2
        message = f"the front matter is not valid YAML: {getattr(error, 'problem', 'it cannot be read')}"
        raise RunError(f"{file.path}:{line}", message, "put a value that holds `: ` in quotes") from None
    return fields if isinstance(fields, dict) else {}
