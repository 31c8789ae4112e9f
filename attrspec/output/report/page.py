"""Joins the template, the styles, the scripts and a result's data into one page."""

import base64
import hashlib
import html
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from string import Template

from attrspec.findings import TONES
from attrspec.output.json_stream import json_array
from attrspec.output.report.plots import SetPlots
from attrspec.output.report.records import ReportRecord, SourceTables, script_json
from attrspec.output.result_data import ResultData, displayed_records

NOTEBOOK_RECORDS = 200
MAX_UNITS = 50_000
"""The page lists no further record once it has this many units, so that a browser can still open it."""
# They run as one module, in this order, so each can use what those before it define.
_SCRIPTS = ("elements.js", "spans.js", "plots.js", "unit.js", "output.js", "records.js", "summary.js", "main.js")


def page(result: ResultData, max_records: float = math.inf) -> Iterator[str]:
    """Yield the page in pieces. It lists at most `max_records` records, but its counts and plots cover all."""
    style, script = _read_asset("report.css"), "\n".join(map(_read_asset, _SCRIPTS))
    values = {
        "title": html.escape(_title(result)),
        "verdict": result.verdict,
        "style": style,
        "style_hash": _csp_hash(style),
        "script": script,
        "script_hash": _csp_hash(script),
    }
    before, after = (Template(part).substitute(values) for part in _read_asset("report.html").split("$data"))
    yield before
    yield from _page_data(result, max_records)
    yield after


def notebook_frame(result: ResultData) -> str:
    """Return the page in a sandboxed frame, so that neither it nor the notebook can style or script the other."""
    return (
        f"<p>attrspec verdict: <b>{result.verdict}</b></p>"
        '<iframe title="attrspec report" sandbox="allow-scripts" style="width: 100%; height: 44rem; border: 0" '
        f'srcdoc="{html.escape("".join(page(result, NOTEBOOK_RECORDS)))}"></iframe>'
    )


def _page_data(result: ResultData, max_records: float) -> Iterator[str]:
    """Yield, in pieces, the JSON object that the page's scripts read."""
    spec, sources, verdict_counts = result.manifest["spec"], SourceTables(), Counter[str]()
    plots = {name: SetPlots(result.manifest, name) for name in spec["attributions"]}

    def records() -> Iterator[str]:
        units = 0
        for number, (record, findings) in enumerate(displayed_records(result)):
            shown = ReportRecord(record, findings)
            verdict_counts.update(shown.verdicts)
            for plot in plots.values():
                plot.add(shown.units)
            if number < max_records and units < MAX_UNITS:
                yield script_json(shown.as_json(list(plots), sources))
            units += len(shown.units)

    yield '{"records":'
    yield from json_array(records())
    for key, rows in (("sources", sources.sources.rows), ("excerpts", sources.excerpts.rows)):
        yield f',"{key}":'
        yield from json_array(rows)
    run_findings = [finding for finding in result.spooled_findings if finding.get("record") is None]
    verdicts = [*verdict_counts, *(finding["verdict"] for finding in run_findings)]
    summary = {
        "name": _title(result),
        "description": spec.get("description"),
        "useCase": spec["use_case"],
        "started": result.manifest["started"],
        "verdict": result.verdict,
        "requirements": [asdict(requirement) for requirement in result.requirements],
        "properties": result.properties,
        "intervals": result.intervals,
        "notes": result.notes,
        "diagnostics": [diagnostic.as_json() for diagnostic in result.diagnostics],
        "findings": run_findings,
        "tally": verdict_counts.most_common(),
        "tones": [(verdict, TONES.get(verdict, "neutral")) for verdict in dict.fromkeys(verdicts)],
        "counts": {"records": result.records, "withText": result.records_with_text, "units": len(result.units)},
        "skippedShare": result.skipped_share,
        "redacted": result.is_erasure_check,
        "windows": spec["units"]["kind"] == "window",
        "sets": [plot.as_json() for plot in plots.values()],
    }
    yield f",{script_json(summary).removeprefix('{')}"


def _title(result: ResultData) -> str:
    return result.manifest["spec"].get("name") or "Attribution report"


def _read_asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _csp_hash(text: str) -> str:
    """Return the hash by which the page's Content Security Policy allows an inline style or script."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
