"""The `attrspec` command. Each command imports what it needs when it is called, to keep `check` quick."""

import gc
import io
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click

import attrspec
from attrspec.diagnostics import Diagnostic, Level
from attrspec.errors import RunError, SpecError
from attrspec.interfaces.printing import counted, print_diagnostics, print_error

FAILED = 1
COULD_NOT_RUN = 2
INTERRUPTED = 130

_PATH = click.Path(path_type=Path, readable=False)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SpecError as error:
            print_diagnostics(error.diagnostics, err=True)
            ctx.exit(FAILED)
        except RunError as error:
            print_error(error)
            ctx.exit(COULD_NOT_RUN)
        except KeyboardInterrupt:
            click.echo("\ninterrupted", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="attrspec")
def commands() -> None:
    """Check and run specs that attribute a language model's output to sources.

    Exit 0: all is well. 1: a design error, or a requirement that failed or was inconclusive. 2: could not run.
    """


@commands.command()
@click.argument("specs", nargs=-1, required=True, type=_PATH)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
def check(specs: tuple[Path, ...], form: str, strict: bool) -> None:
    """Review specs against their use cases, with no data or model."""
    found: dict[Diagnostic, None] = {}
    unread = 0
    for path in specs:
        try:
            # Specs that extend one base share its faults.
            found |= dict.fromkeys(attrspec.check(path))
        except RunError as error:
            print_error(error)
            unread += 1
    errors, warnings, waived = (sum(diagnostic.level is level for diagnostic in found) for level in Level)
    if form == "json":
        click.echo(json.dumps([diagnostic.as_json() for diagnostic in found], indent=2))
    elif unread < len(specs):
        print_diagnostics(found)
        tally = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}" if found else "ok"
        click.echo(f"checked {counted(len(specs) - unread, 'spec')}: {tally}" + (f", {waived} waived" * bool(waived)))
    sys.exit(COULD_NOT_RUN if unread else FAILED if errors or (strict and warnings) else 0)


def _running(command: Callable[..., None]) -> Callable[..., None]:
    """The options of every command that runs a spec."""
    for option in (
        click.option(
            "--allow-host", multiple=True, metavar="HOST", help="A host that the spec may send data and a key to."
        ),
        click.option("--device", metavar="D", help="cpu, cuda, cuda:1 or mps.  [default: a GPU if there is one]"),
        click.option("--no-cache", is_flag=True, help="Neither read nor write the store of finished jobs."),
        click.option("--records", type=_PATH, metavar="FILE", help="Records to use in place of the spec's."),
    ):
        command = option(command)
    return command


@commands.command()
@click.argument("spec", type=_PATH)
@click.option("--out", type=_PATH, metavar="DIR", help="The result folder.  [default: attrspec-results/NAME]")
@_running
@click.option("--by", metavar="FIELD", help="Also give the properties for each value of this field of the records.")
@click.option("--baseline", type=_PATH, metavar="DIR", help="An earlier result to compare with.")
@click.option("--show", type=click.IntRange(0), default=25, metavar="N", show_default=True, help="Records to print.")
def run(
    spec: Path,
    out: Path | None,
    records: Path | None,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
    by: str | None,
    baseline: Path | None,
    show: int,
) -> None:
    """Check a spec, run it, and judge its requirements."""
    pipeline = attrspec.compile(spec, device=device, cache=not no_cache, allow_hosts=allow_host)
    from attrspec.interfaces.terminal import view
    from attrspec.results.folder import check_writable

    print_diagnostics(pipeline.diagnostics, err=True)
    out = out or Path("attrspec-results", re.sub(r"[^\w-]+", "_", pipeline.spec.name or spec.stem))
    check_writable(out)
    result = pipeline.run(records, by=by, baseline=baseline, progress=True)
    result.save(out)
    click.echo("\n".join(view(result, show)))
    jobs = result.manifest["jobs"]
    work = f" ({counted(jobs['computed'], 'job')} computed, {jobs['cached']} from the cache)" * bool(jobs["seconds"])
    click.echo(f"wrote {out} in {result.manifest['timings']['seconds']:.1f} s{work}", err=True)
    sys.exit(0 if result.verdict == "pass" else FAILED)


@commands.command()
@click.argument("spec", type=_PATH)
@click.option("--set", "name", metavar="NAME", help="The set.  [default: the only one with an oracle]")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Only write N pairs to label, as CSV.")
@click.option("--out", type=_PATH, metavar="FILE", help="The new file for --sample.  [default: labels.csv]")
@click.option("--seed", type=int, default=0, show_default=True, help="For the halves, or for the sample.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@_running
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
) -> None:
    """Choose a set's cutoff against its oracle, and judge it on records that did not choose it."""
    if out and not sample:
        raise click.UsageError("--out names the table that --sample N writes")
    pipeline = attrspec.compile(spec, device=device, cache=not no_cache, allow_hosts=allow_host)
    from attrspec.interfaces.measurements import calibration_view

    print_diagnostics(pipeline.diagnostics, err=True)
    if sample:
        out = out or Path("labels.csv")
        count = pipeline.write_sample(out, sample, records, set=name, seed=seed, progress=True)
        click.echo(f"wrote {counted(count, 'pair')} to {out}: fill in `label` with 1 or 0, and name it as the oracle")
        return
    found = pipeline.calibrate(records, set=name, seed=seed, progress=True)
    click.echo(json.dumps(found.as_json(), indent=2) if form == "json" else "\n".join(calibration_view(found)))
    sys.exit(0 if found.verdict == "pass" else FAILED)


@commands.command()
@click.argument("result", type=_PATH, metavar="DIR")
@click.option("--folder", type=_PATH, metavar="DIR", help="Where the spec's files are, if they have moved.")
@click.option("--out", type=_PATH, metavar="DIR", help="Save the new result there.")
@_running
def replay(
    result: Path,
    folder: Path | None,
    out: Path | None,
    records: Path | None,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
) -> None:
    """Repeat a run from its manifest, and compare. Exit 1 if the sets or the verdict differ."""
    from attrspec.interfaces.measurements import replay_view
    from attrspec.results.folder import check_writable

    if out:
        check_writable(out)
    found = attrspec.replay(
        result, records=records, folder=folder, device=device, cache=not no_cache, allow_hosts=allow_host, progress=True
    )
    if out:
        found.result.save(out)
    click.echo("\n".join(replay_view(found)))
    sys.exit(0 if found.reproduced else FAILED)


@commands.command()
@click.argument("spec", type=_PATH)
@click.option("--to", type=click.Choice(["yaml", "dsl"]), required=True)
def convert(spec: Path, to: Literal["yaml", "dsl"]) -> None:
    """Print a spec as YAML or in the DSL."""
    click.echo(attrspec.convert(spec, to).encode(), nl=False)


def main() -> None:
    # Start-up and a run both make many objects that live to the end, and searching them for cycles is wasted time.
    gc.set_threshold(200_000, 20, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        commands(prog_name="attrspec")
    finally:
        gc.freeze()
