"""`attrspec convert`."""

from pathlib import Path
from typing import Literal

import click

import attrspec
from attrspec.cli.options import allow_path_option, spec_argument
from attrspec.cli.streams import escape_commands


@click.command()
@spec_argument
@click.option("--to", type=click.Choice(["yaml", "dsl"]), required=True)
@allow_path_option
def convert(spec: Path, to: Literal["yaml", "dsl"], allow_path: tuple[Path, ...]) -> None:
    """Print a spec as YAML or in the DSL."""
    click.echo(escape_commands(attrspec.convert(spec, to, allow_paths=allow_path)).encode(), nl=False)
