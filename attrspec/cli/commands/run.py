"""The commands that run a spec (`run`, `plan`, `replay`, `calibrate`, `serve`), and `cache`, which runs fill."""

import json
import re
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import click

import attrspec
from attrspec.cli.options import (
    FAILED,
    PATH,
    RuntimeOptions,
    format_option,
    records_option,
    runtime_options,
    spec_argument,
)
from attrspec.cli.printing import escape_commands, format_bytes, pluralize, print_diagnostics
from attrspec.diagnostics import printable
from attrspec.installation import require_extra
from attrspec.server.limits import Limits
from attrspec.store import cache_folder
from attrspec.store.job_cache import default_cache_folder
from attrspec.syntax.boundary import command_line_paths
from attrspec.syntax.expressions import BYTES

if TYPE_CHECKING:
    from attrspec.estimate.estimate import Estimate
    from attrspec.output.result import Result

LONG_SECONDS = 10
"""A run that is estimated to take at least this long prints its estimate first."""

_DEFAULT_LIMITS = Limits()
_POSITIVE = click.IntRange(1)


@click.command()
@spec_argument
@click.option("--out", type=PATH, metavar="DIR", help="The result folder.  [default: attrspec-results/NAME]")
@records_option
@runtime_options
@click.option(
    "--engine", type=click.Choice(["local", "ray"]), default="local", help="Where jobs run.  [default: local]"
)
@click.option("--address", metavar="HOST:PORT", help="The Ray cluster.  [default: RAY_ADDRESS, or a new local one]")
@click.option("--by", metavar="FIELD", help="Also report the properties for each value of this record field.")
@click.option("--baseline", type=PATH, metavar="DIR", help="An earlier result to compare with.")
@click.option("--show", type=click.IntRange(0), default=25, metavar="N", show_default=True, help="Records to print.")
@format_option("json", "junit", "markdown", "github")
def run(
    spec: Path,
    out: Path | None,
    records: Path | None,
    engine: Literal["local", "ray"],
    address: str | None,
    by: str | None,
    baseline: Path | None,
    show: int,
    form: str,
    **options: Unpack[RuntimeOptions],
) -> None:
    """Check a spec, run it, and test its requirements."""
    options["allow_paths"] = [*options["allow_paths"], *command_line_paths(spec, records)]
    pipeline = attrspec.compile(spec, engine=engine, address=address, **options)
    from attrspec.files.listing import require_outside
    from attrspec.output.folder import check_writable

    print_diagnostics(pipeline.diagnostics, err=True)
    spec_name = pipeline.spec.name or spec.stem
    out = out or Path("attrspec-results", re.sub(r"[^\w-]+", "_", spec_name))
    check_writable(out, options["allow_paths"])
    for name, domain in pipeline.spec.domains.items():
        if domain.path:
            folder = pipeline.spec.origin.folder(("domains", name, "path")) / domain.path
            require_outside(out, folder, "name a folder outside it as --out")
    result = pipeline.run(records, by=by, baseline=baseline, progress=True, on_estimate=_print_estimate_if_long)
    if baseline and baseline.resolve() == out.resolve() and not result and pipeline.plan.sets_with("regressions"):
        # The same answers would otherwise pass the next time, when they are compared with themselves.
        status = f"kept the baseline {out}, as the run did not pass; name another folder as --out to save this result"
    else:
        result.save(out)
        status = f"wrote {out} in {_work_done(result)}"
    if form == "text":
        from attrspec.cli.terminal import result_lines

        click.echo("\n".join(result_lines(result, show)))
    else:
        from attrspec.cli.ci_formats import CiView

        view = CiView(result, spec_name, show)
        text = {"json": view.json, "junit": view.junit, "markdown": view.markdown, "github": view.github}[form]()
        # As bytes, the text is UTF-8 in any locale, and the workflow commands of `github` are not escaped.
        click.echo((text if form == "github" else escape_commands(text)).encode())
    click.echo(status, err=True)
    sys.exit(0 if result else FAILED)


