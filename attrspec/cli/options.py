"""What the commands share: exit codes and options."""

import os
from collections.abc import Callable
from pathlib import Path

import click

FAILED = 1
COULD_NOT_RUN = 2
INTERRUPTED = 130

PATH = click.Path(path_type=Path, readable=False)


def spec_at(path: Path) -> Path:
    """A folder stands for its spec, as `init` names it."""
    return next(filter(os.path.isfile, (path / "spec.yaml", path / "spec.attr")), path)


spec_argument = click.argument("spec", type=PATH, callback=lambda _, __, path: spec_at(path))

allow_path_option = click.option(
    "--allow-path",
    multiple=True,
    type=PATH,
    metavar="DIR",
    help="A folder outside its git work tree that the spec may read and write.",
)


def running(command: Callable[..., None]) -> Callable[..., None]:
    """The options of every command that runs a spec on a file of records."""
    records = click.option("--records", type=PATH, metavar="FILE", help="Records to use in place of the spec's.")
    return records(computing(command))


def computing(command: Callable[..., None]) -> Callable[..., None]:
    """The options of every command that runs a spec."""
    for option in (
        click.option("--allow-host", multiple=True, metavar="HOST", help="A host that the spec may send data to."),
        allow_path_option,
        click.option("--device", metavar="D", help="cpu, cuda, cuda:1 or mps.  [default: a GPU if there is one]"),
        click.option("--no-cache", is_flag=True, help="Neither read nor write the store of finished jobs."),
    ):
        command = option(command)
    return command
