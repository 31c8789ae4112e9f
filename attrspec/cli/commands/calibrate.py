"""`attrspec calibrate`."""

import json
import sys
from pathlib import Path

import click

import attrspec
from attrspec.cli.options import FAILED, PATH, running, spec_argument
from attrspec.cli.printing import counted, print_diagnostics
from attrspec.syntax.boundary import command_line_paths


@click.command()
@spec_argument
@click.option("--set", "name", metavar="NAME", help="The set.  [default: the only one with an oracle]")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Only write N pairs to label, as CSV.")
@click.option("--out", type=PATH, metavar="FILE", help="The new file for --sample.  [default: labels.csv]")
@click.option("--seed", type=int, default=0, show_default=True, help="For the halves, or for the sample.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@running
def calibrate(
    spec: Path,
    name: str | None,
    sample: int | None,
    out: Path | None,
    seed: int,
    form: str,
    records: Path | None,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
    allow_path: tuple[Path, ...],
) -> None:
    """Choose a set's cutoff against its oracle, and judge it on records that did not choose it."""
    if out and not sample:
        raise click.UsageError("--out names the table that --sample N writes")
    allowed = [*allow_path, *command_line_paths(spec, records)]
    pipeline = attrspec.compile(spec, device=device, cache=not no_cache, allow_hosts=allow_host, allow_paths=allowed)
    from attrspec.cli.measurements import calibration_view

    print_diagnostics(pipeline.diagnostics, err=True)
    if sample:
        out = out or Path("labels.csv")
        count = pipeline.write_sample(out, sample, records, set=name, seed=seed, progress=True)
        click.echo(f"wrote {counted(count, 'pair')} to {out}: fill in `label` with 1 or 0, and name it as the oracle")
        return
    found = pipeline.calibrate(records, set=name, seed=seed, progress=True)
    click.echo(json.dumps(found.as_json(), indent=2) if form == "json" else "\n".join(calibration_view(found)))
    sys.exit(0 if found.verdict == "pass" else FAILED)
