"""All that it takes to say what a run ran on."""

import platform
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from attrspec.runtime.execution import Execution
from attrspec.spec.origin import dotted

FORMAT = "attrspec-result"
FORMAT_VERSION = 1


def manifest(execution: Execution, hashes: dict[str, str], started: datetime) -> dict[str, Any]:
    design, jobs, subject = execution.plan.design, execution.jobs, execution.subject
    scorers = [
        {"at": dotted(use.path), "kind": use.name, "options": dict(use.options), "cutoff": use.cutoff}
        for use in design.scorers
    ]
    packages = {name: version(name) for name in ("attrspec", "numpy", "pystemmer", "sentencex")}
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "spec": design.spec.model_dump(mode="json", exclude_none=True),
        "folder": str(design.spec.origin.folder(()).resolve()),
        "scorers": scorers,
        "data": hashes
        | {path: sha for domain in execution.domains.opened.values() for path, sha in domain.hashes.items()},
        "models": jobs.models,
        "versions": {"python": platform.python_version(), **packages, **jobs.libraries},
        "device": jobs.device or "auto",
        "seeds": {use: sorted(seeds) for use, seeds in subject.seeds.items()} if subject else {},
        "retrainings": len(subject.retrained) if subject else 0,
        "started": started.isoformat(timespec="seconds"),
        "timings": {"seconds": (datetime.now(UTC) - started).total_seconds(), "sets": dict(execution.seconds)},
        "jobs": asdict(jobs.counts),
    }