def _work_done(result: "Result") -> str:
    jobs, seconds = result.manifest["jobs"], f"{result.manifest['timings']['seconds']:.1f} s"
    if not jobs["seconds"]:
        return seconds
    work = f"{pluralize(jobs['computed'], 'job')} computed, {jobs['cached']} from the cache"
    if jobs["requests"]:
        work += f"; {pluralize(jobs['requests'], 'endpoint request')}"
    if jobs["prompt_tokens"] or jobs["completion_tokens"]:
        work += f" with {jobs['prompt_tokens']:,} prompt and {jobs['completion_tokens']:,} completion tokens"
    return f"{seconds} ({work})"


def _print_estimate_if_long(estimate: "Estimate") -> None:
    from attrspec.cli.plans import summary

    if estimate.seconds >= LONG_SECONDS or estimate.fits is False or any(model.download for model in estimate.models):
        click.echo(f"estimate: {summary(estimate)}", err=True)


def _parse_size(text: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMG]B)", text.upper())
    if not match or not float(match[1]):
        raise ValueError(f"`{text}` is not a size; write it like 24GB")
    return float(match[1]) * BYTES[match[2]]


@click.command()
@spec_argument
@format_option("mermaid", "json")
@records_option
@click.option("--gpu-memory", type=_parse_size, metavar="SIZE", help="Plan for a GPU of this size, such as 24GB.")
@runtime_options
def plan(
    spec: Path, form: str, records: Path | None, gpu_memory: float | None, **options: Unpack[RuntimeOptions]
) -> None:
    """Show what a run would do and cost, without loading a model."""
    options["allow_paths"] = [*options["allow_paths"], *command_line_paths(spec, records)]
    pipeline = attrspec.compile(spec, **options)
    from attrspec.cli.plans import mermaid, tree

    print_diagnostics(pipeline.diagnostics, err=True)
    # `run` takes as long to start as this command did.
    startup_seconds = time.process_time()
    estimate = pipeline.estimate(records, gpu_memory)
    estimate.work.seconds += startup_seconds
    if form == "json":
        click.echo(json.dumps(estimate.as_json(), indent=2))
    else:
        click.echo("\n".join(tree(estimate) if form == "text" else mermaid(estimate)))


@click.command()
@click.argument("result", type=PATH, metavar="DIR")
@click.option("--folder", type=PATH, metavar="DIR", help="Where the spec's files are, if they have moved.")
@click.option("--out", type=PATH, metavar="DIR", help="Save the new result in this folder.")
@records_option
@runtime_options
def replay(
    result: Path, folder: Path | None, out: Path | None, records: Path | None, **options: Unpack[RuntimeOptions]
) -> None:
    """Repeat a run from its manifest. Exit 1 if the sets, the shares or the verdict differ."""
    from attrspec.cli.measurements import replay_view
    from attrspec.output.folder import check_writable

    if out:
        check_writable(out, options["allow_paths"])
    replayed = attrspec.replay(result, records=records, folder=folder, progress=True, **options)
    if out:
        replayed.result.save(out)
    click.echo("\n".join(replay_view(replayed)))
    sys.exit(0 if replayed.reproduced else FAILED)


