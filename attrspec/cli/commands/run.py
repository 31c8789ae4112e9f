"""`attrspec run`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

import attrspec
from attrspec.cli.options import FAILED, PATH, running, spec_argument
from attrspec.cli.printing import counted, print_diagnostics
from attrspec.syntax.boundary import command_line_paths

if TYPE_CHECKING:
    from attrspec.estimate.estimate import Estimate

LONG_SECONDS = 10


@click.command()
@spec_argument
@click.option("--out", type=PATH, metavar="DIR", help="The result folder.  [default: attrspec-results/NAME]")
@running
@click.option(
    "--engine", type=click.Choice(["local", "ray"]), default="local", help="Where jobs run.  [default: local]"
)
@click.option("--address", metavar="HOST:PORT", help="The Ray cluster.  [default: RAY_ADDRESS, or else a new one here]")
@click.option("--by", metavar="FIELD", help="Also give the properties for each value of this field of the records.")
@click.option("--baseline", type=PATH, metavar="DIR", help="An earlier result to compare with.")
@click.option("--show", type=click.IntRange(0), default=25, metavar="N", show_default=True, help="Records to print.")
def run(
    spec: Path,
    out: Path | None,
    records: Path | None,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
    allow_path: tuple[Path, ...],
    engine: Literal["local", "ray"],
    address: str | None,
    by: str | None,
    baseline: Path | None,
    show: int,
) -> None:
    """Check a spec, run it, and judge its requirements."""
    allowed = [*allow_path, *command_line_paths(spec, records)]
    pipeline = attrspec.compile(
        spec,
        device=device,
        cache=not no_cache,
        allow_hosts=allow_host,
        allow_paths=allowed,
        engine=engine,
        address=address,
    )
    from attrspec.cli.terminal import view
    from attrspec.files.data_file import require_outside
    from attrspec.output.folder import check_writable

    print_diagnostics(pipeline.diagnostics, err=True)
    out = out or Path("attrspec-results", re.sub(r"[^\w-]+", "_", pipeline.spec.name or spec.stem))
    check_writable(out, allowed)
    for name, domain in pipeline.spec.domains.items():
        if domain.path:
            folder = pipeline.spec.origin.folder(("domains", name, "path")) / domain.path
            require_outside(out, folder, "name a folder outside it as --out")
    result = pipeline.run(records, by=by, baseline=baseline, progress=True, on_estimate=_announce)
    result.save(out)
    click.echo("\n".join(view(result, show)))
    jobs = result.manifest["jobs"]
    work = f" ({counted(jobs['computed'], 'job')} computed, {jobs['cached']} from the cache)" * bool(jobs["seconds"])
    click.echo(f"wrote {out} in {result.manifest['timings']['seconds']:.1f} s{work}", err=True)
    sys.exit(0 if result.verdict == "pass" else FAILED)


def _announce(estimate: "Estimate") -> None:
    from attrspec.cli.plans import summary

    if estimate.seconds >= LONG_SECONDS or any(model.download for model in estimate.models):
        click.echo(f"estimate: {summary(estimate)}", err=True)
