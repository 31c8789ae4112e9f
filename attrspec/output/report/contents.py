"""All that the page shows, as JSON."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from attrspec.engine.results import UnitResult
from attrspec.findings import TONES
from attrspec.output.json_stream import listed
from attrspec.output.redaction import displayed_records, is_erasure_check
from attrspec.output.report.plots import curve, histogram
from attrspec.output.report.records import ReportRecord, Sources, compact
from attrspec.spec.declarations import declarations
from attrspec.store.spool import Spool

if TYPE_CHECKING:
    from attrspec.output.result import Result


def title(result: "Result") -> str:
    return result.manifest["spec"].get("name") or "Attribution report"


def contents(result: "Result", most_records: float, most_units: float) -> Iterator[str]:
    """It lists records until it has reached either limit. Its counts and plots are of all."""
    spec, sources, tally = result.manifest["spec"], Sources(), Counter[str]()
    sets = {name: _Set(result, name) for name in spec["attributions"]}
    records = 0

    def shown() -> Iterator[str]:
        nonlocal records
        units = 0
        for record in map(ReportRecord, displayed_records(result)):
            tally.update(record.verdicts)
            for own in sets.values():
                own.add(record.units)
            if records < most_records and units < most_units:
                yield compact(record.as_json(list(sets), sources))
            records, units = records + 1, units + len(record.units)

    yield '{"records":'
    yield from listed(shown())
    for key, items in (("sources", sources.places.rows), ("excerpts", sources.excerpts.rows)):
        yield f',"{key}":'
        yield from listed(items)
    of_run = [finding for finding in result.spooled_findings if finding.get("record") is None]
    verdicts = [*tally, *(finding["verdict"] for finding in of_run)]
    rest = {
        "name": title(result),
        "description": spec.get("description"),
        "useCase": spec["use_case"],
        "started": result.manifest["started"],
        "verdict": result.verdict,
        "requirements": [asdict(requirement) for requirement in result.requirements],
        "properties": result.properties,
        "intervals": result.intervals,
        "notes": result.notes,
        "diagnostics": [diagnostic.as_json() for diagnostic in result.diagnostics],
        "findings": of_run,
        "tally": tally.most_common(),
        "tones": [(verdict, TONES.get(verdict, "neutral")) for verdict in dict.fromkeys(verdicts)],
        "counts": {"records": result.records, "withText": records, "units": len(result.units)},
        "skippedShare": result.skipped_share,
        "redacted": is_erasure_check(result),
        "windows": spec["units"]["kind"] == "window",
        "sets": [own.as_json() for own in sets.values()],
    }
    yield f",{compact(rest)[1:]}"


class _Set:
    """What one set's plots are made of."""

    def __init__(self, result: "Result", name: str) -> None:
        self.name, self.written = name, result.manifest["spec"]["attributions"][name]
        at = f"attributions.{name}.evaluator"
        self.use = next((use for use in result.manifest["scorers"] if use["at"] == at), None)
        self.scores, self.judged = Spool[float](), {True: array("d"), False: array("d")}
        """All scores, and those of the pairs that an oracle accepted or rejected."""
        self.zeros = self.untested = 0

    def add(self, units: Iterable[UnitResult]) -> None:
        for unit in units if self.use else ():
            if self.name in unit.untested:
                self.untested += 1
                continue
            self.zeros += unit.zeros[self.name]
            for entry in unit.scored[self.name]:
                self.scores.append(entry.score)
                if "valid" in entry.details:
                    self.judged[bool(entry.details["valid"])].append(entry.score)

    def as_json(self) -> dict[str, Any]:
        if self.use is None:
            return {"name": self.name, "expression": self.written["set"]}
        declaration, cutoff = declarations()[self.use["kind"]], self.use["cutoff"]
        return {
            "name": self.name,
            "evaluator": declaration.name,
            "family": declaration.family,
            "refutes": "refutes" in declaration.traits,
            "removesDomain": self.use["options"].get("remove") == "domain",
            "ranked": bool(self.written.get("relevance")),
            "cutoff": cutoff,
            "untested": self.untested,
            "bins": histogram(self.scores, self.zeros, cutoff, declaration),
            "curve": curve(self.judged[True], self.judged[False], cutoff) if any(self.judged.values()) else None,
        }
