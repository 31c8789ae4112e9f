"""`attrspec replay`."""

import sys
from pathlib import Path

import click

import attrspec
from attrspec.cli.options import FAILED, PATH, running


@click.command()
@click.argument("result", type=PATH, metavar="DIR")
@click.option("--folder", type=PATH, metavar="DIR", help="Where the spec's files are, if they have moved.")
@click.option("--out", type=PATH, metavar="DIR", help="Save the new result there.")
@running
def replay(
    result: Path,
    folder: Path | None,
    out: Path | None,
    records: Path | None,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
    allow_path: tuple[Path, ...],
) -> None:
    """Repeat a run from its manifest, and compare. Exit 1 if the sets, the shares or the verdict differ."""
    from attrspec.cli.measurements import replay_view
    from attrspec.output.folder import check_writable

    if out:
        check_writable(out, allow_path)
    found = attrspec.replay(
        result,
        records=records,
        folder=folder,
        device=device,
        cache=not no_cache,
        allow_hosts=allow_host,
        allow_paths=allow_path,
        progress=True,
    )
    if out:
        found.result.save(out)
    click.echo("\n".join(replay_view(found)))
    sys.exit(0 if found.reproduced else FAILED)
