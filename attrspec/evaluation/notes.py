"""What a reader should know beside a run's numbers."""

from collections.abc import Iterable, Iterator, Sequence

from attrspec.diagnostics import listed
from attrspec.engine.executor import Execution
from attrspec.engine.results import UnitResult
from attrspec.files.data_file import DataFile
from attrspec.scorers.label_table import LabelTable

_NAMED = 5
_CITATIONS = {
    "unknown": "markers that name no source, whose units are not properly cited",
    "unverifiable": "citations that are unverifiable, as their source has no text",
    "left out": "citations of a source that `where` or `as_of` leaves out",
}


def notes(execution: Execution, units: Sequence[UnitResult]) -> Iterator[str]:
    if empty := execution.without_units:
        effect = ", which make a coverage uncertain" * execution.segmenter.skips
        yield f"records with nothing to attribute{effect}: {_some(empty)}"
    cutter, searched = execution.segmenter, execution.segmenter.answered
    if refusing := dict.fromkeys(span.record for span in cutter.skipped if span.reason == "refusal"):
        share = f"{len(refusing)} of {execution.records} records"
        yield f"refusals, which count against coverage, in {share}: {_some(list(refusing))}"
    if silent := [id for id in cutter.all_skipped if id not in refusing]:
        yield f"records whose text is all skipped as no claim, which count against coverage: {_some(silent)}"
    cited = ((own, unit.record) for unit in (units if cutter.cited else ()) for own in unit.citations)
    faulty = [(own, record) for own, record in cited if own.status in _CITATIONS or own.hint]
    for status, what in _CITATIONS.items():
        if found := [f"{own.marker} in {record}" for own, record in faulty if own.status == status]:
            yield f"{what}: {_some(list(dict.fromkeys(found)))}"
    hinted = {own.hint: own.marker for own, _ in faulty if own.hint}
    yield from (f"`{marker}`: {hint}" for hint, marker in list(hinted.items())[:_NAMED])
    if stray := [f"{marker} in {record}" for record, marker in cutter.unknown_in_skipped]:
        yield f"markers in skipped text that name no source: {_some(stray)}"
    for fault, ids in execution.decontextualizer.refused.items() if execution.decontextualizer else ():
        where = _some(list(dict.fromkeys(ids)))
        yield f"units that keep their default claim, as the reply of `units.model` {fault}: {len(ids)}, in {where}"
    for name, domain in execution.domains.opened.items():
        if 0 < execution.with_sources[name] < searched:
            yield f"`{name}` has no sources for {searched - execution.with_sources[name]} of {searched} records"
        if domain.listing.images:
            yield f"pictures in `{name}`, which were not read: {_some(domain.listing.images)}"
    files = [file for domain in execution.domains.opened.values() for file in domain.listing.files]
    yield from file_notes([*files, *(file for table in execution.labels for file in table.files)])
    for name, ids in execution.domains.strangers.items():
        yield f"sources of `{name}` that the recipe does not train on, and so have no effect: {_some(ids)}"
    yield from dict.fromkeys(note for table in execution.labels for note in _of_labels(table))
    for field in execution.plan.fields:
        if lacking := [visit.id for visit in execution.visits if not visit.fields[field]]:
            yield f"records with no `{field}`, which `inconsistency` compares with no other: {_some(lacking)}"
    if execution.plan.needs_cold_run:
        yield "the cache was not used, so that the cost of the work could be measured"


def file_notes(files: Iterable[DataFile]) -> Iterator[str]:
    about: dict[str, dict[str, None]] = {}
    for file in files:
        for kind, part in file.remarks.items():
            about.setdefault(kind, {})[part] = None
    return (f"{kind}: {listed(parts)}" for kind, parts in about.items())


def _of_labels(table: LabelTable) -> Iterator[str]:
    if table.stale:
        yield f"labels that are not used, as their claim or source has changed since: {_some(list(table.stale))}"
    if strays := [label.place for labels in table.strays.values() for label in labels]:
        yield f"labels that name no unit or source of their record: {_some(strays)}"
    if absent := table.absent:
        yield f"labelled records that are not in this run: {_some(absent)}"


def _some(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= _NAMED + 1 else f"{listed(names[:_NAMED])} and {len(names) - _NAMED} more"
