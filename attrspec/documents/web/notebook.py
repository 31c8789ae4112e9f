"""Reads a Jupyter notebook: its Markdown, its code and the text of its outputs.

Markdown cells often contain HTML, so they are rendered and read as a page, which is also how Jupyter shows them.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from attrspec.documents.builder import DocumentBuilder
from attrspec.documents.document import DocumentText
from attrspec.documents.flow import Part, write_parts
from attrspec.documents.web.html import page_parts
from attrspec.errors import RunError
from attrspec.files.opening import DataFile

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TEX = re.compile(r"\$\$[^$]++\$\$|\$(?!\s)[^$`]++(?<!\s)\$(?!\d)")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_notebook(file: DataFile) -> DocumentText:
    builder = DocumentBuilder()
    try:
        notebook = json.loads(file.text())
    except (ValueError, RecursionError) as error:
        raise file.damaged("a Jupyter notebook", error) from None
    if not (isinstance(notebook, dict) and isinstance(notebook.get("cells"), list)):
        help = "convert a notebook that is older than version 4 with `jupyter nbconvert --to notebook`"
        raise RunError(str(file.path), "cannot read the file as a Jupyter notebook: it has no list of `cells`", help)
    for number, cell in enumerate(notebook["cells"], 1):
        try:
            for part in _cell_parts(cell, number, builder):
                write_parts(builder, [part])
        except (KeyError, TypeError, AttributeError):
            builder.unread(f"cell {number}", "it does not follow the notebook format")
    return builder.finish()


def _cell_parts(cell: dict[str, Any], number: int, builder: DocumentBuilder) -> Iterator[Part]:
    source = _text(cell["source"])
    if cell["cell_type"] == "markdown":
        yield from _html_parts(_markdown().render(source), builder)
    else:
        yield Part("code", source)
    for output in cell.get("outputs", ()):
        if output["output_type"] == "stream":
            yield _terminal_output(_text(output["text"]))
        elif output["output_type"] == "error":
            yield _terminal_output("\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}")
        else:
            yield from _result_parts(output["data"], number, builder)


def _result_parts(forms: dict[str, Any], number: int, builder: DocumentBuilder) -> list[Part]:
    """Return the text of a result in the form that Jupyter would show. A picture's plain form is a placeholder."""
    if "text/html" in forms:
        return _html_parts(_text(forms["text/html"]), builder)
    if "text/markdown" in forms:
        return _html_parts(_markdown().render(_text(forms["text/markdown"])), builder)
    if "application/json" in forms:
        return [Part("code", _text(json.dumps(forms["application/json"], ensure_ascii=False)))]
    if not forms or any(form.startswith("image/") for form in forms):
        return []
    for form in ("text/latex", "text/plain"):
        if form in forms:
            return [_terminal_output(_text(forms[form]))]
    builder.unread(f"an output of cell {number}", f"it is of the type `{min(forms)}`")
    return []


def _text(lines: str | list[str]) -> str:
    return _SURROGATE.sub("\ufffd", "".join(lines)).replace("\r\n", "\n")


def _terminal_output(text: str) -> Part:
    """Remove colors, and the earlier states of a line that was rewritten, such as a progress bar."""
    lines = _TERMINAL_CODE.sub("", text).split("\n")
    return Part("code", "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


def _html_parts(html: str, builder: DocumentBuilder) -> list[Part]:
    return page_parts(html, "", lambda name: "", builder)[1]


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"html": True})
    parser.inline.ruler.before("escape", "tex", _keep_tex)
    return parser


def _keep_tex(state: "StateInline", silent: bool) -> bool:
    """Keep a formula as it is written, so that its `*`, `_` and `\\` are not read as Markdown."""
    if formula := _TEX.match(state.src, state.pos, state.posMax):
        if not silent:
            state.pending += formula[0]
        state.pos = formula.end()
    return bool(formula)
