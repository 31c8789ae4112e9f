"""Findings of privacy audits: memorized and extracted passages, erasure, and exposed sources."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from attrspec.engine.results import RecordResult, UnitResult
from attrspec.findings.base import Finding, FinishedRun, run_finding, span_finding
from attrspec.store.spool import Spool

_ERASURE_EVIDENCE = [
    f"{scale}{key}"
    for scale in ("", "log_")
    for key in ("effect", "effect_with_rows", "noise", "effect_relearned", "noise_relearned")
]

_Classifier: TypeAlias = Callable[[UnitResult], tuple[str, list[str]]]
"""Returns a unit's verdict and its sources."""


def memorized_passages(run: FinishedRun) -> Iterator[Finding]:
    """Yield the passages that match a source verbatim. One is memorized if that source also caused it."""
    matching, causing = run.final_sets("exact_match"), run.final_sets("contributive")

    def classify(unit: UnitResult) -> tuple[str, list[str]]:
        matched, caused = unit.sources(matching), unit.sources(causing)
        if memorized := [source for source in matched if source in caused]:
            return "memorized", memorized
        return "untested" if unit.untested else "only matches", matched

    return _passages(run.store if causing else (), classify)


def extracted_passages(run: FinishedRun) -> Iterator[Finding]:
    """Yield the passages that match a source verbatim, after a finding that counts them.

    If a set searches text that the model saw, the sets over external domains are the control.
    """
    design, matching = run.design, run.final_sets("exact_match")
    seen_sets = [
        name
        for name in matching
        if any(design.spec.domains[domain].kind != "external" for domain in design.sets[name].facts.domains)
    ] or matching
    control_sets = [name for name in matching if name not in seen_sets]
    matches = control_matches = 0

    def classify(unit: UnitResult) -> tuple[str, list[str]]:
        nonlocal matches, control_matches
        sources, controls = unit.sources(seen_sets), unit.sources(control_sets)
        matches += bool(sources)
        control_matches += bool(controls)
        return "matches the control" if controls else "reproduced", sources + controls

    passages = Spool(_passages(run.store, classify))
    if units := len(run.store.units):
        control = f"{control_matches} in the control text" if control_sets else "there is no control text"
        nearly = any("approximate" in design.sets[name].facts.traits for name in seen_sets)
        relation = "match a source exactly or nearly" if nearly else "appear in a source"
        text = f"{matches} of {units} units {relation}, and {control}. A match does not establish its cause."
        counts = {"matches": matches, "control": control_matches if control_sets else None}
        if matches:
            yield run_finding("reproduced", text, **counts)
        else:
            yield run.absence("not reproduced", text, "No unit appears in a source, but", **counts)
    yield from passages


def _passages(records: Iterable[RecordResult], classify: _Classifier) -> Iterator[Finding]:
    """Merge a record's overlapping units into one passage, if they have the same verdict and the same sources."""
    for record in records:
        latest: dict[tuple[str, tuple[str, ...]], Finding] = {}
        passages = []
        for unit in record.units:
            verdict, sources = classify(unit)
            key = verdict, tuple(sorted(sources))
            if (passage := latest.get(key)) and passage["start"] <= unit.start <= passage["end"]:
                end = max(passage["end"], unit.end)
                passage |= {"end": end, "text": unit.output[passage["start"] : end]}
            elif sources:
                latest[key] = span_finding(unit, verdict, sources=sorted(sources))
                passages.append(latest[key])
        yield from passages


def erasure_verdict(run: FinishedRun) -> Iterator[Finding]:
    """Yield whether the erased rows still affect the model: for the whole run, and then for each probe."""
    names, spans, erased = run.final_sets("contributive"), [], set[str]()
    for unit in run.store.units:
        entries = [entry for name in names for entry in unit.scored[name] if "effect" in entry.details]
        erased.update(entry.source for entry in entries)
        strongest = max(entries, key=lambda entry: (entry.score, entry.details["effect"]), default=None)
        details = strongest.details if strongest else {}
        evidence = {key: details[key] for key in _ERASURE_EVIDENCE if key in details}
        remaining = unit.sources(names)
        verdict = "not erased" if remaining else "untested" if unit.untested or not entries else "erased"
        spans.append(span_finding(unit, verdict, remaining=remaining, **evidence))
    if failures := [span for span in spans if span["verdict"] == "not erased"]:
        known = "the only probe" if len(spans) == 1 else f"{len(failures)} of {len(spans)} probes"
        text = f"The model knows {known} better than clean retrainings do."
        if any(map(_is_hidden, failures)):
            text += " Some are only hidden: they come back after a short training on the retained rows."
        if len(erased) > 1 and run.removes(names, "domain"):
            text += " Each effect is that of all the erased rows together, and not of one."
        yield run_finding("not erased", text)
    elif not spans or any(span["verdict"] == "untested" for span in spans):
        yield run_finding("untested", f"Erasure is not shown: {run.untested_reason() or 'a probe has no candidate'}.")
    else:
        probes = "the only probe" if len(spans) == 1 else f"all {len(spans)} probes"
        text = (
            f"On {probes} the model is like clean retrainings, also after a short training on the "
            "retained rows. A model that is trained with the erased rows is not."
        )
        yield run.absence("erased", text, "Erasure is not shown:")
    yield from spans


def _is_hidden(probe: Finding) -> bool:
    """Return whether a probe that is not erased shows the rows only after relearning."""
    return bool(probe["effect"] <= probe["noise"] and probe.get("log_effect", 0) <= probe.get("log_noise", 0))


def exposed_sources(run: FinishedRun) -> Iterator[Finding]:
    """Yield a summary and the exposed sources of each set whose evaluator tests for membership."""
    for name in (judged.name for judged in run.design.judged if "membership" in judged.evaluator.traits):
        tested, bits = set[str](), dict[str, float]()
        for unit in run.store.units:
            tested.update(entry.source for entry in unit.scored[name])
            bits |= {entry.source: entry.score for entry in unit.sets[name]}
        counts = {"set": name, "exposed": len(bits), "tested": len(tested)}
        sources = "the only source" if len(tested) == 1 else f"the {len(tested)} sources"
        if bits:
            share = sources if len(bits) == len(tested) else f"{len(bits)} of {sources}"
            text = f"The weights give away {share} that `{name}` tested."
            yield run_finding("exposed", text, **counts)
        elif tested:
            text = f"`{name}` found no trace of {sources} in the weights. A stronger attack still might."
            yield run.absence("not exposed", text, f"`{name}` found no exposed source, but", **counts)
        for source in sorted(bits, key=lambda source: (-bits[source], source)):
            text = f"{source} has an exposure of {bits[source]:.0f} bits."
            yield run_finding("exposed", text, set=name, source=source, exposure=bits[source])
