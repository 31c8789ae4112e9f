"""All that the page shows, as plain data."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from attrspec.results.report.plots import curve, histogram
from attrspec.results.report.records import Sources, gather
from attrspec.spec.declarations import declarations

if TYPE_CHECKING:
    from attrspec.results.result import Result

TONES = {"supported": "good", "only matches": "good", "unsupported": "bad", "miscited": "bad", "refuted": "bad", "memorized": "bad", "partly supported": "doubtful", "unverifiable": "doubtful", "disputed": "doubtful", "unverified": "doubtful", "untested": "doubtful"}  # noqa: E501 # fmt: skip


def contents(result: "Result", most: int | None) -> dict[str, Any]:
    spec, records, sources = result.manifest["spec"], gather(result), Sources()
    tally = Counter(verdict for record in records for verdict in record.verdicts())
    of_run = [finding for finding in result.findings if finding.get("record") is None]
    verdicts = [*tally, *(finding["verdict"] for finding in of_run)]
    shown = [record.as_json(list(spec["attributions"]), sources) for record in records[:most]]
    return {
        "name": spec.get("name") or "Attribution report",
        "description": spec.get("description"),
        "useCase": spec["use_case"],
        "started": result.manifest["started"],
        "verdict": result.verdict,
        "requirements": [asdict(requirement) for requirement in result.requirements],
        "properties": result.properties,
        "notes": result.notes,
        "diagnostics": [diagnostic.as_json() for diagnostic in result.diagnostics],
        "findings": of_run,
        "tally": tally.most_common(),
        "tones": [(verdict, TONES.get(verdict, "neutral")) for verdict in dict.fromkeys(verdicts)],
        "counts": {"records": result.records, "withText": len(records), "units": len(result.units)},
        "skippedShare": result.skipped_share,
        "windows": spec["units"]["kind"] == "window",
        "sets": [_set(result, name) for name in spec["attributions"]],
        "records": shown,
        "sources": list(sources.places),
        "texts": list(sources.texts),
    }


def _set(result: "Result", name: str) -> dict[str, Any]:
    use = next((use for use in result.manifest["scorers"] if use["at"] == f"attributions.{name}.evaluator"), None)
    if use is None:
        return {"name": name, "expression": result.manifest["spec"]["attributions"][name]["set"]}
    declaration, cutoff = declarations()[use["kind"]], use["cutoff"]
    tested = [unit for unit in result.units if name not in unit.untested]
    entries = [entry for unit in tested for entry in unit.scored[name]]
    zeros = sum(unit.zeros[name] for unit in tested)
    judged = [(entry.score, bool(entry.details["valid"])) for entry in entries if "valid" in entry.details]
    return {
        "name": name,
        "evaluator": declaration.name,
        "family": declaration.family,
        "refutes": "refutes" in declaration.traits,
        "ranked": bool(result.manifest["spec"]["attributions"][name].get("relevance")),
        "cutoff": cutoff,
        "untested": len(result.units) - len(tested),
        "bins": histogram([entry.score for entry in entries], zeros, cutoff, declaration),
        "curve": curve(judged, cutoff) if judged else None,
    }
