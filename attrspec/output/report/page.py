"""Joins the template, the styles, the scripts and a result's data into one page."""

import base64
import hashlib
import html
import math
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from attrspec.output.report.contents import contents, title

if TYPE_CHECKING:
    from attrspec.output.result import Result

NOTEBOOK_RECORDS = 200
MOST_UNITS = 50_000
"""The page lists no further record once it has this many, so that a browser can still open it."""
# They run as one module, in this order, so each can use what those before it define.
_SCRIPTS = ("elements.js", "spans.js", "plots.js", "unit.js", "output.js", "records.js", "summary.js", "main.js")


def page(result: "Result", most: float = math.inf) -> Iterator[str]:
    """In pieces. It holds at most that many records, and says if there are more. Its summary and plots are of all."""
    style, script = _read("report.css"), "\n".join(map(_read, _SCRIPTS))
    values = {
        "title": html.escape(title(result)),
        "verdict": result.verdict,
        "style": style,
        "style_hash": _hash(style),
        "script": script,
        "script_hash": _hash(script),
    }
    before, after = (Template(part).substitute(values) for part in _read("report.html").split("$data"))
    yield before
    yield from contents(result, most, MOST_UNITS)
    yield after


def framed(result: "Result") -> str:
    """For a notebook. The frame has an origin of its own, so neither page can style or script the other."""
    return (
        f"<p>attrspec verdict: <b>{result.verdict}</b></p>"
        '<iframe title="attrspec report" sandbox="allow-scripts" style="width: 100%; height: 44rem; border: 0" '
        f'srcdoc="{html.escape("".join(page(result, NOTEBOOK_RECORDS)))}"></iframe>'
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
