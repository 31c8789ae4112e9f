"""`attrspec plan`."""

import json
import time
from pathlib import Path

import click

import attrspec
from attrspec.cli.options import running, spec_argument
from attrspec.cli.printing import print_diagnostics
from attrspec.syntax.boundary import command_line_paths


@click.command()
@spec_argument
@click.option("--format", "form", type=click.Choice(["text", "mermaid", "json"]), default="text", show_default=True)
@running
def plan(
    spec: Path,
    form: str,
    records: Path | None,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
    allow_path: tuple[Path, ...],
) -> None:
    """Show what a run would do and cost, with no model."""
    allowed = [*allow_path, *command_line_paths(spec, records)]
    pipeline = attrspec.compile(spec, device=device, cache=not no_cache, allow_hosts=allow_host, allow_paths=allowed)
    from attrspec.cli.plans import mermaid, tree

    print_diagnostics(pipeline.diagnostics, err=True)
    # `run` takes as long to start as this command did.
    starting, estimate = time.process_time(), pipeline.estimate(records)
    estimate.work.seconds += starting
    if form == "json":
        click.echo(json.dumps(estimate.as_json(), indent=2))
    else:
        click.echo("\n".join((tree if form == "text" else mermaid)(estimate)))