@click.command()
@spec_argument
@click.option("--set", "name", metavar="NAME", help="The set to calibrate.  [default: the only one with an oracle]")
@click.option("--sample", type=_POSITIVE, metavar="N", help="Only write N pairs to label, as CSV.")
@click.option("--out", type=PATH, metavar="FILE", help="The new file for --sample.  [default: labels.csv]")
@click.option("--seed", type=int, default=0, show_default=True, help="Seeds the held-out split, or the sample.")
@format_option("json")
@records_option
@runtime_options
def calibrate(
    spec: Path,
    name: str | None,
    sample: int | None,
    out: Path | None,
    seed: int,
    form: str,
    records: Path | None,
    **options: Unpack[RuntimeOptions],
) -> None:
    """Choose a set's cutoff against its oracle, and test it on held-out records."""
    if out and not sample:
        raise click.UsageError("--out names the table that --sample N writes")
    options["allow_paths"] = [*options["allow_paths"], *command_line_paths(spec, records)]
    pipeline = attrspec.compile(spec, **options)
    from attrspec.cli.measurements import calibration_view

    print_diagnostics(pipeline.diagnostics, err=True)
    if sample:
        out = out or Path("labels.csv")
        count = pipeline.write_sample(out, sample, records, set=name, seed=seed, progress=True)
        click.echo(f"wrote {pluralize(count, 'pair')} to {out}: fill in `label` with 1 or 0, and name it as the oracle")
        return
    calibration = pipeline.calibrate(records, set=name, seed=seed, progress=True)
    if form == "json":
        click.echo(json.dumps(calibration.as_json(), indent=2))
    else:
        click.echo("\n".join(calibration_view(calibration)))
    sys.exit(0 if calibration.verdict == "pass" else FAILED)


@click.command(context_settings={"show_default": True})
@spec_argument
@click.option("--host", default="127.0.0.1", help="An address that is not loopback needs a token in ATTRSPEC_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 picks a free port.")
@runtime_options
@click.option("--max-body", type=_POSITIVE, default=_DEFAULT_LIMITS.body, metavar="N", help="Bytes per request.")
@click.option(
    "--max-records", type=_POSITIVE, default=_DEFAULT_LIMITS.records, metavar="N", help="Records per request."
)
@click.option("--max-text", type=_POSITIVE, default=_DEFAULT_LIMITS.text, metavar="N", help="Characters per string.")
@click.option("--max-requests", type=_POSITIVE, default=_DEFAULT_LIMITS.requests, metavar="N", help="Requests at once.")
def serve(
    spec: Path,
    host: str,
    port: int,
    max_body: int,
    max_records: int,
    max_text: int,
    max_requests: int,
    **options: Unpack[RuntimeOptions],
) -> None:
    """Attribute records that are sent over HTTP."""
    require_extra("serve", "the server")
    pipeline = attrspec.compile(spec, **options)
    from attrspec.server.access import listen, read_token
    from attrspec.server.server import Server

    print_diagnostics(pipeline.diagnostics, err=True)
    token = read_token()
    server = Server(pipeline, token, Limits(body=max_body, records=max_records, text=max_text, requests=max_requests))
    listener = listen(host, port, token)
    address, port = listener.getsockname()[:2]
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"

    def stop_gracefully(*_: object) -> None:
        # A second Ctrl-C stops the server at once.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        server.stop()

    def on_ready(notes: list[str]) -> None:
        signal.signal(signal.SIGINT, stop_gracefully)
        signal.signal(signal.SIGTERM, stop_gracefully)
        for note in notes:
            click.echo(f"note: {printable(note)}", err=True)
        click.echo(f"ready: POST records to {url}/attribute, or open {url}/docs", err=True)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    click.echo(f"starting on {url}", err=True)
    server.run(listener, on_ready)


@click.group(invoke_without_command=True)
@click.pass_context
def cache(context: click.Context) -> None:
    """Show where the cache is, and the size of its parts."""
    if context.invoked_subcommand is None:
        folder = default_cache_folder().absolute()
        sizes = cache_folder.sizes(folder)
        click.echo(printable(str(folder)))
        for part, size in (*sizes.items(), ("total", sum(sizes.values()))):
            click.echo(f"  {part:12}{format_bytes(size):>9}")


@cache.command()
def clear() -> None:
    """Remove everything that attrspec wrote to the cache, and nothing else."""
    folder = default_cache_folder().absolute()
    size = sum(cache_folder.sizes(folder).values())
    cache_folder.clear(folder)
    click.echo(f"removed {format_bytes(size)} from {printable(str(folder))}")
