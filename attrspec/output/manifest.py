"""All that it takes to say what a run ran on."""

import os
import platform
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from attrspec.data.record_input import RecordInput
from attrspec.engine.executor import Execution
from attrspec.spec.design import Design
from attrspec.spec.origin import dotted
from attrspec.syntax.tree import KeyPath

FORMAT = "attrspec-result"
FORMAT_VERSION = 1


def manifest(
    execution: Execution, given: RecordInput, records: str | None, shifts: Sequence[int], started: datetime
) -> dict[str, Any]:
    """`records` is the file that stood in for the spec's, and `shifts` what each rerun added to the seeds."""
    design, jobs, subject = execution.plan.design, execution.jobs, execution.target_model
    scorers = [
        {"at": dotted(use.path), "kind": use.name, "options": dict(use.options), "cutoff": use.cutoff}
        for use in design.scorers
    ]
    packages = {name: version(name) for name in ("attrspec", "numpy", "pystemmer", "sentencex")}
    packages |= {own.package: own.version for use in design.scorers if (own := use.declaration.plugin)}
    origin = design.spec.origin
    folder = origin.folder(()).resolve()
    folders = {dotted(path): os.path.relpath(origin.folder(path).resolve(), folder) for path in _file_keys(design)}
    hashes = [given.hashes, *(own.hashes for own in execution.domains.opened.values())]
    hashes += [table.hashes for table in execution.labels]
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "spec": design.spec.model_dump(mode="json", exclude_none=True),
        "use_case": {key: value for key, value in design.use_case._asdict().items() if key != "name"},
        "folder": str(folder),
        "folders": {path: own for path, own in folders.items() if own != "."},
        "working_folder": str(Path.cwd()),
        "records": records,
        "scorers": scorers,
        "data": {path: sha for own in hashes for path, sha in own.items()},
        "models": jobs.models,
        "versions": {"python": platform.python_version(), **packages, **jobs.libraries},
        "device": jobs.device or "auto",
        "seeds": {use: sorted(seeds) for use, seeds in subject.seeds.items()} if subject else {},
        "reruns": list(shifts),
        "retrainings": len(subject.retrained) if subject else 0,
        "started": started.isoformat(timespec="seconds"),
        "timings": {"seconds": (datetime.now(UTC) - started).total_seconds(), "sets": dict(execution.seconds)},
        "jobs": asdict(jobs.counts),
    }


def _file_keys(design: Design) -> Iterator[KeyPath]:
    """Where a spec may name a file, relative to itself or to a spec that it extends."""
    yield from (("records", "path"), ("model", "name"), ("model", "training", "base"), ("units", "model"))
    yield from (("domains", name, "path") for name in design.spec.domains)
    yield from ((*use.path, key) for use in design.scorers for key in use.options)
