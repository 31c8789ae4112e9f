"""The `attrspec` command. Each command imports what it needs when it is called, to keep `check` quick."""

import gc
import io
import json
import re
import sys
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


@commands.command()
@click.argument("spec", type=_PATH)
@click.option("--out", type=_PATH, metavar="DIR", help="The result folder.  [default: attrspec-results/NAME]")
@click.option("--records", type=_PATH, metavar="FILE", help="Records to use in place of the spec's.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the store of finished jobs.")
@click.option("--device", metavar="D", help="cpu, cuda, cuda:1 or mps.  [default: a GPU if there is one]")
@click.option("--allow-host", multiple=True, metavar="HOST", help="A host that the spec may send data and a key to.")
@click.option("--show", type=click.IntRange(0), default=25, metavar="N", show_default=True, help="Records to print.")
def run(
    spec: Path,
    out: Path | None,
    records: Path | None,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
    show: int,
) -> None:
    """Check a spec, run it, and judge its requirements."""
    pipeline = attrspec.compile(spec, device=device, cache=not no_cache, allow_hosts=allow_host)
    from attrspec.interfaces.terminal import view
    from attrspec.results.folder import check_writable

    print_diagnostics(pipeline.diagnostics, err=True)
    out = out or Path("attrspec-results", re.sub(r"[^\w-]+", "_", pipeline.spec.name or spec.stem))
    check_writable(out)
    result = pipeline.run(records, progress=True)
    result.save(out)
    click.echo("\n".join(view(result, show)))
    jobs = result.manifest["jobs"]
    work = f" ({counted(jobs['computed'], 'job')} computed, {jobs['cached']} from the cache)" * bool(jobs["seconds"])
    click.echo(f"wrote {out} in {result.manifest['timings']['seconds']:.1f} s{work}", err=True)
    sys.exit(0 if result.verdict == "pass" else FAILED)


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
