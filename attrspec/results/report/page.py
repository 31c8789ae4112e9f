"""Joins the template, the styles, the scripts and a result's data into one page."""

import base64
import hashlib
import html
import json
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from attrspec.results.report.contents import contents

if TYPE_CHECKING:
    from attrspec.results.result import Result

NOTEBOOK_RECORDS = 200
# They run as one module, in this order, so each can use what those before it define.
_SCRIPTS = ("elements.js", "spans.js", "plots.js", "unit.js", "output.js", "records.js", "summary.js", "main.js")


def page(result: "Result", most: int | None = None) -> str:
    """With `most`, it holds only that many records, and says so. Its summary and plots are still of all."""
    data = contents(result, most)
    style, script = _read("report.css"), "\n".join(map(_read, _SCRIPTS))
    return Template(_read("report.html")).substitute(
        title=html.escape(data["name"]),
        verdict=result.verdict,
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # With no `<`, no text can end the element that holds it, or open a comment there.
        data=json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
    )


def framed(result: "Result") -> str:
    """For a notebook. The frame has an origin of its own, so neither page can style or script the other."""
    return (
        f"<p>attrspec verdict: <b>{result.verdict}</b></p>"
        '<iframe title="attrspec report" sandbox="allow-scripts" style="width: 100%; height: 44rem; border: 0" '
        f'srcdoc="{html.escape(page(result, NOTEBOOK_RECORDS))}"></iframe>'
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
