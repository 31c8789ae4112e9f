"""Formats an estimate as a tree, as a Mermaid flowchart, or in one line."""

import re
from collections.abc import Iterator, Sequence

from attrspec.cli.printing import format_bytes, pluralize
from attrspec.cost.meter import Work
from attrspec.diagnostics import printable
from attrspec.estimate.estimate import Estimate, Step

_VERBS = {
    "outputs": "outputs:",
    "claims": "claims:",
    "gather": "from",
    "within": "within",
    "combine": "=",
    "rank": "rank by",
    "judge": "judge by",
    "oracle": "oracle",
    "reruns": "rerun twice:",
}
_WIDEST_COLUMN = 44


def tree(estimate: Estimate) -> Iterator[str]:
    """Yield the lines of the text format. A tilde marks a count that depends on a guess."""
    rows = [(_records(estimate), "")]
    branches = _branches(estimate.steps)
    for name, steps in branches:
        fork, stem = ("└─", "  ") if steps is branches[-1][1] else ("├─", "│ ")
        if name:
            rows.append((f"{fork} {name}", ""))
        for step in steps:
            lead = f"{stem} {'└─' if step is steps[-1] else '├─'}" if name else fork
            rows.append((f"{lead} {_title(step, estimate)}", _counts(step)))
    width = max((len(title) for title, counts in rows if counts and len(title) <= _WIDEST_COLUMN), default=0)
    yield from (printable(f"{title:{width}}  {counts}".rstrip()) for title, counts in rows)
    yield ""
    yield from map(printable, _totals(estimate))


def mermaid(estimate: Estimate) -> Iterator[str]:
    branches = _branches(estimate.steps)
    nodes = {id(step): f"step{number}" for number, step in enumerate(estimate.steps, 1)}
    domains = {name: f"domain{number}" for number, name in enumerate(estimate.sources, 1)}
    sets = {step.set: nodes[id(step)] for step in estimate.steps if step.kind in ("judge", "combine")}
    yield "flowchart TD"
    yield f"  records([{_label(_records(estimate))}])"
    for name, node in domains.items():
        yield f"  {node}[({_label(name, pluralize(estimate.sources[name], 'source'))})]"
    for number, (title, steps) in enumerate(branches, 1):
        lines = [f"  {nodes[id(step)]}[{_label(f'{_VERBS[step.kind]} {step.what}', _counts(step))}]" for step in steps]
        if title:
            lines = [f"  subgraph set{number} [{_label(title)}]", *(f"  {line}" for line in lines), "  end"]
        yield from lines
    units, previous = "records", ""
    for step in estimate.steps:
        node = nodes[id(step)]
        if step.kind in ("outputs", "claims"):
            starts, units = [units], node
        elif step.kind == "gather":
            starts = [units, domains[step.what]]
        else:
            starts = [sets[step.set]] if step.kind == "oracle" else [sets[name] for name in step.reads] or [previous]
        yield from (f"  {start} --> {node}" for start in starts)
        previous = node
    yield f"  total[/{_label(summary(estimate))}/]"


def summary(estimate: Estimate) -> str:
    work, download = _work(estimate.work), sum(model.download for model in estimate.models)
    bound = "at least" if estimate.partial else "about"
    text = f"{bound} {_time(estimate.seconds)} and {format_bytes(estimate.device_memory)}"
    if estimate.device:
        text += f" on {estimate.device}"
    if work:
        text += f", for {work}"
    if estimate.device_capacity and not estimate.fits:
        text += f"; it does not fit in {format_bytes(estimate.device_capacity)}"
    return f"{text}; {format_bytes(download)} to download first" if download else text


def _totals(estimate: Estimate) -> Iterator[str]:
    for name, parameters, download in estimate.models:
        state = f"about {format_bytes(download)} to download" if download else "on this machine"
        yield f"model: {name}, {parameters / 1e6:,.0f}M parameters, {state}"
    yield from (f"sends: {pluralize(count, 'request')} to {url}" for url, count in estimate.requests.items())
    if estimate.work.cached:
        yield f"cached: {pluralize(estimate.work.cached, 'model call')}, which took {_time(estimate.seconds_saved)}"
    yield from (f"assumes: {text}" for text in estimate.assumptions)
    if estimate.most:
        yield f"if every unknown score passes: about {_time(estimate.most.seconds)}, for {_work(estimate.most)}"
    if estimate.device == "cuda" and estimate.fits is None:
        yield "assumes: the GPU has room for full batches; give its size with --gpu-memory"
    yield f"estimate: {summary(estimate)}"
    if estimate.fits is False:
        yield "help: lower `model.precision` to `bf16` or `nf4`, or use shorter rows, LoRA or a smaller `batch_size`"


def _branches(steps: Sequence[Step]) -> list[tuple[str | None, list[Step]]]:
    """Return each set's name with its steps. A step of the whole run is a branch of its own, with no name."""
    branches: dict[object, list[Step]] = {}
    for step in steps:
        branches.setdefault(step.set or (step.kind,), []).append(step)
    return [(branch[0].set, branch) for branch in branches.values()]


def _records(estimate: Estimate) -> str:
    guessed = any(step.kind == "outputs" and step.work.calls for step in estimate.steps)
    return f"{pluralize(estimate.records, 'record')}, {'~' if guessed else ''}{pluralize(estimate.units, 'unit')}"


def _title(step: Step, estimate: Estimate) -> str:
    sources = f" ({pluralize(estimate.sources[step.what], 'source')})" if step.kind == "gather" else ""
    return f"{_VERBS[step.kind]} {step.what}{sources}"


def _counts(step: Step) -> str:
    work, cached = _work(step.work), step.work.cached
    parts = [
        "" if step.pairs is None else f"{'' if step.exact else '~'}{pluralize(step.pairs, 'pair')}",
        work and f"{work}, {_time(step.work.seconds)}",
        f"{cached:,} cached" if cached else "",
    ]
    return "; ".join(filter(None, parts))


def _work(work: Work) -> str:
    counts = {"model call": work.calls, "training": work.trainings, "retraining": work.retrainings}
    return ", ".join(pluralize(count, noun) for noun, count in counts.items() if count)


def _time(seconds: float) -> str:
    units = (("days", 86_400), ("h", 3_600), ("min", 60))
    name, size = next(((name, size) for name, size in units if seconds >= 2 * size), ("s", 1))
    decimals = 1 if seconds < 9.95 * size else 0
    return f"{seconds / size:,.{decimals}f} {name}"


def _label(*lines: str) -> str:
    """Return a quoted Mermaid label. Any character that Mermaid or HTML could interpret is escaped."""
    escaped = (
        re.sub(r"[^\w ,.()~*+/=-]", lambda match: f"#{ord(match[0])};", printable(line)) for line in lines if line
    )
    return f'"{"<br>".join(escaped)}"'
